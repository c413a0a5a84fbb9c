"""Several models' files as one table, joined by an ID."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hantei.counts.pile import joined
from hantei.errors import InputError
from hantei.files.file import File
from hantei.files.reader import Progress, Reader
from hantei.files.spellings import as_in_file, unify
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.columns import Columns, Request
from hantei.inputs.labels import Coded
from hantei.inputs.scheme import synonyms_between
from hantei.inputs.settings import Settings
from hantei.inputs.source import Passage, Source
from hantei.language import Phrase


class Side(NamedTuple):
    reader: Reader
    columns: Columns
    #: The ID of each row that was kept, and of every row.
    ids: pl.Series
    all_ids: pl.Series
    notes: tuple[Phrase, ...]


def model_names(files: Sequence[File]) -> list[str]:
    """The shortest of stem, name and path that tells the files apart."""
    paths = [Path(file.name) for file in files]
    options = ([p.stem for p in paths], [p.name for p in paths], [p.parent.name for p in paths])
    return next(
        (names for names in options if len(set(filter(None, names))) == len(paths)),
        list(map(str, paths)),
    )


def _read(reader: Reader, id_column: str) -> Side:
    parts, kept, everyone = [], [], []
    for piece in reader.pieces(also=[id_column]):
        ids = piece.column(id_column).cast(pl.String).str.normalize("NFKC").str.strip_chars()
        if (blank := ids.fill_null("") == "").any():
            error = InputError("blank-id", column=id_column)
            error.place = piece.table.place(piece.batch.lines_of(blank.arg_true().to_numpy())[0])
            raise error
        parts.append(replace(piece.columns, origin=None))
        kept.append(ids if piece.columns.origin is None else ids.gather(piece.columns.origin))
        everyone.append(ids)
    columns, _, notes = reader.settled(joined(parts))
    ids = pl.concat(everyone)
    if len(repeated := ids.filter(ids.is_duplicated()).unique(maintain_order=True)):
        raise InputError("repeated-ids", file=reader.files[0].name, ids=repeated.to_list())
    return Side(reader, columns, pl.concat(kept), ids, notes)


def _positions(ids: pl.Series, among: pl.Series) -> Array:
    table = among.alias("id").to_frame().with_row_index()
    return (
        ids.alias("id").to_frame().join(table, on="id", maintain_order="left")["index"].to_numpy()
    )


def read_joined(
    files: Sequence[File],
    id_column: str,
    request: Request,
    settings: Settings,
    progress: Progress | None,
) -> tuple[Columns, Settings, Source]:
    """The truth, weights, clusters and slices are the first file's. Each file is one model."""
    later = replace(request, weight=None, count=None, cluster=None, by=None)
    sides = [
        _read(Reader([file], later if at else request, settings, progress), id_column)
        for at, file in enumerate(files)
    ]
    first, ids = sides[0], sides[0].ids
    for side in sides[1:]:
        for has, lacks in ((first, side), (side, first)):
            if len(absent := has.all_ids.filter(~has.all_ids.is_in(lacks.all_ids.implode()))):
                names: dict[str, Any] = {
                    "file": lacks.reader.files[0].name,
                    "other": has.reader.files[0].name,
                }
                raise InputError("missing-ids", **names, ids=absent.to_list(), rows=len(absent))
        ids = ids.filter(ids.is_in(side.ids.implode()))
    places = [_positions(ids, side.ids) for side in sides]
    aligned = [side.columns.take(at) for side, at in zip(sides, places, strict=True)]
    for side, columns in zip(sides[1:], aligned[1:], strict=True):
        if (differ := _truths_differ(aligned[0], columns, settings)).any():
            names = {"file": side.reader.files[0].name, "other": files[0].name}
            raise InputError("truths-differ", **names, ids=ids.filter(differ).to_list())

    models = dict(zip(model_names(files), aligned, strict=True))
    columns = replace(
        aligned[0],
        preds={name: own.preds[""] for name, own in models.items() if own.preds},
        scores={name: own.scores[""] for name, own in models.items() if own.scores},
        order=tuple(models),
        origin=None,
        dropped=first.columns.dropped + len(first.ids) - len(ids),
    )
    spellings = unify(columns, settings.labels)
    columns = spellings.applied(columns)

    def scan(all_columns: bool) -> Iterator[Passage]:
        """Rows are described as the last file has them."""
        reader = sides[-1].reader
        pieces = reader.pieces(all_columns=all_columns)
        frame = pl.concat(
            [reader.describe(p, np.arange(p.columns.truth.rows)) for p in pieces],
            how="diagonal_relaxed",
        )
        yield Passage(columns, lambda rows: frame[places[-1][rows]])

    notes = (
        Phrase("reading.joined", column=id_column),
        *{str(n): n for side in sides for n in side.notes}.values(),
    )
    source = Source(scan, tuple(file.name for file in files), notes, spellings.merged)
    return columns, as_in_file(settings, columns), source


def _truths_differ(one: Columns, other: Columns, settings: Settings) -> Array:
    both = Columns(one.truth, {"": other.truth})
    both = unify(both, settings.labels).applied(both)
    mine, theirs = both.truth, both.preds[""]
    if isinstance(mine, Coded) and isinstance(theirs, Coded):
        same, position = (
            synonyms_between(mine, theirs),
            {value: code for code, value in enumerate(mine.values)},
        )
        table = [position.get(same.get(value, value), len(position)) for value in theirs.values]
        return mine.codes != theirs.translate(table, len(position) + 1)  # type: ignore[no-any-return]
    if np.shape(mine.values) != np.shape(theirs.values):
        return np.ones(mine.rows, bool)
    return any_in_row(np.not_equal(mine.values, theirs.values))
