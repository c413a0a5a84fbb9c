"""The wrong rows as an Arrow table, with its columns named in the reader's language."""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.mistakes import Mistakes, find_changes, find_mistakes
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.arrow import Column, stacked
from hantei.inputs.arrays import Array
from hantei.inputs.task import Task
from hantei.language import Translator
from hantei.presentation.view import Analysis, models_of


def mistakes_table(analysis: Analysis, translate: Translator) -> pa.Table:
    """With all the input's own columns."""
    translate = translate.in_terms(next(iter(models_of(analysis).values())).task.terms)
    if isinstance(analysis, ComparisonAnalysis):
        return _in_order(find_changes(analysis), translate)
    model = analysis.chosen.analysis if isinstance(analysis, ThresholdAnalysis) else analysis
    return _in_order(find_mistakes(model), translate)


def worst_mistakes(model: ModelAnalysis, translate: Translator, most: int) -> pa.Table:
    """Without the input's other columns."""
    return _in_order(find_mistakes(model, most), translate).slice(0, most)


def _in_order(found: Iterable[Mistakes], translate: Translator) -> pa.Table:
    tables, priorities = [], []
    for mistakes in found:
        tables.append(_columns(mistakes, translate))
        priorities.append(mistakes.priority)
    return pa.table(stacked(tables)).take(np.argsort(-np.concatenate(priorities), kind="stable"))


def _columns(mistakes: Mistakes, translate: Translator) -> dict[str, Column]:
    place, cells = mistakes.description
    ours = {translate(f"page.{name}"): column for name, column in place.items()}
    for name, values in _answers(mistakes, translate).items():
        # An empty column of text would not show its type by itself.
        arrow_type = "string" if values.dtype.kind in "OU" else None
        ours[translate(f"mistakes.{name}")] = pa.array(values, arrow_type)
    # The input's own columns keep their names.
    return {_unused_name(name, cells): column for name, column in ours.items()} | cells


def _answers(mistakes: Mistakes, translate: Translator) -> dict[str, Array]:
    rows, change = mistakes.rows, mistakes.change
    task, pred = rows.task, rows.require_pred()
    columns = {}
    if change is not None:
        columns["change"] = np.full(len(rows), translate(f"mistakes.{change.kind}"))
        columns["model"] = np.full(len(rows), change.model)
    elif task.has_positive:
        kinds = [translate(key) for key in ("mistakes.fp", "mistakes.fn", "matrix.undecided")]
        columns["kind"] = np.array(kinds)[np.where(pred < 2, rows.truth, 2)]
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
