"""The document of any analysis."""

from pathlib import Path

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.presentation.compose.comparison import comparison_sections
from hantei.presentation.compose.evaluation import evaluation_sections
from hantei.presentation.compose.methods import for_paper
from hantei.presentation.compose.thresholds import threshold_sections
from hantei.presentation.document import Bullets, Document, Paragraph, Section
from hantei.presentation.requirements import check_sentences
from hantei.presentation.view import Analysis, View

_MOST_FILES_IN_TITLE = 2


def compose(analysis: Analysis, view: View) -> Document:
    view = view.of(analysis)
    translate = view.translator
    if isinstance(analysis, ModelAnalysis):
        kind = "report"
        sections, slider = evaluation_sections(analysis, view)
    elif isinstance(analysis, ComparisonAnalysis):
        kind = "comparison"
        sections, slider = comparison_sections(analysis, view), None
    else:
        kind = "threshold-report"
        sections, slider = threshold_sections(analysis, view)
    if view.checks:
        sections.insert(1, _requirements(view))
    if view.medium == "paper":
        sections = for_paper(sections, analysis, view)
    files = [Path(name).name for name in analysis.source.files[:_MOST_FILES_IN_TITLE]]
    return Document(" · ".join([translate(f"page.{kind}"), *files]), sections, translate, slider)


def _requirements(view: View) -> Section:
    translate = view.translator
    asked = {(check.condition, check.model) for check in view.checks}
    failed = len({(check.condition, check.model) for check in view.checks if not check.passed})
    key = "check.passed"
    if failed:
        key = "check.failed" if len(asked) > 1 else "check.failed-alone"
    heading = Paragraph(
        translate(key, failed=failed, checks=len(asked)), "failed" if failed else "passed"
    )
    outcomes = Bullets(list(check_sentences(view.checks, translate)))
    return Section("requirements", [[heading, outcomes]])
