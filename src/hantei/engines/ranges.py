"""Rankings too large for one machine, cut into ranges of scores.

A range that knows the mass above it is one more stretch of blocks, so the formulas need no change.
"""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.counts.blocks import ClassMass, ScoreTable
from hantei.counts.histogram import histogram
from hantei.counts.ranking import CURVE_STEPS, OUTLINE_STEPS, BlockResults, Ranking
from hantei.counts.scores import rank_columns
from hantei.engines import Frames
from hantei.engines.plan import JobPlan, Variant
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.task import Task
from hantei.inputs.thresholds import mirrored
from hantei.uncertainty.intervals import block_statistics

#: For each variant: the fields of `ClassMass` by ranking and by range, along its three axes.
RangeMasses: TypeAlias = dict[Variant, Array]
#: A variant, and the number of one of its rankings.
RankingKey: TypeAlias = tuple[Variant, int]


class Stretch(NamedTuple):
    """What one range of one ranking sends back."""

    results: BlockResults
    #: Enough of its scores to draw from, if anything is to be drawn.
    table: ScoreTable | None
    omitted: int


def range_masses(rows: Rows, boundaries: Array) -> Array:
    """The mass of either class in each range of each ranking. It needs no sort."""
    ranges, design = len(boundaries) + 1, rows.design
    groups = 1 if rows.grouping is None else rows.grouping.size
    by_column = []
    for (scores, positive), edges in zip(rows.score_columns(), boundaries.T, strict=True):
        oriented = mirrored(scores) if rows.task.lower_is_positive else scores
        cells = len(boundaries) - edges[::-1].searchsorted(oriented, side="right")
        if rows.grouping is not None:
            cells += rows.grouping.codes.astype(np.intp) * ranges
        cells += ~positive * (groups * ranges)
        mass = histogram(cells, 2 * groups * ranges, design.mass)
        squares = histogram(cells, len(mass), design.squares) if design.is_weighted else mass
        by_column.append(np.concatenate([mass, squares]).reshape(-1, groups, ranges))
    return np.stack(by_column, axis=2).reshape(len(ClassMass._fields), -1, ranges)


def emit_ranges(plan: JobPlan, frames: Frames) -> Iterator[tuple[int, bytes]]:
    """Rank each frame of a partition, and send each range of its rankings to one place."""
    for frame in frames:
        packets = defaultdict(list)
        for variant, rows in plan.variants(iter([frame])):
            for number, ranking in enumerate(rank_columns(rows.sorted_by_group())):
                table = ranking.table()
                boundaries = plan.boundaries[:, number % plan.boundaries.shape[1]]
                edges = [0, *(table.size - table.scores[::-1].searchsorted(boundaries)), table.size]
                for at, span in enumerate(map(slice, edges, edges[1:])):
                    if span.stop > span.start:
                        packets[at].append(((variant, number), _narrowed(table.part(span))))
        yield from ((at, pickle.dumps(tables)) for at, tables in packets.items())


def _narrowed(table: ScoreTable) -> ScoreTable:
    """Whole counts in the smallest type that holds them, which travels lighter."""
    if table.is_weighted:
        return table
    return table.with_masses(table.scores, lambda mass: mass.astype(np.min_scalar_type(mass.max())))


def _widened(table: ScoreTable) -> ScoreTable:
    if table.is_weighted:
        return table
    return table.with_masses(table.scores, lambda mass: mass.astype(np.int64))


def reduce_range(
    plan: JobPlan, masses: RangeMasses, at: int, packets: list[bytes]
) -> tuple[int, dict[RankingKey, Stretch]]:
    tables = defaultdict(list)
    for packet in packets:
        for key, table in pickle.loads(packet):
            tables[key].append(_widened(table))
    statistics = block_statistics(plan.metrics, with_variance=True)
    stretches = {}
    for (variant, number), table_parts in tables.items():
        by_range = masses[variant][:, number]
        ranking = Ranking.from_tables(table_parts).placed(
            _summed(by_range[:, :at]), _summed(by_range)
        )
        ranking.compute(statistics)
        if variant.is_balanced:
            stretches[variant, number] = Stretch(ranking.results, None, ranking.size)
            continue
        steps = [CURVE_STEPS, OUTLINE_STEPS] if variant.by is None else [OUTLINE_STEPS]
        table = ranking.thinned(*steps).table()
        stretches[variant, number] = Stretch(ranking.results, table, ranking.size - table.size)
    return at, stretches


def _summed(by_range: Array) -> ClassMass:
    return ClassMass(*by_range.sum(axis=1).tolist())


def assembled(stretches: Sequence[Stretch], by_range: Array, task: Task) -> Ranking:
    """One ranking from its stretches, highest first."""
    tables = [stretch.table for stretch in stretches if stretch.table is not None]
    results = {
        statistic: [block for stretch in stretches for block in stretch.results[statistic]]
        for statistic in stretches[0].results
    }
    omitted = sum(stretch.omitted for stretch in stretches)
    return Ranking.partial(
        tables, results, _summed(by_range), omitted, task.lower_is_positive, task.link
    )
