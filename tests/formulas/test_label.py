import math

import numpy as np
import oracles
import pytest
import sklearn.metrics as sk

import hantei
from hantei.counts.cells import Counts
from hantei.formulas.lookup import find_metric
from hantei.formulas.metric import METRICS


def codes(ev):
    return {finding.code for finding in ev.findings}


def test_dog_pictures():
    ev = hantei.evaluate(hantei.Confusion.from_counts(tp=60, fp=10, fn=10, tn=20))
    expected = {
        "accuracy": 0.8, "recall": 6 / 7, "precision": 6 / 7, "f1": 6 / 7, "f2": 6 / 7, "specificity": 2 / 3,
        "npv": 2 / 3, "fpr": 1 / 3, "fnr": 1 / 7, "balanced_accuracy": 16 / 21, "youden": 11 / 21, "mcc": 11 / 21,
        "kappa": 11 / 21, "lr_positive": 18 / 7, "lr_negative": 3 / 14, "jaccard": 3 / 4, "error_rate": 0.2,
    }  # fmt: skip
    assert {name: float(ev[name]) for name in expected} == pytest.approx(expected, abs=1e-15)
    assert ev["recall"].fraction == (60, 70)
    assert not ev.findings


def test_passing_every_part_is_accurate_and_useless():
    ev = hantei.evaluate(["NG"] * 2 + ["OK"] * 998, ["OK"] * 1000)
    assert (ev["accuracy"].value, ev["recall"].value) == (0.998, 0)
    assert math.isnan(ev["precision"].value) and math.isnan(ev["precision"].high)
    assert ev["precision"].reason == "nothing was predicted positive"
    assert codes(ev) == {"no-better-than-majority", "class-never-predicted", "few-examples"}
    assert "no better than doing nothing" in str(ev)


def test_calling_everything_positive_is_no_better_either():
    ev = hantei.evaluate([1] * 90 + [0] * 10, [1] * 100)
    assert ev["accuracy"].value == 0.9
    assert "no-better-than-majority" in codes(ev)


def test_a_useful_model_with_low_accuracy_is_not_called_useless():
    ev = hantei.evaluate(hantei.Confusion.from_counts(tp=40, fp=200, fn=0, tn=9760))
    assert "does tell the classes apart" in ev.findings[0].message


def test_eight_rows():
    ev = hantei.evaluate([0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 1, 1])
    assert ev.confusion.counts.tolist() == [[3, 2], [1, 2]]
    assert [ev[name].value for name in ("precision", "recall", "f1")] == [
        0.5,
        0.6666666666666666,
        0.5714285714285714,
    ]


def test_a_score_equal_to_the_threshold_is_positive():
    truth, score = [1, 1, 1, 0, 0], [0.5, 0.4, 0.2, 0.7, 0.1]
    ev = hantei.evaluate(truth, y_score=score)
    assert (ev.confusion.tp, ev.confusion.fn, ev.confusion.fp, ev.confusion.tn) == (1, 2, 1, 1)
    assert (ev["fpr"].value, ev["tpr"].value) == (0.5, 1 / 3)
    fpr, tpr, _ = hantei.metrics.roc_curve(truth, score)
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)


@pytest.mark.parametrize(
    "metric",
    [metric for metric in METRICS.values() if getattr(metric, "written", "")],
    ids=lambda m: m.name,
)
def test_the_written_formula_is_the_one_that_is_computed(metric):
    metric = find_metric("f3") if metric.takes else metric
    written = metric.written.replace("×", "*").replace("β²", "9").replace("√", "sqrt")
    for up, un in [(0, 0), (3.0, 11.0)] if metric.is_rate or not metric.whole_matrix else [(0, 0)]:
        cells = {"TP": 13.0, "FP": 5.0, "FN": 7.0, "TN": 31.0, "UP": up, "UN": un}
        expected = eval(written, {**cells, "sqrt": math.sqrt})
        assert metric(Counts.of(cells.values())).value == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_n_classes_equal_scikit_learn(weighted):
    truth, score = oracles.softmax(400, 5)
    pred, w = score.argmax(axis=1), np.random.default_rng(0).random(400) if weighted else None
    expected = {
        "accuracy": sk.accuracy_score(truth, pred, sample_weight=w),
        "balanced_accuracy": sk.balanced_accuracy_score(truth, pred, sample_weight=w),
        "mcc": sk.matthews_corrcoef(truth, pred, sample_weight=w),
        "kappa_linear": sk.cohen_kappa_score(truth, pred, weights="linear", sample_weight=w),
        "kappa_quadratic": sk.cohen_kappa_score(truth, pred, weights="quadratic", sample_weight=w),
        "f2_weighted": sk.fbeta_score(truth, pred, beta=2, average="weighted", sample_weight=w),
        "precision_macro": sk.precision_score(truth, pred, average="macro", sample_weight=w),
        "f1_micro": sk.f1_score(truth, pred, average="micro", sample_weight=w),
        "roc_auc_ovr": sk.roc_auc_score(truth, score, multi_class="ovr", sample_weight=w),
        "average_precision_macro": sk.average_precision_score(truth, score, sample_weight=w),
        "brier": sk.brier_score_loss(truth, score, sample_weight=w),
        "log_loss": sk.log_loss(truth, score, sample_weight=w),
    }
    if not weighted:
        expected["roc_auc_ovo"] = sk.roc_auc_score(truth, score, multi_class="ovo")
    ev = hantei.evaluate(truth, y_score=score, sample_weight=w)
    assert {name: ev[name].value for name in expected} == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_multilabel_equals_scikit_learn(weighted):
    random = np.random.default_rng(0)
    truth = random.random((300, 4)) < 0.4
    truth[:, 0] |= ~truth.any(axis=1)
    score, w = (
        0.35 * truth + 0.65 * random.random((300, 4)),
        random.random(300) if weighted else None,
    )
    pred = score >= 0.5
    expected = {
        f"f1_{a}": sk.f1_score(truth, pred, average=a, sample_weight=w)
        for a in ("macro", "micro", "weighted", "samples")
    }
    expected |= {
        "accuracy": sk.accuracy_score(truth, pred, sample_weight=w),
        "hamming_loss": sk.hamming_loss(truth, pred, sample_weight=w),
        "roc_auc_macro": sk.roc_auc_score(truth, score, sample_weight=w),
        "brier": np.average(((score - truth) ** 2).mean(axis=1), weights=w),
    }
    ev = hantei.evaluate(truth, y_score=score, sample_weight=w)
    assert {name: ev[name].value for name in expected} == pytest.approx(expected, abs=1e-12)
    assert all(e.low < e.value < e.high for e in ev.metrics.values())


def test_a_class_that_is_never_predicted_leaves_macro_precision_undefined():
    ev = hantei.evaluate(list("aabbc"), list("aabbb"), labels=list("abcd"))
    assert ev["precision_macro"].reason == '"c" is never predicted'
    assert ev["recall_macro"].value == 2 / 3
    assert '"d"' in next(
        finding.message for finding in ev.findings if finding.code == "class-absent"
    )


@pytest.mark.parametrize("name", ["sensitivity", "TPR", "再現率", "感度"])
def test_aliases(name):
    assert find_metric(name).key == "recall"


def test_an_unknown_metric_gets_the_nearest():
    with pytest.raises(hantei.InputError, match='Did you mean "precision"'):
        find_metric("precison")
