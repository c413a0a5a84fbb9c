"""Metrics of how a row's own class scores against its other classes."""

import math
from typing import Any

import numpy as np

from hantei.formulas.margins import hinge, places_above
from hantei.inputs.arrays import Array
from hantei.inputs.labels import sorted_labels
from hantei.metrics.conventions import check_flag, check_range, warn_undefined
from hantei.metrics.probabilities import weighted_total
from hantei.metrics.targets import (
    check_sorted,
    codes_in,
    one_column,
    read_classes,
    read_labels_only,
    read_scores,
    read_weights,
    score_classes,
)


def hinge_loss(
    y_true: Any, pred_decision: Any, *, labels: Any = None, sample_weight: Any = None
) -> float:
    """The mean of how far each row's margin falls short of 1."""
    truth = read_labels_only(y_true)
    scores = read_scores(pred_decision, "pred_decision", truth)
    classes = sorted_labels(truth) if labels is None else sorted(read_classes(labels))
    if len(classes) > 2:
        codes = score_classes(truth, labels, *scores.values.shape[1:] or [1])[1]
    else:
        one_column(scores)
        codes = (
            truth.equals(1)
            if len(classes) == 1 == len(truth.values)
            else codes_in(truth, classes).view(bool)
        )
    values = scores.values
    total, rows = weighted_total(
        lambda s: hinge(codes[s], values[s]), values.shape, read_weights(sample_weight, truth)
    )
    return total / rows


def top_k_accuracy_score(
    y_true: Any,
    y_score: Any,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
) -> float:
    """The share, or the number, of rows whose class is among the `k` highest scores."""
    check_range("k", k, 1, math.inf, whole=True)
    check_flag("normalize", normalize)
    check_sorted(labels)
    truth = read_labels_only(y_true)
    scores = read_scores(y_score, "y_score", truth)
    values = scores.values
    classes, codes = score_classes(truth, labels, *values.shape[1:] or [2])
    if len(classes) == 2:
        one_column(scores)
    if k >= len(classes):
        warn_undefined(f"With k={k} and {len(classes)} classes, every row counts as right.")

    def hits(span: slice) -> Array:
        if values.ndim == 2:
            return places_above(codes[span], values[span]) < k
        called = values[span] > (0.5 if scores.are_probabilities else 0)
        return np.logical_or(called == codes[span], k > 1)  # type: ignore[no-any-return]

    total, rows = weighted_total(hits, values.shape, read_weights(sample_weight, truth))
    return total / rows if normalize else total
