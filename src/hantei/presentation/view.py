"""How a result is to be shown, and which of its figures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.gate import Check
from hantei.analyses.listing import asked_names
from hantei.analyses.slices import Slice, as_shown
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.formulas.metric import Metric
from hantei.inputs.settings import Terms, check_choice
from hantei.language import LANGUAGES, Interface, Translator, locale_language

Analysis: TypeAlias = ModelAnalysis | ComparisonAnalysis | ThresholdAnalysis
#: What a figure shows: an analysis, or several models by name.
FigureSubject: TypeAlias = Analysis | Mapping[str, ModelAnalysis]
Language: TypeAlias = Literal["en", "ja"]
MatrixRows: TypeAlias = Literal["truth", "predicted"]
#: What a report is composed for. Word and LaTeX are both a paper.
Medium: TypeAlias = Literal["text", "page", "workbook", "paper"]

#: The most curves, and the most slices, that one figure shows.
MOST_CURVES = 12
MOST_SLICES_DRAWN = 20


@dataclass(frozen=True)
class View:
    """`hantei.arguments` says what the first options mean."""

    lang: Language | None = None
    rows: MatrixRows = "truth"
    explain: bool = False
    full: bool = False
    #: Which figure an image file gets.
    plot: str | None = None
    #: The words of the result that is shown.
    terms: Terms = "ml"
    #: How options are named.
    interface: Interface = "library"
    #: The outcome of requirements, to show with the result.
    checks: tuple[Check, ...] = ()
    medium: Medium = "text"

    def __post_init__(self) -> None:
        check_choice("lang", self.lang or "en", LANGUAGES)
        check_choice("rows", self.rows, get_args(MatrixRows))

    @property
    def is_illustrated(self) -> bool:
        return self.medium != "text"

    @property
    def has_appendices(self) -> bool:
        """Whether every metric and the mistakes are listed unasked."""
        return self.medium in ("page", "workbook")

    @property
    def lists_every_metric(self) -> bool:
        return self.full or self.explain or self.has_appendices

    @property
    def lists_every_row(self) -> bool:
        """Whether tables of classes and slices go uncut."""
        return self.full or self.medium == "workbook"

    @property
    def translator(self) -> Translator:
        return Translator(
            self.lang or locale_language(), interface=self.interface, terms=self.terms
        )

    def of(self, subject: "FigureSubject") -> "View":
        """In the terms of what is shown."""
        return replace(self, terms=next(iter(models_of(subject).values())).task.terms)


def models_of(subject: FigureSubject) -> Mapping[str, ModelAnalysis]:
    """A lone model's name is ""."""
    if isinstance(subject, ComparisonAnalysis):
        return subject.models
    if isinstance(subject, ThresholdAnalysis):
        return {"": subject.overall}
    return {"": subject} if isinstance(subject, ModelAnalysis) else subject


def shown_metrics(model: ModelAnalysis, *, full: bool) -> list[Metric]:
    """Unless `full`, those that fit one screen and those that were asked for."""
    if full:
        return model.listed
    asked = [model.metric(name).key for name in asked_names(model.task, model.settings)]
    return [metric for metric in model.listed if metric.key in (*model.task.defaults.brief, *asked)]


def slices_of(models: Mapping[str, ModelAnalysis], column: str | None) -> list[Slice]:
    """In the last model's order. Of several models, the largest deficit of any comes first."""
    *others, last = models.values()

    def deficit(part: Slice) -> float:
        return max((abs(own.value - own.rest) for own in part.worse), default=0)

    by_group: dict[tuple[str, str | None], Slice] = {}
    for part in (own for m in (last, *others) for own in m.slices if column in (None, own.column)):
        key = part.column, part.value
        by_group[key] = max(by_group.get(key, part), part, key=deficit)
    is_ordered = any(own.is_ordered for own, _ in last.slicings if column in (None, own.name))
    if is_ordered or not others:
        return list(by_group.values())
    return sorted(by_group.values(), key=deficit, reverse=True)


def trend_metrics(model: ModelAnalysis) -> list[str]:
    """Those that are drawn over time, with any that drifts first."""
    task = model.task
    usual = [key for key in task.defaults.slice_columns if model.has(key)] or [model.listed[0].key]
    drifts = sorted(model.slice_tests.drifts, key=lambda drift: drift.p_value)
    drifting = [as_shown(task, drift.metric)[0].key for drift in drifts if drift.label is None]
    return list(dict.fromkeys([*(key for key in drifting if key in usual), *usual]))


def compared_metrics(comparison: ComparisonAnalysis, *, full: bool) -> list[Metric]:
    shown = [comparison.primary, *shown_metrics(comparison.first, full=full)]
    return [metric for metric in comparison.listed if metric in shown]
