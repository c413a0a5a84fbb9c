"""A report laid out for a terminal of 80 columns, where a kanji takes two."""

import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from hantei.presentation.document import Bullets, Grid, Part, Section, visible

WIDTH = 80
_GAP = "  "
# A short quotation, a word or one wide character, with the marks that must stay beside it.
_WORD = re.compile(
    r'[（「(]*(?:"[^"]{1,30}"|(?<=「)[^」]{1,20}|[^\s\u3000-\u9fff\uff00-\uffef]+[件行個]?'
    r"|[\u4e00-\u9fff]{1,6}[\u3041-\u309f]{0,7}|[\u30a1-\u30ff]{1,10}[\u3041-\u309f]{0,3}|[^ ])"
    r"[、。）」ー：.,;:)]* *| +"
)


def wrapped(text: str, width: int = WIDTH) -> list[str]:
    lines = [""]
    for word in _WORD.findall(visible(text)):
        if lines[-1] and cell_len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _padded(text: str, width: int, align: str) -> str:
    room = " " * (width - cell_len(text))
    return text + room if align == "<" else room + text


def _grid(grid: Grid) -> Iterator[str]:
    rows = [[visible(cell) for cell in row] for row in [grid.header] * any(grid.header) + grid.rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    if grid.over:
        yield " " * widths[0] + _GAP + grid.over
    indent = sum(widths[:-1]) + len(_GAP) * (len(widths) - 1)
    for row in rows:
        *cells, last = map(_padded, row, widths, grid.align)
        folds = grid.align[-1] == "<" and WIDTH - indent >= 20
        first, *more = wrapped(row[-1], WIDTH - indent) if folds else [last]
        yield _GAP.join([*cells, first]).rstrip()
        yield from (" " * indent + line for line in more)


def _lines(part: Part) -> Iterator[str]:
    if isinstance(part, Grid):
        yield from _grid(part)
    elif isinstance(part, Bullets):
        for item in part.items:
            first, *more = wrapped(item, WIDTH - 2)
            yield f"{'!' if part.warning else '-'} {first}"
            yield from (f"  {line}" for line in more)
    else:
        yield from wrapped(part.text)


def as_text(sections: Iterable[Section]) -> str:
    blocks = ("\n".join(line for part in section for line in _lines(part)) for section in sections)
    return "\n\n".join(filter(None, blocks)) + "\n"
