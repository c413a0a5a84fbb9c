"""How many errors on one class still prove a rate on new rows."""

import bisect

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.counts.blocks import ScoreTable
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.uncertainty import guarantees
from hantei.uncertainty.binomial import ShareEvidence


def error_mass_allowed(
    model: ModelAnalysis, table: ScoreTable, true_class: int, rate: float, confidence: float
) -> float:
    """The most mass of that class that may be wrong, or -1 where none proves the `rate` right."""
    if not model.summary.design.is_weighted:
        return guarantees.errors_allowed(int(model.summary.support[true_class]), rate, confidence)
    limits = _SampledLimits(model, table, true_class)
    proven = bisect.bisect_left(
        range(table.size), True, key=lambda at: limits.at(at, confidence) < rate
    )
    return limits.wrong[proven - 1] * (1 + 1e-12) if proven else -1


def best_rate(model: ModelAnalysis, table: ScoreTable, true_class: int, confidence: float) -> float:
    """The share of that class that is proven right where it has no error."""
    if not model.summary.design.is_weighted:
        return guarantees.provable(int(model.summary.support[true_class]), confidence)
    limits = _SampledLimits(model, table, true_class)
    return limits.at(int(limits.wrong.searchsorted(0, side="right")) - 1, confidence)


class _SampledLimits:
    """For rows that were checked in a sample: the lower limit of a class's share that is right.

    The scores are taken from the end where that class is wrong, so the limit falls along them. That
    lets one threshold be chosen from all at no cost in confidence (Bates et al. 2021).
    """

    def __init__(self, model: ModelAnalysis, table: ScoreTable, true_class: int) -> None:
        masses, order = table.masses, slice(None, None, -1 if true_class else 1)
        mass, squares = masses.positives if true_class else masses.negatives
        #: The mass and the squared weights before each score.
        self.wrong: Array = np.append(0, mass[order].cumsum())
        self._squares: Array = np.append(0, squares[order].cumsum())
        self._scores = model.whole_ranking().as_given(table.scores)[order]
        self._is_rising = bool(true_class) != model.task.lower_is_positive
        self._strata = model.source.checked

    def at(self, position: int, confidence: float) -> float:
        """With the rows before that score wrong, and one more of the heaviest kind there."""
        score = self._scores[position]
        reaching = [
            stratum.weight
            for stratum in self._strata
            if (stratum.lowest <= score if self._is_rising else stratum.highest >= score)
        ]
        wrong = WeightSums(self.wrong[position], self._squares[position])
        right = WeightSums(self.wrong[-1] - wrong.mass, self._squares[-1] - wrong.squares)
        evidence = ShareEvidence(right, wrong, pseudo_miss=max(reaching, default=1.0))
        return float(evidence.pessimistic().quantile(1 - confidence))
