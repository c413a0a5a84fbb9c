"""Differences between two recipes, from several fitted models of each."""

import math

import numpy as np

from hantei.inputs.arrays import Array
from hantei.inputs.design import Variance
from hantei.uncertainty.estimate import TestResult
from hantei.uncertainty.normal import normal_quantile
from hantei.uncertainty.paired_jackknife import student_test


def variance_of_mean(values: Array, test_to_training: float) -> Array:
    """Along the first axis, allowing for training sets that overlap (Nadeau and Bengio 2003)."""
    return np.asarray((1 / len(values) + test_to_training) * values.var(axis=0, ddof=1))


def corrected_t(changes: Array, test_to_training: float, confidence: float) -> TestResult:
    """From the change in each fold."""
    folds = len(changes)
    variance = Variance(float(variance_of_mean(changes, test_to_training)), folds - 1, folds)
    return student_test(float(changes.mean()), variance, confidence, "corrected-resampled-t")


def over_runs(
    old: Array, new: Array, of_rows: TestResult, rows: float, confidence: float
) -> TestResult:
    """From each run's figure, and the test that allows for the rows alone.

    The runs of two recipes are not paired. Their variances add to that of the rows, with
    Satterthwaite's (1946) degrees of freedom.
    """
    between_rows = ((of_rows.high - of_rows.low) / 2 / normal_quantile(confidence)) ** 2
    between_runs = np.array([variance_of_mean(values, 0) for values in (old, new)])
    total = float(between_rows + between_runs.sum())
    if not math.isfinite(total):
        return TestResult(-math.inf, math.inf, "runs-and-rows", 1.0)
    spread = float((between_runs**2).sum()) / (len(old) - 1)
    variance = Variance(total, total**2 / spread if spread else math.inf, rows)
    return student_test(float(new.mean() - old.mean()), variance, confidence, "runs-and-rows")
