"""A document for Word."""

import io
from collections import Counter

import docx
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell

from hantei.presentation.document import Bullets, DisplayTable, Document, Figure, Paragraph, visible
from hantei.presentation.layout.images import as_image
from hantei.presentation.layout.paper import Exhibit, blocks_of, table_fit

_TEXT_WIDTH = Mm(166)
_FIGURE_WIDTH = Mm(105)
_TABLE_POINTS = 9.5
_NOTE = "Note"
_TABLE_TEXT = "Table Text"
_STYLE_OF_TONE = {"plain": "Normal", "aside": _NOTE, "verdict": "Normal"}
_GATE_COLOURS = {"passed": RGBColor(0, 0x66, 0x4A), "failed": RGBColor(0xA8, 0x2A, 0)}


def lay_out(document: Document) -> bytes:
    word = _blank(document)
    word.add_heading(visible(document.title), 1)
    numbers: Counter[str] = Counter()
    for block in blocks_of(document):
        if isinstance(block, Exhibit):
            kind = "figure" if isinstance(block.body, Figure) else "table"
            numbers[kind] += 1
            _add_exhibit(word, block, document.translate(f"paper.{kind}", number=numbers[kind]))
        elif isinstance(block, Bullets):
            for item in block.items:
                word.add_paragraph(visible(item), "List Bullet")
        else:
            _add_paragraph(word, block)
    content = io.BytesIO()
    word.save(content)
    return content.getvalue()


def _blank(document: Document) -> WordDocument:
    """A4, in black, with a font for Japanese."""
    word = docx.Document()
    word.core_properties.author = word.core_properties.comments = ""
    word.core_properties.title = visible(document.title)[:255]
    (page,) = word.sections
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(22)
    for name in (_NOTE, _TABLE_TEXT):
        word.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = word.styles["Normal"]
    points = {"Normal": 10.5, "Heading 1": 15, "Heading 2": 12, "Caption": 10, _NOTE: 9}
    for name, size in points.items():
        style = word.styles[name]
        style.font.size = Pt(size)
        style.font.color.rgb = RGBColor(0, 0, 0)
        fonts = style.element.get_or_add_rPr().get_or_add_rFonts()
        fonts.attrib.clear()
        fonts.set(qn("w:eastAsia"), "Yu Mincho")
        style.font.name = "Times New Roman"
        style.paragraph_format.space_after = Pt(6)
    word.styles["Caption"].font.bold = False
    word.styles["Caption"].paragraph_format.space_before = Pt(12)
    word.styles[_NOTE].paragraph_format.space_before = Pt(3)
    in_table = word.styles[_TABLE_TEXT].paragraph_format
    in_table.space_before = in_table.space_after = Pt(1.5)
    in_table.line_spacing = 1
    for language in word.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "ja-JP")
    return word


def _add_paragraph(word: WordDocument, paragraph: Paragraph) -> None:
    added = word.add_paragraph(style=_STYLE_OF_TONE.get(paragraph.tone, "Heading 2"))
    run = added.add_run(visible(paragraph.text))
    if paragraph.tone == "verdict":
        run.bold = True
    elif paragraph.tone in _GATE_COLOURS:
        run.font.color.rgb = _GATE_COLOURS[paragraph.tone]


def _add_exhibit(word: WordDocument, exhibit: Exhibit, label: str) -> None:
    if isinstance(exhibit.body, Figure):
        picture = word.add_paragraph()
        picture.alignment = WD_ALIGN_PARAGRAPH.CENTER
        picture.paragraph_format.space_before = Pt(14)
        picture.paragraph_format.keep_with_next = True
        picture.add_run().add_picture(
            io.BytesIO(as_image(exhibit.body.chart, "png")), _FIGURE_WIDTH
        )
    caption = word.add_paragraph(style="Caption")
    caption.add_run(label + " ").bold = True
    caption.add_run(visible(exhibit.title))
    caption.paragraph_format.keep_with_next = bool(exhibit.notes)
    if isinstance(exhibit.body, DisplayTable):
        caption.paragraph_format.keep_with_next = True
        _add_table(word, exhibit.body)
    for note in exhibit.notes:
        word.add_paragraph(visible(note), _NOTE)


def _add_table(word: WordDocument, table: DisplayTable) -> None:
    """With the three rules that journals use."""
    shares, scale = table_fit(table)
    added = word.add_table(0, len(shares))
    added.autofit = False
    for column, share in zip(added.columns, shares, strict=True):
        column.width = Mm(_TEXT_WIDTH.mm * share)
    headings = [["", table.over, *[""] * (len(shares) - 2)]] * bool(table.over) + [table.header]
    rows, style = [*headings, *table.rows], word.styles[_TABLE_TEXT]
    for at, texts in enumerate(rows):
        row = added.add_row()
        is_heading = at < len(headings)
        for setting in ("cantSplit", *["tblHeader"] * is_heading):
            row._tr.get_or_add_trPr().append(parse_xml(f"<w:{setting} {nsdecls('w')}/>"))
        rules = ["top"] * (at == 0) + ["bottom"] * (at in (len(headings) - 1, len(rows) - 1))
        cells = row.cells
        if table.over and at == 0:
            cells = (cells[0], cells[1].merge(cells[-1]))
        for cell, text, side in zip(cells, texts, table.align, strict=False):
            _add_rules(cell, rules)
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style.style_id
            paragraph.paragraph_format.keep_with_next = len(rows) < 30 and at < len(rows) - 1
            if side == ">":
                is_over = table.over and at == 0
                paragraph.alignment = (
                    WD_ALIGN_PARAGRAPH.CENTER if is_over else WD_ALIGN_PARAGRAPH.RIGHT
                )
            run = paragraph.add_run(visible(text))
            run.font.size = Pt(int(2 * _TABLE_POINTS * scale) / 2)
            run.bold = is_heading


def _add_rules(cell: _Cell, sides: list[str]) -> None:
    if sides:
        rules = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
        cell._tc.get_or_add_tcPr().append(
            parse_xml(f"<w:tcBorders {nsdecls('w')}>{rules}</w:tcBorders>")
        )
