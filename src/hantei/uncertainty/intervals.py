"""Each metric's value with the interval that it asks for."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hantei.counts.ranking import BlockStatistic
from hantei.counts.summary import Summary
from hantei.formulas.calibration import CalibrationMetric
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.losses import LossMetric
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.formulas.ratio import Proportion, Ratio
from hantei.inputs.settings import Estimation
from hantei.uncertainty.bootstrap import bootstrap_intervals
from hantei.uncertainty.cell_draws import cell_interval
from hantei.uncertainty.cluster_intervals import cluster_interval
from hantei.uncertainty.estimate import Estimate, Interval
from hantei.uncertainty.means import mean_interval
from hantei.uncertainty.normal import fit_interval
from hantei.uncertainty.proportions import proportion_interval
from hantei.uncertainty.ranking import variance_interval
from hantei.uncertainty.ranking_draws import drawn_interval
from hantei.uncertainty.ranking_variance import variance_statistics

# The methods that give all the groups' intervals in one pass, for independent rows.
_OVER_GROUP_AXIS = (IntervalMethod.BINOMIAL, IntervalMethod.DELONG)
# These allow for clusters themselves.
_DRAWN_ON_RANKING = (IntervalMethod.RANKING_DRAWS, IntervalMethod.SIMULTANEOUS_BAND)


def block_statistics(
    metrics: Iterable[Metric], *, with_variance: bool
) -> list[BlockStatistic[object]]:
    """All that these metrics take from the blocks of a ranking."""
    statistics: list[BlockStatistic[object]] = []
    for metric in metrics:
        if isinstance(metric, RankingMetric):
            statistics += [metric.formula, *(variance_statistics(metric) if with_variance else [])]
    return statistics


def _sweep_rankings(metrics: Sequence[Metric], summary: Summary, estimation: Estimation) -> None:
    """Take all that the metrics need from each ranking in one sweep, ahead of its use."""
    of_scores = [metric for metric in metrics if isinstance(metric, RankingMetric)]
    with_variance = estimation.intervals in ("safe", "classic")
    for is_balanced in (False, True):
        if alike := [metric for metric in of_scores if (metric.average == "ovo") == is_balanced]:
            alike[0].rankings(summary, *block_statistics(alike, with_variance=with_variance))


def estimates(
    metrics: Sequence[Metric], summary: Summary, estimation: Estimation
) -> list[list[Estimate]]:
    """For each metric, its estimate in each group. Without a group axis there is one."""
    _sweep_rankings(metrics, summary, estimation)
    ratios = {metric: metric.ratio(summary, estimation.prevalence) for metric in metrics}
    at_once = [metric for metric in metrics if _serves_all_groups(metric, summary, estimation)]
    intervals = {metric: _interval(metric, summary, estimation) for metric in at_once}
    if rest := [metric for metric in metrics if metric not in intervals]:
        values = np.array([np.ravel(ratios[metric].value) for metric in rest])
        by_group = [
            _intervals_of_one_group(dict(zip(rest, own_values, strict=True)), group, estimation)
            for group, own_values in zip(summary.groups(), values.T.tolist(), strict=True)
        ]
        intervals |= {m: Interval.stacked([found[m] for found in by_group]) for m in rest}
    return [_assemble(m, summary, ratios[m], intervals[m], estimation.prevalence) for m in metrics]


def _serves_all_groups(metric: Metric, summary: Summary, estimation: Estimation) -> bool:
    return (
        bool(summary.shape)
        and estimation.intervals in ("safe", "classic")
        and not summary.design.is_clustered
        and metric.average is None
        and metric.interval_for(summary.task, estimation.prevalence) in _OVER_GROUP_AXIS
    )


def _intervals_of_one_group(
    values: dict[Metric, float], summary: Summary, estimation: Estimation
) -> dict[Metric, Interval]:
    """Several at once, which lets the bootstrap share its draws."""
    intervals, resampled = {}, []
    for metric, value in values.items():
        method = metric.interval_for(summary.task, estimation.prevalence)
        # A ratio of counts whose denominator happens to be 0 still has a lower limit.
        has_limits = math.isfinite(value) or (math.isinf(value) and isinstance(metric, LabelMetric))
        allows_bootstrap = method is not IntervalMethod.SIMULTANEOUS_BAND
        if estimation.intervals == "none" or method is IntervalMethod.NONE or not has_limits:
            intervals[metric] = Interval()
        elif estimation.intervals == "bootstrap" and allows_bootstrap:
            resampled.append(metric)
        else:
            intervals[metric] = _interval(metric, summary, estimation)
    return intervals | bootstrap_intervals(resampled, summary, estimation)


def _interval(
    metric: Metric, summary: Summary, estimation: Estimation, *, by_class: bool = False
) -> Interval:
    if isinstance(metric, RankingMetric) and metric.interval in _DRAWN_ON_RANKING:
        return drawn_interval(metric, summary, estimation)
    # In clusters the interval of independent rows is a floor, for which a classic one is too low.
    is_clustered = summary.design.is_clustered
    floor = estimation._replace(intervals="safe") if is_clustered else estimation
    if by_class and isinstance(metric, LabelMetric):
        interval = proportion_interval(metric, summary, floor, by_class=True)
    else:
        interval = _of_independent_rows(metric, summary, floor)
    if is_clustered:
        interval = cluster_interval(metric, summary, estimation, interval, by_class)
    return (
        _with_absent_classes(metric, summary, interval)
        if estimation.intervals == "safe"
        else interval
    )


def _with_absent_classes(metric: Metric, summary: Summary, interval: Interval) -> Interval:
    """A listed class that the sample lacks could have any figure (Manski 1989)."""
    if metric.average not in ("macro", "ovo") or not summary.task.has_listed_labels:
        return interval
    if not (absent := len(summary.task.absent_classes(summary.support))):
        return interval
    present = 1 - absent / (absent + np.count_nonzero(summary.support))
    least, most = metric.bounds
    low = present * interval.low + (1 - present) * least
    return interval._replace(low=low, high=present * interval.high + (1 - present) * most)


def _of_independent_rows(metric: Metric, summary: Summary, estimation: Estimation) -> Interval:
    match metric, metric.interval_for(summary.task, estimation.prevalence):
        case LabelMetric() as of_labels, IntervalMethod.BINOMIAL:
            return proportion_interval(of_labels, summary, estimation)
        case LabelMetric() as of_labels, IntervalMethod.CELL_DRAWS:
            return cell_interval(of_labels, summary, estimation)
        case (LabelMetric() | LossMetric()) as mean, IntervalMethod.MEAN:
            return mean_interval(mean, summary, estimation)
        case RankingMetric() as ranking, IntervalMethod.DELONG | IntervalMethod.INFLUENCE:
            return variance_interval(ranking, summary, estimation)
        case CalibrationMetric() as fitted, IntervalMethod.WALD:
            (fit,) = fitted.fits(summary)
            return fit_interval(fit, summary, estimation)
        case _, method:
            raise TypeError(f"{method} does not serve a metric such as {metric.key}.")


def class_estimates(
    metrics: Sequence[Metric], summary: Summary, estimation: Estimation
) -> list[list[Estimate]]:
    """For each metric, its estimate for every class against the rest. There is no group axis.

    Metrics of labels must be proportions, or functions of one.
    """
    if estimation.intervals == "bootstrap":
        intervals = bootstrap_intervals(metrics, summary, estimation, by_class=True)
    elif estimation.intervals == "none":
        intervals = dict.fromkeys(metrics, Interval())
    else:
        intervals = {m: _interval(m, summary, estimation, by_class=True) for m in metrics}
    return [_assemble(m, summary, m.class_ratio(summary), intervals[m], None) for m in metrics]


def _assemble(
    metric: Metric, summary: Summary, ratio: Ratio, interval: Interval, prevalence: float | None
) -> list[Estimate]:
    """An estimate for each entry of `ratio`, with an interval that holds its value."""
    values = np.ravel(ratio.value).astype(float)
    least, most = metric.bounds
    lows = np.minimum(np.maximum(np.ravel(interval.low), least), values).tolist()
    highs = np.maximum(np.minimum(np.ravel(interval.high), most), values).tolist()
    methods = np.broadcast_to(np.ravel(np.array(interval.method, object)), values.shape).tolist()
    fractions: Sequence[tuple[float, float] | None] = [None] * len(values)
    if isinstance(ratio, Proportion):
        kind = float if summary.design.is_weighted else np.int64
        parts, wholes = (
            np.ravel(counts).astype(kind).tolist() for counts in (ratio.part, ratio.of)
        )
        fractions = list(zip(parts, wholes, strict=True))
    adjusted = metric.adjusted_prevalence(prevalence)

    results = []
    for at, value in enumerate(values.tolist()):
        method = None if math.isnan(lows[at]) else methods[at]
        reason = None
        if not math.isfinite(value):
            reason = metric.why_not_finite(summary.group(at), value, prevalence)
        results.append(
            Estimate(
                value,
                lows[at],
                highs[at],
                method,
                fractions[at],
                adjusted,
                reason,
                summary.task.is_tuned,
            )
        )
    return results
