"""What the brackets of a condition name: a class, one slice, or every slice of a column."""

from collections.abc import Sequence
from typing import NamedTuple

from hantei.analyses.conditions import Condition
from hantei.errors import InputError
from hantei.inputs.groups import SliceColumn
from hantei.inputs.task import Task
from hantei.inputs.vocabulary import casefolded, match_classes

_EVERY = "*"


class SliceScope(NamedTuple):
    column: SliceColumn
    #: The groups, of which some may have no figures.
    values: Sequence[str | None]


def scope_of(condition: Condition, task: Task, columns: Sequence[SliceColumn]) -> int | SliceScope:
    """The position of a class, or some slices."""
    text = condition.label or ""
    if condition.gap:
        column = _column_named(text, columns, condition)
        return SliceScope(column, [*column.groups, *column.unchecked])
    (label,) = match_classes([text], task.labels)
    if label is not None:
        return task.labels.index(label)
    name, has_column, value = (part.strip() for part in text.partition("="))
    kinds = [column for column in columns if column.is_kinds]
    if not has_column and not kinds:
        raise InputError("class-condition", condition=condition.text, labels=task.labels)
    column, value = (
        (_column_named(name, columns, condition), value) if has_column else (kinds[0], name)
    )
    groups = [*column.groups, *column.unchecked]
    if value == _EVERY:
        return SliceScope(column, groups)
    alike = [group for group in groups if casefolded(group or "") == casefolded(value)]
    if len(found := [group for group in alike if group == value] or alike) != 1:
        raise InputError(
            "slice-condition", condition=condition.text, column=column.name, values=groups
        )
    return SliceScope(column, found)


def _column_named(name: str, columns: Sequence[SliceColumn], condition: Condition) -> SliceColumn:
    for column in sorted(columns, key=lambda column: column.name != name):
        if casefolded(column.name) == casefolded(name):
            return column
    raise InputError("condition-needs-by", condition=condition.text, column=name)
