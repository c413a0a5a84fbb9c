"""How much a metric varies between clusters: the delete-one-cluster jackknife (Hansen 2025)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values, divide, dot
from hantei.counts.cells import Counts
from hantei.counts.distinct import rank_codes
from hantei.counts.row_order import row_order
from hantei.counts.summary import Summary, memoized
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.design import ClusterVariance, Leverage, WeightSums
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation
from hantei.parallel import each_span
from hantei.uncertainty.cell_table import cell_table, jackknife_units, mass_by_unit, merged_clusters
from hantei.uncertainty.normal import cluster_masses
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
        columns = [_of_column(metric, summary, k) for k in range(len(summary.task.focus_classes))]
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
    if rows.score.ndim == 1:
        residuals = row_order(summary, 0).ranks()
    else:
        residuals = rank_codes(rows.score[np.arange(len(rows)), truth])[0].astype(float)
    classes = len(summary.support)
    means = divide(design.class_sums(residuals, truth, classes), summary.support)
    each_span(
        lambda span: np.subtract(residuals[span], means[truth[span]], out=residuals[span]),
        len(rows),
    )
    squares = design.class_squares(residuals, truth, classes)
    sums = design.cluster_sums(residuals)
    if not summary.task.has_positive:
        return float(np.fmax(divide(dot(sums, sums), squares.sum()), 1))
    of_positives = design.cluster_sums(np.multiply(residuals, truth, out=residuals))
    between = [dot(own, own) for own in (sums - of_positives, of_positives)]
    return float(np.fmax.reduce([1.0, *divide(between, squares)]))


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
    if isinstance(metric, RankingMetric) and not metric.average:
        return _of_column(metric, summary, 0)
    return _from_influence(
        summary.require_rows(), metric.influence(summary), _leverage(summary, None)
    )


def _of_column(metric: RankingMetric, summary: Summary, column: int) -> Deletions:
    leverage = _leverage(summary, summary.task.focus_classes[column])
    return _from_influence(
        summary.require_rows(), metric.column_influence(summary, column), leverage
    )


@memoized
def _leverage(summary: Summary, position: int | None) -> Leverage:
    """In a mean over the rows or, with a class's position, in a figure of it against the rest."""
    design = summary.require_rows().design
    whole = cluster_masses(summary, None)
    weights = WeightSums(
        whole.sum(), whole.sum() if design.squares is None else design.squares.sum()
    )
    if position is None:
        return Leverage.of(whole[:, None], weights.effective_size)
    own = cluster_masses(summary, position)
    of_class = WeightSums(*(sums[position] for sums in summary.class_weights))
    rest = WeightSums(*np.subtract(weights, of_class))
    sizes = np.array([rest.effective_size, of_class.effective_size])
    return Leverage.of_two_classes(np.array([(whole - own).clip(0), own]).T, sizes)


def _from_influence(rows: Rows, influence: Array, leverage: Leverage) -> Deletions:
    """Exact for a mean over rows, and to first order for the rest."""
    sums = rows.design.cluster_sums(influence)[:, None]
    return Deletions(divide(-sums, 1 - leverage.shares), leverage)
