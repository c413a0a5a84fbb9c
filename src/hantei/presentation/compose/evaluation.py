"""The report of one model."""

from hantei.analyses.candidates import ThresholdCandidates
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.operating_points import usual_thresholds
from hantei.presentation.compose.calibration import calibration_sections
from hantei.presentation.compose.explanation import explanation_section
from hantei.presentation.compose.illustrations import figure_sections
from hantei.presentation.compose.key_figures import key_figures_section
from hantei.presentation.compose.matrix import (
    confused_sections,
    matrix_sections,
    undecided_sections,
)
from hantei.presentation.compose.opening import checked_sections, finding_list, reading, verdict
from hantei.presentation.compose.overview import points_table, sliding_overview
from hantei.presentation.compose.resamples import resample_sections
from hantei.presentation.compose.slices import slice_sections
from hantei.presentation.compose.tables import classes_section, metrics_section, mistakes_sections
from hantei.presentation.document import Paragraph, Section, Slider
from hantei.presentation.view import View, shown_metrics


def evaluation_sections(model: ModelAnalysis, view: View) -> tuple[list[Section], Slider | None]:
    translate, summary = view.translator, model.summary
    # The table comes first so that one sweep of the scores serves it and the findings too.
    metrics = metrics_section(model, view)
    headline = Paragraph(verdict(model, translate), "verdict")
    sections = [
        Section("opening", [[reading(model, translate)]]),
        Section("opening", [[headline, finding_list(model.findings, translate)]]),
    ]
    slider = None
    has_curves = model.task.has_positive and summary.rankings and summary.support.all()
    if view.is_illustrated and has_curves:
        overview, slider = _with_slider(model, view)
    else:
        overview = _without_slider(model, view)
    sections += [*overview, *undecided_sections(model, view), *checked_sections(model, translate)]
    if view.is_illustrated:
        sections += mistakes_sections(model, translate)
    sections += [
        metrics,
        *resample_sections({"": model}, shown_metrics(model, full=view.full), translate),
        *calibration_sections(model, translate),
        *slice_sections({"": model}, view),
    ]
    if view.explain or view.is_illustrated:
        sections.append(explanation_section(model, translate))
    return sections, slider


def _with_slider(model: ModelAnalysis, view: View) -> tuple[list[Section], Slider]:
    translate = view.translator
    ranking = model.summary.rankings[0].unlinked()
    candidates = ThresholdCandidates.of(ranking, ranking.table())
    thresholds = usual_thresholds(candidates, model.settings.prevalence)
    points = {
        name: model.at_threshold(threshold, model.task.review_from)
        for name, threshold in thresholds.items()
    }
    initial = model if model.summary.predictions else None
    sections, slider = sliding_overview(model, model, initial, points, view)
    # On a thinned curve the counts are exact, but these need not be the very best points.
    if not ranking.is_partial and model.task.review_from is None:
        note = Paragraph(translate("page.points-note"), "aside")
        table = points_table(points, translate)
        sections.append(Section("body", [[table, note]], translate("page.points")))
    return sections, slider


def _without_slider(model: ModelAnalysis, view: View) -> list[Section]:
    sections = [key_figures_section(model, view.translator)] if view.is_illustrated else []
    sections += [*matrix_sections(model, view), *confused_sections(model, view)]
    if not model.task.has_positive:
        sections.append(classes_section(model, view))
    return sections + figure_sections(["roc", "precision_recall", "calibration"], model, view)
