"""The result of `hantei.choose_threshold`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from hantei.analyses.constraints import Guarantee
from hantei.analyses.findings import Finding
from hantei.analyses.operating_points import OperatingPoint
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.arguments import VIEW
from hantei.docstrings import describe_arguments
from hantei.inputs.arrays import ArrayLike
from hantei.inputs.labels import Label
from hantei.presentation.export.backends import Backend, as_frame
from hantei.results.confusion import Confusion
from hantei.results.evaluation import Evaluation
from hantei.results.result import Result
from hantei.uncertainty.estimate import Estimate


class _AtOnePoint:
    """What is known of one operating point."""

    @property
    def _point(self) -> OperatingPoint:
        raise NotImplementedError

    @property
    def threshold(self) -> Any:
        """Scores at or beyond it are positive. Typed back, it gives the same counts.

        It is a float or, in a multilabel task, a dict of them by label.
        """
        return self._point.analysis.task.shown_threshold

    @property
    def review_from(self) -> float | None:
        """With `review=True`, scores from here up to the threshold go to a person."""
        return self._point.analysis.task.review_from

    @property
    def evaluation(self) -> Evaluation:
        """The predictions at this threshold, on the rows that it was chosen on."""
        return Evaluation(self._point.analysis)

    @property
    def confusion(self) -> Confusion | None:
        """The matrix on those rows. None for all the labels of a multilabel task."""
        return self.evaluation.confusion

    @property
    def metrics(self) -> dict[str, Estimate]:
        """The figures on those rows. With costs, they include "cost"."""
        return dict(self._point.estimates)

    @property
    def guarantees(self) -> tuple[Guarantee, ...]:
        """What holds on new rows: one for each condition that was kept. They hold together."""
        return self._point.guarantees

    @property
    def guarantee(self) -> Guarantee | None:
        """The first of `guarantees`, if there is one."""
        return next(iter(self.guarantees), None)

    @property
    def reason(self) -> str | None:
        """Why there is no guarantee, if there is none."""
        withheld = self._point.withheld
        return None if withheld is None else str(withheld)

    @property
    def cross_validated(self) -> float | None:
        """The optimised metric when each row is judged by a threshold chosen without its fold."""
        return self._point.cross_validated

    def __contains__(self, name: str) -> bool:
        return name in self._point.estimates or self._point.analysis.has(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._point.estimates)

    def _estimate(self, name: str) -> Estimate:
        objective, analysis = self._point.objective, self._point.analysis
        if objective is not None and objective.key == name:
            return self._point.estimates[name]
        return analysis.estimate(analysis.metric(name))


class Choice(_AtOnePoint):
    """One threshold with its figures. `choice[name]` is any metric of its predictions.

    Example:
        >>> import hantei
        >>> choice = hantei.choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9])["no-miss"]
        >>> choice.threshold, choice["fpr"].value
        (0.4, 0.5)
    """

    def __init__(self, point: OperatingPoint) -> None:
        self._own_point = point

    @property
    def _point(self) -> OperatingPoint:
        return self._own_point

    @property
    def name(self) -> str:
        """One of "no-miss", "no-false-alarm", "keep", "cost" and "budget", or the metric."""
        return self._point.name

    def __getitem__(self, name: str) -> Estimate:
        return self._estimate(name)

    def __repr__(self) -> str:
        return f"<Choice: {self.name} at {self.threshold}>"


class Thresholds(Result[ThresholdAnalysis], _AtOnePoint):
    """Where to set the threshold. `hantei.choose_threshold` returns this.

    With a goal there is one choice, and the result has its attributes: `result.threshold`, or
    `result["recall"]`. Without one there are four, and `result["f1"]` is the `Choice` of that name.

    Example:
        >>> import hantei
        >>> result = hantei.choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9])
        >>> [choice.name for choice in result.choices]
        ['no-miss', 'no-false-alarm', 'f1', 'youden']
    """

    @property
    def _point(self) -> OperatingPoint:
        return self._analysis.chosen

    @cached_property
    def choices(self) -> list[Choice]:
        """The one that meets the goal or, without a goal, the four usual operating points."""
        return list(map(Choice, self._analysis.points))

    @property
    def by_label(self) -> dict[Label, Choice]:
        """In a multilabel task, each label's own choice."""
        return {own.analysis.task.positive: Choice(own) for own in self._analysis.by_label}

    @property
    def findings(self) -> list[Finding]:
        """What to know about the data and the scores, at any threshold."""
        return list(self._analysis.findings)

    @describe_arguments(
        VIEW, cutoffs="By default those of the report's table, or else the usual ones."
    )
    def table(
        self, cutoffs: Sequence[float] | None = None, backend: Backend | None = None
    ) -> ArrayLike:
        """Cut-offs with their counts, figures and intervals.

        The usual ones are the chosen thresholds with every score or, of over 20 scores, those that
        reach 50, 70, 80, 90, 95 and 99% of recall and of specificity.

        Args:
            {arguments}

        Returns:
            A frame with a row for each, and columns such as "threshold", "fn" and "recall_low".

        Raises:
            InputError: A cut-off is not a number, or the task is multilabel.

        Example:
            >>> import hantei
            >>> result = hantei.choose_threshold([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9])
            >>> result.table([0.3, 0.5], backend="pyarrow")["recall"].to_pylist()
            [1.0, 0.5]
        """
        from hantei.presentation.export.frames import cutoff_table

        analysis = self._analysis
        if cutoffs is not None or not analysis.cutoffs:
            analysis = analysis.with_table(True if cutoffs is None else cutoffs)
        return as_frame(cutoff_table(analysis.cutoffs), backend)

    def __contains__(self, name: str) -> bool:
        return super().__contains__(name) if self._analysis.has_one_point else name in list(self)

    def __iter__(self) -> Iterator[str]:
        if self._analysis.has_one_point:
            return super().__iter__()
        return (choice.name for choice in self.choices)

    def __getitem__(self, name: str) -> Choice | Estimate:
        if not self._analysis.has_one_point:
            for choice in self.choices:
                if choice.name == name:
                    return choice
        return self._estimate(name)

    def __repr__(self) -> str:
        return f"<Thresholds: {', '.join(f'{c.name} at {c.threshold}' for c in self.choices)}>"
