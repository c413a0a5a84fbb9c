"""The score table: distinct scores in order, with the positive and negative mass at each."""

import bisect
import copy
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from hantei.counts.blocks import Block, Mass, Packed, Ranked, Table
from hantei.counts.cells import Cells, Counts
from hantei.counts.confusion import Confusion
from hantei.counts.recurring import count_recurring
from hantei.counts.sorting import (
    FEW_ROWS,
    falling_order,
    labelled_keys,
    rank_rows,
    runs_kept_whole,
    widened,
)
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Label
from hantei.inputs.thresholds import is_positive
from hantei.parallel import BLOCK, each, spans

R = TypeVar("R")
_NOTHING = Mass()
_PACKABLE = (np.dtype(np.float64), np.dtype(np.float32))


class Curve(NamedTuple):
    """Each threshold, strictest first, and the counts that it gives."""

    thresholds: Array
    counts: Counts


def mirrored(scores: Array) -> Array:
    """Scores in the opposite order, exactly. Applied twice it gives them back."""
    return 0 - scores if scores.dtype.kind == "f" else ~scores


class ScoreCounts:
    """Distinct scores from the most to the least positive, with the mass at each.

    `+` merges two exactly, and `.at(threshold)` is the matrix at any threshold.
    """

    def __init__(
        self,
        blocks: Sequence[Block],
        dtype: np.dtype[Any],
        labels: tuple[Label, Label] = (0, 1),
        lower_is_positive: bool = False,
    ) -> None:
        #: With `lower_is_positive` the blocks hold mirrored scores, so higher is always positive.
        self.blocks = blocks
        self.dtype = dtype
        self.labels = labels
        self.lower_is_positive = lower_is_positive
        #: The mass before each block, and the mass of the whole table.
        if len(blocks) == 1:
            self.above, self.total = [_NOTHING], blocks[0].mass
        else:
            masses = (block.mass for block in blocks)
            *self.above, self.total = itertools.accumulate(masses, Mass.plus, initial=_NOTHING)

    @property
    def size(self) -> int:
        """The number of distinct scores."""
        return sum(block.size for block in self.blocks)

    def sweep(self, function: Callable[[Block, Mass], R]) -> list[R]:
        """Apply `function` to each block and the mass above it."""
        if len(self.blocks) == 1:
            return [function(self.blocks[0], self.above[0])]
        pairs = list(zip(self.blocks, self.above, strict=True))
        return each(lambda pair: function(*pair), pairs, BLOCK * len(pairs))

    def as_given(self, scores: Array) -> Array:
        """A block's scores as the user gave them."""
        scores = scores.astype(self.dtype, copy=False)
        return mirrored(scores) if self.lower_is_positive else scores

    def table(self) -> Table:
        """The whole table, in the blocks' own orientation."""
        tables = self.sweep(lambda block, _: block.table())
        scores = np.concatenate([table.scores.astype(self.dtype, copy=False) for table in tables])
        masses = zip(*(table[1:] for table in tables), strict=True)
        return Table._make([scores, *(None if m[0] is None else np.concatenate(m) for m in masses)])

    @property
    def scores(self) -> Array:
        return self.as_given(self.table().scores)

    @property
    def positives(self) -> Array:
        return self.table().pos

    @property
    def negatives(self) -> Array:
        return self.table().neg

    def counts_along(self, table: Table, above: Mass, at: Any = slice(None)) -> Counts:
        """The four cells with each score of one block, or those `at`, as the threshold."""
        tp, fp = (mass.cumsum()[at].astype(float, copy=False) for mass in (table.pos, table.neg))
        tp += above.pos
        fp += above.neg
        if table.pos.dtype.kind != "f":
            return Counts(tp, fp, self.total.pos - tp, self.total.neg - fp)
        # Sums of weights round, so what is left is summed from below: then "none" is exactly 0.
        here = above.plus(table.mass)
        fn, tn = (np.append(mass[:0:-1].cumsum()[::-1], 0)[at] for mass in (table.pos, table.neg))
        return Counts(tp, fp, fn + (self.total.pos - here.pos), tn + (self.total.neg - here.neg))

    def curve(self) -> Curve:
        """The counts at every distinct score."""

        def along(block: Block, above: Mass) -> tuple[Array, ...]:
            table = block.table()
            return self.as_given(table.scores), *self.counts_along(table, above)[:4]

        thresholds, *cells = map(np.concatenate, zip(*self.sweep(along), strict=True))
        return Curve(thresholds, Counts.of(cells))

    def at(self, threshold: float) -> Confusion:
        """The matrix when scores at or beyond `threshold` are called positive."""

        def split(block: Block, _: Mass) -> Array:
            ends = block.scores[[0, -1]] if block.size else block.scores
            called = is_positive(self.as_given(ends), threshold, self.lower_is_positive)
            if called.all() or not called.any():
                sides = [block.mass, _NOTHING]
                return np.array(sides[::-1] if called.all() else sides)
            table = block.table()
            called = is_positive(self.as_given(table.scores), threshold, self.lower_is_positive)
            return np.array(
                [[mass[side].sum() for mass in table.masses] for side in (~called, called)]
            )

        sides = np.sum(self.sweep(split), axis=0)
        weighted = any(getattr(block, "pos_squares", None) is not None for block in self.blocks)
        cells = Cells.from_dense(sides[:, 1::-1].T, sides[:, :1:-1].T if weighted else None)
        return Confusion(self.labels, cells, positive=self.labels[1])

    def thinned(self, steps: int = 1000) -> "ScoreCounts":
        """A table of a few times `steps` scores, at each of which the counts are still exact.

        Between two that are kept, neither class gains more than 1/`steps` of its mass, and much
        less near its ends, which curves of precision and of error rates magnify.
        """
        if self.size <= 2 * steps:
            return self
        near = np.geomspace(1e-9, 0.1, steps // 2)
        shares = np.sort(np.concatenate([near, 1 - near, np.linspace(0, 1, steps + 1)]))

        def thin(block: Block, above: Mass) -> Table:
            table = block.table()
            kept = [np.array([0, table.size - 1])]
            for mass, before, total in zip(table[1:3], above[:2], self.total[:2], strict=True):
                reached, levels = mass.cumsum(), shares * total - before
                levels = levels[(levels > 0) & (levels <= reached[-1])]
                at = reached.searchsorted(
                    np.ceil(levels).astype(int) if reached.dtype.kind == "i" else levels
                )
                # The score before a jump in the counts is a corner of the curve.
                kept += [at, np.maximum(at - 1, 0)]
            ends = np.unique(np.concatenate(kept))
            starts = np.append(0, ends[:-1] + 1)
            masses = (m if m is None else np.add.reduceat(m, starts) for m in table[1:])
            return Table._make([table.scores[ends], *masses])

        return ScoreCounts(self.sweep(thin), self.dtype, self.labels, self.lower_is_positive)

    def __add__(self, other: "ScoreCounts") -> "ScoreCounts":
        if not isinstance(other, ScoreCounts):
            return NotImplemented
        if (self.labels, self.lower_is_positive) != (other.labels, other.lower_is_positive):
            raise InputError("scores-unlike")
        merged = merge_tables([self.table(), other.table()])
        return self.from_table(merged, self.labels, self.lower_is_positive)

    @classmethod
    def from_table(cls, table: Table, *orientation: Any) -> "ScoreCounts":
        blocks = [table.part(span) for span in spans(table.size) or [slice(0, 0)]]
        return cls(blocks, table.scores.dtype, *orientation)

    def merged(self) -> "ScoreCounts":
        """The table as one block, for work whose result must not depend on where blocks end."""
        return ScoreCounts([self.table()], self.dtype, self.labels, self.lower_is_positive)

    def placed(self, above: Mass, total: Mass) -> "ScoreCounts":
        """This table as one stretch of a larger one."""
        stretch = copy.copy(self)
        stretch.above, stretch.total = [above.plus(mass) for mass in self.above], total
        return stretch

    def __repr__(self) -> str:
        total = self.total
        return f"<ScoreCounts: {self.size} scores, {total.pos} positive, {total.neg} negative>"


def merge_tables(tables: Sequence[Table]) -> Table:
    """One table from any number, in any order."""
    order, scores = rank_rows(np.concatenate([table.scores for table in tables]))
    columns = 4 if any(table.pos_squares is not None for table in tables) else 2
    masses = zip(*(table.masses[:columns] for table in tables), strict=True)
    return Table.grouped(scores, *(np.concatenate(mass)[order] for mass in masses))


def count_scores(
    scores: Array,
    positive: Array,
    weight: Array | None = None,
    squares: Array | None = None,
    *,
    signed: bool = True,
    labels: tuple[Label, Label] = (0, 1),
    lower_is_positive: bool = False,
    borrow: bool = False,
) -> ScoreCounts:
    """Count checked rows.

    `signed=False` promises that no score is below zero. `borrow` lets the result refer to the
    arrays that were given, for a caller that is done with it before they can change.
    """
    if lower_is_positive:
        scores, signed = mirrored(scores), True
    blocks: Sequence[Block]
    if weight is not None or not len(scores):
        blocks = _count_weighted(scores, positive, weight, squares)
    elif len(scores) < FEW_ROWS:
        blocks = [_count_few(scores, positive, signed)]
    elif order := falling_order(scores):
        ranked, marks, own = scores[order], positive[order], None if borrow else True
        blocks = each(
            lambda s: _of_ranked(
                np.array(ranked[s], copy=own), np.array(marks[s], copy=own, order="C")
            ),
            _ties_kept_whole(ranked),
            2 * len(scores),
        )
    elif (floats := widened(scores)).dtype not in _PACKABLE:
        blocks = _count_weighted(scores, positive, None, None)
    elif tables := count_recurring(floats, positive):
        blocks = [merge_tables(tables)]
    else:
        upper, lower = labelled_keys(floats, positive, signed=signed)
        pieces = [
            (keys[span], keys is lower)
            for keys in (upper, lower)
            if len(keys)
            for span in runs_kept_whole(keys, 1)
        ]
        blocks = each(lambda piece: Packed(*piece), pieces, len(scores))
    return ScoreCounts(blocks, scores.dtype, labels, lower_is_positive)


def _count_few(scores: Array, positive: Array, signed: bool) -> Block:
    if not signed and scores.dtype in _PACKABLE:
        return Packed(labelled_keys(scores, positive, signed=False)[0], False)
    order, ranked = rank_rows(scores)
    return _of_ranked(ranked, positive[order])


def _of_ranked(scores: Array, positive: Array) -> Block:
    block = Ranked(scores, positive)
    return Table.grouped(*block.table()) if np.count_nonzero(scores[1:] == scores[:-1]) else block


def _ties_kept_whole(ranked: Array) -> list[slice]:
    """Blocks of falling scores that never part two equal ones."""
    rising = ranked[::-1]
    # NumPy's own search would first copy the reversed scores.
    ends = [len(ranked) - bisect.bisect_left(rising, score) for score in ranked[BLOCK - 1 :: BLOCK]]
    edges = sorted({0, *ends, len(ranked)})
    return list(map(slice, edges, edges[1:])) or [slice(0, 0)]


def _count_weighted(
    scores: Array, positive: Array, weight: Array | None, squares: Array | None
) -> list[Table]:
    order, ranked = rank_rows(scores)

    def count(span: slice) -> Table:
        rows = order[span]
        is_pos = positive.take(rows)
        masses: list[Array] = []
        for column in (weight, squares) if squares is not None else (weight,):
            mass = np.ones(len(rows), np.int64) if column is None else column.take(rows)
            pos = mass * is_pos
            masses += [pos, mass - pos]
        return Table.grouped(ranked[span], *masses)

    return each(count, _ties_kept_whole(ranked), 4 * len(scores))
