"""The report of one model."""

from hantei.analyses.candidates import ThresholdCandidates
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.operating_points import usual_thresholds
from hantei.presentation.compose.calibration import calibration_sections
from hantei.presentation.compose.explanation import explanation_section
from hantei.presentation.compose.illustrations import figure_sections, usual_curves
from hantei.presentation.compose.key_figures import key_figures_section
from hantei.presentation.compose.matrix import (
    confused_sections,
    matrix_sections,
    undecided_sections,
)
from hantei.presentation.compose.mistakes import mistakes_sections
from hantei.presentation.compose.opening import checked_sections, finding_list, reading, verdict
from hantei.presentation.compose.overview import points_section, scored_overview
from hantei.presentation.compose.resamples import resample_sections
from hantei.presentation.compose.slices import slice_sections
from hantei.presentation.compose.tables import classes_section, metrics_section
from hantei.presentation.document import Paragraph, Section, Slider
from hantei.presentation.view import View, shown_metrics


def evaluation_sections(model: ModelAnalysis, view: View) -> tuple[list[Section], Slider | None]:
    translate, summary = view.translator, model.summary
    # The table comes first so that one sweep of the scores serves it and the findings too.
    metrics = metrics_section(model, view)
    has_curves = model.task.has_positive and summary.rankings and summary.support.all()
    has_slider = view.medium == "page" and has_curves
    live = "verdict" if has_slider and summary.predictions else None
    headline = Paragraph(verdict(model, translate), "verdict", live)
    # A page has a matrix even without a threshold, and says there how to set one.
    how_read = reading(model, translate, with_threshold=not has_slider or live is not None)
    sections = [
        Section("opening", [[how_read]]),
        Section("opening", [[headline, finding_list(model.findings, translate)]]),
    ]
    slider = None
    if view.is_illustrated and has_curves:
        overview, slider = _of_one_ranking(model, view)
    else:
        overview = _of_any_task(model, view)
    sections += [*overview, *undecided_sections(model, view), *checked_sections(model, translate)]
    sections += mistakes_sections(model, view)
    sections += [
        metrics,
        *resample_sections({"": model}, shown_metrics(model, full=view.full), translate),
        *calibration_sections(model, translate),
        *slice_sections({"": model}, view),
    ]
    if view.explain or view.medium == "page":
        sections.append(explanation_section(model, translate))
    return sections, slider


def _of_one_ranking(model: ModelAnalysis, view: View) -> tuple[list[Section], Slider | None]:
    translate = view.translator
    ranking = model.summary.rankings[0].unlinked()
    candidates = ThresholdCandidates.of(ranking, ranking.table())
    thresholds = usual_thresholds(candidates, model)
    points = {
        name: model.at_threshold(threshold, model.task.review_from)
        for name, threshold in thresholds.items()
    }
    initial = model if model.summary.predictions else None
    sections, slider = scored_overview(model, model, initial, points, view)
    # On a thinned curve the counts are exact, but these need not be the very best points.
    if view.has_appendices and not ranking.is_partial and model.task.review_from is None:
        note = Paragraph(translate("page.points-note"), "aside")
        sections.append(points_section(points, translate, note))
    return sections, slider


def _of_any_task(model: ModelAnalysis, view: View) -> list[Section]:
    sections = [key_figures_section(model, view.translator)] if view.medium == "page" else []
    sections += [*matrix_sections(model, view), *confused_sections(model, view)]
    if not model.task.has_positive:
        sections.append(classes_section(model, view))
    return sections + figure_sections(usual_curves(model, view), model, view)
