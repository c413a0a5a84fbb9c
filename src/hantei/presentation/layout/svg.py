"""A chart for a page: its lines as SVG that stretches, and its words as text that wraps."""

from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from hantei.inputs.arrays import Array
from hantei.presentation.chart import Axis, Chart, Series
from hantei.presentation.layout.scales import drawable, share_along, ticks_of

#: The units across the plot, and down it.
RESOLUTION = 1000
# The characters that fit along an axis on a phone.
_ROOM_FOR_TICKS = 36


class Tick(NamedTuple):
    #: In percent of the axis.
    place: float
    text: str


class PageChart(NamedTuple):
    chart: Chart
    #: Each series with its outline as a path.
    paths: list[tuple[Series, str]]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    #: In characters.
    y_tick_width: int


def for_page(chart: Chart) -> PageChart:
    # Areas lie under the lines.
    ordered = sorted(chart.series, key=lambda series: series.kind != "area")
    paths = [(series, _path(drawable(series, chart), chart)) for series in ordered]
    y_ticks = _ticks(chart.y)
    width = max((cell_len(tick.text) for tick in y_ticks), default=0)
    return PageChart(chart, paths, _ticks(chart.x, is_narrow=chart.shape == "rows"), y_ticks, width)


def _ticks(axis: Axis, *, is_narrow: bool = False) -> list[Tick]:
    return [
        Tick(round(100 * float(share_along(axis, at)), 2), text)
        for at, text in ticks_of(axis, _ROOM_FOR_TICKS // (1 + is_narrow)).items()
    ]


def _path(series: Series, chart: Chart) -> str:
    shares = np.column_stack([share_along(chart.x, series.x), 1 - share_along(chart.y, series.y)])
    places = np.round(RESOLUTION * shares)
    is_gap = np.isnan(places).any(axis=1)
    if series.kind in ("circles", "squares"):  # The cap of a line without length.
        return "".join(f"M{x:.0f} {y:.0f}h.01" for x, y in places[~is_gap])
    runs = np.split(places[~is_gap].astype(int), (~is_gap).cumsum()[is_gap])
    return "".join(_polyline(run) for run in runs if len(run) > 1)


def _polyline(places: Array) -> str:
    """Moves from point to point, with those in one direction joined."""
    moves = np.diff(places, axis=0)
    moves = moves[moves.any(axis=1)]
    if not len(moves):
        return ""
    directions = moves // np.gcd(*moves.T)[:, None]
    turns = np.flatnonzero(np.append(True, (directions[1:] != directions[:-1]).any(axis=1)))
    joined = " ".join(map(str, np.add.reduceat(moves, turns).ravel().tolist()))
    return f"M{places[0, 0]} {places[0, 1]}l{joined}".replace(" -", "-")
