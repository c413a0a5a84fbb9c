"""The figures at the top of a page, at one threshold and at each stop of its slider."""

import math
from collections.abc import Iterable

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.sweep import along_thresholds
from hantei.counts.cells import Counts
from hantei.formulas import label
from hantei.formulas.metric import Metric
from hantei.language import Translator, amount
from hantei.presentation.compose.tables import remark
from hantei.presentation.document import KeyFigures, Section, Slider, SliderStop
from hantei.presentation.wording import interval, number, rule, title

_MOST_KEY_FIGURES = 4


def key_figures_section(model: ModelAnalysis, translate: Translator, note: str = "") -> Section:
    titles = {name: _card_title(model.metric(name), translate) for name in _names(model)}
    return Section("overview", [[KeyFigures(titles, _texts(model, translate, note))]])


def _card_title(metric: Metric, translate: Translator) -> str:
    """A card has room for a fuller name, if the catalogue has one."""
    key = f"metric.{metric.name}.card"
    return translate(key) if key in translate.entries else title(metric, translate)


def _names(model: ModelAnalysis) -> list[str]:
    return list(filter(model.has, model.task.defaults.headline))[:_MOST_KEY_FIGURES]


def _texts(model: ModelAnalysis, translate: Translator, note: str) -> dict[str, str]:
    texts = {}
    for name in _names(model):
        metric = model.metric(name)
        estimate = model.estimate(metric)
        limits = interval(metric, estimate, translate)
        level = model.settings.confidence
        texts[name] = number(metric, estimate.value, translate)
        texts[f"{name}.fraction"] = remark(metric, model, translate)
        texts[f"{name}.interval"] = limits and translate("page.interval", level=level, range=limits)
    if model.task.has_positive and model.summary.predictions:
        counts = model.summary.positive_counts
        texts.update(zip(Counts._fields, map(amount, counts[:6]), strict=False))
        texts["brief"] = translate("page.brief", fn=counts.fn, fp=counts.fp)
        has_threshold = model.task.threshold is not None
        texts["threshold"] = rule(model.task) if has_threshold else translate("page.as-predicted")
        texts["note"] = note
    return texts


def _stop(model: ModelAnalysis, translate: Translator, note: str) -> SliderStop:
    counts = model.summary.positive_counts
    recall = label.recall(counts).value
    threshold = math.nan if model.task.threshold is None else float(model.task.threshold)
    marks: dict[str, tuple[float] | tuple[float, float]] = {
        "scores": (threshold,),
        "roc": (label.fpr(counts).value, recall),
        "precision_recall": (recall, label.precision(counts).value),
        "thresholds": (threshold,),
    }
    return SliderStop(_texts(model, translate, note), marks)


def slider(
    scored: ModelAnalysis,
    initial: ModelAnalysis,
    named: Iterable[ModelAnalysis],
    translate: Translator,
    note: str,
) -> Slider:
    """`initial` is shown, with its `note`, until the slider moves. It also stops at the `named`."""
    home_stop = _stop(initial, translate, note)
    initial_cells = initial.summary.positive_counts.four
    stops: dict[float, SliderStop] = {}
    distances: dict[float, tuple[float, bool]] = {}
    for models in (along_thresholds(scored, initial.task.review_from), named, [initial]):
        for model in models:
            threshold = model.task.threshold
            if threshold is None or math.isnan(threshold):
                continue
            moved = translate("page.moved", rule=rule(model.task))
            stops[threshold] = home_stop if model is initial else _stop(model, translate, moved)
            cells = zip(model.summary.positive_counts.four, initial_cells, strict=True)
            distances[threshold] = sum(abs(a - b) for a, b in cells), model is not initial
    thresholds = sorted(stops)
    start = thresholds.index(min(thresholds, key=distances.__getitem__))
    return Slider([stops[threshold] for threshold in thresholds], home_stop, start)
