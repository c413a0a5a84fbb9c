"""The confusion matrix as a figure."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.arithmetic import divide
from hantei.counts.cells import Cells
from hantei.errors import InputError
from hantei.inputs.labels import Label
from hantei.language import Translator, amount, percent
from hantei.presentation.chart import Axis, Heatmap
from hantei.presentation.figures.style import short_names
from hantei.presentation.view import FigureSubject, MatrixRows, models_of

#: The most classes whose matrix is drawn, and the most whose cells are written in.
MOST_DRAWN = 200
MOST_WRITTEN_IN = 15
_MOST_WITH_PERCENT_SIGNS = 6
_MOST_TICKS = 30
_LONGEST_TICK = 24
_CELL_NAMES = ("tn", "fp", "fn", "tp")


class LabelledCells(NamedTuple):
    labels: Sequence[Label]
    cells: Cells
    has_positive: bool


def confusion(
    subject: FigureSubject | LabelledCells,
    translate: Translator,
    *,
    shares: bool = False,
    rows: MatrixRows = "truth",
) -> Heatmap:
    matrix = subject if isinstance(subject, LabelledCells) else _matrix_of(subject)
    size = len(matrix.labels)
    if size > MOST_DRAWN:
        raise InputError("too-many-to-draw", classes=size, most=MOST_DRAWN)
    counts = matrix.cells.dense()
    share = divide(counts, counts.sum(axis=1, keepdims=True))
    texts = {}
    for (truth, pred), count in np.ndenumerate(counts) if size <= MOST_WRITTEN_IN else ():
        text = _share_text(share[truth, pred], size) if shares else amount(count)
        if matrix.has_positive and pred < size:
            text += "\n" + translate(f"cell.{_CELL_NAMES[2 * truth + pred]}")
        texts[(truth, pred) if rows == "truth" else (pred, truth)] = text
    labels = short_names(map(translate.label, matrix.labels), _LONGEST_TICK)
    answers = [*labels, translate("matrix.undecided")][: matrix.cells.width]
    x = _class_axis(translate("plot.predicted"), answers)
    y = _class_axis(translate("plot.actual"), labels)
    if rows != "truth":
        x, y, share = y, x, share.T
    if shares and texts and size > _MOST_WITH_PERCENT_SIGNS:
        y = y._replace(title=f"{y.title} (%)")
    return Heatmap(
        x, y._replace(limits=y.limits[::-1]), share, texts, translate("plot.share-of-class")
    )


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


def _class_axis(title: str, names: Sequence[str]) -> Axis:
    ticks = range(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    return Axis(title, (-0.5, len(names) - 0.5), ticks={at: names[at] for at in ticks})
