"""Any result in any format."""

import json
import os
from typing import Any

from hantei.analyses.result import View
from hantei.presentation.data import evaluation_data
from hantei.presentation.markdown import as_markdown
from hantei.presentation.report import report_sections
from hantei.presentation.text import as_text
from hantei.presentation.writing import check_target, write_whole

FORMATS = {".txt": "text", ".md": "markdown", ".json": "json"}


def render(result: Any, form: str, view: View) -> Any:
    if form in ("dict", "json"):
        data = evaluation_data(result, view.voice)
        return (
            data
            if form == "dict"
            else json.dumps(data, ensure_ascii=False, allow_nan=False, indent=2) + "\n"
        )
    return (as_text if form == "text" else as_markdown)(report_sections(result, view))


def save(result: Any, path: str | os.PathLike[str], view: View) -> None:
    target = check_target(path, FORMATS, result.source.files)
    content = render(result, FORMATS[target.suffix.lower()], view)
    write_whole(
        target, content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    )
