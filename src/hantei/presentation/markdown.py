"""A report as Markdown, compact enough for a comment on a pull request."""

import re
from collections.abc import Iterable

from hantei.presentation.document import Bullets, Grid, Part, Section, visible

# Markup, and what a site would turn into a link, a mention, an emoji or mathematics.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=www)\.|:(?=[/a-z+])")


def escaped(text: str) -> str:
    text = visible(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    return re.sub(r"@(?=\w)", "@<!-- -->", text)


def _block(part: Part) -> str:
    if isinstance(part, Grid):
        header = [
            f"{part.over} {cell}".strip() if index else cell
            for index, cell in enumerate(part.header)
        ]
        rule = ["---:" if align == ">" else ":---" for align in part.align]
        rows = [list(map(escaped, header)), rule, *(list(map(escaped, row)) for row in part.rows)]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    if isinstance(part, Bullets):
        return "\n".join(f"- {'⚠️ ' * part.warning}{escaped(item)}" for item in part.items)
    pattern = {"verdict": "### {}", "heading": "**{}**", "aside": "<sub>{}</sub>"}.get(
        part.tone, "{}"
    )
    return pattern.format(escaped(part.text))


def as_markdown(sections: Iterable[Section]) -> str:
    return (
        "\n\n".join(filter(None, (_block(part) for section in sections for part in section))) + "\n"
    )
