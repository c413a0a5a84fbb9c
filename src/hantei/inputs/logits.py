"""Logits as the logarithms of probabilities or of odds, which rank alike and never saturate."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from hantei.inputs.arrays import Array
from hantei.parallel import each_span

#: From scores as they are ranked to probabilities.
Link: TypeAlias = Callable[[Array], Array]


def from_log_odds(log_odds: Array) -> Array:
    from scipy.special import expit  # `hantei.metrics` must not wait for SciPy.

    probability: Array = expit(log_odds.astype(float, copy=False))
    return probability


def from_log_probability(log_probability: Array) -> Array:
    probability: Array = np.exp(log_probability)
    return probability


def to_log_odds(log_probability: Array) -> Array:
    with np.errstate(divide="ignore"):
        log_odds: Array = log_probability - np.log(-np.expm1(log_probability))
    return log_odds


def log_softmax(logits: Array) -> Array:
    """Of each row, in float64. Equal infinities share the probability."""
    result = np.empty(logits.shape)

    def fill(span: slice) -> None:
        block = logits[span]
        top = np.arange(len(block)), block.argmax(axis=1)
        highest = block[top][:, None]
        with np.errstate(invalid="ignore"):
            shifted = np.subtract(block, highest, out=result[span], dtype=float)
        if not np.isfinite(highest).all():
            shifted[block == highest] = 0
        # Without the top class's 1 in the sum, a probability just below 1 keeps its digits.
        others = np.exp(shifted)
        others[top] = 0
        shifted -= np.log1p(np.einsum("ij->i", others))[:, None]

    each_span(fill, *logits.shape, cost=4)
    return result


def leads(pair: Array) -> Array:
    """Each of two columns less the other. Equal infinities tie."""
    other = pair[:, ::-1]
    return np.subtract(pair, other, out=np.zeros(pair.shape), where=pair != other, dtype=float)
