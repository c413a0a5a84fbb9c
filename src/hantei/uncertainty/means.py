"""Intervals for metrics that are a mean over rows, and for the calibration fit."""

from typing import Any

import numpy as np
import scipy

from hantei.formulas.moments import Moments
from hantei.formulas.table import Metric, Ratio
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.evidence import Evidence, by_cluster
from hantei.uncertainty.influence import row_values
from hantei.uncertainty.proportions import limits, suffix, unit_spread
from hantei.uncertainty.shares import beta_limits, clustered, normal_quantile, worth


def wald(value: Any, variance: Any, confidence: float, method: str) -> Interval:
    half = normal_quantile(confidence) * np.sqrt(variance)
    return Interval(value - half, value + half, method)


def mean_interval(metric: Metric, evidence: Evidence) -> Interval:
    """For a loss, or for a metric that is averaged over the rows of a multilabel task."""
    summary, rows, confidence = evidence.summary, evidence.clustered, evidence.settings.confidence
    if metric.reads == "rows":
        moments = summary.losses[metric.name]
    else:
        assert summary.marks is not None
        moments = Moments.of(
            metric(summary.marks.by_row).value, summary.marks.mass, summary.marks.squares
        )
    mean, size = moments.mean, moments.size
    variance = seen = moments.variance * size / max(size - 1, 1)
    units = groups = size
    if rows is not None:
        values = row_values(metric, rows)
        seen, units, groups = unit_spread(
            Ratio(by_cluster(rows, values), by_cluster(rows, np.ones(len(rows))))
        )

    exact = metric.name == "exact_match"
    if evidence.settings.intervals == "classic" and not exact:
        return wald(mean, seen, confidence, "wald" + suffix(evidence))
    if np.isinf(metric.bounds[1]):
        return Interval(
            *_gamma_limits(mean, max(seen, variance), units, confidence), "gamma" + suffix(evidence)
        )
    low, high = metric.bounds_in(summary.scheme.mode)
    share = min((mean - low) / (high - low), 1.0)
    effective = (
        size if exact and not summary.weighted else worth(share, variance / (high - low) ** 2, size)
    )
    if rows is not None:
        effective = clustered(
            effective, share, Ratio(seen, variance).value, size / units, groups, confidence
        )
    if exact:
        return limits(share, effective, evidence)
    ends = low + (high - low) * np.array(beta_limits(share, effective, confidence))
    return Interval(ends[0], ends[1], "beta" + suffix(evidence))


def _gamma_limits(
    mean: float, variance: float, size: float, confidence: float
) -> tuple[float, float]:
    """Fay and Feuer (1997). The upper end allows for one unseen row that was given 1 in `size`."""

    def quantile(mean: float, variance: float, level: float) -> float:
        if not variance > 0:
            return mean
        return float(scipy.special.gammaincinv(mean**2 / variance, level) * variance / mean)

    tail, unseen = (1 - confidence) / 2, np.log(size + 1) / size
    return quantile(mean, variance, tail), quantile(mean + unseen, variance + unseen**2, 1 - tail)
