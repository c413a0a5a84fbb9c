"""The baseline and one candidate: on the rows that they share, or each on its own."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hantei.analyses.listing import needs_for
from hantei.analyses.spread import by_resample
from hantei.counts.summarize import Needs, summarize
from hantei.counts.summary import Summary
from hantei.formulas.metric import Metric
from hantei.inputs.groups import SliceColumn
from hantei.inputs.resampling import Resampling
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation, Settings
from hantei.language import Message
from hantei.uncertainty.estimate import Difference, TestResult
from hantei.uncertainty.paired import as_difference, differences
from hantei.uncertainty.resampled import corrected_t, over_runs


class SlicedPair(NamedTuple):
    """Both models' rows in the groups of one column. Paired models have the same groups."""

    old_column: SliceColumn
    old: Rows
    new_column: SliceColumn
    new: Rows


@dataclass(frozen=True)
class Pair:
    #: Both keep their rows.
    old: Summary
    new: Summary
    settings: Settings
    is_paired: bool = True
    resampling: Resampling | None = None
    slicings: Sequence[SlicedPair] = field(default=(), repr=False)

    def differences(self, metrics: Sequence[Metric], estimation: Estimation) -> list[Difference]:
        """Over folds or runs, each is the difference between the two means."""
        if self.resampling is None:
            return differences(metrics, self.old, self.new, estimation, is_paired=self.is_paired)
        is_of_folds = self.resampling.kind == "fold"
        of_rows = estimation._replace(intervals="none") if is_of_folds else estimation
        pooled = differences(metrics, self.old, self.new, of_rows)
        return [
            self._over_resamples(metric, own, self.resampling, estimation)
            for metric, own in zip(metrics, pooled, strict=True)
        ]

    def _over_resamples(
        self, metric: Metric, pooled: Difference, resampling: Resampling, estimation: Estimation
    ) -> Difference:
        prevalence, confidence = estimation.prevalence, estimation.confidence
        old, new = (
            by_resample(metric, own, resampling, prevalence) for own in (self.old, self.new)
        )
        with np.errstate(invalid="ignore"):
            gap = float(np.mean(new - old))
        test = TestResult()
        if not math.isfinite(gap):
            return Difference(math.nan, _reason=Message(f"reason.undefined-in-a-{resampling.kind}"))
        if resampling.kind == "fold" and estimation.intervals != "none":
            test = corrected_t(new - old, resampling.test_to_training, confidence)
        elif pooled.method is not None:
            of_rows = TestResult(pooled.low, pooled.high)
            test = over_runs(old, new, of_rows, self.old.size.item() / len(old), confidence)
        return as_difference(metric, gap, test, prevalence)

    def of_class(self, position: int) -> "Pair":
        """With that class against the rest."""
        old, new = (own.require_rows().one_vs_rest(position) for own in (self.old, self.new))
        return self._of_rows(old, new, replace(self.settings, metrics=(), only=None))

    def groups(self, sliced: SlicedPair) -> Iterator[tuple[str | None, "Pair"]]:
        """Each group that both models have, by its value."""
        both = self._of_rows(sliced.old, sliced.new, self.settings)
        in_new = {value: at for at, value in enumerate(sliced.new_column.groups)}
        for at, value in enumerate(sliced.old_column.groups):
            is_judged = not sliced.old_column.is_kinds or both.old.support[at, 1]
            if value in in_new and is_judged:
                yield (
                    value,
                    replace(both, old=both.old.group(at), new=both.new.group(in_new[value])),
                )

    def _of_rows(self, old: Rows, new: Rows, settings: Settings) -> "Pair":
        settings = replace(settings, prevalence=None, calibration=False)
        before, after = (with_rows(rows, settings) for rows in (old, new))
        return replace(self, old=before, new=after, settings=settings, slicings=())


def with_rows(rows: Rows, settings: Settings) -> Summary:
    """A summary that keeps its rows."""
    needs = Needs(predictions=True) if rows.score is None else needs_for(rows.task, settings)
    return summarize(rows, needs | Needs(rows=True))
