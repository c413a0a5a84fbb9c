"""A report, composed once for every format.

Every string here is plain text. Escaping it is the job of whatever lays it out.
"""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple, Self, TypeAlias

from hantei.language import Translator
from hantei.presentation.chart import Chart, Heatmap

#: "exact" is a number that is written in full.
Unit: TypeAlias = Literal["rate", "count", "plain", "exact", "p-value"]


class NumberCell(str):
    """A table's cell that knows the numbers behind its text, such as `value`, `low` and `high`."""

    __slots__ = ("parts", "unit")
    parts: dict[str, float]
    unit: Unit

    def __new__(cls, text: str, unit: Unit, /, **parts: float) -> Self:
        cell = super().__new__(cls, text)
        cell.parts = parts
        cell.unit = unit
        return cell


class Paragraph(NamedTuple):
    text: str
    tone: Literal["plain", "verdict", "aside", "heading", "passed", "failed"] = "plain"
    #: The name under which a slider changes it.
    live: str | None = None


class Bullets(NamedTuple):
    items: list[str]
    #: Whether they are findings, which a reader must not overlook.
    warning: bool = False


class DisplayTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    #: "<" or ">" for each column.
    align: str
    #: A heading over all the columns but the first.
    over: str = ""
    #: The row and the column of each cell that a reader must not overlook.
    flagged: Collection[tuple[int, int]] = ()


class MatrixCell(NamedTuple):
    text: str
    #: None for rows that were not decided.
    is_right: bool | None
    #: Its share of its true class's rows.
    share: float
    #: "tp", "fp", "fn" or "tn", where there is a positive class.
    name: str | None
    #: For the undecided rows of such a task, "up" or "un", under which a slider changes them.
    live: str | None = None


class MatrixAxis(NamedTuple):
    title: str
    labels: list[str]
    #: Each label in words that name the axis too, such as "actual cat".
    headings: list[str]


class Matrix(NamedTuple):
    cells: list[list[MatrixCell]]
    down: MatrixAxis
    across: MatrixAxis


class Definition(NamedTuple):
    name: str
    meaning: str
    #: The formula with the user's numbers in it.
    worked: str


class Definitions(NamedTuple):
    entries: list[Definition]


class KeyFigures(NamedTuple):
    """A few metrics in large type."""

    #: Each metric's title by its key.
    titles: dict[str, str]
    #: Each text by a name such as "recall" or "recall.interval", under which a slider changes it.
    texts: dict[str, str]


class Figure(NamedTuple):
    name: str
    chart: Chart | Heatmap


#: What every format can show.
PlainPart: TypeAlias = Paragraph | Bullets | DisplayTable
Part: TypeAlias = PlainPart | Matrix | Definitions | KeyFigures | Figure
#: Parts that stand together, with no space between them.
Passage: TypeAlias = Sequence[Part]
#: What a section is for. A page puts each kind in a place of its own.
Role: TypeAlias = Literal[
    "opening", "requirements", "overview", "body", "mistakes", "appendix", "methods"
]


class Section(NamedTuple):
    role: Role
    passages: Sequence[Passage]
    title: str = ""
    #: How to read it.
    caption: str = ""
    #: Whether it is unclear without its title. Formats that save room show only such titles.
    needs_title: bool = False
    #: Whether it stays at the report's threshold when a slider moves, and so must name that.
    is_at_threshold: bool = True

    @property
    def parts(self) -> list[Part]:
        return [part for passage in self.passages for part in passage]


class SliderStop(NamedTuple):
    """All that changes with the threshold."""

    texts: dict[str, str]
    #: Where each figure, by its name, marks the threshold: a point, or an upright line.
    marks: Mapping[str, tuple[float, ...]]
    threshold: float = math.nan
    #: The thresholds between these two give the same figures.
    reach: tuple[float, float] = (math.nan, math.nan)


class Slider(NamedTuple):
    stops: list[SliderStop]
    #: What is shown until the slider moves, and the stop that is nearest to it.
    initial: SliderStop
    start: int
    #: "≥" or "≤".
    sign: str
    #: What marks the sections that stay at the report's threshold, if it has one.
    home: str


class Document(NamedTuple):
    title: str
    #: In the order of reading, where a format has only one column.
    sections: list[Section]
    #: For the few words that a layout adds.
    translate: Translator
    slider: Slider | None = None


_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Control characters spelled out, so that a label cannot move the cursor or flip a line."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
