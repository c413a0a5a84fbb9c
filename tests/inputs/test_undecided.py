"""Answers that decide nothing stay in the denominators."""

import json

import numpy as np
import oracles
import pytest
from scipy import stats
from sklearn import metrics as sk

import hantei
from hantei import Accumulator, Confusion, InputError, compare, evaluate


def answered(classes, rows=600, seed=0, right=0.7, undecided=0.15):
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=rows)
    pred = np.where(random.random(rows) < right, truth, random.integers(classes, size=rows))
    return truth, np.where(random.random(rows) < undecided, -1, pred)


@pytest.mark.parametrize("weighted", [False, True])
def test_two_classes_by_plain_counting(weighted):
    truth, pred = answered(2)
    weight = np.random.default_rng(1).uniform(0.5, 2, len(truth)) if weighted else None
    ev = evaluate(truth, pred, abstain=-1, sample_weight=weight)

    def share(hit, among=slice(None)):
        return np.average(hit[among], weights=None if weight is None else weight[among])

    recall, specificity = share(pred == 1, truth == 1), share(pred == 0, truth == 0)
    fnr, fpr = share(pred == 0, truth == 1), share(pred == 1, truth == 0)
    precision = share(truth == 1, pred == 1)
    expected = {
        "recall": recall, "specificity": specificity, "fnr": fnr, "fpr": fpr,
        "precision": precision, "npv": share(truth == 0, pred == 0),
        "accuracy": share(pred == truth), "error_rate": share(pred != truth),
        "coverage": share(pred != -1), "selective_accuracy": share(pred == truth, pred != -1),
        "f1": 2 / (1 / recall + 1 / precision), "youden": recall + specificity - 1,
        "balanced_accuracy": (recall + specificity) / 2,
        "lr_positive": recall / fpr, "lr_negative": fnr / specificity,
        "mcc": sk.matthews_corrcoef(truth, pred, sample_weight=weight),
        "kappa": sk.cohen_kappa_score(truth, pred, sample_weight=weight),
    }  # fmt: skip
    assert {key: ev[key].value for key in expected} == pytest.approx(expected)
    assert all(ev[key].low < ev[key].value < ev[key].high for key in expected)
    matrix = sk.confusion_matrix(truth, pred, labels=[0, 1, -1], sample_weight=weight)[:2]
    assert ev.confusion.counts == pytest.approx(matrix)


def test_many_classes_equal_scikit_learn_with_one_more_answer():
    truth, pred = answered(4)
    ev, labels = evaluate(truth, pred, abstain="*"), [0, 1, 2, 3]
    expected = {
        "accuracy": sk.accuracy_score(truth, pred),
        "mcc": sk.matthews_corrcoef(truth, pred),
        "kappa": sk.cohen_kappa_score(truth, pred),
    }
    for average in ("macro", "micro", "weighted"):
        for name in ("precision", "recall", "f1", "jaccard"):
            score = getattr(sk, f"{name}_score")
            expected[f"{name}_{average}"] = score(truth, pred, labels=labels, average=average)
    assert {key: ev[key].value for key in expected} == pytest.approx(expected)
    exact = stats.binomtest(int((pred >= 0).sum()), len(pred)).proportion_ci()
    assert (ev["coverage"].low, ev["coverage"].high) == pytest.approx(tuple(exact))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("intervals", ["safe", "classic", "bootstrap"])
@pytest.mark.parametrize("design", ["plain", "sample_weight", "cluster"])
def test_an_unused_abstain_changes_no_value(classes, intervals, design):
    truth, pred = answered(classes, 200, undecided=0)
    options = {} if design == "plain" else {design: np.arange(200) % 20 + 1}
    plain = evaluate(truth, pred, **options).metrics
    ev = evaluate(truth, pred, abstain=-1, intervals=intervals, **options)
    assert {key: ev[key].value for key in plain} == pytest.approx(
        {key: figure.value for key, figure in plain.items()}
    )
    assert ev["coverage"].value == 1 and "undecided" in ev.to_text(lang="en", explain=True)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("key", ["accuracy", "coverage", "error_rate"])
def test_a_comparison_is_mcnemars_test_on_the_rows_that_the_metric_counts(classes, key):
    truth, old = answered(classes, 300)
    new = np.where(np.random.default_rng(5).random(300) < 0.1, -1, truth)
    hits = [pred != -1 if key == "coverage" else pred == truth for pred in (old, new)]
    gained, lost = int((hits[1] > hits[0]).sum()), int((hits[0] > hits[1]).sum())
    found = compare(truth, {"old": old, "new": new}, abstain=-1).differences["new"][key]
    assert found.p_value == pytest.approx(stats.binomtest(gained, gained + lost).pvalue)


@pytest.mark.parametrize("missing", ["error", "drop"])
def test_no_model_gains_by_skipping_the_hard_rows(missing):
    truth, old = answered(2, undecided=0)
    skipping = np.where(old == truth, old, np.nan)
    result = compare(truth, {"old": old, "new": skipping}, missing=missing)
    assert result.differences["new"]["accuracy"].value == 0
    assert result.models["new"]["coverage"].value == pytest.approx((old == truth).mean())


TRUTH = ["yes", "no", "yes", "no", "yes", "no", "yes", "no"]
REPLIES = ["yes", "No", "I cannot say", None, "0.5", "I cannot say", "no", "N/A"]


def test_any_other_answer_from_every_source(cli, write):
    records = [{"label": t, "pred": p} for t, p in zip(TRUTH, REPLIES, strict=True)]
    path = write("".join(json.dumps(record) + "\n" for record in records), name="log.jsonl")
    total = Accumulator(abstain="*")
    for row in range(8):
        total.update(TRUTH[row : row + 1], REPLIES[row : row + 1])
    results = [
        cli("report", path, "--abstain", "*", "--format", "json").data,
        evaluate(TRUTH, REPLIES, abstain="*").to_dict(),
        evaluate("label", "pred", data=records, abstain="*").to_dict(),
        total.result().to_dict(),
    ]
    for data in results:
        assert data["confusion"] == [[1, 0, 3], [1, 1, 2]]
        assert data["undecided"][0] == {"answer": "I cannot say", "rows": 2}
        assert {"answer": None, "rows": 1} in data["undecided"]
    assert '"I cannot say": 2 rows' in cli("report", path, "--abstain", "*").out


def test_a_third_verdict_beside_a_score(cli, write):
    rows = "OK,OK,0.1\nNG,NG,0.9\nNG,要確認,0.5\nOK,要確認,0.4\nNG,OK,0.2\n"
    path = write("label,pred,score\n" + rows * 5)
    assert "--abstain" in cli("report", path).err
    metrics = cli("report", path, "--abstain", "要確認", "--format", "json").data["metrics"]
    assert [metrics[key]["fraction"] for key in ("recall", "fnr")] == [[5, 15], [5, 15]]
    assert metrics["roc_auc"]["value"] == pytest.approx(5 / 6)


def test_a_class_that_the_truth_lacks_still_decides():
    ev = evaluate(["OK"] * 3, ["OK", "NG", "?"], abstain="*")
    assert ev.confusion.counts.tolist() == [[1, 1, 1], [0, 0, 0]]


def test_a_matrix_keeps_its_undecided_rows():
    one = Confusion(["a", "b"], [[5, 1], [2, 7]], undecided=[3, 4])
    total = one + Confusion(["b", "c"], [[1, 0], [0, 2]])
    assert total.counts.tolist() == [[5, 1, 0, 3], [2, 8, 0, 4], [0, 0, 2, 0]]
    assert evaluate(total).confusion == total == eval(repr(total))
    assert Confusion(["a", "b"], [[5, 1], [2, 7]], "a", undecided=[3, 4]).undecided.tolist() == [
        4,
        3,
    ]


def test_mistakes_list_the_undecided_rows_last():
    ev = evaluate([1, 1, 0, 0], [9, 0, 1, 0], abstain=9)
    kinds = ev.mistakes("en", "pyarrow")["mistake"].to_pylist()
    assert kinds == ["miss", "false alarm", "undecided"]
    assert "undecided" in ev.to_html(lang="en")
    assert hantei.plot.confusion(ev, lang="en").get_xticklabels()[-1].get_text() == "undecided"


def test_a_class_of_the_truth_cannot_abstain():
    with pytest.raises(InputError, match="also a class"):
        evaluate(["a", "b", "?"], ["a", "?", "b"], abstain="?")


@pytest.mark.parametrize("classes", [2, 4])
def test_slices_and_batches_give_what_the_rows_do(classes):
    truth, pred = answered(classes)
    group, total = np.arange(len(truth)) % 2, Accumulator(abstain=-1)
    for rows in np.array_split(np.argsort(-pred), 9):
        total.update(truth[rows], pred[rows], by=group[rows])
    whole = evaluate(truth, pred, abstain=-1, by=group)
    oracles.assert_same(total.result().to_dict(), whole.to_dict(), 1e-11)
    for part in whole.slices:
        own = group == int(part.value)
        assert part["coverage"] == evaluate(truth[own], pred[own], abstain=-1)["coverage"]


def test_ratings_are_apart_by_their_values_and_words_by_their_places():
    truth, pred = [1, 2, 5, 5, 2], [2, 5, 5, 1, 2]
    ev = evaluate(truth, pred)
    assert ev["mae"].value == pytest.approx(sk.mean_absolute_error(truth, pred))
    assert ev["within_one"].fraction == (3, 5)
    words = {1: "poor", 2: "fair", 5: "good"}
    in_words = [list(map(words.get, column)) for column in (truth, pred)]
    assert evaluate(*in_words, labels=list(words.values()))["mae"].value == pytest.approx(4 / 5)
    with pytest.raises(InputError, match="order"):
        evaluate(*in_words)["mae"]


def test_an_undecided_rating_is_as_far_off_as_it_could_be():
    truth = [1, 2, 3, 3, 2]
    ev, worst = evaluate(truth, [0, 0, 0, 3, 2], abstain=0), evaluate(truth, [3, 1, 1, 3, 2])
    for key in ("mae", "kappa_linear", "kappa_quadratic"):
        assert ev[key].value == pytest.approx(worst[key].value)
    assert ev["within_one"].fraction == (2, 5)
