import math

import numpy as np
import oracles
import pytest
import scipy.stats

import hantei
from benchmarks.coverage import intervals as coverage
from hantei import Confusion, evaluate
from hantei.formulas.metric import METRICS

# Hanley and McNeil (1982), Table 1: ratings 1 to 5 of 58 normal and 51 abnormal CT images.
RATINGS = {
    "y_true": [0] * 5 + [1] * 5,
    "y_score": [1, 2, 3, 4, 5] * 2,
    "count": [33, 6, 6, 11, 2, 3, 2, 2, 11, 33],
}


def test_auc_and_its_error_match_hanley_and_mcneil():
    auc = evaluate(**RATINGS, intervals="classic")["roc_auc"]
    assert round(auc.value, 3) == 0.893
    assert (auc.high - auc.low) / 2 / 1.96 == pytest.approx(0.032, abs=0.0015)


def placements(truth, score):
    pos, neg = score[truth == 1], score[truth == 0]
    pairs = (pos[:, None] > neg) + (pos[:, None] == neg) / 2
    return pairs.mean(axis=1), pairs.mean(axis=0)


@pytest.mark.parametrize(("rows", "digits"), [(40, 1), (900, None), (5000, 4), (5000, 1)])
def test_delongs_interval_equals_the_one_from_all_pairs(rows, digits):
    truth, score = oracles.scored(rows, digits=digits, gap=0.7)
    variance = sum(side.var(ddof=1) / len(side) for side in placements(truth, score))
    for extra in ({}, {"sample_weight": np.full(rows, 0.3)}, {"cluster": np.arange(rows)}):
        auc = evaluate(truth, y_score=score, intervals="classic", **extra)["roc_auc"]
        assert auc.high - auc.value == pytest.approx(
            scipy.stats.norm.ppf(0.975) * variance**0.5, rel=1e-9
        )


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
def test_influence_is_the_derivative_by_a_rows_weight(name):
    pos, neg = np.array([[2, 0, 1, 3, 1], [0, 1, 2, 0, 4]], float)
    rows = [1] * 5 + [0] * 5, [5, 4, 3, 2, 1] * 2
    value = {"roc_auc": oracles.auc, "average_precision": oracles.average_precision}[name]
    weight = np.append(pos, neg)
    slopes = [
        (value(*rows, weight + 1e-7 * nudge) - value(*rows, weight)) / 1e-7 for nudge in np.eye(10)
    ]
    np.testing.assert_allclose(
        np.concatenate(METRICS[name].derivatives(pos, neg)), slopes, atol=1e-6
    )


@pytest.mark.parametrize(("kind", "method"), [("safe", "exact"), ("classic", "wilson")])
@pytest.mark.parametrize(("tp", "fn"), [(30, 0), (0, 30), (60, 10), (1, 1)])
def test_proportions_equal_scipys(kind, method, tp, fn):
    recall = evaluate(
        Confusion.from_counts(tp=tp, fn=fn, fp=3, tn=9), intervals=kind, confidence=0.9
    )["recall"]
    assert (recall.low, recall.high) == pytest.approx(
        scipy.stats.binomtest(tp, tp + fn).proportion_ci(0.9, method)
    )


def test_no_interval_lacks_width_for_a_perfect_model():
    truth, _score = oracles.softmax(30, 3)
    for ev in (
        evaluate(truth > 0, y_score=0.1 + 0.8 * (truth > 0)),
        evaluate(truth, y_score=0.1 + 0.7 * np.eye(3)[truth]),
    ):
        assert [
            key for key, estimate in ev.metrics.items() if not estimate.high > estimate.low
        ] == []
        assert ev["roc_auc"].high == 1 > 0.95 > ev["roc_auc"].low
    ratio = evaluate(truth > 0, truth > 0).to_dict()["metrics"]["lr_positive"]
    assert (
        (ratio["value"], ratio["high"]) == (None, None)
        and ratio["low"] > 1
        and "infinite" in ratio["reason"]
    )


def tasks(rows):
    random = np.random.default_rng(3)
    marks = random.random((rows, 3)) < 0.5
    return {
        "binary": oracles.scored(rows, digits=3),
        "multiclass": oracles.softmax(rows, 3),
        "multilabel": (marks, 0.3 * marks + 0.7 * random.random((rows, 3))),
    }


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
@pytest.mark.parametrize("kind", ["safe", "classic", "bootstrap"])
@pytest.mark.parametrize("clustered", [False, True])
def test_counts_repeat_rows_and_the_scale_of_weights_is_nothing(monkeypatch, task, kind, clustered):
    monkeypatch.setattr("hantei.uncertainty.bootstrap.DRAWS", 16)
    (truth, score), random = tasks(60)[task], np.random.default_rng(0)
    count, weight, cluster = random.integers(4, size=60), random.random(60), np.arange(60) // 4

    def result(rows, **options):
        return evaluate(
            truth[rows],
            y_score=score[rows],
            cluster=cluster[rows] if clustered else None,
            intervals=kind,
            **options,
        ).to_dict()

    everyone, repeated = np.arange(60), random.permutation(np.arange(60).repeat(count))
    oracles.assert_same(result(everyone, count=count), result(repeated), 1e-9)
    figures = [
        {
            key: [estimate[part] for part in ("value", "low", "high")]
            for key, estimate in result(rows, **options)["metrics"].items()
        }
        for rows, options in (
            (everyone, {"sample_weight": weight, "count": count}),
            (repeated, {"sample_weight": 1e6 * weight[repeated]}),
        )
    ]
    oracles.assert_same(*figures, 1e-7)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
def test_copies_of_a_row_in_one_cluster_add_no_certainty(task):
    truth, score = tasks(150)[task]
    copies = np.arange(150).repeat(5)
    alone, naive, clustered = (
        evaluate(truth[rows], y_score=score[rows], cluster=cluster).metrics
        for rows, cluster in ((slice(None), None), (copies, None), (copies, copies))
    )
    for key, estimate in clustered.items():
        if estimate.method:
            widths = [own[key].high - own[key].low for own in (alone, naive, clustered)]
            assert widths[2] > max(0.4 * widths[0], 1.1 * widths[1]), key
            assert estimate.method.endswith("-clustered")


@pytest.mark.parametrize(
    "name", ["roc_auc", "average_precision", "precision", "brier", "partial_auc_recall_0.8"]
)
def test_the_bootstrap_agrees_with_resampling_the_rows_by_hand(name):
    truth, score = oracles.scored(300, digits=2)
    draws = np.random.default_rng(5).integers(300, size=(600, 300))
    values = [
        evaluate(truth[rows], y_score=score[rows], intervals="none")[name].value for rows in draws
    ]
    estimate = evaluate(truth, y_score=score, intervals="bootstrap")[name]
    assert (estimate.low, estimate.high) == pytest.approx(
        np.quantile(values, [0.025, 0.975]), abs=0.4 * np.std(values)
    )


def test_the_seed_decides_the_draws():
    one, same, other = (
        evaluate(**RATINGS, intervals="bootstrap", seed=seed)["roc_auc"] for seed in (1, 1, 2)
    )
    assert one == same != other


def test_points_and_partial_areas_equal_brute_force():
    truth, score = oracles.scored(200, digits=1)
    ev = evaluate(truth, y_score=score)
    fpr, tpr, _ = hantei.metrics.roc_curve(truth, score, drop_intermediate=False)
    assert ev["recall_at_specificity_0.8"].value == tpr[fpr <= 0.2].max()
    assert ev["specificity_at_recall_0.9"].value == pytest.approx(1 - fpr[tpr >= 0.9].min())
    grid = (np.arange(100_000) + 0.5) / 500_000
    assert ev["partial_auc_specificity_0.8"].value == pytest.approx(
        np.interp(grid, fpr, tpr).mean() / 5, abs=1e-6
    )
    assert ev["partial_auc_recall_0.8"].value == pytest.approx(
        (1 - np.interp(1 - grid, tpr, fpr)).mean() / 5, abs=1e-6
    )


def test_an_undefined_value_has_no_interval_but_a_reason():
    auc = evaluate([1, 1], y_score=[0.2, 0.9])["roc_auc"]
    assert (
        math.isnan(auc.low) and auc.method is None and auc.reason == "the truth has only one class"
    )


@pytest.mark.parametrize(
    ("cell", "metrics"),
    [
        (coverage.Binary(10, 10, 0.98, 3), ("recall", "precision", "f1", "roc_auc", "mcc")),
        (coverage.Binary(30, 1, 0.9, 0.5), ("average_precision",)),
        (coverage.Binary(50, 2, 0.9, 3, "", 30, 0.8, True), ("roc_auc", "specificity")),
        (coverage.Binary(50, 4, 0.7, 1, "lognormal"), ("roc_auc", "specificity")),
        (coverage.Classes(3, 5, 1.5), ("f1_macro", "kappa")),
    ],
)
def test_default_intervals_hold_where_the_usual_ones_fail(cell, metrics):
    held, _ = coverage.study(cell, 200, metrics)
    assert min(held[name] for name in metrics) >= 0.92
    assert held.get("DeLong", 0) < 0.7


def test_negatives_that_were_sampled_down_leave_average_precision_a_useful_interval():
    truth = np.arange(4000) % 2
    found = evaluate(
        truth,
        y_score=np.random.default_rng(0).normal(2 * truth),
        sample_weight=np.where(truth, 1, 100),
    )["ap"]
    assert found.low < 0.27 < found.high < found.low + 0.3


def test_one_positive_shows_no_variance_for_a_classic_interval_to_use():
    auc = evaluate([1] + [0] * 50, y_score=np.linspace(1, 0, 51), intervals="classic")["roc_auc"]
    assert auc.method == "beta" and auc.low < 0.5


def test_a_class_that_the_sample_lacks_leaves_intervals_their_width():
    ev = evaluate([0] * 5, [0, 0, 0, 1, 1])
    assert ev["f2"].high > 0.5 and ev["kappa"].high > 0.5
    assert "undefined" in evaluate([1, 1], [1, 0], prevalence=0.01).to_text(explain=True)


@pytest.mark.parametrize("name", ["f1_macro", "mcc"])
def test_the_short_cuts_for_large_matrices_agree_with_the_full_draws(monkeypatch, name):
    random = np.random.default_rng(0)
    truth = random.integers(20, size=20_000)
    pred = np.where(random.random(20_000) < 0.7, truth, random.integers(20, size=20_000))
    full = evaluate(truth, pred)[name]
    for limit in ("_MOST_CELLS", "_LARGE_SAMPLE"):
        monkeypatch.setattr(f"hantei.uncertainty.cell_draws.{limit}", 10)
        quick = evaluate(truth, pred)[name]
        assert quick != full
        assert (quick.low, quick.high) == pytest.approx(
            (full.low, full.high), abs=0.08 * (full.high - full.low)
        )


def test_a_mean_over_many_small_classes_is_as_wide_as_it_varies():
    random, truth = np.random.default_rng(0), np.repeat(np.arange(300), 4)
    pred = np.where(random.random(len(truth)) < 0.6, truth, (truth + 1) % 300)
    found = evaluate(truth, pred)["balanced_accuracy"]
    # With classes of one size it is a proportion of all the rows.
    wald = 2 * 1.96 * (0.6 * 0.4 / len(truth)) ** 0.5
    assert 0.97 < (found.high - found.low) / wald < 1.2


def test_with_many_misordered_rows_auc_is_little_wider_than_delong():
    random, truth = np.random.default_rng(0), np.arange(20_200) < 200
    score = random.normal(1.43 * truth, np.where(truth, 0.5, 1))
    safe, usual = (
        evaluate(truth, y_score=score, intervals=kind)["roc_auc"] for kind in ("safe", "classic")
    )
    assert 1 < (safe.high - safe.low) / (usual.high - usual.low) < 1.15


@pytest.mark.parametrize("name", ["roc_auc", "average_precision"])
@pytest.mark.parametrize(("decimals", "is_weighted"), [(17, False), (5, True), (2, False)])
def test_influence_over_many_blocks_is_the_derivative_by_a_rows_weight(name, decimals, is_weighted):
    from sklearn import metrics

    random = np.random.default_rng(0)
    truth = random.random(200_000) < 0.2
    score = (random.random(200_000) + 0.3 * truth).round(decimals)
    weight = random.uniform(0.5, 2, 200_000) if is_weighted else None
    model = hantei.evaluate(
        truth, y_score=score, sample_weight=weight, intervals="bootstrap"
    )._analysis
    influence = model.metric(name).influence(model.summary)
    # All the rows are nudged at once, each by an amount of its own.
    nudge, peer = random.normal(size=200_000) + 3 * score, getattr(metrics, f"{name}_score")
    up, down = (
        peer(truth, score, sample_weight=(1 if weight is None else weight) + step * nudge)
        for step in (1e-4, -1e-4)
    )
    assert influence @ nudge == pytest.approx((up - down) / 2e-4, rel=1e-4)


def test_calibration_of_a_long_table_agrees_with_a_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    random = np.random.default_rng(1)
    logits = random.normal(size=150_000) * 3
    truth = random.random(150_000) < scipy.special.expit(0.4 + 0.7 * logits)
    peer = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(
        logits[:, None], truth
    )
    slope = hantei.evaluate(truth, y_score=scipy.special.expit(logits))["calibration_slope"]
    assert slope.value == pytest.approx(peer.coef_.item(), rel=1e-9)
