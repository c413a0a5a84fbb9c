"""Run one analysis, and deliver its result as the options ask."""

from collections.abc import Callable
from dataclasses import replace

from hantei.analyses.conditions import parse_condition
from hantei.cli.console import NotMet, loading_ahead, progress_bar, reporting_errors, show, tell
from hantei.cli.options import Names, Shared
from hantei.language import Message
from hantei.presentation import output
from hantei.presentation.view import Language, MatrixRows, View
from hantei.progress import listening
from hantei.results.comparison import Comparison
from hantei.results.evaluation import Evaluation
from hantei.results.plan import Plan
from hantei.results.thresholds import Thresholds

_PRINTED_FORMATS = {"text": output.as_text, "json": output.as_json, "markdown": output.as_markdown}


def run(
    analyse: Callable[[], Evaluation | Comparison | Thresholds],
    shared: Shared,
    *,
    errors: str | None = None,
    rows: MatrixRows | None = None,
    require: Names = None,
    prove: Names = None,
) -> None:
    view = View(
        shared.lang, rows or "truth", shared.explain, shared.full, shared.plot, command_line=True
    )
    translate, form = view.translator, shared.format or "text"
    with reporting_errors(translate):
        for condition in (*(require or ()), *(prove or ())):  # A slip should not wait for a read.
            parse_condition(condition)
        with progress_bar(translate) as bar, listening(loading_ahead(bar)):
            result = analyse()
            analysis = result._analysis
            if not isinstance(result, Thresholds):
                checks = result.check(require or ())
                checks += result.check(prove, prove=True) if prove else []
                view = replace(view, checks=tuple(checks))
            text = _PRINTED_FORMATS[form](analysis, view)
            notices = output.save_mistakes(analysis, errors, translate) if errors else []
            saved: list[str] = []
            for path in shared.output or ():
                saved += [path, *map(str, output.save(analysis, path, view))]
        show(text, for_program=form != "text")
        for path in filter(None, [*saved, errors]):
            tell(Message("command.saved", file=path), translate)
        for notice in notices:
            tell(notice, translate)
    if not all(view.checks):
        raise NotMet


def run_plan(analyse: Callable[[], Plan], lang: Language | None, *, as_json: bool) -> None:
    translate = View(lang, command_line=True).translator
    with reporting_errors(translate):
        plan = analyse()._plan
        text = output.plan_as_json(plan) if as_json else output.plan_as_text(plan, translate)
        show(text, for_program=as_json)
