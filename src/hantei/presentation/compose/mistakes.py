"""The lists of mistakes. Reports get passed around, so no column but an ID goes in, if asked."""

from typing import TYPE_CHECKING

from hantei.errors import InputError
from hantei.presentation.document import DisplayTable, NumberCell, Section
from hantei.presentation.view import Analysis, View
from hantei.presentation.wording import censored

if TYPE_CHECKING:
    from hantei.presentation.mistakes import MistakeList

_MOST_IN_WORKBOOK = 10_000
_MOST_ON_PAGE = 300
_MOST_WITHOUT_IDS = 10
_LONGEST_CELL = 120


def mistakes_sections(analysis: Analysis, view: View) -> list[Section]:
    if not view.has_appendices or analysis.source.scan is None:
        return []
    from hantei.presentation.mistakes import mistake_lists  # It loads PyArrow.

    most = _MOST_IN_WORKBOOK if view.medium == "workbook" else _MOST_ON_PAGE
    try:
        lists = list(mistake_lists(analysis, view.translator, most))
    except InputError:  # There are no predictions, or the rows have gone. The rest still holds.
        return []
    return [
        _section(own, view, is_sampled=bool(analysis.source.checked))
        for own in lists
        if own.kind != "fixed" or view.medium == "workbook"
    ]


def _section(found: "MistakeList", view: View, *, is_sampled: bool) -> Section:
    translate, table = view.translator, found.table
    if found.id_column is None and view.medium == "page":
        table = table.slice(0, _MOST_WITHOUT_IDS)
    columns = [
        [_cell(value, view, is_id=name == found.id_column) for value in values]
        for name, values in table.to_pydict().items()
    ]
    align = "".join(">" if isinstance(column[0], NumberCell) else "<" for column in columns)
    is_cut = len(table) < found.found
    notes = {
        "order": translate("mistakes.score") in table.column_names and found.kind != "fixed",
        "of-checked": is_sampled,
        "needs-id": found.id_column is None,
        "rest": is_cut or found.id_column is None,
    }
    caption = translate("list.sentences").join(
        translate(f"mistakes.{key}") for key, applies in notes.items() if applies
    )
    name = translate(f"mistakes.list-{found.kind}", model=found.model)
    key = "mistakes.some" if is_cut else "mistakes.all"
    title = translate(key, name=name, shown=len(table), found=found.found)
    body = DisplayTable(table.column_names, list(map(list, zip(*columns, strict=True))), align)
    return Section("mistakes", [[body]], title, caption)


def _cell(value: object, view: View, *, is_id: bool) -> str:
    if isinstance(value, int | float) and not is_id:
        if isinstance(value, float) and (limit := censored(value)):
            return limit
        text = f"{value:.6g}" if isinstance(value, float) else str(value)
        return NumberCell(text, "exact", value=value) if value == value else ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    return (
        text
        if len(text) <= _LONGEST_CELL or view.medium == "workbook"
        else text[:_LONGEST_CELL] + "…"
    )
