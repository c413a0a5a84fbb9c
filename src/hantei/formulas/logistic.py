"""Logistic recalibration: logit P(positive) = intercept + slope × logit(score)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import dot
from hantei.counts.blocks import ClassMass, ScoreTable
from hantei.inputs.arrays import Array
from hantei.parallel import each, spans

_MOST_STEPS = 100
# Its odds are still finite.
_MOST_LOG_ODDS = 700
#: A longer table is first fitted in so many pools, from where one or two steps reach its own fit.
_POOLS = 8192
#: Newton's method squares the error, so after a step this short only rounding is left.
_LAST_STEP = 1e-6


class Fit(NamedTuple):
    value: float
    model_variance: float = math.nan
    sandwich_variance: float = math.nan
    #: The intercept and the slope, and the value's derivatives by the gradient of the likelihood.
    line: tuple[float, ...] = (math.nan, math.nan)
    sensitivity: tuple[float, ...] = (math.nan, math.nan)

    def influence(self, scores: Array, positive: Array) -> Array:
        """The value's derivative by each row's mass. A row that is certain and right has none."""
        inside = (scores > 0) & (scores < 1)
        logits = _logits(np.where(inside, scores, 0.5))
        probability = (1 + np.tanh((self.line[0] + self.line[1] * logits) / 2)) / 2
        by_residual = self.sensitivity[0] + self.sensitivity[1] * logits
        return np.where(inside, (positive - probability) * by_residual, 0)


def _logits(scores: Array) -> Array:
    scores = scores.astype(float, copy=False)
    return np.asarray(np.log(scores / (1 - scores)))


class _Block(NamedTuple):
    logits: Array
    mass: ClassMass

    def pooled(self, width: int) -> Array:
        """For each run of so many scores: the mean logit, the positive and the negative mass."""
        starts = np.arange(0, len(self.logits), width)
        pos, neg = self.mass.pos, self.mass.neg
        sums = np.array(
            [np.add.reduceat(own, starts) for own in (self.logits * (pos + neg), pos, neg)]
        )
        sums[0] /= sums[1] + sums[2]
        return sums


class _Likelihood(NamedTuple):
    """At one intercept and slope. The arrays cover only the coefficients that are fitted."""

    loss: float
    gradient: Array
    inverse_information: Array
    #: The middle of the sandwich estimator.
    squared_residuals: Array


def recalibrate(table: ScoreTable, *, fit_slope: bool) -> Fit:
    """The slope or, with the slope fixed at 1, the intercept, by Newton's method.

    A score of 0 or 1 has infinite log odds. If it was right it adds nothing to the likelihood, and
    if it was wrong no finite fit exists.
    """
    has_one, has_zero = bool(table.scores[0] == 1), bool(table.scores[-1] == 0)
    if (has_one and table.neg[0]) or (has_zero and table.pos[-1]):
        return Fit(math.nan)
    table = table.part(slice(has_one, table.size - has_zero))
    is_positive, is_negative = table.pos > 0, table.neg > 0
    if not is_positive.any() or not is_negative.any():
        return Fit(math.nan)
    if fit_slope and (
        _all_before(is_positive, is_negative) or _all_before(is_negative, is_positive)
    ):
        return Fit(math.nan)  # Separation: the best slope is infinite.

    parts = [table.part(span) for span in spans(table.size, 4)]
    blocks = each(lambda part: _Block(_logits(part.scores), part.masses), parts, 4 * table.size)
    # A flat start is safe whatever the scores; a start at slope 1 can saturate.
    start = np.array([0.0, 0.0 if fit_slope else 1.0])
    if (width := table.size // _POOLS) > 1:
        logits, pos, neg = np.hstack(each(lambda own: own.pooled(width), blocks, 4 * table.size))
        rough = _newton([_Block(logits, ClassMass(pos, neg, pos, neg))], start, 1 + fit_slope)
        start = np.array(rough.line) if math.isfinite(rough.value) else start
    return _newton(blocks, start, 1 + fit_slope)


def _all_before(first: Array, second: Array) -> bool:
    return bool(len(first) - 1 - first[::-1].argmax() <= second.argmax())


def _newton(blocks: Sequence[_Block], line: Array, fitted: int) -> Fit:
    current = _likelihood(blocks, line, fitted)
    for _ in range(_MOST_STEPS):
        step = np.pad(current.inverse_information @ current.gradient, (0, 2 - fitted))
        if np.abs(step).max() < _LAST_STEP:
            line, sensitivity = line + step, current.inverse_information[-1]
            return Fit(
                value=float(line[fitted - 1]),
                model_variance=float(sensitivity[-1]),
                sandwich_variance=float(sensitivity @ current.squared_residuals @ sensitivity),
                line=tuple(line),
                sensitivity=tuple(np.pad(sensitivity, (0, 2 - fitted))),
            )
        highest_loss = current.loss * (1 + 1e-12)
        while (current := _likelihood(blocks, line + step, fitted)).loss > highest_loss:
            step /= 2
        line = line + step
    return Fit(math.nan)


def _likelihood(blocks: Sequence[_Block], line: Array, fitted: int) -> _Likelihood:
    def sums(block: _Block) -> Array:
        x, mass = block
        pos = mass.pos.astype(float, copy=False)
        rows = pos + mass.neg
        log_odds = line[0] + line[1] * x
        odds = np.exp(np.minimum(log_odds, _MOST_LOG_ODDS))
        complement = 1 / (1 + odds)
        probability = odds * complement
        loss = dot(rows, np.maximum(np.log1p(odds), log_odds)) - dot(pos, log_odds)
        expected = rows * probability
        squared = mass.pos_squares * complement**2 + mass.neg_squares * probability**2
        terms = pos - expected, expected * complement, squared
        return np.array([np.full((2, 2), loss), *(_gram(own, x) for own in terms)])

    work = 10 * sum(len(block.logits) for block in blocks)
    loss, residuals, information, squared = np.sum(each(sums, blocks, work), axis=0)[
        :, :fitted, :fitted
    ]
    return _Likelihood(loss[0, 0], residuals[0], np.linalg.pinv(information), squared)


def _gram(weight: Array, x: Array) -> Array:
    """The weighted Gram matrix of the columns 1 and x."""
    weighted_x = weight * x
    mixed = weighted_x.sum()
    return np.array([[weight.sum(), mixed], [mixed, dot(weighted_x, x)]])
