"""The cost of each row's mistake, where a column holds it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.analyses.candidates import ThresholdCandidates, cumulative_cells
from hantei.analyses.goals import Goal
from hantei.counts.cells import Counts
from hantei.counts.summarize import Needs, summarize
from hantei.errors import InputError
from hantei.formulas.lookup import find_metric
from hantei.inputs.columns import Columns
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.intervals import estimates


class Money(NamedTuple):
    """What the mistakes at one threshold cost, and what missing every positive would."""

    per_row: Estimate
    missed: float
    false_alarms: float
    of_positives: float


class Stakes(NamedTuple):
    #: Those at which something is at stake, each weighted by it.
    rows: Rows
    #: The sum of all stakes over the mass of all rows. A share of the stakes times this is a cost.
    per_row: float

    def counts(self, candidates: ThresholdCandidates) -> Counts:
        """The stakes in the four cells, at each candidate."""
        rows = self.rows
        first = candidates.first_calling(rows.task.as_given(rows.require_score()))
        pos, neg = (
            np.bincount(first, rows.design.weighted(rows.truth == side), len(candidates.pos))
            for side in (1, 0)
        )
        return cumulative_cells(pos, neg)

    def at(self, threshold: float, settings: Settings) -> Money:
        task = replace(self.rows.task.at_threshold(threshold), is_tuned=True)
        called = replace(self.rows, task=task, pred=task.predict(self.rows.require_score()))
        summary = summarize(called, Needs(predictions=True, rows=True))
        estimation = settings.estimation.unadjusted
        ((lost,),) = estimates([find_metric("error_rate")], summary, estimation)
        value, low, high = (self.per_row * end for end in (lost.value, lost.low, lost.high))
        cells = summary.positive_counts
        per_row = Estimate(value, low, high, lost.method, None, settings.prevalence, None, True)
        return Money(per_row, float(cells.fn), float(cells.fp), float(cells.positives))


def stakes_of(rows: Rows, columns: Columns, goal: Goal, prevalence: float | None) -> Stakes | None:
    """None unless a cost is a column."""
    miss, alarm = (
        columns.others[role].values if role in columns.others else cost
        for role, cost in zip(("cost_fn", "cost_fp"), goal.costs, strict=True)
    )
    if not isinstance(miss, np.ndarray) and not isinstance(alarm, np.ndarray):
        return None
    stake = np.where(rows.truth == 1, miss, alarm).astype(float)
    if (is_blank := np.isnan(stake)).any():
        side = rows.truth[is_blank.argmax()]
        name = columns.others["cost_fn" if side else "cost_fp"].name
        raise InputError("blank-cost", name=name, rows=rows.design.weighted(is_blank).sum())
    mass = np.bincount(rows.truth, rows.design.mass)
    if prevalence is not None:
        stake *= (np.array([1 - prevalence, prevalence]) * mass.sum() / mass)[rows.truth]
    if not stake.any():
        raise InputError("cost", miss=0, alarm=0)
    weighted = replace(rows, design=rows.design.reweighted(stake)).take(np.flatnonzero(stake))
    return Stakes(weighted, float(rows.design.weighted(stake).sum() / mass.sum()))
