"""Labels in memory, tidied as those of a file are."""

from dataclasses import replace
from typing import NamedTuple

from hantei.errors import InputError
from hantei.files.decide.labels import (
    LabelMap,
    decide_labels,
    in_terms_of,
    relabelled,
)
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.missing import rows_by_label
from hantei.inputs.settings import Settings
from hantei.inputs.undecided import Undecided, classes_in


class Tidied(NamedTuple):
    columns: Columns
    #: In terms of the new labels.
    settings: Settings
    #: The spellings that were taken for each label, where there were several.
    merged: dict[Label, list[str]]


def tidied(columns: Columns, settings: Settings) -> Tidied:
    """Labels stay just as they were given, unless some are one or mark a missing value."""
    coded = columns.label_columns()
    if not _may_be_untidy(columns, coded):
        return Tidied(columns, settings, {})
    maps = _maps(coded, settings)
    merged: dict[Label, list[str]] = {}
    if _untidy_values(maps):
        rows = [(column.name, {None: 0} | rows_by_label(column, columns)) for column in coded]
        maps, merged = decide_labels(rows, settings)
        settings = in_terms_of(
            settings, {v for labels in maps for v in classes_in(labels.values())}
        )
    elif settings.abstain:
        maps = [{k: v if type(v) is Undecided else k for k, v in m.items()} for m in maps]
    else:
        return Tidied(columns, settings, {})
    truth, *preds = map(relabelled, coded, maps)
    columns = replace(columns, truth=truth, preds=dict(zip(columns.preds, preds, strict=True)))
    return Tidied(columns, settings, merged)


def refuse_untidy(columns: Columns, settings: Settings) -> None:
    """For rows that are counted before all their labels are known."""
    coded = columns.label_columns()
    if _may_be_untidy(columns, coded) and (values := _untidy_values(_maps(coded, settings))):
        raise InputError("untidy-labels", values=values)


def _may_be_untidy(columns: Columns, coded: list[Categorical]) -> bool:
    kinds = {type(value) for column in coded for value in column.values}
    is_plain = kinds <= {str, int, bool, float, type(None), Undecided}
    # Among the tags of tokens, "." and "-" are classes.
    return (
        str in kinds
        and is_plain
        and not columns.is_elementwise
        and len(coded) == len(columns.targets())
    )


def _maps(coded: list[Categorical], settings: Settings) -> list[LabelMap]:
    once_each = [(column.name, dict.fromkeys(column.values, 1)) for column in coded]
    return decide_labels(once_each, settings).maps


def _untidy_values(maps: list[LabelMap]) -> list[Label]:
    """Some spellings of one label, or marks of a missing value. Empty if there are none."""
    spellings: dict[Label, set[Label]] = {}
    for labels in maps:
        for value, label in labels.items():
            if value is not None and type(label) is not Undecided:
                spellings.setdefault(label, set()).add(value)
    odd = (values for label, values in spellings.items() if label is None or len(values) > 1)
    return sorted(next(odd, ()), key=str)
