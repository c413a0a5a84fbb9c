"""Whether a new model is really better than the baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hantei.analyses.conditions import Condition
from hantei.analyses.evaluation import ModelAnalysis, analyse_rows
from hantei.analyses.gate import Subject
from hantei.errors import InputError
from hantei.formulas.metric import Metric, PairedTest
from hantei.inputs.columns import Columns
from hantei.inputs.preparation import prepare
from hantei.inputs.settings import Settings
from hantei.inputs.source import Source
from hantei.language import Message
from hantei.uncertainty.estimate import Difference
from hantei.uncertainty.paired import differences
from hantei.uncertainty.paired_labels import changed_rows
from hantei.uncertainty.significance import holm


class Verdict(NamedTuple):
    """How a candidate compares with the baseline.

    Attributes:
        outcome: What the corrected p-value of the verdict's metric says.
        borderline: True where the uncorrected interval says otherwise.
        fixed: The rows that the candidate gets right and the baseline wrong. None unless both
            have predictions.
        broken: The reverse.
    """

    outcome: Literal["better", "worse", "unclear"]
    borderline: bool
    fixed: int | None
    broken: int | None


class ComparisonAnalysis:
    """Models on the same rows, of which the first is the baseline."""

    def __init__(
        self, models: dict[str, ModelAnalysis], source: Source, primary: str | None
    ) -> None:
        self.models = models
        self.source = source
        self.baseline, *self.candidates = models
        self.first = models[self.baseline]
        shared = [metric for metric in self.first.listed if self.has(metric.key)]
        if not shared:
            raise InputError("nothing-in-common")
        usual = self.first.settings.only or self.first.task.defaults.verdict
        #: The one metric that the verdict follows.
        self.primary = self.metric(
            next(filter(self.has, usual), usual[-1]) if primary is None else primary
        )
        if not self.primary.direction or self.primary.test is PairedTest.NONE:
            raise InputError("no-verdict", metric=self.primary.key)
        self.listed = list({metric.key: metric for metric in [self.primary, *shared]}.values())
        self._differences: dict[str, dict[str, Difference]] = {}

    def has(self, name: str) -> bool:
        return all(model.has(name) for model in self.models.values())

    def metric(self, name: str) -> Metric:
        """The metric that `name` means. Raises an error unless every model has it."""
        for candidate in self.candidates:
            self.models[candidate].metric(name)
        return self.first.metric(name)

    def differences(self, metrics: Sequence[Metric]) -> dict[str, list[Difference]]:
        """For each candidate, its difference in each of `metrics`."""
        if new := [metric for metric in metrics if metric.key not in self._differences]:
            estimation = self.first.settings.estimation
            by_candidate = [
                differences(new, self.first.summary, self.models[name].summary, estimation)
                for name in self.candidates
            ]
            for metric, found in zip(new, zip(*by_candidate, strict=True), strict=True):
                corrected = holm(np.array([difference.p_value for difference in found])).tolist()
                self._differences[metric.key] = {
                    name: replace(difference, p_holm=p_holm)
                    for name, difference, p_holm in zip(
                        self.candidates, found, corrected, strict=True
                    )
                }
        return {name: [self._differences[m.key][name] for m in metrics] for name in self.candidates}

    def difference(self, candidate: str, metric: Metric) -> Difference:
        return self.differences([metric])[candidate][0]

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return {name: self._verdict(name) for name in self.candidates}

    def is_significant(self, candidate: str) -> bool:
        return self.difference(candidate, self.primary).p_holm <= 1 - self.confidence

    def _verdict(self, candidate: str) -> Verdict:
        difference = self.difference(candidate, self.primary)
        is_significant = self.is_significant(candidate)
        borderline = is_significant != (difference.low > 0 or difference.high < 0)
        old, new = self.first.summary, self.models[candidate].summary
        fixed, broken = None, None
        if old.predictions is not None and new.predictions is not None:
            fixed, broken = changed_rows(self.first.metric("accuracy"), old, new)
        if not is_significant:
            return Verdict("unclear", borderline, fixed, broken)
        is_better = difference.value * self.primary.direction > 0
        if (candidate if is_better else self.baseline) in self.source.unscored:
            return Verdict("unclear", False, fixed, broken)
        return Verdict("better" if is_better else "worse", borderline, fixed, broken)

    @property
    def confidence(self) -> float:
        return self.first.confidence

    @cached_property
    def one_sided(self) -> "ComparisonAnalysis":
        models = {name: model.one_sided for name, model in self.models.items()}
        return ComparisonAnalysis(models, self.source, self.primary.key)

    def subjects(self, condition: Condition) -> Iterator[Subject]:
        """For each candidate, the estimate that a condition is about."""
        for name in self.candidates:
            if not condition.diff:
                yield from (
                    subject._replace(model=name)
                    for subject in self.models[name].subjects(condition)
                )
            elif condition.label is not None:
                raise InputError("condition", condition=condition.text)
            else:
                metric = self.metric(condition.metric)
                condition.check_scale(metric)
                difference = self.difference(name, metric)
                yield Subject(metric, difference, name, self.models[name].objection)


def analyse_models(
    columns: Columns, settings: Settings, source: Source
) -> dict[str, ModelAnalysis]:
    """Each model with its rows kept, since the tests are paired."""
    models = {}
    for name, rows in prepare(columns, settings).items():
        try:
            own_source = replace(source, model=name)
            models[name] = analyse_rows(rows, columns, settings, own_source, keep_rows=True)
        except InputError as error:
            error.place = Message("place.model", model=name)
            raise
    return models
