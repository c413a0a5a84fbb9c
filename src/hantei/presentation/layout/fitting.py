"""How much room a table needs, in characters, so that a layout can fit it and clip nothing."""

import math
from typing import NamedTuple

from rich.cells import cell_len

from hantei.presentation.document import DisplayTable, Matrix

_GAP = 2.5
#: Text wraps, but is hard to read in a narrower column than this.
_NARROWEST_TEXT = 14
_NARROWEST_HEADING = 9
#: On a phone, in small type.
_ROOM_FOR_LABELS = 48


def column_widths(table: DisplayTable) -> list[tuple[float, float]]:
    """For each column the least that it needs, and what would keep its cells on one line."""
    widths = []
    for heading, side, *cells in zip(table.header, table.align, *table.rows, strict=True):
        longest = max(map(cell_len, cells), default=0)
        word = min(max(map(cell_len, heading.split()), default=0), _NARROWEST_TEXT)
        least = max(word, longest if side == ">" else min(longest, _NARROWEST_TEXT))
        ideal = max(least, longest, min(cell_len(heading), 2 * _NARROWEST_HEADING))
        widths.append((least + _GAP, ideal + _GAP))
    return widths


def least_width(table: DisplayTable) -> int:
    """Rounded up, so that tables share the rules of a page's style."""
    return 4 * math.ceil(sum(least for least, _ in column_widths(table)) / 4)


class MatrixFit(NamedTuple):
    #: Whether the columns go by number, and only the rows by name.
    is_numbered: bool
    #: What its numbers need, and what it would like.
    least_width: float
    width: float


def matrix_fit(matrix: Matrix) -> MatrixFit:
    labels = matrix.across.labels
    longest = max(map(cell_len, labels))
    digits = max(len(cell.text) for row in matrix.cells for cell in row)
    if matrix.cells[0][0].name:  # Two classes have large numbers, and room for any name.
        scale = 2.1 if len(labels) == len(matrix.down.labels) else 1.6
        return MatrixFit(False, 10 + len(labels) * max(scale * digits, 10), 0)
    row_labels = min(max(map(cell_len, matrix.down.labels)) + 3, 32)
    longest_word = max(cell_len(word) for label in labels for word in (*label.split(), ""))
    is_numbered = longest_word > 3 and len(labels) * (longest_word + 1) > _ROOM_FOR_LABELS
    cell = max(digits, 3 if is_numbered else longest_word) + 1.2
    roomy = max(digits, 2 if is_numbered else longest) + 3
    return MatrixFit(
        is_numbered,
        min(row_labels, 13) + 3 + len(labels) * cell,
        row_labels + 3 + len(labels) * roomy,
    )
