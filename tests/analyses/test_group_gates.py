"""Conditions on one slice, on every slice, and on the gap between groups."""

import numpy as np
import pandas as pd
import pytest

from hantei import InputError, RequirementNotMet, compare, evaluate

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame({"y": RANDOM.random(3000) < 0.4, "line": RANDOM.choice(list("ABC"), 3000)})
ROWS["old"] = ROWS.y ^ (RANDOM.random(3000) < 0.05)
ROWS["new"] = ROWS.y ^ (RANDOM.random(3000) < np.where(ROWS.line == "C", 0.25, 0.02))
RECALLS = ROWS[ROWS.y].groupby("line").new.mean()
EV = evaluate("y", "new", by="line", data=ROWS)


def test_one_slice_and_every_slice():
    (check,) = EV.check("recall[line=C]>=0.9")
    assert (check.passed, check.value, check.slice) == (
        False,
        pytest.approx(RECALLS["C"]),
        "line = C",
    )
    assert check.bound == pytest.approx(
        evaluate("y", "new", data=ROWS[ROWS.line == "C"]).check("recall>=0.9")[0].bound
    )
    assert {c.slice[-1]: c.passed for c in EV.check("recall[line=*]>=0.9", prove=True)} == dict(
        RECALLS >= 0.9
    )
    with pytest.raises(RequirementNotMet, match="line = C"):
        EV.require("recall[line=*]>=0.9")


def test_a_slice_with_no_figure_fails():
    ev = evaluate([1, 0, 0, 0], [1, 0, 0, 0], by={"week": list("aabb")})
    assert [check.passed for check in ev.check("recall[week=*]>=0.9")] == [True, False]


def test_gaps_are_fairlearns():
    peer = pytest.importorskip("fairlearn.metrics")
    checks = EV.check(
        *(f"gap.{name}[line]<=0.05" for name in ("selection_rate", "recall", "equalized_odds"))
    )
    functions = (
        peer.demographic_parity_difference,
        peer.equal_opportunity_difference,
        peer.equalized_odds_difference,
    )
    expected = [
        function(ROWS.y * 1, ROWS.new * 1, sensitive_features=ROWS.line) for function in functions
    ]
    assert [check.value for check in checks] == pytest.approx(expected)


def test_chance_alone_proves_no_gap_among_many_groups():
    assert EV.check("gap.recall[line]>=0.1", prove=True)[0].value == pytest.approx(np.ptp(RECALLS))
    random, shown = np.random.default_rng(1), 0
    for _ in range(60):
        ev = evaluate(np.ones(2000, bool), random.random(2000) < 0.7, by=np.arange(2000) % 20)
        shown += ev.check("gap.recall[group].low>0")[0].passed
    assert shown <= 3


def test_changes_in_a_class_and_in_slices():
    result = compare("y", ["old", "new"], by="line", data=ROWS)
    for line, check in zip("ABC", result.check("diff.recall[line=*]>=-0.02"), strict=True):
        alone = compare("y", ["old", "new"], data=ROWS[ROWS.line == line])
        (expected,) = alone.check("diff.recall>=-0.02")
        assert (check.value, check.bound) == pytest.approx((expected.value, expected.bound))
    truth = RANDOM.choice(["cat", "dog", "fox"], 900)
    preds = {name: np.where(RANDOM.random(900) < 0.8, truth, "dog") for name in ("old", "new")}
    (check,) = compare(truth, preds).check("diff.recall[cat]>=-0.02")
    (expected,) = compare(truth == "cat", {n: p == "cat" for n, p in preds.items()}).check(
        "diff.recall>=-0.02"
    )
    assert (check.value, check.bound) == pytest.approx((expected.value, expected.bound))


def test_a_kind_of_defect_needs_no_column():
    ev = evaluate(["good", "dent", "dent", "chip"], ["OK", "NG", "OK", "NG"], neg_label="good")
    assert [check.value for check in ev.check("fnr[dent]<=10%", "fnr[*]<=10%")] == [0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("condition", "code"),
    [
        ("recall[line=D]>=0.9", "slice-condition"),
        ("recall[site=*]>=0.9", "condition-needs-by"),
        ("gap.recall<=0.1", "gap-needs-column"),
        ("gap.recall[line]<=5", "condition-scale"),
    ],
)
def test_a_condition_that_names_nothing_is_refused(condition, code):
    with pytest.raises(InputError) as refusal:
        EV.check(condition)
    assert refusal.value.code == code


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_the_command_names_the_slice_that_fails(cli, tmp_path, lang):
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    conditions = "--require", "recall[line=*]>=0.9", "--prove", "gap.equalized_odds[line]<=5%"
    run = cli(
        "report",
        tmp_path / "rows.csv",
        "--pred",
        "new",
        "--by",
        "line",
        *conditions,
        "--lang",
        lang,
    )
    assert run.status == 1 and "line = C" in run.out.split("\n\n")[1].replace("\n  ", " ")


def test_a_gap_names_its_groups_and_blanks_are_none():
    ev = evaluate([1] * 9, [1, 1, 1, 0, 1, 1, 0, 0, 0], by={"sex": [*"FFFFMMMM", None]})
    (check,) = ev.check("gap.recall[sex]<=0.3")
    assert (check.value, check.slice) == (0.25, "sex = F and sex = M")
