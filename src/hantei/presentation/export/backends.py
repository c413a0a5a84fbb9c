"""Tables as the frames of the user's own library."""

import importlib.util
from typing import Literal, TypeAlias, get_args

from hantei.errors import InputError
from hantei.inputs.arrays import ArrayLike
from hantei.inputs.settings import check_choice

#: By default, the first of these that is installed.
Backend: TypeAlias = Literal["polars", "pandas", "pyarrow"]


def as_frame(columns: ArrayLike, backend: Backend | None) -> ArrayLike:
    """`columns` is an Arrow table, or what one can be made of."""
    import pyarrow as pa

    table = pa.table(columns)
    if backend == "pyarrow":
        return table
    import narwhals.stable.v2 as nw

    installed = [name for name in get_args(Backend) if importlib.util.find_spec(name)]
    if backend is not None:
        check_choice("backend", backend, get_args(Backend))
        if backend not in installed:
            raise InputError("backend", backend=backend, installed=installed)
    return nw.from_arrow(table, backend=backend or installed[0]).to_native()
