"""Whether probabilities mean what they say. Each formula takes the whole score table."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hantei.arithmetic import dot
from hantei.counts.blocks import ScoreTable
from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary, memoized
from hantei.errors import InputError
from hantei.formulas.logistic import Fit, recalibrate
from hantei.formulas.losses import lacks_probabilities
from hantei.formulas.metric import Formula, IntervalMethod, Metric, PairedTest, registrar
from hantei.formulas.ratio import Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.task import MulticlassTask, Task
from hantei.inputs.thresholds import count_called
from hantei.language import Message
from hantei.parallel import each

ECE_BINS = 10
_ANY_NUMBER = (-math.inf, math.inf)


@dataclass(frozen=True, eq=False, kw_only=True)
class CalibrationMetric(Metric):
    """It is for a positive class, and for the kinds of task that it has a variant for."""

    is_rate: bool = False
    interval: IntervalMethod = IntervalMethod.WALD
    test: PairedTest = PairedTest.JACKKNIFE

    def for_task(self, kind: type[Task], suffix: str | None) -> Self:
        variant = super().for_task(kind, suffix)
        if not kind.has_positive and kind not in self.variants:
            raise InputError("needs-binary", metric=self.key)
        return variant

    @property
    def needs(self) -> Needs:
        return Needs(rankings=True, score_matrix=True)

    def lacks(self, summary: Summary) -> str | None:
        if code := lacks_probabilities(summary):
            return code
        return "needs-rows" if summary.rankings[0].is_partial else None

    def fits(self, summary: Summary) -> list[Fit]:
        """One for each group."""
        return _fits(summary, self.formula)

    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        return Ratio(np.reshape([fit.value for fit in self.fits(summary)], summary.shape), 1)

    def influence(self, summary: Summary) -> Array:
        (fit,) = self.fits(summary)
        scores, positive = summary.require_rows().score_column(0)
        return fit.influence(summary.task.as_given(scores), positive)

    def why_not_finite(self, summary: Summary, value: float, prevalence: float | None) -> Message:
        return Message("reason.no-fit")


@memoized
def _fits(summary: Summary, formula: Formula) -> list[Fit]:
    return list(map(formula, summary.forecasts))


calibration_metric = registrar(CalibrationMetric)


@calibration_metric(direction=0, bounds=_ANY_NUMBER)
def calibration_intercept(table: ScoreTable) -> Fit:
    """The shift in log odds that would make the probabilities right on average (Cox 1958)."""
    return recalibrate(table, fit_slope=False)


@calibration_metric(direction=0, bounds=_ANY_NUMBER)
def calibration_slope(table: ScoreTable) -> Fit:
    """The factor on log odds that fits best. Below 1, the probabilities are too extreme."""
    return recalibrate(table, fit_slope=True)


@calibration_metric(
    aliases=("expected_calibration_error",),
    direction=-1,
    # Its estimate is biased upward, so neither an interval nor a test around it would hold.
    interval=IntervalMethod.NONE,
    test=PairedTest.NONE,
    variants={MulticlassTask: {}},
)
def ece(table: ScoreTable) -> Fit:
    """Mean gap between probability and outcome, in ten bins [0, 0.1), ..., [0.9, 1]."""
    edges = np.arange(1, ECE_BINS) / ECE_BINS
    if table.scores.dtype.kind == "f":
        edges = edges.astype(table.scores.dtype)
    ends = [0, *(count_called(table.scores, edge) for edge in edges[::-1]), table.size]

    def sums(own: ScoreTable) -> tuple[float, float]:
        mass = own.pos + own.neg
        return abs(own.pos.sum() - dot(mass, own.scores)), mass.sum()

    gap, mass = np.sum(
        each(sums, list(map(table.part, map(slice, ends, ends[1:]))), table.size), axis=0
    )
    return Fit(float(gap / mass))
