"""How good one model is, and how sure we can be of that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hantei.analyses import findings
from hantei.analyses.calibration import NetBenefit, Reliability, decision_curve, reliability_curve
from hantei.analyses.conditions import Condition
from hantei.analyses.findings import Finding
from hantei.analyses.gate import Subject
from hantei.analyses.listing import (
    asked_names,
    has_metric,
    lacking,
    listed_metrics,
    needs_for,
    one_vs_rest_metrics,
    required_metric,
    usual_names,
)
from hantei.analyses.scopes import scope_of
from hantei.analyses.slice_tests import SliceTests, Slicing, compare_slices
from hantei.analyses.slices import (
    FoundSlices,
    Slice,
    about_drifts,
    about_slices,
    about_unchecked,
    judge_slices,
)
from hantei.analyses.spread import Spread, spread_of
from hantei.analyses.subjects import slice_subjects
from hantei.counts.blocks import ScoreTable
from hantei.counts.ranking import Ranking
from hantei.counts.summarize import Needs, summarize
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_metric
from hantei.formulas.losses import lacks_probabilities
from hantei.formulas.metric import Metric
from hantei.inputs.arrays import ArrayLike
from hantei.inputs.columns import Columns
from hantei.inputs.good_against_rest import kinds_column
from hantei.inputs.groups import SliceColumn, check_every, group_by
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.missing import rows_by_label
from hantei.inputs.resampling import Resampling, resampling_of
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.inputs.undecided import commonest_undecided
from hantei.language import AllBut, Message
from hantei.uncertainty.clusters import design_effect_of_scores
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.intervals import class_estimates, estimates


class ModelAnalysis:
    """One model's figures, each computed when it is first asked for.

    Rows in memory, batches, files, Dask and Spark differ only in how they come by the summaries.
    """

    def __init__(
        self,
        summary: Summary,
        settings: Settings,
        source: Source,
        slicings: Sequence[Slicing] = (),
        resampling: Resampling | None = None,
    ) -> None:
        findings.refuse_reversed(summary)
        findings.refuse_shifted(summary)
        self.summary = summary
        self.task = summary.task
        self.settings = settings
        self.source = source
        self.slicings = slicings
        self.resampling = resampling
        #: What a search of the other columns found, once one has been made.
        self.found: FoundSlices | None = None
        asked = asked_names(self.task, settings)
        self.listed = listed_metrics(summary, usual_names(self.task, settings), asked)
        self.known_estimates: dict[str, Estimate] = {}

    def metric(self, name: str) -> Metric:
        """The metric that `name` means here. Raises an error if the data cannot give it."""
        return required_metric(name, self.summary)

    def has(self, name: str) -> bool:
        return has_metric(name, self.summary)

    def value(self, metric: Metric) -> float:
        """A metric's value, without the work of its interval."""
        return float(metric.ratio(self.summary, self.settings.prevalence).value)

    def estimates(self, metrics: Sequence[Metric]) -> dict[str, Estimate]:
        """Several at once, which lets them share sweeps and draws."""
        if new := [metric for metric in metrics if metric.key not in self.known_estimates]:
            found = estimates(new, self.summary, self.settings.estimation)
            for metric, (estimate,) in zip(new, found, strict=True):
                self.known_estimates[metric.key] = estimate
        return {metric.key: self.known_estimates[metric.key] for metric in metrics}

    def estimate(self, metric: Metric) -> Estimate:
        return self.estimates([metric])[metric.key]

    def spread(self, metric: Metric) -> Spread:
        if self.resampling is None:
            raise InputError("needs-resamples")
        return spread_of(metric, self.summary, self.resampling, self.settings.prevalence)

    @cached_property
    def classes(self) -> dict[Label, dict[str, Estimate]]:
        """The metrics of each class against the rest."""
        # A listed mean of a share, such as mean IoU, brings each class's own.
        averaged = [
            metric.name
            for metric in self.listed
            if isinstance(metric, LabelMetric) and metric.average == "macro" and metric.suffix
            if metric.proportion
        ]
        names = dict.fromkeys([*self.task.defaults.by_class, *averaged])
        metrics = one_vs_rest_metrics(names, self.summary)
        if not metrics:
            return {}
        by_metric = class_estimates(metrics, self.summary, self.settings.estimation)
        return {
            label: {
                metric.key: by_class[k] for metric, by_class in zip(metrics, by_metric, strict=True)
            }
            for k, label in enumerate(self.task.labels)
        }

    @cached_property
    def slices(self) -> list[Slice]:
        return [
            *judge_slices(self.slicings, self.slice_tests.deficits, self.settings),
            *self.found_slices,
        ]

    @cached_property
    def found_slices(self) -> list[Slice]:
        found = self.found
        return judge_slices(found.slicings, found.deficits, self.settings) if found else []

    @cached_property
    def slice_tests(self) -> SliceTests:
        estimation = self.settings.estimation.unadjusted
        return compare_slices(self.slicings, self.summary, estimation)

    @cached_property
    def findings(self) -> list[Finding]:
        return [
            *findings.about_truth(self.source),
            *findings.about_tuning(self.task),
            *findings.about_predictions(self.summary, self.settings.prevalence),
            *findings.about_scores(self.summary),
            *findings.about_losses(self.summary),
            *about_drifts(self.slice_tests.drifts, self.task),
            *about_slices(self.slices, self.task),
            *about_unchecked(self.slicings),
            *self._about_calibration(),
            *findings.about_data(self.summary, self.source),
        ]

    def _about_calibration(self) -> Iterator[Finding]:
        if self.settings.calibration and self.task.has_positive:
            slope = self.estimate(self.metric("calibration_slope"))
            intercept = self.estimate(self.metric("calibration_intercept"))
            yield from findings.about_calibration(slope, intercept)

    def whole_ranking(self) -> Ranking:
        """Every score of the positive class."""
        self._check_whole_ranking()
        return self.summary.rankings[0].unlinked()

    def _check_whole_ranking(self) -> None:
        if not self.summary.rankings:
            raise lacking("needs-scores", "scores", self.task)
        if not self.task.has_positive:
            raise InputError("needs-binary", metric="scores")
        if self.summary.rankings[0].is_partial:
            raise InputError("needs-rows", metric="scores")

    def forecasts(self) -> ScoreTable:
        """Probabilities against outcomes. Raises an error unless the scores are such."""
        if code := lacks_probabilities(self.summary):
            raise lacking(code, "reliability", self.task)
        if not self.task.is_single_label:
            raise InputError("needs-binary", metric="reliability")
        if not self.task.has_positive and self.summary.rows is None:
            raise InputError("needs-rows", metric="reliability")
        return self.summary.forecasts[0]

    def reliability(self) -> Reliability:
        return reliability_curve(self.forecasts())

    def net_benefit(self, thresholds: ArrayLike | None = None) -> NetBenefit:
        if code := lacks_probabilities(self.summary):
            raise lacking(code, "net_benefit", self.task)
        self._check_whole_ranking()
        return decision_curve(self.summary.forecasts[0], thresholds, self.settings.prevalence)

    def at_threshold(
        self, threshold: float, review_from: float | None = None, *, is_tuned: bool = True
    ) -> "ModelAnalysis":
        """The metrics of the predictions at a threshold: by default, one chosen on these rows."""
        asked = [n for n in self.settings.metrics if isinstance(self.metric(n), LabelMetric)]
        settings = replace(self.settings, metrics=asked, only=None, calibration=False)
        summary = self.summary.at_threshold(threshold, review_from)
        summary = replace(
            summary,
            task=replace(summary.task, is_tuned=is_tuned),
            given_design_effect=design_effect_of_scores(self.summary),
        )
        return ModelAnalysis(summary, settings, self.source)

    @property
    def confidence(self) -> float:
        return self.settings.confidence

    @cached_property
    def one_sided(self) -> "ModelAnalysis":
        """Whatever intervals were asked for, a proof takes those that hold on small samples."""
        level = round(2 * self.confidence - 1, 15)
        settings = replace(self.settings, confidence=level, intervals="safe")
        return ModelAnalysis(self.summary, settings, self.source, self.slicings, self.resampling)

    @property
    def objection(self) -> Message | None:
        """Why it can meet no requirement, if it cannot."""
        rows = self.source.unscored.get(self.source.model)
        return Message("check.unscored", rows=rows) if rows else None

    def subjects(self, condition: Condition) -> Iterator[Subject]:
        """The estimates that a condition is about."""
        if condition.diff:
            raise InputError("diff-needs-comparison", condition=condition.text)
        for subject in self._subjects(condition):
            yield subject._replace(
                objection=self.objection, is_weighted=self.summary.design.is_weighted
            )

    def _subjects(self, condition: Condition) -> Iterable[Subject]:
        if condition.label is None:
            metric = self.metric(condition.metric)
            condition.check_scale(metric)
            return [Subject(metric, self.estimate(metric))]
        scope = scope_of(condition, self.task, [slicing.column for slicing in self.slicings])
        if not isinstance(scope, int):
            return slice_subjects(condition, scope, self.slicings, self.settings.estimation)
        metric = find_metric(condition.metric)
        condition.check_scale(metric)
        if metric.key not in (figures := self.classes.get(self.task.labels[scope], {})):
            raise InputError("class-condition", condition=condition.text, labels=self.task.labels)
        return [Subject(metric, figures[metric.key])]


def analyse_rows(
    rows: Rows, columns: Columns, settings: Settings, source: Source, *, keep_rows: bool = False
) -> ModelAnalysis:
    """Summarize rows that are all in memory, as a whole and by each of `columns.by`."""
    for limit in source.limits:
        for threshold in rows.task.thresholds or [rows.task.threshold]:
            limit.check(threshold)
    needs = needs_for(rows.task, settings) | Needs(rows=needs_rows(columns, settings))
    resampling = resampling_of(columns)
    summary = summarize(rows, needs | Needs(rows=keep_rows or resampling is not None))
    slicings = slice_by_kind(rows, columns, settings)
    slicings += [
        Slicing(column, summarize(grouped, needs))
        for column, grouped in sliced_rows(rows, columns, settings)
    ]
    check_every((slicing.column for slicing in slicings), settings)
    pred = columns.preds.get(source.model)
    if rows.task.undecided and rows.task.predicted_by == "labels" and isinstance(pred, Categorical):
        answers = commonest_undecided(rows_by_label(pred, columns), rows.task.undecided)
        source = replace(source, undecided=answers)
    return ModelAnalysis(summary, settings, source, slicings, resampling)


def sliced_rows(
    rows: Rows, columns: Columns, settings: Settings
) -> Iterator[tuple[SliceColumn, Rows]]:
    """For each `by` column, the rows in its groups."""
    for name, values in columns.by.items():
        if name in kinds_column(columns, settings):
            continue
        if (sampled := columns.sampled_by.get(name)) is None:
            column, grouping = group_by(name, values, settings, rows.design.count)
            yield column, replace(rows, grouping=grouping)
        elif not sampled.column.groups:
            raise InputError("slices-unchecked", name=values.name)
        else:
            known = np.flatnonzero(sampled.factor)
            grouping = sampled.grouping._replace(codes=sampled.grouping.codes[known])
            own = replace(rows, design=rows.design.reweighted(sampled.factor)).take(known)
            yield sampled.column, replace(own, grouping=grouping)


def kind_rows(
    rows: Rows, columns: Columns, settings: Settings
) -> Iterator[tuple[SliceColumn, Rows]]:
    """The same for the kinds of the positive class, if `neg_label` made it of several."""
    if rows.pred is None or not isinstance(rows.task.positive, AllBut):
        return
    if settings.is_sampled and rows.design.weight is not None:
        # A kind with no miss has no passed row to show what a miss would weigh.
        rows = replace(rows, design=replace(rows.design, unseen_weight=rows.design.weight.max()))
    for name, truth in kinds_column(columns, settings).items():
        column, grouping = group_by(name, truth, settings, is_kinds=True)
        yield column, replace(rows, grouping=grouping, score=None, loss_sums={})


def slice_by_kind(rows: Rows, columns: Columns, settings: Settings) -> list[Slicing]:
    needs = Needs(predictions=True, rows=needs_rows(columns, settings))
    return [
        Slicing(column, summarize(own, needs)) for column, own in kind_rows(rows, columns, settings)
    ]


def needs_rows(columns: Columns, settings: Settings) -> bool:
    """Whether the intervals take the rows themselves, and not their counts alone."""
    return columns.cluster is not None or settings.intervals == "bootstrap"
