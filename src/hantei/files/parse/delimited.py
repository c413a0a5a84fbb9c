"""CSV, TSV and other delimited text: its delimiter, its header, and the line of each record."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from hantei.arrow import Column, as_mask, column_of
from hantei.errors import InputError
from hantei.files.cells import is_blank, is_numeral
from hantei.files.locate.content import Content
from hantei.files.locate.header import FIRM_STRENGTH, HEAD_ROWS, Header, filled, find_header
from hantei.files.names import name_key, unique_names
from hantei.files.parse.csv_records import Dialect, Records, parse_records, parse_rows
from hantei.files.parse.table import Batch, FileTable
from hantei.files.parse.text import Text
from hantei.inputs.arrays import Array
from hantei.language import Message

_DELIMITERS = ",;\t| "
_DECLARED_DELIMITER = re.compile(rb'"?sep=([\t -!#-~])"?[,;]*(\r\n?|\n)', re.IGNORECASE)
_LINE_END = r"\r\n?|\n"
_HEAD_BYTES = 1 << 21
_MOST_FIELDS = 200_000
# A last column with one of these names may be left off where it is blank.
_REMARKS = frozenset({
    "note", "notes", "comment", "comments", "memo", "remark", "remarks", "備考", "メモ", "コメント",
})  # fmt: skip


class _DialectTrial(NamedTuple):
    """The first rows as one dialect splits them."""

    dialect: Dialect
    rows: list[list[str]]
    header: Header

    def fit(self) -> tuple[int, ...]:
        """A key by which the dialect that suits the text best is the greatest."""
        width = len(self.header.names)
        regular_rows = sum(len(row) == width for row in self.rows[self.header.rows.start :])
        # As a percentage, since a quote that is misread splits a record into several.
        regularity = round(100 * regular_rows / len(self.rows)) if width > 1 else 0
        # Spaces separate the words of any title, so they count only where nothing else does.
        is_not_space = self.dialect.delimiter != " "
        strength = self.header.strength
        return strength > 0 and is_not_space, strength, regularity > 0 and is_not_space, regularity


class DelimitedTable(FileTable):
    unit = "line"

    def __init__(self, content: Content, asked: Collection[str]) -> None:
        self.text = Text(content)
        head = _first_lines(self.text)
        self.dialect, rows, header = _best_dialect(content, head, asked)
        self.delimiter = self.dialect.delimiter
        body = [row for row in rows[header.rows.stop : -1] if filled(row)]
        header = header._replace(names=_fitted(header.names, {len(row) for row in body}, head))
        super().__init__(content, header.names)
        self.take_header(header, rows)
        self._header_records = header.rows.stop
        self._first_rows = [dict(zip(header.names, row, strict=False)) for row in body]
        self._needed_fields = max(
            (
                number
                for number, name in enumerate(header.names, 1)
                if name != f"({number})" and name_key(name) not in _REMARKS
            ),
            default=0,
        )
        # Ragged rows are slow to parse, so the parser expects as many fields as most rows have.
        usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(header.names)
        self._width = usual if usual >= self._needed_fields else len(header.names)
        #: The records that take several lines, and the lines that are added up to each.
        self._long_records: tuple[Array, Array] | None = None

    def notes(self) -> list[Message]:
        return [self.text.note()]

    def lines(self, records: Array) -> Array:
        if self._long_records is None:
            return records
        long_records, added_lines = self._long_records
        lines: Array = records + added_lines[long_records.searchsorted(records)]
        return lines

    def parse_head(self, names: Sequence[str]) -> dict[str, Column]:
        return {name: column_of([row.get(name) for row in self._first_rows]) for name in names}

    def parse(self, names: Sequence[str]) -> Iterator[Batch]:
        position = {name: at for at, name in enumerate(self.own_names)}
        surplus = range(len(self.own_names), self._width)
        are_lines = True
        positions = [position[name] for name in names]
        for numbers, records in self._records([*positions, *surplus]):
            are_lines &= records.are_lines
            misshapen = dict.fromkeys(_filled_rows(records, surplus), self._width)
            misshapen |= {at: len(f) for at, f in records.ragged.items() if self._is_misshapen(f)}
            skip = max(self._header_records + 1 - numbers.start, 0)
            yield Batch(
                numbers[skip:],
                {name: records.columns[position[name]][skip:] for name in names},
                self.text.progress,
                {numbers[at]: fields for at, fields in misshapen.items() if at >= skip},
            )
        if not are_lines and self._long_records is None:
            self._find_long_records()

    def _is_misshapen(self, fields: list[str]) -> bool:
        surplus = "".join(fields[len(self.own_names) :])
        return len(fields) < self._needed_fields or bool(surplus.strip())

    def _records(
        self, fields: Sequence[int], ending: Sequence[bytes] = ()
    ) -> Iterator[tuple[range, Records]]:
        """The records with their numbers, from the first line on. `ending` follows the text."""
        blocks = itertools.chain(self.text.blocks(), ending)
        spaced = map(_single_spaced, blocks) if self.delimiter == " " else blocks
        first = 1
        try:
            for records in parse_records(spaced, self.dialect, self._width, fields):
                yield range(first, first + records.rows), records
                first += records.rows
        except InputError as error:
            if error.code == "long-cell":
                error.place = self.place(first)
            raise

    def _find_long_records(self) -> None:
        """Read every column, to count the line ends within cells and to catch a lone quote."""
        long_records: list[int] = []
        added_lines: list[int] = []
        misquoted: list[int] = []
        unclosed: list[int] = []
        all_fields = range(max(len(self.own_names), self._width))
        # Empty lines after the text are records of their own, unless a quote is still open.
        for numbers, records in self._records(all_fields, ending=[b"\n\n"]):
            texts = pc.binary_join_element_wise(
                *records.columns.values(), self.delimiter, null_handling="replace"
            )
            line_ends = pc.count_substring_regex(texts, _LINE_END).to_numpy()
            long = np.flatnonzero(line_ends)
            long_records += (long + numbers.start).tolist()
            added_lines += line_ends[long].tolist()
            values = functools.cache(lambda at, own=records: set(own.columns[at].to_pylist()))
            misquoted += [
                numbers[at]
                for at, text in zip(long, texts.take(long).to_pylist(), strict=True)
                if self._swallows_rows(text, values)
            ]
            unclosed = [numbers[-1]] if texts[-1].as_py().strip(self.delimiter) else []
        self._long_records = np.array(long_records, np.int64), np.cumsum([0, *added_lines])
        if misquoted or unclosed:
            raise InputError("open-quote").at(self.place(min(misquoted + unclosed)))

    def _swallows_rows(self, text: str, values: Callable[[int], set[str]]) -> bool:
        """Whether a record of several lines is really several rows, between two lone quotes.

        `values` gives those that the records around it have in a column.
        """
        width = len(self.own_names)
        lines = [line.split(self.delimiter) for line in re.split(_LINE_END, text)]
        whole = [fields for fields in lines if len(fields) in (width, self._width)]

        def is_like_a_row(fields: list[str]) -> bool:
            like_others = sum(
                is_numeral(field) or field in values(at)
                for at, field in enumerate(fields)
                if not is_blank(field) and not field.startswith(" ")
            )
            return bool(like_others >= max(2, width // 2))

        if len(whole) == len(lines) > 2 and width > 2:
            return True
        return len(whole) > 1 and sum(map(is_like_a_row, whole[:20])) > 1


def _filled_rows(records: Records, fields: Sequence[int]) -> Iterator[int]:
    """The rows with anything in one of these fields."""
    for field in fields:
        is_filled = pc.not_equal(pc.utf8_trim_whitespace(records.columns[field]), "")
        yield from np.flatnonzero(as_mask(is_filled)).tolist()


def _single_spaced(text: bytes) -> bytes:
    """Columns that are aligned with spaces, with one space between each two."""
    if not re.search(rb"  |^ | \r?$", text, re.MULTILINE):
        return text
    return b"\n".join(b" ".join(line.split()) for line in text.splitlines()) + b"\n"


def _first_lines(text: Text) -> bytes:
    """Enough whole lines to hold the header, though some of its rows may take several."""
    head = b""
    for block in text.blocks():
        head += block
        if len(head) >= _HEAD_BYTES:
            break
    if b"\0" in head[:4096]:
        raise InputError("not-text", file=text.content.name)
    # Even of very long lines, three show the header, a row, and that the row is whole.
    lines = list(itertools.islice(re.finditer(_LINE_END.encode(), head), 2 * HEAD_ROWS))
    ends = [
        line.end() for number, line in enumerate(lines) if number < 3 or line.end() < _HEAD_BYTES
    ]
    return head[: max(ends, default=0)]


def _best_dialect(content: Content, head: bytes, asked: Collection[str]) -> _DialectTrial:
    declared = _DECLARED_DELIMITER.match(head)
    if declared:
        delimiters = [declared[1].decode()]
    else:
        delimiters = [delimiter for delimiter in _DELIMITERS if delimiter.encode() in head] or [","]
    escapes = [False, True] if b'\\"' in head else [False]
    trials = []
    for dialect in itertools.starmap(Dialect, itertools.product(delimiters, escapes)):
        text = _single_spaced(head) if dialect.delimiter == " " else head
        widths = [line.count(dialect.delimiter.encode()) + 1 for line in text.splitlines()]
        if max(widths, default=np.inf) > _MOST_FIELDS:
            continue
        usual_width = max(set(widths), key=widths.count)
        rows = parse_rows(text, dialect, usual_width)[:HEAD_ROWS]
        if declared:
            rows[0] = ["sep"]
        if header := find_header(rows, asked, exists=content.file.header):
            trials.append(_DialectTrial(dialect, rows, header))
            is_regular = len(rows) > 1 and len({len(row) for row in rows}) == 1
            if header.strength >= FIRM_STRENGTH and is_regular:
                break
    if not trials:
        raise InputError("empty-file", file=content.name)
    return max(trials, key=_DialectTrial.fit)


def _fitted(names: list[str], widths: set[int], head: bytes) -> list[str]:
    """The header's names, where a known program writes one more or fewer than the rows' fields."""
    first_lines = head.splitlines()[:2]
    if widths == {len(names) - 1} and names[0] == "#":  # NumPy's savetxt.
        return names[1:]
    # R's write.table and pandas' to_string leave the row names without a heading.
    has_row_names = all(line.startswith(b'"') for line in first_lines) or head.startswith(b"  ")
    return unique_names(["", *names]) if widths == {len(names) + 1} and has_row_names else names
