"""The report of a comparison."""

import math
from collections.abc import Iterator, Sequence

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.findings import OF_DATA
from hantei.analyses.regressions import Regression
from hantei.analyses.subjects import slice_name
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import Metric
from hantei.language import Translator
from hantei.presentation.compose import opening
from hantei.presentation.compose.class_changes import class_change_sections
from hantei.presentation.compose.explanation import explanation_section
from hantei.presentation.compose.illustrations import figure_sections, usual_curves
from hantei.presentation.compose.matrix import matrix_sections, undecided_sections
from hantei.presentation.compose.mistakes import mistakes_sections
from hantei.presentation.compose.opening import checked_sections
from hantei.presentation.compose.resamples import resample_sections
from hantei.presentation.compose.slices import slice_sections
from hantei.presentation.document import Bullets, DisplayTable, NumberCell, Paragraph, Part, Section
from hantei.presentation.view import View, compared_metrics
from hantei.presentation.wording import number, rule, title
from hantei.uncertainty.estimate import Difference

_MOST_LISTED = 5


def comparison_sections(comparison: ComparisonAnalysis, view: View) -> list[Section]:
    translate = view.translator
    verdicts = [
        Paragraph(_verdict(comparison, n, translate), "verdict") for n in comparison.candidates
    ]
    is_full = view.full or view.explain
    is_ranked = len(comparison.candidates) > 1
    differences: list[list[Part]] = [[_ranked_table(comparison, translate)]] if is_ranked else []
    if is_full or not is_ranked or view.medium == "paper":
        differences += _difference_tables(comparison, translate, full=is_full)
    differences[-1].append(_note(comparison, translate))
    sections = [
        Section("opening", [[*verdicts, _findings(comparison, view)]]),
        Section("opening", [list(_readings(comparison, translate))]),
        Section("overview", differences, translate("page.differences-table")),
    ]
    spread = compared_metrics(comparison, full=False) if is_full else [comparison.primary]
    sections += resample_sections(comparison.models, spread, translate)
    if view.full or view.is_illustrated:
        sections += class_change_sections(comparison, view)
    if view.is_illustrated:
        figures = figure_sections(["differences", "roc"], comparison, view)
        sections += [section._replace(role="overview") for section in figures]
        for name, model in comparison.models.items():
            heading = translate("page.matrix-of", model=name)
            sections += [
                section._replace(
                    role="body", title=heading, caption=opening.verdict(model, translate)
                )
                for section in matrix_sections(model, view)
            ]
        sections += figure_sections(usual_curves(comparison.first, view)[1:], comparison, view)
        sections += mistakes_sections(comparison, view)
    if view.has_appendices and not is_full:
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
    return NumberCell(f"{value:+.{digits}f}" if round(value, digits) else "0", "plain", value=value)


def _limits(metric: Metric, difference: Difference, translate: Translator) -> str:
    if difference.method is None:
        return ""
    low, high = (_signed(metric, end, translate) for end in (difference.low, difference.high))
    scale = 100 if metric.is_rate else 1
    text = translate("report.range", low=low, high=high)
    return NumberCell(text, "plain", low=scale * difference.low, high=scale * difference.high)


def _p_value(value: float) -> str:
    if math.isnan(value):
        return ""
    return NumberCell("<0.001" if value < 0.001 else f"{value:.3f}", "p-value", value=value)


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


def _readings(comparison: ComparisonAnalysis, translate: Translator) -> Iterator[Paragraph]:
    """Once for all the models, with what differs between them after it."""
    models = comparison.models

    def of_model(name: str, text: str) -> Paragraph:
        return Paragraph(translate("compare.of-model", model=name, sentence=text), "aside")

    if not comparison.is_paired:
        yield from (
            of_model(name, opening.reading(m, translate).text) for name, m in models.items()
        )
        return
    tasks = [model.task for model in models.values()]
    are_alike = len({(t.threshold, t.thresholds, t.lower_is_positive) for t in tasks}) == 1
    yield opening.reading(
        comparison.first, translate, with_threshold=are_alike, with_direction=are_alike
    )
    for name, task in zip(models, () if are_alike else tasks, strict=False):
        if task.threshold is not None:
            yield of_model(name, translate("reading.threshold", rule=rule(task)))
        elif task.lower_is_positive:
            yield of_model(name, translate("reading.lower"))


def _findings(comparison: ComparisonAnalysis, view: View) -> Bullets:
    """What got worse, then what each model has of its own, and once what they all have."""
    translate = view.translator
    lines = [
        translate("compare.of-model", model=name, sentence=sentence)
        for name, found in comparison.regressions.items()
        for sentence in _regression_sentences(found, view)
    ]
    by_model = {
        name: [
            (translate(f._message.key, **f._message.fields, of_model=name), f.code)
            for f in model.findings
        ]
        for name, model in comparison.models.items()
    }
    shared = [
        own
        for own in by_model[comparison.baseline]
        if own[1] in OF_DATA and all(own in others for others in by_model.values())
    ]
    for name, findings in by_model.items():
        texts = [text for text, code in findings if (text, code) not in shared]
        shown = texts if view.full else texts[:_MOST_LISTED]
        if len(shown) < len(texts):
            shown.append(translate("compare.more", rest=len(texts) - len(shown)))
        lines += [translate("compare.of-model", model=name, sentence=text) for text in shown]
    return Bullets(lines + [text for text, _ in shared], warning=True)


def _regression_sentences(found: Sequence[Regression], view: View) -> Iterator[str]:
    translate = view.translator
    for own in found if view.full else found[:_MOST_LISTED]:
        metric = find_metric(own.metric.removesuffix("_ovr").removesuffix("_macro"))
        name = title(metric, translate)
        if own.label is not None:
            name = translate("explain.of-class", name=name, label=own.label)
        if own.column is not None:
            name = translate("check.in-slice", name=name, slice=slice_name(own.column, own.value))
        before, after = (number(metric, value, translate) for value in (own.before, own.after))
        yield translate("compare.regression", name=name, before=before, after=after)
    if not view.full and len(found) > _MOST_LISTED:
        yield translate("compare.more-worse", rest=len(found) - _MOST_LISTED)


def _ranked_table(comparison: ComparisonAnalysis, translate: Translator) -> DisplayTable:
    metric, rows = comparison.primary, []
    for place, name in enumerate(comparison.ranking, 1):
        row = [f"{place}. {name}", number(metric, comparison.level(name, metric), translate)]
        if name == comparison.baseline:
            rows.append([*row, "", "", "", translate("compare.baseline")])
            continue
        outcome = translate(f"compare.is-{comparison.verdicts[name].outcome}")
        rows.append(
            [*row, *_change(metric, comparison.difference(name, metric), translate), outcome]
        )
    header = ["", title(metric, translate) + " *", *_change_headings(comparison, translate), ""]
    return DisplayTable(header, rows, "<>>>><")


def _change(metric: Metric, difference: Difference, translate: Translator) -> list[str]:
    return [
        _signed(metric, difference.value, translate),
        _limits(metric, difference, translate),
        _p_value(difference.p_holm),
    ]


def _change_headings(comparison: ComparisonAnalysis, translate: Translator) -> list[str]:
    return [
        translate("compare.change"),
        translate("report.interval", level=comparison.confidence),
        translate("compare.p-holm" if len(comparison.candidates) > 1 else "compare.p"),
    ]


def unshared_rows(comparison: ComparisonAnalysis) -> Iterator[dict[str, object]]:
    """The sizes of each pair in which a model has rows that the other lacks."""
    for name, pair in comparison.pairs.items():
        old, new = (int(comparison.models[own].summary.size) for own in (comparison.baseline, name))
        if pair.is_paired and len({old, new, shared := int(pair.old.size)}) > 1:
            names = {"model": name, "baseline": comparison.baseline}
            yield {**names, "old": old, "new": new, "shared": shared}


def _note(comparison: ComparisonAnalysis, translate: Translator) -> Paragraph:
    """What the table's tests are corrected for, and what the verdict is about."""
    candidates, resampling = len(comparison.candidates), comparison.first.resampling
    about = "fitted" if comparison.is_paired else "cohorts"
    if resampling:
        about = resampling.kind
    sentences = [
        translate("compare.note-holm" if candidates > 1 else "compare.note", candidates=candidates),
        *(translate("compare.own-rows", **sizes) for sizes in unshared_rows(comparison)),
    ]
    # A clinical study's tests are often measurements, which nobody trains.
    if about != "fitted" or comparison.first.task.terms != "clinical":
        sentences.append(translate(f"compare.about-{about}"))
    return Paragraph(translate("list.sentences").join(sentences), "aside")


def _difference_tables(
    comparison: ComparisonAnalysis, translate: Translator, *, full: bool
) -> list[list[Part]]:
    """One for each candidate."""
    metrics = compared_metrics(comparison, full=full)
    headings = _change_headings(comparison, translate)

    def row(candidate: str, metric: Metric, difference: Difference) -> list[str]:
        levels = (comparison.level(name, metric) for name in (comparison.baseline, candidate))
        return [
            title(metric, translate) + (" *" if metric == comparison.primary else ""),
            *(number(metric, level, translate) for level in levels),
            *_change(metric, difference, translate),
        ]

    tables: list[list[Part]] = []
    for name, differences in comparison.differences(metrics).items():
        rows = [row(name, *pair) for pair in zip(metrics, differences, strict=True)]
        tables.append([DisplayTable(["", comparison.baseline, name, *headings], rows, "<>>>>>")])
    return tables
