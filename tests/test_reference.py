"""Values that R's pROC, yardstick and others give on public data.

Some of that data is under the GPL, so it is not shipped. Set HANTEI_REFERENCE to a folder with
each NAME.csv and NAME.golden.json. tests/test_published.py checks published tables without files.
"""

import json
import os
import re
from pathlib import Path

import pytest
from oracles import ROOT

FOLDER = Path(os.environ.get("HANTEI_REFERENCE", ROOT.parent / "shared" / "reference"))
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="no reference data")

BINARY = [
    "asah",
    "pima",
    "two_class_example",
    "delong_1988",
    "fawcett_2006",
    "hanley_mcneil_1982",
    "obuchowski_1997",
]
KEYS = {
    "auc": "roc_auc", "delong_ci": "roc_auc", "ppv": "precision", "sensitivity": "recall", "lr_pos": "lr_positive",
    "lr_neg": "lr_negative", "kappa_ci": "kappa", "calibration.slope": "calibration_slope",
    "calibration.intercept_slope_fixed_at_1": "calibration_intercept", "sens_at_spec_0.9.attainable": "recall_at_specificity_0.9",
    "pauc.specificity_0.9_to_1.raw": "partial_auc_specificity_0.9", "pauc.sensitivity_0.9_to_1.raw": "partial_auc_recall_0.9",
    "pauc.specificity_0.9_to_1.mcclish": "standardized_auc_specificity_0.9", "pauc.sensitivity_0.9_to_1.mcclish": "standardized_auc_recall_0.9",
    "ppv_at_prevalence_0.1": "precision", "npv_at_prevalence_0.1": "npv", "obuchowski": "roc_auc",
    **{key: key for key in ("average_precision", "brier", "log_loss", "specificity", "npv", "accuracy", "kappa", "mcc", "f1", "balanced_accuracy")},
}  # fmt: skip


def golden(name):
    data = json.loads((FOLDER / f"{name}.golden.json").read_text())
    options = [FOLDER / f"{name}.csv", "--truth", data["truth"], "--format", "json"]
    options += ["--positive", data["positive"]] if data.get("positive") is not None else []
    return options, {key: entry["value"] for key, entry in data["values"].items()}


def assert_matches(ours, theirs, key, top=float("inf")):
    if isinstance(theirs, dict):
        assert ours["value"] == pytest.approx(
            theirs.get("estimate", theirs.get("auc")), abs=1e-9
        ), key
        assert (ours["low"], ours["high"]) == pytest.approx(
            (theirs["lower"], min(theirs["upper"], top)), abs=1e-7
        ), key
    else:
        assert ours["value"] == pytest.approx(theirs, abs=1e-9), key


@pytest.mark.parametrize("name", BINARY)
def test_values_and_intervals_of_two_classes(cli, name):
    options, values = golden(name)
    checked = 0
    for key, expected in values.items():
        match = re.fullmatch(
            r"(\w+)\.(?:at_([\d.]+\d|\d)\.)?(.+?)(?:\.(wilson|clopper_pearson))?", key
        )
        if not match or match[3] not in KEYS or expected == "NA":
            continue
        column, threshold, quantity, method = match.groups()
        extra = [
            "--pred" if column == "predicted" else "--score",
            column,
            "--metric",
            KEYS[quantity],
        ]
        extra += ["--intervals", "safe" if method == "clopper_pearson" else "classic"]
        extra += ["--threshold", threshold] * bool(threshold) + ["--prevalence", "0.1"] * (
            "prevalence" in quantity
        )
        extra += ["--cluster", "patient"] * (quantity == "obuchowski")
        ours = cli("report", *options, *extra).data["metrics"][KEYS[quantity]]
        assert_matches(ours, expected, key, 1 if quantity == "obuchowski" else float("inf"))
        checked += 1
    assert checked >= 18


def test_values_and_intervals_of_four_classes(cli):
    options, values = golden("hpc_cv")
    data = cli(
        "report",
        *options,
        "--labels",
        "VF,F,M,L",
        "--intervals",
        "classic",
        "--metric",
        "specificity_macro",
    ).data
    assert data["confusion"] == values["confusion"]
    keys = {
        "accuracy.wilson": "accuracy", "mcc": "mcc", "kappa_ci.none": "kappa", "kappa_ci.linear": "kappa_linear",
        "kappa_ci.quadratic": "kappa_quadratic", "auc.hand_till": "roc_auc_ovo", "auc.ovr_macro": "roc_auc_ovr",
        "auc.ovr_weighted": "roc_auc_ovr_weighted", "average_precision.macro": "average_precision_macro",
        "log_loss_unclipped": "log_loss", "specificity.macro": "specificity_macro",
        **{f"{n}.{a}": f"{n}_{a}" for n in ("precision", "recall", "f1") for a in ("macro", "micro", "weighted")},
    }  # fmt: skip
    for key, own in keys.items():
        assert_matches(data["metrics"][own], values[key], key)
    assert_matches(data["metrics"]["brier"], 2 * values["brier_halved"], "brier")
    for label, own in data["classes"].items():
        assert_matches(own["roc_auc"], values[f"class_{label}.auc_ovr_delong_ci"], label)
        for key, expected in values[f"class_{label}.rates"].items():
            assert_matches(own[KEYS[key]], expected, key)


@pytest.mark.parametrize("name", BINARY)
def test_youden_points_and_net_benefit(cli, name):
    options, values = golden(name)
    for column in [
        key.removesuffix(".best.youden") for key in values if key.endswith(".best.youden")
    ]:
        (choice,) = cli("threshold", *options, "--score", column, "--maximize", "youden").data[
            "choices"
        ]
        assert choice["threshold"] == pytest.approx(
            min(point["observed_threshold"] for point in values[f"{column}.best.youden"]), rel=1e-12
        )
    for key, expected in values.items():
        if match := re.fullmatch(r"(\w+)\.net_benefit_at_(.+)", key):
            curve = cli("report", *options, "--score", match[1], "--calibration").data[
                "calibration"
            ]["net_benefit"]
            (point,) = (point for point in curve if point["threshold"] == float(match[2]))
            assert {side: point[side] for side in expected} == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["asah", "pima", "delong_1988", "obuchowski_1997"])
def test_paired_tests(cli, name):
    options, values = golden(name)
    paired = [
        match
        for key in values
        if (match := re.fullmatch(r"(\w+)_vs_(\w+)\.(delong|obuchowski)_paired", key))
    ]
    assert paired
    for match in paired:
        extra = ["--cluster", "patient"] * (match[3] == "obuchowski")
        data = cli(
            "compare",
            *options,
            "--score",
            match[2],
            "--score",
            match[1],
            "--intervals",
            "classic",
            *extra,
        ).data
        ours, theirs = data["differences"][match[1]]["roc_auc"], values[match[0]]
        assert [ours[key] for key in ("value", "low", "high", "p_value")] == pytest.approx(
            [theirs[key] for key in ("difference", "lower", "upper", "p")], abs=1e-7
        )
    if name == "pima":
        data = cli("compare", *options, "--score", "p_small", "--score", "p_full").data
        assert data["differences"]["p_full"]["accuracy"]["p_value"] == pytest.approx(
            values["p_full_at_0.5_vs_p_small_at_0.5.mcnemar.exact_p"], abs=1e-9
        )


@pytest.mark.parametrize("intervals", ["safe", "classic"])
def test_the_unpaired_test(intervals):
    import pandas as pd

    import hantei

    theirs = golden("asah")[1]["s100b.male_vs_female.delong_unpaired"]
    cohorts = dict(list(pd.read_csv(FOLDER / "asah.csv").groupby("gender")))
    result = hantei.compare(
        "outcome",
        y_score="s100b",
        data=cohorts,
        paired=False,
        pos_label="Poor",
        intervals=intervals,
    )
    ours = result.differences["Male"]["roc_auc"]
    assert (ours.value, ours.p_value) == pytest.approx(
        (theirs["auc1"] - theirs["auc2"], theirs["p"])
    )


def test_cross_validation_folds_as_slices(cli):
    options, values = golden("hpc_cv")
    slices = cli("report", *options, "--by", "Resample").data["slices"]
    assert len(slices) == 10
    for item in slices:
        for key, own in {
            "accuracy": "accuracy",
            "f1.macro": "f1_macro",
            "auc.hand_till": "roc_auc_ovo",
        }.items():
            assert_matches(item["metrics"][own], values[f"{item['value']}.{key}"], key)
