"""The commands. Each turns its options into one call of the library."""

import csv
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

import typer

import hantei
from hantei.analyses.result import View
from hantei.api import run_evaluation
from hantei.cli.console import progress_bar, reporting_errors, show, tell
from hantei.cli.options import Data, Names, Shared, meaning, showing, spread, statistics
from hantei.counts.confusion import Confusion
from hantei.errors import InputError
from hantei.files.file import File, expand
from hantei.inputs.columns import Request, lone
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import known_pair, tidy
from hantei.language import Phrase
from hantei.presentation.output import FORMATS, render, save
from hantei.presentation.writing import check_target

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Files = Annotated[
    list[str],
    typer.Argument(
        help="CSV, Excel, Parquet, Arrow or JSON files, a glob, or - for standard input.",
        metavar="FILE...",
    ),
]
Rows = Annotated[Literal["truth", "predicted"] | None, showing("What the rows of the matrix hold.")]
Metrics = Annotated[Names, statistics("One more metric to list, such as f2. Repeatable.", "NAME")]
Threshold = Annotated[
    str | None, meaning("Scores at or above it are positive. 0.5 for probabilities.", "T")
]
Cell = Annotated[int | None, typer.Option(metavar="N", show_default=False)]


def _version(asked: bool) -> None:
    if asked:
        show(f"hantei {hantei.__version__}\n")
        raise typer.Exit


@app.callback()
def _hantei(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """How good is a classifier, how sure can you be, and where should its threshold go?"""


def _label_list(text: str | None) -> tuple[str, ...] | None:
    return (
        None
        if text is None
        else tuple(map(tidy, next(csv.reader([tidy(text)], skipinitialspace=True), [])))
    )


def _number(text: str | None) -> float | None:
    """A threshold. A whole one stays whole, since it may be beyond what a float holds."""
    try:
        return (
            None
            if text is None
            else int(text)
            if re.fullmatch(r"-?\d{1,20}", text)
            else float(text)
        )
    except ValueError:
        raise InputError("threshold", value=text) from None


def _settings(shared: Shared, data: Data, **others: Any) -> Settings:
    return Settings(
        pos_label=shared.positive, labels=_label_list(shared.labels),
        lower_is_positive=data.lower_is_positive, task=data.task, prevalence=shared.prevalence,
        confidence=shared.confidence, intervals=shared.intervals, seed=shared.seed,
        missing="drop" if data.drop_missing else "error", **others,
    )  # fmt: skip


def _request(data: Data, by: Names = None) -> Request:
    return Request(
        data.truth, lone(data.pred), lone(data.score), data.weight, data.count, data.cluster, by
    )


def _files(paths: list[str], shared: Shared, data: Data) -> list[File]:
    """The input files, once it is sure that no output would replace one."""
    files = expand([File(path, shared.sheet, shared.encoding, data.decimal) for path in paths])
    for path in shared.output or ():
        check_target(path, FORMATS, [file.name for file in files])
    return files


def _run(shared: Shared, analyse: Callable[[Any], Any], rows: Rows = None) -> None:
    view = View(shared.lang, rows or "truth", shared.explain, shared.full, command_line=True)
    with reporting_errors(view.voice):
        with progress_bar(view.voice) as progress:
            result = analyse(progress)
        form = shared.format or "text"
        text = render(result, form, view)
        for path in shared.output or ():
            save(result, path, view)
        show(text, for_program=form != "text")
        for path in shared.output or ():
            tell(Phrase("command.saved", file=path), view.voice)


@app.command(epilog="Example: hantei report predictions.csv --truth label --score probability")
@spread
def report(
    files: Files,
    data: Data,
    shared: Shared,
    threshold: Threshold = None,
    metric: Metrics = None,
    rows: Rows = None,
) -> None:
    """Evaluate the predictions in a file."""

    def analyse(progress: Any) -> Any:
        settings = _settings(shared, data, threshold=_number(threshold), metrics=metric or ())
        return run_evaluation(_request(data), _files(files, shared, data), settings, progress)

    _run(shared, analyse, rows)


@app.command(epilog="Example: hantei counts --tp 60 --fp 10 --fn 10 --tn 20")
@spread
def counts(
    shared: Shared,
    tp: Cell = None, fp: Cell = None, fn: Cell = None, tn: Cell = None,
    matrix: Annotated[str | None, typer.Option(metavar='"50,3;4,43"', help="A whole matrix. Needs --rows.")] = None,
    metric: Metrics = None, rows: Rows = None,
) -> None:  # fmt: skip
    """Evaluate a confusion matrix that you already have."""

    def analyse(_: Any) -> Any:
        settings = _settings(shared, Data(), metrics=metric or ())
        confusion = _matrix(matrix, rows, [tn, fp, fn, tp], settings)
        return run_evaluation(Request(confusion), None, replace(settings, labels=None))

    _run(shared, analyse, rows)


def _matrix(text: str | None, rows: Rows, cells: list[Any], settings: Settings) -> Confusion:
    if text is None and None not in cells:
        positive = settings.pos_label
        labels = settings.labels or (("other", positive) if positive else ("negative", "positive"))
        if pair := known_pair(labels):
            positive = positive or pair.positive
        ordered = sorted(labels, key=lambda label: label == positive)
        return Confusion(ordered, [cells[:2], cells[2:]], positive or ordered[-1])
    if text is None or cells != [None] * 4:
        raise InputError("counts-usage")
    if rows is None:
        raise InputError("matrix-needs-rows")
    lines = [re.split(r"\s*,\s*|\s+", line.strip()) for line in tidy(text).strip("; ").split(";")]
    if (
        not all(re.fullmatch(r"\d{1,15}", c) for line in lines for c in line)
        or len(set(map(len, lines))) > 1
    ):
        raise InputError("matrix-text", value=text)
    counts = [
        list(map(int, line)) for line in (lines if rows == "truth" else zip(*lines, strict=True))
    ]
    # Which row is the positive class differs between textbooks too, so none is assumed.
    return Confusion(settings.labels or [f"class {n}" for n in range(1, len(counts) + 1)], counts)
