"""From rows of scores to their ranking, by the quickest exact way that their form allows."""

import bisect
import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from hantei.counts.blocks import Block, PackedRows, RankedRows, ScoreTable
from hantei.counts.ranking import Ranking, merge_tables
from hantei.counts.recurring import count_recurring
from hantei.counts.sorting import (
    FEW_ROWS,
    by_column,
    falling_order,
    labelled_keys,
    rank_rows,
    runs_kept_whole,
    widened,
)
from hantei.inputs.arrays import Array
from hantei.inputs.logits import Link
from hantei.inputs.rows import Rows
from hantei.inputs.task import BinaryTask
from hantei.inputs.thresholds import mirrored
from hantei.parallel import BLOCK, R, T, each, threaded_work

_PACKABLE = (np.dtype(np.float64), np.dtype(np.float32))


def count_scores(
    scores: Array,
    positive: Array,
    weight: Array | None = None,
    squares: Array | None = None,
    *,
    signed: bool = True,
    lower_is_positive: bool = False,
    link: Link | None = None,
    borrow: bool = False,
) -> Ranking:
    """Rank checked rows.

    `signed=False` asserts that no score is below zero. `borrow` lets the result refer to the
    arrays that were given, for a caller that is done with it before they can change.
    """
    if lower_is_positive:
        scores, signed = mirrored(scores), True
    blocks: list[Block]
    if weight is not None or not len(scores):
        blocks = _count_weighted(scores, positive, weight, squares)
    elif len(scores) < FEW_ROWS:
        blocks = [_count_few(scores, positive, signed)]
    elif order := falling_order(scores):
        blocks = _count_sorted(scores[order], positive[order], borrow)
    elif (floats := widened(scores)).dtype not in _PACKABLE:
        blocks = _count_weighted(scores, positive, None, None)
    elif tables := count_recurring(floats, positive):
        blocks = [merge_tables(tables)]
    else:
        blocks = _count_packed(floats, positive, signed)
    return Ranking(blocks, scores.dtype, lower_is_positive, link)


def _count_packed(scores: Array, positive: Array, signed: bool) -> list[Block]:
    from_zero, below_zero = labelled_keys(scores, positive, signed=signed)
    stretches = [
        (keys[span], keys is below_zero)
        for keys in (from_zero, below_zero)
        if len(keys)
        for span in runs_kept_whole(keys, 1)
    ]
    return each(lambda stretch: PackedRows(*stretch), stretches, len(scores))


def _count_few(scores: Array, positive: Array, signed: bool) -> Block:
    if not signed and scores.dtype in _PACKABLE:
        return PackedRows(labelled_keys(scores, positive, signed=False)[0], False)
    order, ranked = rank_rows(scores)
    return _block_of(ranked, positive[order])


def _count_sorted(scores: Array, positive: Array, borrow: bool) -> list[Block]:
    copy = None if borrow else True

    def count(span: slice) -> Block:
        own_scores = np.array(scores[span], copy=copy)
        return _block_of(own_scores, np.array(positive[span], copy=copy, order="C"))

    return each(count, ties_kept_whole(scores), 2 * len(scores))


def _block_of(ranked: Array, positive: Array) -> Block:
    block = RankedRows(ranked, positive)
    has_ties = np.count_nonzero(ranked[1:] == ranked[:-1])
    return block.table().with_ties_merged() if has_ties else block


def ties_kept_whole(ranked: Array) -> list[slice]:
    """Blocks of falling scores that never part two equal ones."""
    rising = ranked[::-1]
    # NumPy's own search would first copy the reversed scores.
    ends = [len(ranked) - bisect.bisect_left(rising, score) for score in ranked[BLOCK - 1 :: BLOCK]]
    edges = sorted({0, *ends, len(ranked)})
    return list(map(slice, edges, edges[1:])) or [slice(0, 0)]


def _count_weighted(
    scores: Array, positive: Array, weight: Array | None, squares: Array | None
) -> list[Block]:
    order, ranked = rank_rows(scores)

    def count(span: slice) -> Block:
        rows = order[span]
        is_positive = positive.take(rows)
        masses: list[Array] = []
        for column in (weight,) if squares is None else (weight, squares):
            mass = np.ones(len(rows), np.int64) if column is None else column.take(rows)
            pos = mass * is_positive
            masses += [pos, mass - pos]
        return ScoreTable(ranked[span], *masses).with_ties_merged()

    return each(count, ties_kept_whole(ranked), 4 * len(scores))


def rank_columns(rows: Rows, reduce: Callable[[Ranking], Ranking] | None = None) -> list[Ranking]:
    """A ranking for each column of scores, group after group. The rows must be in that order.

    `reduce` is applied to each as soon as it is made, so that they need not all be held at once.
    """
    if (score := rows.require_score()).ndim == 2:
        rows = replace(rows, score=by_column(score).T)

    def rank(job: tuple[Rows, int]) -> Ranking:
        group, column = job
        ranking = count_scores(
            *group.score_column(column),
            group.design.mass,
            group.design.squares,
            signed=group.signed,
            lower_is_positive=group.task.lower_is_positive,
            link=group.task.link,
        )
        return reduce(ranking) if reduce else ranking

    jobs = list(itertools.product(rows.groups, range(len(rows.task.focus_classes))))
    return each_ranking(rank, jobs, len(rows) / len(rows.groups))


def top_label_rows(rows: Rows) -> Rows:
    """Each row's highest probability, against whether that class was right."""
    score = rows.require_score()
    best = score.argmax(axis=1)
    return replace(
        rows,
        task=BinaryTask(labels=(False, True)),
        truth=(best == rows.truth).view(np.uint8),
        score=rows.task.as_given(score[np.arange(len(rows)), best]),
    )


def each_ranking(function: Callable[[T], R], jobs: Sequence[T], rows: float) -> list[R]:
    """Work on rankings of so many `rows` each."""
    return each(function, jobs, threaded_work(rows, len(jobs)))
