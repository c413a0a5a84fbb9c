"""Masks and token tags as rows: one for each element, with the first axis as the cluster."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import (
    Array,
    ArrayLike,
    Name,
    as_tensor,
    named_columns,
    narrowest,
)
from hantei.inputs.columns import OTHER_NUMBERS, Columns, Request, of_model, read_columns
from hantei.inputs.labels import Categorical, encode, without_unused
from hantei.inputs.settings import Settings
from hantei.inputs.shapes import Shape, class_axis_of, misfit, one_hot_axis, without_channel

#: The name of the clusters that no one gave.
FIRST_AXIS = "the first axis"


class Elements(NamedTuple):
    """The truth and the answers with one row for each element."""

    truth: Array
    preds: dict[str, Array]
    scores: dict[str, Array]
    #: That of the truth as it came, without any axis of classes.
    shape: Shape


def flatten(
    truth: Array, preds: Mapping[str, Array], scores: Mapping[str, Array], settings: Settings
) -> Elements:
    truth = without_channel(truth)
    own_axis = one_hot_axis(truth, [*preds.values(), *scores.values()], settings)
    shape = tuple(size for axis, size in enumerate(truth.shape) if axis != own_axis)

    def flat_pred(model: str) -> Array:
        pred = without_channel(preds[model], truth.ndim + 1)
        if pred.shape not in (truth.shape, shape):
            raise misfit(truth.shape, pred.shape, of_model("y_pred", model), are_scores=False)
        return as_rows(pred, own_axis if pred.shape == truth.shape else None)

    def flat_score(model: str) -> Array:
        score, name = scores[model], of_model("y_score", model)
        given = settings.class_axis if own_axis is None else own_axis
        return as_rows(score, class_axis_of(shape, score.shape, name, given))

    return Elements(
        as_rows(truth, own_axis),
        {model: flat_pred(model) for model in preds},
        {model: flat_score(model) for model in scores},
        shape,
    )


def as_rows(array: Array, class_axis: int | None) -> Array:
    if class_axis is None or array.shape[class_axis] == 1:
        return array.reshape(-1)
    return np.moveaxis(array, class_axis, -1).reshape(-1, array.shape[class_axis])


def first_axis_clusters(sizes: Sequence[int] | Array) -> Categorical:
    """For rows that lie end to end, so many to a cluster."""
    codes = np.arange(len(sizes), dtype=narrowest(len(sizes))).repeat(sizes)
    return without_unused(Categorical(FIRST_AXIS, codes, list(range(len(sizes)))))


def read_elements(request: Request, settings: Settings) -> Columns:
    """The truth and the answers of `request` must be arrays."""
    flat = flatten(request.truth, dict(request.preds), dict(request.scores), settings)
    examples, each = flat.shape[0], math.prod(flat.shape[1:])

    def per_element(array: Array, name: Name) -> Array:
        if without_channel(array).shape != flat.shape:
            raise InputError(
                "per-element", name=name, shape=str(array.shape), truth=str(flat.shape)
            )
        return array.reshape(-1)

    return _read(request, flat, np.full(examples, each), per_element)


def read_sequences(request: Request, settings: Settings) -> Columns:
    """The same where the truth and the answers are lists, whose items may differ in shape."""
    for argument, answers in (("y_pred", request.preds), ("y_score", request.scores)):
        for model, items in answers.items():
            if len(items) != len(request.truth):
                lengths = {"one": len(request.truth), "other": len(items)}
                second = of_model(argument, model)
                raise InputError("lengths-differ", first="y_true", second=second, **lengths)

    def flat_item(at: int) -> Elements:
        def of(items: Sequence[ArrayLike]) -> Array:
            return as_tensor(items[at], "y_true")[None]

        preds = {model: of(items) for model, items in request.preds.items()}
        scores = {model: of(items) for model, items in request.scores.items()}
        try:
            return flatten(of(request.truth), preds, scores, settings)
        except InputError as error:
            error.row = at
            raise

    parts = list(map(flat_item, range(len(request.truth))))
    sizes = np.array([len(part.truth) for part in parts])
    parts = [part for part in parts if len(part.truth)] or parts

    def joined(arrays: Sequence[Array], name: Name) -> Array:
        try:
            return np.concatenate(arrays)
        except ValueError:
            raise InputError("ragged", name=name) from None

    flat = Elements(
        joined([part.truth for part in parts], "y_true"),
        {m: joined([part.preds[m] for part in parts], "y_pred") for m in request.preds},
        {m: joined([part.scores[m] for part in parts], "y_score") for m in request.scores},
        (len(sizes),),
    )
    return _read(request, flat, sizes, lambda array, _: array.reshape(-1))


def _read(
    request: Request, flat: Elements, sizes: Array, per_element: Callable[[Array, Name], Array]
) -> Columns:
    """Weights, clusters and slices may have a value for each element, or for each example."""

    def spread(value: ArrayLike, name: Name) -> ArrayLike:
        if value is None:
            return None
        if (columns := named_columns(value)) is not None:
            return {key: spread(column, str(key)) for key, column in columns.items()}
        array = as_tensor(value, name)
        if array.ndim > 1 and array.size != len(sizes):
            return per_element(array, name)
        if array.size != len(sizes):
            raise InputError(
                "per-element", name=name, shape=str(array.shape), truth=str(flat.shape)
            )
        if name in ("sample_weight", "count", *OTHER_NUMBERS):
            return array.repeat(sizes)
        groups = encode(value if array.ndim == 1 else array.ravel(), name, fractions=True)
        return without_unused(groups._replace(codes=groups.codes.repeat(sizes)))

    if request.unit is not None:
        raise InputError("units-of-elements")
    by = request.by
    if isinstance(name := getattr(by, "name", None), str):
        by = {name: by}
    columns = read_columns(
        Request(
            flat.truth,
            flat.preds,
            flat.scores,
            spread(request.weight, "sample_weight"),
            spread(request.count, "count"),
            first_axis_clusters(sizes)
            if request.cluster is None
            else spread(request.cluster, "cluster"),
            spread(by, "by"),
            others={role: spread(column, role) for role, column in request.others.items()},
        )
    )
    return replace(columns, example_sizes=sizes)
