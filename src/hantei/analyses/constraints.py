"""Which thresholds are proven to meet a goal's constraints."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hantei.analyses.candidates import Objective, ThresholdCandidates, cumulative_cells
from hantei.analyses.error_limits import best_rate, error_mass_allowed
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.goals import Constraint, Goal
from hantei.counts.blocks import ScoreTable
from hantei.counts.cells import Counts
from hantei.errors import InputError, NotEnoughData
from hantei.formulas.lookup import find_label_metric
from hantei.formulas.metric import Metric
from hantei.inputs.arrays import Array
from hantei.language import Message
from hantei.uncertainty import guarantees


class Guarantee(NamedTuple):
    """What holds for a threshold on new rows from the same process.

    Attributes:
        metric: The metric's key.
        bound: The metric is no worse than this.
        confidence: With this one-sided confidence.
    """

    metric: str
    bound: float
    confidence: float


@dataclass(frozen=True)
class Constraints:
    """The candidates, and the rule for which of them may be chosen."""

    goal: Goal
    candidates: ThresholdCandidates
    prevalence: float | None
    #: The confidence of each guarantee. Several share the risk, so that all hold together.
    confidence_each: float
    #: The candidates at which every constraint on precision is proven, if there is any.
    precision_proven: Array | None
    #: For a sample of unequal weights, the most mass of each class that may be wrong.
    limits: Mapping[int, float] | None = None
    #: The largest share of the rows that may be called positive.
    budget: float | None = None

    @property
    def can_refit(self) -> bool:
        """Whether `allowed` serves a fold of the rows too. Proofs made beforehand do not."""
        return self.precision_proven is None and self.limits is None

    def allowed(self, counts: Counts) -> Array | None:
        """Which candidates may be chosen, given the four cells at each. None for all."""
        if not self.goal.constraints and self.budget is None:
            return None
        allowed = np.ones(len(counts.tp), bool)
        if self.budget is not None:
            allowed &= _is_within(counts, self.budget, self.prevalence)
        if self.precision_proven is not None:
            allowed &= self.precision_proven & (counts.tp > 0)
        for constraint in self.goal.constraints:
            condition, metric = constraint
            if self.goal.in_sample:
                allowed &= condition.holds(Objective(metric, self.prevalence).value(counts))
            elif self.limits is not None and metric.true_class is not None:
                allowed &= (counts.fn if metric.true_class else counts.fp) <= self.limits[
                    metric.true_class
                ]
            elif metric.true_class is not None:
                # The first candidate calls nothing positive, so there a class lies in one cell.
                errors, rows = (
                    (counts.fn, counts.fn[0]) if metric.true_class else (counts.fp, counts.tn[0])
                )
                rate = _share_right(constraint)
                allowed &= errors <= guarantees.errors_allowed(
                    int(rows), rate, self.confidence_each
                )
        return allowed


def why_no_guarantee(model: ModelAnalysis) -> Message | None:
    """Weights allow one only where they are those of a sample within each prediction."""
    design, strata = model.summary.design, model.source.checked
    if design.is_clustered:
        return Message("guarantee.clusters")
    is_of_sample = strata and np.isclose(model.summary.support.sum(), sum(s.rows for s in strata))
    return Message("guarantee.weights") if design.is_weighted and not is_of_sample else None


def _risk_of_each(goal: Goal, overall: ModelAnalysis) -> tuple[float, Message]:
    """The confidence of each proof, and that in words. Refuses a design that allows none."""
    proofs = 0 if goal.in_sample else len(goal.constraints)
    if proofs and (reason := why_no_guarantee(overall)):
        raise NotEnoughData("no-guarantee", why=reason)
    confidence = 1 - (1 - overall.confidence) / max(proofs, 1)
    key = "guarantee.shared" if proofs > 1 else "guarantee.alone"
    return confidence, Message(key, level=confidence, conditions=proofs)


def error_limits(goal: Goal, overall: ModelAnalysis, table: ScoreTable) -> dict[int, float]:
    """For each class that a constraint is on, the most of its mass that may be wrong."""
    confidence, level = _risk_of_each(goal, overall)
    limits: dict[int, float] = {}
    for constraint in goal.constraints:
        if (true_class := constraint.metric.true_class) is None:
            continue
        rate = _share_right(constraint)
        if goal.in_sample:
            slack = 1e-12 if "=" in constraint.condition.sign else -1e-12
            limit = max((1 - rate + slack) * overall.summary.support[true_class], 0)
        elif (limit := error_mass_allowed(overall, table, true_class, rate, confidence)) < 0:
            best = best_rate(overall, table, true_class, confidence)
            raise _too_few(constraint, overall, true_class, best, confidence, level)
        limits[true_class] = min(limit, limits.get(true_class, limit))
    return limits


def constraints_of(goal: Goal, overall: ModelAnalysis) -> Constraints:
    """Raises `NotEnoughData` where a constraint cannot be proven at any threshold."""
    settings, ranking = overall.settings, overall.whole_ranking()
    table, is_weighted = ranking.table(), overall.summary.design.is_weighted
    confidence, level = _risk_of_each(goal, overall)
    limits = {} if goal.in_sample else error_limits(goal, overall, table)
    proven = []
    for constraint in () if goal.in_sample else goal.constraints:
        if constraint.metric.true_class is not None:
            continue
        if settings.prevalence is not None or is_weighted:
            why = Message("guarantee.weights" if is_weighted else "guarantee.prevalence")
            raise NotEnoughData("no-guarantee", why=why)
        proven.append(_proven_precision(constraint, table, confidence, level))
    budget, also = _budget_share(goal, overall), list(proven)
    if budget is not None:  # The lowest score within it need not be a positive's.
        at_each = cumulative_cells(np.append(table.pos, 0), np.append(table.neg, 0))
        also.append(np.flatnonzero(_is_within(at_each, budget, settings.prevalence))[-1:])
    candidates = ThresholdCandidates.of(ranking, table, np.concatenate(also) if also else None)
    is_proven = [np.isin(candidates.scores, table.scores[at]) for at in proven]
    all_proven = np.logical_and.reduce(is_proven) if proven else None
    return Constraints(
        goal,
        candidates,
        settings.prevalence,
        confidence,
        all_proven,
        limits if limits and is_weighted else None,
        budget,
    )


def _budget_share(goal: Goal, overall: ModelAnalysis) -> float | None:
    budget, summary = goal.budget, overall.summary
    if budget is None or (isinstance(budget, float) and budget <= 1):
        return budget
    if summary.design.is_weighted and not overall.source.checked:
        raise InputError("rows-of-weights", metric=Message("option.budget"))
    return budget / float(summary.support.sum())


def share_called(counts: Counts, prevalence: float | None) -> Array:
    """At each candidate, the share of the rows that are called positive."""
    return np.asarray(Objective(find_label_metric("selection_rate"), prevalence).value(counts))


def _is_within(counts: Counts, budget: float, prevalence: float | None) -> Array:
    return share_called(counts, prevalence) <= budget * (1 + 1e-12)


def _share_right(constraint: Constraint) -> float:
    """The share of one class that must be right."""
    bound = constraint.condition.bound
    return bound if constraint.metric.direction > 0 else 1 - bound


def _too_few(
    constraint: Constraint,
    overall: ModelAnalysis,
    true_class: int,
    best_right: float,
    confidence: float,
    level: Message,
) -> NotEnoughData:
    rate = _share_right(constraint)
    rows = int(overall.summary.support[true_class])
    best = best_right if constraint.metric.direction > 0 else 1 - best_right
    if overall.summary.design.is_weighted and rate < 1:
        return NotEnoughData(
            "too-few-checked",
            condition=constraint.condition.text,
            level=level,
            times=math.ceil(10 * math.log(best_right) / math.log(rate)) / 10,
            best=best,
            provable=_bound(constraint.metric, best),
        )
    return NotEnoughData(
        "too-few" if rate < 1 else "never-certain",
        condition=constraint.condition.text,
        rows=rows,
        label=overall.task.labels[true_class],
        level=level,
        needed=guarantees.rows_needed(rate, confidence) if rate < 1 else None,
        best=best,
        provable=_bound(constraint.metric, best),
    )


def _proven_precision(
    constraint: Constraint, table: ScoreTable, confidence: float, level: Message
) -> Array:
    """The positions in the table at which the constraint is proven."""
    precision = constraint.condition.bound
    tp, called = table.pos.cumsum(), (table.pos + table.neg).cumsum()
    is_possible = precision < 1
    if is_possible and len(at := guarantees.proven_precision(tp, called, precision, confidence)):
        return at
    best = guarantees.provable_precision(tp, called, confidence)
    raise NotEnoughData(
        "precision-unproven" if is_possible else "never-certain",
        condition=constraint.condition.text,
        level=level,
        needed=guarantees.calls_needed(precision, confidence) if is_possible else None,
        best=best,
        provable=_bound(constraint.metric, best),
    )


def _bound(metric: Metric, bound: float) -> Message:
    key = "guarantee.at-least" if metric.direction > 0 else "guarantee.at-most"
    return Message(key, metric=Message(f"metric.{metric.name}.name"), bound=bound)
