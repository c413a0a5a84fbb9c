"""Rows for Excel, which would otherwise run a cell as a formula or turn an ID into a number."""

import io
import os
from typing import Any

import polars as pl

from hantei.errors import InputError
from hantei.presentation.writing import SHEET_SUFFIXES, check_target, write_whole

_MOST_SHEET_ROWS = 1_048_575
# A number that Excel would show as it stands.
_NUMBER = r"^-?(0|[1-9]\d{0,10})(\.\d+)?(e[-+]\d+)?$"
_FORMULA = r"^[\s'\x00-\x1f]*[=+\-@＝＋－＠]"
# Leading zeros, many digits, and codes such as 1-2 or 3E5 that would become dates or numbers.
_CODE = r"(?i)^(\d[\d,.]*|\d+e\d+|\d{1,4}[-/]\d{1,2})$"


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(
            column.name, [v if v is None else str(v) for v in column.to_list()], pl.String
        )
    return column.cast(pl.String)


def _guarded(text: pl.Series) -> pl.Series:
    cell = pl.first()
    guard = (
        pl.when(cell.str.contains(_NUMBER))
        .then(cell)
        .when(cell.str.contains(_FORMULA))
        .then("'" + cell)
        # A tab does not show, and makes Excel keep the cell as text.
        .when(cell.str.contains(_CODE))
        .then("\t" + cell)
        .otherwise(cell)
    )
    return text.to_frame().select(guard).to_series().alias(text.name)


def as_csv(frame: pl.DataFrame) -> bytes:
    header = (
        _guarded(pl.Series(frame.columns))
        .to_frame()
        .transpose()
        .write_csv(include_header=False, line_terminator="\r\n")
    )
    body = pl.DataFrame([_guarded(_as_text(column)) for column in frame]).write_csv(
        include_header=False, line_terminator="\r\n"
    )
    return (header + body).encode("utf-8-sig")


def as_xlsx(frame: pl.DataFrame) -> bytes:
    import xlsxwriter

    if frame.height > _MOST_SHEET_ROWS:
        raise InputError("sheet-too-long", rows=frame.height)
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for at, text in enumerate(map(_as_text, frame)):
            numeric = (
                text.str.contains(_NUMBER).all() and not text.str.contains(r"^-?\d+\.\d0$").any()
            )
            sheet.write_string(0, at, text.name, bold)
            for row, cell in enumerate(text, 1):
                if cell is not None:
                    sheet.write_number(row, at, float(cell)) if numeric else sheet.write_string(
                        row, at, cell
                    )
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return content.getvalue()


def save_mistakes(result: Any, path: str | os.PathLike[str], lang: str | None) -> None:
    target = check_target(path, SHEET_SUFFIXES, result.source.files)
    write_whole(
        target, (as_csv if target.suffix.lower() == ".csv" else as_xlsx)(result.mistakes(lang))
    )
