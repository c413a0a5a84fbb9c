"""Labels as people type them. Only the distinct ones are looked at, never every row."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.files.numerals import DASHES, MISSING, NONE_WORDS
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Coded, Label
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import fault_side, known_pair, match_classes, tidy

_LOOK_ALIKES = str.maketrans("〇◯✕✖", "○○××", "\ufeff\u200b")
_WHOLE = re.compile(r"[-+]?(0|[1-9]\d{0,17})([.,]0*)?(e\+?0+)?|[1-9]\.\d+e\+0[1-9]")
_FRACTION = re.compile(r"[-+]?(\d*[.,]\d+(e[-+]?\d+)?|\d+e-\d+|[\d.,]+ ?%)")
_MOST_FRACTIONAL_CLASSES = 20


def _text(value: str) -> str:
    text = tidy(value).translate(_LOOK_ALIKES)
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text


def typed(value: Any) -> Label:
    """One cell as text, a whole number or a bool. A code such as 007 stays text."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else str(value)
    if not isinstance(value, str):
        return value if value is None or isinstance(value, int) else str(value)
    text = _text(value)
    folded = text.lower()
    if folded in ("true", "false", "wahr", "falsch"):
        return folded in ("true", "wahr")
    if _WHOLE.fullmatch(folded):
        if "e" not in folded:
            return int(re.split("[.,]", folded)[0])
        number = float(folded.replace(",", "."))
        return int(number) if number.is_integer() else text
    return text


def is_fraction(value: Label) -> bool:
    return isinstance(value, str) and bool(_FRACTION.fullmatch(value.lower()))


def with_gaps(coded: Coded, declared: Sequence[Label] | None) -> Coded:
    """The column with None for each mark of a missing value that is not a declared class."""
    texts = {value: _text(value) for value in coded.values if isinstance(value, str)}
    folded = {text.casefold() for text in texts.values()} - MISSING
    rest = {typed(text) for text in folded - DASHES - NONE_WORDS}
    marks = MISSING | (DASHES if rest and not any("+" in text for text in folded) else set())
    marks |= NONE_WORDS if len(rest) == 2 and known_pair(rest) else set()
    gaps = {
        v for v, text in texts.items() if text.casefold() in marks and text not in (declared or ())
    }
    return (
        coded.renamed([None if value in gaps else value for value in coded.values])
        if gaps
        else coded
    )


class Spellings(NamedTuple):
    """The label for each value of each column, by the column's place in `label_columns`."""

    labels: list[dict[Any, Label]]
    merged: dict[Label, list[str]]

    def applied(self, columns: Columns) -> Columns:
        tables = {
            id(column): table
            for column, table in zip(label_columns(columns), self.labels, strict=True)
        }

        def respell(column: Any) -> Any:
            if not isinstance(column, Coded):
                return column
            table = tables.get(id(column)) or _group_values(column)
            order = column.order and tuple(
                dict.fromkeys(table.get(v, typed(v)) for v in column.order)
            )
            return column.renamed([table[value] for value in column.values])._replace(order=order)

        return columns.changed(respell)


def label_columns(columns: Columns) -> list[Coded]:
    return [
        column for column in (columns.truth, *columns.preds.values()) if isinstance(column, Coded)
    ]


def _group_values(column: Coded) -> dict[Any, Any]:
    """Slices and clusters: numbers if all are, and else tidy text."""
    if not any(isinstance(value, str) for value in column.values):
        return {value: value for value in column.values}
    values = {value: typed(value) for value in column.values}
    if all(is_fraction(v) and "%" not in v for v in values.values() if isinstance(v, str)):
        numbers = {
            k: float(v.replace(",", ".")) if isinstance(v, str) else v for k, v in values.items()
        }
        # Versions 1.1 and 1.10 are two groups, though one number.
        if len(set(numbers.values())) == len(set(values.values())):
            return numbers
    return {key: None if value is None else _text(str(key)) for key, value in values.items()}


def unify(columns: Columns, declared: Sequence[Label] | None) -> Spellings:
    """Decide which spellings are one label."""
    coded = label_columns(columns)
    tables = [{value: typed(value) for value in column.values} for column in coded]
    _refuse_scores(coded, tables)
    textual = [any(isinstance(label, str) for label in table.values()) for table in tables]
    pairs = [known_pair({_folded(label) for label in table.values()}) for table in tables]
    one_family = all(pairs) and len({pair and pair.family for pair in pairs}) == 1
    as_numbers = any(type(label) is int for table in tables for label in table.values())
    for table, is_text in zip(tables, textual, strict=True):
        for value, label in table.items():
            if is_text or (any(textual) and not one_family):
                table[value] = (
                    _text(value)
                    if isinstance(label, bool) and isinstance(value, str)
                    else str(label)
                )
            elif as_numbers:
                table[value] = int(label)
    same = _case_merges(coded, tables, declared or (), one_family)
    same |= _translations(tables, same, declared or ())
    merged: defaultdict[Label, dict[str, None]] = defaultdict(dict)
    for table in tables:
        for value, label in table.items():
            table[value] = same.get(label, label)
            merged[table[value]][str(value)] = None
    return Spellings(
        tables,
        {label: sorted(s) for label, s in merged.items() if len(s) > 1 and isinstance(label, str)},
    )


def _translations(
    tables: list[dict[Any, Label]], same: dict[Label, Label], declared: Sequence[Label]
) -> dict[Label, Label]:
    """Where one column says both NG and 不良品, as joined files do, keep the truth's words."""
    columns: list[list[Any]] = [
        list(dict.fromkeys(same.get(label, label) for label in table.values())) for table in tables
    ]
    sides = {label: fault_side(label) for column in columns for label in column}
    mixed = any(len({sides[label] for label in column}) < len(column) for column in columns)
    # In English alone, "good", "ok" and "bad" may be three grades.
    if declared or not mixed or None in sides.values() or all(label.isascii() for label in sides):
        return {}
    words = {sides[label]: label for column in columns[::-1] for label in sorted(column)}
    return {
        label: words[sides[same.get(label, label)]] for table in tables for label in table.values()
    }


def refuse_strays(columns: Columns, settings: Settings) -> None:
    """A well-known pair and an odd value or two: a slip, or a row that is not data."""
    coded = label_columns(columns)
    if (
        settings.labels
        or settings.task
        or not coded
        or not 2 < len({v for c in coded for v in c.values}) <= 12
    ):
        return
    for column in (column for column in coded if len(column.values) > 2):
        rows = np.bincount(column.codes, columns.count and columns.count.values, len(column.values))
        first, second, *rest = np.argsort(-rows, kind="stable").tolist()
        pair, strays = (
            [column.values[first], column.values[second]],
            [column.values[code] for code in rest],
        )
        if not known_pair(pair):
            continue
        if isinstance(pair[0], str):
            odd = rows[rest].max() <= 2 and (
                rows[rest].sum() <= rows.sum() / 10 or not isinstance(typed(strays[0]), str)
            )
        else:  # After 0 and 1, a class 2 is likely enough unless only the last row has it.
            last = column.values[column.codes[-1]] == strays[0] and column.rows >= 20
            odd = rows[rest].max() == 1 and len(rest) == 1 and (strays[0] != 2 or last)
        if odd:
            raise InputError("stray-label", name=column.name, value=strays[0], labels=sorted(pair))


def _folded(label: Label) -> Label:
    return label.casefold() if isinstance(label, str) else label


def _refuse_scores(coded: list[Coded], tables: list[dict[Any, Label]]) -> None:
    """A few codes such as 1.1 may be classes, if the truth has them and they are not shares."""
    for column, table in zip(coded, tables, strict=True):
        fractions = [value for value, label in table.items() if is_fraction(label)]
        graded = (
            any(map(is_fraction, tables[0].values())) and len(table) <= _MOST_FRACTIONAL_CLASSES
        )
        if fractions and not (
            graded and len(coded) > 1 and set(tables[0].values()) & set(tables[1].values())
        ):
            raise InputError("scores-as-labels", name=column.name, value=fractions[0])


def _case_merges(
    coded: list[Coded], tables: list[dict[Any, Label]], declared: Sequence[Label], one_family: bool
) -> dict[Label, Label]:
    groups: defaultdict[Label, dict[Label, None]] = defaultdict(dict)
    for table in tables:
        for label in table.values():
            groups[_folded(label)][label] = None
    consistent = all(len(set(t.values())) == len(set(map(_folded, t.values()))) for t in tables)
    same: dict[Label, Label] = {}
    for folded, spellings in groups.items():
        listed = [label for label in declared if _folded(label) == folded]
        if len(listed) > 1 or (len(spellings) == 1 and not listed):
            continue
        if not (listed or consistent or one_family or len(groups) == 2):
            raise InputError("case-may-matter", spellings=sorted(spellings), one=min(spellings))

        def use(label: Label) -> list[int]:
            """How often each column, the truth first, spells it this way."""
            return [
                -sum(
                    int(np.count_nonzero(column.equals(v)))
                    for v, own in table.items()
                    if own == label
                )
                for column, table in zip(coded, tables, strict=True)
            ]

        same |= dict.fromkeys(spellings, listed[0] if listed else min(sorted(spellings), key=use))
    return same


def as_in_file(settings: Settings, columns: Columns) -> Settings:
    """Options that were typed as text, such as `--positive 1`, in terms of the file's labels."""
    found = list({value: None for column in label_columns(columns) for value in column.values})
    if not found:
        return settings
    textual = isinstance(found[0], str)

    def own(label: Label, loosely: bool) -> Label:
        text = _text(str(label))
        if text in found or not (textual or isinstance(typed(label), str)):
            return text if text in found else typed(label)
        return next((m for m in match_classes([text], found) if loosely and m is not None), text)

    labels = settings.labels and tuple(own(label, False) for label in settings.labels)
    positive = None if settings.pos_label is None else own(settings.pos_label, True)
    return replace(settings, labels=labels, pos_label=positive)
