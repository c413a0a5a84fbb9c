"""Figures as image files, and as SVG for the page."""

import io
import re
import threading
import warnings
from typing import Any, NamedTuple, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hantei import plot
from hantei.analyses.result import View
from hantei.analyses.threshold import Thresholds
from hantei.errors import InputError
from hantei.plot.style import SIZE, models_of

# Matplotlib takes these choices only from its global settings, which are put back afterwards.
_settings_lock = threading.Lock()


def _drawn(result: Any, name: str, view: View, size: tuple[float, float], **options: Any) -> Axes:
    ax = Figure(size, layout="constrained").subplots()
    options |= {"rows": view.rows} if name == "confusion" else {}
    return getattr(plot, name)(result, ax, lang=view.lang, **options)  # type: ignore[no-any-return]


def _saved(ax: Axes, form: str, settings: dict[Any, Any]) -> bytes:
    content, undated = io.BytesIO(), {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
    usual: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "hantei"}
    with (
        _settings_lock,
        matplotlib.rc_context(usual | settings),
        warnings.catch_warnings(),
    ):
        if settings:  # The browser draws the text, with its own fonts.
            warnings.filterwarnings("ignore", "Glyph")
        cast(Figure, ax.figure).savefig(content, format=form, dpi=300, metadata=undated.get(form))
    return content.getvalue()


def image(result: Any, form: str, view: View) -> bytes:
    models = list(models_of(result).values())
    if (name := view.plot) is None:
        ranked = all(ev.summary.rankings and ev.scheme.mode == "binary" for ev in models)
        name = (
            "roc"
            if ranked
            else "differences"
            if len(models) > 1
            else "confusion"
            if models[0].confusion
            else "roc"
        )
        name = "thresholds" if isinstance(result, Thresholds) else name
    if name not in plot.__all__:
        raise InputError("unknown-plot", plot=name, plots=plot.__all__)
    return _saved(_drawn(result, name, view, SIZE), form, {})


class Chart(NamedTuple):
    svg: str
    ax: Axes

    def place(self, x: float, y: float | None = None) -> list[float] | None:
        """A point, or without `y` an upright line, in percent of the chart from its top left."""
        to_chart = self.ax.transData + self.ax.figure.transFigure.inverted()
        bottom, top = self.ax.get_ylim()
        (left, up), (_, down) = to_chart.transform([(x, top if y is None else y), (x, bottom)])
        place = [round(100 * float(share), 2) for share in (left, 1 - up, up - down)][
            : 3 if y is None else 2
        ]
        return place if all(0 <= share <= 100 for share in place) else None


def chart(
    result: Any, name: str, view: View, key: str, height: float = 3.5, **options: Any
) -> Chart:
    """`key` keeps the figure's IDs apart from those of the others on a page."""
    ax = _drawn(result, name, view, (4.7, height), **options)
    svg = _saved(
        ax, "svg", {"svg.fonttype": "none", "svg.hashsalt": key, "svg.image_inline": True}
    ).decode()
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.DOTALL)

    def slim(tag: re.Match[str]) -> str:
        text = tag[0].replace('<g id="marker"', '<g class="marker"')
        text = re.sub(
            r'^<g id="[^"]*"| xmlns(:\w+)?="[^"]*"|font-family: [^;"]*;? ?',
            lambda m: "<g" * m[0].startswith("<g"),
            text,
        )
        return (
            text
            if tag[0].startswith("<image")
            else re.sub(r"\s+", " ", re.sub(r"(\d\d\.\d\d)\d+", r"\1", text))
        )

    return Chart(re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]*>", slim, svg)), ax)
