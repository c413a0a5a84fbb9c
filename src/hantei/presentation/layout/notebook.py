"""A document as a fragment of HTML for a notebook, which brings its own styles."""

import base64
import warnings
from collections.abc import Iterator

from hantei.presentation.document import Document, Figure
from hantei.presentation.layout.html import templates
from hantei.presentation.layout.images import as_image
from hantei.presentation.layout.linear import plain_passages

_SCREEN_DPI = 130


def lay_out(document: Document) -> str:
    passages = plain_passages(document.sections, document.translate)
    template = templates().get_template("fragment.html")
    return template.render(passages=passages, pictures=_pictures(document))


def _pictures(document: Document) -> Iterator[tuple[str, str, str]]:
    """As PNG, since viewers strip SVG from a notebook that they do not trust."""
    for section in document.sections:
        for figure in (part for part in section.parts if isinstance(part, Figure)):
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph")
                png = as_image(figure.chart, "png", _SCREEN_DPI)
            yield section.title, section.caption, base64.b64encode(png).decode()
