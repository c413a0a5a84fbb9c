"""The cut-offs of a table, each with its figures."""

from collections.abc import Iterable, Sequence

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.errors import InputError
from hantei.inputs.settings import is_number
from hantei.inputs.thresholds import as_written

CUTOFF_METRICS = (
    "recall",
    "specificity",
    "precision",
    "npv",
    "lr_positive",
    "lr_negative",
    "youden",
)
_EVERY_SCORE_UP_TO = 20
#: Of more scores, those that just reach these levels of recall, and of specificity.
_LEVELS = np.array([0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
_MOST_CUTOFFS = 10_000


def usual_cutoffs(overall: ModelAnalysis, chosen: Iterable[float]) -> list[ModelAnalysis]:
    ranking = overall.whole_ranking()
    table = ranking.table()
    positions = np.arange(table.size)
    if table.size > _EVERY_SCORE_UP_TO:
        found, alarms = (mass.cumsum() / mass.sum() for mass in (table.pos, table.neg))
        last_allowed = alarms.searchsorted(1 - _LEVELS + 1e-12) - 1
        # A threshold that only adds false alarms to the one before it is no use.
        reached = np.append(_LEVELS - 1e-12, found[last_allowed[last_allowed >= 0]])
        positions = found.searchsorted(reached[reached > 0])
    thresholds = {*map(as_written, ranking.as_given(table.scores[positions])), *chosen}
    limits = overall.source.limits
    return [
        overall.at_threshold(threshold)
        for threshold in sorted(own for own in thresholds if is_number(own))
        if not any(limit.hides(threshold) for limit in limits)
    ]


def given_cutoffs(overall: ModelAnalysis, thresholds: Sequence[float]) -> list[ModelAnalysis]:
    """They were not chosen on these rows, so their figures are not optimistic."""
    overall.whole_ranking()
    given = np.ravel(np.array(thresholds, object)).tolist()
    if not 0 < len(given) <= _MOST_CUTOFFS or not all(map(is_number, given)):
        raise InputError("cutoffs", most=_MOST_CUTOFFS)
    for limit in overall.source.limits:
        for threshold in given:
            limit.check(threshold)
    plain = (own.item() if isinstance(own, np.generic) else own for own in given)
    return [overall.at_threshold(threshold, is_tuned=False) for threshold in plain]
