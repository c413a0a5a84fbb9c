"""The tables of one model's metrics, classes and mistakes."""

from collections.abc import Mapping, Sequence

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import majority
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import Metric
from hantei.inputs.labels import Label
from hantei.language import Translator
from hantei.presentation.compose.matrix import MOST_IN_TABLE
from hantei.presentation.document import DisplayTable, Paragraph, Passage, Role, Section
from hantei.presentation.view import View, shown_metrics
from hantei.presentation.wording import fraction, interval, number, part_of, title, with_interval
from hantei.uncertainty.estimate import Estimate

#: With more classes than this, a report shows only the weakest few.
MOST_CLASSES_SHOWN = 15
_WEAKEST_CLASSES = 10


def remark(metric: Metric, model: ModelAnalysis, translate: Translator) -> str:
    """What a figure is a share of, and for accuracy what doing nothing would score."""
    prevalence = model.settings.prevalence
    text = fraction(metric, model.estimate(metric), model.task, translate)
    if prevalence and metric.uses_prevalence and not isinstance(metric, LabelMetric):
        return text or translate("report.as-sampled")
    if isinstance(metric, LabelMetric) and metric.has_majority_baseline and model.summary.matrix:
        label, baseline = majority(model.summary, prevalence)
        return translate("report.baseline", fraction=text, label=label, baseline=baseline)
    return text


def reported_metrics(model: ModelAnalysis, view: View, also: Metric | None = None) -> list[Metric]:
    is_full = view.lists_every_metric
    return list(dict.fromkeys([*shown_metrics(model, full=is_full), *([also] if also else [])]))


def metrics_section(model: ModelAnalysis, view: View, also: Metric | None = None) -> Section:
    translate, settings = view.translator, model.settings
    metrics = reported_metrics(model, view, also)
    estimates = dict(zip(metrics, model.estimates(metrics).values(), strict=True))
    if view.medium == "paper":
        table = _paper_table(estimates, model, translate)
        return Section("overview", [[table]], translate("paper.metrics"))
    rows = [
        [
            title(metric, translate),
            number(metric, estimate.value, translate),
            interval(metric, estimate, translate),
            remark(metric, model, translate),
        ]
        for metric, estimate in estimates.items()
    ]
    has_intervals = settings.intervals != "none"
    level = translate("report.interval", level=settings.confidence) if has_intervals else ""
    passages: list[Passage] = [
        [DisplayTable(["", translate("report.value"), level, ""], rows, "<>><")]
    ]
    if view.lists_every_metric:
        passages.append([_method_note(model, metrics, translate)])
    return Section("appendix", passages, translate("page.metrics"))


def _paper_table(
    estimates: Mapping[Metric, Estimate], model: ModelAnalysis, translate: Translator
) -> DisplayTable:
    rows = []
    for metric, estimate in estimates.items():
        name = title(metric, translate, estimate.prevalence)
        basis = "" if estimate.prevalence else part_of(estimate.fraction)
        if model.settings.prevalence and metric.uses_prevalence and not estimate.prevalence:
            name += f" ({translate('report.as-sampled')})"
        rows.append([name[0].upper() + name[1:], with_interval(metric, estimate, translate), basis])
    key = "paper.estimate" if model.settings.intervals == "none" else "paper.estimate-ci"
    header = [translate("paper.measure"), translate(key, level=model.confidence), "n/N"]
    return DisplayTable(header, rows, "<>>")


def _method_note(
    model: ModelAnalysis, metrics: Sequence[Metric], translate: Translator
) -> Paragraph:
    titles: dict[str, list[str]] = {}
    for metric in metrics:
        if method := model.estimate(metric).method:
            titles.setdefault(method, []).append(title(metric, translate))
    separator = translate("list.of-phrases")
    methods = [f"{method} ({separator.join(names)})" for method, names in titles.items()]
    return Paragraph(translate("report.methods", methods=methods) if methods else "", "aside")


def classes_section(model: ModelAnalysis, view: View) -> Section:
    """Each class against the rest, two metrics to a table. Of many, the weakest."""
    translate, labels = view.translator, list(model.task.labels)
    keys = list(model.classes[labels[0]])
    leading = ["recall", "precision"] if model.summary.predictions else keys
    if "jaccard" in keys:
        leading = ["jaccard", "recall"]
    others = [key for key in keys if key not in leading] if view.full else []
    pairs = [leading, *(others[at : at + 2] for at in range(0, len(others), 2))]
    notes: list[Passage] = []
    if len(labels) > MOST_CLASSES_SHOWN and not view.lists_every_row:
        labels.sort(
            key=lambda label: np.nan_to_num(model.classes[label][leading[0]].value, nan=np.inf)
        )
        note = translate("report.weakest-classes", shown=_WEAKEST_CLASSES, classes=len(labels))
        labels = labels[:_WEAKEST_CLASSES]
        notes = [[Paragraph(note, "aside")]]
    tables = [[_class_table(model, labels, pair, translate)] for pair in pairs]
    # Where there is no matrix to look at first, this table takes its place.
    role: Role = (
        "body"
        if len(model.task.labels) <= MOST_IN_TABLE[view.medium] and model.summary.matrix
        else "overview"
    )
    return Section(role, [*tables, *notes], translate("page.classes"))


def _class_table(
    model: ModelAnalysis, labels: list[Label], keys: list[str], translate: Translator
) -> DisplayTable:
    header, align = [translate("report.class")], "<"
    columns = [list(map(str, labels))]
    for key in keys:
        metric = find_metric(key)
        estimates = [model.classes[label][key] for label in labels]
        header.append(title(metric, translate))
        align += ">"
        columns.append([with_interval(metric, estimate, translate) for estimate in estimates])
        if estimates[0].fraction:
            header.append("")
            align += "<"
            columns.append([part_of(estimate.fraction) for estimate in estimates])
    return DisplayTable(header, list(map(list, zip(*columns, strict=True))), align)
