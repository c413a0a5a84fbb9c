"""What a paper says of the methods that ran, with its references."""

from collections.abc import Iterable, Iterator, Mapping

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.cutoffs import CUTOFF_METRICS
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.formulas.metric import IntervalMethod, Metric
from hantei.language import Message, Translator
from hantei.language.catalogues import entries_of
from hantei.presentation.compose.opening import size_in_words
from hantei.presentation.compose.tables import reported_metrics
from hantei.presentation.document import DisplayTable, Figure, NumberCell, Paragraph, Section
from hantei.presentation.view import Analysis, View, compared_metrics, models_of
from hantei.presentation.wording import rule, title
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
        *_intervals(analysis, view),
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
        *(_with_note(section, model, translate) for section in sections),
        Section("methods", [[methods]], translate("paper.methods")),
        *([Section("methods", [references], translate("paper.references"))] if references else []),
    ]


def _with_note(section: Section, model: ModelAnalysis, translate: Translator) -> Section:
    tables = [part for part in section.parts if isinstance(part, DisplayTable)]
    cells = (cell for table in tables for row in table.rows for cell in row)
    has_intervals = any(isinstance(cell, NumberCell) and len(cell.parts) == 3 for cell in cells)
    if not has_intervals:
        return section
    note = Paragraph(translate("paper.intervals", level=model.confidence), "aside")
    return section._replace(passages=[*section.passages, [note]])


def _sample(analysis: Analysis) -> Iterator[Message]:
    model = next(iter(models_of(analysis).values()))
    task, summary, source = model.task, model.summary, model.source
    size = size_in_words(model)
    if isinstance(analysis, ComparisonAnalysis):
        key = "compared" if analysis.is_paired else "cohorts"
        yield Message(
            f"methods.{key}", models=analysis.candidates, baseline=analysis.baseline, size=size
        )
    elif task.has_positive and not summary.design.is_weighted:
        negatives, positives = summary.support.tolist()
        labels = {"negative": task.labels[0], "positive": task.positive}
        yield Message(
            "methods.binary", size=size, positives=positives, negatives=negatives, **labels
        )
    else:
        yield Message("methods.sample", size=size)
    if source.dropped:
        yield Message("methods.dropped", rows=source.dropped)
    if source.ignored:
        yield Message("methods.ignored", rows=source.ignored, values=model.settings.ignore)
    if source.checked:
        yield Message("methods.sampled")
    if task.has_undecided:
        yield Message("methods.undecided")
    if model.settings.prevalence:
        yield Message("methods.prevalence", prevalence=model.settings.prevalence)


def _thresholds(analysis: Analysis, translate: Translator) -> Iterator[Message]:
    if not isinstance(analysis, ThresholdAnalysis):
        rules = {
            name: rule(m.task)
            for name, m in models_of(analysis).items()
            if m.task.threshold is not None
        }
        if len(set(rules.values())) == 1 and len(rules) == len(models_of(analysis)):
            yield Message("methods.threshold", rule=next(iter(rules.values())))
        else:
            yield from (
                Message("methods.threshold-of", model=n, rule=own) for n, own in rules.items()
            )
        return
    point = analysis.points[0]
    if not analysis.has_one_point:
        yield Message("methods.usual-points")
    elif point.objective and not point.money:
        key = "youden" if point.objective.name == "youden" else "optimised"
        yield Message(f"methods.{key}", metric=title(point.objective, translate))
    else:
        yield Message("methods.chosen")
    if analysis.has_one_point and point.guarantees:
        metrics = {constraint.metric.name for constraint in analysis.goal.constraints}
        if analysis.overall.summary.design.is_weighted:
            yield Message("methods.guarantee-sampled")
        elif metrics - {"precision"}:
            yield Message("methods.guarantee")
        if "precision" in metrics:
            yield Message("methods.guarantee-precision")
    yield Message("methods.optimistic")


def _intervals(analysis: Analysis, view: View) -> Iterator[Message]:
    translate = view.translator
    if isinstance(analysis, ComparisonAnalysis):
        metrics = compared_metrics(analysis, full=view.full)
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
        names = ["roc_auc", "average_precision"] if model.task.has_positive else []
        names += model.task.defaults.slice_columns if model.slicings else ()
        estimates = list(_estimates(model, names))
    elif isinstance(analysis, ThresholdAnalysis):
        estimates = [*_estimates(analysis.overall, ["roc_auc"])]
        if analysis.has_one_point:
            estimates += _estimates(
                analysis.chosen.analysis,
                [m.key for m in reported_metrics(analysis.chosen.analysis, view)],
            )
        for cutoff in analysis.cutoffs or ():
            estimates += _estimates(cutoff, CUTOFF_METRICS[:-1])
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
            titles.setdefault(key, {})[title(metric, translate)] = None
    for key, names in titles.items():
        *others, last = names
        separator = translate(
            "list.of-phrases" if any("," in name for name in names) else "list.separator"
        )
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
