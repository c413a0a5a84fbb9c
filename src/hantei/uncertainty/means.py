"""Intervals for a loss, and for a metric that is a mean over the rows of a multilabel task."""

import math

import numpy as np
import scipy

from hantei.counts.summary import Summary
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.losses import LossMetric
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import (
    ShareEvidence,
    beta_limits,
    effective_sample_size,
    moment_limits,
)
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.normal import wald
from hantei.uncertainty.proportions import binomial_interval
from hantei.uncertainty.pseudo_rows import pseudo_weights


def mean_interval(
    metric: LabelMetric | LossMetric, summary: Summary, estimation: Estimation
) -> Interval:
    """For independent rows."""
    confidence, suffix = estimation.confidence, summary.design.weight_suffix
    moments = metric.moments(summary)
    mean, size = moments.mean, moments.effective_size
    variance = moments.variance * size / max(size - 1, 1)
    weights = pseudo_weights(summary)
    right, wrong = weights.cells.tp.max(), weights.cells.fn.max()

    if metric.is_all_or_nothing:
        hits = WeightSums(moments.sum_wx, moments.sum_w2x)
        misses = WeightSums(moments.sum_w - hits.mass, max(moments.sum_w2 - hits.squares, 0))
        return binomial_interval(ShareEvidence(hits, misses, right, wrong), summary, estimation)
    if estimation.intervals == "classic":
        return wald(mean, variance, confidence, "wald" + suffix)
    least, most = metric.bounds
    if math.isinf(most):
        # A loss without bound has no worst row, so the pseudo-row is one predicted at 1 / size.
        rise = np.log(size + 1) * wrong / moments.sum_w
        return Interval(*_gamma_limits(mean, variance, rise, confidence), "gamma" + suffix)

    width = most - least
    share, variance = min((mean - least) / width, 1.0), variance / width**2
    if summary.design.is_weighted:
        lowering, raising = (wrong, right) if metric.direction > 0 else (right, wrong)
        drop = share * lowering / (moments.sum_w + lowering)
        rise = (1 - share) * raising / (moments.sum_w + raising)
        low, high = moment_limits(share, variance, drop, rise, confidence)
    else:
        low, high = beta_limits(share, effective_sample_size(share, variance, size), confidence)
    return Interval(least + width * low, least + width * high, "beta" + suffix)


def _gamma_limits(
    mean: float, variance: float, rise: float, confidence: float
) -> tuple[float, float]:
    """Fay and Feuer (1997)."""

    def quantile(mean: float, variance: float, level: float) -> float:
        if not variance > 0:
            return mean
        return float(scipy.special.gammaincinv(mean**2 / variance, level) * variance / mean)

    tail = (1 - confidence) / 2
    return quantile(mean, variance, tail), quantile(mean + rise, variance + rise**2, 1 - tail)
