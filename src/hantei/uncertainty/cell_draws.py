"""Intervals for any metric of labels, from draws on the cells. Their cost ignores the rows.

Each cell's mass is drawn from a gamma distribution, as in the Bayesian bootstrap (Rubin 1981).
Each end gets a pseudo-row, which leaves no interval without width. With a positive class it goes
in the one cell where it pulls most. Otherwise it is spread over the wrong cells, or the right ones.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.cells import Counts
from hantei.counts.summary import Summary, memoized
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import UNBOUNDED
from hantei.inputs.arrays import Array
from hantei.inputs.settings import Estimation
from hantei.uncertainty.cell_table import CellTable, cell_table, margin_table
from hantei.uncertainty.draws import MOST_VALUES, draw_count, draw_mass, outer_limits
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.normal import is_classic, normal_quantile, wald
from hantei.uncertainty.pseudo_rows import PseudoRowDraws

Statistic: TypeAlias = Callable[[Counts], Values]

# Beyond this many occupied cells, only each class's margins are drawn.
_MOST_CELLS = 20_000
# With this many hits, misses and false alarms in every class, draws would only confirm Wald.
_LARGE_SAMPLE = 2000
_MOST_CLASSES_FOR_DELTA = 29
_RELATIVE_STEP = 1e-5


class CellDraws(NamedTuple):
    table: CellTable
    #: The counts of each draw: as it is, with the pseudo-row wrong, and with it right.
    plain: Counts
    pessimistic: Counts
    optimistic: Counts

    def ends(self, statistic: Statistic) -> list[Array]:
        return [statistic(self.pessimistic), statistic(self.optimistic)]


def _statistic(metric: LabelMetric, summary: Summary, estimation: Estimation) -> Statistic:
    return lambda counts: metric.of_classes(counts, summary.task, estimation.prevalence).value


def cell_interval(metric: LabelMetric, summary: Summary, estimation: Estimation) -> Interval:
    """For independent rows."""
    if (is_classic(summary, estimation) or _is_large_sample(summary)) and (
        interval := delta_interval(metric, summary, estimation)
    ):
        return interval

    statistic = _statistic(metric, summary, estimation)
    method = "dirichlet" + summary.design.weight_suffix
    if summary.task.has_positive:
        ends = _binary_draws(summary, estimation).ends(statistic)
        return Interval(*outer_limits(ends, estimation.confidence), method)
    draws = _draws(summary, estimation, _has_many_cells(summary) and not metric.reads_cells)
    low, high = outer_limits(draws.ends(statistic), estimation.confidence)
    if metric.average == "macro":
        missing_spread = small_class_inflation(summary.effective_support) - 1
        with np.errstate(invalid="ignore"):  # Infinite draws have no deviation.
            deviation = np.nan_to_num(statistic(draws.plain).std())
        more = missing_spread * normal_quantile(estimation.confidence) * deviation
        low, high = low - more, high + more
    if metric.average in ("macro", "weighted") and metric.bounds != UNBOUNDED:
        # Bootstrap bias correction (Efron 1982), since the classes' small biases add up while their
        # noise cancels. One shift centres the draws, and the interval reaches as far as a second.
        estimate = statistic(draws.table.counts(draws.table.weights.mass))
        shift = np.nan_to_num(estimate - statistic(draws.plain).mean())
        low, high = low + min(shift, 2 * shift), high + max(shift, 2 * shift)
    return Interval(low, high, method)


@memoized
def _binary_draws(summary: Summary, estimation: Estimation) -> PseudoRowDraws[Counts]:
    table, _ = cell_table(summary)
    return PseudoRowDraws(table.weights, table.pseudo_weight, table.counts, estimation)


def _has_many_cells(summary: Summary) -> bool:
    matrix = summary.matrix
    return matrix is not None and len(matrix.mass) > _MOST_CELLS


def _is_large_sample(summary: Summary) -> bool:
    if summary.matrix is None or summary.design.is_weighted:
        return False
    counts = summary.by_class
    fewest = np.min([counts.tp, counts.fp, counts.fn])
    return len(summary.support) <= _MOST_CLASSES_FOR_DELTA and bool(fewest >= _LARGE_SAMPLE)


@memoized
def _draws(summary: Summary, estimation: Estimation, margins_only: bool) -> CellDraws:
    table = margin_table(summary) if margins_only else cell_table(summary)[0]
    random = estimation.random()
    draws = draw_count(table.size, estimation.confidence)
    mass = draw_mass(table.weights, draws, random)
    wrong, right = table.draw_pseudo_rows(draws, random)
    return CellDraws(table, *map(table.counts, (mass, mass + wrong, mass + right)))


def small_class_inflation(units: Array) -> float:
    """Draws on a class of n rows show only (n - 1) / (n + 1) of its variance.

    The pseudo-row makes up for that in one class, but not in a mean over many.
    """
    units = units[units > 0]
    shown = (np.maximum(units - 1, 0) / (units + 1) / units).sum()
    return float(np.sqrt((1 / units).sum() / shown)) if shown else 1.0


def delta_interval(
    metric: LabelMetric, summary: Summary, estimation: Estimation, clusters: Array | None = None
) -> Interval | None:
    """Wald's interval by the delta method, or None where it would have no width.

    For kappa this is the interval of Fleiss, Cohen and Everitt (1969), and for likelihood ratios
    that of Simel, Samsa and Matchar (1991). `clusters` has each one's mass in each cell.
    """
    statistic, log = _statistic(metric, summary, estimation), metric.bounds == UNBOUNDED
    table, _ = cell_table(summary)
    mass, squares = table.weights
    occupied = mass.nonzero()[0]
    is_one_cluster = clusters is not None and len(clusters) < 2
    if is_one_cluster or len(occupied) * table.size > MOST_VALUES:
        return None
    with np.errstate(all="ignore"):
        values = map(statistic, _perturbed_counts(summary))
        centre, up, down = map(np.log, values) if log else values
        gradient = (up - down) / (2 * _RELATIVE_STEP * mass[occupied])
    if clusters is None:
        variance = (squares[occupied] * gradient**2).sum()
    else:
        variance = (clusters[:, occupied] @ gradient).var(ddof=1) * len(clusters)
    if not 1e-20 < variance < np.inf:
        return None
    suffix = summary.design.weight_suffix if clusters is None else summary.design.method_suffix
    low, high, _ = wald(centre, variance, estimation.confidence, "")
    if log:
        return Interval(np.exp(low), np.exp(high), "log" + suffix)
    return Interval(low, high, "delta" + suffix)


@memoized
def _perturbed_counts(summary: Summary) -> list[Counts]:
    """The counts as they are, with each occupied cell a little larger, and a little smaller."""
    table, _ = cell_table(summary)
    mass = table.weights.mass
    occupied = mass.nonzero()[0]
    steps = np.zeros((len(occupied), table.size))
    steps[np.arange(len(occupied)), occupied] = _RELATIVE_STEP * mass[occupied]
    return [table.counts(perturbed) for perturbed in (mass, mass + steps, mass - steps)]
