"""A truth that was checked on a random sample within each prediction (Begg and Greenes 1983)."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.groups import Grouping, SampledSlices, SliceColumn, group_by
from hantei.inputs.labels import Categorical, crossed, without_unused
from hantei.inputs.missing import uneven_checking
from hantei.inputs.numbers import read_numbers
from hantei.inputs.preparation import tasks_of
from hantei.inputs.settings import Settings
from hantei.inputs.source import CheckedShare
from hantei.inputs.undecided import UNCHECKED, Undecided
from hantei.language import Message


class Sample(NamedTuple):
    #: The checked rows, each weighted by 1 over the share of its stratum that was checked.
    columns: Columns
    shares: tuple[CheckedShare, ...]
    #: How the share checked differs between slices, if it does.
    unlike: Message | None


def as_sample(columns: Columns, settings: Settings) -> Sample:
    truth = columns.truth
    if not isinstance(truth, Categorical):
        raise InputError("sampled-needs-labels")
    is_checked = ~truth.equals(UNCHECKED)
    if not is_checked.any():
        raise InputError("none-checked", name=truth.name)
    if is_checked.all():
        raise InputError("all-checked")
    count = None if columns.count is None else columns.count.values
    refusal = InputError("sampled-needs-verdicts")
    for strata in _possible_strata(columns, settings):
        rows, checked = _rows_and_checked(strata.codes, len(strata.values), is_checked, count)
        if not checked.all():
            value = strata.values[int(checked.argmin())]
            refusal = InputError("stratum-unchecked", value=value, rows=rows[checked.argmin()])
            continue
        by_answer, by_slice = uneven_checking(columns, is_checked, strata, rows > checked)
        if by_answer is None:
            weight = (rows / checked)[strata.codes]
            shares = _shares(columns, settings, strata, rows, checked)
            slices = {
                name: _within_groups(
                    *group_by(name, by, settings, count), strata, is_checked, count
                )
                for name, by in columns.by.items()
            }
            sample = _weighted(columns, weight, is_checked)
            relative = {
                name: own._replace(factor=own.factor / weight[is_checked])
                for name, own in slices.items()
            }
            return Sample(replace(sample, sampled_by=relative), shares, by_slice)
        refusal = InputError("not-sampled-at-random", how=by_answer)
    raise refusal


def _rows_and_checked(
    codes: Array, size: int, is_checked: Array, count: Array | None
) -> tuple[Array, Array]:
    checked = is_checked if count is None else is_checked * count
    return np.bincount(codes, count, size), np.bincount(codes, checked, size)


def _within_groups(
    column: SliceColumn,
    grouping: Grouping,
    strata: Categorical,
    is_checked: Array,
    count: Array | None,
) -> SampledSlices:
    """Weights from each group's own shares. A group in which a stratum is unchecked has none."""
    shape = grouping.size, len(strata.values)
    cells = grouping.codes.astype(np.intp) * shape[1] + strata.codes
    rows, checked = _rows_and_checked(cells, shape[0] * shape[1], is_checked, count)
    is_known = ((checked > 0) | (rows == 0)).reshape(shape).all(axis=1)
    factor = (rows / np.maximum(checked, 1) * is_known.repeat(shape[1]))[cells[is_checked]]
    codes = (is_known.cumsum() - 1).clip(0).astype(grouping.codes.dtype)[grouping.codes[is_checked]]
    known = column._replace(
        groups=list(compress(column.groups, is_known)),
        starts=list(compress(column.starts, is_known)),
        unchecked=list(compress(column.groups, ~is_known)),
    )
    return SampledSlices(known, Grouping(codes, len(known.groups)), factor)


def _possible_strata(columns: Columns, settings: Settings) -> Iterator[Categorical]:
    """Each model's predictions, and then all of them together. The sample followed one of those."""
    verdicts = [pred for pred in columns.preds.values() if isinstance(pred, Categorical)]
    yield from verdicts
    for own in () if verdicts else (settings, replace(settings, threshold=None, review_from=None)):
        for model, task in tasks_of(columns, own).items():
            score = columns.scores[model]
            if (pred := task.predict(task.read_scores(score.values))) is not None:
                labels = [*task.labels, Undecided(None)]
                verdicts.append(without_unused(Categorical(score.name, pred, labels)))
                yield verdicts[-1]
    if len(columns.models) > 1 < len(verdicts):
        yield crossed(verdicts[: len(columns.models)])


def _weighted(columns: Columns, factor: Array, is_checked: Array) -> Columns:
    rows = np.flatnonzero(is_checked)
    checked, factor = columns.take(rows), factor[rows]
    weight = factor if checked.weight is None else factor * checked.weight.values
    squares = None if checked.squares is None else checked.squares * factor**2
    return replace(checked, weight=read_numbers(weight, "sample_weight"), squares=squares)


def _shares(
    columns: Columns, settings: Settings, strata: Categorical, rows: Array, checked: Array
) -> tuple[CheckedShare, ...]:
    shares = []
    score = columns.scores.get("")
    for code, value in enumerate(strata.values):
        lowest, highest = -np.inf, np.inf
        if score is not None and score.values.ndim == 1 and not settings.logits:
            own = score.values[strata.codes == code]
            lowest, highest = own.min().item(), own.max().item()
        answer = value.answer if isinstance(value, Undecided) else value
        shares.append(CheckedShare(answer, int(rows[code]), int(checked[code]), lowest, highest))
    return tuple(sorted(shares, key=lambda share: (share.weight, str(share.prediction))))
