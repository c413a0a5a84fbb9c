"""The occupied cells of a confusion matrix, and the four counts of each class."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values, divide
from hantei.counts.histogram import SMALL_TABLE, histogram, sparse_histogram
from hantei.inputs.arrays import Array, narrowest
from hantei.inputs.groups import Grouping
from hantei.parallel import BLOCK, each, each_span

# A product with so small a matrix is several times quicker than counting.
_FEW_CELLS = 9


class Counts(NamedTuple):
    """The cells of a yes/no question, as floats so that products cannot overflow.

    Each may be an array: one entry for each class, threshold, group or draw.
    """

    tp: Values
    fp: Values
    fn: Values
    tn: Values
    #: The undecided positives and negatives. They are the plain number 0 where none can be.
    up: Values = 0
    un: Values = 0
    #: The whole matrix, where the last axis runs over its classes and they are taken together.
    cells: "Cells | None" = None

    @classmethod
    def of(cls, cells: Iterable[Values]) -> "Counts":
        """From the four cells, or all six."""
        return cls(*cells)

    @property
    def has_undecided(self) -> bool:
        return type(self.up) is not int

    @property
    def four(self) -> tuple[Values, Values, Values, Values]:
        return self.tp, self.fp, self.fn, self.tn

    @property
    def parts(self) -> tuple[Values, ...]:
        """The four cells, and the undecided two if there can be any."""
        return (*self.four, self.up, self.un) if self.has_undecided else self.four

    @property
    def unfound(self) -> Values:
        """The positives that were not called so."""
        return self.fn + self.up if self.has_undecided else self.fn

    @property
    def unpassed(self) -> Values:
        """The negatives that were not called so."""
        return self.fp + self.un if self.has_undecided else self.fp

    @property
    def positives(self) -> Values:
        return self.tp + self.unfound

    @property
    def negatives(self) -> Values:
        return self.tn + self.unpassed

    @property
    def decided(self) -> Values:
        return (self.tp + self.tn) + (self.fp + self.fn)

    @property
    def rows(self) -> Values:
        return (self.tp + self.tn) + (self.unpassed + self.unfound)

    def pool(self, term: Callable[["Counts"], Values]) -> Values:
        """The sum of a term over the classes of a matrix, or over a single question's two."""
        if self.cells is not None:
            return term(self).sum(axis=-1)
        return term(self) + term(Counts(self.tn, self.fn, self.fp, self.tp, self.un, self.up))

    def one_vs_rest(self) -> "Counts":
        """Each class as a question of its own."""
        return Counts(*self.parts)

    def pick(self, index: int | slice | list[int]) -> "Counts":
        return Counts(*[cell[..., index] for cell in self.parts])

    def summed(self) -> "Counts":
        return Counts(*(cell.sum(axis=-1) for cell in self.parts))

    def of_own_class(self) -> "Counts":
        """A matrix as one question, which every row is a positive of: is it called its class?"""
        total = self.summed()
        none = 0 * total.tp
        return total._replace(fp=none, tn=none, un=none)

    def on_scale(self, scale: Array | None) -> "Counts":
        """With the place of each class, for the metrics that measure distances between them."""
        if scale is None or self.cells is None:
            return self
        return self._replace(cells=self.cells._replace(scale=scale))

    def at_prevalence(self, prevalence: float | None) -> "Counts":
        """The shares that these error rates would give if this share of rows were positive."""
        if prevalence is None:
            return self
        pos = divide(prevalence, self.positives)
        neg = divide(1 - prevalence, self.negatives)
        with np.errstate(invalid="ignore"):
            return Counts.of(map(np.multiply, self.parts, (pos, neg) * 3))


class Cells(NamedTuple):
    """A sparse matrix of `size` classes, or one for each group. `mass` may have a row a draw."""

    size: int
    truth: Array
    pred: Array
    mass: Array
    #: Sums of squared weights, where rows are weighted.
    squares: Array | None = None
    grouping: Grouping | None = None
    #: Whether there is one more column, after the classes', for the rows that were not decided.
    has_undecided: bool = False
    #: Where each class lies, if they are ordered and the steps between them differ from 1.
    scale: Array | None = None

    @classmethod
    def from_dense(cls, matrix: Array, squares: Array | None = None) -> "Cells":
        at = matrix.nonzero()
        squares = None if squares is None else squares[at]
        size, width = matrix.shape
        return cls(size, at[0], at[1], matrix[at], squares, has_undecided=width > size)

    @classmethod
    def stacked(cls, matrices: Sequence["Cells"]) -> "Cells":
        """As the groups of one."""
        columns = [(own.truth, own.pred, own.mass, own.mass_squares) for own in matrices]
        truth, pred, mass, squares = map(np.concatenate, zip(*columns, strict=True))
        groups = np.arange(len(matrices)).repeat([len(own.mass) for own in matrices])
        return matrices[0]._replace(
            truth=truth,
            pred=pred,
            mass=mass,
            squares=None if matrices[0].squares is None else squares,
            grouping=Grouping(groups, len(matrices)),
        )

    @property
    def width(self) -> int:
        return self.size + self.has_undecided

    @property
    def is_decided(self) -> Array:
        return self.pred < self.size

    def dense(self) -> Array:
        matrix = np.zeros((self.size, self.width), self.mass.dtype)
        matrix[self.truth, self.pred] = self.mass
        return matrix

    @property
    def mass_squares(self) -> Array:
        """Unweighted rows weigh 1, so their squares are their counts."""
        return self.mass if self.squares is None else self.squares

    def counts(self) -> Counts:
        """Each class against the rest."""
        right = self.mass * (self.truth == self.pred)
        wrong = self.mass - right
        pred, undecided = self.pred, None
        if self.has_undecided:
            undecided = self._by_class(self.truth, wrong * ~self.is_decided)
            wrong, pred = wrong * self.is_decided, pred * self.is_decided
        tp = self._by_class(self.truth, right)
        fp = self._by_class(pred, wrong)
        fn = self._by_class(self.truth, wrong)
        return against_rest(tp, fp, fn, undecided)._replace(cells=self)

    def square_counts(self) -> Counts:
        """The same over squared weights."""
        return self._replace(mass=self.mass_squares).counts()

    def _by_class(self, classes: Array, mass: Array) -> Array:
        if self.grouping is not None:
            matrix, matrices = self.grouping
        elif mass.ndim == 2 and len(classes) <= _FEW_CELLS:
            return np.asarray(mass @ np.eye(self.size)[classes])
        elif mass.ndim == 2:
            matrix, matrices = np.arange(len(mass))[:, None], len(mass)
        else:
            return np.bincount(classes, mass, self.size).astype(float, copy=False)
        sums = np.bincount(
            (matrix * self.size + classes).ravel(), mass.ravel(), matrices * self.size
        )
        return sums.astype(float, copy=False).reshape(matrices, self.size)

    def total(self, values: Array) -> Values:
        """The sum over the rows of each matrix, of a value that each cell gives its rows."""
        weighted = self.mass * values.astype(float)
        return weighted.sum(axis=-1) if self.grouping is None else self.grouping.sums(weighted)

    def wrong_mass(self) -> Values:
        return self.total(self.truth != self.pred)

    def with_band(self, lenient: "Cells") -> "Cells":
        """Of two classes: the rows that only a more `lenient` threshold calls are undecided."""

        def banded(strict: Array, loose: Array) -> Array:
            passed = np.minimum(strict[:, 0], loose[:, 0])
            return np.column_stack([passed, strict[:, 1], strict[:, 0] - passed])

        mass = banded(self.dense(), lenient.dense())
        if self.squares is None:
            return Cells.from_dense(mass)
        strict, loose = (
            cells._replace(mass=cells.mass_squares).dense() for cells in (self, lenient)
        )
        return Cells.from_dense(mass, banded(strict, loose))

    def pessimistic(self) -> "Cells":
        """With each undecided row given the class farthest from its own, so that none gains."""
        if not self.has_undecided:
            return self
        scale = self._scale
        farthest = np.where(2 * scale[self.truth] < scale[0] + scale[-1], self.size - 1, 0)
        pred = np.where(self.is_decided, self.pred, farthest)
        return self._replace(pred=pred, has_undecided=False)

    def distances(self) -> Array:
        """How far each cell's prediction lies from its truth."""
        distances: Array = np.abs(self._scale[self.truth] - self._scale[self.pessimistic().pred])
        return distances

    @property
    def _scale(self) -> Array:
        return np.arange(self.size) if self.scale is None else self.scale

    def group(self, group: int) -> "Cells":
        at = slice(None) if self.grouping is None else self.grouping.span(group)
        return self._replace(
            truth=self.truth[at],
            pred=self.pred[at],
            mass=self.mass[at],
            squares=None if self.squares is None else self.squares[at],
            grouping=None,
        )

    def plus(self, other: "Cells") -> "Cells":
        """Both must have the same classes, if either has undecided rows."""
        squares = None
        if self.squares is not None or other.squares is not None:
            squares = np.concatenate([self.mass_squares, other.mass_squares])
        return count_cells(
            np.concatenate([self.truth, other.truth]),
            np.concatenate([self.pred, other.pred]),
            max(self.size, other.size),
            np.concatenate([self.mass, other.mass]),
            squares,
            self.grouping and other.grouping and self.grouping.followed_by(other.grouping),
            has_undecided=self.has_undecided or other.has_undecided,
        )


def against_rest(tp: Array, fp: Array, fn: Array, undecided: Array | None = None) -> Counts:
    counts = Counts(tp, fp, fn, _sum_of_others(tp) + np.maximum(_sum_of_others(fn) - fp, 0))
    if undecided is None:
        return counts
    return counts._replace(up=undecided, un=_sum_of_others(undecided))


def _sum_of_others(values: Array) -> Array:
    """For each class the sum of the rest. Subtracting from the total would cancel."""
    if values.shape[-1] == 2:
        return values[..., ::-1]
    rest = np.zeros_like(values)
    values[..., :-1].cumsum(axis=-1, out=rest[..., 1:])
    rest[..., :-1] += values[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    return rest


def count_cells(
    truth: Array,
    pred: Array,
    size: int,
    weight: Array | None = None,
    squares: Array | None = None,
    grouping: Grouping | None = None,
    *,
    has_undecided: bool = False,
) -> Cells:
    """Count the pairs of codes. The mass is int64 unless `weight` holds floats."""
    width = size + has_undecided
    if size == width == 2 and weight is None and grouping is None:
        return Cells.from_dense(_count_two_classes(truth, pred))
    cells = size * width
    bins = cells * (1 if grouping is None else grouping.size)
    dtype = narrowest(max(bins, cells + 1)) if bins < 1 << 32 else np.uint64
    keys = np.empty(len(truth), dtype)

    def pack(span: slice) -> None:
        block = np.multiply(truth[span], width, out=keys[span], dtype=dtype, casting="unsafe")
        np.add(block, pred[span], out=block, dtype=dtype, casting="unsafe")
        if grouping is not None:
            block += np.multiply(grouping.codes[span], cells, dtype=dtype, casting="unsafe")

    each_span(pack, len(keys))
    occupied, mass, squared = sparse_histogram(keys, bins, weight, squares)
    if grouping is not None:
        group, occupied = np.divmod(occupied, cells)
        grouping = Grouping(group, grouping.size)
    return Cells(size, occupied // width, occupied % width, mass, squared, grouping, has_undecided)


def _count_two_classes(truth: Array, pred: Array) -> Array:
    def count(span: slice) -> list[np.intp]:
        actual, called = truth[span], pred[span]
        return [np.count_nonzero(rows) for rows in (actual, called, actual & called)]

    # A row is one byte here, so a block can hold more of them.
    blocks = [slice(start, start + 4 * BLOCK) for start in range(0, len(truth) + 1, 4 * BLOCK)]
    actual, called, both = map(sum, zip(*each(count, blocks, len(truth) // 8), strict=True))
    neither = len(truth) - actual - called + both
    return np.array([[neither, called - both], [actual - both, both]], np.int64)


def count_classes(truth: Array, pred: Array, size: int, weight: Array | None = None) -> Counts:
    """Each class against the rest. Of many classes, the matrix is never built."""
    if size * size <= SMALL_TABLE:
        return count_cells(truth, pred, size, weight).counts().one_vs_rest()
    is_right = truth == pred

    def wrong_and_right(codes: Array) -> Array:
        keys = np.left_shift(codes, 1, dtype=narrowest(2 * size))
        keys |= is_right
        return histogram(keys, 2 * size, weight).astype(float).reshape(size, 2).T

    # A small table's histogram has threads of its own.
    work = len(truth) if 2 * size > SMALL_TABLE else 0
    (fn, tp), (fp, _) = each(wrong_and_right, [truth, pred], work)
    return against_rest(tp, fp, fn)
