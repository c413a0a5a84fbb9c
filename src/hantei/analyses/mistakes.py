"""The rows that a model gets wrong, found by reading them again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.errors import InputError
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.preparation import read_rows, without_one_hot
from hantei.inputs.rows import Rows
from hantei.inputs.source import Description, RowChunk, Source
from hantei.inputs.task import Task


class Change(NamedTuple):
    """How a candidate's answers to some rows differ from the baseline's."""

    kind: Literal["broken", "fixed"]
    model: str
    baseline_pred: Array


class Mistakes(NamedTuple):
    """Some rows of one chunk of the input."""

    rows: Rows
    description: Description
    #: The higher, the earlier a row belongs in the list.
    priority: Array
    change: Change | None = None


def find_mistakes(analysis: ModelAnalysis, most: int | None = None) -> Iterator[Mistakes]:
    """With `most`, only so many of each chunk, and without the input's other columns."""
    model = analysis.source.model
    for chunk, by_model in _reread({model: analysis}, analysis.source, all_columns=most is None):
        rows = by_model[model]
        at = (rows.is_wrong() & is_scored(rows)).nonzero()[0]
        priority = _wrong_margin(rows.take(at))
        if most is not None and len(at) > most:
            worst = np.sort(np.argsort(-priority, kind="stable")[:most])
            at, priority = at[worst], priority[worst]
        yield Mistakes(rows.take(at), chunk.describe(at), priority)


def find_changes(comparison: ComparisonAnalysis) -> Iterator[Mistakes]:
    """The rows that each candidate breaks, and at a lower priority those that it fixes."""
    if not comparison.is_paired:
        raise InputError("cohorts-share-no-rows")
    for chunk, by_model in _reread(comparison.models, comparison.source, all_columns=True):
        old = by_model[comparison.baseline]
        for name in comparison.candidates:
            new = by_model[name]
            for is_broken in (True, False):
                failing, passing = (new, old) if is_broken else (old, new)
                is_changed = failing.is_wrong() > passing.is_wrong()
                at = (is_changed & is_scored(old) & is_scored(new)).nonzero()[0]
                # The arctangent spans less than 4, so every broken row comes before any fixed one.
                priority = np.arctan(_wrong_margin(failing.take(at))) + (4 if is_broken else 0)
                change = Change("broken" if is_broken else "fixed", name, old.require_pred()[at])
                yield Mistakes(new.take(at), chunk.describe(at), priority, change)


def is_scored(rows: Rows) -> Array:
    """A comparison keeps the rows that only other models have a score for."""
    return np.ones(len(rows), bool) if rows.score is None else ~any_in_row(np.isnan(rows.score))


def _wrong_margin(rows: Rows) -> Array:
    """Rows that were not decided come after all that were decided wrongly."""
    task, pred = rows.task, rows.require_pred()
    margin = np.zeros(len(rows))
    if rows.score is not None:
        margin = task.wrong_margin(rows.truth, pred, rows.score)
    return np.where(pred == len(task.labels), -np.inf, margin) if task.has_undecided else margin


def _reread(
    models: Mapping[str, ModelAnalysis], source: Source, *, all_columns: bool
) -> Iterator[tuple[RowChunk, dict[str, Rows]]]:
    """Each chunk with every model's rows. Raises an error if they are not those evaluated."""
    if source.scan is None:
        raise InputError("rows-gone")
    if any(model.summary.predictions is None for model in models.values()):
        raise InputError("needs-threshold", metric="mistakes")
    tasks = {name: _with_implied_threshold(model) for name, model in models.items()}
    wrong_mass = dict.fromkeys(models, 0.0)
    for chunk in source.scan(all_columns):
        by_model = {name: _rows_of(m, tasks[name], name, chunk) for name, m in models.items()}
        for name, rows in by_model.items():
            wrong_mass[name] += rows.design.weighted(rows.is_wrong() & is_scored(rows)).sum()
        yield chunk, by_model
    for name, model in models.items():
        evaluated = model.summary.require_predictions().wrong_mass()
        if not np.isclose(wrong_mass[name], evaluated, rtol=1e-9, atol=0):
            raise InputError("rows-changed")


def _with_implied_threshold(analysis: ModelAnalysis) -> Task:
    """Beside given predictions, scores on any scale are judged from where they call as many."""
    task, summary = analysis.task, analysis.summary
    is_implied = task.has_positive and task.predicted_by == "labels" and not task.has_unit_scores
    if not is_implied or not summary.rankings:
        return task
    outline, called = summary.rankings[0].outline(), summary.positive_counts
    at = np.cumsum(outline.pos + outline.neg).searchsorted(called.tp + called.fp)
    scores = summary.rankings[0].as_given(outline.scores)
    return replace(task, threshold=float(scores[min(at, outline.size - 1)]))


def _rows_of(analysis: ModelAnalysis, task: Task, model: str, chunk: RowChunk) -> Rows:
    try:
        columns = without_one_hot(chunk.columns, analysis.task.name, analysis.settings)
        return read_rows(task, columns, model)
    except KeyError:  # A label that the evaluated rows did not have.
        raise InputError("rows-changed") from None
