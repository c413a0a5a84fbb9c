"""Masks and token tags: each element is a row, and the first axis is the cluster."""

import pickle

import numpy as np
import oracles
import pandas as pd
import pytest

from hantei import Accumulator, InputError, compare, evaluate


def tagged(shape, classes=4, seed=0):
    """The truth, with some 255, and logits with the classes last. Examples differ in difficulty."""
    random = np.random.default_rng(seed)
    truth = random.integers(classes, size=shape)
    skill = random.uniform(0, 3, (shape[0],) + (1,) * len(shape))
    logits = random.normal(size=(*shape, classes)) + skill * np.eye(classes)[truth]
    return np.where(random.random(shape) < 0.1, 255, truth), logits.astype(np.float32)


def as_rows(truth, scores, **options):
    examples = np.arange(len(truth)).repeat(truth[0].size)
    score = scores.reshape(truth.size, -1)
    return evaluate(truth.ravel(), y_score=score, cluster=examples, **options)


def figures(ev, keys):
    return {key: [ev[key].value, ev[key].low, ev[key].high] for key in keys}


@pytest.mark.parametrize("shape", [(12, 30), (9, 6, 7), (8, 70, 70), (7, 3, 5, 6)])
@pytest.mark.parametrize("axis", [1, -1])
@pytest.mark.parametrize(
    "only", [None, ["accuracy", "miou"], ["f1_macro", "top2", "log_loss"], ["auc", "brier"]]
)
def test_any_layout_gives_what_its_rows_do_in_clusters(shape, axis, only):
    truth, logits = tagged(shape)
    options = {"ignore": 255, "logits": True, "only": only}
    score = np.ascontiguousarray(np.moveaxis(logits, -1, axis))
    keys = only or ["accuracy", "miou", "auc", "log_loss"]
    expected = as_rows(truth, logits, **options | {"only": None})
    workers = [Accumulator(**options) for _ in range(2)]
    for at in range(0, len(truth), 3):
        workers[at % 2].update(truth[at : at + 3], y_score=score[at : at + 3])
    merged = sum(pickle.loads(pickle.dumps(worker)) for worker in workers).result()
    for ev in (evaluate(truth, y_score=score, **options), merged):
        oracles.assert_same(figures(ev, keys), figures(expected, keys), 1e-7)
        assert (ev.rows, ev.to_dict()["rows_ignored"]) == (expected.rows, (truth == 255).sum())
        assert "255" in str(ev)


@pytest.mark.parametrize("shape", [(12, 30), (5, 70, 70), (5, 1, 70, 70)])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32])
def test_masks_of_predictions(shape, dtype):
    truth, logits = tagged(shape)
    if dtype == np.float32 and len(shape) == 2:
        truth, logits = truth[..., None].repeat(2, -1), logits[..., None, :].repeat(2, -2)
    pred = logits.argmax(axis=-1)
    ev = evaluate(truth.astype(dtype), pred.astype(dtype), ignore=255)
    expected = as_rows(truth, logits, ignore=255)
    assert ev.confusion == expected.confusion and ev["miou"] == expected["miou"]
    wrong = ev.mistakes("en", "pyarrow").to_pydict()
    places = np.nonzero(((truth != pred) & (truth != 255)).reshape(len(truth), -1))
    assert [wrong["row"], wrong["element"]] == [axis.tolist() for axis in places]
    assert "jaccard" in ev.classes[0] and "<svg" not in ev._repr_html_()


@pytest.mark.parametrize("padding", [-100, 2**31, -(2**40)])
def test_masks_with_any_value_to_ignore(padding):
    truth, logits = tagged((3, 70, 70))
    pred = logits.argmax(axis=-1) - 1
    ev = evaluate(np.where(truth == 255, padding, truth - 1), pred, ignore=padding)
    assert ev.confusion == evaluate(truth[truth != 255] - 1, pred[truth != 255]).confusion


def test_a_matrix_of_0_and_1_is_multilabel_unless_the_task_is_binary():
    random = np.random.default_rng(0)
    truth, score = random.integers(2, size=(30, 8)), random.random((30, 8))
    multilabel, binary = (
        evaluate(truth, y_score=score),
        evaluate(truth, y_score=score, task="binary"),
    )
    assert (multilabel.task, binary.task, binary.rows) == ("multilabel", "binary", 240)
    assert binary["f1"].value == multilabel["f1_micro"].value
    masks = evaluate(truth.reshape(30, 2, 4), y_score=score.reshape(30, 1, 2, 4))
    assert masks["dice"] == binary["f1"]


def test_one_hot_masks_are_asked_about():
    truth, logits = tagged((6, 5, 7))
    truth = truth % 255
    one_hot, score = (np.moveaxis(a, -1, 1) for a in (np.eye(4)[truth], logits))
    with pytest.raises(InputError, match="one-hot"):
        evaluate(one_hot, y_score=score)
    expected = evaluate(truth, y_score=score)
    assert evaluate(one_hot, y_score=score, task="multiclass").confusion == expected.confusion
    by_label = evaluate(one_hot, y_score=score, task="multilabel", class_axis=1, threshold=0)
    assert by_label["roc_auc"].value == pytest.approx(expected["roc_auc"].value)


def test_sequences_of_unequal_length_equal_padded_ones():
    truth, logits = tagged((20, 12))
    kept, pred = truth != 255, logits.argmax(axis=-1)
    padded = evaluate(truth, y_score=logits, ignore=255)

    def ragged(array):
        return [row[mask].tolist() for row, mask in zip(array, kept, strict=True)]

    assert evaluate(ragged(truth), ragged(pred))["f1_macro"] == padded["f1_macro"]
    assert evaluate(ragged(truth), y_score=ragged(logits))["auc"] == padded["auc"]
    words = np.array(["B", "I", "O", "X"])
    frame = pd.DataFrame({"gold": ragged(words[truth % 255]), "tags": ragged(words[pred])})
    assert evaluate("gold", "tags", data=frame)["f1_macro"] == padded["f1_macro"]


def test_weights_clusters_and_slices_for_each_example_or_each_element():
    truth, logits = tagged((12, 5, 6))
    given = {
        "sample_weight": np.arange(12) + 1,
        "cluster": np.arange(12) // 2,
        "by": list("ab" * 6),
    }
    by_row = {name: np.repeat(values, 30) for name, values in given.items()}
    by_element = {name: values.reshape(truth.shape) for name, values in by_row.items()}
    pred = logits.argmax(axis=-1)
    expected = evaluate(truth.ravel(), pred.ravel(), ignore=255, only="miou", **by_row).to_dict()
    for options in (given, by_element):
        found = evaluate(truth, pred, ignore=255, only="miou", **options).to_dict()
        oracles.assert_same(found, expected, 1e-9)


def test_a_comparison_is_over_the_first_axis_too():
    (truth, old), noise = tagged((15, 6, 7)), tagged((15, 6, 7), seed=1)[1]
    models = {"old": old, "new": old + noise}
    found = compare(truth, y_score=models, ignore=255, only="miou").differences["new"]["miou"]
    flat = {name: score.argmax(axis=-1).ravel() for name, score in models.items()}
    expected = compare(truth.ravel(), flat, ignore=255, cluster=np.arange(15).repeat(42))
    assert found == expected.differences["new"]["miou"]


def test_one_image_shows_nothing_of_the_others():
    truth, logits = tagged((1, 9, 8))
    ev = evaluate(truth, y_score=logits, ignore=255)
    assert (ev["accuracy"].low, ev["accuracy"].high) == (0, 1)
    assert "few-clusters" in [finding.code for finding in ev.findings]


@pytest.mark.parametrize(
    ("truth", "role", "answer", "hint"),
    [
        ((2, 8, 8), "y_score", (2, 3, 4, 4), "(2, C, 8, 8)"),
        ((2, 8), "y_score", (16, 3), "(2, 8, C)"),
        ((16,), "y_score", (2, 8, 3), "(2, 8)"),
        ((16,), "y_score", (3, 16), "class_axis=0"),
        ((2, 3), "y_score", (2, 3, 3), "class_axis=1 or"),
        ((2, 8, 8), "y_pred", (2, 3, 8, 8), "y_score"),
        ((2, 3, 8, 8), "y_pred", (2, 8, 8), "truth comes first"),
        ((2, 8, 8), "y_pred", (2, 8, 7), "shape of the truth"),
    ],
)
def test_a_misfit_shows_both_shapes_and_what_would_fit(truth, role, answer, hint):
    given = {"y_true": np.resize([0, 1, 2], truth), role: np.zeros(answer)}
    for call in (evaluate, Accumulator(only="accuracy").update):
        with pytest.raises(InputError) as refusal:
            call(**given)
        assert all(text in str(refusal.value) for text in (str(truth), str(answer), hint))


def test_a_bad_value_is_placed_in_its_image():
    truth, logits = tagged((3, 80, 70))
    truth[2, 1, 5], logits[2, 1, 5, 0] = 0, np.nan
    with pytest.raises(InputError, match="Item 2, element 75"):
        evaluate(truth, y_score=np.moveaxis(logits, -1, 1).copy(), ignore=255, only="accuracy")


MASKS = np.random.default_rng(0).random((2, 3, 20, 20)) < 0.4


@pytest.mark.parametrize(
    ("truth", "options", "code"),
    [
        (MASKS, {"y_score": MASKS * 0.9}, "which-mask-task"),
        (MASKS[:, 0] * 255, {"y_pred": MASKS[:, 1] * 1}, "padding-or-foreground"),
        (
            np.array([[1, 0, -1], [0, 1, 1]]),
            {"y_score": np.ones((2, 3)), "ignore": -1},
            "ignored-entries",
        ),
        ([0, 1, 2, 1], {"y_pred": [0, 1, 2, -100], "ignore": -100}, "padding-in-predictions"),
    ],
)
def test_what_could_be_read_two_ways_is_asked(truth, options, code):
    with pytest.raises(InputError) as refusal:
        evaluate(truth, **options)
    assert refusal.value.code == code


def test_a_class_axis_of_the_truth_runs_over_labels():
    ev = evaluate(MASKS, y_score=MASKS * 0.9, class_axis=1)
    assert (ev.task, ev.rows, len(ev.labels)) == ("multilabel", 800, 3)


def test_a_batch_as_long_as_there_are_classes_is_read_like_the_earlier_ones():
    batches = [tagged((5, length), seed=length) for length in (6, 4)]
    totals = Accumulator(ignore=255), Accumulator(ignore=255, class_axis=-1)
    for total in totals:
        for truth, logits in batches:
            total.update(truth, y_score=logits)
    oracles.assert_same(*(total.result().to_dict() for total in totals), 1e-12)


def test_punctuation_is_a_tag_of_tokens():
    tags = [["NN", "NN", "."], ["VB", "-", "."]]
    assert evaluate(tags, tags).classes["."]["recall"].fraction == (2, 2)
