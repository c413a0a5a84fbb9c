"""The classes and slices in which a candidate is worse than the baseline beyond chance."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from hantei.analyses.listing import available_metrics
from hantei.analyses.pairs import Pair
from hantei.arithmetic import divide
from hantei.formulas.lookup import find_metric
from hantei.inputs.arrays import Array
from hantei.inputs.groups import SliceColumn
from hantei.inputs.labels import Label
from hantei.inputs.rows import Rows
from hantei.uncertainty.resampled import variance_of_mean
from hantei.uncertainty.significance import holm

#: Where each test takes a pass of its own, at most so many classes and slices are tested.
MOST_TESTED_APART = 200


class Regression(NamedTuple):
    """A figure that got worse beyond chance.

    Attributes:
        metric: The metric's key.
        label: The class that it is about. None in a binary task, or for all classes.
        column: The `by` column, or None for all the rows.
        value: The slice of that column.
        before: The baseline's figure.
        after: The candidate's.
        p_value: One-sided, and corrected for the number of classes and slices.
    """

    metric: str
    label: Label | None
    column: str | None
    value: str | None
    before: float
    after: float
    p_value: float


class _Errors(NamedTuple):
    """Each call that both models made, and the kind of error that it could be."""

    #: The metric and the class of each kind.
    kinds: list[tuple[str, Label | None]]
    kind: Array
    #: The row of each call, and whether either model erred in it.
    row: Array
    old: Array
    new: Array


def regressions_of(pair: Pair) -> list[Regression]:
    """Surest first."""
    has_calls = pair.is_paired and pair.old.predictions and pair.new.predictions
    if pair.settings.intervals == "none":
        return []
    tested = list(_of_calls(pair) if has_calls else _of_figures(pair))
    corrected = holm(np.array([own.p_value for own in tested])).tolist()
    found = [
        own._replace(p_value=p_value)
        for own, p_value in zip(tested, corrected, strict=True)
        if p_value <= 1 - pair.settings.confidence
    ]
    return sorted(found, key=lambda own: own.p_value)


def _of_calls(pair: Pair) -> Iterator[Regression]:
    yield from _tested(pair, pair.old.require_rows(), pair.new.require_rows(), None)
    for sliced in pair.slicings:
        yield from _tested(pair, sliced.old, sliced.new, sliced.old_column)


def _errors(old: Rows, new: Rows, *, by_class: bool) -> _Errors:
    task, rows = old.task, np.arange(len(old))
    if task.has_positive:
        is_of_errors = task.has_undecided or new.task.has_undecided or task.terms == "inspection"
        keys = ("fpr", "fnr") if is_of_errors else ("specificity", "recall")
        before, after = (own.require_pred() == 1 - own.truth for own in (old, new))
        return _Errors([(key, None) for key in keys], old.truth, rows, before, after)
    if not by_class:
        return _Errors([("accuracy", None)], 0 * rows, rows, old.is_wrong(), new.is_wrong())
    if task.is_single_label:
        kinds: list[tuple[str, Label | None]] = [("recall", label) for label in task.labels]
        return _Errors(kinds, old.truth, rows, old.is_wrong(), new.is_wrong())
    kinds = [(key, label) for label in task.labels for key in ("specificity", "recall")]
    kind = 2 * np.arange(len(task.labels)) + old.truth
    before, after = ((own.require_pred() != own.truth).ravel() for own in (old, new))
    return _Errors(kinds, kind.ravel(), rows.repeat(len(task.labels)), before, after)


def _tested(pair: Pair, old: Rows, new: Rows, column: SliceColumn | None) -> Iterator[Regression]:
    """Each kind of error in each group, where enough calls changed to show anything."""
    errors, design = _errors(old, new, by_class=column is None), old.design
    cell, size = errors.kind.astype(np.intp), len(errors.kinds)
    if old.grouping is not None:
        cell, size = cell * old.grouping.size + old.grouping.codes, size * old.grouping.size
    mass = None if design.mass is None else design.mass[errors.row]
    total = np.bincount(cell, mass, size)
    before, after = (
        divide(np.bincount(cell[at], None if mass is None else mass[at], size), total)
        for at in map(np.flatnonzero, (errors.old, errors.new))
    )
    changed = np.flatnonzero(errors.old != errors.new)
    calls = old.take(errors.row[changed])
    lost = calls.design.weighted(np.where(errors.new[changed], 1.0, -1.0))
    p_values = _sign_test(calls, cell[changed], lost, size, 1 - pair.settings.confidence)
    if pair.resampling is not None and calls.design.resample is not None:
        resamples = len(pair.resampling.names)
        place = calls.design.resample.astype(np.intp) * size + cell[changed]
        by_resample = np.bincount(place, lost, resamples * size).reshape(resamples, size)
        deviation = np.sqrt(variance_of_mean(by_resample, pair.resampling.test_to_training))
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.nan_to_num(by_resample.mean(axis=0) / deviation)
        p_values = np.maximum(p_values, scipy.special.stdtr(resamples - 1, -t))

    groups = [None] if column is None else column.groups
    for at in np.flatnonzero(~np.isnan(p_values)).tolist():
        (key, label), value = errors.kinds[at // len(groups)], groups[at % len(groups)]
        rates = float(before[at]), float(after[at])
        first, second = rates if find_metric(key).direction < 0 else (1 - rate for rate in rates)
        name = None if column is None else column.name
        yield Regression(key, label, name, value, first, second, float(p_values[at]))


def _sign_test(calls: Rows, cell: Array, lost: Array, size: int, level: float) -> Array:
    """McNemar's exact test, one-sided. Weighted rows and clusters count as their effective number.

    It is NaN where even all changes one way would not reach the level (Tarone 1990).
    """
    squares = calls.design.square_weighted(np.ones(len(cell)))
    if calls.design.cluster is not None:
        units, unit = np.unique(
            calls.design.cluster.astype(np.intp) * size + cell, return_inverse=True
        )
        cell, lost = units % size, np.bincount(unit, lost)
        squares = lost**2
    worse, better = (np.bincount(cell, np.maximum(side * lost, 0), size) for side in (1, -1))
    each = divide(np.bincount(cell, squares, size), worse + better)
    worse, better = worse / each, better / each
    p_values = np.where(worse > 0, scipy.special.betainc(worse, better + 1, 0.5), 1)
    return np.where(0.5 ** (worse + better) <= level, p_values, np.nan)


def _of_figures(pair: Pair) -> Iterator[Regression]:
    """For cohorts, and for scores with no threshold."""
    estimation = pair.settings.estimation.unadjusted
    for label, column, value, part in itertools.islice(_parts(pair), MOST_TESTED_APART):
        task = part.old.task
        names = task.defaults.slice_tests if task.has_positive else ("accuracy", "roc_auc")
        metrics = [
            metric
            for metric in available_metrics(names, part.old)
            if not metric.lacks(part.new) and (metric.is_rate or label is not None or column)
        ]
        for metric, change in zip(metrics, part.differences(metrics, estimation), strict=True):
            tail = change.p_value / 2
            p_value = tail if change.value * metric.direction < 0 else 1 - tail
            before, after = (float(metric.ratio(own).value) for own in (part.old, part.new))
            yield Regression(metric.key, label, column, value, before, after, p_value)


def _parts(pair: Pair) -> Iterator[tuple[Label | None, str | None, str | None, Pair]]:
    task = pair.old.task
    if task.has_positive:
        yield None, None, None, pair
    for sliced in pair.slicings:
        for value, part in pair.groups(sliced):
            yield None, sliced.old_column.name, value, part
    for position, label in enumerate(() if task.has_positive else task.labels):
        yield label, None, None, pair.of_class(position)
