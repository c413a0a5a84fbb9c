"""What a reader should know before trusting the figures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

import numpy as np

from hantei.counts.ranking import Ranking
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.label import mcc
from hantei.formulas.lookup import find_metric, find_ranking_metric
from hantei.formulas.losses import LossMetric, log_loss
from hantei.formulas.metric import METRICS
from hantei.inputs.ids import IdList
from hantei.inputs.labels import Label
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.source import Join, Source
from hantei.inputs.task import BinaryTask, Task
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.normal import FEW_UNITS, class_units, effective_clusters

#: With fewer rows of a class than this, even no errors leave its error rate anywhere up to 12%.
FEW_EXAMPLES = 30
#: The findings that depend on the threshold.
OF_PREDICTIONS = ("no-better-than-majority", "class-never-predicted")
#: The findings that all the models of a comparison share.
OF_DATA = (
    "truth-may-be-prediction",
    "class-absent",
    "few-examples",
    "few-clusters",
    "rows-dropped",
    "labels-merged",
    "ids-unmatched",
    "ids-repeated",
    "checked-unevenly",
)
# Standard deviations by chance: one-sided 5% for a finding, and 2.5% to stop and ask.
_NOTABLE = 1.645
_CONVINCING = 1.96
# Among many classes some look reversed by chance, so one must also be this far below a half.
_CLEARLY_REVERSED_AUC = 0.4


@dataclass(frozen=True)
class Finding:
    """Something to know before trusting the figures.

    Attributes:
        code: A name that stays the same in every language, such as "few-examples".
    """

    code: str
    _message: Message

    @property
    def message(self) -> str:
        """What was found, in English."""
        return str(self._message)

    def __repr__(self) -> str:
        return f"Finding({self.code!r}, {self.message!r})"


def finding(code: str, variant: str | None = None, /, **fields: object) -> Finding:
    return Finding(code, Message(f"finding.{variant or code}", **fields))


def auc_of(ranking: Ranking) -> float:
    return find_ranking_metric("roc_auc").of_ranking(ranking)


def _below_chance(ranking: Ranking) -> float:
    """How many standard deviations AUC lies below one half, were the scores pure noise."""
    auc = auc_of(ranking)
    if math.isnan(auc):
        return 0.0
    m = ranking.total.positives.effective_size
    n = ranking.total.negatives.effective_size
    return float((0.5 - auc) / math.sqrt((m + n + 1) / (12 * m * n)))


def refuse_reversed(summary: Summary) -> None:
    """Stop where the positive class was inferred from words and the score means the other."""
    task = summary.task
    if not isinstance(task, BinaryTask) or not summary.rankings:
        return
    (ranking,) = summary.rankings
    negative, positive = task.labels
    if (name := task.numbered_as_negative) and auc_of(ranking) < 0.5:
        raise InputError("score-of-negative", name=name, owner=negative, positive=positive)
    is_inferred = task.positive_from == "convention" and isinstance(positive, str)
    if is_inferred and _below_chance(ranking) > _CONVINCING:
        code = "score-means-positive" if task.lower_is_positive else "score-means-negative"
        raise InputError(code, positive=positive, negative=negative, auc=auc_of(ranking))


def refuse_shifted(summary: Summary) -> None:
    """Stop where column k was taken for class k, but the truth counts from 1 and lacks its last."""
    task, matrix = summary.task, summary.matrix
    is_assumed = task.predicted_by == "highest" and not task.has_listed_labels
    if not is_assumed or matrix is None or task.labels[0] != 0 or summary.support[0]:
        return
    shifted = matrix.total(matrix.pred == matrix.truth - 1)
    # Always answering one class is right, when shifted, on no more than the largest class.
    is_evident = summary.size >= FEWEST_ROWS_TO_INFER and shifted > summary.support.max()
    if is_evident and 2 * shifted > summary.support.sum():
        raise InputError("numbered-from-one", columns=len(task.labels))


def majority(summary: Summary, prevalence: float | None) -> tuple[Label, float]:
    """The commonest class, and the accuracy of always answering it."""
    shares = np.array([1 - prevalence, prevalence]) if prevalence else summary.support
    return summary.task.labels[int(shares.argmax())], float(shares.max() / shares.sum())


def about_truth(source: Source) -> Iterator[Finding]:
    """This comes first, since it would void every figure."""
    if source.doubt is not None:
        yield finding("truth-may-be-prediction", sign=source.doubt)


def about_tuning(task: Task) -> Iterator[Finding]:
    if task.is_tuned:
        yield finding("optimistic")


def about_predictions(summary: Summary, prevalence: float | None) -> Iterator[Finding]:
    if summary.predictions is None:
        return
    counts, is_present = summary.by_class, summary.support > 0
    if summary.matrix and is_present.sum() > 1:
        # A model that passes rows on is judged on those that it decides.
        key = "selective_accuracy" if counts.has_undecided and counts.decided.any() else "accuracy"
        accuracy = float(find_metric(key).ratio(summary, prevalence).value)
        label, baseline = majority(summary, prevalence)
        if accuracy <= baseline * (1 + 1e-12):
            # Such a model may still be of use, if it does tell the classes apart.
            discriminates = mcc(counts).value * math.sqrt(summary.size) > _CONVINCING
            variant = "accuracy-misleads" if discriminates else None
            figures = {"label": label, "accuracy": accuracy, "baseline": baseline}
            yield finding("no-better-than-majority", variant, **figures)
    never = np.flatnonzero(is_present & (counts.tp + counts.fp == 0))
    if len(never):
        yield finding("class-never-predicted", labels=[summary.task.labels[k] for k in never])


def about_scores(summary: Summary) -> Iterator[Finding]:
    task = summary.task
    if task.has_doubtful_logits:
        yield finding("logits-look-like-probabilities")
    reversed_aucs = {
        task.labels[k]: auc_of(ranking)
        for k, ranking in zip(task.focus_classes, summary.rankings, strict=False)
        if auc_of(ranking) < 0.5 and _below_chance(ranking) > _NOTABLE
    }
    if not reversed_aucs:
        return
    if task.has_positive:
        variant = "score-looks-upright" if task.lower_is_positive else None
        yield finding(
            "score-looks-reversed", variant, auc=reversed_aucs[task.positive], label=task.positive
        )
    elif min(reversed_aucs.values()) < _CLEARLY_REVERSED_AUC:
        yield finding("score-looks-reversed", "scores-look-reversed", labels=list(reversed_aucs))


def about_calibration(slope: Estimate, intercept: Estimate) -> Iterator[Finding]:
    if slope.high < 1 or slope.low > 1:
        variant = "too-extreme" if slope.value < 1 else "too-timid"
        yield finding("poorly-calibrated", variant, slope=slope.value)
    elif intercept.high < 0 or intercept.low > 0:
        variant = "too-high" if intercept.value < 0 else "too-low"
        yield finding("poorly-calibrated", variant, shift=intercept.value)


def about_losses(summary: Summary) -> Iterator[Finding]:
    """A mean of many rows is no firmer than the few that make up most of its sum."""
    metric = cast("LossMetric", METRICS[log_loss.__name__])
    if metric.lacks(summary) or summary.effective_support.sum() < FEW_EXAMPLES:
        return
    moments = metric.moments(summary)
    if 0 < moments.sum_wx < math.inf and (rows := moments.sum_wx**2 / moments.sum_w2x2) < FEW_UNITS:
        yield finding("loss-rests-on-few", rows=max(round(rows), 1))


def _effective_clusters(summary: Summary) -> float:
    """Kish's count of them. Figures of two classes are no firmer than either."""
    if summary.task.has_positive:
        return float(class_units(summary)[summary.support > 0].min())
    return effective_clusters(summary, None)


def _about_join(join: Join, *, is_sampled: bool) -> Iterator[Finding]:
    """In a sample, most rows are meant to have no truth."""
    for code, variant, (number, ids) in (
        ("ids-unmatched", "ids-without-answer", join.without_answer),
        ("ids-unmatched", "ids-without-truth", IdList(0, []) if is_sampled else join.without_truth),
        ("ids-repeated", None, join.repeated),
    ):
        if number:
            yield finding(code, variant, file=join.file, number=number, ids=ids)
    if join.unanswered_unlike:
        rows, how = join.without_answer.number, join.unanswered_unlike
        yield finding("rows-dropped", "rows-dropped-unlike", rows=rows, how=how)


def about_data(summary: Summary, source: Source) -> Iterator[Finding]:
    labels, sizes = summary.task.labels, summary.effective_support
    if len(absent := summary.task.absent_classes(summary.support)):
        yield finding("class-absent", labels=[labels[k] for k in absent])
    smallest_first = np.argsort(sizes, kind="stable").tolist()
    if few := [k for k in smallest_first if 0 < sizes[k] < FEW_EXAMPLES - 1e-6]:
        classes = [Message("finding.examples", label=labels[k], rows=round(sizes[k])) for k in few]
        variant = "few-effective-examples" if summary.design.is_weighted else None
        yield finding("few-examples", variant, classes=classes)
    if (
        summary.design.is_clustered
        and (clusters := _effective_clusters(summary)) < FEW_UNITS - 1e-6
    ):
        yield finding("few-clusters", clusters=clusters)
    if source.dropped:
        variant = "rows-dropped-unlike" if source.dropped_unlike else None
        yield finding("rows-dropped", variant, rows=source.dropped, how=source.dropped_unlike)
    if source.checked_unlike is not None:
        yield finding("checked-unevenly", how=source.checked_unlike)
    if join := source.join:
        yield from _about_join(join, is_sampled=bool(source.checked))
    if rows := source.unscored.get(source.model):
        yield finding("rows-unscored", rows=rows)
    if source.merged:
        merges = [
            Message("finding.spellings", label=label, spellings=spellings)
            for label, spellings in source.merged.items()
        ]
        yield finding("labels-merged", merges=merges)
