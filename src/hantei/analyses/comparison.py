"""Whether a new model is really better than the baseline."""

import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hantei.analyses.conditions import Condition
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.gate import Subject
from hantei.analyses.listing import required_metric
from hantei.analyses.pairs import Pair
from hantei.analyses.regressions import Regression, regressions_of
from hantei.analyses.scopes import scope_of
from hantei.analyses.subjects import NO_FIGURES, slice_name
from hantei.errors import InputError
from hantei.formulas.metric import Metric, PairedTest
from hantei.inputs.groups import SliceColumn
from hantei.inputs.source import Source
from hantei.language import Message
from hantei.uncertainty.estimate import Difference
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


@contextlib.contextmanager
def naming(model: str) -> Iterator[None]:
    """An error, and the options that it suggests, are about this one model."""
    try:
        yield
    except InputError as error:
        error.fields["of_model"] = model
        if error.place is None and error.row is None:
            error.place = Message("place.model", model=model)
        raise


class ComparisonAnalysis:
    """Models or cohorts, of which the first is the baseline."""

    def __init__(
        self,
        models: dict[str, ModelAnalysis],
        pairs: dict[str, Pair],
        source: Source,
        primary: str | None,
    ) -> None:
        self.models = models
        #: Each candidate with the baseline.
        self.pairs = pairs
        self.is_paired = all(pair.is_paired for pair in pairs.values())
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
        for own, model in reversed(self.models.items()):
            with naming(own):
                metric = model.metric(name)
        return metric

    def differences(self, metrics: Sequence[Metric]) -> dict[str, list[Difference]]:
        """For each candidate, its difference in each of `metrics`."""
        if new := [metric for metric in metrics if metric.key not in self._differences]:
            estimation = self.first.settings.estimation
            by_candidate = [pair.differences(new, estimation) for pair in self.pairs.values()]
            for metric, found in zip(new, zip(*by_candidate, strict=True), strict=True):
                corrected = holm(np.array([difference.p_value for difference in found])).tolist()
                self._differences[metric.key] = {
                    name: replace(self._explained(name, metric, difference), p_holm=p_holm)
                    for name, difference, p_holm in zip(
                        self.candidates, found, corrected, strict=True
                    )
                }
        return {name: [self._differences[m.key][name] for m in metrics] for name in self.candidates}

    def _explained(self, candidate: str, metric: Metric, difference: Difference) -> Difference:
        """One that is undefined names the model whose own figure is not finite, and why."""
        for name in (candidate, self.baseline) if math.isnan(difference.value) else ():
            if (why := self.models[name].estimate(metric)._reason) is not None:
                reason = Message("compare.of-model", model=name, sentence=why)
                return replace(difference, _reason=reason)
        return difference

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
        old, new = self.pairs[candidate].old, self.pairs[candidate].new
        fixed, broken = None, None
        if self.is_paired and old.predictions is not None and new.predictions is not None:
            fixed, broken = changed_rows(self.first.metric("accuracy"), old, new)
        if not is_significant:
            return Verdict("unclear", borderline, fixed, broken)
        is_better = difference.value * self.primary.direction > 0
        winner, loser = (candidate, self.baseline) if is_better else (self.baseline, candidate)
        if self._lacks_scores(winner, loser):
            return Verdict("unclear", False, fixed, broken)
        return Verdict("better" if is_better else "worse", borderline, fixed, broken)

    def _lacks_scores(self, model: str, other: str) -> bool:
        """Whether the other model of a pair has scored rows that this one has not."""
        shared = self.pairs[other if model == self.baseline else model].old.size
        has_fewer = self.is_paired and shared < self.models[other].summary.size
        # Rows that were dropped for every model show in no size.
        all_dropped = (
            len({int(own.summary.size) for own in self.models.values()} | {int(shared)}) == 1
        )
        return bool(has_fewer or (all_dropped and model in self.source.unscored))

    @cached_property
    def regressions(self) -> dict[str, list[Regression]]:
        return {name: regressions_of(pair) for name, pair in self.pairs.items()}

    def level(self, model: str, metric: Metric) -> float:
        """A model's figure as the verdicts take it: over folds or runs, their mean."""
        own = self.models[model]
        return own.value(metric) if own.resampling is None else own.spread(metric).mean

    @property
    def ranking(self) -> list[str]:
        """The models by the verdict's metric, best first."""
        levels = {
            name: self.level(name, self.primary) * self.primary.direction for name in self.models
        }
        return sorted(
            levels, key=lambda name: math.inf if math.isnan(levels[name]) else -levels[name]
        )

    @property
    def confidence(self) -> float:
        return self.first.confidence

    @cached_property
    def one_sided(self) -> "ComparisonAnalysis":
        models = {name: model.one_sided for name, model in self.models.items()}
        return ComparisonAnalysis(models, self.pairs, self.source, self.primary.key)

    def subjects(self, condition: Condition) -> Iterator[Subject]:
        """For each candidate, the estimates that a condition is about."""
        for name in self.candidates:
            model = self.models[name]
            objection = model.objection if self._lacks_scores(name, self.baseline) else None
            if condition.diff:
                subjects = list(self._changes(name, condition))
            else:
                with naming(name):
                    subjects = list(model.subjects(condition))
            for subject in subjects:
                condition.check_scale(subject.metric)
                yield subject._replace(model=name, objection=objection)

    def _groups_of_either(self, shared: SliceColumn, candidate: str) -> SliceColumn:
        """A group that only one of a pair has rows in has no difference, and must not pass."""
        slicings = [*self.first.slicings, *self.models[candidate].slicings]
        own = [column.groups for column, _ in slicings if column.name == shared.name]
        groups = itertools.chain(shared.groups, *([] if shared.is_binned else own))
        return shared._replace(groups=list(dict.fromkeys(groups)))

    def _changes(self, candidate: str, condition: Condition) -> Iterator[Subject]:
        if condition.label is None:
            metric = self.metric(condition.metric)
            yield Subject(metric, self.difference(candidate, metric))
            return
        pair, estimation = (
            self.pairs[candidate],
            self.first.settings.estimation.unadjusted,
        )

        def change(part: Pair) -> Subject:
            metric, _ = (required_metric(condition.metric, own) for own in (part.old, part.new))
            (difference,) = part.differences([metric], estimation)
            p_holm = min(1, difference.p_value * len(self.candidates))
            return Subject(metric, replace(difference, p_holm=p_holm))

        scope = scope_of(
            condition,
            self.first.task,
            [self._groups_of_either(own.old_column, candidate) for own in pair.slicings],
        )
        if isinstance(scope, int):
            yield change(pair.of_class(scope))
            return
        parts = dict(
            pair.groups(next(s for s in pair.slicings if s.old_column.name == scope.column.name))
        )
        undefined = Subject(
            self.metric(condition.metric), Difference(math.nan, _reason=NO_FIGURES._reason)
        )
        values = [
            v for v in scope.values if v in parts or not scope.column.is_kinds
        ] or scope.values
        for value in values:
            subject = change(parts[value]) if value in parts else undefined
            yield subject._replace(slice=slice_name(scope.column.name, value))
