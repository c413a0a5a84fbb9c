"""The wrong rows as an Arrow table, with its columns named in the reader's language."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.mistakes import Kind, Mistakes, find_changes, find_mistakes
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.arrow import Column, stacked
from hantei.inputs.arrays import Array
from hantei.inputs.task import Task
from hantei.language import Translator
from hantei.presentation.view import Analysis, models_of


class MistakeList(NamedTuple):
    """The worst mistakes of one kind, without the input's other columns."""

    kind: Kind
    #: In a comparison, the candidate.
    model: str
    found: int
    table: pa.Table
    #: The name of the column of IDs, if one was given.
    id_column: str | None


def _found(analysis: Analysis, most: int | None) -> Iterator[Mistakes]:
    if isinstance(analysis, ComparisonAnalysis):
        return find_changes(analysis, most)
    model = analysis.chosen.analysis if isinstance(analysis, ThresholdAnalysis) else analysis
    return find_mistakes(model, most)


def mistakes_table(analysis: Analysis, translate: Translator) -> pa.Table:
    """With all the input's own columns."""
    translate = translate.in_terms(next(iter(models_of(analysis).values())).task.terms)
    return _in_order(list(_found(analysis, None)), translate)


def mistake_lists(analysis: Analysis, translate: Translator, most: int) -> Iterator[MistakeList]:
    by_kind: dict[tuple[Kind, str], list[Mistakes]] = {}
    for own in _found(analysis, most):
        by_kind.setdefault((own.kind, own.change.model if own.change else ""), []).append(own)
    for (kind, model), parts in by_kind.items():
        if found := sum(own.found for own in parts):
            table = _in_order(parts, translate, is_of_one_kind=True).slice(0, most)
            yield MistakeList(
                kind, model, found, table, next(iter(parts[0].description.cells), None)
            )


def _in_order(
    found: Sequence[Mistakes], translate: Translator, *, is_of_one_kind: bool = False
) -> pa.Table:
    tables = [_columns(own, translate, is_of_one_kind) for own in found]
    positions = np.concatenate([own.position for own in found])
    priorities = np.concatenate([own.priority for own in found])
    return pa.table(stacked(tables)).take(np.lexsort([positions, -priorities]))


def _columns(mistakes: Mistakes, translate: Translator, is_of_one_kind: bool) -> dict[str, Column]:
    place, cells = mistakes.description
    ours = {translate(f"page.{name}"): column for name, column in place.items()}
    answers = _answers(mistakes, translate)
    if is_of_one_kind:
        answers = _without_repeats(answers, mistakes)
    for name, values in answers.items():
        # An empty column of text would not show its type by itself.
        arrow_type = "string" if values.dtype.kind in "OU" else None
        ours[translate(f"mistakes.{name}")] = pa.array(values, arrow_type)
    # The input's own columns keep their names.
    ours = {_unused_name(name, cells): column for name, column in ours.items()}
    return cells | ours if is_of_one_kind else ours | cells


def _without_repeats(answers: dict[str, Array], mistakes: Mistakes) -> dict[str, Array]:
    """The title of a list says what all its rows have in common."""
    implied = {"kind", "change", "model"}
    if mistakes.kind in ("fn", "fp", "undecided"):
        implied |= {"pred"} if mistakes.kind == "undecided" else {"pred", "truth"}
    if mistakes.true_kinds is not None and mistakes.kind != "fp":
        answers, implied = answers | {"truth": mistakes.true_kinds}, implied - {"truth"}
    return {name: values for name, values in answers.items() if name not in implied}


def _answers(mistakes: Mistakes, translate: Translator) -> dict[str, Array]:
    rows, change = mistakes.rows, mistakes.change
    task, pred = rows.task, rows.require_pred()
    columns = {}
    if change is not None:
        columns["change"] = np.full(len(rows), translate(f"mistakes.{mistakes.kind}"))
        columns["model"] = np.full(len(rows), change.model)
    elif task.has_positive:
        key = "matrix.undecided" if mistakes.kind == "undecided" else f"mistakes.{mistakes.kind}"
        columns["kind"] = np.full(len(rows), translate(key))
    columns["truth"] = _label_texts(task, rows.truth, translate)
    columns["pred"] = _label_texts(task, pred, translate)
    if rows.score is not None and task.is_single_label:
        score = task.as_given(rows.score)
        if score.ndim == 2:
            is_decided = pred < len(task.labels)
            score = np.where(is_decided, score[np.arange(len(rows)), pred * is_decided], np.nan)
        columns["score"] = score if score.itemsize in (4, 8) else score.astype(float)
    if change is not None:
        columns["baseline"] = _label_texts(task, change.baseline_pred, translate)
    return columns


def _label_texts(task: Task, codes: Array, translate: Translator) -> Array:
    labels = np.array(list(map(translate.label, task.labels)), object)
    if codes.ndim == 1:
        return np.append(labels, translate("matrix.undecided")).take(codes)
    return np.array([", ".join(labels[row]) for row in codes], object)


def _unused_name(name: str, taken: Collection[str]) -> str:
    return _unused_name(f"({name})", taken) if name in taken else name
