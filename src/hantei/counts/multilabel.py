"""Counts for rows that may each have any number of labels."""

from typing import Any, NamedTuple

import numpy as np

from hantei.counts.cells import Counts, count_keys
from hantei.inputs.arrays import Array, is_sparse
from hantei.parallel import each_span


def count_marks(
    truth: Any, pred: Any, weight: Array | None = None, *, by_row: bool = False
) -> Counts:
    """The four counts of each label, or of each row. Takes bool matrices, dense or sparse."""
    rows, width = truth.shape

    def total(marks: Any, weight: Array | None) -> Array:
        if is_sparse(marks):
            ones = np.ones(width if by_row else rows) if weight is None else weight
            return np.asarray((marks if by_row else marks.T) @ ones.astype(float))
        if weight is not None:
            return np.einsum("ij,i->j", marks, weight, dtype=float)  # type: ignore[no-any-return]
        return np.einsum(  # type: ignore[no-any-return]
            "ij->i" if by_row else "ij->j", marks.view(np.uint8), dtype=np.uint32
        ).astype(float)

    def count(actual: Any, called: Any, weight: Array | None) -> list[Array]:
        if is_sparse(actual):
            both = actual.multiply(called)
            cells = [total(marks, weight) for marks in (both, called > both, actual > both)]
        else:
            cells = [total(m, weight) for m in (actual & called, called > actual, actual > called)]
        if weight is not None and not is_sparse(actual):
            return [*cells, total(~(actual | called), weight)]
        everything = width if by_row else actual.shape[0] if weight is None else weight.sum()
        return [*cells, np.maximum(everything - sum(cells), 0)]

    if is_sparse(truth):
        return Counts.of(count(truth, pred, weight))
    parts = each_span(
        lambda s: count(truth[s], pred[s], None if weight is None else weight[s]), rows, width
    )
    return Counts(*(np.concatenate(parts, axis=1) if by_row else np.sum(parts, axis=0)))


class Marks(NamedTuple):
    """All that the metrics of multilabel predictions need. Its size does not grow with the rows."""

    #: tp, fp, fn and tn of each label, and the same over squared weights.
    by_label: Array
    label_squares: Array
    #: Each (tp, fp, fn) that a row has, as one number, with the mass of the rows that have it.
    overlaps: Array
    mass: Array
    squares: Array

    @classmethod
    def of(cls, truth: Array, pred: Array, mass: Array | None, squares: Array | None) -> "Marks":
        by_label = np.array(count_marks(truth, pred, mass)[:4])
        label_squares = (
            by_label if squares is None else np.array(count_marks(truth, pred, squares)[:4])
        )
        base = truth.shape[1] + 1
        tp, fp, fn = np.array(count_marks(truth, pred, by_row=True)[:3], np.int64)
        overlaps, total, squared = count_keys((tp * base + fp) * base + fn, base**3, mass, squares)
        return cls(by_label, label_squares, overlaps, total, total if squared is None else squared)

    @property
    def by_row(self) -> Counts:
        """The four counts of each kind of row."""
        labels = self.by_label.shape[1]
        tp, fp, fn = np.array(np.unravel_index(self.overlaps, (labels + 1,) * 3), float)
        return Counts(tp, fp, fn, labels - tp - fp - fn)

    @property
    def joint_effect(self) -> float:
        """How many times more a row's mistakes vary than they would if its labels erred apart."""
        (_, fp, fn, _), squares, rows = self.by_label, self.label_squares, self.by_row
        rate = (fp + fn) / self.mass.sum()
        together = (self.squares * (rows.fp + rows.fn - rate.sum()) ** 2).sum()
        apart = (
            (squares[1] + squares[2]) * (1 - rate) ** 2 + (squares[0] + squares[3]) * rate**2
        ).sum()
        return max(float(together / apart), 1.0) if apart else 1.0

    def plus(self, other: "Marks") -> "Marks":
        keys, mass, squares = (
            np.concatenate(pair) for pair in zip(self[2:], other[2:], strict=True)
        )
        overlaps, total, squared = count_keys(
            keys, (self.by_label.shape[1] + 1) ** 3, mass, squares
        )
        assert squared is not None
        labels = self.by_label + other.by_label, self.label_squares + other.label_squares
        return Marks(*labels, overlaps, total, squared)
