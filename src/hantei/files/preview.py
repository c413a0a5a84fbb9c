"""The first rows of a file, as the reader finds them."""

from typing import NamedTuple

from hantei.arrow import as_text
from hantei.files.file import File
from hantei.files.locate.paths import locate
from hantei.files.parse.formats import open_tables

_ROWS = 5
_MOST_COLUMNS_SHOWN = 40


class Preview(NamedTuple):
    names: list[str]
    #: The first cells of the first columns.
    cells: dict[str, list[str]]
    #: A workbook's sheets.
    sheets: list[str]


def preview(file: File) -> Preview:
    table, *_ = open_tables(locate([file])[0], ())
    head = table.head(table.own_names[:_MOST_COLUMNS_SHOWN])
    cells = {
        name: [cell or "" for cell in as_text(table.labelled(name, column[:_ROWS])).to_pylist()]
        for name, column in head.items()
    }
    return Preview(table.names, cells, list(table.book_sheets))
