"""A value of each row, summed so that the order of the rows cannot change the last digit."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from hantei.counts.blocks import Block, ClassMass, RankedRows
from hantei.counts.moments import Moments
from hantei.counts.ranking import Ranking
from hantei.inputs.arrays import Array
from hantei.inputs.design import SampleDesign
from hantei.inputs.rows import Rows
from hantei.inputs.task import Task
from hantei.inputs.thresholds import mirrored
from hantei.parallel import each_span

#: From the truth and the scores of some rows, a value for each.
RowFormula: TypeAlias = Callable[[Array, Array], Array]


class Loss(NamedTuple):
    """What a metric is the mean of."""

    formula: RowFormula
    #: Whether it takes probabilities, or else only the order of a row's scores.
    needs_probabilities: bool = True
    #: The same of logits, where it would saturate on their probabilities.
    of_logits: RowFormula | None = None

    def of(self, truth: Array, score: Array, task: Task) -> Array:
        """With several labels a row, the mean over its labels."""
        if not self.needs_probabilities:
            return self.formula(truth, mirrored(score) if task.lower_is_positive else score)
        if task.has_logits and self.of_logits:
            values = self.of_logits(truth, score)
        else:
            values = self.formula(truth, task.as_given(score))
        return values if values.ndim == 1 else values.mean(axis=1)


def row_losses(loss: Loss, rows: Rows) -> Array:
    """Of a row that stands for several whose scores are gone, their mean."""
    if loss in rows.loss_sums:
        sums: Array = rows.loss_sums[loss][:, 0]
        return sums if rows.design.mass is None else sums / rows.design.mass
    score = rows.require_score()
    truth = rows.truth.view(bool) if score.ndim == 1 else rows.truth
    return losses_of_arrays(loss, truth, score, rows.task)


def losses_of_arrays(loss: Loss, truth: Array, score: Array, task: Task) -> Array:
    losses = np.empty(len(score))

    def fill(span: slice) -> None:
        losses[span] = loss.of(truth[span], score[span], task)

    each_span(fill, *score.shape)
    return losses


def loss_sums(losses: Array, design: SampleDesign) -> Array:
    """For each row, its terms of the sums in `Moments` that depend on its loss."""
    squared = design.square_weighted(losses)
    return np.column_stack([design.weighted(losses), squared, squared * losses]).astype(float)


def loss_moments_of_rows(loss: Loss, rows: Rows) -> Moments:
    design = rows.design
    if loss in rows.loss_sums:
        ones = np.ones(len(rows))
        sum_wx, sum_w2x, sum_w2x2 = rows.loss_sums[loss].sum(axis=0)
        sum_w, sum_w2 = design.weighted(ones).sum(), design.square_weighted(ones).sum()
        return Moments(sum_w, sum_wx, sum_w2, sum_w2x, sum_w2x2)
    losses = row_losses(loss, rows)
    if design.mass is None:
        losses.sort()
    return Moments.of(losses, design.mass, design.squares)


def loss_moments_of_ranking(loss: Loss, ranking: Ranking, task: Task) -> Moments:
    """For two classes, whose rows need no second sort."""

    def of_block(block: Block, _: ClassMass) -> list[Moments]:
        if isinstance(block, RankedRows):
            return [Moments.of(loss.of(block.positive, block.scores, task))]
        sides = (True, block.pos, block.pos_squares), (False, block.neg, block.neg_squares)
        return [
            Moments.of(loss.of(np.full(block.size, truth), block.scores, task), mass, squares)
            for truth, mass, squares in sides
        ]

    return Moments.added([moments for block in ranking.sweep(of_block) for moments in block])
