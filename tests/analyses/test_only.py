"""`only` keeps what its metrics need, and gives what the whole evaluation would."""

import json
import math
import pickle

import numpy as np
import oracles
import pandas as pd
import pytest

from hantei import Accumulator, InputError, evaluate


def columns_of(kind, rows, seed=0):
    if kind in ("binary", "words", "two columns"):
        truth, score = oracles.scored(rows, seed)
        score = np.column_stack([1 - score, score]) if kind == "two columns" else score
        return np.array(["OK", "NG"])[truth] if kind == "words" else truth, score
    if kind == "multilabel":
        random = np.random.default_rng(seed)
        return random.integers(2, size=(rows, 3)), random.random((rows, 3))
    truth, score = oracles.softmax(rows, 5, seed)
    return np.array(list("abcde"))[truth] if kind == "letters" else truth, score


KINDS = ["binary", "words", "two columns", "multiclass", "letters", "multilabel"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("design", [None, "sample_weight", "count", "cluster", "by"])
@pytest.mark.parametrize("only", [["accuracy"], ["accuracy", "log_loss", "brier"], ["roc_auc"]])
def test_any_split_gives_the_figures_of_the_whole(kind, design, only):
    truth, score = columns_of(kind, 3000)
    given = {"y_true": truth, "y_score": score} | (
        {design: np.arange(3000) % 7 + 1} if design else {}
    )
    workers = [Accumulator(only=only) for _ in range(2)]
    for number, rows in enumerate(np.split(np.arange(3000), [1, 2, 40, 41, 700, 2000])):
        workers[number % 2].update(**{name: column[rows] for name, column in given.items()})
    whole = evaluate(**given, metrics=only).to_dict()
    for ev in (sum(workers).result(), evaluate(**given, only=only)):
        found = ev.to_dict()
        assert len(found["metrics"]) == len(only) and found["confusion"] == whole["confusion"]
        slices = {part["value"]: part for part in whole["slices"]}
        for own, full in [
            (found, whole),
            *((part, slices[part["value"]]) for part in found["slices"]),
        ]:
            expected = {key: full["metrics"][key] for key in own["metrics"]}
            oracles.assert_same(own["metrics"], expected, 1e-9)
        assert ev.to_text(explain=True) and ev.to_markdown()


@pytest.mark.parametrize("kind", [*KINDS[:-1], "masks", "tags"])
def test_memory_is_level(kind):
    total, sizes = Accumulator(only=["accuracy", "log_loss"][: 1 + (kind != "masks")]), []
    for seed in range(40):
        if kind == "masks":
            truth, pred = np.random.default_rng(seed).integers(
                5, size=(2, 40, 64, 64), dtype=np.uint8
            )
            total.update(truth, pred)
        elif kind == "tags":
            truth, score = oracles.softmax(4000, 3, seed)
            total.update(truth.reshape(40, 100), y_score=score.reshape(40, 100, 3))
        else:
            truth, score = columns_of(kind, 2000, seed)
            total.update(truth, y_score=score)
        sizes.append(len(pickle.dumps(total)))
    assert max(sizes[20:]) < 1.3 * max(sizes[:12])


def test_pooled_images_give_nearly_the_interval_of_all_of_them():
    random = np.random.default_rng(0)
    truth = random.integers(3, size=(3000, 20))
    pred = np.where(random.random(truth.shape) < random.random((3000, 1)), truth, 0)
    total = Accumulator()
    for at in range(0, 3000, 32):
        total.update(truth[at : at + 32], pred[at : at + 32])
    pooled, whole = total.result()["accuracy"], evaluate(truth, pred)["accuracy"]
    assert pooled.fraction == whole.fraction
    assert pooled.high - pooled.low == pytest.approx(whole.high - whole.low, rel=0.1)


def test_a_stream_that_would_outgrow_memory_stops_while_it_has_a_result(monkeypatch):
    monkeypatch.setattr("hantei.analyses.stream.memory_limit", lambda: 1 << 22)
    monkeypatch.setattr("hantei.analyses.stream._NEGLIGIBLE_BYTES", 0)
    total, (truth, score) = Accumulator(), oracles.softmax(20_000, 5)
    total.update(truth, y_score=score)
    with pytest.raises(InputError, match="only="):
        total.update(truth, y_score=score)
    assert total.result().rows == 20_000


def test_what_was_not_kept_says_so():
    truth, score = oracles.softmax(100, 4)
    ev = evaluate(truth, y_score=score, only="accuracy")
    assert ev["mcc"] == evaluate(truth, y_score=score)["mcc"] and "roc_auc" not in ev
    for name in ("roc_auc", "log_loss", "top2_accuracy", "ece"):
        with pytest.raises(InputError, match="only="):
            ev[name]
    assert ev.mistakes(backend="pyarrow").num_rows == (score.argmax(axis=1) != truth).sum()
    assert "<html" in ev.to_html()


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (([0, 1], [0.2, 0.7]), ([0, 1], [-3.0, 2.0])),
        (([1, 2], np.eye(3)[:2]), ([3], np.eye(3)[2:])),
        (([0, 2], np.eye(3)[:2]), ([-100], np.eye(3)[2:])),
        (([0, 2], np.eye(3)[:2]), ([1], [[0, np.nan, 1]])),
    ],
)
def test_a_batch_that_does_not_fit_those_that_were_reduced_changes_nothing(first, later):
    total = Accumulator(only="accuracy")
    total.update(np.array(first[0]), y_score=np.array(first[1]))
    before = total.result().to_dict()
    with pytest.raises(InputError):
        total.update(np.array(later[0]), y_score=np.array(later[1]))
    assert total.result().to_dict() == before


def test_the_arrays_may_be_reused():
    total, truth, score = Accumulator(), np.array([0, 1]), np.array([0.1, 0.9])
    for _ in range(3):
        total.update(truth, y_score=score)
    truth[:], score[:] = 0, 1
    assert total.result()["accuracy"].fraction == (6, 6)


def test_flat_keys_follow_the_request_and_not_the_data():
    def flat(truth):
        ev = evaluate(
            truth, y_score=np.eye(3), only="f1_macro", class_names=["a", "b", "c:d"], by=list("xxy")
        )
        return ev.to_flat("val/", classes=True, slices=True)

    full, lacking = flat([0, 1, 2]), flat([0, 0, 0])
    assert full.keys() == lacking.keys() and math.isnan(lacking["val/class.c_d.recall"])
    assert (full["val/f1_macro"], full["val/slice.group.y.f1_macro"]) == (1, 1)


def test_an_estimate_is_a_float():
    recall = evaluate([1, 1, 0], [1, 0, 0])["recall"]
    assert isinstance(recall, float) and json.dumps(recall) == "0.5" and recall == 0.5
    assert pickle.loads(pickle.dumps(recall)).fraction == (1, 2)
    assert recall != evaluate([1, 1, 1, 1, 0], [1, 0, 1, 0, 0])["recall"]
    assert pd.Series([recall, recall]).dtype == float
