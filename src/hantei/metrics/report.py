"""scikit-learn's table of precision, recall and F1, in its layout."""

import math
from typing import Any

from hantei.metrics.conventions import check_flag, check_range, warn
from hantei.metrics.per_class import (
    Averager,
    check_zero_division,
    class_counts,
    precision_recall_f,
    support_of,
)
from hantei.metrics.targets import read_classes, read_pair

_COLUMNS = ("precision", "recall", "f1-score", "support")


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """Each class's figures and their averages, as text or as a dict."""
    check_range("digits", digits, 0, math.inf, whole=True)
    check_flag("output_dict", output_dict)
    check_zero_division(zero_division)
    pair = read_pair(y_true, y_pred, sample_weight)
    classes = _in_one_type(pair.labels if labels is None else read_classes(labels))
    names = list(map(str, classes) if target_names is None else target_names)
    if len(names) != len(classes):
        problem = f"target_names has {len(names)} names for {len(classes)} classes."
        if labels is None:
            raise ValueError(f"{problem} List the class of each name in labels.")
        warn(problem)

    averager = Averager(pair, class_counts(pair, labels), None, zero_division)
    support = support_of(averager, labels)
    rows = list(
        zip(
            names,
            *(column.tolist() for column in (*precision_recall_f(averager), support)),
            strict=False,
        )
    )
    averages = []
    for average in ("micro", "macro", "weighted", *["samples"] * pair.multilabel):
        counts = (
            class_counts(pair, labels, by_row=True) if average == "samples" else averager.counts
        )
        is_accuracy = (
            average == "micro" and not pair.multilabel and set(classes) >= set(pair.labels)
        )
        figures = precision_recall_f(averager._replace(counts=counts, average=average))
        averages.append(
            ("accuracy" if is_accuracy else f"{average} avg", *figures, support.sum().item())
        )
    return _as_dict(rows, averages) if output_dict else _as_text(rows, averages, digits, names)


def _in_one_type(labels: list[Any]) -> list[Any]:
    """Labels as an array of them would print: beside 1.0, the label 0 is 0.0."""
    kinds = set(map(type, labels))
    widest = next((widest for widest in (str, float, int) if widest in kinds), None)
    return labels if widest in (None, str) else list(map(widest, labels))


def _as_dict(rows: list[Any], averages: list[Any]) -> dict[str, Any]:
    names = [row[0] for row in (*rows, *averages)]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(
            f"Two rows of the report would be called {twice!r}. Rename the class with target_names."
        )
    report: dict[str, Any] = {
        name: dict(zip(_COLUMNS, map(float, figures), strict=True))
        for name, *figures in (*rows, *averages)
    }
    if averages[0][0] == "accuracy":
        report["accuracy"] = averages[0][1]
    return report


def _as_text(rows: list[Any], averages: list[Any], digits: int, names: list[str]) -> str:
    width = max(*map(len, names), len("weighted avg"), digits)

    def line(name: str, *cells: object) -> str:
        return f"{name:>{width}} " + "".join(f" {cell!s:>9}" for cell in cells) + "\n"

    def figures(name: str, *values: Any, blank: int = 0) -> str:
        return line(
            name, *[""] * blank, *(f"{value:.{digits}f}" for value in values[blank:3]), values[3]
        )

    summary = [figures(*row, blank=2 * (row[0] == "accuracy")) for row in averages]
    return "".join([line("", *_COLUMNS), "\n", *(figures(*row) for row in rows), "\n", *summary])
