"""Results as the dictionaries of the JSON format. Keys never change with the language."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from hantei.analyses.evaluation import Evaluation
from hantei.analyses.findings import Finding
from hantei.counts.confusion import Confusion
from hantei.language import Voice
from hantei.uncertainty.estimate import Estimate

SCHEMA = 1
#: The most classes whose matrix is written out in full.
MOST_WRITTEN = 1000


def finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def plain(label: Any) -> Any:
    return label if label is None or isinstance(label, str | int) else str(label)


def estimate_data(estimate: Estimate, say: Voice) -> dict[str, Any]:
    data: dict[str, Any] = {
        "value": finite(estimate.value),
        "low": finite(estimate.low),
        "high": finite(estimate.high),
        "method": estimate.method,
    }
    if estimate.fraction is not None:
        data["fraction"] = list(estimate.fraction)
    if estimate.prevalence is not None:
        data["prevalence"] = estimate.prevalence
    if estimate.why is not None:
        data["reason"] = say.say(estimate.why)
    elif estimate.high == math.inf:
        data["reason"] = say("reason.unbounded")
    return data


def metrics_data(estimates: Mapping[str, Estimate], say: Voice) -> dict[str, Any]:
    return {key: estimate_data(estimate, say) for key, estimate in estimates.items()}


def findings_data(findings: Iterable[Finding], say: Voice) -> list[dict[str, str]]:
    return [{"code": finding.code, "message": say.say(finding.phrase)} for finding in findings]


def confusion_data(confusion: Confusion | None) -> dict[str, Any]:
    if confusion is None or len(confusion.labels) <= MOST_WRITTEN:
        return {"confusion": confusion and confusion.counts.tolist()}
    cells = zip(*(column.tolist() for column in confusion.cells[1:4]), strict=True)
    return {"confusion": None, "confusion_cells": list(map(list, cells))}


def task_data(ev: Evaluation) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "task": ev.task,
        "rows": ev.rows,
        "rows_dropped": ev.source.dropped,
        "labels": list(map(plain, ev.labels)),
        "positive": plain(ev.positive),
        "lower_is_positive": ev.scheme.lower_is_positive,
        "prevalence": ev.settings.prevalence,
        "confidence": ev.settings.confidence,
    }


def evaluation_data(ev: Evaluation, say: Voice) -> dict[str, Any]:
    return {
        **task_data(ev),
        "threshold": finite(ev.threshold),
        **confusion_data(ev.confusion),
        "metrics": metrics_data(ev.metrics, say),
        "classes": {str(label): metrics_data(own, say) for label, own in ev.classes.items()},
        "findings": findings_data(ev.findings, say),
    }
