"""How the rows were sampled: their weights, their counts and their clusters."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import Values, divide, dot
from hantei.inputs.arrays import Array
from hantei.parallel import each_span, take


class WeightSums(NamedTuple):
    """The sum of some rows' weights, and the sum of their squares."""

    mass: Values
    squares: Values

    @property
    def effective_size(self) -> Values:
        """The number of equal rows that would be as informative (Kish 1965). NaN for none."""
        return divide(self.mass**2, self.squares)

    @property
    def typical_weight(self) -> Values:
        """The mean weight, with each row counted by its weight. 0 for none."""
        return np.nan_to_num(divide(self.squares, self.mass))


class Variance(NamedTuple):
    value: float
    #: Its degrees of freedom, and the independent rows or clusters of the smaller class.
    freedom: float
    units: float


class Leverage(NamedTuple):
    """Each cluster's share in some figures, with a row a cluster and a column a figure."""

    shares: Array
    #: The effective number of rows behind each figure.
    rows: Values

    @classmethod
    def of(cls, mass: Array, rows: Values) -> "Leverage":
        """For a figure that is a mean over `mass`."""
        total = mass.sum(axis=0)
        return cls(mass / np.where(total > 0, total, 1), np.atleast_1d(rows))

    @classmethod
    def of_two_classes(cls, mass: Array, rows: Array) -> "Leverage":
        """For one figure that rests on both classes, and most on the rarer. Each has a column."""
        is_present = mass.sum(axis=0) > 0
        rows = rows[is_present]
        weights = (1 / rows) / (1 / rows).sum()
        by_class = [
            own / own.sum()
            for own, is_counted in zip(mass.T, is_present, strict=True)
            if is_counted
        ]
        shares = functools.reduce(np.add, map(np.multiply, by_class, weights))
        shares[functools.reduce(np.maximum, by_class) > 1 - 1e-9] = 1
        return cls(shares[:, None], np.array([1 / (weights**2 / rows).sum()]))


class ClusterVariance(NamedTuple):
    """Each field has an entry for each figure."""

    #: Infinite where one cluster holds all that the figure rests on.
    value: Array
    freedom: Array
    rows: Array

    @classmethod
    def of(cls, changes: Array, leverage: Leverage) -> "ClusterVariance":
        """From the changes on leaving out each cluster, scaled as in Hansen (2025).

        The usual G - 1 degrees of freedom are too many where clusters differ in size.
        """
        is_one_cluster = leverage.shares.max(axis=0) > 1 - 1e-9

        def sums(span: slice) -> Array:
            shares = np.where(is_one_cluster, 0, leverage.shares[span])
            odds = shares / (1 - shares)
            squared_odds, own = odds * odds, changes[span]
            terms = (
                odds,
                squared_odds,
                squared_odds * squared_odds,
                np.where(np.isfinite(own), own, 0) ** 2,
            )
            return np.array(np.broadcast_arrays(*(term.sum(axis=0) for term in terms)))

        scale, squares, fourth_powers, squared_changes = np.sum(
            each_span(sums, *changes.shape, cost=8), axis=0
        )
        freedom = divide(scale**2, squares + squares**2 - fourth_powers)
        value = np.where(is_one_cluster, np.inf, divide(squared_changes, scale))
        return cls(*np.broadcast_arrays(value, np.fmax(freedom, 1), leverage.rows))


@dataclass(frozen=True, eq=False)
class SampleDesign:
    """Each array has an entry for each row, and is None where all rows are alike in that respect.

    A row's mass is what it adds to a count: its weight times its count.
    """

    #: Importance. Scaling all weights changes nothing.
    weight: Array | None = None
    #: How many rows each row stands for.
    count: Array | None = None
    #: Codes from 0. Rows of one cluster may depend on each other.
    cluster: Array | None = None
    #: Each row's sum of squared weights, where it stands for rows of unequal weight.
    summed_squares: Array | None = None
    #: What a row may weigh whose prediction none of these has.
    unseen_weight: float = 0
    #: Codes from 0: the fold or the run whose fitted model answered the row.
    resample: Array | None = None

    @property
    def is_weighted(self) -> bool:
        return self.weight is not None

    @property
    def is_clustered(self) -> bool:
        return self.cluster is not None

    @property
    def is_simple(self) -> bool:
        """Whether it is a simple random sample: independent rows of equal weight."""
        return self.weight is None and self.cluster is None

    @property
    def method_suffix(self) -> str:
        """What the name of an interval or a test gains under this design."""
        return "-clustered" if self.is_clustered else self.weight_suffix

    @property
    def weight_suffix(self) -> str:
        return "-weighted" if self.is_weighted else ""

    @cached_property
    def mass(self) -> Array | None:
        """None where every row's is 1."""
        if self.weight is None:
            return self.count
        return self.weight if self.count is None else self.weight * self.count

    @cached_property
    def squares(self) -> Array | None:
        """Each row's sum of squared weights, or None where that equals its mass."""
        if self.weight is None or self.summed_squares is not None:
            return self.summed_squares
        return self.weight * self.mass

    def take(self, rows: Array | slice) -> "SampleDesign":
        return self._with_each(lambda column: take(column, rows))

    def copy(self) -> "SampleDesign":
        return self._with_each(np.copy)

    def _with_each(self, change: Callable[[Array], Array]) -> "SampleDesign":
        columns = self.weight, self.count, self.cluster, self.summed_squares, self.resample
        weight, count, cluster, squares, resample = (c if c is None else change(c) for c in columns)
        return SampleDesign(weight, count, cluster, squares, self.unseen_weight, resample)

    def without_rows(self) -> "SampleDesign":
        """A design of the same kind that holds no memory."""
        return self.take(slice(0)).copy()

    def with_counts(self, count: Array | None) -> "SampleDesign":
        """The same rows, each taken so many times, as in a bootstrap draw."""
        return SampleDesign(self.weight, count, self.cluster)

    def reweighted(self, factor: Array) -> "SampleDesign":
        weight = factor if self.weight is None else self.weight * factor
        squares = None if self.summed_squares is None else self.summed_squares * factor**2
        return replace(self, weight=weight, summed_squares=squares)

    def followed_by(self, other: "SampleDesign", rows: tuple[int, int]) -> "SampleDesign":
        """Two designs of so many `rows`, end to end. They must number their clusters alike."""

        def joined(mine: Array | None, theirs: Array | None) -> Array | None:
            if mine is None and theirs is None:
                return None
            pairs = zip((mine, theirs), rows, strict=True)
            return np.concatenate([np.ones(n, np.int64) if c is None else c for c, n in pairs])

        if self.is_clustered != other.is_clustered:
            raise ValueError("Clustered rows cannot be added to rows without clusters.")
        squares = None
        if self.summed_squares is not None or other.summed_squares is not None:
            squares = joined(*(d.mass if d.squares is None else d.squares for d in (self, other)))
        return SampleDesign(
            joined(self.weight, other.weight),
            joined(self.count, other.count),
            joined(self.cluster, other.cluster),
            squares,
        )

    def weighted(self, values: Array) -> Array:
        """Each row's value times its mass."""
        return values if self.mass is None else values * self.mass

    def square_weighted(self, values: Array) -> Array:
        """Each row's value times its sum of squared weights."""
        return self.weighted(values) if self.squares is None else values * self.squares

    def cluster_codes(self, rows: int) -> Array:
        """Without clusters, each of the `rows` is one."""
        return np.arange(rows) if self.cluster is None else self._wide_cluster

    @cached_property
    def _wide_cluster(self) -> Array:
        """NumPy would widen the codes again for every sum."""
        return np.asarray(self.cluster, np.intp)

    def cluster_sums(self, values: Array) -> Array:
        """The weighted sum of `values` in each cluster."""
        return np.bincount(self.cluster_codes(len(values)), self.weighted(values))

    def class_sums(self, values: Array, codes: Array, classes: int) -> Array:
        """The weighted sum of `values` in each class."""

        def of_span(span: slice) -> Array:
            return _by_class(self.take(span).weighted(values[span]), codes[span], classes)

        return np.asarray(np.sum(each_span(of_span, len(codes), cost=2), axis=0))

    def class_squares(self, values: Array, codes: Array, classes: int) -> Array:
        """The sum of each class's squared values, times their squared weights."""

        def of_span(span: slice) -> Array:
            return _by_class(
                self.take(span).square_weighted(values[span] ** 2), codes[span], classes
            )

        return np.asarray(np.sum(each_span(of_span, len(codes), cost=2), axis=0))

    def variance(self, influence: Array, classes: Array | None = None) -> Variance:
        """The variance of a statistic, from each row's influence on it.

        With each row's class, each is corrected for its own size. For AUC that is DeLong's variance
        on independent rows, and Obuchowski's (1997) on clusters, where there must be two classes.
        """
        codes = np.zeros(len(influence), np.uint8) if classes is None else classes
        if self.is_clustered:
            strata = [codes == 0] if classes is None else [codes == 1, codes == 0]
            return self._variance_over_clusters(influence, strata)
        ones, size = np.broadcast_to(1.0, len(codes)), int(codes.max()) + 1
        mass = self.class_sums(ones, codes, size)
        squares = self.class_squares(ones, codes, size) if self.is_weighted else mass
        sizes = WeightSums(1.0 * mass, squares).effective_size[mass > 0]
        freedoms = np.maximum(sizes - 1, 1)
        parts = self.class_squares(influence, codes, size)[mass > 0] * sizes / freedoms
        # Satterthwaite (1946), as Brunner and Munzel (2000) apply it to AUC.
        spread = (parts**2 / freedoms).sum()
        freedom = parts.sum() ** 2 / spread if spread else freedoms.min()
        return Variance(float(parts.sum()), float(freedom), float(sizes.min()))

    def _variance_over_clusters(self, influence: Array, strata: list[Array]) -> Variance:
        sums = [self.cluster_sums(influence * stratum) for stratum in strata]
        present = [self.cluster_sums(stratum) > 0 for stratum in strata]
        units = [int(np.count_nonzero(clusters)) for clusters in present]
        variance = sum(
            (by_cluster**2).sum() * _bessel(n) for by_cluster, n in zip(sums, units, strict=True)
        )
        if len(strata) == 2:
            all_units = int(np.count_nonzero(present[0] | present[1]))
            variance += 2 * (sums[0] * sums[1]).sum() * _bessel(all_units)
        return Variance(max(float(variance), 0.0), min(units) - 1.0, float(min(units)))


def _by_class(values: Array, codes: Array, classes: int) -> Array:
    if classes > 2:
        return np.bincount(codes, values, classes)
    return np.array([dot(values, codes == code) for code in range(classes)])


def _bessel(units: float) -> float:
    """Bessel's correction, n / (n - 1)."""
    return units / max(units - 1, 1)
