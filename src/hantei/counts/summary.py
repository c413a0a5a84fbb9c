"""One model's rows, reduced once to all that its metrics need."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.blocks import ScoreTable
from hantei.counts.cells import Cells, Counts
from hantei.counts.losses import Loss, loss_moments_of_ranking, loss_moments_of_rows
from hantei.counts.moments import Moments
from hantei.counts.multilabel import MultilabelCounts
from hantei.counts.ranking import BlockStatistic, Ranking
from hantei.counts.scores import each_ranking, rank_columns, top_label_rows
from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.design import SampleDesign, WeightSums
from hantei.inputs.rows import Rows
from hantei.inputs.task import Task

P = ParamSpec("P")
R = TypeVar("R")


def memoized(
    function: Callable[Concatenate["Summary", P], R],
) -> Callable[Concatenate["Summary", P], R]:
    """Do a piece of work, such as a set of draws, once for each summary."""

    @functools.wraps(function)
    def cached(summary: "Summary", /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = function, args, tuple(kwargs.items())
        if key not in summary.memo:
            summary.memo[key] = function(summary, *args, **kwargs)
        result: R = summary.memo[key]
        return result

    return cached


@dataclass(frozen=True, eq=False)
class Summary:
    """Counts that add: the sum of two summaries is the summary of all their rows.

    A summary of grouped rows has a group axis. It comes first in every array, so that a formula
    gives the figures of all the groups at once, and `group` takes one of them out.
    """

    task: Task
    #: The kind of design. Its arrays are empty, and `rows.design` has them.
    design: SampleDesign
    #: The number of rows.
    size: Array
    #: The weights of each class's rows.
    class_weights: WeightSums
    predictions: Cells | MultilabelCounts | None = None
    #: One for each column of scores, group after group.
    rankings: Sequence[Ranking] = ()
    has_probabilities: bool = False
    #: The losses that the rankings cannot give.
    losses: Mapping[Loss, Moments] = field(default_factory=dict)
    #: Sorted by group. They are kept only for what no counts can give, such as clusters.
    rows: Rows | None = None
    #: `balanced_rankings`, where they were found without keeping the rows.
    given_balanced_rankings: Sequence[Ranking] = ()
    #: The same for the sums of squared influence, which the variance of a mean over classes needs.
    given_influence_squares: Array | None = None
    #: The design effect of the scores, where they have been let go.
    given_design_effect: float = 1.0
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, object]:
        return {entry.name: getattr(self, entry.name) for entry in fields(self)} | {"memo": {}}

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of groups, or () where there is no group axis."""
        return self.size.shape

    @property
    def support(self) -> Values:
        """The mass of each class in the truth."""
        return self.class_weights.mass

    @property
    def effective_support(self) -> Values:
        """How many rows of equal weight each class is worth."""
        if not self.design.is_weighted:
            return self.support
        return np.nan_to_num(self.class_weights.effective_size)

    @property
    def matrix(self) -> Cells | None:
        """The confusion matrix, if there are predictions and each row is of one class."""
        return self.predictions if isinstance(self.predictions, Cells) else None

    @property
    def multilabel(self) -> MultilabelCounts | None:
        return self.predictions if isinstance(self.predictions, MultilabelCounts) else None

    def require_predictions(self) -> Cells | MultilabelCounts:
        if self.predictions is None:
            raise InputError("needs-threshold", metric="accuracy")
        return self.predictions

    def require_rows(self) -> Rows:
        if self.rows is None:
            raise InputError("bootstrap-needs-rows")
        return self.rows

    @cached_property
    def by_class(self) -> Counts:
        return self.require_predictions().counts()

    @property
    def positive_counts(self) -> Counts:
        """The four cells of a binary task."""
        return self.by_class.pick(1)

    @cached_property
    def squares_by_class(self) -> Counts:
        if not self.design.is_weighted:
            return self.by_class
        return self.require_predictions().square_counts()

    def swept_rankings(self, statistics: Sequence[BlockStatistic[object]]) -> Sequence[Ranking]:
        """The rankings, with the results of `statistics` in each."""
        if not all(ranking.has_results(statistics) for ranking in self.rankings):
            each_ranking(
                lambda ranking: ranking.compute(statistics), self.rankings, self.size.mean()
            )
        return self.rankings

    def balanced_rankings(self, statistics: Sequence[BlockStatistic[object]]) -> Sequence[Ranking]:
        """The same of each class against the others at equal weight, for one-vs-one AUC.

        They take several times the memory of the scores, so only their results are kept.
        """
        known = self._known_balanced
        if not known or not known[0].has_results(statistics):
            rows = self.require_rows().with_equal_classes(self.support)
            known = self.memo["balanced"] = rank_columns(
                rows, lambda ranking: ranking.reduced(statistics)
            )
        return known

    @property
    def _known_balanced(self) -> Sequence[Ranking]:
        known: Sequence[Ranking] = self.memo.get("balanced", self.given_balanced_rankings)
        return known

    @cached_property
    def forecasts(self) -> list[ScoreTable]:
        """Probabilities against outcomes, by group: the positive class's, or each row's highest."""
        rankings = (
            self.rankings
            if self.task.has_positive
            else rank_columns(top_label_rows(self.require_rows()))
        )
        return [ranking.unlinked().table() for ranking in rankings]

    def has_loss(self, loss: Loss) -> bool:
        """Whether it was summed, or enough of the scores is kept to sum it."""
        if loss in self.losses or (self.rows is not None and self.rows.score is not None):
            return True
        return self.task.has_positive and bool(self.rankings)

    @memoized
    def loss_moments(self, loss: Loss) -> Moments:
        if loss in self.losses:
            return self.losses[loss]
        if self.task.has_positive and self.rankings:
            by_group = [loss_moments_of_ranking(loss, r, self.task) for r in self.rankings]
        else:
            by_group = [loss_moments_of_rows(loss, rows) for rows in self.require_rows().groups]
        return Moments.stacked(by_group, self.shape)

    @memoized
    def group(self, group: int) -> "Summary":
        """One group's summary, with no group axis."""
        if not self.shape:
            return self
        columns = len(self.task.focus_classes)
        own_rankings = slice(group * columns, (group + 1) * columns)
        squares = self.given_influence_squares
        return replace(
            self,
            given_influence_squares=None if squares is None else squares[group],
            size=self.size[group],
            class_weights=WeightSums(*(sums[group] for sums in self.class_weights)),
            predictions=self.predictions and self.predictions.group(group),
            rankings=self.rankings[own_rankings],
            losses={
                loss: Moments(*(sums[group] for sums in moments))
                for loss, moments in self.losses.items()
            },
            rows=None if self.rows is None else self.rows.groups[group],
            given_balanced_rankings=self._known_balanced[own_rankings],
        )

    def groups(self) -> list["Summary"]:
        return [self.group(group) for group in range(self.size.size)]

    @classmethod
    def stacked(cls, summaries: Sequence["Summary"]) -> "Summary":
        """Summaries of one task's predictions alone, as the groups of one."""
        matrices = [summary.matrix for summary in summaries if summary.matrix]
        by_sum = zip(*(summary.class_weights for summary in summaries), strict=True)
        return replace(
            summaries[0],
            size=np.array([summary.size for summary in summaries]),
            class_weights=WeightSums(*map(np.array, by_sum)),
            predictions=Cells.stacked(matrices),
            rows=None,
        )

    def __add__(self, other: "Summary") -> "Summary":
        """Both must have the same classes and groups. What either lacks, the sum lacks."""
        if (self.task.labels, self.shape) != (other.task.labels, other.shape):
            raise ValueError("Only summaries of the same classes and groups can be added.")
        if self.given_balanced_rankings or other.given_balanced_rankings:
            raise ValueError("Balanced rankings cannot be added: their weights depend on all rows.")
        predictions: Cells | MultilabelCounts | None = None
        if self.matrix and other.matrix:
            predictions = self.matrix.plus(other.matrix)
        elif self.multilabel and other.multilabel:
            predictions = self.multilabel.plus(other.multilabel)
        # Scores beyond [0, 1] in either part take the default threshold away from both.
        task = other.task if self.task.has_unit_scores else self.task
        rows = None
        if self.rows is not None and other.rows is not None:
            rows = replace(self.rows + other.rows, task=task)
        return Summary(
            task=task,
            design=self.design.followed_by(other.design, (0, 0)),
            size=self.size + other.size,
            class_weights=WeightSums(*map(np.add, self.class_weights, other.class_weights)),
            predictions=predictions,
            rankings=list(map(Ranking.__add__, self.rankings, other.rankings)),
            has_probabilities=self.has_probabilities and other.has_probabilities,
            losses={
                loss: Moments.added([moments, other.losses[loss]])
                for loss, moments in self.losses.items()
                if loss in other.losses
            },
            rows=rows,
        )

    def without_scores(self) -> "Summary":
        """Only what metrics of labels need."""
        rows = None if self.rows is None else replace(self.rows, score=None)
        return Summary(
            self.task,
            self.design,
            self.size,
            self.class_weights,
            self.predictions,
            rows=rows,
            given_design_effect=self.given_design_effect,
        )

    def at_threshold(self, threshold: float, review_from: float | None = None) -> "Summary":
        """The predictions that one ranking gives at another threshold, without the scores."""
        (ranking,) = self.rankings
        task = replace(
            self.task.at_threshold(threshold),
            review_from=review_from,
            has_undecided=self.task.has_undecided or review_from is not None,
            has_scores=False,
        )
        rows = self.rows
        if rows is not None:
            rows = replace(rows, task=task, pred=task.predict(rows.require_score()))
        cells = ranking.at(threshold)
        if task.has_undecided:
            cells = cells.with_band(cells if review_from is None else ranking.at(review_from))
        changed = replace(self, task=task, predictions=cells, rows=rows)
        return changed.without_scores()
