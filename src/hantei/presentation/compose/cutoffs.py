"""The table of cut-offs."""

from collections.abc import Sequence

from hantei.analyses.cutoffs import CUTOFF_METRICS
from hantei.analyses.threshold import ThresholdAnalysis
from hantei.inputs.task import Task
from hantei.presentation.document import DisplayTable, NumberCell, Paragraph, Part, Section
from hantei.presentation.view import View
from hantei.presentation.wording import count, rule, title, with_interval

#: A terminal has room for two figures with their intervals.
_IN_A_ROW = {"text": 2, "paper": 4, "page": 4, "workbook": 6}


def cutoff_keys(task: Task) -> Sequence[str]:
    if task.terms == "inspection":
        return "fnr", "fpr", "precision", "npv"
    return CUTOFF_METRICS[:-1]


def cutoff_sections(result: ThresholdAnalysis, view: View) -> list[Section]:
    if not (cutoffs := result.cutoffs):
        return []
    translate, first = view.translator, cutoffs[0]
    metrics, step = list(map(first.metric, cutoff_keys(first.task))), _IN_A_ROW[view.medium]
    chosen = {point.threshold for point in result.points}
    tables: list[list[Part]] = []
    for start in range(0, len(metrics), step):
        shown, has_counts = metrics[start : start + step], start + step >= len(metrics)
        rows = []
        for model in cutoffs:
            threshold, counts = model.task.threshold, model.summary.positive_counts
            mark = " *" if threshold in chosen else ""
            rows.append(
                [
                    NumberCell(rule(model.task) + mark, "exact", value=threshold or 0),
                    *(with_interval(metric, model.estimate(metric), translate) for metric in shown),
                    *([count(counts.fn), count(counts.fp)] if has_counts else []),
                ]
            )
        header = [translate("point.threshold")]
        header += [title(metric, translate, first.settings.prevalence) for metric in shown]
        header += [translate("point.misses"), translate("point.alarms")] if has_counts else []
        flagged = [(at, 0) for at, model in enumerate(cutoffs) if model.task.threshold in chosen]
        tables.append([DisplayTable(header, rows, "<" + ">" * (len(header) - 1), flagged=flagged)])
    if any(model.task.threshold in chosen for model in cutoffs):
        for table in tables if view.medium == "paper" else tables[-1:]:
            table.append(Paragraph(translate("point.marked"), "aside"))
    return [
        Section("body", tables, translate("page.cutoffs"), needs_title=True, is_at_threshold=False)
    ]
