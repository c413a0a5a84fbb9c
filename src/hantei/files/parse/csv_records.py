"""Delimited text as records, ragged ones included. All of it is parsed by PyArrow."""

import atexit
import contextlib
import io
import itertools
import re
import time
import weakref
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from hantei.arrow import Column
from hantei.errors import InputError
from hantei.files.parse.text import BLOCK_BYTES, LONGEST_LINE
from hantei.parallel import each_in_turn


class Dialect(NamedTuple):
    delimiter: str
    #: Whether a quote in a cell is written \", as Spark does, and not only doubled.
    has_backslashes: bool = False


_LONGEST_WAIT_SECONDS = 0.25


class Records(NamedTuple):
    """Consecutive records. An empty line is one too."""

    rows: int
    #: The fields that were asked for, by position. Null where a field is empty or absent.
    columns: dict[int, Column]
    #: All the fields of each record that has more or fewer than expected, by its offset.
    ragged: Mapping[int, list[str]]
    #: False where a record may take several lines.
    are_lines: bool = False

    def head(self, rows: int) -> "Records":
        columns = {field: column[:rows] for field, column in self.columns.items()}
        ragged = {at: fields for at, fields in self.ragged.items() if at < rows}
        return self._replace(rows=rows, columns=columns, ragged=ragged)


def parse_records(
    blocks: Iterator[bytes], dialect: Dialect, width: int, fields: Sequence[int]
) -> Iterator[Records]:
    """Every record of a text whose rows should have `width` fields.

    Blocks are parsed side by side while each of their lines proves to be a record. From the first
    block with a cell of several lines, the rest is parsed as one stream.
    """
    pending: deque[bytes] = deque()

    def remembered() -> Iterator[bytes]:
        for block in blocks:
            pending.append(block)
            yield block

    def parse_alone(block: bytes) -> list[Records] | None:
        if b'"' not in block:
            return list(_parse([block], dialect, width, fields))
        # One more line end comes back as an empty record, unless a quote is still open.
        line_end = block[-1:]
        parts = list(_parse([block + line_end], dialect, width, fields))
        if sum(part.rows for part in parts) != block.count(line_end) + 1:
            return None
        return [*parts[:-1], parts[-1].head(parts[-1].rows - 1)]

    with contextlib.closing(each_in_turn(parse_alone, remembered())) as results:
        for parts in itertools.takewhile(lambda parts: parts is not None, results):
            pending.popleft()
            yield from (part._replace(are_lines=True) for part in parts or () if part.rows)
    if pending:
        yield from _parse(itertools.chain(pending, blocks), dialect, width, fields)


def parse_rows(text: bytes, dialect: Dialect, width: int = 1) -> list[list[str]]:
    """The fields of each record of a short text. It is quickest if most have `width` of them."""
    rows: list[list[str]] = []
    for records in _parse([text], dialect, width, range(width)):
        columns = [column.to_pylist() for column in records.columns.values()]
        for at, cells in enumerate(zip(*columns, strict=True)):
            rows.append(records.ragged.get(at) or [cell or "" for cell in cells])
    return rows


def _parse(
    blocks: Iterable[bytes], dialect: Dialect, width: int, fields: Sequence[int]
) -> Iterator[Records]:
    # PyArrow skips a ragged record, and reports it before the batch that it belongs in.
    skipped: deque[pyarrow.csv.InvalidRow] = deque()
    first = 1
    nothing = [pa.nulls(0, pa.string())] * len(fields)
    with contextlib.closing(_batches(blocks, dialect, width, fields, skipped)) as batches:
        for columns in itertools.chain((batch.columns for batch in batches), [nothing]):
            end = first + len(columns[0])
            ragged = []
            while skipped and skipped[0].number <= end:
                ragged.append(skipped.popleft())
                end += 1
            if end > first:
                split = {number - first: row for number, row in _split(ragged, dialect).items()}
                yield _merged(end - first, dict(zip(fields, columns, strict=True)), split)
            first = end


def _split(ragged: Sequence[pyarrow.csv.InvalidRow], dialect: Dialect) -> dict[int, list[str]]:
    """The fields of ragged records by their numbers. Those of each width are parsed together."""
    by_width = defaultdict(list)
    for record in ragged:
        by_width[record.actual_columns].append(record)
    # A person types a space after the delimiter, and then a quote is no longer the field's start.
    delimiter = re.escape(dialect.delimiter)
    before_quote = f'(?<={delimiter}) +(?="[^"]*" *({delimiter}|$))'
    fields: dict[int, list[str]] = {}
    for width, records in by_width.items():
        texts = (re.sub(before_quote, "", r.text) if ' "' in r.text else r.text for r in records)
        rows = parse_rows("".join(text + "\n" for text in texts).encode(), dialect, width)
        fields |= zip((record.number for record in records), rows, strict=True)
    return fields


def _merged(rows: int, columns: dict[int, Column], ragged: dict[int, list[str]]) -> Records:
    """Put the ragged records in their places among the others."""
    if not ragged:
        return Records(rows, columns, {})
    is_ragged = np.zeros(rows, bool)
    is_ragged[list(ragged)] = True
    # Each row's position among the regular records followed by the ragged ones.
    order = is_ragged.argsort(kind="stable").argsort()
    in_order = [ragged[at] for at in sorted(ragged)]
    merged = {}
    for field, column in columns.items():
        cells = [(row[field] or None) if field < len(row) else None for row in in_order]
        merged[field] = pa.concat_arrays([column, pa.array(cells, pa.string())]).take(order)
    return Records(rows, merged, ragged)


class _BlockStream(io.RawIOBase):
    """Hands blocks to PyArrow, which reads ahead on a thread of its own."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self.blocks = blocks
        self.error: Exception | None = None
        self.stopped = False
        _streams.add(self)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        try:
            return b"" if self.stopped else next(self.blocks, b"")
        except Exception as error:
            self.error = error
            return b""


_streams: weakref.WeakSet[_BlockStream] = weakref.WeakSet()


@atexit.register
def _wait_for_streams() -> None:
    """PyArrow's thread lets go of a stream a moment later, and aborts if Python has gone."""
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while _streams and time.monotonic() < deadline:
        time.sleep(0.001)


def _batches(
    blocks: Iterable[bytes],
    dialect: Dialect,
    width: int,
    fields: Sequence[int],
    ragged: deque[pyarrow.csv.InvalidRow],
) -> Generator[pa.RecordBatch]:
    def skip(record: pyarrow.csv.InvalidRow) -> str:
        ragged.append(record)
        return "skip"

    names = list(map(str, fields))
    stream = _BlockStream(iter(blocks))
    batches = iter(())
    try:
        batches = pyarrow.csv.open_csv(
            stream,
            # Only a single thread knows the number of a ragged record.
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=LONGEST_LINE + 2 * BLOCK_BYTES,
                column_names=list(map(str, range(width))),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.delimiter,
                escape_char="\\" if dialect.has_backslashes else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=skip,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                include_columns=names,
                include_missing_columns=True,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        for batch in batches:  # noqa: UP028  Delegating would close the reader too early.
            yield batch
    except pa.ArrowInvalid as error:
        if stream.error is None and "straddl" in str(error):
            raise InputError("long-cell") from None
        if stream.error is None and "Empty CSV" not in str(error):
            raise
    finally:
        # The thread that reads ahead must have ended before Python may exit.
        stream.stopped = True
        with contextlib.suppress(pa.ArrowException):
            deque(batches, maxlen=0)
    if stream.error is not None:
        raise stream.error
