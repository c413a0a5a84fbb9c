"""Metrics of the order of scores. Each formula takes one block, and says how blocks combine."""

from math import fsum, inf

import numpy as np

from hantei.arithmetic import Values, divide, dot
from hantei.counts.blocks import ClassMass, CumulativeCounts
from hantei.counts.row_order import BlockInfluence
from hantei.formulas.metric import UNBOUNDED, IntervalMethod, PairedTest, Parameter
from hantei.formulas.ranking_metric import ranking_metric
from hantei.formulas.ratio import Complement, Ratio
from hantei.inputs.arrays import Array

# 0.9 of 10 rows is 9 rows, though in floats (1 - 0.9) * 10 falls just short of 1.
_SLACK = 1e-12
_TINY = np.finfo(float).tiny


def _pairs(total: ClassMass) -> float:
    """The mass of all pairs of a positive and a negative, as a float that cannot overflow."""
    return float(total.pos) * float(total.neg)


def _auc_influence(pos: Array, neg: Array, above: ClassMass, total: ClassMass) -> BlockInfluence:
    # A row's placement is the share of the other class that it is in the right order with.
    per_pair = divide(1, _pairs(total))
    by_pos = (total.neg - above.neg - neg.cumsum() + neg / 2) * per_pair
    by_neg = (above.pos + pos.cumsum() - pos / 2) * per_pair
    area = dot(pos, by_pos)
    return BlockInfluence(
        by_pos, by_neg, on_all=(-divide(area, total.pos), -divide(area, total.neg))
    )


@ranking_metric(
    aliases=("auc", "auroc", "auc_roc", "c_statistic"),
    is_rate=False,
    uses_prevalence=False,
    combine=fsum,
    mean_over="pairs",
    table_influence=_auc_influence,
    interval=IntervalMethod.DELONG,
    test=PairedTest.JACKKNIFE,
)
def roc_auc(c: CumulativeCounts, total: ClassMass) -> Ratio:
    """Share of the pairs of a positive and a negative that are in the right order."""
    return Complement(c.total(c.negatives_above), of=_pairs(total))


def _average_precision_influence(
    pos: Array, neg: Array, above: ClassMass, total: ClassMass
) -> BlockInfluence:
    tp, per_positive = above.pos + pos.cumsum(), divide(1, total.pos)
    per_call = 1 / np.maximum(tp + above.neg + neg.cumsum(), _TINY)
    precision = tp * per_call
    # One more row changes the precision of every positive at or below its score.
    reach = pos * per_call * per_positive
    gain, loss = (own[::-1].cumsum()[::-1] for own in (reach * (1 - precision), reach * precision))
    return BlockInfluence(
        precision * per_positive + gain,
        -loss,
        on_earlier=(gain[0], -loss[0]),
        on_all=(-dot(pos, precision) * per_positive**2, 0.0),
    )


@ranking_metric(
    aliases=("ap", "pr_auc", "auc_pr", "auprc", "aupr", "prauc"),
    is_rate=False,
    combine=fsum,
    mean_over="positives",
    table_influence=_average_precision_influence,
    interval=IntervalMethod.INFLUENCE,
    test=PairedTest.JACKKNIFE,
)
def average_precision(c: CumulativeCounts, total: ClassMass) -> Ratio:
    """Mean precision at the scores of the positives, without interpolation."""
    return Ratio(c.total(c.tp / (c.tp + c.fp)), of=total.pos)


@ranking_metric(
    aliases=("kolmogorov_smirnov",),
    is_rate=False,
    uses_prevalence=False,
    combine=max,
    interval=IntervalMethod.SIMULTANEOUS_BAND,
    # It is biased upward, and by more for a model with more distinct scores.
    test=PairedTest.NONE,
)
def ks(c: CumulativeCounts, total: ClassMass) -> Ratio:
    """The largest gap between the two classes' distributions of scores, either way round."""

    def lead_of_positives(tp: Array, fp: Array) -> Array:
        return tp * float(total.neg) - fp * float(total.pos)

    # Positives lead the most at one of their scores, and negatives just before one.
    gaps = np.maximum(lead_of_positives(c.tp, c.fp), -lead_of_positives(c.tp - c.pos, c.fp - c.neg))
    return Ratio(np.abs(gaps.max(axis=-1, initial=0)), of=_pairs(total))


@ranking_metric(takes=Parameter(), uses_prevalence=False, combine=fsum)
def recall_at_specificity(c: CumulativeCounts, total: ClassMass, specificity: float) -> Ratio:
    """The best recall of a threshold that has at least this specificity."""
    allowed = (1 - specificity + _SLACK) * total.neg
    return Ratio(c.total(c.fp <= allowed), of=total.pos if total.neg else 0)


@ranking_metric(takes=Parameter(), uses_prevalence=False, combine=fsum)
def recall_at_fpr(c: CumulativeCounts, total: ClassMass, fpr: float) -> Ratio:
    """The best recall of a threshold that has at most this false alarm rate."""
    return recall_at_specificity(c, total, 1 - fpr)


@ranking_metric(takes=Parameter(), combine=max)
def recall_at_precision(c: CumulativeCounts, total: ClassMass, precision: float) -> Ratio:
    """The best recall of a threshold that has at least this precision."""
    is_precise = c.tp >= (precision - _SLACK) * (c.tp + c.fp)
    return Ratio((c.tp * is_precise).max(axis=-1, initial=0), of=total.pos)


_TOP = Parameter(limit=inf, is_rows_or_share=True)


def _top(c: CumulativeCounts, total: ClassMass, size: float) -> tuple[Values, Values]:
    """The positives among the highest scores, and how many rows those are.

    `size` is a share below 1, and else a number of rows. A tie at the cut counts in proportion.
    """
    rows = total.pos + total.neg
    taken = size * rows if size < 1 else np.minimum(size, rows)
    tied = c.pos + c.neg
    room = np.expand_dims(taken, -1) - (c.tp + c.fp - tied)
    return c.total(np.clip(room / np.maximum(tied, 1e-300), 0, 1)), taken


@ranking_metric(takes=_TOP, combine=fsum)
def precision_at(c: CumulativeCounts, total: ClassMass, size: float) -> Ratio:
    """Share of the rows with the highest scores that are positive."""
    found, taken = _top(c, total, size)
    return Ratio(found, of=taken)


@ranking_metric(takes=_TOP, combine=fsum)
def recall_at(c: CumulativeCounts, total: ClassMass, size: float) -> Ratio:
    """Share of the positives that are among the rows with the highest scores."""
    return Ratio(_top(c, total, size)[0], of=total.pos)


@ranking_metric(takes=_TOP, is_rate=False, bounds=UNBOUNDED, combine=fsum)
def lift_at(c: CumulativeCounts, total: ClassMass, size: float) -> Ratio:
    """How many times as common the positives are among the highest scores as among all."""
    found, taken = _top(c, total, size)
    return Ratio(found, of=taken * (total.pos / (total.pos + total.neg)))


@ranking_metric(takes=Parameter(), uses_prevalence=False, combine=fsum)
def specificity_at_recall(c: CumulativeCounts, total: ClassMass, recall: float) -> Ratio:
    """The best specificity of a threshold that has at least this recall."""
    needed = (recall - _SLACK) * total.pos
    reaches = (c.tp - c.pos < needed) & (needed <= c.tp)
    return Complement((c.fp * reaches).sum(axis=-1), of=total.neg if total.pos else 0)


@ranking_metric(takes=Parameter(), is_rate=False, uses_prevalence=False, combine=fsum)
def partial_auc_specificity(c: CumulativeCounts, total: ClassMass, specificity: float) -> Ratio:
    """Area under the ROC curve from this specificity up to 1 (McClish 1989)."""
    room = np.maximum((1 - specificity) * total.neg - (c.fp - c.neg), 0)
    # Ties make a slope, of which only this much lies within the range.
    slope = np.minimum(room, c.neg)
    height = np.divide(slope, c.neg, out=np.ones_like(room), where=c.neg > 0)
    return Ratio(c.total(height * (room - slope / 2)), of=_pairs(total))


@ranking_metric(takes=Parameter(), is_rate=False, uses_prevalence=False, combine=fsum)
def partial_auc_recall(c: CumulativeCounts, total: ClassMass, recall: float) -> Ratio:
    """Area under the ROC curve from this recall up to 1."""
    inside = np.clip((c.tp - recall * total.pos) / np.maximum(c.pos, 1e-300), 0, 1)
    passed = total.neg - c.fp + c.neg * inside / 2
    return Ratio(c.total(inside * passed), of=_pairs(total))


@ranking_metric(takes=Parameter(), is_rate=False, uses_prevalence=False, combine=fsum)
def standardized_auc_specificity(
    c: CumulativeCounts, total: ClassMass, specificity: float
) -> Ratio:
    """The partial area on the scale of the whole: 0.5 by chance and 1 at best (McClish 1989)."""
    return _standardized(partial_auc_specificity(c, total, specificity), c, total, 1 - specificity)


@ranking_metric(takes=Parameter(), is_rate=False, uses_prevalence=False, combine=fsum)
def standardized_auc_recall(c: CumulativeCounts, total: ClassMass, recall: float) -> Ratio:
    """The same for a range of recall."""
    return _standardized(partial_auc_recall(c, total, recall), c, total, 1 - recall)


def _standardized(area: Ratio, c: CumulativeCounts, total: ClassMass, width: float) -> Ratio:
    # The constant is spread over the positives, so that the blocks still add up.
    pairs = c.total(np.ones_like(c.tp) * total.neg)
    return Ratio(area.part + pairs * (width - width**2), of=area.of * (2 * width - width**2))
