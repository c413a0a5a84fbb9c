"""Intervals for metrics that are so many rows out of so many."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from hantei.counts.cells import Counts
from hantei.counts.multilabel import count_marks
from hantei.formulas.table import Metric, Proportion, Ratio
from hantei.inputs.rows import Rows
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.evidence import Evidence, by_cluster
from hantei.uncertainty.shares import beta_limits, clustered, wilson

Formula: TypeAlias = Callable[[Counts], Proportion]
_ANY_COUNTS = Counts(1.0, 1.0, 1.0, 1.0)


def proportion_behind(metric: Metric) -> Formula | None:
    """The proportion that the metric is, or is a rising function of."""
    if metric.via:
        return metric.via[0]
    return metric if metric.reads == "counts" and type(metric(_ANY_COUNTS)) is Proportion else None


def independent_size(seen: Ratio, squares: Ratio) -> tuple[Any, Any]:
    """What weighted rows are worth for a proportion, and its variance."""
    share = seen.value
    spread = squares.part * (1 - share) ** 2 + (squares.of - squares.part) * share**2
    variance = Ratio(spread, seen.of**2).value
    # Kish's size ignores which rows are the heavy ones, and the variance sees only this sample.
    size = np.fmin(Ratio(seen.of**2, squares.of).value, Ratio(share * (1 - share), variance).value)
    return size, variance


def unit_spread(units: Ratio, mass: Any = 1, squares: Any = 1) -> tuple[float, float, float]:
    """A ratio's variance over independent units, and the effective and plain number of units."""
    total = (units.of * mass).sum()
    share = Ratio((units.part * mass).sum(), total).value
    groups = float(((units.of > 0) * Ratio(mass**2, squares).value).sum())
    spread = (squares * (units.part - share * units.of) ** 2).sum()
    variance = Ratio(spread * groups, total**2 * max(groups - 1, 1)).value
    return variance, Ratio(total**2, (squares * units.of**2).sum()).value, groups


def _cluster_counts(rows: Rows, question: int | None) -> Counts:
    """Each cluster's counts for one class, or summed over all the labels."""
    assert rows.pred is not None
    if question is None and rows.truth.ndim == 2:
        cells = count_marks(rows.truth, rows.pred, by_row=True)[:4]
    elif question is None:
        right = rows.truth == rows.pred
        cells = (right, ~right, ~right, len(rows.scheme.labels) - 2 + right)
    else:
        actual, called = rows.belongs(rows.truth, question), rows.belongs(rows.pred, question)
        cells = (actual & called, called > actual, actual > called, ~(actual | called))
    return Counts.of(by_cluster(rows, cell) for cell in cells)


def size_of(formula: Formula, evidence: Evidence, questions: list[int] | None) -> tuple[Any, Any]:
    """The share and the rows it is worth, for each of `questions` or for all classes pooled."""
    summary, rows = evidence.summary, evidence.clustered
    assert summary.by_class is not None and summary.squares_by_class is not None
    seen, squares = (
        formula(counts.summed() if questions is None else counts.pick(questions))
        for counts in (summary.by_class, summary.squares_by_class)
    )
    share = seen.value
    size, variance = independent_size(seen, squares)
    if rows is not None:
        asked: Sequence[int | None] = questions or [None]
        spreads = [
            unit_spread(formula(evidence.once(("clusters", q), partial(_cluster_counts, rows, q))))
            for q in asked
        ]
        spread, units, groups = np.array(spreads).T.reshape(3, *np.shape(share))
    elif questions is None and summary.marks is not None:
        # The labels of one row are a cluster.
        marks = summary.marks
        spread, units, groups = unit_spread(formula(marks.by_row), marks.mass, marks.squares)
    else:
        return share, size if summary.weighted else seen.of
    effect, worst = Ratio(spread, variance).value, Ratio(size, units).value
    return share, clustered(size, share, effect, worst, groups, evidence.settings.confidence)


def limits(share: Any, size: Any, evidence: Evidence) -> Interval:
    classic, confidence = evidence.settings.intervals == "classic", evidence.settings.confidence
    low, high = (wilson if classic else beta_limits)(share, size, confidence)
    return Interval(low, high, ("wilson" if classic else "clopper-pearson") + suffix(evidence))


def suffix(evidence: Evidence) -> str:
    return "-clustered" if evidence.clustered else "-weighted" if evidence.summary.weighted else ""


def proportion_interval(
    metric: Metric, evidence: Evidence, questions: list[int] | None
) -> Interval:
    formula = proportion_behind(metric)
    assert formula is not None
    low, high, method = limits(*size_of(formula, evidence, questions), evidence)
    if metric.via:
        low, high = metric.via[1](low), metric.via[1](high)
    return Interval(low, high, method)
