"""Lists, tensors and frame columns as NumPy arrays, without a copy where none is needed."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, TypeAlias, TypeGuard

import numpy as np
import numpy.typing as npt

from hantei.errors import InputError
from hantei.language import Message

Array: TypeAlias = npt.NDArray[Any]
#: A list, a NumPy array, a pandas, Polars or Arrow column, or a tensor. They share no base class.
ArrayLike: TypeAlias = Any
#: What an error calls an input: an argument's name, or a message for a column.
Name: TypeAlias = str | Message

#: The libraries whose frames lie on many machines, and the extra of hantei that reads each.
DISTRIBUTED_LIBRARIES = {"dask": "dask", "dask_expr": "dask", "pyspark": "spark"}


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_sparse(value: object) -> bool:
    return type(value).__module__.startswith("scipy.sparse")


def is_matrix(value: object) -> bool:
    """Whether it has more than one column."""
    shape: Sequence[int] = getattr(value, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def is_tensor(value: object) -> bool:
    """Whether it is a plain array of NumPy, PyTorch or JAX."""
    if type(value) is np.ndarray:
        return not value.dtype.hasobject
    return hasattr(value, "is_floating_point") or library_of(value) in ("jax", "jaxlib")


def is_bfloat16(value: object) -> bool:
    return type(value) is not np.ndarray and str(getattr(value, "dtype", "")).endswith("bfloat16")


def holds_lists(column: ArrayLike) -> bool:
    """Whether it is a column with a list, a set or an array in each row."""
    if not isinstance(column, list | tuple):
        if library_of(column) in ("polars", "pyarrow"):
            kind = getattr(column, "dtype", getattr(column, "type", ""))
            return str(kind).lower().startswith(("list", "large_list", "fixed_size_list", "array"))
        if getattr(column, "ndim", 0) != 1 or str(column.dtype).partition("<")[0] not in (
            "object",
            "list",
        ):
            return False
    elif isinstance(column, tuple) and hasattr(column, "_fields"):
        return False
    first = next((row for row in column if hasattr(row, "__len__") or not is_missing(row)), None)
    return isinstance(first, list | tuple | set | frozenset) or getattr(first, "ndim", 0) > 0


def as_list(column: ArrayLike) -> list[Any]:
    """Its rows as Python's own values."""
    for method in ("to_pylist", "to_list", "tolist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def any_in_row(mask: Array) -> Array:
    return mask if mask.ndim == 1 else np.asarray(mask.any(axis=1))


def is_missing(value: object) -> bool:
    if value is None or value is np.ma.masked or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return bool(value != value)


def named_columns(value: ArrayLike) -> dict[Any, ArrayLike] | None:
    """The columns of a frame or a mapping by name, or None for anything else."""
    if isinstance(value, np.ndarray | list | tuple):
        return None
    if isinstance(value, Mapping):
        return dict(value)
    if library_of(value) in DISTRIBUTED_LIBRARIES:
        raise InputError("names-only")
    if not hasattr(type(value), "columns"):
        return None
    if library_of(value) == "pyarrow":
        if len(set(value.column_names)) < value.num_columns:
            raise InputError("repeated-columns", columns=value.column_names)
        return dict(zip(value.column_names, value.columns, strict=True))
    import narwhals.stable.v2 as nw

    try:
        frame = nw.from_native(value)
    except nw.exceptions.DuplicateError:
        raise InputError("repeated-columns", columns=list(value.columns)) from None
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return {column.name: column.to_native() for column in frame.iter_columns()}


def as_array(value: ArrayLike, name: Name) -> Array:
    """A vector or a matrix in native byte order, with NaN or None where a value is missing."""
    array = as_tensor(value, name)
    if array.ndim != 1:
        if array.ndim != 2 or not array.shape[1]:
            raise InputError("shape", name=name, shape=str(array.shape))
        if array.shape[1] == 1:
            array = array[:, 0]
    return array


def as_tensor(value: ArrayLike, name: Name) -> Array:
    """An array of any shape."""
    array = value if type(value) is np.ndarray else _convert(value, name)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _convert(value: ArrayLike, name: Name) -> Array:
    if hasattr(value, "detach") and hasattr(value, "is_floating_point"):
        return _from_tensor(value)
    if hasattr(getattr(value, "type", None), "value_field") and not value.null_count:
        # An Arrow column of vectors, which NumPy would take a row at a time.
        lists = value.combine_chunks() if hasattr(value, "chunks") else value
        if len(lists.value_lengths().unique()) == 1:
            return np.asarray(lists.flatten()).reshape(len(lists), -1)
    if is_sparse(value):
        return np.asarray(value.toarray())
    if library_of(value) == "polars" and _is_int128_or_struct(value):
        value = value.to_list()  # NumPy has no such integers, and would spread a struct out.
    if isinstance(value, np.ma.MaskedArray):
        if not np.ma.is_masked(value):
            return np.asarray(value.data)
        blank = np.nan if value.dtype.kind == "f" else np.array(None)
        return np.where(np.ma.getmaskarray(value), blank, value.data)
    is_column = isinstance(value, Sequence) or hasattr(value, "__array__")
    if not is_column or isinstance(value, str | bytes):
        raise InputError("not-a-column", name=name, kind=type(value).__name__)
    if isinstance(value, list | tuple) and value and hasattr(value[0], "detach"):
        value = [_convert(item, name) for item in value]
    try:
        array = np.asarray(value)
    except ValueError:
        array = np.fromiter(value, object, len(value))
    if array.dtype.kind in "US" and not isinstance(value, np.ndarray):
        return np.asarray(value, dtype=object)  # Or 1 and NaN would turn into text.
    if array.dtype == object and array.ndim == 1:
        first = next((item for item in array if _is_row(item) or not is_missing(item)), None)
        if isinstance(first, dict) and {"type", "values"} <= first.keys():  # Spark ML's vectors.
            from hantei.arrow import column_of

            vectors = column_of([item if isinstance(item, dict) else None for item in array])
            return _convert(vectors, name)
        if _is_row(first):
            return _stacked_rows(array, len(first), name)
    return array


def _is_int128_or_struct(polars_value: object) -> bool:
    return str(getattr(polars_value, "dtype", "")).endswith(("Int128", "})"))


def _stacked_rows(rows: Array, width: int, name: Name) -> Array:
    """A column of vectors as a matrix. A missing vector is a row of NaN."""
    blank = [np.nan] * width
    try:
        return np.array([row if _is_row(row) or not is_missing(row) else blank for row in rows])
    except ValueError:
        raise InputError("ragged", name=name) from None


def _is_row(item: object) -> TypeGuard[Sized]:
    return isinstance(item, list | np.ndarray)


def _from_tensor(tensor: ArrayLike) -> Array:
    try:
        array: Array = tensor.numpy(force=True)
    except TypeError:  # It is sparse, or of a type that NumPy lacks.
        dense = tensor.detach().to_dense()
        if dense.is_floating_point() and str(dense.dtype) not in ("torch.float16", "torch.float64"):
            dense = dense.float()  # float32 holds bfloat16 exactly.
        array = np.asarray(dense.numpy(force=True))
    return array


def check_indexes(inputs: Sequence[tuple[Name, ArrayLike]]) -> None:
    """Refuse pandas objects whose rows would pair differently by index than by position."""
    indexed = [
        (name, value.index)
        for name, value in inputs
        if library_of(value) == "pandas" and hasattr(value, "iloc")
    ]
    for name, index in indexed[1:]:
        first_name, first = indexed[0]
        if len(index) == len(first) and not index.equals(first):
            raise InputError("indexes-differ", first=first_name, second=name)


def in_order(matrix: Array, order: tuple[int, ...] | None) -> Array:
    """Those columns of a matrix. A single one is a vector."""
    if order is None or order == tuple(range(matrix.shape[1])):
        return matrix
    return matrix[:, order[0]] if len(order) == 1 else matrix[:, list(order)]


def narrowest(size: int) -> type[np.unsignedinteger]:
    """The smallest type that holds the codes below `size`."""
    if size <= 1 << 8:
        return np.uint8
    if size <= 1 << 16:
        return np.uint16
    return np.uint32
