"""Intervals for any metric of labels, from draws on the cells. Their cost ignores the rows.

Each cell's mass is drawn from a gamma distribution, as in the Bayesian bootstrap (Rubin 1981).
For one end a row is added to the wrong cells, and for the other to the right ones. That gives a
proportion Clopper and Pearson's interval, and leaves no interval without width.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

from hantei.counts.cells import Cells, Counts, against_rest, count_keys
from hantei.formulas.table import UNBOUNDED, Metric, Ratio
from hantei.formulas.values import label_ratio
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.uncertainty.estimate import Interval
from hantei.uncertainty.evidence import Evidence, by_cluster
from hantei.uncertainty.proportions import suffix
from hantei.uncertainty.shares import normal_quantile, student_quantile

DRAWS = 2000
# A large matrix gets fewer draws, and its interval comes from their mean and spread.
_MOST_VALUES = 2_000_000
_FEWEST_DRAWS = 24
_MOST_CELLS = 20_000
# With this many hits, misses and false alarms in every class, draws would only confirm Wald.
_PLENTY = 10_000
FEWEST_FOR_QUANTILES = 1000
# Any union of independent clusters is one too, so many can be drawn as fewer.
_MOST_GROUPS = 400


class Sample(NamedTuple):
    """The mass in a flat list of cells, and how to get each class's counts from any such list."""

    mass: Array
    squares: Array
    counts: Callable[[Array], Counts]
    #: The cell of each row.
    place: Callable[[Rows], Array] | None
    #: The rows added to each cell for the cautious ends, whether the cell is a right one,
    #: and the weight of such a row.
    added: Array
    right: Array
    unit: Array
    #: With clusters, each one's mass in each cell.
    clusters: Array | None = None


def _added_rows(support: Array) -> Array:
    """One row in all, spread over the classes. Rare ones, which move an average most, get most."""
    rarity = np.divide(1, support, out=np.zeros(len(support)), where=support > 0)
    return (support > 0) * 1.0 if len(support) <= 2 else rarity / max(rarity.sum(), 1e-300)


def group_count(units: int, cells: int) -> int:
    return min(units, _MOST_GROUPS, max(10 * _MOST_VALUES // cells, 30))


def merged_clusters(rows: Rows, cells: int, random: np.random.Generator) -> tuple[Array, int]:
    """Each row's group of clusters, and the number of groups."""
    assert rows.cluster is not None
    used = np.bincount(rows.cluster) > 0
    groups, group = group_count(int(used.sum()), cells), np.zeros(len(used), np.intp)
    group[used] = random.permutation(int(used.sum())) % groups
    return group[rows.cluster], groups


def group_table(group: Array, groups: int, cell: Array, cells: int, mass: Array | None) -> Array:
    """The mass of each group in each cell. `cell` may have a column for each label."""
    keys = (cell.T + group.astype(np.intp) * cells).T
    mass = None if mass is None else np.repeat(mass, keys.size // len(keys))
    return np.bincount(keys.ravel(), mass, groups * cells).reshape(groups, cells).astype(float)


def cluster_unit(rows: Rows, members: Array) -> float:
    """The mass of a typical cluster among `members`, as seen from one of its rows."""
    masses = by_cluster(rows, members)
    return float((masses**2).sum() / masses.sum()) if masses.any() else 0.0


def _matrix_sample(evidence: Evidence) -> Sample:
    summary, rows = evidence.summary, evidence.clustered
    assert summary.confusion is not None and summary.squares_by_class is not None
    seen, support = summary.confusion.cells, summary.support
    size, classes = seen.size, np.arange(seen.size)
    # Each class is added a mix-up with the largest other class, in both directions.
    largest = np.argsort(-support, kind="stable")[:2]
    partner = np.where(classes == largest[0], largest[-1], largest[0])
    extra = [classes * size + partner, partner * size + classes, classes * (size + 1)]
    occupied = seen.truth.astype(np.int64) * size + seen.pred
    keys = count_keys(np.concatenate([occupied, *extra]), size * size)[0]
    truth, pred = np.divmod(keys, size)
    mass, squares, added = np.zeros((3, len(keys)))
    at = keys.searchsorted(occupied)
    mass[at], squares[at] = seen.mass, seen.mass if seen.squares is None else seen.squares
    for cells in extra:
        np.maximum.at(added, keys.searchsorted(cells), _added_rows(support))

    if rows is None:
        class_squares = summary.squares_by_class.tp + summary.squares_by_class.fn
        unit = np.nan_to_num(Ratio(class_squares, support).value)
    else:
        unit = np.array([cluster_unit(rows, rows.truth == k) for k in classes])

    if evidence.binary:  # A class that the sample lacks may still occur.
        unit, added = np.where(unit > 0, unit, unit.max()), np.ones(len(keys))

    def counts(mass: Array) -> Counts:
        return Cells(size, truth, pred, mass).counts()

    def place(rows: Rows) -> Array:
        assert rows.pred is not None
        return keys.searchsorted(rows.truth.astype(np.int64) * size + rows.pred)

    return Sample(mass, squares, counts, place, added, truth == pred, unit[truth])


def _multilabel_sample(evidence: Evidence) -> Sample:
    summary, rows = evidence.summary, evidence.clustered
    assert summary.marks is not None
    marks, labels = summary.marks, len(summary.support)
    mass, squares = marks.by_label, marks.label_squares
    # The labels are drawn apart, so each is widened by how far a row's mistakes go together.
    squares = squares * marks.joint_effect
    sides = [0, 1, 0, 1]
    unit = np.nan_to_num(Ratio(squares[:2] + squares[2:], mass[:2] + mass[2:]).value)[sides]
    if rows is not None:
        unit = np.array(
            [[cluster_unit(rows, m) for m in side.T] for side in (rows.truth, ~rows.truth)]
        )[sides]

    def counts(mass: Array) -> Counts:
        return Counts(*np.moveaxis(mass.reshape(*mass.shape[:-1], 4, labels), -2, 0))

    def place(rows: Rows) -> Array:
        assert rows.pred is not None
        return (~rows.truth + 2 * ~rows.pred) * labels + np.arange(labels)  # type: ignore[no-any-return]

    right = np.repeat([True, False, False, True], labels)
    added = np.tile(_added_rows(summary.support), 4)
    return Sample(mass.ravel(), squares.ravel(), counts, place, added, right, unit.ravel())


def _margin_sample(evidence: Evidence) -> Sample:
    """For a matrix of very many cells: each class's hits, misses and false alarms alone."""
    summary = evidence.summary
    seen, squared = summary.by_class, summary.squares_by_class
    assert seen is not None and squared is not None

    def counts(mass: Array) -> Counts:
        tp, fp, fn = np.split(mass, 3, axis=-1)
        # Every miss is another class's false alarm.
        scale = np.nan_to_num(
            Ratio(fn.sum(axis=-1, keepdims=True), fp.sum(axis=-1, keepdims=True)).value
        )
        return against_rest(tp, fp * scale, fn)._replace(cells=seen.cells)

    unit = np.nan_to_num(Ratio(squared.tp + squared.fn, summary.support).value)
    right, added = np.arange(3 * len(unit)) < len(unit), np.tile(_added_rows(summary.support), 3)
    return Sample(
        np.concatenate(seen[:3]),
        np.concatenate(squared[:3]),
        counts,
        None,
        added,
        right,
        np.tile(unit, 3),
    )


def sample_of(evidence: Evidence) -> Sample:
    def build() -> Sample:
        sample = (_matrix_sample if evidence.summary.marks is None else _multilabel_sample)(
            evidence
        )
        if (rows := evidence.clustered) is None:
            return sample
        assert sample.place is not None
        groups = merged_clusters(rows, len(sample.mass), evidence.random())
        return sample._replace(
            clusters=group_table(*groups, sample.place(rows), len(sample.mass), rows.mass)
        )

    return evidence.once("sample", build)


def draw_count(cells: int, confidence: float) -> int:
    wanted = min(max(DRAWS, int(50 / (1 - confidence))), 100 * DRAWS)
    affordable = _MOST_VALUES // cells
    return min(
        wanted,
        affordable if affordable >= FEWEST_FOR_QUANTILES else max(affordable // 4, _FEWEST_DRAWS),
    )


def draw_mass(mass: Array, squares: Array, draws: int, random: np.random.Generator) -> Array:
    """Gamma draws with the mean and the variance of each cell's sum of weights."""
    weight = np.divide(squares, mass, out=np.ones(len(mass)), where=mass > 0)
    # Rounding keeps the draws the same when all weights are scaled.
    rows = (mass / weight).astype(np.float32).astype(float)
    return random.standard_gamma(rows, (draws, len(mass))) * weight


def draw_ends(sample: Sample, confidence: float, random: np.random.Generator) -> list[Array]:
    """Draws of the cells' mass: as it is, with a row added to the wrong cells, and to the right."""
    draws = draw_count(len(sample.mass), confidence)
    if sample.clusters is None:
        mass = draw_mass(sample.mass, sample.squares, draws, random)
    else:
        mass = random.standard_exponential((draws, len(sample.clusters))) @ sample.clusters
    return [mass, *(mass + added for added in added_mass(sample, draws, random))]


def added_mass(sample: Sample, draws: int, random: np.random.Generator) -> list[Array]:
    """Draws of the rows that are added to the wrong cells, and of those added to the right ones."""
    ends = list(np.zeros((2, draws, len(sample.mass))))
    for end, cells in zip(ends, (~sample.right, sample.right), strict=True):
        at = (cells & (sample.added > 0)).nonzero()[0]
        shape = sample.added[at].astype(np.float32).astype(float)
        end[:, at] = random.standard_gamma(shape, (draws, len(at))) * sample.unit[at]
    return ends


def level_for(sample: Sample, confidence: float) -> float:
    """A higher level, which makes up for a spread that was seen in few clusters."""
    if sample.clusters is None:
        return confidence
    return float(2 * scipy.special.ndtr(student_quantile(confidence, len(sample.clusters))) - 1)


def quantiles(values: Array, confidence: float) -> tuple[Any, Any]:
    """The central range of draws along the first axis. Undefined draws are left out."""
    if len(values) < FEWEST_FOR_QUANTILES and np.isfinite(values).all():
        half = student_quantile(confidence, len(values)) * values.std(axis=0, ddof=1)
        return values.mean(axis=0) - half, values.mean(axis=0) + half
    ordered = np.sort(values, axis=0)
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    first = np.floor(last * (1 - confidence) / 2).astype(np.intp)
    low, high = np.take_along_axis(ordered, np.array([first, last - first]), axis=0)
    return low, high


def drawn_limits(
    value: Callable[[Counts], Any],
    evidence: Evidence,
    *,
    biased: bool = False,
    widen: float = 1.0,
    of_cells: bool = False,
) -> Interval:
    """`biased` is for a mean over classes: their small biases add up while their noise cancels.

    `widen` is how much more the estimate varies than the draws do.
    `of_cells` is for a metric that depends on which class is taken for which.
    """
    confusion, confidence = evidence.summary.confusion, evidence.settings.confidence
    coarse = bool(confusion and len(confusion.cells.mass) > _MOST_CELLS) and not (
        of_cells or evidence.clustered
    )
    sample = (
        evidence.once("margins", lambda: _margin_sample(evidence))
        if coarse
        else sample_of(evidence)
    )
    plain, *ends = evidence.once(
        ("ends", coarse),
        lambda: list(map(sample.counts, draw_ends(sample, confidence, evidence.random()))),
    )
    lows, highs = zip(
        *(quantiles(value(end), level_for(sample, confidence)) for end in ends), strict=True
    )
    low, high = np.fmin(*lows), np.fmax(*highs)
    if widen > 1:
        more = (widen - 1) * normal_quantile(confidence) * np.nan_to_num(value(plain).std())
        low, high = low - more, high + more
    if biased:
        # The draws stray from the estimate as the estimate does from the truth. One shift undoes
        # the first, and the interval reaches as far as a second would.
        shift = np.nan_to_num(value(sample.counts(sample.mass)) - value(plain).mean())
        low, high = low + min(shift, 2 * shift), high + max(shift, 2 * shift)
    return Interval(low, high, "dirichlet" + suffix(evidence))


def delta_limits(
    value: Callable[[Counts], Any], evidence: Evidence, *, log: bool
) -> Interval | None:
    """Wald's interval by the delta method, or None where it would have no width.

    For kappa this is the interval of Fleiss, Cohen and Everitt (1969), and for likelihood ratios
    that of Simel, Samsa and Matchar (1991).
    """
    sample = sample_of(evidence)
    at = sample.mass.nonzero()[0]
    if len(at) * len(sample.mass) > _MOST_VALUES:
        return None

    def nudged() -> list[Counts]:
        nudges = np.zeros((len(at), len(sample.mass)))
        nudges[np.arange(len(at)), at] = 1e-5 * sample.mass[at]
        return [sample.counts(sample.mass + way) for way in (0, nudges, -nudges)]

    with np.errstate(all="ignore"):
        centre, up, down = (
            np.log(value(c)) if log else value(c) for c in evidence.once("nudged", nudged)
        )
        slopes = (up - down) / (2e-5 * sample.mass[at])
    if sample.clusters is None:
        variance = (sample.squares[at] * slopes**2).sum()
    else:
        variance = (sample.clusters[:, at] @ slopes).var(ddof=1) * len(sample.clusters)
    if not 1e-20 < variance < np.inf:
        return None
    ends = (
        centre + np.array([-1, 1]) * normal_quantile(evidence.settings.confidence) * variance**0.5
    )
    low, high = np.exp(ends) if log else ends
    return Interval(low, high, ("log" if log else "delta") + suffix(evidence))


def _small_class_effect(units: Array) -> float:
    """Draws on a class of n rows show only (n - 1) / (n + 1) of its variance.

    The added row makes up for that in one class, but not in a mean over many.
    """
    units = units[units > 0]
    shown = (np.maximum(units - 1, 0) / (units + 1) / units).sum()
    return float(np.sqrt((1 / units).sum() / shown)) if shown else 1.0


def cell_interval(metric: Metric, evidence: Evidence) -> Interval:
    def value(counts: Counts) -> Any:
        return label_ratio(metric, counts, evidence.binary, evidence.settings.prevalence).value

    summary = evidence.summary
    assert summary.by_class is not None
    plain = summary.marks is None and not summary.weighted and not evidence.clustered
    plenty = plain and len(summary.support) < 30 and np.min(summary.by_class[:3]) >= _PLENTY
    if (evidence.classic or plenty) and (
        found := delta_limits(value, evidence, log=metric.bounds == UNBOUNDED)
    ):
        return found
    biased = metric.average in ("macro", "weighted") and metric.bounds != UNBOUNDED
    even = not evidence.binary and (metric.average == "macro" or metric.name == "balanced_accuracy")
    widen = _small_class_effect(evidence.class_units()) if even else 1.0
    return drawn_limits(
        value, evidence, biased=biased, widen=widen, of_cells=metric.name.startswith("kappa_")
    )
