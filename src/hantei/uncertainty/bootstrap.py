"""The seeded percentile bootstrap (Efron 1979), of whole rows or whole clusters.

Unweighted rows are drawn from their counts, which is the same thing at a fraction of the cost.
"""

from collections.abc import Callable, Sequence

import numpy as np

from hantei.arithmetic import Values
from hantei.counts.blocks import ClassMass, CumulativeCounts
from hantei.counts.cells import Cells, Counts
from hantei.counts.distinct import distinct_rows
from hantei.counts.histogram import histogram
from hantei.counts.ranking import Ranking
from hantei.counts.summarize import summarize
from hantei.counts.summary import Summary
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.lookup import needs_of
from hantei.formulas.metric import Metric
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation
from hantei.parallel import R, each, threaded_work
from hantei.uncertainty.draws import DRAWS, draw_count, quantiles
from hantei.uncertainty.estimate import Interval

_BATCHES = 16
# From this many rows in a category, one multinomial draw is quicker than picking them one by one.
_ROWS_FOR_MULTINOMIAL = 20


def bootstrap_intervals(
    metrics: Sequence[Metric], summary: Summary, estimation: Estimation, *, by_class: bool = False
) -> dict[Metric, Interval]:
    draws = _draws_from_counts(metrics, summary, estimation, by_class)
    if rest := [metric for metric in metrics if metric not in draws]:

        def values(summaries: Sequence[Summary]) -> list[Values]:
            (drawn,) = summaries
            if by_class:
                return [metric.class_ratio(drawn).value for metric in rest]
            return [metric.ratio(drawn, estimation.prevalence).value for metric in rest]

        by_metric = resample([summary.require_rows()], rest, values, estimation.random())
        draws.update(zip(rest, by_metric, strict=True))
    method = "bootstrap-clustered" if summary.design.is_clustered else "bootstrap"
    return {m: Interval(*quantiles(draws[m], estimation.confidence), method) for m in metrics}


def _draws_from_counts(
    metrics: Sequence[Metric], summary: Summary, estimation: Estimation, by_class: bool
) -> dict[Metric, Array]:
    """The draws of those metrics that need no rows."""
    draws: dict[Metric, Array] = {}
    if not summary.design.is_simple:
        return draws
    of_labels = [metric for metric in metrics if isinstance(metric, LabelMetric)]
    if of_labels and summary.matrix:
        counts = _resampled_cells(summary.matrix, estimation)
        for metric in of_labels:
            if by_class:
                draws[metric] = metric(counts.one_vs_rest()).value
            else:
                draws[metric] = metric.of_classes(counts, summary.task, estimation.prevalence).value
    if summary.task.has_positive:
        for of_scores in metrics:
            if isinstance(of_scores, RankingMetric):
                draws[of_scores] = _resampled_ranking(
                    of_scores, summary.rankings[0], estimation.random()
                )
    return draws


def _resampled_cells(cells: Cells, estimation: Estimation) -> Counts:
    rows = cells.mass.sum()
    draws = draw_count(len(cells.mass), estimation.confidence)
    mass = estimation.random().multinomial(rows, cells.mass / rows, draws)
    return cells._replace(mass=mass).counts()


def _resampled_ranking(
    metric: RankingMetric, ranking: Ranking, random: np.random.Generator
) -> Array:
    """The rows stay sorted, so a draw only changes how often each is counted."""
    is_pairwise = metric.mean_over == "pairs"
    tp, fp, _, tied, _ = ranking.table().cumulative(ClassMass())
    if is_pairwise:
        # Positives with no negative between them are all alike.
        is_last = np.append((fp[1:] != fp[:-1]) | (tied[:-1] > 0), True)[: len(tp)]
        tp, fp, tied = tp[is_last], fp[is_last], tied[is_last]
    positives, scores = ranking.total.pos, len(tp)
    rows = positives + ranking.total.neg
    has_ties = bool(tied.any())
    # The rows are lined up, positives first. A draw is needed only at these places in the line.
    before_ties = positives + fp - tied if has_ties else fp[:0]
    places = np.concatenate([[0], tp, positives + fp, before_ties])
    edges, edge_of_place = np.unique(np.append(places, rows), return_inverse=True)
    shares = np.diff(edges, prepend=0) / rows

    def draw(random: np.random.Generator) -> float:
        if rows > _ROWS_FOR_MULTINOMIAL * len(edges):
            reached = random.multinomial(rows, shares).cumsum()[edge_of_place[:-1]]
        else:
            picks = random.integers(1, rows + 1, rows, dtype=np.uint32)
            reached = np.bincount(picks, minlength=rows + 1).cumsum()[places]
        drawn_positives = int(reached[scores])
        if not 0 < drawn_positives < rows:
            return np.nan
        tp = reached[1 : scores + 1]
        pos = tp - reached[:scores]
        past_ties = reached[scores + 1 : 2 * scores + 1]
        neg: Values = past_ties - reached[2 * scores + 1 :] if has_ties else 0
        fp = past_ties - drawn_positives
        if not is_pairwise:  # Other formulas may divide by the mass at or above a score.
            kept = pos.nonzero()[0]
            tp, fp, pos = tp[kept], fp[kept], pos[kept]
            neg = neg[kept] if has_ties else 0
        total = ClassMass(drawn_positives, rows - drawn_positives)
        return float(metric.formula(CumulativeCounts(tp, fp, pos, neg), total).value)

    return np.array(_in_batches(draw, random, rows))


def resample(
    models: Sequence[Rows],
    metrics: Sequence[Metric],
    values: Callable[[Sequence[Summary]], list[Values]],
    random: np.random.Generator,
) -> list[Array]:
    """The draws of each of `values`, with every model summarized on the same drawn rows."""
    truth, design = models[0].truth, models[0].design
    answers = [column for rows in models for column in (rows.pred, rows.score)]
    examples, kind = distinct_rows([truth, *answers, design.weight, design.cluster])
    distinct = [rows.take(examples) for rows in models]
    draw_counts = _count_sampler(histogram(kind, len(examples), design.count), distinct[0])
    needs = needs_of(metrics)

    def draw(random: np.random.Generator) -> list[Values]:
        count = draw_counts(random)
        kept = count.nonzero()[0]
        return values(
            [summarize(rows.take(kept).with_counts(count[kept]), needs) for rows in distinct]
        )

    by_draw = _in_batches(draw, random, len(examples))
    return list(map(np.array, zip(*by_draw, strict=True)))


def _count_sampler(counts: Array, rows: Rows) -> Callable[[np.random.Generator], Array]:
    """A function that draws how often each of these distinct rows is taken."""
    total = int(counts.sum())
    if rows.design.cluster is not None:
        codes, cluster = np.unique(rows.design.cluster, return_inverse=True)
        clusters = len(codes)

        def whole_clusters(random: np.random.Generator) -> Array:
            taken = np.bincount(random.integers(clusters, size=clusters), minlength=clusters)
            return np.multiply(counts, taken[cluster])

        return whole_clusters
    if total > _ROWS_FOR_MULTINOMIAL * len(counts):
        return lambda random: random.multinomial(total, counts / total)
    kind = np.repeat(np.arange(len(counts)), counts)
    return lambda random: np.bincount(
        kind[random.integers(total, size=total)], minlength=len(counts)
    )


def _in_batches(
    draw: Callable[[np.random.Generator], R], random: np.random.Generator, rows: int
) -> list[R]:
    """`DRAWS` results. Each batch has its own generator, so threads do not change them."""
    batches = each(
        lambda generator: [draw(generator) for _ in range(DRAWS // _BATCHES)],
        random.spawn(_BATCHES),
        threaded_work(rows, DRAWS),
    )
    return [result for batch in batches for result in batch]
