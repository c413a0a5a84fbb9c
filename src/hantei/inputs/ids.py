"""IDs, of which there may be as many as rows. They stay in Arrow, and are text: 007 is not 7."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, ArrayLike, Name, as_list, is_missing, library_of
from hantei.parallel import BLOCK, each

if TYPE_CHECKING:
    from hantei.arrow import Column

MOST_IDS_SHOWN = 5


class Ids(NamedTuple):
    name: Name
    #: Whole numbers or text, with null for a blank.
    values: "Column"

    @property
    def rows(self) -> int:
        return len(self.values)

    def take(self, rows: Array) -> "Ids":
        return self._replace(values=self.values.take(rows))

    def blanks(self) -> Array:
        return np.asarray(self.values.is_null())

    def texts(self, rows: Array) -> list[str]:
        return ["" if value is None else str(value) for value in self.values.take(rows).to_pylist()]


def as_arrow(column: ArrayLike, *, to_the_hour: bool = False) -> "Column":
    """Any column in memory as a plain Arrow one. Values of mixed types become text."""
    import pyarrow as pa

    from hantei.arrow import column_of, plain_column

    library = library_of(column)
    values = column.numpy(force=True) if library == "torch" else column
    try:
        if library != "pyarrow":
            values = (
                values.to_arrow() if library == "polars" else pa.array(values, from_pandas=True)
            )
        return plain_column(values, to_the_hour=to_the_hour)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return column_of([None if is_missing(value) else value for value in as_list(values)])


def read_ids(column: ArrayLike, name: Name) -> Ids:
    """Without stray spaces and full-width letters."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from hantei.arrow import as_text, bytes_of

    if isinstance(column, Ids):
        return column
    if type(column) is dict:
        if len(column) > 1:
            raise InputError("not-one-column", name=name, columns=len(column))
        (column,) = column.values()
    values = as_arrow(column)
    if pa.types.is_integer(values.type):
        return Ids(name, values)
    text = as_text(values).cast(pa.large_string())
    letters = bytes_of(text)
    if len(letters) and (letters.min() <= ord(" ") or letters.max() > ord("~")):
        text = pc.utf8_trim_whitespace(pc.utf8_normalize(text, "NFKC"))
    is_blank = pc.equal(pc.binary_length(text), 0)
    if pc.any(is_blank).as_py():
        text = pc.if_else(is_blank, pa.scalar(None, text.type), text)
    return Ids(name, text)


def joined_ids(parts: Sequence[Ids]) -> Ids:
    """End to end. Numbers become text where any are."""
    import pyarrow as pa

    columns = [part.values for part in parts]
    if len({column.type for column in columns}) > 1:
        columns = [column.cast(pa.large_string()) for column in columns]
    return parts[0]._replace(values=pa.concat_arrays(columns))


def id_codes(ids: Ids) -> tuple[Array, int]:
    """A number from 0 for each ID, or -1 for a blank, and how many different IDs there are."""
    buckets = _buckets(ids.values)
    coded = each(lambda rows: ids.values.take(rows).dictionary_encode(), buckets, ids.rows)
    codes, size = np.empty(ids.rows, np.int64), 0
    for rows, own in zip(buckets, coded, strict=True):
        indices = own.indices.fill_null(-1 - size).to_numpy()
        codes[rows], size = indices + size, size + len(own.dictionary)
    return codes, size


class IdList(NamedTuple):
    """How many rows have such an ID, and the first few."""

    number: int
    first: list[str]


def listed_ids(ids: Ids, rows: Array) -> IdList:
    first = Ids(ids.name, ids.values.take(rows[: 100 * MOST_IDS_SHOWN]).unique())
    return IdList(len(rows), first.texts(np.arange(min(first.rows, MOST_IDS_SHOWN))))


def refuse_repeats(ids: Ids, rows: Array, codes: Array, size: int) -> None:
    """`codes` are those of the IDs at `rows`, from `id_codes`. Blanks may repeat."""
    first = np.empty(size + 1, np.int64)
    positions = np.arange(len(codes))
    first[codes[::-1]] = positions[::-1]
    if len(repeats := rows[(first[codes] != positions) & (codes >= 0)]):
        found = listed_ids(ids, repeats)
        raise InputError("repeated-rows", name=ids.name, ids=found.first, number=found.number)


def _buckets(values: "Column") -> list[Array]:
    """Rows by their IDs' last two bytes. Hash tables that fit the cache take half the time."""
    import pyarrow as pa

    if values.type != pa.large_string() or len(values) <= BLOCK:
        return [np.arange(len(values))]
    _, offsets, data = values.buffers()
    bounds = np.frombuffer(offsets, np.int64)[values.offset :][: len(values) + 1]
    letters = np.frombuffer(data or b" ", np.uint8)
    last, before = (
        letters.take(np.maximum(bounds[1:] - back, bounds[:-1]), mode="clip") for back in (1, 2)
    )
    key = last + before * np.uint8(10)
    sizes = np.bincount(key)
    return np.split(key.argsort(kind="stable"), sizes[sizes > 0].cumsum()[:-1])
