"""Batches of columns, end to end."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns, Target
from hantei.inputs.ids import Ids, joined_ids
from hantei.inputs.labels import Categorical, encode
from hantei.inputs.numbers import Numbers, read_numbers
from hantei.parallel import BLOCK, concatenate


def check_alike(first: Columns, other: Columns) -> None:
    """Refuse a batch whose roles or shapes are not those of the first."""
    if first.is_elementwise != other.is_elementwise:
        raise InputError("batches-of-elements")
    for role, mine, theirs in (
        ("y_true", first.truth, other.truth),
        ("unit", first.unit, other.unit),
        ("cluster", first.cluster, other.cluster),
        ("y_pred", first.preds.get(""), other.preds.get("")),
        ("y_score", first.scores.get(""), other.scores.get("")),
    ):
        if _form(mine) != _form(theirs):
            raise InputError("batches-differ", name=role)
    if list(first.by) != list(other.by):
        raise InputError("batches-differ", name="by")


def _form(column: Target | Ids | None) -> object:
    if isinstance(column, Numbers) and column.values.ndim == 2:
        return column.values.shape[1], column.headers
    return type(column)


def row_weights(columns: Columns) -> tuple[Array, Array, Array]:
    """Each row's count, its weight and its sum of squared weights."""
    ones = np.ones(columns.truth.rows, np.int64)
    count = ones if columns.count is None else columns.count.values.astype(np.int64, copy=False)
    weight = (ones if columns.weight is None else columns.weight.values).astype(float, copy=False)
    return count, weight, count * weight**2 if columns.squares is None else columns.squares


def concatenate_columns(parts: Sequence[Columns]) -> Columns:
    """The rows of all the parts, in order. The parts must be alike."""
    first = parts[0]
    clusters = [part.cluster for part in parts if part.cluster]
    whole = Columns(
        _targets([part.truth for part in parts]),
        {model: _targets([part.preds[model] for part in parts]) for model in first.preds},
        {model: _numbers([part.scores[model] for part in parts]) for model in first.scores},
        cluster=_categoricals(clusters) if clusters else None,
        by={name: _categoricals([part.by[name] for part in parts]) for name in first.by},
        unit=first.unit and joined_ids([part.unit for part in parts if part.unit]),
        others={role: _targets([part.others[role] for part in parts]) for role in first.others},
        loss_sums={
            loss: np.concatenate([part.loss_sums[loss] for part in parts])
            for loss in first.loss_sums
        },
        example_sizes=first.example_sizes,
        ignored=sum(part.ignored for part in parts),
        dropped=sum(part.dropped for part in parts),
    )
    weight = next((part.weight for part in parts if part.weight), None)
    count = next((part.count for part in parts if part.count), None)
    if weight is None and count is None:
        return whole
    counts, weights, squares = zip(*map(row_weights, parts), strict=True)
    return replace(
        whole,
        count=count and read_numbers(np.concatenate(counts), count.name),
        weight=weight and read_numbers(np.concatenate(weights), weight.name),
        squares=np.concatenate(squares) if any(p.squares is not None for p in parts) else None,
    )


def _targets(parts: Sequence[Target]) -> Target:
    if matrices := [part for part in parts if isinstance(part, Numbers)]:
        return _numbers(matrices)
    return _categoricals([part for part in parts if isinstance(part, Categorical)])


def _numbers(parts: Sequence[Numbers]) -> Numbers:
    first, has_missing = parts[0], any(part.has_missing for part in parts)
    return first._replace(
        values=concatenate([part.values for part in parts if part.rows] or [first.values]),
        low=math.nan if has_missing else min(part.low for part in parts),
        high=math.nan if has_missing else max(part.high for part in parts),
    )


def _categoricals(parts: Sequence[Categorical]) -> Categorical:
    values = list(itertools.chain.from_iterable(part.values for part in parts))
    if (
        len(values) > BLOCK
        and set(map(type, values)) == {int}
        and (whole := np.array(values)).dtype.kind == "i"
    ):
        # As many numbers as clusters have are coded quicker than they are looked up.
        coded = encode(whole, parts[0].name)
        tables = np.split(coded.codes, np.cumsum([len(part.values) for part in parts]))
        codes = np.concatenate(
            [table[part.codes] for table, part in zip(tables, parts, strict=False)]
        )
        return parts[0]._replace(codes=codes, values=coded.values)
    labels = list(dict.fromkeys(values))
    position = {label: code for code, label in enumerate(labels)}

    def recoded(part: Categorical) -> Array:
        if part.values == labels:
            return part.codes
        return part.translate([position[value] for value in part.values], len(labels))

    return parts[0]._replace(codes=np.concatenate(list(map(recoded, parts))), values=labels)
