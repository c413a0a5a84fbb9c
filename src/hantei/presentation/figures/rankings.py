"""The rankings that a figure draws, and the operating point that it marks."""

import math
from typing import NamedTuple

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import auc_of
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.counts.ranking import CURVE_STEPS, Curve, Ranking
from hantei.errors import InputError
from hantei.formulas import label
from hantei.formulas.lookup import find_label_metric
from hantei.language import Translator
from hantei.presentation.chart import Series
from hantei.presentation.figures.style import COLOURS, INK, curve, short_names
from hantei.presentation.view import MOST_CURVES, FigureSubject, models_of
from hantei.presentation.wording import number, rule, threshold_text, title

#: For each curve, the rates along its two axes.
_RATES = {
    "roc": (label.fpr, label.recall),
    "precision_recall": (label.recall, label.precision),
    "gains": (label.selection_rate, label.recall),
    "det": (label.fpr, label.fnr),
}


class NamedRanking(NamedTuple):
    """One model's ranking, or that of one of its classes."""

    name: str
    model: ModelAnalysis
    ranking: Ranking

    @property
    def curve(self) -> Curve:
        return self.ranking.thinned(CURVE_STEPS).curve()

    def labelled(self, text: str) -> str:
        return f"{self.name}: {text}" if self.name else text


def rankings_of(subject: FigureSubject) -> list[NamedRanking]:
    """Of many, those with the lowest AUC."""
    found = []
    for name, model in models_of(subject).items():
        if not model.summary.rankings:
            raise InputError("needs-scores", metric="roc_auc")
        for position, ranking in zip(model.task.focus_classes, model.summary.rankings, strict=True):
            names = [name] if model.task.has_positive else [name, str(model.task.labels[position])]
            if ranking.total.pos and ranking.total.neg:
                found.append(NamedRanking(" · ".join(filter(None, names)), model, ranking))
    if not found:
        raise InputError("nothing-to-draw")
    weakest = sorted(found, key=lambda own: auc_of(own.ranking))[:MOST_CURVES]
    drawn = [own for own in found if own in weakest]
    names = short_names(own.name for own in drawn)
    return [own._replace(name=name) for own, name in zip(drawn, names, strict=True)]


def binary_rankings_of(subject: FigureSubject) -> list[NamedRanking]:
    rankings = rankings_of(subject)
    if not all(own.model.task.has_positive for own in rankings):
        raise InputError("nothing-to-draw")
    return rankings


def _marked_model(subject: FigureSubject) -> ModelAnalysis | None:
    if isinstance(subject, ThresholdAnalysis):
        subject = subject.chosen.analysis if subject.has_one_point else {}
    if not isinstance(subject, ModelAnalysis):
        return None
    return subject if subject.task.has_positive and subject.summary.predictions else None


def places_of(model: ModelAnalysis) -> dict[str, tuple[float, ...]]:
    """Where each figure marks these predictions: at a point, or with an upright line."""
    counts = model.summary.positive_counts
    threshold = math.nan if model.task.threshold is None else float(model.task.threshold)
    places = {name: (x(counts).value, y(counts).value) for name, (x, y) in _RATES.items()}
    return places | {"scores": (threshold,), "thresholds": (threshold,)}


def operating_point(subject: FigureSubject, figure: str, translate: Translator) -> list[Series]:
    if (model := _marked_model(subject)) is None:
        return []
    task, counts = model.task, model.summary.positive_counts
    keys = ("recall", "precision") if figure == "precision_recall" else task.defaults.slice_columns
    figures = [
        f"{title(metric, translate)} {number(metric, metric(counts).value, translate)}"
        for metric in map(find_label_metric, keys)
    ]
    tag = "" if task.threshold is None else rule(task)
    name = translate("plot.point" if tag else "plot.predictions", rule=tag, figures=figures)
    x, y = places_of(model)[figure]
    marker = curve([x], [y], 0, name)
    return [marker._replace(colour=COLOURS[1], kind="circles", width=8, is_threshold=True, tag=tag)]


def thresholds_of(subject: FigureSubject) -> list[float]:
    """The threshold that a figure marks, and then any lower one."""
    model = _marked_model(subject)
    found = [model.task.threshold, model.task.review_from] if model else []
    return [float(own) for own in found if own is not None and math.isfinite(own)]


def threshold_lines(
    subject: FigureSubject, heights: tuple[float, float], translate: Translator
) -> list[Series]:
    lines = []
    for is_lower, threshold in enumerate(thresholds_of(subject)):
        key = "plot.review-line" if is_lower else "plot.threshold-line"
        name = translate(key, threshold=threshold_text(threshold))
        line = curve([threshold, threshold], heights, 0, name)._replace(colour=INK, width=1)
        lines.append(
            line._replace(dashes="dotted") if is_lower else line._replace(is_threshold=True)
        )
    return lines
