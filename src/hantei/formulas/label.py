"""Metrics of predicted labels. Each works on arrays: classes, thresholds, slices or draws."""

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.cells import Cells, Counts
from hantei.formulas.label_metric import metric
from hantei.formulas.metric import UNBOUNDED, PairedTest, Parameter
from hantei.formulas.ratio import Proportion, Ratio
from hantei.inputs.task import MulticlassTask, MultilabelTask

SIGNED = (-1.0, 1.0)


def exact_match(c: Counts) -> Proportion:
    """Whether all the labels of a row are right, from that row's counts."""
    return Proportion(1.0 * (c.fp + c.fn == 0), of=1)


@metric(
    written="(TP + TN) / (TP + FP + FN + TN + UP + UN)",
    aliases=("acc",),
    has_majority_baseline=True,
    whole_matrix=True,
    test=PairedTest.MCNEMAR,
    variants={
        MultilabelTask: {
            "name": "exact_match",
            "formula": exact_match,
            "average": "samples",
            "is_all_or_nothing": True,
        }
    },
)
def accuracy(c: Counts) -> Proportion:
    """Share of rows that were called rightly."""
    if c.cells is not None:
        c = c.of_own_class()
    return Proportion(c.tp + c.tn, of=c.rows)


@metric(
    written="(TP + FP + FN + TN) / (TP + FP + FN + TN + UP + UN)",
    whole_matrix=True,
    test=PairedTest.MCNEMAR,
)
def coverage(c: Counts) -> Proportion:
    """Share of rows that were decided."""
    if c.cells is not None:
        c = c.of_own_class()
    return Proportion(c.decided, of=c.rows)


@metric(written="(TP + TN) / (TP + FP + FN + TN)", whole_matrix=True)
def selective_accuracy(c: Counts) -> Proportion:
    """Share of the decided rows that were called rightly (El-Yaniv and Wiener 2010)."""
    if c.cells is not None:
        c = c.of_own_class()
    return Proportion(c.tp + c.tn, of=c.decided)


@metric(
    written="TP / (TP + FN + UP)",
    aliases=("sensitivity", "tpr"),
    uses_prevalence=False,
    test=PairedTest.MCNEMAR,
    equals_accuracy=("micro", "weighted"),
)
def recall(c: Counts) -> Proportion:
    """Share of actual positives that were found."""
    return Proportion(c.tp, of=c.positives)


@metric(written="TP / (TP + FP)", aliases=("ppv",), equals_accuracy=("micro",))
def precision(c: Counts) -> Proportion:
    """Share of predicted positives that were right."""
    return Proportion(c.tp, of=c.tp + c.fp)


@metric(
    written="TN / (TN + FP + UN)", aliases=("tnr",), uses_prevalence=False, test=PairedTest.MCNEMAR
)
def specificity(c: Counts) -> Proportion:
    """Share of actual negatives that were passed."""
    return Proportion(c.tn, of=c.negatives)


@metric(written="TN / (TN + FN)")
def npv(c: Counts) -> Proportion:
    """Share of predicted negatives that were right."""
    return Proportion(c.tn, of=c.tn + c.fn)


@metric(
    written="FP / (FP + TN + UN)",
    aliases=("false_alarm_rate",),
    direction=-1,
    uses_prevalence=False,
    test=PairedTest.MCNEMAR,
)
def fpr(c: Counts) -> Proportion:
    """Share of actual negatives that raised a false alarm."""
    return Proportion(c.fp, of=c.negatives)


@metric(
    written="FN / (FN + TP + UP)",
    aliases=("miss_rate",),
    direction=-1,
    uses_prevalence=False,
    test=PairedTest.MCNEMAR,
)
def fnr(c: Counts) -> Proportion:
    """Share of actual positives that were missed."""
    return Proportion(c.fn, of=c.positives)


@metric(written="TP / (TP + FP + FN + UP)", aliases=("iou",))
def jaccard(c: Counts) -> Proportion:
    """Share of the rows that are or were called positive that were both."""
    return Proportion(c.tp, of=c.tp + c.fp + c.unfound)


def _f1_from_jaccard(share: Values) -> Values:
    return 2 * share / (1 + share)


@metric(
    written="(1 + β²) × TP / ((1 + β²) × TP + β² × FN + β² × UP + FP)",
    aliases=("f",),
    takes=Parameter(limit=1e6, key="f{value}"),
)
def fbeta(c: Counts, beta: float) -> Ratio:
    """Harmonic mean of precision and recall, in which recall counts `beta` times as much."""
    found = (1 + beta**2) * c.tp
    return Ratio(found, of=found + beta**2 * c.unfound + c.fp)


@metric(
    written="2 × TP / (2 × TP + FP + FN + UP)",
    aliases=("f", "f_measure", "f1_score", "dice"),
    via=(jaccard, _f1_from_jaccard),
    equals_accuracy=("micro",),
)
def f1(c: Counts) -> Ratio:
    """Harmonic mean of precision and recall."""
    return fbeta(c, 1)


@metric(
    written="(TP / (TP + FN + UP) + TN / (TN + FP + UN)) / 2",
    uses_prevalence=False,
    variants={MulticlassTask: {"formula": recall, "average": "macro"}},
)
def balanced_accuracy(c: Counts) -> Ratio:
    """Mean of recall and specificity."""
    pos, neg = c.positives, c.negatives
    return Ratio(c.tp * neg + c.tn * pos, of=2 * pos * neg)


@metric(
    written="TP / (TP + FN + UP) + TN / (TN + FP + UN) - 1",
    aliases=("informedness", "youden_j"),
    bounds=SIGNED,
    is_rate=False,
    uses_prevalence=False,
)
def youden(c: Counts) -> Ratio:
    """Recall plus specificity minus one."""
    return Ratio(c.tp * c.tn - c.unpassed * c.unfound, of=c.positives * c.negatives)


def _covariance(c: Counts) -> Values:
    """That of being of a class and being called so, times the rows squared."""
    return c.tp * (c.tn + c.un) - c.fp * c.unfound


def _uncalled(c: Counts) -> Values:
    return c.tn + c.un + c.unfound


@metric(
    written="(TP × TN - FP × FN) / √((TP + FP) × (TP + FN) × (TN + FP) × (TN + FN))",
    aliases=("matthews",),
    bounds=SIGNED,
    is_rate=False,
    whole_matrix=True,
)
def mcc(c: Counts) -> Ratio:
    """Correlation of truth and prediction (Matthews 1975; Gorodkin 2004 for N classes)."""
    actual = c.pool(lambda k: k.positives * k.negatives)
    # To leave a row undecided is one more answer, of which no row is.
    called = c.pool(lambda k: (k.tp + k.fp) * _uncalled(k) + k.up * k.decided)
    return Ratio(c.pool(_covariance), of=np.sqrt(actual * called))


@metric(
    written="2 × (TP × TN - FP × FN) / ((TP + FP) × (FP + TN) + (TP + FN) × (FN + TN))",
    aliases=("cohen_kappa",),
    bounds=SIGNED,
    is_rate=False,
    whole_matrix=True,
)
def kappa(c: Counts) -> Ratio:
    """Agreement beyond chance, as a share of the most there could be (Cohen 1960)."""
    return Ratio(c.pool(_covariance), of=c.pool(lambda k: k.positives * _uncalled(k)))


@metric(bounds=SIGNED, is_rate=False, whole_matrix=True, reads_cells=True)
def kappa_linear(c: Counts) -> Ratio:
    """Kappa for ordered classes, where a mistake costs its distance (Cohen 1968)."""
    if c.cells is None:
        return kappa(_with_undecided_wrong(c))
    cells, actual, called = _margins(c, c.cells)
    actual, called = actual.cumsum(axis=-1), called.cumsum(axis=-1)
    rows = actual[..., -1:]
    # A distance is the number of borders between classes that it crosses.
    by_chance = (actual * (called[..., -1:] - called) + called * (rows - actual)).sum(axis=-1)
    observed = cells.total(np.abs(cells.truth - cells.pred))
    return Ratio(by_chance - rows[..., 0] * observed, of=by_chance)


@metric(aliases=("qwk",), bounds=SIGNED, is_rate=False, whole_matrix=True, reads_cells=True)
def kappa_quadratic(c: Counts) -> Ratio:
    """Kappa for ordered classes, where a mistake costs its distance squared (Cohen 1968)."""
    if c.cells is None:
        return kappa(_with_undecided_wrong(c))
    cells, actual, called = _margins(c, c.cells)
    # Measured from the commonest class, the moments below do not cancel.
    rank = np.arange(cells.size) - actual.argmax(axis=-1)[..., None]
    rows = actual.sum(axis=-1)
    by_chance = rows * ((actual + called) * rank**2).sum(axis=-1)
    by_chance -= 2 * (actual * rank).sum(axis=-1) * (called * rank).sum(axis=-1)
    observed = cells.total((cells.truth - cells.pred) ** 2)
    return Ratio(by_chance - rows * observed, of=by_chance)


def _margins(c: Counts, cells: Cells) -> tuple[Cells, Values, Values]:
    """A matrix with every row decided, and how many rows are of each class and are called so."""
    if cells.has_undecided:
        cells = cells.pessimistic()
        c = cells.counts()
    return cells, c.positives, c.tp + c.fp


def _with_undecided_wrong(c: Counts) -> Counts:
    return Counts(c.tp, c.unpassed, c.unfound, c.tn)


@metric(
    aliases=("mean_absolute_error",),
    direction=-1,
    bounds=UNBOUNDED,
    is_rate=False,
    whole_matrix=True,
    reads_cells=True,
)
def mae(c: Counts) -> Ratio:
    """Mean distance of the prediction from the truth, for ordered classes."""
    if c.cells is None:
        return Ratio(c.unpassed + c.unfound, of=c.rows)
    return Ratio(c.cells.total(c.cells.distances()), of=c.positives.sum(axis=-1))


@metric(aliases=("adjacent_accuracy",), whole_matrix=True, reads_cells=True)
def within_one(c: Counts) -> Proportion:
    """Share of rows whose prediction is at most 1 from the truth, for ordered classes."""
    if c.cells is None:
        return coverage(c)
    is_near = c.cells.is_decided & (c.cells.distances() <= 1 + 1e-9)
    near = c.cells.total(is_near)
    return Proportion(near, of=near + c.cells.total(~is_near))


@metric(
    written="(TP / (TP + FN + UP)) / (FP / (FP + TN + UN))",
    aliases=("lr+",),
    bounds=UNBOUNDED,
    is_rate=False,
    uses_prevalence=False,
)
def lr_positive(c: Counts) -> Ratio:
    """How many times a positive call multiplies the odds of being positive."""
    return Ratio(c.tp * c.negatives, of=c.fp * c.positives)


@metric(
    written="(FN / (TP + FN + UP)) / (TN / (FP + TN + UN))",
    aliases=("lr-",),
    direction=-1,
    bounds=UNBOUNDED,
    is_rate=False,
    uses_prevalence=False,
)
def lr_negative(c: Counts) -> Ratio:
    """How many times a negative call multiplies the odds of being positive."""
    return Ratio(c.fn * c.negatives, of=c.tn * c.positives)


@metric(
    written="(TP × TN) / (FP × FN)",
    aliases=("diagnostic_odds_ratio",),
    bounds=UNBOUNDED,
    is_rate=False,
    uses_prevalence=False,
)
def dor(c: Counts) -> Ratio:
    """The odds of a positive call among positives over those among negatives (Glas et al. 2003)."""
    return Ratio(c.tp * c.tn, of=c.fp * c.fn)


@metric(
    written="(FP + FN + UP + UN) / (TP + FP + FN + TN + UP + UN)",
    direction=-1,
    whole_matrix=True,
    test=PairedTest.MCNEMAR,
)
def error_rate(c: Counts) -> Proportion:
    """Share of rows that were not called rightly."""
    if c.cells is not None:
        c = c.of_own_class()
    return Proportion(c.unpassed + c.unfound, of=c.rows)


@metric(
    written="(FP + FN + UP + UN) / (TP + FP + FN + TN + UP + UN)",
    aliases=("hamming",),
    direction=-1,
    whole_matrix=True,
    test=PairedTest.MCNEMAR,
    variants={MultilabelTask: {"average": "micro"}},
)
def hamming_loss(c: Counts) -> Proportion:
    """Share of the calls on all labels that were wrong. With one label a row, the error rate."""
    return error_rate(c)


@metric(written="(TP + FP) / (TP + FP + FN + TN + UP + UN)", direction=0, test=PairedTest.MCNEMAR)
def selection_rate(c: Counts) -> Proportion:
    """Share of rows that were called positive."""
    return Proportion(c.tp + c.fp, of=c.rows)


def expected_cost(c: Counts, miss: float, false_alarm: float) -> Ratio:
    """Mean cost of a row, given the cost of either mistake."""
    return Ratio(miss * c.fn + false_alarm * c.fp, of=c.rows)


def net_benefit(c: Counts, threshold: Values) -> Ratio:
    """True positives less false ones at the odds of the threshold (Vickers and Elkin 2006)."""
    return Ratio(c.tp - c.fp * threshold / (1 - threshold), of=c.rows)
