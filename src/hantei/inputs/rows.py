"""One model's checked rows, with labels as class numbers: what everything else starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.design import SampleDesign
from hantei.inputs.groups import Grouping
from hantei.inputs.logits import to_log_odds
from hantei.inputs.task import Task
from hantei.parallel import take


@dataclass(frozen=True, eq=False)
class Rows:
    """`truth` and `pred` hold positions in `task.labels`, or bools with a column for each label."""

    task: Task
    design: SampleDesign
    truth: Array
    pred: Array | None = None
    #: The positive class's column, or a column for each label.
    score: Array | None = None
    #: False where no score is below zero.
    signed: bool = True
    #: Where there is one, a summary of these rows has a group axis.
    grouping: Grouping | None = None
    #: As `Columns` has them, where the scores were let go.
    loss_sums: Mapping[Any, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.truth)

    def require_pred(self) -> Array:
        if self.pred is None:
            raise InputError("needs-threshold", metric="accuracy")
        return self.pred

    def require_score(self) -> Array:
        if self.score is None:
            raise InputError("needs-scores", metric="roc_auc")
        return self.score

    def is_wrong(self) -> Array:
        return any_in_row(self.truth != self.require_pred())

    def is_of_class(self, position: int) -> Array:
        """Which rows truly are of one class."""
        return is_of_class(self.truth, position)

    def score_column(self, column: int) -> tuple[Array, Array]:
        """One column of scores, and the rows that are positive for it."""
        score = self.require_score()
        if score.ndim == 1:
            return score, self.truth.view(bool)
        return score[:, column], self.is_of_class(column)

    def score_columns(self) -> list[tuple[Array, Array]]:
        return [self.score_column(column) for column in range(len(self.task.focus_classes))]

    def take(self, rows: Array | slice) -> "Rows":
        """Some of the rows, in no groups."""
        pred = None if self.pred is None else take(self.pred, rows)
        score = None if self.score is None else take(self.score, rows)
        sums = {loss: sums[rows] for loss, sums in self.loss_sums.items()}
        design = self.design.take(rows)
        return Rows(
            self.task, design, take(self.truth, rows), pred, score, self.signed, loss_sums=sums
        )

    def one_vs_rest(self, position: int) -> "Rows":
        """As a binary task whose positive class is that one."""
        task, pred, score = self.task, self.pred, self.score
        if task.has_positive and position:
            return self
        if pred is not None:
            called = is_of_class(pred, position).view(np.uint8)
            pred = np.where(pred == len(task.labels), 2, called) if task.has_undecided else called
        score = None if score is None or score.ndim == 1 else score[:, position]
        truth = self.is_of_class(position).astype(np.uint8)
        binary = task.one_vs_rest(position)
        if score is not None and task.has_logits and task.is_single_label:
            score = to_log_odds(score)
        score = None if score is None else np.ascontiguousarray(score)
        return Rows(
            binary,
            self.design,
            truth,
            pred if pred is None else pred.astype(np.uint8),
            score,
            self.signed,
        )

    def with_counts(self, count: Array | None) -> "Rows":
        return replace(self, design=self.design.with_counts(count))

    def with_equal_classes(self, support: Array) -> "Rows":
        """Weighted so that every class has the same mass in each group (Hand and Till 2001)."""
        factor = 1 / np.where(support > 0, support, 1)
        cell = self.truth if self.grouping is None else (self.grouping.codes, self.truth)
        return replace(self, design=self.design.reweighted(factor[cell]))

    def sorted_by_group(self) -> "Rows":
        if self.grouping is None:
            return self
        order, grouping = self.grouping.sorted()
        return replace(self.take(order), grouping=grouping)

    @property
    def groups(self) -> list["Rows"]:
        """Each group's rows, of rows that are sorted by group. Without groups, all are one."""
        return self._groups or [self]

    @cached_property
    def _groups(self) -> list["Rows"]:
        return [] if self.grouping is None else list(map(self.take, self.grouping.spans()))

    def __add__(self, other: "Rows") -> "Rows":
        def joined(mine: Array | None, theirs: Array | None) -> Array | None:
            return None if mine is None or theirs is None else np.concatenate([mine, theirs])

        rows = Rows(
            self.task,
            self.design.followed_by(other.design, (len(self), len(other))),
            np.concatenate([self.truth, other.truth]),
            joined(self.pred, other.pred),
            joined(self.score, other.score),
            self.signed or other.signed,
            self.grouping and other.grouping and self.grouping.followed_by(other.grouping),
        )
        return rows.sorted_by_group()


def is_of_class(labels: Array, position: int) -> Array:
    """Which rows of truth or of predictions say yes to one class."""
    return labels[:, position] if labels.ndim == 2 else np.asarray(labels == position)
