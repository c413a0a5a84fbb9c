"""The search for weak slices."""

import numpy as np
import pandas as pd
import pytest

from hantei import InputError, evaluate


def table(rows=8000, seed=0, weak=0.5):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "label": random.random(rows) < 0.3,
            "site": random.choice(["east", "west", "north", None], rows),
            "age": random.uniform(20, 80, rows).round(1),
            "day": np.datetime64("2026-01-05") + random.integers(70, size=rows),
            "credit_score": random.normal(600, 50, rows),
            "user_id": random.permutation(10 * rows)[:rows],
            "comment": [f"note {number}" for number in random.permutation(rows)],
        }
    )
    is_weak = (data.site == "west") & (data.age >= 62) & data.label
    is_wrong = random.random(rows) < np.where(is_weak, weak, 0.05)
    margin = random.uniform(0, 0.5, rows) * np.where(data.label ^ is_wrong, 1, -1)
    data["score"] = 0.5 + margin
    return data.assign(z=np.log(data.score / (1 - data.score)), ok=~is_wrong, sure=abs(margin))


def found(data, **options):
    return evaluate("label", y_score="score", data=data, find_slices=True, **options)


def test_a_planted_slice_is_found_once_and_described_exactly():
    data = table()
    ev = found(data)
    (part,) = ev.slices
    assert (part.column, part.value, part.flagged) == ("site & age", "west & ≥ 62", True)
    own = data[(data.site == "west") & (data.age >= 62)]
    assert (part.rows, part["recall"].value) == (
        len(own),
        pytest.approx((own.score[own.label] >= 0.5).mean()),
    )
    assert ev.to_dict()["search"] == {
        "searched": ["site", "age", "day", "credit_score"],
        "skipped": ["user_id", "comment", "z", "ok", "sure"],
    }
    assert "site = west and age ≥ 62" in str(ev) and "かつ" in ev.to_html(lang="ja")


def test_the_order_and_the_format_of_the_rows_make_no_difference(tmp_path):
    data = table()
    data.sample(frac=1, random_state=0).to_csv(tmp_path / "rows.csv", index=False)
    expected, *others = (
        [(s.column, s.value, s.worse) for s in found(own).slices]
        for own in (data, data[::-1], tmp_path / "rows.csv")
    )
    assert expected and others == [expected] * 2


@pytest.mark.parametrize("design", ["sample_weight", "count", "cluster"])
def test_it_serves_every_design(design):
    data = table(16000).assign(
        extra=lambda own: own.index // 4 if design == "cluster" else 1 + own.index % 3
    )
    assert found(data, **{design: "extra"}).slices[0].column == "site & age"


def test_nothing_is_found_where_nothing_is_planted():
    assert sum(bool(found(table(2000, seed, weak=0.05)).slices) for seed in range(40)) <= 2


def test_with_many_classes_it_follows_accuracy():
    random = np.random.default_rng(0)
    data = pd.DataFrame(
        {"y": random.integers(5, size=4000), "length": random.integers(500, size=4000)}
    )
    data["pred"] = np.where(random.random(4000) < np.where(data.length < 50, 0.5, 0.1), 5, data.y)
    (part,) = evaluate("y", "pred", data=data, find_slices=True).slices
    assert (part.column, part.value[0], part.worse[0].metric) == ("length", "<", "accuracy")


def test_limits_are_refused():
    wide = table(100).join(pd.DataFrame(np.zeros((100, 200))).add_prefix("x"))
    with pytest.raises(InputError, match="at most 200"):
        found(wide)
    with pytest.raises(InputError, match="other columns"):
        found(table(100)[["label", "score"]])


def test_what_follows_from_the_models_answer_is_skipped():
    data = table(weak=0.05)
    data["closed"] = data.day.where(data.score >= 0.5)
    data["sure_of_truth"] = np.where(data.label, data.score, 1 - data.score)
    data["earlier"] = (data.score + np.random.default_rng(1).normal(0, 0.1, len(data))).clip(0, 1)
    assert found(data).to_dict()["search"]["searched"] == ["site", "age", "day", "credit_score"]


def test_a_name_that_merely_ends_in_id_is_searched():
    random = np.random.default_rng(0)
    truth, acid = random.integers(2, size=4000), random.random(4000)
    frame = pd.DataFrame({"y": truth, "pred": truth ^ (acid > 0.8), "uric_acid": acid})
    assert "uric_acid" in str(evaluate("y", "pred", data=frame, find_slices=True).findings)
