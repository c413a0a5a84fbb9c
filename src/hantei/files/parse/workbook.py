"""Excel and OpenDocument workbooks."""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar
from xml.etree import ElementTree

import python_calamine as calamine

from hantei.arrow import Column, cell_text, column_of
from hantei.errors import InputError
from hantei.files.cells import UNCALCULATED
from hantei.files.locate.content import Content
from hantei.files.locate.header import HEAD_ROWS, Header, find_header
from hantei.files.locate.sheets import (
    SheetOutline,
    are_stacked,
    choose_sheets,
    named_sheets,
    refuse_copied_sheet,
)
from hantei.files.parse.table import FileTable, TableInMemory
from hantei.files.parse.xlsx import Package
from hantei.language import Message

T = TypeVar("T")


class _Sheet(NamedTuple):
    cells: calamine.CalamineSheet
    #: The first rows as text, from the sheet's first row and column.
    head: list[list[str]]
    header: Header


def open_workbook(content: Content, asked: Collection[str]) -> list[FileTable]:
    with content.naming_errors(calamine.CalamineError, ElementTree.ParseError, KeyError):
        data = content.read()
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError("password", file=content.name)
        try:
            book = calamine.load_workbook(io.BytesIO(data))
        except calamine.PasswordError:
            raise InputError("password", file=content.name) from None
        package = Package(data)

        named = named_sheets(content, book.sheet_names)
        sheets = {}
        for name in named or _visible_sheets(book):
            package.refuse_far_cell(name)
            if sheet := _load(book, name, asked, has_header=content.file.header):
                sheets[name] = sheet
        if not sheets:
            raise InputError("empty-file", file=content.name)
        outlines = {name: SheetOutline(s.header, s.cells.height) for name, s in sheets.items()}
        chosen = list(sheets) if named else choose_sheets(content, outlines, bool(asked))
        others = [name for name in sheets if name not in chosen]
        if not named:
            others += [name for name in book.sheet_names if name not in _visible_sheets(book)]
        note = Message(
            "reading.sheet-of" if others else "reading.sheet", sheet=chosen, others=others
        )
        tables = [SheetTable(content, name, sheets[name], package, note) for name in chosen]
        for table in tables:
            table.book_sheets = book.sheet_names
        if not named and len(tables) > 1:
            rows = {name: table.rows for name, table in zip(chosen, tables, strict=True)}
            refuse_copied_sheet(content, rows)
        return [*tables]


def _visible_sheets(book: calamine.CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == calamine.SheetVisibleEnum.Visible
        and sheet.typ == calamine.SheetTypeEnum.WorkSheet
    ]


def _load(
    book: calamine.CalamineWorkbook, name: str, asked: Collection[str], *, has_header: bool
) -> _Sheet | None:
    """None for an empty sheet."""
    try:
        cells = book.get_sheet_by_name(name, load_merged_cells=True)
    except calamine.MergedCellsNotSupported:
        cells = book.get_sheet_by_name(name, load_merged_cells=False)
    rows = cells.to_python(skip_empty_area=False, nrows=HEAD_ROWS)
    head = [list(map(cell_text, row)) for row in rows]
    header = find_header(head, asked, exists=has_header)
    return None if header is None else _Sheet(cells, head, header)


class SheetTable(TableInMemory):
    def __init__(
        self, content: Content, name: str, sheet: _Sheet, package: Package, note: Message
    ) -> None:
        rows = sheet.cells.to_python(
            skip_empty_area=False, preserve_errors=True, empty_as_none=True
        )
        width = len(sheet.header.names)
        for row, column in package.uncalculated_cells(name):
            if row < len(rows) and column < width:
                rows[row][column] = UNCALCULATED
        below_header = sheet.header.rows.stop
        _fill_merged_cells(rows, sheet.cells, below_header)
        self.rows = rows[below_header:]
        columns = _LazyColumns(sheet.header.names, self.rows)
        super().__init__(content, columns, first_record=below_header + 1)
        self.take_header(sheet.header, sheet.head)
        self._note = note
        if are_stacked(content):
            self.sheet = self.constants["sheet"] = name

    def notes(self) -> list[Message]:
        return [self._note]


def _fill_merged_cells(
    rows: list[list[T]], cells: calamine.CalamineSheet, below_header: int
) -> None:
    """A cell that is merged over several rows holds for each of them."""
    try:
        ranges = cells.merged_cell_ranges
    except (calamine.MergedCellsNotSupported, calamine.MergedCellsNotLoaded):
        return
    for (top, column), (bottom, _) in ranges:
        if below_header <= top < len(rows) and column < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]


class _LazyColumns(Mapping[str, Column]):
    """The columns of a sheet's rows, each converted when it is first needed."""

    def __init__(self, names: list[str], rows: Sequence[Sequence[object]]) -> None:
        self._positions = {name: at for at, name in enumerate(names)}
        self._rows = rows
        self._converted: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._converted:
            at = self._positions[name]
            cells = [row[at] for row in self._rows]
            values = [c.value if type(c) is calamine.CellError else c for c in cells]
            self._converted[name] = column_of(values)
        return self._converted[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)
