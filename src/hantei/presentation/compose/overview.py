"""What a report shows of scores that a threshold can cut anywhere."""

from collections.abc import Mapping

from hantei.analyses.evaluation import ModelAnalysis
from hantei.language import Translator, amount
from hantei.presentation.compose.illustrations import figure_section, figure_sections
from hantei.presentation.compose.key_figures import key_figures_section, slider
from hantei.presentation.compose.matrix import matrix_sections
from hantei.presentation.document import DisplayTable, Section, Slider
from hantei.presentation.view import Analysis, View
from hantei.presentation.wording import number, rule, threshold_text, title


def sliding_overview(
    analysis: Analysis,
    scored: ModelAnalysis,
    initial: ModelAnalysis | None,
    points: Mapping[str, ModelAnalysis],
    view: View,
) -> tuple[list[Section], Slider]:
    """The key figures, the matrix and the curves, with the slider that moves them all.

    `initial` is the threshold to start from. Without one, an operating point stands in.
    """
    translate, note = view.translator, ""
    if initial is None:
        initial = points["youden"]
        note = translate("page.stand-in", rule=rule(initial.task))
    curves = ["roc", "precision_recall", "thresholds", "calibration"]
    if scored.task.terms == "inspection":  # Both of these have the two error rates.
        curves = ["thresholds", "det", *(["calibration"] if scored.settings.calibration else [])]
    if scored.settings.calibration:
        curves.append("decision_curve")
    sections = [
        key_figures_section(initial, translate, note),
        *matrix_sections(initial, view),
        figure_section("scores", analysis, view, role="overview", height=3.1),
        *figure_sections(curves, analysis, view),
    ]
    # The slider moves the threshold, and leaves any lower one where it is.
    return sections, slider(scored, initial, points.values(), translate, note)


def points_table(points: Mapping[str, ModelAnalysis], translate: Translator) -> DisplayTable:
    first = next(iter(points.values()))
    keys = ("fnr", "fpr") if first.task.terms == "inspection" else ("recall", "precision")
    metrics = list(map(first.metric, keys))
    rows = []
    for name, model in points.items():
        counts = model.summary.positive_counts
        where = [translate(f"point.{name}"), threshold_text(model.task.threshold)]
        figures = [number(metric, model.value(metric), translate) for metric in metrics]
        rows.append([*where, amount(counts.fn), amount(counts.fp), *figures])
    header = [translate(f"point.{key}") for key in ("threshold", "misses", "alarms")]
    titles = [title(metric, translate) for metric in metrics]
    return DisplayTable(["", *header, *titles], rows, "<>>>>>")
