"""Figures of whether probabilities can be trusted."""

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.language import Translator
from hantei.presentation.chart import Axis, Chart, Series
from hantei.presentation.figures.scores import histogram_outline
from hantei.presentation.figures.style import (
    GREY,
    UNIT_LIMITS,
    band,
    curve,
    points,
    reference,
    segments,
    share_axis,
    short_names,
)
from hantei.presentation.view import FigureSubject, models_of
from hantei.presentation.wording import title, with_interval
from hantei.uncertainty.calibration_curve import calibration_curve

_MOST_WITH_BANDS = 2
# The distribution of the predictions stands under the curve, in a strip of this height.
_STRIP = 0.13
_GAP = 0.03


def _named_models(subject: FigureSubject) -> dict[str, ModelAnalysis]:
    models = models_of(subject)
    return dict(zip(short_names(models), models.values(), strict=True))


def calibration(subject: FigureSubject, translate: Translator) -> Chart:
    models = _named_models(subject)
    series: list[Series] = []
    notes = []
    for number, (name, model) in enumerate(models.items()):
        series += _calibration_series(model, number, name, len(models), translate)
        if model.task.has_positive and model.has("calibration_slope"):
            lines = _fit_lines(model, translate)
            notes += [f"{name}: {line}" for line in lines] if name else lines
    series.append(reference([0, 1], [0, 1], translate("plot.perfect")))
    of_positive = all(model.task.has_positive for model in models.values())
    across = translate("plot.probability" if of_positive else "plot.top-probability")
    ticks = {tick / 5: f"{20 * tick}%" for tick in range(6)}
    up = Axis(translate("plot.observed"), (-_STRIP - _GAP, UNIT_LIMITS[1]), ticks=ticks)
    return Chart(share_axis(across), up, series, notes, shape="square")


def _calibration_series(
    model: ModelAnalysis, number: int, name: str, models: int, translate: Translator
) -> list[Series]:
    table = model.forecasts()
    fitted = calibration_curve(model.summary, model.settings.estimation)
    prefix = f"{name}: " if name else ""
    has_limits = models <= _MOST_WITH_BANDS and model.settings.intervals != "none"
    if fitted.is_smooth:
        series = [
            curve(fitted.predicted, fitted.observed, number, prefix + translate("plot.smoothed"))
        ]
        limits = band(
            fitted.predicted,
            fitted.low,
            fitted.high,
            number,
            prefix + translate("plot.band", level=model.confidence),
        )
    else:
        series = [
            points(fitted.predicted, fitted.observed, number, prefix + translate("plot.observed"))
        ]
        whiskers = segments(fitted.predicted, fitted.predicted), segments(fitted.low, fitted.high)
        limits = curve(
            *whiskers, number, prefix + translate("report.interval", level=model.confidence)
        )
    x, shares = histogram_outline(table.scores.astype(float), table.pos + table.neg, (0, 1))
    # On a root scale the few predictions in the middle show beside the many at the ends.
    bars = curve(x, _STRIP * (np.sqrt(shares / shares.max()) - 1) - _GAP, number)
    bars = bars._replace(
        kind="area", opacity=0.55, label=translate("plot.distribution") * (not number)
    )
    return [
        *series,
        *([limits] if has_limits else []),
        bars._replace(colour=GREY) if models == 1 else bars,
    ]


def _fit_lines(model: ModelAnalysis, translate: Translator) -> list[str]:
    return [
        f"{title(metric, translate)} "
        + with_interval(metric, model.estimate(metric), translate, model.confidence)
        for metric in map(model.metric, ("calibration_slope", "calibration_intercept"))
    ]


def decision_curve(subject: FigureSubject, translate: Translator) -> Chart:
    curves = {name: model.net_benefit() for name, model in _named_models(subject).items()}
    series = [
        curve(own.threshold, own.model, number, name or translate("calibration.model"))
        for number, (name, own) in enumerate(curves.items())
    ]
    first, *_ = curves.values()
    series += [
        reference(first.threshold, first.treat_all, translate("calibration.treat_all")),
        reference([0, 1], [0, 0], translate("calibration.treat_none"))._replace(dashes="solid"),
    ]
    top = max(float(np.nanmax(np.append(own.model, 0.001))) for own in curves.values())
    return Chart(
        Axis(translate("plot.treat-from"), (0, 1), is_percent=True),
        Axis(translate("plot.net-benefit"), (-0.25 * top, 1.1 * top)),
        series,
    )
