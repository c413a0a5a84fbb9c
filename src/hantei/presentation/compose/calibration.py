"""The reliability curve and the net benefit as short tables."""

import numpy as np

from hantei.analyses.calibration import NetBenefit
from hantei.analyses.evaluation import ModelAnalysis
from hantei.inputs.arrays import Array
from hantei.language import Translator
from hantei.presentation.document import DisplayTable, NumberCell, Paragraph, Passage, Section
from hantei.presentation.wording import count, plain, share, span

_MOST_RANGES = 8
_USUAL_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.5)


def calibration_sections(model: ModelAnalysis, translate: Translator) -> list[Section]:
    if not model.settings.calibration:
        return []
    passages = [_reliability(model, translate)]
    if model.task.has_positive:
        passages.append(_net_benefit(model, translate))
    return [
        Section("appendix", passages, translate("page.calibration-table"), is_at_threshold=False)
    ]


def _reliability(model: ModelAnalysis, translate: Translator) -> Passage:
    curve = model.reliability()

    def row(steps: Array) -> list[str]:
        mass = curve.mass[steps]
        means = (
            np.average(values[steps], weights=mass) for values in (curve.predicted, curve.observed)
        )
        probabilities = span(curve.low[steps][0], curve.high[steps][-1], "plain", translate)
        return [probabilities, count(mass.sum()), *map(share, means)]

    # Neighbouring steps of the curve are pooled where their observed proportions are close.
    pool = np.ceil(curve.observed * _MOST_RANGES)
    rows = [row(pool == number) for number in np.unique(pool)]
    header = [translate(f"calibration.{key}") for key in ("range", "rows", "predicted", "observed")]
    heading = translate("calibration.title" if model.task.has_positive else "calibration.top-title")
    if model.settings.prevalence:
        heading += f" ({translate('report.as-sampled')})"
    return [Paragraph(heading, "heading"), DisplayTable(header, rows, "<>>>")]


def _net_benefit(model: ModelAnalysis, translate: Translator) -> Passage:
    curve = model.net_benefit(_USUAL_THRESHOLDS)
    rows = [
        [NumberCell(f"{at:.0%}", "rate", value=at), *map(plain, benefits)]
        for at, *benefits in zip(*curve, strict=True)
    ]
    header = [translate(f"calibration.{key}") for key in NetBenefit._fields]
    heading = translate("calibration.benefit")
    if prevalence := model.settings.prevalence:
        heading += f" ({translate('report.at-prevalence', prevalence=prevalence)})"
    return [Paragraph(heading, "heading"), DisplayTable(header, rows, ">>>>")]
