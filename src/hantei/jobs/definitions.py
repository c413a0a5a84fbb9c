"""Each job: its options, and the one call of the library that they make."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import hantei
from hantei.jobs.matrix import typed_matrix
from hantei.jobs.options import (
    Confidence,
    Data,
    Gate,
    Judging,
    Lang,
    Metrics,
    Names,
    RowsHold,
    Shared,
    cell,
    goal,
    meaning,
    showing,
    statistics,
)
from hantei.jobs.values import (
    Arguments,
    cost,
    data_arguments,
    judging_arguments,
    label_list,
    models_by_name,
    number,
    shared_arguments,
)
from hantei.loading import count_origins
from hantei.presentation.view import View


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ReportJob(Judging):
    """Evaluate the predictions in a file."""

    metric: Metrics = None
    rows: RowsHold = None
    calibration: Annotated[
        bool, statistics("Can the probabilities be trusted?", None, "--calibration")
    ] = False

    def analyse(self) -> "hantei.Evaluation":
        return hantei.evaluate(
            y_pred=self.pred,
            y_score=self.score,
            metrics=self.metric or (),
            calibration=self.calibration,
            **judging_arguments(self),
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CountsJob(Gate, Shared):
    """Evaluate a confusion matrix that you already have."""

    tp: Annotated[int | None, cell("Positives that were found.", "N")] = None
    fp: Annotated[int | None, cell("Negatives that were called positive.", "N")] = None
    fn: Annotated[int | None, cell("Positives that were missed.", "N")] = None
    tn: Annotated[int | None, cell("Negatives that were passed.", "N")] = None
    matrix: Annotated[str | None, cell("A whole matrix. It needs --rows.", '"50,3;4,43"')] = None
    metric: Metrics = None
    rows: RowsHold = None

    def analyse(self) -> "hantei.Evaluation":
        cells = [self.tn, self.fp, self.fn, self.tp]
        labels, translate = label_list(self.labels), View(self.lang).translator
        confusion = typed_matrix(self.matrix, self.rows, cells, labels, self.positive, translate)
        arguments = shared_arguments(self)
        del arguments["labels"]  # The matrix has them, in its own order.
        return hantei.evaluate(confusion, metrics=self.metric or (), **arguments)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ThresholdJob(Data):
    """Choose a threshold by what matters, with a promise that holds on new rows."""

    keep: Annotated[Names, goal("What must hold on new rows.", '"recall>=0.95"')] = None
    maximize: Annotated[str | None, goal("The metric to make as good as possible.", "METRIC")] = (
        None
    )
    cost_fn: Annotated[str | None, goal("The cost of a miss: a number, or a column.", "X")] = None
    cost_fp: Annotated[str | None, goal("The same for a false alarm.", "Y")] = None
    budget: Annotated[str | None, goal("Flag at most so many rows, or such as 1%.", "N")] = None
    review: Annotated[
        bool, goal("Two thresholds, between which rows go to a person.", None, "--review")
    ] = False
    in_sample: Annotated[
        bool, goal("Meet --keep on these rows only, with no promise.", None, "--in-sample")
    ] = False
    table: Annotated[
        bool, showing("Add a table of cut-offs with their intervals.", None, "--table")
    ] = False
    cutoff: Annotated[Names, showing("A cut-off of your own for that table. Repeatable.", "T")] = (
        None
    )
    rows: RowsHold = None

    def analyse(self) -> "hantei.Thresholds":
        cutoffs = [number(text, "cutoff") or 0 for text in self.cutoff or ()]
        return hantei.choose_threshold(
            y_pred=self.pred,
            y_score=self.score,
            keep=self.keep,
            maximize=self.maximize,
            cost_fn=cost(self.cost_fn),
            cost_fp=cost(self.cost_fp),
            budget=number(self.budget, "budget"),
            in_sample=self.in_sample,
            review=self.review,
            table=cutoffs or self.table,
            **data_arguments(self),
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CompareJob(Judging):
    """Is a new model really better? The first is the baseline."""

    metric: Annotated[str | None, statistics("The metric that the verdict follows.", "NAME")] = None
    unpaired: Annotated[
        bool, statistics("The files hold different rows, such as two cohorts.", None, "--unpaired")
    ] = False
    lower_for: Annotated[Names, meaning("Low scores mean positive for this model.", "NAME")] = None

    def analyse(self) -> "hantei.Comparison":
        are_files_models = self.unpaired or (self.id is not None and count_origins(self.files) > 1)
        arguments = judging_arguments(self)
        if self.lower_for and not self.lower_is_positive:
            arguments["lower_is_positive"] = dict.fromkeys(self.lower_for, True)
        preds, scores = (self.pred, self.score) if are_files_models else models_by_name(self)
        return hantei.compare(
            y_pred=preds, y_score=scores, metric=self.metric, paired=not self.unpaired, **arguments
        )


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PlanJob:
    """How many rows to collect, to prove a rate or to get a narrow enough interval."""

    keep: Annotated[str | None, goal("The rate that is to be proven.", '"recall>=0.95"')] = None
    expect: Annotated[str | None, goal("The figure that the model is likely to have.", "X")] = None
    power: Annotated[str, goal("The chance of passing that is wanted: 0.8.", "P")] = "0.8"
    metric: Annotated[str | None, goal("A rate or AUC, for an interval.", "NAME")] = None
    width: Annotated[str | None, goal("That interval's width, end to end.", "W")] = None
    prevalence: Annotated[str | None, statistics("The share of positives.", "P")] = None
    confidence: Confidence = "0.95"
    format: Annotated[Literal["text", "json"], showing("Print text or json.", "FORM")] = "text"
    lang: Lang = None

    def analyse(self) -> "hantei.Plan":
        names = ("expect", "power", "width", "prevalence", "confidence")
        numbers: Arguments = {name: number(getattr(self, name), name) for name in names}
        return hantei.plan(keep=self.keep, metric=self.metric, **numbers)


AnalysisJob: TypeAlias = ReportJob | CountsJob | ThresholdJob | CompareJob
Job: TypeAlias = AnalysisJob | PlanJob

#: By the name of its command.
JOBS: dict[str, type[Job]] = {
    "report": ReportJob,
    "counts": CountsJob,
    "threshold": ThresholdJob,
    "compare": CompareJob,
    "plan": PlanJob,
}
