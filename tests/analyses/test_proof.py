"""Proofs and plans, against exact binomial sums and by simulation."""

import numpy as np
import pytest
from scipy.stats import binom, norm

import hantei


def counted(tp, fn, **options):
    return hantei.evaluate(hantei.Confusion.from_counts(tp=tp, fn=fn, fp=5, tn=500), **options)


@pytest.mark.parametrize("intervals", ["safe", "classic", "bootstrap", "none"])
def test_299_positives_without_a_miss_prove_one_percent_and_298_do_not(intervals):
    counted(299, 0, intervals=intervals).prove("fnr<=0.01", "recall>=99%")
    with pytest.raises(hantei.RequirementNotMet, match=r"NOT PROVEN.*hantei plan"):
        counted(298, 0, intervals=intervals).prove("fnr<=0.01")


@pytest.mark.parametrize(
    ("rate", "expect", "power", "confidence"),
    [(0.95, 0.99, 0.8, 0.95), (0.8, 0.9, 0.9, 0.99), (0.5, 0.56, 0.8, 0.9), (0.99, 1, 0.8, 0.95)],
)
def test_a_plan_is_the_smallest_exact_design_and_its_proof_passes(rate, expect, power, confidence):
    rows = np.arange(1, 600)
    allowed = np.array(
        [(binom.cdf(range(n), n, 1 - rate) <= 1 - confidence).sum() - 1 for n in rows]
    )
    chances = binom.cdf(allowed, rows, 1 - expect)
    at = np.flatnonzero(chances >= power)[0]
    for keep, likely in (f"recall>={rate}", expect), (f"fnr<={1 - rate:.6g}", 1 - expect):
        plan = hantei.plan(keep=keep, expect=likely, power=power, confidence=confidence)
        assert (plan.needed, plan.allowed) == (rows[at], allowed[at])
        assert plan.power == pytest.approx(chances[at])
        for errors, passes in (plan.allowed, True), (plan.allowed + 1, False):
            result = counted(plan.needed - errors, errors, confidence=confidence)
            assert result.check(keep, prove=True)[0].passed is passes


def test_the_total_follows_the_class_that_the_rate_is_of():
    totals = [
        hantei.plan(keep=f"{name}>=0.95", prevalence=0.2).total
        for name in ("recall", "specificity", "accuracy", "precision")
    ]
    assert totals == [295, 74, 59, None]


def test_planned_samples_give_intervals_of_the_planned_width():
    random = np.random.default_rng(0)
    rows = hantei.plan(metric="recall", expect=0.9, width=0.1).needed
    recalls = [counted(tp, rows - tp)["recall"] for tp in random.binomial(rows, 0.9, 100)]
    rows = hantei.plan(metric="auc", expect=0.85, width=0.1, prevalence=0.2).needed
    truth, gap = np.arange(rows) < 0.2 * rows, 2**0.5 * norm.ppf(0.85)
    aucs = [hantei.evaluate(truth, y_score=random.normal(gap * truth))["auc"] for _ in range(100)]
    for found in recalls, aucs:
        assert np.mean([e.high - e.low for e in found]) == pytest.approx(0.1, abs=0.004)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, "plan-goal"),
        ({"keep": "recall>=0.9", "width": 0.1}, "plan-goal"),
        ({"keep": "auc>=0.9"}, "plan-rate"),
        ({"keep": "recall<=0.9"}, "plan-direction"),
        ({"keep": "recall>=1"}, "plan-extreme"),
        ({"keep": "recall>=0.9", "expect": 0.9}, "plan-hopeless"),
        ({"keep": "recall>=0.9", "expect": 0.9000001}, "plan-too-large"),
        ({"keep": "recall>=0.9", "expect": 95}, "expect"),
        ({"keep": "recall>=0.9", "power": 80}, "power"),
        ({"metric": "mcc", "expect": 0.5, "width": 0.1}, "plan-metric"),
        ({"metric": "recall", "expect": 0.5, "width": 1e-7}, "plan-too-large"),
    ],
)
def test_a_plan_that_cannot_be_made_is_refused(options, code):
    with pytest.raises(hantei.InputError) as refusal:
        hantei.plan(**options)
    assert refusal.value.code == code


def test_a_requirement_is_echoed_in_its_unit_and_says_what_it_rests_on(cli):
    counts = "counts", "--tp", 18, "--fn", 2, "--fp", 1, "--tn", 99
    run = cli(*counts, "--require", "fnr<=0.5", "--require", "recall>=0.85")
    text = " ".join(run.out.split())
    assert run.status == 0 and "miss rate is 10%, and must be at most 50%" in text
    assert text.count("point value alone") == 1
    run = cli(*counts, "--prove", "recall>=0.85", "--format", "json")
    (outcome,) = run.data["requirements"]
    assert (run.status, outcome["proven"]) == (1, False)
    assert binom.sf(17, 20, outcome["bound"]) == pytest.approx(0.05)


def test_non_inferiority_is_said_in_words_and_is_seldom_shown_at_the_margin():
    random, shown = np.random.default_rng(0), 0
    for _ in range(200):
        draw, truth = random.random(400), np.arange(400) % 2
        old, new = truth ^ (draw < 0.1), truth ^ ((draw > 0.03) & (draw < 0.16))
        result = hantei.compare(truth, {"old": old, "new": new})
        shown += result.check("diff.accuracy>=-0.03", prove=True)[0].passed
    assert shown <= 10
    result.prove("diff.accuracy>=-0.15")
    with pytest.raises(hantei.RequirementNotMet, match="new is not shown to be non-inferior"):
        result.prove("diff.error_rate<=0.001")


def test_a_threshold_that_was_chosen_on_the_rows_is_marked_and_proves_nothing():
    truth = np.arange(400) % 2
    choice = hantei.choose_threshold(truth, truth + np.linspace(0, 1.2, 400), maximize="f1")
    assert choice["f1"].optimistic and choice.to_dict()["choices"][0]["metrics"]["f1"]["optimistic"]
    assert "optimistic" in str(choice)
    with pytest.raises(hantei.InputError, match="new rows"):
        choice.evaluation.prove("recall>=0.5")


def test_a_gap_is_not_planned_as_a_plain_rate():
    with pytest.raises(hantei.InputError) as refusal:
        hantei.plan(keep="gap.fpr[sex]<=0.05")
    assert refusal.value.code == "plan-rate"
