"""Where to set the threshold, and what can be guaranteed about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hantei.analyses.cutoffs import given_cutoffs, usual_cutoffs
from hantei.analyses.evaluation import ModelAnalysis, analyse_rows, slice_by_kind
from hantei.analyses.findings import OF_PREDICTIONS, Finding
from hantei.analyses.goals import Goal
from hantei.analyses.label_thresholds import at_label_thresholds, points_by_label
from hantei.analyses.operating_points import OperatingPoint, operating_points
from hantei.analyses.stakes import stakes_of
from hantei.errors import InputError
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.columns import Columns
from hantei.inputs.good_against_rest import with_hint_of_kinds
from hantei.inputs.preparation import prepare
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source


@dataclass(frozen=True)
class ThresholdAnalysis:
    #: The scores as a whole, before any threshold.
    overall: ModelAnalysis
    goal: Goal
    #: The one that meets the goal or, without a goal, the four usual ones.
    points: list[OperatingPoint]
    #: In a multilabel task, each label's own.
    by_label: Sequence[OperatingPoint] = ()
    #: Those of a table, if one was asked for.
    cutoffs: Sequence[ModelAnalysis] = ()

    def with_table(self, table: bool | Sequence[float]) -> "ThresholdAnalysis":
        """At the given cut-offs or, for True, at the usual ones and those that were chosen."""
        if table is False or table is None:
            return self
        if table is not True:
            return replace(self, cutoffs=given_cutoffs(self.overall, table))
        chosen = [point.threshold for point in self.points]
        return replace(self, cutoffs=usual_cutoffs(self.overall, chosen))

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
    weight = columns.weight
    # A budget counts the unchecked rows too, which the weights of a sample stand for.
    needs_scale = source.checked and goal.budget is not None
    if weight and weight.low == weight.high and columns.squares is None and not needs_scale:
        columns = replace(columns, weight=None)  # Equal weights are no weights.
    (rows,) = prepare(replace(columns, preds={}), settings).values()
    if rows.task.is_single_label and not rows.task.has_positive:
        error = InputError("thresholds-need-binary", labels=rows.task.labels)
        raise with_hint_of_kinds(error, columns.truth)
    overall = analyse_rows(rows, columns, replace(settings, neg_label=None), source)
    if not rows.task.is_single_label:
        if goal.review or columns.others:
            raise InputError("thresholds-of-multilabel")
        by_label = points_by_label(rows, overall, goal)
        return ThresholdAnalysis(
            overall, goal, [at_label_thresholds(rows, overall, by_label)], by_label
        )

    stakes = (
        stakes_of(rows, columns, goal, settings.prevalence)
        if overall.summary.support.all()
        else None
    )
    points = operating_points(rows, overall, goal, stakes)
    if len(points) == 1 and rows.task.has_kinds:
        model = points[0].analysis
        chosen = replace(rows, task=model.task, pred=model.task.predict(rows.require_score()))
        model.slicings = slice_by_kind(chosen, columns, settings)
    return ThresholdAnalysis(overall, goal, points)
