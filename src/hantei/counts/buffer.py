"""Batches of columns gathered into one, with equal rows aggregated where that saves room."""

from dataclasses import dataclass, field, replace

import numpy as np

from hantei.counts.distinct import distinct_rows
from hantei.counts.histogram import histogram
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.concatenation import concatenate_columns, row_weights
from hantei.inputs.labels import Categorical
from hantei.inputs.numbers import read_numbers

_FIRST_CHECK = 1 << 16
# Aggregating costs a sort and a count for each row, so it waits until rows repeat this often.
_REPEATS_TO_AGGREGATE = 16
_ROWS_AGGREGATED_AT_ONCE = 1 << 20
_SAMPLE = 1 << 14
_FIRST_EAGER_CHECK = 1 << 10
_EAGER_GROWTH = 1.25
_MOST_SMALL_BATCHES = 256


@dataclass
class BatchBuffer:
    """Holds at most a fixed multiple of the distinct rows, however many are added."""

    #: Whether rows of unequal weight stay apart, as the bootstrap needs.
    keeps_weights: bool = False
    parts: list[Columns] = field(default_factory=list)
    rows: int = 0
    score_bytes: int = 0
    _aggregated_rows: int = 0
    _next_check: int = _FIRST_CHECK
    #: How many of the last parts are small. They are concatenated, to spare their overhead.
    _small_batches: int = 0

    def add(self, columns: Columns, *, eagerly: bool = False) -> None:
        """Take over `columns`, which must be complete, and alike in form to the others.

        `eagerly` keeps the buffer near the size of its distinct rows, for a little more time.
        """
        rows = columns.truth.rows
        self.parts.append(columns)
        self.rows += rows
        self.score_bytes += _score_bytes(columns)
        if columns.unit is not None:  # Rows of different units are never equal.
            return
        if eagerly and self.rows > max(_EAGER_GROWTH * self._aggregated_rows, _FIRST_EAGER_CHECK):
            self._aggregate()
            return
        self._small_batches = self._small_batches + 1 if rows < _SAMPLE else 0
        if self._small_batches >= _MOST_SMALL_BATCHES:
            self._concatenate_last(self._small_batches)
        if self.rows >= self._next_check and not eagerly:
            self._concatenate_last(self._small_batches)
            if self._estimate_distinct_rows() * _REPEATS_TO_AGGREGATE < self.rows:
                self._aggregate()
            self._next_check = max(2 * self.rows, _FIRST_CHECK)

    def whole(self) -> Columns:
        self._concatenate_last(len(self.parts))
        return self.parts[0]

    def _concatenate_last(self, parts: int) -> None:
        if parts > 1:
            self.parts[-parts:] = [concatenate_columns(self.parts[-parts:])]
        self._small_batches = 0

    def _estimate_distinct_rows(self) -> float:
        """From how often a sample's rows recur (Chao 1984). It alters no result."""
        random = np.random.default_rng(0)
        samples = []
        for part in self.parts:
            if rows := part.truth.rows:
                picks = random.integers(rows, size=rows * _SAMPLE // self.rows + 1)
                samples.append(part.take(np.unique(picks)))
        times = np.bincount(distinct_rows(self._keys(concatenate_columns(samples)))[1])
        once, twice = np.count_nonzero(times == 1), np.count_nonzero(times == 2)
        return float(len(times) + once * (once - 1) / (2 * (twice + 1)))

    def _aggregate(self) -> None:
        """A few parts at a time, so that no copy of them all is made."""
        held: list[Columns] = []
        while self.parts:
            held.append(self.parts.pop(0))
            enough = 2 * held[0].truth.rows + _ROWS_AGGREGATED_AT_ONCE
            if not self.parts or sum(part.truth.rows for part in held) > enough:
                joined = concatenate_columns(held)
                held = [_aggregated(joined, self._keys(joined))]
        self.parts = held
        self.rows = self._aggregated_rows = held[0].truth.rows
        self.score_bytes = _score_bytes(held[0])
        self._small_batches = 0

    def _keys(self, columns: Columns) -> list[Array]:
        """What two rows must share to be counted as one."""
        keys = [*columns.targets(), *columns.scores.values(), *columns.by.values()]
        keys += columns.others.values()
        keys += [columns.cluster] if columns.cluster else []
        keys += [columns.weight] if columns.weight and self.keeps_weights else []
        return [key.codes if isinstance(key, Categorical) else key.values for key in keys]


def _score_bytes(columns: Columns) -> int:
    return sum(score.values.nbytes for score in columns.scores.values())


def _aggregated(columns: Columns, keys: list[Array]) -> Columns:
    """Each distinct row once, with its count and its mean weight."""
    examples, kind = distinct_rows(keys)
    count, weight, squares = row_weights(columns)
    total = histogram(kind, len(examples), count)
    distinct = replace(columns.take(examples), count=read_numbers(total, "count"), origin=None)
    sums = {
        loss: np.column_stack([histogram(kind, len(examples), terms) for terms in by_row.T])
        for loss, by_row in columns.loss_sums.items()
    }
    distinct = replace(distinct, loss_sums=sums)
    if columns.weight is None:
        return distinct
    mean_weight = histogram(kind, len(examples), count * weight) / total
    return replace(
        distinct,
        weight=read_numbers(mean_weight, columns.weight.name),
        squares=histogram(kind, len(examples), squares),
    )
