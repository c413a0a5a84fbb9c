"""Rates over time."""

import math

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import check_known
from hantei.language import Translator
from hantei.presentation.chart import Axis, Chart
from hantei.presentation.figures.style import (
    curve,
    limits_around,
    points,
    segments,
    short,
    short_names,
)
from hantei.presentation.view import FigureSubject, models_of, trend_metrics
from hantei.presentation.wording import title

# The characters that fit along the axis on a phone.
_ROOM_FOR_TICKS = 40


def trend(
    subject: FigureSubject,
    translate: Translator,
    *,
    metric: str | None = None,
    column: str | None = None,
) -> Chart:
    models = models_of(subject)
    *_, last = models.values()
    dated = {own.name: own for own, _ in last.slicings if own.starts}
    if not dated:
        raise InputError("nothing-to-draw")
    check_known([column] if column else [], dated)
    periods = dated[column or next(iter(dated))]
    names = [metric] if metric else trend_metrics(last)[: 2 if len(models) == 1 else 1]
    metrics = list(map(last.metric, names))
    lines = [
        (name, model, own)
        for own in metrics
        for name, model in zip(short_names(models), models.values(), strict=True)
        if model.has(own.key)
    ]
    starts, series = np.array(periods.starts), []
    step = np.diff(starts).min() if len(starts) > 1 else 1
    values: list[float] = []
    highs: list[float] = []
    for number, (name, model, own) in enumerate(lines):
        slices = [s for s in model.slices if s.column == periods.name and s.value is not None]
        value, low, high = np.array(
            [(e.value, e.low, e.high) for e in (s[own.key] for s in slices)]
        ).T
        values += value.tolist()
        highs += high[~np.isnan(high)].tolist()
        x = starts + step * 0.4 * (number - (len(lines) - 1) / 2) / len(lines)
        label = (name or title(own, translate)) if len(lines) > 1 else ""
        # One model's metric has the colour that it has beside the threshold.
        tradeoff = list(model.task.defaults.tradeoff)
        colour = tradeoff.index(own.key) if not name and set(names) <= set(tradeoff) else number
        series += [
            curve(x, value, colour, label)._replace(width=1.2),
            points(x, value, colour)._replace(width=4),
            curve(segments(x, x), segments(low, high), colour)._replace(width=1.4, opacity=0.45),
        ]
    heights = limits_around(*(own.y for own in series))
    are_rates = all(own.is_rate for own in metrics)
    # One short period's interval must not flatten the rest.
    highest = max(np.nanmax(values, initial=0), 2 * np.nanmedian(highs or [0]))
    if are_rates and 0 < 1.1 * highest < heights[1]:
        heights = -0.03 * highest, 1.1 * highest
    ticks = _spaced(starts, _ROOM_FOR_TICKS // (len(str(periods.groups[0])) + 2))
    return Chart(
        Axis(
            translate(f"slice.{periods.period}", column=short(periods.name)),
            limits_around(starts - step / 2, starts + step / 2),
            ticks={starts[at]: str(periods.groups[at]) for at in ticks},
        ),
        Axis(title(metrics[0], translate) if len(metrics) == 1 else "", heights, are_rates),
        series,
    )


def _spaced(starts: Array, most: int) -> list[int]:
    """The periods to name, far enough apart however uneven the gaps between them are."""
    ticks = [0]
    for at, start in enumerate(starts):
        if start - starts[ticks[-1]] >= max(np.ptp(starts) / most, math.ulp(1)):
            ticks.append(at)
    return ticks
