"""A few rows from which the same task is inferred as from all of them."""

from dataclasses import replace

import numpy as np

from hantei.inputs.columns import Columns
from hantei.inputs.inference import refuse_too_many
from hantei.inputs.labels import Categorical
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.numbers import Numbers, as_indicator


def representative_rows(columns: Columns) -> Columns:
    """The first rows, one of every label, and those with the lowest and the highest score."""
    rows = [np.arange(min(columns.truth.rows, FEWEST_ROWS_TO_INFER))]
    for column in (columns.truth, *columns.preds.values(), *columns.scores.values()):
        if isinstance(column, Categorical):
            refuse_too_many(column.name, column.values)
            row_of_label = np.empty(len(column.values), np.intp)
            row_of_label[column.codes] = np.arange(column.rows)
            rows.append(row_of_label)
        elif column.rows:
            width = column.values.size // column.rows
            rows.append(np.array([column.values.argmin(), column.values.argmax()]) // width)
    if isinstance(columns.truth, Numbers):
        is_one_hot = as_indicator(columns.truth).sum(axis=1) == 1
        rows.append(np.flatnonzero(~is_one_hot)[:1])
    return replace(columns.take(np.unique(np.concatenate(rows))), origin=None)
