"""The confusion matrix, as users give it and get it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hantei.counts.cells import Cells
from hantei.errors import InputError
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.columns import Columns, Request, check_lengths, lone, read_columns
from hantei.inputs.labels import Label
from hantei.inputs.numbers import check_weights, read_numbers, refuse_nan
from hantei.inputs.settings import Settings
from hantei.inputs.undecided import Undecided

#: The most classes for which `Confusion.counts` builds the full matrix.
MOST_DENSE = 10_000
_MOST_IN_REPR = 10
_NO_CELLS = Cells.from_dense(np.zeros((2, 2), np.int64))


class OccupiedCells(NamedTuple):
    """The cells of a confusion matrix that are not empty. Each is an entry of every array.

    Attributes:
        size: The number of classes.
        truth: The position of the true class among the labels.
        pred: That of the predicted class. For undecided rows it is `size`.
        mass: The number of rows, or their weight.
    """

    size: int
    truth: Array
    pred: Array
    mass: Array


class Confusion:
    """Labels and a matrix of counts, with the truth in rows. `+` aligns two by their labels.

    Args:
        labels: The classes, in the order of the matrix.
        counts: A square matrix of whole numbers.
        positive: Of two classes, the positive one. It then comes second.
        undecided: How many rows of each class were given no class. They make a last column.

    Attributes:
        labels: The classes.
        positive: The positive class, or None.

    Raises:
        InputError: The counts do not fit the labels, or are not whole numbers from 0 up.

    Example:
        >>> pets = Confusion(["cat", "dog"], [[50, 3], [4, 43]])
        >>> (pets + Confusion(["dog", "fox"], [[1, 0], [2, 5]])).counts.tolist()
        [[50, 3, 0], [4, 44, 0], [0, 2, 5]]
    """

    def __init__(
        self,
        labels: Sequence[Label],
        counts: ArrayLike,
        positive: Label = None,
        *,
        undecided: ArrayLike = None,
    ) -> None:
        cells = counts if isinstance(counts, Cells) else _read_matrix(counts, labels, undecided)
        labels = tuple(labels)
        if positive is not None:
            if len(labels) != 2 or positive not in labels:
                raise InputError("positive-in-matrix", positive=positive, labels=labels)
            if positive == labels[0]:
                labels = labels[::-1]
                cells = _moved(cells, [1, 0], 2).plus(_NO_CELLS)
        self.labels = labels
        self.positive = positive
        self._cells = cells

    @classmethod
    def from_counts(
        cls,
        *,
        tp: int,
        fp: int,
        fn: int,
        tn: int,
        labels: Sequence[Label] = ("negative", "positive"),
    ) -> "Confusion":
        """A matrix of two classes from its four cells.

        Args:
            tp: Positives that were found.
            fp: Negatives that were called positive.
            fn: Positives that were missed.
            tn: Negatives that were passed.
            labels: The negative class and the positive one.

        Returns:
            The matrix, which `hantei.evaluate` takes.

        Example:
            >>> Confusion.from_counts(tp=60, fp=5, fn=10, tn=20).counts.tolist()
            [[20, 5], [10, 60]]
        """
        return cls(labels, [[tn, fp], [fn, tp]], positive=labels[-1])

    @cached_property
    def counts(self) -> Array:
        """The full matrix: int64, or float64 where rows are weighted. Up to 10,000 classes.

        Where rows may be undecided, they are in one more column.
        """
        if len(self.labels) > MOST_DENSE:
            raise InputError("matrix-too-large", classes=len(self.labels), most=MOST_DENSE)
        matrix = self._cells.dense()
        matrix.flags.writeable = False
        return matrix

    @property
    def undecided(self) -> Array:
        """How many rows of each class were given no class."""
        cells = self._cells
        sums = np.bincount(cells.truth, cells.mass * ~cells.is_decided, cells.size)
        return sums.astype(cells.mass.dtype)

    @property
    def cells(self) -> OccupiedCells:
        """The cells that are not empty, for any number of classes."""
        cells = self._cells
        return OccupiedCells(cells.size, cells.truth.copy(), cells.pred.copy(), cells.mass.copy())

    def _cell(self, truth: int, pred: int) -> float:
        if self.positive is None:
            raise InputError("no-positive-cells", labels=self.labels)
        count: float = self.counts[truth, pred].item()
        return count

    @property
    def tp(self) -> float:
        """True positives: positives that were found."""
        return self._cell(1, 1)

    @property
    def fp(self) -> float:
        """False positives: negatives that were called positive."""
        return self._cell(0, 1)

    @property
    def fn(self) -> float:
        """False negatives: positives that were missed."""
        return self._cell(1, 0)

    @property
    def tn(self) -> float:
        """True negatives: negatives that were passed."""
        return self._cell(0, 0)

    def __add__(self, other: "Confusion") -> "Confusion":
        if not isinstance(other, Confusion):
            return NotImplemented
        labels = list(dict.fromkeys(self.labels + other.labels))
        position = {label: code for code, label in enumerate(labels)}
        mine, theirs = (
            _moved(side._cells, [position[label] for label in side.labels], len(labels))
            for side in (self, other)
        )
        positives = {self.positive, other.positive} - {None}
        positive = positives.pop() if len(labels) == 2 and len(positives) == 1 else None
        return Confusion(labels, mine.plus(theirs), positive)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Confusion):
            return NotImplemented
        pairs = zip(self.cells, other.cells, strict=True)
        return self.labels == other.labels and all(
            np.array_equal(np.asarray(mine), np.asarray(theirs)) for mine, theirs in pairs
        )

    def __repr__(self) -> str:
        if len(self.labels) > _MOST_IN_REPR:
            return f"Confusion(<{len(self.labels)} labels>, ..., positive={self.positive!r})"
        counts = self.counts[:, : len(self.labels)].tolist()
        more = f", undecided={self.undecided.tolist()}" if self._cells.has_undecided else ""
        return f"Confusion({list(self.labels)}, {counts}, positive={self.positive!r}{more})"


def _moved(cells: Cells, positions: list[int], size: int) -> Cells:
    """With each class at a new position among `size`."""
    table = np.array([*positions, size], np.intp)
    return cells._replace(size=size, truth=table[cells.truth], pred=table[cells.pred])


def _read_matrix(counts: ArrayLike, labels: Sequence[Label], undecided: ArrayLike) -> Cells:
    matrix = read_numbers(counts, "counts").values
    if matrix.shape != (len(labels), len(labels)):
        shape = " × ".join(map(str, matrix.shape))
        raise InputError("matrix-shape", labels=len(labels), shape=shape)
    if len(set(labels)) < len(labels):
        raise InputError("repeated-labels", labels=list(labels))
    if undecided is not None:
        column = read_numbers(undecided, "undecided")
        check_lengths(read_numbers(matrix, "counts"), column)
        matrix = np.column_stack([matrix, column.values])
    try:
        check_weights(refuse_nan(read_numbers(matrix.ravel(), "counts")), whole=True)
    except InputError as error:
        raise InputError("bad-cell", value=error.fields.get("value", matrix.max())) from None
    return Cells.from_dense(matrix.astype(np.int64))


def as_columns(matrix: Confusion, settings: Settings) -> tuple[Columns, Settings]:
    """A matrix as rows with counts or weights, so that it is evaluated like any others."""
    cells = matrix._cells
    labels = np.fromiter([*matrix.labels, Undecided(None)], object)
    request = Request(labels[cells.truth], lone(labels[cells.pred]))
    if cells.squares is None:
        columns = read_columns(replace(request, count=cells.mass))
    elif settings.intervals == "bootstrap":
        raise InputError("bootstrap-needs-rows")
    else:
        columns = replace(read_columns(replace(request, weight=cells.mass)), squares=cells.squares)
    positive = matrix.positive if settings.pos_label is None else settings.pos_label
    return columns, replace(settings, labels=settings.labels or matrix.labels, pos_label=positive)
