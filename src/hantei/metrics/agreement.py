"""Metrics of the whole confusion matrix."""

import math
from typing import Literal

import numpy as np

from hantei.arithmetic import MOST_EXACT, dot
from hantei.counts.cells import Cells, Counts, count_cells
from hantei.counts.multilabel import count_indicators
from hantei.docstrings import describe_arguments
from hantei.formulas import label
from hantei.inputs.arrays import Array, ArrayLike, as_array
from hantei.metrics.arguments import ANY_TASK, SINGLE_LABEL
from hantei.metrics.conventions import (
    check_flag,
    check_option,
    invalid,
    is_real,
    warn,
    warn_undefined,
)
from hantei.metrics.targets import MultilabelTargets, Targets, read_classes, read_targets
from hantei.parallel import each_span

_KAPPAS = {None: label.kappa, "linear": label.kappa_linear, "quadratic": label.kappa_quadratic}
_NORMALIZED_AXIS = {"true": 1, "pred": 0, "all": None}


def _right_and_wrong(targets: Targets) -> Counts:
    """Whole rows as hits and misses."""
    weight = targets.weight
    if isinstance(targets, MultilabelTargets):
        # A row is right where its exact match is 1.
        row_counts = count_indicators(targets.truth, targets.pred, by_row=True)
        pred = label.exact_match(row_counts).part
        truth: Array = np.ones(len(pred))
    else:
        truth, pred = targets.truth, targets.pred

    def count(span: slice) -> tuple[float, float]:
        right = truth[span] == pred[span]
        if weight is None:
            hits = int(np.count_nonzero(right))
            return hits, len(right) - hits
        return dot(weight[span], right), dot(weight[span], ~right)

    right, wrong = map(math.fsum, zip(*each_span(count, len(truth)), strict=True))
    return Counts(tp=right, fp=0.0, fn=wrong, tn=0.0)


@describe_arguments(
    ANY_TASK, normalize="False gives the number of right rows, or their total weight."
)
def accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The proportion of rows whose prediction is right.

    In a multilabel task, a row is right only if all its labels are.

    Args:
        {arguments}

    Returns:
        The accuracy, from 0 to 1, or the number of right rows.

    Example:
        >>> truth = ["dent", "dent", "ok", "ok", "rust"]
        >>> pred = ["dent", "ok", "ok", "ok", "dent"]
        >>> accuracy_score(truth, pred)
        0.6
        >>> accuracy_score(truth, pred, normalize=False)
        3.0
    """
    check_flag("normalize", normalize)
    targets = read_targets(y_true, y_pred, sample_weight)
    right = label.accuracy(_right_and_wrong(targets))
    return float(right.value if normalize else right.part)


@describe_arguments(
    ANY_TASK, normalize="False gives the number of wrong rows, or their total weight."
)
def zero_one_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The proportion of rows whose prediction is wrong.

    In a multilabel task, one wrong label makes the whole row wrong.

    Args:
        {arguments}

    Returns:
        The error rate, from 0 to 1, or the number of wrong rows.

    Example:
        >>> truth = ["dent", "dent", "ok", "ok", "rust"]
        >>> pred = ["dent", "ok", "ok", "ok", "dent"]
        >>> zero_one_loss(truth, pred)
        0.4
    """
    check_flag("normalize", normalize)
    targets = read_targets(y_true, y_pred, sample_weight)
    wrong = label.error_rate(_right_and_wrong(targets))
    return float(wrong.value if normalize else wrong.part)


@describe_arguments(ANY_TASK)
def hamming_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The proportion of wrong cells in a multilabel matrix.

    With one label a row, it is the proportion of wrong rows.

    Args:
        {arguments}

    Returns:
        The loss, from 0 to 1.

    Example:
        >>> hamming_loss([[1, 0, 0, 1], [0, 1, 0, 0]], [[1, 0, 1, 1], [0, 1, 0, 0]])  # 1 of 8
        0.125
    """
    targets = read_targets(y_true, y_pred, sample_weight)
    if isinstance(targets, MultilabelTargets):
        counts = count_indicators(targets.truth, targets.pred, targets.weight).summed()
    else:
        counts = _right_and_wrong(targets)
    return float(label.error_rate(counts).value)


def _confusion_cells(targets: Targets, labels: ArrayLike | None = None) -> Cells:
    """The matrix of `labels`. As in scikit-learn, rows with any other label are left out."""
    if isinstance(targets, MultilabelTargets):
        raise ValueError("This metric takes one label a row, not a multilabel matrix.")
    cells = count_cells(targets.truth, targets.pred, len(targets.labels), targets.weight)
    if labels is not None:
        positions, size = targets.positions(read_classes(labels))
        new_codes = np.full(size, -1)
        new_codes[positions] = np.arange(len(positions))
        truth, pred = new_codes[cells.truth], new_codes[cells.pred]
        # Rows without weight occupy no cell, so only the rows can show that a label is absent.
        if not (truth >= 0).any() and not (new_codes[targets.truth] >= 0).any():
            raise ValueError("None of labels occurs in the truth. List at least one that does.")
        kept = (truth >= 0) & (pred >= 0)
        cells = Cells(len(positions), truth[kept], pred[kept], cells.mass[kept])
    if cells.size == 1:
        warn("Only one label occurs, so the matrix is 1 × 1. List every class in labels.")
    return cells


@describe_arguments(
    SINGLE_LABEL,
    labels=(
        "The classes of the matrix, in order. Rows with any other label, true or\n"
        "predicted, are left out. By default, all that occur, sorted."
    ),
    normalize=(
        '"true" divides each row of the matrix by its sum, "pred" each column,\n'
        'and "all" the whole. A sum of 0 gives zeros.'
    ),
)
def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Array:
    """The number of rows with each pair of true and predicted label.

    Args:
        {arguments}

    Returns:
        A square array with a row for each true class and a column for each predicted one. For
        labels 0 and 1 that is [[TN, FP], [FN, TP]]. It holds integers, unless it is
        normalized or the weights are floats.

    Raises:
        ValueError: The input is a multilabel matrix, or none of `labels` is in `y_true`.

    Example:
        >>> truth = ["dent", "dent", "ok", "ok", "rust"]
        >>> pred = ["dent", "ok", "ok", "ok", "dent"]
        >>> confusion_matrix(truth, pred).tolist()
        [[1, 1, 0], [0, 2, 0], [1, 0, 0]]
        >>> confusion_matrix(truth, pred, labels=["ok", "dent"], normalize="true").tolist()
        [[1.0, 0.0], [0.5, 0.5]]
    """
    check_option("normalize", normalize, ("true", "pred", "all", None))
    weight = None if sample_weight is None else as_array(sample_weight, "sample_weight")
    targets = read_targets(y_true, y_pred, weight)
    matrix = _confusion_cells(targets, labels).dense()
    if normalize is not None:
        totals = matrix.sum(axis=_NORMALIZED_AXIS[normalize], keepdims=True)
        proportions = np.zeros(matrix.shape)
        np.divide(matrix, totals, out=proportions, where=totals > 0)
        return proportions
    if weight is None or weight.dtype.kind not in "iub":
        return matrix
    if matrix.max() >= MOST_EXACT:
        raise ValueError("A cell's whole weights add up to 2**53 or more. Pass them as floats.")
    return matrix.astype(np.int64)


@describe_arguments(
    SINGLE_LABEL, adjusted="Whether to rescale it so that guessing gives 0 and no mistakes give 1."
)
def balanced_accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    adjusted: bool = False,
) -> float:
    """The mean recall of the classes that occur in the truth.

    Args:
        {arguments}

    Returns:
        The balanced accuracy, at most 1. Only an adjusted one can be negative.

    Raises:
        ValueError: The input is a multilabel matrix.

    Example:
        >>> truth = [0, 0, 0, 0, 1]
        >>> pred = [0, 0, 1, 1, 1]
        >>> balanced_accuracy_score(truth, pred)  # The recalls are 2/4 and 1/1.
        0.75
        >>> balanced_accuracy_score(truth, pred, adjusted=True)
        0.5
    """
    check_flag("adjusted", adjusted)
    targets = read_targets(y_true, y_pred, sample_weight)
    recalls = label.recall(_confusion_cells(targets).counts()).value
    present = recalls[~np.isnan(recalls)]
    if len(present) < len(recalls):
        warn("y_pred has classes that are not in y_true. They have no recall to average.")
    mean = present.sum() / len(present)
    chance = 1 / len(present) if adjusted else 0.0
    with np.errstate(divide="ignore", invalid="ignore"):  # With one class, chance is perfect.
        return float((mean - chance) / (1 - chance))


@describe_arguments(SINGLE_LABEL)
def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The Matthews correlation of truth and prediction, for any number of classes.

    Args:
        {arguments}

    Returns:
        The correlation, from -1 to 1. It is 0 where either column never varies.

    Raises:
        ValueError: The input is a multilabel matrix.

    Example:
        >>> truth = [1, 1, 1, 1, 0, 0, 0, 0]
        >>> pred = [1, 1, 1, 0, 1, 0, 0, 0]
        >>> matthews_corrcoef(truth, pred)  # (9 - 1) / 16
        0.5
    """
    targets = read_targets(y_true, y_pred, sample_weight)
    value = float(label.mcc(_confusion_cells(targets).counts()).value)
    return 0.0 if math.isnan(value) else value


@describe_arguments(
    SINGLE_LABEL,
    y1="The first rater's label for each row.",
    y2="The second rater's label for each row. Rows are paired by position.",
    labels=(
        "The classes, in the order that `weights` measures distances in. Rows with\n"
        "any other label are left out. By default, all that occur, sorted."
    ),
    weights=(
        "The cost of a disagreement: 1 for None, the distance between the two\n"
        'classes for "linear", and its square for "quadratic".'
    ),
    replace_undefined_by=(
        "What to return, with a warning, where kappa is 0/0 because\n"
        "at most one label is in use: NaN, or a number from -1 to 1."
    ),
)
def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Cohen's kappa: the agreement of two raters beyond what chance would give.

    Args:
        {arguments}

    Returns:
        Kappa, which is 1 for full agreement and 0 for that of chance.

    Raises:
        ValueError: The input is a multilabel matrix, or none of `labels` is in `y1`.

    Example:
        >>> first = ["pass", "pass", "fail", "fail"]
        >>> second = ["pass", "pass", "pass", "fail"]
        >>> cohen_kappa_score(first, second)  # They agree on 3/4, and chance gives 1/2.
        0.5
    """
    check_option("weights", weights, tuple(_KAPPAS))
    if not is_real(replace_undefined_by) or abs(replace_undefined_by) > 1:
        raise invalid("replace_undefined_by", replace_undefined_by, "NaN or a number from -1 to 1")
    targets = read_targets(y1, y2, sample_weight, "y1", "y2")
    counts = _confusion_cells(targets, labels).counts()
    value = float(_KAPPAS[weights](counts).value)
    if math.isnan(value):
        warn_undefined(
            f"Kappa is 0/0, as at most one label is in use. It is set to {replace_undefined_by}."
        )
        return replace_undefined_by
    return value


def _read_replacements(given: object) -> tuple[float, float]:
    """What to return for an undefined LR+ and an undefined LR-."""
    if isinstance(given, dict):
        plus, minus = given.get("LR+"), given.get("LR-")
        # These comparisons let NaN through.
        if not is_real(plus) or not is_real(minus) or plus < 1 or minus < 0 or minus > 1:
            raise ValueError(
                'replace_undefined_by needs "LR+" of 1 or more and "LR-" from 0 to 1, or NaN.'
            )
        return plus, minus
    if not is_real(given) or not (given == 1 or math.isnan(given)):
        raise invalid("replace_undefined_by", given, 'NaN, 1.0 or a dict with "LR+" and "LR-"')
    return float(given), float(given)


def _replaced(name: str, replacement: float) -> float:
    warn_undefined(f"{name} divides by zero. It is set to {replacement}; see replace_undefined_by.")
    return float(replacement)


@describe_arguments(
    SINGLE_LABEL,
    labels="The negative class, then the positive one. By default, in sorted order.",
    replace_undefined_by=(
        "What to return, with a warning, for LR+ without false\n"
        "positives and for LR- without true negatives: NaN, 1.0, or a dict with a value for\n"
        '"LR+" (1 or more) and one for "LR-" (0 to 1), either of which may be NaN.'
    ),
)
def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float | dict[str, float] = np.nan,
) -> tuple[float, float]:
    """The positive and negative likelihood ratios of a test with two outcomes.

    Args:
        {arguments}

    Returns:
        LR+, which is sensitivity / (1 - specificity), and LR-, which is (1 - sensitivity) /
        specificity.

    Raises:
        ValueError: There are not exactly two classes.

    Example:
        >>> truth = [1, 1, 0, 0, 0, 0]
        >>> pred = [1, 1, 1, 0, 0, 0]
        >>> class_likelihood_ratios(truth, pred)  # Sensitivity is 1 and specificity 3/4.
        (4.0, 0.0)
    """
    for_plus, for_minus = _read_replacements(replace_undefined_by)
    targets = read_targets(y_true, y_pred, sample_weight)
    cells = None
    if not isinstance(targets, MultilabelTargets) and len(targets.labels) <= 2:
        cells = _confusion_cells(targets, labels)
    if cells is None or cells.size != 2:
        raise ValueError(
            "Likelihood ratios are for exactly two classes. If one is absent, list both in labels."
        )
    counts = cells.counts().pick(1)
    if not counts.tp + counts.fn:
        warn_undefined("No row is actually positive, so neither likelihood ratio is defined.")
    plus = float(label.lr_positive(counts).value) if counts.fp else _replaced("LR+", for_plus)
    minus = float(label.lr_negative(counts).value) if counts.tn else _replaced("LR-", for_minus)
    return plus, minus
