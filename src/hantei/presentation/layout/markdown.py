"""A document as Markdown, compact enough for a comment on a pull request."""

import re

from hantei.presentation.document import Bullets, DisplayTable, Document, PlainPart, visible
from hantei.presentation.layout.linear import plain_passages

# Markup, and what a site would turn into a link, a mention, an emoji or mathematics.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=www)\.|:(?=[/a-z+])")
# In bytes. GitHub takes 65,536 characters, and a workflow may add a few of its own.
_LONGEST_COMMENT = 64_000
_TONES = {
    "plain": "{}",
    "verdict": "### {}",
    "heading": "**{}**",
    "passed": "**{}**",
    "failed": "**{}**",
    "aside": "<sub>{}</sub>",
}


def escaped(text: str) -> str:
    text = visible(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
    return re.sub(r"@(?=\w)", "@<!-- -->", text)


def _table(table: DisplayTable) -> str:
    corner, *headings = table.header
    header = [corner, *(f"{table.over} {heading}".strip() for heading in headings)]
    rule = ["---:" if align == ">" else ":---" for align in table.align]
    rows = [list(map(escaped, header)), rule, *(list(map(escaped, row)) for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _markdown(part: PlainPart) -> str:
    if isinstance(part, DisplayTable):
        return _table(part)
    if isinstance(part, Bullets):
        marker = "- ⚠️ " if part.warning else "- "
        return "\n".join(marker + escaped(item) for item in part.items)
    return _TONES[part.tone].format(escaped(part.text))


def lay_out(document: Document, *, is_whole: bool = False) -> str:
    """Unless `is_whole`, it is cut at a line to fit a comment, and says so."""
    passages = plain_passages(document.sections, document.translate)
    texts = (_markdown(part) for passage in passages for part in passage)
    text = "\n\n".join(filter(None, texts)) + "\n"
    if is_whole or len(text.encode()) <= _LONGEST_COMMENT:
        return text
    start = text.encode()[:_LONGEST_COMMENT].decode(errors="ignore").rpartition("\n")[0]
    return f"{start}\n\n**{escaped(document.translate('report.cut'))}**\n"
