"""Which rows are no data: empty ones, notes, repeats of the header, and totals.

A row that holds a valid truth and answer is data, unless the rest of the file shows otherwise.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hantei.arrow import as_text
from hantei.errors import InputError
from hantei.files.cells import (
    EXAMPLE,
    ID,
    class_key,
    is_missing_text,
    is_numeral,
    parse_label,
)
from hantei.files.decide.totals import Totals
from hantei.files.names import describes_a_column
from hantei.files.parse.table import FileTable
from hantei.files.profile.chunks import ColumnSelection
from hantei.files.profile.irregular import FOOT_ROWS, IrregularRow, irregular_rows
from hantei.files.profile.profile import Profile
from hantei.inputs.ignoring import ignored_values
from hantei.inputs.labels import Label
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import casefolded, is_well_known

_EXAMPLE_ROWS = 3


class RowDecision(NamedTuple):
    #: For each table, why each record that is no data was left out.
    left_out: dict[FileTable, dict[int, str]]
    #: For each table, the number of fields of each row of data that is cut short.
    short: dict[FileTable, dict[int, int]]
    #: How many rows the ignored records stand for.
    ignored: int = 0


def decide_rows(profile: Profile, labels: Sequence[str], scores: Sequence[str]) -> RowDecision:
    """`labels` are the columns of the truth, which comes first, and of the predictions."""
    decided = RowDecision({}, {})
    if not labels and not scores:
        return decided
    irregular = {table: irregular_rows(profile, table, labels, scores) for table in profile.tables}
    found = {
        table: irregularities.rows
        for table, irregularities in irregular.items()
        if irregularities.rows or irregularities.empty
    }
    counts = _class_counts(profile, labels) if found else Counter()
    in_doubt = [row for rows in found.values() for row in rows if _is_in_doubt(row)]
    classes = _classes_without(in_doubt, counts)
    totals = {table: Totals(profile, table, rows, classes) for table, rows in found.items()}
    data_captions = {
        caption for captions in totals.values() for caption in captions.data_captions()
    }
    for table, rows in found.items():
        records = profile.records[table]
        reasons = dict.fromkeys(irregular[table].empty, "empty")
        reasons |= dict.fromkeys(totals[table].records(data_captions), "total")
        for row in rows:
            if reason := _reason_by_itself(row, table, records.start, classes, counts):
                reasons[row.record] = reason
        reasons |= dict.fromkeys(_notes(rows, reasons, classes), "note")
        reasons |= dict.fromkeys(_footer(records, rows, reasons, counts), "note")
        decided.left_out[table] = reasons
        expected = len(table.own_names)
        for row in rows:
            if row.fields is None or row.record in reasons:
                continue
            if row.fields > expected:
                error = InputError("long-row", fields=row.fields, expected=expected)
                raise error.at(table.place(row.record))
            decided.short.setdefault(table, {})[row.record] = row.fields
    return decided


def with_ignored_rows(
    rows: RowDecision, profile: Profile, truth: str, count: Sequence[str], settings: Settings
) -> RowDecision:
    """They go before anything else is decided, so that their truth is not taken for a class."""

    def key(value: Label) -> Label:
        return casefolded(parse_label(value))

    if not (ignored := set(ignored_values(profile.labels(truth), settings, key))):
        return rows
    profile.load(ColumnSelection(numbers=tuple(count)))
    total = 0.0
    for chunk in profile.chunks():
        coded = chunk.labels[truth]
        at = np.flatnonzero(np.array([value in ignored for value in coded.values])[coded.codes])
        counts = chunk.numbers[count[0]].values[at] if count else np.ones(len(at))
        counts = np.nan_to_num(counts, nan=1, posinf=1, neginf=1)
        reasons = rows.left_out.setdefault(chunk.table, {})
        for record, times in zip(chunk.records_of(at).tolist(), counts.tolist(), strict=True):
            if reasons.setdefault(record, "ignored") == "ignored":
                total += times
            rows.short.get(chunk.table, {}).pop(record, None)
    return rows._replace(ignored=round(total))


def _class_counts(profile: Profile, labels: Sequence[str]) -> Counter[Label]:
    counts: Counter[Label] = Counter()
    for name in labels:
        for value, rows in profile.labels(name).items():
            counts[class_key(value)] += rows
    return counts


def _is_in_doubt(row: IrregularRow) -> bool:
    reads_as_other = row.caption is not None or row.starts_like_note
    reads_as_other |= row.reads_as_header or row.has_only_names
    return reads_as_other or len(row.cells) <= 1


def _classes_without(rows: Iterable[IrregularRow], counts: Counter[Label]) -> set[Label]:
    """The classes that the other rows hold."""
    return set(counts - _counts_in(rows)) - {None}


def _counts_in(rows: Iterable[IrregularRow]) -> Counter[Label]:
    return Counter(class_key(text) for row in rows for text in row.labels.values())


def _reason_by_itself(
    row: IrregularRow, table: FileTable, first: int, classes: set[Label], counts: Counter[Label]
) -> str | None:
    """Why a row is no data, where that does not depend on its neighbours."""
    # Files that were joined end to end have the header again where each began.
    if row.reads_as_header and not _is_valid(row, classes):
        return "header"
    if row.has_only_names and not _is_valid(row, classes):
        raise InputError("columns-reordered").at(table.place(row.record))
    if row.record == first and _describes_columns(row, counts):
        return "header"
    if row.record < first + _EXAMPLE_ROWS and _is_example(row, table):
        return "example"
    return None


def _notes(rows: list[IrregularRow], reasons: dict[int, str], classes: set[Label]) -> list[int]:
    notes = []
    for run in _consecutive([r for r in rows if r.record not in reasons and _is_in_doubt(r)]):
        is_set_apart = run[0].record - 1 in reasons or run[-1].record + 1 in reasons
        notes += [row.record for row in run if _is_note(row, classes, is_set_apart)]
    return notes


def _describes_columns(row: IrregularRow, counts: Counter[Label]) -> bool:
    """Whether a row gives units, types or translations, and no class or score."""

    def is_class(text: str) -> bool:
        return counts[class_key(text)] > len(row.labels) and class_key(text) is not None

    if row.has_score or any(map(is_class, row.labels.values())):
        return False
    texts = [text for text in (row.labels | row.scores).values() if text]
    if not row.scores and len(set(texts)) == 1 and texts[0].isalnum():
        return False  # A right answer, in a task whose classes are such as "int" and "text".
    is_lone_unit = len(row.cells) == 1 and not any(row.labels.values())
    return bool(texts) and (is_lone_unit or all(map(describes_a_column, texts)))


def _is_example(row: IrregularRow, table: FileTable) -> bool:
    """Among IDs, that is. In a column of words, 例 is one more."""
    if not row.cells or not re.search(EXAMPLE, row.texts[0]) or table.first_column is None:
        return False
    firsts = as_text(table.head([table.first_column])[table.first_column]).to_pylist()
    return sum(bool(re.search(ID, (cell or "")[:100])) for cell in firsts) > len(firsts) / 2


def _footer(
    records: range, rows: list[IrregularRow], reasons: dict[int, str], counts: Counter[Label]
) -> list[int]:
    """The unrelated rows that follow the valid rows of two classes and an empty row or a total."""
    no_data = [row for row in rows if row.record in reasons]
    counts = counts - _counts_in(no_data)
    foot = range(max(records.stop - FOOT_ROWS, records.start + FEWEST_ROWS_TO_INFER), records.stop)
    others = [row for row in rows if row.record in foot and row.record not in reasons]
    for boundary in filter(reasons.__contains__, foot):
        below = [row for row in others if row.record > boundary]
        classes = _classes_without(below, counts)
        # The truth and the predictions may have two words each.
        if len(classes) > 2 and not all(map(is_well_known, classes)):
            continue
        if not any(_is_valid(row, classes) for row in below):
            after_total = reasons[boundary] == "total"
            return [row.record for row in below if _is_foreign(row, classes, after_total)]
    return []


def _is_valid(row: IrregularRow, classes: set[Label]) -> bool:
    return row.is_complete and classes.issuperset(map(class_key, row.labels.values()))


def _is_foreign(row: IrregularRow, classes: set[Label], after_total: bool) -> bool:
    """Whether a row is other than data with a missing value, a typo, or a class of its own."""
    texts = [text for text in row.labels.values() if class_key(text) is not None]
    others = [text for text in texts if class_key(text) not in classes]
    # A count is no class where the classes are words, or where it follows a total.
    are_words = all(isinstance(label, str) for label in classes)
    counts = [text for text in others if is_numeral(text) and class_key(text) not in (0, 1, 2)]
    if are_words and any(map(is_numeral, others)):
        return True
    if counts and (after_total or not row.is_complete):
        return True
    if row.is_complete or len(others) < len(texts) or any(map(is_well_known, others)):
        return False
    if row.has_score:  # Such as a standard deviation under a mean.
        return after_total and not texts
    has_words = not all(map(is_missing_text, row.scores.values()))
    return has_words or len(set(texts)) != 1


def _is_note(row: IrregularRow, classes: set[Label], is_set_apart: bool) -> bool:
    has_class = not classes.isdisjoint(map(class_key, row.labels.values()))
    if has_class or row.has_score:
        return False
    if row.starts_like_note:
        return row.fields is not None or not all((row.labels | row.scores).values())
    return len(row.cells) == 1 and is_set_apart and not re.search(ID, row.texts[0][:100])


def _consecutive(rows: list[IrregularRow]) -> Iterator[list[IrregularRow]]:
    for _, run in itertools.groupby(enumerate(rows), lambda pair: pair[1].record - pair[0]):
        yield [row for _, row in run]
