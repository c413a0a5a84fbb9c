"""How far each row pulls a metric of scores. Clusters and paired tests are built on this."""

from typing import Any

import numpy as np

from hantei.counts.cells import histogram
from hantei.counts.distinct import rank_codes
from hantei.counts.multilabel import count_marks
from hantei.counts.scores import mirrored
from hantei.formulas.losses import row_losses
from hantei.formulas.summary import equal_classes
from hantei.formulas.table import Metric
from hantei.formulas.values import class_shares
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.uncertainty.evidence import by_cluster


def table_influence(name: str, pos: Array, neg: Array) -> tuple[Array, Array]:
    """The derivative of a metric by the positive and by the negative mass at each score."""
    tp, fp = pos.cumsum(), neg.cumsum()
    with np.errstate(divide="ignore", invalid="ignore"):
        if name == "roc_auc":
            beaten, beating = 1 - (fp - neg / 2) / fp[-1], (tp - pos / 2) / tp[-1]
            auc = (pos * beaten).sum() / tp[-1]
            return (beaten - auc) / tp[-1], (beating - auc) / fp[-1]
        called = np.where(tp + fp > 0, tp + fp, 1)
        precision, pull = tp / called, pos / called
        gain = ((pull * (1 - precision))[::-1]).cumsum()[::-1]
        loss = ((pull * precision)[::-1]).cumsum()[::-1]
        return (precision - (pos * precision).sum() / tp[-1] + gain) / tp[-1], -loss / tp[-1]


def ranked_table(rows: Rows, scores: Array, positive: Array) -> tuple[Array, Array]:
    """Each row's cell of the score table, and that table as (negative, positive) pairs."""
    codes, size = rank_codes(mirrored(scores) if rows.scheme.lower_is_positive else scores)
    codes += codes
    codes += positive
    return codes, histogram(codes, 2 * size, rows.mass).reshape(size, 2)


def column_influence(name: str, rows: Rows, scores: Array, positive: Array) -> Array:
    cells, table = ranked_table(rows, scores, positive)
    of_pos, of_neg = table_influence(name, table[:, 1], table[:, 0])
    return np.column_stack([of_neg, of_pos]).ravel()[cells]


def row_values(metric: Metric, rows: Rows) -> Array:
    """Each row's loss, or its figure in a multilabel task."""
    if metric.reads == "rows":
        return row_losses(metric, rows)
    return metric(count_marks(rows.truth, rows.pred, by_row=True)).value  # type: ignore[no-any-return]


def row_influence(metric: Metric, rows: Rows, support: Array) -> Array:
    """The derivative of the metric by each row's mass."""
    if metric.reads != "steps":
        losses = row_values(metric, rows)
        mass = len(rows) if rows.mass is None else rows.mass.sum()
        return (losses - np.average(losses, weights=rows.mass)) / mass  # type: ignore[no-any-return]
    if rows.scheme.mode == "binary":
        return column_influence(metric.name, rows, *next(rows.scored()))
    weighted = equal_classes(rows, support) if metric.average == "ovo" else rows
    shares = class_shares(support, metric.average)
    total = np.zeros(len(rows))
    for share, column in zip(shares / shares.sum(), rows.scored(), strict=True):
        if share:
            total += share * column_influence(metric.name, weighted, *column)
    if metric.average == "ovo":
        # A class's total weight is fixed, so a row can only gain at the cost of its own class.
        means = np.bincount(rows.truth, total * np.asarray(weighted.mass), len(support))
        total = (total - means[rows.truth]) / support[rows.truth]
    return total


def variance_of(influence: Array, rows: Rows, positive: Array | None = None) -> tuple[float, float]:
    """The variance that rows of this influence give, and the number of units it was seen in.

    With `positive`, each class is corrected for its own size: DeLong's variance for independent
    rows, and Obuchowski's (1997) for clusters.
    """
    sides = [np.ones(len(rows), bool)] if positive is None else [positive, ~positive]

    def corrected(units: Any) -> Any:
        return units / max(units - 1, 1)

    if rows.cluster is None:
        mass = np.ones(len(rows)) if rows.mass is None else rows.mass
        squares = mass if rows.squares is None else rows.squares
        pull = squares * influence**2
        units = [(mass * side).sum() ** 2 / max((squares * side).sum(), 1e-300) for side in sides]
        variance = sum(
            (pull * side).sum() * corrected(n) for side, n in zip(sides, units, strict=True)
        )
        return float(variance), float(min(units))
    sums = [by_cluster(rows, influence * side) for side in sides]
    present = [by_cluster(rows, side) > 0 for side in sides]
    units = [np.count_nonzero(clusters) for clusters in present]
    variance = sum((pull**2).sum() * corrected(n) for pull, n in zip(sums, units, strict=True))
    if positive is not None:
        variance += (
            2 * (sums[0] * sums[1]).sum() * corrected(np.count_nonzero(present[0] | present[1]))
        )
    return max(float(variance), 0.0), float(min(units))
