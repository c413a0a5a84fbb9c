"""Scores let go, in favour of the prediction and the losses of each row."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from hantei.counts.losses import Loss, loss_sums, row_losses
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.columns import Columns, Target
from hantei.inputs.labels import Categorical, without_unused
from hantei.inputs.preparation import read_rows
from hantei.inputs.task import Task
from hantei.inputs.undecided import Undecided


def without_scores(columns: Columns, task: Task, losses: Iterable[Loss]) -> Columns:
    """For complete rows of one class each, and a task that makes predictions."""
    rows = read_rows(task, columns)
    sums = {loss: loss_sums(row_losses(loss, rows), rows.design) for loss in losses}
    preds = columns.preds if task.predicted_by == "labels" else _as_preds(rows.require_pred(), task)
    return replace(columns, preds=preds, scores={}, loss_sums=sums)


def incomplete_without_scores(columns: Columns, task: Task) -> Columns:
    """The same for the rows that are dropped, so that they can be compared with the rest."""
    if task.predicted_by == "labels" or not columns.scores:
        return replace(columns, scores={})
    values = columns.scores[""].values
    pred = np.asarray(task.predict(task.read_scores(np.nan_to_num(values))), np.intp)
    pred[any_in_row(np.isnan(values))] = len(task.labels) + 1
    return replace(columns, preds=_as_preds(pred, task), scores={})


def _as_preds(pred: Array, task: Task) -> dict[str, Target]:
    labels = [*task.input_labels, Undecided(None), None]
    return {"": without_unused(Categorical("y_score", pred, labels))}
