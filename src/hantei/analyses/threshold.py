"""Where to set the threshold, and what can be guaranteed about it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hantei.analyses.candidates import Objective, ThresholdCandidates
from hantei.analyses.constraints import Constraints, Guarantee, constraints_of, why_no_guarantee
from hantei.analyses.cross_validation import cross_validated
from hantei.analyses.error_limits import best_rate
from hantei.analyses.evaluation import ModelAnalysis, analyse_rows, slice_by_kind
from hantei.analyses.findings import OF_PREDICTIONS, Finding
from hantei.analyses.goals import Goal
from hantei.analyses.review import review_thresholds
from hantei.counts.cells import Counts
from hantei.errors import InputError, NotEnoughData
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.columns import Columns
from hantei.inputs.good_against_rest import with_hint_of_kinds
from hantei.inputs.preparation import prepare
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate

#: The usual operating points that make no error on one class, with the metric that is then 100%.
ERROR_FREE = {"no-miss": "recall", "no-false-alarm": "specificity"}
#: Those that make a metric as good as possible.
_OPTIMISED = ("f1", "youden")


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

    @property
    def estimates(self) -> dict[str, Estimate]:
        objective = [self.objective] if self.objective else []
        return self.analysis.estimates([*self.analysis.listed, *objective])


@dataclass(frozen=True)
class ThresholdAnalysis:
    #: The scores as a whole, before any threshold.
    overall: ModelAnalysis
    goal: Goal
    #: The one that meets the goal or, without a goal, the four usual ones.
    points: list[OperatingPoint]

    @property
    def source(self) -> Source:
        return self.overall.source

    @property
    def findings(self) -> list[Finding]:
        """Those about the data and the scores, which hold at any threshold."""
        return [finding for finding in self.overall.findings if finding.code not in OF_PREDICTIONS]

    @property
    def has_one_point(self) -> bool:
        return len(self.points) == 1

    @property
    def chosen(self) -> OperatingPoint:
        if not self.has_one_point:
            raise InputError("which-point", names=[point.name for point in self.points])
        return self.points[0]


def analyse_thresholds(
    columns: Columns, settings: Settings, source: Source, goal: Goal
) -> ThresholdAnalysis:
    if not columns.scores:
        raise InputError("needs-scores", metric="threshold")
    for name in settings.metrics:
        find_label_metric(name)
    if (weight := columns.weight) and weight.low == weight.high and columns.squares is None:
        columns = replace(columns, weight=None)  # Equal weights are no weights.
    (rows,) = prepare(replace(columns, preds={}), settings).values()
    if not rows.task.has_positive:
        code = "thresholds-need-binary" if rows.task.is_single_label else "thresholds-of-multilabel"
        raise with_hint_of_kinds(InputError(code, labels=rows.task.labels), columns.truth)
    overall = analyse_rows(rows, columns, replace(settings, neg_label=None), source)
    if not (support := overall.summary.support).all():
        raise InputError("thresholds-need-both", label=rows.task.labels[int(support.argmax())])

    if goal.review:
        points = [_review_point(overall, goal)]
    else:
        constraints = constraints_of(goal, overall)
        if goal.constraints or goal.objective:
            points = [_best_point(overall, constraints)]
        else:
            points = list(_usual_points(overall, constraints.candidates))
        if constraints.can_refit:
            points = _with_cross_validation(points, constraints, rows, settings)
    if len(points) == 1 and rows.task.has_kinds:
        model = points[0].analysis
        chosen = replace(rows, task=model.task, pred=model.task.predict(rows.require_score()))
        model.slicings = slice_by_kind(chosen, columns, settings)
    return ThresholdAnalysis(overall, goal, points)


def _review_point(overall: ModelAnalysis, goal: Goal) -> OperatingPoint:
    lower, upper = review_thresholds(goal, overall)
    for limit, threshold in itertools.product(overall.source.limits, (lower, upper)):
        limit.check(threshold)
    point = OperatingPoint("keep", upper, overall.at_threshold(upper, lower))
    return _with_guarantees(point, goal, overall.confidence)


def _with_guarantees(point: OperatingPoint, goal: Goal, confidence: float) -> OperatingPoint:
    if not goal.constraints or goal.in_sample:
        reason = "guarantee.in-sample" if goal.constraints else "guarantee.optimised"
        return replace(point, withheld=Message(reason))
    proven = (Guarantee(metric.key, c.bound, confidence) for c, metric in goal.constraints)
    return replace(point, guarantees=tuple(proven))


def usual_thresholds(candidates: ThresholdCandidates, prevalence: float | None) -> dict[str, float]:
    counts = candidates.counts()
    positions = {
        "no-miss": len(counts.tp) - 1,
        "no-false-alarm": int(np.count_nonzero(counts.fp == 0)) - 1,
    }
    for name in _OPTIMISED:
        positions[name] = Objective(find_label_metric(name), prevalence).best(counts) or 0
    return {name: candidates.threshold(position) for name, position in positions.items()}


def _usual_points(
    overall: ModelAnalysis, candidates: ThresholdCandidates
) -> Iterator[OperatingPoint]:
    confidence = overall.settings.confidence
    for name, threshold in usual_thresholds(candidates, overall.settings.prevalence).items():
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


def _best_point(overall: ModelAnalysis, constraints: Constraints) -> OperatingPoint:
    goal, settings = constraints.goal, overall.settings
    metric = goal.objective or _default_objective(goal.constraints[0].metric)
    is_guaranteed = bool(goal.constraints) and not goal.in_sample
    counts: Counts = constraints.candidates.counts()
    best = Objective(metric, settings.prevalence).best(counts, constraints.allowed(counts))
    if best is None:
        wanted = [condition.text for condition, _ in goal.constraints] or [metric.key]
        code = "not-together" if is_guaranteed else "no-such-threshold"
        raise NotEnoughData(code, conditions=wanted)
    threshold = constraints.candidates.threshold(best)
    for limit in overall.source.limits:
        limit.check(threshold)

    name = "keep" if goal.constraints else metric.key
    point = OperatingPoint(
        name, threshold, overall.at_threshold(threshold), objective=goal.objective
    )
    return _with_guarantees(point, goal, settings.confidence)


def _default_objective(kept: LabelMetric) -> LabelMetric:
    """With nothing to optimise, what is kept is met with the fewest errors of the other kind."""
    limits_misses = "fn" in kept.denominator and "fp" not in kept.denominator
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
