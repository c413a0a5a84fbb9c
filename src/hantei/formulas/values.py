"""A metric's value from a summary, averaged over the classes where it asks for that."""

from typing import Any

import numpy as np

from hantei.counts.cells import Counts
from hantei.errors import InputError
from hantei.formulas.moments import RankSums
from hantei.formulas.ranking import rank_value
from hantei.formulas.summary import Summary
from hantei.formulas.table import Metric, Ratio
from hantei.inputs.arrays import Array


def class_shares(support: Array, average: str | None) -> Array:
    """What each class counts for in an average. Classes absent from the truth are left out."""
    return support if average == "weighted" else (support > 0).astype(float)


def mean_of(values: Array, shares: Array) -> Any:
    return Ratio((np.where(shares > 0, values, 0) * shares).sum(axis=-1), shares.sum(axis=-1)).value


def label_ratio(
    metric: Metric, by_class: Counts, binary: bool, prevalence: float | None = None
) -> Ratio:
    """A metric of labels from each class's counts. Leading axes are kept."""
    if metric.average == "micro":
        return metric(by_class.summed())  # type: ignore[no-any-return]
    if metric.average:
        values = metric(by_class._replace(cells=None)).value
        return Ratio(mean_of(values, class_shares(by_class.tp + by_class.fn, metric.average)), 1)
    if not binary:
        return metric(by_class)  # type: ignore[no-any-return]
    return metric(by_class.pick(1).at_prevalence(restated(metric, prevalence)))  # type: ignore[no-any-return]


def restated(metric: Metric, prevalence: float | None) -> float | None:
    """The prevalence at which this metric is restated, if it is."""
    applies = metric.uses_prevalence and metric.reads == "counts" and metric.average is None
    return prevalence if applies else None


def rank_sums(metric: Metric, summary: Summary) -> list[RankSums]:
    return list(summary.pair_ranks if metric.average == "ovo" else summary.ranks)


def class_values(metric: Metric, summary: Summary) -> Array:
    """The metric of each class against the rest."""
    if metric.reads == "counts":
        assert summary.by_class is not None
        return np.asarray(metric(summary.by_class._replace(cells=None)).value)
    if metric.name in RankSums._fields:
        return np.array([getattr(sums, metric.name) for sums in rank_sums(metric, summary)])
    return np.array([rank_value(metric, counts) for counts in summary.rankings])


def lacking(metric: Metric, summary: Summary) -> str | None:
    """The error that says what this summary lacks for the metric, if anything."""
    if metric.reads == "counts":
        if summary.by_class is not None:
            return None
        return "needs-threshold"
    if not summary.ranks:
        return "needs-scores"
    if metric.average == "ovo" and not summary.pairs:
        return "needs-rows"
    if metric.reads != "steps" and not summary.losses:
        return "needs-probabilities"
    if summary.thinned and metric.reads != "rows" and metric.name not in RankSums._fields:
        return "needs-rows"
    return None


def require(metric: Metric, summary: Summary) -> Metric:
    if code := lacking(metric, summary):
        raise InputError(code, metric=metric.key)
    return metric


def ratio_of(metric: Metric, summary: Summary, prevalence: float | None = None) -> Ratio:
    binary = summary.scheme.mode == "binary"
    if metric.reads == "rows":
        return Ratio(summary.losses[metric.name].mean, 1)
    if metric.reads == "table":
        assert summary.forecasts is not None
        return Ratio(metric(summary.forecasts.table()).value, 1)
    if metric.reads == "steps":
        values = class_values(metric, summary)
        shares = class_shares(summary.support, metric.average)
        return Ratio(values[0] if binary else mean_of(values, shares), 1)
    if metric.average == "samples":
        assert summary.marks is not None
        ratio, mass = metric(summary.marks.by_row), summary.marks.mass
        return (
            type(ratio)((ratio.value * mass).sum(), mass.sum())
            if metric.name == "exact_match"
            else Ratio(mean_of(ratio.value, mass), 1)
        )
    assert summary.by_class is not None
    return label_ratio(metric, summary.by_class, binary, prevalence)
