"""The report on a threshold for each label."""

from hantei.analyses.threshold import ThresholdAnalysis
from hantei.language import Translator
from hantei.presentation.document import DisplayTable
from hantei.presentation.wording import number, threshold_text, title


def label_table(result: ThresholdAnalysis, translate: Translator) -> DisplayTable:
    first = result.by_label[0]
    metrics = [first.analysis.metric(key) for key in ("recall", "precision")]
    objective = [first.objective] if first.objective else []
    metrics = list(dict.fromkeys([*metrics, *objective]))
    rows = []
    for point in result.by_label:
        figures = [number(metric, point.analysis.value(metric), translate) for metric in metrics]
        held_out = point.cross_validated
        figures += ["" if held_out is None else number(m, held_out, translate) for m in objective]
        rows.append([str(point.analysis.task.positive), threshold_text(point.threshold), *figures])
    header = [translate("report.class"), translate("point.threshold")]
    header += [title(metric, translate) for metric in metrics]
    header += [translate("point.held-out")] * len(objective)
    return DisplayTable(header, rows, "<" + ">" * (len(header) - 1))
