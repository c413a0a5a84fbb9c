"""Metrics of the order of scores. Each is a sum over the blocks of the score table."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hantei.counts.blocks import Mass, Steps
from hantei.counts.scores import ScoreCounts
from hantei.formulas.table import Ratio, Shortfall, metric

# 0.9 of 10 rows is 9 rows, though in floats (1 - 0.9) * 10 falls just short of 1.
_SLACK = 1e-12


@metric(reads="steps", aliases=("auc", "auroc"), rate=False, uses_prevalence=False)
def roc_auc(s: Steps, total: Mass) -> Ratio:
    """Share of the pairs of a positive and a negative that are in the right order."""
    return Shortfall(s.total(s.outranked), of=1.0 * total.pos * total.neg)


@metric(reads="steps", aliases=("ap",), rate=False)
def average_precision(s: Steps, total: Mass) -> Ratio:
    """Mean precision at the scores of the positives, without interpolation."""
    return Ratio(s.total(s.tp / (s.tp + s.fp)), of=total.pos)


@metric(reads="steps", uses_prevalence=False, takes_parameter=True)
def recall_at_specificity(s: Steps, total: Mass, specificity: float) -> Ratio:
    """The best recall of a threshold that has at least this specificity."""
    allowed = (1 - specificity + _SLACK) * total.neg
    return Ratio(s.total(s.fp <= allowed), of=total.pos * (total.neg > 0))


@metric(reads="steps", uses_prevalence=False, takes_parameter=True)
def specificity_at_recall(s: Steps, total: Mass, recall: float) -> Ratio:
    """The best specificity of a threshold that has at least this recall."""
    needed = (recall - _SLACK) * total.pos
    reaches = (s.tp - s.pos < needed) & (needed <= s.tp)
    return Shortfall((s.fp * reaches).sum(axis=-1), of=total.neg * (total.pos > 0))


@metric(reads="steps", rate=False, uses_prevalence=False, takes_parameter=True)
def partial_auc_specificity(s: Steps, total: Mass, specificity: float) -> Ratio:
    """Area under the ROC curve from this specificity up to 1 (McClish 1989)."""
    room = np.maximum((1 - specificity) * total.neg - (s.fp - s.neg), 0)
    # Ties make a slope, of which only this much lies within the range.
    slope = np.minimum(room, s.neg)
    height = np.divide(slope, s.neg, out=np.ones_like(room), where=s.neg > 0)
    return Ratio(s.total(height * (room - slope / 2)), of=1.0 * total.pos * total.neg)


@metric(reads="steps", rate=False, uses_prevalence=False, takes_parameter=True)
def partial_auc_recall(s: Steps, total: Mass, recall: float) -> Ratio:
    """Area under the ROC curve from this recall up to 1."""
    inside = np.clip((s.tp - recall * total.pos) / np.maximum(s.pos, 1e-300), 0, 1)
    passed = total.neg - s.fp + s.neg * inside / 2
    return Ratio(s.total(inside * passed), of=1.0 * total.pos * total.neg)


@metric(reads="steps", rate=False, uses_prevalence=False, takes_parameter=True)
def standardized_auc_specificity(s: Steps, total: Mass, specificity: float) -> Ratio:
    """The partial area on the scale of the whole: 0.5 by chance and 1 at best (McClish 1989)."""
    return _standardized(partial_auc_specificity(s, total, specificity), s, total, 1 - specificity)


@metric(reads="steps", rate=False, uses_prevalence=False, takes_parameter=True)
def standardized_auc_recall(s: Steps, total: Mass, recall: float) -> Ratio:
    """The same for a range of recall."""
    return _standardized(partial_auc_recall(s, total, recall), s, total, 1 - recall)


def _standardized(area: Ratio, s: Steps, total: Mass, width: float) -> Ratio:
    # The constant is spread over the positives, so that the blocks still add up.
    pairs = s.total(np.ones_like(s.tp) * total.neg)
    return Ratio(area.part + pairs * (width - width**2), of=area.of * (2 * width - width**2))


def added(parts: Sequence[Ratio]) -> float:
    """A ranking metric from what its formula gave for each block."""
    first = parts[0]
    part = float(first.part) if len(parts) == 1 else math.fsum(ratio.part for ratio in parts)
    return min(float(type(first)(part, first.of).value), 1.0) if first.of else math.nan


def rank_value(formula: Callable[[Steps, Mass], Ratio], counts: ScoreCounts) -> float:
    if len(counts.blocks) == 1:
        return added([formula(counts.blocks[0].steps(counts.above[0]), counts.total)])
    return added(counts.sweep(lambda block, above: formula(block.steps(above), counts.total)))
