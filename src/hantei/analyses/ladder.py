"""The thresholds worth considering, and the search among them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from hantei.counts.blocks import Table
from hantei.counts.cells import Counts, histogram
from hantei.counts.dealing import deal
from hantei.counts.distinct import distinct_rows
from hantei.counts.scores import ScoreCounts, mirrored
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.thresholds import as_written
from hantei.parallel import each, each_span

#: A figure to make as large as possible. NaN is never chosen.
Merit: TypeAlias = Callable[[Counts], Any]

#: Which rungs may be chosen, given the four cells at each.
Allowed: TypeAlias = Callable[[Counts], Array]

FOLDS = 5
_TIE = 1e-14


@dataclass(frozen=True)
class Ladder:
    """Rungs from "call nothing positive" down, with the mass that each adds to the calls.

    Lowering a threshold past negatives alone makes no metric better, so only scores that hold
    positives are rungs. The last entry of `pos` and `neg` is what lies below them all.
    """

    counts: ScoreCounts
    #: The score of each rung, in the blocks' orientation. Rung 0 has the highest score of all.
    scores: Array
    pos: Array
    neg: Array

    @classmethod
    def of(cls, counts: ScoreCounts, table: Table, also: Array | None = None) -> "Ladder":
        """`also` are positions in `table` that must be rungs too."""
        is_rung = table.pos > 0
        is_rung[0] = True  # In case no metric is defined at the others.
        if also is not None:
            is_rung[also] = True
        at = is_rung.nonzero()[0]
        neg = np.add.reduceat(np.append(table.neg, 0), np.append(0, at + 1))
        return cls(
            counts, table.scores[np.append(0, at)], np.pad(table.pos[at], 1), np.append(0, neg)
        )

    def cells(self, pos: Array | None = None, neg: Array | None = None) -> Counts:
        """The four cells at each rung, for these masses or the ladder's own."""
        tp, fp = (
            mass.cumsum().astype(float, copy=False)
            for mass in ((self.pos, self.neg) if pos is None or neg is None else (pos, neg))
        )
        return Counts(tp[:-1], fp[:-1], tp[-1] - tp[:-1], fp[-1] - fp[:-1])

    def threshold(self, rung: int) -> float:
        """The rung as a number to type. NaN if no number lies beyond the highest score."""
        score = self.scores[rung : rung + 1]
        if rung:
            return as_written(self.counts.as_given(score)[0])
        top, lower = self.counts.as_given(score)[0], self.counts.lower_is_positive
        if score.dtype.kind != "f":
            return int(top) + (-1 if lower else 1)
        with np.errstate(over="ignore"):
            beyond = np.nextafter(top, top.dtype.type(-np.inf if lower else np.inf))
        return as_written(beyond) if beyond != top else float("nan")

    def rungs_of(self, scores: Array) -> Array:
        """The first rung at which each score is called positive."""
        oriented = mirrored(scores) if self.counts.lower_is_positive else scores
        return len(self.scores) - self.scores[:0:-1].searchsorted(oriented, side="right")


def best_rung(cells: Counts, merit: Merit, allowed: Array | None = None) -> int | None:
    """Of rungs that tie, the one with the fewest misses, and then the fewest false alarms."""
    merits = np.concatenate(each_span(lambda span: merit(cells.pick(span)), len(cells.tp)))
    if allowed is not None:
        merits[~allowed] = np.nan
    best = np.fmax.reduce(merits)
    if np.isnan(best):
        return None
    tied = (merits >= (best - _TIE * abs(best) if np.isfinite(best) else best)).nonzero()[0]
    return int(tied[cells.tp[tied].argmax()])


def _folds(
    ladder: Ladder, rows: Rows, random: np.random.Generator
) -> Callable[[int, bool], list[Array]]:
    """A function for the positive and negative mass at each rung, inside a fold or outside it."""
    if rows.weight is None and rows.cluster is None:
        hands = [deal(mass, FOLDS, random) for mass in (ladder.pos, ladder.neg)]
    else:
        assert rows.score is not None
        rung = ladder.rungs_of(rows.score)
        examples, kind = distinct_rows([rows.truth, rung, rows.weight, rows.cluster])
        times = histogram(kind, len(examples), rows.count)
        hands, of_cluster = [], None
        if rows.cluster is not None:
            of_cluster = random.permutation(int(rows.cluster.max()) + 1) % FOLDS
        for side in (1, 0):
            kinds = (rows.truth[examples] == side).nonzero()[0]
            if of_cluster is None or rows.cluster is None:
                which, fold, mass = deal(times[kinds], FOLDS, random)
            else:
                which, fold, mass = (
                    np.arange(len(kinds)),
                    of_cluster[rows.cluster[examples[kinds]]],
                    times[kinds],
                )
            source = examples[kinds[which]]
            if rows.weight is not None:
                mass = rows.weight[source] * (1 if mass is None else mass)
            hands.append((rung[source], fold, mass))

    def masses(number: int, inside: bool) -> list[Array]:
        return [
            np.bincount(rung[at], None if mass is None else mass[at], len(ladder.pos))
            for rung, fold, mass in hands
            for at in [((fold == number) == inside).nonzero()[0]]
        ]

    return masses


def cross_validated(
    ladder: Ladder, rows: Rows, merits: list[Merit], allowed: Allowed | None, seed: int
) -> list[Counts | None]:
    """Each search's counts when every row is judged by a threshold chosen without its fold."""
    masses = _folds(ladder, rows, np.random.default_rng(seed))

    def one(number: int) -> list[Any]:
        held = masses(number, True)
        whole = ladder.pos.dtype.kind != "f"
        train = ladder.cells(
            *([ladder.pos - held[0], ladder.neg - held[1]] if whole else masses(number, False))
        )
        usable = train.tp[-1] > 0 and train.tn[0] > 0
        rungs = [
            best_rung(train, merit, allowed(train) if allowed else None) if usable else None
            for merit in merits
        ]
        return [
            [np.nan] * 4
            if rung is None
            else [
                mass[part].sum()
                for part in (slice(rung + 1), slice(rung + 1, None))
                for mass in held
            ]
            for rung in rungs
        ]

    totals = np.sum(each(one, range(FOLDS), 10 * len(ladder.pos)), axis=0, dtype=float)
    return [None if np.isnan(cells).any() else Counts(*cells) for cells in totals]
