"""What a threshold is to achieve."""

from collections.abc import Sequence
from typing import NamedTuple

from hantei.analyses.conditions import Condition, parse_condition
from hantei.errors import InputError
from hantei.formulas.label import expected_cost
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_label_metric
from hantei.formulas.metric import UNBOUNDED, BoundFormula
from hantei.inputs.settings import is_number


class Constraint(NamedTuple):
    condition: Condition
    metric: LabelMetric

    @property
    def is_on_precision(self) -> bool:
        return self.metric.denominator == {"tp", "fp"} and self.metric.direction > 0

    @property
    def can_be_guaranteed(self) -> bool:
        return self.metric.true_class is not None or self.is_on_precision


class Goal(NamedTuple):
    constraints: Sequence[Constraint]
    #: The metric to make as good as the constraints allow.
    objective: LabelMetric | None
    #: Whether the constraints need hold only on these rows.
    in_sample: bool
    #: Whether there are two thresholds, between which rows go to a person.
    review: bool = False


def read_goal(
    keep: str | Sequence[str] | None,
    maximize: str | None,
    cost_fn: float | None,
    cost_fp: float | None,
    in_sample: bool,
    review: bool,
) -> Goal:
    """From the arguments of `hantei.choose_threshold`."""
    texts = keep if isinstance(keep, list | tuple) else [keep]
    constraints = [_constraint(text, in_sample) for text in texts if text is not None]
    if review:
        limited = [(metric.true_class, metric.direction) for _, metric in constraints]
        if set(limited) != {(0, -1), (1, -1)} or {maximize, cost_fn, cost_fp} != {None}:
            raise InputError("review-goal")
        return Goal(constraints, None, in_sample, review)
    if cost_fn is None and cost_fp is None:
        return Goal(
            constraints, None if maximize is None else find_label_metric(maximize), in_sample
        )
    cost = _cost_metric(1.0 if cost_fn is None else cost_fn, 1.0 if cost_fp is None else cost_fp)
    if maximize is not None:
        raise InputError("two-objectives")
    return Goal(constraints, cost, in_sample)


def _constraint(text: object, in_sample: bool) -> Constraint:
    condition = parse_condition(text)
    metric = find_label_metric(condition.metric)
    condition.check_scale(metric)
    if condition.diff or condition.label or condition.end != "value":
        raise InputError("condition", condition=condition.text)
    if condition.sign.startswith(">") != (metric.direction > 0):
        raise InputError("keep-direction", condition=condition.text)
    constraint = Constraint(condition, metric)
    if not in_sample and not constraint.can_be_guaranteed:
        raise InputError("keep-metric", metric=metric.key)
    return constraint


def _cost_metric(miss: float, false_alarm: float) -> LabelMetric:
    costs = miss, false_alarm
    if not all(is_number(cost) and 0 <= cost < 1e100 for cost in costs) or not any(costs):
        raise InputError("cost", miss=miss, alarm=false_alarm)
    formula = BoundFormula(expected_cost, (float(miss), float(false_alarm)))
    return LabelMetric(formula, name="cost", direction=-1, bounds=UNBOUNDED, is_rate=False)
