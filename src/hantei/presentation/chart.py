"""A figure as data. Matplotlib draws it for files, and the browser for a page."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

from hantei.inputs.arrays import Array

Dashes: TypeAlias = Literal["solid", "dashed", "dotted"]


class Axis(NamedTuple):
    title: str
    #: At the left or the bottom, and at the other end.
    limits: tuple[float, float]
    is_percent: bool = False
    #: Each tick's text by its place. By default they are round numbers.
    ticks: Mapping[float, str] | None = None
    is_probit: bool = False


class Series(NamedTuple):
    """A line, which NaN breaks, the outline of an area, or separate points."""

    x: Array
    y: Array
    colour: str
    #: Its entry in the legend, if it has one.
    label: str = ""
    kind: Literal["line", "area", "circles", "squares"] = "line"
    dashes: Dashes = "solid"
    #: In points: of a line, or of a marker.
    width: float = 1.8
    opacity: float = 1.0
    #: Whether it marks the threshold, so that a slider moves it.
    is_threshold: bool = False
    #: A few characters to write beside its first point.
    tag: str = ""


class Chart(NamedTuple):
    x: Axis
    y: Axis
    series: Sequence[Series]
    #: Lines of text after the legend.
    notes: Sequence[str] = ()
    #: "square" where both axes have one scale, and "rows" where each tick of `y` names a row.
    shape: Literal["wide", "square", "rows"] = "wide"

    @property
    def legend(self) -> list[Series]:
        return [series for series in self.series if series.label]


class Heatmap(NamedTuple):
    """A confusion matrix in colour."""

    x: Axis
    y: Axis
    shares: Array
    #: What is written in each cell. Where there are too many for that, a colour bar is named.
    texts: Mapping[tuple[int, int], str]
    scale_title: str
