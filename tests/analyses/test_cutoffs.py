import numpy as np
import oracles
import pytest
from scipy import stats

import hantei

TRUTH, SCORE = oracles.scored(500)


@pytest.mark.parametrize("lower", [False, True])
def test_each_cutoff_has_the_counts_and_the_exact_limits(lower):
    score = -SCORE if lower else SCORE
    result = hantei.choose_threshold(TRUTH, score, maximize="youden", lower_is_positive=lower)
    rows = result.table(backend="pyarrow").to_pylist()
    assert result.threshold in [row["threshold"] for row in rows] and 8 <= len(rows) <= 13
    for row in rows:
        called = score <= row["threshold"] if lower else score >= row["threshold"]
        assert (row["tp"], row["fp"]) == (called[TRUTH == 1].sum(), called[TRUTH == 0].sum())
        exact = stats.binomtest(row["tn"], row["tn"] + row["fp"]).proportion_ci()
        assert (row["specificity_low"], row["specificity_high"]) == pytest.approx(exact)
    assert max(row["recall"] for row in rows) >= 0.99 <= max(row["specificity"] for row in rows)


def test_a_rating_scale_has_every_grade_as_in_hanley_and_mcneil():
    """Their table I: 51 abnormal and 58 normal images, rated from 1 to 5."""
    counts = [33, 6, 6, 11, 2, 3, 2, 2, 11, 33]
    result = hantei.choose_threshold(
        [0] * 5 + [1] * 5, [1, 2, 3, 4, 5] * 2, count=counts, maximize="youden"
    )
    table = result.table(backend="pyarrow")
    assert table["threshold"].to_pylist() == [1, 2, 3, 4, 5]
    assert table["recall"].to_pylist() == pytest.approx(np.array([51, 48, 46, 44, 33]) / 51)


def test_given_cutoffs_reach_the_report_and_are_not_optimistic():
    result = hantei.choose_threshold(TRUTH, SCORE, table=[0.25, 0.75])
    assert result.table(backend="pyarrow")["threshold"].to_pylist() == [0.25, 0.75]
    assert "≥ 0.75" in result.to_text(lang="en")
    assert [row["metrics"]["recall"].get("optimistic") for row in result.to_dict()["table"]] == [
        None,
        None,
    ]
    with pytest.raises(hantei.InputError, match="numbers"):
        result.table(["high"])


def test_a_threshold_beyond_every_score_is_a_short_number():
    result = hantei.choose_threshold([1, 0, 1, 0], [100.0, 124.0, 110.0, 90.0])
    assert result["no-false-alarm"].threshold == 124.1


def test_clinical_terms_list_the_measures_of_a_diagnostic_study():
    text = hantei.evaluate(TRUTH, y_score=SCORE, terms="clinical").to_text(lang="en")
    words = [
        "500 participants",
        "sensitivity",
        "PPV",
        "NPV",
        "negative likelihood ratio",
        "diagnostic odds ratio",
    ]
    assert [word for word in words if word not in text] == [] and "recall" not in text
    clustered = hantei.evaluate(
        np.where(TRUTH, "Disease", "Healthy"), y_score=SCORE, cluster=np.arange(500) // 5
    )
    assert "500 observations in 100 clusters" in clustered.to_text(lang="en")


@pytest.mark.parametrize("intervals", ["safe", "classic"])
def test_a_perfect_test_has_a_finite_lower_limit_of_its_odds_ratio(intervals):
    def dor(fn, tp):
        return hantei.evaluate(
            hantei.Confusion.from_counts(tp=tp, fp=0, fn=fn, tn=20), intervals=intervals
        )["dor"]

    exact = stats.contingency.odds_ratio([[10, 0], [0, 20]]).confidence_interval().low
    assert exact / 4 < dor(0, 10).low <= exact and dor(0, 10).high == np.inf


def test_a_limit_of_detection_is_written_as_one(write):
    rows = [
        "id,label,score",
        "a,1,<5",
        "b,0,<5",
        "c,0,7",
        "d,1,30",
        "e,1,>100",
        "f,0,>100",
        "g,1,>100",
    ]
    path = write("\n".join(rows))
    text = hantei.choose_threshold(data=path).to_text(lang="en")
    assert "<5" in text and "4.99" not in text and "100.00" not in text
    assert ">&lt;5<" in hantei.evaluate(data=path, threshold=15, id="id").to_html()


def test_a_cutoff_that_is_no_number_is_named(cli, write):
    run = cli("threshold", write("label,score\n1,0.9\n0,0.2\n"), "--cutoff", "abc")
    assert (run.status, "--cutoff is" in run.err) == (2, True)
