"""What the columns hold, over the whole input."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hantei.arrow import Column, as_text
from hantei.files.cells import CellValue
from hantei.files.names import find_column, name_key
from hantei.files.parse.table import Batch, FileTable
from hantei.files.profile.chunks import Chunk, ColumnSelection, read_chunk, suspect_records
from hantei.files.profile.numerals import Numerals, Spelling
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.inference import MOST_CLASSES
from hantei.inputs.labels import Categorical
from hantei.language import Message
from hantei.parallel import prefetched
from hantei.progress import current_listener

#: Chunks are kept for the next pass up to this size. A larger input is parsed again instead.
MOST_KEPT_BYTES = 1 << 29


class Row(NamedTuple):
    table: FileTable
    record: int

    @property
    def place(self) -> Message:
        return self.table.place(self.record)

    def cell(self, name: str) -> str:
        """The text of one cell, for a message. It is read again."""
        for batch in self.table.batches([name]):
            if self.record in batch.records:
                at = self.record - batch.records.start
                return str(as_text(batch.columns[name][at : at + 1])[0].as_py() or "")
        return ""


@dataclass
class NumberProfile:
    """What one column holds, read as numbers."""

    spellings: set[Spelling] = field(default_factory=set)
    #: The rows without a number, and those of them that hold a word instead.
    missing: int = 0
    words: int = 0
    lowest: float = np.inf
    highest: float = -np.inf
    dtypes: set[np.dtype[np.generic]] = field(default_factory=set)
    #: The lengths of its vectors, with None for single numbers.
    widths: set[int | None] = field(default_factory=set)

    def add(self, numerals: Numerals) -> None:
        missing = np.count_nonzero(any_in_row(numerals.mask(Spelling.MISSING)))
        self.missing += int(missing)
        self.words += int(np.count_nonzero(any_in_row(numerals.mask(Spelling.WORD))))
        self.widths |= numerals.widths
        if missing < len(numerals.values):
            lowest, highest = numerals.extremes
            self.lowest = min(self.lowest, lowest)
            self.highest = max(self.highest, highest)
            self.dtypes.add(numerals.values.dtype)
            self.widths |= numerals.widths or {None}
        unseen = set(Spelling) - self.spellings - {Spelling.MISSING}
        self.spellings |= {spelling for spelling in unseen if numerals.mask(spelling).any()}


class Profile:
    """Columns are profiled when they are first asked for, each time in one pass over the input.

    So `labels` and `numbers` may parse the input again. It is quicker to `load` several columns at
    once, but no result depends on that.
    """

    def __init__(self, tables: Sequence[FileTable]) -> None:
        self.tables = tables
        #: How many rows there are, without those that were left out.
        self.rows = 0
        #: For each table, the records that may be no data, and the fields of the ragged ones.
        self.suspects: dict[FileTable, Array] = {}
        self.ragged: defaultdict[FileTable, dict[int, int]] = defaultdict(dict)
        #: The records of each table.
        self.records: dict[FileTable, range] = {}
        self._progress = current_listener()
        self._wanted: ColumnSelection | None = None
        self._kept: list[Chunk] | None = None
        self._left_out: Mapping[FileTable, Array] = {}
        self._are_rows_settled = False
        self._labels: dict[str, Counter[CellValue]] = {}
        self._numbers: dict[str, NumberProfile] = {}

    @property
    def names(self) -> list[str]:
        """The columns of all the tables, each as the first to have it spells it."""
        names = dict.fromkeys(self.tables[0].names)
        for table in self.tables[1:]:
            if new := [name for name in table.names if name not in names]:
                keys = set(map(name_key, names))
                names |= dict.fromkeys(name for name in new if name_key(name) not in keys)
        return list(names)

    def find(self, name: str) -> str | None:
        """The column that a name means."""
        found = find_column(name, self.names)
        if found is None and not all(table.has_all_names for table in self.tables):
            self.load(ColumnSelection())
            return find_column(name, self.names)
        return found

    def head(self, names: Sequence[str]) -> dict[str, Column]:
        """The first rows of the first table that has any."""
        found: dict[str, Column] = {}
        for table in self.tables if names else ():
            found = table.head(names)
            if any(map(len, found.values())):
                break
        return found

    def labels(self, name: str) -> Counter[CellValue]:
        """How many rows hold each value. The count stops once there are too many for classes."""
        if name not in self._labels:
            self.load(ColumnSelection(labels=(name,)))
        return self._labels[name]

    def numbers(self, name: str) -> NumberProfile:
        if name not in self._numbers:
            self.load(ColumnSelection(numbers=(name,)))
        return self._numbers[name]

    def load(self, more: ColumnSelection) -> None:
        wanted = (self._wanted or ColumnSelection()) | more
        if wanted != self._wanted:
            counted = self._wanted.groups if self._wanted else ()
            self._wanted = wanted
            self._kept = None
            self._tally(self._parse_and_keep(find_suspects=not self._are_rows_settled), counted)

    def leave_out(self, records: Mapping[FileTable, Array]) -> None:
        """Profile again without these records, which are sorted. No chunk has them from now on."""
        self._left_out = records
        self._are_rows_settled = True
        if any(map(len, records.values())):
            self._tally(self.chunks())

    def chunks(
        self, cells: Sequence[str] = (), *, of: FileTable | None = None, last_time: bool = False
    ) -> Iterator[Chunk]:
        """The rows of one table or of all, in the loaded columns, and in `cells` as parsed.

        With `last_time`, whatever was kept of them is let go on the way.
        """
        kept = self._kept
        if last_time:
            self._kept = None
        if kept is None or cells:
            return self._remaining(chunk for chunk, _ in self._parse(cells, of))
        chunks = _emptying(kept) if last_time else kept
        return self._remaining(chunk for chunk in chunks if of in (None, chunk.table))

    def first_row(self, mask_of: Callable[[Chunk], Array]) -> Row | None:
        for chunk in self.chunks():
            if len(rows := np.flatnonzero(any_in_row(mask_of(chunk)))):
                return Row(chunk.table, int(chunk.records_of(rows[:1])[0]))
        return None

    def _remaining(self, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            if chunk.table in self._left_out:
                chunk = chunk.without(self._left_out[chunk.table])
            if len(chunk.records):
                yield chunk

    def _parse(
        self, cells: Sequence[str] = (), of: FileTable | None = None
    ) -> Iterator[tuple[Chunk, Batch]]:
        wanted = self._wanted or ColumnSelection()
        names = [*wanted.labels, *wanted.numbers, *wanted.groups, *wanted.ids, *cells]
        to_the_hour = set(wanted.times).difference(cells)

        def batches() -> Generator[tuple[int, Batch]]:
            for number, table in enumerate(self.tables):
                first = [] if table.first_column is None else [table.first_column]
                if of in (None, table):
                    yield from (
                        (number, batch) for batch in table.batches(names + first, to_the_hour)
                    )

        for number, batch in prefetched(batches()):
            table = self.tables[number]
            if self._progress:
                self._progress(table.content.name, (number + batch.progress) / len(self.tables))
            labels = tuple(name for name in wanted.labels if not self.has_too_many(name))
            with table.content.naming_errors(*table.parser_errors):
                yield read_chunk(table, batch, wanted._replace(labels=labels), cells), batch

    def has_too_many(self, name: str) -> bool:
        """Whether a column has too many values for classes. No chunk has its labels then."""
        is_group = self._wanted is not None and name in self._wanted.groups
        return not is_group and len(self._labels.get(name, ())) > MOST_CLASSES

    def _parse_and_keep(self, *, find_suspects: bool) -> Iterator[Chunk]:
        kept: list[Chunk] | None = []
        size = 0
        suspects = defaultdict(list)
        labels = self._wanted.labels if self._wanted else ()
        for chunk, batch in self._parse():
            if find_suspects:
                searched = [name for name in labels if name in chunk.labels]
                is_first = chunk.table not in suspects
                suspects[chunk.table].append(
                    suspect_records(chunk, batch, searched, is_first=is_first)
                )
                self.ragged[chunk.table] |= batch.ragged
                first = self.records.get(chunk.table, batch.records).start
                self.records[chunk.table] = range(first, batch.records.stop)
            size += chunk.bytes
            if size > MOST_KEPT_BYTES:
                kept = None
            if kept is not None:
                kept.append(chunk)
            yield from self._remaining(iter([chunk]))
        self._kept = kept
        self.suspects |= {table: np.concatenate(found) for table, found in suspects.items()}

    def _tally(self, chunks: Iterator[Chunk], counted: Collection[str] = ()) -> None:
        """The values of the columns that are `counted` stand as they are."""
        wanted = self._wanted or ColumnSelection()
        kept = {n: own for n, own in self._labels.items() if n in counted or self.has_too_many(n)}
        self.rows = 0
        self._labels = {name: Counter() for name in wanted.labels + wanted.groups} | kept
        self._numbers = {name: NumberProfile() for name in wanted.numbers}
        for chunk in chunks:
            self.rows += len(chunk.records)
            for name, coded in chunk.labels.items():
                if name not in counted:
                    self._labels[name].update(count_values(coded))
            for name, numerals in chunk.numbers.items():
                self._numbers[name].add(numerals)


def count_values(coded: Categorical) -> dict[CellValue, int]:
    if len(coded.values) == 2:  # Several times quicker than bincount.
        second = int(np.count_nonzero(coded.codes))
        return {coded.values[0]: coded.rows - second, coded.values[1]: second}
    return dict(zip(coded.values, np.bincount(coded.codes).tolist(), strict=True))


def _emptying(chunks: list[Chunk]) -> Iterator[Chunk]:
    chunks.reverse()
    while chunks:
        yield chunks.pop()
