"""A parsed batch in a compact form: labels as codes, and numbers with their spellings."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, as_mask, as_text, bytes_of, is_numeric, is_text, is_vector
from hantei.files.cells import BLANK, CAPTION, EXAMPLE, NOTE, is_blank, parse_caption
from hantei.files.names import LONGEST_HEADING, describes_a_column, name_key
from hantei.files.parse.table import Batch, FileTable
from hantei.files.profile.numerals import Numerals, Spelling, read_numerals
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.columns import column_name
from hantei.inputs.ids import Ids, read_ids
from hantei.inputs.labels import Categorical, encode
from hantei.inputs.periods import coded_by_hour

_ODD_FIRST_CELL = "|".join(f"(?:{pattern})" for pattern in (BLANK, CAPTION, NOTE, EXAMPLE))
# Among more labels than this in one batch, only blanks are looked for.
_MOST_LABELS_SEARCHED = 1000
_MOST_BLANKS_SEARCHED = 5000


class ColumnSelection(NamedTuple):
    """The columns to read, by how they are read."""

    labels: tuple[str, ...] = ()
    numbers: tuple[str, ...] = ()
    #: Slices and clusters. They are coded like labels, but may have any number of values.
    groups: tuple[str, ...] = ()
    #: Those of `groups` that hold times of day, and are read to the hour.
    times: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()

    def __or__(self, other: "ColumnSelection") -> "ColumnSelection":
        pairs = zip(self, other, strict=True)
        return ColumnSelection(*(tuple(dict.fromkeys(mine + theirs)) for mine, theirs in pairs))


@dataclass(frozen=True)
class Chunk:
    """The rows of one batch, in the columns of a `ColumnSelection`."""

    table: FileTable
    #: Each row's record in the table.
    records: range | Array
    labels: Mapping[str, Categorical]
    numbers: Mapping[str, Numerals]
    #: Columns as they were parsed, where any were asked for.
    cells: Mapping[str, Column]
    ids: Mapping[str, Ids]

    def records_of(self, rows: Array) -> Array:
        if isinstance(self.records, range):
            return rows + self.records.start
        records: Array = self.records[rows]
        return records

    def without(self, records: Array) -> "Chunk":
        """`records` is sorted, and may reach beyond this chunk."""
        start, stop = records.searchsorted([self.records[0], self.records[-1] + 1])
        if start == stop:
            return self
        own = self.records_of(np.arange(len(self.records)))
        rows = np.flatnonzero(~np.isin(own, records[start:stop]))
        return replace(
            self,
            records=own[rows],
            labels={name: column.take(rows) for name, column in self.labels.items()},
            numbers={name: column.take(rows) for name, column in self.numbers.items()},
            cells={name: column.take(rows) for name, column in self.cells.items()},
            ids={name: column.take(rows) for name, column in self.ids.items()},
        )

    @property
    def bytes(self) -> int:
        coded = [c.codes.nbytes + 64 * len(c.values) for c in self.labels.values()]
        numbers = [a.nbytes for c in self.numbers.values() for a in (c.values, *c.written.values())]
        return sum(coded) + sum(numbers) + sum(ids.values.nbytes for ids in self.ids.values())


def read_chunk(
    table: FileTable, batch: Batch, wanted: ColumnSelection, cells: Collection[str]
) -> Chunk:
    columns = batch.columns

    def coded(name: str) -> Categorical:
        if name in wanted.times:
            return coded_by_hour(columns[name], column_name(name))
        if name not in wanted.labels:
            return _coded(_whole_if_plain(table.labelled(name, columns[name])), name)
        truth = wanted.labels[0]
        return _coded(table.labelled(name, columns[name], like=truth), name)

    return Chunk(
        table,
        batch.records,
        {name: coded(name) for name in wanted.labels + wanted.groups},
        {name: read_numerals(columns[name]) for name in wanted.numbers},
        {name: columns[name] for name in cells},
        {name: read_ids(columns[name], column_name(name)) for name in wanted.ids},
    )


def _whole_if_plain(column: Column) -> Column:
    """Text such as 1042 as the number that it is, which is far quicker where they are millions."""
    if not is_text(column) or not _has_only_digits(column):
        return column
    try:
        numbers = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column
    return numbers if numbers.cast(column.type).equals(column) else column


def _coded(column: Column, name: str) -> Categorical:
    called = column_name(name)
    if is_text(column) and len(column) and pc.max(pc.binary_length(column)).as_py() == 1:
        letters = bytes_of(column)
        if len(letters) == len(column) and not column.null_count:
            # Labels of one byte, as 0 and 1 are, need no hashing.
            lowest = letters.min()
            coded = encode(letters - np.uint8(lowest), called)
            return coded._replace(values=[chr(int(lowest) + code) for code in coded.values])
    return encode(as_text(column) if is_vector(column) else column, called, fractions=True)


def suspect_records(chunk: Chunk, batch: Batch, labels: Sequence[str], *, is_first: bool) -> Array:
    """The records that may be no data, by what each shows in the few columns that are read."""
    suspect = np.zeros(len(batch.records), bool)
    suspect[np.fromiter(batch.ragged, np.intp) - batch.records.start] = True
    headings = chunk.table.name_keys
    for name in labels:
        coded = chunk.labels[name]
        is_searched = len(coded.values) <= _MOST_LABELS_SEARCHED
        odd = [
            value is None or (is_searched and _is_odd(value, headings)) for value in coded.values
        ]
        if any(odd):
            is_odd = np.array(odd)[coded.codes]
            # So many are the rows of a truth that was checked on a sample, and need no closer look.
            is_unchecked = name == labels[0] and np.count_nonzero(is_odd) > _MOST_BLANKS_SEARCHED
            if not (is_unchecked and sum(odd) == 1 and len(labels) + len(chunk.numbers) > 1):
                suspect |= is_odd
        # The first row may describe the columns.
        if is_first and isinstance(first := coded.values[coded.codes[0]], str):
            suspect[0] |= describes_a_column(first)
    if chunk.numbers:
        blanks = [any_in_row(column.mask(Spelling.MISSING)) for column in chunk.numbers.values()]
        suspect |= np.logical_and.reduce(blanks)
    if chunk.table.first_column is not None:
        suspect |= _odd_first_cells(batch.columns[chunk.table.first_column])
    return chunk.records_of(np.flatnonzero(suspect))


def _is_odd(value: object, headings: Collection[str]) -> bool:
    if not isinstance(value, str):
        return False
    is_header = name_key(value[:LONGEST_HEADING]) in headings
    return is_header or is_blank(value) or bool(parse_caption(value) or re.search(NOTE, value))


def _odd_first_cells(column: Column) -> Array:
    if is_numeric(column) or is_vector(column) or (is_text(column) and _has_only_digits(column)):
        return as_mask(column.is_null())
    return as_mask(pc.match_substring_regex(as_text(column), _ODD_FIRST_CELL).fill_null(True))


def _has_only_digits(text: Column) -> bool:
    """A check of the bytes' range, which spares the usual column of IDs and dates a slow search."""
    data = bytes_of(text)
    return bool(len(data)) and data.min() >= ord("-") and data.max() <= ord("9")
