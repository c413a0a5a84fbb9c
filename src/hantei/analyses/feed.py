"""The way into a stream: quick for plain batches, and general for the rest."""

from dataclasses import dataclass, field, replace

import numpy as np

from hantei.analyses.plain_batches import (
    MOST_QUEUED,
    SMALL_BATCH,
    BatchQueue,
    LabelSet,
    PlainBatch,
    as_plain,
    tallied,
    with_highest,
)
from hantei.analyses.stream import BatchStream
from hantei.analyses.stream_task import StreamTask
from hantei.errors import InputError
from hantei.inputs.arrays import ArrayLike, is_tensor
from hantei.inputs.columns import Columns, Request, lone, read_columns
from hantei.inputs.elements import FIRST_AXIS, first_axis_clusters
from hantei.inputs.labels import Categorical
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.reading import read_input, screened
from hantei.inputs.records import as_frame
from hantei.inputs.settings import Settings
from hantei.inputs.shapes import axes_that_fit


class Expected:
    """What a plain batch must be like, for the task so far to hold for it."""

    def __init__(self, known: StreamTask, seen: Columns) -> None:
        settings, task = known.settings, known.task
        score = seen.scores.get("")
        self.known = known
        self.is_elementwise = seen.is_elementwise
        self.classes = 0 if score is None else score.values[0].size
        has_own_clusters = seen.cluster is not None and seen.cluster.name != FIRST_AXIS
        self.is_possible = (
            task is not None
            and isinstance(seen.truth, Categorical)
            and not (
                seen.by
                or seen.unit
                or has_own_clusters
                or (seen.preds and score)
                or (score and score.headers)
            )
            and all(isinstance(label, int) for target in seen.targets() for label in target.values)
        )
        if task is None or not self.is_possible:
            return
        labels = [*task.input_labels, *task.synonyms]
        self.truth = LabelSet([*labels, *(settings.ignore or ())])
        self.preds = LabelSet([*labels, *(settings.abstain or ())])
        #: Whether any whole number would just be one more class.
        self.is_open = (
            score is None
            and len(task.labels) > 2
            and not (settings.labels or settings.class_names or settings.abstain)
        )
        self.has_unit_scores = task.has_unit_scores and not task.has_logits
        columns = tuple(range(self.classes))
        #: Whether a batch's scores can be let go by finding the highest.
        self.takes_highest = (
            known.lets_scores_go
            and task.predicted_by == "highest"
            and not task.lower_is_positive
            and task.input_labels == columns
            and task.score_columns == tuple(task.focus_classes)
            and all(task.has_logits or not loss.needs_probabilities for loss in known.needs.losses)
            and not (task.has_positive and known.needs.losses)
        )

    def fits(self, batch: PlainBatch) -> bool:
        is_alike = batch.classes == self.classes and batch.is_elementwise == self.is_elementwise
        if not (self.is_possible and is_alike):
            return False
        if self.is_open:
            return True
        return self.truth.holds(batch.truth) and (
            batch.pred is None or self.preds.holds(batch.pred)
        )


@dataclass
class Feed:
    stream: BatchStream
    queue: BatchQueue = field(default_factory=BatchQueue)
    _expected: Expected | None = None
    _class_axis: int | None = None

    def _settings_for(self, truth: ArrayLike, score: ArrayLike) -> Settings:
        """Where a sequence is as long as there are classes, earlier batches show the axis."""
        settings = self.stream.settings
        if not (is_tensor(score) and is_tensor(truth) and 2 < score.ndim == truth.ndim + 1):
            return settings
        axes = axes_that_fit(tuple(truth.shape), tuple(score.shape), None)
        if len(axes) == 1:
            self._class_axis = axes[0]
        elif settings.class_axis is None:
            return replace(settings, class_axis=self._class_axis)
        return settings

    def add(self, request: Request, data: object) -> None:
        """The general way. A batch that is refused changes nothing."""
        self.stream.check_room()
        frame = None if data is None else as_frame(data, request.roles())
        settings = self._settings_for(request.truth, request.scores.get(""))
        batch = read_input(request, frame, settings, self.stream.known.representative)
        self.settled().add(batch)

    def add_plain(self, truth: ArrayLike, pred: ArrayLike, score: ArrayLike) -> bool:
        """Whether the batch was taken. If not, it needs the general way."""
        stream = self.stream
        seen = stream.known.representative
        batch = as_plain(
            truth,
            pred,
            score,
            self._settings_for(truth, score),
            seen is not None and seen.is_elementwise,
        )
        if batch is None:
            return False
        if batch.is_elementwise and (columns := tallied(batch)):
            self.settled().add(screened(columns, stream.settings))
            return True
        expected = self._expectation(batch)
        if expected is None or not expected.fits(batch):
            return False
        if expected.takes_highest and (task := expected.known.task):
            if (reduced := with_highest(batch, task, expected.known.needs.losses)) is None:
                return False
            stream.known = expected.known
            if reduced.is_elementwise and (columns := tallied(reduced)):
                self.settled().add_reduced(screened(columns, stream.settings))
                return True
            batch = reduced
        elif seen is None or not _is_small_and_fit(batch, expected):
            return False
        elif not self.queue.batches:
            stream.check_room()
        self.queue.add(batch)
        if self.queue.values >= MOST_QUEUED:
            self.settled()
        return True

    def _expectation(self, batch: PlainBatch) -> Expected | None:
        known = self.stream.known
        if self._expected is not None and self._expected.known is known:
            return self._expected
        if known.representative is None:
            known = _presumed(known, batch)
        if known.representative is None:
            return None
        self._expected = Expected(known, known.representative)
        return self._expected

    def settled(self) -> BatchStream:
        """The stream, with all that was queued in it."""
        if self.queue.batches:
            columns = screened(self.queue.columns(self.stream.most_clusters), self.stream.settings)
            is_reduced = self.queue.batches[0].losses is not None
            (self.stream.add_reduced if is_reduced else self.stream.add)(columns)
            self.queue = BatchQueue()
        return self.stream


def _is_small_and_fit(batch: PlainBatch, expected: Expected) -> bool:
    score = batch.score
    if score is None:
        return batch.truth.size < SMALL_BATCH
    if score.size >= SMALL_BATCH:
        return False
    least, most = score.item(score.argmin()), score.item(score.argmax())
    return bool(least >= 0 and most <= 1 if expected.has_unit_scores else least == least)


def _presumed(known: StreamTask, batch: PlainBatch) -> StreamTask:
    """For a first batch with a score for each class: the task if class k has column k."""
    if known.settings.only is None or batch.score is None or batch.class_axis is None:
        return known
    by_class = np.moveaxis(batch.score, batch.class_axis, -1)
    rows = min(batch.truth.size, FEWEST_ROWS_TO_INFER)
    score = by_class[np.unravel_index(np.arange(rows), batch.truth.shape)]
    truth = np.resize([0, batch.classes - 1], rows)
    sizes = np.array([rows]) if batch.is_elementwise else None
    clusters = None if sizes is None else first_axis_clusters(sizes)
    columns = read_columns(Request(truth, scores=lone(score), cluster=clusters))
    if columns.scores[""].has_missing:
        return known
    try:
        return known.with_rows(replace(columns, example_sizes=sizes))
    except InputError:
        return known
