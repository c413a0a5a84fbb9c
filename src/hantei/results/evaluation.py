"""The result of `hantei.evaluate`."""

from collections.abc import Iterator
from functools import cached_property

from hantei.analyses.calibration import NetBenefit, Reliability
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import Finding
from hantei.analyses.slice_tests import Drift
from hantei.analyses.slices import Slice, copied
from hantei.analyses.spread import Spread
from hantei.errors import InputError
from hantei.inputs.arrays import ArrayLike
from hantei.inputs.labels import Label
from hantei.inputs.settings import TaskName
from hantei.results.confusion import Confusion
from hantei.results.result import GatedResult
from hantei.results.scores import ScoreCounts
from hantei.uncertainty.estimate import Estimate


class Evaluation(GatedResult[ModelAnalysis]):
    """How good one model is. `hantei.evaluate` and `Accumulator.result` return one.

    `ev[name]` is any metric as an `Estimate`, computed when it is asked for. `name in ev` tells
    whether the data allows it, and iterating gives the keys of `metrics`.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate(["OK", "NG", "NG"], y_score=[0.1, 0.9, 0.4])
        >>> ev.positive, ev.threshold, ev["sensitivity"].fraction
        ('NG', 0.5, (1, 2))
    """

    @property
    def task(self) -> TaskName:
        """Whether it is "binary", "multiclass" or "multilabel"."""
        return self._analysis.task.name

    @property
    def rows(self) -> int:
        """The number of rows that were evaluated."""
        return int(self._analysis.summary.size)

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes. A positive one comes last."""
        return self._analysis.task.labels

    @property
    def positive(self) -> Label | None:
        """The positive class, if there is one."""
        return self._analysis.task.positive

    @property
    def threshold(self) -> float | dict[Label, float] | None:
        """The threshold that made the predictions from scores, or each label's, if any did."""
        return self._analysis.task.shown_threshold

    @property
    def metrics(self) -> dict[str, Estimate]:
        """Every metric that a report lists, by its key."""
        return self._analysis.estimates(self._analysis.listed)

    @property
    def classes(self) -> dict[Label, dict[str, Estimate]]:
        """The metrics of each class against the rest."""
        return {label: dict(figures) for label, figures in self._analysis.classes.items()}

    @cached_property
    def confusion(self) -> Confusion | None:
        """The matrix. None for a multilabel task, and where there are scores but no threshold."""
        cells = self._analysis.summary.matrix
        return cells and Confusion(self.labels, cells, self.positive)

    @property
    def scores(self) -> ScoreCounts:
        """The score table of a binary task, which gives the matrix at any threshold."""
        return ScoreCounts(self._analysis.whole_ranking(), self.labels)

    @property
    def findings(self) -> list[Finding]:
        """What to know before trusting the figures."""
        return list(self._analysis.findings)

    @property
    def slices(self) -> list[Slice]:
        """The groups of each `by` column: worst first, or in their own order if they have one."""
        return list(map(copied, self._analysis.slices))

    @property
    def drifts(self) -> list[Drift]:
        """The figures that rise or fall beyond chance, over a `by` column of dates."""
        return list(self._analysis.slice_tests.drifts)

    def spread(self, name: str) -> Spread:
        """One metric over the folds or the runs, where `ev[name]` is that of all rows pooled.

        Args:
            name: Any metric.

        Returns:
            Its `mean`, its `sd`, and its `values` by the name of the fold or run.

        Raises:
            InputError: Neither `fold` nor `run` was given, or the data cannot give the metric.

        Example:
            >>> import hantei
            >>> ev = hantei.evaluate([0, 1, 0, 1], [0, 1, 1, 1], fold=[1, 1, 2, 2])
            >>> ev.spread("accuracy").values
            {'1': 1.0, '2': 0.5}
        """
        return self._analysis.spread(self._analysis.metric(name))

    def reliability(self) -> Reliability:
        """The observed proportion at each predicted probability, by isotonic regression.

        Returns:
            The curve. With several classes, that of each row's highest probability.

        Raises:
            InputError: The scores are not probabilities, or the task is multilabel.

        Example:
            >>> import hantei
            >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
            >>> ev.reliability().observed.tolist()
            [0.0, 0.5, 1.0]
        """
        curve = self._analysis.reliability()
        if self._analysis.summary.rankings[0].omitted:  # It is then good enough only to draw.
            raise InputError("needs-rows", metric="reliability")
        return curve

    def net_benefit(self, thresholds: ArrayLike = None) -> NetBenefit:
        """What acting on the probabilities is worth (Vickers and Elkin 2006).

        Args:
            thresholds: The probabilities from which a row would be treated, each from 0 to below 1.
                By default 0.01, 0.02 and so on to 0.99.

        Returns:
            The decision curve, beside those of treating all and treating none.

        Raises:
            InputError: The scores are not the probabilities of a positive class.

        Example:
            >>> import hantei
            >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.6, 0.4, 0.9])
            >>> ev.net_benefit([0.5]).model.tolist()
            [0.5]
        """
        return self._analysis.net_benefit(thresholds)

    def __getitem__(self, name: str) -> Estimate:
        return self._analysis.estimate(self._analysis.metric(name))

    def __contains__(self, name: str) -> bool:
        return self._analysis.has(name)

    def __iter__(self) -> Iterator[str]:
        return (metric.key for metric in self._analysis.listed)

    def __repr__(self) -> str:
        return f"<Evaluation: {self.task}, {self.rows:,} rows>"
