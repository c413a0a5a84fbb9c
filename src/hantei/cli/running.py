"""Run one job, and deliver its result as the options ask."""

from hantei.cli.console import NotMet, loading_ahead, progress_bar, reporting_errors, show, tell
from hantei.files.locate.paths import locate
from hantei.jobs.definitions import AnalysisJob, Job, PlanJob
from hantei.jobs.options import Data
from hantei.jobs.outcome import outcome_of
from hantei.jobs.values import input_files, truth_file
from hantei.language import Message, Translator
from hantei.presentation import output
from hantei.presentation.view import View
from hantei.presentation.writing import SHEET_SUFFIXES, check_target
from hantei.progress import listening

_PRINTED_FORMATS = {"text": output.as_text, "json": output.as_json, "markdown": output.as_markdown}


def run(job: Job) -> None:
    translate = View(job.lang, interface="command").translator
    with reporting_errors(translate):
        if isinstance(job, PlanJob):
            plan, as_json = job.analyse()._plan, job.format == "json"
            text = output.plan_as_json(plan) if as_json else output.plan_as_text(plan, translate)
            show(text, for_program=as_json)
        elif not _run_analysis(job, translate):
            raise NotMet


def _run_analysis(job: AnalysisJob, translate: Translator) -> bool:
    """Returns whether every requirement is met."""
    errors, form = (job.errors if isinstance(job, Data) else None), job.format or "text"
    if isinstance(job, Data) and (job.output or errors):
        _check_targets(job)
    saved: list[str] = []
    with progress_bar(translate) as bar, listening(loading_ahead(bar)):
        analysis, view = outcome_of(job, "command")
        text = _PRINTED_FORMATS[form](analysis, view)
        notices = output.save_mistakes(analysis, errors, translate) if errors else []
        for path in job.output or ():
            saved += [path, *map(str, output.save(analysis, path, view))]
    show(text, for_program=form != "text")
    for path in filter(None, [*saved, errors]):
        tell(Message("command.saved", file=path), translate)
    for notice in notices:
        tell(notice, translate)
    return all(view.checks)


def _check_targets(job: Data) -> None:
    """Before any work: no output may replace an input."""
    inputs = [*input_files(job), *filter(None, [truth_file(job)])]
    names = [content.name for file in inputs for content in locate([file])]
    for path in job.output or ():
        check_target(path, output.SUFFIXES, names)
    if job.errors:
        check_target(job.errors, SHEET_SUFFIXES, names)
