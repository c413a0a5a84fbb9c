"""The public way to evaluate rows that come in batches."""

import threading
from collections.abc import Sequence

from hantei.analyses.feed import Feed
from hantei.analyses.stream import BatchStream
from hantei.arguments import COLUMNS, OPTIONS
from hantei.docstrings import describe_arguments
from hantei.inputs.arrays import ArrayLike
from hantei.inputs.columns import Request, lone
from hantei.inputs.labels import Label
from hantei.inputs.settings import (
    ClassNames,
    Intervals,
    Labels,
    Missing,
    Period,
    Settings,
    TaskName,
    Terms,
    Threshold,
)
from hantei.inputs.source import Source
from hantei.results.evaluation import Evaluation


class Accumulator:
    """Collects batches, and gives what `evaluate` would give on all their rows at once.

    `+` and `sum` merge accumulators of the same options, they pickle, and threads may share one.
    Memory follows the number of distinct scores, and stays level for labels alone, or
    where `only` names no metric that ranks them.

    Example:
        >>> total = Accumulator()
        >>> total.update([0, 1], y_score=[0.1, 0.2])
        >>> total.update([0, 1, 0, 0], y_score=[0.7, 0.8, 0.5, 0.6])
        >>> total.result()["roc_auc"].value
        0.625
    """

    @describe_arguments(OPTIONS)
    def __init__(
        self,
        *,
        pos_label: Label = None,
        neg_label: Label = None,
        labels: Sequence[Label] | None = None,
        threshold: Threshold | None = None,
        review_from: float | None = None,
        lower_is_positive: bool = False,
        task: TaskName | None = None,
        logits: bool = False,
        class_names: ClassNames | None = None,
        class_axis: int | None = None,
        ignore: Labels = None,
        abstain: Labels = None,
        prevalence: float | None = None,
        confidence: float = 0.95,
        intervals: Intervals = "safe",
        missing: Missing = "error",
        seed: int = 0,
        metrics: Sequence[str] = (),
        only: Sequence[str] | None = None,
        calibration: bool = False,
        bins: int = 5,
        every: Period | None = None,
        terms: Terms | None = None,
    ) -> None:
        """Start with no rows.

        Args:
            {arguments}

        Raises:
            InputError: An option has a value that it cannot take.
        """
        settings = Settings.among(locals())
        self._feed = Feed(BatchStream.empty(settings))
        self._lock = threading.Lock()

    @describe_arguments(
        COLUMNS, data="A frame or a dict of columns. The other columns are then names."
    )
    def update(
        self,
        y_true: ArrayLike,
        y_pred: ArrayLike = None,
        *,
        y_score: ArrayLike = None,
        data: object = None,
        sample_weight: ArrayLike = None,
        count: ArrayLike = None,
        cluster: ArrayLike = None,
        unit: ArrayLike = None,
        by: ArrayLike = None,
    ) -> None:
        """Add a copy of a batch. Every batch must give the same arguments.

        Args:
            {arguments}

        Raises:
            InputError: The batch is unfit. It then changes nothing.

        Example:
            >>> total = Accumulator()
            >>> total.update(["cat", "dog"], ["cat", "cat"])
            >>> total.update(["fox"], ["fox"])
            >>> total.result().labels
            ('cat', 'dog', 'fox')
        """
        are_alone = data is sample_weight is count is cluster is by is unit is None
        with self._lock:
            if not (are_alone and self._feed.add_plain(y_true, y_pred, y_score)):
                answers = lone(y_pred), lone(y_score)
                self._feed.add(
                    Request(y_true, *answers, sample_weight, count, cluster, by, unit), data
                )

    def result(self) -> Evaluation:
        """Evaluate every row so far. More can be added afterwards.

        Returns:
            The `Evaluation`. It cannot list its `mistakes`, since it does not keep the input.

        Raises:
            InputError: There are no rows, or all of them together are ambiguous.

        Example:
            >>> total = Accumulator()
            >>> total.update([0, 1, 1, 1], [0, 1, 1, 0])
            >>> total.result()["accuracy"].value
            0.75
        """
        with self._lock:
            return Evaluation(self._feed.settled().analyse(Source()))

    def reset(self) -> None:
        """Forget every row, as for a new epoch. The options stay.

        Example:
            >>> total = Accumulator()
            >>> total.update([0, 1], [1, 0])
            >>> total.reset()
            >>> total.update([0, 1], [0, 1])
            >>> total.result()["accuracy"].value
            1.0
        """
        with self._lock:
            self._feed = Feed(BatchStream.empty(self._feed.stream.settings))

    def _snapshot(self) -> BatchStream:
        with self._lock:
            return self._feed.settled().copy()

    def __getstate__(self) -> BatchStream:
        return self._snapshot()

    def __setstate__(self, stream: BatchStream) -> None:
        self._feed, self._lock = Feed(stream), threading.Lock()

    def __add__(self, other: "Accumulator") -> "Accumulator":
        if not isinstance(other, Accumulator):
            return NotImplemented
        total = Accumulator()
        total._feed = Feed(self._snapshot() + other._snapshot())
        return total

    def __radd__(self, other: int) -> "Accumulator":
        """Lets `sum` start from 0."""
        if other != 0:
            return NotImplemented
        total = Accumulator()
        total._feed = Feed(self._snapshot())
        return total
