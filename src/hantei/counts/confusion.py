"""The confusion matrix."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from hantei.counts.cells import Cells, Counts, count_cells
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Label
from hantei.inputs.numbers import check_weights, read_numbers, refuse_nan

#: The most classes for which `Confusion.counts` builds the full matrix.
MOST_DENSE = 10_000


class Confusion:
    """Labels and a matrix of counts, with the truth in rows. `+` aligns by label.

    >>> pets = Confusion(["cat", "dog"], [[50, 3], [4, 43]])
    >>> (pets + Confusion(["dog", "fox"], [[1, 0], [2, 5]])).counts.tolist()
    [[50, 3, 0], [4, 44, 0], [0, 2, 5]]
    """

    def __init__(self, labels: Sequence[Label], counts: Any, positive: Label | None = None) -> None:
        cells = counts if isinstance(counts, Cells) else _read_matrix(counts, labels)
        labels = tuple(labels)
        if positive is not None:
            if len(labels) != 2 or positive not in labels:
                raise InputError("positive-in-matrix", positive=positive, labels=labels)
            if positive == labels[0]:
                labels = labels[::-1]
                cells = Cells.from_dense(cells.dense()[::-1, ::-1])
        self.labels = labels
        #: The positive class of a matrix of two classes, which is the second label.
        self.positive = positive
        #: The occupied cells, which is all that is kept of a matrix of many classes.
        self.cells = cells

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
        """A matrix of two classes from its four cells. `labels` has the negative class first."""
        return cls(labels, [[tn, fp], [fn, tp]], positive=labels[-1])

    @cached_property
    def counts(self) -> Array:
        """The full matrix: int64, or float64 where rows are weighted."""
        if len(self.labels) > MOST_DENSE:
            raise InputError("matrix-too-large", classes=len(self.labels), most=MOST_DENSE)
        matrix = self.cells.dense()
        matrix.flags.writeable = False
        return matrix

    @cached_property
    def by_class(self) -> Counts:
        """Each class against the rest."""
        return self.cells.counts()

    def _cell(self, truth: int, pred: int) -> Any:
        if self.positive is None:
            raise InputError("no-positive-cells", labels=self.labels)
        return self.counts[truth, pred].item()

    @property
    def tp(self) -> Any:
        return self._cell(1, 1)

    @property
    def fp(self) -> Any:
        return self._cell(0, 1)

    @property
    def fn(self) -> Any:
        return self._cell(1, 0)

    @property
    def tn(self) -> Any:
        return self._cell(0, 0)

    def __add__(self, other: "Confusion") -> "Confusion":
        if not isinstance(other, Confusion):
            return NotImplemented
        labels = list(dict.fromkeys(self.labels + other.labels))
        position = {label: code for code, label in enumerate(labels)}
        moved = np.array([position[label] for label in other.labels], np.intp)
        mine, theirs = self.cells, other.cells
        squares = None
        if mine.squares is not None or theirs.squares is not None:
            squares = np.concatenate(
                [cells.mass if cells.squares is None else cells.squares for cells in (mine, theirs)]
            )
        cells = count_cells(
            np.concatenate([mine.truth, moved[theirs.truth]]),
            np.concatenate([mine.pred, moved[theirs.pred]]),
            len(labels),
            np.concatenate([mine.mass, theirs.mass]),
            squares,
        )
        agreed = len(labels) == 2 and other.positive in (None, self.positive)
        return Confusion(labels, cells, self.positive if agreed else None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Confusion):
            return NotImplemented
        cells = zip(self.cells[1:4], other.cells[1:4], strict=True)
        return self.labels == other.labels and all(np.array_equal(*pair) for pair in cells)

    def __repr__(self) -> str:
        counts = self.counts.tolist() if len(self.labels) <= 10 else "..."
        labels = list(self.labels) if len(self.labels) <= 10 else f"<{len(self.labels)} labels>"
        return f"Confusion({labels}, {counts}, positive={self.positive!r})"


def _read_matrix(counts: Any, labels: Sequence[Label]) -> Cells:
    matrix = read_numbers(counts, "counts").values
    if matrix.shape != (len(labels), len(labels)):
        raise InputError(
            "matrix-shape", labels=len(labels), shape=" × ".join(map(str, matrix.shape))
        )
    if len(set(labels)) < len(labels):
        raise InputError("repeated-labels", labels=list(labels))
    try:
        check_weights(refuse_nan(read_numbers(matrix.ravel(), "counts")), whole=True)
    except InputError as error:
        raise InputError("bad-cell", value=error.fields.get("value", matrix.max())) from None
    return Cells.from_dense(matrix.astype(np.int64))
