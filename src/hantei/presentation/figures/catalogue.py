"""The figures by their names."""

from collections.abc import Callable

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.errors import InputError
from hantei.presentation.chart import Chart, Heatmap
from hantei.presentation.figures import curves, intervals, matrix, probabilities, scores
from hantei.presentation.figures.trend import trend
from hantei.presentation.view import Analysis, FigureSubject, View, models_of

_CHARTS: dict[str, Callable[..., Chart]] = {
    "calibration": probabilities.calibration,
    "decision_curve": probabilities.decision_curve,
    "det": curves.det,
    "differences": intervals.differences,
    "gains": curves.gains,
    "precision_recall": curves.precision_recall,
    "roc": curves.roc,
    "scores": scores.scores,
    "slices": intervals.slices,
    "thresholds": scores.thresholds,
    "trend": trend,
}


def figure_of(name: str, subject: FigureSubject, view: View, **options: str) -> Chart | Heatmap:
    translate = view.of(subject).translator
    if name == "confusion":
        return matrix.confusion(subject, translate, rows=view.rows)
    if name not in _CHARTS:
        raise InputError("unknown-plot", plot=name, plots=sorted([*_CHARTS, "confusion"]))
    return _CHARTS[name](subject, translate, **options)


def named_figure(analysis: Analysis, view: View) -> Chart | Heatmap:
    """The figure that the view names or, if it names none, the one that says most."""
    return figure_of(_default_plot(analysis) if view.plot is None else view.plot, analysis, view)


def _default_plot(analysis: Analysis) -> str:
    if isinstance(analysis, ThresholdAnalysis):
        return "thresholds"
    models = list(models_of(analysis).values())
    if all(model.summary.rankings and model.task.has_positive for model in models):
        return "roc"
    if len(models) > 1:
        return "differences"
    return "confusion" if models[0].summary.matrix else "roc"
