"""Whatever a user passes, as checked columns with their source."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from hantei.errors import InputError
from hantei.files.file import expand, is_files
from hantei.inputs.arrays import Array, named_columns
from hantei.inputs.columns import Columns, Request, complete, read_columns
from hantei.inputs.settings import Settings
from hantei.inputs.source import Passage, Source

#: Called with a file's name and the share of the input that is read.
Progress: TypeAlias = Callable[[str, float], None] | None


class Loaded(NamedTuple):
    columns: Columns
    settings: Settings
    source: Source


@contextlib.contextmanager
def loaded(
    request: Request,
    data: Any,
    settings: Settings,
    progress: Progress = None,
    id_column: str | None = None,
) -> Iterator[Loaded]:
    """Errors raised inside name the file, if the rows came from one."""
    with contextlib.ExitStack() as stack:
        if id_column is not None:
            from hantei.files.joining import read_joined

            if not is_files(data) or len(files := expand(data)) < 2:
                raise InputError("id-needs-files")
            columns, settings, source = read_joined(files, id_column, request, settings, progress)
        elif is_files(data):
            from hantei.files.reader import Reader

            reader = Reader(expand(data), request, settings, progress)
            columns, settings, source = reader.read()
            stack.enter_context(reader.locating())
        else:
            # The columns as they are now, whatever is later done to the frame.
            frame = None if data is None else named_columns(data)
            columns = complete(read_columns(request, frame or data), settings.missing)
            source = _in_memory(columns, frame or {})
        yield Loaded(columns, settings, replace(source, dropped=columns.dropped))


def _in_memory(columns: Columns, frame: dict[Any, Any]) -> Source:
    def scan(all_columns: bool) -> Iterator[Passage]:
        def describe(rows: Array) -> Any:
            import polars as pl

            rows = rows if columns.origin is None else columns.origin[rows]
            others = frame if all_columns else {}
            taken = {
                f"{name}_" if name == "row" else str(name): _taken(c, rows)
                for name, c in others.items()
            }
            return pl.DataFrame({"row": rows, **taken}, strict=False)

        yield Passage(columns, describe)

    return Source(scan)


def _taken(column: Any, rows: Array) -> Any:
    import narwhals as nw

    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        missing, values = series[rows].is_null().to_list(), series[rows].to_list()
        return [None if absent else value for absent, value in zip(missing, values, strict=True)]
    return [
        item.tolist() if hasattr(item, "tolist") else item for item in map(column.__getitem__, rows)
    ]
