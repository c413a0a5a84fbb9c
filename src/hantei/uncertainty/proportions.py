"""Intervals for metrics that are so many independent rows out of so many."""

import numpy as np

from hantei.arithmetic import divide
from hantei.counts.cells import Counts
from hantei.counts.summary import Summary
from hantei.formulas.label import accuracy
from hantei.formulas.label_metric import ONE_ROW_IN_EACH_CELL, LabelMetric, ProportionFormula
from hantei.formulas.ratio import Proportion
from hantei.inputs.arrays import Array
from hantei.inputs.design import WeightSums
from hantei.inputs.settings import Estimation
from hantei.inputs.task import Task
from hantei.uncertainty.binomial import ShareEvidence, wilson_limits
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.pseudo_rows import pseudo_weights


def proportion_of(metric: LabelMetric, task: Task, *, by_class: bool) -> ProportionFormula:
    """From each class's counts, the proportion that the metric is or is a rising function of.

    It keeps the last axis: every class with `by_class`, and else one entry.
    """
    formula = _formula(metric, task, by_class)

    def proportion(counts: Counts) -> Proportion:
        if by_class:
            return formula(counts.one_vs_rest())
        if task.has_positive:
            return formula(counts.pick(task.focus_classes))
        whole = formula(counts.on_scale(task.scale) if task.is_single_label else counts.summed())
        return Proportion(np.expand_dims(whole.part, -1), np.expand_dims(whole.of, -1))

    return proportion


def _formula(metric: LabelMetric, task: Task, by_class: bool) -> ProportionFormula:
    if metric.is_accuracy(task) and not by_class:
        return accuracy
    if metric.proportion is None:
        raise TypeError(f"{metric.key} is not a proportion.")
    return metric.proportion


def _pseudo_rows(metric: LabelMetric, summary: Summary, by_class: bool) -> tuple[Array, Array]:
    """The weight of the heaviest hit that the sample may lack, and of the heaviest miss."""
    task, cells = summary.task, pseudo_weights(summary).cells
    if task.has_positive and not by_class:
        cells = cells.pick(task.focus_classes)
    elif not by_class:
        cells = Counts.of(cell.max(axis=-1, keepdims=True) for cell in cells.four)
        if task.is_single_label:
            cells = cells._replace(fp=0 * cells.tp, tn=0 * cells.tp)
    # An undecided row may weigh as any row of its class does.
    weights = np.array(
        [*cells.four, np.maximum(cells.tp, cells.fn), np.maximum(cells.fp, cells.tn)]
    )
    role = _formula(metric, task, by_class)(ONE_ROW_IN_EACH_CELL)
    is_miss = role.of > role.part
    if not task.has_undecided and is_miss[:4].any():
        weights[4:] = 0
    return weights[role.part > 0].max(axis=0), weights[is_miss].max(axis=0)


def share_evidence(metric: LabelMetric, summary: Summary, *, by_class: bool) -> ShareEvidence:
    task = summary.task
    proportion = proportion_of(metric, task, by_class=by_class)
    mass, squares = proportion(summary.by_class), proportion(summary.squares_by_class)
    evidence = ShareEvidence(
        hits=WeightSums(mass.part, squares.part),
        misses=WeightSums(mass.of - mass.part, np.maximum(squares.of - squares.part, 0)),
    )
    if summary.design.is_weighted:
        pseudo_hit, pseudo_miss = _pseudo_rows(metric, summary, by_class)
        evidence = evidence._replace(pseudo_hit=pseudo_hit, pseudo_miss=pseudo_miss)
    if by_class or (labels := summary.multilabel) is None:
        return evidence
    # The labels of one row are a cluster.
    by_row: Proportion = _formula(metric, task, by_class)(labels.by_pattern)
    squared_errors = labels.squares * (by_row.part - evidence.share * by_row.of) ** 2
    variance = divide(squared_errors.sum(), evidence.mass**2)
    return evidence.inflated(np.fmax(divide(variance, evidence.variance), 1))


def proportion_interval(
    metric: LabelMetric, summary: Summary, estimation: Estimation, *, by_class: bool = False
) -> Interval:
    evidence = share_evidence(metric, summary, by_class=by_class)
    interval = binomial_interval(evidence, summary, estimation)
    return interval if metric.is_accuracy(summary.task) else transformed(metric, interval)


def binomial_interval(
    evidence: ShareEvidence, summary: Summary, estimation: Estimation
) -> Interval:
    is_weighted, share = summary.design.is_weighted, evidence.share
    if estimation.intervals != "classic":
        method = "fay-feuer" if is_weighted else "clopper-pearson"
        return Interval(*evidence.limits(estimation.confidence), method)
    # Kish's size ignores which rows are the heavy ones, and the variance sees only this sample.
    size = np.fmin(evidence.kish_size, divide(share * (1 - share), evidence.variance))
    method = "wilson-weighted" if is_weighted else "wilson"
    return Interval(*wilson_limits(share, size, estimation.confidence), method)


def transformed(metric: LabelMetric, interval: Interval) -> Interval:
    """From the limits of a metric's proportion, its own."""
    if metric.via is None:
        return interval
    _, transform = metric.via
    return interval._replace(low=transform(interval.low), high=transform(interval.high))
