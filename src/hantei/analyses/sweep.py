"""One model at a series of thresholds, as a slider shows it."""

from collections.abc import Iterator
from dataclasses import replace

from hantei.analyses.evaluation import ModelAnalysis
from hantei.inputs.thresholds import as_written

_EVERY_SCORE_UP_TO = 160
_STEPS = 20
#: In clusters, each threshold's intervals take a pass over the rows. Beyond this they are left out.
MOST_CLUSTERED_ROWS = 200_000


def along_thresholds(analysis: ModelAnalysis, review_from: float | None) -> Iterator[ModelAnalysis]:
    """At every score or, of many, at about a hundred that spread over the curve."""
    summary, design = analysis.summary, analysis.summary.design
    settings = replace(analysis.settings, metrics=(), only=None, calibration=False)
    (ranking,) = summary.rankings
    if ranking.size > _EVERY_SCORE_UP_TO:
        ranking = ranking.merged().thinned(_STEPS)
    rows = summary.rows if design.is_clustered else None
    resamples_rows = settings.intervals == "bootstrap" and not design.is_simple
    if resamples_rows or (rows is not None and len(rows) > MOST_CLUSTERED_ROWS):
        settings, rows = replace(settings, intervals="none"), None
    summary = replace(summary, rankings=[ranking], rows=rows)
    for score in ranking.as_given(ranking.table().scores):
        moved = summary.at_threshold(as_written(score), review_from)
        yield ModelAnalysis(moved, settings, analysis.source)
