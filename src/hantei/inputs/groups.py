"""The groups into which a column slices the rows."""

import numbers
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.periods import cut, read_times
from hantei.inputs.settings import Period, Settings

#: A numeric column with more values than this is binned at quantiles.
MOST_UNBINNED = 30
MOST_SLICES = 10_000


class Grouping(NamedTuple):
    """The group of each row, or of each cell of a table."""

    codes: Array
    #: The number of groups. Some may be empty.
    size: int

    def sums(self, values: Array) -> Array:
        return np.bincount(self.codes, values, self.size)

    def sorted(self) -> tuple[Array, "Grouping"]:
        """The order that brings each group together, and the groups in that order."""
        sizes = np.bincount(self.codes, minlength=self.size)
        codes = np.arange(self.size, dtype=self.codes.dtype).repeat(sizes)
        return self.codes.argsort(kind="stable"), Grouping(codes, self.size)

    def span(self, group: int) -> slice:
        """Where one group lies, if the codes are sorted."""
        code = self.codes.dtype.type(group)
        return slice(self.codes.searchsorted(code), self.codes.searchsorted(code, side="right"))

    def spans(self) -> list[slice]:
        starts = self.codes.searchsorted(np.arange(self.size, dtype=self.codes.dtype)).tolist()
        return list(map(slice, starts, [*starts[1:], len(self.codes)]))

    def followed_by(self, other: "Grouping") -> "Grouping":
        return Grouping(np.concatenate([self.codes, other.codes]), self.size)


class SliceColumn(NamedTuple):
    """A `by` column's name, and the names of its groups."""

    name: str
    #: None stands for the rows with no value.
    groups: list[str | None]
    is_binned: bool = False
    #: Whether the groups have an order of their own, in which they are shown.
    is_ordered: bool = False
    #: For dates: the period, and when each group begins, in days.
    period: Period | None = None
    starts: Sequence[float] = ()
    #: Whether it is the truth itself, whose groups are the kinds of the positive class.
    is_kinds: bool = False
    #: Other groups, which have no figures since their truth was not sampled.
    unchecked: Sequence[str | None] = ()
    #: For a slice that a search found, each column with its value or range.
    conditions: Sequence[tuple[str, str | None]] = ()


class SampledSlices(NamedTuple):
    """A `by` column of the rows whose truth was checked."""

    column: SliceColumn
    grouping: Grouping
    #: What each row's weight is to be multiplied by, for it to stand for its own group. May be 0.
    factor: Array


def group_by(
    name: str,
    column: Categorical,
    settings: Settings,
    count: Array | None = None,
    *,
    is_kinds: bool = False,
) -> tuple[SliceColumn, Grouping]:
    values = [value for value in column.values if value is not None]
    times = None if is_kinds else read_times(column, is_required=settings.every is not None)
    if times is not None:
        periods = cut(times, settings.every, column.name)
        if len(periods.names) > MOST_SLICES:
            raise InputError("too-many-slices", name=column.name, most=MOST_SLICES)
        of_value = [periods.of_value.get(value, len(periods.names)) for value in column.values]
        dated = SliceColumn(name, [*periods.names], False, True, periods.period, periods.starts)
        return _with_blanks(dated, column, of_value)
    bins = 0 if is_kinds else settings.bins
    is_numeric = all(issubclass(kind, numbers.Real) for kind in set(map(type, values)))
    is_binned = is_numeric and bins > 0 and len(values) > MOST_UNBINNED and column.order is None
    if is_binned:
        names, group_of_value = _quantile_bins(column, len(values), bins, count)
    elif len(values) > MOST_SLICES:
        raise InputError("too-many-slices", name=column.name, most=MOST_SLICES)
    else:
        present = set(values)
        declared = [value for value in column.order or () if value in present]
        ordered = declared or sorted(values, key=None if is_numeric else str)
        position = {value: at for at, value in enumerate(ordered)}
        names = list(map(_written, ordered))
        group_of_value = [position.get(value, len(ordered)) for value in column.values]
    is_ordered = not is_kinds and (is_binned or column.order is not None)
    named = SliceColumn(name, [*names], is_binned, is_ordered, is_kinds=is_kinds)
    return _with_blanks(named, column, group_of_value)


def _with_blanks(
    named: SliceColumn, column: Categorical, group_of_value: list[int]
) -> tuple[SliceColumn, Grouping]:
    groups = [*named.groups, None] if None in column.values else named.groups
    codes = column.translate(group_of_value, len(groups))
    return named._replace(groups=groups), Grouping(codes, len(groups))


def check_every(columns: Iterable[SliceColumn], settings: Settings) -> None:
    if settings.every is not None and not any(column.period for column in columns):
        raise InputError("every-needs-dates")


def _quantile_bins(
    column: Categorical, known: int, bins: int, count: Array | None
) -> tuple[list[str], list[int]]:
    """The name of each bin, and the bin of each value. A missing one comes after the last bin."""
    values = np.array([np.nan if value is None else value for value in column.values], float)
    order = values.argsort()[:known]
    rows_up_to = np.bincount(column.codes, count, len(values))[order].cumsum()
    quantiles = rows_up_to.searchsorted(np.arange(1, bins) * rows_up_to[-1] / bins)
    lasts = np.unique(np.append(quantiles, known - 1))
    firsts = np.append(0, lasts[:-1] + 1)
    names = [
        " – ".join(dict.fromkeys(_rounded(column.values[at]) for at in ends))
        for ends in zip(order[firsts], order[lasts], strict=True)
    ]
    return names, values[order[lasts]].searchsorted(values).tolist()


def _written(value: Label) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _rounded(value: float) -> str:
    is_fractional = isinstance(value, float) and abs(value) < 1e5
    return _written(float(f"{value:.6g}") if is_fractional else value)
