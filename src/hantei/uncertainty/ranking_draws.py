"""Intervals for metrics of the order of scores, from draws on a thinned table."""

from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.blocks import ClassMass, CumulativeCounts
from hantei.counts.summary import Summary
from hantei.formulas.lookup import find_ranking_metric
from hantei.formulas.metric import IntervalMethod
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.cluster_intervals import design_effect
from hantei.uncertainty.clusters import jackknife
from hantei.uncertainty.draws import draw_count, draw_mass, quantiles
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.pseudo_rows import pseudo_weights
from hantei.uncertainty.ranking_variance import variance_components


class _CurveDraws(NamedTuple):
    observed: CumulativeCounts
    #: Draws with a pseudo-row of each class at the wrong end, and at the right one.
    misplaced: CumulativeCounts
    well_placed: CumulativeCounts


def _draw_curves(summary: Summary, estimation: Estimation, size: float | None) -> _CurveDraws:
    """On an outline of the ranking. `_rescaled` says what `size` is."""
    (ranking,) = summary.rankings
    random = estimation.random()
    mass = ClassMass(*(np.pad(column.astype(float), 1) for column in ranking.outline().masses))
    effect = _design_effect(summary, estimation)
    sides = [
        WeightSums(side.mass, side.squares * effect) for side in (mass.positives, mass.negatives)
    ]
    draws = draw_count(len(mass.pos), estimation.confidence)
    drawn = [draw_mass(side, draws, random) for side in sides]
    weights = pseudo_weights(summary).cells.pick(1)

    def with_pseudo_rows(*places: tuple[int, Values]) -> CumulativeCounts:
        """Each place is where the row of one class goes, and its weight."""
        pos, neg = tables = [side.copy() for side in drawn]
        for table, (at, weight) in zip(tables, places, strict=True):
            table[:, at] = random.standard_exponential(draws) * weight * effect
        return _rescaled(pos, neg, size)

    return _CurveDraws(
        observed=_rescaled(mass.pos, mass.neg, size),
        misplaced=with_pseudo_rows((-1, weights.fn), (0, weights.fp)),
        well_placed=with_pseudo_rows((0, weights.tp), (-1, weights.tn)),
    )


def roc_band(summary: Summary, estimation: Estimation) -> tuple[Array, Array, Array]:
    """False alarm rates, and the limits of recall at each. They are pointwise."""
    rates = np.union1d(np.linspace(0, 1, 51), np.linspace(0, 1, 41) ** 3)

    def recalls(curves: CumulativeCounts) -> Array:
        # With each draw's curve shifted past the one before, one interpolation serves them all.
        shifts = 2 * np.arange(len(curves.tp))[:, None]
        fp, tp = (np.pad(own, ((0, 0), (1, 0))) for own in (curves.fp, curves.tp))
        return np.asarray(np.interp(rates + shifts, (fp + shifts).ravel(), tp.ravel()))

    _, misplaced, well_placed = _draw_curves(summary, estimation, None)
    low, _ = quantiles(recalls(misplaced), estimation.confidence)
    _, high = quantiles(recalls(well_placed), estimation.confidence)
    return rates, low.clip(0, 1), high.clip(0, 1)


def drawn_interval(metric: RankingMetric, summary: Summary, estimation: Estimation) -> Interval:
    (ranking,) = summary.rankings
    # A metric that ignores the mix of classes is drawn with each class's total held at 1.
    size = float(summary.support.sum()) if metric.uses_prevalence else None
    observed, misplaced, well_placed = _draw_curves(summary, estimation, size)

    def value_of(counts: CumulativeCounts) -> Values:
        total = ClassMass(counts.tp[..., -1], counts.fp[..., -1]) if size else ClassMass(1.0, 1.0)
        with np.errstate(divide="ignore", invalid="ignore"):
            return metric.formula(counts, total).value

    # A metric that rewards a reversed ranking too may gain by the misplaced rows.
    lower, upper = sorted(map(value_of, (misplaced, well_placed)), key=np.mean)
    low, _ = quantiles(lower, estimation.confidence)
    _, high = quantiles(upper, estimation.confidence)
    if metric.interval is IntervalMethod.SIMULTANEOUS_BAND:
        # Noise only adds to a maximum, but no more than the curve's largest error.
        tp, fp, pos, neg = map(np.subtract, misplaced[:4], observed[:4])
        largest_errors = value_of(CumulativeCounts(tp, fp, pos, neg))
        _, largest_error = quantiles(largest_errors, estimation.confidence)
        low = value_of(observed) - largest_error
    outline_error = metric.of_ranking(ranking) - value_of(observed)
    method = "dirichlet" + summary.design.method_suffix
    return Interval(low + outline_error, high + outline_error, method)


def _design_effect(summary: Summary, estimation: Estimation) -> float:
    """A metric that is not smooth borrows the effect that the clusters have on AUC."""
    if not summary.design.is_clustered:
        return 1.0
    auc = find_ranking_metric("roc_auc")
    independent = variance_components(summary, auc, estimation.confidence).variance.sum()
    clustered = jackknife(auc, summary, estimation)
    # More than all the rows together cannot move as one.
    effect = design_effect(clustered, independent, estimation.confidence).item()
    return min(float(effect), float(summary.effective_support.max()))


def _rescaled(pos: Array, neg: Array, size: float | None) -> CumulativeCounts:
    """Whole tables, one for each draw along the first axis: of that size, or of 1 in each class."""
    tp, fp = pos.cumsum(axis=-1), neg.cumsum(axis=-1)
    positives, negatives = tp[..., -1:], fp[..., -1:]
    if size is not None:
        positives = negatives = (positives + negatives) / size
    with np.errstate(divide="ignore", invalid="ignore"):
        return CumulativeCounts(tp / positives, fp / negatives, pos / positives, neg / negatives)
