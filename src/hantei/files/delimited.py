"""CSV, TSV and other delimited text.

Polars parses each chunk whose lines all have the header's number of fields. It does not tell of
ragged or empty lines, so chunks with any, and the end of the file, go through `csv`, which does.
"""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import charset_normalizer
import numpy as np
import polars as pl

from hantei.errors import InputError
from hantei.files.file import File
from hantei.files.headers import (
    HEAD_ROWS,
    filled,
    find_header,
    is_subtotal,
    may_be_left_off,
    trailer_start,
    unique_names,
)
from hantei.files.numerals import may_be_thousands
from hantei.files.table import Batch, Kind, Table
from hantei.language import Phrase
from hantei.parallel import each, thread_count

CHUNK = 1 << 22
_TAIL = 1 << 13
_DELIMITERS = ",;\t| "
_INSIDE_A_WORD = re.compile(r"[^\0-\x7f](?:(?<=[a-z].)|(?=[a-z])|(?<=[\ue000-\uf8ff]))")
_LONGEST_FIELD = 1 << 26


def encoding_of(file: File) -> str:
    if file.encoding:
        return file.encoding
    with file.open_raw() as raw:
        stream = file.unpacked(raw)
        # Plain ASCII says nothing about the encoding, so the sample is the first chunk with more.
        head = stream.read(CHUNK)
        chunks = itertools.chain([head], iter(lambda: stream.read(CHUNK), b""))
        sample = next((chunk for chunk in chunks if not chunk.isascii()), head[:4096])
    if len(sample) == CHUNK:  # End it between two characters.
        sample = sample[: next((i for i in range(CHUNK, 0, -2) if sample[i - 1] < 0x30), CHUNK)]
    # The library's own ranking is made for prose. A few labels repeated look like noise to it.
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"], steps=1, threshold=100
    )
    if not matches:
        raise InputError("not-text", file=file.name)
    return max(matches, key=_plausibility).encoding


def _plausibility(match: charset_normalizer.CharsetMatch) -> float:
    """Bytes seldom form longer characters by chance, but for accented letters taken as cp932."""
    text = str(match)[:100_000] if match.encoding == "cp932" else ""
    misread = 2 * len(_INSIDE_A_WORD.findall(text)) > len(text) - len(
        text.encode("ascii", "ignore")
    )
    return -1 if misread else match.multi_byte_usage


def encoding_note(encoding: str) -> Phrase:
    name = codecs.lookup(encoding).name
    return Phrase("reading.encoding", encoding=name.upper() if name.startswith("utf") else name)


def utf8_chunks(file: File, encoding: str) -> Iterator[tuple[bytes, float]]:
    """The text in whole records that end in a line feed, with the share of the file read."""
    decoder = codecs.getincrementaldecoder(encoding)()
    is_utf8, rest, started = codecs.lookup(encoding).name == "utf-8", b"", False
    with file.open_raw() as raw:
        size = max(raw.seek(0, io.SEEK_END), 1)
        raw.seek(0)
        stream = file.unpacked(raw)
        while True:
            block = stream.read(CHUNK)
            try:
                block_text = (
                    block
                    if is_utf8 and block.isascii()
                    else decoder.decode(block, not block).encode()
                )
            except UnicodeError:
                raise InputError("wrong-encoding", file=file.name, encoding=encoding) from None
            text = rest + block_text if started else block_text.removeprefix(codecs.BOM_UTF8)
            started = True
            if b"\r" in text:
                held = b"\r" if block and text.endswith(b"\r") else b""
                text = _with_line_feeds(text[: len(text) - len(held)]) + held
            if not block:
                text = text.rstrip(b"\x1a")  # Old Windows programs end a file with Ctrl-Z.
                yield text if text.endswith(b"\n") or not text else text + b"\n", 1.0
                return
            # The last lines are held back, so that the end of the file comes in one piece.
            end = text.rfind(b"\n", 0, max(len(text) - _TAIL, 0)) + 1
            if b'"' in text:
                end = _outside_quotes(text, end)
            if end:
                yield text[:end], raw.tell() / size
            rest = text[end:]


def _with_line_feeds(text: bytes) -> bytes:
    data = np.frombuffer(text, np.uint8)
    lone = text.endswith(b"\r") or ((data[:-1] == 13) & (data[1:] != 10)).any()
    return re.sub(rb"\r\r?\n|\r", b"\n", text) if lone else text


def _outside_quotes(text: bytes, end: int) -> int:
    """The last line end up to `end` that is not inside a quoted cell, or 0."""
    odd = np.count_nonzero(np.frombuffer(text, np.uint8, end) == ord('"')) % 2
    while odd and end:
        start = text.rfind(b"\n", 0, max(text.rfind(b'"', 0, end), 0)) + 1
        odd, end = (odd + text.count(b'"', start, end)) % 2, start
    return end


def _records(text: str, delimiter: str, *, strict: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each record with the number of lines before it."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_FIELD))
    lines = io.StringIO(text, newline="\n")
    reader, before = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for cells in reader:
        # An unclosed quote swallows the lines after it, up to the last line feed.
        open_ended = strict and cells and cells[-1].endswith("\n") and lines.tell() == len(text)
        if open_ended and not text.rstrip().endswith('"'):
            raise InputError("open-quote", row=before)
        yield before, cells
        before = reader.line_num


def open_delimited(file: File, asked: Collection[str]) -> Table:
    encoding = encoding_of(file)
    head = next(utf8_chunks(file, encoding))[0].decode()
    if "\0" in head[:4096]:
        raise InputError("not-text", file=file.name)
    declared = re.match(r'"?sep=(.)"?[,;]*\r?\n', head, re.IGNORECASE)
    head = "\n".join(head.split("\n", 2 * HEAD_ROWS)[: 2 * HEAD_ROWS])
    readings = []
    for delimiter in declared[1].strip('"') or "," if declared else _DELIMITERS:
        records = list(itertools.islice(_records(head, delimiter), HEAD_ROWS))
        if found := find_header([cells for _, cells in records], asked):
            at, strength = found
            width = len(records[at][1])
            regular = sum(len(cells) == width for _, cells in records[at:]) if width > 1 else 0
            # Spaces part the words of any title, so they count only where nothing else does.
            rank = (
                strength > 1 and delimiter != " ",
                strength,
                regular and delimiter != " ",
                regular,
            )
            readings.append((rank, delimiter, records, at))
    if not readings:
        raise InputError("empty-file", file=file.name)
    _, delimiter, records, at = max(readings, key=lambda reading: reading[0])

    header = records[at][1]
    first_line = records[at][0] + sum(cell.count("\n") for cell in header) + 1
    below = {len(cells) for _, cells in records[at + 1 : -1]}
    if below == {len(header) + 1} and all(
        line.startswith('"') for line in head.split("\n")[at : at + 2]
    ):
        header = ["", *header]  # R's write.table leaves the row names without a heading.
    names = unique_names(header)
    needed = max((n for n, cell in enumerate(header, 1) if not may_be_left_off(cell)), default=0)
    layout = _Layout(file, encoding, delimiter, names, needed, first_line)
    rows = [cells for _, cells in records[at + 1 :] if len(cells) >= needed and filled(cells)]
    sample = layout.frame(rows[: trailer_start(rows)], names)
    return Table(
        file,
        sample,
        lambda wanted: layout.batches(wanted, sample),
        notes=[encoding_note(encoding)],
        skipped=sum(filled(cells) > 0 for _, cells in records[bool(declared) : at]),
    )


@dataclass(frozen=True)
class _Layout:
    file: File
    encoding: str
    delimiter: str
    names: list[str]
    #: The fields that a row must have. Unnamed columns and remarks at its end may be left off.
    needed: int
    #: The number of lines up to the end of the header.
    first_line: int

    def frame(self, rows: list[list[str]], wanted: Collection[str]) -> pl.DataFrame:
        positions = {name: self.names.index(name) for name in wanted}
        columns = {
            name: [(row[at] or None) if at < len(row) else None for row in rows]
            for name, at in positions.items()
        }
        return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))

    def batches(self, wanted: Mapping[str, Kind], sample: pl.DataFrame) -> Iterator[Batch]:
        types = {name: _quick_type(sample[name], kind) for name, kind in wanted.items()}
        chunks, line = self._body(), self.first_line + 1
        while group := list(itertools.islice(chunks, 2 * thread_count(CHUNK))):
            frames = each(
                lambda chunk: None if chunk[2] else self._regular(chunk[0], types), group, CHUNK
            )
            for (text, progress, last), frame in zip(group, frames, strict=True):
                if frame is not None:
                    yield Batch(frame, line, progress)
                else:
                    yield self._irregular(text.decode(), line, wanted, last, sample)._replace(
                        progress=progress
                    )
                line += text.count(b"\n") if frame is None else frame.height

    def _body(self) -> Iterator[tuple[bytes, float, bool]]:
        """The chunks below the header, and whether each is the last."""
        chunks = utf8_chunks(self.file, self.encoding)
        text, progress = next(chunks)
        text = b"".join(text.split(b"\n", self.first_line)[self.first_line :])
        for following in chunks:
            yield text, progress, False
            text, progress = following
        yield text, progress, True

    def _regular(self, text: bytes, types: dict[str, pl.DataType]) -> pl.DataFrame | None:
        """The chunk as Polars reads it, or None unless each line is one whole row."""
        if len(self.delimiter.encode()) > 1 or not text:
            return None
        schema = dict.fromkeys(self.names, pl.String()) | types
        try:
            frame = pl.read_csv(
                text,
                has_header=False,
                separator=self.delimiter,
                schema=schema,
                columns=sorted(map(self.names.index, types)),
            )
        except pl.exceptions.PolarsError:
            typed = any(kind != pl.String for kind in types.values())
            return self._regular(text, dict.fromkeys(types, pl.String())) if typed else None
        if all(map(_has_blanks, sorted(frame, key=lambda column: column.dtype == pl.String))):
            return None  # Some rows may be empty.
        if any(c.dtype == pl.UInt8 and (c > 9).any() for c in frame):
            return self._regular(
                text, {n: pl.String() if t == pl.UInt8 else t for n, t in types.items()}
            )
        full = self.names[-1] in types and not frame[self.names[-1]].has_nulls()
        if self._is_rectangular(text, frame.height, full and b'"' not in text):
            return frame
        unquoted = re.sub(rb'"[^"\n]*"', b"", text)
        return frame if self._is_rectangular(unquoted, frame.height, False) else None

    def _is_rectangular(self, text: bytes, rows: int, none_short: bool) -> bool:
        data, width = np.frombuffer(text, np.uint8), len(self.names)
        marks = data == ord(self.delimiter)
        if np.count_nonzero(marks) != rows * (width - 1):
            return False
        if none_short:
            return True
        marks |= data == ord("\n")
        at = marks.nonzero()[0]
        return len(at) == rows * width and bool((data[at[width - 1 :: width]] == ord("\n")).all())

    def _irregular(
        self, text: str, line: int, wanted: Mapping[str, Kind], last: bool, sample: pl.DataFrame
    ) -> Batch:
        try:
            records = list(_records(text, self.delimiter, strict=True))
        except InputError as error:
            raise error.at(self.file.name, line + (error.row or 0)) from None
        end = trailer_start([cells for _, cells in records]) if last else len(records)
        rows, lines, short = [], [], []
        labels = {
            self.names.index(n): set(sample[n]) for n, kind in wanted.items() if kind == "text"
        }
        for before, cells in records[:end]:
            joined = "".join(cells)
            if not joined.strip() or is_subtotal(cells):
                continue
            if "\n" in joined and self._swallows_rows(cells, labels):
                raise InputError("open-quote").at(self.file.name, line + before)
            if "".join(cells[len(self.names) :]).strip():
                long = InputError("long-row", fields=len(cells), expected=len(self.names))
                raise long.at(self.file.name, line + before)
            if len(cells) < self.needed:
                short.append((line + before, cells))
                cells = []
            rows.append(cells)
            lines.append(line + before)
        skipped = end - len(rows) + sum(filled(cells) > 0 for _, cells in records[end:])
        return Batch(
            self.frame(rows, wanted), np.array(lines, np.int64), 1.0, skipped, tuple(short)
        )

    def _swallows_rows(self, cells: list[str], labels: dict[int, set[str]]) -> bool:
        """Whether a cell of several lines is really rows between two stray quotes."""
        lines = [line.split(self.delimiter) for line in self.delimiter.join(cells).split("\n")]
        rows = [
            line
            for line in lines
            if len(line) == len(self.names)
            and any(line[at].strip() in seen for at, seen in labels.items())
        ]
        return len(rows) > 1


def _has_blanks(column: pl.Series) -> bool:
    return column.has_nulls() or (column.dtype == pl.String and not str(column.min()).strip())


def _quick_type(sample: pl.Series, kind: Kind) -> pl.DataType:
    """The type that Polars can probably parse this column as."""
    if kind == "text":
        # Other numbers are read as text, since 007 is not 7.
        return (
            pl.UInt8()
            if len(sample) and sample.is_in(["0", "1"], nulls_equal=True).all()
            else pl.String()
        )
    if sample.cast(pl.Float64, strict=False).null_count() > sample.null_count() or may_be_thousands(
        sample
    ):
        return pl.String()
    too_long_for_floats = sample.str.contains(r"^-?\d{16,19}$").any()
    return pl.Int64() if kind == "count" or too_long_for_floats else pl.Float64()
