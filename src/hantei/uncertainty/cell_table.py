"""Predictions as a flat list of cells, on which any metric of labels can be drawn."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.arithmetic import divide
from hantei.counts.cells import Cells, Counts, against_rest
from hantei.counts.histogram import sparse_histogram
from hantei.counts.multilabel import MultilabelCounts
from hantei.counts.summary import Summary, memoized
from hantei.inputs.arrays import Array, narrowest
from hantei.inputs.design import WeightSums
from hantei.inputs.groups import Grouping
from hantei.inputs.rows import Rows
from hantei.parallel import each_span
from hantei.uncertainty.draws import MOST_VALUES, draw_rows
from hantei.uncertainty.pseudo_rows import pseudo_weights

#: The cell of each row, or of each of its labels.
CellOfRow: TypeAlias = Callable[[Rows], Array]

# Any union of independent units is one too, so many can be taken as fewer.
_MOST_DRAWN_UNITS = 400
_MOST_JACKKNIFE_UNITS = 20_000
_FEWEST_UNITS = 30


class CellTable(NamedTuple):
    weights: WeightSums
    #: Each class's counts, from any mass in these cells.
    counts: Callable[[Array], Counts]
    #: Whether each cell holds right answers.
    is_right: Array
    #: How many rows that the sample lacks each cell is allowed, and the weight of such a row.
    pseudo_counts: Array
    pseudo_weight: Array

    @property
    def size(self) -> int:
        return len(self.is_right)

    def draw_pseudo_rows(self, draws: int, random: np.random.Generator) -> tuple[Array, Array]:
        """Draws of the pseudo-rows in the wrong cells, and of those in the right ones."""

        def draw(cells: Array) -> Array:
            mass = np.zeros((draws, self.size))
            at = (cells & (self.pseudo_counts > 0)).nonzero()[0]
            mass[:, at] = draw_rows(self.pseudo_counts[at], self.pseudo_weight[at], draws, random)
            return mass

        return draw(~self.is_right), draw(self.is_right)


@memoized
def cell_table(summary: Summary) -> tuple[CellTable, CellOfRow]:
    predictions = summary.require_predictions()
    if isinstance(predictions, Cells):
        return _of_matrix(predictions, summary)
    return _of_labels(predictions, summary)


def _of_matrix(seen: Cells, summary: Summary) -> tuple[CellTable, CellOfRow]:
    size, width, classes = seen.size, seen.width, np.arange(seen.size)
    # Each class is allowed a pseudo-hit, and a mix-up with the largest other class either way.
    largest = np.argsort(-summary.support, kind="stable")[:2]
    partner = np.where(classes == largest[0], largest[-1], largest[0])
    pseudo_keys = [classes * width + partner, partner * width + classes, classes * (width + 1)]
    if seen.has_undecided and summary.task.has_positive:
        pseudo_keys.append(classes * width + size)
    seen_keys = seen.truth.astype(np.int64) * width + seen.pred
    keys, _, _ = sparse_histogram(np.concatenate([seen_keys, *pseudo_keys]), size * width)
    truth, pred = np.divmod(keys, width)
    mass, squares, pseudo_counts = np.zeros((3, len(keys)))
    at = keys.searchsorted(seen_keys)
    mass[at] = seen.mass
    squares[at] = seen.mass_squares
    for own_keys in pseudo_keys:
        np.maximum.at(pseudo_counts, keys.searchsorted(own_keys), _pseudo_counts(summary.support))

    weights = pseudo_weights(summary).cells
    weight = np.where(truth == pred, weights.tp[truth], weights.fn[truth])

    def counts(mass: Array) -> Counts:
        return Cells(size, truth, pred, mass, has_undecided=seen.has_undecided).counts()

    def cell_of(rows: Rows) -> Array:
        own_keys = rows.truth.astype(np.int64) * width + rows.require_pred()
        return own_keys if len(keys) == size * width else keys.searchsorted(own_keys)

    table = CellTable(WeightSums(mass, squares), counts, truth == pred, pseudo_counts, weight)
    return table, cell_of


def _of_labels(seen: MultilabelCounts, summary: Summary) -> tuple[CellTable, CellOfRow]:
    """The cells are every label's TP, then every label's FP, FN and TN."""
    labels = len(summary.support)
    mass = Counts.of(seen.by_label)
    # The labels are drawn apart, so each is widened by how far a row's mistakes go together.
    squares = Counts.of(seen.squares_by_label * seen.variance_inflation)

    def counts(mass: Array) -> Counts:
        return Counts.of(np.split(mass, 4, axis=-1))

    def cell_of(rows: Rows) -> Array:
        is_negative, is_passed = ~rows.truth, ~rows.require_pred()
        cells: Array = (is_negative + 2 * is_passed) * labels + np.arange(labels)
        return cells

    table = CellTable(
        WeightSums(np.concatenate(mass.four), np.concatenate(squares.four)),
        counts,
        is_right=np.repeat([True, False, False, True], labels),
        pseudo_counts=np.tile(_pseudo_counts(summary.support), 4),
        pseudo_weight=np.concatenate(pseudo_weights(summary).cells.four),
    )
    return table, cell_of


def margin_table(summary: Summary) -> CellTable:
    """For a matrix of very many cells: each class's hits, false alarms and misses alone.

    Its undecided rows come last, if there can be any.
    """
    seen, weights = summary.by_class, pseudo_weights(summary).cells
    classes, margins = len(summary.support), 3 + seen.has_undecided

    def flat(cells: Counts) -> Array:
        return np.concatenate([cells.tp, cells.fp, cells.fn, cells.up][:margins])

    def counts(mass: Array) -> Counts:
        tp, fp, fn, *undecided = np.split(mass, margins, axis=-1)
        # Every miss is another class's false alarm.
        scale = np.nan_to_num(divide(fn.sum(-1, keepdims=True), fp.sum(-1, keepdims=True)))
        return against_rest(tp, fp * scale, fn, *undecided)._replace(cells=seen.cells)

    pseudo_counts = _pseudo_counts(summary.support)
    return CellTable(
        WeightSums(flat(seen), flat(summary.squares_by_class)),
        counts,
        is_right=np.arange(margins * classes) < classes,
        pseudo_counts=flat(Counts.of([pseudo_counts] * 4)._replace(up=np.zeros(classes))),
        pseudo_weight=flat(weights._replace(up=weights.fn)),
    )


def _pseudo_counts(support: Array) -> Array:
    """One row in all, spread over the classes. Rare ones, which move an average most, get most."""
    if len(support) <= 2:
        return (support > 0).astype(float)
    rarity = np.divide(1, support, out=np.zeros(len(support)), where=support > 0)
    return rarity / max(float(rarity.sum()), 1e-300)


def affordable_units(cells: int) -> int:
    """The number of resampling units that fit in memory, each with its mass in every cell."""
    return min(_MOST_DRAWN_UNITS, max(10 * MOST_VALUES // cells, _FEWEST_UNITS))


def jackknife_units(cells: int) -> int:
    return max(affordable_units(cells), min(MOST_VALUES // cells, _MOST_JACKKNIFE_UNITS))


def merged_clusters(rows: Rows, most: int, random: np.random.Generator) -> Grouping:
    """The clusters, merged at random where they are more than `most`."""
    cluster = rows.design.cluster_codes(len(rows))
    is_used = np.bincount(cluster) > 0
    clusters = int(is_used.sum())
    units = min(clusters, most)
    unit_of_cluster = np.zeros(len(is_used), narrowest(units))
    unit_of_cluster[is_used] = random.permutation(clusters) % units
    return Grouping(unit_of_cluster[cluster], units)


def mass_by_unit(rows: Rows, units: Grouping, cell_of: CellOfRow, cells: int) -> Array:
    """The mass of each unit in each cell."""
    keys = np.empty(rows.truth.shape, np.intp)

    def pack(span: slice) -> None:
        keys[span] = (cell_of(rows.take(span)).T + units.codes[span].astype(np.intp) * cells).T

    each_span(pack, len(rows), cost=4)
    mass = rows.design.mass
    if mass is not None:
        mass = np.repeat(mass, keys.size // len(keys))
    return np.bincount(keys.ravel(), mass, units.size * cells).reshape(-1, cells).astype(float)
