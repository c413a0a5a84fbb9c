"""A document in the order of a manuscript, which Word and LaTeX share."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from hantei.language import Translator
from hantei.presentation.document import (
    Bullets,
    DisplayTable,
    Document,
    Figure,
    Matrix,
    NumberCell,
    Paragraph,
    Section,
)
from hantei.presentation.layout.fitting import column_widths
from hantei.presentation.layout.linear import matrix_table, opening_of, plain_passages

#: The characters across the text, in the usual type of a table.
_WIDTH = 96


class Exhibit(NamedTuple):
    """A table or a figure, to be numbered."""

    title: str
    body: DisplayTable | Figure
    notes: list[str]


Block: TypeAlias = Paragraph | Bullets | Exhibit


class TableFit(NamedTuple):
    #: Each column's share of the width of the text.
    shares: list[float]
    #: The size of its type, against the usual.
    scale: float


def blocks_of(document: Document) -> list[Block]:
    """The verdict, the methods with their references, the tables and the figures."""
    translate = document.translate
    roles = ("overview", "body", "appendix")
    sections = [own for role in roles for own in document.sections if own.role == role]
    blocks = [block for section in sections for block in _blocks(section, translate)]
    exhibits = [block for block in blocks if isinstance(block, Exhibit)]
    methods = [
        block
        for section in document.sections
        if section.role == "methods"
        for block in _blocks(section, translate)
    ]
    return [
        *(part for part in opening_of(document) if isinstance(part, Paragraph | Bullets)),
        *(block for block in blocks if not isinstance(block, Exhibit)),
        *methods,
        *(
            Exhibit(document.title, _typeset(part), [])
            for part in opening_of(document)
            if isinstance(part, DisplayTable)
        ),
        *sorted(exhibits, key=lambda exhibit: isinstance(exhibit.body, Figure)),
    ]


def _blocks(section: Section, translate: Translator) -> Iterator[Block]:
    if not any(isinstance(part, DisplayTable | Matrix | Figure) for part in section.parts):
        for passage in plain_passages([section._replace(needs_title=True)], translate):
            yield from (part for part in passage if not isinstance(part, DisplayTable))
        return
    title, caption = section.title, [section.caption] if section.caption else []
    notes: list[str] = []
    for part in section.parts:
        if isinstance(part, Figure):
            yield Exhibit(title, part, caption)
            caption = []
        elif isinstance(part, Matrix | DisplayTable):
            table = matrix_table(part, _WIDTH) if isinstance(part, Matrix) else part
            notes = list(caption)
            yield Exhibit(title, _typeset(table), notes)
            title = translate(
                "paper.continued", title=title.removesuffix(translate("paper.continued", title=""))
            )
        elif isinstance(part, Paragraph) and part.tone == "heading":
            title = part.text
        elif isinstance(part, Paragraph | Bullets):
            notes += [part.text] if isinstance(part, Paragraph) else part.items


def _typeset(table: DisplayTable) -> DisplayTable:
    """With dashes and minus signs in its numbers, and without empty columns."""

    def cell(text: str) -> str:
        if not isinstance(text, NumberCell) or text.unit == "exact":
            return text
        return re.sub(r"(?<=[\d∞])-", "–", text).replace("-", "−")

    kept = [at for at in range(len(table.header)) if any(row[at] for row in table.rows)]
    return table._replace(
        header=[table.header[at] for at in kept],
        rows=[[cell(row[at]) for at in kept] for row in table.rows],
        align="".join(table.align[at] for at in kept),
    )


def table_fit(table: DisplayTable) -> TableFit:
    """Spare room goes to the columns that would wrap. With too little, the type shrinks."""
    least, ideal = zip(*column_widths(table), strict=True)
    wanted = sum(ideal) - sum(least)
    given = min(max(_WIDTH - sum(least), 0) / wanted, 1) if wanted else 0
    widths = [low + given * (high - low) for low, high in zip(least, ideal, strict=True)]
    total = math.fsum(widths)
    return TableFit([width / total for width in widths], min(_WIDTH / total, 1))
