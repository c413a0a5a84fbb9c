"""The one rule for applying a threshold, and for writing one down."""

import bisect
import math

import numpy as np

from hantei.inputs.arrays import Array


def is_positive(scores: Array, threshold: float, lower_is_positive: bool = False) -> Array:
    """Which scores are at or beyond the threshold, compared in the scores' own type."""
    cut = threshold.item() if isinstance(threshold, np.generic) else threshold
    if scores.dtype.kind == "f":
        with np.errstate(over="ignore"):
            cut = scores.dtype.type(cut)
    elif math.isfinite(cut):
        # As a float, the threshold would round whole scores above 2**53.
        cut = math.floor(cut) if lower_is_positive else math.ceil(cut)
        scores = scores.view(np.uint8) if scores.dtype == bool else scores
    return scores <= cut if lower_is_positive else scores >= cut


def count_called(ranked: Array, threshold: float, lower_is_positive: bool = False) -> int:
    """How many scores reach the threshold, of those that are in order from the most positive."""
    return bisect.bisect(
        range(len(ranked)),
        False,
        key=lambda at: not is_positive(ranked[at : at + 1], threshold, lower_is_positive)[0],
    )


def as_written(score: np.generic) -> float:
    """The shortest number that reads back as this score: 0.3 for float32, not 0.30000001192."""
    return float(str(score)) if isinstance(score, np.floating) else int(score.item())


def as_bfloat16(threshold: float) -> float:
    """The nearest number of 8 significant bits."""
    if not math.isfinite(threshold):
        return threshold
    fraction, exponent = math.frexp(threshold)
    return math.ldexp(round(fraction * 256), exponent - 8)


def mirrored(scores: Array) -> Array:
    """Scores in the opposite order, exactly. Applied twice it gives them back."""
    return 0 - scores if scores.dtype.kind == "f" else ~scores
