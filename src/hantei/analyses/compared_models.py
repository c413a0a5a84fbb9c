"""From columns to each model's analysis, and to the pairs that are tested."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hantei.analyses.comparison import ComparisonAnalysis, naming
from hantei.analyses.evaluation import ModelAnalysis, analyse_rows, kind_rows, sliced_rows
from hantei.analyses.pairs import Pair, SlicedPair, with_rows
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.groups import SliceColumn
from hantei.inputs.missing import assess_missing, missing_mask, row_total
from hantei.inputs.numbers import Numbers, read_numbers
from hantei.inputs.preparation import prepare
from hantei.inputs.resampling import resampling_of
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.inputs.vocabulary import known_pair


def compare_paired(
    columns: Columns, settings: Settings, source: Source, metric: str | None
) -> ComparisonAnalysis:
    """A model's figures are of the rows that it scored, and a pair's of those that both did."""
    scored = {
        model: ~missing_mask(score) for model, score in columns.scores.items() if score.has_missing
    }
    filled = {}
    for model, mask in scored.items():
        with naming(model):
            filled[model] = _filled(columns.scores[model], mask)
    by_model = prepare(replace(columns, scores=columns.scores | filled), settings)
    by_any = len(scored) < len(by_model) or np.logical_or.reduce(list(scored.values()))
    unscored = {
        m: row_total(columns.take(np.flatnonzero(by_any & ~own))) for m, own in scored.items()
    }
    source = replace(source, unscored=source.unscored | {m: n for m, n in unscored.items() if n})

    def part(*names: str) -> tuple[Columns, list[Rows]]:
        if not (masks := [scored[name] for name in names if name in scored]):
            return columns, [by_model[name] for name in names]
        if not len(at := np.flatnonzero(np.logical_and.reduce(masks))):
            raise InputError("no-shared-rows", models=names)
        return columns.take(at), [by_model[name].take(at) for name in names]

    models = {}
    for name in by_model:
        own, (rows,) = part(name)
        own_source = replace(source, model=name)
        if name in scored:
            own_source = _with_dropped(own_source, columns, scored[name])
        with naming(name):
            models[name] = analyse_rows(rows, own, settings, own_source, keep_rows=True)

    baseline, *candidates = by_model
    pairs = {}
    for name in candidates:
        shared, (old, new) = part(baseline, name)
        summaries = [models[baseline].summary, models[name].summary]
        if shared is not columns:
            summaries = [with_rows(rows, settings) for rows in (old, new)]
        sliced = _sliced(_groupings(old, shared, settings), _groupings(new, shared, settings))
        pairs[name] = Pair(
            summaries[0], summaries[1], settings, True, resampling_of(shared), sliced
        )
    return ComparisonAnalysis(models, pairs, source, metric)


def _filled(score: Numbers, is_scored: Array) -> Numbers:
    """With another row's scores in each gap, so that what the scores show of the task stays."""
    if not is_scored.any():
        raise InputError("no-rows")
    values = score.values.copy()
    values[~is_scored] = values[is_scored.argmax()]
    known = read_numbers(values, score.name)
    return score._replace(values=values, low=known.low, high=known.high)


def _with_dropped(source: Source, columns: Columns, is_scored: Array) -> Source:
    alone = replace(columns, preds={}, scores={"": columns.scores[source.model]}, order=())
    missing = assess_missing(
        *(alone.take(np.flatnonzero(side)) for side in (is_scored, ~is_scored))
    )
    unlike = missing.unlike or source.dropped_unlike
    return replace(source, dropped=source.dropped + missing.rows, dropped_unlike=unlike)


def _groupings(rows: Rows, columns: Columns, settings: Settings) -> list[tuple[SliceColumn, Rows]]:
    return [*kind_rows(rows, columns, settings), *sliced_rows(rows, columns, settings)]


def _sliced(
    old: list[tuple[SliceColumn, Rows]], new: list[tuple[SliceColumn, Rows]]
) -> list[SlicedPair]:
    return [SlicedPair(*a, *b) for a in old for b in new if a[0].name == b[0].name]


class Cohorts:
    """Sets of different rows, each added while it is being read."""

    def __init__(self) -> None:
        self._models: dict[str, ModelAnalysis] = {}
        self._groupings: dict[str, list[tuple[SliceColumn, Rows]]] = {}

    def add(self, name: str, columns: Columns, settings: Settings, source: Source) -> None:
        (rows,) = prepare(columns, settings).values()
        self._models[name] = analyse_rows(rows, columns, settings, source, keep_rows=True)
        self._groupings[name] = _groupings(rows, columns, settings)

    def compared(self, metric: str | None) -> ComparisonAnalysis:
        (baseline, first), *others = self._models.items()
        pairs = {}
        for name, model in others:
            _refuse_other_classes({baseline: first, name: model})
            sliced = _sliced(self._groupings[baseline], self._groupings[name])
            pairs[name] = Pair(first.summary, model.summary, first.settings, False, None, sliced)
        sources = [model.source for model in self._models.values()]
        source = Source(
            files=tuple(file for own in sources for file in own.files),
            other_files=first.source.other_files,
        )
        return ComparisonAnalysis(self._models, pairs, source, metric)


def _refuse_other_classes(models: Mapping[str, ModelAnalysis]) -> None:
    (first, one), (second, other) = ((name, model.task) for name, model in models.items())
    pairs = [known_pair(task.labels) for task in (one, other)]
    are_alike = (
        one.has_positive
        and other.has_positive
        and all(
            pair and pair.positive == task.positive
            for pair, task in zip(pairs, (one, other), strict=True)
        )
    )
    if (one.name, one.labels) != (other.name, other.labels) and not are_alike:
        raise InputError(
            "cohorts-differ", first=first, one=one.labels, second=second, other=other.labels
        )
