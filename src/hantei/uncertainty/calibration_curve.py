"""The observed proportion as a smooth function of the predicted probability, with its limits."""

from typing import NamedTuple

import numpy as np
import scipy

from hantei.arithmetic import divide
from hantei.counts.blocks import ClassMass, ScoreTable
from hantei.counts.scores import top_label_rows
from hantei.counts.summary import Summary
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.binomial import ShareEvidence
from hantei.uncertainty.normal import normal_quantile, student_quantile

#: With fewer distinct probabilities than this, each is shown by itself.
_FEWEST_FOR_CURVE = 12
# Log odds are pooled in steps of 0.01, which no figure can show, and 0 and 1 lie at the ends.
_MOST_LOG_ODDS = 9.0
_STEPS_A_UNIT = 100
# The quantiles at which Harrell (2015) puts the knots, by the fewest rows of the rarer outcome.
_KNOTS = {300: (0.05, 0.275, 0.5, 0.725, 0.95), 30: (0.05, 0.35, 0.65, 0.95), 0: (0.1, 0.5, 0.9)}
_POINTS = 120
_MOST_STEPS = 200


class CalibrationCurve(NamedTuple):
    predicted: Array
    observed: Array
    low: Array
    high: Array
    #: False where each entry is one of a few distinct probabilities.
    is_smooth: bool


def calibration_curve(summary: Summary, estimation: Estimation) -> CalibrationCurve:
    """A logistic fit to a restricted cubic spline of the log odds (Van Calster et al. 2016)."""
    (table,) = summary.forecasts
    log_odds, mass = _pooled(table)
    effect = _design_effect(summary, estimation)
    if len(log_odds) < _FEWEST_FOR_CURVE:
        evidence = ShareEvidence(mass.positives, mass.negatives)
        typical = WeightSums(evidence.mass.sum(), (mass.pos_squares + mass.neg_squares).sum())
        weight = typical.typical_weight
        evidence = evidence._replace(pseudo_hit=weight, pseudo_miss=weight).inflated(effect)
        limits = evidence.limits(estimation.confidence)
        return CalibrationCurve(scipy.special.expit(log_odds), evidence.share, *limits, False)

    lowest, highest = scipy.special.expit(log_odds[[0, -1]])
    grid = np.union1d(
        np.linspace(log_odds[0], log_odds[-1], _POINTS),
        scipy.special.logit(np.linspace(lowest, highest, _POINTS)),
    )
    reach = normal_quantile(estimation.confidence) * np.sqrt(effect)
    fits, lows, highs = [], [], []
    # A spline with more knots has less bias, so the band holds its limits too.
    for knots in _knots(log_odds, mass):
        coefficients, covariance = _firth_fit(_spline_basis(log_odds, knots), mass)
        basis = _spline_basis(grid, knots)
        variance = np.einsum("ij,jk,ik->i", basis, covariance, basis).clip(0)
        fits.append(basis @ coefficients)
        lows.append(fits[-1] - reach * np.sqrt(variance))
        highs.append(fits[-1] + reach * np.sqrt(variance))
    predicted, observed, low, high = scipy.special.expit(
        [grid, fits[0], np.minimum(*lows), np.maximum(*highs)]
    )
    return CalibrationCurve(predicted, observed, low, high, is_smooth=True)


def _pooled(table: ScoreTable) -> tuple[Array, ClassMass]:
    """Lowest first, with the mean log odds of each pool."""
    edges = np.arange(-_MOST_LOG_ODDS, _MOST_LOG_ODDS, 1 / _STEPS_A_UNIT)
    rising = table.scores[::-1].astype(float)
    starts = np.unique(np.append(0, rising.searchsorted(scipy.special.expit(edges))))
    starts = starts[starts < len(rising)]
    mass = ClassMass(*(np.add.reduceat(own[::-1], starts).astype(float) for own in table.masses))
    mean = np.add.reduceat(rising * (table.pos + table.neg)[::-1], starts) / (mass.pos + mass.neg)
    return scipy.special.logit(mean.clip(0, 1)).clip(-_MOST_LOG_ODDS, _MOST_LOG_ODDS), mass


def _knots(log_odds: Array, mass: ClassMass) -> list[Array]:
    """The curve's, and a finer set. Both outcomes count alike, so a rare one has knots too."""
    sides = (mass.positives, mass.negatives)
    rarer = min(np.nan_to_num(WeightSums(*map(np.sum, side)).effective_size) for side in sides)
    levels = next(levels for fewest, levels in _KNOTS.items() if rarer >= fewest)
    reached = np.nansum([divide(side.mass, side.mass.sum()) for side in sides], axis=0).cumsum()
    finer = np.linspace(levels[0], levels[-1], len(levels) + 1 + (len(levels) > 4))
    return [
        np.unique(log_odds[reached.searchsorted(np.multiply(own, reached[-1]))])
        for own in (levels, finer)
    ]


def _spline_basis(x: Array, knots: Array) -> Array:
    """Cubic between the knots, and straight beyond them."""
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, slopes[:, :-1] - slopes[:, -1:]])


def _firth_fit(basis: Array, mass: ClassMass) -> tuple[Array, Array]:
    """The coefficients and their covariance. Firth's (1993) penalty keeps them finite."""
    rows, squares = mass.pos + mass.neg, mass.pos_squares + mass.neg_squares
    weight = squares.sum() / rows.sum()
    coefficients = np.zeros(basis.shape[1])
    for _ in range(_MOST_STEPS):
        probability = scipy.special.expit(basis @ coefficients)
        spread = probability * (1 - probability)
        inverse = np.linalg.pinv((basis.T * rows * spread) @ basis, hermitian=True)
        leverage = np.einsum("ij,jk,ik->i", basis, inverse, basis) * rows * spread
        residuals = mass.pos - rows * probability + weight * leverage * (0.5 - probability)
        step = inverse @ (basis.T @ residuals)
        change = np.abs(basis @ step).max()
        coefficients += step / max(change / 5, 1)
        if change < 1e-4:
            break
    # Weights may follow the outcome, so each outcome's rows vary by their own.
    typical = [
        np.where(side.mass > 0, side.typical_weight, WeightSums(*map(np.sum, side)).typical_weight)
        for side in (mass.positives, mass.negatives)
    ]
    meat = rows * spread * (typical[0] * (1 - probability) + typical[1] * probability)
    return coefficients, inverse @ ((basis.T * meat) @ basis) @ inverse


def _design_effect(summary: Summary, estimation: Estimation) -> float:
    """That of the clusters on the mean residual."""
    if not summary.design.is_clustered:
        return 1.0
    rows = summary.require_rows()
    rows = rows if rows.task.has_positive else top_label_rows(rows)
    residuals = rows.truth - rows.task.as_given(rows.require_score()).astype(float)
    residuals -= np.average(residuals, weights=rows.design.weighted(np.ones(len(rows))))
    independent = rows.design.square_weighted(residuals**2).sum()
    clustered = rows.design.variance(residuals)
    for_few = student_quantile(estimation.confidence, clustered.units) / normal_quantile(
        estimation.confidence
    )
    return float(np.fmax(divide(clustered.value, independent) * for_few**2, 1))
