"""The figures over folds or runs."""

import math
from collections.abc import Mapping, Sequence

from hantei.analyses.evaluation import ModelAnalysis
from hantei.formulas.metric import Metric
from hantei.language import Translator
from hantei.presentation.document import DisplayTable, Paragraph, Section
from hantei.presentation.wording import number, span, title


def resample_sections(
    models: Mapping[str, ModelAnalysis], metrics: Sequence[Metric], translate: Translator
) -> list[Section]:
    """A row for each metric of one model, or for each model's."""
    if (resampling := next(iter(models.values())).resampling) is None:
        return []
    rows = []
    for metric in metrics:
        for name, model in models.items():
            spread = model.spread(metric)
            defined = [value for value in spread.values.values() if value == value] or [spread.mean]
            pooled, mean, sd = (
                number(metric, value, translate)
                for value in (model.value(metric), spread.mean, spread.sd)
            )
            extremes = span(
                min(defined), max(defined), "rate" if metric.is_rate else "plain", translate
            )
            heading = title(metric, translate)
            heading = (
                translate("compare.of-model", model=name, sentence=heading) if name else heading
            )
            rows.append([heading, pooled, mean, sd, extremes if math.isfinite(spread.mean) else ""])
    header = ["", *(translate(f"resamples.{key}") for key in ("pooled", "mean", "sd", "range"))]
    share = resampling.test_to_training / (1 + resampling.test_to_training)
    notes = [translate(f"resamples.{resampling.kind}-note", share=share)]
    if not any(model.summary.design.is_clustered for model in models.values()):
        notes.append(translate("resamples.if-repeated"))
    note = Paragraph(translate("list.sentences").join(notes), "aside")
    heading = translate(f"resamples.{resampling.kind}", size=len(resampling.names))
    return [
        Section("body", [[DisplayTable(header, rows, "<>>>>"), note]], heading, needs_title=True)
    ]
