"""Whether a rate rises or falls over time."""

from typing import NamedTuple

import numpy as np
import scipy

from hantei.arithmetic import divide
from hantei.inputs.arrays import Array
from hantei.uncertainty.binomial import ShareEvidence

_NEWTON_STEPS = 60


class TrendTest(NamedTuple):
    """Each field has an entry for each class that has figures."""

    is_rising: Array
    #: Two-sided, and not corrected for the other tests.
    p_value: Array


def trend_test(evidence: ShareEvidence) -> TrendTest:
    """Cochran and Armitage's statistic (Armitage 1955), for periods along the first axis.

    Its tail is the saddlepoint's signed root (Daniels 1954), since with few errors in uneven
    periods the normal one is too thin. Weighted or clustered rows count as their effective number.
    Periods are scored by their order, so that one mistyped year cannot outweigh the rest.
    """
    mass = np.nan_to_num(evidence.mass)
    share = np.nan_to_num(evidence.share)
    overall = np.nan_to_num(divide((mass * share).sum(axis=0), mass.sum(axis=0)))
    row_weight = (1 - overall) * evidence.pseudo_hit + overall * evidence.pseudo_miss
    size = np.nan_to_num(divide(mass, row_weight))
    rate = divide((size * share).sum(axis=0), size.sum(axis=0))
    is_tested = (np.count_nonzero(size, axis=0) > 1) & (rate > 0) & (rate < 1)
    rate = np.where(is_tested, rate, 0.5)

    score = np.linspace(0, 1, len(mass))[:, None]
    score = score - np.nan_to_num(divide((size * score).sum(axis=0), size.sum(axis=0)))
    statistic = (size * share * score).sum(axis=0)
    half_step = 0.5 / (len(mass) - 1)
    score = score * np.where(statistic < 0, -1, 1)
    reached = np.maximum(np.abs(statistic) - half_step, 0)

    log_odds, slope = scipy.special.logit(rate), np.zeros(len(rate))
    for _ in range(_NEWTON_STEPS):
        tilted = scipy.special.expit(log_odds + slope * score)
        shortfall = reached - (size * score * tilted).sum(axis=0)
        variance = (size * score**2 * tilted * (1 - tilted)).sum(axis=0)
        slope += np.nan_to_num(divide(shortfall, variance)).clip(-1, 1)
    cumulant = size * (np.logaddexp(0, log_odds + slope * score) - np.logaddexp(0, log_odds))
    root = np.sqrt(2 * np.maximum(slope * reached - cumulant.sum(axis=0), 0))
    return TrendTest(statistic > 0, np.where(is_tested, 2 * scipy.special.ndtr(-root), np.nan))
