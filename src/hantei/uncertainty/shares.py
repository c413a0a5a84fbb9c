"""Intervals for a value between 0 and 1, given how many independent rows it is worth.

Proportions, AUC, average precision and the Brier score all go this way. They differ only in
how that number of rows is found.
"""

from typing import Any

import numpy as np
import scipy

from hantei.formulas.table import Ratio
from hantei.parallel import each

# A beta quantile costs about this many simple passes over a value.
_QUANTILE_WORK = 1000
#: How many observed errors the cautious guess at a variance counts for.
PRIOR_ERRORS = 1.0


def normal_quantile(confidence: float) -> float:
    return float(scipy.special.ndtri((1 + confidence) / 2))


def student_quantile(confidence: float, groups: Any) -> Any:
    return scipy.special.stdtrit(np.maximum(groups - 1, 1), (1 + confidence) / 2)


def beta_limits(share: Any, size: Any, confidence: float, extra: float = 1.0) -> tuple[Any, Any]:
    """Limits from `extra` more rows against each end. With 1, Clopper and Pearson's (1934)."""
    tail, hits, misses = (1 - confidence) / 2, share * size, (1 - share) * size
    low, high = each(
        lambda sides: scipy.special.betaincinv(sides[0] + (1 - extra), sides[1] + extra, tail),
        [(hits, misses), (misses, hits)],
        _QUANTILE_WORK * np.size(hits),
    )
    return np.where(share <= 0, 0.0, low), np.where(share >= 1, 1.0, 1 - high)


def wilson(share: Any, size: Any, confidence: float) -> tuple[Any, Any]:
    """Wilson (1927), without a correction for continuity."""
    pull = Ratio(normal_quantile(confidence) ** 2, size).value
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)


def shrunk(seen: Any, cautious: Any, errors: Any) -> Any:
    """A variance can be seen only in the errors. With few of them, lean on a cautious guess."""
    return (errors * seen + PRIOR_ERRORS * cautious) / (errors + PRIOR_ERRORS)


def worth(share: Any, variance: Any, size: Any, cautious: float = 1.0, fade: float = np.inf) -> Any:
    """The number of yes/no rows whose proportion would vary as this mean of `size` rows does.

    `cautious` is the guess at the variance, as a share of that of `size` yes/no rows. At `fade`
    errors it has lost half its weight.
    """
    most = share * (1 - share)
    # At 0 or 1, but for rounding, nothing is seen.
    seen = np.where(most > 1e-9, Ratio(variance * size, most).value, cautious)
    errors = size * np.minimum(share, 1 - share)
    errors = errors * (1 + (errors / fade) ** 2)
    return Ratio(size, shrunk(seen, np.maximum(seen, cautious), errors)).value


def clustered(
    size: Any, share: Any, effect: Any, worst: Any, groups: Any, confidence: float
) -> Any:
    """What `size` rows are worth in clusters (Korn and Graubard 1998).

    `effect` is the factor by which clusters were seen to raise the variance, and `worst` what it
    would be if each cluster's rows were all alike.
    """
    effect = np.where(np.isfinite(effect), np.maximum(effect, 1), 1)
    errors = size * np.minimum(share, 1 - share) / effect
    effect = shrunk(effect, np.maximum(effect, worst), errors)
    return size / effect * (normal_quantile(confidence) / student_quantile(confidence, groups)) ** 2
