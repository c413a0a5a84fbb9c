"""Lists of tags, lists of dicts, and labels that are spelled in several ways."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.preprocessing import MultiLabelBinarizer

from hantei import Accumulator, InputError, compare, evaluate

TRUTH = [["news", "sport"], ["sport"], [], ["art", "news"], ["news"], []]
PRED = [["sport"], ["sport", "tech"], [], ["news", "art"], [], ["art"]]
LABELS = ["art", "news", "sport", "tech"]
MATRICES = [MultiLabelBinarizer(classes=LABELS).fit_transform(rows) for rows in (TRUTH, PRED)]


def expected():
    return evaluate(*MATRICES, labels=LABELS).to_dict()


def piped(rows):
    return ["|".join(row) or None for row in rows]


@pytest.mark.parametrize(
    "form", [list, lambda rows: list(map(set, rows)), pd.Series, pl.Series, piped]
)
def test_tags_in_memory(form):
    ev = evaluate(form(TRUTH), form(PRED))
    assert ev.to_dict() == expected()
    assert ev.mistakes("en", "pyarrow")["actual"].to_pylist()[0] == "news, sport"


@pytest.mark.parametrize("name", ["piped.csv", "lists.csv", "lists.jsonl", "lists.parquet"])
def test_tags_in_a_file(tmp_path, name):
    path, frame = tmp_path / name, pd.DataFrame({"id": range(6), "label": TRUTH, "pred": PRED})
    if name == "piped.csv":
        frame = frame.assign(label=piped(TRUTH), pred=piped(PRED))
    if path.suffix == ".csv":
        frame.to_csv(path, index=False)
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_parquet(path)
    assert evaluate(data=path).to_dict() == expected()


def test_tags_in_batches_with_scores_and_in_a_comparison():
    total = Accumulator()
    for at in range(6):
        total.update(TRUTH[at : at + 1], PRED[at : at + 1])
    assert total.result().to_dict() == expected()
    scores = pd.DataFrame(MATRICES[1] * 0.8 + 0.1, columns=LABELS).iloc[:, ::-1]
    assert evaluate(TRUTH, y_score=scores).classes["sport"]["recall"] == 1
    result = compare(TRUTH, {"old": PRED, "new": TRUTH})
    assert result.verdicts["new"].fixed == 4


def test_paths_of_one_depth_are_classes():
    paths = ["animal|cat", "animal|dog", "plant|oak"]
    assert evaluate(paths, paths).labels == tuple(paths)
    assert evaluate(paths, paths, task="multilabel").task == "multilabel"


def test_a_list_of_dicts_reads_as_its_json_lines_do(write):
    records = [
        {"gold": gold, "reply": {"answer": answer, "usage": {"tokens": 3}}}
        for gold, answer in zip("abcabc", "abbaac", strict=True)
    ]
    path = write("\n".join(map(json.dumps, records)), "log.jsonl")
    from_file = evaluate("gold", "reply.answer", data=path).to_dict()
    for data in (records, iter(records), pd.DataFrame(records), pl.DataFrame(records)):
        assert evaluate("gold", "reply.answer", data=data).to_dict() == from_file
    with pytest.raises(InputError, match=r'Did you mean "reply\.answer"'):
        evaluate("gold", "reply.anser", data=records)


@pytest.mark.parametrize(
    ("truth", "pred"),
    [
        (["OK", "NG", "ok", "ＮＧ"], ["OK ", "ng", "NG", "NG"]),
        (["cat", "dog", "fox"], ["Cat", "Dog", " Cat"]),
        ([1, 2, 3], ["1", "3", "3.0"]),
        (["a", "A", "b", "c"], ["a", "b", "c", "A"]),
        (["a", "N/A", "b", "c"], ["a", "b", "c", "a"]),
    ],
)
def test_a_frame_and_a_file_agree_or_both_ask(tmp_path, truth, pred):
    frame = pd.DataFrame({"label": truth, "pred": pred})
    frame.to_csv(tmp_path / "rows.csv", index=False)

    def accumulated():
        total = Accumulator()
        for at in range(len(frame)):
            total.update("label", "pred", data=frame[at : at + 1])
        return total.result()

    def outcome(call):
        try:
            return call().to_dict()
        except InputError:
            return "asks"

    from_file = outcome(lambda: evaluate(data=tmp_path / "rows.csv"))
    assert outcome(lambda: evaluate("label", "pred", data=frame)) == from_file
    assert outcome(accumulated) == from_file


def test_tidy_labels_stay_as_they_were_given():
    assert evaluate(np.array(["1", "2", "x"]), ["1", "2", "2"]).labels == ("1", "2", "x")


def test_null_among_lists_is_missing_and_repeats_are_asked_about(write):
    def lines(truth, pred):
        return "".join(
            json.dumps({"label": t, "pred": p}) + "\n" for t, p in zip(truth, pred, strict=True)
        )

    with pytest.raises(InputError, match="missing value") as refusal:
        evaluate(data=write(lines(TRUTH, [None, *PRED[1:]]), "null.jsonl"))
    assert "abstain" not in str(refusal.value)
    with pytest.raises(InputError, match="no prediction"):
        compare(TRUTH, {"old": PRED, "new": [None, *PRED[1:]]})
    tokens = [["O", "O", "B-PER"], ["O"]]
    with pytest.raises(InputError, match="repeat a label"):
        evaluate(data=write(lines(tokens, tokens), "tokens.jsonl"))


def test_replies_take_the_truths_spelling():
    assert evaluate(["art", "news", "tech", "art"], ["Art", "news", "TECH", "art"])["accuracy"] == 1
    assert evaluate(TRUTH, [[tag.title() for tag in row] for row in TRUTH])["accuracy"] == 1
    with pytest.raises(InputError, match="differ only by case"):
        evaluate(["a", "b", "c", "a"], ["A", "b", "c", "a"])


@pytest.mark.parametrize("abstain", [None, "*"])
def test_yes_and_true_are_one_answer(abstain):
    ev = evaluate([True, False] * 10, ["True", "no"] + ["yes", "no"] * 9, abstain=abstain)
    assert (ev["recall"], ev["accuracy"]) == (1, 1)


def test_the_first_of_a_list_is_a_field_in_memory_too():
    records = [{"gold": n % 2, "reply": {"choices": [{"text": n % 4 // 3}]}} for n in range(8)]
    for data in (records, pd.DataFrame(records)):
        assert evaluate("gold", "reply.choices.0.text", data=data)["recall"] == 0.5
