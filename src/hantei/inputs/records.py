"""A list of dicts as columns, and nested fields as columns of their own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence

from hantei.errors import InputError
from hantei.inputs.arrays import ArrayLike, as_list, named_columns


def as_frame(data: object, names: Iterable[object] = ()) -> dict[Hashable, ArrayLike]:
    """The columns of `data=`. Where one of `names` is a path such as "a.b", nested fields too."""
    columns = named_columns(data)
    if columns is None:
        is_iterable = isinstance(data, Iterable) and not isinstance(data, str | bytes)
        records = list(data) if isinstance(data, Iterable) and is_iterable else [None]
        if not all(isinstance(record, Mapping) for record in records):
            raise InputError("not-a-frame", kind=type(data).__name__)
        if not records:
            raise InputError("no-rows")
        return _fields(records, "")
    paths = [name for name in names if isinstance(name, str) and name not in columns]
    for header in list(columns):
        if any(path.startswith(f"{header}.") for path in paths):
            columns = _fields([{header: v} for v in as_list(columns[header])], "") | columns
    return columns


def _fields(records: Sequence[object], prefix: str) -> dict[Hashable, ArrayLike]:
    """A record that lacks a field has a missing value there."""
    mappings = [record if isinstance(record, Mapping) else {} for record in records]
    columns: dict[Hashable, ArrayLike] = {}
    for key in dict.fromkeys(key for record in mappings for key in record):
        name = f"{prefix}{key}"
        values = [record.get(key) for record in mappings]
        if any(isinstance(value, Mapping) for value in values):
            columns |= _fields(values, f"{name}.")
            values = [None if isinstance(value, Mapping) else value for value in values]
            if all(value is None for value in values):
                continue
        firsts = [value[0] if isinstance(value, list) and value else None for value in values]
        if any(isinstance(first, Mapping) for first in firsts):
            columns |= _fields(firsts, f"{name}.0.")
        columns[name] = values
    return columns
