"""What a report shows of scores that a threshold can cut anywhere."""

from collections.abc import Mapping

from hantei.analyses.evaluation import ModelAnalysis
from hantei.language import Translator
from hantei.presentation.compose.illustrations import figure_sections, usual_curves
from hantei.presentation.compose.key_figures import key_figures_section, slider
from hantei.presentation.compose.matrix import matrix_sections
from hantei.presentation.document import DisplayTable, Paragraph, Part, Section, Slider
from hantei.presentation.view import Analysis, View
from hantei.presentation.wording import count, number, rule, threshold_text, title


def scored_overview(
    analysis: Analysis,
    scored: ModelAnalysis,
    initial: ModelAnalysis | None,
    points: Mapping[str, ModelAnalysis],
    view: View,
) -> tuple[list[Section], Slider | None]:
    """The matrix and the curves and, on a page, the key figures and a slider that moves them all.

    `initial` is the report's own threshold. Without one, an operating point stands in on a page.
    """
    translate = view.translator
    curves = usual_curves(scored, view)
    if scored.task.terms == "inspection":  # Both of these have the two error rates.
        curves = ["thresholds", "det", *(curves[2:] if scored.settings.calibration else [])]
    elif view.has_appendices:
        curves.insert(2, "thresholds")
    figures = [
        *(
            own._replace(role="appendix" if view.medium == "paper" else "overview")
            for own in figure_sections(["scores"], analysis, view)
        ),
        *figure_sections(curves, analysis, view),
    ]
    if view.medium != "page":
        return [*(matrix_sections(initial, view) if initial else []), *figures], None
    shown, note = initial or points["youden"], ""
    if initial is None:
        note = translate("page.stand-in", rule=rule(shown.task))
        if analysis is scored and not scored.task.has_unit_scores:
            note += translate("list.sentences") + translate("page.set-threshold")
    sections = [
        key_figures_section(shown, translate, note),
        *matrix_sections(shown, view),
        *figures,
    ]
    return sections, slider(scored, shown, points.values(), translate, note)


def points_section(
    points: Mapping[str, ModelAnalysis], translate: Translator, *notes: Paragraph
) -> Section:
    passage: list[Part] = [points_table(points, translate), *notes]
    if prevalence := next(iter(points.values())).settings.prevalence:
        passage.append(Paragraph(translate("point.adjusted", prevalence=prevalence), "aside"))
    return Section("body", [passage], translate("page.points"), is_at_threshold=False)


def points_table(points: Mapping[str, ModelAnalysis], translate: Translator) -> DisplayTable:
    first = next(iter(points.values()))
    metrics = list(map(first.metric, first.task.defaults.tradeoff[:2]))
    rows = []
    for name, model in points.items():
        counts = model.summary.positive_counts
        where = [translate(f"point.{name}"), threshold_text(model.task.threshold)]
        figures = [number(metric, model.value(metric), translate) for metric in metrics]
        rows.append([*where, count(counts.fn), count(counts.fp), *figures])
    header = [translate(f"point.{key}") for key in ("threshold", "misses", "alarms")]
    titles = [title(metric, translate, first.settings.prevalence) for metric in metrics]
    return DisplayTable(["", *header, *titles], rows, "<>>>>>")
