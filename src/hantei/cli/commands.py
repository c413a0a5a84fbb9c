"""The commands. Each turns its options into one call of the library."""

from typing import Annotated, Literal

import typer

import hantei
from hantei.cli.console import reporting_errors, show
from hantei.cli.matrix import typed_matrix
from hantei.cli.options import (
    Confidence,
    Data,
    Lang,
    Names,
    Shared,
    cell,
    column,
    goal,
    meaning,
    showing,
    spread,
    statistics,
)
from hantei.cli.parsing import Command, Group
from hantei.cli.running import run, run_plan
from hantei.cli.values import (
    Arguments,
    cost,
    data_arguments,
    label_list,
    models_by_name,
    number,
    shared_arguments,
    thresholds,
)
from hantei.inputs.settings import Period
from hantei.loading import count_origins
from hantei.presentation.view import MatrixRows, View

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Files = Annotated[
    list[str],
    typer.Argument(
        help="CSV, Excel, Parquet, Arrow or JSON files, a glob, a folder, or - for standard input.",
        metavar="FILE...",
    ),
]
RowsHold = Annotated[
    MatrixRows | None,
    showing("What the rows of the matrix hold: truth or predicted.", "WHAT"),
]
Metrics = Annotated[Names, statistics("One more metric to list, such as f2. Repeatable.", "NAME")]
Threshold = Annotated[
    Names,
    meaning("Scores at or above it are positive. NAME=T is one model's or label's.", "T"),
]
Fold = Annotated[str | None, column("The fold in which each row was predicted.", "COL")]
Run = Annotated[str | None, column("The seed or repeat of each row. Give --id.", "COL", "--run")]
FindSlices = Annotated[
    bool, column("Search the other columns for where the model fails.", None, "--find-slices")
]
ReviewFrom = Annotated[
    str | None, meaning("Scores from here up to the threshold go to a person.", "T")
]
Every = Annotated[
    Period | None,
    column("The period of a --by of dates: hour, day, week, month or year.", "PERIOD"),
]
Abstain = Annotated[
    Names, meaning('An answer that decides nothing, or "*" for any other. Repeatable.', "VALUE")
]
By = Annotated[Names, column("Evaluate each group of this column too. Repeatable.", "COL")]
Bins = Annotated[
    int, column("Quantiles to cut a numeric --by into: 5, or 0 to keep its values apart.", "N")
]
Require = Annotated[Names, goal("Exit 1 unless this holds. Repeatable.", '"recall>=0.9"')]
Prove = Annotated[Names, goal("Exit 1 unless this holds beyond chance. Repeatable.", '"fnr<=0.01"')]


def _version(asked: bool) -> None:
    if asked:
        with reporting_errors(View().translator):
            show(f"hantei {hantei.__version__}\n")
        raise typer.Exit


@app.callback()
def _hantei(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """How good is a classifier, how sure can you be, and where should its threshold go?"""


def _examples(*lines: str) -> str:
    return "\n\n".join(["Examples:", *(f"hantei {line}" for line in lines)])


@app.command(
    cls=Command,
    epilog=_examples(
        "report predictions.csv",
        "report log.xlsx --truth visual --score anomaly --by line -o report.html",
        'report part-*.parquet --require "recall.low>=0.9" --errors wrong.xlsx',
    ),
)
@spread
def report(
    files: Files,
    data: Data,
    shared: Shared,
    threshold: Threshold = None,
    review_from: ReviewFrom = None,
    abstain: Abstain = None,
    by: By = None,
    bins: Bins = 5,
    every: Every = None,
    find_slices: FindSlices = False,
    fold: Fold = None,
    run_column: Run = None,
    metric: Metrics = None,
    rows: RowsHold = None,
    require: Require = None,
    prove: Prove = None,
    calibration: Annotated[
        bool, statistics("Can the probabilities be trusted?", None, "--calibration")
    ] = False,
) -> None:
    """Evaluate the predictions in a file."""

    def analyse() -> hantei.Evaluation:
        return hantei.evaluate(
            y_pred=data.pred,
            y_score=data.score,
            threshold=thresholds(threshold),
            fold=fold,
            run=run_column,
            find_slices=find_slices,
            review_from=number(review_from, "review_from"),
            abstain=abstain,
            every=every,
            by=by,
            bins=bins,
            metrics=metric or (),
            calibration=calibration,
            **shared_arguments(shared),
            **data_arguments(files, data, shared),
        )

    run(analyse, shared, errors=data.errors, rows=rows, require=require, prove=prove)


@app.command(
    cls=Command,
    epilog=_examples(
        "counts --tp 60 --fp 10 --fn 10 --tn 20",
        'counts --matrix "50,3;4,43" --labels cat,dog --rows truth',
    ),
)
@spread
def counts(
    shared: Shared,
    tp: Annotated[int | None, cell("Positives that were found.", "N")] = None,
    fp: Annotated[int | None, cell("Negatives that were called positive.", "N")] = None,
    fn: Annotated[int | None, cell("Positives that were missed.", "N")] = None,
    tn: Annotated[int | None, cell("Negatives that were passed.", "N")] = None,
    matrix: Annotated[str | None, cell("A whole matrix. It needs --rows.", '"50,3;4,43"')] = None,
    metric: Metrics = None,
    rows: RowsHold = None,
    require: Require = None,
    prove: Prove = None,
) -> None:
    """Evaluate a confusion matrix that you already have."""

    def analyse() -> hantei.Evaluation:
        labels = label_list(shared.labels)
        translate = View(shared.lang).translator
        confusion = typed_matrix(matrix, rows, [tn, fp, fn, tp], labels, shared.positive, translate)
        arguments = shared_arguments(shared)
        del arguments["labels"]  # The matrix has them, in its own order.
        return hantei.evaluate(confusion, metrics=metric or (), **arguments)

    run(analyse, shared, rows=rows, require=require, prove=prove)


@app.command(
    cls=Command,
    epilog=_examples(
        "threshold scores.csv",
        'threshold scores.csv --keep "recall>=0.95"',
        'threshold scores.csv --review --keep "fnr<=0.02" --keep "fpr<=0.01"',
        "threshold scores.csv --cost-fn 50 --cost-fp 1 --prevalence 0.002",
    ),
)
@spread
def threshold(
    files: Files,
    data: Data,
    shared: Shared,
    keep: Annotated[Names, goal("What must hold on new rows.", '"recall>=0.95"')] = None,
    maximize: Annotated[
        str | None, goal("The metric to make as good as possible.", "METRIC")
    ] = None,
    cost_fn: Annotated[str | None, goal("The cost of a miss: a number, or a column.", "X")] = None,
    cost_fp: Annotated[str | None, goal("The same for a false alarm.", "Y")] = None,
    budget: Annotated[str | None, goal("Flag at most so many rows, or such as 1%.", "N")] = None,
    review: Annotated[
        bool, goal("Two thresholds, between which rows go to a person.", None, "--review")
    ] = False,
    in_sample: Annotated[
        bool, goal("Meet --keep on these rows only, with no promise.", None, "--in-sample")
    ] = False,
    table: Annotated[
        bool, showing("Add a table of cut-offs with their intervals.", None, "--table")
    ] = False,
    cutoff: Annotated[
        Names, showing("A cut-off of your own for that table. Repeatable.", "T")
    ] = None,
    rows: RowsHold = None,
) -> None:
    """Choose a threshold by what matters, with a promise that holds on new rows."""

    def analyse() -> hantei.Thresholds:
        return hantei.choose_threshold(
            y_pred=data.pred,
            y_score=data.score,
            keep=keep,
            maximize=maximize,
            cost_fn=cost(cost_fn),
            cost_fp=cost(cost_fp),
            budget=number(budget, "budget"),
            in_sample=in_sample,
            review=review,
            table=[number(text, "cutoff") or 0 for text in cutoff] if cutoff else table,
            **shared_arguments(shared),
            **data_arguments(files, data, shared),
        )

    run(analyse, shared, errors=data.errors, rows=rows)


@app.command(
    cls=Command,
    epilog=_examples(
        "compare both.csv --score old --score new",
        'compare old.csv new.csv --id id --prove "diff.roc_auc>=-0.01" --format markdown',
        "compare both.csv --score old_cat,old_dog,old_fox --score new_cat,new_dog,new_fox",
    ),
)
@spread
def compare(
    files: Files,
    data: Data,
    shared: Shared,
    metric: Annotated[
        str | None, statistics("The metric that the verdict follows.", "NAME")
    ] = None,
    unpaired: Annotated[
        bool, statistics("The files hold different rows, such as two cohorts.", None, "--unpaired")
    ] = False,
    lower_for: Annotated[Names, meaning("Low scores mean positive for this model.", "NAME")] = None,
    threshold: Threshold = None,
    review_from: ReviewFrom = None,
    abstain: Abstain = None,
    by: By = None,
    bins: Bins = 5,
    every: Every = None,
    find_slices: FindSlices = False,
    fold: Fold = None,
    run_column: Run = None,
    require: Require = None,
    prove: Prove = None,
) -> None:
    """Is a new model really better? The first is the baseline."""

    def analyse() -> hantei.Comparison:
        are_files_models = unpaired or (data.id is not None and count_origins(files) > 1)
        arguments = data_arguments(files, data, shared)
        if lower_for and not data.lower_is_positive:
            arguments["lower_is_positive"] = dict.fromkeys(lower_for, True)
        preds, scores = (data.pred, data.score) if are_files_models else models_by_name(data)
        return hantei.compare(
            y_pred=preds,
            y_score=scores,
            metric=metric,
            paired=not unpaired,
            threshold=thresholds(threshold),
            fold=fold,
            run=run_column,
            find_slices=find_slices,
            review_from=number(review_from, "review_from"),
            abstain=abstain,
            every=every,
            by=by,
            bins=bins,
            **shared_arguments(shared),
            **arguments,
        )

    run(analyse, shared, errors=data.errors, require=require, prove=prove)


@app.command(
    cls=Command,
    epilog=_examples(
        'plan --keep "fnr<=0.01" --expect 0.002 --prevalence 0.02',
        "plan --metric roc_auc --expect 0.85 --width 0.1 --prevalence 0.2",
    ),
)
def plan(
    keep: Annotated[str | None, goal("The rate that is to be proven.", '"recall>=0.95"')] = None,
    expect: Annotated[str | None, goal("The figure that the model is likely to have.", "X")] = None,
    power: Annotated[str, goal("The chance of passing that is wanted: 0.8.", "P")] = "0.8",
    metric: Annotated[str | None, goal("A rate or AUC, for an interval.", "NAME")] = None,
    width: Annotated[str | None, goal("That interval's width, end to end.", "W")] = None,
    prevalence: Annotated[str | None, statistics("The share of positives.", "P")] = None,
    confidence: Confidence = "0.95",
    format: Annotated[Literal["text", "json"], showing("Print text or json.", "FORM")] = "text",
    lang: Lang = None,
) -> None:
    """How many rows to collect, to prove a rate or to get a narrow enough interval."""
    numbers = {
        "expect": expect,
        "power": power,
        "width": width,
        "prevalence": prevalence,
        "confidence": confidence,
    }

    def analyse() -> hantei.Plan:
        arguments: Arguments = {name: number(text, name) for name, text in numbers.items()}
        return hantei.plan(keep=keep, metric=metric, **arguments)

    run_plan(analyse, lang, as_json=format == "json")
