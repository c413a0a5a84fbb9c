"""What a paper says of the methods that ran, with its references."""

import re
from collections.abc import Iterable, Iterator, Mapping

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.language import Message, Translator
from hantei.language.catalogues import entries_of
from hantei.presentation.compose.comparison import unshared_rows
from hantei.presentation.compose.cutoffs import cutoff_keys
from hantei.presentation.compose.opening import size_in_words
from hantei.presentation.compose.tables import reported_metrics
from hantei.presentation.compose.thresholds import condition_text
from hantei.presentation.document import DisplayTable, Figure, NumberCell, Paragraph, Part, Section
from hantei.presentation.view import Analysis, View, compared_metrics, models_of
from hantei.presentation.wording import rule, threshold_text, title
from hantei.uncertainty.estimate import Estimate
from hantei.version import __version__


class _Citations:
    """Numbers each work as a catalogue's `{cite[work]}` first names it."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def __getitem__(self, work: str) -> str:
        return f"[{self.numbers.setdefault(work, len(self.numbers) + 1)}]"


def for_paper(sections: list[Section], analysis: Analysis, view: View) -> list[Section]:
    """With a note on each table of intervals, the methods and the references."""
    translate, cite = view.translator, _Citations()
    figures = {part.name for own in sections for part in own.parts if isinstance(part, Figure)}
    *_, model = models_of(analysis).values()
    messages = [
        *_sample(analysis),
        *_thresholds(analysis, translate),
        *_intervals(analysis, view, figures),
        *_subgroups(model),
        *_figures(figures, model),
        Message("methods.software", version=__version__),
    ]
    sentences = [
        translate(own.key, **own.fields, cite=cite, level=model.confidence) for own in messages
    ]
    methods = Paragraph(translate("list.sentences").join(sentences))
    works = entries_of("references")
    references = [Paragraph(f"[{n}] {works[work]}", "aside") for work, n in cite.numbers.items()]
    return [
        *(_with_notes(section, model, translate) for section in sections),
        Section("methods", [[methods]], translate("paper.methods")),
        *([Section("methods", [references], translate("paper.references"))] if references else []),
    ]


def _with_notes(section: Section, model: ModelAnalysis, translate: Translator) -> Section:
    parts: list[Part] = []
    for part in section.parts:
        parts.append(part)
        cells = (
            (cell for row in part.rows for cell in row) if isinstance(part, DisplayTable) else ()
        )
        if any(isinstance(cell, NumberCell) and len(cell.parts) == 3 for cell in cells):
            parts.append(Paragraph(translate("paper.intervals", level=model.confidence), "aside"))
    return section._replace(passages=[parts])


def _sample(analysis: Analysis) -> Iterator[Message]:
    model = next(iter(models_of(analysis).values()))
    task, summary, source = model.task, model.summary, model.source
    size = size_in_words(model)
    unshared = []
    if isinstance(analysis, ComparisonAnalysis):
        key = "compared" if analysis.is_paired else "cohorts"
        if unshared := list(unshared_rows(analysis)):
            key = "compared-in-part"
        yield Message(
            f"methods.{key}", models=analysis.candidates, baseline=analysis.baseline, size=size
        )
        yield from (Message("methods.shared", **sizes) for sizes in unshared)
    elif task.has_positive and not summary.design.is_weighted:
        negatives, positives = summary.support.tolist()
        labels = {"negative": task.labels[0], "positive": task.positive}
        yield Message(
            "methods.binary", size=size, positives=positives, negatives=negatives, **labels
        )
    else:
        yield Message("methods.sample", size=size)
    if source.units:
        yield Message("methods.units", rows=source.units.rows)
    if source.dropped and not unshared:
        yield Message("methods.dropped", rows=source.dropped)
    if source.ignored:
        yield Message("methods.ignored", rows=source.ignored, values=model.settings.ignore)
    if source.limits:
        yield Message(
            "methods.limits", values=list(dict.fromkeys(own.example for own in source.limits))
        )
    if source.checked:
        yield Message("methods.sampled")
    if task.has_undecided:
        yield Message("methods.undecided")
    if model.settings.prevalence:
        yield Message("methods.prevalence", prevalence=model.settings.prevalence)


def _rules(models: Mapping[str, ModelAnalysis]) -> Iterator[Message]:
    tasks = {name: model.task for name, model in models.items() if model.task.threshold is not None}
    are_alike = len(tasks) == len(models) and len(set(map(rule, tasks.values()))) == 1
    for name, task in list(tasks.items())[: 1 if are_alike else None]:
        yield Message(
            "methods.threshold" if are_alike else "methods.threshold-of",
            model=name,
            rule=rule(task),
        )
        if task.review_from not in (None, task.threshold):
            yield Message("methods.review", rule=rule(task, threshold_text(task.review_from)))


def _thresholds(analysis: Analysis, translate: Translator) -> Iterator[Message]:
    if not isinstance(analysis, ThresholdAnalysis):
        yield from _rules(models_of(analysis))
        return
    point, goal = analysis.points[0], analysis.goal
    if not analysis.has_one_point:
        yield Message("methods.usual-points")
    elif point.money:
        yield Message("methods.costs-by-row")
    elif point.objective and point.objective.name == "youden":
        yield Message("methods.youden")
    elif point.objective and point.objective.name == "cost":
        yield Message("methods.costs", miss=goal.costs[0], alarm=goal.costs[1])
    elif point.objective:
        yield Message("methods.optimised", metric=title(point.objective, translate))
    if goal.constraints:
        yield Message(
            "methods.constraints",
            conditions=[condition_text(own, translate) for own in goal.constraints],
        )
    if goal.budget is not None:
        yield Message("methods.budget", budget=goal.budget)
    if analysis.has_one_point:
        yield from _rules({"": point.analysis})
    if analysis.has_one_point and point.guarantees:
        metrics = {constraint.metric.name for constraint in analysis.goal.constraints}
        if analysis.overall.summary.design.is_weighted:
            yield Message("methods.guarantee-sampled")
        elif metrics - {"precision"}:
            yield Message("methods.guarantee")
        if "precision" in metrics:
            yield Message("methods.guarantee-precision")
    yield Message("methods.optimistic")


def _intervals(analysis: Analysis, view: View, figures: set[str]) -> Iterator[Message]:
    translate = view.translator
    if isinstance(analysis, ComparisonAnalysis):
        metrics = compared_metrics(analysis, full=view.full or view.explain)
        found = [
            pair
            for own in analysis.differences(metrics).values()
            for pair in zip(metrics, own, strict=True)
        ]
        yield Message("methods.primary", metric=title(analysis.primary, translate))
        yield from _by_method("test", found, translate)
        if len(analysis.candidates) > 1:
            yield Message("methods.holm")
        model = analysis.first
        if model.slicings or not model.task.has_positive:
            yield Message("methods.regressions")
        names = ["roc_auc"] if model.task.has_positive else []
        names += ["average_precision"] if "pr" in figures else []
        names += model.task.defaults.slice_columns if model.slicings else ()
        estimates = list(_estimates(model, names))
    elif isinstance(analysis, ThresholdAnalysis):
        estimates = [*_estimates(analysis.overall, ["roc_auc"])]
        if analysis.has_one_point:
            chosen = analysis.chosen
            metrics = reported_metrics(chosen.analysis, view, chosen.maximized)
            estimates += _estimates(chosen.analysis, [metric.key for metric in metrics])
        for cutoff in analysis.cutoffs or ():
            estimates += _estimates(cutoff, cutoff_keys(cutoff.task))
    else:
        estimates = list(_estimates(analysis, [m.key for m in reported_metrics(analysis, view)]))
    yield from _by_method("interval", estimates, translate)


def _estimates(model: ModelAnalysis, names: Iterable[str]) -> Iterator[tuple[Metric, Estimate]]:
    metrics = map(model.metric, filter(model.has, names))
    return ((metric, model.estimate(metric)) for metric in metrics)


def _by_method(
    kind: str, estimates: Iterable[tuple[Metric, Estimate]], translate: Translator
) -> Iterator[Message]:
    """A sentence for each method, naming the metrics that it served."""
    titles: dict[str, dict[str, None]] = {}
    for metric, estimate in estimates:
        if estimate.method:
            key = method_key(kind, estimate.method, metric, translate.entries)
            # In a sentence, a name with a comma or a clause in it needs marks around it.
            name = title(metric, translate)
            if re.search(",| that ", name):
                name = translate("list.quoted", text=name)
            titles.setdefault(key, {})[name] = None
    for key, names in titles.items():
        *others, last = names
        separator = translate("list.separator")
        listed = translate("list.and", others=separator.join(others), last=last) if others else last
        yield Message(key, metrics=listed)


def method_key(kind: str, method: str, metric: Metric, entries: Mapping[str, str]) -> str:
    """A method under weights or clusters has its plain sentence, unless it has its own."""
    if (
        method.startswith("beta")
        and metric.interval is IntervalMethod.DELONG
        and not metric.average
    ):
        method = "beta-auc"
    key = f"{kind}.{method}"
    return key if key in entries else key.removesuffix("-weighted").removesuffix("-clustered")


def _subgroups(model: ModelAnalysis) -> Iterator[Message]:
    if model.slicings:
        yield Message("methods.slices", columns=[column.name for column, _ in model.slicings])
    if any(column.period for column, _ in model.slicings):
        yield Message("methods.trend")
    if model.found:
        yield Message("methods.search")


def _figures(names: set[str], model: ModelAnalysis) -> Iterator[Message]:
    if "roc" in names and model.task.has_positive and model.settings.intervals != "none":
        yield Message("methods.roc")
    if "calibration" in names:
        yield Message("methods.calibration")
    if "decision_curve" in names:
        yield Message("methods.decision-curve")
