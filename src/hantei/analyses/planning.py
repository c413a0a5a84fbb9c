"""How many rows to collect, before there are any."""

import math
from typing import Literal, NamedTuple

from hantei.analyses.conditions import Condition, parse_condition
from hantei.errors import InputError
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.inputs.settings import Settings, is_number
from hantei.uncertainty.guarantees import rows_needed
from hantei.uncertainty.sample_size import MOST_ROWS, design_proof, rows_for_auc, rows_for_rate

Unit = Literal["positives", "negatives", "called-positive", "called-negative", "rows"]

_UNITS: dict[frozenset[str], Unit] = {
    frozenset({"tp", "fn"}): "positives",
    frozenset({"tn", "fp"}): "negatives",
    frozenset({"tp", "fp"}): "called-positive",
    frozenset({"tn", "fn"}): "called-negative",
    frozenset({"tp", "fp", "fn", "tn"}): "rows",
}


class SamplePlan(NamedTuple):
    metric: Metric
    settings: Settings
    #: How many rows of this kind.
    needed: int
    unit: Unit
    expect: float | None
    #: For a proof.
    condition: Condition | None = None
    allowed: int | None = None
    power: float | None = None
    #: For an interval.
    width: float | None = None

    @property
    def total(self) -> int | None:
        """The rows of a random sample that would hold those needed, on average."""
        prevalence = self.settings.prevalence
        if self.unit == "rows":
            return self.needed
        if prevalence is None or self.unit not in ("positives", "negatives"):
            return None
        share = prevalence if self.unit == "positives" else 1 - prevalence
        return math.ceil(round(self.needed / share, 6))


def check_prevalence(settings: Settings) -> None:
    if settings.prevalence is not None and settings.prevalence < 1 / MOST_ROWS:
        raise InputError("plan-too-large", most=MOST_ROWS)


def plan_proof(keep: str, expect: float | None, power: float, settings: Settings) -> SamplePlan:
    condition = parse_condition(keep)
    metric = find_metric(condition.metric)
    condition.check_scale(metric)
    is_plain = not (condition.diff or condition.gap) and condition.end == "value"
    if (unit := _unit_of(metric)) is None or not is_plain:
        raise InputError("plan-rate", condition=condition.text)
    if condition.is_floor != (metric.direction > 0):
        sign = "<=" if condition.is_floor else ">="
        raise InputError("plan-direction", condition=condition.text, sign=sign)
    if not (is_number(power) and 0 < power < 1):
        raise InputError("power", value=power)
    if settings.confidence <= 0.5:
        raise InputError("proof-confidence", value=settings.confidence)

    def as_rate_of_right(share: float) -> float:
        return share if condition.is_floor else 1 - share

    if not 0 < (rate := as_rate_of_right(condition.bound)) < 1:
        raise InputError("plan-extreme", condition=condition.text)
    if (fewest := rows_needed(rate, settings.confidence)) > MOST_ROWS:
        raise InputError("plan-too-large", most=MOST_ROWS)
    if expect is None:
        return SamplePlan(metric, settings, fewest, unit, None, condition, allowed=0)
    if (expected := as_rate_of_right(_share(expect))) <= rate:
        raise InputError("plan-hopeless", condition=condition.text, expect=expect)
    rows, allowed, reached = design_proof(rate, expected, settings.confidence, power)
    return SamplePlan(metric, settings, rows, unit, expect, condition, allowed, reached)


def plan_width(name: str, expect: float, width: float, settings: Settings) -> SamplePlan:
    metric = find_metric(name)
    if not (is_number(width) and 0 < width < 1):
        raise InputError("width", value=width)
    if unit := _unit_of(metric):
        rows = rows_for_rate(_share(expect), width, settings.confidence)
    elif metric.interval is IntervalMethod.DELONG:
        prevalence = settings.prevalence or 0.5
        unit, rows = "rows", rows_for_auc(_share(expect), width, prevalence, settings.confidence)
    else:
        raise InputError("plan-metric", metric=metric.key)
    return SamplePlan(metric, settings, rows, unit, expect, width=width)


def _unit_of(metric: Metric) -> Unit | None:
    """What a rate is a share of. None for other metrics."""
    if isinstance(metric, LabelMetric) and metric.average is None:
        return _UNITS.get(metric.denominator)
    return None


def _share(expect: float) -> float:
    if not (is_number(expect) and 0 <= expect <= 1):
        raise InputError("expect", value=expect)
    return float(expect)
