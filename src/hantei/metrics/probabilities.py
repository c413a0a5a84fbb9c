"""Losses of probabilities, and how much better they are than always giving the base rates."""

import functools
import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from hantei.arithmetic import dot
from hantei.counts.histogram import histogram
from hantei.counts.losses import RowFormula
from hantei.docstrings import describe_arguments
from hantei.formulas import losses
from hantei.inputs.arrays import Array, ArrayLike, is_sparse
from hantei.inputs.labels import Categorical, Label, sorted_labels
from hantei.inputs.task import largest_sum_error
from hantei.metrics.arguments import BRIER, PROBABILITIES
from hantei.metrics.conventions import check_flag, check_pos_label, warn, warn_undefined
from hantei.metrics.curves import has_conventional_labels, positive_rows
from hantei.metrics.targets import (
    check_same_shape,
    class_count,
    column_codes,
    one_score_many_classes,
    read_classes,
    read_scores,
    read_target,
    read_weights,
)
from hantei.parallel import each_span


def weighted_total(
    of_rows: Callable[[slice], Array], shape: tuple[int, ...], weight: Array | None
) -> tuple[float, float]:
    """The weighted sum of a value of each row, and the sum of the weights."""

    def total(span: slice) -> float:
        values = of_rows(span)
        if values.ndim == 2:
            values = np.einsum("ij->i", values)
        return float(values.sum()) if weight is None else dot(weight[span], values)

    mass = shape[0] if weight is None else float(weight.sum())
    return math.fsum(each_span(total, *shape)), mass


class Forecasts(NamedTuple):
    """Predicted probabilities and what happened."""

    #: Bools in the shape of `probability`, or the number of each row's column.
    truth: Array
    probability: Array
    weight: Array | None

    def total(self, loss: RowFormula) -> tuple[float, float]:
        """The weighted sum of the loss, and the sum of the weights."""

        def of_rows(span: slice) -> Array:
            return loss(self.truth[span], self.probability[span])

        return weighted_total(of_rows, self.probability.shape, self.weight)

    def base_rates(self) -> "Forecasts":
        """The same truth with the base rates as every row's forecast, in as few rows as will do."""
        if self.truth.ndim == 2:
            rates = np.average(self.truth, axis=0, weights=self.weight)
            return self._replace(probability=np.broadcast_to(rates, self.truth.shape))
        # One row stands for each class, and weighs as much as the class does.
        if self.probability.ndim == 1:
            support = histogram(self.truth.view(np.uint8), 2, self.weight).astype(float)
            prevalence = support[1] / support.sum()
            return Forecasts(np.array([False, True]), np.array([prevalence, prevalence]), support)
        classes = self.probability.shape[1]
        support = histogram(self.truth, classes, self.weight).astype(float)
        rates = np.broadcast_to(support / support.sum(), (classes, classes))
        return Forecasts(np.arange(classes), rates, support)

    @property
    def epsilon(self) -> float:
        """The machine epsilon of the probabilities, and at least that of float64."""
        dtype = self.probability.dtype
        is_narrow_float = dtype.kind == "f" and dtype.itemsize < 8
        return float(np.finfo(dtype if is_narrow_float else float).eps)


def _read(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    sample_weight: ArrayLike | None,
    labels: ArrayLike | None,
    find_positives: Callable[[Categorical], Array] | None = None,
) -> Forecasts:
    """A single column is of the rows that `find_positives` gives, or else of the greater label."""
    truth = read_target(y_true, "y_true")
    scores = read_scores(y_proba, "y_proba", truth)
    weight = read_weights(sample_weight, truth)
    values = scores.values
    if not scores.are_probabilities:
        raise ValueError(
            f"y_proba runs from {scores.low} to {scores.high}. Probabilities lie between 0 and 1."
        )
    if not isinstance(truth, Categorical):
        check_same_shape(truth, scores)
        forecasts = Forecasts(truth.dense(), values, weight)
    elif values.ndim == 1 and find_positives is not None:
        if len(truth.values) > 2:
            raise one_score_many_classes(truth)
        forecasts = Forecasts(find_positives(truth), values, weight)
    else:
        if labels is not None and (listed := read_classes(labels)) != sorted(listed):
            warn(f"y_proba is taken to follow {sorted(listed)}, not the order of labels.")
        codes = column_codes(truth, labels, class_count(scores))
        forecasts = Forecasts(codes if values.ndim == 2 else codes.view(bool), values, weight)
    if values.ndim == 2 and largest_sum_error(values) > math.sqrt(forecasts.epsilon) + 1e-8:
        warn("The rows of y_proba do not sum to 1. Are they probabilities?")
    return forecasts


def _log_loss(truth: Array, probability: Array, clip: float) -> Array:
    loss = losses.log_loss(truth, probability, clip)
    if truth.ndim == 2:
        loss *= truth  # Of an indicator matrix, only the labels that a row has count.
    return loss


def _brier_positives(pos_label: Label | None) -> Callable[[Categorical], Array]:
    """Unlike the curves, the Brier scores take the greater of any two numbers as positive."""

    def find_positives(truth: Categorical) -> Array:
        greatest = sorted_labels(truth)[-1]
        if pos_label is None and not (isinstance(greatest, str) or has_conventional_labels(truth)):
            return positive_rows(truth, greatest)
        return positive_rows(truth, check_pos_label(pos_label))

    return find_positives


@describe_arguments(
    PROBABILITIES, normalize="False gives the sum over the rows instead of the mean."
)
def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The mean of minus the natural logarithm of the probability given to the true class.

    Probabilities are clipped at their type's machine epsilon, so the loss is always finite.

    Args:
        {arguments}

    Returns:
        The loss, which is 0 or more. Lower is better.

    Raises:
        ValueError: A probability is outside 0 to 1, or the columns do not match the classes.

    Example:
        >>> round(log_loss([1, 0], [0.5, 0.75]), 4)  # (ln 2 + ln 4) / 2
        1.0397
    """
    check_flag("normalize", normalize)
    forecasts = _read(y_true, y_proba, sample_weight, labels)
    total, mass = forecasts.total(functools.partial(_log_loss, clip=forecasts.epsilon))
    return total / mass if normalize else total


@describe_arguments(
    BRIER,
    scale_by_half=(
        "Whether to halve the error, which is summed over all the classes.\n"
        '"auto" halves it for two classes, which gives the usual binary score.'
    ),
)
def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label | None = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """The mean squared error of the predicted probabilities.

    Args:
        {arguments}

    Returns:
        The Brier score, from 0 to 1 if it is halved and otherwise to 2. Lower is better.

    Raises:
        ValueError: A probability is outside 0 to 1, the columns do not match the classes, or
            a single column needs `pos_label`.

    Example:
        >>> brier_score_loss([1, 0], [0.5, 0.25])  # (1/4 + 1/16) / 2
        0.15625
    """
    if scale_by_half != "auto":
        check_flag("scale_by_half", scale_by_half)
    forecasts = _read(y_true, y_proba, sample_weight, labels, _brier_positives(pos_label))
    total, mass = forecasts.total(losses.brier)
    columns = forecasts.probability.size // len(forecasts.truth)
    mean = total / mass
    if columns == 1:
        mean *= 2  # The other class has the same squared error.
    halved = columns <= 2 if scale_by_half == "auto" else scale_by_half
    return mean / 2 if halved else mean


def _skill_score(forecasts: Forecasts, loss: RowFormula) -> float:
    """One minus the ratio of the model's loss to that of the base rates."""
    with np.errstate(divide="ignore", invalid="ignore"):
        model_loss, _ = forecasts.total(loss)
        baseline_loss, _ = forecasts.base_rates().total(loss)
        return float(1 - np.divide(model_loss, baseline_loss))


def _too_short(y_true: ArrayLike, y_proba: ArrayLike) -> bool:
    true_rows, rows = (
        given.shape[0] if is_sparse(given) else len(given) for given in (y_true, y_proba)
    )
    if true_rows == rows < 2:
        warn_undefined("D² needs at least two rows. It is NaN.")
        return True
    return False


@describe_arguments(PROBABILITIES)
def d2_log_loss_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The proportion of log loss saved, against always predicting the classes' base rates.

    Args:
        {arguments}

    Returns:
        1 for a perfect model, 0 for one that is as good as the base rates, and less for a
        worse one. With fewer than two rows it is NaN, with a warning.

    Raises:
        ValueError: A probability is outside 0 to 1, or the columns do not match the classes.

    Example:
        >>> round(d2_log_loss_score([1, 0], [0.25, 0.75]), 4)  # 1 - ln 4 / ln 2
        -1.0
    """
    if _too_short(y_true, y_proba):
        return math.nan
    forecasts = _read(y_true, y_proba, sample_weight, labels)
    return _skill_score(forecasts, functools.partial(_log_loss, clip=forecasts.epsilon))


@describe_arguments(BRIER)
def d2_brier_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """The proportion of the Brier score saved, against always predicting the base rates.

    It is also called the Brier skill score.

    Args:
        {arguments}

    Returns:
        1 for a perfect model, 0 for one that is as good as the base rates, and less for a
        worse one. With fewer than two rows it is NaN, with a warning.

    Raises:
        ValueError: A probability is outside 0 to 1, the columns do not match the classes, or
            a single column needs `pos_label`.

    Example:
        >>> d2_brier_score([1, 0], [0.75, 0.25])  # 1 - (1/16) / (1/4)
        0.75
    """
    if _too_short(y_true, y_proba):
        return math.nan
    forecasts = _read(y_true, y_proba, sample_weight, labels, _brier_positives(pos_label))
    return _skill_score(forecasts, losses.brier)
