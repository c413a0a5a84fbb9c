"""Where the header stands among the first rows of a sheet or a text file."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from hantei.files.cells import is_blank, is_numeral
from hantei.files.names import (
    LONGEST_HEADING,
    Rank,
    meaning_of,
    name_key,
    numbered_names,
    unique_names,
)

TextRow: TypeAlias = Sequence[str]

#: How many rows at the top are searched for the header.
HEAD_ROWS = 200
#: The `strength` of a column that was asked for, or of two usual names. It leaves no doubt.
FIRM_STRENGTH = 4


class Header(NamedTuple):
    names: list[str]
    #: The header's rows, counted from 0. It is empty where the file is said to have none.
    rows: range
    #: How much speaks for this being the header of a table of predictions. 0 if nothing does.
    strength: int
    #: "no-header" if it reads like data, and "has-header" if a first row of data reads like one.
    fault: str | None = None


def filled(cells: TextRow) -> int:
    return sum(not is_blank(cell) for cell in cells)


def find_header(rows: Sequence[TextRow], asked: Collection[str], *, exists: bool) -> Header | None:
    """None if all the rows are empty. `asked` are the columns that the user named."""
    rows = [[cell[:LONGEST_HEADING] for cell in row] for row in rows]
    widths = [filled(row) for row in rows]
    if not any(widths):
        return None
    usual_width = _commonest([width for width in widths[len(rows) // 2 :] + widths if width])
    if not exists:
        first = next(at for at, width in enumerate(widths) if width >= min(usual_width, 2))
        fields = _commonest([len(row) for row in rows[first:] if filled(row)])
        is_header = strength(rows[first], ()) >= FIRM_STRENGTH and not _recurs(rows, first)
        fault = "has-header" if is_header else None
        return Header(numbered_names(fields), range(first, first), 0, fault)

    keys = {name_key(name) for name in asked}
    # A title is narrower than the table. A header may lack only the name of an index.
    spans_table = [
        width >= max(usual_width - 1, min(usual_width, 2)) and _extent(row) >= usual_width
        for row, width in zip(rows, widths, strict=True)
    ]
    strengths = [strength(row, keys) for row in rows]
    first = spans_table.index(True)

    def likelihood(at: int) -> tuple[int, bool, int]:
        # Within the table, words that recur further down are values and no names.
        holds_values = at > first and strengths[at] > 0 and _recurs(rows, at)
        return 0 if holds_values else strengths[at], spans_table[at], -at

    at = max(range(len(rows)), key=likelihood)
    alone = Header(unique_names(rows[at]), range(at, at + 1), strengths[at])
    two_rows = _with_second_row(rows, at, keys) or _under_group_names(rows, at, keys)
    is_data = not strengths[at] and _reads_as_data(rows, at)
    return two_rows or alone._replace(fault="no-header" if is_data else None)


def strength(cells: TextRow, keys: Collection[str]) -> int:
    """Points for each column that was asked for, and for each role that has a name here."""
    if filled(cells) < 2:
        return 0
    asked = len(set(map(name_key, cells)).intersection(keys)) if keys else 0
    points: dict[str, int] = {}
    for meaning in filter(None, map(meaning_of, cells)):
        own = 2 if meaning.rank < Rank.HINT else 1
        points[meaning.role] = max(points.get(meaning.role, 0), own)
    # One such word alone may be a value, as "TRUE" and "y" often are.
    role_points = sum(points.values()) if asked or len(points) > 1 else 0
    return FIRM_STRENGTH * asked + role_points


def _commonest(numbers: list[int]) -> int:
    return Counter(numbers).most_common(1)[0][0]


def _extent(cells: TextRow) -> int:
    return max((number for number, cell in enumerate(cells, 1) if not is_blank(cell)), default=0)


def _recurring_cells(rows: Sequence[TextRow], at: int) -> list[bool]:
    """For each filled cell of a row, whether a different row below has it in the same column."""
    below = [row for row in rows[at + 1 :] if row != rows[at]]
    return [
        any(column < len(row) and row[column] == cell for row in below)
        for column, cell in enumerate(rows[at])
        if not is_blank(cell)
    ]


def _recurs(rows: Sequence[TextRow], at: int) -> bool:
    return any(_recurring_cells(rows, at))


def _reads_as_data(rows: Sequence[TextRow], at: int) -> bool:
    cells = [cell for cell in rows[at] if not is_blank(cell)]
    if len(cells) > 2 and cells == [str(number) for number in range(len(cells))]:
        return False  # What pandas calls columns that have no names.
    pairs = zip(cells, _recurring_cells(rows, at), strict=True)
    like_names = [cell for cell, recurs in pairs if not recurs and not is_numeral(cell)]
    return len(like_names) < len(cells) / 2 and not any(map(meaning_of, like_names))


def _with_second_row(rows: Sequence[TextRow], at: int, keys: Collection[str]) -> Header | None:
    """The header together with a row of more names right under it."""
    if at + 2 >= len(rows) or not filled(rows[at + 1]) or _recurs(rows, at + 1):
        return None
    upper, lower = rows[at], rows[at + 1]
    cells = [cell for cell in lower if not is_blank(cell)]
    if any(map(is_numeral, cells)):
        return None
    # In a header of two rows, a name that spans columns leaves a blank or a repeat beside it.
    spanned = [
        column
        for column in range(1, len(lower))
        if not is_blank(lower[column])
        and (column >= len(upper) or is_blank(upper[column]) or upper[column] == upper[column - 1])
    ]
    if spanned and (any(map(is_blank, lower[: len(upper)])) or any(map(meaning_of, cells))):
        return _joined(rows, at, keys)
    return None


def _under_group_names(rows: Sequence[TextRow], at: int, keys: Collection[str]) -> Header | None:
    """The header together with a row above it, if that names groups of its columns."""
    if not at or not filled(rows[at - 1][1:]) or any(map(is_numeral, rows[at - 1])):
        return None
    joined = _joined(rows, at - 1, keys)
    return joined if joined.names[: len(rows[at])] != unique_names(rows[at]) else None


def _joined(rows: Sequence[TextRow], at: int, keys: Collection[str]) -> Header:
    """One name a column from two rows: the lower, with its group's name where that is needed."""
    width = max(len(rows[at]), len(rows[at + 1]))
    upper, lower = (
        [cell.strip() for cell in row] + [""] * (width - len(row)) for row in rows[at : at + 2]
    )
    times = Counter(lower)
    group = ""
    names = []
    for above, name in zip(upper, lower, strict=True):
        group = above or (group if name else "")
        whole = f"{group} {name}".strip() if group != name else name
        alone, joined = meaning_of(name), meaning_of(whole)
        says_more = joined is not None and joined.rank < Rank.HINT and joined != alone
        needs_group = not name or times[name] > 1 or name_key(whole) in keys
        names.append(whole if needs_group or (says_more and name_key(name) not in keys) else name)
    end = at + 2
    # Under two rows of names, pandas gives the name of the index a row of its own.
    if end < len(rows) and filled(rows[end]) == filled(rows[end][:1]) == 1 and not names[0]:
        names[0] = rows[end][0]
        end += 1
    return Header(unique_names(names), range(at, end), strength(names, keys))
