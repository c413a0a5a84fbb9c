"""Which metrics a result lists without being asked."""

from hantei.formulas.lookup import find_metric
from hantei.formulas.summary import Summary
from hantei.formulas.table import METRICS, Metric
from hantei.formulas.values import lacking, require
from hantei.inputs.settings import Settings

_AVERAGED = [
    f"{name}_{average}"
    for average in ("macro", "micro", "weighted")
    for name in ("precision", "recall", "f1")
]
_LISTED = {
    "classes": [
        "accuracy", "balanced_accuracy", *_AVERAGED, "mcc", "kappa", "roc_auc_ovr",
        "roc_auc_ovr_weighted", "roc_auc_ovo", "average_precision_macro", "brier", "log_loss",
    ],
    "multilabel": [
        "accuracy", "hamming_loss", *_AVERAGED, "f1_samples", "roc_auc_macro",
        "average_precision_macro", "brier", "log_loss",
    ],
}  # fmt: skip
_BY_CLASS = ("precision", "recall", "f1", "specificity", "npv", "roc_auc", "average_precision")
# No scale of grades is longer than this.
_MOST_ORDERED = 100


def listed_metrics(summary: Summary, settings: Settings) -> list[Metric]:
    mode = summary.scheme.mode
    names = _LISTED.get(mode) or [
        m.key for m in METRICS.values() if m.listed and m.reads != "table"
    ]
    if mode == "classes" and 2 < len(summary.support) <= _MOST_ORDERED:
        at = names.index("kappa") + 1
        names = [*names[:at], "kappa_linear", "kappa_quadratic", *names[at:]]
    metrics = [find_metric(name, mode) for name in names]
    if mode == "binary":
        metrics.sort(key=lambda metric: ("counts", "steps", "rows").index(metric.reads))
    asked = list(settings.metrics)
    if settings.calibration:
        asked += (
            ["calibration_slope", "calibration_intercept", "ece"] if mode == "binary" else ["ece"]
        )
    metrics = [metric for metric in metrics if not lacking(metric, summary)]
    metrics += [require(find_metric(name, mode), summary) for name in asked]
    return list({metric.key: metric for metric in metrics}.values())


def class_metrics(summary: Summary) -> list[Metric]:
    metrics = [METRICS[name] for name in _BY_CLASS if not lacking(METRICS[name], summary)]
    # A binary task has one ranking, which belongs to neither class alone.
    return [m for m in metrics if m.reads == "counts" or summary.scheme.mode != "binary"]
