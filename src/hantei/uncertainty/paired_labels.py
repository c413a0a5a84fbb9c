"""The difference between two models in a metric of labels."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import scipy

from hantei.counts.cells import Counts
from hantei.counts.distinct import distinct_rows
from hantei.counts.folds import assign_folds
from hantei.counts.histogram import histogram
from hantei.counts.summary import Summary, memoized
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import Metric, PairedTest
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.design import WeightSums
from hantei.inputs.groups import Grouping
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation
from hantei.uncertainty.cell_draws import small_class_inflation
from hantei.uncertainty.cell_table import (
    affordable_units,
    cell_table,
    mass_by_unit,
)
from hantei.uncertainty.draws import FEWEST_FOR_QUANTILES, draw_count, outer_limits
from hantei.uncertainty.estimate import TestResult
from hantei.uncertainty.pseudo_rows import PseudoRowDraws, weights_in_cells
from hantei.uncertainty.significance import mcnemar

_FEWEST_DRAWS = 100


CountsOfBoth: TypeAlias = tuple[Counts, Counts]


def changed_rows(metric: Metric, old: Summary, new: Summary) -> tuple[int, int]:
    """For a share of rows: how many the new model adds to it, and how many it takes away."""
    if isinstance(metric, LabelMetric):
        old_rows, new_rows = _answered_otherwise(new, old)
    else:  # A row can enter or leave the top k while its answer stays.
        old_rows, new_rows = old.require_rows(), new.require_rows()
    before, after = metric.row_values(old_rows), metric.row_values(new_rows)
    count = old_rows.design.count

    def size(rows: Array) -> int:
        return int(np.count_nonzero(rows) if count is None else count[rows].sum())

    return size(after > before), size(before > after)


@memoized
def _answered_otherwise(new: Summary, old: Summary) -> tuple[Rows, Rows]:
    before, after = old.require_rows(), new.require_rows()
    at = np.flatnonzero(any_in_row(before.require_pred() != after.require_pred()))
    return before.take(at), after.take(at)


def label_test(
    metric: LabelMetric, gap: float, old: Summary, new: Summary, estimation: Estimation
) -> TestResult:
    """For independent rows. The p-value is twice the smaller tail, or exact where it can be."""

    def gaps(pair: CountsOfBoth) -> Array:
        before, after = (metric.of_classes(c, old.task, estimation.prevalence) for c in pair)
        with np.errstate(invalid="ignore"):
            return np.asarray(after.value - before.value)

    if old.task.has_positive and not old.task.has_undecided:
        ends = _binary_draws(new, old, estimation).ends(gaps)
    else:
        ends = list(map(gaps, _draws_of_many_cells(new, old, estimation)))
        if metric.average == "macro":
            inflation = small_class_inflation(old.effective_support)
            ends = [gap + (end - gap) * inflation for end in ends]
    low, high = map(float, outer_limits(ends, estimation.confidence))
    if metric.test_for(old, estimation.prevalence) is PairedTest.MCNEMAR:
        return TestResult(low, high, "mcnemar", mcnemar(*changed_rows(metric, old, new)))
    tail = min(max(_share_from_zero_up(sign * end) for end in ends) for sign in (1, -1))
    method = "paired-dirichlet" + old.design.weight_suffix
    return TestResult(low, high, method, min(2 * tail, 1.0) if gap else 1.0)


def _share_from_zero_up(draws: Array) -> float:
    if len(draws) < FEWEST_FOR_QUANTILES and np.isfinite(draws).all() and draws.std():
        return float(scipy.special.stdtr(len(draws), draws.mean() / draws.std(ddof=1)))
    return float(np.count_nonzero(~(draws < 0)) + 1) / (len(draws) + 1)


@memoized
def _binary_draws(
    new: Summary, old: Summary, estimation: Estimation
) -> PseudoRowDraws[CountsOfBoth]:
    """On the eight cells of the truth and the two answers."""
    rows, design = old.require_rows(), old.require_rows().design
    cell = 4 * rows.truth + 2 * rows.require_pred() + new.require_rows().require_pred()
    mass = histogram(cell, 8, design.mass).astype(float)
    squares = histogram(cell, 8, design.squares) if design.is_weighted else mass
    # Each class says yes in the first cell of its own cube.
    by_class = WeightSums(*(np.reshape([s, s[::-1]], (2, 2, 2, 2)) for s in (mass, squares)))
    weights, _ = weights_in_cells(by_class, factors=3)
    table, _ = cell_table(old)

    def counts(mass: Array) -> CountsOfBoth:
        cube = mass.reshape(-1, 2, 2, 2)
        return table.counts(cube.sum(3).reshape(-1, 4)), table.counts(cube.sum(2).reshape(-1, 4))

    return PseudoRowDraws(WeightSums(mass, squares), weights[0].ravel(), counts, estimation)


@memoized
def _draws_of_many_cells(new: Summary, old: Summary, estimation: Estimation) -> list[CountsOfBoth]:
    """With the pseudo-row on the old model's side, and with it on the new one's."""
    old_labels, new_labels = (replace(model.without_scores(), rows=None) for model in (old, new))
    table, cell_of = cell_table(old_labels + new_labels)
    random = estimation.random()
    models, units, rows = _units([old.require_rows(), new.require_rows()], table.size, random)
    draws = max(draw_count(table.size, estimation.confidence), _FEWEST_DRAWS)
    factors = random.standard_gamma(rows, (draws, len(rows))) / rows
    before, after = (factors @ mass_by_unit(m, units, cell_of, table.size) for m in models)
    wrong, right = table.draw_pseudo_rows(draws, random)
    return [
        (table.counts(before + right), table.counts(after + wrong)),
        (table.counts(before + wrong), table.counts(after + right)),
    ]


def _units(
    models: list[Rows], cells: int, random: np.random.Generator
) -> tuple[list[Rows], Grouping, Array]:
    """The distinct rows, the resampling unit of each, and how many equal rows a unit stands for.

    Too many are dealt at random into fewer units, each of which is drawn as a whole.
    """
    design = models[0].design
    examples, kind = distinct_rows([models[0].truth, *(m.pred for m in models), design.weight])
    count = histogram(kind, len(examples), design.count)
    units, rows = Grouping(np.arange(len(examples)), len(examples)), count
    if (size := affordable_units(cells)) < len(examples):
        kind, unit, dealt = assign_folds(count, size, random)
        examples, units, rows = examples[kind], Grouping(unit, size), np.ones(size, np.int64)
        return [model.take(examples).with_counts(dealt) for model in models], units, rows
    return [model.take(examples).with_counts(count) for model in models], units, rows
