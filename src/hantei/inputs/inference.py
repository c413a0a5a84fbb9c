"""Infer the task from the columns: its kind and its classes."""

import math
from collections.abc import Sequence, Sized
from dataclasses import replace
from typing import Literal

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, Name
from hantei.inputs.binding import (
    marked_labels,
    with_scored_classes,
)
from hantei.inputs.class_names import with_names
from hantei.inputs.columns import Columns, Target
from hantei.inputs.good_against_rest import against_negative, with_hint_of_kinds
from hantei.inputs.labels import Categorical, Label, sorted_labels
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER, score_owner, task_of_model
from hantei.inputs.numbers import Numbers
from hantei.inputs.own_options import for_model
from hantei.inputs.settings import Settings, Terms
from hantei.inputs.tags import has_tags, tag_labels
from hantei.inputs.task import BinaryTask, MulticlassTask, MultilabelTask, Task
from hantei.inputs.undecided import decided_rows, undecided_answers
from hantei.inputs.vocabulary import is_of_inspection, known_pair, spellings
from hantei.language import AllBut

MOST_CLASSES = 100_000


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
    pair = known_pair(task.labels) if task.has_positive else None
    usual: Terms = "clinical" if pair and pair.family == "disease" else "ml"
    return replace(task, terms=settings.terms or ("inspection" if is_of_parts else usual))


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
        model: task_of_model(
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
    coded = columns.label_columns()
    tags = tag_labels(coded, settings.labels or list(settings.names_by_number) or None)
    for score in () if settings.labels else columns.scores.values():
        tags = with_scored_classes(tags, score)
    return MultilabelTask(labels=tuple(tags))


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


def refuse_too_many(name: Name, values: Sized) -> None:
    if len(values) > MOST_CLASSES:
        raise InputError("too-many-classes", name=name, most=MOST_CLASSES)


def _refuse_identifiers(truth: Categorical, preds: list[Categorical]) -> None:
    for column in (truth, *preds):
        refuse_too_many(column.name, column.values)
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
    named = [
        (score, owner) for score in single if (owner := score_owner(score, labels)) is not None
    ]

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
