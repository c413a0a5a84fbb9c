"""A column of labels as small integer codes and its distinct values."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array, ArrayLike, Name, as_array, is_missing, library_of, narrowest
from hantei.parallel import BLOCK, each_span

#: Text, a whole number or a bool. None stands for a missing value.
Label: TypeAlias = Any

# Whole numbers within this span are their own codes, so they need no sorting or hashing.
_WIDEST_SPAN = 1 << 22
# This many rows usually show every label, which spares a pass over the rest.
_SAMPLE_SIZE = 8192
_UNSIGNED = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
_ARROW_TEXT_TYPES = ("string", "large_string", "dictionary")


class Categorical(NamedTuple):
    """Row `i` holds `values[codes[i]]`. Every value occurs, in no particular order."""

    name: Name
    codes: Array
    values: list[Label]
    #: The order that an ordered categorical declares.
    order: tuple[Label, ...] | None = None

    @property
    def rows(self) -> int:
        return len(self.codes)

    def equals(self, label: Label) -> Array:
        if label not in self.values:
            return np.zeros(len(self.codes), bool)
        code = self.values.index(label)
        if code == 1 and len(self.values) == 2 and self.codes.itemsize == 1:
            return self.codes.view(bool)
        mask: Array = self.codes == code
        return mask

    def agrees_with(self, other: "Categorical") -> Array:
        """The rows on which two columns hold the same value."""
        position = {value: code for code, value in enumerate(self.values)}
        table = [position.get(value, len(position)) for value in other.values]
        same: Array = self.codes == other.translate(table, len(position) + 1)
        return same

    def first_row(self, label: Label) -> int:
        return int(self.equals(label).argmax())

    def translate(self, table: Sequence[int], size: int) -> Array:
        """The codes with each `c` replaced by `table[c]`, which is below `size`."""
        dtype = narrowest(size)
        if list(table) == list(range(len(table))):
            return self.codes.astype(dtype, copy=False)
        lookup = np.array(table, dtype)
        result = np.empty(len(self.codes), dtype)
        each_span(lambda s: lookup.take(self.codes[s], out=result[s], mode="clip"), len(result))
        return result

    def renamed(self, values: Sequence[Label]) -> "Categorical":
        """The same rows under new values. Values that become equal are merged."""
        position = {value: code for code, value in enumerate(dict.fromkeys(values))}
        codes = self.translate([position[value] for value in values], len(position))
        return self._replace(codes=codes, values=list(position))

    def take(self, rows: Array | slice) -> "Categorical":
        return without_unused(self._replace(codes=self.codes[rows]))


def encode(value: ArrayLike, name: Name, *, fractions: bool = False) -> Categorical:
    """Code a column of any kind. Without `fractions`, a number such as 0.3 is refused."""
    if holds_timestamps(value):
        import pyarrow as pa

        from hantei.arrow import plain_column

        value = plain_column(value if library_of(value) == "pyarrow" else pa.array(value))
    if type(value) is not np.ndarray:
        if isinstance(value, Categorical):
            return value
        if coded := _encode_natively(value, name):
            return _with_plain_values(coded, fractions)
    array = as_array(value, name)
    if array.ndim != 1:
        raise InputError("not-one-column", name=name, columns=array.shape[1])
    kind = array.dtype.kind
    if not len(array):
        return Categorical(name, np.empty(0, np.uint8), [])
    if kind in "iub":
        return _encode_whole(array, name)
    if kind == "f":
        return _encode_floats(array, name, fractions)
    coded = _encode_fixed_text(array, name) if kind == "U" else _hash(array.tolist(), name)
    return _with_plain_values(coded, fractions)


def holds_timestamps(column: ArrayLike) -> bool:
    """Whether it holds timestamps, which NumPy would make numbers of, or take out of their zone."""
    if type(column) is np.ndarray:
        return column.dtype.kind == "M" and column.ndim == 1
    kind = getattr(column, "dtype", getattr(column, "type", None))
    return kind is not None and str(kind).lower().startswith(("datetime", "timestamp"))


def crossed(columns: Sequence[Categorical]) -> Categorical:
    """Each combination that occurs as one value, such as "a / 1"."""
    shape = [len(column.values) for column in columns]
    found, codes = np.unique(
        np.ravel_multi_index([c.codes for c in columns], shape), return_inverse=True
    )
    values = [
        " / ".join(str(column.values[code]) for column, code in zip(columns, own, strict=True))
        for own in zip(*np.unravel_index(found, shape), strict=True)
    ]
    return Categorical(columns[0].name, codes, values)


def without_unused(coded: Categorical) -> Categorical:
    """Drop the values that no row holds."""
    codes = coded.codes
    size = len(coded.values)
    if size == 2:
        ones = np.count_nonzero(codes)
        if 0 < ones < len(codes):
            return coded
        used = np.array([ones < len(codes), ones > 0])
    else:
        prefix = max(_SAMPLE_SIZE, 32 * size)
        used = np.bincount(codes[:prefix], minlength=size) > 0
        if len(codes) > prefix and not used.all():
            each_span(lambda span: used.put(codes[span], True), len(codes))
        if used.all():
            return coded
    kept = [coded.values[code] for code in np.flatnonzero(used).tolist()]
    table = np.maximum(np.cumsum(used) - 1, 0).tolist()
    return coded._replace(codes=coded.translate(table, len(kept)), values=kept)


def _encode_whole(array: Array, name: Name) -> Categorical:
    if array.dtype.kind == "b":
        # Comparing makes a true 0 or 1 of every byte, which a view of foreign memory may not be.
        is_true = array.view(np.uint8) != 0
        return without_unused(Categorical(name, is_true.view(np.uint8), [False, True]))
    # Seen as unsigned, a negative number is large, so one maximum checks both ends.
    unsigned = array.view(_UNSIGNED[array.itemsize])
    if len(array) <= BLOCK:
        top = unsigned.item(unsigned.argmax())
        codes = array.astype(np.uint8)
        if top == 1 and not codes.item(codes.argmin()):
            return Categorical(name, codes, [0, 1])
    else:
        codes = np.empty(len(array), np.uint8)

        def narrow(span: slice) -> int:
            codes[span] = unsigned[span]
            return int(unsigned[span].max())

        top = int(unsigned[:_SAMPLE_SIZE].max())
        if top <= 127:
            top = max(each_span(narrow, len(array)))
    if top <= 127:
        return without_unused(Categorical(name, codes, list(range(top + 1))))
    return _encode_span(array, name) or _encode_sorted(array, name)


def _encode_span(array: Array, name: Name) -> Categorical | None:
    """Code whole numbers by their distance from the least, or None if they are not such."""
    extremes = np.array(each_span(lambda s: (array[s].min(), array[s].max()), len(array)))
    low, high = extremes.min().item(), extremes.max().item()
    if not high - low < min(_WIDEST_SPAN, len(array) // 4 + 256) or low != int(low):
        return None
    size = int(high - low) + 1
    codes = np.empty(len(array), narrowest(size))
    is_float = array.dtype.kind == "f"

    def subtract(span: slice) -> bool:
        """Write the codes of a span, and return whether all its numbers were whole."""
        if not is_float:
            wide = np.uint64 if array.dtype.kind == "u" else np.int64
            np.subtract(array[span], low, out=codes[span], dtype=wide, casting="unsafe")
            return True
        codes[span] = np.subtract(array[span], low, dtype=np.float64) if low else array[span]
        restored = codes[span] + float(low) if low else codes[span]
        return bool((restored == array[span]).all())

    if not all(each_span(subtract, len(array))):
        return None
    coded = without_unused(Categorical(name, codes, list(range(size))))
    return coded._replace(values=[low + offset for offset in coded.values])


def _encode_sorted(array: Array, name: Name) -> Categorical:
    """Code any numbers by searching among the distinct ones, which a sample usually finds."""
    values = np.unique(array[:: len(array) // _SAMPLE_SIZE + 1])
    if len(values) > _SAMPLE_SIZE // 4:
        values, inverse = np.unique(array, return_inverse=True)
        return Categorical(name, inverse.astype(narrowest(len(values))), values.tolist())
    codes = np.empty(len(array), np.uint32)

    def search(span: slice) -> Array:
        found = values.searchsorted(array[span])
        codes[span] = found
        unseen: Array = array[span][values.take(found, mode="clip") != array[span]]
        return unseen

    while len(unseen := np.concatenate(each_span(search, len(array)))):
        values = np.union1d(values, unseen)
    return Categorical(name, codes.astype(narrowest(len(values))), values.tolist())


def _encode_floats(array: Array, name: Name, fractions: bool) -> Categorical:
    if coded := _encode_span(array, name):
        return coded
    missing = np.isnan(array)
    if not fractions:
        is_score = ((array != np.floor(array)) | np.isinf(array)) & ~missing
        if is_score.any():
            row = int(is_score.argmax())
            raise InputError("scores-as-labels", row=row, name=name, value=array[row])
    if not missing.any():
        return _encode_sorted(array, name)
    rest = encode(array[~missing], name, fractions=True)
    codes = np.full(len(array), len(rest.values), narrowest(len(rest.values) + 1))
    codes[~missing] = rest.codes
    return Categorical(name, codes, [*rest.values, None])


def _encode_fixed_text(array: Array, name: Name) -> Categorical:
    """Code NumPy's fixed-width text through a checksum, to spare a Python string for each row."""
    if len(array) < _SAMPLE_SIZE or not array.itemsize:
        return _hash(array.tolist(), name)
    letters = np.ascontiguousarray(array).view(np.uint32).reshape(len(array), -1)
    factors = np.random.default_rng(0).integers(1 << 32, size=letters.shape[1], dtype=np.uint32) | 1
    sums = each_span(lambda s: np.einsum("ij,j->i", letters[s], factors), *letters.shape)
    coded = _encode_sorted(np.concatenate(sums), name)
    examples = np.empty(len(coded.values), np.intp)
    each_span(lambda s: examples.put(coded.codes[s], np.arange(s.start, s.stop)), len(array))
    # Different texts may share a checksum, so each row is compared with an example of its code.
    known = letters[examples]
    same = each_span(
        lambda s: np.array_equal(known.take(coded.codes[s], axis=0), letters[s]), *letters.shape
    )
    if all(same):
        return coded._replace(values=array[examples].tolist())
    return _hash(array.tolist(), name)


def _hash(items: Sequence[Label], name: Name) -> Categorical:
    table: defaultdict[Label, int] = defaultdict(itertools.count().__next__)
    try:
        try:
            codes = np.frombuffer(bytearray(map(table.__getitem__, items)), np.uint8)
        except ValueError:  # More than 256 values.
            codes = np.fromiter(map(table.__getitem__, items), np.uint32, len(items))
    except TypeError:
        raise InputError("ragged", name=name) from None
    return Categorical(name, codes.astype(narrowest(len(table)), copy=False), list(table))


def _encode_natively(value: ArrayLike, name: Name) -> Categorical | None:
    """Let a column's own library code its text and categories. None for other columns."""
    if isinstance(value, list | tuple):
        return _hash(value, name) if value and isinstance(value[0], str | int) else None
    library = library_of(value)
    order = None
    if library == "pandas" and value.ndim == 1 and value.dtype.kind in "OU":
        if value.dtype.name == "category":
            categorical: ArrayLike = getattr(value, "array", value)
            codes, values = categorical.codes, categorical.categories.tolist()
            order = tuple(values) if categorical.ordered else None
        elif value.dtype == object:
            return None
        else:
            codes, uniques = value.factorize()
            values = uniques.tolist()
    elif library == "polars" and hasattr(value, "dtype") and not value.dtype.is_numeric():
        import polars as pl

        if value.dtype not in (pl.String, pl.Categorical, pl.Enum):
            return None
        if isinstance(value.dtype, pl.Enum):
            order = tuple(value.dtype.categories)
        elif value.dtype == pl.String:
            value = value.cast(pl.Categorical(pl.Categories.random()))
        coded = encode(value.to_physical().to_numpy(), name)
        present = pl.Series([None if v is None else int(v) for v in coded.values], dtype=pl.UInt32)
        names = present.cast(value.to_physical().dtype).cat.to(value.dtype)
        return coded._replace(values=names.to_list(), order=order)
    elif library == "pyarrow" and str(value.type).startswith(_ARROW_TEXT_TYPES):
        column = value.dictionary_encode()
        column = column.combine_chunks() if hasattr(column, "chunks") else column
        values = column.dictionary.to_pylist()
        codes = column.indices.cast("int32").fill_null(-1).to_numpy()
        order = tuple(values) if column.type.ordered else None
    else:
        return None
    coded = encode(codes, name)
    return coded._replace(values=[values[c] if c >= 0 else None for c in coded.values], order=order)


def _with_plain_values(coded: Categorical, fractions: bool) -> Categorical:
    """Python values in place of NumPy's, and None for every way of saying "missing"."""
    if all(type(value) in (str, int, bool) for value in coded.values):
        return coded
    plain = [value.item() if isinstance(value, np.generic) else value for value in coded.values]
    coded = coded.renamed([None if is_missing(value) else value for value in plain])
    for value in coded.values:
        if isinstance(value, tuple | complex):
            raise InputError(
                "not-a-label", row=coded.first_row(value), name=coded.name, value=value
            )
        if isinstance(value, float) and not (fractions or value.is_integer()):
            row = coded.first_row(value)
            raise InputError("scores-as-labels", row=row, name=coded.name, value=value)
    return coded


def refuse_missing(coded: Categorical) -> Categorical:
    if None in coded.values:
        rows = np.count_nonzero(coded.equals(None))
        raise InputError("missing", row=coded.first_row(None), name=coded.name, rows=rows)
    return coded


def in_sorted_order(column: Categorical) -> Categorical:
    """With codes in the order of the values, so that they do not depend on that of the rows."""
    with contextlib.suppress(TypeError):
        if sorted(column.values) == column.values:  # As numbers come.
            return column
    values = sorted_labels(column)
    rank = {value: code for code, value in enumerate(values)}
    codes = column.translate([rank[value] for value in column.values], len(values))
    return Categorical(column.name, codes, values)


def sorted_labels(*columns: Categorical) -> list[Label]:
    """The labels of all the columns in sorted order, which `predict_proba` follows too."""
    try:
        return sorted({value: None for column in columns for value in column.values})
    except TypeError:
        found = [(value, column.name) for column in columns for value in column.values]
        one, first = found[0]
        is_text = isinstance(one, str)
        unlike = ((label, name) for label, name in found if isinstance(label, str) != is_text)
        other, second = next(unlike, found[-1])
        raise InputError(
            "mixed-types", first=first, one=repr(one), second=second, other=repr(other)
        ) from None
