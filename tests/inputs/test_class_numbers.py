"""Classes that the input numbers: their columns, their names, and the rows to ignore."""

import numpy as np
import oracles
import pytest

from hantei import Accumulator, InputError, compare, evaluate


def test_column_k_is_class_k_though_some_are_absent():
    ev = evaluate([1, 3, 3], y_score=np.eye(5)[[1, 3, 0]])
    assert (ev.labels, ev["accuracy"].fraction) == ((0, 1, 2, 3, 4), (2, 3))
    assert evaluate([1, 2, 3], y_score=np.eye(3))["accuracy"] == 1


def test_a_truth_that_counts_from_one_and_lacks_its_last_class_is_noticed():
    truth = np.arange(60) % 3 + 1
    with pytest.raises(InputError, match="count from 1"):
        evaluate(truth, y_score=np.eye(4)[truth - 1])
    assert evaluate(truth, y_score=np.eye(4)[truth - 1], labels=[1, 2, 3, 4])["accuracy"] == 1


@pytest.mark.parametrize("names", [["cat", "dog", "ant"], {"0": "cat", "1": "dog", "2": "ant"}])
def test_names_change_nothing_else(names):
    truth, score = oracles.softmax(200, 3)
    named, plain = evaluate(truth, y_score=score, class_names=names), evaluate(truth, y_score=score)
    assert named.labels == ("cat", "dog", "ant") and named.metrics == plain.metrics
    assert named.classes["ant"] == plain.classes[2] and named.check("recall[ant]>=0")[0]
    in_words = np.array(named.labels)[score.argmax(axis=1)]
    assert evaluate(truth, in_words, class_names=names).confusion == named.confusion
    assert set(named.mistakes("en", "pyarrow")["actual"].to_pylist()) == set(named.labels)
    one = evaluate(truth, y_score=score, class_names=names, task="binary", pos_label="dog")
    assert one.labels == ("not dog", "dog") and one["roc_auc"] == plain.classes[1]["roc_auc"]


def test_every_class_needs_a_name_but_two_may_share_one():
    with pytest.raises(InputError, match='class "2"'):
        evaluate([0, 1, 2], [0, 1, 2], class_names=["a", "b"])
    cranes = evaluate([0, 1, 2], [0, 1, 2], class_names=["crane", "a", "crane"])
    assert cranes.labels == ("crane (0)", "a", "crane (2)")


def test_ignored_rows_are_counted_whatever_else_they_hold(cli, write):
    truth, score = [0, 1, -100, 1, -100], [0.2, 0.9, np.nan, 0.4, 7]
    expected = evaluate([0, 1, 1], y_score=[0.2, 0.9, 0.4]).to_dict()["metrics"]
    total = Accumulator(ignore=-100)
    for row in zip(truth, score, strict=True):
        total.update(row[:1], y_score=row[1:])
    path = write("label,score\n0,0.2\n1,0.9\n-100,\n1,0.4\n-100,7\n")
    from_file = cli("report", path, "--ignore", "-100", "--format", "json").data
    assert from_file["left_out"][0]["lines"] == [4, 6]
    in_memory = evaluate(truth, y_score=score, ignore=-100)
    for data in (in_memory.to_dict(), total.result().to_dict(), from_file):
        assert (data["rows"], data["rows_ignored"], data["metrics"]) == (3, 2, expected)
    assert in_memory.mistakes("en", "pyarrow")["row"].to_pylist() == [3]
    assert compare(truth, y_score={"a": score, "b": score}, ignore=-100).models["a"].rows == 3


def test_an_ignored_class_may_be_predicted_and_is_not_missed():
    truth, pred = np.arange(400) % 4, np.arange(400) % 4 * (np.arange(400) < 360)
    ev = evaluate(truth, pred, ignore="road", class_names=["road", "a", "b", "c"])
    assert ev["recall_macro"].value == pytest.approx(0.9) and ev["recall_macro"].low > 0.8
    assert not ev.findings
