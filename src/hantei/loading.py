"""Whatever a user passes, as checked columns with their source."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from hantei.errors import InputError
from hantei.files.file import as_files
from hantei.inputs.arrays import Array, ArrayLike, named_columns
from hantei.inputs.columns import Columns, Frame, Request, read_columns
from hantei.inputs.confidence import refuse_confidence
from hantei.inputs.missing import complete
from hantei.inputs.settings import Settings
from hantei.inputs.source import Description, RowChunk, Source

if TYPE_CHECKING:
    from hantei.arrow import Column


@contextlib.contextmanager
def load(
    request: Request,
    data: object,
    settings: Settings,
    *,
    id_column: str | None = None,
    by_threshold: bool = False,
) -> Iterator[tuple[Columns, Settings, Source]]:
    """The settings come back in terms of a file's labels. Errors raised inside name that file.

    With `by_threshold`, predictions will be made from the scores, whatever a file holds.
    """
    if not (files := as_files(data)):
        if id_column is not None:
            raise InputError("id-needs-files")
        # The columns as they are now, whatever is later done to the frame.
        frame = None if data is None else named_columns(data)
        columns = complete(read_columns(request, frame or data), settings)
        refuse_confidence(columns)
        yield columns, settings, _in_memory(columns, frame or {})
        return

    # The reader loads PyArrow, which arrays in memory must not wait for.
    from hantei.files.locate.paths import locate
    from hantei.files.reader import Reader

    contents = locate(files)
    if id_column is None:
        reader = Reader(contents, request, settings, by_threshold=by_threshold)
        result = reader.read()
        with reader.locating():
            yield result
    else:
        from hantei.files.joining import read_joined

        yield read_joined(contents, id_column, request, settings)


def _in_memory(columns: Columns, frame: Frame) -> Source:
    def scan(all_columns: bool) -> Iterator[RowChunk]:
        def describe(rows: Array) -> Description:
            import pyarrow as pa

            rows = rows if columns.origin is None else columns.origin[rows]
            others = frame if all_columns else {}
            cells = {str(name): _taken(column, rows) for name, column in others.items()}
            return Description({"row": pa.array(rows)}, cells)

        yield RowChunk(columns, describe)

    return Source(
        scan,
        ignored=columns.ignored,
        dropped=columns.dropped,
        dropped_unlike=columns.dropped_unlike,
        unscored=columns.unscored,
    )


def _taken(column: ArrayLike, rows: Array) -> "Column":
    """Some rows of any column, as an Arrow array."""
    import narwhals as nw
    import pyarrow as pa

    from hantei.arrow import column_of

    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        missing, items = series[rows].is_null().to_list(), series[rows].to_list()
        items = [None if absent else item for absent, item in zip(missing, items, strict=True)]
    else:
        items = [column[row] for row in rows.tolist()]
    values = [item.tolist() if hasattr(item, "tolist") else item for item in items]
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError, UnicodeError):  # Objects, or values of mixed types.
        return column_of(values)
