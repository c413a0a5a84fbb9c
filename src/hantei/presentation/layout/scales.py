"""From a chart's numbers to places along its axes."""

import math

import numpy as np
import scipy

from hantei.inputs.arrays import Array, ArrayLike
from hantei.language import round_step
from hantei.presentation.chart import Axis, Chart, Series


def probit(rates: ArrayLike) -> Array:
    return np.asarray(scipy.special.ndtri(np.clip(rates, 1e-12, 1 - 1e-12)))


def share_along(axis: Axis, values: ArrayLike) -> Array:
    """0 at the start of the axis, and 1 at its end."""
    scale = probit if axis.is_probit else np.asarray
    start, end = scale(axis.limits)
    return np.asarray((scale(values) - start) / (end - start))


def drawable(series: Series, chart: Chart) -> Series:
    """With what is infinite brought to a place beyond the axes."""

    def near(values: Array, axis: Axis) -> Array:
        low, high = sorted(axis.limits)
        return values.clip(low - 20 * (high - low), high + 20 * (high - low))

    return series._replace(x=near(series.x, chart.x), y=near(series.y, chart.y))


def tick_text(value: float, *, is_percent: bool) -> str:
    text = f"{100 * value:.10g}%" if is_percent else f"{value:,.12g}"
    return text.replace("-", "−")


def ticks_of(axis: Axis, characters: int) -> dict[float, str]:
    """The axis's own, or as many round numbers as there is room for."""
    if axis.ticks is not None:
        return dict(axis.ticks)
    low, high = axis.limits
    ticks: dict[float, str] = {}
    for most in (6, 4, 3, 2):
        step = round_step((high - low) / (most + 0.5))
        places = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
        ticks = {at: tick_text(at, is_percent=axis.is_percent) for at in places}
        if len(ticks) * (max(map(len, ticks.values()), default=0) + 2) <= characters:
            break
    return ticks
