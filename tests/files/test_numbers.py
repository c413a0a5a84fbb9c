import json

import pytest
from files.saved import assert_refused, figures

import hantei


@pytest.mark.parametrize(
    ("text", "options", "auc"),
    [
        ("label;score\n" + "1;2.500\n0;900\n" * 2000 + "1;1.500\n0;1.400\n" * 9, ["--decimal", "comma"], 1),
        ("label;score\n" + "1;2.500\n0;900\n" * 2000 + "0;0,5\n", [], 1),
        ("label;score\n" + "1;2.500\n0;900\n" * 2000 + "1;0.5\n", [], 0),
        ("label,score\n0,<0.01\n0,<0.01\n1,<0.01\n0,0.02\n1,0.5\n1,>200\n", [], 7 / 9),
        ("label,score\n0,0.01未満\n1,0.01\n0,200\n1,＞200\n", [], 3 / 4),
        (f"label,score\n0,{2**63}\n1,{2**63 + 1}\n0,5\n", [], 1), (f"label,score\n0,{2**53}\n1,{2**53 + 1}\n0,-5\n", [], 1),
        (json.dumps([{"label": n, "score": 2**63 + n} for n in (0, 1)]), [], 1),
        ("label,score\n0,-inf\n1,Infinity\n0,1e308\n", [], 1), ('label,score\n0,"1,234.5"\n1,1 235\n0,−3\n', [], 1),
    ],
    ids=lambda value: str(value)[-24:],
)  # fmt: skip
def test_numbers_mean_the_same_throughout(report, text, options, auc):
    assert figures(report(text, *options), ["roc_auc"]) == {"roc_auc": pytest.approx(auc)}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("label;score\n" + "0;850\n" * 300 + "1;1.200\n" * 2000, ["line 302", '"1.200"', "--decimal"]),
        ("label;score\n0;0,5\n1;0.7\n1;1.200\n", ["line 4", "--decimal"]),
        (f"label,score\n0,0.5\n1,{2**53 + 1}\n", ["line 3", "too many digits"]), (f"label,score\n0,{2**64}\n1,{2**64 + 1}\n", ["too many digits"]),
        (f"label,score\n0,-1\n1,{2**63 + 1}\n", ["too many digits"]), ("label,score\n0,<50\n1,20\n1,70\n", ["limit 50", "value 20"]),
        ('label,score\n0,"[0.9,0.1]"\n1,"[0.1,0.8,0.1]"\n', ["unequal length: 2, 3"]),
    ],
    ids=lambda value: str(value)[-24:],
)  # fmt: skip
def test_doubtful_numbers_are_refused(report, text, parts):
    assert_refused(report(text), *parts)


def test_files_are_judged_together(cli, write):
    paths = write("label,score\n0,10%\n1,90%\n", "a.csv"), write("label,score\n0,20\n", "b.csv")
    assert_refused(cli("report", *paths), "b.csv, line 2", "among percentages")
    paths = [write(f"label,pred,n\n1,0,{2**52}\n", name) for name in ("a.csv", "b.csv")]
    assert_refused(cli("report", *paths, "--count", "n"), "2**53")


def test_each_file_may_be_told_its_own_decimal_mark(write):
    german, english = write("label;score\n1;1.200\n", "a.csv"), write("label;score\n0;9.500\n0;850\n", "b.csv")  # fmt: skip
    files = [hantei.File(german, decimal="comma"), hantei.File(english, decimal="point")]
    assert sorted(hantei.evaluate(data=files).scores.scores) == [9.5, 850, 1200]


def test_scores_beyond_a_limit_get_a_note(write):
    said = " ".join(
        str(hantei.evaluate(data=write("label,score\n0,<0.01\n1,<0.01\n0,3\n"))).split()
    )
    assert 'such as "<0.01" (2 rows) tie below' in said


def test_every_error_of_a_spreadsheet_is_a_missing_value(report):
    text = (
        "label,pred\n"
        + "cat,cat\ndog,dog\n" * 9
        + "cat,#SPILL!\ndog,#WERT!\ncat,#スピル!\ndog,#N/D\n"
    )
    assert report(text, "--drop-missing").data["labels"] == ["cat", "dog"]


LIMITED = "label,score\n" + "0,<5\n0,7\n1,90\n1,>200\n0,>200\n" * 30


@pytest.mark.parametrize(
    ("threshold", "found"), [("3", None), ("5", 60), ("200", 30), ("500", None)]
)
def test_no_threshold_is_judged_beyond_a_limit_of_detection(report, threshold, found):
    run = report(LIMITED, "--threshold", threshold)
    if found is None:
        assert_refused(run, "either side")
    else:
        assert run.data["confusion"][1][1] == found


def test_no_threshold_is_promised_beyond_a_limit_of_detection(cli, write):
    assert_refused(cli("threshold", write(LIMITED), "--keep", "specificity>=0.9"), "either side")


@pytest.mark.parametrize(
    ("scores", "code"), [("0.2 0.7", "999"), ("0.2 0.7", "-1"), ("12.5 80", "-99")]
)
def test_a_code_for_a_missing_value_is_not_taken_for_a_score(cli, write, scores, code):
    path = write("label,score\n" + "0,{}\n1,{}\n".format(*scores.split()) * 10 + f"0,{code}\n")
    assert_refused(cli("report", path), "line 22", f"holds {code}")
    assert f"{code} was taken as a score" in " ".join(
        cli("report", path, "--score", "score").out.split()
    )


def test_999_far_above_all_amounts_may_be_a_code(report):
    rows = (
        "label,score\n"
        + "".join(f"{n % 2},{50 + n + 20 * (n % 2)}\n" for n in range(40))
        + "0,999\n"
    )
    assert_refused(report(rows), "999")
    assert report(rows + "1,870\n").status == 0
