"""What every worker needs to know, once the first pass has settled it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hantei.analyses.listing import asked_names, metric_for, usual_names
from hantei.engines import Frames
from hantei.engines.profiling import PartitionStats, batches
from hantei.files.decide.tidying import refuse_untidy
from hantei.formulas.metric import Metric
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Request
from hantei.inputs.good_against_rest import kinds_column
from hantei.inputs.groups import Grouping, SliceColumn, check_every, group_by
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.preparation import class_positions, prepare, read_rows
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.inputs.task import Task
from hantei.inputs.thresholds import mirrored
from hantei.language import AllBut

_SCORES_A_RANGE = 2_000_000
_MOST_RANGES = 4096


class Variant(NamedTuple):
    """One way to take the rows, which has rankings of its own."""

    #: The `by` column that groups them, if any.
    by: str | None
    #: Whether the classes have equal weight, for one-vs-one AUC.
    is_balanced: bool = False


class SlicePlan(NamedTuple):
    column: SliceColumn
    group_of_value: dict[Label, int]

    def grouping(self, values: Categorical) -> Grouping:
        size = len(self.column.groups)
        return Grouping(
            values.translate([self.group_of_value[v] for v in values.values], size), size
        )


@dataclass(frozen=True)
class JobPlan:
    request: Request
    settings: Settings
    task: Task
    #: The metrics that results will list. No other can be found from the scores afterwards.
    metrics: list[Metric]
    slices: dict[str, SlicePlan]
    #: The mass of each class in each group, for the variants that are to be balanced.
    support: dict[str | None, Array]
    #: For each column of scores, the lowest score of each range but the last, highest first.
    boundaries: Array

    @property
    def ranges(self) -> int:
        return len(self.boundaries) + 1

    def variants(self, frames: Frames) -> Iterator[tuple[Variant, Rows]]:
        """Each batch of a partition, in each way that it is taken."""
        for columns in batches(frames, self.request, self.settings):
            if not columns.truth.rows:
                continue
            rows = read_rows(self.task, columns)
            by_column: dict[str | None, Rows] = {None: rows}
            for name, slicing in self.slices.items():
                by_column[name] = replace(rows, grouping=slicing.grouping(columns.by[name]))
            for by, grouped in by_column.items():
                yield Variant(by), grouped
                if by in self.support:
                    yield (
                        Variant(by, is_balanced=True),
                        grouped.with_equal_classes(self.support[by]),
                    )


def make_plan(
    stats: PartitionStats, request: Request, settings: Settings, partitions: int
) -> JobPlan:
    refuse_untidy(stats.representative, settings)
    (rows,) = prepare(stats.representative, settings).values()
    task = rows.task
    metrics = [
        metric_for(name, task)
        for name in (*usual_names(task, settings), *asked_names(task, settings))
    ]
    kinds = kinds_column(stats.representative, settings)
    has_kinds = isinstance(task.positive, AllBut) and task.predicted_by is not None
    slices = {
        name: _slice_plan(name, stats, settings, name in kinds)
        for name in stats.group_sizes
        if has_kinds or name not in kinds
    }
    check_every((plan.column for plan in slices.values()), settings)
    support = {}
    if any(metric.average == "ovo" for metric in metrics):
        support = {by: _support(stats, by, task, slices) for by in stats.class_masses}
    return JobPlan(
        request,
        settings,
        task,
        metrics,
        slices,
        support,
        _range_boundaries(stats, task, partitions),
    )


def _slice_plan(name: str, stats: PartitionStats, settings: Settings, is_kinds: bool) -> SlicePlan:
    sizes = stats.group_sizes[name]
    values = [value for (value,) in sizes]
    each_once = stats.representative.by[name]._replace(codes=np.arange(len(values)), values=values)
    column, grouping = group_by(
        name, each_once, settings, np.array(list(sizes.values())), is_kinds=is_kinds
    )
    return SlicePlan(column, dict(zip(values, grouping.codes.tolist(), strict=True)))


def _support(
    stats: PartitionStats, by: str | None, task: Task, slices: dict[str, SlicePlan]
) -> Array:
    masses, position = stats.class_masses[by], class_positions(task)
    if by is None:
        classes = [position[label] for (label,) in masses]
        return np.bincount(classes, list(masses.values()), len(task.labels))
    support = np.zeros((len(slices[by].column.groups), len(task.labels)))
    for (value, label), mass in masses.items():
        support[slices[by].group_of_value[value], position[label]] += mass
    return support


def _range_boundaries(stats: PartitionStats, task: Task, partitions: int) -> Array:
    """Quantiles of the sampled scores, so that the ranges hold about equally many."""
    if not stats.samples:
        return np.empty((0, 1))
    sample = np.concatenate([part.scores for part in stats.samples])
    sample = task.read_scores(sample).reshape(len(sample), -1)
    if task.lower_is_positive:
        sample = mirrored(sample)
    weight = np.concatenate([np.full(len(part.scores), part.stride) for part in stats.samples])
    by_size = stats.rows * sample.shape[1] // _SCORES_A_RANGE
    ranges = min(max(by_size, min(partitions, 4)), _MOST_RANGES)
    levels = np.arange(1, ranges) / ranges * weight.sum()

    def boundaries_of(scores: Array) -> Array:
        order = scores.argsort()[::-1]
        boundaries: Array = scores[order[weight[order].cumsum().searchsorted(levels)]]
        return boundaries

    return np.array(list(map(boundaries_of, sample.T))).T
