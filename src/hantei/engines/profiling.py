"""The first pass over the partitions: just enough to settle what the columns mean."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.counts.histogram import sparse_histogram
from hantei.engines import Frames
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns, Request, read_columns
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.good_against_rest import kinds_column
from hantei.inputs.groups import MOST_SLICES
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.missing import complete_batch, row_total, rows_by_label
from hantei.inputs.periods import read_times
from hantei.inputs.preparation import design_of, without_one_hot
from hantei.inputs.reading import screened
from hantei.inputs.records import as_frame
from hantei.inputs.representative import representative_rows
from hantei.inputs.settings import Settings

_SAMPLE = 64


def batches(frames: Frames, request: Request, settings: Settings) -> Iterator[Columns]:
    for frame in filter(len, frames):
        batch = screened(read_columns(request, as_frame(frame)), settings)
        columns, incomplete = complete_batch(batch, settings)
        columns = replace(columns, by=kinds_column(columns, settings) | columns.by)
        columns = replace(columns, dropped=row_total(incomplete) if incomplete else 0)
        yield (
            columns if settings.task is None else without_one_hot(columns, settings.task, settings)
        )


class ScoreSample(NamedTuple):
    scores: Array
    #: How many rows each of its rows stands for.
    stride: int


class PartitionStats(NamedTuple):
    #: A few real rows, from which the same task is inferred as from all.
    representative: Columns
    rows: int
    samples: list[ScoreSample]
    #: The rows of each value of each `by` column.
    group_sizes: dict[str, Counter[tuple[Label, ...]]]
    #: Where there is a score for each class: the mass of each class, in all the rows (under None)
    #: and within each value of each `by` column.
    class_masses: dict[str | None, Counter[tuple[Label, ...]]]
    #: The rows of each predicted label.
    answers: Counter[Label]

    @classmethod
    def of(cls, columns: Columns) -> "PartitionStats":
        truth, design = columns.truth, design_of(columns)
        pred = columns.preds.get("")
        stride = truth.rows // _SAMPLE + 1
        scores = [score.values for score in columns.scores.values() if truth.rows]
        class_masses: dict[str | None, Counter[tuple[Label, ...]]] = {}
        if isinstance(truth, Categorical) and any(score.ndim == 2 for score in scores):
            class_masses[None] = _tally([truth], design.mass)
            for name, column in columns.by.items():
                class_masses[name] = _tally([column, truth], design.mass)
        return cls(
            representative_rows(columns),
            truth.rows,
            [ScoreSample(score[::stride].copy(), stride) for score in scores],
            {name: _tally([column], design.count) for name, column in columns.by.items()},
            class_masses,
            Counter(rows_by_label(pred, columns) if isinstance(pred, Categorical) else {}),
        )


def _tally(columns: list[Categorical], mass: Array | None) -> Counter[tuple[Label, ...]]:
    """The mass of each combination of the columns' values."""
    shape = [max(len(column.values), 1) for column in columns]
    keys = np.ravel_multi_index([column.codes for column in columns], shape)
    occupied, totals, _ = sparse_histogram(keys, int(np.prod(shape)), mass)
    codes = np.unravel_index(occupied, shape)
    values = [
        [column.values[c] for c in positions]
        for column, positions in zip(columns, codes, strict=True)
    ]
    return Counter(dict(zip(zip(*values, strict=True), totals.tolist(), strict=True)))


def combined(stats: Iterable[PartitionStats | None]) -> PartitionStats | None:
    if not (parts := [part for part in stats if part is not None]):
        return None
    representative = representative_rows(concatenate_columns([p.representative for p in parts]))
    total = PartitionStats(representative, sum(part.rows for part in parts), [], {}, {}, Counter())
    for part in parts:
        total.answers.update(part.answers)
        total.samples.extend(part.samples)
        for name, sizes in part.group_sizes.items():
            total.group_sizes.setdefault(name, Counter()).update(sizes)
            if len(total.group_sizes[name]) > MOST_SLICES and not read_times(
                representative.by[name]
            ):
                column = representative.by[name].name
                raise InputError("too-many-slices", name=column, most=MOST_SLICES)
        for by, masses in part.class_masses.items():
            total.class_masses.setdefault(by, Counter()).update(masses)
    return total
