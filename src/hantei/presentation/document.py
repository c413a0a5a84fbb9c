"""The parts of a report, which text, Markdown and HTML each lay out in their own way.

Every string here is plain text. Escaping it is the job of whatever lays it out.
"""

import re
from typing import Literal, NamedTuple, TypeAlias


class Paragraph(NamedTuple):
    text: str
    tone: Literal["plain", "verdict", "aside", "heading"] = "plain"


class Bullets(NamedTuple):
    items: list[str]
    warning: bool = False


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    #: "<" or ">" for each column.
    align: str
    #: A heading over all the columns but the first.
    over: str = ""


Part: TypeAlias = Paragraph | Bullets | Grid
#: Parts that stand together, with no space between them.
Section: TypeAlias = list[Part]

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Control characters spelled out, so that a label cannot move the cursor or flip a line."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
