"""Which column of a matrix belongs to which class."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from hantei.errors import InputError
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.numbers import Numbers
from hantei.inputs.vocabulary import class_in_header, match_classes


def stems(headers: Sequence[Label]) -> list[Label]:
    """Headers without the words that all share: `true_cat` and `true_dog` are cat and dog."""
    if len(headers) < 2 or not all(isinstance(header, str) for header in headers):
        return list(headers)
    for separator in "_.: ":
        parts = [header.partition(separator) for header in headers]
        if len({prefix for prefix, _, _ in parts}) == 1 and all(map(all, parts)):
            return stems([stem for _, _, stem in parts])
        parts = [header.rpartition(separator) for header in headers]
        if len({suffix for _, _, suffix in parts}) == 1 and all(map(all, parts)):
            return stems([stem for stem, _, _ in parts])
    numbered = all(re.fullmatch(r"0|-?[1-9][0-9]*", header) for header in headers)
    return list(map(int, headers)) if numbered else list(headers)


def _is_unnamed(matrix: Numbers) -> bool:
    """0, 1, 2 and so on are also what pandas calls columns that have no names."""
    return not matrix.headers or matrix.headers == tuple(range(len(matrix.headers)))


def _matches(matrix: Numbers, labels: Sequence[Label]) -> list[Label | None]:
    readings = [
        match_classes(names, labels)
        for names in (matrix.headers or (), stems(matrix.headers or ()))
    ]
    return min(readings, key=lambda matches: matches.count(None))


def bound_by_name(
    matrix: Numbers, labels: Sequence[Label], synonyms: Mapping[Label, Label] | None = None
) -> tuple[int, ...] | None:
    """The column of each label, or None if no column is named after any."""
    if not matrix.headers:
        return None
    same = {word: label for word, label in (synonyms or {}).items() if word not in labels}
    matches = [same.get(match, match) for match in _matches(matrix, [*labels, *same])]
    position = {label: column for column, label in enumerate(matches)}
    if len(matches) == len(labels) and position.keys() >= set(labels):
        return tuple(position[label] for label in labels)
    if _is_unnamed(matrix) or position.keys() == {None}:
        return None
    raise InputError("column-names", columns=matrix.headers, labels=labels)


def refuse_two_markers(matrix: Numbers, labels: Sequence[Label]) -> None:
    """Two named columns that are neither named after the classes, nor run against each other."""
    if _is_unnamed(matrix) or stems(matrix.headers or ()) == [0, 1]:
        return
    values = matrix.values[np.isfinite(matrix.values).all(axis=1)].astype(float)
    if (np.abs(values.sum(axis=1) - 1) < 0.02).all():
        return
    # Where one class's logit rises the other's falls, so their sum varies less than either.
    if not values.sum(axis=1).var() < values.var(axis=0).min() / 2:
        raise InputError("two-markers", columns=matrix.headers, labels=labels)


def marked_labels(
    truth: Numbers, declared: Sequence[Label] | None
) -> tuple[tuple[Label, ...], tuple[int, ...]]:
    """The labels of an indicator matrix, and the column of each."""
    width = truth.values.shape[1]
    if declared is None:
        return tuple(stems(truth.headers or range(width))), tuple(range(width))
    if len(declared) != width:
        raise InputError("label-count", labels=len(declared), name=truth.name, columns=width)
    return tuple(declared), bound_by_name(truth, declared) or tuple(range(width))


def bound_like(
    matrix: Categorical | Numbers, truth: Numbers, declared: Sequence[Label] | None
) -> tuple[int, ...]:
    """For each label of a matrix of truth, its column in a matrix of predictions or scores."""
    labels, order = marked_labels(truth, declared)
    width = matrix.values.shape[1] if isinstance(matrix, Numbers) and matrix.values.ndim == 2 else 1
    if isinstance(matrix, Categorical) or width != len(labels):
        raise InputError("multilabel-width", name=matrix.name, columns=width, labels=len(labels))
    # Bare positions are not names, so `p_1, p_2, p_3` is no reason to stop.
    named = truth.headers or declared or set(stems(matrix.headers or ())) == set(labels)
    truth_stems = stems(truth.headers or labels)
    if truth.headers and (
        bound := bound_by_name(matrix, [truth_stems[column] for column in order])
    ):
        return bound
    if named and (bound := bound_by_name(matrix, labels)):
        return bound
    return tuple(range(width))


def with_scored_classes(labels: list[Label], score: Numbers) -> list[Label]:
    """Add the classes that have a column of scores, but no row."""
    if score.values.ndim == 1 or score.values.shape[1] <= len(labels):
        return labels
    matches = [] if _is_unnamed(score) else _matches(score, labels)
    if score.headers and not _is_unnamed(score) and set(matches) >= set(labels):
        pairs = zip(stems(score.headers), matches, strict=True)
        unseen = [str(class_in_header(stem) or stem) for stem, match in pairs if match is None]
        if isinstance(labels[0], str):
            return sorted({*labels, *unseen})
        if all(name.removeprefix("-").isdecimal() for name in unseen):
            return sorted({*labels, *map(int, unseen)})
    whole = all(isinstance(label, int) for label in labels)
    if whole and max(labels) - min(labels) == score.values.shape[1] - 1:
        return list(range(min(labels), max(labels) + 1))
    if whole and _is_unnamed(score) and min(labels) >= 0 and max(labels) < score.values.shape[1]:
        return list(range(score.values.shape[1]))
    return labels
