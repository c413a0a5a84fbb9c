"""The threshold that meets a goal in a binary task, or the four usual ones."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hantei.analyses.candidates import Objective, ThresholdCandidates
from hantei.analyses.constraints import (
    Constraints,
    Guarantee,
    constraints_of,
    share_called,
    why_no_guarantee,
)
from hantei.analyses.cross_validation import cross_validated
from hantei.analyses.error_limits import best_rate
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.goals import Goal
from hantei.analyses.review import review_thresholds
from hantei.analyses.stakes import Money, Stakes
from hantei.counts.cells import Counts
from hantei.errors import InputError, NotEnoughData
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate

#: The usual operating points that make no error on one class, with the metric that is then 100%.
ERROR_FREE = {"no-miss": "recall", "no-false-alarm": "specificity"}
#: Those that make a metric as good as possible.
_OPTIMISED = ("f1", "youden")
_LOST_STAKES = Objective(find_label_metric("error_rate"), None)


@dataclass(frozen=True)
class OperatingPoint:
    name: str
    threshold: float
    #: The figures at this threshold, on the rows that it was chosen on.
    analysis: ModelAnalysis
    guarantees: tuple[Guarantee, ...] = ()
    #: Why there is no guarantee.
    withheld: Message | None = None
    #: What was optimised, and its value when each row is judged by a threshold chosen without it.
    objective: LabelMetric | None = None
    cross_validated: float | None = None
    #: Where the costs are a column, and so not the objective's own formula.
    money: Money | None = None

    @property
    def maximized(self) -> LabelMetric | None:
        """The metric that chose it, unless costs from a column did."""
        return None if self.money else self.objective

    @property
    def estimates(self) -> dict[str, Estimate]:
        objective = [self.objective] if self.objective else []
        figures = self.analysis.estimates([*self.analysis.listed, *objective])
        return figures | {"cost": self.money.per_row} if self.money else figures


def operating_points(
    rows: Rows, overall: ModelAnalysis, goal: Goal, stakes: Stakes | None
) -> list[OperatingPoint]:
    if not (support := overall.summary.support).all():
        raise InputError("thresholds-need-both", label=rows.task.labels[int(support.argmax())])
    if goal.review:
        return [_review_point(overall, goal)]
    constraints = constraints_of(goal, overall)
    if goal.is_empty:
        points = list(_usual_points(overall, constraints.candidates))
    else:
        points = [_best_point(overall, constraints, stakes)]
    if stakes is not None:
        return [_with_money(points[0], constraints, stakes, overall.settings)]
    if constraints.can_refit:
        return _with_cross_validation(points, constraints, rows, overall.settings)
    return points


def _with_money(
    point: OperatingPoint, constraints: Constraints, stakes: Stakes, settings: Settings
) -> OperatingPoint:
    """Constraints are on rows, which the folds of the stakes do not count."""
    point = replace(point, money=stakes.at(point.threshold, settings))
    if constraints.goal.constraints or constraints.budget is not None:
        return point
    (lost,) = cross_validated([_LOST_STAKES], constraints, stakes.rows, settings.seed)
    return replace(point, cross_validated=None if lost is None else lost * stakes.per_row)


def _review_point(overall: ModelAnalysis, goal: Goal) -> OperatingPoint:
    lower, upper = review_thresholds(goal, overall)
    for limit, threshold in itertools.product(overall.source.limits, (lower, upper)):
        limit.check(threshold)
    point = OperatingPoint("keep", upper, overall.at_threshold(upper, lower))
    return _with_guarantees(point, goal, overall.confidence)


def _with_guarantees(point: OperatingPoint, goal: Goal, confidence: float) -> OperatingPoint:
    if not goal.constraints or goal.in_sample:
        reason = "guarantee.in-sample" if goal.constraints else "guarantee.optimised"
        reason = reason if goal.constraints or goal.objective else "guarantee.budget"
        return replace(point, withheld=Message(reason))
    proven = (Guarantee(metric.key, c.bound, confidence) for c, metric in goal.constraints)
    return replace(point, guarantees=tuple(proven))


def usual_thresholds(candidates: ThresholdCandidates, overall: ModelAnalysis) -> dict[str, float]:
    prevalence = overall.settings.prevalence
    counts = candidates.counts()
    positions = {
        "no-miss": len(counts.tp) - 1,
        "no-false-alarm": int(np.count_nonzero(counts.fp == 0)) - 1,
    }
    for name in _OPTIMISED:
        positions[name] = Objective(find_label_metric(name), prevalence).best(counts) or 0
    thresholds = {name: candidates.threshold(position) for name, position in positions.items()}
    # Beyond a limit of detection, only infinity is sure to call nothing.
    strictest = -math.inf if overall.task.lower_is_positive else math.inf
    return {
        name: strictest if any(limit.hides(own) for limit in overall.source.limits) else own
        for name, own in thresholds.items()
    }


def _usual_points(
    overall: ModelAnalysis, candidates: ThresholdCandidates
) -> Iterator[OperatingPoint]:
    confidence = overall.settings.confidence
    for name, threshold in usual_thresholds(candidates, overall).items():
        point = OperatingPoint(name, threshold, overall.at_threshold(threshold))
        if name not in ERROR_FREE:
            withheld = Message("guarantee.optimised")
            yield replace(point, objective=find_label_metric(name), withheld=withheld)
        elif reason := why_no_guarantee(overall):
            yield replace(point, withheld=reason)
        else:
            metric = find_label_metric(ERROR_FREE[name])
            table = candidates.ranking.table()
            bound = best_rate(overall, table, metric.true_class or 0, confidence)
            guarantee = Guarantee(metric.key, bound, confidence)
            yield replace(point, guarantees=(guarantee,))


def _best_point(
    overall: ModelAnalysis, constraints: Constraints, stakes: Stakes | None
) -> OperatingPoint:
    goal, settings = constraints.goal, overall.settings
    is_guaranteed = bool(goal.constraints) and not goal.in_sample
    counts: Counts = constraints.candidates.counts()
    allowed = constraints.allowed(counts)
    metric = goal.objective or _default_objective(goal)
    if stakes is not None:
        best = _LOST_STAKES.best(stakes.counts(constraints.candidates), allowed)
    elif allowed is not None and not (goal.constraints or goal.objective):
        best = int(np.count_nonzero(allowed)) - 1  # The whole budget is used.
    else:
        best = Objective(metric, settings.prevalence).best(counts, allowed)
    if best is None:
        wanted = [condition.text for condition, _ in goal.constraints] or [metric.key]
        kept = replace(constraints, budget=None).allowed(counts)
        if goal.budget is not None and kept is not None and kept.any():
            called = share_called(counts, settings.prevalence)
            raise NotEnoughData("over-budget", conditions=wanted, share=called[kept].min())
        code = "not-together" if is_guaranteed else "no-such-threshold"
        raise NotEnoughData(code, conditions=wanted)
    threshold = constraints.candidates.threshold(best)
    for limit in overall.source.limits:
        limit.check(threshold)

    name = "keep" if goal.constraints else metric.key if goal.objective else "budget"
    point = OperatingPoint(
        name, threshold, overall.at_threshold(threshold), objective=goal.objective
    )
    return _with_guarantees(point, goal, settings.confidence)


def _default_objective(goal: Goal) -> LabelMetric:
    """With nothing to optimise, what is kept is met with the fewest errors of the other kind."""
    kept = goal.constraints[0].metric.denominator if goal.constraints else frozenset()
    limits_misses = "fn" in kept and "fp" not in kept
    return find_label_metric("specificity" if limits_misses else "recall")


def _with_cross_validation(
    points: list[OperatingPoint], constraints: Constraints, rows: Rows, settings: Settings
) -> list[OperatingPoint]:
    objectives = {
        p.name: Objective(p.objective, settings.prevalence) for p in points if p.objective
    }
    if not objectives:
        return points
    values = cross_validated(list(objectives.values()), constraints, rows, settings.seed)
    by_name = dict(zip(objectives, values, strict=True))
    return [replace(point, cross_validated=by_name.get(point.name)) for point in points]
