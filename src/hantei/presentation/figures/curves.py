"""Figures of the scores."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import auc_of
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.counts.cells import Counts
from hantei.counts.ranking import CURVE_STEPS, Curve, Ranking
from hantei.errors import InputError
from hantei.formulas import label
from hantei.formulas.lookup import find_label_metric, find_ranking_metric
from hantei.formulas.ratio import Ratio
from hantei.inputs.arrays import Array
from hantei.language import Translator, figure
from hantei.presentation.figures.style import (
    COLOURS,
    REFERENCE,
    Style,
    axes,
    finish,
    legend_label,
    line_style,
    percent_ticks,
    short,
    unit_square,
)
from hantei.presentation.view import MOST_CURVES, FigureSubject, models_of
from hantei.presentation.wording import title, with_interval

_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
_BINS = 40
_MOST_WITH_INTERVALS = 4


class Series(NamedTuple):
    """One model's ranking, or that of one of its classes."""

    name: str
    model: ModelAnalysis
    ranking: Ranking

    @property
    def curve(self) -> Curve:
        return self.ranking.thinned(CURVE_STEPS).curve()

    def labelled(self, text: str) -> str:
        return legend_label(f"{self.name}: {text}" if self.name else text)


def _series(subject: FigureSubject) -> list[Series]:
    """Of many, those with the lowest AUC."""
    series = []
    for name, model in models_of(subject).items():
        if not model.summary.rankings:
            raise InputError("needs-scores", metric="roc_auc")
        for position, ranking in zip(model.task.focus_classes, model.summary.rankings, strict=True):
            names = [name] if model.task.has_positive else [name, model.task.labels[position]]
            if ranking.total.pos and ranking.total.neg:
                series.append(Series(" · ".join(filter(None, map(short, names))), model, ranking))
    if not series:
        raise InputError("nothing-to-draw")
    weakest = sorted(series, key=lambda line: auc_of(line.ranking))[:MOST_CURVES]
    return [line for line in series if line in weakest]


def _binary_series(subject: FigureSubject) -> list[Series]:
    series = _series(subject)
    if not all(line.model.task.has_positive for line in series):
        raise InputError("nothing-to-draw")
    return series


def _with_area(line: Series, key: str, curves: int, translate: Translator) -> str:
    """A curve's name with its area, and with the interval where there is room."""
    metric = find_ranking_metric(key)
    if line.model.task.has_positive and curves <= _MOST_WITH_INTERVALS:
        area = with_interval(metric, line.model.estimate(metric), translate)
    else:
        area = figure(metric.of_ranking(line.ranking))
    return line.labelled(f"{translate(f'plot.{key}')} {area}")


def _operating_point(subject: FigureSubject) -> ModelAnalysis | None:
    """The predictions that a figure marks."""
    if isinstance(subject, ThresholdAnalysis):
        return subject.chosen.analysis if subject.has_one_point else None
    if (
        isinstance(subject, ModelAnalysis)
        and subject.task.has_positive
        and subject.summary.predictions
    ):
        return subject
    return None


def _mark_point(
    ax: Axes, subject: FigureSubject, x: Callable[[Counts], Ratio], y: Callable[[Counts], Ratio]
) -> None:
    if model := _operating_point(subject):
        counts = model.summary.positive_counts
        point = x(counts).value, y(counts).value
        ax.plot(*point, "o", color=COLOURS[1], markeredgecolor="white", markersize=8, gid="marker")


def _mark_threshold(ax: Axes, subject: FigureSubject) -> None:
    model = _operating_point(subject)
    if model and model.task.threshold is not None and math.isfinite(model.task.threshold):
        ax.axvline(model.task.threshold, color="#222222", linewidth=1, gid="marker")
    lower = model.task.review_from if model else None
    if lower is not None and math.isfinite(lower):
        ax.axvline(lower, color="#222222", linewidth=1, linestyle=":")


def roc(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        counts = line.curve.counts
        points = (np.append(0, rate(counts).value) for rate in (label.fpr, label.recall))
        ax.plot(
            *points, label=_with_area(line, "roc_auc", len(series), translate), **line_style(number)
        )
    ax.plot([0, 1], [0, 1], label=translate("plot.chance"), **REFERENCE)
    _mark_point(ax, subject, label.fpr, label.recall)
    unit_square(ax)
    return finish(ax, translate("plot.fpr"), translate("plot.recall"), "lower right")


def precision_recall(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        counts = line.curve.counts
        precision = label.precision(counts).value
        ax.plot(
            np.append(0, label.recall(counts).value),
            np.append(precision[0], precision),
            drawstyle="steps-pre",
            label=_with_area(line, "average_precision", len(series), translate),
            **line_style(number),
        )
    if (prevalence := _shared_prevalence(series)) is not None:
        ax.axhline(prevalence, label=translate("plot.prevalence", share=prevalence), **REFERENCE)
    _mark_point(ax, subject, label.recall, label.precision)
    unit_square(ax)
    return finish(ax, translate("plot.recall"), translate("plot.precision"), "best")


def gains(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        counts = line.curve.counts
        points = (np.append(0, rate(counts).value) for rate in (label.selection_rate, label.recall))
        ax.plot(*points, label=legend_label(line.name) or "_", **line_style(number))
    ax.plot([0, 1], [0, 1], label=translate("plot.chance"), **REFERENCE)
    if (prevalence := _shared_prevalence(series)) is not None:
        style: Style = {**REFERENCE, "linestyle": ":"}
        ax.plot([0, prevalence, 1], [0, 1, 1], label=translate("plot.perfect"), **style)
    _mark_point(ax, subject, label.selection_rate, label.recall)
    unit_square(ax)
    return finish(ax, translate("plot.share-called"), translate("plot.share-found"), "lower right")


def _shared_prevalence(series: list[Series]) -> float | None:
    totals = [line.ranking.total for line in series]
    prevalence, *others = {float(total.pos / (total.pos + total.neg)) for total in totals}
    return None if others else prevalence


def det(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        counts = line.curve.counts
        points = (rate(counts).value.clip(1e-9, 1 - 1e-9) for rate in (label.fpr, label.fnr))
        ax.plot(
            *points, label=_with_area(line, "roc_auc", len(series), translate), **line_style(number)
        )
    ax.plot([1e-9, 1 - 1e-9], [1 - 1e-9, 1e-9], label=translate("plot.chance"), **REFERENCE)
    probit = (lambda rate: special.ndtri(np.clip(rate, 1e-12, 1 - 1e-12)), special.ndtr)
    ax.set_xscale("function", functions=probit)
    ax.set_yscale("function", functions=probit)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(_DET_TICKS, [f"{100 * tick:g}%" for tick in _DET_TICKS])
    ax.set(xlim=(0.0005, 0.97), ylim=(0.0005, 0.97))
    return finish(ax, translate("plot.fpr"), translate("plot.fnr"), "upper right")


def scores(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _binary_series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        table = line.ranking.table()
        values = line.ranking.as_given(table.scores).astype(float)
        for side, mass in enumerate((table.neg, table.pos)):
            name = translate(
                "plot.class",
                label=short(translate.label(line.model.task.labels[side])),
                rows=mass.sum(),
            )
            bars = ax.stairs(
                *_histogram(values, mass), fill=len(series) == 1, label=line.labelled(name)
            )
            if len(series) == 1:
                bars.set(alpha=0.55, color=COLOURS[side], linewidth=0)
            else:
                style = line_style(number)
                dashes = "-" if side else ":"
                bars.set(edgecolor=style["color"], linewidth=style["linewidth"], linestyle=dashes)
    _mark_threshold(ax, subject)
    ax.yaxis.set_major_formatter(percent_ticks())
    ax.set_ymargin(0.25)  # Room for the legend above the bars.
    return finish(ax, translate("plot.score"), translate("plot.share-of-class"), "best")


def _histogram(values: Array, mass: Array) -> tuple[Array, Array]:
    """Shares of the mass. An infinite score counts in the outermost bin."""
    finite = values[np.abs(values) < 1e300]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    if high > low:
        margin = max((high - low) / (_BINS - 1) / 2, abs(high) * 1e-9)
    else:
        margin = max(0.5, abs(high) / 100)
    span = low - margin, high + margin
    return np.histogram(values.clip(low, high), _BINS, span, weights=mass / mass.sum())


def thresholds(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    series = _binary_series(subject)
    ax = axes(ax)
    for number, line in enumerate(series):
        curve, prevalence = line.curve, line.model.settings.prevalence
        is_of_parts = line.model.task.terms == "inspection"
        keys = ("fnr", "fpr") if is_of_parts else ("recall", "precision", "f1")
        for colour, metric in enumerate(map(find_label_metric, keys)):
            name = title(metric, translate)
            if metric.adjusted_prevalence(prevalence):
                name += f" ({translate('report.at-prevalence', prevalence=prevalence)})"
            ax.plot(
                curve.thresholds.astype(float),
                metric.of_positive(curve.counts, prevalence).value,
                drawstyle="steps-post",
                label=line.labelled(name),
                **line_style(colour + len(COLOURS) * number),
            )
    _mark_threshold(ax, subject)
    ax.set_ylim(-0.02, 1.02)
    ax.yaxis.set_major_formatter(percent_ticks())
    return finish(ax, translate("plot.threshold"), "", "best")
