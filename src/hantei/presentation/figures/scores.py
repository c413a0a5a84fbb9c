"""Figures along the scale of the scores."""

import numpy as np

from hantei.formulas.lookup import find_label_metric
from hantei.inputs.arrays import Array
from hantei.language import Translator
from hantei.presentation.chart import Axis, Chart, Series
from hantei.presentation.figures.rankings import binary_rankings_of, threshold_lines, thresholds_of
from hantei.presentation.figures.style import (
    COLOURS,
    UNIT_LIMITS,
    curve,
    limits_around,
    share_axis,
    short_names,
    steps,
)
from hantei.presentation.view import FigureSubject
from hantei.presentation.wording import title

_BINS = 40


def histogram_outline(values: Array, mass: Array, span: tuple[float, float]) -> tuple[Array, Array]:
    """Shares of the mass. A value beyond the span counts in the outermost bin."""
    shares, edges = np.histogram(values.clip(*span), _BINS, span, weights=mass / mass.sum())
    return edges.repeat(2), np.pad(shares.repeat(2), 1)


def scores(subject: FigureSubject, translate: Translator) -> Chart:
    rankings = binary_rankings_of(subject)
    series: list[Series] = []
    for number, own in enumerate(rankings):
        table = own.ranking.table()
        values = own.ranking.as_given(table.scores).astype(float)
        low, high = limits_around(values)
        inset = (high - low) / 40
        labels = short_names(map(translate.label, own.model.task.labels))
        for side, mass in enumerate((table.neg, table.pos)):
            name = own.labelled(translate("plot.class", label=labels[side], rows=mass.sum()))
            bars = curve(
                *histogram_outline(values, mass, (low + inset, high - inset)), number, name
            )
            if len(rankings) == 1:
                series.append(bars._replace(kind="area", colour=COLOURS[side], opacity=0.55))
            else:
                series.append(bars._replace(dashes="solid" if side else "dotted"))
    heights = 0.0, 1.04 * max(float(bars.y.max()) for bars in series)
    across = limits_around(*(bars.x for bars in series), thresholds_of(subject))
    return Chart(
        Axis(translate("plot.score"), across),
        Axis(translate("plot.share-of-class"), heights, is_percent=True),
        series + threshold_lines(subject, heights, translate),
    )


def thresholds(subject: FigureSubject, translate: Translator) -> Chart:
    series = []
    for number, own in enumerate(binary_rankings_of(subject)):
        (cuts, counts), prevalence = own.curve, own.model.settings.prevalence
        for colour, metric in enumerate(map(find_label_metric, own.model.task.defaults.tradeoff)):
            name = title(metric, translate, prevalence)
            stairs = steps(cuts.astype(float), metric.of_positive(counts, prevalence).value)
            series.append(curve(*stairs, colour + len(COLOURS) * number, own.labelled(name)))
    across = limits_around(*(line.x for line in series), thresholds_of(subject))
    series += threshold_lines(subject, UNIT_LIMITS, translate)
    return Chart(Axis(translate("plot.threshold"), across), share_axis(""), series)
