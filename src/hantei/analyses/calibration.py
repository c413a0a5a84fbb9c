"""The reliability curve and the decision curve."""

from typing import NamedTuple

import numpy as np

from hantei.counts.blocks import ScoreTable
from hantei.counts.cells import Counts
from hantei.counts.ranking import Ranking
from hantei.errors import InputError
from hantei.formulas.label import net_benefit
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.numbers import read_numbers
from hantei.inputs.thresholds import count_called


class Reliability(NamedTuple):
    """A reliability curve: ranges of probability, lowest first, each an entry of every array.

    Attributes:
        low: The lowest probability in the range.
        high: The highest.
        predicted: The mean probability.
        observed: The observed proportion of positives.
        mass: The number of rows, or their weight.
    """

    low: Array
    high: Array
    predicted: Array
    observed: Array
    mass: Array


class NetBenefit(NamedTuple):
    """A decision curve: true positives gained for each row, after paying for the false ones.

    Attributes:
        threshold: The probabilities from which a row would be treated.
        model: The net benefit of treating by the model, at each.
        treat_all: That of treating every row.
        treat_none: That of treating none, which is 0.
    """

    threshold: Array
    model: Array
    treat_all: Array
    treat_none: Array


def reliability_curve(table: ScoreTable) -> Reliability:
    """By isotonic regression (Dimitriadis, Gneiting and Jordan 2021)."""
    from scipy.optimize import isotonic_regression

    scores = table.scores[::-1].astype(float, copy=False)
    mass = np.add(table.pos[::-1], table.neg[::-1], dtype=float)
    fit = isotonic_regression(table.pos[::-1] / mass, weights=mass)
    starts, ends = fit.blocks[:-1], fit.blocks[1:] - 1
    predicted = np.add.reduceat(scores * mass, starts) / fit.weights
    return Reliability(scores[starts], scores[ends], predicted, fit.x[starts], fit.weights)


def decision_curve(
    table: ScoreTable, thresholds: ArrayLike | None, prevalence: float | None
) -> NetBenefit:
    wanted = np.arange(1, 100) / 100 if thresholds is None else np.ravel(thresholds)
    given = read_numbers(wanted, "thresholds")
    if not (given.low >= 0 and given.high < 1):
        raise InputError("benefit-thresholds")
    at = given.values.astype(float)
    pooled = table.pooled([count_called(table.scores, cut) for cut in at.tolist()])
    ranking = Ranking([pooled], table.scores.dtype)
    by_threshold = [ranking.at(cut).counts().pick(1).four for cut in at.tolist()]
    model = Counts.of(np.array(by_threshold).T)
    nothing = np.zeros(len(at))
    everyone = Counts(tp=model.tp + model.fn, fp=model.fp + model.tn, fn=nothing, tn=nothing)
    return NetBenefit(
        threshold=at,
        model=net_benefit(model.at_prevalence(prevalence), at).value,
        treat_all=net_benefit(everyone.at_prevalence(prevalence), at).value,
        treat_none=nothing,
    )
