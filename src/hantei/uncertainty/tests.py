"""Tests that two shares differ, and the correction for making many."""

from typing import Any

import numpy as np
from scipy import special

from hantei.inputs.arrays import Array


def mcnemar(gained: float, lost: float) -> float:
    """The exact two-sided p-value of so many rows changing each way (McNemar 1947)."""
    fewer, more = sorted((gained, lost))
    return min(1.0, 2 * float(special.betainc(more, fewer + 1, 0.5))) if more else 1.0


def holm(p_values: Array) -> Array:
    """p-values that allow for all the others having been tested too (Holm 1979)."""
    order = np.argsort(p_values, axis=None)
    tested = np.count_nonzero(~np.isnan(p_values))
    adjusted = np.empty(p_values.size)
    adjusted[order] = np.maximum.accumulate(
        p_values.ravel()[order] * (tested - np.arange(p_values.size))
    )
    return np.minimum(adjusted, 1).reshape(p_values.shape)


def worse_than_rest(share: Array, size: Array) -> tuple[Array, Array]:
    """For groups along the first axis: the share in the rest, and a p-value of being below it.

    This is Fisher's one-sided exact test in the form of Altham (1969), which also takes the
    fractional sizes that weights, clusters and AUC give.
    """
    size = np.where(np.isnan(share), 0, np.nan_to_num(size))
    right = np.nan_to_num(share) * size
    rest_right, rest_size = right.sum(axis=0) - right, size.sum(axis=0) - size
    with np.errstate(divide="ignore", invalid="ignore"):
        rest, pooled = rest_right / rest_size, right.sum(axis=0) / size.sum(axis=0)
        deviations = (share - rest) / np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / rest_size))
    p_values = np.where((size > 0) & (rest_size > 1e-9), 1.0, np.nan)
    # The others cannot reach any usual level, and are not worth the integral.
    at = (deviations < -1) & (share * size < size) & (rest_right > 0)
    own = np.array([right[at] + 1, (size - right)[at]])
    other = np.array([rest_right[at], (rest_size - rest_right)[at] + 1])
    # P(own > other), integrated over whichever is known more closely.
    over_other = rest_size[at] >= size[at]
    p_values[at] = _below(
        np.where(over_other, other, own[::-1]), np.where(over_other, own, other[::-1])
    )
    return rest, p_values


def _below(narrow: Array, wide: Array) -> Any:
    """The probability that one beta variable is below another."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(12)
    points = special.betaincinv(narrow[0], narrow[1], special.ndtr(nodes)[:, None])
    return weights @ special.betainc(wide[1], wide[0], 1 - points) / weights.sum()
