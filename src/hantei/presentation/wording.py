"""A metric and its figures in words."""

import math

from hantei.formulas.label_metric import LabelMetric
from hantei.formulas.metric import Metric
from hantei.inputs.task import Task
from hantei.language import Translator, amount, figure, percent, side_by_side
from hantei.presentation.document import NumberCell, Unit
from hantei.uncertainty.estimate import Estimate


def title(metric: Metric, translate: Translator, prevalence: float | None = None) -> str:
    """The metric's name, with its parameter, its average and any prevalence that it is at."""
    name = translate(f"metric.{metric.name}.name", parameter=metric.parameter)
    name = translate(f"average.{metric.suffix}", name=name) if metric.suffix else name
    if metric.adjusted_prevalence(prevalence):
        name += f" ({translate('report.at-prevalence', prevalence=prevalence)})"
    return name


def _unit(metric: Metric) -> Unit:
    return "rate" if metric.is_rate else "plain"


def number(metric: Metric, value: float, translate: Translator) -> str:
    if math.isnan(value):
        return translate("report.undefined")
    return NumberCell(
        percent(value) if metric.is_rate else figure(value), _unit(metric), value=value
    )


def count(mass: float) -> str:
    return NumberCell(amount(mass), "count", value=mass)


def share(value: float) -> str:
    return NumberCell(percent(value), "rate", value=value)


def plain(value: float) -> str:
    return NumberCell(figure(value), "plain", value=value)


def part_of(fraction: tuple[float, float] | None) -> str:
    """Such as "60/70"."""
    if fraction is None:
        return ""
    return NumberCell("/".join(map(amount, fraction)), "count", part=fraction[0], of=fraction[1])


def span(low: float, high: float, unit: Unit, translate: Translator) -> str:
    """Such as "75.3% to 92.9%"."""
    first, last = side_by_side([low, high], as_percent=unit == "rate")
    return NumberCell(translate("report.range", low=first, high=last), unit, low=low, high=high)


def interval(metric: Metric, estimate: Estimate, translate: Translator) -> str:
    if estimate.method is None:
        return ""
    return span(estimate.low, estimate.high, _unit(metric), translate)


def with_interval(
    metric: Metric, estimate: Estimate, translate: Translator, level: float | None = None
) -> str:
    """Such as "85.7% (75.3-92.9)". With a `level`, it says what kind of interval that is."""
    if estimate.method is None:
        return number(metric, estimate.value, translate)
    parts = {"value": estimate.value, "low": estimate.low, "high": estimate.high}
    value, *ends = side_by_side(list(parts.values()), as_percent=metric.is_rate)
    low, high = (end.removesuffix("%") for end in ends)
    is_short = level is None and estimate.low >= 0
    limits = translate("report.short-range" if is_short else "report.range", low=low, high=high)
    limits = translate("plot.limits", level=level, range=limits) if level else limits
    return NumberCell(f"{value} ({limits})", _unit(metric), **parts)


def fraction(metric: Metric, estimate: Estimate, task: Task, translate: Translator) -> str:
    """What a rate is a share of, or why there is no figure."""
    if estimate._reason is not None:
        return translate(estimate._reason)
    if estimate.prevalence is not None:
        return translate("report.at-prevalence", prevalence=estimate.prevalence)
    if estimate.fraction is None:
        return ""
    part, of = estimate.fraction
    key = f"metric.{metric.name}.of"
    is_of_positive = task.has_positive and metric.average is None
    is_of_all_rows = isinstance(metric, LabelMetric) and metric.whole_matrix
    if key in translate.entries and (is_of_positive or is_of_all_rows):
        return translate(key, part=part, of=of, negative=task.labels[0], positive=task.positive)
    return translate("report.fraction", part=part, of=of)


def censored(score: float) -> str | None:
    """Such as "<5", for the number just beyond a limit of detection that stands for such scores."""
    for sign, toward in ((">", -math.inf), ("<", math.inf)):
        limit = math.nextafter(score, toward)
        if len(repr(limit)) + 6 < len(repr(score)) and math.isfinite(limit):
            return sign + repr(limit).removesuffix(".0")
    return None


def threshold_text(threshold: float | None) -> str:
    """In full, so that it gives the same counts when typed back."""
    if threshold is None or math.isnan(threshold):
        return "-"
    text = repr(threshold).removesuffix(".0")
    return (isinstance(threshold, float) and censored(threshold)) or NumberCell(
        text, "exact", value=threshold
    )


def rule(task: Task, threshold: str | None = None) -> str:
    """Such as "≥ 0.5". `threshold` stands in for the task's own."""
    sign, strict = ("≤", "<") if task.lower_is_positive else ("≥", ">")
    text = threshold or threshold_text(task.threshold)
    return f"{strict} {text[1:]}" if text.startswith(strict) else f"{sign} {text}"
