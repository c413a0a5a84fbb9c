"""The seeded percentile bootstrap (Efron 1979), of whole rows or whole clusters.

Unweighted rows are drawn from their counts, which is the same thing at a fraction of the cost.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hantei.counts.blocks import Mass, Steps
from hantei.counts.cells import Counts, histogram
from hantei.counts.distinct import distinct_rows
from hantei.counts.scores import ScoreCounts
from hantei.errors import InputError
from hantei.formulas.summary import Summary, summarize
from hantei.formulas.table import Metric
from hantei.formulas.values import class_values, label_ratio, ratio_of
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.parallel import BLOCK, each
from hantei.uncertainty.draws import DRAWS, draw_count, quantiles
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.evidence import Evidence

_BATCHES = 16


def bootstrap_intervals(
    metrics: Sequence[Metric], evidence: Evidence, *, by_class: bool
) -> list[Interval]:
    summary, prevalence = evidence.summary, evidence.settings.prevalence
    plain = not summary.weighted and not evidence.clustered
    draws: dict[int, Array] = {}
    for index, metric in enumerate(metrics):
        if plain and metric.reads == "counts" and summary.confusion is not None:
            counts = evidence.once("resampled", lambda: _resampled_cells(evidence))
            if by_class:
                draws[index] = metric(counts._replace(cells=None)).value
            else:
                draws[index] = label_ratio(metric, counts, evidence.binary, prevalence).value
        elif plain and metric.reads == "steps" and evidence.binary and not summary.thinned:
            draws[index] = _resampled_steps(metric, summary.rankings[0], evidence.random())

    if rest := [index for index in range(len(metrics)) if index not in draws]:
        if evidence.rows is None:
            raise InputError("bootstrap-needs-rows")

        def values(summaries: list[Summary]) -> list[Any]:
            return [
                class_values(metrics[i], summaries[0])
                if by_class
                else ratio_of(metrics[i], summaries[0], prevalence).value
                for i in rest
            ]

        drawn = resample([evidence.rows], [metrics[i] for i in rest], values, evidence.random())
        draws |= dict(zip(rest, drawn, strict=True))
    method = "bootstrap-clustered" if evidence.clustered else "bootstrap"
    return [
        Interval(*quantiles(draws[i], evidence.settings.confidence), method)
        for i in range(len(metrics))
    ]


def _resampled_cells(evidence: Evidence) -> Counts:
    assert evidence.summary.confusion is not None
    cells = evidence.summary.confusion.cells
    rows, draws = cells.mass.sum(), draw_count(len(cells.mass), evidence.settings.confidence)
    return cells._replace(
        mass=evidence.random().multinomial(rows, cells.mass / rows, draws)
    ).counts()


def _resampled_steps(metric: Metric, counts: ScoreCounts, random: np.random.Generator) -> Array:
    """The rows stay sorted, so a draw only changes how often each is counted."""
    table, (positives, negatives, *_) = counts.table(), counts.total
    at = table.pos.nonzero()[0]
    tp, fp, tied = table.pos.cumsum()[at], table.neg.cumsum()[at], table.neg[at]
    if metric.name == "roc_auc":
        # Positives with no negative between them are all alike.
        last = np.append((fp[1:] != fp[:-1]) | (tied[:-1] > 0), True)[: len(at)]
        tp, fp, tied = tp[last], fp[last], tied[last]
    rows, size, any_ties = positives + negatives, len(tp), bool(tied.any())
    # The rows are lined up, positives first. A draw is needed only at these places in the line.
    places = np.concatenate(
        [[0], tp, positives + fp, *([positives + fp - tied] if any_ties else [])]
    )
    edges, which = np.unique(np.append(places, rows), return_inverse=True)

    def one(random: np.random.Generator) -> float:
        if rows > 20 * len(edges):
            reached = random.multinomial(rows, np.diff(edges, prepend=0) / rows).cumsum()[
                which[:-1]
            ]
        else:
            picks = random.integers(1, rows + 1, rows, dtype=np.uint32)
            reached = np.bincount(picks, minlength=rows + 1).cumsum()[places]
        drawn = int(reached[size])
        if not 0 < drawn < rows:
            return np.nan
        tp, fp = reached[1 : size + 1], reached[size + 1 : 2 * size + 1]
        steps = Steps(
            tp, fp - drawn, tp - reached[:size], fp - reached[2 * size + 1 :] if any_ties else 0
        )
        if metric.name != "roc_auc":
            kept = steps.pos.nonzero()[0]
            steps = Steps._make(c[kept] if isinstance(c, np.ndarray) else c for c in steps)
        return float(metric(steps, Mass(drawn, rows - drawn)).value)

    return np.array(_in_batches(one, random, rows))


def _in_batches(
    one: Callable[[np.random.Generator], Any], random: np.random.Generator, rows: int
) -> list[Any]:
    """`DRAWS` results. Each batch has its own generator, so threads do not change them."""
    batches = each(
        lambda own: [one(own) for _ in range(DRAWS // _BATCHES)],
        random.spawn(_BATCHES),
        rows * DRAWS if rows > BLOCK // 8 else 0,
    )
    return [result for batch in batches for result in batch]


def resample(
    models: Sequence[Rows],
    metrics: Sequence[Metric],
    values: Callable[[list[Summary]], list[Any]],
    random: np.random.Generator,
) -> Iterator[Array]:
    """The draws of each of `values`, with every model summarized on the same drawn rows."""
    first = models[0]
    own = [column for rows in models for column in (rows.pred, rows.score)]
    examples, kind = distinct_rows([first.truth, *own, first.weight, first.cluster])
    times = histogram(kind, len(examples), first.count)
    models = [replace(rows.take(examples), summed_squares=None) for rows in models]
    reads = {"pairs" if metric.average == "ovo" else metric.reads for metric in metrics}
    total = int(times.sum())
    cluster = (
        None if models[0].cluster is None else np.unique(models[0].cluster, return_inverse=True)[1]
    )
    owner = np.repeat(np.arange(len(times)), times) if total <= 20 * len(times) else None

    def one(random: np.random.Generator) -> list[Any]:
        if cluster is not None:
            groups = int(cluster.max()) + 1
            count = (
                times * np.bincount(random.integers(groups, size=groups), minlength=groups)[cluster]
            )
        elif owner is not None:
            count = np.bincount(owner[random.integers(total, size=total)], minlength=len(times))
        else:
            count = random.multinomial(total, times / total)
        kept = count.nonzero()[0]
        drawn = [replace(rows.take(kept), count=count[kept]) for rows in models]
        return values([summarize(rows, reads, spread=False) for rows in drawn])

    return map(np.array, zip(*_in_batches(one, random, len(times)), strict=True))
