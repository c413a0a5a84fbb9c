"""Two thresholds, between which a row goes to a person."""

import numpy as np

from hantei.analyses.candidates import ThresholdCandidates
from hantei.analyses.constraints import error_limits
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.goals import Goal


def review_thresholds(goal: Goal, overall: ModelAnalysis) -> tuple[float, float]:
    """The lower and the upper, as close together as the limits on misses and false alarms allow.

    Misses depend on the lower alone and false alarms on the upper, so each has its own proof. Where
    one threshold meets both limits, they are equal.
    """
    ranking = overall.whole_ranking()
    table = ranking.table()
    limits = error_limits(goal, overall, table)
    # The lowest score that may be rejected need not be a positive's.
    rejected = int(table.neg.cumsum().searchsorted(limits[0], side="right"))
    candidates = ThresholdCandidates.of(ranking, table, np.array([max(rejected - 1, 0)]))
    counts = candidates.counts()
    upper = int(np.count_nonzero(counts.fp <= limits[0])) - 1
    lower = int((counts.fn <= limits[1]).argmax())
    if lower <= upper:
        # Of the thresholds that serve alone, the one with the fewest misses and then false alarms.
        upper = lower = max(int(counts.tp.searchsorted(counts.tp[upper])), lower)
    return candidates.threshold(lower), candidates.threshold(upper)
