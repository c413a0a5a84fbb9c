"""The variance of a mean over classes, whose rankings share their rows."""

import numpy as np

from hantei.arithmetic import divide, weighted_mean
from hantei.counts.pooling import pooled_labels
from hantei.counts.summary import Summary, memoized
from hantei.formulas.averages import averaging_weights
from hantei.formulas.lookup import RANKING_METRICS
from hantei.formulas.ranking_metric import RankingMetric
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.thresholds import mirrored
from hantei.parallel import each_span
from hantei.uncertainty.ranking_variance import VarianceComponents, variance_components

_AVERAGEABLE = [metric for metric in RANKING_METRICS if metric.table_influence is not None]


def averaged(
    components: VarianceComponents, metric: RankingMetric, summary: Summary
) -> VarianceComponents:
    """Those of the mean. It is allowed one pseudo-row in all, in the class that it moves most."""
    weights = averaging_weights(summary.support, metric.average)
    present = weights > 0
    shares = weights[present] / weights.sum()
    deviations = np.sqrt(components.variance[:, present].sum(axis=0)) * shares
    apart, in_step = (deviations**2).sum(), deviations.sum() ** 2
    variance = np.fmin(apart * _variance_inflation(metric, summary), in_step) if apart else apart
    return VarianceComponents(
        value=np.array([weighted_mean(components.value[present], shares)]),
        variance=np.array([[variance]]),
        size=components.size[:1, present].sum(axis=1, keepdims=True),
        drop=(components.drop[present] * shares).max(keepdims=True),
        rise=(components.rise[present] * shares).max(keepdims=True),
    )


def pooled(metric: RankingMetric, summary: Summary, confidence: float) -> VarianceComponents:
    """Those of the calls on all the labels together."""
    components = variance_components(pooled_labels(summary), metric, confidence)
    inflation = min(_variance_inflation(metric, summary), len(summary.task.labels))
    return components._replace(variance=components.variance * inflation)


def _variance_inflation(metric: RankingMetric, summary: Summary) -> float:
    """How many times more the mean varies than it would if the classes had rows of their own."""
    if not summary.task.is_single_label:
        # Scores go together more than the mistakes that they lead to, so that excess is doubled.
        labels = summary.multilabel
        return 2 * labels.variance_inflation - 1 if labels else np.inf
    position = [entry.name for entry in _AVERAGEABLE].index(metric.name)
    together, apart = _influence_squares(summary)[position, int(metric.average == "weighted")]
    return float(divide(together, apart)) if apart > 0 else 1.0


@memoized
def _influence_squares(summary: Summary) -> Array:
    if summary.given_influence_squares is not None:
        return summary.given_influence_squares
    return InfluenceTables(summary).squares(summary.require_rows())


class InfluenceTables:
    """A row's influence on each class's metrics, as steps along the outline of that ranking.

    They are small enough to send to every partition of a distributed frame.
    """

    def __init__(self, summary: Summary) -> None:
        support = summary.support
        weights = [averaging_weights(support, average) for average in ("macro", "weighted")]
        self._weights = np.array(weights)
        self._tables = {}
        for k in np.flatnonzero((support > 0) & (support < support.sum())).tolist():
            outline = summary.rankings[k].outline()
            # Below the last positive all negatives have one influence, so they need no search.
            steps = np.flatnonzero(outline.pos)[-1] + 1
            pos, neg = (np.append(m[:steps], m[steps:].sum()) for m in (outline.pos, outline.neg))
            by_metric = [metric.derivatives(1.0 * pos, 1.0 * neg) for metric in _AVERAGEABLE]
            influence = np.array([np.concatenate(sides) for sides in by_metric])
            self._tables[k] = outline.scores[:steps][::-1].copy(), influence

    def squares(self, rows: Rows) -> Array:
        """Sums over `rows` of squared influence: by metric, by average, and together or apart.

        Together, a row's influences on the classes are added before they are squared.
        """
        score, squares = rows.require_score(), rows.design.square_weighted(np.ones(len(rows)))

        def of_span(span: slice) -> Array:
            truth = rows.truth[span]
            weight = squares[span]
            together = np.zeros((len(_AVERAGEABLE), len(self._weights), len(truth)))
            apart = np.zeros(together.shape[:2])
            for k, (rising, influence) in self._tables.items():
                scores = mirrored(score[span, k]) if rows.task.lower_is_positive else score[span, k]
                step = np.full(len(truth), len(rising))
                above = np.flatnonzero(scores >= rising[0])
                step[above] -= rising.searchsorted(scores[above], side="right")
                step += (truth != k) * (len(rising) + 1)
                together += influence.take(step, axis=1)[:, None] * self._weights[:, k, None]
                by_step = np.bincount(step, weight, influence.shape[1])
                apart += np.outer((influence**2 * by_step).sum(axis=1), self._weights[:, k] ** 2)
            return np.stack([np.einsum("mai,mai,i->ma", together, together, weight), apart], -1)

        return np.asarray(np.sum(each_span(of_span, len(rows), cost=8 * score.shape[1]), axis=0))
