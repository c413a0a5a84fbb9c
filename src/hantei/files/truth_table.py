"""The truth in a table of its own, joined to the predictions by an ID."""

import functools
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, as_mask, as_text, stacked
from hantei.errors import InputError
from hantei.files.cells import CAPTION, NOTE, class_key, is_missing_text, parse_label
from hantei.files.decide.truth import guess_truth
from hantei.files.file import as_files
from hantei.files.locate.content import Content
from hantei.files.locate.header import HEAD_ROWS
from hantei.files.locate.paths import locate
from hantei.files.names import find_column, listed_names
from hantei.files.parse.formats import open_tables
from hantei.files.parse.table import FileTable
from hantei.files.profile.profile import Profile
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.columns import Columns, Frame, Request, as_names, column_name, unknown_column
from hantei.inputs.ids import (
    MOST_IDS_SHOWN,
    IdList,
    Ids,
    as_arrow,
    id_codes,
    joined_ids,
    listed_ids,
    read_ids,
    refuse_repeats,
)
from hantei.inputs.labels import encode
from hantei.inputs.missing import uneven_truth
from hantei.inputs.records import as_frame
from hantei.inputs.source import Join
from hantei.language import Message


class TruthTable:
    """Its columns are read when they are first asked for."""

    def __init__(self, data: object, id_column: str, truth: object) -> None:
        self.files: tuple[str, ...] = ()
        self.name: str = "truth_data"
        self._columns: dict[str, Column] = {}
        self._tables: Sequence[FileTable] = ()
        asked = as_names(truth)
        if files := as_files(data):
            self._open(locate(files), [id_column, *asked])
        else:
            self._frame = {str(name): column for name, column in as_frame(data, asked).items()}
            self.names = list(self._frame)
        self.id_column = self.find(id_column, is_id=True)
        self.truth = [self.find(part) for name in asked for part in self._parts(name)] or [
            self._guess()
        ]
        self.load([self.id_column, *self.truth])
        self.ids = read_ids(self._columns.pop(self.id_column), column_name(self.id_column))

    def _open(self, contents: Sequence[Content], asked: Collection[str]) -> None:
        self.files = tuple(content.name for content in contents)
        self.name = contents[0].short_name if len(contents) == 1 else contents[0].origin
        try:
            self._tables = [table for content in contents for table in open_tables(content, asked)]
        except InputError as error:
            if error.code == "which-sheet":
                raise InputError("which-truth-sheet", **error.fields) from None
            raise
        self.names = Profile(self._tables).names

    def _parts(self, name: str) -> list[str]:
        return [name] if find_column(name, self.names) else listed_names(name)

    def find(self, name: str, *, is_id: bool = False) -> str:
        if (found := find_column(name, self.names)) is not None:
            return found
        if is_id:
            raise InputError("no-id-in-truth", file=self.name, column=name, columns=self.names)
        raise unknown_column(name, self.names).at(Message("place.file", file=self.name))

    def _guess(self) -> str:
        others = [name for name in self.names if name != self.id_column]
        if len(others) == 1:
            return others[0]
        if not self._tables:
            raise InputError("no-truth")
        try:
            return guess_truth(Profile(self._tables), others)
        except InputError as error:
            raise error.at(error.place or Message("place.file", file=self.name)) from None

    def load(self, names: Sequence[str]) -> None:
        if not (new := [name for name in dict.fromkeys(names) if name not in self._columns]):
            return
        if not self._tables:
            self._columns |= {name: as_arrow(self._frame[name]) for name in new}
            return
        parts = []
        for table in self._tables:
            for batch in table.batches(new):
                for record, fields in batch.ragged.items():
                    if fields > (expected := len(table.own_names)):
                        error = InputError("long-row", fields=fields, expected=expected)
                        raise error.at(table.place(record))
                truths = [name for name in new if name in self.truth]
                labelled = {name: table.labelled(name, batch.columns[name]) for name in truths}
                parts.append({**batch.columns, **labelled})
        if not parts:
            raise InputError("empty-file", file=self.name)
        self._columns |= stacked(parts)

    def column(self, name: str) -> Column:
        self.load([name])
        return self._columns[name]


class Match:
    """For each row of the predictions, its row in the truth."""

    def __init__(self, truth: TruthTable, ids: Ids) -> None:
        self.truth = truth
        self.ids = ids
        codes, self._size = id_codes(joined_ids([truth.ids, ids]))
        self._truth_codes, self._codes = codes[: truth.ids.rows], codes[truth.ids.rows :]
        # The last entry serves the blank IDs, which match nothing.
        self._row_of_code = np.full(self._size + 1, -1, np.int64)
        self._row_of_code[self._truth_codes[::-1]] = np.arange(truth.ids.rows)[::-1]
        self._row_of_code[-1] = -1
        self.rows = self._row_of_code[self._codes]
        answered = np.zeros(self._size + 1, bool)
        answered[self._codes] = True
        answered[-1] = False
        self._unanswered = self._data_rows(np.flatnonzero(~answered[self._truth_codes]))
        self._refuse_unlike_ids()

    def column(self, name: str, rows: slice = slice(None)) -> Column:
        """One of the truth's columns, with a blank where it has no such ID."""
        at = self.rows[rows]
        return self.truth.column(name).take(pa.array(at, mask=at < 0))

    def _data_rows(self, rows: Array) -> Array:
        """Those rows of the truth's table that have a truth, and are no total, note or header."""
        table = self.truth
        ids = table.ids.values.take(rows).cast(pa.string())
        is_other = pc.match_substring_regex(ids, f"(?:{CAPTION})|(?:{NOTE})")
        is_other = pc.or_(is_other, pc.equal(ids, table.id_column))
        truth = encode(as_text(table.column(table.truth[0]).take(rows)), "")
        has_truth = np.array([class_key(value) is not None for value in truth.values], bool)
        return np.asarray(rows[has_truth[truth.codes] & ~as_mask(is_other)])

    def _refuse_unlike_ids(self) -> None:
        table, lacking = self.truth, np.flatnonzero(self.rows < 0)
        theirs = table.ids.values.take(self._unanswered).cast(pa.large_string()).drop_null()
        if len(theirs) and len(lacking):
            ours = self.ids.values.take(lacking).cast(pa.large_string())
            is_alike = pc.is_in(pc.utf8_ltrim(theirs, "0"), pc.utf8_ltrim(ours, "0"))
            if alike := theirs.filter(is_alike)[:MOST_IDS_SHOWN].to_pylist():
                raise InputError("ids-lost-zeros", file=table.name, other=self.ids.name, ids=alike)
        if len(lacking) == self.ids.rows:
            one, other = (ids.texts(np.arange(min(ids.rows, 3))) for ids in (self.ids, table.ids))
            raise InputError(
                "no-ids-match", name=self.ids.name, one=one, file=table.name, other=other
            )

    def summary(self, is_data: Array | None, used: Sequence[str], may_repeat: bool) -> Join:
        """Refuses IDs that would count a row twice, or that have two truths.

        `is_data` marks the rows of the predictions that are evaluated, unless all are.
        """
        rows = np.arange(self.ids.rows) if is_data is None else np.flatnonzero(is_data)
        if not may_repeat:
            refuse_repeats(self.ids, rows, self._codes[rows], self._size)
        return Join(
            self.truth.name,
            self.truth.id_column,
            without_truth=listed_ids(self.ids, rows[self.rows[rows] < 0]),
            without_answer=listed_ids(self.truth.ids, self._unanswered),
            repeated=self._repeated_truths(used),
            unanswered_unlike=self._unanswered_unlike(rows),
        )

    def _unanswered_unlike(self, rows: Array) -> Message | None:
        """How the truths without a prediction differ from those of these rows, if they do."""
        if not len(self._unanswered) or len(self.truth.truth) > 1:
            return None
        name, answered = self.truth.truth[0], self.rows[rows]
        coded = encode(as_text(self.truth.column(name)), column_name(name))
        coded = coded.renamed(
            [None if is_missing_text(v) else parse_label(v) for v in coded.values]
        )
        kept, lost = (Columns(coded.take(at)) for at in (answered[answered >= 0], self._unanswered))
        return uneven_truth(kept, lost)

    def _repeated_truths(self, used: Sequence[str]) -> IdList:
        table, codes = self.truth, self._truth_codes
        repeats = np.flatnonzero((self._row_of_code[codes] != np.arange(len(codes))) & (codes >= 0))
        repeats = repeats[np.isin(codes[repeats], self._codes)] if len(repeats) else repeats
        for name in used if len(repeats) else ():
            both = np.concatenate([repeats, self._row_of_code[codes[repeats]]])
            coded = encode(as_text(table.column(name).take(both)), name)
            later, first = np.split(coded.renamed(list(map(class_key, coded.values))).codes, 2)
            if (later != first).any():
                found = listed_ids(table.ids, repeats[later != first])
                fields = {"file": table.name, "column": name, "ids": found.first}
                raise InputError("truths-conflict", row=None, number=found.number, **fields)
        return listed_ids(table.ids, repeats)


def join_tables(
    tables: Sequence[FileTable], id_column: str, truth: TruthTable, asked: Collection[str]
) -> "TableJoin":
    """Give each table the truth's column, and any other that is asked for and that it lacks."""
    names = Profile(tables).names
    if (column := find_column(id_column, names)) is None:
        raise unknown_column(id_column, names).at(Message("place.file", file=tables[0].title))
    parts, spans, start = [], {}, 0
    for table in tables:
        batches = [
            (b.records, read_ids(b.columns[column], column_name(column)))
            for b in table.batches([column])
        ]
        parts += [ids for _, ids in batches]
        rows = sum(len(records) for records, _ in batches)
        spans[table] = _Span(start, rows, batches[0][0].start if batches else 0)
        start += rows
    if not parts:
        raise InputError("no-rows")
    match = Match(truth, joined_ids(parts))
    shown = _joined_names(truth, names, asked)
    used = list(shown)
    for table, span in spans.items():
        table.joined = {shown[name]: functools.partial(_cells, match, name, span) for name in used}
    return TableJoin(match, spans, used, [shown[name] for name in truth.truth])


def _joined_names(
    truth: TruthTable, names: Sequence[str], asked: Collection[str]
) -> dict[str, str]:
    """The truth's columns that are wanted, each with a name that is none of the other `names`."""
    found = (
        find_column(name, truth.names) for name in sorted(asked) if not find_column(name, names)
    )
    used = [*truth.truth, *filter(None, found)]
    return {name: f"{name} ({truth.name})" if find_column(name, names) else name for name in used}


class _Span(NamedTuple):
    """Where a table's rows lie among all, and the number of its first record."""

    start: int
    rows: int
    first_record: int


def _cells(match: Match, name: str, span: _Span, records: range | None) -> Column:
    """Of some records, or else of the first few."""
    first = 0 if records is None else records.start - span.first_record
    stop = min(span.rows, HEAD_ROWS) if records is None else first + len(records)
    if stop > span.rows:
        raise InputError("rows-changed")
    return match.column(name, slice(span.start + first, span.start + stop))


class TableJoin(NamedTuple):
    match: Match
    spans: Mapping[FileTable, _Span]
    #: The truth's columns that are joined, and the names under which the tables have the truth.
    used: list[str]
    truth: list[str]

    def summary(self, left_out: Mapping[FileTable, Collection[int]], may_repeat: bool) -> Join:
        is_data = np.ones(self.match.ids.rows, bool)
        for table, records in left_out.items():
            span = self.spans[table]
            is_data[np.fromiter(records, np.int64) - span.first_record + span.start] = False
        return self.match.summary(is_data, self.used, may_repeat)


def join_frame(
    frame: Frame, id_column: str, truth: TruthTable, request: Request
) -> tuple[Request, dict[Hashable, ArrayLike], Join]:
    """The same for a frame in memory. The request comes back naming the truth's column."""
    match = Match(truth, read_ids(frame[id_column], column_name(id_column)))
    asked = [role for role in request.roles() if isinstance(role, str)]
    shown = _joined_names(truth, list(map(str, frame)), asked)
    joined = {**frame, **{own: match.column(name) for name, own in shown.items()}}
    names = [shown[name] for name in truth.truth]
    request = replace(request, truth=names if len(names) > 1 else names[0])
    return request, joined, match.summary(None, list(shown), request.may_repeat_ids)
