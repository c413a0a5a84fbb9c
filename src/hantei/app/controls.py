"""The controls of a question's form, filled in with how the files were read."""

import contextlib
import functools
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from hantei.app.query import IN_PERCENT, Option, Query, given, limits_of, options_of
from hantei.errors import HanteiError
from hantei.files.file import File
from hantei.files.preview import Preview, preview
from hantei.jobs.definitions import Job
from hantei.jobs.options import Data
from hantei.jobs.values import input_files, truth_file
from hantei.language import AllBut, Translator
from hantei.presentation.view import Analysis, models_of

_COLUMNS = (
    "truth",
    "pred",
    "score",
    "by",
    "cluster",
    "id",
    "unit",
    "weight",
    "count",
    "fold",
    "run",
)
_CLASSES = ("positive", "negative", "abstain", "ignore")
#: The fields of errors that hold labels.
_LABEL_FIELDS = ("good", "labels", "kinds", "value", "positive", "negative", "owner")
_MOST_CHOICES = 1000
_READING = ("truth", "pred", "score", "positive", "negative")
_GROUPING = ("by", "cluster", "id", "truth_file")
#: For each question, the controls that are in sight, under their headings. The rest is folded away.
GROUPS: dict[str, dict[str, tuple[str, ...]]] = {
    "report": {
        "columns": (*_READING, "threshold", "lower_is_positive"),
        "groups": _GROUPING,
        "criteria": ("limits",),
    },
    "threshold": {
        "goal": ("limits", "review", "cost_fn", "cost_fp", "table"),
        "columns": ("truth", "score", "positive", "negative", "lower_is_positive"),
        "groups": _GROUPING[1:],
    },
    "compare": {
        "models": ("score", "pred", "new_file"),
        "columns": ("truth", "positive", "negative", "threshold", "lower_is_positive"),
        "groups": _GROUPING,
        "criteria": ("limits",),
    },
    "counts": {"cells": ("cells",), "criteria": ("limits",)},
    "plan": {"proof": ("limits", "expect", "prevalence")},
}
#: These options share one control.
_CELLS = ("tp", "fp", "fn", "tn")
#: Controls that stand for several options, or that a message calls by another name.
_PART_OF = {
    "keep": "limits",
    "require": "limits",
    "prove": "limits",
    **dict.fromkeys(_CELLS, "cells"),
}


class Control(NamedTuple):
    name: str
    parameter: str
    #: The last three have templates of their own.
    kind: Literal["check", "select", "text", "file", "limits", "cells"]
    #: One for each box. A repeatable option has a blank one for the next.
    values: list[str]
    #: Each choice's text by its value.
    choices: Mapping[str, str] = {}
    #: What stands in an empty box.
    blank: str = ""

    @property
    def is_percent(self) -> bool:
        return self.name in IN_PERCENT


class Reading(NamedTuple):
    """What is known of the files, which may be little if they could not be read."""

    table: Preview
    truth_table: Preview
    roles: Mapping[str, list[str]]
    labels: list[str]


_NO_TABLE = Preview([], {}, [])


@functools.lru_cache(8)
def preview_of(file: File | None) -> Preview:
    try:
        return preview(file) if file else _NO_TABLE
    except HanteiError as error:
        return _NO_TABLE._replace(sheets=list(map(str, error.fields.get("sheets", ()))))


def reading_of(job: Job | None, analysis: Analysis | None, error: HanteiError | None) -> Reading:
    table = truth_table = _NO_TABLE
    if isinstance(job, Data):
        with contextlib.suppress(HanteiError):
            table, truth_table = preview_of(input_files(job)[0]), preview_of(truth_file(job))
    roles: dict[str, list[str]] = {}
    labels: list[object] = []
    if analysis is not None:
        model, *_ = models_of(analysis).values()
        task, roles = model.task, dict(model.source.roles)
        labels = [*task.labels, *task.synonyms, *(answer for answer, _ in model.source.undecided)]
        if task.has_positive and not isinstance(task.positive, AllBut):
            roles["positive"] = [str(task.positive)]
        if task.threshold is not None:
            roles["threshold"] = [str(task.threshold)]
    elif error is not None:
        for value in (error.fields.get(name) for name in _LABEL_FIELDS):
            labels += value if isinstance(value, list | tuple) else [value]
        if error.code == "which-truth-sheet":
            truth_table = truth_table._replace(sheets=list(error.fields["sheets"]))
    texts = (
        str(label)
        for label in labels
        if isinstance(label, str | int | float) and not isinstance(label, AllBut)
    )
    return Reading(
        table, truth_table, roles, list(filter(str.strip, dict.fromkeys(texts)))[:_MOST_CHOICES]
    )


def controls_of(
    question: str, query: Query, reading: Reading, translate: Translator
) -> dict[str, Control]:
    options = options_of(question)
    controls = {
        name: _control(option, given(query, option.parameter), reading, translate)
        for name, option in options.items()
        if name not in _CELLS
    }
    for name in ("score", "pred") if question == "compare" else ():
        if controls[name].values == [""]:  # It takes two models.
            controls[name] = controls[name]._replace(values=["", ""])
    if models := given(query, "compare.score") if question == "compare" else []:
        lower = controls["lower_for"]
        choices = {name: name for name in (*models, *filter(None, lower.values))}
        controls["lower_for"] = lower._replace(
            kind="select", choices=choices, blank=translate("app.none")
        )
    special: dict[str, Literal["file", "limits", "cells"]] = {
        "truth_file": "file",
        "new_file": "file",
        "limits": "limits",
        "cells": "cells",
    }
    shown = {name for names in GROUPS[question].values() for name in names}
    return controls | {
        name: Control(name, name, kind, given(query, name))
        for name, kind in special.items()
        if name in shown
    }


def _control(option: Option, values: list[str], reading: Reading, translate: Translator) -> Control:
    name, parameter = option.name, option.parameter
    if option.kind == "flag":
        return Control(name, parameter, "check", values)
    choices = _choices(option, reading, translate)
    found = reading.roles.get(name, ()) if not values else ()
    if found:
        blank = translate("app.found", names=found)
    elif choices is None:
        blank = translate.entries.get(f"example.{name}", str(option.default or ""))
    else:
        is_guessed = name in ("truth", "pred", "score", "positive") and "truth" not in reading.roles
        blank = translate(
            "app.automatic" if is_guessed or option.choices or "sheet" in name else "app.none"
        )
    boxes = [*values, ""] if option.kind == "texts" else values[-1:] or [""]
    if choices is None:
        return Control(name, parameter, "text", boxes, blank=blank)
    return Control(
        name, parameter, "select", boxes, {value: value for value in values} | choices, blank
    )


def _choices(option: Option, reading: Reading, translate: Translator) -> dict[str, str] | None:
    """None for a box to type in."""
    name, table, truth_table = option.name, reading.table, reading.truth_table

    def plain(texts: Iterable[str]) -> dict[str, str] | None:
        return {text: text for text in list(texts)[:_MOST_CHOICES]} or None

    if option.choices:
        return {choice: translate(f"choice.{name}.{choice}") for choice in option.choices}
    if name in _COLUMNS:
        return plain(
            [*truth_table.names, *table.names]
            if name == "truth"
            else [*table.names, *truth_table.names]
        )
    if name == "truth_id":
        return plain(truth_table.names)
    if name == "truth_sheet":
        return plain(truth_table.sheets)
    is_enough = len(reading.labels) > (name in ("positive", "negative"))
    if name in _CLASSES and is_enough and (labels := plain(reading.labels)):
        return labels | ({"*": translate("choice.abstain.*")} if name == "abstain" else {})
    if name == "sheet" and (sheets := plain(table.sheets)):
        return sheets | {"*": translate("choice.sheet.*")}
    return None


def answering(
    error: HanteiError, named: Iterable[str], controls: Mapping[str, Control]
) -> list[str]:
    """The controls that an error's message names, or else those that it is about."""
    about = [error.fields.get("control") or error.fields.get("option") or error.code]
    about += ["limits"] if "condition" in error.fields else ["cells"]
    quoted = [value for value in error.fields.values() if isinstance(value, str) and value]
    about += [name for name, own in controls.items() if any(text in own.values for text in quoted)]
    wanted = [*named] or about
    wanted += ["new_file"] if error.code == "models" else []
    return [
        own for own in dict.fromkeys(_PART_OF.get(name, name) for name in wanted) if own in controls
    ]


def unseen(question: str, query: Query) -> list[tuple[str, str]]:
    """The files, and what was set for other questions, go along with the form."""
    options = options_of(question)
    own = {option.parameter for option in options.values()}
    own |= {f"limit.{metric}" for metric in limits_of(question)}
    own |= {"token", "proof"} if "prove" in options else {"token"}
    return [(name, value) for name, value in query.items(multi=True) if name not in own]
