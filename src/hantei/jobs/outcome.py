"""A job's result with the outcome of its requirements, ready to be shown in any format."""

from typing import NamedTuple

from hantei.analyses.conditions import parse_condition
from hantei.jobs.definitions import AnalysisJob
from hantei.jobs.options import Gate
from hantei.language import Interface
from hantei.presentation.view import Analysis, MatrixRows, View
from hantei.results.result import GatedResult


class Outcome(NamedTuple):
    analysis: Analysis
    view: View


def outcome_of(job: AnalysisJob, interface: Interface) -> Outcome:
    require, prove = (job.require or [], job.prove or []) if isinstance(job, Gate) else ([], [])
    for condition in (*require, *prove):  # A slip should not wait for a read.
        parse_condition(condition)
    result, checks = job.analyse(), []
    if isinstance(result, GatedResult):
        checks = result.check(require) + (result.check(prove, prove=True) if prove else [])
    rows: MatrixRows = getattr(job, "rows", None) or "truth"
    view = View(
        job.lang, rows, job.explain, job.full, job.plot, interface=interface, checks=tuple(checks)
    )
    return Outcome(result._analysis, view)
