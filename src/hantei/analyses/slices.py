"""Where the model fails: each group's figures, and which are worse than the rest beyond chance."""

import copy
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hantei.analyses.findings import Finding, finding
from hantei.analyses.listing import (
    available_metrics,
    has_metric,
    listed_metrics,
    required_metric,
)
from hantei.analyses.slice_tests import Deficit, Drift, Slicing
from hantei.analyses.subjects import slice_name
from hantei.counts.summary import Summary
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import Metric
from hantei.inputs.groups import SliceColumn
from hantei.inputs.labels import Label
from hantei.inputs.settings import Estimation, Settings
from hantei.inputs.task import Task
from hantei.language import Message, figure, percent
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.intervals import estimates

_COMPLEMENTS = {"recall": "fnr", "specificity": "fpr"}


@dataclass(frozen=True)
class Slice:
    """One group of a `by` column. `slice[name]` is any metric of its rows, as an `Estimate`.

    Attributes:
        column: The column's name.
        value: The group's value as text, or None for the rows with no value.
        rows: The number of its rows.
        metrics: The figures that reports list, by key.
        worse: The figures in which it is worse than the rest beyond chance.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 1, 0, 1, 1], [0, 1, 1, 0, 1, 0], by=list("aaabbb"))
        >>> [(part.value, part["jaccard"].value) for part in ev.slices]
        [('b', 0.5), ('a', 1.0)]
    """

    column: str
    value: str | None
    rows: int
    metrics: dict[str, Estimate]
    worse: tuple[Deficit, ...]

    @property
    def _origin(self) -> "_Origin":
        """It is no field, so that a list of slices makes a frame."""
        origin: _Origin = vars(self)["_origin"]
        return origin

    @property
    def flagged(self) -> bool:
        """Whether it is worse than the rest in any figure."""
        return bool(self.worse)

    def __contains__(self, name: str) -> bool:
        return has_metric(name, self._origin.summary)

    # Or Python would iterate by `__getitem__`, and pandas would take a slice for a row of values.
    __iter__ = None

    def __getitem__(self, name: str) -> Estimate:
        summary, group, estimation, _ = self._origin
        if str(name) in self.metrics:
            return self.metrics[name]
        metric = required_metric(name, summary)
        if metric.key in self.metrics:
            return self.metrics[metric.key]
        ((estimate,),) = estimates([metric], summary.group(group), estimation)
        return estimate


class _Origin(NamedTuple):
    summary: Summary
    group: int
    estimation: Estimation
    column: SliceColumn


class FoundSlices(NamedTuple):
    """What a search confirmed. Each slicing has one group."""

    slicings: list[Slicing]
    deficits: Mapping[tuple[int, int], list[Deficit]]
    #: The names of the columns.
    searched: list[str]
    skipped: list[str]


def name_of(part: Slice) -> Message:
    """Such as "line = C", or for one that was found, "line = C and age ≥ 60"."""
    if not (conditions := part._origin.column.conditions):
        return slice_name(part.column, part.value)
    first, *second = (
        Message("slice.range", column=column, value=value)
        if value and value[0] in "≥<"
        else slice_name(column, value)
        for column, value in conditions
    )
    return Message("slice.both", first=first, second=second[0]) if second else first


def copied(part: Slice) -> Slice:
    """One that a user may change."""
    duplicate = copy.copy(part)
    vars(duplicate)["metrics"] = dict(part.metrics)
    return duplicate


def judge_slices(
    slicings: Sequence[Slicing],
    deficits: Mapping[tuple[int, int], list[Deficit]],
    settings: Settings,
) -> list[Slice]:
    """Worst first in each column that has no order. They describe the rows as they are."""
    estimation = settings.estimation.unadjusted
    figures = [_figures(slicing, settings, estimation) for slicing in slicings]
    slices = []
    for number, (column, summary) in enumerate(slicings):
        sizes = summary.size.tolist()
        parts = []
        for group, value in enumerate(column.groups):
            if column.is_kinds and not summary.support[group, 1]:
                continue
            worse = tuple(deficits.get((number, group), ()))
            part = Slice(column.name, value, sizes[group], figures[number][group], worse)
            vars(part)["_origin"] = _Origin(summary, group, estimation, column)
            parts.append(part)
        if parts and not column.is_ordered:
            parts = worst_first(parts, find_metric(leading_key(parts[0]), type(summary.task)))
        slices += parts
    return slices


def _figures(
    slicing: Slicing, settings: Settings, estimation: Estimation
) -> list[dict[str, Estimate]]:
    column, summary = slicing
    defaults = summary.task.defaults
    usual = (defaults.by_slice or defaults.listed) if settings.only is None else ()
    if column.is_kinds:  # They have no negative rows.
        metrics = available_metrics(
            ["fnr", "recall", "coverage"][: 2 + summary.task.has_undecided], summary
        )
    else:
        metrics = listed_metrics(summary, usual, [*(settings.only or ()), *settings.metrics])
    keys = [metric.key for metric in metrics]
    by_group = zip(*estimates(metrics, summary, estimation), strict=True)
    return [dict(zip(keys, figures, strict=True)) for figures in by_group]


def leading_key(item: Slice) -> str:
    """The metric by which slices are ranked."""
    usual, _ = item._origin.summary.task.defaults.slice_columns
    usual = "fnr" if next(iter(item.metrics)) == "fnr" else usual
    return usual if usual in item.metrics else next(iter(item.metrics))


def worst_first(slices: Sequence[Slice], metric: Metric) -> list[Slice]:
    """Flagged ones come first, and undefined ones last."""

    def rank(item: Slice) -> tuple[bool, float]:
        value = item[metric.key].value * (metric.direction or 1)
        return not item.flagged, math.inf if math.isnan(value) else value

    return sorted(slices, key=rank)


def as_shown(task: Task, key: str, *values: float) -> tuple[Metric, list[float]]:
    """A tested figure as reports show it. An inspector reads its complement, the error rate."""
    if task.has_positive and (shown := _COMPLEMENTS.get(key)) in task.defaults.slice_columns:
        return find_metric(shown), [1 - value for value in values]
    return find_metric(key), list(values)


def _figure_name(metric: Metric, label: Label | None) -> Message:
    name = Message(f"metric.{metric.name}.name")
    return name if label is None else Message("explain.of-class", name=name, label=label)


def about_drifts(drifts: Sequence[Drift], task: Task) -> Iterator[Finding]:
    """An area's drift is told only where no rate shows it."""
    of_rates = {drift.column for drift in drifts if find_metric(drift.metric).is_rate}
    for drift in sorted(drifts, key=lambda drift: drift.p_value):
        metric, (early, late) = as_shown(task, drift.metric, drift.early, drift.late)
        if metric.is_rate or drift.column not in of_rates:
            is_rising = drift.rising == (metric.key == drift.metric)
            shown = percent if metric.is_rate else figure
            yield finding(
                "drift",
                "drift-rising" if is_rising else "drift-falling",
                column=drift.column,
                metric=_figure_name(metric, drift.label),
                early=shown(early),
                late=shown(late),
            )


def about_unchecked(slicings: Sequence[Slicing]) -> Iterator[Finding]:
    for column, _ in slicings:
        if column.unchecked:
            values = [Message("slice.blank") if v is None else v for v in column.unchecked]
            yield finding("slices-unchecked", column=column.name, values=values)


def about_slices(slices: Sequence[Slice], task: Task) -> Iterator[Finding]:
    for item in slices:
        if not item.flagged:
            continue
        # A rate says more to a reader than an area does.
        worst = min(
            item.worse,
            key=lambda deficit: (not find_metric(deficit.metric).is_rate, deficit.p_value),
        )
        metric, (value, rest) = as_shown(task, worst.metric, worst.value, worst.rest)
        yield finding(
            "slice-worse",
            None if metric.is_rate else "slice-worse-auc",
            slice=name_of(item),
            metric=_figure_name(metric, worst.label),
            value=value,
            rest=rest,
        )
