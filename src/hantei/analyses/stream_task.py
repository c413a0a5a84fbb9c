"""What the batches so far show of a stream's task."""

from dataclasses import dataclass, replace

from hantei.analyses.listing import asked_names, metric_for, needs_for
from hantei.counts.summarize import Needs
from hantei.errors import InputError
from hantei.files.decide.tidying import refuse_untidy, tidied
from hantei.inputs.cases import needs_whole_input
from hantei.inputs.columns import Columns
from hantei.inputs.concatenation import check_alike, concatenate_columns
from hantei.inputs.labels import Categorical
from hantei.inputs.missing import split_incomplete
from hantei.inputs.numbers import Numbers
from hantei.inputs.preparation import prepare
from hantei.inputs.representative import representative_rows
from hantei.inputs.settings import Settings
from hantei.inputs.task import Task, sums_to_one
from hantei.language import AllBut

# A small batch may lack some classes, and then look odd or ambiguous by itself.
_LATER_ROWS_MAY_MEND = frozenset(
    {
        "which-positive",
        "unknown-positive",
        "score-width",
        "two-markers",
        "column-names",
        "unrelated-labels",
        "one-hot",
        "padding-label",
        "answer-is-no-class",
        "identifiers",
        "threshold-needs-positive",
        "prevalence-needs-positive",
        "score-of-negative",
        "case-may-matter",
        "no-rows",
        "no-tags",
        "unknown-negative",
        "kinds-of-fault",
        "positive-and-negative",
        "needs-binary",
        "needs-many-classes",
        "no-such-average",
        "needs-average",
        "metric-needs-positive",
    }
)


@dataclass(frozen=True)
class StreamTask:
    settings: Settings
    #: A few rows that show every label so far, and the task that they give, if they give one.
    representative: Columns | None = None
    task: Task | None = None
    needs: Needs = Needs()  # noqa: RUF009  A tuple cannot be changed.
    #: Whether scores are reduced as they come. The task cannot change after that.
    lets_scores_go: bool = False

    def with_rows(self, columns: Columns) -> "StreamTask":
        """Refuses what could never be evaluated."""
        known = self.representative
        if known is not None:
            check_alike(known, columns)
            if not self._is_news(columns, known):
                return self
        found = representative_rows(columns)
        if known is not None:
            found = representative_rows(concatenate_columns([known, found]))
        try:
            inferred = self._inferred(replace(found, ignored=0))
        except InputError as error:
            if (
                self.lets_scores_go
                or error.code not in _LATER_ROWS_MAY_MEND
                or self._is_final(error)
            ):
                error.row = None
                raise
            return StreamTask(self.settings, found)
        self._refuse_change(inferred)
        return inferred

    def _is_final(self, error: InputError) -> bool:
        """Waiting would keep the scores of a stream that asked not to, for a fault that stays."""
        return self.settings.only is not None and error.code == "padding-label"

    def _inferred(self, representative: Columns) -> "StreamTask":
        columns, settings, _ = tidied(replace(representative, cluster=None), self.settings)
        (rows,) = prepare(split_incomplete(columns, settings)[0], settings).values()
        task, needs = rows.task, needs_for(rows.task, settings)
        keeps_scores = needs.rankings or (needs.losses and settings.intervals == "bootstrap")
        keeps_scores = keeps_scores or needs_whole_input(columns, settings)
        # The positive class is named after its one kind, until a second turns up.
        keeps_scores = keeps_scores or (task.has_kinds and not isinstance(task.positive, AllBut))
        lets_go = task.has_scores and task.is_single_label and not keeps_scores
        known = StreamTask(self.settings, representative, task, needs, lets_go)
        if lets_go:
            refuse_untidy(representative, self.settings)
            if task.predicted_by is None:
                raise InputError("needs-threshold", metric=asked_names(task, settings)[0])
        return known

    def _is_news(self, batch: Columns, known: Columns) -> bool:
        if self.lets_scores_go and self.task and self._leaves_unit_range(batch, self.task):
            return True
        labels = self.task.input_labels if self.task and self.task.score_columns else ()
        return any(
            isinstance(target, Categorical)
            and target.values != seen.values
            and bool(set(target.values).difference(seen.values, labels))
            for target, seen in zip(batch.targets(), known.targets(), strict=True)
        )

    def _leaves_unit_range(self, batch: Columns, task: Task) -> bool:
        score = batch.scores[""]
        return task.has_unit_scores and not task.has_logits and not score.are_probabilities

    def _refuse_change(self, later: "StreamTask") -> None:
        def rule(task: Task | None) -> object:
            return task and (task.labels, task.score_columns, task.predicted_by, task.threshold)

        if self.lets_scores_go and rule(self.task) != rule(later.task):
            raise InputError("task-changed")

    def check_scores(self, score: Numbers) -> None:
        """Refuse scores that cannot be let go as the earlier ones were."""
        task = self.task
        if task is None or task.has_logits:
            return
        is_by_class = score.values.ndim == 2
        is_default = task.predicted_by == "threshold" and self.settings.threshold is None
        needs_probabilities = any(loss.needs_probabilities for loss in self.needs.losses)
        if not needs_probabilities and not (is_default and is_by_class):
            return
        if task.has_unit_scores and (not is_by_class or sums_to_one(score.values)):
            return
        if not needs_probabilities:
            raise InputError("task-changed")
        names = asked_names(task, self.settings)
        losses = {name: metric_for(name, task).needs.losses for name in names}
        needing = [n for n in names if any(loss.needs_probabilities for loss in losses[n])]
        raise InputError("needs-probabilities", metric=needing[-1])

    def __add__(self, other: "StreamTask") -> "StreamTask":
        if other.representative is None:
            return self
        total = self.with_rows(other.representative)
        other._refuse_change(total)
        return total
