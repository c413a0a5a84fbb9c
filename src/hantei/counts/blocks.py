"""A stretch of the score table. No score is ever split between two blocks."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.sorting import ONE, run_starts, scores_of
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.design import WeightSums

_TRUE = np.ones(1, bool)


class ClassMass(NamedTuple):
    """Positive and negative mass, and the sums of squared weights behind each."""

    pos: Values = 0
    neg: Values = 0
    pos_squares: Values = 0
    neg_squares: Values = 0

    @property
    def positives(self) -> WeightSums:
        return WeightSums(self.pos, self.pos_squares)

    @property
    def negatives(self) -> WeightSums:
        return WeightSums(self.neg, self.neg_squares)

    def plus(self, other: "ClassMass") -> "ClassMass":
        return ClassMass(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class CumulativeCounts(NamedTuple):
    """The scores that hold positives, highest first: all that a ranking metric needs.

    `tp` and `fp` are the mass at or above each score, `pos` and `neg` the mass at it. Where no
    scores are equal, those two are the plain numbers 1 and 0. Leading axes hold draws.
    """

    tp: Array
    fp: Array
    pos: Values
    neg: Values
    #: The same sums over squared weights, where rows are weighted.
    squares: "CumulativeCounts | None" = None

    @property
    def has_single_rows(self) -> bool:
        """Whether each score is that of one unweighted positive, with no tie."""
        return type(self.pos) is int

    def total(self, values: Array) -> Values:
        """The sum of `values` over the positives."""
        if self.has_single_rows:
            return np.add.reduce(values, axis=-1)
        return np.einsum("...i,...i->...", self.pos, values, dtype=float)

    @property
    def negatives_above(self) -> Array:
        """The negative mass that outranks each positive. A tie counts half."""
        return self.fp if type(self.neg) is int else np.subtract(self.fp, 0.5 * self.neg)


class ScoreTable(NamedTuple):
    """Distinct scores, highest first, with the mass at each."""

    scores: Array
    pos: Array
    neg: Array
    pos_squares: Array | None = None
    neg_squares: Array | None = None

    def with_masses(self, scores: Array, change: Callable[[Array], Array]) -> "ScoreTable":
        """A table of `scores`, with each column of mass passed through `change`."""
        if self.pos_squares is None or self.neg_squares is None:
            return ScoreTable(scores, change(self.pos), change(self.neg))
        return ScoreTable(scores, *map(change, self.masses))

    def pooled(self, ends: ArrayLike) -> "ScoreTable":
        """With the scores between so many and so many merged into the last of them."""
        ends = np.setdiff1d(np.append(ends, self.size), [0]).astype(np.intp)
        starts = np.append(0, ends[:-1])
        return self.with_masses(self.scores[ends - 1], lambda mass: np.add.reduceat(mass, starts))

    def with_ties_merged(self) -> "ScoreTable":
        """Add up the entries that share a score. They must be in order."""
        starts = run_starts(self.scores)
        if len(starts) == self.size:
            return self._replace(scores=_unsigned_zero(self.scores))
        scores = _unsigned_zero(self.scores[starts])
        return self.with_masses(scores, lambda mass: np.add.reduceat(mass, starts))

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def is_weighted(self) -> bool:
        return self.pos_squares is not None

    @property
    def masses(self) -> ClassMass:
        """The mass at each score. Unweighted rows weigh 1, so their squares are their counts."""
        if self.is_weighted:
            return ClassMass(self.pos, self.neg, self.pos_squares, self.neg_squares)
        return ClassMass(self.pos, self.neg, self.pos, self.neg)

    @property
    def mass(self) -> ClassMass:
        if self.is_weighted:
            return ClassMass(*(column.sum().item() for column in self.masses))
        pos, neg = self.pos.sum().item(), self.neg.sum().item()
        return ClassMass(pos, neg, pos, neg)

    def part(self, span: slice) -> "ScoreTable":
        return self.with_masses(self.scores[span], lambda mass: mass[span])

    def table(self) -> "ScoreTable":
        return self

    def cumulative(self, above: ClassMass) -> CumulativeCounts:
        at = (self.pos > 0).nonzero()[0]

        def accumulate(pos: Array, neg: Array, tp: float, fp: float) -> CumulativeCounts:
            pos = pos[at]
            return CumulativeCounts(pos.cumsum() + tp, neg.cumsum()[at] + fp, pos, neg[at])

        counts = accumulate(self.pos, self.neg, above.pos, above.neg)
        if self.pos_squares is None or self.neg_squares is None:
            return counts
        squares = accumulate(
            self.pos_squares, self.neg_squares, above.pos_squares, above.neg_squares
        )
        return counts._replace(squares=squares)


def _unsigned_zero(scores: Array) -> Array:
    """-0.0 equals 0.0, so which of them stands for both must not depend on the rows' order."""
    return scores + 0 if scores.dtype.kind == "f" else scores


def _run_edges(changes: Array) -> Array:
    """Where each run begins, and where the last one ends."""
    return np.concatenate((_TRUE, changes, _TRUE)).nonzero()[0]


def _mass_of(positive: Array) -> ClassMass:
    pos = int(np.count_nonzero(positive))
    return ClassMass(pos, len(positive) - pos, pos, len(positive) - pos)


class RankedRows:
    """Unweighted rows in order, no two with the same score. Quicker than their table."""

    __slots__ = ("_scores", "mass", "positive", "size")
    is_weighted = False

    def __init__(self, scores: Array, positive: Array) -> None:
        self._scores = scores
        self.positive = positive
        #: The number of distinct scores.
        self.size = len(positive)
        self.mass = _mass_of(positive)

    @property
    def scores(self) -> Array:
        """One score for each row."""
        return _unsigned_zero(self._scores)

    def table(self) -> ScoreTable:
        pos = self.positive.astype(np.int64)
        return ScoreTable(self.scores, pos, 1 - pos)

    def cumulative(self, above: ClassMass) -> CumulativeCounts:
        # A positive's position, less the positives before it, is the negatives before it.
        fp = self.positive.nonzero()[0]
        fp -= np.arange(-above.neg, len(fp) - above.neg)
        return CumulativeCounts(np.arange(above.pos + 1, above.pos + len(fp) + 1), fp, 1, 0)


class PackedRows(RankedRows):
    """Unweighted rows as their sorted keys. Some may share a score."""

    __slots__ = ("below_zero", "keys")

    def __init__(self, keys: Array, below_zero: bool) -> None:
        self.keys = keys
        self.below_zero = below_zero
        self.positive = (keys.astype(np.uint8) & ONE[1]).view(bool)
        self.size = int(np.count_nonzero(self._score_changes())) + 1
        self.mass = _mass_of(self.positive)

    @property
    def scores(self) -> Array:
        return scores_of(self.keys, below_zero=self.below_zero)

    def _score_changes(self) -> Array:
        scores = self.keys >> ONE[self.keys.itemsize]
        changes: Array = scores[1:] != scores[:-1]
        return changes

    def table(self) -> ScoreTable:
        if self.size == len(self.keys):
            return super().table()
        edges = _run_edges(self._score_changes())
        starts = edges[:-1]
        rows = edges[1:] - starts
        keys = self.keys.take(starts)
        starts_positive = self.positive.take(starts)
        pos = rows * starts_positive
        # Among equal scores the negatives come first, and their key is one less.
        mixed = (self.positive.take(edges[1:] - 1) > starts_positive).nonzero()[0]
        pos[mixed] = edges[mixed + 1] - self.keys.searchsorted(keys[mixed] + 1)
        return ScoreTable(scores_of(keys, below_zero=self.below_zero), pos, rows - pos)

    def cumulative(self, above: ClassMass) -> CumulativeCounts:
        if self.size == len(self.keys) or not self.mass.pos:
            return super().cumulative(above)
        at = self.positive.nonzero()[0]
        keys = self.keys.take(at)
        edges = _run_edges(keys[1:] != keys[:-1])
        first = at.take(edges[:-1])
        # Negatives of the same score stand just before a run, with a key that differs in one bit.
        before = self.keys.take(first - 1)
        tied = ((before ^ keys.take(edges[:-1])) == 1).nonzero()[0]
        neg = np.zeros(len(first), np.intp)
        neg[tied] = first[tied] - self.keys.searchsorted(before[tied])
        first -= edges[:-1]
        pos = edges[1:] - edges[:-1]
        return CumulativeCounts(edges[1:] + above.pos, first + above.neg, pos, neg)


Block: TypeAlias = RankedRows | ScoreTable
