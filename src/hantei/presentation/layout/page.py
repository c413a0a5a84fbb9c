"""A document as one page that needs no network: a header, and panels in two columns."""

from typing import NamedTuple

from markupsafe import Markup

from hantei.presentation.chart import Chart
from hantei.presentation.document import (
    Definitions,
    DisplayTable,
    Document,
    Figure,
    KeyFigures,
    Matrix,
    Part,
    Role,
    Section,
)
from hantei.presentation.layout import fitting, svg
from hantei.presentation.layout.font import font_face
from hantei.presentation.layout.html import templates
from hantei.presentation.layout.linear import parts_in, verdict_first
from hantei.presentation.layout.slider import slider_data
from hantei.version import __version__

#: The characters across half the page.
_HALF_WIDTH = 58


class Panel(NamedTuple):
    section: Section
    is_wide: bool


class Report(NamedTuple):
    """What goes into the style of a page, and into its body."""

    style: Markup
    body: Markup


def lay_out(document: Document) -> str:
    page = templates().get_template("page.html")
    html = page.render(
        title=document.title, lang=document.translate.lang, report=report_of(document)
    )
    return html.replace("</style>", font_face(html) + "</style>", 1)


def report_of(document: Document) -> Report:
    def panels(*roles: Role) -> list[Panel]:
        sections = [
            section
            for role in roles
            for section in document.sections
            if section.role == role and not isinstance(section.parts[0], KeyFigures)
        ]
        return _without_holes([Panel(section, _is_wide(section)) for section in sections])

    parts = [part for section in document.sections for part in section.parts]
    charts = {
        part.name: part.chart
        for part in parts
        if isinstance(part, Figure) and isinstance(part.chart, Chart)
    }
    slider = document.slider
    context = {
        "title": document.title,
        "translate": document.translate,
        "gate": parts_in(document, "requirements"),
        "opening": verdict_first(parts_in(document, "opening")),
        "key_figures": next((part for part in parts if isinstance(part, KeyFigures)), None),
        "overview": panels("overview"),
        "panels": panels("body", "mistakes", "appendix"),
        "slider": slider,
        "stops": slider and slider_data(slider, charts),
        "fitting": fitting,
        "svg": svg,
        "version": __version__,
    }
    rendered = vars(templates().get_template("report.html").make_module(context))
    return Report(rendered["style"], rendered["body"])


def _is_wide(section: Section) -> bool:
    def is_wide(part: Part) -> bool:
        if isinstance(part, Matrix):
            return fitting.matrix_fit(part).width > _HALF_WIDTH
        if isinstance(part, DisplayTable):
            return section.role != "mistakes" or fitting.least_width(part) > _HALF_WIDTH
        return isinstance(part, Definitions)

    return any(map(is_wide, section.parts))


def _without_holes(panels: list[Panel]) -> list[Panel]:
    """Narrow panels stand in pairs, so one that has no neighbour is widened."""
    placed: list[Panel] = []
    is_waiting = False
    for panel in panels:
        is_apart = is_waiting and (panel.section.role == "mistakes") != (
            placed[-1].section.role == "mistakes"
        )
        if is_waiting and (panel.is_wide or is_apart):
            placed[-1] = placed[-1]._replace(is_wide=True)
            is_waiting = False
        placed.append(panel)
        is_waiting = not (is_waiting or panel.is_wide)
    if is_waiting:
        placed[-1] = placed[-1]._replace(is_wide=True)
    return placed
