"""Rates over time."""

import math

import numpy as np
from matplotlib.axes import Axes

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import check_known
from hantei.language import Translator
from hantei.presentation.figures.style import (
    COLOURS,
    axes,
    finish,
    legend_label,
    percent_ticks,
    short,
)
from hantei.presentation.view import FigureSubject, models_of, trend_metrics
from hantei.presentation.wording import title

_MOST_TICKS = 6


def trend(
    subject: FigureSubject,
    translate: Translator,
    ax: Axes | None,
    *,
    metric: str | None = None,
    column: str | None = None,
) -> Axes:
    models = models_of(subject)
    *_, last = models.values()
    dated = {own.name: own for own, _ in last.slicings if own.starts}
    if not dated:
        raise InputError("nothing-to-draw")
    check_known([column] if column else [], dated)
    periods = dated[column or next(iter(dated))]
    names = [metric] if metric else trend_metrics(last)[: 2 if len(models) == 1 else 1]
    metrics = list(map(last.metric, names))
    series = [
        (name, model, own)
        for own in metrics
        for name, model in models.items()
        if model.has(own.key)
    ]
    ax, starts = axes(ax), np.array(periods.starts)
    step = np.diff(starts).min() if len(starts) > 1 else 1
    values: list[float] = []
    highs: list[float] = []
    for number, (name, model, own) in enumerate(series):
        slices = [s for s in model.slices if s.column == periods.name and s.value is not None]
        value, low, high = np.array(
            [(e.value, e.low, e.high) for e in (s[own.key] for s in slices)]
        ).T
        values += value.tolist()
        highs += high[~np.isnan(high)].tolist()
        x = starts + step * 0.4 * (number - (len(series) - 1) / 2) / len(series)
        colour, label = COLOURS[number % len(COLOURS)], short(name) or title(own, translate)
        ax.vlines(x, low, high, colour, linewidth=1.4, alpha=0.45)
        label = legend_label(label) if len(series) > 1 else "_"
        ax.plot(x, value, "o-", color=colour, markersize=4, linewidth=1.2, label=label)
    ticks = _spaced(starts)
    ax.set_xticks(
        starts[ticks],
        [str(periods.groups[at]) for at in ticks],
        fontsize="small",
        rotation=30,
        ha="right",
        rotation_mode="anchor",
    )
    if all(own.is_rate for own in metrics):
        ax.yaxis.set_major_formatter(percent_ticks())
        # One short period's interval must not flatten the rest.
        highest = max(np.nanmax(values, initial=0), 2 * np.nanmedian(highs or [0]))
        if 0 < 1.1 * highest < ax.get_ylim()[1]:
            ax.set_ylim(-0.03 * highest, 1.1 * highest)
    across = translate(f"slice.{periods.period}", column=short(periods.name))
    return finish(ax, across, title(metrics[0], translate) if len(metrics) == 1 else "", "best")


def _spaced(starts: Array) -> list[int]:
    """The periods to name, far enough apart however uneven the gaps between them are."""
    ticks = [0]
    for at, start in enumerate(starts):
        if start - starts[ticks[-1]] >= max(np.ptp(starts) / _MOST_TICKS, math.ulp(1)):
            ticks.append(at)
    return ticks
