"""Advice on missing values must not lead to a wrong figure."""

import numpy as np
import pytest

import hantei

HEADER = "truth,pred,score\n"
COMPLETE = "1,1,0.9\n" * 45 + "1,0,0.3\n" * 15 + "0,1,0.6\n" * 20 + "0,0,0.1\n" * 320


@pytest.mark.parametrize(
    ("gaps", "message"),
    [
        ("0,0,n/a\n" * 3 + "1,1,\n", "--drop-missing to leave out the incomplete rows (4 in all)"),
        (COMPLETE.replace(",0.", ",x"), "400 of 800 rows are incomplete"),
        ("1,,0.5\n" * 8, 'of the rows where column "truth" is "1"'),
        (",0,0.1\n" * 1900, "according to the model's answer"),
    ],
    ids=["few", "many", "of one class", "unchecked"],
)
def test_dropping_is_offered_only_for_a_few_rows_like_the_rest(report, gaps, message):
    run = report(HEADER + COMPLETE + gaps, "--pred", "pred", "--score", "score")
    assert run.status == 2 and message in run.err
    assert ("--drop-missing" in run.err) == ("--drop-missing" in message)


@pytest.mark.parametrize("answer", ["y_pred", "y_score"])
def test_rows_that_were_checked_by_their_prediction_cannot_be_dropped(answer):
    random = np.random.default_rng(0)
    score = random.random(5000) ** 8
    truth = np.where(
        (score > 0.5) | (random.random(5000) < 0.05), random.random(5000) < score, np.nan
    )
    with pytest.raises(hantei.InputError, match="according to the model's answer"):
        hantei.evaluate(
            truth, **{answer: score if answer == "y_score" else score > 0.5}, missing="drop"
        )


def test_truth_that_is_missing_at_random_is_hardly_ever_refused():
    refused = 0
    for seed in range(300):
        random = np.random.default_rng(seed)
        score = random.random(random.integers(20, 2000))
        truth = np.where(random.random(len(score)) < random.random() / 2, np.nan, random.random(len(score)) < score)  # fmt: skip
        try:
            hantei.evaluate(truth, score > 0.8, y_score=score, missing="drop")
        except hantei.InputError:
            refused += 1
    assert refused <= 1


def test_dropped_rows_that_differ_from_the_rest_get_a_warning(report):
    (finding,) = report(HEADER + COMPLETE + "1,0,\n" * 9, "--drop-missing").data["findings"]
    assert finding["code"] == "rows-dropped" and "may bias the figures" in finding["message"]


def test_dropping_is_not_offered_to_a_model_that_gave_no_answer(cli, write):
    old, new = write("id,label,score\n1,1,1\n2,0,1\n3,0,0\n", "old.csv"), write("id,label,score\n1,1,1\n2,0,\n3,0,0\n", "new.csv")  # fmt: skip
    assert "would favour the model" in cli("compare", old, new, "--id", "id").err
    with pytest.raises(hantei.InputError, match="would favour it"):
        hantei.compare([[1, 1], [0, 1]], {"old": [[1, 0], [0, 1]], "new": [[1, 1], [None, 0]]})


def test_a_layout_with_blank_cells_left_off_is_not_a_matter_of_missing_values(report):
    weka = " inst#  actual  predicted error prediction\n" + "  1   1:yes   1:yes       0.9\n  2    2:no   1:yes   +   0.8\n" * 20  # fmt: skip
    for options in [], ["--drop-missing"]:
        run = report(weka, *options)
        assert run.status == 2 and "20 rows are like this" in run.err
        assert "--drop-missing" not in run.err


def test_weights_that_make_up_for_the_unchecked_rows_allow_dropping_them():
    truth = [1] * 50 + [0] * 50 + [1] * 5 + [0] * 95 + [None] * 900
    pred, weight = [1] * 100 + [0] * 1000, [1] * 100 + [10] * 100 + [0] * 900
    assert hantei.evaluate(truth, pred, sample_weight=weight, missing="drop")["recall"].value == 0.5
    with pytest.raises(hantei.InputError, match="according to the model's answer"):
        hantei.evaluate(truth, pred, sample_weight=[1, 2] * 550, missing="drop")


def test_dropping_is_not_advised_where_a_rare_class_loses_its_rows():
    truth = np.arange(2400) < 67
    score = np.where(np.arange(2400) < 2, np.nan, 0.1 + 0.8 * truth)
    with pytest.raises(hantei.InputError, match="would bias"):
        hantei.evaluate(truth, y_score=score)


def test_ignored_rows_are_counted_alike_in_a_file_and_in_memory(write):
    columns = {"y": [1, 0, 9], "pred": [1, 0, 1], "n": [3, 4, 500]}
    for data in columns, write("y,pred,n\n1,1,3\n0,0,4\n9,1,500\n"):
        ev = hantei.evaluate("y", "pred", data=data, count="n", ignore=9)
        assert ev.to_dict()["rows_ignored"] == 500
