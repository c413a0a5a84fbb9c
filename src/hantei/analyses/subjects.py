"""The estimates of one model that a condition is about."""

import math
from collections.abc import Iterator, Sequence

from hantei.analyses.conditions import Condition
from hantei.analyses.gate import Subject
from hantei.analyses.listing import required_metric
from hantei.analyses.scopes import SliceScope
from hantei.analyses.slice_tests import Slicing
from hantei.errors import InputError
from hantei.inputs.settings import Estimation
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.intervals import estimates
from hantei.uncertainty.unpaired import gap_between_groups

#: Names for the wider of two gaps (Hardt, Price and Srebro 2016).
EQUALISED_ODDS = ("equalized_odds", "equalised_odds")
NO_FIGURES = Estimate(math.nan, _reason=Message("reason.no-figures"))


def slice_name(column: str, value: str | None) -> Message:
    shown = Message("slice.blank") if value is None else value
    return Message("slice.name", column=column, value=shown)


def slice_subjects(
    condition: Condition, scope: SliceScope, slicings: Sequence[Slicing], estimation: Estimation
) -> Iterator[Subject]:
    column, values = scope
    summary = next(slicing.summary for slicing in slicings if slicing.column is column)
    estimation = estimation.unadjusted
    is_of_odds = condition.gap and condition.metric in EQUALISED_ODDS
    if is_of_odds and not summary.task.has_positive:
        raise InputError("needs-binary", metric=condition.metric)
    names = ["recall", "fpr"] if is_of_odds else [condition.metric]
    metrics = [required_metric(name, summary) for name in names]
    condition.check_scale(metrics[0])
    if condition.gap:
        # The rows with no value, which come last, are no group to be fair to.
        size = len(column.groups) - (None in column.groups)
        gap, extremes = gap_between_groups(metrics, summary, size, estimation)
        if any(column.unchecked) or extremes is None:
            yield Subject(metrics[0], NO_FIGURES if extremes else gap)
        else:
            highest, lowest = (slice_name(column.name, column.groups[at]) for at in extremes)
            yield Subject(
                metrics[0], gap, slice=Message("slice.extremes", first=highest, second=lowest)
            )
        return
    (figures,) = estimates(metrics, summary, estimation)
    by_value = dict(zip(column.groups, figures, strict=True))
    if column.is_kinds:
        negative = [v for v, own in zip(column.groups, summary.support, strict=True) if not own[1]]
        if not (values := [value for value in values if value not in negative]):
            raise InputError(
                "class-condition", condition=condition.text, labels=summary.task.labels
            )
    for value in values:
        yield Subject(
            metrics[0], by_value.get(value, NO_FIGURES), slice=slice_name(column.name, value)
        )
