"""Whatever a user passes, as checked columns with their source."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hantei.errors import InputError
from hantei.files.decide.tidying import tidied
from hantei.files.file import as_files
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.columns import Columns, Frame, Request
from hantei.inputs.confidence import refuse_confidence
from hantei.inputs.missing import complete
from hantei.inputs.reading import read_input
from hantei.inputs.records import as_frame
from hantei.inputs.settings import Settings
from hantei.inputs.source import Description, RowChunk, Source
from hantei.language import Message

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
        frame = None if data is None else as_frame(data, request.roles())
        columns, settings, merged = tidied(read_input(request, frame, settings), settings)
        try:
            columns = complete(columns, settings)
            refuse_confidence(columns)
            yield columns, settings, replace(_in_memory(columns, frame or {}), merged=merged)
        except InputError as error:
            if columns.example_sizes is not None and error.row is not None:
                example, element = _within_examples(np.array(error.row), columns.example_sizes)
                error.at(Message("place.element", row=example, element=element))
            raise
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


def deferred_source(request: Request, settings: Settings) -> Source:
    """For arrays that were evaluated without being read as columns."""

    def scan(all_columns: bool) -> Iterator[RowChunk]:
        with load(request, None, settings) as (_, _, source):
            yield from source.scan(all_columns) if source.scan else ()

    return Source(scan)


def _within_examples(rows: Array, sizes: Array) -> tuple[Array, Array]:
    """The image or sequence of each element, and its place in that, counted row by row."""
    ends = sizes.cumsum()
    examples = ends.searchsorted(rows, side="right")
    return examples, rows - (ends - sizes)[examples]


def _in_memory(columns: Columns, frame: Frame) -> Source:
    def scan(all_columns: bool) -> Iterator[RowChunk]:
        def describe(rows: Array) -> Description:
            import pyarrow as pa

            rows = rows if columns.origin is None else columns.origin[rows]
            if columns.example_sizes is not None:
                examples, elements = _within_examples(rows, columns.example_sizes)
                return Description({"row": pa.array(examples), "element": pa.array(elements)}, {})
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
