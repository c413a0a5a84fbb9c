"""One model at a series of thresholds, as a slider shows it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.counts.blocks import ScoreTable
from hantei.counts.ranking import Ranking
from hantei.counts.summary import Summary
from hantei.inputs.arrays import Array
from hantei.inputs.thresholds import as_written, count_called
from hantei.language import round_step
from hantei.parallel import each
from hantei.uncertainty.clusters import design_effect_of_scores
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.intervals import estimates

_EVERY_SCORE_UP_TO = 600
#: Of more scores: so many of the first misses and false alarms, of steps along the curve, and of
#: round numbers.
_MISSES = 100
_FALSE_ALARMS = 10
_STEPS = 10
_ROUND_NUMBERS = 100
#: In clusters, each threshold's intervals take a pass over the rows. Beyond this they are left out.
MOST_CLUSTERED_ROWS = 200_000


class Stop(NamedTuple):
    threshold: float
    #: The thresholds between these two call the same rows. The stricter end is one of them.
    reach: tuple[float, float]
    model: ModelAnalysis


def along_thresholds(
    analysis: ModelAnalysis,
    review_from: float | None,
    named: Iterable[float | None],
    metrics: Sequence[str],
) -> list[Stop]:
    """Lowest first, with the `named` among them. The intervals of `metrics` are found at once."""
    ranking = analysis.summary.rankings[0].unlinked()
    table = ranking.table()
    scores = ranking.as_given(table.scores)
    thresholds = {as_written(scores[at]): at + 1 for at in _positions(ranking, table).tolist()}
    others = [own for own in named if own is not None and not math.isnan(own)]
    if table.size > _EVERY_SCORE_UP_TO and not ranking.is_partial:
        others += _round_numbers(scores)
    thresholds |= {own: count_called(scores, own, ranking.lower_is_positive) for own in others}
    allowed = sorted(own for own in thresholds if _is_allowed(own, analysis, review_from))

    called = list(thresholds.values())
    if review_from is not None:
        called.append(count_called(scores, review_from, ranking.lower_is_positive))
    pooled = table.pooled(called)
    at_each = Ranking([pooled], ranking.dtype, ranking.lower_is_positive)
    models = _at_each(analysis, at_each, allowed, review_from, metrics)
    return [
        Stop(
            own,
            (own, own) if ranking.is_partial else _reach(scores, thresholds[own], ranking),
            model,
        )
        for own, model in zip(allowed, models, strict=True)
    ]


def _positions(ranking: Ranking, table: ScoreTable) -> Array:
    """Where in the table the slider stops."""
    if table.size <= _EVERY_SCORE_UP_TO:
        return np.arange(table.size)
    rising = table.scores[::-1]
    along_curve = (
        table.size - 1 - rising.searchsorted(ranking.merged().thinned(_STEPS).table().scores)
    )
    before_alarms = (table.neg.nonzero()[0][:_FALSE_ALARMS] - 1).clip(0)
    return np.concatenate([along_curve, before_alarms, table.pos.nonzero()[0][-_MISSES:]])


def _round_numbers(scores: Array) -> list[float]:
    """Those that a reader is likely to type."""
    low, high = sorted(map(float, scores[np.isfinite(scores)][[0, -1]]))
    if not 1e-300 < high - low < 1e300:
        return []
    step = round_step((high - low) / _ROUND_NUMBERS)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return [float(f"{multiple * step:.12g}") for multiple in multiples]


def _is_allowed(threshold: float, analysis: ModelAnalysis, review_from: float | None) -> bool:
    if any(limit.hides(threshold) for limit in analysis.source.limits):
        return False
    if review_from is None:
        return True
    return threshold <= review_from if analysis.task.lower_is_positive else threshold >= review_from


def _reach(scores: Array, called: int, ranking: Ranking) -> tuple[float, float]:
    strictest = -math.inf if ranking.lower_is_positive else math.inf

    def last_calling(at: int) -> float:
        """A threshold is rounded to the scores' own type, so it reaches half a step further."""
        if not 0 <= at < len(scores):
            return strictest if at < 0 else -strictest
        score = scores[at]
        if scores.dtype.kind != "f" or scores.itemsize >= 8 or not np.isfinite(score):
            return float(score)
        with np.errstate(over="ignore"):
            return (float(score) + float(np.nextafter(score, scores.dtype.type(strictest)))) / 2

    low, high = sorted([last_calling(called - 1), last_calling(called)])
    return low, high


def _at_each(
    analysis: ModelAnalysis,
    ranking: Ranking,
    thresholds: list[float],
    review_from: float | None,
    names: Sequence[str],
) -> list[ModelAnalysis]:
    summary, design = analysis.summary, analysis.summary.design
    settings = replace(analysis.settings, metrics=(), only=("accuracy",), calibration=False)
    rows = summary.rows if design.is_clustered else None
    resamples_rows = settings.intervals == "bootstrap" and not design.is_simple
    if resamples_rows or (rows is not None and len(rows) > MOST_CLUSTERED_ROWS):
        settings, rows = replace(settings, intervals="none"), None
    effect = 1.0 if rows is None else design_effect_of_scores(summary)
    summary = replace(summary, rankings=[ranking], rows=None, given_design_effect=effect)
    models = [
        ModelAnalysis(summary.at_threshold(own, review_from), settings, analysis.source)
        for own in thresholds
    ]
    metrics = [models[0].metric(name) for name in names if models[0].has(name)]

    def in_clusters(threshold: float) -> list[Estimate]:
        """The rows' predictions are let go again."""
        moved = replace(summary, rows=rows).at_threshold(threshold, review_from)
        return [estimate for (estimate,) in estimates(metrics, moved, settings.estimation)]

    if rows is None:
        stacked = Summary.stacked([model.summary for model in models])
        found = list(map(list, zip(*estimates(metrics, stacked, settings.estimation), strict=True)))
    else:
        found = each(in_clusters, thresholds, len(rows) * len(thresholds) // 4)
    for model, own in zip(models, found, strict=True):
        model.known_estimates.update(zip((metric.key for metric in metrics), own, strict=True))
    return models
