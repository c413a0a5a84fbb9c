"""The occupied cells of a confusion matrix, and the four counts of each class."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from hantei.counts.sorting import run_starts, sort_keys
from hantei.inputs.arrays import Array, narrowest
from hantei.parallel import BLOCK, each, each_span

# Up to this many bins, each block counts into a table of its own that stays in cache.
_SMALL_TABLE = 1 << 14
_LARGEST_TABLE = 1 << 22


class Counts(NamedTuple):
    """The four cells of a yes/no question, as floats so that products cannot overflow.

    Each may be an array: one entry for each class, threshold, slice or draw.
    """

    tp: Any
    fp: Any
    fn: Any
    tn: Any
    #: The whole matrix, where the last axis runs over its classes.
    cells: "Cells | None" = None

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Counts":
        tp, fp, fn, tn = cells
        return cls(tp, fp, fn, tn)

    def pool(self, values: Any) -> Any:
        """Sum over the classes of a matrix. A single question has nothing to sum."""
        return values if self.cells is None else values.sum(axis=-1)

    def pick(self, index: Any) -> "Counts":
        return Counts(
            self.tp[..., index], self.fp[..., index], self.fn[..., index], self.tn[..., index]
        )

    def summed(self) -> "Counts":
        return Counts(*(cell.sum(axis=-1) for cell in self[:4]))

    def at_prevalence(self, prevalence: float | None) -> "Counts":
        """The shares that these error rates would give if this share of rows were positive."""
        if prevalence is None:
            return self
        with np.errstate(divide="ignore", invalid="ignore"):
            pos = np.divide(prevalence, self.tp + self.fn)
            neg = np.divide(1 - prevalence, self.tn + self.fp)
            return Counts(self.tp * pos, self.fp * neg, self.fn * pos, self.tn * neg)


class Cells(NamedTuple):
    """A sparse matrix of `size` classes. Leading axes of `mass` hold draws."""

    size: int
    truth: Array
    pred: Array
    mass: Array
    #: Sums of squared weights, where rows are weighted.
    squares: Array | None = None

    @classmethod
    def from_dense(cls, matrix: Array, squares: Array | None = None) -> "Cells":
        at = matrix.nonzero()
        return cls(len(matrix), at[0], at[1], matrix[at], None if squares is None else squares[at])

    def dense(self) -> Array:
        matrix = np.zeros((self.size, self.size), self.mass.dtype)
        matrix[self.truth, self.pred] = self.mass
        return matrix

    def counts(self) -> Counts:
        """Each class against the rest."""
        right = self.mass * (self.truth == self.pred)
        wrong = self.mass - right
        tp, fn = self._by_class(self.truth, right), self._by_class(self.truth, wrong)
        return against_rest(tp, self._by_class(self.pred, wrong), fn)._replace(cells=self)

    def _by_class(self, classes: Array, mass: Array) -> Array:
        if mass.ndim == 1:
            return np.bincount(classes, mass, self.size).astype(float, copy=False)
        bins = classes + self.size * np.arange(len(mass))[:, None]
        return np.bincount(bins.ravel(), mass.ravel(), self.size * len(mass)).reshape(-1, self.size)


def against_rest(tp: Array, fp: Array, fn: Array) -> Counts:
    return Counts(tp, fp, fn, _others(tp) + np.maximum(_others(fn) - fp, 0))


def count_classes(truth: Array, pred: Array, size: int, weight: Array | None = None) -> Counts:
    """Each class against the rest. Of many classes, the matrix is never built."""
    if size * size <= _SMALL_TABLE:
        return count_cells(truth, pred, size, weight).counts()._replace(cells=None)
    right = truth == pred

    def split(codes: Array) -> Array:
        keys = np.left_shift(codes, 1, dtype=narrowest(2 * size))
        keys |= right
        return histogram(keys, 2 * size, weight).astype(float).reshape(size, 2).T

    (fn, tp), (fp, _) = each(split, [truth, pred], len(truth) if 2 * size > _SMALL_TABLE else 0)
    return against_rest(tp, fp, fn)


def _others(values: Array) -> Array:
    """For each class the sum of the rest. Subtracting from the total would cancel."""
    if values.shape[-1] == 2:
        return values[..., ::-1]
    rest = np.zeros_like(values)
    values[..., :-1].cumsum(axis=-1, out=rest[..., 1:])
    rest[..., :-1] += values[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    return rest


def count_cells(
    truth: Array, pred: Array, size: int, weight: Array | None = None, squares: Array | None = None
) -> Cells:
    """Count the pairs of codes. The mass is int64 unless `weight` holds floats."""
    if size == 2 and weight is None:
        return Cells.from_dense(_count_two(truth, pred))
    dtype = narrowest(size * size) if size <= 1 << 16 else np.uint64
    keys = np.empty(len(truth), dtype)

    def pair(span: slice) -> None:
        block = np.multiply(truth[span], size, out=keys[span], dtype=dtype, casting="unsafe")
        np.add(block, pred[span], out=block, dtype=dtype, casting="unsafe")

    each_span(pair, len(keys))
    occupied, mass, squared = count_keys(keys, size * size, weight, squares)
    return Cells(size, occupied // size, occupied % size, mass, squared)


def _count_two(truth: Array, pred: Array) -> Array:
    def count(span: slice) -> tuple[Any, ...]:
        actual, called = truth[span], pred[span]
        return np.count_nonzero(actual), np.count_nonzero(called), np.count_nonzero(actual & called)

    # A row is one byte here, so a block can hold more of them.
    blocks = [slice(start, start + 4 * BLOCK) for start in range(0, len(truth) + 1, 4 * BLOCK)]
    actual, called, both = map(sum, zip(*each(count, blocks, len(truth) // 8), strict=True))
    neither = len(truth) - actual - called + both
    return np.array([[neither, called - both], [actual - both, both]], np.int64)


def count_keys(
    keys: Array, bins: int, weight: Array | None = None, squares: Array | None = None
) -> tuple[Array, Array, Array | None]:
    """The keys that hold any mass, with their mass and their squares. May reorder `keys`."""
    if bins > min(_LARGEST_TABLE, 16 * len(keys) + _SMALL_TABLE):
        if weight is None:
            sort_keys(keys)
            starts = run_starts(keys)
            return keys[starts].astype(np.intp), np.diff(starts, append=len(keys)), None
        distinct, codes = np.unique(keys, return_inverse=True)
        bins, keys = len(distinct), codes
    else:
        distinct = None
    mass = histogram(keys, bins, weight)
    at = mass.nonzero()[0]
    squared = None if squares is None else histogram(keys, bins, squares)[at]
    return (at if distinct is None else distinct[at].astype(np.intp)), mass[at], squared


def histogram(codes: Array, bins: int, weight: Array | None = None) -> Array:
    """The mass under each code: int64 unless `weight` holds floats."""
    if bins > _SMALL_TABLE or len(codes) <= BLOCK:
        total = np.bincount(codes.astype(np.intp, copy=False), weight, bins)
    elif weight is None and codes.itemsize == 1 and bins <= 128 and codes.flags.c_contiguous:
        # Two neighbouring bytes are counted as one number, which halves the work.
        pairs = codes[: len(codes) // 2 * 2].view(np.uint16)
        blocks = [pairs[start : start + 2 * BLOCK] for start in range(0, len(pairs), 2 * BLOCK)]
        parts = each(lambda block: np.bincount(block, minlength=256 * bins), blocks, len(codes))
        both = sum(parts[1:], parts[0]).reshape(bins, 256)[:, :bins]
        total = both.sum(0) + both.sum(1) + np.bincount(codes[2 * len(pairs) :], minlength=bins)
    else:
        parts = each_span(
            lambda s: np.bincount(codes[s], None if weight is None else weight[s], bins), len(codes)
        )
        total = np.sum(parts, axis=0)
    whole = weight is None or weight.dtype.kind != "f"
    return total.astype(np.int64 if whole else float, copy=False)
