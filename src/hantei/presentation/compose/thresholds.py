"""The report on thresholds."""

import math
from collections.abc import Iterator, Sequence

from hantei.analyses.cross_validation import FOLDS
from hantei.analyses.goals import Constraint
from hantei.analyses.operating_points import ERROR_FREE, OperatingPoint
from hantei.analyses.stakes import Money
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.formulas.lookup import find_label_metric
from hantei.formulas.metric import Metric
from hantei.language import Translator
from hantei.presentation.compose.cutoffs import cutoff_sections
from hantei.presentation.compose.explanation import explanation_section
from hantei.presentation.compose.label_thresholds import label_table
from hantei.presentation.compose.matrix import matrix_sections
from hantei.presentation.compose.mistakes import mistakes_sections
from hantei.presentation.compose.opening import checked_sections, finding_list, reading, verdict
from hantei.presentation.compose.overview import points_section, points_table, scored_overview
from hantei.presentation.compose.slices import slice_sections
from hantei.presentation.compose.tables import metrics_section
from hantei.presentation.document import Bullets, Paragraph, Passage, Section, Slider
from hantei.presentation.view import View
from hantei.presentation.wording import number, rule, threshold_text, title, with_interval
from hantei.uncertainty.guarantees import rows_needed


def threshold_sections(
    result: ThresholdAnalysis, view: View
) -> tuple[list[Section], Slider | None]:
    translate = view.translator
    points = {point.name: point.analysis for point in result.points}
    chosen = result.chosen if result.has_one_point else None
    how_read = reading(result.overall, translate, with_threshold=False)
    guarantees = Bullets(list(_guarantee_lines(result, translate)))
    answer: list[Passage]
    if result.by_label:
        headline = Paragraph(verdict(result.chosen.analysis, translate), "verdict")
        answer = [[headline], [label_table(result, translate), guarantees]]
    elif chosen:
        outcome = Paragraph(verdict(chosen.analysis, translate), live="verdict")
        answer = [[Paragraph(_headline(chosen, translate), "verdict"), outcome, guarantees]]
    elif view.is_illustrated:
        answer = [[Paragraph(translate("point.title"), "verdict"), guarantees]]
    else:
        answer = [[points_table(points, translate)], [guarantees]]
    sections = [
        Section("opening", [[how_read, finding_list(result.findings, translate)]]),
        Section("opening", answer),
    ]
    slider = None
    if view.is_illustrated and not result.has_one_point:
        sections.append(points_section(points, translate)._replace(role="overview"))
    if view.is_illustrated and not result.by_label:
        initial = chosen.analysis if chosen else None
        overview, slider = scored_overview(result, result.overall, initial, points, view)
        sections += overview + (mistakes_sections(result, view) if chosen else [])
    elif chosen:
        sections += matrix_sections(chosen.analysis, view)
    if chosen:
        sections.append(metrics_section(chosen.analysis, view, also=chosen.maximized))
        sections += slice_sections({"": chosen.analysis}, view)
    sections += cutoff_sections(result, view)
    sections += checked_sections(result.overall, translate)
    sections.append(Section("opening", [[_small_print(result, translate)]]))
    if chosen and (view.explain or view.medium == "page"):
        sections.append(explanation_section(chosen.analysis, translate))
    return sections, slider


def _headline(point: OperatingPoint, translate: Translator) -> str:
    task = point.analysis.task
    called = translate("point.chosen", rule=rule(task), label=task.positive)
    if task.review_from == task.threshold:
        called += translate("list.sentences") + translate("point.no-review")
    elif task.review_from is not None:
        lower = rule(task, threshold_text(task.review_from))
        called += translate("list.sentences") + translate(
            "point.review", rule=lower, label=task.labels[0]
        )
    return called


def _guarantee_lines(result: ThresholdAnalysis, translate: Translator) -> Iterator[str]:
    for point in result.points:
        if point.name in ERROR_FREE:
            yield _error_free_line(point, translate)
        elif result.goal.constraints:
            conditions = [
                condition_text(constraint, translate) for constraint in result.goal.constraints
            ]
            key = "point.kept-together" if len(conditions) > 1 else "point.kept"
            key = key if point.guarantees else "point.kept-in-sample"
            yield translate(key, conditions=conditions, level=result.overall.settings.confidence)
            if result.by_label:
                yield translate("point.each-label")
            elif point.guarantees and _reaches_past(point, result.goal.constraints):
                yield translate("point.one-sided")
        if result.goal.budget is not None and not result.by_label:
            called = point.analysis.estimate(find_label_metric("selection_rate"))
            rows, of = called.fraction or (math.nan, math.nan)
            yield translate("point.flagged", rows=rows, of=of, share=called.value)
        elif result.goal.budget is not None:
            yield translate("point.budget-each")
        if point.money:
            yield from _money_lines(point, point.money, translate)
        elif point.objective:
            yield _cross_validation_line(point, point.objective, translate)


def _reaches_past(point: OperatingPoint, constraints: Sequence[Constraint]) -> bool:
    """Whether an interval seems to contradict what is promised."""
    return any(
        not math.isnan(end) and not condition.holds(end)
        for condition, metric in constraints
        for end in (point.analysis.estimate(metric).low, point.analysis.estimate(metric).high)
    )


def _money_lines(point: OperatingPoint, money: Money, translate: Translator) -> Iterator[str]:
    per_row, metric = money.per_row, point.objective or find_label_metric("error_rate")
    yield translate(
        "point.money",
        total=money.missed + money.false_alarms,
        missed=money.missed,
        alarms=money.false_alarms,
        at_stake=money.of_positives,
        per_row=with_interval(metric, per_row, translate),
    )
    if point.cross_validated is not None:
        yield _cross_validation_line(point, metric, translate)


def condition_text(constraint: Constraint, translate: Translator) -> str:
    condition, metric = constraint
    sign = condition.sign.replace(">=", "≥").replace("<=", "≤")
    bound = f"{100 * condition.bound:.10g}%" if metric.is_rate else f"{condition.bound:g}"
    return f"{title(metric, translate)} {sign} {bound}"


def _error_free_line(point: OperatingPoint, translate: Translator) -> str:
    model = point.analysis
    own_class = find_label_metric(ERROR_FREE[point.name]).true_class or 0
    label = model.task.labels[own_class]
    seen = translate(
        f"point.{point.name}-seen",
        rows=model.summary.support[own_class],
        label=label,
        other=model.value(model.metric("fpr" if own_class else "fnr")),
        rest=model.task.labels[1 - own_class],
    )
    if not point.guarantees:
        return seen
    (guarantee,) = point.guarantees
    error_rate = 1 - guarantee.bound
    next_power_of_ten = 0.1 ** (math.floor(-math.log10(error_rate)) + 1)
    bound = translate(
        f"point.{point.name}-{'sampled' if model.summary.design.is_weighted else 'guarantee'}",
        bound=error_rate,
        level=guarantee.confidence,
        goal=next_power_of_ten,
        needed=rows_needed(1 - next_power_of_ten, guarantee.confidence),
        label=label,
    )
    return seen + translate("list.sentences") + bound


def _cross_validation_line(point: OperatingPoint, metric: Metric, translate: Translator) -> str:
    name = title(metric, translate)
    value = number(metric, point.estimates[metric.key].value, translate)
    if point.cross_validated is None:
        return translate("point.unvalidated", metric=name, value=value)
    held_out = number(metric, point.cross_validated, translate)
    return translate("point.validated", metric=name, value=value, held_out=held_out, folds=FOLDS)


def _small_print(result: ThresholdAnalysis, translate: Translator) -> Paragraph:
    task, points = result.overall.task, result.points
    notes = [translate("point.optimistic")]
    if not result.has_one_point:
        notes.append(translate("point.rule", rule=rule(task, "T"), label=task.positive))
    if prevalence := result.overall.settings.prevalence:
        notes.append(translate("point.adjusted", prevalence=prevalence))
    if any(point.guarantees for point in points):
        notes.append(translate("guarantee.assumes"))
        if result.overall.summary.design.is_weighted:
            notes.append(translate("guarantee.sampled"))
    notes += dict.fromkeys(translate(point.withheld) for point in points if point.withheld)
    if any(point.objective for point in points):
        notes.append(translate("point.ties"))
    return Paragraph(translate("list.sentences").join(notes), "aside")
