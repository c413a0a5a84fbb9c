"""Limits for a value between 0 and 1, from the beta distribution."""

from typing import NamedTuple

import numpy as np
import scipy

from hantei.arithmetic import Values, divide
from hantei.inputs.design import WeightSums
from hantei.parallel import each
from hantei.uncertainty.normal import normal_quantile

# A beta quantile costs about this many simple passes over a value.
_QUANTILE_WORK = 1000


class ScaledBeta(NamedTuple):
    """The distribution of X / (X + Y) for gamma variables, whose scales are in `odds_factor`."""

    a: Values
    b: Values
    odds_factor: Values

    def quantile(self, level: Values) -> Values:
        share = np.where(self.a > 0, scipy.special.betaincinv(self.a, self.b, level), 0)
        return _with_odds_times(share, self.odds_factor)

    def cdf(self, share: Values) -> Values:
        return scipy.special.betainc(self.a, self.b, _with_odds_times(share, 1 / self.odds_factor))


def _with_odds_times(share: Values, factor: Values) -> Values:
    return share * factor / (share * factor + (1 - share))


class ShareEvidence(NamedTuple):
    """The weights of a proportion's hits and misses, and that of a pseudo-row of either kind."""

    hits: WeightSums
    misses: WeightSums
    pseudo_hit: Values = 1.0
    pseudo_miss: Values = 1.0

    @classmethod
    def of_equal_rows(cls, share: Values, size: Values) -> "ShareEvidence":
        hits, misses = share * size, (1 - share) * size
        return cls(WeightSums(hits, hits), WeightSums(misses, misses))

    @property
    def mass(self) -> Values:
        return self.hits.mass + self.misses.mass

    @property
    def share(self) -> Values:
        return divide(self.hits.mass, self.mass)

    @property
    def variance(self) -> Values:
        """By linearisation."""
        squared_errors = self.hits.squares * (1 - self.share) ** 2
        return divide(squared_errors + self.misses.squares * self.share**2, self.mass**2)

    @property
    def kish_size(self) -> Values:
        return WeightSums(self.mass, self.hits.squares + self.misses.squares).effective_size

    def take(self, index: slice | tuple[slice, list[int]]) -> "ShareEvidence":
        def taken(values: Values) -> Values:
            return np.broadcast_to(values, self.mass.shape)[index]

        hits, misses = (WeightSums(*map(taken, side)) for side in (self.hits, self.misses))
        return ShareEvidence(hits, misses, taken(self.pseudo_hit), taken(self.pseudo_miss))

    def flipped(self) -> "ShareEvidence":
        """That of one minus the share."""
        return ShareEvidence(self.misses, self.hits, self.pseudo_miss, self.pseudo_hit)

    def inflated(self, design_effect: Values) -> "ShareEvidence":
        """As if the rows came in sets of so many that are all alike."""
        hits, misses = (side._replace(squares=side.squares * design_effect) for side in self[:2])
        pseudo_hit, pseudo_miss = self.pseudo_hit * design_effect, self.pseudo_miss * design_effect
        return ShareEvidence(hits, misses, pseudo_hit, pseudo_miss)

    def pessimistic(self) -> ScaledBeta:
        """The share with one more miss. Each side is a gamma of its own mean and variance."""
        misses = WeightSums(
            self.misses.mass + self.pseudo_miss, self.misses.squares + self.pseudo_miss**2
        )
        odds_factor = divide(self.hits.typical_weight, misses.typical_weight)
        return ScaledBeta(self.hits.effective_size, misses.effective_size, odds_factor)

    def limits(self, confidence: float) -> tuple[Values, Values]:
        """With equal weights, those of Clopper and Pearson (1934)."""
        low, of_misses = each(
            lambda side: side.pessimistic().quantile((1 - confidence) / 2),
            [self, self.flipped()],
            _QUANTILE_WORK * np.size(self.mass),
        )
        return low, 1 - of_misses


def beta_limits(
    share: Values, size: Values, confidence: float, added: float = 1.0
) -> tuple[Values, Values]:
    """For so many yes/no rows, with `added` of a row moved against each end."""

    def lower_limit(hits: Values, misses: Values) -> Values:
        return scipy.special.betaincinv(hits + (1 - added), misses + added, (1 - confidence) / 2)

    hits, misses = share * size, (1 - share) * size
    low, high = lower_limit(hits, misses), 1 - lower_limit(misses, hits)
    return np.where(share <= 0, 0.0, low), np.where(share >= 1, 1.0, high)


def moment_limits(
    share: Values, variance: Values, drop: Values, rise: Values, confidence: float
) -> tuple[Values, Values]:
    """Beta limits by moments, where a pseudo-row would lower the value by `drop` or raise it.

    This is the construction of Tiwari, Clegg and Zou (2006).
    """

    def lower_limit(share: Values, shift: Values) -> Values:
        mean = np.clip(share - shift, 0, 1)
        size = divide(mean * (1 - mean), variance + shift**2) - 1
        limit = scipy.special.betaincinv(mean * size, (1 - mean) * size, (1 - confidence) / 2)
        return np.where(variance + shift**2 < 1e-24, mean, np.where(size > 0, limit, 0))

    return lower_limit(share, drop), 1 - lower_limit(1 - share, rise)


def wilson_limits(share: Values, size: Values, confidence: float) -> tuple[Values, Values]:
    """Wilson (1927), without a correction for continuity."""
    z2_over_n = divide(normal_quantile(confidence) ** 2, size)
    centre = share + z2_over_n / 2
    half = np.sqrt(z2_over_n * share * (1 - share) + z2_over_n**2 / 4)
    return (centre - half) / (1 + z2_over_n), (centre + half) / (1 + z2_over_n)


def effective_sample_size(
    share: Values, variance: Values, size: Values, prior: float = 1.0, fade: float = np.inf
) -> Values:
    """The number of yes/no rows whose proportion would vary as this mean of `size` rows does.

    A variance shows only in the errors, so it is shrunk toward `prior` with the weight of one
    error. That is a share of the variance of `size` yes/no rows. At `fade` errors the prior has
    lost half its weight.
    """
    bernoulli_variance = share * (1 - share)
    # At 0 or 1, but for rounding, no variance is observed.
    observed = np.where(
        bernoulli_variance > 1e-9, divide(variance * size, bernoulli_variance), prior
    )
    errors = size * np.minimum(share, 1 - share)
    errors = errors * (1 + (errors / fade) ** 2)
    return divide(size, (errors * observed + np.maximum(observed, prior)) / (errors + 1))
