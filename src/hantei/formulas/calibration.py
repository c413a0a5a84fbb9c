"""Whether probabilities mean what they say. Each formula takes the whole score table."""

import math
from typing import NamedTuple

import numpy as np

from hantei.counts.blocks import Table
from hantei.counts.cells import Counts
from hantei.formulas.moments import dot
from hantei.formulas.table import Ratio, metric
from hantei.inputs.arrays import Array
from hantei.parallel import each_span

ECE_BINS = 10
ANY_NUMBER = (-math.inf, math.inf)


class Fit(NamedTuple):
    value: float
    variance: float = math.nan


@metric(reads="table", direction=0, bounds=ANY_NUMBER, rate=False)
def calibration_intercept(table: Table) -> Fit:
    """The shift in log odds that would make the probabilities right on average (Cox 1958)."""
    return _recalibrate(table, free=1)


@metric(reads="table", direction=0, bounds=ANY_NUMBER, rate=False)
def calibration_slope(table: Table) -> Fit:
    """The factor on log odds that fits best. Below 1, the probabilities are too extreme."""
    return _recalibrate(table, free=2)


@metric(reads="table", aliases=("expected_calibration_error",), direction=-1, rate=False)
def ece(table: Table) -> Fit:
    """Mean gap between probability and outcome, in ten bins [0, 0.1), ..., [0.9, 1]."""
    scores, mass = table.scores, table.pos + table.neg
    edges = np.arange(1, ECE_BINS) / ECE_BINS
    bins = (edges.astype(scores.dtype) if scores.dtype.kind == "f" else edges).searchsorted(
        scores, "right"
    )
    gaps = np.bincount(bins, table.pos - mass * scores.astype(float))
    return Fit(float(np.abs(gaps).sum() / mass.sum()))


def _recalibrate(table: Table, free: int) -> Fit:
    """Fit logit P(positive) = a + b logit(score) by Newton's method: `a` alone, or `a` and `b`.

    A score of 0 or 1 has infinite log odds. If it was right it adds nothing to the likelihood, and
    if it was wrong no finite fit exists.
    """
    scores = table.scores.astype(float)
    inside = (scores > 0) & (scores < 1)
    if table.pos[scores == 0].any() or table.neg[scores == 1].any():
        return Fit(math.nan)
    pos, neg, pos_squares, neg_squares = (mass[inside] for mass in table.masses)
    logits = np.log(scores[inside]) - np.log1p(-scores[inside])
    positives, negatives = logits[pos > 0], logits[neg > 0]
    if not len(positives) or not len(negatives):
        return Fit(math.nan)
    if free == 2 and (positives[-1] >= negatives[0] or negatives[-1] >= positives[0]):
        return Fit(math.nan)  # The classes do not overlap, so the best slope is infinite.

    def powers(weight: Array, x: Array) -> Array:
        first = weight * x
        total, mixed = weight.sum(), first.sum()
        return np.array([[total, mixed], [mixed, dot(first, x)]])

    def sums(span: slice, line: Array, sandwich: bool = False) -> Array:
        x, yes, mass = logits[span], pos[span], pos[span] + neg[span]
        odds = line[0] + line[1] * x
        small = np.exp(-np.abs(odds))
        fitted = np.where(odds > 0, 1, small) / (1 + small)
        loss = dot(mass, np.log1p(small) + np.maximum(odds, 0)) - dot(yes, odds)
        residual = yes - mass * fitted
        if sandwich:
            residual = pos_squares[span] * (1 - fitted) ** 2 + neg_squares[span] * fitted**2
        information = powers(mass * small / (1 + small) ** 2, x)
        return np.array([np.full((2, 2), loss), powers(residual, x), information])

    def totals(line: Array, sandwich: bool = False) -> tuple[float, Array, Array]:
        loss, residual, information = np.sum(
            each_span(lambda s: sums(s, line, sandwich), len(logits)), 0
        )
        return loss[0, 0], residual[:free, :free], np.linalg.pinv(information[:free, :free])

    # A flat start is safe whatever the scores; a start at slope 1 can saturate.
    line = np.array([0.0, float(free == 1)])
    loss, residual, inverse = totals(line)
    for _ in range(100):
        step = np.pad(inverse @ residual[0], (0, 2 - free))
        if np.abs(step).max() < 1e-10:
            break
        while (trial := totals(line + step))[0] > loss * (1 + 1e-12):
            step /= 2
        line, (loss, residual, inverse) = line + step, trial
    else:
        return Fit(math.nan)
    if table.pos_squares is not None:
        inverse = inverse @ totals(line, sandwich=True)[1] @ inverse
    return Fit(float(line[free - 1]), float(inverse[-1, -1]))


class Reliability(NamedTuple):
    """Ranges of scores, lowest first, with the share of positives in each."""

    low: Array
    high: Array
    #: The mean score in the range.
    predicted: Array
    observed: Array
    mass: Array


def reliability(table: Table) -> Reliability:
    """The isotonic reliability curve (Dimitriadis, Gneiting and Jordan 2021)."""
    from scipy.optimize import isotonic_regression

    scores, mass = table.scores[::-1].astype(float), (table.pos + table.neg)[::-1]
    fit = isotonic_regression(table.pos[::-1] / mass, weights=mass.astype(float))
    starts, ends = fit.blocks[:-1], fit.blocks[1:] - 1
    predicted = np.add.reduceat(scores * mass, starts) / fit.weights
    return Reliability(scores[starts], scores[ends], predicted, fit.x[starts], fit.weights)


def net_benefit(c: Counts, threshold: Array) -> Ratio:
    """True positives less false ones at the odds of the threshold (Vickers and Elkin 2006)."""
    return Ratio(c.tp - c.fp * threshold / (1 - threshold), of=c.tp + c.fp + c.fn + c.tn)
