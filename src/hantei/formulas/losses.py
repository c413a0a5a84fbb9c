"""Metrics of probabilities. Each formula gives the loss of every row."""

import numpy as np

from hantei.formulas.table import UNBOUNDED, Metric, metric
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.parallel import each_span


def given_to_truth(truth: Array, probability: Array) -> Array:
    """The probability of what happened.

    One column is the probability of the positive class, and `truth` holds bools. Otherwise there
    is a column for each class, and `truth` holds their numbers.
    """
    if truth.shape == probability.shape:
        given = np.subtract(~truth, probability, dtype=float)
        return np.abs(given, out=given)
    return probability[np.arange(len(truth)), truth].astype(float, copy=False)


@metric(reads="rows", aliases=("brier_score",), direction=-1, rate=False)
def brier(truth: Array, probability: Array) -> Array:
    """Squared error of the probabilities, summed over the classes if there is a column for each."""
    if truth.shape == probability.shape:
        error = np.subtract(probability, truth, dtype=float)
        return np.square(error, out=error)
    error = probability.astype(float)
    error[np.arange(len(truth)), truth] -= 1
    return np.einsum("ij,ij->i", error, error)  # type: ignore[no-any-return]


@metric(reads="rows", aliases=("cross_entropy",), direction=-1, bounds=UNBOUNDED, rate=False)
def log_loss(truth: Array, probability: Array, clip: float = 0.0) -> Array:
    """Minus the logarithm of the probability of what happened."""
    given = given_to_truth(truth, probability)
    if clip:
        given.clip(clip, 1 - clip, out=given)
    with np.errstate(divide="ignore"):
        np.log(given, out=given)
    return np.subtract(0.0, given, out=given)


def largest_gap(probability: Array) -> float:
    """How far from 1 the sum of a row gets."""

    def gap(span: slice) -> float:
        return float(np.abs(np.einsum("ij->i", probability[span], dtype=float) - 1).max(initial=0))

    return max(each_span(gap, *probability.shape))


def row_losses(metric: Metric, rows: Rows) -> Array:
    """Each row's loss. With several labels a row, the mean over its labels."""
    assert rows.score is not None
    score, losses = rows.score, np.empty(len(rows))
    truth = rows.truth.view(bool) if score.ndim == 1 else rows.truth

    def fill(span: slice) -> None:
        block = metric(truth[span], score[span])
        losses[span] = block if block.ndim == 1 else block.mean(axis=1)

    each_span(fill, len(rows), score.shape[1] if score.ndim == 2 else 1)
    return losses
