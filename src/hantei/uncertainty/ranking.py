"""Intervals for AUC and average precision on independent rows, from their variance."""

import numpy as np

from hantei.arithmetic import divide
from hantei.counts.summary import Summary
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import (
    ShareEvidence,
    beta_limits,
    effective_sample_size,
    moment_limits,
)
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.normal import is_classic, wald
from hantei.uncertainty.pseudo_rows import pseudo_weights
from hantei.uncertainty.ranking_means import averaged, pooled
from hantei.uncertainty.ranking_variance import variance_components

# These come from the coverage study in benchmarks/coverage. While few pairs are misordered, AUC's
# variance is taken to be this share of the most that it can be. That prior fades at about so many
# misordered rows. So much of a row is added against each end.
_AUC_PRIOR = 0.75
_AUC_PRIOR_FADES_AT = 20
_AUC_ADDED_ROWS = 0.75


def variance_interval(metric: RankingMetric, summary: Summary, estimation: Estimation) -> Interval:
    """With an entry for each ranking, or one for an average."""
    confidence, suffix = estimation.confidence, summary.design.weight_suffix
    if metric.average == "micro":
        components = pooled(metric, summary, confidence)
    elif metric.average:
        components = averaged(variance_components(summary, metric, confidence), metric, summary)
    else:
        components = variance_components(summary, metric, confidence)
    value, variance = components.value, components.variance.sum(axis=0)

    def by_ranking(by_group: Array) -> Array:
        return np.repeat(by_group, len(value) // by_group.size)

    # Weights that are equal within each class cancel out of AUC.
    is_plain_auc = by_ranking(pseudo_weights(summary).follow_truth) & metric.is_one_auc
    limits = np.empty((2, len(value)))
    if not is_plain_auc.all():
        limits[:] = moment_limits(value, variance, components.drop, components.rise, confidence)
    if is_plain_auc.any():
        plain = auc_limits(value, components.variance, components.size, confidence)
        limits = np.where(is_plain_auc, plain, limits)
    safe_method = "beta" + suffix
    if not (classic := by_ranking(is_classic(summary, estimation))).any():
        return Interval(limits[0], limits[1], safe_method)
    method = ("delong" if metric.is_one_auc else "delta") + suffix
    low, high = np.where(classic, wald(value, variance, confidence, method)[:2], limits)
    return Interval(low, high, np.where(classic, method, safe_method))


def auc_limits(auc: Array, variance: Array, size: Array, confidence: float) -> tuple[Array, Array]:
    """`variance` and `size` have a row for the positives and one for the negatives."""
    return beta_limits(auc, _auc_sample_size(auc, variance, size), confidence, _AUC_ADDED_ROWS)


def _auc_sample_size(auc: Array, variance: Array, size: Array) -> Array:
    """The number of yes/no rows whose proportion would vary as much."""
    by_class = effective_sample_size(auc, variance, size, _AUC_PRIOR, _AUC_PRIOR_FADES_AT)
    return np.asarray(divide(1, divide(1, by_class).sum(axis=0)))


def auc_evidence(metric: RankingMetric, summary: Summary, confidence: float) -> ShareEvidence:
    """Each ranking's AUC as a proportion of yes/no rows, with the classes along the last axis."""
    components = variance_components(summary, metric, confidence)
    value, size, drop = (
        column.reshape(*summary.shape, -1)
        for column in (components.value, _auc_sample_size(*components[:3]), components.drop)
    )
    follow_truth = pseudo_weights(summary).follow_truth[..., None]
    pseudo_miss = np.where(follow_truth, 1, np.fmax(drop * size, 1))
    return ShareEvidence.of_equal_rows(value, size)._replace(pseudo_miss=pseudo_miss)
