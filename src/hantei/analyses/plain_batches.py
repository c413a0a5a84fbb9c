"""The batches of a validation loop: arrays of whole labels, with predictions or scores.

Checking a batch in general costs more than a small one's own work, and reads a large one's scores
three times. So a batch that is plainly like the earlier ones is only reduced and queued. Whatever
is odd about one sends it the general way, which names the fault.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hantei.counts.losses import Loss, loss_sums, losses_of_arrays
from hantei.counts.tally import FEWEST_ELEMENTS, Tally, tally, tally_masks
from hantei.inputs.arrays import Array, ArrayLike, as_tensor, is_tensor
from hantei.inputs.columns import Columns, Request, lone, read_columns
from hantei.inputs.design import SampleDesign
from hantei.inputs.elements import as_rows, first_axis_clusters
from hantei.inputs.highest import highest_of_planes, highest_of_rows
from hantei.inputs.labels import Label
from hantei.inputs.settings import Settings
from hantei.inputs.shapes import class_axis_of, is_elementwise, one_hot_axis, without_channel
from hantei.inputs.task import Task

#: The queue takes batches of fewer values than the first, and is emptied at the second.
SMALL_BATCH = 1 << 16
MOST_QUEUED = 1 << 19
_WIDEST_LABEL_TABLE = 1 << 18


class PlainBatch(NamedTuple):
    """It has predictions or scores. Its arrays are the user's own, until it is queued."""

    truth: Array
    pred: Array | None
    score: Array | None
    class_axis: int | None
    #: For each loss, its value in every row, once the scores are let go.
    losses: dict[Loss, Array] | None = None

    @property
    def is_elementwise(self) -> bool:
        return self.truth.ndim > 1

    @property
    def classes(self) -> int:
        """The number of scores for each row."""
        if self.score is None:
            return 0
        return 1 if self.class_axis is None else int(self.score.shape[self.class_axis])


def as_plain(
    truth: ArrayLike, pred: ArrayLike, score: ArrayLike, settings: Settings, like_elements: bool
) -> PlainBatch | None:
    answer = pred if score is None else score
    if not (is_tensor(truth) and is_tensor(answer)) or (pred is not None and score is not None):
        return None
    if settings.only and answer.ndim > truth.ndim and answer.shape[-1] > 2 and _is_half(answer):
        answer = (
            answer.float()
        )  # NumPy compares float16 twenty times slower than PyTorch widens it.
    truth, answer = as_tensor(truth, "y_true"), as_tensor(answer, "y_pred")
    if np.uint64 in (truth.dtype, answer.dtype):  # With other whole numbers it makes floats.
        return None
    if not truth.size or truth.dtype.kind not in "iubf" or settings.task == "multilabel":
        return None
    if truth.ndim == 2 == answer.ndim and truth.shape[1] == 1 and not like_elements:
        truth, answer = truth[:, 0], without_channel(answer, 2)
    if truth.ndim != 1:
        truth = without_channel(truth)
        if not is_elementwise(truth, [answer], settings, like_elements):
            return None
        if one_hot_axis(truth, [answer], settings) is not None:
            return None
    if truth.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            whole = truth.astype(np.int64)
        if not (whole == truth).all():
            return None
        truth = whole
    if score is None:
        fits = answer.shape == truth.shape and answer.dtype.kind in "iub"
        return PlainBatch(truth, answer, None, None) if fits else None
    if answer.dtype.kind != "f":
        return None
    if truth.ndim == 1 and settings.class_axis is None:
        fits = answer.ndim in (1, 2) and len(answer) == len(truth) and answer.size > 0
        return PlainBatch(truth, None, answer, answer.ndim - 1 or None) if fits else None
    axis = class_axis_of(truth.shape, answer.shape, "y_score", settings.class_axis)
    return PlainBatch(truth, None, answer, axis) if answer.size else None


def _is_half(tensor: ArrayLike) -> bool:
    return (
        hasattr(tensor, "element_size")
        and tensor.is_floating_point()
        and tensor.element_size() == 2
    )


class LabelSet:
    """Whole numbers, with a quick test of whether an array holds any other."""

    def __init__(self, labels: Iterable[Label]) -> None:
        numbers = [int(label) for label in labels if isinstance(label, int)]
        self._least = min(numbers, default=0)
        span = max(numbers, default=0) - self._least + 1
        numbers = numbers if span < _WIDEST_LABEL_TABLE else []
        self._count = len(set(numbers))
        self._is_unbroken = self._count == span
        self._table = np.zeros(min(span, _WIDEST_LABEL_TABLE), bool)
        self._table[[number - self._least for number in numbers]] = True

    def holds(self, values: Array) -> bool:
        # On small arrays, argmin costs a third of min.
        least, most = values.item(values.argmin()), values.item(values.argmax())
        if least < self._least or most >= self._least + len(self._table):
            return False
        if self._is_unbroken:
            return True
        return bool(self._table.take(np.subtract(values, self._least, dtype=np.intp)).all())


def with_highest(batch: PlainBatch, task: Task, losses: Iterable[Loss]) -> PlainBatch | None:
    """The scores let go, for a task whose class k has column k. None if one of them is NaN."""
    truth, _, score, axis, _ = batch
    if score is None or axis is None:
        return None
    if (
        not losses
        and score.strides[axis] != min(score.strides)
        and truth[0].size >= FEWEST_ELEMENTS
    ):
        planes = np.moveaxis(score, axis, 1).reshape(len(truth), batch.classes, -1)
        pred = highest_of_planes(planes)
        return None if pred is None else PlainBatch(truth, pred, None, None, {})
    matrix = score if truth.ndim == 1 == axis else as_rows(score, axis)
    if (pred := highest_of_rows(matrix)) is None:
        return None
    values = {}
    for loss in losses:
        # A row to be ignored stands in any class until it is left out.
        classes = truth.reshape(-1).astype(np.intp).clip(0, batch.classes - 1)
        ranked = task.read_scores(matrix) if loss.needs_probabilities else matrix
        values[loss] = losses_of_arrays(loss, classes, ranked, task)
    return PlainBatch(truth, pred, None, None, values)


def tallied(batch: PlainBatch) -> Columns | None:
    """Large masks with predictions alone, as counted rows."""
    truth, pred = batch.truth, batch.pred
    if pred is None or batch.losses or truth.size < FEWEST_ELEMENTS * len(truth):
        return None
    found = tally_masks(truth.reshape(len(truth), -1), pred.reshape(len(truth), -1))
    return found and _counted(found, batch, np.full(len(truth), truth[0].size))


def _counted(found: Tally, like: PlainBatch, example_sizes: Array) -> Columns:
    truth = found.truth.astype(bool) if like.truth.dtype == bool else found.truth
    are_bools = like.pred is not None and like.pred.dtype == bool
    pred = found.pred.astype(bool) if are_bools else found.pred
    clusters = first_axis_clusters(np.bincount(found.cluster))
    columns = read_columns(Request(truth, lone(pred), count=found.rows, cluster=clusters))
    return replace(columns, example_sizes=example_sizes)


@dataclass
class BatchQueue:
    """Copies of small batches that are known to be fit, all of one form."""

    batches: list[PlainBatch] = field(default_factory=list)
    values: int = 0

    def add(self, batch: PlainBatch) -> None:
        truth, pred, score, axis, losses = batch
        if score is not None:
            score = as_rows(score, axis).copy()
        elif pred is not None and losses is None:
            pred = pred.copy()
        self.batches.append(PlainBatch(truth.copy(), pred, score, None, losses))
        self.values += truth.size if score is None else score.size

    def columns(self, most_clusters: int | None) -> Columns:
        """Examples without scores are dealt in turn into at most so many clusters."""
        first = self.batches[0]
        truth = np.concatenate([batch.truth.reshape(-1) for batch in self.batches])
        preds = [batch.pred.reshape(-1) for batch in self.batches if batch.pred is not None]
        scores = [batch.score for batch in self.batches if batch.score is not None]
        pred = np.concatenate(preds) if preds else None
        sizes = None
        if first.is_elementwise:
            shapes = [batch.truth.shape for batch in self.batches]
            sizes = np.repeat([math.prod(shape[1:]) for shape in shapes], [s[0] for s in shapes])
        if sizes is not None and pred is not None and not first.losses:
            clusters = np.arange(len(sizes)) % (most_clusters or len(sizes))
            if found := tally(clusters.repeat(sizes), truth, pred):
                return _counted(found, first, sizes)
        request = Request(
            truth,
            lone(pred),
            lone(np.concatenate(scores) if scores else None),
            cluster=None if sizes is None else first_axis_clusters(sizes),
        )
        sums = {
            loss: loss_sums(
                np.concatenate([batch.losses[loss] for batch in self.batches if batch.losses]),
                SampleDesign(),
            )
            for loss in first.losses or ()
        }
        return replace(read_columns(request), loss_sums=sums, example_sizes=sizes)
