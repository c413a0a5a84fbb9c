"""Infer the task from the columns: its kind, its classes, and whose score is whose."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.binding import (
    bound_by_name,
    bound_like,
    marked_labels,
    refuse_two_markers,
    with_scored_classes,
)
from hantei.inputs.class_names import with_names
from hantei.inputs.columns import Columns, Target
from hantei.inputs.good_against_rest import against_negative, with_hint_of_kinds
from hantei.inputs.labels import Categorical, Label, sorted_labels
from hantei.inputs.numbers import Numbers
from hantei.inputs.own_options import by_label, for_model
from hantei.inputs.settings import Settings
from hantei.inputs.tags import has_tags, tag_labels
from hantei.inputs.task import BinaryTask, MulticlassTask, MultilabelTask, Task, sums_to_one
from hantei.inputs.thresholds import as_bfloat16, as_written
from hantei.inputs.undecided import decided_rows, undecided_answers
from hantei.inputs.vocabulary import is_of_inspection, known_pair, match_classes, spellings
from hantei.language import AllBut

MOST_CLASSES = 100_000
# With fewer rows than this, an odd set of labels may be chance rather than a wrong column.
FEWEST_ROWS_TO_INFER = 20


def infer_tasks(columns: Columns, settings: Settings) -> dict[str, Task]:
    """A task for each model. All have the same classes."""
    try:
        tasks = _tasks(columns, settings)
    except InputError as error:
        raise with_hint_of_kinds(error, columns.truth) from None
    return {
        model: _with_terms(with_names(task, settings), settings) for model, task in tasks.items()
    }


def _with_terms(task: Task, settings: Settings) -> Task:
    passes = [task.labels[0], *(task.synonyms if task.has_kinds else ())]
    is_of_parts = task.has_positive and any(is_of_inspection(p, task.positive) for p in passes)
    return replace(task, terms=settings.terms or ("inspection" if is_of_parts else "ml"))


def _tasks(columns: Columns, settings: Settings) -> dict[str, Task]:
    truth = columns.truth
    if not truth.rows:
        raise InputError("all-ignored" if columns.ignored else "no-rows")
    if isinstance(truth, Numbers) or has_tags(truth):
        shared = _multilabel(truth, columns, settings)
    else:
        shared = _single_label(truth, columns, settings)
    ignored = tuple(k for k, label in enumerate(shared.labels) if label in (settings.ignore or ()))
    shared = replace(shared, ignored_classes=ignored, is_elementwise=columns.is_elementwise)
    if settings.review_from is not None:
        shared = replace(shared, has_undecided=True)
    models, is_multilabel = columns.models, not shared.is_single_label
    return {
        model: _for_model(
            shared, columns, model, for_model(settings, model, models, is_multilabel=is_multilabel)
        )
        for model in models
    }


def _multilabel(truth: Target, columns: Columns, settings: Settings) -> Task:
    if settings.pos_label not in (None, 1) or settings.neg_label is not None:
        raise InputError("positive-in-multilabel")
    if settings.abstain:
        raise InputError("abstain-in-multilabel")
    if isinstance(truth, Numbers):
        labels, order = marked_labels(truth, settings.labels)
        return MultilabelTask(labels=labels, truth_columns=order)
    coded = [target for target in columns.targets() if isinstance(target, Categorical)]
    tags = tag_labels(coded, settings.labels or list(settings.names_by_number) or None)
    for score in () if settings.labels else columns.scores.values():
        tags = with_scored_classes(tags, score)
    return MultilabelTask(labels=tuple(tags))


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


def _single_label(truth: Categorical, columns: Columns, settings: Settings) -> Task:
    preds = []
    for pred in columns.preds.values():
        if isinstance(pred, Numbers):
            raise InputError("matrix-as-labels", name=pred.name, columns=pred.values.shape[1])
        preds.append(pred)
    if settings.abstain and not preds:
        raise InputError("abstain-without-predictions")
    by_model = [undecided_answers(truth.values, pred.values, settings) for pred in preds]
    preds = list(map(decided_rows, preds, by_model))
    undecided = frozenset().union(*by_model)
    task = _classes(truth, [pred for pred in preds if pred.rows], columns, settings)
    return replace(task, undecided=undecided, has_undecided=bool(undecided or settings.abstain))


def _classes(
    truth: Categorical, preds: list[Categorical], columns: Columns, settings: Settings
) -> Task:
    """`preds` hold only the answers that decide."""
    _refuse_identifiers(truth, preds)
    for pred in preds if -100 in (settings.ignore or ()) else ():
        if -100 in pred.values:
            raise InputError("padding-in-predictions", name=pred.name)
    if settings.neg_label is not None:
        _refuse_padding(
            truth, preds, truth.values, set(settings.labels or settings.names_by_number)
        )
        return against_negative(truth, preds, settings)
    synonyms = {
        word: same for pred in preds for word, same in synonyms_between(truth, pred).items()
    }
    preds = [pred._replace(values=[synonyms.get(v, v) for v in pred.values]) for pred in preds]
    named = settings.names_by_number.keys() - set(settings.ignore or ())
    if settings.labels is None and set(truth.values) == {0, 255} and not columns.scores:
        _refuse_padding(truth, preds, [], {*named, settings.pos_label})
    labels = _declared(truth, preds, settings.labels) or _observed(truth, preds, columns)
    labels = [int(label) if isinstance(label, float) else label for label in labels]
    if settings.labels is None:
        if named:
            labels += sorted(named - set(labels))
            labels = sorted(labels) if all(isinstance(v, int) for v in labels) else labels
        for score in columns.scores.values():
            labels = with_scored_classes(labels, score)
        _refuse_padding(truth, preds, labels, {*named, settings.pos_label})
    given = synonyms.get(settings.pos_label, settings.pos_label)

    if len(labels) > 2 and settings.task == "binary" and given is not None:
        _check_positive(given, labels)
        if settings.labels is None and settings.threshold is None:
            _refuse_other_answers(truth, preds, given)
        rest = AllBut(given)
        synonyms |= {label: rest for label in labels if label != given}
        return BinaryTask(labels=(rest, given), synonyms=synonyms, is_one_vs_rest=True)
    if len(labels) > 2 or settings.task == "multiclass":
        if given is not None or settings.task == "binary":
            raise InputError("not-binary", labels=labels, classes=len(labels))
        is_declared = bool(settings.labels or truth.order)
        by_value = None if is_declared else _in_order_of_value(labels)
        return MulticlassTask(
            labels=tuple(by_value or labels),
            synonyms=synonyms,
            has_listed_labels=bool(settings.labels or settings.class_names),
            is_ordered=is_declared or by_value is not None or len(labels) <= 2,
            scale=_scale_of(by_value or labels),
        )
    return replace(_two_classes(labels, given, columns, settings), synonyms=synonyms)


def _in_order_of_value(labels: list[Label]) -> list[Label] | None:
    """None unless they are numbers, which may be written as text. Words have no order."""
    try:
        values = [float(label) for label in labels]
    except (TypeError, ValueError):
        return None
    if len(set(values)) < len(values) or not all(map(math.isfinite, values)):
        return labels if all(isinstance(label, int) for label in labels) else None
    return sorted(labels, key=float)


def _scale_of(labels: list[Label]) -> Array | None:
    """The classes as numbers, if they are such and are in rising or falling order."""
    by_value = _in_order_of_value(labels)
    if by_value is None or labels not in (by_value, by_value[::-1]):
        return None
    scale = np.array(labels, float)
    return scale if labels == by_value else -scale


def _refuse_padding(
    truth: Categorical, preds: list[Categorical], labels: list[Label], named: set[Label]
) -> None:
    """The values that PyTorch and segmentation masks give to rows that are to be ignored."""
    for code in {-100, 255}.intersection(truth.values) - named:
        is_predicted = any(code in pred.values for pred in preds)
        if not is_predicted and not {code - 1, code + 1}.intersection(labels):
            is_mask = set(truth.values) == {0, 255}
            raise InputError(
                "padding-or-foreground" if is_mask else "padding-label",
                row=truth.first_row(code),
                name=truth.name,
                value=code,
            )


def _refuse_other_answers(truth: Categorical, preds: list[Categorical], positive: Label) -> None:
    """Against the rest, an answer such as "unsure" would be right on every negative row."""
    for pred in preds:
        for value in pred.values:
            if value != positive and value not in truth.values:
                raise InputError(
                    "answer-is-no-class", row=pred.first_row(value), name=pred.name, value=value
                )


def refuse_too_many(column: Categorical) -> None:
    if len(column.values) > MOST_CLASSES:
        raise InputError("too-many-classes", name=column.name, most=MOST_CLASSES)


def _refuse_identifiers(truth: Categorical, preds: list[Categorical]) -> None:
    for column in (truth, *preds):
        refuse_too_many(column)
    for pred in preds:
        few, many = sorted((truth, pred), key=lambda column: len(column.values))
        if len(few.values) > 2 or len(many.values) < FEWEST_ROWS_TO_INFER / 2:
            continue
        # A model may well give one answer for many classes, but not for as many as there are rows.
        if many is pred and len(few.values) == 2 and not isinstance(many.values[0], str):
            value = next(value for value in many.values if value not in few.values)
            raise InputError(
                "scores-as-labels", row=many.first_row(value), name=many.name, value=value
            )
        if len(many.values) == many.rows and not set(few.values) <= set(many.values):
            raise InputError("identifiers", name=many.name, classes=len(many.values))


def synonyms_between(truth: Categorical, pred: Categorical) -> dict[Label, Label]:
    """Match two vocabularies that say the same thing, such as OK/NG and 良品/不良品."""
    ours, theirs = known_pair(truth.values), known_pair(pred.values)
    if not ours or not theirs or ours.family != theirs.family:
        return {}
    if known_pair({*truth.values, *pred.values}):
        return {}
    pairs = {theirs.positive: ours.positive, theirs.negative: ours.negative}
    return {word: same for word, same in pairs.items() if word != same}


def _declared(
    truth: Categorical, preds: list[Categorical], labels: Sequence[Label] | None
) -> list[Label]:
    labels = labels or truth.order
    if labels is None:
        return []
    known = set(labels)
    for column in (truth, *preds):
        if unknown := [value for value in column.values if value not in known]:
            row = min(map(column.first_row, unknown[:8]))
            value = column.values[column.codes[row]]
            raise InputError(
                "unlisted-label", row=row, name=column.name, value=value, labels=labels
            )
    return list(labels)


def _observed(truth: Categorical, preds: list[Categorical], columns: Columns) -> list[Label]:
    labels = sorted_labels(truth, *preds)
    actual = set(truth.values)
    rows = truth.rows if columns.count is None else columns.count.values.sum()
    for pred in preds:
        called = set(pred.values)
        if len(actual | called) <= 2 and (len(actual) + len(called) > 2 or known_pair(labels)):
            continue
        verdicts = known_pair(called) if len(called) == 2 else None
        is_of_kinds = (
            len(actual) > 2
            and verdicts is not None
            and verdicts.family == "fault"
            and actual & called == {verdicts.negative}
        )
        two_each = len(actual) == len(called) == 2 and actual != called
        is_evident = rows >= FEWEST_ROWS_TO_INFER or (known_pair(actual) and known_pair(called))
        if is_of_kinds or (two_each and is_evident) or (not actual & called and len(labels) > 2):
            raise InputError(
                "unrelated-labels",
                first=truth.name,
                one=sorted(actual),
                second=pred.name,
                other=sorted(called),
            )
    return labels


def _check_positive(given: Label, labels: list[Label]) -> None:
    if given not in labels:
        raise InputError("unknown-positive", positive=given, labels=labels)


def _two_classes(labels: list[Label], given: Label, columns: Columns, settings: Settings) -> Task:
    pair = known_pair(labels)
    if len(labels) == 1:
        (seen,) = labels
        if pair and given in (None, pair.positive, pair.negative):
            labels = [pair.negative, pair.positive]
        elif given is not None and given == seen:
            labels = [AllBut(seen), seen]
        elif isinstance(given, str) == isinstance(seen, str) and given is not None:
            labels = labels if spellings(given) == spellings(seen) else [seen, given]
    single = [score for score in columns.scores.values() if score.values.ndim == 1]
    named = [(score, owner) for score in single if (owner := _owner(score, labels)) is not None]

    source: Literal["given", "convention", "column"]
    if given is not None:
        _check_positive(given, labels)
        positive, source = labels[labels.index(given)], "given"
    elif pair:
        positive, source = pair.positive, "convention"
    elif named and len(labels) == 2:
        positive, source = named[0][1], "column"
    elif single:
        raise InputError("which-positive", labels=labels)
    else:
        return MulticlassTask(name="binary", labels=tuple(labels))
    for score, owner in named:
        if owner != positive and not settings.lower_is_positive:
            raise InputError("score-of-negative", name=score.name, owner=owner, positive=positive)
    negative = labels[1 - labels.index(positive)]
    return BinaryTask(labels=(negative, positive), positive_from=source)


def _owner(score: Numbers, labels: list[Label]) -> Label | None:
    """The class that a lone column is named after. In `score_0`, the 0 may number a model."""
    header = score.headers[0] if score.headers else ""
    (owner,) = match_classes([header], labels)
    numbered = not isinstance(owner, str) and "prob" not in str(header).lower()
    return None if numbered or len(str(header)) == 1 else owner


def _for_model(shared: Task, columns: Columns, model: str, settings: Settings) -> Task:
    truth = columns.truth
    pred = columns.preds.get(model)
    score = columns.scores.get(model)
    task = replace(shared, lower_is_positive=bool(settings.lower_is_positive))
    if settings.prevalence is not None and not task.has_positive:
        raise InputError("prevalence-needs-positive")
    if pred is not None and not task.is_single_label:
        task = replace(task, pred_columns=_label_columns(pred, truth, task, settings))
    if score is None:
        if settings.threshold is not None or settings.review_from is not None:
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
        and _owner(score, [task.labels[0]]) is not None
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
