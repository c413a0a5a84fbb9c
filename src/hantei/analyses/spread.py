"""How a figure varies between folds, or between runs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.counts.summarize import Needs, summarize
from hantei.counts.summary import Summary, memoized
from hantei.formulas.metric import Metric
from hantei.inputs.arrays import Array
from hantei.inputs.groups import Grouping
from hantei.inputs.resampling import Resampling


class Spread(NamedTuple):
    """One metric over the folds, or over the runs.

    Attributes:
        mean: NaN if the metric is undefined in any of them.
        sd: Their standard deviation.
        values: The figure in each, by its name.
    """

    mean: float
    sd: float
    values: dict[str, float]


def spread_of(
    metric: Metric, summary: Summary, resampling: Resampling, prevalence: float | None
) -> Spread:
    values = by_resample(metric, summary, resampling, prevalence)
    with np.errstate(invalid="ignore"):
        mean, sd = float(values.mean()), float(values.std(ddof=1))
    return Spread(mean, sd, dict(zip(resampling.names, values.tolist(), strict=True)))


def by_resample(
    metric: Metric, summary: Summary, resampling: Resampling, prevalence: float | None
) -> Array:
    """The figure in each fold or run. The summary must keep its rows."""
    grouped = _grouped(summary, len(resampling.names), metric.needs)
    return np.asarray(metric.ratio(grouped, prevalence).value, float)


@memoized
def _grouped(summary: Summary, size: int, needs: Needs) -> Summary:
    rows = summary.require_rows()
    codes = rows.design.resample
    grouping = Grouping(np.zeros(len(rows), np.uint8) if codes is None else codes, size)
    return summarize(replace(rows, grouping=grouping), needs | Needs(rows=True))
