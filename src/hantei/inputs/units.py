"""The rows of each unit as one, such as the images of a part."""

from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, Name
from hantei.inputs.columns import Columns, Target
from hantei.inputs.good_against_rest import with_hint_of_kinds
from hantei.inputs.ids import Ids, id_codes
from hantei.inputs.labels import Categorical, Label, encode, without_unused
from hantei.inputs.numbers import Numbers
from hantei.inputs.periods import read_times
from hantei.inputs.preparation import class_positions, tasks_of
from hantei.inputs.settings import Settings
from hantei.inputs.task import Task
from hantei.inputs.thresholds import mirrored
from hantei.inputs.undecided import UNCHECKED, without_unchecked
from hantei.inputs.vocabulary import fault_side
from hantei.language import AllBut


class _Units:
    def __init__(self, ids: Ids) -> None:
        self.ids = ids
        self.codes, self.size = id_codes(ids)

    def highest(self, values: Array) -> Array:
        highest = np.full(self.size, values.min(), values.dtype)
        np.maximum.at(highest, self.codes, values)
        return highest

    def row_with(self, is_chosen: Array) -> Array:
        """For each unit, its first row among those."""
        rows = np.flatnonzero(is_chosen)[::-1]
        first = np.empty(self.size, np.intp)
        first[self.codes[rows]] = rows
        return first

    def last_in_order(self, column: Categorical, order: list[Label]) -> Categorical:
        """For each unit, the value that comes last in `order`."""
        rank = {value: at for at, value in enumerate(order)}
        ranks = column.translate([rank[value] for value in column.values], len(order))
        return without_unused(column._replace(codes=self.highest(ranks), values=order))

    def refuse_differing(self, name: Name, differs: Array) -> None:
        if differs.any():
            (unit,) = self.ids.texts(np.array([differs.argmax()]))
            raise InputError("differs-within-unit", name=name, unit=unit)


def as_units(columns: Columns, ids: Ids, settings: Settings) -> Columns:
    """A unit is positive if any of its rows is, and has the most positive of their scores.

    Its `origin` is the row with that score, or else one with its prediction. A unit has a truth if
    any of its rows has.
    """
    tasks = tasks_of(columns, settings)
    task = next(iter(tasks.values()))
    truth, units = columns.truth, _Units(ids)
    if not task.has_positive or not isinstance(truth, Categorical):
        error = InputError("units-need-binary", labels=task.labels)
        raise with_hint_of_kinds(error, without_unchecked(columns).truth)

    preds = {
        m: _verdicts(units, pred, task)
        for m, pred in columns.preds.items()
        if isinstance(pred, Categorical)
    }
    best_rows = {}
    for model, numbers in columns.scores.items():
        score = tasks[model].read_scores(numbers.values)
        score = mirrored(score) if tasks[model].lower_is_positive else score
        best_rows[model] = units.row_with(score == units.highest(score)[units.codes])
    if not (shown := list(best_rows.values())):
        pred = next(iter(columns.preds.values()))
        positive = _is_positive(pred, task).view(np.uint8)
        shown = [units.row_with(positive == units.highest(positive)[units.codes])]

    for amounts in (columns.weight, *columns.others.values()):
        if isinstance(amounts, Numbers):
            values = amounts.values
            units.refuse_differing(
                amounts.name, np.abs(values - 1.0 * values[shown[-1]][units.codes]) > 0
            )
    return replace(
        replace(columns, preds={}, scores={}, by={}, cluster=None).take(shown[-1]),
        truth=_with_kinds_joined(units, truth, _verdicts(units, truth, task), task),
        preds=dict(preds),
        scores={model: score.take(best_rows[model]) for model, score in columns.scores.items()},
        cluster=columns.cluster and _shared(units, columns.cluster),
        others={
            role: _shared(units, own) if isinstance(own, Categorical) else own.take(shown[-1])
            for role, own in columns.others.items()
        },
        by={name: _shared(units, column) for name, column in columns.by.items()},
    )


def _is_positive(column: Target, task: Task) -> Array:
    position = class_positions(task)
    is_positive = np.array([position.get(value) == 1 for value in column.values])
    return np.asarray(is_positive[column.codes]) if isinstance(column, Categorical) else is_positive


def _verdicts(units: _Units, column: Categorical, task: Task) -> Categorical:
    """Positive outranks undecided, that outranks negative, and all outrank a blank truth."""
    position = class_positions(task)
    precedence = {0: 1, 2: 2, 1: 3}

    def rank(value: Label) -> tuple[int, str]:
        if value == UNCHECKED:
            return 0, ""
        # An answer that is in no class may still say pass or fail.
        own, side = position.get(value, 2), fault_side(str(value))
        return precedence[own if own < 2 or side is None else side], str(value)

    return units.last_in_order(column, sorted(column.values, key=rank))


def _with_kinds_joined(
    units: _Units, truth: Categorical, verdicts: Categorical, task: Task
) -> Categorical:
    """A unit with several kinds of defect is of a kind of its own, such as "dent + scratch"."""
    if not isinstance(task.positive, AllBut):
        return verdicts
    rows = np.flatnonzero(_is_positive(truth, task))
    pairs = np.unique(units.codes[rows].astype(np.int64) * len(truth.values) + truth.codes[rows])
    unit, kind = np.divmod(pairs, len(truth.values))
    is_mixed = np.bincount(unit)[unit] > 1
    kinds: dict[int, list[str]] = {}
    for number, code in zip(unit[is_mixed].tolist(), kind[is_mixed].tolist(), strict=True):
        kinds.setdefault(number, []).append(str(truth.values[code]))
    if not kinds:
        return verdicts
    joined = encode([" + ".join(sorted(names)) for names in kinds.values()], truth.name)
    codes = verdicts.codes.astype(np.uint32)
    codes[list(kinds)] = joined.codes.astype(np.uint32) + len(verdicts.values)
    mixed = verdicts._replace(codes=codes, values=[*verdicts.values, *joined.values], order=None)
    return without_unused(mixed)


def _shared(units: _Units, column: Categorical) -> Categorical:
    """The one value of a unit's rows that are not blank. Of dates and times, the earliest."""
    values = [value for value in column.values if value is not None]
    times = read_times(column)
    if times is not None:
        values.sort(key=times.by_value.__getitem__, reverse=True)
    shared = units.last_in_order(column, [None, *values])
    if times is None:
        by_row = shared._replace(codes=shared.codes[units.codes])
        units.refuse_differing(column.name, ~(column.agrees_with(by_row) | column.equals(None)))
    return shared
