"""The figures at the top of a page, at one threshold and at each stop of its slider."""

import itertools
from collections.abc import Iterable

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.sweep import along_thresholds
from hantei.counts.cells import Counts
from hantei.formulas.metric import Metric
from hantei.language import Translator, amount
from hantei.presentation.compose.opening import verdict
from hantei.presentation.compose.tables import remark
from hantei.presentation.document import KeyFigures, Section, Slider, SliderStop
from hantei.presentation.figures.rankings import places_of
from hantei.presentation.wording import interval, number, rule, title

_MOST_KEY_FIGURES = 4


def key_figures_section(model: ModelAnalysis, translate: Translator, note: str = "") -> Section:
    titles = {name: _card_title(model.metric(name), translate) for name in _names(model)}
    figures = KeyFigures(titles, _texts(model, translate, note))
    return Section("overview", [[figures]], is_at_threshold=False)


def _card_title(metric: Metric, translate: Translator) -> str:
    """A card has room for a fuller name, if the catalogue has one."""
    key = f"metric.{metric.name}.card"
    return translate(key) if key in translate.entries else title(metric, translate)


def _names(model: ModelAnalysis) -> list[str]:
    return list(
        itertools.islice(filter(model.has, model.task.defaults.headline), _MOST_KEY_FIGURES)
    )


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
        texts["verdict"] = verdict(model, translate)
        texts["brief"] = translate("page.brief", fn=counts.fn, fp=counts.fp)
        has_threshold = model.task.threshold is not None
        texts["threshold"] = rule(model.task) if has_threshold else translate("page.as-predicted")
        texts["note"] = note
    return texts


def slider(
    scored: ModelAnalysis,
    initial: ModelAnalysis,
    named: Iterable[ModelAnalysis],
    translate: Translator,
    note: str,
) -> Slider:
    """`initial` is shown, with its `note`, until the slider moves. It also stops at the `named`."""
    task = initial.task
    thresholds = [model.task.threshold for model in (*named, initial)]
    found = along_thresholds(scored, task.review_from, thresholds, _names(initial))
    lacks_intervals = found[0].model.settings.intervals != scored.settings.intervals
    moved = translate("page.no-intervals") if lacks_intervals else ""
    home = SliderStop(_texts(initial, translate, note), places_of(initial))
    stops = [
        SliderStop(_texts(model, translate, moved), places_of(model), threshold, reach)
        for threshold, reach, model in found
    ]

    def distance(at: int) -> tuple[float, bool]:
        cells = zip(
            found[at].model.summary.positive_counts.four,
            initial.summary.positive_counts.four,
            strict=True,
        )
        return sum(abs(a - b) for a, b in cells), found[at].threshold != task.threshold

    start = min(range(len(stops)), key=distance)
    key = "page.stays-predicted" if task.threshold is None else "page.stays"
    label = "" if note else translate(key, rule=rule(task))
    if stops[start].threshold == task.threshold:
        home = stops[start] = stops[start]._replace(texts=home.texts)
    return Slider(stops, home, start, "≤" if task.lower_is_positive else "≥", label)
