"""The outcome of a requirement in words, with every number in its metric's own unit."""

import itertools
import math
from collections.abc import Iterator, Sequence

from hantei.analyses.gate import Check
from hantei.analyses.subjects import EQUALISED_ODDS
from hantei.formulas.label_metric import LabelMetric
from hantei.language import Translator
from hantei.presentation.wording import title

_MOST_FAILED = 5
_SIGN_NAMES = {">=": "at-least", ">": "above", "<=": "at-most", "<": "below"}


def check_sentences(checks: Sequence[Check], translate: Translator) -> Iterator[str]:
    """Of a condition on every slice, the few that fail or else the closest."""
    for _, group in itertools.groupby(checks, lambda check: (check.condition, check.model)):
        own = list(group)
        sign = 1 if own[0]._grounds.condition.is_floor else -1
        own.sort(key=lambda check: sign * check.value if check.value == check.value else math.inf)
        failed = [check for check in own if not check.passed]
        yield from (check_sentence(check, translate) for check in failed[:_MOST_FAILED] or own[:1])
        if len(own) > 1:
            passed = len(own) - len(failed)
            yield translate(
                "check.of-slices", condition=own[0].condition, passed=passed, slices=len(own)
            )


def check_sentence(check: Check, translate: Translator) -> str:
    grounds = check._grounds
    condition = grounds.condition
    metric, estimate, model, objection, is_weighted, where = grounds.subject
    subject = check.condition
    if where is not None and "*" in subject:
        subject = translate("check.in-slice", name=subject, slice=where)
    if model:
        subject = translate("check.of-model", condition=subject, model=model)
    if objection:
        return translate("check.barred", subject=subject, why=objection)
    if grounds.is_proof and math.isnan(check.bound) and not math.isnan(check.value):
        return translate("check.barred", subject=subject, why=translate("check.unprovable"))
    if math.isnan(check.value):
        why = translate(estimate._reason or "reason.no-interval")
        return translate("check.undefined", subject=subject, why=why)

    is_rate = metric.is_rate and not condition.is_of_p_value

    def in_unit(value: float) -> str:
        digits = _digits(value, condition.bound)
        if not is_rate:
            return f"{value:.{digits}g}"
        if condition.diff or condition.gap:
            return translate(
                "check.points", change=f"{100 * value:{'+' * condition.diff}.{digits}g}"
            )
        return f"{100 * value:.{digits}g}%"

    name = title(metric, translate)
    if condition.gap:
        name = translate("check.odds") if condition.metric in EQUALISED_ODDS else name
        name = translate("check.gap", name=name, groups=where)
    elif where is not None:
        name = translate("check.in-slice", name=name, slice=where)
    elif condition.label is not None:
        name = translate("explain.of-class", name=name, label=condition.label)
    figure = translate("check.change", name=name) if condition.diff else name
    fields = {
        "subject": subject,
        "whose": translate("check.whose", model=model) if model else "",
        "figure": translate(f"check.{condition.end}", name=figure),
        "value": in_unit(check.value),
        "demand": translate(f"check.{_SIGN_NAMES[condition.sign]}", limit=in_unit(condition.bound)),
        "level": grounds.confidence,
        "proof": translate(
            "check.at-least" if condition.is_floor else "check.at-most", limit=in_unit(check.bound)
        ),
    }
    if not grounds.is_proof:
        keys = ["met" if check.passed else "not-met"]
        if check.passed and not check.proven and not math.isnan(check.bound):
            keys.append("chosen-on-these" if estimate.optimistic else "point-value-alone")
    else:
        keys = ["proven" if check.passed else "not-proven"]
        guards_worsening = condition.is_floor == (metric.direction > 0)
        if condition.diff and guards_worsening and condition.bound * metric.direction < 0:
            keys.append("non-inferior" if check.passed else "not-non-inferior")
            margin = in_unit(abs(condition.bound)).lstrip("+")
            fields |= {"model": model, "name": name, "margin": margin}
        is_plannable = isinstance(metric, LabelMetric) and metric.denominator and not metric.average
        has_room = condition.holds(check.value) and check.value != condition.bound
        if (
            is_plannable
            and guards_worsening
            and has_room
            and not (check.passed or condition.diff or condition.gap)
        ):
            keys.append("plan-weighted" if is_weighted else "plan")
    return translate("list.sentences").join(translate(f"check.{key}", **fields) for key in keys)


def _digits(value: float, limit: float) -> int:
    """Enough that a value is not rounded onto or across its limit, or onto 100%."""
    for digits in range(3, 15):
        rounded = float(f"{value:.{digits}g}")
        keeps_side = (rounded > limit, rounded < limit) == (value > limit, value < limit)
        if keeps_side and (rounded == 1) == (value == 1):
            break
    return digits
