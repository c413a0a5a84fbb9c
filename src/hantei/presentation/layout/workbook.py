"""A document for Excel: the report, its figures, and a sheet for each list of mistakes."""

import io
import math
import re
from typing import Any

import xlsxwriter
from rich.cells import cell_len

from hantei.language import Translator
from hantei.presentation.document import (
    Bullets,
    Definitions,
    DisplayTable,
    Document,
    Figure,
    Matrix,
    NumberCell,
    Paragraph,
    Part,
    Section,
    visible,
)
from hantei.presentation.export.spreadsheet import write_text
from hantei.presentation.layout.images import as_image
from hantei.presentation.layout.linear import matrix_table, opening_of
from hantei.presentation.layout.plotting import size_of

_FIRST_WIDTH = 32
_OTHER_WIDTH = 13
#: The columns across which a sentence runs.
_TEXT_COLUMNS = 8
_LINE_POINTS = 15
_IMAGE_DPI = 150
_A4 = 9
_TONES: dict[str, dict[str, object]] = {
    "plain": {},
    "verdict": {"bold": True, "font_size": 13},
    "heading": {"bold": True, "font_size": 12},
    "aside": {"font_color": "#59626D"},
    "warning": {"bg_color": "#FFF4E5"},
    "passed": {"bold": True, "font_size": 15, "font_color": "#00664A", "bg_color": "#E0F4EC"},
    "failed": {"bold": True, "font_size": 15, "font_color": "#A82A00", "bg_color": "#FDE3D7"},
}
_HEADING = {"bold": True, "bg_color": "#EEF1F4", "bottom": 1, "text_wrap": True, "valign": "bottom"}
_FLAGGED = {"bold": True, "font_color": "#B94A00"}


class _Sheet:
    """One that is filled from the top down."""

    def __init__(self, book: Any, title: str, translate: Translator) -> None:
        name = re.sub(r"[\[\]:*?/\\']", " ", visible(title)).strip()[:26]
        taken = {sheet.name.casefold() for sheet in book.worksheets()}
        self.sheet = book.add_worksheet(
            f"{name} ({len(taken) + 1})" if name.casefold() in taken else name
        )
        self.sheet.set_paper(_A4)
        self.sheet.fit_to_pages(1, 0)
        self.sheet.hide_gridlines(2)
        self.sheet.set_column(0, 0, _FIRST_WIDTH)
        self.sheet.set_column(1, 255, _OTHER_WIDTH)
        self.book = book
        self.translate = translate
        self.row = 0
        self._styles: dict[str, Any] = {}

    def style(self, **properties: object) -> Any:
        if (key := repr(properties)) not in self._styles:
            self._styles[key] = self.book.add_format({"valign": "top", **properties})
        return self._styles[key]

    def add(self, part: Part) -> None:
        if isinstance(part, Paragraph):
            self.add_text(part.text, part.tone)
        elif isinstance(part, Bullets):
            for item in part.items:
                self.add_text(item, "warning" if part.warning else "plain")
        elif isinstance(part, Definitions):
            for entry in part.entries:
                self.add_text(self.translate("explain.entry", **entry._asdict()), "plain")
                self.add_text(entry.worked, "aside")
        elif isinstance(part, Matrix | DisplayTable):
            self.add_table(matrix_table(part, math.inf) if isinstance(part, Matrix) else part)
            self.row += 1

    def add_text(self, text: str, tone: str) -> None:
        if not text:
            return
        style = self.style(text_wrap=True, **_TONES[tone])
        self.sheet.merge_range(self.row, 0, self.row, _TEXT_COLUMNS - 1, "", style)
        write_text(self.sheet, self.row, 0, visible(text), style)
        # Excel does not fit a row to merged cells.
        scale = style.font_size / 11
        room = (
            (_FIRST_WIDTH + (_TEXT_COLUMNS - 1) * _OTHER_WIDTH) / scale / (1.1 if style.bold else 1)
        )
        self.sheet.set_row(self.row, math.ceil(cell_len(text) / room) * _LINE_POINTS * scale + 3)
        self.row += 1

    def add_table(self, table: DisplayTable) -> int:
        """Each number of a cell gets a column of its own. Returns how many columns there are."""
        start = 0
        for at, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
            parts = dict.fromkeys(
                p for cell in cells if isinstance(cell, NumberCell) for p in cell.parts
            )
            names = list(parts) or ["value"]
            side = "right" if parts or table.align[at] == ">" else "left"
            for column, name in enumerate(names, start):
                title = (
                    heading
                    if name == "value"
                    else f"{heading} {self.translate(f'workbook.{name}')}"
                )
                write_text(
                    self.sheet,
                    self.row,
                    column,
                    visible(title.strip()),
                    self.style(**_HEADING, align=side),
                )
            for row, cell in enumerate(cells):
                emphasis = _FLAGGED if (row, at) in table.flagged else {}
                is_last = at == len(table.header) - 1
                self._write(
                    self.row + 1 + row,
                    start,
                    cell,
                    names,
                    {
                        **emphasis,
                        "align": side,
                        "text_wrap": not is_last,
                        "indent": int(side == "left" and at > 0),
                    },
                )
            start += len(names)
        self.row += 1 + len(table.rows)
        return start

    def _write(
        self, row: int, start: int, cell: str, names: list[str], look: dict[str, object]
    ) -> None:
        if not isinstance(cell, NumberCell):
            if cell:
                write_text(self.sheet, row, start, visible(cell), self.style(**look))
            return
        for name, value in cell.parts.items():
            column = start + names.index(name)
            if math.isfinite(value):
                self.sheet.write_number(
                    row, column, value, self.style(**look, num_format=_number_format(cell))
                )
            elif math.isinf(value):
                write_text(self.sheet, row, column, "∞" if value > 0 else "-∞", self.style(**look))


def _number_format(cell: NumberCell) -> str:
    """With the decimals of its text."""
    if cell.unit == "exact":
        return "General"
    if cell.unit == "p-value":
        return "[<0.001]0.0E+00;0.000"
    decimals = max(map(len, re.findall(r"\.(\d+)", cell)), default=int(cell.unit == "rate"))
    digits = "#,##0" + ("." + "0" * decimals if decimals else "")
    return digits + "%" if cell.unit == "rate" else digits


def lay_out(document: Document) -> bytes:
    content, translate = io.BytesIO(), document.translate
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        report = _Sheet(book, translate("workbook.report"), translate)
        report.add_text(document.title, "aside")
        for part in opening_of(document):
            report.add(part)
        roles = ("overview", "appendix", "body")
        for section in (own for role in roles for own in document.sections if own.role == role):
            _add_section(report, section)
        figures = [
            (own.title, p) for own in document.sections for p in own.parts if isinstance(p, Figure)
        ]
        if figures:
            _add_figures(_Sheet(book, translate("workbook.figures"), translate), figures)
        for section in document.sections:
            if section.role == "mistakes":
                _add_mistakes(_Sheet(book, re.split("[:：]", section.title)[0], translate), section)
    return content.getvalue()


def _add_section(sheet: _Sheet, section: Section) -> None:
    parts = [part for part in section.parts if not isinstance(part, Figure)]
    if parts:
        sheet.row += 1
    if len(parts) == len(section.parts):
        sheet.add_text(section.title, "heading")
        sheet.add_text(section.caption, "aside")
    for part in parts:
        sheet.add(part)


def _add_figures(sheet: _Sheet, figures: list[tuple[str, Figure]]) -> None:
    breaks = []
    for at, (title, figure) in enumerate(figures):
        breaks += [sheet.row] if at and not at % 2 else []
        sheet.add_text(title, "heading")
        image = io.BytesIO(as_image(figure.chart, "png", _IMAGE_DPI))
        sheet.sheet.insert_image(
            sheet.row, 0, "figure.png", {"image_data": image, "description": visible(title)}
        )
        sheet.row += math.ceil(72 * size_of(figure.chart)[1] / _LINE_POINTS) + 1
    sheet.sheet.set_h_pagebreaks(breaks)


def _add_mistakes(sheet: _Sheet, section: Section) -> None:
    sheet.add_text(section.title, "heading")
    sheet.add_text(section.caption, "aside")
    for table in (part for part in section.parts if isinstance(part, DisplayTable)):
        top = sheet.row
        columns = sheet.add_table(table)
        sheet.sheet.autofilter(top, 0, sheet.row - 1, columns - 1)
        sheet.sheet.freeze_panes(top + 1, 0)
        sheet.sheet.repeat_rows(top)
