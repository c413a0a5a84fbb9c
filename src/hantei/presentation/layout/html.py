"""The templates of HTML. Jinja escapes every string that is not marked as markup."""

import functools

import jinja2
from markupsafe import Markup

from hantei.presentation.document import visible


@functools.cache
def templates() -> jinja2.Environment:
    def shown(value: object) -> object:
        return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    loader = jinja2.PackageLoader("hantei.presentation.layout")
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
