"""What acting on the probabilities is worth."""

from typing import Any, NamedTuple

import numpy as np

from hantei.counts.cells import Counts
from hantei.counts.scores import ScoreCounts
from hantei.errors import InputError
from hantei.formulas.calibration import net_benefit
from hantei.inputs.arrays import Array
from hantei.inputs.numbers import read_numbers


class NetBenefit(NamedTuple):
    """True positives gained for each row, after paying for the false ones."""

    #: The probability from which a row would be treated.
    threshold: Array
    model: Array
    treat_all: Array
    treat_none: Array


def decision_curve(counts: ScoreCounts, thresholds: Any, prevalence: float | None) -> NetBenefit:
    given = read_numbers(
        np.arange(1, 100) / 100 if thresholds is None else np.ravel(thresholds), "thresholds"
    )
    if not (given.low >= 0 and given.high < 1):
        raise InputError("benefit-thresholds")
    at = given.values.astype(float)
    model = Counts(*np.array([counts.at(cut).by_class.pick(1)[:4] for cut in at.tolist()]).T)
    everyone = Counts(model.tp + model.fn, model.fp + model.tn, 0 * at, 0 * at)
    worth = (net_benefit(cells.at_prevalence(prevalence), at).value for cells in (model, everyone))
    return NetBenefit(at, next(worth), next(worth), 0 * at)
