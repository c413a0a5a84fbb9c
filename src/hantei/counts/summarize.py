"""The one way from rows to their summary."""

import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.counts.cells import Cells, count_cells
from hantei.counts.histogram import histogram
from hantei.counts.losses import Loss, loss_moments_of_rows
from hantei.counts.moments import Moments
from hantei.counts.multilabel import MultilabelCounts
from hantei.counts.scores import rank_columns
from hantei.counts.sorting import by_column
from hantei.counts.summary import Summary
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.rows import Rows


class Needs(NamedTuple):
    """What a summary is to hold, as far as its rows allow. `|` unites two."""

    predictions: bool = False
    rankings: bool = False
    losses: frozenset[Loss] = frozenset()
    #: The rows themselves: always, or only if they have a score for each class.
    rows: bool = False
    score_matrix: bool = False

    @property
    def reads_scores(self) -> bool:
        return self.rankings or self.score_matrix or bool(self.losses)

    def __or__(self, other: "Needs") -> "Needs":
        return Needs._make(map(operator.or_, self, other))


def summarize(rows: Rows, needs: Needs) -> Summary:
    """The result shares no memory with `rows`, so later changes to them cannot reach it."""
    task, score = rows.task, rows.score
    has_matrix = score is not None and score.ndim == 2
    keeps_rows = needs.rows or (needs.score_matrix and has_matrix)
    if keeps_rows or score is not None or rows.loss_sums or not task.is_single_label:
        rows = rows.sorted_by_group()

    predictions = _count_predictions(rows) if needs.predictions else None
    summary = Summary(
        task=task,
        design=rows.design.without_rows(),
        size=_sizes(rows),
        class_weights=_class_weights(rows, predictions),
        predictions=predictions,
        has_probabilities=_has_probabilities(rows, needs),
    )
    losses = {}
    # One column's losses are quicker to find from its ranking.
    if task.has_scores and (has_matrix or not needs.rankings):
        for loss in needs.losses:
            if summary.has_probabilities or not loss.needs_probabilities:
                by_group = [loss_moments_of_rows(loss, group) for group in rows.groups]
                losses[loss] = Moments.stacked(by_group, summary.shape)
    if keeps_rows:
        rows = _copied(rows if needs.reads_scores else replace(rows, score=None))
    rankings = rank_columns(rows) if needs.rankings and score is not None else ()
    return replace(summary, rankings=rankings, losses=losses, rows=rows if keeps_rows else None)


def _has_probabilities(rows: Rows, needs: Needs) -> bool:
    """Scores that were let go were checked then, and unread ones are not looked into."""
    if rows.score is None or not needs.reads_scores:
        return rows.task.has_unit_scores
    return rows.task.are_probabilities(rows.score)


def _count_predictions(rows: Rows) -> Cells | MultilabelCounts | None:
    if rows.pred is None:
        return None
    if not rows.task.is_single_label:
        return MultilabelCounts.of(rows)
    return count_cells(
        rows.truth,
        rows.pred,
        len(rows.task.labels),
        rows.design.mass,
        rows.design.squares,
        rows.grouping,
        has_undecided=rows.task.has_undecided,
    )


def _sizes(rows: Rows) -> Array:
    count = rows.design.count
    if rows.grouping is not None:
        return histogram(rows.grouping.codes, rows.grouping.size, count)
    return np.array(len(rows) if count is None else count.sum())


def _class_weights(rows: Rows, predictions: Cells | MultilabelCounts | None) -> WeightSums:
    design = rows.design
    if predictions is not None:
        mass = predictions.counts().positives
        return WeightSums(
            mass, predictions.square_counts().positives if design.is_weighted else mass
        )
    mass = _by_true_class(rows, design.mass)
    return WeightSums(mass, _by_true_class(rows, design.squares) if design.is_weighted else mass)


def _by_true_class(rows: Rows, weight: Array | None) -> Array:
    """The sum of `weight` over the rows of each class, in each group."""
    classes, grouping = len(rows.task.labels), rows.grouping
    if rows.task.is_single_label:
        if grouping is None:
            return histogram(rows.truth, classes, weight)
        cells = grouping.codes.astype(np.intp) * classes + rows.truth
        return histogram(cells, grouping.size * classes, weight).reshape(-1, classes)

    def of_span(span: slice) -> Array:
        truth = rows.truth[span]
        sums: Array = truth.sum(0) if weight is None else np.einsum("ij,i->j", truth, weight[span])
        return sums

    return of_span(slice(None)) if grouping is None else np.array([*map(of_span, grouping.spans())])


def _copied(rows: Rows) -> Rows:
    """With each column of scores contiguous, as ranking it wants."""
    score = rows.score
    if score is not None:
        score = by_column(score, own=True).T if score.ndim == 2 else score.copy()
    pred = None if rows.pred is None else rows.pred.copy()
    return replace(rows, design=rows.design.copy(), truth=rows.truth.copy(), pred=pred, score=score)
