"""Tests of a difference between two models from its variance.

On independent rows that is the infinitesimal jackknife (Efron 1982), which for AUC is DeLong's
test and for a loss the paired t-test.
"""

import math

import numpy as np
import scipy

from hantei.counts.summary import Summary, memoized
from hantei.formulas.metric import Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import Variance
from hantei.inputs.settings import Estimation
from hantei.uncertainty.clusters import jackknife_of_difference
from hantei.uncertainty.estimate import TestResult
from hantei.uncertainty.normal import is_classic
from hantei.uncertainty.paired_labels import changed_rows
from hantei.uncertainty.pseudo_rows import pseudo_weights
from hantei.uncertainty.significance import mcnemar


def influence_test(
    metric: Metric, gap: float, old: Summary, new: Summary, estimation: Estimation
) -> TestResult:
    """In clusters this is the classic test, by linearisation."""
    old_rows, design = old.require_rows(), old.design
    influence = metric.influence(new)
    influence -= _baseline_influence(old, metric)
    is_of_ranking = isinstance(metric, RankingMetric)
    is_by_class = old.task.has_positive or (old.task.is_single_label and not design.is_clustered)
    classes = old_rows.truth if is_of_ranking and is_by_class else None
    variance = old_rows.design.variance(influence, classes)

    if not is_classic(old, estimation) and not (weights := pseudo_weights(old)).follow_truth:
        # The heavy rows that matter most are often missing, so the row that would is added.
        missed = weights.cells.fn[old_rows.truth] if old.matrix else weights.cells.fn.max()
        variance = variance._replace(value=variance.value + np.max((missed * influence) ** 2))

    method = "paired-jackknife" if is_of_ranking else "paired-t"
    if is_of_ranking and is_classic(old, estimation):
        variance = variance._replace(freedom=math.inf)
        if metric.is_one_auc and design.is_clustered:
            return student_test(gap, variance, estimation.confidence, "obuchowski")
        method = "delong" if metric.is_one_auc else method
    elif metric.is_one_auc:
        method = "delong-t"
    result = student_test(gap, variance, estimation.confidence, method + design.method_suffix)
    if metric.is_all_or_nothing and design.is_simple:
        return result._replace(method="mcnemar", p_value=mcnemar(*changed_rows(metric, old, new)))
    return result


@memoized
def _baseline_influence(summary: Summary, metric: Metric) -> Array:
    """Every candidate is set against it."""
    return metric.influence(summary)


def cluster_test(
    metric: Metric, gap: float, old: Summary, new: Summary, estimation: Estimation
) -> TestResult:
    found = jackknife_of_difference(metric, old, new, estimation)
    variance = Variance(found.value.item(), found.freedom.item(), found.freedom.item() + 1)
    return student_test(gap, variance, estimation.confidence, "paired-jackknife-clustered")


def student_test(gap: float, variance: Variance, confidence: float, method: str) -> TestResult:
    deviation, freedom = math.sqrt(variance.value), max(variance.freedom, 1)
    if variance.value <= 1e-20 * gap**2:
        if not gap:
            return TestResult(0.0, 0.0, method, 1.0)
        # Every unit moved alike, so the sample shows no spread.
        deviation = math.sqrt(gap**2 / variance.units)
    half = deviation * float(scipy.special.stdtrit(freedom, (1 + confidence) / 2))
    tail = float(scipy.special.stdtr(freedom, -np.abs(gap) / deviation))
    return TestResult(gap - half, gap + half, method, 2 * tail)
