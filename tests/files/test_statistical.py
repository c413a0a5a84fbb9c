"""Files of SPSS, Stata and SAS."""

import sys

import numpy as np
import pandas as pd
import pytest

import hantei

STUDY = pd.DataFrame(
    {
        "truth": [1.0, 1, 1, 2, 2, 2, 2, 1],
        "test": [1.0, 1, 0, 0, 0, 1, 0, 1],
        "rating": [5.0, 4, 2, 1, 2, 4, 1, 3],
        "site": [1.0, 2, 1, 2, 1, 2, 1, 2],
    }
)
LABELS = {
    "truth": {1: "Yes", 2: "No", 9: "Not done"},
    "test": {0: "Negative", 1: "Positive"},
    "rating": {1: "surely normal", 5: "surely abnormal"},
    "site": {1: "東京", 2: "大阪"},
}


@pytest.fixture
def pyreadstat():
    return pytest.importorskip("pyreadstat")


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_classes_and_groups_take_their_labels_and_scores_their_codes(pyreadstat, tmp_path, writer):
    getattr(pyreadstat, writer)(STUDY, tmp_path / "study", variable_value_labels=LABELS)
    ev = hantei.evaluate("truth", "test", y_score="rating", data=tmp_path / "study", by="site")
    assert (ev.confusion.positive, ev.confusion.counts.tolist()) == ("Yes", [[3, 1], [1, 3]])
    assert ev["roc_auc"].value == 13 / 16
    assert {part.value for part in ev.slices} == {"東京", "大阪"}


def test_answers_without_labels_take_those_of_the_truth(pyreadstat, tmp_path):
    frame = STUDY.assign(test=2 - STUDY.test)
    pyreadstat.write_sav(
        frame, tmp_path / "s.sav", variable_value_labels={"truth": LABELS["truth"]}
    )
    assert hantei.evaluate("truth", "test", data=tmp_path / "s.sav").confusion.counts.tolist() == [
        [3, 1],
        [1, 3],
    ]


def test_a_declared_missing_code_is_missing_and_never_a_score(pyreadstat, tmp_path):
    frame = STUDY.assign(rating=STUDY.rating.replace(3, 999))
    pyreadstat.write_sav(
        frame, tmp_path / "s.sav", variable_value_labels=LABELS, missing_ranges={"rating": [999]}
    )
    with pytest.raises(hantei.InputError, match="row 8"):
        hantei.evaluate("truth", y_score="rating", data=tmp_path / "s.sav")
    assert (
        hantei.evaluate("truth", y_score="rating", data=tmp_path / "s.sav", missing="drop")[
            "roc_auc"
        ].value
        == 10 / 12
    )


def test_a_file_that_pandas_wrote_for_stata_and_a_sas_transport_file(pyreadstat, tmp_path):
    frame = pd.DataFrame(
        {"label": pd.Categorical(["no", "yes", "yes", "no"]), "score": [0.1, 0.9, 0.3, 0.4]}
    )
    frame.to_stata(tmp_path / "old.dta", version=114, write_index=False)
    pyreadstat.write_xport(frame.astype({"label": str}), tmp_path / "s.xpt")
    assert [
        hantei.evaluate(data=tmp_path / name)["roc_auc"].value for name in ("old.dta", "s.xpt")
    ] == [0.75, 0.75]


def test_a_file_that_is_cut_off_is_refused(pyreadstat, tmp_path):
    pyreadstat.write_sav(STUDY.iloc[np.arange(800) % 8], tmp_path / "s.sav")
    (tmp_path / "s.sav").write_bytes((tmp_path / "s.sav").read_bytes()[:-1000])
    with pytest.raises(hantei.InputError, match=r"s\.sav"):
        hantei.evaluate("truth", y_score="rating", pos_label=1, data=tmp_path / "s.sav")


def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    STUDY.to_stata(tmp_path / "s.dta")
    with pytest.raises(hantei.InputError, match=r'Stata.*"stat"'):
        hantei.evaluate(data=tmp_path / "s.dta")


def test_a_file_of_the_truth_gives_its_value_labels(pyreadstat, tmp_path):
    study = STUDY.assign(id=list("abcdefgh"))
    pyreadstat.write_sav(
        study[["id", "truth"]], tmp_path / "t.sav", variable_value_labels={"truth": LABELS["truth"]}
    )
    ev = hantei.evaluate(
        y_score="rating", data=study[["id", "rating"]], id="id", truth_data=tmp_path / "t.sav"
    )
    assert ev["roc_auc"].value == 13 / 16
