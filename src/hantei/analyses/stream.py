"""Rows that come in batches, whose task is settled only once they have all come."""

from dataclasses import dataclass, field, replace

from hantei.analyses.evaluation import ModelAnalysis, analyse_rows, needs_rows
from hantei.analyses.listing import needs_for
from hantei.counts.buffer import BatchBuffer
from hantei.counts.summarize import summarize
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.inputs.columns import Columns, Target
from hantei.inputs.concatenation import check_alike, concatenate_columns
from hantei.inputs.confidence import refuse_confidence
from hantei.inputs.labels import Categorical
from hantei.inputs.missing import assess_missing, complete_batch, row_total
from hantei.inputs.numbers import Numbers, as_indicator
from hantei.inputs.preparation import prepare, without_one_hot
from hantei.inputs.representative import representative_rows
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source

_MOST_BUFFERED_INDICATORS = 1 << 20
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
    }
)


@dataclass
class BatchStream:
    settings: Settings
    buffer: BatchBuffer
    #: The rows that are dropped for a missing value, to be compared with the rest at the end.
    incomplete: list[Columns] = field(default_factory=list)
    #: Multilabel rows seldom repeat, so a full buffer of them is reduced to this.
    summary: Summary | None = None
    #: A few rows that show every label so far.
    representative: Columns | None = None

    @classmethod
    def empty(cls, settings: Settings) -> "BatchStream":
        return cls(settings, BatchBuffer(keeps_weights=settings.intervals == "bootstrap"))

    def add(self, batch: Columns) -> None:
        """Copy the batch in. One that is refused changes nothing."""
        columns, incomplete = complete_batch(batch, self.settings)
        if columns.truth.rows:
            try:
                copied = self._copied(columns)
                self.representative = self._represent(copied)
            except InputError as error:
                columns.locate(error)
                raise
            self._store(copied)
        if incomplete is not None:
            self.incomplete.append(incomplete)

    def _copied(self, columns: Columns) -> Columns:
        """Without any view of the user's arrays. The codes of labels are already hantei's own."""
        if self.settings.task is not None:
            columns = without_one_hot(columns, self.settings.task, self.settings)
        return Columns(
            _copied_target(columns.truth),
            {model: _copied_target(pred) for model, pred in columns.preds.items()},
            {model: _copied_numbers(score) for model, score in columns.scores.items()},
            columns.weight and _copied_numbers(columns.weight),
            columns.count and _copied_numbers(columns.count),
            columns.cluster,
            columns.by,
        )

    def _represent(self, columns: Columns) -> Columns:
        """The representative rows with this batch's. Refuses what could never be evaluated."""
        known = self.representative
        if known is not None:
            check_alike(known, columns)
            if not any(map(_has_new_labels, columns.targets(), known.targets())):
                return known
        found = representative_rows(columns)
        if known is not None:
            found = representative_rows(concatenate_columns([known, found]))
        try:
            prepare(replace(found, cluster=None), self.settings)
        except InputError as error:
            if error.code not in _LATER_ROWS_MAY_MEND:
                error.row = None
                raise
        return found

    def _store(self, columns: Columns) -> None:
        self.buffer.add(columns)
        truth = columns.truth
        if isinstance(truth, Categorical) or columns.by or needs_rows(columns, self.settings):
            return
        # Merging into the summary must cost no more than sorting the buffer does.
        summarized = sum(ranking.size for ranking in self.summary.rankings) if self.summary else 0
        if self.buffer.rows * truth.values.shape[1] > max(_MOST_BUFFERED_INDICATORS, summarized):
            try:
                self.summary = self._with_buffer(self.summary)
            except InputError as error:
                if error.code != "one-hot":
                    raise
            else:
                self.buffer = BatchBuffer(self.buffer.keeps_weights)

    def _with_buffer(self, summary: Summary | None) -> Summary:
        settings = replace(self.settings, task="multilabel") if summary else self.settings
        (rows,) = prepare(self.buffer.whole(), settings).values()
        more = summarize(rows, needs_for(rows.task, settings))
        return summary + more if summary else more

    def copy(self) -> "BatchStream":
        """The batches themselves never change, so they are shared."""
        buffer = replace(self.buffer, parts=list(self.buffer.parts))
        return replace(self, buffer=buffer, incomplete=list(self.incomplete))

    def __add__(self, other: "BatchStream") -> "BatchStream":
        if self.settings != other.settings:
            raise InputError("accumulators-differ")
        total = self.copy()
        total.incomplete += other.incomplete
        if other.representative is not None:
            total.representative = self._represent(other.representative)
        if other.summary is not None:
            total.summary = self.summary + other.summary if self.summary else other.summary
        for part in other.buffer.parts:
            total._store(part)
        return total

    def analyse(self) -> ModelAnalysis:
        source = Source(dropped=sum(map(row_total, self.incomplete)))
        if self.summary is not None:
            summary = self._with_buffer(self.summary) if self.buffer.parts else self.summary
            return ModelAnalysis(summary, self.settings, source)
        if not self.buffer.parts:
            raise InputError("no-rows")
        columns = self.buffer.whole()
        if self.incomplete and isinstance(self.incomplete[0].truth, Categorical):
            missing = assess_missing(columns, concatenate_columns(self.incomplete))
            source = replace(source, dropped_unlike=missing.unlike)
        refuse_confidence(columns)
        (rows,) = prepare(columns, self.settings).values()
        return analyse_rows(rows, columns, self.settings, source)


def _copied_numbers(column: Numbers) -> Numbers:
    return column._replace(values=column.values.copy())


def _copied_target(target: Target) -> Target:
    if isinstance(target, Categorical):
        return target
    return target._replace(values=as_indicator(target).copy())


def _has_new_labels(batch: Target, known: Target) -> bool:
    if isinstance(batch, Numbers):
        return False
    return batch.values != known.values and not set(known.values).issuperset(batch.values)
