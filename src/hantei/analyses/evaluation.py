"""How good one model is, and how sure we can be of that."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from hantei.analyses.findings import Finding, about_data, about_model, finding, refuse_reversed
from hantei.analyses.listing import class_metrics, listed_metrics
from hantei.analyses.result import Result
from hantei.counts.confusion import Confusion
from hantei.counts.scores import ScoreCounts
from hantei.errors import InputError
from hantei.formulas.lookup import find_metric
from hantei.formulas.summary import Summary, summarize
from hantei.formulas.table import Metric
from hantei.formulas.values import ratio_of, require
from hantei.inputs.columns import Columns, Request, read_columns
from hantei.inputs.labels import Label
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.evidence import Evidence
from hantei.uncertainty.intervals import class_estimates, estimates


class Evaluation(Result):
    """The result of `hantei.evaluate`. `ev["recall"]` is an `Estimate`, computed when asked for."""

    def __init__(self, evidence: Evidence, source: Source) -> None:
        self.evidence = evidence
        self.source = source
        self.summary = summary = evidence.summary
        self.settings = evidence.settings
        self.scheme = scheme = summary.scheme
        self.task = scheme.task
        self.rows = summary.rows
        self.labels = scheme.labels
        self.positive = scheme.positive
        self.threshold = scheme.threshold
        self.listed = listed_metrics(summary, self.settings)
        self._estimates: dict[str, Estimate] = {}

    def metric(self, name: str) -> Metric:
        """The table's entry that `name` means for this evaluation."""
        try:
            return require(find_metric(name, self.scheme.mode), self.summary)
        except InputError as error:
            if error.code in ("needs-average", "needs-binary") and self.task == "binary":
                raise InputError("metric-needs-positive", metric=name, labels=self.labels) from None
            raise

    def estimates(self, metrics: Sequence[Metric]) -> dict[str, Estimate]:
        """Several estimates at once, which lets the bootstrap share its draws."""
        new = [metric for metric in metrics if metric.key not in self._estimates]
        self._estimates |= zip((m.key for m in new), estimates(new, self.evidence), strict=True)
        return {metric.key: self._estimates[metric.key] for metric in metrics}

    def __getitem__(self, name: str) -> Estimate:
        (estimate,) = self.estimates([self.metric(name)]).values()
        return estimate

    def __contains__(self, name: str) -> bool:
        try:
            self.metric(name)
        except InputError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return (metric.key for metric in self.listed)

    @property
    def metrics(self) -> dict[str, Estimate]:
        """Every metric that a report lists."""
        return self.estimates(self.listed)

    @cached_property
    def classes(self) -> dict[Label, dict[str, Estimate]]:
        """The metrics of each class against the rest."""
        metrics = class_metrics(self.summary)
        columns = class_estimates(metrics, self.evidence)
        keys = [metric.key for metric in metrics]
        return {
            label: dict(zip(keys, row, strict=True))
            for label, row in zip(self.labels, zip(*columns, strict=True), strict=False)
        }

    @property
    def confusion(self) -> Confusion | None:
        """None for a multilabel task, and where there are scores but no threshold."""
        return self.summary.confusion

    @property
    def scores(self) -> ScoreCounts:
        """The score table of a binary task: `.at(threshold)` is the matrix at any threshold."""
        self.metric("roc_auc")
        if self.scheme.mode != "binary":
            raise InputError("needs-binary", metric="scores")
        if self.summary.thinned:
            raise InputError("needs-rows", metric="scores")
        return self.summary.rankings[0]

    @cached_property
    def findings(self) -> list[Finding]:
        summary, settings = self.summary, self.settings
        accuracy = None
        if summary.confusion is not None:
            accuracy = float(ratio_of(self.metric("accuracy"), summary, settings.prevalence).value)
        return [
            *about_model(summary, settings, accuracy),
            *self._about_calibration(),
            *about_data(summary, self.source),
        ]

    def _about_calibration(self) -> Iterator[Finding]:
        if self.settings.calibration and self.scheme.mode == "binary":
            slope, shift = self["calibration_slope"], self["calibration_intercept"]
            if slope.high < 1 or slope.low > 1:
                yield finding(
                    "poorly-calibrated",
                    "too-extreme" if slope.value < 1 else "too-timid",
                    slope=slope.value,
                )
            elif shift.high < 0 or shift.low > 0:
                yield finding(
                    "poorly-calibrated",
                    "too-high" if shift.value < 0 else "too-low",
                    shift=shift.value,
                )

    def __repr__(self) -> str:
        return f"<Evaluation: {self.task}, {self.rows:,} rows>"


def evidence_of(rows: Rows, settings: Settings, *, keep_rows: bool = False) -> Evidence:
    summary = summarize(rows, spread=settings.intervals != "none")
    refuse_reversed(summary)
    needed = keep_rows or rows.cluster is not None or settings.intervals == "bootstrap"
    return Evidence(summary, settings, rows.owned() if needed else None)


def columns_of(matrix: Confusion, settings: Settings) -> tuple[Columns, Settings]:
    """A matrix as rows with counts, so that it is evaluated like any others."""
    cells, labels = matrix.cells, np.array([None, *matrix.labels], object)[1:]
    weighted = cells.squares is not None
    request = Request(
        labels[cells.truth], {"": labels[cells.pred]}, count=None if weighted else cells.mass
    )
    columns = read_columns(replace(request, weight=cells.mass if weighted else None))
    positive = matrix.positive if settings.pos_label is None else settings.pos_label
    settings = replace(settings, labels=settings.labels or matrix.labels, pos_label=positive)
    return replace(columns, squares=cells.squares), settings
