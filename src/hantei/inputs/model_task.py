"""What one model's columns add to the task: whose score is whose, and how it decides."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.binding import (
    bound_by_name,
    bound_like,
    refuse_two_markers,
    with_scored_classes,
)
from hantei.inputs.class_names import with_names
from hantei.inputs.columns import Columns, Target
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.numbers import Numbers
from hantei.inputs.own_options import by_label
from hantei.inputs.settings import Settings
from hantei.inputs.task import BinaryTask, MulticlassTask, Task, sums_to_one
from hantei.inputs.thresholds import as_bfloat16, as_written
from hantei.inputs.vocabulary import match_classes

# With fewer rows than this, an odd set of labels may be chance rather than a wrong column.
FEWEST_ROWS_TO_INFER = 20


def task_of_model(shared: Task, columns: Columns, model: str, settings: Settings) -> Task:
    truth = columns.truth
    pred = columns.preds.get(model)
    score = columns.scores.get(model)
    task = replace(shared, lower_is_positive=bool(settings.lower_is_positive))
    if settings.prevalence is not None and not task.has_positive:
        raise InputError("prevalence-needs-positive")
    if pred is not None and not task.is_single_label:
        task = replace(task, pred_columns=_label_columns(pred, truth, task, settings))
    if score is None:
        if settings.has_threshold:
            raise InputError("threshold-without-scores")
        if settings.logits and not columns.scores:
            raise InputError("logits-without-scores")
        return task
    task = replace(task, has_scores=True, has_logits=settings.logits)

    if isinstance(truth, Numbers) or not task.is_single_label:
        task = replace(task, score_columns=_label_columns(score, truth, task, settings))
    elif score.values.ndim == 2 and task.has_kinds:
        task = replace(task, score_columns=_negative_column(score, task, columns, settings))
    elif score.values.ndim == 2:
        task = replace(task, score_columns=_class_columns(score, task, settings))
        if score.values.shape[1] == 2 and (settings.logits or not _sum_to_one(score)):
            task = replace(task, ranks_by_difference=True)
    elif not isinstance(task, BinaryTask):
        raise _one_score_for_many_classes(task, truth, pred)
    elif (
        task.has_kinds
        and score_owner(score, [task.labels[0]]) is not None
        and not task.lower_is_positive
    ):
        raise InputError("score-of-good", name=score.name, owner=task.labels[0])
    elif _is_numbered_as_negative(score, task):
        task = replace(task, numbered_as_negative=score.name)
    is_plain = not (task.lower_is_positive or task.ranks_by_difference)
    task = replace(task, has_unit_scores=settings.logits or (score.are_probabilities and is_plain))
    if settings.logits and score.are_probabilities and score.low < score.high:
        is_per_class = task.score_columns is not None and task.is_single_label
        is_doubtful = _sum_to_one(score) if is_per_class else score.rows >= FEWEST_ROWS_TO_INFER
        task = replace(task, has_doubtful_logits=is_doubtful)
    if isinstance(threshold := settings.threshold, Mapping):
        return _with_label_thresholds(task, score, threshold, settings)
    if settings.review_from is not None:
        return _with_review(task, score, settings.review_from, threshold)
    return _with_decision_rule(task, score, pred is not None, threshold)


def _with_label_thresholds(
    task: Task, score: Numbers, given: Mapping[Label, float], settings: Settings
) -> Task:
    if task.is_single_label or settings.review_from is not None:
        raise InputError("threshold", value=given)
    default = _with_decision_rule(task, score, False, None).threshold
    thresholds = by_label(given, with_names(task, settings).labels, default)
    plain = (_with_decision_rule(task, score, False, own).threshold for own in thresholds)
    return replace(
        task, predicted_by="threshold", thresholds=tuple(t for t in plain if t is not None)
    )


def _with_review(task: Task, score: Numbers, review_from: float, threshold: float | None) -> Task:
    if not task.has_positive:
        raise InputError("threshold-needs-positive")
    lower = _with_decision_rule(task, score, False, review_from).threshold
    task = _with_decision_rule(task, score, False, threshold)
    if task.threshold is None or lower is None:
        raise InputError("review-needs-threshold")
    if lower != task.threshold and (lower > task.threshold) != task.lower_is_positive:
        raise InputError("review-order", review_from=lower, threshold=task.threshold)
    return replace(task, review_from=lower)


def _negative_column(
    score: Numbers, task: Task, columns: Columns, settings: Settings
) -> tuple[int]:
    """Where there is a column for each kind, the positive class has what this one leaves."""
    if not (settings.logits or _sum_to_one(score)):
        raise InputError("needs-probabilities", metric="neg_label")
    found = {*columns.truth.values, *settings.names_by_number}
    labels = settings.labels or with_scored_classes(sorted(found), score)
    if (width := score.values.shape[1]) != len(labels) or task.labels[0] not in labels:
        raise InputError(
            "score-width", name=score.name, columns=width, labels=labels, classes=len(labels)
        )
    return ((bound_by_name(score, labels) or range(width))[labels.index(task.labels[0])],)


def _sum_to_one(score: Numbers) -> bool:
    return score.are_probabilities and sums_to_one(score.values)


def _is_numbered_as_negative(score: Numbers, task: BinaryTask) -> bool:
    if task.positive_from != "convention" or task.lower_is_positive:
        return False
    return match_classes(score.headers or [""], task.labels) == [task.labels[0]]


def _one_score_for_many_classes(task: Task, truth: Categorical, pred: Target | None) -> InputError:
    classes = len(task.labels)
    code = "identifiers" if classes == truth.rows >= 10 else "one-score-many-classes"
    name = truth.name
    if pred is not None and len(truth.values) <= 2 < len(pred.values):
        name = pred.name
    return InputError(code, name=name, labels=task.labels, classes=classes)


def _with_decision_rule(
    task: Task, score: Numbers, has_pred: bool, threshold: float | None
) -> Task:
    """Settle where the predictions of a model with scores come from."""
    if isinstance(task, MulticlassTask):
        if threshold is not None:
            raise InputError("threshold-needs-positive")
        return replace(task, predicted_by="labels" if has_pred else "highest")
    if threshold is not None:
        if task.has_logits and not 0 <= threshold <= 1 + 1e-15:
            raise InputError("threshold-of-logits", value=threshold)
        plain = float(threshold) if task.has_logits else _plain_threshold(threshold, score)
        return task.at_threshold(plain)
    if has_pred:
        return task
    if task.ranks_by_difference:
        # Of two equal scores the first class is the highest, as it is among more.
        return replace(task, predicted_by="highest")
    return (
        task.at_threshold(0.5)
        if score.are_probabilities or task.has_logits
        else replace(task, predicted_by=None)
    )


def _plain_threshold(threshold: float | np.generic, score: Numbers) -> float:
    """A Python number. A whole one stays whole, as it may be beyond what a float holds."""
    if score.is_bfloat16:
        return as_bfloat16(float(threshold))
    if isinstance(threshold, np.generic):
        is_like_scores = threshold.dtype == score.values.dtype
        number: float = as_written(threshold) if is_like_scores else threshold.item()
        return number
    return threshold if isinstance(threshold, int) else float(threshold)


def _class_columns(score: Numbers, task: Task, settings: Settings) -> tuple[int, ...]:
    # With one class against the rest, the columns still belong to the classes as they were.
    rest = [label for label, same in task.synonyms.items() if same == task.labels[0]]
    classes = [task.positive, *rest] if task.has_positive and len(rest) > 1 else task.labels
    labels = settings.labels or sorted(classes)
    width = score.values.shape[1]
    order = bound_by_name(score, labels, task.synonyms)
    if order is None and width == len(labels) == 2 and not settings.labels:
        refuse_two_markers(score, labels)
    if width != len(labels):
        raise InputError(
            "score-width", name=score.name, columns=width, labels=labels, classes=len(labels)
        )
    position = dict(zip(labels, order or range(width), strict=True))
    return tuple(position[task.labels[k]] for k in task.focus_classes)


def score_owner(score: Numbers, labels: list[Label]) -> Label | None:
    """The class that a lone column is named after. In `score_0`, the 0 may number a model."""
    header = score.headers[0] if score.headers else ""
    (owner,) = match_classes([header], labels)
    numbered = not isinstance(owner, str) and "prob" not in str(header).lower()
    return None if numbered or len(str(header)) == 1 else owner


def _label_columns(
    matrix: Target, truth: Target, task: Task, settings: Settings
) -> tuple[int, ...] | None:
    """For each label of a multilabel task, its column in a matrix of predictions or scores."""
    if isinstance(truth, Numbers):
        return bound_like(matrix, truth, settings.labels)
    if isinstance(matrix, Categorical):
        return None
    width = matrix.values[0].size
    if matrix.values.ndim == 1 or width != len(task.labels):
        fields = {"columns": width, "labels": task.labels, "classes": len(task.labels)}
        raise InputError("score-width", row=None, name=matrix.name, **fields)
    return bound_by_name(matrix, task.labels) or tuple(range(width))
