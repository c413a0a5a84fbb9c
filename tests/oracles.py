"""Definitions in exact arithmetic, as slow and plain as can be, and seeded rows to try them on."""

from fractions import Fraction
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]


def weighted_rows(truth, score, weight=None):
    weight = (
        [1] * len(truth) if weight is None else list(map(Fraction, np.asarray(weight).tolist()))
    )
    return list(zip(np.asarray(truth).tolist(), np.asarray(score).tolist(), weight, strict=True))


def auc(truth, score, weight=None):
    rows = weighted_rows(truth, score, weight)
    pairs = [
        (w * v, (s > t) + Fraction(s == t, 2)) for y, s, w in rows if y for z, t, v in rows if not z
    ]
    return float(sum(w * credit for w, credit in pairs) / sum(w for w, _ in pairs))


def cells_at(truth, score, threshold, weight=None):
    """tp, fp, fn and tn."""
    rows = weighted_rows(truth, score, weight)
    return [
        sum((w for y, s, w in rows if (bool(y), s >= threshold) == cell), Fraction(0))
        for cell in [(True, True), (False, True), (True, False), (False, False)]
    ]


def average_precision(truth, score, weight=None):
    found = [
        (w, cells_at(truth, score, s, weight))
        for y, s, w in weighted_rows(truth, score, weight)
        if y and w
    ]
    return float(sum(w * tp / (tp + fp) for w, (tp, fp, _, _) in found) / sum(w for w, _ in found))


def scored(rows, seed=0, *, digits=None, prevalence=0.3, gap=1.5):
    """Labels with both classes, and probabilities that tell them apart."""
    random = np.random.default_rng(seed)
    truth = (random.random(rows) < prevalence).astype(int)
    truth[:2] = 0, 1
    score = 1 / (1 + np.exp(-random.normal(gap * truth - 1)))
    return truth, score if digits is None else score.round(digits)


def softmax(rows, classes, seed=0):
    random = np.random.default_rng(seed)
    truth = (
        random.permutation(np.arange(rows) % classes)
        if rows < 5 * classes
        else random.integers(classes, size=rows)
    )
    score = np.exp(random.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth])
    return truth, score / score.sum(axis=1, keepdims=True)


def assert_same(one, other, tolerance=1e-12, path=""):
    """Two results in their JSON form."""
    if isinstance(one, dict):
        assert one.keys() == other.keys(), path
        for key in one:
            assert_same(one[key], other[key], tolerance, f"{path}/{key}")
    elif isinstance(one, list):
        for index, pair in enumerate(zip(one, other, strict=True)):
            assert_same(*pair, tolerance, f"{path}/{index}")
    elif isinstance(one, float):
        assert abs(one - other) <= tolerance * max(1, abs(one)), (path, one, other)
    else:
        assert one == other, (path, one, other)
