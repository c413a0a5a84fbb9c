"""A plan for a sample, in a few sentences."""

from hantei.analyses.planning import SamplePlan
from hantei.formulas.metric import IntervalMethod
from hantei.language import Translator
from hantei.presentation.document import Document, Paragraph, Section
from hantei.presentation.wording import title


def plan_document(plan: SamplePlan, translate: Translator) -> Document:
    def in_unit(value: float) -> str:
        return f"{100 * value:.6g}%" if plan.metric.is_rate else f"{value:.6g}"

    prevalence = plan.settings.prevalence
    fields = {
        "sample": translate(f"plan.{plan.unit}", rows=plan.needed),
        "name": title(plan.metric, translate),
        "level": plan.settings.confidence,
        "expect": None if plan.expect is None else in_unit(plan.expect),
        "allowed": plan.allowed,
        "power": plan.power,
        "prevalence": prevalence,
        "total": plan.total,
    }
    if plan.condition is not None:
        side = "check.at-least" if plan.condition.is_floor else "check.at-most"
        fields["demand"] = translate(side, limit=in_unit(plan.condition.bound))
        keys = ["proof", "errors" if plan.allowed else "no-error"]
        keys.append("power" if plan.power is not None else "no-power")
    else:
        width = plan.width or 0
        fields["width"] = f"{100 * width:.6g}" if plan.metric.is_rate else f"{width:.6g}"
        keys = ["width-of-rate" if plan.metric.is_rate else "width"]
    if plan.metric.interval is IntervalMethod.DELONG:
        positives = plan.needed * (prevalence or 0.5)
        fields |= {"positives": round(positives), "negatives": plan.needed - round(positives)}
        keys.append("classes" if prevalence else "even-classes")
    elif plan.unit != "rows" and plan.total is not None:
        keys.append("total")
    elif prevalence and plan.total is None:
        keys.append("no-total")
    first, *rest = (translate(f"plan.{key}", **fields) for key in keys)
    answer = [Paragraph(first, "verdict"), *map(Paragraph, rest)]
    assumptions = [Paragraph(translate("plan.assumes"), "aside")]
    return Document(
        translate("page.plan"), [Section("opening", [[*answer], [*assumptions]])], translate
    )
