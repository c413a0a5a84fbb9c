"""What a threshold is to achieve."""

import math
import re
from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

from hantei.analyses.conditions import Condition, as_number, parse_condition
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
    #: That of a miss and of a false alarm, unless a column holds it.
    costs: tuple[float, float] = (1.0, 1.0)
    #: The most rows to flag or, as a float up to 1, the largest share.
    budget: float | None = None

    @property
    def is_empty(self) -> bool:
        return not self.constraints and self.objective is None and self.budget is None


def read_goal(
    keep: str | Sequence[str] | None,
    maximize: str | None,
    costs: Sequence[float | None],
    budget: float | str | None,
    in_sample: bool,
    review: bool,
) -> Goal:
    """From the arguments of `hantei.choose_threshold`."""
    texts = keep if isinstance(keep, list | tuple) else [keep]
    constraints = [_constraint(text, in_sample) for text in texts if text is not None]
    if isinstance(budget, str) and re.fullmatch(r"\d*\.?\d+ ?%", budget):
        budget = as_number(budget)
    has_costs = any(cost is not None for cost in costs)
    if review:
        limited = [(metric.true_class, metric.direction) for _, metric in constraints]
        if set(limited) != {(0, -1), (1, -1)} or has_costs or {maximize, budget} != {None}:
            raise InputError("review-goal")
        return Goal(constraints, None, in_sample, review)
    most = math.inf if isinstance(budget, Integral) else 1  # Rows, or a share.
    if budget is not None and not (is_number(budget) and 0 < budget <= most):
        raise InputError("budget", value=budget)
    goal = Goal(constraints, None, in_sample, budget=budget)
    if not has_costs:
        return goal._replace(objective=None if maximize is None else _directed(maximize))
    miss, false_alarm = (1.0 if cost is None else cost for cost in costs)
    objective = _cost_metric(miss, false_alarm)
    if maximize is not None:
        raise InputError("two-objectives")
    return goal._replace(objective=objective, costs=(miss, false_alarm))


def _directed(name: str) -> LabelMetric:
    if not (metric := find_label_metric(name)).direction:
        raise InputError("no-direction", metric=metric.key)
    return metric


def _constraint(text: object, in_sample: bool) -> Constraint:
    condition = parse_condition(text)
    metric = _directed(condition.metric)
    condition.check_scale(metric)
    if condition.diff or condition.label or condition.end != "value":
        raise InputError("condition", condition=condition.text)
    if condition.is_floor != (metric.direction > 0):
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
