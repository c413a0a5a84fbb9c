"""Several labels a row, given as a list or as `a|b`. A row's label is then a frozenset of them."""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, ArrayLike, Name, as_list, is_missing
from hantei.inputs.labels import Categorical, Label, encode, sorted_labels
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import casefolded, normalize_text

_LONGEST_LIST = 100_000


def has_tags(column: object) -> bool:
    return isinstance(column, Categorical) and frozenset in set(map(type, column.values))


def read_tags(rows: Sequence[ArrayLike], name: Name) -> Categorical:
    """From a list of lists. A row that is None is missing, and an empty one has no tags."""

    def tags(row: ArrayLike) -> frozenset[Label] | None:
        if isinstance(row, set | frozenset | list | tuple) or np.ndim(row):
            return frozenset(map(_tag, as_list(row)))
        return None if is_missing(row) else parse_tags(row)

    try:
        return encode(np.fromiter(map(tags, rows), object, len(rows)), name)
    except TypeError:
        raise InputError("ragged", name=name) from None


def _tag(tag: object) -> Label:
    if isinstance(tag, str):
        text = normalize_text(tag)
        return int(text) if re.fullmatch("0|[1-9][0-9]{0,8}", text) else text
    if isinstance(tag, int) or (isinstance(tag, float) and tag.is_integer()):
        return int(tag)
    raise TypeError(f"{tag!r} is not a tag.")


def parse_tags(value: Label) -> frozenset[Label]:
    """The tags in one cell. A blank one has none.

    >>> [sorted(parse_tags(cell)) for cell in ("a | b", '["b", "c"]', "a", None)]
    [['a', 'b'], ['b', 'c'], ['a'], []]
    """
    if value is None or isinstance(value, frozenset):
        return value or frozenset()
    text = normalize_text(str(value))
    parts: list[object] = list(text.split("|")) if isinstance(value, str) else [value]
    listed = _listed_tags(text)
    return frozenset(map(_tag, parts)) - {""} if listed is None else frozenset(listed)


def tags_by_value(values: Collection[Label]) -> dict[Label, frozenset[Label] | None]:
    """For one column. Among lists, where no tags are written as `[]`, a blank is missing."""
    has_lists = any(isinstance(value, str) and _is_list(value.strip()) for value in values)
    return {v: None if has_lists and v in (None, "") else parse_tags(v) for v in values}


def _listed_tags(text: str) -> list[Label] | None:
    try:
        return list(map(_tag, ast.literal_eval(text))) if _is_list(text) else None
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def _is_list(text: str) -> bool:
    is_bracketed = text.startswith(('["', "['")) and text.endswith("]")
    return len(text) < _LONGEST_LIST and (is_bracketed or bool(re.fullmatch(r"\[[0-9, ]*\]", text)))


def are_tags(truth: Collection[Label], answers: Collection[Label], settings: Settings) -> bool:
    """Whether labels that were written as text are lists of tags.

    Where all have as many parts, as `animal|cat` and `plant|oak` do, they are classes. So they
    are where no part occurs in two different labels.
    """
    if settings.task is not None:
        return settings.task == "multilabel"
    texts = [value for value in truth if isinstance(value, str)]
    if any(_is_list(text.strip()) for text in texts):
        for text in texts:
            if (tags := _listed_tags(text.strip())) and len(set(tags)) < len(tags):
                raise InputError("sequences-as-text", value=text)
        return True
    if not any("|" in text and text not in (settings.labels or ()) for text in texts):
        return False
    sets = {parse_tags(value) for value in (*texts, *answers) if isinstance(value, str)}
    uses = Counter(tag for tags in sets for tag in tags)
    return len(set(map(len, sets))) > 1 and max(uses.values()) > 1


def tag_labels(columns: Sequence[Categorical], declared: Sequence[Label] | None) -> list[Label]:
    """Every tag that occurs, unless they are declared."""
    found = [
        column._replace(values=list(set().union(*map(parse_tags, column.values))))
        for column in columns
    ]
    if declared is not None:
        known = {casefolded(str(label)) for label in declared}
        for column in found:
            if unknown := [tag for tag in column.values if casefolded(str(tag)) not in known]:
                value = min(unknown, key=str)
                raise InputError("unlisted-label", name=column.name, value=value, labels=declared)
        return list(declared)
    if any(isinstance(tag, str) for column in found for tag in column.values):
        found = [column._replace(values=list(map(str, column.values))) for column in found]
    of_truth = set(map(casefolded, found[0].values))
    others = [
        column._replace(values=[tag for tag in column.values if casefolded(tag) not in of_truth])
        for column in found[1:]
    ]
    labels = sorted_labels(found[0], *others)
    for _, same in itertools.groupby(sorted(labels, key=casefolded), casefolded):
        if len(spellings := list(same)) > 1:
            raise InputError("case-may-matter", spellings=spellings, one=spellings[0])
    if not labels:
        raise InputError("no-tags")
    return labels


def as_indicators(column: Categorical, labels: Sequence[Label]) -> Array:
    """A matrix of bools, with a column for each label."""
    position = {casefolded(str(label)): at for at, label in enumerate(labels)}
    exact = {label: at for at, label in enumerate(labels)}
    by_value = np.zeros((len(column.values), len(labels)), bool)
    for row, value in zip(by_value, column.values, strict=True):
        tags = parse_tags(value)
        row[[exact[tag] if tag in exact else position[casefolded(str(tag))] for tag in tags]] = True
    indicators: Array = by_value[column.codes]
    return indicators
