"""The truth in another file, joined by an ID."""

import pandas as pd
import pytest

import hantei

LOG = "id,pred\n007,NG\n7,OK\n8,NG\n9,OK\n"
TRUTH = "id,result\n9,NG\n8,OK\n7,OK\n007,NG\n"


@pytest.fixture
def joined(report, write):
    def run(log, truth, *options):
        return report(log, "--truth-file", write(truth, "truth.csv"), "--id", "id", *options)

    return run


def test_ids_are_text_in_any_order_width_or_spacing(joined):
    assert joined(LOG, TRUTH).data["confusion"] == [[1, 1], [1, 1]]
    untidy = "再検査,\n" + TRUTH.replace("8", "８").replace("9", " 9 ") + "合計,\n"
    assert joined(LOG, untidy).data["confusion"] == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("log", "truth", "said"),
    [
        (LOG, TRUTH + "8,NG\n", '"8"'),
        (LOG + "8,OK\n", TRUTH, "--unit"),
        (LOG + "10,OK\n", TRUTH, '"10"'),
        (LOG.replace("7,OK", "6,OK"), "id,result\n9,NG\n8,OK\n6,OK\n7,NG\n", "leading zeros"),
        (LOG, "id,result\na,OK\nb,NG\n", "No ID matches"),
        (LOG, TRUTH.replace("id", "serial"), "--truth-id"),
    ],
)
def test_ids_that_would_give_a_wrong_figure_are_refused(joined, log, truth, said):
    run = joined(log, truth)
    assert run.status == 2 and said in run.err


def test_unmatched_and_repeated_ids_are_counted_and_shown(joined):
    data = joined(LOG + "10,OK\n", TRUTH + "11,NG\n8,ok\n", "--drop-missing").data
    assert data["join"] == {
        "without_truth": {"rows": 1, "ids": ["10"]},
        "without_answer": {"rows": 1, "ids": ["11"]},
        "repeated": {"rows": 1, "ids": ["8"]},
    }
    assert {"ids-unmatched", "ids-repeated"} <= {finding["code"] for finding in data["findings"]}


def test_a_slip_in_the_truth_names_its_file(joined):
    log = "id,pred\n" + "".join(f"p{n},{'OK' if n % 3 else 'NG'}\n" for n in range(60))
    run = joined(log, log.replace("pred", "result").replace("p7,OK", "p7,OJ"))
    assert (
        run.status == 2 and run.err.startswith("truth.csv, for the ID of") and "line 9" in run.err
    )


def test_a_column_of_the_truth_file_may_slice(joined):
    truth = "id,result,inspector\n9,NG,A\n8,OK,A\n7,OK,B\n007,NG,B\n"
    slices = joined(LOG, truth, "--truth", "result", "--by", "inspector").data["slices"]
    assert {s["value"]: s["metrics"]["recall"]["value"] for s in slices} == {"A": 0, "B": 1}


def test_every_command_joins(cli, write):
    truth = write("id,label\n" + "".join(f"p{n},{n % 2}\n" for n in range(40)[::-1]), "truth.csv")
    old, new = (
        write("id,score\n" + "".join(f"p{n},{n % k / k}\n" for n in range(40)), f"{name}.csv")
        for name, k in (("old", 5), ("new", 2))
    )
    options = "--truth-file", truth, "--id", "id", "--format", "json"
    assert cli("threshold", new, *options).data["choices"][0]["confusion"] == [[20, 0], [0, 20]]
    models = cli("compare", old, new, *options).data["models"]
    assert [model["metrics"]["roc_auc"]["value"] for model in models.values()] == [0.5, 1]


def test_frames_join_as_pandas_would_and_are_not_changed():
    log = pd.DataFrame({"id": [3, 1, 2, 4], "pred": [1, 0, 1, 0]})
    truth = pd.DataFrame({"part": ["1", "2", "3", "4"], "y": [1, 1, 0, 0]})
    ev = hantei.evaluate("y", "pred", data=log, truth_data=truth, id="id", truth_id="part")
    assert ev.mistakes(backend="pandas")["id"].tolist() == [3, 1]
    assert list(log) == ["id", "pred"]


def test_an_output_never_replaces_the_truth_file(joined, tmp_path):
    assert joined(LOG, TRUTH, "--errors", tmp_path / "truth.csv").status == 2
    assert (tmp_path / "truth.csv").read_text() == TRUTH


def test_defects_that_the_log_lacks_are_not_left_out_unasked(joined):
    truth = "id,result\n" + "".join(f"{n},{'NG' if n < 40 else 'OK'}\n" for n in range(1000))

    def log(ids):
        return "id,pred\n" + "".join(f"{n},{'NG' if n < 40 else 'OK'}\n" for n in ids)

    refused = joined(log(range(10, 1000)), truth)
    assert refused.status == 2 and "25.0% of the rows" in " ".join(refused.err.split())
    dropped = joined(log(range(10, 1000)), truth, "--drop-missing").data
    assert "rows-dropped" in [finding["code"] for finding in dropped["findings"]]
    assert joined(log(range(0, 1000, 2)), truth).data["confusion"] == [[480, 0], [0, 20]]


def test_repeated_ids_are_refused_without_a_truth_file_too(write):
    frame = pd.DataFrame({"part": ["a", "a", "b", "c"], "y": [1, 1, 1, 0], "pred": [1, 1, 0, 0]})
    for data in frame, write(frame.to_csv(index=False)):
        with pytest.raises(hantei.InputError, match='repeats an ID in 1 row, such as "a"'):
            hantei.evaluate("y", "pred", data=data, id="part")
        assert hantei.evaluate("y", "pred", data=data, id="part", unit="part")["recall"] == 0.5
