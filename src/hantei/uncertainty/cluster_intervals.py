"""Intervals for rows that come in clusters."""

import math

import numpy as np

from hantei.arithmetic import Values, divide
from hantei.counts.summary import Summary
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import ClusterVariance
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import beta_limits
from hantei.uncertainty.cell_draws import delta_interval
from hantei.uncertainty.cell_table import cell_table
from hantei.uncertainty.clusters import (
    cluster_cells,
    cluster_counts,
    design_effect_of_scores,
    jackknife,
)
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.normal import is_classic, normal_quantile, student_quantile, wald
from hantei.uncertainty.proportions import proportion_of, transformed


def cluster_interval(
    metric: Metric, summary: Summary, estimation: Estimation, independent: Interval, by_class: bool
) -> Interval:
    """It is never narrower than the `independent` one, unless it is classic."""
    ratio = (
        metric.class_ratio(summary) if by_class else metric.ratio(summary, estimation.prevalence)
    )
    value = np.ravel(ratio.value)
    variance = jackknife(metric, summary, estimation, by_class=by_class)
    low, high = _jackknife_limits(metric, value, variance, estimation.confidence)
    floor = _with_hidden_clustering(metric, value, independent, variance, summary)
    low, high = np.fmin(low, floor[0]), np.fmax(high, floor[1])
    method = "jackknife-clustered"
    if not is_classic(summary, estimation):
        return Interval(low, high, method)
    classic = _linearised(metric, summary, estimation, value, by_class)
    has_width = np.ravel(classic.high - classic.low > 1e-10)
    return Interval(
        np.where(has_width, classic.low, low),
        np.where(has_width, classic.high, high),
        np.where(has_width, np.array(classic.method, object), method),
    )


def _with_hidden_clustering(
    metric: Metric, value: Array, independent: Interval, variance: ClusterVariance, summary: Summary
) -> tuple[Array, Array]:
    """The limits for independent rows, widened while too few errors show how they cluster.

    With no error, the rows count as fewer by the design effect of the scores. That has the weight
    of one error, on the scale of logarithms.
    """
    low, high = np.ravel(independent.low), np.ravel(independent.high)
    least, most = metric.bounds
    if math.isinf(most):
        return low, high
    with np.errstate(all="ignore"):
        errors = np.minimum(value - least, most - value) ** 2 / variance.value
        effect = design_effect_of_scores(summary) ** (1 / (1 + np.where(errors > 0, errors, 0)))

        def widened(limit: Array, bound: float) -> Array:
            """As dividing the rows by `effect` moves an exact limit where there is no error."""
            remaining = np.nan_to_num((limit - bound) / (value - bound)).clip(0, 1)
            return np.asarray(bound + (value - bound) * remaining**effect)

        return widened(low, least), widened(high, most)


def allowing_for_few(variance: ClusterVariance, confidence: float) -> Values:
    """The variance, raised for having been seen in few clusters (Korn and Graubard 1998)."""
    of_clusters = student_quantile(confidence, variance.freedom + 1)
    of_rows = student_quantile(confidence, variance.rows)
    return variance.value * np.maximum(of_clusters / of_rows, 1) ** 2


def design_effect(variance: ClusterVariance, independent: Values, confidence: float) -> Values:
    """At least 1. Where one cluster is all there is, so large that nothing can be shown."""
    effect = divide(allowing_for_few(variance, confidence), independent)
    effect = np.where((independent > 0) | np.isinf(variance.value), effect, 1)
    return np.fmin(np.fmax(effect, 1), 1e12)


def _jackknife_limits(
    metric: Metric, value: Array, variance: ClusterVariance, confidence: float
) -> tuple[Values, Values]:
    least, most = metric.bounds
    raised = allowing_for_few(variance, confidence)
    with np.errstate(all="ignore"):
        half = normal_quantile(confidence) * np.sqrt(raised)
        if math.isinf(least):
            low, high = value - half, value + half
        elif math.isinf(most):
            low, high = value * np.exp(-half / value), value * np.exp(half / value)
        else:
            width = most - least
            share = (value - least) / width
            size = np.where(raised > 1e-24, share * (1 - share) * width**2 / raised, np.nan)
            low, high = (least + width * end for end in beta_limits(share, size, confidence))
    is_unknown = np.isinf(raised)
    return np.where(is_unknown, least, low), np.where(is_unknown, most, high)


def _linearised(
    metric: Metric, summary: Summary, estimation: Estimation, value: Array, by_class: bool
) -> Interval:
    """Wald's interval with the variance by Taylor linearisation, as in R's survey package."""
    confidence, rows = estimation.confidence, summary.require_rows()
    if isinstance(metric, LabelMetric) and metric.average != "samples":
        return _linearised_labels(metric, summary, estimation, by_class)
    if isinstance(metric, RankingMetric) and not metric.average:
        variances = [
            rows.design.variance(metric.column_influence(summary, column), positive).value
            for column, (_, positive) in enumerate(rows.score_columns())
        ]
        is_auc = metric.interval is IntervalMethod.DELONG
        return wald(
            value, np.array(variances), confidence, "obuchowski" if is_auc else "delta-clustered"
        )
    variance = rows.design.variance(metric.influence(summary)).value
    return wald(value, variance, confidence, "wald-clustered")


def _linearised_labels(
    metric: LabelMetric, summary: Summary, estimation: Estimation, by_class: bool
) -> Interval:
    task, cells = summary.task, cell_table(summary)[0].size
    is_share = metric.interval_for(task, estimation.prevalence) is IntervalMethod.BINOMIAL
    if by_class and metric.proportion is None:
        return Interval()
    if not by_class and not is_share:
        by_cluster = cluster_cells(summary, estimation, cells)
        return delta_interval(metric, summary, estimation, by_cluster) or Interval()
    own = proportion_of(metric, task, by_class=by_class)(
        cluster_counts(summary, estimation, cells).own
    )
    clusters, total = len(own.of), own.of.sum(axis=0)
    share = divide(own.part.sum(axis=0), total)
    squared_errors = ((own.part - share * own.of) ** 2).sum(axis=0)
    variance = divide(squared_errors * clusters, total**2 * (clusters - 1))
    interval = wald(share, variance, estimation.confidence, "wald-clustered")
    interval = interval._replace(low=np.maximum(interval.low, 0))
    return interval if metric.is_accuracy(task) else transformed(metric, interval)
