"""Differences between figures of different rows, from each one's own interval."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from hantei.counts.summary import Summary
from hantei.formulas.metric import Metric
from hantei.inputs.design import Variance
from hantei.inputs.settings import Estimation
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate, TestResult
from hantei.uncertainty.intervals import estimates
from hantei.uncertainty.normal import FEW_UNITS, normal_quantile
from hantei.uncertainty.paired_jackknife import student_test

# The pair with the widest limits is sought among so many groups at either end.
_MOST_AT_EACH_END = 200


def unpaired_test(
    metric: Metric, gap: float, old: Summary, new: Summary, estimation: Estimation
) -> TestResult:
    if metric.is_one_auc and old.design.is_simple and estimation.intervals != "bootstrap":
        # With under one row's worth of misordered pairs, a sample shows too little of its variance.
        shows_variance = all(
            own.support.min() >= FEW_UNITS
            and own.support.min() * (1 - metric.ratio(own).value) >= 1
            for own in (old, new)
        )
        if shows_variance or estimation.intervals == "classic":
            return _delong(metric, gap, old, new, estimation.confidence)
    before, after = (estimates([metric], own, estimation)[0][0] for own in (old, new))
    result = square_and_add(before, after, estimation.confidence)
    if before.fraction and after.fraction and before.method == after.method == "clopper-pearson":
        table = np.array([(part, of - part) for part, of in (before.fraction, after.fraction)], int)
        return result._replace(method="fisher", p_value=scipy.stats.fisher_exact(table).pvalue)
    return result


def _delong(
    metric: Metric, gap: float, old: Summary, new: Summary, confidence: float
) -> TestResult:
    """With Welch's degrees of freedom, as pROC has them."""

    def variance(own: Summary) -> float:
        rows = own.require_rows()
        return rows.design.variance(metric.influence(own), rows.truth).value

    parts, sizes = np.array([variance(old), variance(new)]), np.array([old.size, new.size])
    spread = float((parts**2 / np.maximum(sizes - 1, 1)).sum())
    total = Variance(parts.sum(), parts.sum() ** 2 / spread if spread else 1, sizes.min())
    return student_test(gap, total, confidence, "delong-unpaired")


def square_and_add(before: Estimate, after: Estimate, confidence: float) -> TestResult:
    """The limits of a difference from those of its two figures (Newcombe 1998)."""
    gap = after.value - before.value
    below = math.hypot(after.value - after.low, before.high - before.value)
    above = math.hypot(after.high - after.value, before.value - before.low)
    deviation = (below if gap > 0 else above) / normal_quantile(confidence)
    p_value = math.erfc(abs(gap) / deviation / math.sqrt(2)) if gap and deviation else 1.0
    return TestResult(gap - below, gap + above, "square-and-add", p_value)


def gap_between_groups(
    metrics: Sequence[Metric], groups: Summary, size: int, estimation: Estimation
) -> tuple[Estimate, tuple[int, int] | None]:
    """The largest figure of a group less the smallest. Of several metrics, the widest such gap.

    Chance alone makes a gap, so the lower limit is corrected for every pair that could have been
    picked. The upper limit is the highest of any pair's. A group with no figure takes no part,
    nor does any beyond the first `size`. Also returns the highest and the lowest group.
    """
    pairs = len(metrics) * max(size * (size - 1), 1)
    corrected = estimation._replace(confidence=1 - (1 - estimation.confidence) / pairs)
    ends, extremes = [], []
    for plain, strict in zip(
        estimates(metrics, groups, estimation), estimates(metrics, groups, corrected), strict=True
    ):
        if len(defined := [at for at, own in enumerate(plain[:size]) if math.isfinite(own)]) < 2:
            return Estimate(math.nan, _reason=Message("reason.one-group")), None
        values = [plain[at].value for at in defined]
        extremes.append((defined[np.argmax(values)], defined[np.argmin(values)]))
        low = _highest_limit([strict[at] for at in defined], -1)
        ends.append(
            (max(values) - min(values), low, _highest_limit([plain[at] for at in defined], 1))
        )
    value, low, high = np.max(ends, axis=0).tolist()
    widest = extremes[np.argmax(ends, axis=0)[0]]
    if estimation.intervals == "none" or math.isnan(high):
        return Estimate(value), widest
    return Estimate(value, max(low, 0), high, "square-and-add-bonferroni"), widest


def _highest_limit(groups: Sequence[Estimate], side: int) -> float:
    """Over the ordered pairs of groups, of their difference's upper limit (1) or lower (-1)."""
    value, low, high = np.array([(own.value, own.low, own.high) for own in groups]).T
    of_first, of_second = (high, low) if side > 0 else (low, high)
    first = np.argsort(-of_first)[:_MOST_AT_EACH_END, None]
    second = np.argsort(of_second)[None, :_MOST_AT_EACH_END]
    reach = np.hypot((of_first - value)[first], (of_second - value)[second])
    limits = value[first] - value[second] + side * reach
    return float(limits[first != second].max())
