"""Each formula with the user's own numbers in it."""

import math
import re

from hantei.analyses.evaluation import ModelAnalysis
from hantei.counts.cells import Counts
from hantei.formulas.averages import OVER_CLASSES, averaging_weights
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import find_label_metric
from hantei.formulas.losses import LossMetric
from hantei.formulas.metric import Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.language import Translator, amount
from hantei.presentation.document import Bullets, Definition, Definitions, Passage, Section
from hantei.presentation.wording import number, title

_MOST_TERMS = 6
_WORKED_FOR_ONE_CLASS = ("precision", "recall", "f1")


def explanation_section(model: ModelAnalysis, translate: Translator) -> Section:
    entries = []
    for metric in model.listed:
        key = f"metric.{metric.name}.meaning"
        meaning = translate(key) if key in translate.entries else ""
        steps = [*_steps(metric, model, translate), number(metric, model.value(metric), translate)]
        entries.append(Definition(title(metric, translate), meaning, " = ".join(steps)))
    passages: list[Passage] = [[Bullets(_cell_key(model, translate))], [Definitions(entries)]]
    return Section("appendix", passages, translate("explain.title"), needs_title=True)


def _cell_key(model: ModelAnalysis, translate: Translator) -> list[str]:
    """What the four cells are and, without a positive class, one class's figures worked through."""
    task, summary = model.task, model.summary
    if summary.predictions is None:
        return []
    position = 1 if task.has_positive else int(summary.support.argmax())
    label, counts = task.labels[position], summary.by_class.pick(position)
    cells = zip(Counts._fields, counts.parts, strict=False)
    lines = [translate(f"explain.{cell}", count=float(count), label=label) for cell, count in cells]
    if not task.has_positive:
        for metric in map(find_label_metric, _WORKED_FOR_ONE_CLASS):
            name = translate("explain.of-class", name=title(metric, translate), label=label)
            value = number(metric, float(metric(counts).value), translate)
            lines.append(" = ".join([name, *_with_counts(metric, counts), value]))
    return lines


def _steps(metric: Metric, model: ModelAnalysis, translate: Translator) -> list[str]:
    """The expressions between a metric's name and its value."""
    if metric.average in OVER_CLASSES:
        return [_mean_over_classes(metric, model, translate)]
    if isinstance(metric, LabelMetric):
        return _label_steps(metric, model)
    value = model.value(metric)
    if not math.isfinite(value):
        return []
    if isinstance(metric, LossMetric):
        mean = metric.ratio(model.summary)
        return [f"{amount(mean.part)} / {amount(mean.of)}"]
    if isinstance(metric, RankingMetric) and metric.mean_over:
        neg, pos = model.summary.support.tolist()
        if metric.mean_over == "positives":
            return [f"{amount(value * pos)} / {amount(pos)}"]
        return [f"{amount(round(value * pos * neg, 6))} / ({amount(pos)} × {amount(neg)})"]
    return []


def _mean_over_classes(metric: Metric, model: ModelAnalysis, translate: Translator) -> str:
    shares = averaging_weights(model.summary.support, metric.average)
    terms = []
    for value, share in zip(metric.class_ratio(model.summary).value, shares.tolist(), strict=True):
        if share:
            factor = f"{amount(share)} × " if metric.average == "weighted" else ""
            terms.append(factor + number(metric, value, translate))
    shown = terms if len(terms) <= _MOST_TERMS else [*terms[:3], "…", terms[-1]]
    return f"({' + '.join(shown)}) / {amount(shares.sum())}"


def _label_steps(metric: LabelMetric, model: ModelAnalysis) -> list[str]:
    counts = model.summary.by_class
    if metric.average == "micro":
        return _with_counts(metric, counts.summed())
    if model.task.has_positive:
        prevalence = metric.adjusted_prevalence(model.settings.prevalence)
        return _with_counts(metric, counts.pick(1).at_prevalence(prevalence))
    fraction = model.estimate(metric).fraction
    return [" / ".join(map(amount, fraction))] if fraction else []


def _with_counts(metric: LabelMetric, counts: Counts) -> list[str]:
    """The formula as it is written, and with the counts in it."""
    # The correlations have no short formula where rows may be undecided.
    if not metric.written or (counts.has_undecided and metric.whole_matrix and not metric.is_rate):
        return []
    written = metric.written
    if not counts.has_undecided:
        written = re.sub(r" \+ (β² × )?U[PN]", "", written)
    written = written.replace("β", f"{metric.parameter or 1:g}")
    filled = re.sub("[TFU][PN]", lambda m: amount(float(getattr(counts, m[0].lower()))), written)
    return [written, filled]
