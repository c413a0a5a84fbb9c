import numpy as np
import oracles
import pytest
from scipy import special
from sklearn import metrics as sk

from hantei import InputError, choose_threshold, compare, evaluate


def logits_of(kind, rows=400):
    random = np.random.default_rng(0)
    if kind in ("binary", "multilabel"):
        truth = random.integers(2, size=rows if kind == "binary" else (rows, 3))
        logits = 2.0 * truth - 1 + random.normal(size=truth.shape)
        return truth, logits, special.expit(logits)
    classes = 2 if kind == "two columns" else 4
    truth = random.integers(classes, size=rows)
    logits = random.normal(size=(rows, classes)) + 1.5 * np.eye(classes)[truth] + 7
    return truth, logits, special.softmax(logits, axis=1)


@pytest.mark.parametrize(
    "kind", ["binary", "two columns", "multiclass", "multilabel", "one of four"]
)
@pytest.mark.parametrize("design", [None, "sample_weight", "cluster", "by"])
def test_logits_give_what_their_probabilities_do(kind, design):
    truth, logits, probability = logits_of(kind)
    options = {design: np.arange(len(truth)) % 9 + 1} if design else {}
    options |= {"task": "binary", "pos_label": 2} if kind == "one of four" else {}
    options |= {"calibration": kind != "multilabel"}
    found = evaluate(truth, y_score=logits, logits=True, **options).to_dict()
    expected = evaluate(truth, y_score=probability, **options).to_dict()
    assert found.pop("logits") and not expected.pop("logits")
    for data in (found, expected) if kind == "two columns" else ():
        del data["threshold"]  # Of two logits the higher wins.
    oracles.assert_same(found, expected, 1e-7)


def test_nothing_saturates():
    ev = evaluate([0, 1, 0, 1], y_score=np.float32([800, 900, -50, -700]), logits=True)
    assert ev["log_loss"].value == pytest.approx((800 + 700) / 4)
    assert evaluate([0, 1, 0, 1], y_score=[40, 50, 60, 70], logits=True)["roc_auc"] == 0.75
    far = np.array([[0, 1000, 0], [60, 0, 0], [0, 50, 0], [0, 0, 90], [70, 0, 0]], float)
    ev = evaluate([0, 1, 1, 2, 0], y_score=far, logits=True)
    assert ev["log_loss"].value == pytest.approx((1000 + 60) / 5)
    assert ev.classes[0]["roc_auc"] == 0.5


def test_a_masked_class_has_no_probability():
    logits = np.array([[1, 0, -np.inf], [np.inf, 0, 0], [0, 1, 0]])
    expected = -np.log([special.expit(1), 1, special.softmax([0, 1, 0])[2]]).mean()
    assert evaluate([0, 0, 2], y_score=logits, logits=True)["log_loss"].value == pytest.approx(
        expected
    )


def test_a_threshold_is_a_probability():
    truth, logits, probability = logits_of("binary")
    ev = evaluate(truth, y_score=logits, logits=True, threshold=0.8)
    assert ev.confusion.counts.tolist() == sk.confusion_matrix(truth, probability >= 0.8).tolist()
    assert ev.scores.at(0.8) == ev.confusion
    assert ev.mistakes(backend="pyarrow").num_rows == ev.confusion.fn + ev.confusion.fp
    choice = choose_threshold(truth, logits, logits=True, keep="recall>=0.9")
    assert choice.threshold == choose_threshold(truth, probability, keep="recall>=0.9").threshold
    typed_back = evaluate(truth, y_score=logits, logits=True, threshold=choice.threshold)
    assert typed_back.confusion == choice.confusion and "<svg" in choice.to_html()
    with pytest.raises(InputError, match="probability"):
        evaluate(truth, y_score=logits, logits=True, threshold=-1)


def test_the_report_says_what_was_made_of_the_scores(cli, write):
    truth, logits, probability = logits_of("multiclass")
    assert "logits=True gives" in " ".join(str(evaluate(truth, y_score=logits)).split())
    twice = evaluate(truth, y_score=probability, logits=True)
    assert "logits-look-like-probabilities" in [finding.code for finding in twice.findings]
    path = write("label,logit\n0,-2\n1,3\n1,-0.1\n")
    assert cli("report", path, "--logits", "--format", "json").data["confusion"] == [[1, 0], [1, 1]]


@pytest.mark.parametrize("k", [1, 2, 4, 9])
@pytest.mark.parametrize("levels", [3, 1000])
def test_top_k_is_the_place_in_a_stable_sort(k, levels):
    random = np.random.default_rng(k)
    truth, score = random.integers(7, size=300), random.integers(levels, size=(300, 7)) / 1.0
    hits = (np.argsort(-score, axis=1, kind="stable")[:, :k] == truth[:, None]).any(axis=1)
    for only in (None, [f"top{k}_accuracy"]):
        ev = evaluate(truth, y_score=score, only=only)
        assert ev[f"top{k}_accuracy"] == evaluate(np.ones(300, int), hits)["recall"]
    assert evaluate(truth, y_score=score)["top-1 accuracy"] == ev["accuracy"]
    assert evaluate(truth, y_score=-score, lower_is_positive=True)[f"top{k}"].value == hits.mean()


def test_top_k_is_compared_by_mcnemars_test():
    truth, logits, _ = logits_of("multiclass")
    other = logits + np.random.default_rng(1).normal(size=logits.shape)
    result = compare(truth, y_score={"a": logits, "b": other}, only="top2_accuracy")
    hits = {name: (np.argsort(-s)[:, :2] == truth[:, None]).any(1) for name, s in [("a", logits), ("b", other)]}  # fmt: skip
    expected = compare(np.ones(len(truth), int), hits, metric="recall").differences["b"]["recall"]
    assert result.metric == "top2_accuracy"
    assert result.differences["b"]["top2"].p_value == pytest.approx(expected.p_value)


def test_top_k_differs_even_where_the_first_answers_agree():
    scores = {"a": [[0.6, 0.1, 0.3]] * 12, "b": [[0.6, 0.3, 0.1]] * 12}
    result = compare([1] * 12, y_score=scores, labels=[0, 1, 2], only="top2_accuracy")
    assert result.differences["b"]["top2"].p_value == pytest.approx(2 * 0.5**12)
