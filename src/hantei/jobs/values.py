"""What was typed, as arguments of the library."""

import csv
import re
from itertools import takewhile
from typing import Any, TypeAlias

from hantei.analyses.conditions import as_number
from hantei.errors import InputError
from hantei.files.file import File
from hantei.files.names import listed_names
from hantei.inputs.settings import ANY_OTHER, Threshold
from hantei.inputs.vocabulary import normalize_text
from hantei.jobs.options import Data, Judging, Names, Shared

Arguments: TypeAlias = dict[str, Any]
#: Each model's columns by its name.
Models: TypeAlias = dict[str, list[str]]


def label_list(text: str | None) -> tuple[str, ...] | None:
    if text is None:
        return None
    line = normalize_text(text).replace("、", ",")
    return tuple(map(normalize_text, next(csv.reader([line], skipinitialspace=True), [])))


def number(text: str | None, option: str) -> float | None:
    """A number or a percentage. A whole one stays whole, as it may be beyond what a float holds."""
    if text is None:
        return None
    plain = normalize_text(text)
    if re.fullmatch(r"-?\d{1,20}", plain):
        return int(plain)
    try:
        return as_number(plain)
    except ValueError:
        raise InputError(option, value=text) from None


def thresholds(texts: Names) -> Threshold | None:
    """One number, or NAME=T for some models or labels, beside at most one number for the rest."""
    by_name = {}
    for text in texts or ():
        name, has_name, value = text.rpartition("=")
        if (key := name.strip() if has_name else ANY_OTHER) in by_name:
            raise InputError("option-twice", option="--threshold")
        by_name[key] = number(value, "threshold")
    return by_name if by_name.keys() - {ANY_OTHER} else by_name.get(ANY_OTHER)


def cost(text: str | None) -> float | str | None:
    """A number, or else the name of a column."""
    try:
        return number(text, "cost")
    except InputError:
        return text


def shared_arguments(shared: Shared) -> Arguments:
    return {
        "pos_label": shared.positive,
        "labels": label_list(shared.labels),
        "prevalence": number(shared.prevalence, "prevalence"),
        "confidence": number(shared.confidence, "confidence"),
        "intervals": shared.intervals,
        "seed": shared.seed,
        "terms": shared.terms,
    }


def data_arguments(data: Data) -> Arguments:
    """All but the model's own answers, which each command takes in its own way."""
    return shared_arguments(data) | {
        "data": input_files(data),
        "y_true": data.truth,
        "sample_weight": data.weight,
        "count": data.count,
        "cluster": data.cluster,
        "lower_is_positive": data.lower_is_positive,
        "logits": data.logits,
        "ignore": data.ignore,
        "task": data.task,
        "neg_label": data.negative,
        "unit": data.unit,
        "id": data.id,
        "truth_id": data.truth_id,
        "truth_data": truth_file(data),
        "missing": ["drop"] * data.drop_missing + ["sampled"] * data.sampled,
    }


def truth_file(data: Data) -> File | None:
    if data.truth_file is None:
        if data.truth_sheet is not None:
            raise InputError("truth-id-alone")
        return None
    return File(data.truth_file, data.truth_sheet, data.encoding, data.decimal, not data.no_header)


def input_files(data: Data) -> list[File]:
    sheet = data.sheet[0] if data.sheet and len(data.sheet) == 1 else data.sheet
    return [
        File(path, sheet, data.encoding, data.decimal, not data.no_header) for path in data.files
    ]


def judging_arguments(judging: Judging) -> Arguments:
    return data_arguments(judging) | {
        "threshold": thresholds(judging.threshold),
        "review_from": number(judging.review_from, "review_from"),
        "abstain": judging.abstain,
        "by": judging.by,
        "bins": judging.bins,
        "every": judging.every,
        "find_slices": judging.find_slices,
        "fold": judging.fold,
        "run": judging.run,
    }


def models_by_name(data: Data) -> tuple[Models, Models]:
    """The predictions and the scores. With as many of each, they pair up into models."""
    preds, scores = _models(data.pred), _models(data.score)
    if len(preds) == len(scores) > 1:
        scores = dict(zip(preds, scores.values(), strict=True))
    return preds, scores


def _models(given: Names) -> Models:
    """A model's name is what its columns' names start with."""
    models: Models = {}
    for text in given or ():
        columns = listed_names(text)
        name = columns[0] if len(columns) == 1 else _shared_words(columns) or text
        models[f"{name} ({len(models) + 1})" if name in models else name] = columns
    return models


def _shared_words(columns: list[str]) -> str:
    """The words that all the names start with: "old" for old_cat and old_cow."""
    words = zip(*(re.split(r"(?<=[_.: /])", column) for column in columns), strict=False)
    shared = takewhile(lambda spellings: len(set(spellings)) == 1, words)
    return "".join(spellings[0] for spellings in shared).strip("_.: /")
