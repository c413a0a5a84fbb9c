"""Whatever a user passes, as checked columns with their source."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.files.decide.tidying import tidied
from hantei.files.file import File, as_files
from hantei.inputs.arrays import Array, ArrayLike, named_columns
from hantei.inputs.cases import as_cases, needs_whole_input
from hantei.inputs.columns import Columns, Frame, Request, check_known
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.confidence import refuse_confidence
from hantei.inputs.missing import complete
from hantei.inputs.reading import read_input
from hantei.inputs.records import as_frame
from hantei.inputs.settings import Settings
from hantei.inputs.source import Description, RowChunk, Source, naming_unmatched
from hantei.language import Message
from hantei.parallel import BLOCK

if TYPE_CHECKING:
    from hantei.arrow import Column
    from hantei.files.truth_table import TruthTable


class Keys(NamedTuple):
    """The column that names the rows, and what it joins."""

    id: str | None = None
    truth_data: object = None
    truth_id: str | None = None
    #: Whether each file is one model.
    joins_models: bool = False


def count_origins(data: object) -> int:
    """How many files or folders `data` names, once its globs are expanded."""
    if not (files := as_files(data)):
        return 0
    from hantei.files.locate.paths import locate

    return len({content.origin for content in locate(files)})


def cohorts_of(data: object) -> dict[str, object]:
    """Each of several files, folders or tables, by its name."""
    if files := as_files(data):
        from hantei.files.file import STDIN
        from hantei.files.joining import model_names
        from hantei.files.locate.paths import locate

        found = [(c.origin, file) for file in files for c in locate([file])]
        origins = {
            origin: file if origin == STDIN else replace(file, path=origin)
            for origin, file in found
        }
        cohorts: dict[str, object] = dict(
            zip(model_names(list(origins)), origins.values(), strict=True)
        )
    elif isinstance(data, Mapping):
        cohorts = {str(name): table for name, table in data.items()}
    else:
        tables = data if isinstance(data, list | tuple) else []
        cohorts = {f"cohort {number}": table for number, table in enumerate(tables, 1)}
    if len(cohorts) < 2 or not all(as_files(own) or named_columns(own) for own in cohorts.values()):
        raise InputError("cohorts")
    return cohorts


def with_resamples(request: Request, id: object, fold: ArrayLike, run: ArrayLike) -> Request:
    """The rows of one ID, which every run or repeat answers, are a cluster."""
    given = {role: value for role, value in (("run", run), ("fold", fold)) if value is not None}
    if not given:
        return request
    if run is not None and id is None:
        raise InputError("run-needs-id")
    if request.unit is not None and run is not None:
        raise InputError("runs-of-units")
    cluster = id if request.cluster is None and request.unit is None else request.cluster
    return replace(request, cluster=cluster, others=given)


@contextlib.contextmanager
def load(
    request: Request,
    data: object,
    settings: Settings,
    keys: Keys | None = None,
    *,
    by_threshold: bool = False,
) -> Iterator[tuple[Columns, Settings, Source]]:
    """The settings come back in terms of a file's labels. Errors raised inside name that file.

    With `by_threshold`, predictions will be made from the scores, whatever a file holds.
    """
    keys = keys or Keys()
    truth = _truth_table(request, data, keys)
    if files := as_files(data):
        rows = _from_files(request, files, settings, keys, truth, by_threshold)
    else:
        rows = _from_memory(request, data, settings, keys, truth)
    with rows as (columns, settings, source):
        source = replace(source, other_files=truth.files if truth else ())
        if settings.is_sampled and "run" in columns.others:
            raise InputError("runs-of-units")
        _check_ids(request, keys, columns, settings, source)
        if "fold" in columns.others and (cluster := columns.cluster):
            is_each_once = len(cluster.values) == cluster.rows and columns.count is None
            columns = replace(columns, cluster=None) if is_each_once else columns
        if needs_whole_input(columns, settings):
            cases_of = functools.partial(
                as_cases, settings=settings, source=source, by_threshold=by_threshold
            )
            scan = functools.partial(_scan_cases, source, cases_of)
            columns, source = cases_of(columns)
            source = replace(source, scan=scan)
        yield columns, settings, source


def _check_ids(
    request: Request, keys: Keys, columns: Columns, settings: Settings, source: Source
) -> None:
    """Refuse rows that would count twice, or that a join would leave out to the model's gain."""
    if join := source.join:
        if (how := join.unanswered_unlike) and not (settings.drops_missing or settings.is_sampled):
            number, ids = join.without_answer
            raise InputError("ids-without-answer", file=join.file, number=number, ids=ids, how=how)
    elif not request.may_repeat_ids and not keys.joins_models:
        if keys.id is not None:
            from hantei.analyses.repeated_ids import refuse_repeated_ids  # It loads PyArrow.

            refuse_repeated_ids(source)
        elif "fold" in columns.others:
            from hantei.analyses.repeated_ids import refuse_hidden_repeats

            refuse_hidden_repeats(source, columns)


def _truth_table(request: Request, data: object, keys: Keys) -> "TruthTable | None":
    if keys.truth_data is None:
        if keys.truth_id is not None:
            raise InputError("truth-id-alone")
        return None
    if keys.id is None or data is None:
        raise InputError("truth-needs-id")
    from hantei.files.truth_table import TruthTable

    return TruthTable(keys.truth_data, keys.truth_id or keys.id, request.truth)


@contextlib.contextmanager
def _from_files(
    request: Request,
    files: list[File],
    settings: Settings,
    keys: Keys,
    truth: "TruthTable | None",
    by_threshold: bool,
) -> Iterator[tuple[Columns, Settings, Source]]:
    # The reader loads PyArrow, which arrays in memory must not wait for.
    from hantei.files.locate.paths import locate
    from hantei.files.reader import Reader

    if keys.joins_models and keys.id is not None:
        from hantei.files.joining import read_joined

        yield read_joined(locate(files), keys.id, request, settings, truth)
        return
    reader = Reader(
        locate(files), request, settings, by_threshold=by_threshold, id_column=keys.id, truth=truth
    )
    result = reader.read()
    with reader.locating():
        yield result


@contextlib.contextmanager
def _from_memory(
    request: Request, data: object, settings: Settings, keys: Keys, truth: "TruthTable | None"
) -> Iterator[tuple[Columns, Settings, Source]]:
    # The columns as they are now, whatever is later done to the frame.
    frame = None if data is None else as_frame(data, [*request.roles(), keys.id])
    join = None
    if keys.id is not None:
        if frame is None:
            raise InputError("name-without-data", name="id", column=keys.id)
        check_known([keys.id], frame)
    if truth is not None and frame is not None and keys.id is not None:
        from hantei.files.truth_table import join_frame

        request, frame, join = join_frame(frame, keys.id, truth, request)
    columns, settings, merged = tidied(read_input(request, frame, settings), settings)
    try:
        with naming_unmatched(join):
            columns = complete(columns, settings)
        refuse_confidence(columns)
        source = _in_memory(columns, frame or {}, keys.id)
        yield columns, settings, replace(source, merged=merged, join=join)
    except InputError as error:
        if columns.example_sizes is not None and error.row is not None:
            example, element = _within_examples(np.array(error.row), columns.example_sizes)
            error.at(Message("place.element", row=example, element=element))
        raise


def _scan_cases(
    source: Source, cases_of: Callable[[Columns], tuple[Columns, Source]], all_columns: bool
) -> Iterator[RowChunk]:
    """The rows again as one chunk of cases, each described by one of its rows."""
    import pyarrow as pa

    from hantei.arrow import stacked

    chunks = list(source.scan(all_columns)) if source.scan else []
    rows = concatenate_columns([replace(chunk.columns, origin=None) for chunk in chunks])
    cases, _ = cases_of(rows)
    starts = np.cumsum([0, *(chunk.columns.truth.rows for chunk in chunks)])

    def describe(taken: Array) -> Description:
        at = taken if cases.origin is None else cases.origin[taken]
        order = at.argsort()
        by_chunk = np.split(at[order], at[order].searchsorted(starts[1:-1]))
        parts = [
            c.describe(own - start) for c, own, start in zip(chunks, by_chunk, starts, strict=False)
        ]
        back = pa.array(order.argsort())
        place, cells = (stacked(own) for own in zip(*parts, strict=True))
        return Description(
            {name: column.take(back) for name, column in place.items()},
            {name: column.take(back) for name, column in cells.items()},
        )

    yield RowChunk(cases, describe)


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


def _in_memory(columns: Columns, frame: Frame, id_column: str | None) -> Source:
    def scan(all_columns: bool) -> Iterator[RowChunk]:
        def describe(rows: Array) -> Description:
            import pyarrow as pa

            rows = rows if columns.origin is None else columns.origin[rows]
            if columns.example_sizes is not None:
                examples, elements = _within_examples(rows, columns.example_sizes)
                return Description({"row": pa.array(examples), "element": pa.array(elements)}, {})
            others = frame if all_columns else {name: frame[name] for name in [id_column] if name}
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
    import narwhals.stable.v2 as nw
    import pyarrow as pa

    from hantei.arrow import column_of

    series = nw.from_native(column, series_only=True, pass_through=True)
    if len(rows) > BLOCK and isinstance(series, nw.Series | np.ndarray):
        with contextlib.suppress(pa.ArrowException):  # Python's own values would take too long.
            own = series if np.array_equal(rows, np.arange(len(series))) else series[rows]
            taken = pa.array(own) if isinstance(own, np.ndarray) else own.to_arrow()
            taken = taken.combine_chunks() if isinstance(taken, pa.ChunkedArray) else taken
            return taken.dictionary_decode() if pa.types.is_dictionary(taken.type) else taken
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
