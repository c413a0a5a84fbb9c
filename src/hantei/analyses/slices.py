"""Where the model fails: each group's figures, and which are worse than the rest beyond chance."""

import copy
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hantei.analyses.findings import Finding, finding
from hantei.analyses.listing import has_metric, listed_metrics, one_vs_rest_metrics, required_metric
from hantei.counts.summary import Summary
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import Metric
from hantei.inputs.groups import SliceColumn
from hantei.inputs.labels import Label
from hantei.inputs.settings import Estimation, Settings
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.groups import compare_groups
from hantei.uncertainty.intervals import estimates
from hantei.uncertainty.significance import holm


class Slicing(NamedTuple):
    """A `by` column, and the summary whose group axis runs over its groups."""

    column: SliceColumn
    summary: Summary


class Deficit(NamedTuple):
    """A figure in which a slice is worse than the rest beyond chance.

    Attributes:
        metric: The metric's key.
        label: The class that it is about, or None in a binary task.
        value: The slice's figure.
        rest: That of the other slices of its column.
        p_value: One-sided, and corrected for the number of slices and metrics.
    """

    metric: str
    label: Label | None
    value: float
    rest: float
    p_value: float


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
        summary, group, estimation = self._origin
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


def copied(part: Slice) -> Slice:
    """One that a user may change."""
    duplicate = copy.copy(part)
    vars(duplicate)["metrics"] = dict(part.metrics)
    return duplicate


def judge_slices(slicings: Sequence[Slicing], whole: Summary, settings: Settings) -> list[Slice]:
    """The slices, worst first within each column. They describe the rows as they are."""
    estimation = settings.estimation._replace(prevalence=None)
    figures = [_figures(slicing.summary, settings, estimation) for slicing in slicings]
    deficits = _deficits(slicings, whole, estimation)
    slices = []
    for number, (column, summary) in enumerate(slicings):
        sizes = summary.size.tolist()
        parts = []
        for group, value in enumerate(column.groups):
            worse = tuple(deficits.get((number, group), ()))
            part = Slice(column.name, value, sizes[group], figures[number][group], worse)
            vars(part)["_origin"] = _Origin(summary, group, estimation)
            parts.append(part)
        slices += worst_first(parts, find_metric(leading_key(parts[0]), type(summary.task)))
    return slices


def _figures(
    summary: Summary, settings: Settings, estimation: Estimation
) -> list[dict[str, Estimate]]:
    defaults = summary.task.defaults
    usual = (defaults.by_slice or defaults.listed) if settings.only is None else ()
    metrics = listed_metrics(summary, usual, [*(settings.only or ()), *settings.metrics])
    keys = [metric.key for metric in metrics]
    by_group = zip(*estimates(metrics, summary, estimation), strict=True)
    return [dict(zip(keys, figures, strict=True)) for figures in by_group]


def _deficits(
    slicings: Sequence[Slicing], whole: Summary, estimation: Estimation
) -> dict[tuple[int, int], list[Deficit]]:
    """By the number of the slicing and of the group. All the tests share one correction."""
    tests = [
        (number, metric, compare_groups(metric, slicing.summary, whole, estimation))
        for number, slicing in enumerate(slicings)
        for metric in one_vs_rest_metrics(
            slicing.summary.task.defaults.slice_tests, slicing.summary
        )
    ]
    if not tests:
        return {}
    p_values = [test.p_value.ravel() for *_, test in tests]
    corrected = np.split(holm(np.concatenate(p_values)), np.cumsum(list(map(len, p_values)))[:-1])
    deficits = defaultdict(list)
    for (number, metric, test), adjusted in zip(tests, corrected, strict=True):
        task = slicings[number].summary.task
        p_holm = adjusted.reshape(test.p_value.shape)
        for group, k in np.argwhere(p_holm <= 1 - estimation.confidence).tolist():
            label = None if task.has_positive else task.labels[k]
            figures = (float(column[group, k]) for column in (test.value, test.rest, p_holm))
            deficits[number, group].append(Deficit(metric.key, label, *figures))
    return deficits


def leading_key(item: Slice) -> str:
    """The metric by which slices are ranked."""
    usual, _ = item._origin.summary.task.defaults.slice_columns
    return usual if usual in item.metrics else next(iter(item.metrics))


def worst_first(slices: Sequence[Slice], metric: Metric) -> list[Slice]:
    """Flagged ones come first, and undefined ones last."""

    def rank(item: Slice) -> tuple[bool, float]:
        value = item[metric.key].value * (metric.direction or 1)
        return not item.flagged, math.inf if math.isnan(value) else value

    return sorted(slices, key=rank)


def slice_name(item: Slice) -> Message:
    value = Message("slice.blank") if item.value is None else item.value
    return Message("slice.name", column=item.column, value=value)


def about_slices(slices: Sequence[Slice]) -> Iterator[Finding]:
    for item in slices:
        if not item.flagged:
            continue
        # A rate says more to a reader than an area does.
        worst = min(
            item.worse,
            key=lambda deficit: (not find_metric(deficit.metric).is_rate, deficit.p_value),
        )
        metric = find_metric(worst.metric)
        name = Message(f"metric.{metric.name}.name")
        if worst.label is not None:
            name = Message("explain.of-class", name=name, label=worst.label)
        yield finding(
            "slice-worse",
            None if metric.is_rate else "slice-worse-auc",
            slice=slice_name(item),
            metric=name,
            value=worst.value,
            rest=worst.rest,
        )
