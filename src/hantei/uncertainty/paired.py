"""The difference between two models, with its interval and p-value."""

import math
from collections.abc import Sequence

import numpy as np

from hantei.counts.summary import Summary
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import Metric, PairedTest
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.settings import Estimation
from hantei.language import Message
from hantei.uncertainty.bootstrap import resample
from hantei.uncertainty.draws import quantiles
from hantei.uncertainty.estimate import Difference, TestResult
from hantei.uncertainty.intervals import estimates
from hantei.uncertainty.normal import FEW_UNITS, is_classic
from hantei.uncertainty.paired_jackknife import cluster_test, influence_test
from hantei.uncertainty.paired_labels import label_test
from hantei.uncertainty.unpaired import square_and_add, unpaired_test


def differences(
    metrics: Sequence[Metric],
    old: Summary,
    new: Summary,
    estimation: Estimation,
    *,
    is_paired: bool = True,
) -> list[Difference]:
    """Both summaries must keep their rows."""
    prevalence = estimation.prevalence

    def gaps(summaries: Sequence[Summary], metrics: Sequence[Metric]) -> list[float]:
        before, after = ([float(m.ratio(s, prevalence).value) for m in metrics] for s in summaries)
        return [second - first for first, second in zip(before, after, strict=True)]

    observed = dict(zip(metrics, gaps([old, new], metrics), strict=True))
    results, resampled = {}, []
    for metric, gap in observed.items():
        test = metric.test_for(old, prevalence)
        # Draws on the cells are a bootstrap already.
        wants_bootstrap = estimation.intervals == "bootstrap" and not isinstance(
            metric, LabelMetric
        )
        if estimation.intervals == "none" or test is PairedTest.NONE or not math.isfinite(gap):
            results[metric] = TestResult()
        elif not is_paired:
            results[metric] = unpaired_test(metric, gap, old, new, estimation)
        elif test is PairedTest.BOOTSTRAP or wants_bootstrap:
            resampled.append(metric)
        else:
            results[metric] = _test(metric, gap, old, new, estimation)
    if resampled:
        models = [old.require_rows(), new.require_rows()]
        draws = resample(models, resampled, lambda pair: gaps(pair, resampled), estimation.random())
        method = "paired-bootstrap" + old.design.method_suffix
        for metric, values in zip(resampled, draws, strict=True):
            results[metric] = _percentile_test(values, estimation.confidence, method)
    return [as_difference(m, gap, results[m], prevalence) for m, gap in observed.items()]


def _test(
    metric: Metric, gap: float, old: Summary, new: Summary, estimation: Estimation
) -> TestResult:
    arguments = gap, old, new, estimation
    if not isinstance(metric, LabelMetric) or metric.average == "samples":
        is_jackknifed = old.design.is_clustered and not is_classic(old, estimation)
        result = (cluster_test if is_jackknifed else influence_test)(metric, *arguments)
        if not _lack_misordered_rows(metric, old, new) or is_classic(old, estimation):
            return result
        before, after = (estimates([metric], own, estimation)[0][0] for own in (old, new))
        cautious = square_and_add(before, after, estimation.confidence)
        if old.task.has_positive and old.effective_support.min() < FEW_UNITS:
            return cautious
        return result._replace(
            low=min(result.low, cautious.low), high=max(result.high, cautious.high)
        )
    independent = label_test(metric, *arguments)
    if not old.design.is_clustered:
        return independent
    # Where the models part on few rows, the clusters show too little of the spread.
    clustered = cluster_test(metric, *arguments)
    return clustered._replace(
        low=min(clustered.low, independent.low),
        high=max(clustered.high, independent.high),
        p_value=max(clustered.p_value, independent.p_value),
    )


def _lack_misordered_rows(metric: Metric, old: Summary, new: Summary) -> bool:
    """Whether two unlike models each misorder less than one row, which shows no variance."""
    if not isinstance(metric, RankingMetric):
        return False
    support = old.effective_support
    rows = support.sum() if metric.average else support.min()
    errors = max(rows * (1 - float(metric.ratio(model).value)) for model in (old, new))
    before, after = (model.require_rows().require_score() for model in (old, new))
    return errors < 1 and not np.array_equal(before, after)


def _percentile_test(draws: Array, confidence: float, method: str) -> TestResult:
    draws = draws[~np.isnan(draws)]
    beyond_zero = int(min(np.count_nonzero(draws <= 0), np.count_nonzero(draws >= 0)))
    low, high = quantiles(draws, confidence) if len(draws) else (math.nan, math.nan)
    p_value = min(1, 2 * (beyond_zero + 1) / (len(draws) + 1))
    return TestResult(float(low), float(high), method, p_value)


def as_difference(
    metric: Metric, gap: float, test: TestResult, prevalence: float | None
) -> Difference:
    least, most = metric.bounds
    is_defined = math.isfinite(gap)
    return Difference(
        value=gap if is_defined else math.nan,
        low=max(min(test.low, gap), least - most),
        high=min(max(test.high, gap), most - least),
        method=test.method,
        prevalence=metric.adjusted_prevalence(prevalence),
        _reason=None if is_defined else Message("reason.undefined-for-a-model"),
        p_value=test.p_value,
        p_holm=test.p_value,
    )
