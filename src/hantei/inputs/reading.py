"""Whatever is given in memory, as columns: plain rows, lists of tags, or elements of masks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hantei.inputs.arrays import ArrayLike, as_list, as_tensor, holds_lists, is_bfloat16, is_tensor
from hantei.inputs.class_names import with_classes_numbered
from hantei.inputs.columns import Columns, Frame, Request, column_name, of_model, read_columns
from hantei.inputs.elements import read_elements, read_sequences
from hantei.inputs.ignoring import without_ignored
from hantei.inputs.labels import Categorical
from hantei.inputs.settings import Settings
from hantei.inputs.shapes import class_axis_of, is_elementwise
from hantei.inputs.tags import are_tags, has_tags, read_tags, tags_by_value


def read_input(
    request: Request, frame: Frame | None, settings: Settings, like: Columns | None = None
) -> Columns:
    """Where the form alone leaves the reading open, it is `like` that of an earlier batch."""
    request.check_roles()
    values = _with_values(request, frame)
    answers = [*values.preds.values(), *values.scores.values()]
    if holds_lists(values.truth) or any(map(holds_lists, values.preds.values())):
        columns = _read_nested(request, values, frame, settings, like)
    elif is_tensor(values.truth) and values.truth.ndim > 1:
        columns = _read_arrays(request, values, frame, settings, like)
    elif any(is_tensor(answer) and answer.ndim > 1 for answer in answers):
        columns = read_columns(_with_classes_last(request, values, settings), frame)
    else:
        columns = read_columns(request, frame)
    return screened(columns, settings, like)


def screened(columns: Columns, settings: Settings, like: Columns | None = None) -> Columns:
    """With labels in the terms of the options, and without the rows that those ignore."""
    columns = without_ignored(with_classes_numbered(columns, settings), settings)
    coded = columns.label_columns()
    if not isinstance(columns.truth, Categorical) or columns.is_elementwise:
        return columns
    if has_tags(columns.truth):
        return columns
    answers = [value for pred in coded[1:] for value in pred.values]
    if not (like and has_tags(like.truth)) and not are_tags(coded[0].values, answers, settings):
        return columns

    def tagged(target: Categorical) -> Categorical:
        return target.renamed(list(tags_by_value(target.values).values()))

    preds = {m: tagged(p) if isinstance(p, Categorical) else p for m, p in columns.preds.items()}
    return replace(columns, truth=tagged(columns.truth), preds=preds)


def _with_values(request: Request, frame: Frame | None) -> Request:
    """With the column itself in place of each single name."""
    if frame is None:
        return request

    def value(role: ArrayLike) -> ArrayLike:
        return frame.get(role, role) if isinstance(role, str) else role

    by = request.by
    names = [by] if isinstance(by, str) else by
    if isinstance(names, list | tuple) and all(isinstance(n, str) and n in frame for n in names):
        by = {name: frame[name] for name in names}
    return Request(
        value(request.truth),
        {model: value(role) for model, role in request.preds.items()},
        {model: value(role) for model, role in request.scores.items()},
        value(request.weight),
        value(request.count),
        value(request.cluster),
        by,
        value(request.unit),
        {role: value(column) for role, column in request.others.items()},
    )


def _with_answers(request: Request, convert: Callable[[ArrayLike, str], ArrayLike]) -> Request:
    """With the truth and every answer converted."""
    return replace(
        request,
        truth=convert(request.truth, "y_true"),
        preds={m: convert(pred, of_model("y_pred", m)) for m, pred in request.preds.items()},
        scores={m: convert(score, of_model("y_score", m)) for m, score in request.scores.items()},
    )


def _with_classes_last(request: Request, values: Request, settings: Settings) -> Request:
    """For a truth of one column, beside arrays of any shape."""
    truth = np.shape(values.truth) if not isinstance(values.truth, list) else (len(values.truth),)
    if len(truth) != 1:
        return request
    scores = dict(request.scores)
    for model, score in values.scores.items():
        if not is_tensor(score) or score.ndim < 2:
            continue
        is_transposed = score.shape[0] != truth[0] == score.shape[1]
        if score.ndim > 2 or is_transposed or settings.class_axis is not None:
            name = of_model("y_score", model)
            if class_axis_of(truth, tuple(score.shape), name, settings.class_axis) == 0:
                scores[model] = score.T
    return replace(request, scores=scores)


def _read_arrays(
    request: Request, values: Request, frame: Frame | None, settings: Settings, like: Columns | None
) -> Columns:
    """Elements, or else matrices with a column for each label."""
    answers = [*values.preds.values(), *values.scores.values()]
    if not all(is_tensor(column) or holds_lists(column) for column in (values.truth, *answers)):
        return read_columns(request, frame)
    arrays = _with_answers(values, as_tensor)
    all_answers = [*arrays.preds.values(), *arrays.scores.values()]
    if not is_elementwise(arrays.truth, all_answers, settings, bool(like and like.is_elementwise)):
        columns = read_columns(request if frame else arrays, frame)
    else:
        columns = read_elements(arrays, settings)
    scores = {
        model: score._replace(is_bfloat16=is_bfloat16(values.scores[model]))
        for model, score in columns.scores.items()
    }
    return replace(columns, scores=scores)


def _read_nested(
    request: Request, values: Request, frame: Frame | None, settings: Settings, like: Columns | None
) -> Columns:
    """Where each row holds a list: of tags, of the labels of a sequence, or of 0 and 1."""
    targets = [values.truth, *values.preds.values()]
    lists = [as_list(target) for target in targets if holds_lists(target)]
    is_tagged = like is not None and has_tags(like.truth)
    are_matrices = not is_tagged and all(map(_is_matrix, lists))
    if are_matrices and (settings.task != "multilabel" or _are_indicators(lists[0])):
        return _read_arrays(request, values, frame, settings, like)
    if holds_lists(values.truth) and not is_tagged and _are_sequences(lists[0], settings, like):
        return read_sequences(_with_answers(values, lambda rows, _: as_list(rows)), settings)

    def tags(role: ArrayLike, value: ArrayLike, argument: str) -> ArrayLike:
        if is_tensor(value) and value.ndim == 2:
            return role
        return read_tags(as_list(value), column_name(role) if isinstance(role, str) else argument)

    truth = tags(request.truth, values.truth, "y_true")
    preds = {
        m: tags(role, values.preds[m], of_model("y_pred", m)) for m, role in request.preds.items()
    }
    return read_columns(replace(request, truth=truth, preds=preds), frame)


def _is_matrix(rows: Sequence[ArrayLike]) -> bool:
    """Whether they are numbers, and equally many in each row that is not missing."""
    lists = [row for row in rows if hasattr(row, "__len__")]
    if len({len(row) for row in lists}) != 1 or not len(lists[0]):
        return False
    first = lists[0]
    if isinstance(first, str | set | frozenset) or isinstance(first[0], str):
        return False
    return np.ndim(first[0]) == 0 or len({np.shape(row[0]) for row in lists}) == 1


def _are_indicators(rows: Sequence[ArrayLike]) -> bool:
    values = as_tensor(rows, "y_true")
    return values.dtype.kind not in "iu" or bool(values.max() <= 1)


def _are_sequences(truth: Sequence[ArrayLike], settings: Settings, like: Columns | None) -> bool:
    """A list of tags has none of them twice, which nearly every sequence of labels does."""
    if settings.task is not None:
        return settings.task != "multilabel"
    if like is not None and like.is_elementwise:
        return True
    lists = (as_list(row) for row in truth if isinstance(row, list | tuple) or is_tensor(row))
    return any(row and (np.ndim(row[0]) or len(set(row)) < len(row)) for row in lists)
