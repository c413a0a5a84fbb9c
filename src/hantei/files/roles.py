"""Which columns of a file hold the truth, the predictions and the scores."""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from hantei.errors import InputError
from hantei.files.headers import header_key, is_data, usual_role
from hantei.files.spellings import is_fraction, typed
from hantei.files.table import Kind, Table
from hantei.inputs.columns import Request, as_names, lone, unknown_column
from hantei.inputs.labels import Label
from hantei.inputs.vocabulary import class_in_header, match_classes, tidy
from hantei.language import Phrase

_OPTION = {"truth": "y_true", "pred": "y_pred", "score": "y_score"}
_COUNT_NAMES = ("count", "counts", "freq", "frequency", "件数", "個数", "度数", "数量")
_WEIGHT_NAMES = ("weight", "weights", "sampleweight", "重み")


def wanted_columns(request: Request) -> dict[str, Kind]:
    """Every column that the request names, and how to read it."""
    roles: list[tuple[Any, Kind]] = [
        *((value, "number") for value in (*request.scores.values(), request.weight)),
        (request.count, "count"),
        *(
            (v, "text")
            for v in (request.truth, *request.preds.values(), request.cluster, request.by)
        ),
    ]
    wanted: dict[str, Kind] = {}
    for value, kind in roles:
        for name in as_names(value):
            wanted.setdefault(name, kind)
    return wanted


def find_column(name: str, headers: list[str]) -> str:
    """The header that `name` means, whatever its case, width or spacing."""
    matches = (
        [name] if name in headers else [h for h in headers if header_key(h) == header_key(name)]
    )
    if not matches:
        raise unknown_column(name, headers)
    if len(matches) > 1:
        raise InputError("repeated-column", column=matches[0])
    return matches[0]


def named(request: Request, headers: list[str]) -> Request:
    """The request with each role as a list of the file's own headers."""

    def own(value: Any) -> list[str] | None:
        return [find_column(name, headers) for name in as_names(value)] or None

    return Request(
        own(request.truth),
        {model: own(value) for model, value in request.preds.items()},
        {model: own(value) for model, value in request.scores.items()},
        *map(own, (request.weight, request.count, request.cluster, request.by)),
    )


def assign_roles(table: Table, request: Request) -> tuple[Request, list[str]]:
    """The request with its gaps filled from the usual names, and the columns that were guessed."""
    headers = table.sample.columns
    if is_data(headers) and not wanted_columns(request):
        raise InputError("no-header")
    request = named(request, headers)
    given = wanted_columns(request)
    others = wanted_columns(replace(request, preds={}, scores={}))
    if request.truth is None:
        truth = _usual("truth", [header for header in headers if header not in given])
        if not truth:
            raise InputError("no-truth-column", columns=headers)
        request = replace(request, truth=_only("truth", truth))
    if set(request.truth) & set(
        wanted_columns(Request(preds=request.preds, scores=request.scores))
    ):
        raise InputError("truth-as-prediction", column=request.truth[0])
    several_models = any({**request.preds, **request.scores})
    if len(request.truth) > 1 or several_models or (request.preds and request.scores):
        return request, []

    free = [header for header in headers if header not in others and header not in request.truth]
    pred, score = request.preds.get(""), request.scores.get("")
    preds, scores = _usual("pred", free), _usual("score", free)
    if not _has_fractions(table.sample[request.truth[0]]):
        # A column called "prediction" often holds probabilities.
        shares = [header for header in preds if _has_fractions(table.sample[header])]
        preds, scores = [header for header in preds if header not in shares], scores or shares
    # What is given may be another model's column. Then the usual ones do not go with it.
    if pred is not None and pred != preds:
        return request, []
    groups = list(_class_columns(table, request.truth + (pred or preds[:1]), free))
    if score is not None:
        goes_with = score == scores or any(set(score) <= set(group) for group in groups)
        return replace(request, preds=lone(preds if goes_with and len(preds) == 1 else None)), []
    if len(groups) > 1 and not scores:
        raise InputError(
            "which-column", option=Phrase("option.y_score"), columns=[g[0] for g in groups]
        )
    whole = [group for group in groups if len(group) > 1]
    score = whole[0] if len(whole) == 1 else _only("score", scores) or next(iter(groups), None)
    pred = pred or _only("pred", preds)
    if pred is None and score is None:
        raise InputError("no-prediction-column", columns=headers)
    return replace(request, preds=lone(pred), scores=lone(score)), score or []


def _usual(role: str, headers: list[str]) -> list[str]:
    for tier in (0, 1):
        if found := [header for header in headers if usual_role(header) == (role, tier)]:
            return found
    return []


def _only(role: str, found: list[str]) -> list[str] | None:
    if len(found) > 1:
        raise InputError("which-column", option=Phrase(f"option.{_OPTION[role]}"), columns=found)
    return found or None


def _labels_in(column: pl.Series) -> set[Label]:
    return set() if column.dtype.is_nested() else set(map(typed, column.drop_nulls().unique()))


def _has_fractions(column: pl.Series) -> bool:
    return column.dtype.is_nested() or any(map(is_fraction, _labels_in(column)))


def _class_columns(table: Table, labelled: list[str], free: list[str]) -> Iterator[list[str]]:
    """Each family of columns that has one for every class, or a lone one of two classes."""
    free = [header for header in free if header not in labelled and usual_role(header) is None]

    def distinct(frames: Callable[[], Any]) -> list[Label]:
        labels = {
            label for frame in frames() for name in labelled for label in _labels_in(frame[name])
        }
        return list({str(label).casefold(): label for label in labels if label != ""}.values())

    seen = distinct(lambda: [table.sample])
    if not any(map(class_in_header, free)) and all(m is None for m in match_classes(free, seen)):
        return
    # The first rows may not show every class.
    batches = functools.partial(table.batches, dict.fromkeys(labelled, "text"))
    labels = distinct(lambda: (batch.frame for batch in batches()))
    families: defaultdict[str, dict[str, Label]] = defaultdict(dict)
    for header, label in zip(free, match_classes(free, labels), strict=True):
        inner = class_in_header(header)
        if label is not None and tidy(header).casefold() == str(label).casefold():
            families[""][header] = label
        elif inner and (label is not None or _has_fractions(table.sample[header])):
            families[tidy(header).replace(inner, "{}")][header] = label
    actual = _labels_in(table.sample[labelled[0]])
    for family in families.values():
        matched = {label for label in family.values() if label is not None}
        complete = len(matched) >= max(len(labels), 2) or (
            len(matched) == 2 == len(family) and len(labels) == 4
        )
        if complete or (len(family) == len(matched) == 1 and len(actual) <= 2):
            yield list(family)


def unused_hints(table: Table, request: Request) -> Iterator[Phrase]:
    """Columns that look like counts or weights, which are never taken unasked."""
    used = wanted_columns(request)
    for header in table.sample.columns:
        for names, option in ((_COUNT_NAMES, "count"), (_WEIGHT_NAMES, "sample_weight")):
            if header not in used and header_key(header) in names:
                yield Phrase("reading.unused", column=header, option=Phrase(f"option.{option}"))
