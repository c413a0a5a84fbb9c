"""Intervals for metrics of the order of scores."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hantei.counts.blocks import Mass, Steps
from hantei.formulas.moments import Moments, RankSums
from hantei.formulas.summary import Summary
from hantei.formulas.table import METRICS, Metric, Ratio
from hantei.formulas.values import class_shares, class_values, mean_of, rank_sums
from hantei.inputs.arrays import Array
from hantei.uncertainty.draws import draw_count, draw_mass, quantiles
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.evidence import Evidence, by_cluster, effective_count
from hantei.uncertainty.influence import (
    column_influence,
    row_influence,
    table_influence,
    variance_of,
)
from hantei.uncertainty.means import wald
from hantei.uncertainty.proportions import suffix
from hantei.uncertainty.shares import beta_limits, clustered, worth

# The guess at a variance while few pairs are misordered, as a share of the most it can be, and
# the rows added against each end. Both come from the coverage study in benchmarks/coverage.
CAUTION = {"roc_auc": (0.75, 0.75), "average_precision": (1.0, 1.0)}
# With about this many misordered rows, AUC's variance can be read from the sample.
_FADE = 20


class Spread(NamedTuple):
    """A metric for each class, with the variance that its positives and its negatives give it."""

    value: Array
    variance: Array
    #: How many rows there are of each kind. Like `variance`, it has a row for either.
    size: Array


def spread_of(name: str, ranks: Sequence[RankSums], cautious: bool) -> Spread:
    pos, neg, pos_squares, neg_squares = np.array([sums.total for sums in ranks], float).T
    size = Ratio(np.array([pos, neg]) ** 2, np.array([pos_squares, neg_squares])).value
    value = np.array([getattr(sums, name) for sums in ranks])
    with np.errstate(divide="ignore", invalid="ignore"):
        if name == "roc_auc":
            sums = np.array(
                [
                    r.parts[0].misordered
                    if len(r.parts) == 1
                    else np.sum([p.misordered for p in r.parts], 0)
                    for r in ranks
                ]
            ).T
            variance = np.array(
                [
                    Moments(
                        pos, pos * (1 - value), pos_squares, sums[0] / neg, sums[1] / neg**2
                    ).variance,
                    Moments(
                        neg, neg * (1 - value), neg_squares, sums[2] / pos, sums[3] / pos**2
                    ).variance,
                ]
            )
        else:
            variance = np.array(
                [_outline_variance(name, sums.outline(), cautious) for sums in ranks]
            ).T
        return Spread(value, variance * np.fmax(size, 1) / np.fmax(size - 1, 1), size)


def _outline_variance(name: str, outline: Mass, cautious: bool) -> tuple[float, float]:
    of_pos, of_neg = table_influence(name, outline.pos, outline.neg)
    unseen = 0.0
    if cautious and outline.neg.any():
        # The highest negatives pull hardest, and a sample often lacks them. Allow for half of one.
        kept, half = outline.pos > 0, outline.neg_squares.sum() / outline.neg.sum() / 2
        tp, fp = outline.pos.cumsum()[kept], outline.neg.cumsum()[kept]
        seen, worse = (
            METRICS[name](Steps(tp, fp + more, outline.pos[kept], 0), Mass(outline.pos.sum())).value
            for more in (0, half)
        )
        unseen = seen - worse
    return (outline.pos_squares * of_pos**2).sum(), (
        outline.neg_squares * of_neg**2
    ).sum() + unseen**2


def _averaged(spread: Spread, shares: Array, summary: Summary) -> Spread:
    """The spread of a mean over classes, taking what the counts cannot show at its worst.

    With one class a row, the positives are disjoint and their variances add. The negatives are
    shared, so those deviations are added as if they moved together. With several labels a row,
    the labels are taken to move together twice as much as their mistakes are seen to.
    """
    kept, shares = shares > 0, shares[shares > 0] / shares.sum()
    disjoint = summary.scheme.mode == "classes"
    effect = (
        np.array([[1.0], [np.inf]])
        if disjoint
        else 2 * summary.marks.joint_effect - 1
        if summary.marks
        else np.inf
    )

    def combined(variance: Array) -> Array:
        deviations = np.sqrt(variance[:, kept]) * shares
        apart, together = (
            (deviations**2).sum(axis=1, keepdims=True),
            deviations.sum(axis=1, keepdims=True) ** 2,
        )
        return np.fmin(effect * apart, together)  # type: ignore[no-any-return]

    variance = combined(spread.variance)
    if disjoint or not summary.marks:  # A row is one class's positive and the others' negative.
        variance *= np.nan_to_num(Ratio(np.sqrt(variance).sum() ** 2, variance.sum()).value, nan=1)
    return Spread(
        np.array([mean_of(spread.value[kept], shares)]), variance, 1 / combined(1 / spread.size)
    )


def _rows_worth(name: str, spread: Spread) -> Array:
    value, variance, size = spread
    if name == "roc_auc":
        return 1 / (1 / worth(value, variance, size, CAUTION[name][0], _FADE)).sum(axis=0)  # type: ignore[no-any-return]
    return worth(value, variance.sum(axis=0), size[0], CAUTION[name][0])  # type: ignore[no-any-return]


def _cluster_spread(metric: Metric, evidence: Evidence, averaged: bool) -> Array:
    """For each value, its variance over clusters, their number and their effective numbers."""
    rows, support = evidence.clustered, evidence.summary.support
    assert rows is not None

    def clusters(positive: Array) -> list[float]:
        return [effective_count(by_cluster(rows, side)) for side in (positive, ~positive)]

    if averaged:
        everyone = effective_count(by_cluster(rows, np.ones(len(rows))))
        return np.array(
            [[*variance_of(row_influence(metric, rows, support), rows), everyone, everyone]]
        ).T
    return np.array(
        [
            [
                *variance_of(column_influence(metric.name, rows, score, positive), rows, positive),
                *clusters(positive),
            ]
            for score, positive in rows.scored()
        ]
    ).T


def rank_spread(metric: Metric, evidence: Evidence) -> tuple[Array, Array, Array]:
    """The value, its variance, and the yes/no rows that it is worth.

    Each has one entry for an average, and else one for each column of scores.
    """
    summary, name = evidence.summary, metric.name

    def compute() -> tuple[Array, Array, Array]:
        spread = spread_of(name, rank_sums(metric, summary), not evidence.classic)
        if metric.average:
            shares = class_shares(summary.support, metric.average)
            spread = _averaged(spread, shares, summary)
        value, variance, size = spread.value, spread.variance.sum(axis=0), _rows_worth(name, spread)
        if not evidence.clustered:
            return value, variance, size
        seen, groups, *effective = _cluster_spread(metric, evidence, bool(metric.average))
        worst = np.nansum(1 / np.array(effective), axis=0) / np.nansum(1 / spread.size, axis=0)
        return (
            value,
            seen,
            clustered(size, value, seen / variance, worst, groups, evidence.settings.confidence),
        )

    with np.errstate(divide="ignore", invalid="ignore"):
        return evidence.once(("spread", metric.key), compute)


def ranking_interval(metric: Metric, evidence: Evidence) -> Interval:
    if metric.name not in CAUTION:
        return _drawn_interval(metric, evidence)
    confidence, (value, variance, size) = (
        evidence.settings.confidence,
        rank_spread(metric, evidence),
    )
    if not evidence.classic:
        low, high = beta_limits(value, size, confidence, CAUTION[metric.name][1])
        return Interval(low, high, "beta" + suffix(evidence))
    method = "delta" + suffix(evidence)
    if metric.name == "roc_auc" and not metric.average:
        method = "obuchowski" if evidence.clustered else "delong"
    return wald(value, variance, confidence, method)


def steps_value(metric: Metric, pos: Array, neg: Array) -> Any:
    """A ranking metric of whole tables, one for each draw along the first axis."""
    tp, fp = pos.cumsum(axis=-1), neg.cumsum(axis=-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        # As shares, every draw has the same totals.
        steps = Steps(tp / tp[..., -1:], fp / fp[..., -1:], pos / tp[..., -1:], neg / fp[..., -1:])
        return metric(steps, Mass(1.0, 1.0)).value


def _drawn_interval(metric: Metric, evidence: Evidence) -> Interval:
    """Draws on an outline of the score table, with a row of each class added at either end."""
    summary, confidence = evidence.summary, evidence.settings.confidence
    (counts,), random = summary.rankings, evidence.random()
    table = counts.table() if counts.size <= 500 else counts.merged().thinned(100).table()
    pos, neg, pos_squares, neg_squares = (np.pad(mass * 1.0, 1) for mass in table.masses)
    effect = 1.0
    if evidence.clustered:
        # These metrics are not smooth, so they borrow the effect that the clusters have on AUC.
        sizes = [
            rank_spread(METRICS["roc_auc"], e)[2][0]
            for e in (Evidence(summary, evidence.settings), evidence)
        ]
        effect = max(sizes[0] / sizes[1], 1.0)
    draws = draw_count(len(pos), confidence)
    drawn = [
        draw_mass(m, s * effect, draws, random) for m, s in ((pos, pos_squares), (neg, neg_squares))
    ]
    units = effect * pos_squares.sum() / pos.sum(), effect * neg_squares.sum() / neg.sum()
    limits = []
    for end, places in enumerate([(-1, 0), (0, -1)]):
        sides = [side.copy() for side in drawn]
        for side, place, unit in zip(sides, places, units, strict=True):
            side[:, place] = random.standard_exponential(draws) * unit
        limits.append(quantiles(steps_value(metric, *sides), confidence)[end])
    shift = class_values(metric, summary) - steps_value(metric, pos, neg)
    return Interval(limits[0] + shift, limits[1] + shift, "dirichlet" + suffix(evidence))
