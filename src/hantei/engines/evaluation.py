"""An exact evaluation of a distributed frame, in three passes or four.

1. Profile the labels and sample the scores, which fixes the task and the ranges of scores.
2. Summarize each partition but for its rankings, and find its mass in each range.
3. Shuffle each partition's rankings by range, and take the sums over each range's blocks.
4. With a score for each class, sum the rows' influence on the means over classes.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.listing import needs_for
from hantei.analyses.slice_tests import Slicing
from hantei.counts.ranking import Ranking
from hantei.counts.summarize import summarize
from hantei.counts.summary import Summary
from hantei.engines import Engine, Frames, T
from hantei.engines.plan import JobPlan, Variant, make_plan
from hantei.engines.profiling import PartitionStats, batches, combined
from hantei.engines.ranges import RangeMasses, assembled, emit_ranges, range_masses, reduce_range
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Request, check_known
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.inputs.undecided import commonest_undecided
from hantei.uncertainty.ranking_means import InfluenceTables

Addable = TypeVar("Addable", Summary, Array)


def analyse_on(engine: Engine, request: Request, settings: Settings) -> ModelAnalysis:
    if request.cluster is not None:
        raise InputError("needs-rows", metric="cluster")
    if settings.intervals == "bootstrap":
        raise InputError("needs-rows", metric="bootstrap")
    if request.unit is not None:
        raise InputError("needs-rows", metric="unit")
    for role in request.others:
        raise InputError("needs-rows", metric=role)
    if settings.is_sampled:
        raise InputError("needs-rows", metric="sampled")
    if settings.calibration:
        raise InputError("needs-rows", metric="calibration")
    request.check_roles()
    names = request.names()
    check_known(names, engine.columns)

    def profile(frames: Frames) -> PartitionStats | None:
        return combined(map(PartitionStats.of, batches(frames, request, settings)))

    by_partition = _collect(engine, names, profile)
    if (stats := combined(by_partition)) is None:
        raise InputError("no-rows")
    with _without_row_numbers():
        plan = make_plan(stats, request, settings, len(by_partition))

    summaries: dict[Variant, Summary] = {}
    masses: RangeMasses = {}
    for own_summaries, own_masses in _collect(engine, names, functools.partial(_count, plan)):
        _add_to(summaries, own_summaries)
        _add_to(masses, own_masses)
    rankings = _rank(engine, names, plan, masses) if masses else {}

    by_column = {
        by: replace(
            summaries[Variant(by)],
            rankings=rankings.get(Variant(by), ()),
            given_balanced_rankings=rankings.get(Variant(by, is_balanced=True), ()),
        )
        for by in (None, *plan.slices)
    }
    if masses and plan.task.is_single_label and not plan.task.has_positive:
        by_column = _with_influence_squares(engine, names, plan, by_column)
    slicings = [Slicing(slicing.column, by_column[name]) for name, slicing in plan.slices.items()]
    source = Source(
        ignored=stats.representative.ignored,
        dropped=stats.representative.dropped,
        undecided=commonest_undecided(stats.answers, plan.task.undecided),
    )
    return ModelAnalysis(by_column[None], settings, source, slicings)


def _count(plan: JobPlan, frames: Frames) -> tuple[dict[Variant, Summary], RangeMasses]:
    all_needs = needs_for(plan.task, plan.settings)
    needs = all_needs._replace(rankings=False, score_matrix=False)
    summaries: dict[Variant, Summary] = {}
    masses: RangeMasses = {}
    for variant, rows in plan.variants(frames):
        if not variant.is_balanced:
            _add_to(summaries, {variant: summarize(rows, needs)})
        if rows.score is not None and all_needs.rankings:
            _add_to(masses, {variant: range_masses(rows, plan.boundaries)})
    return summaries, masses


def _rank(
    engine: Engine, names: list[str], plan: JobPlan, masses: RangeMasses
) -> dict[Variant, list[Ranking]]:
    emit = functools.partial(emit_ranges, plan)
    reduce = functools.partial(reduce_range, plan, masses)
    by_range = dict(engine.shuffle(names, emit, reduce, plan.ranges))
    in_order = [by_range[at] for at in sorted(by_range)]

    def ranking(variant: Variant, number: int) -> Ranking:
        stretches = [
            of_range[variant, number] for of_range in in_order if (variant, number) in of_range
        ]
        return assembled(stretches, masses[variant][:, number], plan.task)

    return {
        variant: [ranking(variant, n) for n in range(by_range.shape[1])]
        for variant, by_range in masses.items()
    }


def _with_influence_squares(
    engine: Engine, names: list[str], plan: JobPlan, summaries: dict[str | None, Summary]
) -> dict[str | None, Summary]:
    tables = {by: list(map(InfluenceTables, summary.groups())) for by, summary in summaries.items()}
    totals: dict[Variant, Array] = {}
    for squares in _collect(engine, names, functools.partial(_influence_squares, plan, tables)):
        _add_to(totals, squares)
    return {
        by: replace(
            summary, given_influence_squares=totals[Variant(by)][... if summary.shape else 0]
        )
        for by, summary in summaries.items()
    }


def _influence_squares(
    plan: JobPlan, tables: Mapping[str | None, list[InfluenceTables]], frames: Frames
) -> dict[Variant, Array]:
    totals: dict[Variant, Array] = {}
    for variant, rows in plan.variants(frames):
        if not variant.is_balanced:
            pairs = zip(tables[variant.by], rows.sorted_by_group().groups, strict=True)
            _add_to(totals, {variant: np.array([table.squares(group) for table, group in pairs])})
    return totals


def _add_to(totals: dict[Variant, Addable], more: Mapping[Variant, Addable]) -> None:
    for variant, value in more.items():
        totals[variant] = totals[variant] + value if variant in totals else value


@contextlib.contextmanager
def _without_row_numbers() -> Iterator[None]:
    """A row's place within a partition would mean nothing to the user."""
    try:
        yield
    except InputError as error:
        error.row = None
        raise


def _guarded(function: Callable[[Frames], T], frames: Frames) -> T | InputError:
    """Bad input comes back as a value, or the engine would retry it and bury the message."""
    try:
        return function(frames)
    except InputError as error:
        return error


def _collect(engine: Engine, names: list[str], function: Callable[[Frames], T]) -> list[T]:
    results = []
    with _without_row_numbers():
        for result in engine.collect(names, functools.partial(_guarded, function)):
            if isinstance(result, InputError):
                raise result
            results.append(result)
    return results
