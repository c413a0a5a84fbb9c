"""What the contents of columns say about their roles, over the whole input."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from hantei.arrow import Column, as_mask, as_text, is_numeric, is_vector
from hantei.errors import InputError
from hantei.files.cells import class_key, is_fraction, parse_label
from hantei.files.decide.labels import MOST_GRADES, missing_values
from hantei.files.profile.chunks import Chunk, ColumnSelection
from hantei.files.profile.profile import Profile
from hantei.inputs.arrays import Array
from hantei.inputs.columns import column_name
from hantei.inputs.confidence import is_confidence
from hantei.inputs.inference import MOST_CLASSES
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.vocabulary import casefolded, known_pair

_INDICATOR_LIST = r"^\[ ?[01](\.0?)?([, ]+[01](\.0?)?)+ ?\]$"


def classes_of(profile: Profile, name: str, *, is_truth: bool = False) -> set[Label]:
    """The distinct labels of a column, whatever their case. Of far too many, just some."""
    counts = profile.labels(name)
    most = 1000 if profile.has_too_many(name) else None
    values = set(itertools.islice(counts, most))
    missing = missing_values(values, is_truth=is_truth)
    return {casefolded(parse_label(value)) for value in values - missing}


def is_mostly_fractions(profile: Profile, name: str) -> bool:
    classes = classes_of(profile, name)
    return sum(map(is_fraction, classes)) > len(classes) / 2


def first_values(profile: Profile, names: Sequence[str]) -> dict[str, set[Label]]:
    """The same in the first rows. What they rule out, the whole input rules out too."""
    found = {}
    for name, column in profile.head(names).items():
        values = set(as_text(column).unique().to_pylist())
        found[name] = {class_key(value) for value in values - missing_values(values)}
    return found


def vector_columns(profile: Profile, names: Sequence[str]) -> list[str]:
    """The columns that hold a list of numbers in each row, if only as the text `[0, 1, 1]`."""

    def holds_vectors(column: Column) -> bool:
        is_indicator = pc.match_substring_regex(as_text(column[:5]), _INDICATOR_LIST)
        return (is_vector(column) and is_numeric(column.flatten())) or bool(
            as_mask(is_indicator).any()
        )

    return [name for name, column in profile.head(names).items() if holds_vectors(column)]


def obvious_score_columns(profile: Profile, names: Sequence[str]) -> list[str]:
    """The columns whose first rows already show that they hold no labels."""
    vectors = vector_columns(profile, names)
    values = first_values(profile, [name for name in names if name not in vectors])
    return [n for n in names if n in vectors or sum(map(is_fraction, values[n])) > MOST_GRADES]


def holds_scores(profile: Profile, name: str, truth: str) -> bool:
    """Whether a column has fractions, other than grades that the truth has too."""
    if obvious_score_columns(profile, [name]):
        return True
    classes = classes_of(profile, name)
    if not any(is_fraction(parse_label(label)) for label in classes):
        return False
    actual = classes_of(profile, truth)
    is_graded = any(map(is_fraction, actual)) and len(classes & actual) >= len(classes) / 2
    return not is_graded or len(classes) > MOST_GRADES


def are_same_classes(one: set[Label], other: set[Label]) -> bool:
    """Whether two columns could be the truth and a prediction of one task."""
    one_pair, other_pair = known_pair(one), known_pair(other)
    if one_pair and other_pair:
        return one_pair.family == other_pair.family
    return bool(one and other) and len(one & other) > min(len(one), len(other)) / 2


def with_classes_like(profile: Profile, name: str, candidates: Sequence[str]) -> list[str]:
    """The candidates that hold the classes of one column, without merely repeating it."""
    classes = classes_of(profile, name)
    if len(classes) < 2:
        return []

    def fits(values: set[Label]) -> bool:
        return values <= classes or bool(known_pair(classes) and known_pair(values))

    possible = [
        other for other, values in first_values(profile, candidates).items() if fits(values)
    ]
    profile.load(ColumnSelection(labels=tuple(possible)))
    return [
        other
        for other in possible
        if len(own := classes_of(profile, other)) > 1
        and fits(own)
        and not are_one_to_one(profile, name, other)
    ]


def _by_class(chunk: Chunk, name: str) -> Categorical:
    if name not in chunk.labels:  # The profile gave up on it.
        raise InputError("too-many-classes", name=column_name(name), most=MOST_CLASSES)
    coded = chunk.labels[name]
    return coded.renamed([class_key(value) for value in coded.values])


def are_one_to_one(profile: Profile, one: str, other: str) -> bool:
    """Whether two columns of labels say the same on every row, in the same words or in others."""
    columns = ((_by_class(chunk, one), _by_class(chunk, other)) for chunk in profile.chunks())
    pairs = _pair_up(columns)
    words = {left for left, _ in pairs}
    return bool(pairs) and all(left == right or right not in words for left, right in pairs)


def _pair_up(columns: Iterator[tuple[Categorical, Categorical]]) -> set[tuple[Label, Label]]:
    """The two or more pairs of labels that occur, if each label is in only one. Else none."""
    pairs: set[tuple[Label, Label]] = set()
    for left, right in columns:
        width = len(right.values)
        for code in np.unique(left.codes.astype(np.int64) * width + right.codes).tolist():
            pair = left.values[code // width], right.values[code % width]
            if None not in pair:
                pairs.add(pair)
        if any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True)):
            return set()
    return pairs if len(pairs) > 1 else set()


def _scores_in(chunk: Chunk, names: Sequence[str]) -> Array:
    columns = [chunk.numbers[name].values for name in names]
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def follows_scores(profile: Profile, name: str, scores: Sequence[str]) -> bool:
    """Whether a column's label is, on every row, what the scores would predict.

    For a lone score, that is at any threshold. A gap between the classes is taken for a threshold
    where it holds one of the usual ones, or is too narrow to be chance.
    """
    profile.load(ColumnSelection(labels=(name,), numbers=tuple(scores)))
    if len(scores) > 1 or profile.numbers(scores[0]).widths - {None}:
        return bool(_pair_up((_by_class(c, name), _highest(c, scores)) for c in profile.chunks()))
    ranges: dict[Label, tuple[float, float]] = {}
    for chunk in profile.chunks():
        coded = _by_class(chunk, name)
        score = chunk.numbers[scores[0]].values
        for label in set(coded.values) - {None}:
            class_scores = score[coded.equals(label)].astype(float)
            low, high = ranges.get(label, (np.inf, -np.inf))
            ranges[label] = (
                np.fmin.reduce(class_scores, initial=low),
                np.fmax.reduce(class_scores, initial=high),
            )
            if len(ranges) > 2:
                return False
        # Rounded scores may tie at the threshold.
        if len(ranges) == 2:
            (_, below), (above, _) = sorted(ranges.values())
            if below > above:
                return False
    if len(ranges) < 2 or not np.isfinite(list(ranges.values())).all():
        return False
    (lowest, below), (above, highest) = sorted(ranges.values())
    if below == above and (lowest == below or above == highest):
        return False
    is_usual = any(below <= threshold <= above for threshold in (0, 0.5, 50))
    return is_usual or above - below < (highest - lowest) / 10


def _highest(chunk: Chunk, scores: Sequence[str]) -> Categorical:
    """The column of each row's highest score. None where one is missing, or two are highest."""
    matrix = _scores_in(chunk, scores)
    matrix = matrix if matrix.ndim == 2 else matrix[:, None]
    is_clear = (matrix == matrix.max(axis=1, keepdims=True)).sum(axis=1) == 1
    width = matrix.shape[1]
    return Categorical("", np.where(is_clear, matrix.argmax(axis=1), width), [*range(width), None])


def _with_labels(profile: Profile, score: str, *names: str) -> list[Array]:
    """A lone score's values, and for each named column which of them go with its first class.

    Nothing, unless the first column has just two classes.
    """
    firsts = [min(classes_of(profile, name), key=str, default=None) for name in names]
    if profile.numbers(score).widths != {None} or len(classes_of(profile, names[0])) != 2:
        return []
    parts = []
    for chunk in profile.chunks():
        values = chunk.numbers[score].values
        columns = [_by_class(chunk, name) for name in names]
        known = ~np.logical_or.reduce([np.isnan(values), *(c.equals(None) for c in columns)])
        masks = [column.equals(first) for column, first in zip(columns, firsts, strict=True)]
        parts.append([array[known] for array in (values, *masks)])
    return list(map(np.concatenate, zip(*parts, strict=True)))


def mostly_follows(profile: Profile, name: str, score: str) -> bool:
    """Whether a threshold on a lone score gives a column's labels, but for a few exceptions."""
    profile.load(ColumnSelection(labels=(name,), numbers=(score,)))
    if not (found := _with_labels(profile, score, name)):
        return follows_scores(profile, name, [score])
    values, is_first = found
    if is_first.all() or not is_first.any():
        return False
    sides = values[is_first], values[~is_first]
    ranges = [tuple(np.quantile(side, [0.05, 0.95], method="nearest")) for side in sides]
    (lowest, below), (above, highest) = sorted(ranges)
    return bool(below <= above and lowest < highest)


def is_confidence_in(profile: Profile, score: str, name: str, truth: str) -> bool:
    """Whether a lone score is the confidence in a column's label, whichever of two that is."""
    profile.load(ColumnSelection(labels=(name, truth), numbers=(score,)))
    below_half = (np.count_nonzero(c.numbers[score].values < 0.5) for c in profile.chunks())
    if any(rows > profile.rows / 10 for rows in itertools.accumulate(below_half)):
        return False
    if not (found := _with_labels(profile, score, name, truth)):
        return False
    values, pred_mask, truth_mask = found
    return is_confidence(values.astype(float), pred_mask, truth_mask)


def most_missing_rows(profile: Profile, scores: Sequence[str]) -> int:
    """The most rows that any of these columns has no number in."""
    profile.load(ColumnSelection(numbers=tuple(scores)))
    return max(profile.numbers(name).missing for name in scores)
