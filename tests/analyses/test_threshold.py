from fractions import Fraction

import numpy as np
import oracles
import pytest
import sklearn.isotonic
import sklearn.linear_model
from hypothesis import given
from hypothesis import strategies as st

import hantei
from benchmarks.coverage import guarantees
from hantei import InputError, NotEnoughData, choose_threshold, evaluate
from hantei.analyses.conditions import parse_condition
from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import METRICS

TRUTH, SCORE = oracles.scored(600, digits=3, gap=2.5)
OF_LABELS = [
    metric.key
    for metric in METRICS.values()
    if isinstance(metric, LabelMetric) and metric.direction and not metric.takes
]


@pytest.mark.parametrize("name", [*OF_LABELS, "f2"])
@pytest.mark.parametrize("seed", range(4))
def test_the_optimum_equals_brute_force(name, seed):
    truth, score = oracles.scored(40, seed, digits=1)
    options = {
        "sample_weight": np.random.default_rng(seed).integers(1, 4, 40) / 2 if seed % 2 else None,
        "lower_is_positive": seed == 2,
        "prevalence": 0.05 if seed == 3 else None,
    }
    score = -score if seed == 2 else score
    values = [
        evaluate(truth, y_score=score, threshold=cut, intervals="none", **options)[name].value
        for cut in [*set(score), np.inf, -np.inf]
    ]
    choice = choose_threshold(truth, score, maximize=name, **options)
    best = np.nanmax if choice._analysis.chosen.objective.direction > 0 else np.nanmin
    assert choice[name].value == pytest.approx(best(values), abs=1e-12)


@pytest.mark.parametrize(("miss", "alarm"), [(10, 1), (1, 1), (1, 1000), (0, 1)])
def test_the_least_cost_equals_brute_force_and_ties_go_to_fewer_misses(miss, alarm):
    truth, score = oracles.scored(60, 2, digits=1)
    cells = [oracles.cells_at(truth, score, cut) for cut in [*set(score), 2]]
    cost, fn = min((Fraction(miss * fn + alarm * fp, 60), fn) for _, fp, fn, _ in cells)
    choice = choose_threshold(truth, score, cost_fn=miss, cost_fp=alarm)
    assert (choice["cost"].value, choice.confusion.fn) == (pytest.approx(cost), fn)


def test_the_operating_points(cli, write):
    rows = [f"1,{0.5 + i / 1000}" for i in range(106)] + [f"0,{i / 1000}" for i in range(566)]
    run = cli("threshold", write("label,score\n" + "\n".join(rows)))
    text = " ".join(run.out.split())
    assert (
        'No misses among these 106 "1", at 11.7% false alarms. On new rows up to 2.8% may be missed (95% confidence). Proving 1% takes 299'
        in text
    )
    choices = cli("threshold", write("label,score\n" + "\n".join(rows)), "--format", "json").data[
        "choices"
    ]
    assert [(c["name"], c["guarantee"] and c["guarantee"]["metric"]) for c in choices] == [
        ("no-miss", "recall"),
        ("no-false-alarm", "specificity"),
        ("f1", None),
        ("youden", None),
    ]
    assert (choices[0]["confusion"][1][0], choices[1]["confusion"][0][1]) == (0, 0)


def test_a_promise_of_recall_is_an_order_statistic():
    positives = np.sort(SCORE[TRUTH == 1])
    assert 153 <= len(positives) < 181  # Then 95% recall at 95% confidence allows three misses.
    for keep in ("recall>=0.95", "fnr<=5%"):
        assert choose_threshold(TRUTH, SCORE, keep=keep).threshold == positives[3]
    plain = choose_threshold(TRUTH, SCORE, keep="recall>=0.95", in_sample=True)
    assert plain.threshold == positives[int(0.05 * len(positives))]
    assert plain.guarantee is None and "In-sample" in str(plain)


def test_what_cannot_be_proven_says_what_it_takes(cli, write):
    with pytest.raises(NotEnoughData) as caught:
        choose_threshold(TRUTH, SCORE, keep="recall>=0.99")
    assert (caught.value.needed, caught.value.best) == (
        299,
        pytest.approx(0.05 ** (1 / TRUTH.sum())),
    )
    run = cli("threshold", write("label,score\n1,0.9\n0,0.1\n"), "--keep", "precision>=0.9")
    assert run.status == 1 and "at least 43" in run.err


@pytest.mark.parametrize(
    "extra", [{"cluster": np.arange(600) // 3}, {"sample_weight": np.arange(600) % 3 + 1}]
)
def test_promises_are_withheld_with_the_reason(extra):
    points = choose_threshold(TRUTH, SCORE, **extra)
    assert points["no-miss"].guarantee is None and "Nothing is promised" in str(
        points["no-miss"].reason
    )
    assert 0.6 < points["f1"].cross_validated <= points["f1"]["f1"].value + 0.01
    with pytest.raises(NotEnoughData, match="Nothing is promised"):
        choose_threshold(TRUTH, SCORE, keep="recall>=0.9", **extra)


def test_keep_narrows_the_search():
    free, kept = (
        choose_threshold(TRUTH, SCORE, maximize="f1", keep=keep)
        for keep in (None, ["recall>=0.9", "fpr<=0.5"])
    )
    assert kept["recall"].value > 0.9 > free["recall"].value
    assert [guarantee.metric for guarantee in kept.guarantees] == ["recall", "fpr"]


def test_cross_validation_takes_the_shine_off_noise():
    results = [
        choose_threshold(*oracles.scored(80, seed, gap=0), maximize="youden") for seed in range(40)
    ]
    assert np.mean([result["youden"].value for result in results]) > 0.12
    assert abs(np.mean([result.cross_validated for result in results])) < 0.05


def test_counts_and_row_order_do_not_change_the_folds():
    count = np.arange(600) % 3
    rows = np.random.default_rng(0).permutation(np.arange(600).repeat(count))
    oracles.assert_same(
        choose_threshold(TRUTH, SCORE, count=count).to_dict(),
        choose_threshold(TRUTH[rows], SCORE[rows]).to_dict(),
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_printed_threshold_gives_the_same_counts(cli, tmp_path, dtype):
    import polars as pl

    truth, score = oracles.scored(500)
    truth[score.argmax()] = 0  # So that only a threshold beyond every score gives no false alarm.
    pl.DataFrame({"label": truth, "score": score.astype(dtype)}).write_parquet(
        path := tmp_path / "rows.parquet"
    )
    text = cli("threshold", path).out
    for choice in cli("threshold", path, "--format", "json").data["choices"]:
        assert f" {choice['threshold']} " in text
        assert (
            cli("report", path, "--threshold", choice["threshold"], "--format", "json").data[
                "confusion"
            ]
            == choice["confusion"]
        )


@pytest.mark.parametrize("keep", ["recall>=0.9", "specificity>=0.9", "precision>=0.7"])
def test_promises_are_kept_on_new_rows(keep):
    kept, in_sample, _ = guarantees.study(guarantees.Cell(keep, 100, 3, 0.95), 150)
    assert kept >= 0.93 and in_sample < 0.7


@pytest.mark.parametrize(
    ("options", "example"),
    [
        ({"keep": "recall=0.95"}, "recall>=0.95"), ({"keep": "__import__('os')>=1"}, "There is no metric"), ({"keep": "recall>=95"}, "recall>=0.95"),
        ({"keep": "recall<=0.5"}, "recall>=0.95"), ({"keep": "f1>=0.5"}, "in_sample=True"), ({"maximize": "auc"}, '"f1"'),
        ({"cost_fn": -1}, "cost_fn=10"), ({"maximize": "f1", "cost_fn": 2}, "not both"),
    ],
)  # fmt: skip
def test_a_bad_goal_gets_an_example(options, example):
    with pytest.raises(InputError) as caught:
        choose_threshold(TRUTH, SCORE, **options)
    assert example in str(caught.value)


@given(st.text() | st.text("recalf1.owhigdp_[]<>=≥%e-+ 09５"))
def test_the_parser_raises_only_input_errors(text):
    try:
        assert parse_condition(text).sign in ("<", "<=", ">", ">=")
    except InputError as error:
        assert "recall>=0.95" in str(error)


def test_figures_at_a_prevalence_follow_bayes():
    ev = evaluate(hantei.Confusion.from_counts(tp=90, fn=10, fp=5, tn=95), prevalence=0.01)
    assert ev["precision"].value == pytest.approx(0.009 / (0.009 + 0.0495))
    assert ev["accuracy"].value == pytest.approx(0.009 + 0.99 * 0.95)
    assert ev["precision"].low < 0.09 and ev["precision"].high > 0.3
    assert (ev["recall"].prevalence, ev["f1"].prevalence) == (None, 0.01)
    assert "at 1% prevalence" in str(ev)


def test_calibration_equals_a_logistic_and_an_isotonic_fit():
    truth, score = oracles.scored(2000, digits=3)
    ev = evaluate(truth, y_score=score, calibration=True)
    fit = sklearn.linear_model.LogisticRegression(C=np.inf, tol=1e-12).fit(
        np.log(score / (1 - score))[:, None], truth
    )
    assert ev["calibration_slope"].value == pytest.approx(fit.coef_[0, 0], abs=1e-6)
    assert "poorly-calibrated" in [finding.code for finding in ev.findings]
    curve = ev.reliability()
    np.testing.assert_allclose(
        curve.observed, sklearn.isotonic.IsotonicRegression().fit(score, truth).predict(curve.low)
    )
    bins = np.minimum((score * 1000).round() // 100, 9)
    assert ev["ece"].value == pytest.approx(
        sum(abs((truth - score)[bins == b].sum()) for b in range(10)) / 2000
    )
    assert ev["ece"].method is None
    tp, fp, *_ = oracles.cells_at(truth, score, 0.2)
    assert ev.net_benefit([0.2]).model[0] == pytest.approx((tp - fp / 4) / 2000)
    with pytest.raises(InputError, match="needs probabilities"):
        evaluate(truth, y_score=score * 9, calibration=True)


def test_a_condition_is_met_again_within_each_fold():
    results = [
        choose_threshold(
            *oracles.scored(130, seed), keep="recall>=0.9", in_sample=True, maximize="specificity"
        )
        for seed in range(20)
    ]
    assert sum(result.cross_validated == result["specificity"].value for result in results) < 8


def test_a_metric_that_is_defined_only_above_the_positives():
    assert choose_threshold([0, 0, 1, 0], [3, 2, 2, 3], maximize="mcc")[
        "mcc"
    ].value == pytest.approx(-(3**-0.5))
