"""Formats whose values have types: Parquet, Arrow, JSON and JSON Lines."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from hantei.errors import InputError
from hantei.files.delimited import encoding_note, encoding_of, utf8_chunks
from hantei.files.file import File
from hantei.files.headers import HEAD_ROWS
from hantei.files.table import Batch, Kind, Table
from hantei.language import Phrase

_BATCH_VALUES = 1 << 22


def _from_frame(file: File, frame: pl.LazyFrame, notes: list[Phrase] | None = None) -> Table:
    def batches(wanted: Mapping[str, Kind]) -> Iterator[Batch]:
        rows, step = frame.select(pl.len()).collect().item(), max(_BATCH_VALUES // len(wanted), 1)
        columns = frame.select(pl.selectors.by_name(*wanted))
        for start in range(0, max(rows, 1), step):
            yield Batch(
                columns.slice(start, step).collect(),
                start + 1,
                min((start + step) / max(rows, 1), 1),
            )

    return Table(file, frame.head(HEAD_ROWS).collect(), batches, "row", notes or [])


def open_parquet(file: File) -> Table:
    return _from_frame(file, pl.scan_parquet(file.for_library(), glob=False))


def open_arrow(file: File) -> Table:
    return _from_frame(file, pl.scan_ipc(file.for_library(), glob=False))


def open_arrow_stream(file: File) -> Table:
    return _from_frame(file, pl.read_ipc_stream(file.read()).lazy())


def _parsed(file: File, text: bytes, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except (json.JSONDecodeError, RecursionError) as cause:
        raise InputError("bad-json").at(file.name, line + getattr(cause, "lineno", 1) - 1) from None


def _from_records(records: list[Any], file: File) -> pl.DataFrame:
    if not all(isinstance(record, dict) for record in records):
        raise InputError("json-shape", file=file.name)
    names = dict.fromkeys(name for record in records for name in record)
    return pl.DataFrame([_series(name, [record.get(name) for record in records]) for name in names])


def _series(name: str, values: list[Any]) -> pl.Series:
    """A column of one type. Where the types are mixed it is text, which is read like a CSV's."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {list}:
        try:
            return pl.Series(name, np.array(values, float))
        except (TypeError, ValueError):
            kinds = {str}
    if kinds <= {int, float} or kinds == {bool}:
        return pl.Series(name, values, pl.Float64 if float in kinds else None, strict=False)
    return pl.Series(
        name, [v if v is None or isinstance(v, str) else json.dumps(v) for v in values], pl.String
    )


def open_json(file: File) -> Table:
    """A list of records, an object of columns as pandas writes them, or a record on each line."""
    encoding = encoding_of(file)
    notes = [encoding_note(encoding)]
    lines = next(utf8_chunks(file, encoding))[0].split(b"\n", HEAD_ROWS)[:HEAD_ROWS]
    records = [line.strip() for line in lines if line.strip()]
    if len(records) > 1 and records[0].startswith(b"{") and records[0].endswith(b"}"):
        sample = _read_lines(file, b"\n".join(lines), 1).frame
        return Table(
            file, sample, lambda wanted: _line_batches(file, encoding, sample, wanted), notes=notes
        )

    content = _parsed(file, b"".join(text for text, _ in utf8_chunks(file, encoding)))
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if isinstance(content.get("columns"), list) and isinstance(content.get("data"), list):
            content = [
                dict(zip(map(str, content["columns"]), row, strict=False))
                for row in content["data"]
            ]
        elif len(lists) == 1 and all(isinstance(record, dict) for record in lists[0]):
            content = lists[0]
        elif all(isinstance(value, dict) for value in content.values()):
            if all(name.isdecimal() for name in content):  # Rows by their index, not columns.
                return _from_frame(file, _from_records(list(content.values()), file).lazy(), notes)
            keys = dict.fromkeys(key for column in content.values() for key in column)
            content = [{name: column.get(key) for name, column in content.items()} for key in keys]
        elif len(lists) == len(content) and len(set(map(len, lists))) == 1:
            content = [dict(zip(content, row, strict=True)) for row in zip(*lists, strict=True)]
        else:
            content = [content]
    return _from_frame(file, _from_records(content, file).lazy(), notes)


def _read_lines(file: File, text: bytes, line: int) -> Batch:
    numbered = [(n, record) for n, record in enumerate(text.split(b"\n"), line) if record.strip()]
    records = [_parsed(file, record, number) for number, record in numbered]
    return Batch(
        _from_records(records, file), np.array([number for number, _ in numbered], np.int64)
    )


def _line_batches(
    file: File, encoding: str, sample: pl.DataFrame, wanted: Mapping[str, Kind]
) -> Iterator[Batch]:
    line = 1
    schema = {
        name: sample.schema[name]
        if kind != "text" and sample[name].dtype.is_float()
        else pl.String()
        for name, kind in wanted.items()
    }
    nested = any(sample[name].dtype.is_nested() for name in wanted)
    for text, progress in utf8_chunks(file, encoding):
        rows, batch = text.count(b"\n"), None
        with contextlib.suppress(pl.exceptions.PolarsError):
            batch = None if nested else Batch(pl.read_ndjson(text, schema=schema), line)
        # Polars names no line, skips empty ones, and may give null for a value of another type.
        if (
            batch is None
            or batch.frame.height != rows
            or any(column.has_nulls() for column in batch.frame)
        ):
            batch = _read_lines(file, text, line)
        blank = pl.Series([None] * batch.frame.height, dtype=pl.String)
        frame = pl.DataFrame(
            [batch.frame.get_column(name, default=blank).alias(name) for name in wanted]
        )
        yield batch._replace(frame=frame, progress=progress)
        line += rows
