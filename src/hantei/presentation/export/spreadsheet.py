"""Rows for Excel, which would otherwise run a cell as a formula or turn an ID into a number."""

import csv
import io
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, as_text, plain_column
from hantei.errors import InputError
from hantei.language import Message, Translator

_MOST_SHEET_ROWS = 1_048_575
_MOST_SHEET_COLUMNS = 16_384
_LONGEST_CELL = 32_767
# A number that Excel would show as it stands, but for zeros at the end of a fraction.
_NUMBER = r"^-?(0|[1-9][0-9]{0,10})(\.[0-9]+)?(e[-+][0-9]{1,2})?$"
# 1.100 may be a version or a code, where 1.0 is how programs write a float.
_PADDED_FRACTION = r"\.[0-9]+0$"
_FORMULA = r"^[\s'\x00-\x1f\x{3000}]*[=+\-@＝＋－＠]"
# Leading zeros, many digits, and codes such as 1-2 or 3E5 that would become dates or numbers.
_CODE = r"(?i)^([0-9][0-9,.]*|[0-9]+e[0-9]+|[0-9]{1,4}[-/][0-9]{1,2})$"


def _guarded(text: Column) -> Column:
    def after(guard: str) -> Column:
        return pc.binary_join_element_wise(guard, text, "")

    # A tab does not show, and makes Excel keep the cell as text.
    guarded = pc.if_else(pc.match_substring_regex(text, _CODE), after("\t"), text)
    guarded = pc.if_else(pc.match_substring_regex(text, _FORMULA), after("'"), guarded)
    return pc.if_else(pc.match_substring_regex(text, _NUMBER), text, guarded)


def as_csv(columns: dict[str, Column]) -> bytes:
    content = io.StringIO()
    writer = csv.writer(content)
    writer.writerow(_guarded(pa.array(list(columns))).to_pylist())
    writer.writerows(zip(*(_guarded(text).to_pylist() for text in columns.values()), strict=True))
    return content.getvalue().encode("utf-8-sig")


def as_xlsx(columns: dict[str, Column], translate: Translator) -> bytes:
    import xlsxwriter

    if (rows := max(map(len, columns.values()))) > _MOST_SHEET_ROWS:
        raise InputError("sheet-too-long", rows=rows)
    if len(columns) > _MOST_SHEET_COLUMNS:
        raise InputError("sheet-too-wide", columns=len(columns))
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        for at, (name, text) in enumerate(columns.items()):
            is_numeric = _are_numbers(text)
            write_text(sheet, 0, at, name, bold)
            for row, cell in enumerate(text.to_pylist(), 1):
                if cell is not None and is_numeric:
                    sheet.write_number(row, at, float(cell))
                elif cell is not None:
                    write_text(sheet, row, at, _fitted(cell, translate))
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return content.getvalue()


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """It is never a formula, a number or a link."""
    # XlsxWriter would take such a text for the XML of rich text.
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def _are_numbers(text: Column) -> bool:
    is_number = pc.match_substring_regex(text, _NUMBER)
    is_padded = pc.match_substring_regex(text, _PADDED_FRACTION)
    return bool(pc.all(pc.and_not(is_number, is_padded)).as_py())


def _fitted(cell: str, translate: Translator) -> str:
    if len(cell) <= _LONGEST_CELL:
        return cell
    mark = translate("mistakes.cut", characters=len(cell))
    return cell[: _LONGEST_CELL - len(mark)] + mark


def text_columns(table: pa.Table) -> dict[str, Column]:
    return {
        name: as_text(plain_column(table[name])).cast(pa.string()) for name in table.column_names
    }


def cut_notices(columns: dict[str, Column]) -> list[Message]:
    """One for each column with cells that are too long for a workbook."""
    return [
        Message("command.cut", column=name, cells=cut, most=_LONGEST_CELL)
        for name, text in columns.items()
        if (cut := pc.sum(pc.greater(pc.utf8_length(text), _LONGEST_CELL)).as_py())
    ]
