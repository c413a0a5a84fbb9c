"""Metrics of probabilities. Each formula gives the loss of every row."""

import math
from dataclasses import dataclass

import numpy as np

from hantei.counts.losses import Loss, RowFormula, row_losses
from hantei.counts.moments import Moments
from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary
from hantei.formulas.metric import UNBOUNDED, IntervalMethod, Metric, PairedTest, registrar
from hantei.formulas.ratio import Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.task import MulticlassTask
from hantei.language import Message


@dataclass(frozen=True, eq=False, kw_only=True)
class LossMetric(Metric):
    direction: int = -1
    is_rate: bool = False
    interval: IntervalMethod = IntervalMethod.MEAN
    test: PairedTest = PairedTest.JACKKNIFE
    needs_probabilities: bool = True
    of_logits: RowFormula | None = None

    @property
    def loss(self) -> Loss:
        return Loss(self.formula, self.needs_probabilities, self.of_logits)

    @property
    def needs(self) -> Needs:
        return Needs(losses=frozenset([self.loss]))

    def lacks(self, summary: Summary) -> str | None:
        if not summary.task.has_scores:
            return "needs-scores"
        if self.needs_probabilities and not summary.has_probabilities:
            return "needs-probabilities"
        return None if summary.has_loss(self.loss) else "needs-scores"

    def moments(self, summary: Summary) -> Moments:
        return summary.loss_moments(self.loss)

    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        moments = self.moments(summary)
        return Ratio(moments.sum_wx, moments.sum_w)

    def row_values(self, rows: Rows) -> Array:
        return row_losses(self.loss, rows)

    def why_not_finite(self, summary: Summary, value: float, prevalence: float | None) -> Message:
        return Message("reason.certain-and-wrong" if math.isinf(value) else "reason.no-positives")


loss_metric = registrar(LossMetric)


def lacks_probabilities(summary: Summary) -> str | None:
    if not summary.rankings:
        return "needs-scores"
    return None if summary.has_probabilities else "needs-probabilities"


def given_to_truth(truth: Array, probability: Array) -> Array:
    """The probability of what happened.

    One column is the probability of the positive class, and `truth` holds bools. Otherwise there
    is a column for each class, and `truth` holds their numbers.
    """
    if truth.shape == probability.shape:
        given = np.subtract(~truth, probability, dtype=float)
        return np.abs(given, out=given)
    return probability[np.arange(len(truth)), truth].astype(float, copy=False)


@loss_metric(aliases=("brier_score",), variants={MulticlassTask: {"bounds": (0.0, 2.0)}})
def brier(truth: Array, probability: Array) -> Array:
    """Squared error of the probabilities, summed over the classes if there is a column for each."""
    if truth.shape == probability.shape:
        error = np.subtract(probability, truth, dtype=float)
        return np.square(error, out=error)
    error = probability.astype(float)
    error[np.arange(len(truth)), truth] -= 1
    squared_error: Array = np.einsum("ij,ij->i", error, error)
    return squared_error


def _log_loss_of_logits(truth: Array, logits: Array) -> Array:
    """`logits` are log odds or, with a column for each class, log probabilities."""
    if truth.shape != logits.shape:
        return np.subtract(0.0, logits[np.arange(len(truth)), truth])
    log_odds = logits.astype(float)
    losses: Array = np.logaddexp(0, np.where(truth, -log_odds, log_odds))
    return losses


@loss_metric(aliases=("cross_entropy",), bounds=UNBOUNDED, of_logits=_log_loss_of_logits)
def log_loss(truth: Array, probability: Array, clip: float = 0.0) -> Array:
    """Minus the logarithm of the probability of what happened."""
    given = given_to_truth(truth, probability)
    if clip:
        given.clip(clip, 1 - clip, out=given)
    with np.errstate(divide="ignore"):
        np.log(given, out=given)
    return np.subtract(0.0, given, out=given)
