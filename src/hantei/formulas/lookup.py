"""From what a user calls a metric, such as "sensitivity", "f2_macro" or "再現率", to its entry."""

import difflib
import functools
import itertools
import operator
import re
from collections.abc import Iterable
from typing import get_args

from hantei.counts.summarize import Needs
from hantei.errors import InputError
from hantei.formulas import calibration, label, losses, ranking, top_k
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import METRICS, Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.settings import Terms
from hantei.inputs.task import BinaryTask, Task
from hantei.inputs.vocabulary import normalize_text
from hantei.language import LANGUAGES, catalogue

#: Importing a module of formulas enters them in the table.
FORMULA_MODULES = (label, ranking, losses, top_k, calibration)
RANKING_METRICS = [metric for metric in METRICS.values() if isinstance(metric, RankingMetric)]

_AVERAGED = re.compile(r"(.+?)_(macro|micro|weighted|samples|ovr_weighted|ovr|ovo)")
_WITH_PARAMETER = re.compile(r"([a-z_]+?)_?(\d*\.?\d+%?)(_[a-z]+)?")
_USUAL_AVERAGES = {"miou": "iou_macro", "mean_iou": "iou_macro", "mean_dice": "f1_macro"}
_AVERAGE_FIRST = re.compile(r"^(macro|micro|weighted)_(f\d+|precision|recall|auc|iou)$")


@functools.lru_cache(maxsize=512)
def find_metric(name: str, kind: type[Task] = BinaryTask) -> Metric:
    """The metric that `name` means for this kind of task."""
    spelled = _spelling(str(name))
    spelled = _USUAL_AVERAGES.get(spelled) or _AVERAGE_FIRST.sub(r"\2_\1", spelled)
    match = _AVERAGED.fullmatch(spelled)
    stem, suffix = match.groups() if match else (spelled, None)
    return _entry(stem, name).for_task(kind, suffix)


def find_label_metric(name: str) -> LabelMetric:
    """A metric of the positive class's predictions, which a threshold moves."""
    metric = find_metric(name)
    if not isinstance(metric, LabelMetric) or metric.average:
        raise InputError("not-of-threshold", metric=metric.key)
    return metric


def find_ranking_metric(name: str) -> RankingMetric:
    metric = find_metric(name)
    if not isinstance(metric, RankingMetric):
        raise InputError("needs-scores", metric=metric.key)
    return metric


def needs_of(metrics: Iterable[Metric]) -> Needs:
    return functools.reduce(operator.or_, (metric.needs for metric in metrics), Needs())


def _spelling(name: str) -> str:
    return re.sub(r"[ -](?=\w)", "_", normalize_text(name).casefold().replace("@", "_at_"))


@functools.cache
def _by_alias(*, with_parameter: bool = False) -> dict[str, Metric]:
    entries = [entry for entry in METRICS.values() if bool(entry.takes) == with_parameter]
    return {alias: entry for entry in entries for alias in (entry.name, *entry.aliases)}


@functools.cache
def _by_translation() -> dict[str, Metric]:
    names: dict[str, Metric] = {}
    for terms, lang in itertools.product(get_args(Terms), LANGUAGES):
        for entry in _by_alias().values():
            for field in ("name", "also"):
                words = catalogue(lang, terms).get(f"metric.{entry.name}.{field}", "")
                for word in filter(None, words.split("|")):
                    names.setdefault(_spelling(word), entry)
    return names


def _entry(name: str, asked: str) -> Metric:
    if entry := _by_alias().get(name) or _with_parameter(name) or _by_translation().get(name):
        return entry
    # Only a slip of the keyboard gets a suggestion. A name that is merely similar means another.
    for near in difflib.get_close_matches(name, _by_alias(), n=1, cutoff=0.82):
        raise InputError("unknown-metric-near", metric=asked, near=near)
    raise InputError(
        "unknown-metric",
        metric=asked,
        known=", ".join(key for key, entry in METRICS.items() if not entry.takes),
    )


def _with_parameter(name: str) -> Metric | None:
    if not (match := _WITH_PARAMETER.fullmatch(name)):
        return None
    entry = _by_alias(with_parameter=True).get(match[1] + (match[3] or ""))
    value = float(match[2].replace("%", "e-2"))
    if match[2].endswith("%") and value >= 1:
        return None
    if entry is None or entry.takes is None or not 0 < value < entry.takes.limit:
        return None
    is_whole = entry.takes.is_whole or (entry.takes.is_rows_or_share and value >= 1)
    if is_whole and not value.is_integer():
        return None
    bound = entry.with_parameter(value)
    # "f1.0" is F1, which has an entry of its own.
    return _by_alias().get(bound.key, bound)
