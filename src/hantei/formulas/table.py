"""The table of metrics, and what a formula returns."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(slots=True)
class Ratio:
    """A numerator and a denominator. 0/0 is NaN, never 0."""

    part: Any
    of: Any

    @property
    def value(self) -> Any:
        if isinstance(self.of, (int, float)) and self.of:
            return self.part / self.of
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.divide(self.part, self.of)


class Proportion(Ratio):
    """So many rows out of so many, which gives it an exact interval and a "60 of 70"."""

    __slots__ = ()


class Shortfall(Ratio):
    """One minus a share, for a metric that is cheaper and more exact to count by its faults."""

    __slots__ = ()

    @property
    def value(self) -> Any:
        return Ratio(abs(self.of - self.part), self.of).value


#: What a formula takes: the four counts, the steps of the score table, each row's probability,
#: or the whole score table.
Reads = Literal["counts", "steps", "rows", "table"]


@dataclass(frozen=True)
class Metric:
    """One entry of the table. Its names in each language are in the catalogues under `name`."""

    key: str
    #: The function's name. A key may add a parameter or an average: `f2_macro` is an `fbeta`.
    name: str
    formula: Callable[..., Any]
    reads: Reads = "counts"
    #: The formula as a textbook writes it, for explanations. A test holds it to `formula`.
    written: str = ""
    aliases: tuple[str, ...] = ()
    #: 1 where higher is better, -1 where lower is, and 0 where neither is.
    direction: int = 1
    bounds: tuple[float, float] = (0.0, 1.0)
    #: Shown as a percentage.
    rate: bool = True
    #: Whether its value moves with the share of positives.
    uses_prevalence: bool = True
    #: Whether the formula also serves a whole matrix of N classes.
    whole_matrix: bool = False
    #: A proportion and the rising function that turns it into this metric, for exact intervals.
    via: tuple[Callable[..., Proportion], Callable[[Any], Any]] | None = None
    #: Whether a report has it without being asked.
    listed: bool = True
    takes_parameter: bool = False
    parameter: Any = None
    #: How the values of the classes become one.
    average: str | None = None

    def bounds_in(self, mode: str) -> tuple[float, float]:
        """Summed over the classes, the Brier score runs to 2."""
        return (0.0, 2.0) if (self.name, mode) == ("brier", "classes") else self.bounds

    def __call__(self, *counted: Any) -> Any:
        if self.parameter is None:
            return self.formula(*counted)
        return self.formula(*counted, self.parameter)


METRICS: dict[str, Metric] = {}
UNBOUNDED = (0.0, math.inf)


def metric(**traits: Any) -> Callable[[F], F]:
    """Enter a formula in the table under its own name."""

    def enter(formula: F) -> F:
        name = formula.__name__
        if traits.get("takes_parameter"):
            traits["listed"] = False
        METRICS[name] = Metric(name, name, formula, **traits)
        return formula

    return enter
