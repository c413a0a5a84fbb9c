"""The thresholds worth considering, and the search among them."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.blocks import ScoreTable
from hantei.counts.cells import Counts
from hantei.counts.ranking import Ranking
from hantei.formulas.label_metric import LabelMetric
from hantei.inputs.arrays import Array
from hantei.inputs.thresholds import as_written, mirrored
from hantei.parallel import each_span

_TIE = 1e-14


class Objective(NamedTuple):
    """A metric to make as good as possible."""

    metric: LabelMetric
    prevalence: float | None

    def value(self, counts: Counts) -> Values:
        return self.metric.of_positive(counts, self.prevalence).value

    def best(self, counts: Counts, allowed: Array | None = None) -> int | None:
        """Of candidates that tie, the one with the fewest misses, then the fewest false alarms."""
        values = each_span(lambda span: self.value(counts.pick(span)), len(counts.tp))
        gains = np.concatenate(values)
        gains *= self.metric.direction
        if allowed is not None:
            gains[~allowed] = np.nan
        best = np.fmax.reduce(gains)
        if np.isnan(best):
            return None
        tied = np.flatnonzero(gains >= (best - _TIE * abs(best) if np.isfinite(best) else best))
        return int(tied[counts.tp[tied].argmax()])


@dataclass(frozen=True)
class ThresholdCandidates:
    """Thresholds from "call nothing positive" down, with the mass that each adds to the calls.

    Lowering a threshold past negatives alone makes no metric better, so only scores that hold
    positives are candidates. The last entry of `pos` and `neg` is what lies below them all.
    """

    ranking: Ranking
    #: In the blocks' orientation. The first candidate lies just beyond the score that it has.
    scores: Array
    pos: Array
    neg: Array

    @classmethod
    def of(
        cls, ranking: Ranking, table: ScoreTable, also: Array | None = None
    ) -> "ThresholdCandidates":
        """`also` are positions in the ranking's `table` that must be candidates too."""
        is_candidate = table.pos > 0
        is_candidate[0] = True  # In case no metric is defined at the others.
        if also is not None:
            is_candidate[also] = True
        at = is_candidate.nonzero()[0]
        neg = np.add.reduceat(np.append(table.neg, 0), np.append(0, at + 1))
        scores = table.scores[np.append(0, at)]
        return cls(ranking, scores, np.pad(table.pos[at], 1), np.append(0, neg))

    def counts(self) -> Counts:
        """The four cells at each candidate."""
        return cumulative_cells(self.pos, self.neg)

    def threshold(self, candidate: int) -> float:
        """The candidate as a number to type. NaN if no number lies beyond the highest score."""
        (score,) = self.ranking.as_given(self.scores[candidate : candidate + 1])
        if candidate:
            return as_written(score)
        sign = -1 if self.ranking.lower_is_positive else 1
        if score.dtype.kind != "f":
            return int(score) + sign
        if not np.isfinite(score):
            return math.nan if score * sign > 0 else 0.0
        # One step in its last written digit, or else the least that its type allows.
        written = Decimal(str(score))
        step = Decimal(sign).scaleb(min(int(written.as_tuple().exponent), 0))
        with np.errstate(over="ignore"):
            beyond = score.dtype.type(written + step)
            if beyond == score:
                beyond = np.nextafter(score, score.dtype.type(sign * math.inf))
        return as_written(beyond)

    def first_calling(self, scores: Array) -> Array:
        """The first candidate at which each score is called positive."""
        oriented = mirrored(scores) if self.ranking.lower_is_positive else scores
        rising = self.scores[:0:-1].copy()
        below = each_span(
            lambda span: rising.searchsorted(oriented[span], side="right"), len(scores), cost=20
        )
        return len(self.scores) - np.concatenate(below)


def cumulative_cells(pos: Array, neg: Array) -> Counts:
    """The four cells at each candidate, from the mass that each adds."""
    tp, fp = (mass.cumsum().astype(float, copy=False) for mass in (pos, neg))
    return Counts(tp=tp[:-1], fp=fp[:-1], fn=tp[-1] - tp[:-1], tn=fp[-1] - fp[:-1])
