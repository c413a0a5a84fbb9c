"""Analyses as the dictionaries of the JSON format. Keys never change with the language."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from hantei.analyses.calibration import NetBenefit, Reliability
from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.cross_validation import FOLDS
from hantei.analyses.cutoffs import CUTOFF_METRICS
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.findings import Finding
from hantei.analyses.gate import Check
from hantei.analyses.operating_points import OperatingPoint
from hantei.analyses.planning import SamplePlan
from hantei.analyses.slices import Slice
from hantei.analyses.spread import Spread
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.counts.cells import Cells
from hantei.formulas.calibration import ECE_BINS
from hantei.inputs.labels import Label
from hantei.inputs.source import Source
from hantei.inputs.task import Task
from hantei.language import Translator
from hantei.presentation.view import Analysis
from hantei.uncertainty.estimate import Difference, Estimate

JsonObject: TypeAlias = dict[str, object]

SCHEMA = 1
#: The most classes whose matrix is written out in full.
MOST_WRITTEN = 1000
_MOST_ANSWERS = 100


def analysis_data(analysis: Analysis, checks: Sequence[Check], translate: Translator) -> JsonObject:
    if isinstance(analysis, ModelAnalysis):
        data = _evaluation(analysis, translate)
    elif isinstance(analysis, ComparisonAnalysis):
        data = _comparison(analysis, translate)
    else:
        data = _thresholds(analysis, translate)
    if checks:
        data["requirements"] = list(map(_check, checks))
    return data


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _label(label: Label) -> str | int | None:
    return label if label is None or isinstance(label, int) else str(label)


def _estimate(estimate: Estimate, translate: Translator) -> JsonObject:
    data: JsonObject = {
        "value": _finite(estimate.value),
        "low": _finite(estimate.low),
        "high": _finite(estimate.high),
        "method": estimate.method,
    }
    if estimate.fraction is not None:
        data["fraction"] = list(estimate.fraction)
    if estimate.prevalence is not None:
        data["prevalence"] = estimate.prevalence
    if estimate.optimistic:
        data["optimistic"] = True
    if estimate._reason is not None:
        data["reason"] = translate(estimate._reason)
    elif estimate.high == math.inf:
        data["reason"] = translate("reason.unbounded")
    if isinstance(estimate, Difference):
        data["p_value"] = _finite(estimate.p_value)
        data["p_holm"] = _finite(estimate.p_holm)
    return data


def _estimates(estimates: Mapping[str, Estimate], translate: Translator) -> JsonObject:
    return {key: _estimate(estimate, translate) for key, estimate in estimates.items()}


def _findings(findings: Iterable[Finding], translate: Translator) -> list[JsonObject]:
    return [{"code": finding.code, "message": translate(finding._message)} for finding in findings]


def _matrix(matrix: Cells | None) -> JsonObject:
    if matrix is None or matrix.size <= MOST_WRITTEN:
        return {"confusion": matrix and matrix.dense().tolist()}
    cells = zip(matrix.truth.tolist(), matrix.pred.tolist(), matrix.mass.tolist(), strict=True)
    return {"confusion": None, "confusion_cells": list(map(list, cells))}


def _cases(source: Source) -> JsonObject:
    data: JsonObject = {}
    if join := source.join:
        lists = {
            name: getattr(join, name) for name in ("without_truth", "without_answer", "repeated")
        }
        data["join"] = {name: {"rows": own.number, "ids": own.first} for name, own in lists.items()}
    if source.units:
        data["units"] = source.units._asdict()
    if source.checked:
        data["sampled"] = [
            {"prediction": _label(own.prediction), "rows": own.rows, "checked": own.checked}
            for own in source.checked
        ]
    return data


def _task(model: ModelAnalysis) -> JsonObject:
    left_out = [
        {"file": part.file, "sheet": part.sheet, "reason": part.reason, "lines": part.lines}
        for part in model.source.left_out
    ]
    return {
        "schema": SCHEMA,
        "task": model.task.name,
        "rows": int(model.summary.size),
        "rows_dropped": model.source.dropped,
        "rows_ignored": model.source.ignored,
        "left_out": left_out,
        **_cases(model.source),
        "labels": list(map(_label, model.task.labels)),
        "positive": _label(model.task.positive),
        "lower_is_positive": model.task.lower_is_positive,
        "logits": model.task.has_logits,
        "prevalence": model.settings.prevalence,
        "confidence": model.settings.confidence,
    }


def _thresholds_of(task: Task) -> JsonObject:
    data: JsonObject = {
        "threshold": _finite(task.threshold),
        "review_from": _finite(task.review_from),
    }
    if task.thresholds:
        data["thresholds"] = dict(
            zip(map(str, task.labels), map(_finite, task.thresholds), strict=True)
        )
    return data


def _spread(spread: Spread) -> JsonObject:
    values = {name: _finite(value) for name, value in spread.values.items()}
    return {"mean": _finite(spread.mean), "sd": _finite(spread.sd), "values": values}


def _evaluation(model: ModelAnalysis, translate: Translator) -> JsonObject:
    data = {
        **_task(model),
        **_thresholds_of(model.task),
        **_matrix(model.summary.matrix),
        "metrics": _estimates(model.estimates(model.listed), translate),
        "classes": {
            str(label): _estimates(figures, translate) for label, figures in model.classes.items()
        },
        "findings": _findings(model.findings, translate),
        "slices": [_slice(item, translate) for item in model.slices],
        "drifts": [
            drift._replace(label=_label(drift.label))._asdict()
            for drift in model.slice_tests.drifts
        ],
    }
    if model.task.has_undecided:
        answers = model.source.undecided[:_MOST_ANSWERS]
        data["undecided"] = [{"answer": _label(answer), "rows": rows} for answer, rows in answers]
    if model.resampling:
        data[f"{model.resampling.kind}s"] = {m.key: _spread(model.spread(m)) for m in model.listed}
    if model.found:
        data["search"] = {"searched": model.found.searched, "skipped": model.found.skipped}
    if model.settings.calibration:
        data["calibration"] = _calibration(model)
    return data


def _slice(item: Slice, translate: Translator) -> JsonObject:
    return {
        "column": item.column,
        "value": item.value,
        "rows": item.rows,
        "flagged": item.flagged,
        "worse": [
            deficit._replace(label=_label(deficit.label))._asdict() for deficit in item.worse
        ],
        "metrics": _estimates(item.metrics, translate),
    }


def _points(curve: Reliability | NetBenefit) -> list[JsonObject]:
    rows = zip(*(map(_finite, column.tolist()) for column in curve), strict=True)
    return [dict(zip(curve._fields, row, strict=True)) for row in rows]


def _calibration(model: ModelAnalysis) -> JsonObject:
    data: JsonObject = {"ece_bins": ECE_BINS, "reliability": _points(model.reliability())}
    if model.task.has_positive:
        data["net_benefit"] = _points(model.net_benefit())
    return data


def _comparison(comparison: ComparisonAnalysis, translate: Translator) -> JsonObject:
    keys = [metric.key for metric in comparison.listed]
    return {
        "schema": SCHEMA,
        "baseline": comparison.baseline,
        "metric": comparison.primary.key,
        "verdicts": {name: verdict._asdict() for name, verdict in comparison.verdicts.items()},
        "paired": comparison.is_paired,
        "ranking": comparison.ranking,
        "shared_rows": {
            name: int(pair.old.size) * pair.is_paired for name, pair in comparison.pairs.items()
        },
        "regressions": {
            name: [own._replace(label=_label(own.label))._asdict() for own in found]
            for name, found in comparison.regressions.items()
        },
        "models": {
            name: _evaluation(model, translate) for name, model in comparison.models.items()
        },
        "differences": {
            name: _estimates(dict(zip(keys, differences, strict=True)), translate)
            for name, differences in comparison.differences(comparison.listed).items()
        },
    }


def _thresholds(result: ThresholdAnalysis, translate: Translator) -> JsonObject:
    return {
        **_task(result.overall),
        "in_sample": result.goal.in_sample,
        "findings": _findings(result.findings, translate),
        "choices": [_choice(point, translate) for point in result.points],
        "by_label": {str(p.analysis.task.positive): _choice(p, translate) for p in result.by_label},
        "table": [_cutoff(model, translate) for model in result.cutoffs],
    }


def _cutoff(model: ModelAnalysis, translate: Translator) -> JsonObject:
    metrics = model.estimates(list(map(model.metric, CUTOFF_METRICS)))
    return {
        "threshold": _finite(model.task.threshold),
        **_matrix(model.summary.matrix),
        "metrics": _estimates(metrics, translate),
    }


def _choice(point: OperatingPoint, translate: Translator) -> JsonObject:
    guarantees = [guarantee._asdict() for guarantee in point.guarantees]
    cross_validated = None
    if point.objective:
        cross_validated = {
            "metric": point.objective.key,
            "value": point.cross_validated,
            "folds": FOLDS,
        }
    return {
        "name": point.name,
        **_thresholds_of(point.analysis.task),
        **_matrix(point.analysis.summary.matrix),
        "metrics": _estimates(point.estimates, translate),
        "slices": [_slice(item, translate) for item in point.analysis.slices],
        "cross_validated": cross_validated,
        "guarantee": dict(guarantees[0]) if guarantees else None,
        "guarantees": guarantees,
        "costs": point.money
        and {"missed": point.money.missed, "false_alarms": point.money.false_alarms},
        "reason": point.withheld and translate(point.withheld),
    }


def _check(check: Check) -> JsonObject:
    return {
        "condition": check.condition,
        "model": check.model,
        "slice": check.slice,
        "passed": check.passed,
        "value": _finite(check.value),
        "bound": _finite(check.bound),
        "proven": check.proven,
    }


def plan_data(plan: SamplePlan) -> JsonObject:
    return {
        "schema": SCHEMA,
        "metric": plan.metric.key,
        "condition": plan.condition and plan.condition.text,
        "expect": plan.expect,
        "width": plan.width,
        "confidence": plan.settings.confidence,
        "prevalence": plan.settings.prevalence,
        "needed": plan.needed,
        "unit": plan.unit,
        "allowed": plan.allowed,
        "power": plan.power,
        "total": plan.total,
    }
