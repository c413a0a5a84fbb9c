"""A `by` column of dates or times, and the test for drift."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hantei

RANDOM = np.random.default_rng(0)
TIMES = pd.Series(np.datetime64("2025-12-20T00:00:00") + RANDOM.integers(100 * 86400, size=600))
TRUTH, PRED = RANDOM.random((2, 600)) < 0.5


def sizes(ev):
    return [(part.value, part.rows) for part in ev.slices]


@pytest.mark.parametrize(
    "written",
    [
        TIMES,
        TIMES.dt.tz_localize("Asia/Tokyo"),
        TIMES.dt.date,
        TIMES.map(lambda time: f"令和{time.year - 2018}年{time.month}月{time.day}日"),
        *(
            TIMES.dt.strftime(form)
            for form in (
                "%Y/%m/%d %H:%M",
                "%Y年%m月%d日",
                "%d.%m.%Y %H:%M:%S",
                "%m/%d/%Y %I:%M %p",
                "%Y%m%d",
                "%d %B %Y",
                "%b %d, %Y %H:%M",
                "%Y%m%d_%H%M%S",
                "%Y-%m-%dT%H:%M:%SZ",
            )
        ),
    ],
    ids=lambda column: str(column[0]),
)
@pytest.mark.parametrize(("every", "form"), [(None, "%Y-%m-%d"), ("month", "%Y-%m")])
def test_periods_are_those_of_pandas_in_order(written, every, form, tmp_path):
    starts = TIMES.dt.to_period("M" if every else "W").dt.start_time.dt.strftime(form)
    expected = list(starts.value_counts().sort_index().items())
    frame = pd.DataFrame({"label": TRUTH, "pred": PRED, "when": written})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for data in (frame, tmp_path / "rows.csv"):
        assert (
            sizes(hantei.evaluate("label", "pred", data=data, by="when", every=every)) == expected
        )


def test_dates_that_could_be_read_two_ways_are_not_guessed():
    days = ["01/02/2026", "02/01/2026"] * 300
    assert len(hantei.evaluate(TRUTH, PRED, by=days).slices) == 2
    with pytest.raises(hantei.InputError, match="day or the month"):
        hantei.evaluate(TRUTH, PRED, by=days, every="month")


def test_bins_and_ordered_categories_keep_their_order():
    grades = pd.Categorical(
        RANDOM.choice(["low", "mid", "high"], 600), ["low", "mid", "high"], ordered=True
    )
    assert [s.value for s in hantei.evaluate(TRUTH, PRED, by=grades).slices] == [
        "low",
        "mid",
        "high",
    ]
    recall_rises = hantei.evaluate(np.ones(600, bool), np.arange(600) < 300, by=np.arange(600.0))
    assert [s["recall"].value for s in recall_rises.slices] == [1, 1, 0.5, 0, 0]


def test_the_trend_test_is_cochran_and_armitages_in_a_large_sample():
    week, errors, rows = np.arange(6), np.array([500, 520, 510, 560, 550, 590]), 5000
    wrong = np.concatenate([np.arange(rows) < count for count in errors])
    days = np.datetime64("2026-01-05") + 7 * week.repeat(rows)
    ev = hantei.evaluate(np.zeros(len(wrong), bool), wrong, by={"day": days})
    z = np.corrcoef(wrong, week.repeat(rows))[0, 1] * len(wrong) ** 0.5
    (drift,) = ev.drifts
    # Six weeks are each tested against the rest too.
    assert drift.p_value == pytest.approx(7 * 2 * stats.norm.sf(z), rel=0.05)
    assert (drift.early, drift.late) == pytest.approx((1 - 0.102, 1 - 0.114))
    line = hantei.plot.trend(ev, metric="fpr").lines[0]
    assert line.get_ydata().tolist() == pytest.approx(errors / rows)


def test_a_mistyped_year_hides_no_drift():
    days = np.datetime64("2026-01-05") + np.arange(6000) // 100
    wrong = np.random.default_rng(2).random(6000) < np.linspace(0.01, 0.07, 6000)
    days[3000] = np.datetime64("1900-01-01")
    assert hantei.evaluate(np.zeros(6000, bool), wrong, by=days, every="week").drifts


def test_steady_rows_seldom_drift():
    random, days = np.random.default_rng(1), np.datetime64("2026-01-05") + np.arange(2000) // 100
    raised = 0
    for _ in range(100):
        truth = random.random(2000) < 0.05
        raised += bool(hantei.evaluate(truth, truth ^ (random.random(2000) < 0.02), by=days).drifts)
    assert raised <= 5
