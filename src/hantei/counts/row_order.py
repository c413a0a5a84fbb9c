"""The rows of one column in order of their scores, for values that each row takes from its rank."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.counts.blocks import ClassMass
from hantei.counts.scores import ties_kept_whole
from hantei.counts.sorting import rank_rows, run_starts
from hantei.counts.summary import Summary, memoized
from hantei.inputs.arrays import Array
from hantei.inputs.thresholds import mirrored
from hantei.parallel import R, each


class BlockInfluence(NamedTuple):
    """A metric's derivatives by the positive and by the negative mass at a block's scores."""

    by_pos: Array
    by_neg: Array
    #: What the block adds to those of every earlier block, and to those of every block.
    on_earlier: tuple[float, float] = (0.0, 0.0)
    on_all: tuple[float, float] = (0.0, 0.0)


#: From a block's positive and negative mass at each score, the mass above it and the total.
TableInfluence: TypeAlias = Callable[[Array, Array, ClassMass, ClassMass], BlockInfluence]


class _Block(NamedTuple):
    rows: Array
    is_positive: Array
    #: Where each distinct score begins, or None if no two are equal.
    starts: Array | None

    def by_score(self, values: Array) -> Array:
        return values if self.starts is None else np.add.reduceat(values, self.starts)

    def by_row(self, values: Array) -> Array:
        if self.starts is None:
            return values
        return values.repeat(np.diff(self.starts, append=len(self.rows)))

    def masses(self, mass: Array | None) -> tuple[Array, Array]:
        """The positive and the negative mass at each score."""
        own = 1.0 if mass is None else mass.take(self.rows).astype(float, copy=False)
        pos = own * self.is_positive
        return self.by_score(pos), self.by_score(own - pos)

    def mass(self, mass: Array | None) -> ClassMass:
        if mass is None:
            pos = int(np.count_nonzero(self.is_positive))
            return ClassMass(pos, len(self.rows) - pos)
        return ClassMass(*(side.sum() for side in self.masses(mass)))


class RowOrder:
    """In cache-sized blocks, highest score first. One sort serves every metric."""

    def __init__(self, scores: Array, is_positive: Array) -> None:
        order, ranked = rank_rows(scores)
        self._size = len(scores)

        def block(span: slice) -> _Block:
            own = ranked[span]
            has_ties = (own[1:] == own[:-1]).any()
            rows = order[span]
            return _Block(rows, is_positive.take(rows), run_starts(own) if has_ties else None)

        self._blocks = each(block, ties_kept_whole(ranked), 2 * self._size)

    def influence(self, formula: TableInfluence, mass: Array | None) -> Array:
        """A metric's derivative by each row's mass."""
        masses = self._each(lambda at, block: block.mass(mass))
        *above, total = (
            ClassMass(*own) for own in np.cumsum([ClassMass(), *masses], axis=0).tolist()
        )

        def within(at: int, block: _Block) -> BlockInfluence:
            with np.errstate(divide="ignore", invalid="ignore"):
                found = formula(*block.masses(mass), above[at], total)
                by_row = block.by_row(found.by_pos - found.by_neg) * block.is_positive
            by_row += block.by_row(found.by_neg)
            return found._replace(by_pos=by_row, by_neg=by_row)

        parts = self._each(within)
        from_later = np.cumsum([(0, 0), *(part.on_earlier for part in parts[:0:-1])], axis=0)[::-1]
        shifts = from_later + np.sum([part.on_all for part in parts], axis=0)

        def shifted(at: int, block: _Block) -> Array:
            of_pos, of_neg = shifts[at]
            values: Array = parts[at].by_pos + of_neg + (of_pos - of_neg) * block.is_positive
            return values

        return self._by_row(shifted)

    def ranks(self) -> Array:
        """Each row's place among the distinct scores."""
        sizes = [len(own.rows if own.starts is None else own.starts) for own in self._blocks]
        edges = np.cumsum([0.0, *sizes])
        return self._by_row(lambda at, block: block.by_row(np.arange(edges[at], edges[at + 1])))

    def _by_row(self, of_block: Callable[[int, _Block], Array]) -> Array:
        values = np.empty(self._size)
        self._each(lambda at, block: values.__setitem__(block.rows, of_block(at, block)))
        return values

    def _each(self, function: Callable[[int, _Block], R]) -> list[R]:
        return each(lambda pair: function(*pair), list(enumerate(self._blocks)), 4 * self._size)


@memoized
def row_order(summary: Summary, column: int) -> RowOrder:
    scores, is_positive = summary.require_rows().score_column(column)
    return RowOrder(mirrored(scores) if summary.task.lower_is_positive else scores, is_positive)
