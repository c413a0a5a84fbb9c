"""A chart on Matplotlib's axes, with text that stays as typed."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis as MatplotlibAxis
from matplotlib.colors import PowerNorm
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import Formatter, FuncFormatter
from matplotlib.transforms import offset_copy
from scipy import special

from hantei.presentation.chart import Axis, Chart, Heatmap, Series
from hantei.presentation.layout.font import japanese_font, needs_japanese_font
from hantei.presentation.layout.scales import drawable, probit, tick_text

_WIDTH = 5.2
_LEGEND_LINE = 0.19
_DASHES = {"solid": "-", "dashed": (0, (4, 2.5)), "dotted": (0, (1, 1.5))}
# The Japanese font has only its own forms of these.
_JAPANESE_SIGNS = str.maketrans("≥≤", "≧≦")
_MARKERS = {"circles": "o", "squares": "s"}
# The characters that fit under a matrix without being turned.
_ROOM_FOR_TICKS = 40


def size_of(figure: Chart | Heatmap) -> tuple[float, float]:
    """In inches."""
    if isinstance(figure, Heatmap):
        longest = max(len(name) for name in (figure.x.ticks or {}).values())
        return _WIDTH + longest / 18, 4.4 + longest / 18
    height = {"square": 4.6, "wide": 3.5, "rows": 0.9 + 0.3 * len(figure.y.ticks or ())}
    return _WIDTH, height[figure.shape] + _LEGEND_LINE * (len(figure.legend) + len(figure.notes))


def draw(figure: Chart | Heatmap, ax: Axes | None) -> Axes:
    """Without axes, on a new figure of pyplot's."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=size_of(figure), layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise TypeError(f"ax should be Matplotlib's Axes, not {ax!r}. Give other options by name.")
    panels = _draw_heatmap(figure, ax) if isinstance(figure, Heatmap) else _draw_chart(figure, ax)
    for text in (text for panel in panels for text in panel.findobj(Text)):
        text.set(parse_math=False, usetex=False)
        if needs_japanese_font(text.get_text()):
            font = text.get_fontproperties().copy()
            font.set_file(japanese_font())
            text.set(fontproperties=font, text=text.get_text().translate(_JAPANESE_SIGNS))
    return ax


def _draw_chart(chart: Chart, ax: Axes) -> list[Axes]:
    artists = [_draw_series(drawable(series, chart), ax) for series in chart.series]
    if chart.x.is_probit:
        ax.set_xscale("function", functions=(probit, special.ndtr))
        ax.set_yscale("function", functions=(probit, special.ndtr))
    _set_axes(chart, ax)
    ax.grid(axis="x" if chart.shape == "rows" else "both", color="#e6e8eb", linewidth=0.8)
    ax.set_axisbelow(True)
    ax.spines[["top", "right"]].set_visible(False)
    if chart.shape == "rows":
        ax.tick_params(axis="y", length=0, labelsize="small")
        ax.locator_params(axis="x", nbins=4)
    handles = [artist for artist, series in zip(artists, chart.series, strict=True) if series.label]
    handles += [Line2D([], [], linestyle="") for _ in chart.notes]
    if handles:
        _add_legend(ax, handles, [*(series.label for series in chart.legend), *chart.notes])
    return [ax]


def _draw_series(series: Series, ax: Axes) -> Artist:
    style: dict[str, Any] = {"color": series.colour, "alpha": series.opacity, "label": series.label}
    if series.kind == "area":
        return ax.fill(series.x, series.y, linewidth=0, **style)[0]
    (line,) = ax.plot(series.x, series.y, linewidth=series.width, linestyle=_DASHES[series.dashes])
    line.set(**style)
    if series.kind != "line":
        line.set(linestyle="", marker=_MARKERS[series.kind], markersize=series.width)
    if series.tag:
        _add_tag(ax, series)
    return line


def _add_tag(ax: Axes, series: Series) -> None:
    """Toward the middle of the figure, where a curve leaves room."""
    x, y = series.x[0], series.y[0]
    right, up = (1 if x < 0.6 else -1), (1 if y < 0.1 else -1)
    ax.annotate(
        series.tag,
        (x, y),
        (7 * right, 7 * up),
        textcoords="offset points",
        ha="left" if right > 0 else "right",
        va="bottom" if up > 0 else "top",
        fontsize="small",
    )


def _add_legend(ax: Axes, handles: list[Artist], labels: list[str]) -> None:
    """Under the axes, where it covers nothing, if the figure's layout makes room for it there."""
    # A legend would pass over a label that starts with an underscore.
    legend = ax.legend(handles, [""] * len(handles), fontsize="small", edgecolor="none")
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    figure = ax.get_figure(root=True)
    if figure is not None and figure.get_layout_engine() is not None:
        legend.set_loc("upper right")
        legend.set_bbox_to_anchor((1, 0), offset_copy(ax.transAxes, figure, y=-0.45))


def _set_axes(figure: Chart | Heatmap, ax: Axes) -> None:
    _set_ticks(figure.x, ax.xaxis)
    _set_ticks(figure.y, ax.yaxis)
    ax.set(xlabel=figure.x.title, ylabel=figure.y.title, xlim=figure.x.limits, ylim=figure.y.limits)


def _set_ticks(axis: Axis, drawn: MatplotlibAxis) -> None:
    if axis.ticks is not None:
        names = [
            name.translate(_JAPANESE_SIGNS) if needs_japanese_font(name) else name
            for name in axis.ticks.values()
        ]
        drawn.set_ticks(list(axis.ticks), names)
    elif axis.is_percent:
        drawn.set_major_formatter(_percent_ticks())


def _percent_ticks() -> Formatter:
    return FuncFormatter(lambda share, _: tick_text(share, is_percent=True))


def _draw_heatmap(heatmap: Heatmap, ax: Axes) -> list[Axes]:
    # Among many classes each mix-up is a small share, which a root scale keeps visible.
    norm = PowerNorm(1 if heatmap.texts else 0.4, 0, 1)
    image = ax.imshow(heatmap.shares, cmap="Blues", norm=norm, interpolation="none")
    _set_axes(heatmap, ax)
    ax.grid(False)
    ax.tick_params(length=0 if heatmap.texts else 2, labelsize=10 if heatmap.texts else 6.5)
    if sum(len(name.encode()) + 1 for name in (heatmap.x.ticks or {}).values()) > _ROOM_FOR_TICKS:
        for name in ax.get_xticklabels():
            name.set(rotation=45 if heatmap.texts else 90, rotation_mode="anchor")
            name.set(ha="right", va="top" if heatmap.texts else "center")
    if not heatmap.texts:
        ticks = [0, 0.01, 0.05, 0.2, 0.5, 1]
        bar = ax.figure.colorbar(
            image,
            ax=ax,
            shrink=0.8,
            label=heatmap.scale_title,
            ticks=ticks,
            format=_percent_ticks(),
        )
        return [ax, bar.ax]
    longest = max(len(text.partition("\n")[0]) for text in heatmap.texts.values())
    fontsize = min(12, 380 / len(heatmap.shares) / max(longest, 3))
    for (row, column), text in heatmap.texts.items():
        share = np.nan_to_num(heatmap.shares[row, column])
        on_light = "#222222" if share else "#9aa0a6"
        colour = "white" if share > 0.55 else on_light
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=fontsize)
    return [ax]
