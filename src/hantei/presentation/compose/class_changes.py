"""How each class fares under the models of a comparison."""

import math

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.formulas.lookup import find_metric
from hantei.inputs.labels import Label
from hantei.presentation.compose.tables import MOST_CLASSES_SHOWN
from hantei.presentation.document import DisplayTable, Paragraph, Part, Section
from hantei.presentation.view import View
from hantei.presentation.wording import count, with_interval


def class_change_sections(comparison: ComparisonAnalysis, view: View) -> list[Section]:
    translate, first, models = view.translator, comparison.first, comparison.models
    if first.task.has_positive or not comparison.has("accuracy"):
        return []
    recalls = {
        label: {name: model.classes[label]["recall"] for name, model in models.items()}
        for label in first.task.labels
        if all(label in model.classes for model in models.values())
    }
    worse = {
        (own.label, name)
        for name, found in comparison.regressions.items()
        for own in found
        if own.column is None
    }

    def largest_fall_first(label: Label) -> tuple[bool, float]:
        before, *after = (float(recall) for recall in recalls[label].values())
        change = min(after) - before
        is_unflagged = all((label, name) not in worse for name in models)
        return is_unflagged, math.inf if math.isnan(change) else change

    labels = sorted(recalls, key=largest_fall_first)
    shown = labels if view.lists_every_row else labels[:MOST_CLASSES_SHOWN]
    rows, flagged = [], []
    for at, label in enumerate(shown):
        fallen = [name for name in models if (label, name) in worse]
        flagged += [(at, 2 + list(models).index(name)) for name in fallen]
        rows.append(
            [
                translate.label(label),
                count(first.summary.support[first.task.labels.index(label)]),
                *(
                    with_interval(find_metric("recall"), own, translate)
                    for own in recalls[label].values()
                ),
                translate("compare.fell", models=fallen) if fallen else "",
            ]
        )
    header = [translate("report.class"), translate("calibration.rows"), *models, ""]
    parts: list[Part] = [
        DisplayTable(header, rows, "<>" + ">" * len(models) + "<", flagged=flagged)
    ]
    if len(shown) < len(labels):
        note = translate("report.weakest-changes", shown=len(shown), classes=len(labels))
        parts.append(Paragraph(note, "aside"))
    return [Section("body", [parts], translate("page.class-changes"), needs_title=True)]
