"""Precision, recall and lift among the highest scores, and recall under a limit."""

import itertools

import numpy as np
import oracles
import pytest
from sklearn.metrics import precision_recall_curve, roc_curve

from hantei import InputError, evaluate


@pytest.mark.parametrize("k", range(1, 8))
def test_a_tie_at_the_cut_counts_as_its_mean_over_every_order(k):
    truth, score = np.array([1, 0, 1, 0, 0, 1]), np.array([9, 5, 5, 5, 2, 2])
    orders = map(np.array, itertools.permutations(range(6)))
    found = np.mean([truth[o][np.argsort(-score[o], kind="stable")[:k]].sum() for o in orders])
    ev, rows = evaluate(truth, y_score=score), min(k, 6)
    figures = [ev[f"{name}_at_{k}"].value for name in ("precision", "recall", "lift")]
    assert figures == pytest.approx([found / rows, found / 3, found / rows * 2])


def test_a_share_is_so_many_rows_and_serves_with_weights():
    truth, score = oracles.scored(200_000)
    ev = evaluate(truth, y_score=score)
    expected = truth[np.argsort(-score)[:2000]].mean()
    for name in ("precision_at_2000", "precision_at_0.01", "precision@1%"):
        assert ev[name].value == pytest.approx(expected) and ev[name].low < expected < ev[name].high
    count = 1 + np.arange(200_000) % 3
    weighted = evaluate(truth, y_score=score, sample_weight=count / 7)
    repeated = evaluate(truth, y_score=score, count=count)
    assert weighted["lift_at_0.1"].value == pytest.approx(repeated["lift_at_0.1"].value)
    with pytest.raises(InputError, match="share"):
        weighted["lift_at_100"]


@pytest.mark.parametrize("digits", [2, 12])
def test_recall_under_a_limit_is_read_off_scikit_learns_curves(digits):
    truth, score = oracles.scored(150_000, digits=digits)
    ev = evaluate(truth, y_score=score)
    precision, recall, _ = precision_recall_curve(truth, score)
    assert ev["recall_at_precision_0.7"].value == pytest.approx(recall[precision >= 0.7].max())
    fpr, tpr, _ = roc_curve(truth, score, drop_intermediate=False)
    assert ev["recall_at_fpr_0.01"].value == pytest.approx(tpr[fpr <= 0.01].max())
    assert ev["selection_rate"].value == pytest.approx(np.mean(score >= 0.5))
