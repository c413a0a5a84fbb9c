"""The input's other columns, each as a few bins and the conditions that those allow."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, as_text, is_numeric, is_vector, plain_column
from hantei.errors import InputError
from hantei.files.decide.labels import group_map
from hantei.inputs.arrays import Array
from hantei.inputs.groups import group_by
from hantei.inputs.labels import Categorical, encode
from hantei.inputs.periods import HEAD, coded_by_hour, has_times_of_day, read_times
from hantei.inputs.settings import Settings

#: Text with more values than this is taken for IDs or free text.
MOST_CATEGORIES = 100
_BINS = 10
_HEAD = 2000
_NUMBER = r"^\s*[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?\s*$"
_OF_IDS = re.compile(
    r"(^|[ _.])(id|uuid|index|no)$|(?-i:[a-z]Id|ID)$|番号$|^unnamed|^$", re.IGNORECASE
)


class Feature(NamedTuple):
    name: str
    #: Each row's bin.
    codes: Array
    #: A row for each condition, which marks the bins that meet it.
    members: Array
    #: Each condition as the value of a slice, such as "C" or "≥ 60".
    values: Sequence[str | None]
    #: The column as numbers, if it is such.
    numbers: Array | None = None


def is_named_as_id(name: str) -> bool:
    return bool(_OF_IDS.search(name))


def read_feature(name: str, column: Column) -> Feature | None:
    """None for IDs, free text, vectors and constants."""
    column = plain_column(column, to_the_hour=True)
    if is_vector(column) or column.null_count == len(column):
        return None
    numbers = _as_numbers(column)
    if numbers is not None:
        return _of_numbers(name, numbers)
    text = column if pa.types.is_dictionary(column.type) else as_text(column)
    head = text[:_HEAD].to_pylist()
    is_dated = has_times_of_day(head[:HEAD]) or _holds_dates(encode(head[:HEAD], name))
    if not is_dated and len(set(head)) > 2 * MOST_CATEGORIES:
        return None
    coded = coded_by_hour(text, name) if has_times_of_day(head[:HEAD]) else encode(text, name)
    if not is_dated and len(coded.values) > min(MOST_CATEGORIES, coded.rows / 2):
        return None
    if labels := group_map(coded.values):
        coded = coded.renamed([labels[value] for value in coded.values])._replace(order=None)
    try:
        groups, grouping = group_by(name, coded, Settings(bins=0))
    except InputError:  # Dates with a slip among them.
        return None
    if not 1 < grouping.size <= MOST_CATEGORIES:
        return None
    if not groups.is_ordered:
        return Feature(name, grouping.codes, np.eye(grouping.size, dtype=bool), groups.groups)
    names = list(filter(None, groups.groups))
    spans = _spans(len(names))
    values = [" – ".join(dict.fromkeys([names[start], names[stop - 1]])) for start, stop in spans]
    return _ordered(name, grouping.codes, len(names), spans, values)


def _holds_dates(head: Categorical) -> bool:
    try:
        return read_times(head) is not None
    except InputError:
        return False


def _as_numbers(column: Column) -> Array | None:
    """With NaN for a blank, and for a word among numbers."""
    if pa.types.is_dictionary(column.type) or column.type == pa.bool_():
        return None
    if not is_numeric(column):
        head = pc.match_substring_regex(column.drop_null()[:_HEAD], _NUMBER)
        if pc.mean(head).as_py() < 0.5:
            return None
        try:
            column = column.cast(pa.float64())
        except pa.ArrowInvalid:
            is_number = pc.match_substring_regex(column, _NUMBER)
            column = pc.if_else(is_number, column, pa.scalar(None, column.type))
            column = pc.replace_substring(pc.ascii_trim_whitespace(column), ",", ".")
    return np.asarray(column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _of_numbers(name: str, numbers: Array) -> Feature | None:
    in_order = np.sort(numbers)
    known = in_order[: in_order.searchsorted(np.nan)]
    if not len(known):
        return None
    is_new = known[1:] != known[:-1]
    distinct = np.count_nonzero(is_new) + 1
    is_serial = distinct == len(known) == known[-1] - known[0] + 1
    if is_serial or (distinct > MOST_CATEGORIES and is_named_as_id(name)):
        return None
    has_few = distinct <= 2 * _BINS
    edges = known[1:][is_new] if has_few else _round_edges(known)
    codes = np.zeros(len(numbers), np.uint8)
    for edge in edges:
        codes += (numbers >= edge).view(np.uint8)
    bins = len(edges) + 1
    if len(known) < len(numbers):
        codes[np.isnan(numbers)] = bins
    elif bins == 1:
        return None
    starts = [f"{value:.10g}" for value in (known[0], *edges)]

    def written(start: int, stop: int) -> str:
        if has_few and stop == start + 1:
            return starts[start]
        ends = [f"≥ {starts[start]}"] if start else []
        return ", ".join([*ends, f"< {starts[stop]}"] if stop < bins else ends)

    spans = _spans(bins)
    values = [written(*span) for span in spans]
    return _ordered(name, codes, bins, spans, values)._replace(numbers=numbers)


def _round_edges(known: Array) -> Array:
    """Near the deciles and the outer twentieths, in few digits so that a slice reads well."""
    shares = np.array([0.05, *np.arange(1, _BINS) / _BINS, 0.95])
    edges = known[(shares * len(known)).astype(int)]
    edges = np.unique(edges[np.isfinite(edges) & (edges > known[0])])
    if len(edges) < 2:
        return edges
    steps = np.diff(edges)
    room = np.minimum(np.append(steps, np.inf), np.append(np.inf, steps))
    digits = np.ceil(-np.log10(room / 3)).astype(int).tolist()
    return np.array([round(edge, own) for edge, own in zip(edges.tolist(), digits, strict=True)])


def _spans(bins: int) -> list[tuple[int, int]]:
    """Every run of bins but the whole."""
    spans = [(start, stop) for stop in range(1, bins + 1) for start in range(stop)]
    return [span for span in spans if span != (0, bins)]


def _ordered(
    name: str, codes: Array, bins: int, spans: list[tuple[int, int]], values: list[str]
) -> Feature:
    """A bin of blanks comes after the others, and is a condition of its own."""
    has_blanks = bool(codes.max() == bins)
    spans = [*spans, (bins, bins + 1)] if has_blanks else spans
    start, stop = np.array(spans).T[..., None]
    at = np.arange(bins + has_blanks)
    return Feature(name, codes, (start <= at) & (at < stop), [*values, None][: len(spans)])
