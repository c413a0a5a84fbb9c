"""Columns from any source as a few Arrow types: text, numbers, bools, categories and vectors."""

import datetime
import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hantei.arithmetic import MOST_EXACT

#: An Arrow array. PyArrow ships no type annotations.
Column: TypeAlias = Any

# The fields of a vector of Spark ML, which is dense (type 1) or sparse (type 0).
_VECTOR_FIELDS = frozenset({"type", "size", "indices", "values"})
_LONGEST_VECTOR = 100_000


def is_text(column: Column) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def is_vector(column: Column) -> bool:
    kinds = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(is_kind(column.type) for is_kind in kinds)


def is_numeric(column: Column) -> bool:
    return bool(pa.types.is_integer(column.type) or pa.types.is_floating(column.type))


def is_spark_vector(fields: Sequence[str] | Mapping[str, object]) -> bool:
    return "values" in fields and "type" in fields and _VECTOR_FIELDS.issuperset(fields)


def plain_column(column: Column, *, to_the_hour: bool = False) -> Column:
    """Dates become text in their own zone, decimals text, and Spark's vectors lists.

    Timestamps that are wanted only `to_the_hour` come as categories, which is far quicker.
    """
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    kind = column.type
    if pa.types.is_dictionary(kind):
        values = plain_column(column.dictionary)
        if not is_text(values) and not kind.ordered:
            return values.take(column.indices)
        return pa.DictionaryArray.from_arrays(column.indices, values, ordered=kind.ordered)
    if is_text(column) or is_numeric(column) or is_vector(column) or kind == pa.bool_():
        return column
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        local = _local_times(column) if getattr(kind, "tz", None) else column
        if to_the_hour and pa.types.is_timestamp(kind):
            hours = pc.floor_temporal(local, unit="hour").dictionary_encode()
            return pa.DictionaryArray.from_arrays(hours.indices, plain_column(hours.dictionary))
        text = pc.replace_substring_regex(local.cast(pa.string()), r"\.0+$", "")
        return pc.replace_substring_regex(text, " 00:00:00$", "")
    if pa.types.is_struct(kind) and is_spark_vector([field.name for field in kind]):
        if not pc.any(pc.equal(pc.struct_field(column, "type"), 0)).as_py():
            return pc.struct_field(column, "values")
        return column_of(column.to_pylist())
    try:
        return column.cast(pa.string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # Bytes, maps and the like.
        return _text_column(column.to_pylist())


def _local_times(timestamps: Column) -> Column:
    """Timestamps with a zone, as the zone's clock shows them."""
    if not timestamps.type.tz.startswith(("+", "-")):
        return pc.local_timestamp(timestamps)
    # Older versions of PyArrow know only zones that have a name.
    offset = datetime.datetime.strptime(timestamps.type.tz, "%z").utcoffset()
    unit = timestamps.type.unit
    return pc.add(timestamps.cast(pa.timestamp(unit)), pa.scalar(offset, pa.duration(unit)))


def as_text(column: Column) -> Column:
    """Any plain column as a person would type it."""
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices)
    if is_vector(column):
        return _text_column(column.to_pylist())
    if column.type == pa.float16():
        column = column.cast(pa.float32())
    text = column if is_text(column) else column.cast(pa.string())
    if not pa.types.is_floating(column.type):
        return text
    # Arrow would write a long ID that is stored as a float with an exponent.
    is_whole = pc.and_(
        pc.equal(pc.floor(column), column), pc.less(pc.abs(column), float(MOST_EXACT))
    )
    return pc.if_else(is_whole, column.cast(pa.int64(), safe=False).cast(pa.string()), text)


def bytes_of(text: Column) -> NDArray[np.uint8]:
    """The bytes of all the cells, end to end."""
    _, offsets, data = text.buffers()
    ends = np.frombuffer(offsets, np.int32 if text.type == pa.string() else np.int64)
    start = ends[text.offset]
    stop = ends[text.offset + len(text)]
    return np.frombuffer(data or b"", np.uint8)[start:stop]


def as_mask(flags: Column) -> NDArray[np.bool_]:
    """Arrow's bools as NumPy's, with False for null."""
    return np.asarray(flags.fill_null(False).to_numpy(zero_copy_only=False))


def column_of(values: Sequence[object]) -> Column:
    """Python values as one column. Where their types are mixed it is text, as in a CSV file."""
    kinds = set(map(type, values)) - {type(None)}
    if dict in kinds:
        values = [_dense(value) if type(value) is dict else value for value in values]
        kinds = set(map(type, values)) - {type(None)}
    try:
        if kinds <= {int, float} or kinds in ({bool}, {str}):
            return pa.array(values)
        if kinds == {list}:
            return pa.array(values, pa.list_(pa.float64()))
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass  # Whole numbers beyond 64 bits, lists of words, or half an emoji.
    return _text_column(values)


def _dense(vector: dict[str, Any]) -> object:
    """The list that a vector of Spark ML stands for. Any other object is left as it is."""
    if not is_spark_vector(vector):
        return vector
    if vector["type"] != 0:
        values = vector["values"]
        return values.tolist() if isinstance(values, np.ndarray) else values
    try:
        stored = dict(zip(vector["indices"], vector["values"], strict=True))
        return [stored.get(at, 0.0) for at in range(min(int(vector["size"]), _LONGEST_VECTOR))]
    except (KeyError, TypeError, ValueError):
        return vector


def _text_column(values: Sequence[object]) -> Column:
    texts = [None if value is None else cell_text(value) for value in values]
    return pa.array([text and text.encode(errors="replace") for text in texts], pa.string())


def cell_text(value: object) -> str:
    if isinstance(value, float):
        if value.is_integer() and abs(value) < MOST_EXACT:
            return str(int(value))
        text = repr(value)
        # A typed 1.234 may mean 1234. A fourth decimal keeps a stored number unambiguous.
        has_three_decimals = text[-4:-3] == "."
        return text + "0" if has_three_decimals and 1 < abs(value) < 1000 else text
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def stacked(parts: Sequence[Mapping[str, Column]]) -> dict[str, Column]:
    """The rows of several tables of Arrow arrays. A column whose types differ becomes text."""
    columns = {}
    lengths = [len(next(iter(part.values()), ())) for part in parts]
    for name in dict.fromkeys(name for part in parts for name in part):
        pieces = [part.get(name, pa.nulls(rows)) for part, rows in zip(parts, lengths, strict=True)]
        kinds = {piece.type for piece in pieces} - {pa.null()}
        if len(kinds) > 1 or any(map(pa.types.is_dictionary, kinds)):
            pieces = list(map(as_text, pieces))
            kinds = {pa.string()}
        kind = next(iter(kinds), pa.string())
        columns[name] = pa.concat_arrays([piece.cast(kind) for piece in pieces])
    return columns
