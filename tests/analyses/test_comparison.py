import numpy as np
import oracles
import polars as pl
import pytest
import scipy.stats

import hantei
from benchmarks.coverage import comparisons
from hantei import InputError, compare

TRUTH, OLD = oracles.scored(400)
NEW = (OLD + 0.1 * TRUTH + np.random.default_rng(1).normal(0, 0.05, 400)).clip(0.01, 0.99)


def test_17_fixed_against_11_broken_names_no_winner():
    truth, wrong = np.arange(1000) % 2, np.arange(1000)
    result = compare(truth, {"old": truth ^ (wrong < 17), "new": truth ^ (wrong >= 989)})
    assert str(result).startswith("No clear difference: balanced accuracy +0.6 points (-0.")
    assert "17 rows fixed, 11 broken." in " ".join(str(result).split())
    accuracy = result.differences["new"]["accuracy"]
    assert (accuracy.method, accuracy.p_value) == (
        "mcnemar",
        pytest.approx(scipy.stats.binomtest(17, 28).pvalue),
    )
    assert result.differences["new"]["balanced_accuracy"].p_value == pytest.approx(
        accuracy.p_value, abs=0.04
    )


def test_paired_delong_equals_the_one_from_all_pairs():
    def pairs(score):
        pos, neg = score[TRUTH == 1], score[TRUTH == 0]
        return (pos[:, None] > neg) + (pos[:, None] == neg) / 2

    gaps = pairs(NEW) - pairs(OLD.round(1))
    deviation = sum(gaps.mean(axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1)) ** 0.5
    found = compare(
        TRUTH, y_score={"old": OLD.round(1), "new": NEW}, intervals="classic"
    ).differences["new"]["auc"]
    assert found.value == pytest.approx(gaps.mean())
    assert found.p_value == pytest.approx(
        2 * scipy.stats.norm.sf(gaps.mean() / deviation), rel=1e-6
    )


def models(task):
    random = np.random.default_rng(2)
    if task == "binary":
        return TRUTH, OLD, NEW
    if task == "multiclass":
        truth, old = oracles.softmax(400, 3)
        new = old * np.exp(0.6 * np.eye(3)[truth] + random.normal(0, 0.3, old.shape))
        return truth, old, new / new.sum(axis=1, keepdims=True)
    truth, noise = random.random((400, 3)) < 0.6, random.uniform(0.01, 0.99, (400, 3))
    return truth, 0.2 * truth + 0.8 * noise, 0.35 * truth + 0.65 * noise


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
@pytest.mark.parametrize(
    "extra", [{}, {"cluster": np.arange(400) // 4}, {"sample_weight": np.linspace(1, 3, 400)}]
)
def test_a_better_model_is_found_and_an_identical_one_is_not(task, extra):
    truth, old, new = models(task)
    result = compare(truth, y_score={"old": old, "same": old, "new": new}, **extra)
    assert [verdict.outcome for verdict in result.verdicts.values()] == ["unclear", "better"]
    assert {(d.value, d.p_value) for d in result.differences["same"].values() if d.method} == {
        (0, 1)
    }
    for key, difference in result.differences["new"].items():
        if difference.method:
            assert difference.value == pytest.approx(
                result.models["new"][key].value - result.models["old"][key].value
            )
            assert difference.low < difference.value < difference.high
    assert result.differences["new"]["roc_auc"].p_holm == pytest.approx(
        2 * result.differences["new"]["roc_auc"].p_value
    )
    assert (
        compare(truth, y_score={"new": new, "old": old}, **extra).verdicts["old"].outcome == "worse"
    )


@pytest.mark.parametrize(
    ("task", "name"),
    [("binary", "average_precision"), ("binary", "brier"), ("multiclass", "roc_auc_ovo")],
)
def test_the_jackknife_agrees_with_the_paired_bootstrap(monkeypatch, task, name):
    monkeypatch.setattr("hantei.uncertainty.bootstrap.DRAWS", 400)
    truth, old, new = models(task)
    quick, drawn = (
        compare(truth, y_score={"a": old, "b": new}, intervals=kind).differences["b"][name]
        for kind in ("safe", "bootstrap")
    )
    assert quick.high - quick.low == pytest.approx(drawn.high - drawn.low, rel=0.2)


def test_a_verdict_that_the_interval_contradicts_is_borderline():
    truth = np.arange(400) % 2
    preds = {"old": truth ^ (np.arange(400) < 8), "new": truth} | {
        f"copy {n}": truth ^ (np.arange(400) < 8) for n in range(9)
    }
    result = compare(truth, preds, metric="accuracy")
    assert result.verdicts["new"][:2] == ("unclear", True)
    assert "Borderline" in str(result)


def test_equal_models_are_seldom_called_different():
    rates = comparisons.equal_models(comparisons.Equal(20, 5), 150)
    assert max(rates.values()) <= 0.08


def files(tmp_path, change=lambda frame: frame):
    ids = [f"{number:04}" for number in range(400)]
    pl.DataFrame({"id": ids, "label": TRUTH, "score": OLD}).write_csv(tmp_path / "old.csv")
    change(pl.DataFrame({"ID": ids, "label": TRUTH > 0, "score": NEW}).reverse()).write_parquet(
        tmp_path / "new.parquet"
    )
    return tmp_path / "old.csv", tmp_path / "new.parquet"


def test_two_files_are_joined_by_id(cli, tmp_path):
    run = cli(
        "compare",
        *files(tmp_path),
        "--id",
        "id",
        "--format",
        "json",
        "--errors",
        tmp_path / "changed.csv",
    )
    expected = compare(TRUTH, y_score={"old": OLD, "new": NEW})
    oracles.assert_same(run.data["differences"], expected.to_dict()["differences"])
    changed = pl.read_csv(tmp_path / "changed.csv", infer_schema=False)
    broken = ((OLD >= 0.5) == TRUTH) & ((NEW >= 0.5) != TRUTH)
    assert set(changed.filter(change="broken")["ID"].str.strip_chars().cast(int)) == set(
        np.flatnonzero(broken)
    )
    assert (changed["change"] == "fixed").sum() == expected.verdicts["new"].fixed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[1:], 'missing 1 ID that .*old.csv has: "0399"'),
        (
            lambda frame: pl.concat([frame, frame[:1].with_columns(ID=pl.lit("x"))]),
            'old.csv is missing 1 ID .*"x"',
        ),
        (lambda frame: pl.concat([frame, frame[:1]]), 'duplicate IDs: "0399"'),
        (
            lambda frame: frame.with_columns(label=pl.col("label") ^ (pl.col("ID") == "0007")),
            'differ on the truth for the IDs "0007"',
        ),
    ],
)
def test_ids_that_do_not_match_are_named(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        compare(data=files(tmp_path, change), id="id")


def test_requirements():
    result = compare(TRUTH, y_score={"old": OLD, "new": NEW})
    new, gap = result.models["new"]["recall"], result.differences["new"]["roc_auc"]
    conditions = [
        f"recall>={new.value}",
        f"recall.low>={new.value}",
        f"diff.roc_auc.low>={gap.low}",
        f"diff.auc.low>{gap.low}",
    ]
    assert [check.passed for check in result.check(conditions)] == [True, False, True, False]
    with pytest.raises(AssertionError, match=r"NOT MET: recall>=0\.99 for new"):
        result.require("recall>=0.99")
    assert not hantei.evaluate([0, 1], [0, 0]).check("precision>=0")[0].passed
    assert (
        hantei.evaluate(list("abc"), list("abb")).check("recall[b]>=1", "recall[c]>0")[1].value == 0
    )
    assert result.to_flat()["diff.new.roc_auc.low"] == gap.low


def test_equal_precision_at_different_operating_points_is_no_difference():
    truth, row = np.repeat([1, 0, 1, 0, 0], [11, 9, 210, 90, 680]), np.arange(1000)
    result = compare(truth, {"a": row < 20, "b": (row >= 20) & (row < 320)}, metric="precision")
    fisher = scipy.stats.fisher_exact([[11, 9], [210, 90]], "less").pvalue
    assert result.differences["b"]["precision"].p_value == pytest.approx(2 * fisher, abs=0.05)


def test_four_rows_prove_nothing_and_no_interval_leaves_its_range():
    result = compare(
        [0, 0, 1, 1],
        y_score={"a": [0.1, 0.2, 0.8, 0.9], "b": [0.3, 0.1, 0.6, 0.55], "c": [0.9, 0.8, 0.1, 0.2]},
    )
    assert not any(result.check("diff.roc_auc.low>=-0.01"))
    assert (
        -1 <= result.differences["c"]["roc_auc"].low < result.differences["c"]["roc_auc"].high <= 1
    )


def test_the_interval_of_a_difference_in_auc_holds_with_few_positives():
    assert comparisons.difference_held(comparisons.Unequal(10, 20, 0.995, 0.98), 150) >= 0.93
