"""Figures at every threshold."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from hantei.counts.blocks import Block, Mass
from hantei.counts.cells import Counts
from hantei.counts.scores import ScoreCounts, count_scores
from hantei.errors import InputError
from hantei.formulas import label
from hantei.inputs.arrays import Array, as_array
from hantei.inputs.labels import Coded, sorted_labels
from hantei.inputs.thresholds import is_positive
from hantei.inputs.vocabulary import known_pair
from hantei.metrics.conventions import check_flag, check_pos_label, invalid, warn, warn_undefined
from hantei.metrics.targets import one_column, read_labels_only, read_scores, read_weights
from hantei.parallel import each

#: Given the mass at each score and at the next, which scores are worth a point.
Keep: TypeAlias = Callable[[Array, Array, Array, Array], Array]


def _bends(pos: Array, neg: Array, next_pos: Array, next_neg: Array) -> Array:
    return (pos != next_pos) | (neg != next_neg)  # type: ignore[no-any-return]


def _moves_recall(pos: Array, _: Array, next_pos: Array, __: Array) -> Array:
    return (pos > 0) | (next_pos > 0)


def positive_rows(truth: Coded, pos_label: Any) -> Array:
    if pos_label is None:
        if not (set(truth.values) <= {0, 1} or set(truth.values) <= {-1, 1}):
            raise InputError("which-positive", labels=sorted_labels(truth))
        pos_label = 1
    elif pos_label not in truth.values and len(truth.values) > 1:
        raise InputError("unknown-positive", positive=pos_label, labels=sorted_labels(truth))
    return truth.equals(pos_label)


def ranking(
    scores: Array, positive: Array, weight: Array | None, signed: bool = True
) -> ScoreCounts:
    if weight is not None and not weight.all():
        scores, positive, weight = scores[weight > 0], positive[weight > 0], weight[weight > 0]
    return count_scores(scores, positive, weight, signed=signed)


def _read(
    y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any
) -> tuple[Coded, ScoreCounts]:
    truth = read_labels_only(y_true)
    scores = one_column(read_scores(y_score, "y_score", truth))
    positive = positive_rows(truth, check_pos_label(pos_label))
    return truth, ranking(
        scores.values, positive, read_weights(sample_weight, truth), scores.low < 0
    )


def _trace(
    counts: ScoreCounts,
    figures: Callable[[Counts, Array], tuple[Any, ...]],
    keep: Keep | None,
    start: tuple[Any, ...] = (),
) -> list[Array]:
    """The `figures` at each threshold that is kept, strictest first, after the values in `start`."""

    # A point is the last of its block until the next block says whether it is needed.
    def points(block: Block, above: Mass) -> tuple[tuple[Any, ...], tuple[Array, ...]]:
        table = block.table()
        pos, neg, at = table.pos, table.neg, slice(None)
        if keep is not None:
            kept = np.append(keep(pos[:-1], neg[:-1], pos[1:], neg[1:]), True)
            kept[0] |= above.pos + above.neg == 0 and keep is not _moves_recall_from_start
            at = kept.nonzero()[0]
        return figures(counts.counts_along(table, above, at), counts.as_given(table.scores[at])), (
            pos[[0, -1]],
            neg[[0, -1]],
        )

    parts, ends = zip(*counts.sweep(points), strict=True)
    sizes = [len(part[0]) for part in parts]
    for index in range(len(parts) - 1) if keep else ():
        (pos, neg), (next_pos, next_neg) = ends[index : index + 2]
        first = index == 0 and counts.blocks[0].size == 1 and keep is not _moves_recall_from_start
        sizes[index] -= not (first or keep(pos[1], neg[1], next_pos[0], next_neg[0]))

    def joined(column: int) -> Array:
        head = [np.array(start[column : column + 1], float)] if column < len(start) else []
        pieces = [*head, *(part[column][:size] for part, size in zip(parts, sizes, strict=True))]
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    return each(joined, range(len(parts[0])), sum(sizes))


def _moves_recall_from_start(*masses: Array) -> Array:
    """The same rule for a curve that has a point before the first score."""
    return _moves_recall(*masses)


def confusion_matrix_at_thresholds(
    y_true: Any, y_score: Any, *, pos_label: Any = None, sample_weight: Any = None
) -> tuple[Array, Array, Array, Array, Array]:
    """TN, FP, FN and TP at each distinct score, and those scores, highest first."""
    counts = _read(y_true, y_score, pos_label, sample_weight)[1]
    tn, fp, fn, tp, thresholds = _trace(counts, lambda c, at: (c.tn, c.fp, c.fn, c.tp, at), None)
    return tn, fp, fn, tp, thresholds


def roc_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """False and true positive rates and their thresholds, from (0, 0) at infinity to (1, 1)."""
    check_flag("drop_intermediate", drop_intermediate)
    counts = _read(y_true, y_score, pos_label, sample_weight)[1]
    pos, neg = counts.total[:2]
    for mass, kind, rate in ((neg, "negative", "false"), (pos, "positive", "true")):
        if not mass:
            warn_undefined(f"No row is actually {kind}, so the {rate} positive rate is NaN.")
    fpr, tpr, thresholds = _trace(
        counts,
        lambda c, at: (label.fpr(c).value, label.recall(c).value, at),
        _bends if drop_intermediate else None,
        (0 if neg else np.nan, 0 if pos else np.nan, np.inf),
    )
    return fpr, tpr, thresholds


def precision_recall_curve(
    y_true: Any,
    y_score: Any,
    *,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Precision and recall at rising thresholds, and a last point (1, 0) that has none."""
    check_flag("drop_intermediate", drop_intermediate)
    counts = _read(y_true, y_score, pos_label, sample_weight)[1]
    precision, recall, thresholds = _trace(
        counts,
        lambda c, at: (label.precision(c).value, label.recall(c).value, at),
        _moves_recall if drop_intermediate else None,
        (1, 0),
    )
    if not counts.total.pos:
        warn("No row is actually positive, so recall is set to 1 at every threshold.")
        recall[1:] = 1
    return precision[::-1], recall[::-1], thresholds[::-1]


def det_curve(
    y_true: Any,
    y_score: Any,
    pos_label: Any = None,
    sample_weight: Any = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """False positive and false negative rates at rising thresholds, between their two zeros."""
    check_flag("drop_intermediate", drop_intermediate)
    truth, counts = _read(y_true, y_score, pos_label, sample_weight)
    if len(truth.values) != 2 or not (counts.total.pos and counts.total.neg):
        raise ValueError("A DET curve needs rows of exactly two classes.")
    fpr, fnr, thresholds = _trace(
        counts,
        lambda c, at: (label.fpr(c).value, label.fnr(c).value, at),
        _moves_recall_from_start if drop_intermediate else None,
        (0, 1, np.inf),
    )
    between = slice(fpr.searchsorted(0, side="right") - 1, int((fnr == 0).argmax()) + 1)
    return fpr[between][::-1], fnr[between][::-1], thresholds[between][::-1]


def metric_at_thresholds(
    y_true: Any,
    y_score: Any,
    metric_func: Callable[..., Any],
    *,
    sample_weight: Any = None,
    metric_params: dict[str, Any] | None = None,
) -> tuple[Array, Array]:
    """`metric_func(y_true, y_pred)` at each distinct score, and those scores, highest first.

    The predictions are in the truth's own labels. The positive one is `pos_label` in
    `metric_params`, or else the greater.
    """
    if not callable(metric_func):
        raise invalid("metric_func", metric_func, "a function")
    truth = read_labels_only(y_true)
    scores = one_column(read_scores(y_score, "y_score", truth)).values
    weight, options = read_weights(sample_weight, truth), dict(metric_params or {})
    classes = sorted_labels(truth)
    if len(classes) == 1 and (pair := known_pair(classes)):
        classes = sorted(pair[:2])
    if len(classes) != 2:
        raise ValueError(f"Thresholds need two classes to predict, but y_true has {classes}.")
    answers = np.array(classes[::-1] if options.get("pos_label") == classes[0] else classes)

    rows = len(scores) - 1 - scores[::-1].argsort(kind="stable")[::-1]
    if weight is not None:
        rows = rows[weight[rows] > 0]
        options["sample_weight"] = weight[rows]
    actual, scores = as_array(y_true, "y_true")[rows], scores[rows]
    thresholds = np.unique(scores)[::-1]
    values = [
        metric_func(actual, answers.take(is_positive(scores, at).view(np.uint8)), **options)
        for at in thresholds
    ]
    return np.asarray(values), thresholds
