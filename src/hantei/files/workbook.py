"""Excel and OpenDocument workbooks."""

import functools
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

import fastexcel
import numpy as np
import polars as pl

from hantei.errors import InputError
from hantei.files.file import File
from hantei.files.headers import (
    HEAD_ROWS,
    filled,
    find_header,
    is_subtotal,
    trailer_start,
    unique_names,
)
from hantei.files.table import Batch, Kind, Table
from hantei.language import Phrase


def _cells(frame: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in frame.iter_rows()]


def open_workbook(file: File, asked: Collection[str]) -> Table:
    try:
        return _open(file, asked)
    except fastexcel.FastExcelError as error:
        raise InputError("damaged", file=file.name, detail=str(error).partition("\n")[0]) from None


def _open(file: File, asked: Collection[str]) -> Table:
    # Given the content, fastexcel tells the format by it rather than by the extension.
    book = fastexcel.read_excel(file.read())

    @functools.cache
    def load(sheet: str, dtype: Literal["string", "float"]) -> tuple[pl.DataFrame, bool]:
        loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype)
        return loaded.to_polars(), loaded.visible == "visible"

    headers = {}
    for name in _asked_sheets(file, book.sheet_names):
        grid, visible = load(name, "string")
        if (visible or file.sheet) and (found := find_header(_cells(grid.head(HEAD_ROWS)), asked)):
            headers[name] = found
    if not headers:
        raise InputError("empty-file", file=file.name)
    strongest = max(strength for _, strength in headers.values())
    sheets = [name for name, (_, strength) in headers.items() if strength >= min(strongest, 2)]
    if asked:
        sheets = [name for name in sheets if headers[name][1] == strongest]
    others = [name for name in headers if name not in sheets]
    # A sheet with more rows than the one that has the usual names may well be the real data.
    sizes = {name: load(name, "string")[0].shape for name in headers}
    sheets += [
        name
        for name in others
        if sizes[name][0] > sizes[sheets[0]][0] + 20 and sizes[name][1] > 1 and not asked
    ]
    if len(sheets) > 1:
        raise InputError("which-sheet", file=file.name, sheets=sheets)

    (sheet,), grid = sheets, load(sheets[0], "string")[0]
    at = headers[sheet][0]
    names = unique_names(_cells(grid[at])[0])
    body = grid[at + 1 :].rename(dict(zip(grid.columns, names, strict=True)))
    used = np.logical_or.reduce(
        [(c.str.strip_chars() != "").fill_null(False).to_numpy() for c in body]
    )
    end = int(used.nonzero()[0].max(initial=-1)) + 1
    tail = _cells(body[:end].tail(HEAD_ROWS))
    start = end - len(tail) + trailer_start(tail)
    words = (
        body[:start].select(pl.coalesce(pl.all())).to_series().str.contains("(?i)計|total|summe")
    )
    for row in words.arg_true():
        used[row] = not is_subtotal([cell for cell in _cells(body[row])[0] if cell])
    rows = used[:start].nonzero()[0]
    skipped = start - len(rows) + int(used[start:].sum())

    def column(name: str, kind: Kind) -> pl.Series:
        text = body[name][rows]
        if kind == "text":
            # Excel keeps a date with a time of day, and a time with a date.
            return text.str.replace(r"^1899-12-3[01] |^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")  # type: ignore[no-any-return]
        # fastexcel's text of a number is rounded, so the numbers are read as such too.
        exact = load(sheet, "float")[0][at + 1 :, names.index(name)][rows].alias(name)
        return (  # type: ignore[no-any-return]
            exact
            if exact.null_count() == text.null_count()
            else exact.cast(pl.String).fill_null(text)
        )

    def batches(wanted: Mapping[str, Kind]) -> Iterator[Batch]:
        frame = pl.DataFrame([column(name, kind) for name, kind in wanted.items()])
        yield Batch(frame, rows + at + 2, skipped=skipped)

    above = sum(filled(row) > 0 for row in _cells(grid.head(at)))
    notes = [Phrase("reading.sheet-of" if others else "reading.sheet", sheet=sheet, others=others)]
    return Table(file, body[rows[:HEAD_ROWS]], batches, "row", notes, above)


def _asked_sheets(file: File, names: list[str]) -> list[str]:
    if file.sheet is None:
        return names
    if str(file.sheet) in names:
        return [str(file.sheet)]
    if str(file.sheet).isdecimal() and 1 <= int(file.sheet) <= len(names):
        return [names[int(file.sheet) - 1]]
    raise InputError("unknown-sheet", file=file.name, sheet=file.sheet, sheets=names)
