"""What the spellings in the columns of numbers mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import MOST_EXACT
from hantei.errors import InputError
from hantei.files.file import DecimalMark
from hantei.files.parse.table import FileTable
from hantei.files.profile.chunks import Chunk
from hantei.files.profile.numerals import Numerals, Spelling
from hantei.files.profile.profile import Profile, Row
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Request, as_names, column_name
from hantei.inputs.source import DetectionLimit
from hantei.language import Message

_NEGATIVE_SENTINELS = (-9, -99, -999, -9999)
_POSITIVE_SENTINELS = (999, 9999, 99999)
# A value on more than this share of the rows is no sentinel.
_MOST_SENTINEL_SHARE = 0.1
_LIMITS = (Spelling.BELOW_LIMIT, Spelling.ABOVE_LIMIT)


class NumberFormat(NamedTuple):
    """How one column's numerals become numbers."""

    #: For files that are not told theirs.
    decimal: DecimalMark
    dtype: np.dtype[np.generic]
    #: The length of its vectors, or None for single numbers.
    width: int | None
    #: The one value of the cells beyond each limit of detection.
    beyond_limits: dict[Spelling, float]

    def apply(self, numerals: Numerals, table: FileTable) -> Array:
        values = numerals.values
        if self.width is not None and values.ndim == 1:  # Every vector of this batch is missing.
            return np.full((len(values), self.width), np.nan, np.result_type(self.dtype, np.nan))
        is_comma = (table.content.file.decimal or self.decimal) == "comma"
        thousands = Spelling.POINT_OR_THOUSANDS if is_comma else Spelling.COMMA_OR_THOUSANDS
        if thousands in numerals.written:
            values = np.where(numerals.written[thousands], np.round(values * 1000), values)
        for spelling, value in self.beyond_limits.items():
            values = np.where(numerals.mask(spelling), value, values)
        if self.dtype.kind != "f" and values.dtype.kind == "f" and np.isnan(values).any():
            return values
        return values.astype(self.dtype, copy=False)


class NumberColumns(NamedTuple):
    formats: dict[str, NumberFormat]
    notes: list[Message]
    #: The limits of detection among the scores.
    limits: tuple[DetectionLimit, ...]


def decide_numbers(
    profile: Profile, names: Sequence[str], request: Request, *, are_scores_named: bool
) -> NumberColumns:
    scores = Request(scores=request.scores).names()
    count = as_names(request.count)
    spellings = {spelling for name in names for spelling in profile.numbers(name).spellings}
    shown = spellings & {Spelling.POINT, Spelling.COMMA}
    decimal: DecimalMark = "comma" if shown == {Spelling.COMMA} else "point"
    formats, notes, limits = {}, [], []
    for name in names:
        found = profile.numbers(name)
        if len(shown) != 1:
            _refuse_ambiguous_decimals(profile, name, bool(shown) or name in count)
        if {Spelling.PERCENT, Spelling.ABOVE_ONE} <= found.spellings:
            raise _error_at(profile, "bare-percent", name, Spelling.ABOVE_ONE)
        if len(found.widths) > 1 or 0 in found.widths:
            lengths = sorted(1 if width is None else width for width in found.widths)
            raise InputError("vector-lengths", name=column_name(name), lengths=lengths)
        dtype = np.result_type(*found.dtypes or [np.float64])
        if Spelling.HUGE in found.spellings:
            dtype = _exact_dtype(profile, name)
        formats[name] = NumberFormat(decimal, dtype, next(iter(found.widths), None), {})
        for spelling in filter(found.spellings.__contains__, _LIMITS):
            if name not in scores:
                raise _error_at(profile, "not-exact", name, spelling)
            limit, note = _beyond_limit(profile, name, formats[name], spelling)
            formats[name].beyond_limits[spelling] = limit.tie
            limits.append(limit)
            notes.append(note)
        if name in scores and (sentinel := _sentinel_among_scores(profile, name)) is not None:
            if not are_scores_named:
                raise _sentinel_error(profile, name, sentinel)
            notes.append(Message("reading.code", column=name, value=sentinel))
    return NumberColumns(formats, notes, tuple(limits))


def _sentinel_among_scores(profile: Profile, name: str) -> float | None:
    """A number that may stand for "missing": any whole one among probabilities, or
    -99 or 999 far from all other amounts.
    """
    found = profile.numbers(name)
    if (found.lowest >= 0 and found.highest <= 1) or found.widths != {None}:
        return None
    if found.highest in _POSITIVE_SENTINELS and _stands_alone(profile, name, found.highest):
        return found.highest
    is_negative_sentinel = found.lowest in _NEGATIVE_SENTINELS
    sentinels: set[float] = set()
    rows = 0
    for chunk in profile.chunks():
        values = chunk.numbers[name].values
        is_outside = values < 0
        if not is_negative_sentinel:
            is_outside |= values > 1
        outside = values[is_outside]
        sentinels |= set(np.unique(outside[:1000]).tolist())
        rows += len(outside)
        if rows > profile.rows * _MOST_SENTINEL_SHARE or not (np.floor(outside) == outside).all():
            return None
    if is_negative_sentinel:
        return found.lowest if sentinels == {found.lowest} else None
    stand_out = Spelling.FRACTION in found.spellings and np.isfinite(list(sentinels)).all()
    return max(sentinels, key=abs) if stand_out and not found.spellings & set(_LIMITS) else None


def _stands_alone(profile: Profile, name: str, highest: float) -> bool:
    """Whether few rows hold this value, and no other reaches half of it."""
    rows = 0
    for chunk in profile.chunks():
        values = chunk.numbers[name].values
        if ((high := values[values > highest / 2]) != highest).any():
            return False
        rows += len(high)
    return rows <= profile.rows * _MOST_SENTINEL_SHARE


def _refuse_ambiguous_decimals(profile: Profile, name: str, points_too: bool) -> None:
    """1,234 is always ambiguous here. So is 1.234 beside 850, which may be the smaller one."""
    spellings = profile.numbers(name).spellings
    ambiguous = [Spelling.COMMA_OR_THOUSANDS]
    if points_too or Spelling.WHOLE in spellings:
        ambiguous.append(Spelling.POINT_OR_THOUSANDS)
    for spelling in filter(spellings.__contains__, ambiguous):

        def without_decimal_option(chunk: Chunk, spelling: Spelling = spelling) -> Array:
            mask = chunk.numbers[name].mask(spelling)
            return mask if chunk.table.content.file.decimal is None else np.zeros_like(mask)

        if row := profile.first_row(without_decimal_option):
            error = InputError("decimal-mark", name=column_name(name), value=row.cell(name))
            raise error.at(row.place)


def _exact_dtype(profile: Profile, name: str) -> np.dtype[np.generic]:
    """The type of whole number that holds the whole column, since floats would make ties."""
    found = profile.numbers(name)
    dtype = np.dtype(np.uint64 if np.dtype(np.uint64) in found.dtypes else np.int64)
    fits = not found.missing and Spelling.FRACTION not in found.spellings
    for chunk in profile.chunks():
        numerals = chunk.numbers[name]
        is_rounded = numerals.values.dtype.kind == "f" and numerals.magnitude >= MOST_EXACT
        fits = fits and not is_rounded and (dtype.kind == "i" or numerals.values.min() >= 0)
    if not fits:
        raise _error_at(profile, "too-many-digits", name, Spelling.HUGE)
    return dtype


def _beyond_limit(
    profile: Profile, name: str, form: NumberFormat, spelling: Spelling
) -> tuple[DetectionLimit, Message]:
    """One value for all of `<0.01`, just below every other score, or above for `>200`."""
    sign = 1 if spelling is Spelling.BELOW_LIMIT else -1
    limits = []
    lowest_other = np.inf
    for chunk in profile.chunks():
        numerals = chunk.numbers[name]
        values = sign * form._replace(beyond_limits={}).apply(numerals, chunk.table).astype(float)
        is_beyond = numerals.mask(spelling)
        limits.append(values[is_beyond])
        lowest_other = np.fmin.reduce(values[~is_beyond], initial=lowest_other)
    limit = np.concatenate(limits)
    row = _first_spelled(profile, name, spelling)
    example = row.cell(name) if row else ""
    if lowest_other < limit.max():
        other = sign * lowest_other
        error = InputError(
            "within-limit", name=column_name(name), limit=sign * limit.max(), other=other
        )
        raise error.at(row and row.place)
    note = "reading.below-limit" if sign == 1 else "reading.above-limit"
    tie = sign * float(np.nextafter(limit.min(), -np.inf))
    found = DetectionLimit(name, example, sign * float(limit.max()), tie)
    return found, Message(note, column=name, value=example, rows=len(limit))


def _first_spelled(profile: Profile, name: str, spelling: Spelling) -> Row | None:
    return profile.first_row(lambda chunk: chunk.numbers[name].mask(spelling))


def _error_at(profile: Profile, code: str, name: str, spelling: Spelling) -> InputError:
    row = _first_spelled(profile, name, spelling)
    error = InputError(code, name=column_name(name), value=row and row.cell(name))
    return error.at(row and row.place)


def _sentinel_error(profile: Profile, name: str, sentinel: float) -> InputError:
    row = profile.first_row(lambda chunk: chunk.numbers[name].values == sentinel)
    return InputError("code-as-score", name=column_name(name), value=sentinel).at(row and row.place)
