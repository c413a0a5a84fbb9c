"""Input that an obvious reading would get wrong."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracles
import pandas as pd
import pytest
import sklearn.metrics as sk
from scipy.special import softmax

import hantei
from hantei import InputError, evaluate


@pytest.mark.parametrize("labels", [[0, 1], ["cat", "dog"]])
def test_two_columns_of_logits_give_what_their_softmax_does(labels):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=200)
    logits = random.normal(np.eye(2)[truth]) + random.normal(0, 5, (200, 1))
    raw, squashed = (
        evaluate(np.take(labels, truth), y_score=s) for s in (logits, softmax(logits, 1))
    )
    assert raw.confusion == squashed.confusion
    assert raw["auc"].value == pytest.approx(squashed["auc"].value)


def test_weighted_kappa_takes_its_order_from_values_or_from_the_user(report):
    codes = np.random.default_rng(0).integers(4, size=(2, 50))
    expected = pytest.approx(sk.cohen_kappa_score(*codes, weights="quadratic"))
    assert evaluate(*np.array(["1", "2", "9", "10"])[codes])["qwk"].value == expected
    grades = ["poor", "fair", "good", "best"]
    truth, pred = np.array(grades)[codes]
    assert evaluate(truth, pred, labels=grades)["qwk"].value == expected
    assert evaluate(pd.Categorical(truth, grades, ordered=True), pred)["qwk"].value == expected
    with pytest.raises(InputError, match="order"):
        evaluate(truth, pred)["qwk"]
    text = "label,pred\n" + "".join(map("{},{}\n".format, truth, pred))
    assert "kappa_quadratic" not in report(text).data["metrics"]


def test_unnamed_scores_still_follow_the_order_of_predict_proba():
    assert evaluate(["10", "2", "9"], y_score=np.eye(3))["accuracy"].value == 1


def test_an_answer_that_is_no_class_is_never_right():
    truth, pred = ["no", "no", "yes", "yes"], ["unsure", "no", "yes", "yes"]
    with pytest.raises(InputError, match='"unsure"'):
        evaluate(truth, pred, pos_label="yes", task="binary")
    assert evaluate(truth, pred, task="multiclass")["accuracy"].value == 0.75


@pytest.mark.parametrize("padding", [-100, 255])
def test_padding_is_no_class_unless_it_is_listed(padding):
    truth, pred = [0, 1, 2, padding], [0, 1, 2, 0]
    with pytest.raises(InputError, match="ignore"):
        evaluate(truth, pred)
    assert evaluate(truth, pred, labels=truth)["accuracy"].value == 0.75


@pytest.mark.parametrize("role", ["pred", "score"])
@pytest.mark.parametrize("way", ["arrays", "one file", "two files"])
def test_no_model_wins_by_leaving_rows_blank(tmp_path, role, way):
    truth, row = np.arange(400) % 2, np.arange(400)
    old, new = truth ^ (row % 5 == 0), np.where(row < 100, np.nan, truth)
    frame = pd.DataFrame({"id": row, "label": truth, "old": old, "new": new})
    given = {"data": frame, f"y_{role}": ["old", "new"]}
    if way == "one file":
        given["data"] = tmp_path / "both.csv"
        frame.to_csv(given["data"], index=False)
    elif way == "two files":
        given = {"data": [tmp_path / "old.csv", tmp_path / "new.csv"], "id": "id"}
        for path in given["data"]:
            frame[["id", "label"]].assign(**{role: frame[path.stem]}).to_csv(path, index=False)
    result = hantei.compare("label", missing="drop", **given)
    if role == "pred":
        assert result.models["new"]["accuracy"].fraction == (300, 400)
        return
    assert result.verdicts["new"].outcome == "unclear" and "No verdict" in str(result)
    assert not any(result.check("diff.roc_auc>=0", "recall>=0.5"))


def test_a_usual_name_is_found_and_only_a_typo_gets_a_suggestion():
    truth, score = oracles.scored(50)
    ev = evaluate(truth, y_score=score)
    assert (ev["pr_auc"], ev["見逃率"], ev["虚報率"]) == (ev["ap"], ev["fnr"], ev["fpr"])
    assert ev["macro_f1"] == ev["mean_dice"] == ev["f1_macro"] != ev["f1"]
    for name, code in [
        ("recal", "unknown-metric-near"),
        *((n, "unknown-metric") for n in ("gini", "lift", "fdr")),
    ]:
        with pytest.raises(InputError) as refusal:
            ev[name]
        assert refusal.value.code == code


def test_flat_keys_keep_models_apart_and_estimates_are_numbers():
    result = hantei.compare([0, 1, 1], {"C>1": [0, 1, 0], "C<1": [0, 1, 1]})
    flat = result.to_flat()
    assert (flat["C_1.recall"], flat["C_1_2.recall"]) == (1, 0.5)
    recall = result.models["C>1"]["recall"]
    assert np.mean([recall, recall]) == 1 - recall == recall * 2 / 2 == 0.5


@pytest.mark.parametrize("scale", [1, 100])
def test_the_worst_mistake_is_the_same_at_any_scale(scale):
    truth, score = np.array([0] * 30 + [1] * 3), np.array([0.55] * 30 + [0.05] * 3)
    ev = evaluate(truth, 1 * (score >= 0.5), y_score=score * scale)
    assert ev.mistakes(backend="pandas")["row"][0] == 30


def test_threads_may_share_an_accumulator():
    total, labels = hantei.Accumulator(), np.arange(64) % 3
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: total.update(labels, labels), range(6000)))
    assert total.result().rows == 64 * 6000


def test_bfloat16_meets_the_threshold_in_its_own_type():
    torch = pytest.importorskip("torch")
    score = torch.tensor([0.69, 0.7], dtype=torch.bfloat16)
    total = hantei.Accumulator(threshold=0.7)
    total.update([0, 1], y_score=score)
    named = evaluate([0, 1], y_score="s", data={"s": score}, threshold=0.7)
    for ev in evaluate([0, 1], y_score=score, threshold=0.7), named, total.result():
        assert ev["accuracy"].value == 1


def test_multilabel_means_over_rows_and_over_all_calls():
    random = np.random.default_rng(0)
    truth = random.random((200, 3)) < 0.3
    score = 0.3 * truth + 0.7 * random.random((200, 3))
    ev = evaluate(truth, y_score=score)
    assert ev["f1_samples"].value == pytest.approx(
        sk.f1_score(truth, score >= 0.5, average="samples", zero_division=np.nan)
    )
    assert ev["average_precision_micro"].value == pytest.approx(
        sk.average_precision_score(truth, score, average="micro")
    )
