"""Tests that two shares differ, and the correction for making many."""

from typing import Any

import numpy as np
import scipy

from hantei.inputs.arrays import Array


def mcnemar(gained: float, lost: float) -> float:
    """The exact two-sided p-value of so many rows changing each way (McNemar 1947)."""
    fewer, more = sorted((gained, lost))
    return min(1.0, 2 * float(scipy.special.betainc(more, fewer + 1, 0.5))) if more else 1.0


def holm(p_values: Array) -> Array:
    """p-values that allow for all the others having been tested too (Holm 1979)."""
    order = np.argsort(p_values, axis=None)
    tested = np.count_nonzero(~np.isnan(p_values))
    adjusted = np.empty(p_values.size)
    adjusted[order] = np.maximum.accumulate(
        p_values.ravel()[order] * (tested - np.arange(p_values.size))
    )
    return np.minimum(adjusted, 1).reshape(p_values.shape)


def worse_than_rest(share: Array, size: Array, mass: Array) -> tuple[Array, Array]:
    """For groups along the first axis: the share in the rest, and a p-value of being below it.

    Each share is of `mass`, and is worth `size` independent rows. This is Fisher's one-sided exact
    test in the form of Altham (1969), which also takes fractional sizes.
    """
    size, mass = (np.where(np.isnan(share), 0, np.nan_to_num(column)) for column in (size, mass))
    right = np.nan_to_num(share) * size

    def others(values: Array) -> Array:
        return np.maximum(np.nansum(values, axis=0) - np.nan_to_num(values), 0)  # type: ignore[no-any-return]

    with np.errstate(divide="ignore", invalid="ignore"):
        rest = np.minimum(others(share * mass) / others(mass), 1)
        rest_size = np.nan_to_num(others(mass) ** 2 / others(mass**2 / size), posinf=0)
        rest_right = rest * rest_size
        pooled = (right + rest_right) / (size + rest_size)
        deviations = (share - rest) / np.sqrt(pooled * (1 - pooled) * (1 / size + 1 / rest_size))
    p_values = np.where((size > 0) & (rest_size > 1e-9), 1.0, np.nan)
    # The others cannot reach any usual level once corrected, and are not worth the integral.
    at = (
        (scipy.special.ndtr(deviations) < min(0.11, 5 / len(share)))
        & (share * size < size)
        & (rest_right > 0)
    )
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
    points = scipy.special.betaincinv(narrow[0], narrow[1], scipy.special.ndtr(nodes)[:, None])
    return weights @ scipy.special.betainc(wide[1], wide[0], 1 - points) / weights.sum()
