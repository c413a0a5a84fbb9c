"""Which slices are worse than the rest, and which rates drift. The tests share one correction."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.analyses.listing import one_vs_rest_metrics
from hantei.counts.summary import Summary
from hantei.inputs.arrays import Array
from hantei.inputs.groups import SliceColumn
from hantei.inputs.labels import Label
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import ShareEvidence
from hantei.uncertainty.groups import group_evidence, worse_than_rest
from hantei.uncertainty.significance import holm
from hantei.uncertainty.trend import trend_test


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


class Drift(NamedTuple):
    """A figure that rises or falls over time beyond chance.

    Attributes:
        column: The name of the column of dates.
        metric: The metric's key.
        label: The class that it is about, or None in a binary task.
        rising: Whether it rises.
        early: The figure in the first third of the periods.
        late: That in the last third.
        p_value: Two-sided, and corrected together with the tests of the slices.
    """

    column: str
    metric: str
    label: Label | None
    rising: bool
    early: float
    late: float
    p_value: float


class SliceTests(NamedTuple):
    #: By the number of the slicing and of the group.
    deficits: dict[tuple[int, int], list[Deficit]]
    drifts: list[Drift]


def compare_slices(
    slicings: Sequence[Slicing], whole: Summary, estimation: Estimation
) -> SliceTests:
    task = whole.task
    groups, trends = [], []
    for number, (column, summary) in enumerate(slicings):
        for metric in one_vs_rest_metrics(task.defaults.slice_tests, summary):
            evidence = group_evidence(metric, summary, whole, estimation)
            groups.append((number, metric, worse_than_rest(evidence, metric.direction)))
            if (periods := len(column.starts)) > 1:
                dated = evidence.take(slice(periods))  # A group of blanks comes last.
                trends.append((column, metric, dated, trend_test(dated)))
    found = SliceTests(defaultdict(list), [])
    if not groups:
        return found
    p_values = [test.p_value for *_, test in groups] + [test.p_value for *_, test in trends]
    ends = np.cumsum([p.size for p in p_values])[:-1]
    corrected = np.split(holm(np.concatenate([p.ravel() for p in p_values])), ends)
    level = 1 - estimation.confidence

    def label(k: int) -> Label | None:
        return None if task.has_positive else task.labels[k]

    for (number, metric, test), adjusted in zip(groups, corrected, strict=False):
        p_holm = adjusted.reshape(test.p_value.shape)
        for group, k in np.argwhere(p_holm <= level).tolist():
            figures = (float(table[group, k]) for table in (test.value, test.rest, p_holm))
            found.deficits[number, group].append(Deficit(metric.key, label(k), *figures))
    for (column, metric, dated, trend), p_holm in zip(
        trends, corrected[len(groups) :], strict=True
    ):
        for k in np.flatnonzero(p_holm <= level).tolist():
            early, late = _ends(dated, k)
            is_rising, p_value = bool(trend.is_rising[k]), float(p_holm[k])
            found.drifts.append(
                Drift(column.name, metric.key, label(k), is_rising, early, late, p_value)
            )
    return found


def _ends(evidence: ShareEvidence, k: int) -> tuple[float, float]:
    """One class's share in the first third of the periods that have any rows, and in the last."""
    periods: Array = np.flatnonzero(evidence.mass[:, k] > 0)
    third = max(len(periods) // 3, 1)
    early, late = (
        float(evidence.hits.mass[own, k].sum() / evidence.mass[own, k].sum())
        for own in (periods[:third], periods[-third:])
    )
    return early, late
