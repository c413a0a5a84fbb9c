"""Analyses as tables in long form, and as one flat dictionary."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.cutoffs import CUTOFF_METRICS
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.counts.cells import Counts
from hantei.errors import InputError
from hantei.formulas.lookup import find_label_metric
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.settings import check_choice
from hantei.presentation.view import Analysis
from hantei.uncertainty.estimate import Difference, Estimate

Record: TypeAlias = dict[str, object]

_TABLES = ("metrics", "classes", "slices", "curves", "differences")
_CURVE_METRICS = ("recall", "fpr", "precision", "f1")


def long_table(analysis: Analysis, table: str) -> Mapping[str, ArrayLike]:
    """The columns of one of a result's tables."""
    check_choice("table", table, _TABLES)
    if table == "curves":
        return _curves(analysis.overall if isinstance(analysis, ThresholdAnalysis) else analysis)
    records = [
        {
            **about,
            "metric": key,
            **_figures(estimate),
            "method": estimate.method,
            "reason": estimate.reason,
        }
        for about, estimates in _estimates(analysis, table)
        for key, estimate in estimates.items()
    ]
    if not records:
        raise InputError("no-such-table", table=table)
    return {key: [record[key] for record in records] for key in records[0]}


def as_flat(analysis: Analysis, prefix: str, *, classes: bool, slices: bool) -> dict[str, float]:
    tables = {"metrics": "", "differences": "diff."}
    tables |= {"classes": "class."} if classes else {}
    tables |= {"slices": "slice."} if slices else {}
    groups = [(table, *group) for table in tables for group in _estimates(analysis, table)]
    names = {
        part: _flat_names({about[part] for _, about, _ in groups if part in about})
        for part in ("model", "choice", "label", "column", "slice")
    }
    flat: dict[str, float] = {}
    for table, about, estimates in groups:
        start = prefix + tables[table]
        start += "".join(f"{names[part][about[part]]}." for part in names if part in about)
        if table == "metrics" and isinstance(threshold := about.get("threshold"), float):
            flat[f"{start}threshold"] = threshold
        for key, estimate in estimates.items():
            for name, value in _figures(estimate).items():
                flat[start + (key if name == "value" else f"{key}.{name}")] = float(value)
    return flat


def _flat_names(given: set[object]) -> dict[object, str]:
    """In the characters that trackers such as MLflow take, and numbered where those collide."""
    names: dict[object, str] = {}
    taken: set[str] = set()
    for number, part in enumerate(sorted(given, key=str), 1):
        name = "blank" if part is None else re.sub(r"[^\w.\- /]", "_", str(part))
        while name in taken or (name != part and name in given):
            name += f"_{number}"
        names[part] = name
        taken.add(name)
    return names


def _figures(estimate: Estimate) -> dict[str, float]:
    figures = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    if isinstance(estimate, Difference):
        figures |= {"p_value": estimate.p_value, "p_holm": estimate.p_holm}
    return figures


def _models(analysis: Analysis) -> list[tuple[Record, ModelAnalysis]]:
    """Each model or operating point, with the columns that tell it from the others."""
    if isinstance(analysis, ComparisonAnalysis):
        return [({"model": name}, model) for name, model in analysis.models.items()]
    if isinstance(analysis, ThresholdAnalysis):
        return [
            ({"choice": p.name, "threshold": float(p.threshold)}, p.analysis)
            for p in analysis.points
        ]
    return [({}, analysis)]


def _estimates(analysis: Analysis, table: str) -> Iterator[tuple[Record, Mapping[str, Estimate]]]:
    if table == "differences":
        if isinstance(analysis, ComparisonAnalysis):
            keys = [metric.key for metric in analysis.listed]
            for name, differences in analysis.differences(analysis.listed).items():
                yield {"model": name}, dict(zip(keys, differences, strict=True))
        return
    if table == "metrics" and isinstance(analysis, ThresholdAnalysis):
        for (about, _), point in zip(_models(analysis), analysis.points, strict=True):
            yield about, point.estimates
        return
    for about, model in _models(analysis):
        if table == "metrics":
            yield about, model.estimates(model.listed)
        elif table == "classes":
            for label, estimates in model.classes.items():
                yield about | {"label": str(label)}, estimates
        else:
            for part in model.slices:
                where = {"column": part.column, "slice": part.value}
                yield about | where | {"rows": part.rows, "flagged": part.flagged}, part.metrics


def _curves(analysis: Analysis) -> dict[str, Array]:
    """The counts and rates at every distinct score."""
    parts = []
    for about, model in _models(analysis):
        if not model.summary.rankings:
            raise InputError("needs-scores", metric="roc_auc")
        for position, ranking in zip(model.task.focus_classes, model.summary.rankings, strict=True):
            thresholds, counts = ranking.curve()
            names = about | {"label": model.task.labels[position]}
            part = {key: np.full(len(thresholds), str(name)) for key, name in names.items()}
            part["threshold"] = thresholds
            part.update(zip(("tp", "fp", "fn", "tn"), counts.four, strict=True))
            part.update({key: find_label_metric(key)(counts).value for key in _CURVE_METRICS})
            parts.append(part)
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def cutoff_table(cutoffs: Sequence[ModelAnalysis]) -> pa.Table:
    rows = []
    for model in cutoffs:
        cells = model.summary.positive_counts.four
        kind = float if model.summary.design.is_weighted else int
        row = {
            "threshold": model.task.threshold,
            **dict(zip(Counts._fields, map(kind, cells), strict=False)),
        }
        for key, estimate in model.estimates(list(map(model.metric, CUTOFF_METRICS))).items():
            row |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
        rows.append(row)
    return pa.Table.from_pylist(rows)
