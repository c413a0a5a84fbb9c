"""Options that travel together, each declared once for all the commands."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Option

from hantei.files.file import DecimalMark
from hantei.inputs.settings import Intervals, TaskName, Terms
from hantei.presentation.view import Language


def _in(panel: str) -> Callable[..., object]:
    def option(help: str, metavar: str | None = None, *flags: str) -> object:
        return Option(*flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)

    return option


column, meaning, reading = _in("Columns"), _in("Classes"), _in("Reading")
statistics, showing = _in("Statistics"), _in("Output")
cell, goal = _in("Counts"), _in("Goal")
Names = list[str] | None
Confidence = Annotated[
    str, statistics("The level of intervals and proofs. 0.95 if not given.", "C")
]
Lang = Annotated[Language | None, showing("en or ja. By default, the locale's.", "LANG")]


@dataclass(frozen=True)
class Data:
    truth: Annotated[Names, column("The true labels. Repeat it for multilabel.", "COL")] = None
    pred: Annotated[Names, column("The predicted labels.", "COL")] = None
    score: Annotated[
        Names, column("The scores. Repeat it, or write a,b, for a column a class.", "COL")
    ] = None
    weight: Annotated[str | None, column("Each row's importance.", "COL")] = None
    count: Annotated[str | None, column("How many rows each row stands for.", "COL")] = None
    cluster: Annotated[
        str | None, column("What makes rows depend on each other: patient, lot.", "COL")
    ] = None
    unit: Annotated[
        str | None, column("Judge the rows of each part, or other unit, as one.", "COL")
    ] = None
    id: Annotated[
        str | None, column("Names each row. It joins --truth-file, and the files of models.", "COL")
    ] = None
    truth_file: Annotated[str | None, column("The truth is in this file. Give --id.", "FILE")] = (
        None
    )
    truth_id: Annotated[
        str | None, column("The ID's column there, if its name differs.", "COL")
    ] = None
    truth_sheet: Annotated[str | None, reading("The sheet of --truth-file.", "S")] = None
    negative: Annotated[
        str | None, meaning("The negative class. Every other is a kind of positive.", "LABEL")
    ] = None
    sampled: Annotated[
        bool,
        reading(
            "The truth was checked on a random sample within each prediction.", None, "--sampled"
        ),
    ] = False
    lower_is_positive: Annotated[
        bool, meaning("Low scores mean positive.", None, "--lower-is-positive")
    ] = False
    logits: Annotated[bool, meaning("The scores are logits.", None, "--logits")] = False
    ignore: Annotated[
        Names, meaning("Leave out, and count, rows with this truth. Repeatable.", "VALUE")
    ] = None
    task: Annotated[
        TaskName | None,
        meaning(
            "multiclass or multilabel for one-hot truth; binary for one against the rest.", "TASK"
        ),
    ] = None
    drop_missing: Annotated[
        bool, reading("Leave out, and count, rows with a missing value.", None, "--drop-missing")
    ] = False
    decimal: Annotated[
        DecimalMark | None,
        reading("point or comma, where 1,234 could be either.", "MARK"),
    ] = None
    no_header: Annotated[
        bool, reading("The first row is data. The columns are 1, 2, 3.", None, "--no-header")
    ] = False
    errors: Annotated[str | None, showing("Save the wrong rows as .csv or .xlsx.", "FILE")] = None


@dataclass(frozen=True)
class Shared:
    positive: Annotated[str | None, meaning("The positive class.", "LABEL")] = None
    labels: Annotated[str | None, meaning("Every class, in order.", "A,B,C")] = None
    sheet: Annotated[
        Names, reading('A sheet, by name or number. Repeat it, or give "*", to stack them.', "S")
    ] = None
    encoding: Annotated[str | None, reading("Such as utf-8 or cp932. Found if not given.", "E")] = (
        None
    )
    prevalence: Annotated[str | None, statistics("The share of positives in real use.", "P")] = None
    confidence: Confidence = "0.95"
    intervals: Annotated[
        Intervals,
        statistics(
            "safe, the default, holds on small samples. Or classic, bootstrap or none.", "KIND"
        ),
    ] = "safe"
    seed: Annotated[int, statistics("For intervals that come from draws.", "N")] = 0
    format: Annotated[
        Literal["text", "json", "markdown"] | None, showing("Print text, json or markdown.", "FORM")
    ] = None
    output: Annotated[
        Names,
        showing(
            "Save as .html, .xlsx, .docx, .tex, .md, .json, .txt, .png, .svg or .pdf. Repeatable.",
            "FILE",
            "--output",
            "-o",
        ),
    ] = None
    plot: Annotated[
        str | None, showing("The figure for an image file, such as roc or confusion.", "NAME")
    ] = None
    lang: Lang = None
    terms: Annotated[
        Terms | None,
        showing("The report's words: ml, inspection or clinical. They follow the labels.", "WORDS"),
    ] = None
    full: Annotated[bool, showing("Show every metric, class and slice.", None, "--full")] = False
    explain: Annotated[
        bool, showing("Add each formula with your numbers in it.", None, "--explain")
    ] = False


def spread(command: Callable[..., None]) -> Callable[..., None]:
    """Offer the fields of each dataclass that `command` takes as options of their own."""
    own_parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation
        for name, p in own_parameters.items()
        if dataclasses.is_dataclass(p.annotation)
    }

    @functools.wraps(command)
    def gathered(**values: object) -> None:
        for name, group in groups.items():
            values[name] = group(
                **{field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            )
        command(**values)

    parameters = [p for name, p in own_parameters.items() if name not in groups]
    parameters += [
        p for group in groups.values() for p in inspect.signature(group).parameters.values()
    ]
    keywords = [p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in parameters]
    vars(gathered)["__signature__"] = inspect.Signature(keywords)
    gathered.__annotations__ = {p.name: p.annotation for p in parameters}
    return gathered
