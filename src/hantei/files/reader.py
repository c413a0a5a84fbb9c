"""From files to checked columns, a batch at a time."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hantei.counts.pile import Pile, check_alike
from hantei.errors import InputError
from hantei.files.file import File
from hantei.files.formats import open_table, reading
from hantei.files.numerals import parse_numbers
from hantei.files.roles import assign_roles, find_column, unused_hints, wanted_columns
from hantei.files.spellings import (
    Spellings,
    as_in_file,
    label_columns,
    refuse_strays,
    typed,
    unify,
    with_gaps,
)
from hantei.files.table import Batch, Kind, Table
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns, Request, column_name, complete, read_columns
from hantei.inputs.labels import Coded, encode
from hantei.inputs.scheme import refuse_too_many
from hantei.inputs.settings import Settings
from hantei.inputs.source import Passage, Source
from hantei.language import Phrase

Progress = Callable[[str, float], None]


class Piece(NamedTuple):
    """One batch of one file, converted and complete."""

    table: Table
    batch: Batch
    columns: Columns

    def lines(self, rows: Array) -> Array:
        return self.batch.lines_of(self.in_batch(rows))

    def column(self, name: str) -> pl.Series:
        return self.batch.frame[find_column(name, self.table.sample.columns)]

    def in_batch(self, rows: Array) -> Array:
        return rows if self.columns.origin is None else self.columns.origin[rows]


@dataclass
class Reader:
    """Reads one request from files that have the same columns."""

    files: Sequence[File]
    request: Request
    settings: Settings
    progress: Progress | None = None
    _tables: dict[int, Table] = field(default_factory=dict)
    _skipped: dict[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        with reading(self.files[0]):
            self.request, self._guessed = assign_roles(self._table(0), self.request)

    def _table(self, number: int) -> Table:
        table = self._tables.get(number) or open_table(
            self.files[number], wanted_columns(self.request)
        )
        if number == 0:
            self._tables[0] = table
        return table

    def pieces(self, *, all_columns: bool = False, also: Sequence[str] = ()) -> Iterator[Piece]:
        """`also` names columns to read as text beside those of the request."""
        wanted = wanted_columns(self.request)
        for number, file in enumerate(self.files):
            with reading(file):
                table = self._table(number)
                headers = table.sample.columns
                own = {name: find_column(name, headers) for name in wanted}
                extra = headers if all_columns else [find_column(name, headers) for name in also]
                kinds: dict[str, Kind] = dict.fromkeys(extra, "text")
                kinds |= {own[name]: kind for name, kind in wanted.items()}
                decimals = dict.fromkeys(wanted, file.decimal)
                self._skipped[number] = table.skipped
                for batch in table.batches(kinds):
                    if self.progress:
                        self.progress(file.name, (number + batch.progress) / len(self.files))
                    batch = _without_repeated_headers(batch, list(own.values()))
                    self._skipped[number] += batch.skipped
                    yield Piece(table, batch, self._convert(table, batch, own, decimals))

    def _convert(
        self, table: Table, batch: Batch, own: dict[str, str], decimals: dict[str, Any]
    ) -> Columns:
        cells: dict[str, Any] = {}
        groups = wanted_columns(Request(cluster=self.request.cluster, by=self.request.by))
        try:
            for name, kind in wanted_columns(self.request).items():
                column, called = batch.frame[own[name]], column_name(name)
                if kind != "text":
                    cells[name], decimals[name] = parse_numbers(
                        column, called, kind, decimals[name]
                    )
                elif column.dtype.is_nested():
                    cells[name] = parse_numbers(column, called, "number", None)[0]
                else:
                    coded = encode(column, called, fractions=True)
                    if name not in groups:
                        refuse_too_many(coded)
                    cells[name] = with_gaps(coded, self.settings.labels)
                    if len(self.request.truth) > 1 and name not in groups:
                        cells[name] = _folded_marks(cells[name])
            return complete(read_columns(self.request, cells), self.settings.missing)
        except InputError as error:
            if error.row is None:
                raise
            raise _located(error, table, batch, own, wanted_columns(self.request)) from None

    def read(self) -> tuple[Columns, Settings, Source]:
        pile = Pile()
        for piece in self.pieces():
            with reading(piece.table.file):
                check_alike(pile.parts[0] if pile.parts else piece.columns, piece.columns)
            pile.add(replace(piece.columns, origin=None))
        columns, spellings, notes = self.settled(pile.whole())
        names = tuple(file.name for file in self.files)
        source = Source(functools.partial(self._scan, spellings), names, notes, spellings.merged)
        return columns, as_in_file(self.settings, columns), source

    def settled(self, columns: Columns) -> tuple[Columns, Spellings, tuple[Phrase, ...]]:
        """The columns with one spelling for each label, and notes on how they were read."""
        with self.locating():
            spellings = unify(columns, self.settings.labels)
            columns = spellings.applied(columns)
            refuse_strays(columns, self.settings)
        first, notes = self._table(0), []
        if self._guessed and columns.preds and _is_confidence(columns):
            notes.append(Phrase("reading.confidence", column=self._guessed[0]))
            self.request, columns = replace(self.request, scores={}), replace(columns, scores={})
        if total := sum(self._skipped.values()):
            notes.append(Phrase("reading.skipped", rows=total))
        hints = unused_hints(first, self.request)
        return columns, spellings, (*first.notes, *_role_notes(self.request), *notes, *hints)

    def _scan(self, spellings: Spellings, all_columns: bool) -> Iterator[Passage]:
        for piece in self.pieces(all_columns=all_columns):
            try:
                columns = spellings.applied(piece.columns)
            except KeyError:
                raise InputError("rows-changed") from None
            yield Passage(columns, functools.partial(self.describe, piece))

    def describe(self, piece: Piece, rows: Array) -> pl.DataFrame:
        frame = piece.batch.frame[piece.in_batch(rows)]
        place = {"file": [piece.table.file.name] * len(rows)} if len(self.files) > 1 else {}
        places = pl.DataFrame(
            place | {piece.table.unit: piece.lines(rows)},
            schema_overrides=dict.fromkeys(place, pl.String),
        )
        return pl.DataFrame(
            [*places, *(c.alias(f"{c.name}_") if c.name in places else c for c in frame)]
        )

    @contextlib.contextmanager
    def locating(self) -> Iterator[None]:
        """Give an error that was found among all the rows its file and, for a label, its line."""
        try:
            yield
        except InputError as error:
            if error.place is None:
                error.row, error.place = None, self._place_of(error.fields)
            raise

    def _place_of(self, fields: dict[str, Any]) -> Phrase | None:
        if "value" in fields and isinstance(fields.get("name"), Phrase):
            sought = str(typed(fields["value"])).casefold()
            for piece in self.pieces():
                for column in label_columns(piece.columns):
                    values = [v for v in column.values if str(typed(v)).casefold() == sought]
                    if values and str(column.name) == str(fields["name"]):
                        return piece.table.place(
                            piece.lines(np.array([column.first_row(values[0])]))[0]
                        )
        return Phrase("place.file", file=self.files[0].name) if len(self.files) == 1 else None


def _located(
    error: InputError, table: Table, batch: Batch, own: dict[str, str], wanted: dict[str, Kind]
) -> InputError:
    assert error.row is not None
    line = int(batch.lines_of(np.array([error.row]))[0])
    name = error.fields.get("name")
    if error.code == "missing-droppable" and isinstance(name, Phrase):
        cell = batch.frame[own[name.fields["names"][0]]][error.row]
        if short := dict(batch.short).get(line):
            headers = table.sample.columns
            error = InputError(
                "short-row", fields=len(short), expected=len(headers), columns=headers[len(short) :]
            )
        elif cell is not None and str(cell).strip():
            code = (
                "missing-mark" if wanted[name.fields["names"][0]] == "text" else "not-a-number-cell"
            )
            error = InputError(code, value=cell, **error.fields)
    error.row, error.place = None, table.place(line)
    return error


def _without_repeated_headers(batch: Batch, headers: list[str]) -> Batch:
    """Files that were joined end to end have the header again where each began."""
    columns = [batch.frame[header] for header in headers]
    if any(column.dtype != pl.String for column in columns) or not (columns[0] == headers[0]).any():
        return batch
    repeats = [
        (column.str.strip_chars(" \ufeff") == column.name).fill_null(False) for column in columns
    ]
    return batch.only(~functools.reduce(pl.Series.__and__, repeats))


def _folded_marks(coded: Coded) -> Coded:
    """One label's column of a multilabel file, in whatever case or width its yes and no are."""
    values = [typed(value) for value in coded.values]
    return coded.renamed(
        [value.casefold() if isinstance(value, str) else value for value in values]
    )


def _is_confidence(columns: Columns) -> bool:
    """Whether a lone score is the confidence in the predicted class, not a score of one class."""
    score, pred = columns.scores[""], columns.preds[""]
    if score.values.ndim > 1 or not isinstance(pred, Coded) or not isinstance(columns.truth, Coded):
        return False
    if len(columns.truth.values) > 2 or len(pred.values) > 2:
        return True
    if len(pred.values) < 2 or score.low < 0 or score.high > 100:
        return False
    # Such a figure is at least half for either answer, and the two answers' figures overlap.
    step = pred.rows // 20_000 + 1
    sides = [score.values[::step][pred.equals(value)[::step]] for value in pred.values]
    if not all(map(len, sides)):
        return False
    low, high = np.array([np.quantile(side, [0.1, 0.9], method="nearest") for side in sides]).T
    return bool(low.min() >= (0.5 if score.high <= 1 else 50) and low.max() < high.min())


def _role_notes(request: Request) -> Iterator[Phrase]:
    roles = {
        "truth": request.truth,
        "pred": [name for names in request.preds.values() for name in names],
        "score": [name for names in request.scores.values() for name in names],
        "weight": request.weight,
        "count": request.count,
        "cluster": request.cluster,
    }
    yield Phrase(
        "reading.roles", roles=[Phrase(f"reading.{r}", names=n) for r, n in roles.items() if n]
    )
