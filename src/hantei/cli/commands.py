"""The commands: one for each job, and the app."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

import hantei
from hantei.cli.console import reporting_errors, show, tell
from hantei.cli.parsing import Command, Group
from hantei.cli.running import run
from hantei.jobs.definitions import JOBS, Job
from hantei.jobs.options import PANELS
from hantei.language import Message
from hantei.presentation.view import Language, View

_EXAMPLES = {
    "report": (
        "report predictions.csv",
        "report log.xlsx --truth visual --score anomaly --by line -o report.html",
        'report part-*.parquet --require "recall.low>=0.9" --errors wrong.xlsx',
    ),
    "counts": (
        "counts --tp 60 --fp 10 --fn 10 --tn 20",
        'counts --matrix "50,3;4,43" --labels cat,dog --rows truth',
    ),
    "threshold": (
        "threshold scores.csv",
        'threshold scores.csv --keep "recall>=0.95"',
        'threshold scores.csv --review --keep "fnr<=0.02" --keep "fpr<=0.01"',
        "threshold scores.csv --cost-fn 50 --cost-fp 1 --prevalence 0.002",
    ),
    "compare": (
        "compare both.csv --score old --score new",
        'compare old.csv new.csv --id id --prove "diff.roc_auc>=-0.01" --format markdown',
        "compare both.csv --score old_cat,old_dog,old_fox --score new_cat,new_dog,new_fox",
    ),
    "plan": (
        'plan --keep "fnr<=0.01" --expect 0.002 --prevalence 0.02',
        "plan --metric roc_auc --expect 0.85 --width 0.1 --prevalence 0.2",
    ),
}

app = typer.Typer(
    cls=Group,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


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


def _command(job: type[Job]) -> Callable[..., None]:
    """A function whose parameters are the job's options, with the usual ones first."""

    def command(**values: Any) -> None:
        run(job(**values))

    def panel(parameter: inspect.Parameter) -> int:
        (declared,) = parameter.annotation.__metadata__
        return PANELS.index(declared.rich_help_panel or PANELS[0])

    parameters = sorted(inspect.signature(job).parameters.values(), key=panel)
    vars(command)["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__doc__ = job.__doc__
    return command


for _name, _job in JOBS.items():
    _epilog = "\n\n".join(["Examples:", *(f"hantei {line}" for line in _EXAMPLES[_name])])
    app.command(_name, cls=Command, epilog=_epilog)(_command(_job))


@app.command("app", cls=Command)
def _app(
    port: Annotated[
        int,
        typer.Option(
            help="By default, a free one.", metavar="N", min=0, max=65535, show_default=False
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    lang: Annotated[
        Language | None, typer.Option(help="en or ja. By default, the browser's.", metavar="LANG")
    ] = None,
) -> None:
    """Do all this in a browser, with no options to type. Nothing leaves this computer."""
    from hantei.app.server import serving

    translate = View(lang, interface="command").translator
    with reporting_errors(translate), serving(port, lang) as server:
        show(server.url + "\n")
        tell(Message("command.serving"), translate)
        server.run(opens_browser=not no_browser)
