"""Which sheets of a workbook hold the data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hantei.errors import InputError
from hantei.files.locate.content import Content
from hantei.files.locate.header import Header
from hantei.files.names import meaning_of
from hantei.inputs.vocabulary import normalize_text

ALL_SHEETS = "*"
# A sheet that is longer by this many rows may well be the real data, whatever its header says.
_NOTABLY_LONGER = 20


class SheetOutline(NamedTuple):
    header: Header
    rows: int


def named_sheets(content: Content, names: Sequence[str]) -> list[str] | None:
    """The sheets that the user named. None where the choice is left to hantei."""
    sheet = content.file.sheet
    given = [sheet] if isinstance(sheet, str | int) else list(sheet or ())
    if not given or ALL_SHEETS in given:
        return None
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    sheets = []
    for text in map(str, given):
        if text not in names:
            text = by_number.get(normalize_text(text).lstrip("0"), text)
        if text not in names:
            raise InputError("unknown-sheet", file=content.name, sheet=text, sheets=names)
        if text in sheets:
            raise InputError("file-twice", file=f"{content.name} ({text})")
        sheets.append(text)
    return sheets


def are_stacked(content: Content) -> bool:
    return content.file.sheet == ALL_SHEETS or isinstance(content.file.sheet, tuple)


def choose_sheets(content: Content, outlines: Mapping[str, SheetOutline], asked: bool) -> list[str]:
    """Choose among the visible sheets that are not empty. `asked` if the user named columns."""
    strongest = max(outline.header.strength for outline in outlines.values())
    if are_stacked(content):
        # Only a sheet with no sign of the table, such as a cover, is passed over.
        return [
            name
            for name, (header, rows) in outlines.items()
            if header.strength >= min(strongest, 1)
            or (len(header.names) > 1 and any(map(meaning_of, header.names)))
            or (len(header.names) > 1 and rows > _NOTABLY_LONGER)
        ]
    enough = strongest if asked else min(strongest, 2)
    sheets = [name for name, outline in outlines.items() if outline.header.strength >= enough]
    if not asked:
        sheets += [
            name
            for name, (header, rows) in outlines.items()
            if name not in sheets
            and rows > outlines[sheets[0]].rows + _NOTABLY_LONGER
            and len(header.names) > 1
        ]
    if len(sheets) > 1:
        raise InputError("which-sheet", file=content.name, sheets=sheets)
    return sheets


def refuse_copied_sheet(content: Content, sheets: Mapping[str, Sequence[Sequence[object]]]) -> None:
    """A sheet that gathers the others' rows, or is an excerpt of them, would count them twice."""
    # Without the first column, which often numbers each sheet's rows afresh.
    distinct = {name: {repr(row[1:]) for row in rows} for name, rows in sheets.items()}
    times = Counter(row for rows in distinct.values() for row in rows)
    for name in sorted(distinct, key=lambda name: -len(distinct[name])):
        own_rows = distinct[name]
        # Rows that recur within a sheet say nothing by recurring in another.
        is_mostly_distinct = len(own_rows) > max(_NOTABLY_LONGER, 0.9 * len(sheets[name]))
        if is_mostly_distinct and sum(times[row] > 1 for row in own_rows) > 0.9 * len(own_rows):
            raise InputError("sheet-copied", file=content.name, sheet=name)
