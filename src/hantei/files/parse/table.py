"""What every format gives: named columns, in batches of consecutive records."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from hantei.arrow import Column, plain_column
from hantei.files.locate.content import Content
from hantei.files.locate.header import HEAD_ROWS, Header, TextRow, filled
from hantei.files.names import find_column, name_key
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Label
from hantei.inputs.source import LeftOut
from hantei.language import Message

#: About how many cells a batch of a binary format has.
BATCH_CELLS = 1 << 22


class Batch(NamedTuple):
    #: The numbers of its records in the file, from 1. A record may take several lines.
    records: range
    columns: dict[str, Column]
    #: The share of the file that is read with this batch.
    progress: float = 1.0
    #: The number of fields of each record that has too many or too few.
    ragged: Mapping[int, int] = {}


class FileTable(ABC):
    """One file, or one sheet. Each format has a subclass, which names its columns and parses."""

    #: What a position in this format is called.
    unit: Literal["line", "row"] = "row"
    #: Its name, where the sheets of a workbook are stacked.
    sheet: str | None = None
    #: Every sheet of its workbook.
    book_sheets: Sequence[str] = ()
    #: False while more columns may turn up further down.
    has_all_names = True
    #: What the format's library raises for a damaged file.
    parser_errors: tuple[type[Exception], ...] = (pa.ArrowException,)

    def __init__(self, content: Content, names: Sequence[str]) -> None:
        self.content = content
        self.own_names = list(names)
        #: Columns with one value for the whole table: its partition, or its sheet.
        self.constants = dict(content.partition)
        #: Columns of another table. Each gives its cells for some records, or for the first few.
        self.joined: Mapping[str, Callable[[range | None], Column]] = {}
        #: The records above the header, by what they are.
        self.above: dict[str, list[int]] = {}
        #: See `Header.fault`.
        self.header_fault: str | None = None
        #: The classes that a column of vectors belongs to, where the file lists them.
        self.class_names: list[Label] | None = None
        #: The column in which a total's caption would stand.
        self.first_column = self.own_names[0] if self.own_names else None

    @abstractmethod
    def parse(self, names: Sequence[str]) -> Iterator[Batch]:
        """The records under the header, in the named columns, which are some of `own_names`."""

    @property
    def names(self) -> list[str]:
        return [
            *self.own_names,
            *(name for name in self.constants if name not in self.own_names),
            *self.joined,
        ]

    @cached_property
    def name_keys(self) -> set[str]:
        return set(map(name_key, self.own_names))

    def notes(self) -> list[Message]:
        """How the table was read."""
        return []

    def labelled(self, name: str, column: Column, like: str | None = None) -> Column:
        """A column of codes as their labels, in a format that has those."""
        return column

    def lines(self, records: Array) -> Array:
        """The line on which each record starts."""
        return records

    def batches(self, names: Sequence[str], to_the_hour: Collection[str] = ()) -> Iterator[Batch]:
        """The named columns, however this table spells them. One that it lacks is blank."""
        with self.content.naming_errors(*self.parser_errors):
            known = self.names
            exact = set(known)
            spelled = {
                name: name if name in exact else (find_column(name, known) or name)
                for name in names
            }
            stored = set(self.own_names).intersection(spelled.values())
            wanted = [name for name in self.own_names if name in stored] or self.own_names[:1]
            for batch in self.parse(wanted):
                columns = {}
                for name, own_name in spelled.items():
                    if own_name in stored:
                        columns[name] = plain_column(
                            batch.columns[own_name], to_the_hour=name in to_the_hour
                        )
                    elif own_name in self.joined:
                        columns[name] = self.joined[own_name](batch.records)
                    else:
                        constant = pa.scalar(self.constants.get(own_name), pa.string())
                        columns[name] = pa.repeat(constant, len(batch.records))
                if batch.records:
                    yield batch._replace(columns=columns)

    def head(self, names: Sequence[str]) -> dict[str, Column]:
        """The first rows of the named columns. One that they lack is blank."""
        stored = set(self.own_names)
        stored_names = [name for name in names if name in stored]
        with self.content.naming_errors(*self.parser_errors):
            found = self.parse_head(stored_names) if stored_names else {}
            found |= {name: self.joined[name](None) for name in names if name in self.joined}
            return {name: plain_column(found.get(name, pa.nulls(0))) for name in names}

    def parse_head(self, names: Sequence[str]) -> dict[str, Column]:
        for batch in self.parse(names):
            return {name: column[:HEAD_ROWS] for name, column in batch.columns.items()}
        return {}

    def place(self, record: int) -> Message:
        line = int(self.lines(np.array([record]))[0])
        return Message(f"place.file-{self.unit}", file=self.title, line=line)

    def left_out(self, reason: str, records: Array) -> LeftOut:
        lines = self.lines(np.sort(records)).tolist()
        return LeftOut(self.content.short_name, self.sheet, self.unit, reason, lines)

    @property
    def title(self) -> str | Message:
        if self.sheet is not None:
            return Message("place.sheet", file=self.content.name, sheet=self.sheet)
        return self.content.name

    def take_header(self, header: Header, head: Sequence[TextRow], first_record: int = 1) -> None:
        """Note what the first rows of a sheet or a text file show."""
        self.header_fault = header.fault
        for record, cells in enumerate(head[: header.rows.start], first_record):
            self.above.setdefault("title" if filled(cells) else "empty", []).append(record)
        body = head[header.rows.start :]
        for at, name in enumerate(self.own_names):
            if any(filled(cells[at : at + 1]) for cells in body):
                self.first_column = name
                break


class TableInMemory(FileTable):
    """A format that is parsed whole."""

    def __init__(self, content: Content, columns: Mapping[str, Column], first_record: int = 1):
        super().__init__(content, list(columns))
        self.columns = columns
        self.first_record = first_record

    def parse(self, names: Sequence[str]) -> Iterator[Batch]:
        rows = max((len(self.columns[name]) for name in names), default=0)
        step = max(BATCH_CELLS // max(len(names), 1), 1)
        for start in range(0, rows, step):
            stop = min(start + step, rows)
            yield Batch(
                range(self.first_record + start, self.first_record + stop),
                {name: self.columns[name][start:stop] for name in names},
                stop / rows,
            )
