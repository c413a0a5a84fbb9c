"""Dates and times as people write them, cut into periods."""

import datetime
import re
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple, get_args

from hantei.errors import InputError
from hantei.inputs.arrays import Name
from hantei.inputs.labels import Categorical, Label, encode
from hantei.inputs.settings import Period
from hantei.inputs.vocabulary import normalize_text

if TYPE_CHECKING:
    from hantei.arrow import Column

#: Unless told otherwise, the period is the shortest that gives no more than this many.
MOST_PERIODS = 40
#: This many of a column's first values show whether it holds times of day.
HEAD = 50
_TIME = (
    r"(?:(?P<japanese>午前|午後) ?)?(?P<hour>\d\d?)(?::\d\d(?::\d\d(?:[.,]\d+)?)?|時[\d分秒]*)"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|jst|[-+]\d\d(?::?\d\d)?)?"
)
_MOMENT = re.compile(
    r"(?:(?:(?P<year>\d{4})[-/.年](?P<month>\d\d?)(?:[-/.月](?P<day>\d\d?)日?|月)?"
    r"|(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<last>\d{4})"
    r"|(?P<compact>(?:19|20)\d{6})(?:[ t_]?\d{4}(?:\d\d)?)?)"
    rf"(?: ?\(\w+\))?[ t_]?)?(?:{_TIME})?",
    re.IGNORECASE,
)
_REIWA = re.compile(r"^(?:R|令和) ?(\d\d?)(?=[./年]\d\d?[./月]\d)")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAMED_MONTH = re.compile(
    rf"^(?:(\d\d?)[ -])?({'|'.join(_MONTHS)})[a-z]*\.?[ -](?:(\d\d?),? )?(\d{{4}})", re.IGNORECASE
)
_NO_DATE = datetime.datetime(1900, 1, 1)
_STARTS: dict[str, Callable[[datetime.datetime], datetime.datetime]] = {
    "hour": lambda moment: moment,
    "day": lambda moment: moment.replace(hour=0),
    "week": lambda moment: moment.replace(hour=0) - datetime.timedelta(moment.weekday()),
    "month": lambda moment: moment.replace(day=1, hour=0),
    "year": lambda moment: moment.replace(month=1, day=1, hour=0),
}
_FORMATS = {"hour": "%Y-%m-%d %H:00", "month": "%Y-%m", "year": "%Y"}


class Times(NamedTuple):
    """A column's values, each to the hour."""

    by_value: dict[Label, datetime.datetime]
    #: The periods that they are exact enough for, shortest first.
    periods: Sequence[Period]


class Periods(NamedTuple):
    period: Period
    #: In order of time.
    names: list[str]
    #: When each begins, in days.
    starts: list[float]
    of_value: dict[Label, int]


def _match(value: Label) -> re.Match[str] | None:
    text = str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
    plain = _REIWA.sub(lambda era: str(2018 + int(era[1])), normalize_text(text[:80]))
    plain = _NAMED_MONTH.sub(_with_month_numbered, plain)
    match = _MOMENT.fullmatch(plain) if plain else None
    is_decimal = match is not None and match["year"] and not match["day"] and "." in text
    return None if is_decimal else match


def _with_month_numbered(date: re.Match[str]) -> str:
    """14 May 2026 and May 14, 2026 as 2026-5-14."""
    day, month = date[1] or date[3], _MONTHS.index(date[2].lower()) + 1
    return f"{date[4]}-{month}" + (f"-{day}" if day else "")


def has_times_of_day(head: Collection[Label]) -> bool:
    """Whether all the first values are times on a 24-hour clock, with a colon after the hour."""
    matches = [_match(value) for value in head if value is not None]
    times = [match for match in matches if match and match["hour"]]
    is_plain = not any(m["half"] or m["japanese"] or ":" not in m[0] for m in times)
    return bool(times) and is_plain and 2 * sum(map(bool, matches)) > len(matches)


def coded_by_hour(text: "Column", name: Name) -> Categorical:
    """Timestamps without their minutes, which would make nearly every row a value of its own."""
    import pyarrow.compute as pc

    from hantei.arrow import as_text

    if not hasattr(text, "dictionary"):
        text = pc.list_element(pc.split_pattern(as_text(text), ":", max_splits=1), 0)
    coded = encode(text, name)
    return coded.renamed(
        [f"{v}:00" if v and re.search(r"(^|[\sT_])\d\d?$", v) else v for v in coded.values]
    )


def read_times(column: Categorical, *, is_required: bool = False) -> Times | None:
    """None unless the column holds dates or times. One that mostly does must do so throughout."""
    values = [value for value in column.values if value is not None]
    head = sorted(values[:HEAD], key=str)
    if not values or 2 * sum(_match(value) is not None for value in head) <= len(head):
        return None
    matches = {value: _match(value) for value in values}
    found = [match for match in matches.values() if match]
    day_first = _is_day_first(found)
    if day_first is None:
        if is_required:
            raise InputError("day-or-month", name=column.name, value=head[0])
        return None
    by_value = {value: _moment(match, day_first) for value, match in matches.items()}
    valid = {value: moment for value, moment in by_value.items() if moment is not None}
    if odd := sorted(by_value.keys() - valid.keys(), key=str):
        are_codes = all(match["compact"] for match in found)
        if is_required or (len(values) > MOST_PERIODS and not are_codes):
            raise InputError("not-a-date", name=column.name, value=odd[0])
        return None
    periods = get_args(Period)
    if not any(match["month"] or match["first"] or match["compact"] for match in found):
        return Times(valid, ["hour"])
    if any(match["year"] and not match["day"] for match in found):
        return Times(valid, periods[periods.index("month") :])
    return Times(valid, periods if any(match["hour"] for match in found) else periods[1:])


def _is_day_first(matches: Sequence[re.Match[str]]) -> bool | None:
    """For dates that end in the year. None where 1/2/2024 could be either."""
    dates = [match for match in matches if match["first"]]
    if all(match["mark"] == "." for match in dates) or any(int(m["first"]) > 12 for m in dates):
        return True
    return False if any(int(match["second"]) > 12 for match in dates) else None


def _moment(match: re.Match[str] | None, day_first: bool) -> datetime.datetime | None:
    if match is None:
        return None
    hour = int(match["hour"] or 0)
    if half := (match["half"] or match["japanese"] or "").lower():
        hour = hour % 12 + (12 if half in ("pm", "午後") else 0)
    if compact := match["compact"]:
        parts = [compact[:4], compact[4:6], compact[6:]]
    elif match["first"]:
        day_and_month = [match["first"], match["second"]]
        parts = [match["last"], *(day_and_month[::-1] if day_first else day_and_month)]
    else:
        parts = [match["year"], match["month"], match["day"] or "1"]
    try:
        year, month, day = _NO_DATE.timetuple()[:3] if parts[0] is None else map(int, parts)
        # A night shift's 25:00 is one o'clock on the next day.
        return (
            datetime.datetime(year, month, day) + datetime.timedelta(hours=hour)
            if hour < 48
            else None
        )
    except (ValueError, OverflowError):
        return None


def cut(times: Times, every: Period | None, name: Name) -> Periods:
    def starts(period: Period) -> dict[Label, datetime.datetime]:
        return {value: _STARTS[period](moment) for value, moment in times.by_value.items()}

    if every is not None and every not in times.periods:
        raise InputError("every-too-short", name=name, every=every, periods=times.periods)
    few_enough = (p for p in times.periods if len(set(starts(p).values())) <= MOST_PERIODS)
    period = every or next(few_enough, times.periods[-1])
    start_of = starts(period)
    in_order = sorted(set(start_of.values()))
    position = {start: at for at, start in enumerate(in_order)}
    form = "%H:00" if list(times.periods) == ["hour"] else _FORMATS.get(period, "%Y-%m-%d")
    return Periods(
        period,
        [start.strftime(form) for start in in_order],
        [(start - in_order[0]) / datetime.timedelta(1) for start in in_order],
        {value: position[start] for value, start in start_of.items()},
    )
