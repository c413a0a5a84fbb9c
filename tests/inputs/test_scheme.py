import numpy as np
import oracles
import pandas as pd
import pytest

from hantei import InputError, evaluate

TRUTH, SCORE = oracles.scored(200)
AUC = oracles.auc(TRUTH, SCORE)


@pytest.mark.parametrize(
    "pair",
    [
        ("no", "yes"),
        ("OK", "NG"),
        ("良品", "不良品"),
        ("陰性", "陽性"),
        ("正常", "異常"),
        ("Pass", "FAIL"),
    ],
)
def test_well_known_pairs_name_the_positive_class(pair):
    ev = evaluate(np.array(pair)[TRUTH], y_score=SCORE)
    assert (ev.labels, ev.positive, ev["roc_auc"].value) == (pair, pair[1], AUC)


def test_other_pairs_get_results_for_each_class():
    ev = evaluate(["cat", "dog", "dog"], ["cat", "dog", "cat"])
    assert ev.positive is None
    assert ev.classes["dog"]["recall"].value == 0.5
    with pytest.raises(InputError, match="pos_label"):
        ev["recall"]


def test_a_score_that_means_ok_stops_with_words_and_is_a_finding_with_numbers():
    words = np.array(["OK", "NG"])[TRUTH]
    with pytest.raises(InputError, match=r'seems to mean "OK".*lower_is_positive=True.*pos_label'):
        evaluate(words, y_score=1 - SCORE)
    assert evaluate(words, y_score=1 - SCORE, lower_is_positive=True)["roc_auc"].value == AUC
    assert "score-looks-reversed" in [
        finding.code for finding in evaluate(TRUTH, y_score=1 - SCORE).findings
    ]


def test_the_threshold_defaults_only_for_probabilities():
    ev = evaluate(TRUTH, y_score=SCORE * 10)
    assert ev.confusion is None and ev.threshold is None
    assert list(ev) == ["roc_auc", "average_precision"]
    with pytest.raises(InputError, match="threshold"):
        ev["recall"]


def test_predictions_make_the_matrix_unless_a_threshold_is_given():
    assert evaluate([0, 1], [1, 0], y_score=[0.1, 0.9])["accuracy"].value == 0
    assert evaluate([0, 1], [1, 0], y_score=[0.1, 0.9], threshold=0.5)["accuracy"].value == 1


def test_a_threshold_is_compared_in_the_scores_own_type():
    for threshold in (0.7, np.float64(0.7), np.float32(0.7)):
        assert (
            evaluate([1, 0], y_score=np.float32([0.7, 0.1]), threshold=threshold).confusion.tp == 1
        )
    assert evaluate([1, 0], y_score=[2**60 + 1, 2**60], threshold=2**60 + 1)["accuracy"].value == 1
    assert evaluate([1, 0], y_score=np.uint8([3, 2]), threshold=-0.5).confusion.fp == 1


def test_unnamed_columns_follow_labels_or_sorted_order_never_the_display():
    words, grades = np.array(["OK", "NG"])[TRUTH], ["low", "mid", "high"]
    assert evaluate(words, y_score=np.c_[SCORE, 1 - SCORE])["roc_auc"].value == AUC
    assert (
        evaluate(words, y_score=np.c_[1 - SCORE, SCORE], labels=["OK", "NG"])["roc_auc"].value
        == AUC
    )
    ev = evaluate(
        pd.Categorical(grades, grades, ordered=True), y_score=[[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    )
    assert (ev.labels, ev["accuracy"].value) == (tuple(grades), 1)


def test_a_named_column_can_add_a_class_that_no_row_has():
    ev = evaluate(["a", "b"], y_score={"p_c": [0, 0], "p_b": [0.2, 0.9], "p_a": [0.8, 0.1]})
    assert (ev.labels, ev["accuracy"].value) == (("a", "b", "c"), 1)


def test_one_class_against_the_rest():
    truth, score = oracles.softmax(90, 3)
    for given in (score, score[:, 2]):
        ev = evaluate(truth, y_score=given, pos_label=2, task="binary")
        assert ev["roc_auc"].value == oracles.auc(truth == 2, score[:, 2])


def test_one_hot_truth_needs_the_task():
    truth, score = oracles.softmax(90, 3)
    with pytest.raises(InputError, match="task="):
        evaluate(np.eye(3)[truth], y_score=score)
    assert (
        evaluate(np.eye(3)[truth], y_score=score, task="multiclass").to_dict()
        == evaluate(truth, y_score=score).to_dict()
    )
    assert evaluate(np.eye(3)[truth], y_score=score, task="multilabel").task == "multilabel"
    named = evaluate(
        pd.DataFrame(np.eye(3)[truth], columns=list("cab")), y_score=score, task="multiclass"
    )
    assert named["accuracy"].value == np.mean(score.argmax(axis=1) == truth)


def test_multilabel_columns_bind_by_name():
    truth = {"true_cat": [1, 1, 0], "true_dog": ["yes", "no", "no"]}
    ev = evaluate(truth, {"pred_dog": [1, 0, 0], "pred_cat": [1, 1, 0]})
    assert (ev.labels, ev["accuracy"].value) == (("cat", "dog"), 1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"y_true": [0, 1], "y_pred": [-1, 1]}, "do not match"),
        ({"y_true": ["OK", "NG"], "y_pred": ["cat", "dog"]}, "do not match"),
        ({"y_true": ["OK", "NG"], "y_pred": [0, 1]}, "mixed types"),
        ({"y_true": [0, 1] * 10, "y_pred": [1, 2] * 10}, "do not match"),
        ({"y_true": [0, 1] * 10, "y_pred": range(20)}, "looks like a score"),
        ({"y_true": range(200_000), "y_pred": range(200_000)}, "more classes than"),
        ({"y_true": range(50), "y_score": np.linspace(0, 1, 50)}, "like an ID"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "count": [1, 1.5]}, "Row 1 .*whole number"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "sample_weight": [1, np.inf]}, "Scale the weights"),
        ({"y_true": [0, 1], "y_score": ["0.1", "x"]}, "Row 0 .*not a number"),
        ({"y_true": [0, 1], "y_score": [[0.1], [0.2, 0.3]]}, "unequal length"),
        ({"y_true": [0, 1], "y_score": 0.5}, "is a float"),
        ({"y_true": [0, 1]}, "nothing to evaluate"),
        ({"y_true": "label", "y_pred": "pred"}, "data="),
        ({"y_true": [0, 1], "y_pred": [0, 1], "confidence": 95}, "between 0 and 1"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "cluster": ["a", "a"]}, "single cluster"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "intervals": "wald"}, "one of"),
        ({"y_true": [0, 1], "y_pred": [0, 1], "threshold": 0.5}, "needs scores"),
        ({"y_true": ["no", "yes"], "y_score": {"prob_no": [0.9, 0.1]}}, "named after"),
        (
            {"y_true": list("abc"), "y_score": {"a": [1, 0, 0], "b": [0, 1, 0], "x": [0, 0, 1]}},
            "not one each",
        ),
        (
            {
                "y_true": [None, 0, 1, 2],
                "y_pred": [0, 0, 1, 1],
                "labels": [0, 1],
                "missing": "drop",
            },
            "Row 3 ",
        ),
    ],
)
def test_bad_input_names_its_cause(given, message):
    with pytest.raises(InputError, match=message):
        evaluate(**given)


def test_as_many_classes_as_imagenet_21k():
    truth = np.arange(60_000) % 21_841
    data = evaluate(truth, np.where(np.arange(60_000) % 4, truth, truth[::-1])).to_dict()
    assert data["confusion"] is None
    assert (
        sum(count for t, p, count in data["confusion_cells"] if t == p) / 60_000
        == data["metrics"]["accuracy"]["value"]
    )
    assert data["metrics"]["accuracy"]["value"] == pytest.approx(0.75, abs=1e-3)


CLASS, NAMES = np.arange(30) % 7 % 3, np.array(["cat", "dog", "fox"])
MARKS = pd.DataFrame(np.eye(3)[CLASS], columns=NAMES)


@pytest.mark.parametrize(
    "given",
    [
        {
            "y_true": MARKS,
            "y_pred": NAMES[CLASS],
            "task": "multiclass",
            "labels": ["fox", "dog", "cat"],
        },
        {"y_true": MARKS, "y_score": MARKS, "task": "multiclass", "labels": ["fox", "dog", "cat"]},
        {
            "y_true": MARKS,
            "y_pred": MARKS.to_numpy()[:, ::-1],
            "task": "multilabel",
            "labels": ["fox", "dog", "cat"],
        },
        {"y_true": NAMES[CLASS], "y_score": MARKS.add_prefix("xgb_").iloc[:, [1, 0, 2]]},
        {
            "y_true": CLASS,
            "y_score": pd.get_dummies(CLASS, prefix="LABEL", dtype=float).iloc[:, ::-1],
        },
        {
            "y_true": pd.get_dummies(CLASS),
            "y_pred": pd.get_dummies(CLASS)[[1, 0, 2]],
            "task": "multiclass",
        },
        {
            "y_true": pd.get_dummies(CLASS)[[1, 0, 2]],
            "y_pred": pd.get_dummies(CLASS),
            "task": "multilabel",
        },
        {"y_true": pd.get_dummies(CLASS, prefix="y"), "y_pred": CLASS, "task": "multiclass"},
        {"y_true": CLASS + 1, "y_score": pd.DataFrame(MARKS.to_numpy())},
    ],
)
def test_columns_bind_by_name_whatever_their_prefix_or_order(given):
    ev = evaluate(**given)
    assert ev["accuracy"].value == 1
    assert "cat" not in ev.labels or ev.classes["cat"]["recall"].fraction[1] == (CLASS == 0).sum()
