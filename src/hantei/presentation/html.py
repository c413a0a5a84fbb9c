"""A report's parts as HTML. Jinja escapes every string that is not marked as markup."""

import functools
from collections.abc import Iterable
from typing import Any

import jinja2
from markupsafe import Markup

from hantei.presentation.document import Section, visible


@functools.cache
def templates() -> jinja2.Environment:
    def shown(value: Any) -> Any:
        return visible(value) if type(value) is str else value

    loader = jinja2.PackageLoader("hantei.presentation")
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=shown,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals |= {
        "zip": zip,
        "asset": lambda name: Markup(loader.get_source(environment, name)[0]),
    }
    environment.filters["kind"] = lambda part: type(part).__name__
    return environment


def fragment(sections: Iterable[Section]) -> str:
    """For a notebook, which brings its own styles."""
    return templates().get_template("fragment.html").render(sections=sections)
