"""Several models' files as one table, joined by an ID."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, stacked
from hantei.errors import InputError
from hantei.files.decide.labels import decide_labels, in_terms_of, relabelled
from hantei.files.ledger import Ledger
from hantei.files.locate.content import Content
from hantei.files.profile.profile import count_values
from hantei.files.reader import Reader
from hantei.files.truth_table import TruthTable
from hantei.inputs.arrays import Array, any_in_row
from hantei.inputs.columns import Columns, Request, as_names, unknown_column
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.ids import read_ids
from hantei.inputs.inference import synonyms_between
from hantei.inputs.labels import Categorical, Label, sorted_labels
from hantei.inputs.missing import refuse_unpredicted
from hantei.inputs.settings import Settings
from hantei.inputs.source import Description, LeftOut, RowChunk, Source, Units
from hantei.inputs.undecided import classes_in
from hantei.inputs.units import as_units
from hantei.language import Message


class ModelFile(NamedTuple):
    """One model's file."""

    reader: Reader
    columns: Columns
    source: Source
    #: The ID of each row that was kept, its table's number, and its record there.
    ids: Column
    tables: Array
    records: Array
    all_ids: Column
    #: The position of each among the file's rows. Of a unit's rows, one stands for all.
    rows: Array

    @property
    def name(self) -> str:
        return self.reader.contents[0].origin


def model_names(names: Sequence[str]) -> list[str]:
    """The shortest of stem, name, folder and path that tells the files apart."""
    paths = list(map(Path, names))
    options = ([p.stem for p in paths], [p.name for p in paths], [p.parent.name for p in paths])
    distinct = (option for option in options if len(set(filter(None, option))) == len(paths))
    return next(distinct, list(map(str, paths)))


def read_joined(
    contents: Sequence[Content],
    id_column: str,
    request: Request,
    settings: Settings,
    truth: TruthTable | None,
) -> tuple[Columns, Settings, Source]:
    """The truth, weights, clusters and slices are the first's. Each file or folder is a model."""
    unit = request.unit if as_names(request.unit) == [id_column] else None
    later = replace(request, weight=None, count=None, by=None, unit=unit)
    later = later if request.others else replace(later, cluster=None)
    parts = [
        list(group) for _, group in itertools.groupby(contents, lambda content: content.origin)
    ]
    files = [
        _read_model_file(
            Reader(
                part,
                later if at else request,
                settings,
                is_compared=True,
                id_column=id_column,
                truth=truth,
            ),
            id_column,
        )
        for at, part in enumerate(parts)
    ]
    first = files[0]
    ids = first.ids
    for file in files[1:]:
        _refuse_unmatched(first, file)
        _refuse_unmatched(file, first)
        ids = ids.filter(pc.is_in(ids, file.ids))
    places = [pc.index_in(ids, file.ids).to_numpy() for file in files]
    aligned = [file.columns.take(at) for file, at in zip(files, places, strict=True)]
    for file, joined in zip(files[1:], aligned[1:], strict=True):
        if (differ := _truths_differ(aligned[0], joined, settings)).any():
            listed = ids.filter(differ).to_pylist()
            raise InputError("truths-differ", file=file.name, other=first.name, ids=listed)

    models = dict(zip(model_names([file.name for file in files]), aligned, strict=True))
    answered = pc.count_distinct(stacked([{"id": file.ids} for file in files])["id"]).as_py()
    lacking = {name: answered - len(file.ids) for name, file in zip(models, files, strict=True)}
    lacking = {name: rows for name, rows in lacking.items() if rows}
    refuse_unpredicted({name: rows for name, rows in lacking.items() if not models[name].scores})
    columns, merged = _with_shared_labels(
        replace(
            aligned[0],
            preds={name: model.preds[""] for name, model in models.items() if model.preds},
            scores={name: model.scores[""] for name, model in models.items() if model.scores},
            order=tuple(models),
            origin=None,
        ),
        settings,
    )

    def scan(all_columns: bool) -> Iterator[RowChunk]:
        """Rows are described as the last file has them."""
        chunks = files[-1].reader.scan(all_columns)
        parts = [chunk.describe(np.arange(chunk.columns.truth.rows)) for chunk in chunks]
        place = stacked([part.place for part in parts])
        cells = stacked([part.cells for part in parts])

        def describe(rows: Array) -> Description:
            at = files[-1].rows[places[-1][rows]]
            return Description(
                place={name: column.take(at) for name, column in place.items()},
                cells={name: column.take(at) for name, column in cells.items()},
            )

        yield RowChunk(columns, describe)

    notes = {str(note): note for file in files for note in file.source.notes}
    source = Source(
        scan=scan,
        files=tuple(content.name for content in contents),
        notes=(Message("reading.joined", column=id_column), *notes.values()),
        merged={k: v for file in files for k, v in file.source.merged.items()} | merged,
        ignored=first.source.ignored,
        join=first.source.join,
        units=first.source.units,
        dropped=first.source.dropped + len(first.ids) - len(ids),
        dropped_unlike=next(filter(None, (file.source.dropped_unlike for file in files)), None),
        unscored=lacking,
        left_out=tuple(
            item for file, used in zip(files, places, strict=True) for item in _left_out(file, used)
        ),
        limits=tuple(limit for file in files for limit in file.source.limits),
        doubt=next(filter(None, (file.source.doubt for file in files)), None),
    )
    found = {label for column in columns.label_columns() for label in classes_in(column.values)}
    return columns, in_terms_of(settings, found), source


def _read_model_file(reader: Reader, id_column: str) -> ModelFile:
    profile = reader.profile
    with reader.locating():
        if (column := profile.find(id_column)) is None:
            raise unknown_column(id_column, profile.names)
    ledger = Ledger(profile, reader.decision, is_compared=True)
    parts, kept, tables, records, id_parts = [], [], [], [], []
    for converted in reader.converted([column], last_time=True):
        chunk = converted.chunk
        ids = read_ids(chunk.cells[column], column).values.cast(pa.string()).fill_null("")
        if (blank := pc.index(ids, "").as_py()) >= 0:
            raise InputError("blank-id", column=column).at(chunk.table.place(chunk.records[blank]))
        ledger.add(*converted)
        rows = converted.in_chunk(np.arange(converted.columns.truth.rows))
        parts.append(replace(converted.columns, origin=None))
        kept.append(ids.take(rows))
        tables.append(np.full(len(rows), profile.tables.index(chunk.table), np.int32))
        records.append(chunk.records_of(rows))
        id_parts.append(ids)
    columns = concatenate_columns(parts)
    all_ids = pa.concat_arrays(id_parts)
    source = reader.source(columns, ledger)
    shown = np.arange(columns.truth.rows)
    if columns.unit is not None and reader.decision.request.unit == [column]:
        with reader.locating():
            columns = as_units(columns, columns.unit, reader.decision.settings)
        source = replace(source, units=Units(len(shown), columns.truth.rows))
        shown, all_ids = np.asarray(columns.origin), all_ids.unique()
    kept_ids = pa.concat_arrays(kept).take(shown)
    if columns.others:
        all_ids = kept_ids = _with_resample(kept_ids, columns)
    values, counts = pc.value_counts(all_ids).flatten()
    if repeated := values.filter(pc.greater(counts, 1)).to_pylist():
        raise InputError("repeated-ids", file=reader.contents[0].origin, ids=repeated)
    return ModelFile(
        reader,
        columns,
        source,
        kept_ids,
        np.concatenate(tables)[shown],
        np.concatenate(records)[shown],
        all_ids,
        shown,
    )


def _with_resample(ids: Column, columns: Columns) -> Column:
    """Such as "007, run #2, fold 3". Runs are matched by their order, as seeds may differ."""
    for role, column in columns.others.items():
        if isinstance(column, Categorical):
            place = {value: f"#{at}" for at, value in enumerate(sorted_labels(column), 1)}
            names = [f"{role} {place[v] if role == 'run' else v}" for v in column.values]
            ids = pc.binary_join_element_wise(ids, pa.array(names).take(column.codes), ", ")
    return ids


def _refuse_unmatched(has: ModelFile, lacks: ModelFile) -> None:
    absent = has.all_ids.filter(pc.invert(pc.is_in(has.all_ids, lacks.all_ids)))
    if len(absent):
        without_zeros = (pc.utf8_ltrim(ids, "0") for ids in (absent, lacks.all_ids))
        code = "ids-lost-zeros" if pc.all(pc.is_in(*without_zeros)).as_py() else "missing-ids"
        ids = absent.to_pylist()
        raise InputError(code, file=lacks.name, other=has.name, ids=ids, rows=len(ids))


def _left_out(file: ModelFile, used: Array) -> Iterator[LeftOut]:
    """The file's own, and its rows that another file has no answer for."""
    yield from file.source.left_out
    tables, records = np.delete(file.tables, used), np.delete(file.records, used)
    for number in np.unique(tables).tolist():
        yield file.reader.profile.tables[number].left_out("unpaired", records[tables == number])


def _with_shared_labels(
    columns: Columns, settings: Settings
) -> tuple[Columns, dict[Label, list[str]]]:
    """The files may spell the labels differently. Also returns the spellings that were merged."""
    coded = columns.label_columns()
    if not coded:
        return columns, {}
    counts = [(column.name, count_values(column)) for column in coded]
    maps, merged = decide_labels(counts, settings)
    shared = {
        id(column): relabelled(column, mapping) for column, mapping in zip(coded, maps, strict=True)
    }
    preds = {model: shared.get(id(pred), pred) for model, pred in columns.preds.items()}
    truth = shared.get(id(columns.truth), columns.truth)
    return replace(columns, truth=truth, preds=preds), merged


def _truths_differ(one: Columns, other: Columns, settings: Settings) -> Array:
    both, _ = _with_shared_labels(Columns(one.truth, {"": other.truth}), settings)
    mine, theirs = both.truth, both.preds[""]
    if isinstance(mine, Categorical) and isinstance(theirs, Categorical):
        same = synonyms_between(mine, theirs)
        return ~mine.agrees_with(theirs.renamed([same.get(v, v) for v in theirs.values]))
    if np.shape(mine.values) != np.shape(theirs.values):
        return np.ones(mine.rows, bool)
    return any_in_row(np.not_equal(mine.values, theirs.values))
