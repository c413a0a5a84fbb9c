"""A document as one page that needs no network: a header, and panels in two columns."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hantei.errors import InputError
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
    Role,
    Section,
    Slider,
    SliderStop,
)
from hantei.presentation.layout.font import font_face
from hantei.presentation.layout.html import templates
from hantei.presentation.layout.images import Chart, as_chart
from hantei.version import __version__

_MOST_CLASSES_IN_HALF_WIDTH = 5


class Picture(NamedTuple):
    """A figure once it is drawn."""

    name: str
    chart: Chart


class Panel(NamedTuple):
    title: str
    caption: str
    parts: list[Part | Picture]
    is_wide: bool


def lay_out(document: Document) -> str:
    pictures: list[Picture] = []

    def panels(*roles: Role) -> list[Panel]:
        sections = [
            section for role in roles for section in document.sections if section.role == role
        ]
        return _without_hole(
            [panel for section in sections if (panel := _panel(section, pictures))]
        )

    overview, rest = panels("overview"), panels("body", "appendix")
    parts = [part for section in document.sections for part in section.parts]
    slider = document.slider
    html = (
        templates()
        .get_template("page.html")
        .render(
            title=document.title,
            translate=document.translate,
            header=_header(document),
            key_figures=next((part for part in parts if isinstance(part, KeyFigures)), None),
            overview=overview,
            panels=rest,
            slider=slider,
            stops=slider and _stops(slider, dict(pictures)),
            version=__version__,
        )
    )
    return html.replace("</style>", font_face(html) + "</style>", 1)


def _header(document: Document) -> list[Part]:
    """The verdict first and the small print last."""

    def rank(role: Role, part: Part) -> int:
        if isinstance(part, Paragraph) and part.tone in ("verdict", "aside"):
            return 0 if part.tone == "verdict" else 4
        if role == "requirements":
            return 1
        return 3 if isinstance(part, Bullets) and part.warning else 2

    sections = [
        section for section in document.sections if section.role in ("opening", "requirements")
    ]
    parts = [(section.role, part) for section in sections for part in section.parts]
    return [part for _, part in sorted(parts, key=lambda pair: rank(*pair))]


def _panel(section: Section, pictures: list[Picture]) -> Panel | None:
    """None where nothing of it can be drawn. Adds its figures to `pictures`."""
    parts: list[Part | Picture] = []
    for part in section.parts:
        if isinstance(part, Figure):
            try:
                chart = as_chart(part.draw, part.height, f"{part.name}-{len(pictures)}")
            except InputError:
                continue
            pictures.append(Picture(part.name, chart))
            parts.append(pictures[-1])
        elif not isinstance(part, KeyFigures):
            parts.append(part)
    is_wide = any(map(_is_wide, section.parts))
    return Panel(section.title, section.caption, parts, is_wide) if parts else None


def _is_wide(part: Part) -> bool:
    if isinstance(part, Matrix):
        return len(part.across.labels) > _MOST_CLASSES_IN_HALF_WIDTH
    return isinstance(part, DisplayTable | Definitions)


def _without_hole(panels: list[Panel]) -> list[Panel]:
    """Narrow panels stand in pairs, so an odd one is widened."""
    narrow = [at for at, panel in enumerate(panels) if not panel.is_wide]
    if len(narrow) % 2:
        panels[narrow[-1]] = panels[narrow[-1]]._replace(is_wide=True)
    return panels


def _stops(slider: Slider, charts: Mapping[str, Chart]) -> dict[str, object]:
    """What the script looks up: each stop's texts in the order of `names`, and its marks."""

    def row(stop: SliderStop) -> list[object]:
        marks = {
            n: mark for n, mark in stop.marks.items() if n in charts and np.isfinite(mark).all()
        }
        places = {name: charts[name].place(mark) for name, mark in marks.items()}
        return [list(stop.texts.values()), places]

    names = list(slider.initial.texts)
    return {"names": names, "initial": row(slider.initial), "rows": list(map(row, slider.stops))}
