"""The confusion matrix as a figure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.arithmetic import divide
from hantei.counts.cells import Cells
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Label
from hantei.language import Translator, amount, percent
from hantei.presentation.figures.style import axes, finish, percent_ticks, short
from hantei.presentation.view import FigureSubject, MatrixRows, models_of

#: The most classes whose matrix is drawn, and the most whose cells are written in.
MOST_DRAWN = 200
MOST_WRITTEN_IN = 15
_MOST_WITH_PERCENT_SIGNS = 6
_MOST_TICKS = 34
_CELL_NAMES = ("tn", "fp", "fn", "tp")


class LabelledCells(NamedTuple):
    labels: Sequence[Label]
    cells: Cells
    has_positive: bool


def confusion(
    subject: FigureSubject | LabelledCells,
    translate: Translator,
    ax: Axes | None,
    *,
    shares: bool = False,
    rows: MatrixRows = "truth",
) -> Axes:
    matrix = subject if isinstance(subject, LabelledCells) else _matrix_of(subject)
    size = len(matrix.labels)
    if size > MOST_DRAWN:
        raise InputError("too-many-to-draw", classes=size, most=MOST_DRAWN)
    ax = axes(ax)
    counts = matrix.cells.dense()
    share = divide(counts, counts.sum(axis=1, keepdims=True))
    is_written_in = size <= MOST_WRITTEN_IN
    # Among many classes each mix-up is a small share, which a root scale keeps visible.
    norm = PowerNorm(1 if is_written_in else 0.4, 0, 1)
    image = ax.imshow(
        share if rows == "truth" else share.T, cmap="Blues", norm=norm, interpolation="none"
    )
    colour_bars = []
    if is_written_in:
        fontsize = min(12, 380 / size / max(len(amount(counts.max())), 3))
        for (truth, pred), count in np.ndenumerate(counts):
            text = _share_text(share[truth, pred], size) if shares else amount(count)
            if matrix.has_positive and pred < size:
                text += "\n" + translate(f"cell.{_CELL_NAMES[2 * truth + pred]}")
            x, y = (pred, truth) if rows == "truth" else (truth, pred)
            colour = _text_colour(share[truth, pred], count)
            ax.text(x, y, text, ha="center", va="center", color=colour, fontsize=fontsize)
    else:
        ticks = [0, 0.01, 0.05, 0.2, 0.5, 1]
        name = translate("plot.share-of-class")
        bar = ax.figure.colorbar(
            image, ax=ax, shrink=0.8, label=name, ticks=ticks, format=percent_ticks()
        )
        colour_bars.append(bar.ax)
    labels = list(map(translate.label, matrix.labels))
    answers = [*labels, translate("matrix.undecided")][: matrix.cells.width]
    if rows == "truth":
        _name_classes(ax, answers, labels, is_written_in)
    else:
        _name_classes(ax, labels, answers, is_written_in)
    across, down = translate("plot.predicted"), translate("plot.actual")
    if rows != "truth":
        across, down = down, across
    if shares and is_written_in and size > _MOST_WITH_PERCENT_SIGNS:
        down += " (%)"
    return finish(ax, across, down, grid=None, extra=colour_bars)


def _matrix_of(subject: FigureSubject) -> LabelledCells:
    """Of a comparison, the last model's."""
    if isinstance(subject, ThresholdAnalysis):
        subject = subject.chosen.analysis
    *_, model = models_of(subject).values()
    if model.summary.matrix is None:
        raise InputError("nothing-to-draw")
    return LabelledCells(model.task.labels, model.summary.matrix, model.task.has_positive)


def _share_text(share: float, classes: int) -> str:
    if math.isnan(share):
        return "–"
    return percent(share) if classes <= _MOST_WITH_PERCENT_SIGNS else f"{100 * share:.0f}"


def _text_colour(share: float, count: Array) -> str:
    if share > 0.55:
        return "white"
    return "#222222" if count else "#9aa0a6"


def _name_classes(
    ax: Axes, across: Sequence[Label], down: Sequence[Label], is_written_in: bool
) -> None:
    def ticked(labels: Sequence[Label]) -> tuple[range, list[str]]:
        ticks = range(0, len(labels), math.ceil(len(labels) / _MOST_TICKS))
        return ticks, [short(labels[at]) for at in ticks]

    fontsize = 10 if is_written_in else 6.5
    ax.set_yticks(*ticked(down), fontsize=fontsize)
    ticks, names = ticked(across)
    if sum(len(name.encode()) + 1 for name in names) <= 40:
        ax.set_xticks(ticks, names, fontsize=fontsize)
    elif is_written_in:
        ax.set_xticks(
            ticks, names, fontsize=fontsize, rotation=40, ha="right", rotation_mode="anchor"
        )
    else:
        ax.set_xticks(ticks, names, fontsize=fontsize, rotation=90)
    ax.tick_params(length=0 if is_written_in else 2)
