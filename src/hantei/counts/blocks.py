"""A stretch of the score table. No score is ever split between two blocks."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hantei.counts.sorting import FEW_ROWS, ONE, run_starts, scores_of
from hantei.inputs.arrays import Array

_TRUE = np.ones(1, bool)


class Mass(NamedTuple):
    """Positive and negative mass, and the sums of squared weights behind each."""

    pos: Any = 0
    neg: Any = 0
    pos_squares: Any = 0
    neg_squares: Any = 0

    def plus(self, other: "Mass") -> "Mass":
        return Mass(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Steps(NamedTuple):
    """The scores that hold positives, highest first: all that a ranking metric needs.

    `tp` and `fp` are the mass at or above each score, `pos` and `neg` the mass at it. Where no
    scores are equal, those two are the plain numbers 1 and 0. Leading axes hold draws.
    """

    tp: Array
    fp: Array
    pos: Any
    neg: Any
    #: The same sums over squared weights, where rows are weighted.
    squares: "Steps | None" = None

    def total(self, values: Array) -> Any:
        """The sum of `values` over the positives."""
        if type(self.pos) is int:
            return np.add.reduce(values, axis=-1)
        return np.einsum("...i,...i->...", self.pos, values, dtype=float)

    @property
    def outranked(self) -> Array:
        """The negative mass above each positive. A tie counts half."""
        return self.fp if type(self.neg) is int else self.fp - 0.5 * self.neg


class Table(NamedTuple):
    """Distinct scores, highest first, with the mass at each."""

    scores: Array
    pos: Array
    neg: Array
    pos_squares: Array | None = None
    neg_squares: Array | None = None

    @classmethod
    def grouped(cls, scores: Array, *masses: Array | None) -> "Table":
        """Add up the rows that share a score. `scores` are in order."""
        starts = run_starts(scores)
        if len(starts) < len(scores):
            masses = tuple(m if m is None else np.add.reduceat(m, starts) for m in masses)
            scores = scores[starts]
        return cls._make(
            (scores + 0 if scores.dtype.kind == "f" else scores, *masses, None, None)[:5]
        )

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def masses(self) -> Mass:
        """The mass at each score. Unweighted rows weigh 1, so their squares are their counts."""
        if self.pos_squares is None:
            return Mass(self.pos, self.neg, self.pos, self.neg)
        return Mass(*self[1:])

    @property
    def mass(self) -> Mass:
        sums = [column.sum().item() for column in self[1:] if column is not None]
        return Mass(*sums) if len(sums) == 4 else Mass(*sums, *sums)

    def part(self, span: slice) -> "Table":
        return Table._make(column if column is None else column[span] for column in self)

    def table(self) -> "Table":
        return self

    def steps(self, above: Mass) -> Steps:
        at = (self.pos > 0).nonzero()[0]

        def climb(pos: Array, neg: Array, tp: float, fp: float) -> Steps:
            pos = pos[at]
            return Steps(pos.cumsum() + tp, neg.cumsum()[at] + fp, pos, neg[at])

        steps = climb(self.pos, self.neg, above.pos, above.neg)
        if self.pos_squares is None or self.neg_squares is None:
            return steps
        return steps._replace(squares=climb(self.pos_squares, self.neg_squares, *above[2:]))


def _edges(changes: Array) -> Array:
    """Where each run begins, and where the last one ends."""
    return np.concatenate((_TRUE, changes, _TRUE)).nonzero()[0]


def _mass_of(positive: Array) -> Mass:
    pos = int(np.count_nonzero(positive))
    return Mass(pos, len(positive) - pos, pos, len(positive) - pos)


class Ranked:
    """Unweighted rows in order, no two with the same score. Quicker than their table."""

    __slots__ = ("_scores", "mass", "positive", "size")

    def __init__(self, scores: Array, positive: Array) -> None:
        self._scores = scores
        self.positive = positive
        #: The number of distinct scores.
        self.size = len(positive)
        self.mass = _mass_of(positive)

    @property
    def scores(self) -> Array:
        """One score for each row."""
        return self._scores + 0 if self._scores.dtype.kind == "f" else self._scores

    def table(self) -> Table:
        pos = self.positive.astype(np.int64)
        return Table(self.scores, pos, 1 - pos)

    def steps(self, above: Mass) -> Steps:
        fp = self.positive.nonzero()[0]
        fp -= np.arange(-above.neg, len(fp) - above.neg)
        return Steps(np.arange(above.pos + 1, above.pos + len(fp) + 1), fp, 1, 0)


class Packed(Ranked):
    """Unweighted rows as their sorted keys. Some may share a score."""

    __slots__ = ("_table", "below_zero", "keys")

    def __init__(self, keys: Array, below_zero: bool) -> None:
        self.keys, self.below_zero = keys, below_zero
        self.positive = (keys.astype(np.uint8) & ONE[1]).view(bool)
        last = self._last_of_score()
        self.size = int(np.count_nonzero(last)) + 1
        self.mass = _mass_of(self.positive)
        # With many ties the table is small, and all else is quicker from it.
        self._table = self._tabulate(last) if 8 * self.size + FEW_ROWS < len(keys) else None

    @property
    def scores(self) -> Array:
        return scores_of(self.keys, below_zero=self.below_zero)

    def _last_of_score(self) -> Array:
        scores = self.keys >> ONE[self.keys.itemsize]
        return scores[1:] != scores[:-1]  # type: ignore[no-any-return]

    def table(self) -> Table:
        if self.size == len(self.keys):
            return super().table()
        return self._table or self._tabulate(self._last_of_score())

    def _tabulate(self, last: Array) -> Table:
        edges = _edges(last)
        starts, rows = edges[:-1], edges[1:] - edges[:-1]
        keys, opens_positive = self.keys.take(starts), self.positive.take(starts)
        pos = rows * opens_positive
        # Among equal scores the negatives come first, and their key is one less.
        mixed = (self.positive.take(edges[1:] - 1) > opens_positive).nonzero()[0]
        pos[mixed] = edges[mixed + 1] - self.keys.searchsorted(keys[mixed] + 1)
        return Table(scores_of(keys, below_zero=self.below_zero), pos, rows - pos)

    def steps(self, above: Mass) -> Steps:
        if self._table is not None:
            return self._table.steps(above)
        if self.size == len(self.keys) or not self.mass.pos:
            return super().steps(above)
        at = self.positive.nonzero()[0]
        keys = self.keys.take(at)
        edges = _edges(keys[1:] != keys[:-1])
        first = at.take(edges[:-1])
        before = self.keys.take(first - 1)
        tied = ((before ^ keys.take(edges[:-1])) == 1).nonzero()[0]
        neg = np.zeros(len(first), np.intp)
        neg[tied] = first[tied] - self.keys.searchsorted(before[tied])
        first -= edges[:-1]
        return Steps(edges[1:] + above.pos, first + above.neg, edges[1:] - edges[:-1], neg)


Block: TypeAlias = Ranked | Table
