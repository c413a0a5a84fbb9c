"""Kinds of defect, units, samples and a review band, against plain pandas."""

import numpy as np
import pandas as pd
import pytest
from oracles import ROOT
from sklearn.metrics import roc_auc_score

import hantei
from hantei import InputError, evaluate

LOG, CHECKS = ROOT / "examples/machine.csv", ROOT / "examples/reinspection.csv"
OPTIONS = {"id": "製品ID", "unit": "製品ID", "missing": "sampled", "neg_label": "良品"}


def refusal(function, *arguments, **options):
    with pytest.raises(InputError) as caught:
        function(*arguments, **options)
    return caught.value


@pytest.fixture(scope="module")
def tables():
    return [
        pd.read_csv(path, encoding="cp932", skiprows=1, dtype={"製品ID": str})
        for path in (LOG, CHECKS)
    ]


@pytest.fixture(scope="module")
def parts(tables):
    """Each checked part, with the number of parts that it stands for."""
    log, checks = tables
    log = log.assign(
        verdict=log["AI判定"].map({"OK": 0, "要確認": 1, "NG": 2}), time=pd.to_datetime(log["日時"])
    )
    parts = log.groupby("製品ID").agg(
        verdict=("verdict", "max"), score=("異常度", "max"), time=("time", "min")
    )
    parts = parts.join(checks.set_index("製品ID")["目視結果"].rename("kind"))
    parts["weight"] = 1 / parts.kind.notna().groupby(parts.verdict).transform("mean")
    cells = [parts.verdict, parts.time.dt.to_period("W")]
    parts["weight_in_week"] = 1 / parts.kind.notna().groupby(cells).transform("mean")
    return parts.dropna().assign(defect=lambda table: table.kind != "良品")


def share(parts, is_part):
    return np.average(is_part, weights=parts.weight)


@pytest.mark.parametrize("source", ["files", "frames"])
def test_all_six_traits_at_once(source, tables, parts):
    given = {"data": LOG, "truth_data": CHECKS}
    if source == "frames":
        given = dict(
            zip(given, tables, strict=True), y_true="目視結果", y_pred="AI判定", y_score="異常度"
        )
    ev = evaluate(**given, **OPTIONS, abstain="要確認", by="日時")
    bad, good = parts[parts.defect], parts[~parts.defect]
    assert ev["fnr"] == pytest.approx(share(bad, bad.verdict == 0))
    assert ev["fpr"] == pytest.approx(share(good, good.verdict == 2))
    assert ev["coverage"] == pytest.approx(share(parts, parts.verdict != 1))
    assert ev["roc_auc"] == pytest.approx(
        roc_auc_score(parts.defect, parts.score, sample_weight=parts.weight)
    )

    by_kind = {kind: share(own, own.verdict == 0) for kind, own in bad.groupby("kind")}
    assert {s.value: s["fnr"].value for s in ev.slices if s.column == "目視結果"} == pytest.approx(
        by_kind
    )
    mondays = good.time.dt.to_period("W").dt.start_time.dt.strftime("%Y-%m-%d")
    good = good.assign(weight=good.weight_in_week)
    weeks = [s for s in ev.slices if s.column == "日時"]
    assert [s.value for s in weeks] == sorted(set(mondays))
    assert [s["fpr"].value for s in weeks] == pytest.approx(
        [share(w, w.verdict == 2) for _, w in good.groupby(mondays)]
    )
    assert [(d.metric, d.rising) for d in ev.drifts] == [("fpr", True)]

    data = ev.to_dict()
    assert data["units"] == {"rows": 24000, "units": 12000}
    assert {s["prediction"]: s["checked"] for s in data["sampled"]} == dict(
        zip(["OK", "要確認", "NG"], parts.groupby("verdict").size(), strict=True)
    )
    wrong = ev.mistakes("en", "pandas")
    assert sorted(wrong["製品ID"][wrong.mistake == "miss"]) == sorted(bad.index[bad.verdict == 0])


def test_the_chosen_thresholds_give_the_same_counts_when_applied(parts):
    given = {"data": LOG, "truth_data": CHECKS, **OPTIONS}
    choice = hantei.choose_threshold(**given, review=True, keep=["fnr<=0.05", "fpr<=0.01"])
    ev = evaluate(**given, threshold=choice.threshold, review_from=choice.review_from)
    assert ev.confusion.counts == pytest.approx(choice.confusion.counts)
    bad, good = parts[parts.defect], parts[~parts.defect]
    assert ev["fnr"] == pytest.approx(share(bad, bad.score < choice.review_from))
    assert ev["fpr"] == pytest.approx(share(good, good.score >= choice.threshold))
    in_band = parts.score.between(choice.review_from, choice.threshold, inclusive="left")
    assert choice["coverage"] == pytest.approx(1 - share(parts, in_band))
    assert len(choice.guarantees) == 2


@pytest.mark.parametrize("sign", [1, -1])
def test_two_thresholds_are_the_order_statistics_that_half_the_risk_allows(sign):
    from scipy.stats import binom

    random = np.random.default_rng(5)
    good, bad = np.sort(random.normal(size=3000)), np.sort(random.normal(2.5, size=400))
    choice = hantei.choose_threshold(
        np.arange(3400) >= 3000,
        sign * np.append(good, bad),
        keep=["fnr<=0.03", "fpr<=0.01"],
        review=True,
        lower_is_positive=sign < 0,
    )
    misses, alarms = (int(binom.ppf(0.025, n, rate)) - 1 for n, rate in ((400, 0.03), (3000, 0.01)))
    assert (choice.confusion.fn, choice.confusion.fp) == (misses, alarms)
    assert sign * choice.review_from == bad[misses]


def test_one_threshold_serves_where_it_meets_both_limits():
    truth = np.arange(2000) >= 1000
    choice = hantei.choose_threshold(
        truth, np.arange(2000), keep=["fnr<=0.05", "fpr<=0.05"], review=True
    )
    assert (choice.review_from, choice.threshold, choice["coverage"]) == (1000, 1000, 1)


def test_an_escaped_defect_of_any_kind_is_a_miss():
    truth = ["good"] * 6 + ["dent", "dent", "scratch"]
    for pred in (
        ["OK"] * 5 + ["NG", "NG", "OK", "NG"],
        ["good"] * 5 + ["dent", "scratch", "good", "dent"],
    ):
        ev = evaluate(truth, pred, neg_label="good")
        assert ev.confusion.counts.tolist() == [[5, 1], [1, 2]]
        assert [(s.value, s["fnr"].fraction) for s in ev.slices] == [
            ("dent", (1, 2)),
            ("scratch", (0, 1)),
        ]
    error = refusal(evaluate, truth, y_score=np.linspace(0, 1, 9))
    assert error.code == "kinds-of-fault" and "neg_label" in str(error)


def test_an_answer_that_asks_for_a_person_is_no_rejection():
    truth, pred = ["良品", "良品", "キズ", "欠け"], ["OK", "要確認", "NG", "OK"]
    assert refusal(evaluate, truth, pred, neg_label="良品").code == "answer-is-no-kind"
    assert evaluate(truth, pred, neg_label="良品", abstain="要確認")["fpr"] == 0


def test_a_sampled_truth_is_refused_until_it_is_declared():
    pred = np.arange(1100) < 100
    truth = np.full(1100, np.nan)
    truth[:200] = np.repeat([1, 0, 1, 0], [88, 12, 2, 98])
    for missing in ("error", "drop"):
        assert 'missing="sampled"' in str(refusal(evaluate, truth, pred, missing=missing))
    ev = evaluate(truth, pred, missing="sampled")
    assert ev["fnr"] == pytest.approx(20 / 108) and ev["fnr"].high > 0.4
    truth[100:] = np.nan
    assert refusal(evaluate, truth, pred, missing="sampled").code == "stratum-unchecked"


def test_a_sample_that_follows_the_score_within_a_prediction_is_refused():
    random = np.random.default_rng(0)
    score = random.random(4000)
    truth = np.where(score > 0.35, random.random(4000) < score, np.nan)
    assert (
        refusal(evaluate, truth, y_score=score, missing="sampled").code == "not-sampled-at-random"
    )


@pytest.mark.parametrize("lower", [False, True])
def test_a_unit_has_its_most_positive_score_in_one_call_or_in_batches(lower):
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"part": random.integers(300, size=1000), "y": random.random(1000) < 0.1})
    rows["s"] = random.normal(rows.y * (-2 if lower else 2))
    units = rows.groupby("part").agg(y=("y", "max"), s=("s", "min" if lower else "max"))
    options = {"threshold": -1 if lower else 1, "lower_is_positive": lower}
    expected = evaluate(units.y, y_score=units.s, **options).to_flat()
    assert evaluate("y", y_score="s", unit="part", data=rows, **options).to_flat() == expected
    total = hantei.Accumulator(**options)
    for start in range(0, 1000, 300):
        total.update("y", y_score="s", unit="part", data=rows[start : start + 300])
    assert total.result().to_flat() == expected


def test_many_ids_of_any_length_make_the_units_of_pandas():
    random = np.random.default_rng(2)
    number = random.integers(10 ** random.integers(1, 6, 80_000))
    rows = pd.DataFrame(
        {"part": number.astype(str), "y": number % 3 == 0, "p": random.random(80_000) < 0.2}
    )
    units = rows.groupby("part").max()
    counts = evaluate("y", "p", unit="part", data=rows).confusion.counts
    assert counts.tolist() == pd.crosstab(units.y, units.p).to_numpy().tolist()


def test_a_unit_in_two_groups_is_refused():
    error = refusal(evaluate, [0, 1, 0, 1], [0, 1, 0, 1], unit=list("aabb"), by=list("xyxx"))
    assert error.code == "differs-within-unit" and '"a"' in str(error)


def test_the_words_follow_the_labels_unless_they_are_chosen():
    def text(labels, lang, **options):
        return evaluate(
            labels * 3, labels * 2 + labels[::-1], by=list("aabbaa"), **options
        ).to_text(lang=lang)

    assert "miss rate" in text(["OK", "NG"], "en") and "recall" not in text(["OK", "NG"], "en")
    assert "再現率" not in text(["良品", "不良品"], "ja")
    assert "recall" in text(["OK", "NG"], "en", terms="ml")
    assert "recall" not in text([0, 1], "en", terms="inspection")


def test_ok_is_the_negative_class_whatever_the_truth_calls_it():
    ev = evaluate(["none", "none", "dent", "chip"], ["OK", "NG", "OK", "NG"], neg_label="none")
    assert ev.confusion.counts.tolist() == [[1, 1], [1, 1]] and "miss rate" in str(ev)


def test_a_kind_with_no_miss_may_have_a_heavy_one():
    truth = ["dent", "chip"] * 50 + ["good"] * 100 + [None] * 4900
    ev = evaluate(truth, ["NG"] * 100 + ["OK"] * 5000, neg_label="good", missing="sampled")
    assert min(part["fnr"].high for part in ev.slices) > ev["fnr"].high > 0.5


def test_each_group_of_a_sample_has_its_own_weights():
    line, pred = np.repeat(list("ABC"), 110), np.tile(np.arange(110) < 10, 3)
    truth = np.where(pred, 1.0, np.nan)
    truth[10:60], truth[120:130] = np.arange(50) < 1, np.arange(10) < 1
    ev = evaluate(truth, pred, by={"line": line}, missing="sampled")
    assert {s.value: s["fnr"].value for s in ev.slices} == pytest.approx({"A": 2 / 12, "B": 0.5})
    assert any(f.code == "slices-unchecked" and '"C"' in f.message for f in ev.findings)


def test_a_sample_needs_its_unchecked_rows():
    assert refusal(evaluate, [0, 1], [0, 1], missing="sampled").code == "all-checked"


def test_a_new_model_is_judged_on_the_old_models_sample(tmp_path):
    random = np.random.default_rng(3)
    truth = random.random(6000) < 0.1
    old, new = (truth ^ (random.random(6000) < 0.05) for _ in range(2))
    is_checked = old | (random.random(6000) < 0.2)
    rows = pd.DataFrame({"label": np.where(is_checked, truth, np.nan), "pred": old, "new": new})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    weight = np.where(old, 1, 1 / is_checked[~old].mean())[is_checked]
    expected = evaluate(truth[is_checked], new[is_checked], sample_weight=weight)["fpr"]
    ev = evaluate(y_pred="new", data=tmp_path / "rows.csv", missing="sampled")
    assert ev["fpr"].value == pytest.approx(expected.value)


def test_two_logs_of_several_images_a_part_are_compared_by_part(tables, parts, tmp_path):
    log = tables[0].iloc[::-1]
    log.assign(異常度=log["異常度"].round(1)).to_csv(tmp_path / "new.csv", index=False)
    result = hantei.compare(
        data=[LOG, tmp_path / "new.csv"], truth_data=CHECKS, abstain="要確認", **OPTIONS
    )
    areas = [
        roc_auc_score(parts.defect, s, sample_weight=parts.weight)
        for s in (parts.score, parts.score.round(1))
    ]
    assert [model["roc_auc"].value for model in result.models.values()] == pytest.approx(
        areas, abs=1e-4
    )
