"""A figure as an image file, and as SVG for the page."""

import io
import re
import threading
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hantei.presentation.document import Drawing
from hantei.presentation.figures.style import SIZE

_PAGE_WIDTH = 4.7
_PRINT_DPI = 300
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Matplotlib takes these choices only from its global settings, which are put back afterwards.
_settings_lock = threading.Lock()


def as_image(draw: Drawing, form: str, dpi: int = _PRINT_DPI) -> bytes:
    figure = Figure(SIZE, layout="constrained")
    draw(figure.subplots())
    with _settings_lock, matplotlib.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "hantei"}):
        return _saved(figure, form, dpi)


def _saved(figure: Figure, form: str, dpi: int = _PRINT_DPI) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format=form, dpi=dpi, metadata=_UNDATED.get(form))
    return content.getvalue()


class Chart(NamedTuple):
    svg: str
    ax: Axes

    def place(self, mark: Sequence[float]) -> list[float] | None:
        """In percent of the chart: left and top of a point, and for an upright line its height too.

        None if the mark is undefined or lies outside.
        """
        to_chart = self.ax.transData + self.ax.figure.transFigure.inverted()
        bottom, top = self.ax.get_ylim()
        x, y = (mark[0], top) if len(mark) == 1 else mark
        (left, up), (_, down) = to_chart.transform([(x, y), (x, bottom)])
        shares = [left, 1 - up, up - down] if len(mark) == 1 else [left, 1 - up]
        place = [round(100 * float(share), 2) for share in shares]
        return place if all(0 <= share <= 100 for share in place) else None


def as_chart(draw: Drawing, height: float, key: str) -> Chart:
    """`key` keeps the figure's IDs apart from those of the others on a page."""
    figure = Figure((_PAGE_WIDTH, height), layout="constrained")
    ax = figure.subplots()
    draw(ax)
    with (
        _settings_lock,
        matplotlib.rc_context(
            {"svg.fonttype": "none", "svg.hashsalt": key, "svg.image_inline": True}
        ),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings(
            "ignore", "Glyph"
        )  # The browser draws the text, with its own fonts.
        svg = _saved(figure, "svg").decode()
    svg = re.sub(
        r"<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :], flags=re.S
    )
    svg = re.sub(r"<[^>]*>", lambda tag: _minified(tag[0]), svg)
    return Chart(re.sub(r">\s*\n\s*<", "><", svg), ax)


def _minified(tag: str) -> str:
    """Without what the page does not need: IDs of groups, namespaces, fonts and spare digits."""
    tag = tag.replace('<g id="marker"', '<g class="marker"')
    tag = re.sub(r'^<g id="[^"]*"', "<g", tag)
    tag = re.sub(r' xmlns(:\w+)?="[^"]*"|font-family: [^;"]*;? ?', "", tag)
    if tag.startswith("<image"):
        return tag
    return re.sub(r"\s+", " ", re.sub(r"(\d\d\.\d\d)\d+", r"\1", tag))
