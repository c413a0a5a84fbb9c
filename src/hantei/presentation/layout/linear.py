"""A document in one column of plain parts, for the formats that have no figures."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from hantei.language import Translator
from hantei.presentation.document import (
    Bullets,
    Definitions,
    DisplayTable,
    Document,
    Figure,
    KeyFigures,
    Matrix,
    Paragraph,
    Part,
    PlainPart,
    Role,
    Section,
)

#: The columns of a terminal.
WIDTH = 80
_RANK_OF_TONE = {"verdict": 0, "aside": 4}


def parts_in(document: Document, role: Role) -> list[Part]:
    return [part for section in document.sections if section.role == role for part in section.parts]


def verdict_first(parts: list[Part]) -> list[Part]:
    """And the small print last."""

    def rank(part: Part) -> int:
        if isinstance(part, Paragraph):
            return 1 if part.live and part.tone == "plain" else _RANK_OF_TONE.get(part.tone, 2)
        return 3 if isinstance(part, Bullets) and part.warning else 2

    return sorted(parts, key=rank)


def opening_of(document: Document) -> list[Part]:
    return [*parts_in(document, "requirements"), *verdict_first(parts_in(document, "opening"))]


def plain_passages(sections: Iterable[Section], translate: Translator) -> Iterator[list[PlainPart]]:
    for section in sections:
        plain: list[PlainPart] = (
            [Paragraph(section.title, "heading")] if section.needs_title else []
        )
        for passage in section.passages:
            for part in passage:
                if isinstance(part, Definitions):
                    for name, meaning, worked in part.entries:
                        entry = translate("explain.entry", name=name, meaning=meaning)
                        yield [Paragraph(entry), Bullets([worked])]
                elif isinstance(part, Matrix):
                    plain.append(matrix_table(part, WIDTH, names_cells=True))
                elif not isinstance(part, Figure | KeyFigures):
                    plain.append(part)
            yield plain
            plain = []


def matrix_table(matrix: Matrix, width: float, *, names_cells: bool = False) -> DisplayTable:
    """With the fullest headings that fit so many characters."""
    texts = [
        [
            f"{cell.text} {cell.name.upper()}" if cell.name and names_cells else cell.text
            for cell in row
        ]
        for row in matrix.cells
    ]

    def table(across: list[str], down: list[str], *, names_axes: bool) -> DisplayTable:
        rows = [[heading, *row] for heading, row in zip(down, texts, strict=True)]
        corner, over = (matrix.down.title, matrix.across.title) if names_axes else ("", "")
        return DisplayTable([corner, *across], rows, "<" + ">" * len(across), over)

    across, down = matrix.across.labels, matrix.down.labels
    numbers = [f"[{number}]" for number in range(1, len(down) + 1)]
    numbered = [f"{number} {label}" for number, label in zip(numbers, down, strict=True)]
    tables = [
        table(matrix.across.headings, matrix.down.headings, names_axes=False),
        table(across, down, names_axes=True),
        table([*numbers[: len(across)], *across[len(down) :]], numbered, names_axes=True),
    ]
    return next((table for table in tables if _width(table) <= width), min(tables, key=_width))


def _width(table: DisplayTable) -> int:
    columns = list(zip(table.header, *table.rows, strict=True))
    return sum(max(map(cell_len, column)) for column in columns) + 2 * (len(columns) - 1)
