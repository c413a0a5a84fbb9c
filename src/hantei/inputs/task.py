"""What is being classified. Each kind of task holds all that is particular to it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np

from hantei.inputs.arrays import Array, Name, in_order, narrowest
from hantei.inputs.labels import Label
from hantei.inputs.logits import (
    Link,
    from_log_odds,
    from_log_probability,
    leads,
    log_softmax,
    to_log_odds,
)
from hantei.inputs.settings import TaskName, Terms
from hantei.inputs.thresholds import is_positive
from hantei.language import AllBut
from hantei.parallel import each_span

#: How the figures of the classes become one. "samples" is a mean over rows instead, and "ovo" one
#: over pairs of classes.
Average: TypeAlias = Literal["macro", "micro", "weighted", "samples", "ovo"]


class DefaultMetrics(NamedTuple):
    """The keys of the metrics that results have without being asked, where the data allows."""

    listed: Sequence[str]
    #: Those of `listed` that fit one screen.
    brief: Sequence[str]
    #: The key figures of a page. Of those that the data allows, it shows the first four.
    headline: Sequence[str]
    #: A comparison's verdict follows the first that every model has.
    verdict: Sequence[str]
    #: Each class's figures against the rest.
    by_class: Sequence[str]
    #: Each slice's figures, or None for `listed`.
    by_slice: Sequence[str] | None
    #: Slices are ranked by the first of these, and shown with the second.
    slice_columns: tuple[str, str]
    #: What each class of a slice is tested on. None of them may depend on its share of the rows.
    slice_tests: Sequence[str]
    calibration: Sequence[str]
    #: The figures that are shown against the threshold.
    tradeoff: Sequence[str] = ("recall", "precision", "f1")


_BY_CLASS = ("precision", "recall", "f1", "specificity", "npv")
_BY_SLICE = ("recall", "specificity", "precision", "accuracy", "f1", "roc_auc")
_ERROR_RATES = ("fnr", "fpr")
_OF_DIAGNOSIS = ("recall", "specificity", "precision", "npv", "lr_positive", "lr_negative", "dor")
_AREAS = ("roc_auc", "average_precision")
_LOSSES = ("brier", "log_loss")
_AVERAGED = tuple(
    f"{name}_{average}"
    for average in ("macro", "micro", "weighted")
    for name in ("precision", "recall", "f1")
)
_OF_ORDER = ("kappa_linear", "kappa_quadratic", "mae", "within_one")
# No scale of grades is longer than this.
_MOST_ORDERED_CLASSES = 100
_FEWEST_CLASSES_FOR_TOP_5 = 10


@dataclass(frozen=True, kw_only=True)
class Task(ABC):
    """The classes, and how a model's columns are read in terms of them."""

    #: Whether the figures are about one positive class, and not about every class alike.
    has_positive: ClassVar[bool] = False
    #: Whether each row is of exactly one class, so that there is a confusion matrix.
    is_single_label: ClassVar[bool] = True
    label_averages: ClassVar[tuple[Average, ...]] = ("macro", "micro", "weighted")

    #: What users and the JSON call it.
    name: TaskName
    labels: tuple[Label, ...]
    #: What the input calls them, where it numbers them and the user named them.
    numbers: tuple[Label, ...] | None = None
    #: The positions of those whose rows are ignored. They may still be predicted.
    ignored_classes: tuple[int, ...] = ()
    #: Labels that are read as another: NG as 不良品, or any other class as the negative one.
    synonyms: dict[Label, Label] = field(default_factory=dict)
    #: Whether the negative class is all the others together.
    is_one_vs_rest: bool = False
    #: Whether the positive class is, so that each kind of it has a miss rate of its own.
    has_kinds: bool = False
    #: The words of its reports.
    terms: Terms = "ml"
    #: Whether the user listed the classes, so that one that the sample lacks is known to exist.
    has_listed_labels: bool = False
    #: Whether their order means something: it was declared, or they are numbers.
    is_ordered: bool = True
    #: Where each class lies, if they are numbers in rising or falling order.
    scale: Array | None = field(default=None, compare=False)
    #: Whether a row may get no class. Its prediction is then the number of classes.
    has_undecided: bool = False
    #: The answers that decide nothing.
    undecided: frozenset[Label] = frozenset()
    #: Which column of each matrix belongs to each label.
    truth_columns: tuple[int, ...] | None = None
    score_columns: tuple[int, ...] | None = None
    pred_columns: tuple[int, ...] | None = None
    #: None where there are scores, but no threshold to apply to them.
    predicted_by: Literal["labels", "threshold", "highest"] | None = "labels"
    threshold: float | None = None
    #: In its place, where each label of a multilabel task has its own.
    thresholds: tuple[float, ...] | None = None
    #: Scores from here up to the threshold decide nothing.
    review_from: float | None = None
    #: Whether the threshold was chosen on the rows that it is judged on.
    is_tuned: bool = False
    lower_is_positive: bool = False
    #: Whether each of two columns that are not probabilities counts by its lead over the other.
    ranks_by_difference: bool = False
    has_scores: bool = False
    #: Whether the scores stand for values in [0, 1] that rise toward their class.
    has_unit_scores: bool = False
    #: Whether they were given as logits. They are then kept on a scale of logarithms.
    has_logits: bool = False
    #: Whether those logits look as if they were probabilities already.
    has_doubtful_logits: bool = False
    #: Whether each row is one element of a mask or of a sequence.
    is_elementwise: bool = False

    @property
    @abstractmethod
    def defaults(self) -> DefaultMetrics: ...

    @property
    def positive(self) -> Label | None:
        return None

    @property
    def input_labels(self) -> tuple[Label, ...]:
        return self.numbers or self.labels

    def absent_classes(self, support: Array) -> Array:
        """The positions of those that no row is of, though one could be."""
        is_absent = support == 0
        is_absent[list(self.ignored_classes)] = False
        return np.flatnonzero(is_absent)

    @property
    def link(self) -> Link | None:
        """From the scores as they are kept to probabilities, if they were given as logits."""
        return from_log_odds if self.has_logits else None

    def as_given(self, score: Array) -> Array:
        """The scores on the scale of the threshold."""
        return score if self.link is None else self.link(score)

    def read_scores(self, values: Array) -> Array:
        """The input's scores as they are ranked, with a column for each of `focus_classes`."""
        return in_order(leads(values) if self.ranks_by_difference else values, self.score_columns)

    @property
    def lacks_positive(self) -> bool:
        """Whether there are two classes, and nothing says which is positive."""
        return self.name == "binary" and not self.has_positive

    @property
    def focus_classes(self) -> list[int]:
        """The positions of the classes that have figures, and scores, of their own."""
        return list(range(len(self.labels)))

    @property
    def _of_undecided(self) -> tuple[str, ...]:
        return ("coverage", "selective_accuracy") if self.has_undecided else ()

    @property
    def shown_threshold(self) -> float | dict[Label, float] | None:
        """As `evaluate` takes it."""
        if self.thresholds is None:
            return self.threshold
        return dict(zip(self.labels, self.thresholds, strict=True))

    def one_vs_rest(self, position: int) -> "BinaryTask":
        label = self.labels[position]
        return BinaryTask(
            labels=(AllBut(label), label),
            terms=self.terms,
            has_undecided=self.has_undecided,
            predicted_by=self.predicted_by and "labels",
            lower_is_positive=self.lower_is_positive,
            has_scores=self.has_scores and not self.has_positive,
            has_unit_scores=self.has_unit_scores,
            has_logits=self.has_logits,
        )

    def at_threshold(self, threshold: float) -> Self:
        return replace(self, predicted_by="threshold", threshold=threshold)

    def are_probabilities(self, score: Array) -> bool:
        return self.has_unit_scores

    def predict(self, score: Array) -> Array | None:
        """The scores as predictions, in the form of the truth."""
        if (threshold := self.threshold) is None:
            return None
        pred = np.empty(score.shape, np.uint8 if self.is_single_label else bool)

        def decide(span: slice) -> None:
            given = self.as_given(score[span])
            pred[span] = is_called = is_positive(given, threshold, self.lower_is_positive)
            if self.review_from is not None:
                is_reviewed = (
                    is_positive(given, self.review_from, self.lower_is_positive) > is_called
                )
                pred[span] += 2 * is_reviewed.view(np.uint8)

        each_span(decide, *score.shape)
        return pred

    @abstractmethod
    def wrong_margin(self, truth: Array, pred: Array, score: Array) -> Array:
        """How firmly the scores of each wrong row point the wrong way."""

    def _past_threshold(self, truth: Array, score: Array) -> Array:
        """How far each score lies on the wrong side of the threshold, or of even odds."""
        middle = 0.5 * self.has_unit_scores if self.threshold is None else self.threshold
        given = np.nan_to_num(self.as_given(score).astype(float))
        lead: Array = given - np.nan_to_num(self.thresholds or middle)
        return np.where(truth.astype(bool) != self.lower_is_positive, -lead, lead)


@dataclass(frozen=True, kw_only=True)
class BinaryTask(Task):
    """Two classes, of which the second is positive. It alone has a score."""

    has_positive: ClassVar[bool] = True

    name: TaskName = "binary"
    positive_from: Literal["given", "convention", "column"] = "given"
    #: A lone score such as `pred_0`, whose number may be the negative class's or a model's.
    numbered_as_negative: Name | None = None

    @property
    def defaults(self) -> DefaultMetrics:
        leading = "accuracy", *self._of_undecided, *(("jaccard",) if self.is_elementwise else ())
        usual = DefaultMetrics(
            listed=(
                *leading, "recall", "precision", "specificity", "npv", "fpr",
                "fnr", "f1", "balanced_accuracy", "youden", "mcc", "kappa", "lr_positive",
                "lr_negative", *_AREAS, *_LOSSES,
            ),
            brief=(
                *leading, *_BY_CLASS, "balanced_accuracy", "mcc", *_AREAS,
                *_LOSSES, *(_ERROR_RATES if self.has_undecided else ()),
            ),
            headline=("recall", "precision", "fpr", "accuracy", *_AREAS),
            verdict=("roc_auc", "balanced_accuracy"),
            by_class=_BY_CLASS,
            by_slice=_BY_SLICE,
            slice_columns=("recall", "specificity"),
            slice_tests=("recall", "specificity", "roc_auc"),
            calibration=("calibration_slope", "calibration_intercept", "ece"),
        )  # fmt: skip
        if self.has_undecided:
            # An undecided row is no error, so the error rates are what a slice is judged by.
            usual = usual._replace(slice_tests=(*_ERROR_RATES, "roc_auc"))
        if self.terms == "clinical":
            of_test = (*_OF_DIAGNOSIS, *self._of_undecided, "accuracy", "roc_auc")
            usual = usual._replace(
                listed=list(dict.fromkeys([*of_test, *usual.listed])),
                brief=(*of_test, "brier"),
                headline=(*_OF_DIAGNOSIS, *_AREAS),
                tradeoff=_OF_DIAGNOSIS[:2],
            )
        if self.terms != "inspection" and not self.has_undecided:
            return usual._replace(by_slice=(*_BY_SLICE, "fnr")) if self.has_kinds else usual
        usual = usual._replace(
            by_slice=(*_BY_SLICE, *_ERROR_RATES, *self._of_undecided), slice_columns=_ERROR_RATES
        )
        if self.terms != "inspection":
            return usual
        of_undecided = self._of_undecided[:1]
        return usual._replace(
            listed=list(dict.fromkeys([*_ERROR_RATES, *usual.listed])),
            brief=(*_ERROR_RATES, *of_undecided, "accuracy", "precision", "npv", "roc_auc"),
            headline=(*_ERROR_RATES, *of_undecided, "precision", "accuracy", *_AREAS),
            tradeoff=_ERROR_RATES,
        )

    @property
    def positive(self) -> Label:
        return self.labels[1]

    @property
    def focus_classes(self) -> list[int]:
        return [1]

    def read_scores(self, values: Array) -> Array:
        if self.has_kinds and self.score_columns is not None:
            return self._against_negative(values, *self.score_columns)
        if self.has_logits and values.ndim == 2 and not self.ranks_by_difference:
            return to_log_odds(super().read_scores(log_softmax(values)))
        return super().read_scores(values)

    def _against_negative(self, values: Array, negative: int) -> Array:
        """From a column for each kind, and that of the negative class."""
        if self.has_logits:
            return -to_log_odds(log_softmax(values)[:, negative])
        others: Array = np.delete(values, negative, axis=1).sum(axis=1, dtype=float)
        return np.minimum(others, 1)

    def predict(self, score: Array) -> Array | None:
        if self.predicted_by != "highest":
            return super().predict(score)
        is_called: Array = score < 0 if self.lower_is_positive else score > 0
        return is_called.view(np.uint8)

    def wrong_margin(self, truth: Array, pred: Array, score: Array) -> Array:
        return self._past_threshold(truth, score)


@dataclass(frozen=True, kw_only=True)
class MulticlassTask(Task):
    """One class for each row, and none of them positive. Of two such, the `name` is "binary"."""

    name: TaskName = "multiclass"

    @property
    def defaults(self) -> DefaultMetrics:
        may_be_ordered = 2 < len(self.labels) <= _MOST_ORDERED_CLASSES
        of_order = _OF_ORDER if may_be_ordered and not self.is_elementwise else ()
        top = ("top5_accuracy",) if len(self.labels) >= _FEWEST_CLASSES_FOR_TOP_5 else ()
        overlap = ("jaccard_macro",) if self.is_elementwise else ()
        leading = "accuracy", *self._of_undecided, *top, *overlap
        return DefaultMetrics(
            listed=(
                *leading, "balanced_accuracy", *_AVERAGED, "mcc", "kappa",
                *of_order, "roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo",
                "average_precision_macro", *_LOSSES,
            ),
            brief=(
                *leading, "balanced_accuracy", "precision_macro", "f1_macro",
                "f1_weighted", "mcc", "roc_auc_ovr", *_LOSSES,
            ),
            headline=(*leading, "balanced_accuracy", "f1_macro", "roc_auc", "mcc"),
            verdict=("roc_auc", "balanced_accuracy"),
            by_class=(*_BY_CLASS, *_AREAS),
            by_slice=None,
            slice_columns=("balanced_accuracy", "accuracy"),
            # A class's specificity and AUC depend on how the other classes are mixed.
            slice_tests=("recall",),
            calibration=("ece",),
        )  # fmt: skip

    def are_probabilities(self, score: Array) -> bool:
        return self.has_logits or (self.has_unit_scores and sums_to_one(score))

    @property
    def link(self) -> Link | None:
        return from_log_probability if self.has_logits else None

    def read_scores(self, values: Array) -> Array:
        if self.has_logits:
            return log_softmax(in_order(values, self.score_columns))
        return super().read_scores(values)

    def predict(self, score: Array) -> Array:
        pred = np.empty(len(score), narrowest(score.shape[1]))
        best = np.argmin if self.lower_is_positive else np.argmax

        def decide(span: slice) -> None:
            pred[span] = best(score[span], axis=1)

        each_span(decide, *score.shape)
        return pred

    def wrong_margin(self, truth: Array, pred: Array, score: Array) -> Array:
        row, score = np.arange(len(truth)), self.as_given(score)
        pred = np.where(pred < len(self.labels), pred, truth)
        with np.errstate(invalid="ignore"):
            lead: Array = np.nan_to_num(score[row, pred].astype(float) - score[row, truth])
        return -lead if self.lower_is_positive else lead


@dataclass(frozen=True, kw_only=True)
class MultilabelTask(Task):
    """Any number of labels for each row. Truth and predictions are matrices of bools."""

    is_single_label: ClassVar[bool] = False
    label_averages: ClassVar[tuple[Average, ...]] = ("macro", "micro", "weighted", "samples")

    name: TaskName = "multilabel"

    @property
    def defaults(self) -> DefaultMetrics:
        return DefaultMetrics(
            listed=(
                "accuracy", "hamming_loss", *_AVERAGED, "f1_samples", "roc_auc_macro",
                "average_precision_macro", *_LOSSES,
            ),
            brief=(
                "accuracy", "hamming_loss", "precision_macro", "f1_macro", "f1_micro",
                "f1_weighted", "roc_auc_macro", *_LOSSES,
            ),
            headline=("accuracy", "recall_micro", "precision_micro", "f1_macro", *_AREAS),
            verdict=("roc_auc", "f1_macro"),
            by_class=(*_BY_CLASS, *_AREAS),
            by_slice=None,
            slice_columns=("recall_macro", "accuracy"),
            slice_tests=("recall", "specificity", "roc_auc"),
            calibration=(),
        )  # fmt: skip

    def predict(self, score: Array) -> Array | None:
        if self.thresholds is None:
            return super().predict(score)
        pairs = zip(self.as_given(score).T, self.thresholds, strict=True)
        return np.column_stack([is_positive(own, at, self.lower_is_positive) for own, at in pairs])

    def wrong_margin(self, truth: Array, pred: Array, score: Array) -> Array:
        margins = np.where(truth != pred, self._past_threshold(truth, score), -np.inf)
        return np.asarray(margins.max(axis=1))


def sums_to_one(score: Array) -> bool:
    """Whether every row does, but for rounding in a file."""
    return largest_sum_error(score) <= min(0.005 * score.shape[1], 0.05) + 1e-9


def largest_sum_error(probability: Array) -> float:
    """How far from 1 the sum of a row gets."""

    def error(span: slice) -> float:
        return float(np.abs(np.einsum("ij->i", probability[span], dtype=float) - 1).max(initial=0))

    return max(each_span(error, *probability.shape))
