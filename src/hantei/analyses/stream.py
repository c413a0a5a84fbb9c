"""Rows that come in batches, whose task is settled only once they have all come."""

from dataclasses import dataclass, field, replace

from hantei.analyses.evaluation import ModelAnalysis, analyse_rows, needs_rows
from hantei.analyses.listing import needs_for
from hantei.analyses.stream_task import StreamTask
from hantei.counts.buffer import BatchBuffer
from hantei.counts.reduction import incomplete_without_scores, without_scores
from hantei.counts.summarize import summarize
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.files.decide.tidying import tidied
from hantei.inputs.cases import as_cases
from hantei.inputs.columns import Columns, Target
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.confidence import refuse_confidence
from hantei.inputs.elements import FIRST_AXIS
from hantei.inputs.labels import Categorical
from hantei.inputs.missing import assess_missing, complete, complete_batch, row_total
from hantei.inputs.numbers import Numbers, as_indicator
from hantei.inputs.preparation import prepare, read_rows, without_one_hot
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.memory import memory_limit

#: A stream that keeps no scores deals its images or sequences in turn into this many clusters. Any
#: union of independent units is one too, and this many show the variance to within 7%.
POOLED_CLUSTERS = 400
_MOST_BUFFERED_INDICATORS = 1 << 20
# At its peak, a result takes about this many times the memory of the scores that it ranks.
_MEMORY_FOR_RESULT = 8
_NEGLIGIBLE_BYTES = 1 << 25


@dataclass
class BatchStream:
    known: StreamTask
    buffer: BatchBuffer
    #: The rows that are dropped for a missing value, to be compared with the rest at the end.
    incomplete: list[Columns] = field(default_factory=list)
    #: Multilabel rows seldom repeat, so a full buffer of them is reduced to this.
    summary: Summary | None = None
    ignored: int = 0
    #: How many images or sequences have come, and the most clusters that they make without scores.
    examples: int = 0
    most_clusters: int | None = POOLED_CLUSTERS

    @classmethod
    def empty(cls, settings: Settings) -> "BatchStream":
        return cls(StreamTask(settings), BatchBuffer(settings.intervals == "bootstrap"))

    @property
    def settings(self) -> Settings:
        return self.known.settings

    def add(self, batch: Columns) -> None:
        """Copy in a batch that is screened. One that is refused changes nothing."""
        columns, incomplete = complete_batch(batch, self.settings)
        if columns.truth.rows:
            with columns.locating():
                known = self.known.with_rows(columns := self._as_labels(columns))
                if known.lets_scores_go:
                    columns = self._reduced(columns, known)
                self._settle(known)
                self._store(_copied(columns), self.examples)
        if incomplete is not None:
            self.incomplete.append(incomplete)
        self._count(batch)

    def add_reduced(self, batch: Columns) -> None:
        """Take over a screened batch whose scores were let go as the task says."""
        if batch.truth.rows:
            self._store(replace(batch, origin=None, ignored=0), self.examples)
        self._count(batch)

    def _count(self, batch: Columns) -> None:
        self.ignored += batch.ignored
        if batch.example_sizes is not None:
            self.examples += len(batch.example_sizes)

    def _as_labels(self, columns: Columns) -> Columns:
        task = self.settings.task
        return columns if task is None else without_one_hot(columns, task, self.settings)

    def _reduced(self, columns: Columns, known: StreamTask) -> Columns:
        if not columns.scores or known.task is None:
            return columns
        known.check_scores(columns.scores[""])
        return without_scores(columns, known.task, known.needs.losses)

    def _settle(self, known: StreamTask) -> None:
        """Once it is known how, the scores that have waited for that are let go too."""
        waiting = known.lets_scores_go and not self.known.lets_scores_go
        parts = [self._reduced(part, known) for part in self.buffer.parts] if waiting else []
        self.known = known
        if parts:
            self.buffer = BatchBuffer(self.buffer.keeps_weights)
            for part in parts:
                self._store(part, 0)

    def _store(self, columns: Columns, earlier_examples: int) -> None:
        cluster = columns.cluster
        if cluster and cluster.name == FIRST_AXIS:
            numbers = [earlier_examples + number for number in cluster.values]
            if self.most_clusters and not columns.scores:
                numbers = [number % self.most_clusters for number in numbers]
            columns = replace(columns, cluster=cluster.renamed(numbers))
        is_level = not columns.scores and (columns.is_elementwise or bool(self.settings.only))
        self.buffer.add(columns, eagerly=is_level)
        truth = columns.truth
        if isinstance(truth, Categorical) or columns.by or needs_rows(columns, self.settings):
            return
        # Merging into the summary must cost no more than sorting the buffer does.
        buffered = self.buffer.rows * truth.values.shape[1]
        if buffered > max(_MOST_BUFFERED_INDICATORS, self._summarized_scores):
            try:
                self.summary = self._with_buffer(self.summary)
            except InputError as error:
                if error.code != "one-hot":
                    raise
            else:
                self.buffer = BatchBuffer(self.buffer.keeps_weights)

    @property
    def _summarized_scores(self) -> int:
        return sum(ranking.size for ranking in self.summary.rankings) if self.summary else 0

    def _with_buffer(self, summary: Summary | None) -> Summary:
        settings = replace(self.settings, task="multilabel") if summary else self.settings
        (rows,) = prepare(self.buffer.whole(), settings).values()
        more = summarize(rows, needs_for(rows.task, settings))
        return summary + more if summary else more

    def check_room(self) -> None:
        """Stop while a result of the rows so far still fits in memory."""
        held = self.buffer.score_bytes + 8 * self._summarized_scores
        if held > _NEGLIGIBLE_BYTES and held * _MEMORY_FOR_RESULT > memory_limit():
            raise InputError("stream-too-large", held=held / 1e9, limit=memory_limit() / 1e9)

    def copy(self) -> "BatchStream":
        """The batches themselves never change, so they are shared."""
        buffer = replace(self.buffer, parts=list(self.buffer.parts))
        return replace(self, buffer=buffer, incomplete=list(self.incomplete))

    def __add__(self, other: "BatchStream") -> "BatchStream":
        if self.settings != other.settings:
            raise InputError("accumulators-differ")
        total = self.copy()
        total._settle(self.known + other.known)
        total.incomplete += other.incomplete
        total.ignored += other.ignored
        total.examples += other.examples
        if other.summary is not None:
            total.summary = self.summary + other.summary if self.summary else other.summary
        for part in other.buffer.parts:
            reduced = total._reduced(part, total.known) if total.known.lets_scores_go else part
            total._store(reduced, self.examples)
        return total

    def analyse(self, source: Source) -> ModelAnalysis:
        source = replace(source, ignored=self.ignored, dropped=sum(map(row_total, self.incomplete)))
        if self.summary is not None:
            summary = self._with_buffer(self.summary) if self.buffer.parts else self.summary
            return ModelAnalysis(summary, self.settings, source)
        if not self.buffer.parts:
            raise InputError("all-ignored" if self.ignored else "no-rows")
        columns, task = self.buffer.whole(), self.known.task
        if self.incomplete and isinstance(self.incomplete[0].truth, Categorical):
            dropped = concatenate_columns(self.incomplete)
            if task and self.known.lets_scores_go:
                dropped = incomplete_without_scores(dropped, task)
            source = replace(source, dropped_unlike=assess_missing(columns, dropped).unlike)
        if task and self.known.lets_scores_go:
            return analyse_rows(read_rows(task, columns), columns, self.settings, source)
        try:
            columns, settings, merged = tidied(columns, self.settings)
            columns = complete(columns, settings)
            refuse_confidence(columns)
            dropped_now = columns.dropped
            columns, source = as_cases(columns, settings, source)
            (rows,) = prepare(columns, settings).values()
        except InputError as error:
            error.row = None  # Equal rows have been counted together.
            raise
        source = replace(source, merged=merged, dropped=source.dropped + dropped_now)
        return analyse_rows(rows, columns, settings, source)


def _copied(columns: Columns) -> Columns:
    """Without any view of the user's arrays. The codes of labels are already hantei's own."""
    return replace(
        columns,
        truth=_copied_target(columns.truth),
        preds={model: _copied_target(pred) for model, pred in columns.preds.items()},
        scores={model: _copied_numbers(score) for model, score in columns.scores.items()},
        weight=columns.weight and _copied_numbers(columns.weight),
        count=columns.count and _copied_numbers(columns.count),
        origin=None,
        ignored=0,
    )


def _copied_numbers(column: Numbers) -> Numbers:
    return column._replace(values=column.values.copy())


def _copied_target(target: Target) -> Target:
    if isinstance(target, Categorical):
        return target
    return target._replace(values=as_indicator(target).copy())
