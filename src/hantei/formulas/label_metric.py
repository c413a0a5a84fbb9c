"""The kind of metric whose formula takes the four counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from hantei.arithmetic import Values, weighted_mean
from hantei.counts.cells import Counts
from hantei.counts.moments import Moments
from hantei.counts.multilabel import count_indicators
from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.averages import OVER_CLASSES, averaging_weights, undefined_classes
from hantei.formulas.metric import IntervalMethod, Metric, PairedTest, registrar
from hantei.formulas.ratio import Proportion, Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.task import Average, Task
from hantei.language import Message

ProportionFormula: TypeAlias = Callable[[Counts], Proportion]

ONE_ROW_IN_EACH_CELL = Counts.of(np.eye(6))
_CELL_OF_TRUTH_AND_PRED = np.array([[3, 1, 5], [2, 0, 4]])
# Each cell is a power of two, so a sum of cells shows which they are.
_CELL_BITS = {"tp": 1, "fp": 2, "fn": 4, "tn": 8}
_WITH_AN_EMPTY_MARGIN = {
    "no-positives": Counts(tp=0.0, fp=1.0, fn=0.0, tn=1.0),
    "no-negatives": Counts(tp=1.0, fp=0.0, fn=1.0, tn=0.0),
    "none-called-positive": Counts(tp=0.0, fp=0.0, fn=1.0, tn=1.0),
    "none-called-negative": Counts(tp=1.0, fp=1.0, fn=0.0, tn=0.0),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class LabelMetric(Metric):
    interval: IntervalMethod = IntervalMethod.CELL_DRAWS
    test: PairedTest = PairedTest.CELL_DRAWS
    #: The formula as a textbook writes it, for explanations. A test holds it to `formula`. Its
    #: terms in UP and UN are shown only where rows may be undecided.
    written: str = ""
    #: Whether the formula also serves a whole matrix of N classes.
    whole_matrix: bool = False
    #: Whether it depends on which class is taken for which, beyond each class's four counts.
    reads_cells: bool = False
    #: A proportion and the rising function that turns it into this metric, for exact intervals.
    via: tuple[ProportionFormula, Callable[[Values], Values]] | None = None
    #: The averages that are accuracy under another name, where each row is of one class.
    equals_accuracy: tuple[Average, ...] = ()
    #: Whether reports set it beside what always answering the commonest class would score.
    has_majority_baseline: bool = False

    def __call__(self, counts: Counts) -> Ratio:
        ratio: Ratio = self.formula(counts)
        return ratio

    def for_task(self, kind: type[Task], suffix: str | None) -> Self:
        takes_matrix = self.whole_matrix and kind.is_single_label
        if suffix is None:
            if kind.has_positive or takes_matrix or kind in self.variants:
                return super().for_task(kind, None)
            raise InputError("needs-average", metric=self.key)
        for average in kind.label_averages:
            if average == suffix and not takes_matrix:
                return self.averaged(average, suffix)
        raise self.no_such_average(suffix)

    @property
    def needs(self) -> Needs:
        return Needs(predictions=True)

    def lacks(self, summary: Summary) -> str | None:
        if summary.predictions is None:
            return "needs-threshold"
        return "needs-order" if self.reads_cells and not summary.task.is_ordered else None

    def adjusted_prevalence(self, prevalence: float | None) -> float | None:
        return prevalence if self.uses_prevalence and self.average is None else None

    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        if self.average == "samples" and (counts := summary.multilabel):
            values, is_counted = self._of_rows(counts.by_pattern)
            total, rows = counts.total(values), counts.total(is_counted)
            return Proportion(total, rows) if self.is_all_or_nothing else Ratio(total, rows)
        return self.of_classes(summary.by_class, summary.task, prevalence)

    def of_classes(self, by_class: Counts, task: Task, prevalence: float | None) -> Ratio:
        """From each class's counts along the last axis. Leading axes are kept."""
        if self.average == "micro":
            return self(by_class.summed())
        if self.average is not None:
            values = self(by_class.one_vs_rest()).value
            return Ratio(
                weighted_mean(values, averaging_weights(by_class.positives, self.average)), 1
            )
        if task.has_positive:
            return self.of_positive(by_class.pick(1), prevalence)
        return self(by_class.on_scale(task.scale))

    def of_positive(self, counts: Counts, prevalence: float | None) -> Ratio:
        """From the positive class's counts. An adjusted value is no longer a share of rows."""
        if (adjusted := self.adjusted_prevalence(prevalence)) is None:
            return self(counts)
        ratio = self(counts.at_prevalence(adjusted))
        return Ratio(ratio.part, ratio.of)

    def class_ratio(self, summary: Summary) -> Ratio:
        return self(summary.by_class.one_vs_rest())

    def _of_rows(self, by_row: Counts) -> tuple[Array, Array]:
        """Each row's figure, and whether it counts. One that has no label may have no figure."""
        values = self(by_row).value
        is_counted = ~(np.isnan(values) & (by_row.positives == 0))
        return np.where(is_counted, values, 0), is_counted

    def row_values(self, rows: Rows) -> Array:
        """For a share of rows that the truth alone selects, whether each counts toward it."""
        task, pred = rows.task, rows.require_pred()
        if not task.is_single_label:
            return ~rows.is_wrong()
        is_hit: Array = self(ONE_ROW_IN_EACH_CELL).part > 0
        if task.has_positive:
            return np.asarray(is_hit[_CELL_OF_TRUTH_AND_PRED][rows.truth, pred])
        # The row is a positive of its own class, and is called so, another class or none.
        is_found, is_missed, is_undecided = is_hit[_CELL_OF_TRUTH_AND_PRED[1, [1, 0, 2]]]
        otherwise = np.where(pred == len(task.labels), is_undecided, is_missed)
        return np.asarray(np.where(pred == rows.truth, is_found, otherwise))

    def influence(self, summary: Summary) -> Array:
        rows = summary.require_rows()
        by_row = count_indicators(rows.truth, rows.require_pred(), by_row=True)
        values, is_counted = self._of_rows(by_row)
        total = rows.design.weighted(is_counted).sum()
        mean = rows.design.weighted(values).sum() / total
        return np.asarray(is_counted * (values - mean) / total)

    def moments(self, summary: Summary) -> Moments:
        """Of the rows' own figures, in a multilabel task."""
        if (counts := summary.multilabel) is None:
            raise self.no_such_average("samples")
        values, is_counted = self._of_rows(counts.by_pattern)
        return Moments.of(values, counts.mass * is_counted, counts.squares * is_counted)

    @cached_property
    def denominator(self) -> frozenset[str]:
        """The cells that it is a share of. None of them, unless it is a proportion."""
        ratio = self(Counts.of(map(float, _CELL_BITS.values())))
        if not isinstance(ratio, Proportion):
            return frozenset()
        return frozenset(cell for cell, bit in _CELL_BITS.items() if int(ratio.of) & bit)

    @property
    def true_class(self) -> int | None:
        """The class whose rows it is a share of, if there is one. 1 is the positive class."""
        if self.denominator == {"tp", "fn"}:
            return 1
        return 0 if self.denominator == {"tn", "fp"} else None

    @property
    def proportion(self) -> ProportionFormula | None:
        """The proportion that it is, or is a rising function of."""
        if self.via:
            return self.via[0]
        return self.formula if self.denominator else None

    def is_accuracy(self, task: Task) -> bool:
        is_of_all_rows = not task.has_undecided or self.true_class is not None
        return task.is_single_label and self.average in self.equals_accuracy and is_of_all_rows

    def interval_for(self, task: Task, prevalence: float | None) -> IntervalMethod:
        if self.average == "samples":
            return IntervalMethod.MEAN
        is_one_share = self.average is None or (
            self.average == "micro" and not task.is_single_label
        )
        is_share = self.proportion and is_one_share and not self.adjusted_prevalence(prevalence)
        return IntervalMethod.BINOMIAL if is_share or self.is_accuracy(task) else self.interval

    def test_for(self, summary: Summary, prevalence: float | None) -> PairedTest:
        if self.average == "samples":
            return PairedTest.JACKKNIFE
        if self.adjusted_prevalence(prevalence):
            return PairedTest.CELL_DRAWS
        counts_rows = summary.design.is_simple and self.average is None
        if self.test is PairedTest.MCNEMAR and not counts_rows:
            return PairedTest.CELL_DRAWS
        return self.test

    def why_not_finite(self, summary: Summary, value: float, prevalence: float | None) -> Message:
        if math.isinf(value):
            return Message("reason.no-errors")
        if self.average == "samples":
            return Message("reason.some-rows")
        if not np.any(summary.by_class.decided):
            return Message("reason.none-decided")
        if self.average in OVER_CLASSES and summary.support.any():
            values = self.class_ratio(summary).value
            labels = undefined_classes(values, summary.support, summary.task.labels)
            is_uncalled = self._empty_margin == "none-called-positive"
            key = "reason.never-predicted" if is_uncalled else "reason.some-classes"
            return Message(key, labels=labels)
        if self.adjusted_prevalence(prevalence) and not summary.support.all():
            return Message("reason.one-class")
        return Message(f"reason.{self._empty_margin}")

    @cached_property
    def _empty_margin(self) -> str:
        """Which empty part of the matrix leaves the formula undefined, found by trying each."""

        def is_undefined(counts: Counts) -> bool:
            return math.isnan(self(counts).value)

        causes = [cause for cause, counts in _WITH_AN_EMPTY_MARGIN.items() if is_undefined(counts)]
        if len(causes) == 1:
            return causes[0]
        if not causes:
            only_hits = Counts(tp=1.0, fp=0.0, fn=0.0, tn=0.0)
            return "all-alike" if is_undefined(only_hits) else "nothing-positive"
        return "one-class" if causes == ["no-positives", "no-negatives"] else "one-class-or-answer"


metric = registrar(LabelMetric)
