"""Figures of estimates with their intervals, one to a row."""

from collections.abc import Mapping, Sequence

import numpy as np

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.slices import as_shown, leading_key, name_of, worst_first
from hantei.errors import InputError
from hantei.inputs.columns import check_known
from hantei.language import Translator, amount
from hantei.presentation.chart import Axis, Chart, Series
from hantei.presentation.figures.style import (
    curve,
    limits_around,
    points,
    reference,
    segments,
    short,
    short_names,
)
from hantei.presentation.view import (
    MOST_SLICES_DRAWN,
    FigureSubject,
    compared_metrics,
    models_of,
    slices_of,
)
from hantei.presentation.wording import title
from hantei.uncertainty.estimate import Estimate


def _whiskers(estimates: Mapping[float, Estimate], number: int, name: str) -> list[Series]:
    """Each estimate at its height."""
    if not estimates:
        return []
    heights = list(estimates)
    value, low, high = np.array([(e.value, e.low, e.high) for e in estimates.values()]).T
    return [
        curve(segments(low, high), segments(heights, heights), number)._replace(dashes="solid"),
        points(value, heights, number, name),
    ]


def _forest(series: list[Series], names: Sequence[str], across: str, *, is_percent: bool) -> Chart:
    x = Axis(across, limits_around(*(own.x for own in series)), is_percent)
    y = Axis("", _heights(names), ticks=dict(enumerate(names)))
    return Chart(x, y, series, shape="rows")


def _heights(rows: Sequence[object]) -> tuple[float, float]:
    return len(rows) - 0.5, -0.5


def _dodge(number: int, models: int) -> float:
    """How far a model's marks stand from the middle of their row."""
    return (number - (models - 1) / 2) * 0.6 / models


def slices(
    subject: FigureSubject,
    translate: Translator,
    *,
    metric: str | None = None,
    column: str | None = None,
) -> Chart:
    models = models_of(subject)
    *_, last = models.values()
    items = slices_of(models, column)
    if column is not None and last.slices:
        check_known([column], dict.fromkeys(item.column for item in last.slices))
    if not items:
        raise InputError("nothing-to-draw")
    flagged = [
        as_shown(last.task, deficit.metric)[0].key
        for item in items
        for deficit in item.worse
        if deficit.label is None and last.has(deficit.metric)
    ]
    shown = last.metric(metric or next(iter(flagged), leading_key(items[0])))
    is_ordered = all(own.is_ordered for own, _ in last.slicings if column in (None, own.name))
    if not (is_ordered and len(items) <= MOST_SLICES_DRAWN) and (metric or is_ordered):
        items = worst_first(items, shown)
    items = items[:MOST_SLICES_DRAWN]
    series = []
    if len(models) == 1:
        for number, is_worse in enumerate((False, True)):
            rows = {
                float(at): item[shown.key]
                for at, item in enumerate(items)
                if item.flagged == is_worse
            }
            name = translate("plot.worse") if is_worse else short(next(iter(models)))
            series += _whiskers(rows, number, name)
        overall = float(shown.ratio(last.summary).value)
        series.append(reference([overall, overall], _heights(items), translate("plot.overall")))
    else:
        row_of = {(item.column, item.value): at for at, item in enumerate(items)}
        for number, (name, model) in enumerate(
            zip(short_names(models), models.values(), strict=True)
        ):
            rows = {
                row_of[part.column, part.value] + _dodge(number, len(models)): part[shown.key]
                for part in model.slices
                if (part.column, part.value) in row_of and model.has(shown.key)
            }
            series += _whiskers(rows, number, name)
    names = short_names(translate(name_of(item)) for item in items)
    names = [f"{name} ({amount(item.rows)})" for name, item in zip(names, items, strict=True)]
    return _forest(series, names, title(shown, translate), is_percent=shown.is_rate)


def differences(subject: FigureSubject, translate: Translator) -> Chart:
    if not isinstance(subject, ComparisonAnalysis):
        raise InputError("nothing-to-draw")
    baseline, *candidates = short_names(subject.models)
    # Only metrics in which a rise is a gain stand beside the verdict's.
    metrics = compared_metrics(subject, full=False)
    metrics = [metric for metric in metrics if metric.direction > 0 or metric == subject.primary]
    metrics = [metric for metric in metrics if metric.bounds[1] <= 1 or metric == subject.primary]
    if subject.first.task.terms == "inspection" and subject.has("fnr"):
        metrics = list(dict.fromkeys([subject.primary, *map(subject.metric, ("fnr", "fpr"))]))
    series = [reference([0, 0], _heights(metrics))]
    for number, found in enumerate(subject.differences(metrics).values()):
        rows = {
            at + _dodge(number, len(candidates)): difference for at, difference in enumerate(found)
        }
        series += _whiskers(rows, number + 1, candidates[number] if len(candidates) > 1 else "")
    model = candidates[0] if len(candidates) == 1 else translate("mistakes.model")
    names = [title(metric, translate) for metric in metrics]
    are_rates = all(metric.is_rate for metric in metrics)
    return _forest(series, names, f"{model} − {baseline}", is_percent=are_rates)
