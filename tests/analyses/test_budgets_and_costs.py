"""Thresholds under a budget, by a column of costs, and for each label."""

import numpy as np
import oracles
import pandas as pd
import pytest

from hantei import InputError, NotEnoughData, choose_threshold, compare, evaluate

TRUTH, SCORE = oracles.scored(1500, digits=3)
AMOUNT = np.random.default_rng(0).lognormal(3, 1.5, 1500).round() * (np.arange(1500) % 9 > 0)


@pytest.mark.parametrize(("budget", "rows"), [(100, 100), (0.1, 150), (1, 1), (5000, 1500)])
def test_a_budget_is_used_but_never_passed(budget, rows):
    choice = choose_threshold(TRUTH, SCORE, budget=budget)
    within = [t for t in np.unique(SCORE) if (t <= SCORE).sum() <= rows]
    assert choice.threshold == min(within, default=np.nextafter(SCORE.max(), 2))
    assert "That flags" in str(choice)


def total_cost(threshold, alarm):
    called = threshold <= SCORE
    return (AMOUNT * (TRUTH == 1) * ~called).sum() + (alarm * (TRUTH == 0) * called).sum()


@pytest.mark.parametrize("alarm", [15, AMOUNT / 2])
@pytest.mark.parametrize("budget", [None, 120])
def test_a_column_of_costs_is_minimised_as_money(alarm, budget):
    choice = choose_threshold(TRUTH, SCORE, cost_fn=AMOUNT, cost_fp=alarm, budget=budget)
    allowed = [t for t in np.unique(SCORE) if (t <= SCORE).sum() <= (budget or 1500)]
    least = min(total_cost(t, alarm) for t in allowed)
    assert total_cost(choice.threshold, alarm) == pytest.approx(least)
    cost = choice["cost"]
    assert cost.low < cost.value == pytest.approx(least / 1500) and cost.value < cost.high
    assert choice.confusion.counts.sum() == 1500
    assert (choice.cross_validated is None) == bool(budget)


@pytest.mark.parametrize("prevalence", [None, 0.02])
def test_a_constant_column_is_a_plain_cost(prevalence):
    plain, column = (
        choose_threshold(TRUTH, SCORE, cost_fn=cost, cost_fp=2, prevalence=prevalence)
        for cost in (9, np.full(1500, 9))
    )
    assert (column.threshold, column["cost"].value) == pytest.approx(
        (plain.threshold, plain["cost"].value)
    )


def test_the_command_reads_amounts_as_they_are_saved(cli, tmp_path):
    amounts = [f"{amount:,.2f}" for amount in AMOUNT]
    pd.DataFrame({"label": TRUTH, "score": SCORE, "amount": amounts}).to_csv(
        tmp_path / "rows.csv", index=False
    )
    options = "--cost-fn", "amount", "--cost-fp", "15", "-o", tmp_path / "page.html"
    run = cli("threshold", tmp_path / "rows.csv", *options)
    threshold = choose_threshold(TRUTH, SCORE, cost_fn=AMOUNT, cost_fp=15).threshold
    assert f"cost {total_cost(threshold, 15):,.0f}:" in run.out
    with pytest.raises(InputError, match="0 or more"):
        choose_threshold(TRUTH, SCORE, cost_fn=-AMOUNT)


COLUMNS = [oracles.scored(900, seed, prevalence=0.15 * (seed + 1)) for seed in range(3)]
MARKS, SCORES = (np.column_stack(own) for own in zip(*COLUMNS, strict=True))
LABELS = ["art", "news", "sport"]


@pytest.mark.parametrize("goal", [{}, {"keep": "recall>=0.9"}, {"cost_fn": 5}, {"budget": 0.2}])
def test_each_label_gets_the_threshold_that_it_would_alone(goal, tmp_path):
    choice = choose_threshold(MARKS, SCORES, labels=LABELS, **goal)
    alone = [choose_threshold(*own, **(goal or {"maximize": "f1"})).threshold for own in COLUMNS]
    assert (
        choice.threshold
        == dict(zip(LABELS, alone, strict=True))
        == choice.to_dict()["choices"][0]["thresholds"]
    )
    applied = evaluate(MARKS, y_score=SCORES, labels=LABELS, threshold=choice.threshold)
    expected = evaluate(MARKS, np.array(alone) <= SCORES, labels=LABELS)
    assert applied["f1_macro"].value == choice["f1_macro"].value == expected["f1_macro"].value
    assert applied.threshold == choice.threshold and len(applied.mistakes()) == len(
        choice.mistakes()
    )
    assert choice.by_label["news"]["recall"].value == applied.classes["news"]["recall"].value
    assert "news" in str(choice) and "news" in choice.to_html(lang="ja") and choice.to_flat()


def test_thresholds_by_label_in_a_comparison_and_on_logits():
    by_label, logits = {"art": 0.3, "sport": 0.6}, np.log(SCORES / (1 - SCORES))
    expected = evaluate(MARKS, np.array([0.3, 0.5, 0.6]) <= SCORES)["f1_macro"].value
    assert (
        evaluate(MARKS, y_score=logits, logits=True, labels=LABELS, threshold=by_label)["f1_macro"]
        == expected
    )
    result = compare(
        MARKS, y_score={"a": SCORES, "b": SCORES}, labels=LABELS, threshold={"b": by_label}
    )
    assert result.models["b"]["f1_macro"] == expected != result.models["a"]["f1_macro"]
    with pytest.raises(InputError, match="arts"):
        evaluate(MARKS, y_score=SCORES, labels=LABELS, threshold={"arts": 0.3})


def test_a_miss_cost_may_be_blank_on_negatives_only():
    expected = choose_threshold(TRUTH, SCORE, cost_fn=AMOUNT, cost_fp=15).threshold
    amount = np.where(TRUTH == 1, AMOUNT, np.nan)
    assert choose_threshold(TRUTH, SCORE, cost_fn=amount, cost_fp=15).threshold == expected
    with pytest.raises(InputError, match="is blank"):
        choose_threshold(TRUTH, SCORE, cost_fp=amount)


def test_a_promise_beyond_the_budget_says_what_it_takes():
    called = choose_threshold(TRUTH, SCORE, keep="recall>=0.9")["selection_rate"]
    with pytest.raises(NotEnoughData, match=f"at least {called:.1%}"):
        choose_threshold(TRUTH, SCORE, keep="recall>=0.9", budget="5%")


def test_a_budget_counts_the_rows_that_were_not_checked():
    truth, score = oracles.scored(4000)
    order = np.argsort(score)
    checked = np.where(np.arange(4000) % 10 == 0, truth[order], np.nan)
    choice = choose_threshold(
        checked, score[order], y_pred=np.arange(4000) >= 2000, missing="sampled", budget=300
    )
    assert 200 <= np.count_nonzero(score >= choice.threshold) <= 310


def test_a_share_above_the_whole_is_no_budget():
    with pytest.raises(InputError, match="whole number of rows"):
        choose_threshold(*oracles.scored(100), budget="200%")
