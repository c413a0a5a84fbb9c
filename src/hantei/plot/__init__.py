"""Figures of a result. Each takes `ax=` and `lang=`, and returns the Axes.

Curves overlay the models of a comparison, the classes of a multiclass task, or a dict of
evaluations by name. No Matplotlib setting is changed.
"""

from hantei.plot.curves import det, precision_recall, roc, scores, thresholds
from hantei.plot.intervals import differences, slices
from hantei.plot.matrix import confusion
from hantei.plot.probabilities import calibration, decision_curve

__all__ = [
    "calibration",
    "confusion",
    "decision_curve",
    "det",
    "differences",
    "precision_recall",
    "roc",
    "scores",
    "slices",
    "thresholds",
]
