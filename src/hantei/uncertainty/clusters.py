"""How much a metric varies between clusters: the delete-one-cluster jackknife (Hansen 2025)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values, divide
from hantei.counts.cells import Counts
from hantei.counts.distinct import rank_codes
from hantei.counts.summary import Summary, memoized
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import ClusterVariance, Leverage, WeightSums
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation
from hantei.uncertainty.cell_table import cell_table, jackknife_units, mass_by_unit, merged_clusters
from hantei.uncertainty.proportions import proportion_of, share_evidence


class Deletions(NamedTuple):
    """What leaving out each cluster does to some figures. Each figure has a column."""

    changes: Array
    leverage: Leverage


def jackknife(
    metric: Metric, summary: Summary, estimation: Estimation, *, by_class: bool = False
) -> ClusterVariance:
    """With an entry for each class with `by_class`, and else one."""
    if by_class and isinstance(metric, RankingMetric):
        rows = summary.require_rows()
        columns = [_of_column(metric, rows, *column) for column in rows.score_columns()]
        return ClusterVariance(*np.concatenate([ClusterVariance.of(*c) for c in columns], axis=1))
    (deletions,) = _deletions(metric, [summary], estimation, by_class)
    return ClusterVariance.of(*deletions)


def jackknife_of_difference(
    metric: Metric, old: Summary, new: Summary, estimation: Estimation
) -> ClusterVariance:
    before, after = _deletions(metric, [old, new], estimation, by_class=False)
    leverage = Leverage(*np.mean([np.broadcast_arrays(*d.leverage) for d in (before, after)], 0))
    leverage = leverage._replace(rows=leverage.rows[0])
    with np.errstate(invalid="ignore"):
        return ClusterVariance.of(after.changes - before.changes, leverage)


@memoized
def design_effect_of_scores(summary: Summary) -> float:
    """That on the mean rank within a class. Scores show it even where no error has occurred."""
    if not summary.design.is_clustered:
        return 1.0
    rows = summary.require_rows()
    if rows.score is None or not summary.task.is_single_label:
        return summary.given_design_effect
    design, truth = rows.design, rows.truth
    of_truth = rows.score if rows.score.ndim == 1 else rows.score[np.arange(len(rows)), truth]
    ranks = rank_codes(of_truth)[0].astype(float)
    means = divide(
        np.bincount(truth, design.weighted(ranks), len(summary.support)), summary.support
    )
    residuals = ranks - means[truth]
    squares = design.square_weighted(residuals**2)
    classes = [truth == 0, truth == 1] if summary.task.has_positive else [np.ones(len(rows), bool)]
    effects = [
        divide((design.cluster_sums(residuals * members) ** 2).sum(), (squares * members).sum())
        for members in classes
    ]
    return float(np.fmax.reduce([1.0, *effects]))


def _deletions(
    metric: Metric, models: Sequence[Summary], estimation: Estimation, by_class: bool
) -> list[Deletions]:
    if not isinstance(metric, LabelMetric) or metric.average == "samples":
        return [_by_influence(model, metric) for model in models]
    cells = max(cell_table(model)[0].size for model in models)
    return [_of_labels(metric, model, estimation, cells, by_class) for model in models]


class ClusterCounts(NamedTuple):
    """Each class's counts, with a row for each cluster: its own, and those of all the others."""

    own: Counts
    others: Counts


@memoized
def cluster_cells(summary: Summary, estimation: Estimation, cells: int) -> Array:
    """Each cluster's mass in each cell. Models that are compared must give the same `cells`."""
    table, cell_of = cell_table(summary)
    rows = summary.require_rows()
    units = merged_clusters(rows, jackknife_units(cells), estimation.random())
    return mass_by_unit(rows, units, cell_of, table.size)


@memoized
def cluster_counts(summary: Summary, estimation: Estimation, cells: int) -> ClusterCounts:
    table, _ = cell_table(summary)
    own = cluster_cells(summary, estimation, cells)
    # A sum of one cluster's mass and zeros is exact, so an emptied cell is exactly 0.
    return ClusterCounts(table.counts(own), table.counts(own.sum(axis=0) - own))


def _of_labels(
    metric: LabelMetric, summary: Summary, estimation: Estimation, cells: int, by_class: bool
) -> Deletions:
    task, prevalence = summary.task, None if by_class else estimation.prevalence
    own, others = cluster_counts(summary, estimation, cells)

    def value(counts: Counts) -> Values:
        if by_class:
            return metric(counts.one_vs_rest()).value
        return np.asarray(metric.of_classes(counts, task, prevalence).value)[..., None]

    with np.errstate(invalid="ignore"):
        changes = value(others) - value(summary.by_class)
    is_share = metric.interval_for(task, prevalence) is IntervalMethod.BINOMIAL
    if metric.proportion if by_class else is_share:
        denominators = proportion_of(metric, task, by_class=by_class)(own).of
        rows = share_evidence(metric, summary, by_class=by_class).kish_size
        return Deletions(changes, Leverage.of(denominators, rows))
    if task.has_positive:
        return Deletions(changes, Leverage.of_two_classes(own.positives, summary.effective_support))
    mass = own.pick([0]).rows
    return Deletions(changes, Leverage.of(mass, summary.effective_support.sum()))


@memoized
def _by_influence(summary: Summary, metric: Metric) -> Deletions:
    rows = summary.require_rows()
    if isinstance(metric, RankingMetric) and not metric.average:
        return _of_column(metric, rows, *rows.score_column(0))
    mass, size = _cluster_masses(rows, np.ones(len(rows)))
    return _from_influence(rows, metric.influence(rows, summary.support), Leverage.of(mass, size))


def _of_column(metric: RankingMetric, rows: Rows, scores: Array, positive: Array) -> Deletions:
    masses, sizes = zip(*(_cluster_masses(rows, s) for s in (~positive, positive)), strict=True)
    leverage = Leverage.of_two_classes(np.hstack(masses), np.array(sizes))
    return _from_influence(rows, metric.column_influence(rows, scores, positive), leverage)


def _cluster_masses(rows: Rows, members: Array) -> tuple[Array, Values]:
    """Each cluster's mass among `members` as a column, and their effective number of rows."""
    design = rows.design
    mass = design.cluster_sums(members)[:, None]
    squares = design.square_weighted(members).sum()
    return mass, WeightSums(mass.sum(), squares).effective_size


def _from_influence(rows: Rows, influence: Array, leverage: Leverage) -> Deletions:
    """Exact for a mean over rows, and to first order for the rest."""
    sums = rows.design.cluster_sums(influence)[:, None]
    return Deletions(divide(-sums, 1 - leverage.shares), leverage)
