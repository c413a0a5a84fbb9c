"""The confidence in the predicted class, which is often mistaken for one class's score."""

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Categorical
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER

# Standard errors by which two means must differ: a one-sided test at 5%.
_CRITICAL_Z = 1.645


def is_confidence(score: Array, pred: Array, truth: Array) -> bool:
    """`pred` and `truth` are masks of one of their two labels, whichever that is.

    A confidence is at least half for either answer, and the two answers' figures overlap. One
    class's score may be so too. But it runs higher for that class whatever the answer is, where
    a confidence runs higher for the class that was answered.
    """
    sides = [score[pred], score[~pred]]
    if not all(map(len, sides)) or score.min() == score.max():
        return False
    low, high = np.array([np.quantile(side, [0.1, 0.9], method="nearest") for side in sides]).T
    half = 0.5 if score.max() <= 1 else 50
    if not (score.max() <= 100 and low.min() >= half and low.max() <= high.min()):
        return False
    z_scores = [_z_score(score[rows & truth], score[rows & ~truth]) for rows in (pred, ~pred)]
    return not (min(z_scores) > _CRITICAL_Z or max(z_scores) < -_CRITICAL_Z)


def _z_score(one: Array, other: Array) -> float:
    """The difference of two means in standard errors, or 0 where it cannot be told."""
    if min(len(one), len(other)) < 3:
        return 0.0
    error = np.sqrt(one.var(ddof=1) / len(one) + other.var(ddof=1) / len(other))
    return float((one.mean() - other.mean()) / error) if error else 0.0


def refuse_confidence(columns: Columns) -> None:
    """For arrays. Only scores from 0.5 to 1 are looked into, so that others cost no time."""
    truth = columns.truth
    for model, score in columns.scores.items():
        pred = columns.preds.get(model)
        if not (score.low >= 0.5 and score.high <= 1 and score.rows >= FEWEST_ROWS_TO_INFER):
            continue
        if not (isinstance(pred, Categorical) and isinstance(truth, Categorical)):
            continue
        if score.values.ndim != 1 or len(pred.values) != 2:
            continue
        if is_confidence(score.values.astype(float), pred.codes == 0, truth.codes == 0):
            raise InputError("confidence-as-score", name=score.name, pred=pred.name)
