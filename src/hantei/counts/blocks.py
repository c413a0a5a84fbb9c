"""A stretch of the score table. No score is ever split between two blocks."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hantei.counts.sorting import ONE, run_starts, scores_of
from hantei.inputs.arrays import Array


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
        return cls(scores + 0 if scores.dtype.kind == "f" else scores, *masses)  # type: ignore[arg-type]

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


class Packed:
    """Unweighted rows as their sorted keys, which are smaller and quicker than their table."""

    __slots__ = ("below_zero", "keys", "mass", "positive", "size")

    def __init__(self, keys: Array, below_zero: bool) -> None:
        one = ONE[keys.itemsize]
        self.keys = keys
        self.below_zero = below_zero
        labels = keys.astype(np.uint8)
        labels &= _BYTE_ONE
        self.positive = labels.view(bool)
        #: The number of distinct scores.
        self.size = int(np.count_nonzero((keys[1:] ^ keys[:-1]) > one)) + 1
        pos = int(np.count_nonzero(self.positive))
        neg = len(keys) - pos
        self.mass = Mass(pos, neg, pos, neg)

    @property
    def scores(self) -> Array:
        """One score for each row."""
        return scores_of(self.keys, below_zero=self.below_zero)

    def table(self) -> Table:
        if self.size == len(self.keys):
            pos = self.positive.astype(np.int64)
            return Table(self.scores, pos, 1 - pos)
        starts, sizes = self._runs()
        keys = self.keys[starts]
        ends = np.append((keys[1:] ^ keys[:-1]) > 1, True).nonzero()[0]
        pos = (sizes * self.positive[starts])[ends]
        rows = np.diff((starts + sizes)[ends], prepend=0)
        return Table(scores_of(keys[ends], below_zero=self.below_zero), pos, rows - pos)

    def steps(self, above: Mass) -> Steps:
        if self.size == len(self.keys):
            fp = self.positive.nonzero()[0]
            tp = np.arange(above.pos + 1, above.pos + len(fp) + 1)
            fp -= tp
            fp += above.pos + above.neg + 1
            return Steps(tp, fp, 1, 0)
        starts, sizes = self._runs()
        runs = self.positive[starts].nonzero()[0]
        first, pos = starts[runs], sizes[runs]
        # Negatives of the same score are the run just before, whose key is one less.
        tied = (self.keys[first] ^ self.keys[first - 1]) == 1
        tied[:1] &= first[:1] > 0
        tp = pos.cumsum()
        return Steps(tp + above.pos, first + pos - tp + above.neg, pos, sizes[runs - 1] * tied)

    def _runs(self) -> tuple[Array, Array]:
        starts = run_starts(self.keys)
        sizes = np.empty_like(starts)
        np.subtract(starts[1:], starts[:-1], out=sizes[:-1])
        sizes[-1] = len(self.keys) - starts[-1]
        return starts, sizes


Block: TypeAlias = Packed | Table
_BYTE_ONE = np.array(1, np.uint8)
