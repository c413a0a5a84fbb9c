"""The normal approximation, and where a sample is too small for it."""

import numpy as np
import scipy

from hantei.arithmetic import Values, dot
from hantei.counts.summary import Summary, memoized
from hantei.formulas.logistic import Fit
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.estimate import Interval

#: A spread that was seen in fewer effective clusters or rows than this is little more than a guess.
FEW_UNITS = 5


def normal_quantile(confidence: float) -> float:
    return float(scipy.special.ndtri((1 + confidence) / 2))


def student_quantile(confidence: float, units: Values) -> Values:
    return scipy.special.stdtrit(np.maximum(units - 1, 1), (1 + confidence) / 2)


def wald(value: Values, variance: Values, confidence: float, method: str) -> Interval:
    half = normal_quantile(confidence) * np.sqrt(variance)
    return Interval(value - half, value + half, method)


def fit_interval(fit: Fit, summary: Summary, estimation: Estimation) -> Interval:
    """The model's own variance holds only if the fitted line is the true one (White 1982)."""
    if estimation.intervals == "classic" and not summary.design.is_weighted:
        return wald(fit.value, fit.model_variance, estimation.confidence, "wald")
    quantile = student_quantile(estimation.confidence, summary.effective_support.sum() - 1)
    half = quantile * np.sqrt(fit.sandwich_variance)
    return Interval(fit.value - half, fit.value + half, "sandwich" + summary.design.weight_suffix)


@memoized
def class_units(summary: Summary) -> Values:
    """Each class's effective number of independent rows, or of clusters."""
    if not summary.design.is_clustered:
        return summary.effective_support
    return np.nan_to_num([effective_clusters(summary, k) for k in range(len(summary.task.labels))])


def effective_clusters(summary: Summary, position: int | None) -> float:
    """Each weighs as much as its rows of one class, or as all its rows."""
    masses = cluster_masses(summary, position)
    return float(WeightSums(masses.sum(), dot(masses, masses)).effective_size)


def cluster_masses(summary: Summary, position: int | None) -> Array:
    """Each cluster's mass in one class, or in all."""
    if position is None or summary.task.has_positive:
        return _kept_cluster_masses(summary, position)
    rows = summary.require_rows()
    return rows.design.cluster_sums(rows.is_of_class(position))


@memoized
def _kept_cluster_masses(summary: Summary, position: int | None) -> Array:
    rows = summary.require_rows()
    if position is None:
        return np.bincount(rows.design.cluster_codes(len(rows)), rows.design.mass).astype(float)
    if position == 0:
        rest: Array = _kept_cluster_masses(summary, None) - _kept_cluster_masses(summary, 1)
        return rest.clip(0)
    return rows.design.cluster_sums(rows.truth)


def is_classic(summary: Summary, estimation: Estimation) -> Values:
    """For each group, whether a variance is taken as seen. One unit of a class shows none."""
    if estimation.intervals != "classic" or not summary.task.has_positive:
        return np.full(summary.shape, estimation.intervals == "classic")
    return class_units(summary).min(axis=-1) > 1
