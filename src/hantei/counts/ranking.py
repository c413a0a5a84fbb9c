"""The score table: distinct scores in order, with the positive and negative mass at each."""

import copy
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from hantei.counts.blocks import Block, ClassMass, CumulativeCounts, ScoreTable
from hantei.counts.cells import Cells, Counts
from hantei.counts.sorting import rank_rows
from hantei.inputs.arrays import Array
from hantei.inputs.logits import Link
from hantei.inputs.thresholds import is_positive, mirrored
from hantei.parallel import BLOCK, each, spans

R = TypeVar("R")
#: What one block contributes to a figure, given the mass of the whole table.
BlockStatistic: TypeAlias = Callable[[CumulativeCounts, ClassMass], R]
#: Each statistic's results, block by block. Their type is the statistic's own.
BlockResults: TypeAlias = dict[BlockStatistic[object], list[Any]]

#: How finely `thinned` keeps a curve that is to be drawn, and one that intervals are drawn from.
CURVE_STEPS = 1000
OUTLINE_STEPS = 100
_MOST_IN_OUTLINE = 500
_NOTHING = ClassMass()


class Curve(NamedTuple):
    """Each threshold, strictest first, and the counts that it gives."""

    thresholds: Array
    counts: Counts


class Ranking:
    """One column of scores from the most to the least positive, in blocks. `+` merges two."""

    def __init__(
        self,
        blocks: Sequence[Block],
        dtype: np.dtype[np.generic],
        lower_is_positive: bool = False,
        link: Link | None = None,
    ) -> None:
        #: With `lower_is_positive` the blocks hold mirrored scores, so higher is always positive.
        self.blocks = blocks
        self.dtype = dtype
        self.lower_is_positive = lower_is_positive
        #: With a link, the blocks hold logarithms, and thresholds are probabilities.
        self.link = link
        #: The mass before each block, and the mass of the whole table.
        if len(blocks) == 1:
            self.above, self.total = [_NOTHING], blocks[0].mass
        else:
            masses = (block.mass for block in blocks)
            *self.above, self.total = itertools.accumulate(masses, ClassMass.plus, initial=_NOTHING)
        #: The number of distinct scores that thinning has taken out of the blocks.
        self.omitted = 0
        #: Whether the whole table is gone, so that nothing can be added to `results`.
        self.is_partial = False
        self.results: BlockResults = {}

    @classmethod
    def from_tables(
        cls, tables: Sequence[ScoreTable], lower_is_positive: bool = False, link: Link | None = None
    ) -> "Ranking":
        """From any number of tables, in any order."""
        table = merge_tables(tables)
        blocks = [table.part(span) for span in spans(table.size) or [slice(0, 0)]]
        return cls(blocks, table.scores.dtype, lower_is_positive, link)

    @classmethod
    def partial(
        cls,
        tables: Sequence[ScoreTable],
        results: BlockResults,
        total: ClassMass,
        omitted: int,
        lower_is_positive: bool,
        link: Link | None = None,
    ) -> "Ranking":
        """One that was swept already. Of its scores, at most some thinned `tables` are left."""
        dtype = np.result_type(*(table.scores for table in tables)) if tables else np.dtype(float)
        ranking = cls(tables, dtype, lower_is_positive, link)
        ranking.results = results
        ranking.total = total
        ranking.omitted = omitted
        ranking.is_partial = True
        return ranking

    @property
    def size(self) -> int:
        """The number of distinct scores in the blocks."""
        return sum(block.size for block in self.blocks)

    def sweep(self, function: Callable[[Block, ClassMass], R]) -> list[R]:
        """Apply `function` to each block and the mass above it."""
        if len(self.blocks) == 1:
            return [function(self.blocks[0], self.above[0])]
        pairs = list(zip(self.blocks, self.above, strict=True))
        return each(lambda pair: function(*pair), pairs, BLOCK * len(pairs))

    def compute(self, statistics: Iterable[BlockStatistic[object]]) -> None:
        """Add to `results`. One sweep for several statistics costs little more than for one."""
        if not (new := [s for s in dict.fromkeys(statistics) if s not in self.results]):
            return

        def of_block(block: Block, above: ClassMass) -> list[object]:
            counts = block.cumulative(above)
            return [statistic(counts, self.total) for statistic in new]

        by_statistic = zip(*self.sweep(of_block), strict=True)
        self.results.update(zip(new, map(list, by_statistic), strict=True))

    def has_results(self, statistics: Iterable[BlockStatistic[object]]) -> bool:
        return all(statistic in self.results for statistic in statistics)

    def reduced(self, statistics: Iterable[BlockStatistic[object]]) -> "Ranking":
        """Only the results of `statistics`, without the scores."""
        self.compute(statistics)
        return Ranking.partial([], self.results, self.total, self.size, self.lower_is_positive)

    def by_block(self, statistic: BlockStatistic[R]) -> list[R]:
        if statistic not in self.results:
            self.compute([statistic])
        return self.results[statistic]

    def as_given(self, scores: Array) -> Array:
        """A block's scores as the user gave them, and logits as probabilities."""
        scores = scores.astype(self.dtype, copy=False)
        if self.link is not None:
            return self.link(scores)
        return mirrored(scores) if self.lower_is_positive else scores

    def unlinked(self) -> "Ranking":
        """With probabilities in place of any logarithms. The most extreme of them may then tie."""
        if self.link is None:
            return self
        table = self.table()
        ranking = self.from_tables([table._replace(scores=self.link(table.scores))])
        ranking.omitted, ranking.is_partial = self.omitted, self.is_partial
        return ranking

    def table(self) -> ScoreTable:
        """The whole table, in the blocks' own orientation."""
        return _end_to_end(self.sweep(lambda block, _: block.table()), self.dtype)

    def counts_along(
        self, table: ScoreTable, above: ClassMass, at: Array | slice = slice(None)
    ) -> Counts:
        """The four cells with each score of one block, or those `at`, as the threshold."""
        tp, fp = (mass.cumsum()[at].astype(float, copy=False) for mass in (table.pos, table.neg))
        tp += above.pos
        fp += above.neg
        if table.pos.dtype.kind != "f":
            return Counts(tp, fp, self.total.pos - tp, self.total.neg - fp)
        # Sums of weights round, so what is left is summed from below: then "none" is exactly 0.
        so_far = above.plus(table.mass)
        fn = _mass_below(table.pos)[at] + (self.total.pos - so_far.pos)
        tn = _mass_below(table.neg)[at] + (self.total.neg - so_far.neg)
        return Counts(tp, fp, fn, tn)

    def curve(self) -> Curve:
        """The counts at every distinct score."""

        def along(block: Block, above: ClassMass) -> tuple[Array, ...]:
            table = block.table()
            return self.as_given(table.scores), *self.counts_along(table, above).four

        thresholds, *cells = map(np.concatenate, zip(*self.sweep(along), strict=True))
        return Curve(thresholds, Counts.of(cells))

    def at(self, threshold: float) -> Cells:
        """The matrix when scores at or beyond `threshold` are called positive."""

        def is_called(scores: Array) -> Array:
            return is_positive(self.as_given(scores), threshold, self.lower_is_positive)

        def passed_and_called(block: Block, _: ClassMass) -> list[ClassMass]:
            ends_called = is_called(block.scores[[0, -1]] if block.size else block.scores)
            if ends_called.all():
                return [_NOTHING, block.mass]
            if not ends_called.any():
                return [block.mass, _NOTHING]
            table = block.table()
            called = int(np.count_nonzero(is_called(table.scores)))
            return [table.part(slice(called, None)).mass, table.part(slice(called)).mass]

        # Each field of `mass` now has an entry for either prediction.
        mass = ClassMass(*np.sum(self.sweep(passed_and_called), axis=0).T)
        matrix = np.array([mass.neg, mass.pos])
        if not any(block.is_weighted for block in self.blocks):
            return Cells.from_dense(matrix)
        return Cells.from_dense(matrix, np.array([mass.neg_squares, mass.pos_squares]))

    def thinned(self, *steps: int) -> "Ranking":
        """A table of a few times `steps` scores, at each of which the counts are still exact.

        Between two that are kept, neither class gains more than 1/`steps` of its mass, and much
        less near its ends, which curves of precision and of error rates magnify. Thinning by
        several `steps` keeps what each of them would.
        """
        return self if self.size <= 2 * max(steps) else self._thinned(steps)

    def outline(self) -> ScoreTable:
        """A table that is small enough to draw from, and the same wherever the blocks end."""
        if self.size + self.omitted <= _MOST_IN_OUTLINE:
            return self.table()
        return self.merged()._thinned([OUTLINE_STEPS]).table()

    def _thinned(self, steps: Iterable[int]) -> "Ranking":
        shares = np.concatenate(
            [levels_finer_at_ends(count // 2, 0.1, count + 1) for count in steps]
        )

        def thin(block: Block, above: ClassMass) -> ScoreTable:
            table = block.table()
            kept = [np.array([0, table.size - 1])]
            for mass, before, total in (
                (table.pos, above.pos, self.total.pos),
                (table.neg, above.neg, self.total.neg),
            ):
                reached, levels = mass.cumsum(), shares * total - before
                at = first_reaching(reached, levels[(levels > 0) & (levels <= reached[-1])])
                # The score before a jump in the counts is a corner of the curve.
                kept += [at, np.maximum(at - 1, 0)]
            return table.pooled(np.concatenate(kept) + 1)

        thin_ranking = Ranking(self.sweep(thin), self.dtype, self.lower_is_positive, self.link)
        thin_ranking.omitted = self.omitted + self.size - thin_ranking.size
        return thin_ranking

    def merged(self) -> "Ranking":
        """The table as one block, for work whose result must not depend on where blocks end."""
        return Ranking([self.table()], self.dtype, self.lower_is_positive, self.link)

    def placed(self, above: ClassMass, total: ClassMass) -> "Ranking":
        """This table as one stretch of a larger one."""
        stretch = copy.copy(self)
        stretch.above = [above.plus(mass) for mass in self.above]
        stretch.total = total
        stretch.results = {}
        return stretch

    def __add__(self, other: "Ranking") -> "Ranking":
        if any(ranking.omitted or ranking.is_partial for ranking in (self, other)):
            raise ValueError("A thinned ranking cannot be added: it lacks some of its scores.")
        return self.from_tables([self.table(), other.table()], self.lower_is_positive, self.link)


def levels_finer_at_ends(near_each_end: int, reach: float, even: int) -> Array:
    """Shares from 0 to 1: some evenly spaced, and more within `reach` of either end."""
    near = np.geomspace(1e-9, reach, near_each_end)
    return np.sort(np.concatenate([near, 1 - near, np.linspace(0, 1, even)]))


def first_reaching(running_total: Array, levels: Array) -> Array:
    # Searching for floats would first convert all the whole numbers.
    is_whole = running_total.dtype.kind == "i"
    return running_total.searchsorted(np.ceil(levels).astype(int) if is_whole else levels)


def _mass_below(mass: Array) -> Array:
    return np.append(mass[:0:-1].cumsum()[::-1], 0)


def _end_to_end(tables: Sequence[ScoreTable], dtype: np.dtype[np.generic] | None) -> ScoreTable:
    scores = np.concatenate([table.scores for table in tables], dtype=dtype, casting="unsafe")
    pos, neg, *squares = zip(*(table.masses for table in tables), strict=True)
    columns = [pos, neg, *squares] if any(table.is_weighted for table in tables) else [pos, neg]
    return ScoreTable(scores, *map(np.concatenate, columns))


def merge_tables(tables: Sequence[ScoreTable]) -> ScoreTable:
    """One table from any number, in any order."""
    whole = _end_to_end(tables, None)
    order, scores = rank_rows(whole.scores)
    return whole.with_masses(scores, lambda mass: mass[order]).with_ties_merged()
