"""An address's query holds all that was asked, so Back, reload and a second tab lose nothing."""

import dataclasses
import functools
import os
import re
import shlex
import typing
from pathlib import Path
from typing import Literal, NamedTuple

from werkzeug.datastructures import MultiDict

from hantei.app.uploads import Uploads
from hantei.errors import InputError
from hantei.inputs.settings import check_choice
from hantei.inputs.vocabulary import normalize_text
from hantei.jobs.definitions import JOBS, Job

Query: typing.TypeAlias = "MultiDict[str, str]"

#: The simple pass criteria, in percent, with the sign of each.
LIMITS = {"fnr": "<=", "fpr": "<=", "precision": ">=", "accuracy": ">="}
#: The other options whose boxes are in percent.
IN_PERCENT = ("expect", "prevalence", "width")
#: What still holds for a file with other columns.
_OF_ANY_FILE = ("lang", "proof", "terms", "confidence", "intervals", *IN_PERCENT)
#: No request sets these: they name files, or what a terminal prints.
_NOT_SET = ("files", "truth_file", "output", "errors", "format", "plot", "lang")
#: These mean something else in these questions, and so are kept apart from the others'.
_OWN_OPTIONS = {"compare": ("pred", "score", "metric", "threshold"), "plan": ("metric", "keep")}


class Option(NamedTuple):
    """One of a job's, as a query holds it."""

    name: str
    parameter: str
    kind: Literal["flag", "whole", "text", "texts"]
    choices: tuple[str, ...]
    default: object


@functools.cache
def options_of(question: str) -> dict[str, Option]:
    options = {}
    for field in dataclasses.fields(JOBS[question]):
        declared = typing.get_args(field.type)[0]
        types = typing.get_args(declared) if type(None) in typing.get_args(declared) else [declared]
        kinds: dict[object, Literal["flag", "whole", "texts"]] = {
            bool: "flag",
            int: "whole",
            list[str]: "texts",
        }
        choices = typing.get_args(types[0]) if typing.get_origin(types[0]) is Literal else ()
        is_own = field.name in _OWN_OPTIONS.get(question, ())
        parameter = f"{question}.{field.name}" if is_own else field.name
        if field.name not in _NOT_SET:
            options[field.name] = Option(
                field.name, parameter, kinds.get(types[0], "text"), choices, field.default
            )
    return options


def given(query: Query, parameter: str) -> list[str]:
    return [text for text in query.getlist(parameter) if text.strip()]


def limits_of(question: str) -> list[str]:
    """Accuracy can be required, but not promised of a threshold."""
    return {"threshold": list(LIMITS)[:3], "plan": list(LIMITS)[:2]}.get(question, list(LIMITS))


def file_keys(question: str, query: Query) -> list[str]:
    return given(query, "file") + (given(query, "new_file") if question == "compare" else [])


def job_of(question: str, query: Query, uploads: Uploads, lang: str) -> Job:
    options = options_of(question)
    values: dict[str, typing.Any] = {"lang": lang}
    for option in options.values():
        if texts := given(query, option.parameter):
            values[option.name] = _value(option, texts)
    if conditions := _conditions(question, query):
        if question == "plan":
            values.setdefault("keep", conditions[0])
        else:
            gate = "prove" if given(query, "proof") else "require"
            name = "keep" if "keep" in options else gate
            values[name] = [*conditions, *values.get(name, ())]
    if "truth" in options:
        # Two models' answers would count as twice the cases.
        if question != "compare" and len(given(query, "file")) > 1 and not given(query, "stack"):
            raise InputError("several-files")
        values["files"] = [str(uploads[key]) for key in file_keys(question, query)]
        values["truth_file"] = next((str(uploads[key]) for key in given(query, "truth_file")), None)
    return JOBS[question](**values)


def _value(option: Option, texts: list[str]) -> object:
    if option.choices:
        check_choice(option.name, texts[-1], option.choices)
    if option.name in IN_PERCENT:
        return _percentage(texts[-1], option.name)
    if option.kind == "whole":
        digits = re.sub(r",(?=\d{3}\b)", "", normalize_text(texts[-1]))
        if not re.fullmatch(r"-?[0-9]{1,18}", digits):
            raise InputError("not-whole", text=texts[-1][:40], control=option.name)
        return int(digits)
    return {"flag": True, "texts": texts, "text": texts[-1]}[option.kind]


def _percentage(text: str, control: str) -> str:
    number = normalize_text(text).rstrip("% ").replace(",", ".")
    if not re.fullmatch(r"[0-9]*\.?[0-9]+", number) or float(number) > 100:
        raise InputError("not-a-percentage", text=text[:40], control=control)
    return f"{number}%"


def of_columns(query: Query) -> list[str]:
    """The parameters that are about one file's columns and values."""
    return [name for name in query if name not in _OF_ANY_FILE and not name.startswith("limit.")]


def _conditions(question: str, query: Query) -> list[str]:
    return [
        metric + LIMITS[metric] + _percentage(text, "limits")
        for metric in limits_of(question)
        for text in given(query, f"limit.{metric}")[-1:]
    ]


def command_line(question: str, job: Job) -> str:
    """What gives the same result in a terminal, in the folder of the files."""
    words = ["hantei", question]
    names = (Path(path).name for path in getattr(job, "files", ()))
    words += [f"./{name}" if name.startswith("-") else name for name in names]
    for field in dataclasses.fields(job):
        value, flag = getattr(job, field.name), "--" + field.name.replace("_", "-")
        if field.name == "files" or value == field.default:
            continue
        value = Path(value).name if field.name == "truth_file" else value
        for own in value if isinstance(value, list) else [value]:
            words += [flag] if own is True else [flag, str(own)]
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:/=+-]+", word):
        return word
    return '"' + word.replace('"', '""') + '"' if os.name == "nt" else shlex.quote(word)
