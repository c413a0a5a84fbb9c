"""From files to checked columns: run the four stages, and convert each batch as was decided."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hantei.arrow import Column
from hantei.counts.buffer import BatchBuffer
from hantei.errors import InputError
from hantei.files.cells import class_key
from hantei.files.decide.decision import decide
from hantei.files.decide.labels import relabelled
from hantei.files.decide.notes import columns_by_role
from hantei.files.decide.rare_labels import refuse_mistyped_labels
from hantei.files.ledger import Ledger
from hantei.files.locate.content import Content
from hantei.files.names import listed_names
from hantei.files.parse.formats import open_tables
from hantei.files.profile.chunks import Chunk
from hantei.files.profile.profile import Profile
from hantei.files.truth_table import TruthTable, join_tables
from hantei.inputs.arrays import Array
from hantei.inputs.class_names import with_classes_numbered
from hantei.inputs.columns import Columns, Request, read_columns, unknown_column
from hantei.inputs.labels import Categorical
from hantei.inputs.missing import Incomplete, split_incomplete, without_zero_weights
from hantei.inputs.numbers import check_weights
from hantei.inputs.settings import Settings
from hantei.inputs.source import Description, Join, RowChunk, Source, naming_unmatched
from hantei.language import Message


class Converted(NamedTuple):
    chunk: Chunk
    #: The rows to evaluate, and those with a missing value.
    columns: Columns
    incomplete: Incomplete | None

    def in_chunk(self, rows: Array) -> Array:
        return rows if self.columns.origin is None else self.columns.origin[rows]


class Reader:
    """Reads one request from files that have the same columns."""

    def __init__(
        self,
        contents: Sequence[Content],
        request: Request,
        settings: Settings,
        *,
        by_threshold: bool = False,
        is_compared: bool = False,
        id_column: str | None = None,
        truth: TruthTable | None = None,
    ) -> None:
        """`is_compared` where the files hold one of several models."""
        self.is_compared = is_compared
        self.contents = contents
        named = [*request.names(), *filter(None, [id_column])]
        asked = {part for name in named for part in (name, *listed_names(name))}
        tables = [table for content in contents for table in open_tables(content, asked)]
        joined = None
        if truth is not None and id_column is not None:
            joined = join_tables(tables, id_column, truth, asked)
            request = replace(request, truth=joined.truth)
        self.profile = Profile(tables)
        self.join: Join | None = None
        with self.locating():
            self.id_column = id_column and self.profile.find(id_column)
            if id_column is not None and self.id_column is None:
                raise unknown_column(id_column, self.profile.names)
            self.decision = decide(self.profile, request, settings, by_threshold=by_threshold)
            if joined is not None:
                self.join = joined.summary(self.decision.rows.left_out, request.may_repeat_ids)

    def read(self) -> tuple[Columns, Settings, Source]:
        buffer = BatchBuffer(keeps_weights=self.decision.settings.intervals == "bootstrap")
        ledger = Ledger(self.profile, self.decision)
        for converted in self.converted(last_time=True):
            ledger.add(*converted)
            buffer.add(replace(converted.columns, origin=None))
        pa.default_memory_pool().release_unused()
        columns = buffer.whole()
        pa.default_memory_pool().release_unused()
        return columns, self.decision.settings, self.source(columns, ledger)

    def source(self, columns: Columns, ledger: Ledger) -> Source:
        """Make the checks that need all the rows, and say how they were read."""
        with self.locating():
            with naming_unmatched(self.join):
                missing = ledger.judge_missing(columns)
            if columns.count is not None:
                check_weights(columns.count, whole=True)
            refuse_mistyped_labels(columns, self.decision.settings)
        notes = {str(note): note for table in self.profile.tables for note in table.notes()}
        return Source(
            ignored=self.decision.rows.ignored,
            scan=self.scan,
            files=tuple(content.name for content in self.contents),
            notes=(*notes.values(), *self.decision.notes),
            roles=columns_by_role(self.decision.request),
            merged=self.decision.merged,
            dropped=missing.rows if missing else 0,
            dropped_unlike=missing.unlike if missing else None,
            unscored=missing.unscored if missing else {},
            left_out=ledger.left_out(),
            limits=self.decision.numbers.limits,
            doubt=self.decision.doubt,
            join=self.join,
        )

    def converted(
        self, cells: Sequence[str] = (), *, last_time: bool = False
    ) -> Iterator[Converted]:
        """Each chunk as checked columns. `cells` names columns to keep as they were parsed."""
        decision = self.decision
        for chunk in self.profile.chunks(cells, last_time=last_time):
            values: dict[str, Array | Categorical] = {
                name: form.apply(chunk.numbers[name], chunk.table)
                for name, form in decision.numbers.formats.items()
            }
            for name, labels in decision.labels.items():
                coded = chunk.labels[name]
                values[name] = coded if labels is None else relabelled(coded, labels)
            request = decision.request
            if chunk.ids:
                request = replace(request, unit=chunk.ids[request.unit[0]])
            is_short = None
            if short := decision.rows.short.get(chunk.table):
                is_short = np.isin(chunk.records, list(short))
            try:
                columns, incomplete = split_incomplete(
                    with_classes_numbered(read_columns(request, values), decision.settings),
                    decision.settings,
                    is_short,
                    is_compared=self.is_compared,
                )
                yield Converted(chunk, without_zero_weights(columns), incomplete)
            except InputError as error:
                if error.row is not None:
                    record = chunk.records_of(np.array([error.row]))[0]
                    error.place = chunk.table.place(record)
                    error.row = None
                raise

    def scan(self, all_columns: bool) -> Iterator[RowChunk]:
        """The rows again, read from the files as they are now."""
        ids = [self.id_column] if self.id_column else []
        for converted in self.converted(self.profile.names if all_columns else ids):
            yield RowChunk(converted.columns, functools.partial(self.describe, converted))

    def describe(self, converted: Converted, rows: Array) -> Description:
        chunk = converted.chunk
        table = chunk.table
        rows = converted.in_chunk(rows)
        place: dict[str, Column] = {}
        if len(self.contents) > 1:
            place["file"] = pa.repeat(table.content.short_name, len(rows))
        if table.sheet is not None and "sheet" not in chunk.cells:
            place["sheet"] = pa.repeat(table.sheet, len(rows))
        place[table.unit] = pa.array(table.lines(chunk.records_of(rows)))
        return Description(place, {name: column.take(rows) for name, column in chunk.cells.items()})

    @contextlib.contextmanager
    def locating(self) -> Iterator[None]:
        """Give an error that was found among all the rows its file and, for a label, its line."""
        try:
            yield
        except InputError as error:
            if error.place is None and "file" not in error.fields:
                error.place = self._place_of(error.fields)
                error.row = None
            raise

    def _place_of(self, fields: Mapping[str, object]) -> Message | None:
        name = fields.get("name")
        if "value" in fields and isinstance(name, Message) and name.key == "place.column":
            (column,) = name.fields["names"]
            sought = str(class_key(fields["value"]))

            def holds_it(chunk: Chunk) -> Array:
                if (coded := chunk.labels.get(column)) is None:
                    return np.zeros(0, bool)
                return np.array([str(class_key(v)) == sought for v in coded.values])[coded.codes]

            if row := self.profile.first_row(holds_it):
                if self.join and any(column in table.joined for table in self.profile.tables):
                    return Message("place.joined", place=row.place, file=self.join.file)
                return row.place
        if len(self.contents) == 1:
            return Message("place.file", file=self.contents[0].name)
        return None
