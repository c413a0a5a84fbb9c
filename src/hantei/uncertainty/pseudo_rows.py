"""The row that a sample may lack, which an interval sets against each of its ends.

With equal weights it gives Clopper and Pearson's limits. With others it is the device of Fay and
Feuer (1997), who give it the largest weight of all. Here it weighs what such a row would.
"""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from hantei.arithmetic import Values, divide
from hantei.counts.cells import Counts
from hantei.counts.ranking import Ranking
from hantei.counts.summary import Summary, memoized
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.uncertainty.draws import draw_count, draw_mass

T = TypeVar("T")


class PseudoWeights(NamedTuple):
    #: The weight of a row that would land in each cell, with the classes along the last axis.
    cells: Counts
    #: For each group, whether the weights are seen to depend on the true class and nothing else.
    follow_truth: Array


def weights_in_cells(cells: WeightSums, factors: int, unseen: float = 0) -> tuple[Array, Array]:
    """The weight of a pseudo-row in each cell, and whether it follows the first factor alone.

    The last axes are yes/no factors, yes first: the truth, then each model's answer. The classes
    come before them. Where weights are constant within a factor, the design sampled on it, and the
    weight is read from there. Otherwise it is the largest that any factor suggests.
    """
    axes = tuple(range(-factors, 0))
    with_classes = (-factors - 1, *axes)
    typical = cells.typical_weight
    suggested, is_constant = [], []
    for axis in axes:
        others = tuple(other for other in axes if other != axis)
        level = WeightSums(*(sums.sum(others, keepdims=True) for sums in cells)).typical_weight
        level = np.where(level > 0, level, typical.max(with_classes, keepdims=True, initial=unseen))
        is_alike = (cells.mass == 0) | (np.abs(typical - level) <= 1e-6 * level)
        # "No" pools the other classes, whose weights may differ.
        is_constant.append(is_alike.take([0], axis).all(with_classes, keepdims=True))
        suggested.append(np.broadcast_to(level, typical.shape))
    is_used = np.array(is_constant) | ~np.any(is_constant, axis=0)
    weights = np.where(is_used, suggested, 0).max(axis=0)
    follows_first = is_constant[0] & (weights <= (1 + 1e-6) * suggested[0])
    return weights, follows_first.all(with_classes)


@memoized
def pseudo_weights(summary: Summary) -> PseudoWeights:
    if not summary.design.is_weighted:
        ones = np.ones_like(summary.support, float)
        return PseudoWeights(Counts(ones, ones, ones, ones), np.full(summary.shape, True))
    if summary.predictions is None:
        mass, squares = _split_rankings(summary)
    else:
        mass, squares = summary.by_class, summary.squares_by_class

    def by_factor(counts: Counts) -> Array:
        cells = np.stack([counts.tp, counts.fn, counts.fp, counts.tn], axis=-1)
        return cells.reshape(*cells.shape[:-1], 2, 2)

    weights, follow_truth = weights_in_cells(
        WeightSums(by_factor(mass), by_factor(squares)), 2, summary.design.unseen_weight
    )
    (tp, fn), (fp, tn) = np.moveaxis(weights, (-2, -1), (0, 1))
    return PseudoWeights(Counts(tp, fp, fn, tn), follow_truth)


def _split_rankings(summary: Summary) -> tuple[Counts, Counts]:
    """With no threshold: the mass and the squares of the cells where both error rates are equal."""

    def split(ranking: Ranking) -> Array:
        mass = ranking.outline().masses
        reached = divide(mass.pos.cumsum(), mass.pos.sum()) + divide(
            mass.neg.cumsum(), mass.neg.sum()
        )
        is_called = reached <= 1 + 1e-9
        sides = [[column[side].sum() for column in mass] for side in (is_called, ~is_called)]
        (tp, fp, tp_squares, fp_squares), (fn, tn, fn_squares, tn_squares) = sides
        return np.array([[tp, fp, fn, tn], [tp_squares, fp_squares, fn_squares, tn_squares]])

    cells = np.stack(list(map(split, summary.rankings)), axis=-1).reshape(2, 4, *summary.shape, -1)
    if summary.task.has_positive:  # The negative class's cells are the same, read backwards.
        cells = np.concatenate([cells[:, ::-1], cells], axis=-1)
    return Counts.of(cells[0]), Counts.of(cells[1])


class PseudoRowDraws(Generic[T]):
    """The Bayesian bootstrap (Rubin 1981) of a few cells, with one pseudo-row for each end."""

    def __init__(
        self, cells: WeightSums, weights: Array, read: Callable[[Array], T], estimation: Estimation
    ) -> None:
        """`read` turns the mass in the cells into what statistics take."""
        random = estimation.random()
        draws = draw_count(len(weights), estimation.confidence)
        self._read = read
        self._mass = draw_mass(cells, draws, random)
        # Even quantiles of the exponential distribution, which add no noise of their own.
        self._pseudo_mass = -np.log1p(-(np.arange(draws)[:, None] + 0.5) / draws)
        self._pseudo_rows = np.diag(weights)
        self._in_empty_cells = weights * (cells.mass == 0)
        self._with_each_row = read(cells.mass + self._pseudo_rows)
        self._draws_by_cell: dict[int, T] = {}

    def ends(self, statistic: Callable[[T], Values]) -> list[Array]:
        """The draws for the lower end and for the upper, each with the row where it pulls most."""
        moved = statistic(self._with_each_row)
        if np.isinf(moved).all() or not moved.any():
            # Two empty cells hold a ratio at its bound, and it takes a row in each to move it.
            return [statistic(self._read(self._mass + self._pseudo_mass * self._in_empty_cells))]
        is_undefined = np.isnan(moved)
        lowest = np.where(is_undefined, np.inf, moved).argmin()
        highest = np.where(is_undefined, -np.inf, moved).argmax()
        return [statistic(self._with_row_in(int(cell))) for cell in (lowest, highest)]

    def _with_row_in(self, cell: int) -> T:
        if cell not in self._draws_by_cell:
            mass = self._mass + self._pseudo_mass * self._pseudo_rows[cell]
            self._draws_by_cell[cell] = self._read(mass)
        return self._draws_by_cell[cell]
