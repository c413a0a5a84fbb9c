"""From checked columns to each model's rows."""

from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, in_order, narrowest
from hantei.inputs.binding import bound_like, marked_labels
from hantei.inputs.columns import Columns, Target
from hantei.inputs.design import SampleDesign
from hantei.inputs.inference import infer_tasks
from hantei.inputs.labels import Categorical, Label, in_sorted_order, without_unused
from hantei.inputs.numbers import Numbers, as_indicator
from hantei.inputs.resampling import resamples_of
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings, TaskName
from hantei.inputs.tags import as_indicators
from hantei.inputs.task import Task
from hantei.inputs.undecided import Undecided, without_unchecked


def prepare(columns: Columns, settings: Settings) -> dict[str, Rows]:
    """Infer each model's task, and read its columns accordingly."""
    columns = without_unchecked(columns)
    with columns.locating():
        columns = without_one_hot(columns, settings.task, settings)
        tasks = infer_tasks(columns, settings)
        if (
            columns.cluster is not None
            and len(columns.cluster.values) < 2
            and not columns.is_elementwise
        ):
            raise InputError("one-cluster", name=columns.cluster.name)
        return {model: read_rows(task, columns, model) for model, task in tasks.items()}


def tasks_of(columns: Columns, settings: Settings) -> dict[str, Task]:
    """For rows of which some may have no truth yet."""
    checked = without_unchecked(columns)
    if not checked.truth.rows and columns.truth.rows:
        raise InputError("none-checked", name=columns.truth.name)
    with checked.locating():
        return infer_tasks(checked, settings)


def class_positions(task: Task) -> dict[Label, int]:
    """For each label of the input, the position of its class. Undecided ones come after all."""
    position = {label: code for code, label in enumerate(task.input_labels)}
    for word, same in task.synonyms.items():
        position[word] = position[task.synonyms.get(same, same)]
    return position | dict.fromkeys([*task.undecided, Undecided(None)], len(task.labels))


def without_one_hot(columns: Columns, task: TaskName | None, settings: Settings) -> Columns:
    """Turn a matrix that marks one class a row into that class, where the task says so."""
    truth = columns.truth
    if isinstance(truth, Categorical) or task == "multilabel":
        return columns
    if task is None:
        if truth.rows and (as_indicator(truth).sum(axis=1) == 1).all():
            raise InputError("one-hot", name=truth.name)
        return columns
    names, order = marked_labels(truth, settings.labels)

    def collapse(target: Target) -> Categorical:
        if isinstance(target, Categorical):
            return target
        target_order = order if target is truth else bound_like(target, truth, settings.labels)
        indicator = in_order(as_indicator(target), target_order)
        if (odd := indicator.sum(axis=1) != 1).any():
            raise InputError("not-one-hot", row=int(odd.argmax()), name=target.name)
        codes = indicator.argmax(axis=1).astype(narrowest(len(names)))
        return without_unused(Categorical(target.name, codes, list(names), names))

    def named(score: Numbers) -> Numbers:
        """Unnamed scores follow the columns of the truth, however their names sort."""
        if score.values.shape[1:] != (len(names),):
            return score
        labels = dict(zip(bound_like(score, truth, settings.labels), names, strict=True))
        return score._replace(headers=tuple(labels[column] for column in range(len(names))))

    return replace(
        columns,
        truth=collapse(truth),
        preds={model: collapse(pred) for model, pred in columns.preds.items()},
        scores={model: named(score) for model, score in columns.scores.items()},
    )


def read_rows(task: Task, columns: Columns, model: str = "") -> Rows:
    """Read one model's columns as `task` says."""
    position = class_positions(task)

    def classes(target: Target, order: tuple[int, ...] | None) -> Array:
        if isinstance(target, Numbers):
            return in_order(as_indicator(target), order)
        if not task.is_single_label:
            return as_indicators(target, task.input_labels)
        table = [position[value] for value in target.values]
        return target.translate(table, len(task.labels) + task.has_undecided)

    numbers = columns.scores.get(model)
    score = None if numbers is None else task.read_scores(numbers.values)
    pred: Array | None
    if task.predicted_by == "labels" or (task.predicted_by and numbers is None):
        pred = classes(columns.preds[model], task.pred_columns)
    else:
        pred = None if score is None else task.predict(score)
    truth = classes(columns.truth, task.truth_columns)
    is_signed = numbers is None or numbers.low < 0 or task.ranks_by_difference or task.has_logits
    return Rows(
        task, design_of(columns), truth, pred, score, is_signed, loss_sums=columns.loss_sums
    )


def design_of(columns: Columns) -> SampleDesign:
    resamples = resamples_of(columns)
    return SampleDesign(
        weight=columns.weight and columns.weight.values.astype(float, copy=False),
        count=columns.count and columns.count.values.astype(np.int64, copy=False),
        cluster=columns.cluster and in_sorted_order(columns.cluster).codes,
        summed_squares=columns.squares,
        resample=resamples and resamples.codes,
    )
