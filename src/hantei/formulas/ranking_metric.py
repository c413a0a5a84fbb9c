"""The kind of metric whose formula takes the cumulative counts of a block of the ranking."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, cast

import numpy as np

from hantei.arithmetic import weighted_mean
from hantei.counts.blocks import Block, ClassMass
from hantei.counts.pooling import pooled_labels
from hantei.counts.ranking import BlockStatistic, Ranking
from hantei.counts.row_order import RowOrder, TableInfluence, row_order
from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.averages import OVER_CLASSES, averaging_weights, undefined_classes
from hantei.formulas.metric import METRICS, Formula, IntervalMethod, Metric, registrar
from hantei.formulas.ratio import Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.task import Average, Task
from hantei.inputs.thresholds import mirrored
from hantei.language import Message

#: How the numerators that a formula gives for the blocks become that of the whole ranking.
Combine: TypeAlias = Callable[[Iterable[float]], float]

_AVERAGES: dict[str | None, Average] = {
    None: "macro",
    "macro": "macro",
    "ovr": "macro",
    "weighted": "weighted",
    "ovr_weighted": "weighted",
    "ovo": "ovo",
    "micro": "micro",
}
_ONE_VS_SUFFIXES = {"macro": "ovr", "weighted": "ovr_weighted", "ovo": "ovo"}


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingMetric(Metric):
    #: It has no default, since a wrong one would show only on rankings of several blocks.
    combine: Combine
    interval: IntervalMethod = IntervalMethod.RANKING_DRAWS
    #: What it is a mean over, if it is one. Pairs are of a positive and a negative.
    mean_over: Literal["pairs", "positives"] | None = None
    #: Only a metric that has one can be averaged over classes.
    table_influence: TableInfluence | None = None

    def for_task(self, kind: type[Task], suffix: str | None) -> Self:
        is_pairwise = self.mean_over == "pairs"
        if kind.has_positive:
            # Of two classes, these averages of a mean over pairs are that mean itself.
            is_itself = is_pairwise and suffix in ("ovr", "ovo", "macro")
            return super().for_task(kind, None if is_itself else suffix)
        if self.table_influence is None:
            raise InputError("needs-binary", metric=self.key)
        average = _AVERAGES.get(suffix)
        is_one_vs = is_pairwise and kind.is_single_label
        is_unfit = (
            not is_one_vs if average == "ovo" else average == "micro" and kind.is_single_label
        )
        if average is None or is_unfit:
            raise self.no_such_average(str(suffix))
        return self.averaged(average, _ONE_VS_SUFFIXES[average] if is_one_vs else average)

    @property
    def needs(self) -> Needs:
        return Needs(score_matrix=True) if self.average == "ovo" else Needs(rankings=True)

    def lacks(self, summary: Summary) -> str | None:
        if not summary.rankings:
            return "needs-scores"
        if self.counts_rows and (summary.design.is_weighted or summary.design.resample is not None):
            return "rows-of-weights"
        ranking = summary.rankings[0]
        if self.average == "micro" and ranking.is_partial:
            return "needs-rows"
        return (
            "needs-naming" if ranking.is_partial and self.formula not in ranking.results else None
        )

    def rankings(self, summary: Summary, *also: BlockStatistic[object]) -> Sequence[Ranking]:
        """Those that it reads, swept once for its formula and `also` for other statistics."""
        sweep = summary.balanced_rankings if self.average == "ovo" else summary.swept_rankings
        return sweep([self.formula, *also])

    def of_ranking(self, ranking: Ranking) -> float:
        return self._combined(ranking.by_block(self.formula))

    def of_ranking_once(self, ranking: Ranking) -> float:
        """The same where the ranking serves nothing else, so that no result is kept."""

        def of_block(block: Block, above: ClassMass) -> Ratio:
            ratio: Ratio = self.formula(block.cumulative(above), ranking.total)
            return ratio

        return self._combined(ranking.sweep(of_block))

    def _combined(self, parts: Sequence[Ratio]) -> float:
        first = parts[0]
        if not first.of:
            return math.nan
        part = float(first.part) if len(parts) == 1 else self.combine(ratio.part for ratio in parts)
        # A sum of rounded shares can pass its bound by a hair.
        return min(float(type(first)(part, first.of).value), self.bounds[1])

    def class_ratio(self, summary: Summary) -> Ratio:
        values = np.array(list(map(self.of_ranking, self.rankings(summary))))
        return Ratio(values.reshape(*summary.shape, -1), 1)

    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        if self.average == "micro":
            pooled = [
                self.of_ranking(pooled_labels(group).rankings[0]) for group in summary.groups()
            ]
            return Ratio(np.reshape(pooled, summary.shape), 1)
        values = self.class_ratio(summary).value
        if self.average is None:
            return Ratio(values[..., 0], 1)
        return Ratio(weighted_mean(values, averaging_weights(summary.support, self.average)), 1)

    @property
    def _influence_formula(self) -> TableInfluence:
        if self.table_influence is None:
            raise TypeError(f"{self.key} has no influence function.")
        return self.table_influence

    def derivatives(self, pos: Array, neg: Array) -> tuple[Array, Array]:
        """By the positive and by the negative mass at each score of a whole table."""
        found = self._influence_formula(pos, neg, ClassMass(), ClassMass(pos.sum(), neg.sum()))
        return found.by_pos + found.on_all[0], found.by_neg + found.on_all[1]

    def column_influence(self, summary: Summary, column: int) -> Array:
        """The derivative of one column's figure by each row's mass."""
        mass = summary.require_rows().design.mass
        return row_order(summary, column).influence(self._influence_formula, mass)

    def influence(self, summary: Summary) -> Array:
        rows, support = summary.require_rows(), summary.support
        if self.average is None:
            return self.column_influence(summary, 0)
        if self.average == "micro":
            scores, mass = rows.require_score().ravel(), rows.design.mass
            calls = RowOrder(
                mirrored(scores) if rows.task.lower_is_positive else scores, rows.truth.ravel()
            )
            by_call = calls.influence(
                self._influence_formula, None if mass is None else mass.repeat(len(support))
            )
            return np.asarray(by_call.reshape(len(rows), -1).sum(axis=1))
        design = (rows.with_equal_classes(support) if self.average == "ovo" else rows).design
        shares = averaging_weights(support, self.average)
        total = np.zeros(len(rows))
        for column, share in enumerate(shares / shares.sum()):
            if share:
                total += share * row_order(summary, column).influence(
                    self._influence_formula, design.mass
                )
        if self.average == "ovo":
            # A class's total weight is fixed, so a row can only gain at the cost of its own class.
            means = np.bincount(rows.truth, design.weighted(total), len(support))
            total = (total - means[rows.truth]) / support[rows.truth]
        return total

    def why_not_finite(self, summary: Summary, value: float, prevalence: float | None) -> Message:
        if self.average in OVER_CLASSES and summary.support.any():
            values = self.class_ratio(summary).value
            labels = undefined_classes(values, summary.support, summary.task.labels)
            return Message("reason.some-classes", labels=labels)
        return Message(
            "reason.no-positives" if self.mean_over == "positives" else "reason.one-class"
        )


ranking_metric = registrar(RankingMetric)


def entry_of(formula: Formula) -> RankingMetric:
    """The table's entry for a function that `ranking_metric` decorates."""
    return cast("RankingMetric", METRICS[formula.__name__])
