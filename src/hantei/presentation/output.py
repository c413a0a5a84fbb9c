"""Any analysis in any format. Each format's libraries load only when it is asked for."""

import functools
import json
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from hantei.analyses.planning import SamplePlan
from hantei.language import Message, Translator
from hantei.presentation.compose.illustrations import main_figures
from hantei.presentation.compose.plan import plan_document
from hantei.presentation.compose.report import compose
from hantei.presentation.export.json_data import JsonObject, analysis_data, plan_data
from hantei.presentation.view import Analysis, View
from hantei.presentation.writing import SHEET_SUFFIXES, check_target, write_whole


def as_data(analysis: Analysis, view: View) -> JsonObject:
    return analysis_data(analysis, view.checks, view.of(analysis).translator)


def as_json(analysis: Analysis, view: View) -> str:
    return _dumped(as_data(analysis, view))


def _dumped(data: JsonObject) -> str:
    return json.dumps(data, ensure_ascii=False, allow_nan=False, indent=2) + "\n"


def plan_as_json(plan: SamplePlan) -> str:
    return _dumped(plan_data(plan))


def plan_as_text(plan: SamplePlan, translate: Translator) -> str:
    from hantei.presentation.layout import text

    return text.lay_out(plan_document(plan, translate))


def as_text(analysis: Analysis, view: View) -> str:
    from hantei.presentation.layout import text

    return text.lay_out(compose(analysis, view))


def as_markdown(analysis: Analysis, view: View) -> str:
    from hantei.presentation.layout import markdown

    return markdown.lay_out(compose(analysis, view), is_whole=view.full)


def as_notebook(analysis: Analysis, view: View) -> str:
    from hantei.presentation.layout import notebook

    document = compose(analysis, view)
    figures = main_figures(analysis, view)
    return notebook.lay_out(document._replace(sections=[*document.sections, *figures]))


def as_page(analysis: Analysis, view: View) -> str:
    from hantei.presentation.layout import page

    return page.lay_out(compose(analysis, replace(view, medium="page")))


def _as_workbook(analysis: Analysis, view: View) -> bytes:
    from hantei.presentation.layout import workbook

    return workbook.lay_out(compose(analysis, replace(view, medium="workbook")))


def _as_word(analysis: Analysis, view: View) -> bytes:
    from hantei.presentation.layout import word

    return word.lay_out(compose(analysis, replace(view, medium="paper")))


def _as_latex(analysis: Analysis, view: View, target: Path) -> dict[Path, str | bytes]:
    from hantei.presentation.layout import latex

    source, figures = latex.lay_out(compose(analysis, replace(view, medium="paper")), target.stem)
    return {**{target.with_name(name): pdf for name, pdf in figures.items()}, target: source}


def _as_figure(analysis: Analysis, view: View, form: str) -> bytes:
    from hantei.presentation.figures.catalogue import named_figure
    from hantei.presentation.layout.images import as_image

    return as_image(named_figure(analysis, view), form)


#: Those that make one file, by its suffix.
FORMATS: dict[str, Callable[[Analysis, View], str | bytes]] = {
    ".html": as_page,
    ".xlsx": _as_workbook,
    ".docx": _as_word,
    ".md": as_markdown,
    ".json": as_json,
    ".txt": as_text,
    **{f".{form}": functools.partial(_as_figure, form=form) for form in ("png", "svg", "pdf")},
}
SUFFIXES = (*FORMATS, ".tex")


def save(analysis: Analysis, path: str | os.PathLike[str], view: View) -> list[Path]:
    """Returns the files that were written beside `path`: the figures of a LaTeX document."""
    inputs = analysis.source.files + analysis.source.other_files
    target = check_target(path, SUFFIXES, inputs)
    if (suffix := target.suffix.lower()) == ".tex":
        files = _as_latex(analysis, view, target)
    else:
        files = {target: FORMATS[suffix](analysis, view)}
    for file in files:
        check_target(file, SUFFIXES, inputs)
    for file, content in files.items():
        write_whole(file, as_bytes(content))
    return [file for file in files if file != target]


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def mistakes_file(
    analysis: Analysis, suffix: str, translate: Translator
) -> tuple[bytes, list[Message]]:
    """Its content, and a notice for each column in which a cell had to be cut."""
    from hantei.presentation.export import spreadsheet
    from hantei.presentation.mistakes import mistakes_table

    columns = spreadsheet.text_columns(mistakes_table(analysis, translate))
    if suffix == ".csv":
        return spreadsheet.as_csv(columns), []
    return spreadsheet.as_xlsx(columns, translate), spreadsheet.cut_notices(columns)


def save_mistakes(
    analysis: Analysis, path: str | os.PathLike[str], translate: Translator
) -> list[Message]:
    target = check_target(path, SHEET_SUFFIXES, analysis.source.files + analysis.source.other_files)
    content, notices = mistakes_file(analysis, target.suffix.lower(), translate)
    write_whole(target, content)
    return notices
