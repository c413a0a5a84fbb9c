"""Sums from which a metric of scores and its variance follow. They add across blocks."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hantei.counts.blocks import Block, Mass, Steps
from hantei.counts.scores import ScoreCounts
from hantei.formulas.ranking import added, average_precision, roc_auc
from hantei.formulas.table import Ratio
from hantei.inputs.arrays import Array

_OUTLINE_STEPS = 1024


def dot(left: Any, right: Array) -> float:
    """A sum of products, kept from BLAS, whose own threads would fight ours."""
    if type(left) is int:
        return left and left * float(right.sum())
    return float(np.einsum("i,i", left, right, dtype=float))


class Moments(NamedTuple):
    """Sums over rows of weight `w` and value `x`."""

    w: float
    wx: float
    ww: float
    wwx: float
    wwxx: float

    @classmethod
    def of(
        cls, values: Array, mass: Array | None = None, squares: Array | None = None
    ) -> "Moments":
        if mass is None:
            total = float(values.sum())
            return cls(len(values), total, len(values), total, dot(values, values))
        if not mass.all():  # An infinite loss of no weight is no loss.
            values = np.where(mass > 0, values, 0)
        squares = mass if squares is None else squares
        scaled = squares * values
        return cls(
            float(mass.sum()),
            dot(mass, values),
            float(squares.sum()),
            float(scaled.sum()),
            dot(scaled, values),
        )

    @classmethod
    def added(cls, parts: Sequence["Moments"]) -> "Moments":
        return cls(*np.sum(parts, axis=0).tolist())

    @property
    def mean(self) -> Any:
        return Ratio(self.wx, self.w).value

    @property
    def size(self) -> Any:
        """The number of equal rows that would be as informative (Kish 1965)."""
        return Ratio(self.w**2, self.ww).value

    @property
    def variance(self) -> Any:
        """The variance of the mean, without the correction for small samples."""
        mean = self.mean
        spread = np.maximum(self.wwxx - 2 * mean * self.wwx + mean**2 * self.ww, 0)
        return Ratio(spread, self.w**2).value


class BlockSums(NamedTuple):
    """One block's part of `RankSums`."""

    auc: Ratio
    precision: Ratio
    #: Sums of squared weight times misordered mass, and times its square, for each class.
    misordered: tuple[float, float, float, float]
    outline: Sequence[Array]


class RankSums(NamedTuple):
    """AUC and average precision of one column of scores, with what their intervals need."""

    total: Mass
    roc_auc: float
    average_precision: float
    parts: Sequence[BlockSums]

    @classmethod
    def of(cls, counts: ScoreCounts, *, spread: bool = True) -> "RankSums":
        total = counts.total
        return cls.added(counts.sweep(lambda b, above: block_sums(b, above, total, spread)), total)

    @classmethod
    def of_auc(cls, counts: ScoreCounts) -> "RankSums":
        """AUC and its spread alone, for the many small tables of slices."""
        parts = []
        for block, above in zip(counts.blocks, counts.above, strict=True):
            steps = block.steps(above)
            auc = roc_auc(steps, counts.total)
            parts.append(
                BlockSums(
                    auc, Ratio(0, 0), _misordered(steps, steps.squares or steps, counts.total), ()
                )
            )
        return cls(counts.total, added([part.auc for part in parts]), math.nan, parts)

    @classmethod
    def added(cls, parts: Sequence[BlockSums], total: Mass) -> "RankSums":
        auc, precision = added([p.auc for p in parts]), added([p.precision for p in parts])
        return cls(total, auc, precision, parts)

    def outline(self) -> Mass:
        """The mass between at most a few thousand steps, and below the last, for intervals."""
        columns = zip(*(part.outline for part in self.parts), strict=True)
        return Mass(
            *(
                np.diff(np.concatenate([[0], *column, [total]])).clip(0)
                for column, total in zip(columns, self.total, strict=True)
            )
        )


def block_sums(block: Block, above: Mass, total: Mass, spread: bool = True) -> BlockSums:
    steps = block.steps(above)
    auc, precision = roc_auc(steps, total), average_precision(steps, total)
    if not spread:
        return BlockSums(auc, precision, (0, 0, 0, 0), ())
    squares = steps.squares or steps
    outline: Sequence[Array] = (steps.tp, steps.fp, squares.tp, squares.fp)
    if total.pos**2 > _OUTLINE_STEPS * total.pos_squares and len(steps.tp):
        levels = _outline_levels() * total.pos
        inside = levels[slice(*levels.searchsorted([above.pos, steps.tp[-1]], side="right"))]
        at = np.unique(
            steps.tp.searchsorted(
                np.ceil(inside).astype(int) if steps.tp.dtype.kind == "i" else inside
            )
        )
        outline = [column[at] for column in outline]
    return BlockSums(auc, precision, _misordered(steps, squares, total), outline)


@functools.cache
def _outline_levels() -> Array:
    """Shares of the positives: even, and finer toward both ends, where single rows matter."""
    near = np.geomspace(1e-9, 0.05, _OUTLINE_STEPS // 4)
    shares = np.sort(np.concatenate([near, 1 - near, np.linspace(0, 1, _OUTLINE_STEPS // 2)]))
    return shares * (1 - 1e-11)  # Just off the round shares, where rounding would decide.


def _misordered(steps: Steps, squares: Steps, total: Mass) -> tuple[float, float, float, float]:
    """The sums behind the variance of AUC (DeLong, DeLong and Clarke-Pearson 1988)."""
    ahead = steps.outranked.astype(float, copy=False)
    weighted = ahead if type(squares.pos) is int else squares.pos * ahead
    first = float(weighted.sum())
    # A negative is misordered with the positives below it. Summed by parts, each step adds its
    # positives to every negative above it, so the negatives between steps need no entries.
    negatives = ahead if squares is steps else squares.outranked
    below = np.subtract(total.pos + 0.5 * steps.pos, steps.tp)
    if type(steps.pos) is int:
        return first, dot(ahead, ahead), first, 2 * dot(negatives, below)
    reach = steps.pos * negatives
    ties = dot(squares.neg, np.square(steps.pos, dtype=float)) / 4
    return first, dot(weighted, ahead), float(reach.sum()), 2 * dot(reach, below) - ties
