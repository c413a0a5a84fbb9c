"""Whether each row's class is among those that it scores highest."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.label import accuracy
from hantei.formulas.losses import LossMetric
from hantei.formulas.metric import METRICS, Parameter, registrar
from hantei.formulas.ratio import Proportion, Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.inference import MOST_CLASSES
from hantei.inputs.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class TopKMetric(LossMetric):
    direction: int = 1
    is_rate: bool = True
    is_all_or_nothing: bool = True
    needs_probabilities: bool = False

    def for_task(self, kind: type[Task], suffix: str | None) -> Self:
        if kind.has_positive and self.parameter == 1:
            return cast("Self", replace(METRICS[accuracy.__name__], key=self.key))
        if kind.has_positive or not kind.is_single_label:
            raise InputError("needs-many-classes", metric=self.key)
        return super().for_task(kind, suffix)

    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        moments = self.moments(summary)
        return Proportion(moments.sum_wx, moments.sum_w)


@registrar(TopKMetric)(
    aliases=("top", "top_acc"),
    takes=Parameter(limit=MOST_CLASSES, key="top{value}_accuracy", is_whole=True),
)
def top_accuracy(truth: Array, score: Array, k: float) -> Array:
    """Whether fewer than `k` classes come before a row's own. Of equal scores the first does."""
    own = score[np.arange(len(truth)), truth][:, None]
    is_hit: Array = _count_in_rows(score > own) < k
    near = np.flatnonzero(is_hit)
    is_reached = score[near] >= own[near] if 2 * len(near) < len(own) else (score >= own)[near]
    # Only a tie across the k-th place makes the order of the classes matter.
    if len(tied := near[_count_in_rows(is_reached) > k]):
        is_earlier = np.arange(score.shape[1]) < truth[tied, None]
        is_before = np.where(is_earlier, score[tied] >= own[tied], score[tied] > own[tied])
        is_hit[tied] = _count_in_rows(is_before) < k
    return is_hit


def _count_in_rows(mask: Array) -> Array:
    """Packing the bits first is several times quicker than NumPy's own count along an axis."""
    bits = np.bitwise_count(np.packbits(mask, axis=1))
    counts: Array = np.einsum("ij->i", bits, dtype=np.uint32)
    return counts
