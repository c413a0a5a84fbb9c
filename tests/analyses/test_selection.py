"""Comparisons over runs, folds and cohorts, and of models with their own rows and thresholds."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import recall_score, roc_auc_score

from hantei import InputError, compare, evaluate

MODELS = ["old", "new"]


def code_of(function, *arguments, **options):
    with pytest.raises(InputError) as refusal:
        function(*arguments, **options)
    return refusal.value.code


def runs(seeds=5, rows=600, gain=0.0, between=0.3, seed=0):
    random = np.random.default_rng(seed)
    truth, noise = np.arange(rows) % 3 == 0, random.normal(size=rows)

    def scores(skill):
        own = random.normal(skill, between) * truth + noise + random.normal(0, 0.2, rows)
        return 1 / (1 + np.exp(0.7 - own))

    return pd.concat(
        [
            pd.DataFrame(
                {
                    "id": range(rows),
                    "seed": run,
                    "y": truth,
                    "old": scores(1.5),
                    "new": scores(1.5 + gain),
                }
            ).assign(fold=random.permutation(rows) % 5)
            for run in range(seeds)
        ],
        ignore_index=True,
    )


def areas(table, by):
    return [
        np.array([roc_auc_score(own.y, own[m]) for _, own in table.groupby(by)]) for m in MODELS
    ]


def test_runs_add_their_spread_to_that_of_the_rows():
    table = runs()
    result = compare("y", y_score=MODELS, data=table, run="seed", id="id")
    old, new = areas(table, "seed")
    gap, welch = result.differences["new"]["roc_auc"], stats.ttest_ind(new, old, equal_var=False)
    assert gap.value == pytest.approx(new.mean() - old.mean())
    assert gap.p_value == pytest.approx(welch.pvalue, abs=0.03) and gap.method == "runs-and-rows"
    spread = result.models["old"].spread("roc_auc")
    assert (spread.mean, spread.sd) == pytest.approx((old.mean(), old.std(ddof=1)))
    assert "between runs" in str(result)
    assert "these fitted models" in " ".join(
        str(compare("y", y_score=MODELS, data=table[:600])).split()
    )
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_copies_of_one_run_are_no_more_evidence_than_it():
    one = runs(1, gain=0.1, between=0)
    copies = pd.concat([one.assign(seed=seed) for seed in range(6)], ignore_index=True)
    alone = compare("y", y_score=MODELS, data=one).differences["new"]["roc_auc"]
    gap = compare("y", y_score=MODELS, data=copies, run="seed", id="id").differences["new"][
        "roc_auc"
    ]
    assert (gap.low, gap.high) == pytest.approx((alone.low, alone.high), rel=0.03)
    assert code_of(compare, "y", y_score=MODELS, data=copies, run="seed") == "run-needs-id"


@pytest.mark.parametrize("form", ["once", "repeats", "numbered through"])
def test_folds_get_the_corrected_resampled_t_test(form):
    table, options = runs(1 if form == "once" else 3, gain=0.2), {"id": "id"}
    old, new = areas(table, ["seed", "fold"])
    if form == "repeats":
        options["run"] = "seed"
    else:
        table["fold"] += 5 * table.seed
    result = compare("y", y_score=MODELS, data=table, fold="fold", **options)
    changes = new - old
    t = changes.mean() / np.sqrt((1 / len(changes) + 1 / 4) * changes.var(ddof=1))
    gap = result.differences["new"]["roc_auc"]
    assert (gap.value, gap.p_value) == pytest.approx(
        (changes.mean(), 2 * stats.t.sf(abs(t), len(changes) - 1))
    )
    assert result.models["new"]["roc_auc"].value == pytest.approx(roc_auc_score(table.y, table.new))
    assert result.to_dict()["models"]["new"]["folds"]["roc_auc"]["mean"] == pytest.approx(
        new.mean()
    )


def test_files_of_runs_join_by_id_whatever_their_seeds(cli, tmp_path):
    table = runs(3, gain=1)
    for name, offset in (("old", 0), ("new", 40)):
        own = table.assign(seed=table.seed + offset, score=table[name]).sample(
            frac=1, random_state=offset
        )
        own[["id", "seed", "y", "score"]].to_csv(tmp_path / f"{name}.csv", index=False)
    files = tmp_path / "old.csv", tmp_path / "new.csv"
    data = cli("compare", *files, "--id", "id", "--run", "seed", "--format", "json").data
    gap = compare("y", y_score=MODELS, data=table, run="seed", id="id").differences["new"][
        "roc_auc"
    ]
    assert data["differences"]["new"]["roc_auc"]["p_value"] == pytest.approx(gap.p_value)
    assert "--run" in cli("compare", *files, "--id", "id").err


def test_markers_in_other_units_have_their_own_thresholds_and_a_ranked_table(cli, tmp_path):
    table = runs(1, gain=1, between=0).assign(low=lambda own: 100 - 50 * own.new)
    table.to_csv(tmp_path / "rows.csv", index=False)
    options = {"threshold": {"old": 0.3, "low": 75}, "lower_is_positive": {"low": True}}
    result = compare("y", y_score=[*MODELS, "low"], data=table, **options)
    recalls = [
        recall_score(table.y, called)
        for called in (table.old >= 0.3, table.new >= 0.5, table.low <= 75)
    ]
    assert [model["recall"].value for model in result.models.values()] == pytest.approx(recalls)
    assert result.differences["low"]["roc_auc"].value == pytest.approx(
        result.differences["new"]["roc_auc"].value
    )
    assert result.ranking[-1] == "old" and "3. old" in str(result) and "≤ 75" in str(result)
    typed = (
        "--score old --score new --score low --threshold old=0.3 --threshold low=75 --lower-for low"
    )
    data = cli("compare", tmp_path / "rows.csv", *typed.split(), "--format", "json").data
    assert [
        model["metrics"]["recall"]["value"] for model in data["models"].values()
    ] == pytest.approx(recalls)
    assert (
        code_of(compare, "y", y_score=MODELS, data=table, threshold={"nwe": 1}) == "unknown-model"
    )


@pytest.mark.parametrize("source", ["frame", "file", "files"])
def test_each_model_has_its_own_rows_and_each_pair_those_it_shares(source, tmp_path):
    table = runs(1, gain=1.5, between=0)
    table.loc[:49, "old"], table.loc[30:119, "new"] = np.nan, np.nan
    given = {"y_score": MODELS, "data": table}
    if source == "file":
        table.to_csv(tmp_path / "both.csv", index=False)
        given["data"] = tmp_path / "both.csv"
    elif source == "files":
        for name in MODELS:
            table.assign(score=table[name])[["id", "y", "score"]].to_csv(
                tmp_path / f"{name}.csv", index=False
            )
        given = {"data": [tmp_path / f"{name}.csv" for name in MODELS], "id": "id"}
    result, shared = compare("y", **given, missing="drop"), table.dropna()
    for name in MODELS:
        own = table.dropna(subset=name)
        assert result.models[name]["roc_auc"].value == pytest.approx(
            roc_auc_score(own.y, own[name])
        )
        assert result.models[name].to_dict()["rows_dropped"] == 600 - len(own)
    alone = compare("y", y_score=MODELS, data=shared)
    assert result.differences["new"]["roc_auc"] == alone.differences["new"]["roc_auc"]
    assert len(result.mistakes()) == len(alone.mistakes())
    assert "its 550 rows, new on its 510, and their differences on the 480" in " ".join(
        str(result).split()
    )
    assert result.verdicts["new"].outcome == "unclear" and not all(result.check("diff.roc_auc>=0"))


def test_a_candidate_is_not_barred_by_rows_that_the_baseline_lacks_too():
    table = runs(1, gain=1.5, between=0).assign(third=lambda own: own.old)
    table.loc[:49, MODELS] = np.nan
    result = compare("y", y_score=[*MODELS, "third"], data=table, missing="drop")
    assert result.verdicts["new"].outcome == "better" and all(result.check("diff.roc_auc>=0"))


def test_cohorts_are_compared_as_independent(cli, tmp_path):
    first, second = runs(1, between=0), runs(1, 300, gain=-1.1, between=0, seed=1)
    result = compare("y", y_score="new", data={"dev": first, "site": second}, paired=False)
    found = [
        [int(((own.new >= 0.5) == side)[own.y].sum()) for side in (True, False)]
        for own in (first, second)
    ]
    assert result.differences["site"]["recall"].p_value == pytest.approx(
        stats.fisher_exact(found).pvalue
    )
    assert result.verdicts["site"] == ("worse", False, None, None)
    assert [own.metric for own in result.regressions["site"]] == ["recall"]
    for name, own in (("dev", first), ("site", second)):
        own.to_csv(tmp_path / f"{name}.csv", index=False)
    files = tmp_path / "dev.csv", tmp_path / "site.csv"
    run = cli(
        "compare",
        *files,
        "--score",
        "new",
        "--by",
        "fold",
        "--unpaired",
        "-o",
        tmp_path / "page.html",
    )
    assert run.out.startswith("site is worse than dev")


def test_the_classes_and_slices_that_got_worse_are_named():
    random = np.random.default_rng(0)
    truth, site = random.integers(4, size=4000), random.choice(list("abc"), 4000)
    old = np.where(random.random(4000) < 0.8, truth, (truth + 1) % 4)
    new = np.where(random.random(4000) < np.where(truth == 2, 0.6, 0.95), truth, (truth + 1) % 4)
    other = np.where(
        (site == "b") & (random.random(4000) < 0.2),
        (truth + 1) % 4,
        np.where(site == "b", old, truth),
    )
    result = compare(truth, {"old": old, "new": new, "other": other}, by={"site": site})
    ((metric, label, column, _, before, after, p_value),) = result.regressions["new"]
    assert (metric, label, column, result.verdicts["new"].outcome) == ("recall", 2, None, "better")
    assert (before, after) == pytest.approx([np.mean(own[truth == 2] == 2) for own in (old, new)])
    broken, fixed = (
        np.sum((truth == 2) & (a == 2) & (b != 2)) for a, b in ((old, new), (new, old))
    )
    exact = stats.binomtest(broken, broken + fixed, alternative="greater").pvalue
    assert p_value == pytest.approx(7 * exact)
    assert [(own.column, own.value) for own in result.regressions["other"]] == [("site", "b")]
    assert "recall of 2 is worse" in str(result)


def test_deciding_more_does_not_hide_more_misses():
    truth = np.repeat([1, 0], 200)
    old, new = truth.copy(), truth.copy()
    old[:80], new[:15] = -1, 0
    result = compare(truth, {"old": old, "new": new}, abstain=-1)
    assert [(own.metric, own.after) for own in result.regressions["new"]] == [("fnr", 15 / 200)]


def test_a_comment_fits_github_however_much_there_is():
    table = runs(1).assign(site=lambda own: ["場所" * 40 + str(n % 12) for n in own.id])
    scores = {f"{'model' * 10}{n}": table.old ** (1 + n / 50) for n in range(40)}
    result = compare(
        table.y, y_score=scores, by={str(n): table.site for n in range(8)}, intervals="none"
    )
    assert len(result.to_markdown()) < 65_536 < len(result.to_markdown(full=True))
    assert "left out" in result.to_markdown()[-200:]


def test_one_model_over_folds():
    table = runs(1)
    ev = evaluate(table.y, y_score=table.old, fold=table.fold, id=table.id)
    assert list(ev.spread("auc").values.values()) == pytest.approx(areas(table, "fold")[0])
    assert ev["roc_auc"] == evaluate(table.y, y_score=table.old)["roc_auc"]
    assert "Over the 5 folds" in str(ev)


def test_a_number_of_top_rows_is_refused_over_runs_and_folds():
    table = runs(3)
    ev = evaluate("y", y_score="new", data=table, run="seed", id="id")
    assert code_of(ev.check, "precision_at_100>=0.9") == "rows-of-weights"
    assert (
        code_of(evaluate, "y", y_score="new", data=table, fold="fold", id="id") == "folds-overlap"
    )


def test_a_hint_for_one_model_names_that_model(cli, tmp_path):
    runs(1).assign(far=lambda own: 100 - 50 * own.new).to_csv(tmp_path / "rows.csv", index=False)
    options = "compare", tmp_path / "rows.csv", "--score", "old", "--score", "far"
    assert "--lower-for far" in " ".join(cli(*options).out.split())
    assert "--threshold far=T" in cli(*options, "--require", "recall>=0.5").err


def test_a_group_that_one_model_lacks_fails():
    table = runs(1)
    table.loc[table.fold == 2, "old"] = np.nan
    result = compare("y", y_score=MODELS, data=table, by="fold", missing="drop")
    assert [c.slice for c in result.check("diff.recall[fold=*]>=-1") if not c] == ["fold = 2"]


def test_repeats_of_a_cross_validation_are_not_taken_for_one(write):
    random = np.random.default_rng(0)
    truth = np.tile(np.arange(60) % 2, 3)
    fold = np.concatenate([5 * repeat + random.permutation(60) % 5 for repeat in range(3)])
    frame = pd.DataFrame({"id": np.tile(np.arange(60), 3), "y": truth, "fold": fold})
    frame = frame.assign(a=truth ^ (random.random(180) < 0.3), b=truth)
    options = {"y_pred": {"a": "a", "b": "b"}, "fold": "fold"}
    for data in frame, write(frame.to_csv(index=False)):
        with pytest.raises(InputError, match="every value 3 times"):
            compare("y", data=data, **options)
    allowed_for = compare("y", data=frame, id="id", **options).differences["b"]["accuracy"]
    # Numbers that start anew in each fold are no IDs of rows.
    renumbered = frame.assign(id=frame.groupby("fold").cumcount())
    assert (
        compare("y", data=renumbered, **options).differences["b"]["accuracy"].p_value
        < allowed_for.p_value
    )


def test_each_file_of_a_glob_is_its_own_cohort(write, tmp_path):
    for name, wrong in ("site_a", 1), ("site_b", 2), ("outside", 3):
        write("y,pred\n" + "1,0\n" * wrong + "1,1\n0,0\n" * 5, f"{name}.csv")
    result = compare(data=[tmp_path / "site_*.csv", tmp_path / "outside.csv"], paired=False)
    assert [result.models[name].confusion.fn for name in ("site_a", "site_b", "outside")] == [
        1,
        2,
        3,
    ]


def test_an_undefined_difference_names_the_model_and_the_cause():
    scores = {"forest": [0.0, 0.9, 0.2, 0.1], "new": [0.4, 0.9, 0.2, 0.1]}
    difference = compare([1, 1, 0, 0], y_score=scores).differences["new"]["log_loss"]
    assert difference.reason == "forest: infinite: what happened was given 0"
