"""The report of a comparison."""

import math

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.findings import OF_DATA
from hantei.formulas.metric import Metric
from hantei.language import Translator
from hantei.presentation.compose import opening
from hantei.presentation.compose.explanation import explanation_section
from hantei.presentation.compose.illustrations import figure_section, figure_sections
from hantei.presentation.compose.matrix import matrix_sections, undecided_sections
from hantei.presentation.compose.opening import checked_sections
from hantei.presentation.compose.slices import slice_sections
from hantei.presentation.document import Bullets, DisplayTable, Paragraph, Part, Section
from hantei.presentation.view import View, compared_metrics
from hantei.presentation.wording import number, title
from hantei.uncertainty.estimate import Difference


def comparison_sections(comparison: ComparisonAnalysis, view: View) -> list[Section]:
    translate = view.translator
    verdicts = [
        Paragraph(_verdict(comparison, n, translate), "verdict") for n in comparison.candidates
    ]
    differences = _difference_tables(comparison, translate, full=view.full or view.explain)
    sections = [
        Section("opening", [[*verdicts, _findings(comparison, translate)]]),
        Section("opening", [[opening.reading(comparison.first, translate)]]),
        Section("overview", differences, translate("page.differences-table")),
    ]
    if view.is_illustrated:
        sections += [
            figure_section(n, comparison, view, role="overview") for n in ("differences", "roc")
        ]
        for name, model in comparison.models.items():
            heading = translate("page.matrix-of", model=name)
            sections += [
                section._replace(
                    role="body", title=heading, caption=opening.verdict(model, translate)
                )
                for section in matrix_sections(model, view)
            ]
        sections += figure_sections(["precision_recall", "calibration"], comparison, view)
        everything = _difference_tables(comparison, translate, full=True)
        sections.append(Section("appendix", everything, translate("page.metrics")))
    sections += checked_sections(comparison.first, translate)
    for model in comparison.models.values():
        sections += undecided_sections(model, view)
    sections += slice_sections(comparison.models, view)
    if view.explain:
        sections.append(
            explanation_section(comparison.models[comparison.candidates[-1]], translate)
        )
    return sections


def _signed(metric: Metric, value: float, translate: Translator) -> str:
    """A difference: in points for a rate, and with enough digits to show a small one."""
    if math.isnan(value):
        return translate("report.undefined")
    value, digits = (100 * value, 1) if metric.is_rate else (value, 3)
    if 0 < abs(value) < math.inf:
        digits = min(max(digits, -math.floor(math.log10(abs(value)))), digits + 3)
    return f"{value:+.{digits}f}" if round(value, digits) else "0"


def _limits(metric: Metric, difference: Difference, translate: Translator) -> str:
    if difference.method is None:
        return ""
    low, high = (_signed(metric, end, translate) for end in (difference.low, difference.high))
    return translate("report.range", low=low, high=high)


def _p_value(value: float) -> str:
    if math.isnan(value):
        return ""
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def _verdict(comparison: ComparisonAnalysis, name: str, translate: Translator) -> str:
    verdict, metric = comparison.verdicts[name], comparison.primary
    difference = comparison.difference(name, metric)
    change = translate(
        "compare.points" if metric.is_rate and difference.reason is None else "compare.plain",
        metric=title(metric, translate),
        gap=_signed(metric, difference.value, translate),
    )
    if limits := _limits(metric, difference, translate):
        change = translate("compare.with-range", change=change, range=limits)
    if verdict.fixed is not None:
        change = translate(
            "compare.with-rows", change=change, fixed=verdict.fixed, broken=verdict.broken
        )
    key = f"{verdict.outcome}-borderline" if verdict.borderline else verdict.outcome
    is_withheld = verdict.outcome == "unclear" and comparison.is_significant(name)
    if is_withheld:
        key = "withheld"
    elif math.isnan(difference.p_value):
        key = "untested"
    sentence = translate(f"compare.{key}", model=name, baseline=comparison.baseline, change=change)
    if len(comparison.candidates) > 1 and verdict.outcome == "unclear":
        return translate("compare.of-model", model=name, sentence=sentence)
    return sentence


def _findings(comparison: ComparisonAnalysis, translate: Translator) -> Bullets:
    of_models = [
        translate("compare.of-model", model=name, sentence=finding._message)
        for name, model in comparison.models.items()
        for finding in model.findings
        if finding.code not in OF_DATA
    ]
    shared = [
        translate(finding._message)
        for finding in comparison.first.findings
        if finding.code in OF_DATA
    ]
    return Bullets(of_models + shared, warning=True)


def _difference_tables(
    comparison: ComparisonAnalysis, translate: Translator, *, full: bool
) -> list[list[Part]]:
    """One for each candidate."""
    metrics = compared_metrics(comparison, full=full)
    is_corrected = len(comparison.candidates) > 1
    headings = [
        translate("compare.change"),
        translate("report.interval", level=comparison.first.settings.confidence),
        translate("compare.p-holm" if is_corrected else "compare.p"),
    ]

    def row(candidate: str, metric: Metric, difference: Difference) -> list[str]:
        models = comparison.first, comparison.models[candidate]
        return [
            title(metric, translate) + (" *" if metric == comparison.primary else ""),
            *(number(metric, model.value(metric), translate) for model in models),
            _signed(metric, difference.value, translate),
            _limits(metric, difference, translate),
            _p_value(difference.p_holm),
        ]

    tables: list[list[Part]] = []
    for name, differences in comparison.differences(metrics).items():
        rows = [row(name, *pair) for pair in zip(metrics, differences, strict=True)]
        tables.append([DisplayTable(["", comparison.baseline, name, *headings], rows, "<>>>>>")])
    key = "compare.note-holm" if is_corrected else "compare.note"
    tables[-1].append(Paragraph(translate(key, candidates=len(comparison.candidates)), "aside"))
    return tables
