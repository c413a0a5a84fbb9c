"""Figures of estimates with their intervals."""

from collections.abc import Mapping

from matplotlib.axes import Axes

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.slices import as_shown, leading_key, name_of, worst_first
from hantei.errors import InputError
from hantei.inputs.columns import check_known
from hantei.language import Translator, amount
from hantei.presentation.figures.style import (
    COLOURS,
    REFERENCE,
    axes,
    finish,
    legend_label,
    percent_ticks,
    short,
)
from hantei.presentation.view import MOST_SLICES_DRAWN, FigureSubject, compared_metrics, models_of
from hantei.presentation.wording import title
from hantei.uncertainty.estimate import Estimate

_MARKERS = "osD^v"


def _whiskers(ax: Axes, estimates: Mapping[float, Estimate], style: int, name: str) -> None:
    """Each estimate at its height."""
    heights, colour = list(estimates), COLOURS[style % len(COLOURS)]
    lows = [estimate.low for estimate in estimates.values()]
    highs = [estimate.high for estimate in estimates.values()]
    ax.hlines(heights, lows, highs, colour, linewidth=1.8)
    ax.plot(
        [estimate.value for estimate in estimates.values()],
        heights,
        _MARKERS[style % len(_MARKERS)],
        color=colour,
        markersize=5.5,
        label=legend_label(name) if name and estimates else "_",
    )


def _name_rows(ax: Axes, names: list[str], room_above: float = 0) -> None:
    ax.set_yticks(range(len(names)), names, fontsize="small")
    ax.set_ylim(len(names) - 0.4, -0.6 - room_above)
    ax.tick_params(axis="y", length=0)
    ax.locator_params(axis="x", nbins=5)


def _dodge(number: int, models: int) -> float:
    """How far a model's marks stand from the middle of their row."""
    return (number - (models - 1) / 2) * 0.6 / models


def slices(
    subject: FigureSubject,
    translate: Translator,
    ax: Axes | None,
    *,
    metric: str | None = None,
    column: str | None = None,
) -> Axes:
    models = models_of(subject)
    *_, last = models.values()
    items = [item for item in last.slices if column in (None, item.column)]
    if column is not None and last.slices:
        check_known([column], dict.fromkeys(item.column for item in last.slices))
    if not items:
        raise InputError("nothing-to-draw")
    flagged = [
        as_shown(last.task, deficit.metric)[0].key
        for item in items
        for deficit in item.worse
        if deficit.label is None
    ]
    shown = last.metric(metric or next(iter(flagged), leading_key(items[0])))
    is_ordered = all(own.is_ordered for own, _ in last.slicings if column in (None, own.name))
    if not (is_ordered and len(items) <= MOST_SLICES_DRAWN) and (metric or is_ordered):
        items = worst_first(items, shown)
    items = items[:MOST_SLICES_DRAWN]
    ax = axes(ax)
    if len(models) == 1:
        for style, is_worse in enumerate((False, True)):
            rows = {
                float(at): item[shown.key]
                for at, item in enumerate(items)
                if item.flagged == is_worse
            }
            name = translate("plot.worse") if is_worse else short(next(iter(models)))
            _whiskers(ax, rows, style, name)
        overall = float(shown.ratio(last.summary).value)
        ax.axvline(overall, label=translate("plot.overall"), **REFERENCE)
    else:
        row_of = {(item.column, item.value): at for at, item in enumerate(items)}
        for number, (name, model) in enumerate(models.items()):
            rows = {
                row_of[part.column, part.value] + _dodge(number, len(models)): part[shown.key]
                for part in model.slices
                if (part.column, part.value) in row_of and model.has(shown.key)
            }
            _whiskers(ax, rows, number, short(name))
    names = [f"{short(translate(name_of(item)))} ({amount(item.rows)})" for item in items]
    _name_rows(ax, names, room_above=len(items) / 7)
    if shown.is_rate:
        ax.xaxis.set_major_formatter(percent_ticks())
    return finish(ax, title(shown, translate), "", "best", grid="x")


def differences(subject: FigureSubject, translate: Translator, ax: Axes | None) -> Axes:
    if not isinstance(subject, ComparisonAnalysis):
        raise InputError("nothing-to-draw")
    ax = axes(ax)
    candidates = subject.candidates
    # Only metrics in which a rise is a gain stand beside the verdict's.
    metrics = compared_metrics(subject, full=False)
    metrics = [metric for metric in metrics if metric.direction > 0 or metric == subject.primary]
    if subject.first.task.terms == "inspection" and subject.has("fnr"):
        metrics = list(dict.fromkeys([subject.primary, *map(subject.metric, ("fnr", "fpr"))]))
    for number, (name, found) in enumerate(subject.differences(metrics).items()):
        rows = {
            at + _dodge(number, len(candidates)): difference for at, difference in enumerate(found)
        }
        _whiskers(ax, rows, number + 1, short(name) if len(candidates) > 1 else "")
    ax.axvline(0, **REFERENCE)
    ax.update_datalim([(0, 0)])
    ax.autoscale_view(scaley=False)
    _name_rows(ax, [title(metric, translate) for metric in metrics])
    if all(metric.is_rate for metric in metrics):
        ax.xaxis.set_major_formatter(percent_ticks())
    model = short(candidates[0]) if len(candidates) == 1 else translate("mistakes.model")
    return finish(ax, f"{model} − {short(subject.baseline)}", "", "best", grid="x")
