"""What every metric carries, and the table of them all."""

import enum
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Concatenate, NamedTuple, ParamSpec, Self, TypeAlias, TypeVar

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.ratio import Ratio
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.task import Average, Task
from hantei.language import Message

P = ParamSpec("P")
#: What it takes and returns depends on the kind of metric.
Formula: TypeAlias = Callable[..., Any]
F = TypeVar("F", bound=Formula)

UNBOUNDED = (0.0, math.inf)


class IntervalMethod(enum.Enum):
    """The families of intervals. docs/methods.md describes each, and what `classic` makes of it."""

    NONE = enum.auto()
    #: Limits for so many rows out of so many.
    BINOMIAL = enum.auto()
    #: Draws on the cells of the matrix.
    CELL_DRAWS = enum.auto()
    #: Limits for a mean over rows.
    MEAN = enum.auto()
    #: Limits from the variance of the placements, or from that of the influence function.
    DELONG = enum.auto()
    INFLUENCE = enum.auto()
    #: Draws on an outline of the ranking.
    RANKING_DRAWS = enum.auto()
    #: The same for a maximum over the curve, whose noise the plain bootstrap would take for real.
    SIMULTANEOUS_BAND = enum.auto()
    #: The standard error of a fitted model.
    WALD = enum.auto()


class PairedTest(enum.Enum):
    """The tests of a difference between two models on the same rows."""

    NONE = enum.auto()
    #: Exact, on the rows that change. Where rows are not alike, `CELL_DRAWS` stands in.
    MCNEMAR = enum.auto()
    CELL_DRAWS = enum.auto()
    #: The infinitesimal jackknife, which for AUC is DeLong's test.
    JACKKNIFE = enum.auto()
    BOOTSTRAP = enum.auto()


class Parameter(NamedTuple):
    """A number that a metric's key carries, as in `f2` or `recall_at_specificity_0.9`."""

    #: It lies above 0 and below this.
    limit: float = 1
    key: str = "{name}_{value}"
    is_whole: bool = False
    #: Whether it is a share below 1, and a number of rows from there on.
    is_rows_or_share: bool = False


@dataclass(frozen=True)
class BoundFormula:
    """A formula with its parameters. Unlike a `partial`, it equals another of the same."""

    formula: Formula
    parameters: tuple[float, ...]

    def __call__(self, *counted: object) -> Values:
        return self.formula(*counted, *self.parameters)


@dataclass(frozen=True, eq=False)
class Metric(ABC):
    """A formula with all that other code needs to know of it, so that none tests its name."""

    formula: Formula
    #: The function's name, under which the catalogues have its name in each language.
    name: str = ""
    #: What results call it. It may add a parameter or an average: `f2_macro` is an `fbeta`.
    key: str = ""
    aliases: tuple[str, ...] = ()
    #: 1 where higher is better, -1 where lower is, and 0 where neither is.
    direction: int = 1
    bounds: tuple[float, float] = (0.0, 1.0)
    #: Whether it is shown as a percentage.
    is_rate: bool = True
    #: Whether its value moves with the share of positives.
    uses_prevalence: bool = True
    #: For a mean over rows: whether each row scores 0 or 1, which makes the mean a proportion.
    is_all_or_nothing: bool = False
    interval: IntervalMethod = IntervalMethod.NONE
    test: PairedTest = PairedTest.BOOTSTRAP
    takes: Parameter | None = None
    #: The fields that differ in a kind of task.
    variants: Mapping[type[Task], Mapping[str, Any]] = field(default_factory=dict)

    # Looking a key up fills in these.
    parameter: float | None = None
    average: Average | None = None
    #: The end of the key that names the average, if the key has one.
    suffix: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", self.name or self.formula.__name__)
        object.__setattr__(self, "key", self.key or self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Metric) and (self.key, self.formula) == (other.key, other.formula)

    def __hash__(self) -> int:
        return hash(self.key)

    @property
    def counts_rows(self) -> bool:
        """Whether its parameter is a number of rows."""
        return bool(self.takes and self.takes.is_rows_or_share and (self.parameter or 0) >= 1)

    @property
    def is_one_auc(self) -> bool:
        """Whether it is a single ROC area, for which DeLong's variance holds."""
        return self.interval is IntervalMethod.DELONG and not self.average

    def with_parameter(self, value: float) -> Self:
        digits = np.format_float_positional(value, trim="-")
        key = (self.takes or Parameter()).key.format(name=self.name, value=digits)
        return replace(self, key=key, formula=BoundFormula(self.formula, (value,)), parameter=value)

    def averaged(self, average: Average, suffix: str) -> Self:
        return replace(self, key=f"{self.key}_{suffix}", average=average, suffix=suffix)

    def for_task(self, kind: type[Task], suffix: str | None) -> Self:
        """What the metric is in a kind of task, with the average that `suffix` names."""
        if suffix is not None:
            raise self.no_such_average(suffix)
        return replace(self, **self.variants.get(kind, {}))

    def no_such_average(self, suffix: str) -> InputError:
        return InputError("no-such-average", metric=f"{self.key}_{suffix}", plain=self.key)

    @property
    @abstractmethod
    def needs(self) -> Needs:
        """What a summary must hold for it."""

    @abstractmethod
    def lacks(self, summary: Summary) -> str | None:
        """The code of the error that says why a summary cannot give it, if it cannot."""

    @abstractmethod
    def ratio(self, summary: Summary, prevalence: float | None = None) -> Ratio:
        """Its value, or one for each group."""

    @abstractmethod
    def why_not_finite(self, summary: Summary, value: float, prevalence: float | None) -> Message:
        """For a summary without a group axis."""

    def class_ratio(self, summary: Summary) -> Ratio:
        """Its value for each class against the rest, along the last axis."""
        raise InputError("needs-binary", metric=self.key)

    def influence(self, summary: Summary) -> Array:
        """Its derivative by each row's mass. This is that of a mean over rows."""
        rows = summary.require_rows()
        values, mass = self.row_values(rows), rows.design.mass
        total = len(rows) if mass is None else mass.sum()
        influence: Array = values - rows.design.weighted(values).sum() / total
        influence /= total
        return influence

    def row_values(self, rows: Rows) -> Array:
        """For a metric that is a mean over rows, what it is a mean of."""
        raise TypeError(f"{self.key} is not a mean over rows.")

    def adjusted_prevalence(self, prevalence: float | None) -> float | None:
        """The prevalence to which it is adjusted when one is asked for, if it is."""
        return None

    def interval_for(self, task: Task, prevalence: float | None) -> IntervalMethod:
        return self.interval

    def test_for(self, summary: Summary, prevalence: float | None) -> PairedTest:
        return self.test


METRICS: dict[str, Metric] = {}


def registrar(kind: Callable[Concatenate[Formula, P], Metric]) -> Callable[P, Callable[[F], F]]:
    """A decorator that enters a formula in the table as a metric of this kind."""

    def with_traits(*args: P.args, **traits: P.kwargs) -> Callable[[F], F]:
        def enter(formula: F) -> F:
            entry = kind(formula, *args, **traits)
            METRICS[entry.name] = entry
            return formula

        return enter

    return with_traits
