"""What an optimised threshold achieves on rows that it was not chosen on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hantei.analyses.candidates import Objective, ThresholdCandidates, cumulative_cells
from hantei.analyses.constraints import Constraints
from hantei.counts.cells import Counts
from hantei.counts.distinct import distinct_rows
from hantei.counts.folds import assign_folds
from hantei.counts.histogram import histogram
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.parallel import each

FOLDS = 5


class ClassFolds(NamedTuple):
    """One class's rows: the first candidate that calls each, its fold, and its mass."""

    candidate: Array
    fold: Array
    mass: Array | None

    def by_candidate(self, rows: Array, size: int) -> Array:
        at = rows.nonzero()[0]
        return np.bincount(self.candidate[at], None if self.mass is None else self.mass[at], size)


def cross_validated(
    objectives: Sequence[Objective], constraints: Constraints, rows: Rows, seed: int
) -> list[float | None]:
    """Each objective's value when every row is judged by a threshold chosen without its fold."""
    candidates = constraints.candidates
    size = len(candidates.pos)
    positives, negatives = _assign(candidates, rows, np.random.default_rng(seed))

    def held_out_cells(fold: int) -> list[list[float]]:
        pos, neg = (side.by_candidate(side.fold == fold, size) for side in (positives, negatives))
        if rows.design.is_weighted:  # A difference of sums of weights would not be exactly 0.
            rest = (side.by_candidate(side.fold != fold, size) for side in (positives, negatives))
            training = cumulative_cells(*rest)
        else:
            training = cumulative_cells(candidates.pos - pos, candidates.neg - neg)
        has_both_classes = training.tp[-1] > 0 and training.tn[0] > 0
        cells = []
        for objective in objectives:
            best = (
                objective.best(training, constraints.allowed(training))
                if has_both_classes
                else None
            )
            if best is None:
                cells.append([math.nan] * 4)
            else:
                called, passed = slice(best + 1), slice(best + 1, None)
                tp, fp = pos[called].sum(), neg[called].sum()
                fn, tn = pos[passed].sum(), neg[passed].sum()
                cells.append([tp, fp, fn, tn])
        return cells

    totals = np.sum(each(held_out_cells, range(FOLDS), 10 * size), axis=0, dtype=float)
    values = [
        float(objective.value(Counts.of(cells)))
        for objective, cells in zip(objectives, totals, strict=True)
    ]
    return [value if math.isfinite(value) else None for value in values]


def _assign(
    candidates: ThresholdCandidates, rows: Rows, random: np.random.Generator
) -> list[ClassFolds]:
    """The positives' folds and the negatives'. They are stratified, or else keep clusters whole."""
    design = rows.design
    if design.is_simple:
        return [
            ClassFolds(*assign_folds(m, FOLDS, random)) for m in (candidates.pos, candidates.neg)
        ]
    candidate = candidates.first_calling(rows.task.as_given(rows.require_score()))
    examples, kind = distinct_rows([rows.truth, candidate, design.weight, design.cluster])
    counts = histogram(kind, len(examples), design.count)
    fold_of_row = None
    if design.cluster is not None:
        fold_of_row = (random.permutation(int(design.cluster.max()) + 1) % FOLDS)[design.cluster]

    def of_class(position: int) -> ClassFolds:
        is_own = rows.truth[examples] == position
        row, mass = examples[is_own], counts[is_own]
        count: Array | None = mass
        if fold_of_row is None:
            kinds, fold, count = assign_folds(mass, FOLDS, random)
            row = row[kinds]
        else:
            fold = fold_of_row[row]
        return ClassFolds(candidate[row], fold, design.take(row).with_counts(count).mass)

    return [of_class(1), of_class(0)]
