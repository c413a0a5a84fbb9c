"""Curves on which each point is a threshold."""

import numpy as np

from hantei.formulas import label
from hantei.formulas.lookup import find_ranking_metric
from hantei.language import Translator, figure
from hantei.presentation.chart import Axis, Chart, Series
from hantei.presentation.figures.rankings import NamedRanking, operating_point, rankings_of
from hantei.presentation.figures.style import UNIT_LIMITS, band, curve, reference, share_axis, steps
from hantei.presentation.view import FigureSubject
from hantei.presentation.wording import with_interval
from hantei.uncertainty.ranking_draws import roc_band

_DET_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95)
_MOST_WITH_INTERVALS = 4
_MOST_WITH_BANDS = 2


def _with_area(own: NamedRanking, key: str, curves: int, translate: Translator) -> str:
    """A curve's name with its area, and with the interval where there is room."""
    metric = find_ranking_metric(key)
    area = figure(metric.of_ranking(own.ranking))
    if own.model.task.has_positive and curves <= _MOST_WITH_INTERVALS:
        area = with_interval(metric, own.model.estimate(metric), translate, own.model.confidence)
    return own.labelled(f"{translate(f'plot.{key}')} {area}")


def roc(subject: FigureSubject, translate: Translator) -> Chart:
    rankings, series = rankings_of(subject), []
    for number, own in enumerate(rankings):
        counts = own.curve.counts
        fpr, recall = (np.append(0, rate(counts).value) for rate in (label.fpr, label.recall))
        series.append(
            curve(fpr, recall, number, _with_area(own, "roc_auc", len(rankings), translate))
        )
    series += _roc_bands(rankings, translate)
    series.append(reference([0, 1], [0, 1], translate("plot.chance")))
    series += operating_point(subject, "roc", translate)
    axes = share_axis(translate("plot.fpr")), share_axis(translate("plot.recall"))
    return Chart(*axes, series, shape="square")


def _roc_bands(rankings: list[NamedRanking], translate: Translator) -> list[Series]:
    bands = []
    for number, own in enumerate(rankings if len(rankings) <= _MOST_WITH_BANDS else ()):
        model = own.model
        if model.task.has_positive and model.settings.intervals != "none":
            name = own.labelled(translate("plot.band", level=model.confidence))
            bands.append(band(*roc_band(model.summary, model.settings.estimation), number, name))
    return bands


def precision_recall(subject: FigureSubject, translate: Translator) -> Chart:
    rankings, series = rankings_of(subject), []
    for number, own in enumerate(rankings):
        counts = own.curve.counts
        # Each precision holds over the recall that its threshold gains.
        precision = label.precision(counts).value
        stairs = steps(
            np.append(0, label.recall(counts).value), np.append(precision, precision[-1])
        )
        name = _with_area(own, "average_precision", len(rankings), translate)
        series.append(curve(*stairs, number, name))
    if (prevalence := _shared_prevalence(rankings)) is not None:
        name = translate("plot.prevalence", share=prevalence)
        series.append(reference(UNIT_LIMITS, [prevalence, prevalence], name))
    series += operating_point(subject, "precision_recall", translate)
    axes = share_axis(translate("plot.recall")), share_axis(translate("plot.precision"))
    return Chart(*axes, series, shape="square")


def gains(subject: FigureSubject, translate: Translator) -> Chart:
    rankings, series = rankings_of(subject), []
    for number, own in enumerate(rankings):
        counts = own.curve.counts
        called, found = (
            np.append(0, r(counts).value) for r in (label.selection_rate, label.recall)
        )
        series.append(curve(called, found, number, own.name))
    series.append(reference([0, 1], [0, 1], translate("plot.chance")))
    if (prevalence := _shared_prevalence(rankings)) is not None:
        perfect = reference([0, prevalence, 1], [0, 1, 1], translate("plot.perfect"))
        series.append(perfect._replace(dashes="dotted"))
    series += operating_point(subject, "gains", translate)
    axes = share_axis(translate("plot.share-called")), share_axis(translate("plot.share-found"))
    return Chart(*axes, series, shape="square")


def _shared_prevalence(rankings: list[NamedRanking]) -> float | None:
    totals = [own.ranking.total for own in rankings]
    prevalence, *others = {float(total.pos / (total.pos + total.neg)) for total in totals}
    return None if others else prevalence


def det(subject: FigureSubject, translate: Translator) -> Chart:
    rankings, series = rankings_of(subject), []
    for number, own in enumerate(rankings):
        counts = own.curve.counts
        name = _with_area(own, "roc_auc", len(rankings), translate)
        series.append(curve(label.fpr(counts).value, label.fnr(counts).value, number, name))
    series.append(reference([0, 1], [1, 0], translate("plot.chance")))
    series += operating_point(subject, "det", translate)
    ticks = {tick: f"{100 * tick:g}%" for tick in _DET_TICKS}
    x, y = (
        Axis(translate(key), (0.0005, 0.97), ticks=ticks, is_probit=True)
        for key in ("plot.fpr", "plot.fnr")
    )
    return Chart(x, y, series, shape="square")
