"""A figure with its interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import NamedTuple, Self

import numpy as np

from hantei.arithmetic import Values
from hantei.inputs.arrays import Array
from hantei.language import Message


@dataclass(frozen=True, slots=True, eq=False)
class Estimate(float):
    """A metric's value and its interval. It is a `float` of that value.

    Attributes:
        value: NaN where it is undefined.
        low: The lower end of the interval, or NaN where there is none.
        high: Its upper end.
        method: How the interval was found, such as "clopper-pearson".
        fraction: For a rate, the "60 of 70" behind it.
        prevalence: The share of positives to which the value is adjusted, if it is.
        optimistic: Whether its threshold was chosen on the same rows, which flatters the value and
            the interval.

    Example:
        >>> import hantei
        >>> recall = hantei.evaluate([1, 1, 1, 1, 0], [1, 1, 1, 0, 0])["recall"]
        >>> recall.value, recall.fraction, round(recall.low, 3)
        (0.75, (3, 4), 0.194)
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    fraction: tuple[float, float] | None = None
    prevalence: float | None = None
    _reason: Message | None = field(default=None, compare=False)
    optimistic: bool = False

    def __new__(cls, value: float, *_: object, **__: object) -> Self:
        return float.__new__(cls, value)

    @property
    def reason(self) -> str | None:
        """Why the value is undefined or infinite, if it is."""
        return None if self._reason is None else str(self._reason)

    def __eq__(self, other: object) -> bool:
        """Two estimates are equal if their intervals are too."""
        if not isinstance(other, Estimate):
            return float.__eq__(self, other)
        compared = [entry.name for entry in fields(self) if entry.compare]
        return type(other) is type(self) and (
            [getattr(self, name) for name in compared]
            == [getattr(other, name) for name in compared]
        )

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = float.__hash__

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        parts = [f"{self.value:.6g}"]
        if self.method:
            parts.append(f"low={self.low:.6g}, high={self.high:.6g}, method={self.method!r}")
        if self.optimistic:
            parts.append("optimistic=True")
        if self._reason:
            parts.append(f"reason={self.reason!r}")
        return f"{type(self).__name__}({', '.join(parts)})"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Difference(Estimate):
    """A candidate's figure less the baseline's. The interval is not corrected for other tests.

    Attributes:
        p_value: Two-sided, of there being no difference. NaN where it is not tested.
        p_holm: That p-value corrected for the number of candidates, by Holm's method.
    """

    p_value: float = math.nan
    p_holm: float = math.nan


class Interval(NamedTuple):
    """Each field may be an array, with an entry for each class or group."""

    low: Values = math.nan
    high: Values = math.nan
    method: str | Array | None = None

    @classmethod
    def stacked(cls, intervals: Sequence["Interval"]) -> "Interval":
        """From one of a single figure for each group."""
        lows, highs, methods = (
            [np.asarray(v).item() for v in by_group] for by_group in zip(*intervals, strict=True)
        )
        return cls(np.array(lows), np.array(highs), np.array(methods, object))


class TestResult(NamedTuple):
    """The interval of a difference, and the test of its being 0."""

    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    p_value: float = math.nan
