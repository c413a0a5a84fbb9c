"""Figures as sections of a report."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.errors import InputError
from hantei.presentation.document import Figure, Section
from hantei.presentation.view import MOST_CURVES, Analysis, FigureSubject, View, models_of
from hantei.presentation.wording import title

_CURVES = ("roc", "precision_recall")
#: The others have no threshold, or mark the slider's.
_AT_THRESHOLD = ("slices", "trend")


def figure_sections(
    names: Sequence[str], subject: FigureSubject, view: View, **options: str
) -> list[Section]:
    """Those that the medium has room for, and that the data allows."""
    sections = []
    for name in names if view.is_illustrated else ():
        with contextlib.suppress(InputError):
            sections.append(_section(name, subject, view, options))
    return sections


def _section(name: str, subject: FigureSubject, view: View, options: dict[str, str]) -> Section:
    from hantei.presentation.figures.catalogue import figure_of

    translate = view.translator
    caption = translate(f"{'paper' if view.medium == 'paper' else 'page'}.{name}-caption")
    curves = sum(len(model.summary.rankings) for model in models_of(subject).values())
    if name in _CURVES and curves > MOST_CURVES:
        caption += translate("list.sentences") + translate("page.weakest-lines", lines=MOST_CURVES)
    *_, model = models_of(subject).values()
    is_reviewed = isinstance(subject, ThresholdAnalysis) and subject.goal.review
    if name in (*_CURVES, "thresholds", "det") and (is_reviewed or model.task.has_undecided):
        caption += translate("list.sentences") + translate("page.one-threshold")
    if name == "scores" and model.source.limits:
        caption += translate("list.sentences") + translate("page.at-limit")
    figure = Figure(name, figure_of(name, subject, view, **options))
    name_of = [options["column"]] if "column" in options else []
    name_of += [title(model.metric(options["metric"]), translate)] if "metric" in options else []
    heading = translate(
        "page.titled" if name_of else f"page.{name}", title=translate(f"page.{name}"), names=name_of
    )
    return Section("body", [[figure]], heading, caption, is_at_threshold=name in _AT_THRESHOLD)


def usual_curves(model: ModelAnalysis, view: View) -> list[str]:
    names = ["roc"] if model.task.terms == "clinical" and view.medium == "paper" else list(_CURVES)
    if model.settings.calibration:
        return [*names, "calibration", "decision_curve"]
    return [*names, "calibration"] if view.has_appendices else names


def main_figures(analysis: Analysis, view: View) -> list[Section]:
    """Those that a notebook shows under the tables."""
    names = ["confusion", "scores", "roc", "precision_recall"]
    if isinstance(analysis, ComparisonAnalysis):
        names = ["differences", "roc", "precision_recall"]
    elif isinstance(analysis, ThresholdAnalysis):
        names = ["scores", "thresholds", "roc"]
    *_, model = models_of(analysis).values()
    names += ["calibration"] if model.settings.calibration else []
    names += ["trend" if any(column.period for column, _ in model.slicings) else "slices"]
    return figure_sections(names, analysis, replace(view.of(analysis), medium="page"))
