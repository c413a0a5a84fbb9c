"""What a report says of the columns that were taken, and of those that might have been."""

from collections.abc import Iterator

from hantei.files.cells import is_fraction
from hantei.files.decide import evidence
from hantei.files.decide.columns import (
    MOST_LOOKED_AT,
    looks_like_probabilities,
    unused_columns,
)
from hantei.files.names import name_key, role_of
from hantei.files.profile.profile import Profile
from hantei.inputs.columns import Request, as_names
from hantei.language import Message

# Counts and weights are never guessed, but a column that looks like either is pointed out.
_COUNT_NAMES = ("count", "counts", "freq", "frequency", "件数", "個数", "度数", "数量")
_UNUSED_NAMES = {
    "count": _COUNT_NAMES,
    "sample_weight": ("weight", "weights", "sampleweight", "重み"),
}


def columns_by_role(request: Request) -> dict[str, list[str]]:
    roles = {
        "truth": request.truth,
        "pred": Request(preds=request.preds).names(),
        "score": Request(scores=request.scores).names(),
        "weight": request.weight,
        "count": request.count,
        "cluster": request.cluster,
        "unit": request.unit,
    }
    return {role: names for role, names in roles.items() if names}


def roles_note(request: Request) -> Message:
    roles = columns_by_role(request)
    named = [Message(f"reading.{role}", names=names) for role, names in roles.items()]
    return Message("reading.roles", roles=named)


def passed_over(profile: Profile, request: Request, notes: list[Message]) -> Iterator[Message]:
    """Name the columns that look like scores, and have no note of their own yet."""
    noted = {name for note in notes for name in as_names(note.fields["column"])}
    unused = [name for name in unused_columns(profile, request) if name not in noted]
    unused = unused[:MOST_LOOKED_AT]
    named = [name for name in unused if role_of(name) in ("pred", "score")]
    values = evidence.first_values(profile, named if request.scores else unused)
    like_scores = [
        name
        for name, held in values.items()
        if looks_like_probabilities(held)
        or (name in named and any(map(is_fraction, held)))
        or (role_of(name) == "score" and any(type(value) is int for value in held))
    ]
    if like_scores:
        key = "reading.passed-over" if len(like_scores) == 1 else "reading.passed-over-several"
        yield Message(key, columns=like_scores)


def other_truths(profile: Profile, request: Request) -> Iterator[Message]:
    """Name the columns that start with the words of a guessed truth, as a second check's would."""
    words = {own for own in evidence.classes_of(profile, request.truth[0]) if type(own) is str}
    if not words:
        return
    unused = [n for n in unused_columns(profile, request) if role_of(n) not in ("pred", "score")]
    for name, held in evidence.first_values(profile, unused[:MOST_LOOKED_AT]).items():
        if held and held <= words:
            yield Message("reading.other-truth", column=name)


def unused_weight_notes(profile: Profile, request: Request) -> Iterator[Message]:
    for name in unused_columns(profile, request):
        for option, names in _UNUSED_NAMES.items():
            if len(name) < 20 and name_key(name) in names:
                yield Message("reading.unused", column=name, option=Message(f"option.{option}"))
    if request.preds and not request.scores and request.count is None and profile.rows <= 100:
        yield from _unused_counts(profile, request)


def _unused_counts(profile: Profile, request: Request) -> Iterator[Message]:
    """In a table with no more rows than a matrix has cells, larger whole numbers may count them."""
    if profile.rows > len(profile.labels(request.truth[0])) ** 2:
        return
    unused = [
        name for name in unused_columns(profile, request) if name_key(name) not in _COUNT_NAMES
    ]
    for name, values in evidence.first_values(profile, unused[:MOST_LOOKED_AT]).items():
        are_whole = all(type(value) is int and value >= 0 for value in values)
        if are_whole and values and max(values) - min(values) > 2 * profile.rows:
            yield Message("reading.unused", column=name, option=Message("option.count"))
