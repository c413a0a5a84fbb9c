"""A threshold for each label of a multilabel task."""

from dataclasses import replace

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.goals import Goal
from hantei.analyses.listing import needs_for
from hantei.analyses.operating_points import OperatingPoint, operating_points
from hantei.counts.summarize import Needs, summarize
from hantei.errors import InputError
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.rows import Rows
from hantei.language import Message


def points_by_label(rows: Rows, overall: ModelAnalysis, goal: Goal) -> list[OperatingPoint]:
    """Each label is a binary task of its own. With no goal, each gets its best F1."""
    if goal.is_empty:
        goal = goal._replace(objective=find_label_metric("f1"))
    settings, points = replace(overall.settings, metrics=()), []
    for position, label in enumerate(rows.task.labels):
        own = rows.one_vs_rest(position)
        needs = needs_for(own.task, settings) | Needs(rows=overall.summary.rows is not None)
        try:
            model = ModelAnalysis(summarize(own, needs), settings, overall.source)
            points += operating_points(own, model, goal, None)
        except InputError as error:
            raise error.at(Message("place.label", label=label)) from None
    return points


def at_label_thresholds(
    rows: Rows, overall: ModelAnalysis, points: list[OperatingPoint]
) -> OperatingPoint:
    """All the labels together."""
    thresholds = tuple(point.threshold for point in points)
    task = replace(
        rows.task, predicted_by="threshold", threshold=None, thresholds=thresholds, is_tuned=True
    )
    called = replace(rows, task=task, pred=task.predict(rows.require_score()), score=None)
    summary = summarize(called, Needs(predictions=True, rows=overall.summary.rows is not None))
    model = ModelAnalysis(summary, overall.settings, overall.source)
    first = points[0]
    return OperatingPoint(first.name, float("nan"), model, first.guarantees, first.withheld)
