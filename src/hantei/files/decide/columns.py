"""The columns that the user named, and those whose names suggest a role."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hantei.files.cells import is_fraction
from hantei.files.decide.evidence import first_values
from hantei.files.names import Rank, Role, listed_names, meaning_of
from hantei.files.profile.profile import Profile
from hantei.inputs.columns import Request, as_names, unknown_column
from hantei.inputs.labels import Label

# Of a wider table, only this many columns are looked at for a message or a note.
MOST_LOOKED_AT = 500


class BestNamed(NamedTuple):
    names: list[str]
    rank: Rank


def as_in_file(request: Request, profile: Profile) -> Request:
    """The request with each role as a list of the file's own names, or None."""

    def own(role: object) -> list[str] | None:
        return [found for name in as_names(role) for found in _columns_named(name, profile)] or None

    return Request(
        truth=own(request.truth),
        preds={model: own(role) for model, role in request.preds.items()},
        scores={model: own(role) for model, role in request.scores.items()},
        weight=own(request.weight),
        count=own(request.count),
        cluster=own(request.cluster),
        by=own(request.by),
        unit=own(request.unit),
        others={role: own(names) for role, names in request.others.items()},
    )


def _columns_named(text: str, profile: Profile) -> list[str]:
    """The column of that name or, if there is none, the several that it lists."""
    if (found := profile.find(text)) is not None:
        return [found]
    columns = []
    for name in listed_names(text):
        if (found := profile.find(name)) is None:
            raise unknown_column(name, profile.names)
        columns.append(found)
    return columns


def best_named(role: Role, names: Iterable[str]) -> BestNamed:
    """The columns whose names mean a role most firmly, and how firmly that is."""
    ranks = {name: m.rank for name in names if (m := meaning_of(name)) and m.role == role}
    best = min(ranks.values(), default=Rank.HINT)
    return BestNamed([name for name, rank in ranks.items() if rank == best], best)


def likeliest_first(profile: Profile, names: Sequence[str]) -> list[str]:
    """For a message, which lists only so many: columns of two labels, then those of fractions."""
    values = first_values(profile, names[:MOST_LOOKED_AT])

    def likelihood(name: str) -> tuple[bool, ...]:
        held = values.get(name, set())
        has_fractions = any(map(is_fraction, held))
        is_share = has_fractions and looks_like_probabilities(held)
        few_labels = 1 < len(held) <= 20 and not has_fractions
        return meaning_of(name) is not None, is_share, len(held) == 2, few_labels, has_fractions

    return list(names) if len(names) <= 8 else sorted(names, key=likelihood, reverse=True)


def looks_like_probabilities(values: set[Label]) -> bool:
    """Whether the parsed labels of a column are fractions from 0 to 1."""
    fractions = values - {0, 1}
    return bool(fractions) and all(
        is_fraction(value) and (value.startswith(("0.", "0,", ".")) or "e-" in value)
        for value in fractions
    )


def unused_columns(profile: Profile, request: Request) -> list[str]:
    used = set(request.names())
    return [name for name in profile.names if name not in used]
