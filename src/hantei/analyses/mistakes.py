"""The rows that a model gets wrong, found by reading them again."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.errors import InputError
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.labels import Categorical
from hantei.inputs.preparation import read_rows, without_one_hot
from hantei.inputs.rows import Rows
from hantei.inputs.source import Description, RowChunk, Source
from hantei.inputs.task import Task

#: A miss, a false alarm, no answer, or any mistake where there is no positive class. In a
#: comparison, a row that the candidate gets newly wrong or newly right.
Kind: TypeAlias = Literal["fn", "fp", "undecided", "wrong", "broken", "fixed"]


class Change(NamedTuple):
    """Whose answers differ from the baseline's, and what those were."""

    model: str
    baseline_pred: Array


class Mistakes(NamedTuple):
    """The rows of one kind in one chunk of the input."""

    kind: Kind
    #: How many there are, of which `rows` may be only the worst.
    found: int
    rows: Rows
    description: Description
    #: The higher, the earlier a row belongs in the list. Of equals, the first of the input does.
    priority: Array
    position: Array
    #: Each row's own word for its class, where the positive one has several.
    true_kinds: Array | None = None
    change: Change | None = None


def find_mistakes(analysis: ModelAnalysis, most: int | None = None) -> Iterator[Mistakes]:
    """With `most`, only so many of each kind in a chunk, and without the input's other columns."""
    model, task, start = analysis.source.model, analysis.task, 0
    for chunk, by_model in _reread({model: analysis}, analysis.source, all_columns=most is None):
        rows = by_model[model]
        wrong = (rows.is_wrong() & is_scored(rows)).nonzero()[0]
        priority = _wrong_margin(rows.take(wrong))
        for kind, is_of_kind in _kinds(rows.take(wrong)).items():
            own = _worst(priority, is_of_kind, most)
            at, truth = wrong[own], chunk.columns.truth
            true_kinds = None
            if task.has_kinds and isinstance(truth, Categorical):
                true_kinds = np.array(list(map(str, truth.values)), object)[truth.codes[at]]
            found = int(is_of_kind.sum())
            yield Mistakes(
                kind,
                found,
                rows.take(at),
                chunk.describe(at),
                priority[own],
                start + at,
                true_kinds,
            )
        start += len(rows)


def _kinds(wrong: Rows) -> dict[Kind, Array]:
    task, pred = wrong.task, wrong.require_pred()
    if not task.has_positive:
        return {"wrong": np.ones(len(wrong), bool)}
    return {"fn": pred == 0, "fp": pred == 1, "undecided": pred == 2}


def _worst(priority: Array, is_listed: Array, most: int | None) -> Array:
    """Their positions, in the order of the input."""
    at = is_listed.nonzero()[0]
    if most is None or len(at) <= most:
        return at
    return at[np.sort(np.argsort(-priority[at], kind="stable")[:most])]


def find_changes(comparison: ComparisonAnalysis, most: int | None = None) -> Iterator[Mistakes]:
    """The rows that each candidate breaks, and at a lower priority those that it fixes."""
    if not comparison.is_paired:
        raise InputError("cohorts-share-no-rows")
    start = 0
    for chunk, by_model in _reread(comparison.models, comparison.source, all_columns=most is None):
        old = by_model[comparison.baseline]
        for name in comparison.candidates:
            new = by_model[name]
            sides: dict[Kind, tuple[Rows, Rows]] = {"broken": (new, old), "fixed": (old, new)}
            for kind, (failing, passing) in sides.items():
                is_changed = failing.is_wrong() > passing.is_wrong()
                changed = (is_changed & is_scored(old) & is_scored(new)).nonzero()[0]
                # The arctangent spans less than 4, so every broken row comes before any fixed one.
                priority = np.arctan(_wrong_margin(failing.take(changed))) + 4 * (kind == "broken")
                own = _worst(priority, np.ones(len(changed), bool), most)
                at = changed[own]
                yield Mistakes(
                    kind,
                    len(changed),
                    new.take(at),
                    chunk.describe(at),
                    priority[own],
                    start + at,
                    change=Change(name, old.require_pred()[at]),
                )
        start += len(old)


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
