import json
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics
from oracles import ROOT
from scipy.sparse import csr_array

import hantei

CASES = {
    case["id"]: case
    for case in json.loads((ROOT / "tests/data/edge_cases.json").read_text("utf-8"))
}
CANNOT_BE_HELD = {"c28", "c63"}


def floats(value):
    if isinstance(value, list):
        return list(map(floats, value))
    return float(value) if value in ("nan", "inf", "-inf") else value


def arguments(case):
    if "generate" in case:
        scope = {"np": np}
        exec(case["generate"], scope)
        return scope["args"]
    built = []
    for number, values in enumerate(floats(case["args"])):
        dtype, index, columns, mask = (
            case.get(key, [None] * 2)[number] for key in ("dtypes", "index", "columns", "mask")
        )
        if case.get("as_list"):
            built.append(values)
        elif dtype == "category":
            built.append(
                pd.Series(pd.Categorical(values, case["ordered_categories"], ordered=True))
            )
        elif index or dtype == "Int64":
            built.append(pd.Series(values, index, dtype))
        elif columns:
            built.append(pd.DataFrame(values, columns=columns))
        else:
            built.append(np.ma.array(values, mask=mask) if mask else np.array(values, dtype))
    return built


def call(module, case):
    options = dict(case["kwargs"])
    if "metric_func" in options:
        options["metric_func"] = getattr(module, options["metric_func"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        result = getattr(module, case["function"])(*arguments(case), **options)
    return result[0] if "metric_func" in options else result


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_metrics(case):
    expect = case["expect"]
    if case["metrics_follows"] == "sklearn":
        try:
            expected = call(sklearn.metrics, case)
        except ValueError:
            with pytest.raises(ValueError):
                call(hantei.metrics, case)
        else:
            np.testing.assert_allclose(call(hantei.metrics, case), expected, rtol=1e-6)
    elif "error" in expect or case["id"] in CANNOT_BE_HELD:
        with pytest.raises(ValueError, match=f"(?i){expect.get('match', '.')}"):
            call(hantei.metrics, case)
    else:
        np.testing.assert_allclose(call(hantei.metrics, case), expect["value"], rtol=1e-14)


def through_evaluate(case):
    function, options, (truth, other) = case["function"], case["kwargs"], arguments(case)
    scored = function in (
        "roc_auc_score",
        "average_precision_score",
        "log_loss",
        "brier_score_loss",
        "confusion_matrix_at_thresholds",
    )
    kept = {key: options[key] for key in ("labels", "pos_label", "sample_weight") if key in options}
    task = "multilabel" if np.ndim(truth) == 2 else None
    ev = hantei.evaluate(
        truth,
        **{"y_score" if scored else "y_pred": other},
        **kept,
        task=task,
        threshold=case.get("at_threshold"),
    )
    if function.startswith("confusion_matrix"):
        return ev.confusion.counts
    if function == "classification_report":
        return ev.classes[case["select"][0]][case["select"][1]].value
    name = {
        "matthews_corrcoef": "mcc",
        "cohen_kappa_score": "kappa",
        "brier_score_loss": "brier",
    }.get(function, function.removesuffix("_score"))
    return ev[
        "_".join([name, *(options[key] for key in ("average", "weights") if key in options)])
    ].value


@pytest.mark.parametrize(
    "case",
    # In c57, "1" and 1 are one label, as they are in a file.
    [case for key, case in CASES.items() if key not in ("c37", "c57", "c64", "c78")],
    ids=lambda case: case["id"],
)
def test_evaluate(case):
    expect = case["expect"]
    if "error" in expect or case["id"] in ("c39", "c44"):
        with pytest.raises(hantei.InputError, match=f"(?i){expect.get('match', 'no rows')}"):
            through_evaluate(case)
    else:
        np.testing.assert_allclose(
            through_evaluate(case),
            np.array(expect.get("value", np.nan), float),
            rtol=1e-8 if case["id"] == "c30" else 1e-14,
        )


@pytest.mark.parametrize("name", ["d2_log_loss_score", "d2_brier_score"])
def test_d2_takes_a_sparse_truth_as_the_losses_do(name):
    truth, proba = np.eye(3), np.eye(3) * 0.4 + 0.2
    expected = getattr(sklearn.metrics, name)(truth, proba)
    assert getattr(hantei.metrics, name)(csr_array(truth), proba) == pytest.approx(expected)
