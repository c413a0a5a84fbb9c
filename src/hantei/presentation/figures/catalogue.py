"""The figures by their names."""

import functools
from collections.abc import Callable

from matplotlib.axes import Axes

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.errors import InputError
from hantei.language import Translator
from hantei.presentation.document import Drawing
from hantei.presentation.figures import curves, intervals, matrix, probabilities
from hantei.presentation.figures.trend import trend
from hantei.presentation.view import Analysis, FigureSubject, View, models_of


def _figures(
    view: View, column: str | None, metric: str | None
) -> dict[str, Callable[[FigureSubject, Translator, Axes], Axes]]:
    return {
        "calibration": probabilities.calibration,
        "confusion": functools.partial(matrix.confusion, rows=view.rows),
        "decision_curve": probabilities.decision_curve,
        "det": curves.det,
        "differences": intervals.differences,
        "gains": curves.gains,
        "precision_recall": curves.precision_recall,
        "roc": curves.roc,
        "scores": curves.scores,
        "slices": functools.partial(intervals.slices, column=column),
        "thresholds": curves.thresholds,
        "trend": functools.partial(trend, column=column, metric=metric),
    }


def drawing(
    name: str,
    subject: FigureSubject,
    view: View,
    column: str | None = None,
    metric: str | None = None,
) -> Drawing:
    figures = _figures(view, column, metric)
    if name not in figures:
        raise InputError("unknown-plot", plot=name, plots=list(figures))
    return functools.partial(figures[name], subject, view.of(subject).translator)


def named_drawing(analysis: Analysis, view: View) -> Drawing:
    """The figure that the view names or, if it names none, the one that says most."""
    return drawing(_default_plot(analysis) if view.plot is None else view.plot, analysis, view)


def _default_plot(analysis: Analysis) -> str:
    if isinstance(analysis, ThresholdAnalysis):
        return "thresholds"
    models = list(models_of(analysis).values())
    if all(model.summary.rankings and model.task.has_positive for model in models):
        return "roc"
    if len(models) > 1:
        return "differences"
    return "confusion" if models[0].summary.matrix else "roc"
