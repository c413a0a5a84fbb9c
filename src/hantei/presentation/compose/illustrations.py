"""Figures as sections of a report."""

from collections.abc import Sequence

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.presentation.document import Figure, Role, Section
from hantei.presentation.view import MOST_CURVES, Analysis, FigureSubject, View, models_of

_CURVES = ("roc", "precision_recall")


def figure_section(
    name: str,
    subject: FigureSubject,
    view: View,
    *,
    role: Role = "body",
    height: float = 3.5,
    column: str | None = None,
    metric: str | None = None,
) -> Section:
    """A layout leaves the figure out if the data does not allow it."""
    # This loads Matplotlib, which a report without figures must not wait for.
    from hantei.presentation.figures.catalogue import drawing

    translate = view.translator
    caption = translate(f"page.{name}-caption")
    curves = sum(len(model.summary.rankings) for model in models_of(subject).values())
    if name in _CURVES and curves > MOST_CURVES:
        caption += translate("list.sentences") + translate("page.weakest-lines", lines=MOST_CURVES)
    figure = Figure(name, drawing(name, subject, view, column, metric), height)
    return Section(role, [[figure]], translate(f"page.{name}"), caption)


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
    return [figure_section(name, analysis, view) for name in names]


def figure_sections(names: Sequence[str], subject: FigureSubject, view: View) -> list[Section]:
    return [figure_section(name, subject, view) for name in names if view.is_illustrated]
