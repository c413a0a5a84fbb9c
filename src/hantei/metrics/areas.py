"""Areas under curves."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, TypeAlias, overload

import numpy as np

from hantei.arithmetic import dot, weighted_mean
from hantei.counts.histogram import histogram
from hantei.counts.ranking import Ranking
from hantei.counts.sorting import by_column
from hantei.docstrings import describe_arguments
from hantei.formulas import ranking
from hantei.formulas.ranking_metric import entry_of
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.columns import check_lengths
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.numbers import Numbers, read_numbers
from hantei.inputs.task import largest_sum_error
from hantei.metrics.arguments import AREA
from hantei.metrics.conventions import (
    check_option,
    check_pos_label,
    check_range,
    warn,
    warn_undefined,
)
from hantei.metrics.curves import positive_rows, score_counts
from hantei.metrics.targets import (
    Indicator,
    check_same_shape,
    check_sorted,
    class_count,
    column_codes,
    greatest_label,
    one_column,
    one_score_many_classes,
    read_scores,
    read_target,
    read_weights,
)
from hantei.parallel import each, threaded_work

Area: TypeAlias = Callable[[Ranking], float]
AreaAverage: TypeAlias = Literal["macro", "micro", "weighted", "samples"]
MultiClass: TypeAlias = Literal["raise", "ovr", "ovo"]
_AVERAGES = ("macro", "micro", "weighted", "samples", None)


@describe_arguments(
    {},
    x="The points' horizontal coordinates, in rising or falling order.",
    y="The points' vertical coordinates.",
)
def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under any curve, by the trapezoidal rule.

    Args:
        {arguments}

    Returns:
        The area. Its sign does not depend on whether `x` rises or falls.

    Raises:
        ValueError: There are fewer than two points, or `x` both rises and falls.

    Example:
        >>> auc([0, 1, 3], [0, 2, 2])  # A triangle of 1 and a rectangle of 4.
        5.0
    """
    xs = one_column(read_numbers(x, "x"))
    ys = one_column(read_numbers(y, "y"))
    check_lengths(xs, ys)
    if xs.rows < 2:
        raise ValueError("An area needs at least 2 points.")
    widths = np.subtract(xs.values[1:], xs.values[:-1], dtype=float)
    falls = (widths < 0).any()
    if falls and not (widths <= 0).all():
        raise ValueError("x both rises and falls. Sort the points by x.")
    summed_heights = np.add(ys.values[1:], ys.values[:-1], dtype=float)
    area = 0.5 * dot(widths, summed_heights)
    return -area if falls else area


def _areas(
    area: Area,
    positives_of: Callable[[int], Array],
    scores: Numbers,
    weight: Array | None,
    average: AreaAverage | None,
) -> tuple[Array, Array]:
    """The areas that `average` takes the mean of, and the weight of each in that mean."""
    rows, width = scores.values.shape
    signed = scores.low < 0
    if average == "samples":
        indicator = np.array([positives_of(column) for column in range(width)]).T
        by_row = [
            area(score_counts(row_scores, row_positives, None, signed))
            for row_scores, row_positives in zip(scores.values, indicator, strict=True)
        ]
        return np.array(by_row), np.ones(rows) if weight is None else weight

    columns = by_column(scores.values)
    if average == "micro":
        positive = np.concatenate([positives_of(column) for column in range(width)])
        cell_weight = None if weight is None else np.tile(weight, width)
        pooled = score_counts(columns.ravel(), positive, cell_weight, signed)
        return np.array([area(pooled)]), np.ones(1)

    def area_and_support(column: int) -> tuple[float, float]:
        counts = score_counts(columns[column], positives_of(column), weight, signed)
        return area(counts), counts.total.pos

    areas, support = np.array(each(area_and_support, range(width), threaded_work(rows, width))).T
    return areas, support if average == "weighted" else np.ones(width)


def _positives_by_column(
    truth: Categorical | Indicator, scores: Numbers, labels: ArrayLike | None = None
) -> Callable[[int], Array]:
    """A function from a column of scores to the rows that are positive for it."""
    if isinstance(truth, Indicator):
        check_same_shape(truth, scores)
        columns = by_column(truth.dense())
        return lambda column: columns[column]
    if scores.values.ndim != 2:
        raise one_score_many_classes(truth)
    codes = column_codes(truth, labels, scores.values.shape[1])
    return lambda column: codes == column


def _roc_area(counts: Ranking) -> float:
    return entry_of(ranking.roc_auc).of_ranking_once(counts)


def _partial_area(max_fpr: float, counts: Ranking) -> float:
    area = entry_of(ranking.standardized_auc_specificity)
    return area.with_parameter(1 - max_fpr).of_ranking_once(counts)


def _average_precision(counts: Ranking) -> float:
    return entry_of(ranking.average_precision).of_ranking_once(counts)


# With two classes, average=None still gives a float. Here and for average precision that case is
# typed as Any, since `Array | float` would make every caller narrow the result.
@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage = ...,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: MultiClass = ...,
    labels: ArrayLike | None = ...,
    pos_label: Label | None = ...,
) -> float: ...
@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: MultiClass = ...,
    labels: ArrayLike | None = ...,
    pos_label: Label | None = ...,
) -> Array | Any: ...
@describe_arguments(
    AREA,
    y_score=(
        "For two classes, one column that is higher for the positive class. For\n"
        "more, a column of probabilities for each class, in sorted order. For a multilabel\n"
        "task, scores in the shape of `y_true`."
    ),
    max_fpr=(
        "Gives the partial area up to this false positive rate, standardized so\n"
        "that chance is 0.5 and the best is 1 (McClish 1989). It is above 0 and at most 1."
    ),
    multi_class=(
        'For more than two classes: "ovr" measures each against the rest, and\n'
        '"ovo" each pair (Hand and Till 2001), which "weighted" weights by its rows.\n'
        '"raise" refuses to choose.'
    ),
    labels=(
        "In a multiclass task, the class of each column, in sorted order. It is\n"
        "needed where `y_true` lacks a class."
    ),
    pos_label=(
        "The positive one of two classes. By default it is the greater label,\n"
        'which for "OK" and "NG" is "OK". scikit-learn lacks this argument.'
    ),
)
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: MultiClass = "raise",
    labels: ArrayLike | None = None,
    pos_label: Label | None = None,
) -> float | Array:
    """The area under the ROC curve.

    It is the probability that a positive row scores above a negative one. A tie counts half.

    Args:
        {arguments}

    Returns:
        The area, from 0 to 1, or with average=None and several columns an array of them. An
        area is NaN, with a warning, where it lacks positives or negatives.

    Raises:
        ValueError: The options do not suit the task, or multiclass scores do not sum to 1. A
            multiclass task takes neither `max_fpr` nor average="samples", and "ovo" takes
            neither `sample_weight` nor average="micro".
        NotImplementedError: "ovo" is asked for with average=None.

    Example:
        >>> truth = ["NG", "OK", "NG", "OK", "OK", "OK"]
        >>> score = [0.9, 0.7, 0.6, 0.3, 0.2, 0.1]
        >>> roc_auc_score(truth, score, pos_label="NG")  # 7 of the 8 pairs are in order.
        0.875
    """
    check_option("average", average, _AVERAGES)
    check_option("multi_class", multi_class, ("raise", "ovr", "ovo"))
    area: Area = _roc_area
    if max_fpr is not None:
        check_range("max_fpr", max_fpr, math.ulp(0), 1)
        if max_fpr != 1:
            area = functools.partial(_partial_area, max_fpr)
    truth = read_target(y_true, "y_true")
    scores = read_scores(y_score, "y_score", truth)
    weight = None if sample_weight is None else read_weights(sample_weight, truth)

    value: float | Array
    if isinstance(truth, Categorical) and len(truth.values) <= 2 and class_count(scores) == 2:
        pos_label = greatest_label(truth) if pos_label is None else check_pos_label(pos_label)
        column = one_column(scores).values
        value = area(score_counts(column, positive_rows(truth, pos_label), weight, scores.low < 0))
        undefined = math.isnan(value)
    else:
        if pos_label is not None:
            raise ValueError("pos_label is for two classes and one column of scores.")
        if isinstance(truth, Categorical):
            is_partial = area is not _roc_area
            _check_multiclass(scores, average, multi_class, labels, is_partial, weight)
            if multi_class == "ovo":
                return _one_vs_one(truth, scores, labels, average)
        positives_of = _positives_by_column(truth, scores, labels)
        areas, area_weights = _areas(area, positives_of, scores, weight, average)
        if not area_weights.any():
            return 0
        undefined = bool(np.isnan(areas).any())
        value = areas if average is None else float(weighted_mean(areas, area_weights))
    if undefined:
        warn_undefined("ROC AUC needs both positive and negative rows. Without them it is NaN.")
    return value


def _check_multiclass(
    scores: Numbers,
    average: AreaAverage | None,
    multi_class: MultiClass,
    labels: ArrayLike | None,
    is_partial: bool,
    weight: Array | None,
) -> None:
    if is_partial:
        raise ValueError("max_fpr is for two classes. Leave it out for more.")
    if multi_class == "raise":
        raise ValueError('With more than two classes, choose multi_class="ovr" or "ovo".')
    if scores.values.ndim != 2 or largest_sum_error(scores.values) > 1e-5 + 1e-8:
        raise ValueError("y_score needs a column for each class, and rows that sum to 1.")
    if average == "samples" or (average == "micro" and multi_class == "ovo"):
        raise ValueError(f"average={average!r} does not go with multi_class={multi_class!r}.")
    if multi_class == "ovo" and average is None:
        raise NotImplementedError(
            'One-vs-one AUC has no figure for each class. Choose "macro" or "weighted".'
        )
    if multi_class == "ovo" and weight is not None:
        raise ValueError("One-vs-one AUC takes no sample_weight here. hantei.evaluate does.")
    check_sorted(labels)


def _one_vs_one(
    truth: Categorical, scores: Numbers, labels: ArrayLike | None, average: AreaAverage | None
) -> float:
    """One sort of each column serves all its pairs, if each other class has its pair's weight."""
    columns = by_column(scores.values)
    codes = column_codes(truth, labels, len(columns))
    support = histogram(codes, len(columns))
    occurs = support > 0

    def area_and_weight(column: int) -> tuple[float, float]:
        if average == "weighted":
            pair_weights = np.where(occurs, support + support[column], 0)
        else:
            pair_weights = occurs.astype(float)
        row_weights = (pair_weights / np.maximum(support, 1))[codes]
        area = _roc_area(score_counts(columns[column], codes == column, row_weights))
        return area, pair_weights.sum() - pair_weights[column]

    present = occurs.nonzero()[0].tolist()
    work = threaded_work(len(codes), len(columns))
    areas, area_weights = np.array(each(area_and_weight, present, work)).T
    return float(weighted_mean(areas, area_weights))


@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage = ...,
    pos_label: Label = ...,
    sample_weight: ArrayLike | None = ...,
) -> float: ...
@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    pos_label: Label = ...,
    sample_weight: ArrayLike | None = ...,
) -> Array | Any: ...
@describe_arguments(
    AREA,
    y_score=(
        "For two classes, one column that is higher for the positive class. For\n"
        "more, a column for each class, in sorted order. For a multilabel task, scores in\n"
        "the shape of `y_true`."
    ),
    pos_label="The positive one of two classes.",
)
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
) -> float | Array:
    """The mean, over the positive rows, of the precision with that row's score as the threshold.

    This is the area under the precision-recall curve by steps, without interpolation.

    Args:
        {arguments}

    Returns:
        The average precision, from 0 to 1, or with average=None and several columns an array
        of them. Without positives it is 0, with a warning.

    Raises:
        ValueError: `pos_label` is neither of two classes, or is not 1 in any other task.

    Example:
        >>> average_precision_score([1, 0, 0, 1], [0.9, 0.7, 0.6, 0.2])  # (1/1 + 2/4) / 2
        0.75
    """
    check_option("average", average, _AVERAGES)
    truth = read_target(y_true, "y_true")
    scores = read_scores(y_score, "y_score", truth)
    weight = None if sample_weight is None else read_weights(sample_weight, truth)

    value: float | Array
    if isinstance(truth, Categorical) and len(truth.values) <= 2:
        if type(pos_label) is not int:  # The default is spared the check, which takes time.
            pos_label = check_pos_label(pos_label)
        positive = positive_rows(truth, pos_label)
        counts = score_counts(one_column(scores).values, positive, weight, scores.low < 0)
        area = _average_precision(counts)
        undefined = math.isnan(area)
        value = 0.0 if undefined else area
    else:
        if pos_label != 1:
            raise ValueError("pos_label is for two classes. With more, leave it at 1.")
        positives_of = _positives_by_column(truth, scores)
        areas, area_weights = _areas(_average_precision, positives_of, scores, weight, average)
        if not area_weights.any():
            return 0
        undefined = bool(np.isnan(areas).any())
        areas = np.nan_to_num(areas)
        value = areas if average is None else float(weighted_mean(areas, area_weights))
    if undefined:
        warn("No row is actually positive, so average precision is set to 0.")
    return value
