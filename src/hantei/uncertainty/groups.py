"""Whether a group is worse than the others."""

from typing import NamedTuple

import numpy as np
import scipy

from hantei.arithmetic import Values, divide
from hantei.counts.summary import Summary
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import ScaledBeta, ShareEvidence
from hantei.uncertainty.cluster_intervals import design_effect
from hantei.uncertainty.clusters import jackknife
from hantei.uncertainty.proportions import share_evidence
from hantei.uncertainty.ranking import auc_evidence


class GroupTest(NamedTuple):
    """Each field has a row for each group, and a column for each class that has figures."""

    value: Array
    rest: Array
    #: One-sided, and not corrected for the other tests.
    p_value: Array


def group_evidence(
    metric: Metric, summary: Summary, whole: Summary, estimation: Estimation
) -> ShareEvidence:
    """With a row for each group, and a column for each class that has figures.

    `whole` has the same rows in no groups. It shows best what a pseudo-row would weigh.
    """
    classes = summary.task.focus_classes
    if isinstance(metric, RankingMetric):
        evidence = auc_evidence(metric, summary, estimation.confidence)
        columns = list(range(len(classes)))
    elif isinstance(metric, LabelMetric):
        overall = share_evidence(metric, whole, by_class=True)
        evidence = share_evidence(metric, summary, by_class=True)
        evidence = evidence._replace(pseudo_hit=overall.pseudo_hit, pseudo_miss=overall.pseudo_miss)
        columns = classes
    else:
        raise TypeError(f"Groups cannot be tested on {metric.key}.")
    effect: Values = 1.0
    if summary.design.is_clustered:
        effect = np.array(
            [
                design_effect(
                    jackknife(metric, group, estimation, by_class=True),
                    variance,
                    estimation.confidence,
                )
                for group, variance in zip(summary.groups(), evidence.variance, strict=True)
            ]
        )
    return evidence.inflated(effect).take((slice(None), columns))


def worse_than_rest(evidence: ShareEvidence, direction: int = 1) -> GroupTest:
    """For groups along the first axis.

    With equal weights this is Fisher's one-sided exact test, in the form of Altham (1969).
    """

    def of_rest(values: Array) -> Values:
        return np.maximum(np.nansum(values, axis=0) - np.nan_to_num(values), 0)

    if direction < 0:
        _, others, p_values = worse_than_rest(evidence.flipped())
        return GroupTest(evidence.share, 1 - others, p_values)
    own = evidence
    hits, misses = (WeightSums(*map(of_rest, side)) for side in (own.hits, own.misses))
    pseudo_hit, pseudo_miss = (
        divide(of_rest(weight * own.mass), of_rest(own.mass))
        for weight in (own.pseudo_hit, own.pseudo_miss)
    )
    rest = ShareEvidence(hits, misses, pseudo_hit, pseudo_miss)
    is_tested = (own.mass > 0) & (rest.mass > 1e-9 * own.mass)
    p_values = np.where(is_tested, 1.0, np.nan)

    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = (own.hits.mass + hits.mass) / (own.mass + rest.mass)
        variances = [
            pooled
            * (1 - pooled)
            * ((1 - pooled) * side.pseudo_hit + pooled * side.pseudo_miss)
            / side.mass
            for side in (own, rest)
        ]
        z = (own.share - rest.share) / np.sqrt(sum(variances))
    # The others cannot reach any usual level once corrected, and are not worth the integral.
    may_differ = scipy.special.ndtr(z) < min(0.11, 5 / len(p_values))
    at = is_tested & may_differ & (own.misses.mass > 0) & (hits.mass > 0)

    def chosen(distribution: ScaledBeta) -> ScaledBeta:
        return ScaledBeta(*(np.broadcast_to(field, at.shape)[at] for field in distribution))

    # At best the group misses this share, and at worst the rest hits that one.
    own_misses, rest_hits = chosen(own.flipped().pessimistic()), chosen(rest.pessimistic())
    rest_is_narrower = variances[1][at] <= variances[0][at]
    narrow = ScaledBeta(*np.where(rest_is_narrower, rest_hits, own_misses))
    wide = ScaledBeta(*np.where(rest_is_narrower, own_misses, rest_hits))
    p_values[at] = _chance_of_sum_below_one(narrow, wide)
    return GroupTest(own.share, rest.share, p_values)


def _chance_of_sum_below_one(narrow: ScaledBeta, wide: ScaledBeta) -> Values:
    """By Gauss-Hermite quadrature over the narrower of the two."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(12)
    points = narrow.quantile(scipy.special.ndtr(nodes)[:, None])
    return weights @ wide.cdf(1 - points) / weights.sum()
