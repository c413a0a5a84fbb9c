"""Options that travel together, each declared once for all the commands and for the app."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from typer import Argument, Option

from hantei.files.file import DecimalMark
from hantei.inputs.settings import Intervals, Period, TaskName, Terms
from hantei.presentation.view import Language, MatrixRows


def _in(panel: str) -> Callable[..., object]:
    def option(help: str, metavar: str | None = None, *flags: str) -> object:
        return Option(*flags, help=help, metavar=metavar, rich_help_panel=panel, show_default=False)

    return option


#: In the order of `--help`.
PANELS = ("Counts", "Usual", "Goal", "Columns", "Classes", "Reading", "Statistics", "Output")
cell, usual, goal, column, meaning, reading, statistics, showing = map(_in, PANELS)
Names = list[str] | None
Confidence = Annotated[
    str, statistics("The level of intervals and proofs. 0.95 if not given.", "C")
]
Lang = Annotated[Language | None, usual("en or ja. By default, the locale's.", "LANG")]


Metrics = Annotated[Names, statistics("One more metric to list, such as f2. Repeatable.", "NAME")]
RowsHold = Annotated[
    MatrixRows | None, showing("What the rows of the matrix hold: truth or predicted.", "WHAT")
]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Shared:
    positive: Annotated[str | None, usual("The positive class.", "LABEL")] = None
    labels: Annotated[str | None, meaning("Every class, in order.", "A,B,C")] = None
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
        usual(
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Data(Shared):
    files: Annotated[
        list[str],
        Argument(
            help="CSV, Excel, Parquet or other tables, a glob, a folder, or - for stdin.",
            metavar="FILE...",
        ),
    ]
    truth: Annotated[Names, usual("The true labels. Repeat it for multilabel.", "COL")] = None
    pred: Annotated[Names, usual("The predicted labels.", "COL")] = None
    score: Annotated[
        Names, usual("The scores. Repeat it, or write a,b, for a column a class.", "COL")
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
    sheet: Annotated[
        Names, reading('A sheet, by name or number. Repeat it, or give "*", to stack them.', "S")
    ] = None
    encoding: Annotated[str | None, reading("Such as utf-8 or cp932. Found if not given.", "E")] = (
        None
    )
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


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Gate:
    require: Annotated[Names, goal("Exit 1 unless this holds. Repeatable.", '"recall>=0.9"')] = None
    prove: Annotated[
        Names, goal("Exit 1 unless this holds beyond chance. Repeatable.", '"fnr<=0.01"')
    ] = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Judging(Gate, Data):
    """Of models whose thresholds are given."""

    threshold: Annotated[
        Names,
        usual("Scores at or above it are positive. NAME=T is one model's or label's.", "T"),
    ] = None
    by: Annotated[Names, usual("Evaluate each group of this column too. Repeatable.", "COL")] = None
    review_from: Annotated[
        str | None, meaning("Scores from here up to the threshold go to a person.", "T")
    ] = None
    abstain: Annotated[
        Names, meaning('An answer that decides nothing, or "*" for any other. Repeatable.', "VALUE")
    ] = None
    bins: Annotated[
        int, column("Quantiles to cut a numeric --by into: 5, or 0 to keep its values apart.", "N")
    ] = 5
    every: Annotated[
        Period | None,
        column("The period of a --by of dates: hour, day, week, month or year.", "PERIOD"),
    ] = None
    find_slices: Annotated[
        bool, column("Search the other columns for where the model fails.", None, "--find-slices")
    ] = False
    fold: Annotated[str | None, column("The fold in which each row was predicted.", "COL")] = None
    run: Annotated[
        str | None, column("The seed or repeat of each row. Give --id.", "COL", "--run")
    ] = None
