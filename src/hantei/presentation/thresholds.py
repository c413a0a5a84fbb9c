"""What the report on thresholds says."""

import math
from collections.abc import Iterator, Mapping

from hantei.analyses.evaluation import Evaluation
from hantei.analyses.ladder import FOLDS
from hantei.analyses.result import View
from hantei.analyses.threshold import Choice, Thresholds
from hantei.formulas.table import METRICS
from hantei.language import Voice, amount
from hantei.presentation.document import Bullets, Grid, Paragraph, Section
from hantei.presentation.explanation import explanation
from hantei.presentation.matrix import matrix_section
from hantei.presentation.report import finding_list, metric_table, reading, shown_metrics, verdict
from hantei.presentation.wording import number, rule, threshold_text, title
from hantei.uncertainty.promises import rows_needed


def stance_table(stances: Mapping[str, Evaluation], say: Voice) -> Grid:
    metrics = [METRICS["recall"], METRICS["precision"]]
    rows = []
    for name, ev in stances.items():
        assert ev.confusion is not None
        counts = amount(ev.confusion.fn), amount(ev.confusion.fp)
        rows.append(
            [
                say(f"stance.{name}"),
                threshold_text(ev.threshold),
                *counts,
                *(number(m, ev.value(m), say) for m in metrics),
            ]
        )
    header = [
        "",
        *(say(f"stance.{key}") for key in ("threshold", "misses", "alarms")),
        *(title(m, say) for m in metrics),
    ]
    return Grid(header, rows, "<>>>>>")


def _stance_promise(choice: Choice, say: Voice) -> str:
    ev, promise = choice.evaluation, choice.guarantee
    side, other = (1, "fpr") if choice.name == "no-miss" else (0, "fnr")
    seen = say(
        f"stance.{choice.name}-seen",
        rows=ev.summary.support[side],
        label=ev.labels[side],
        other=ev.value(METRICS[other]),
        rest=ev.labels[1 - side],
    )
    if promise is None:
        return seen
    goal = 0.1 ** (math.floor(-math.log10(1 - promise.bound)) + 1)
    bound = say(
        f"stance.{choice.name}-promise",
        bound=1 - promise.bound,
        level=promise.confidence,
        goal=goal,
        needed=rows_needed(1 - goal, promise.confidence),
        label=ev.labels[side],
    )
    return seen + say("list.sentences") + bound


def _held_out(choice: Choice, say: Voice) -> str:
    metric = choice.objective
    assert metric is not None
    value = number(metric, choice.evaluation.value(metric), say)
    if choice.cross_validated is None:
        return say("stance.unvalidated", metric=title(metric, say), value=value)
    return say(
        "stance.validated",
        metric=title(metric, say),
        value=value,
        held_out=number(metric, choice.cross_validated, say),
        folds=FOLDS,
    )


def promise_lines(result: Thresholds, say: Voice) -> Iterator[str]:
    for choice in result.choices:
        if choice.name.startswith("no-"):
            yield _stance_promise(choice, say)
        elif result.goal.conditions:
            conditions = [
                f"{title(metric, say)} {c.sign.replace('>=', '≥').replace('<=', '≤')} "
                + (f"{100 * c.bound:.10g}%" if metric.rate else f"{c.bound:g}")
                for c, metric in result.goal.conditions
            ]
            key = "stance.kept" if choice.guarantees else "stance.kept-in-sample"
            yield say(key, conditions=conditions, level=result.overall.settings.confidence)
        if choice.objective:
            yield _held_out(choice, say)


def small_print(result: Thresholds, say: Voice) -> Paragraph:
    choices, scheme, prevalence = (
        result.choices,
        result.overall.scheme,
        result.overall.settings.prevalence,
    )
    notes = [say("stance.rule", rule=rule(scheme, "T").replace("'", ""), label=scheme.positive)] * (
        len(choices) > 1
    )
    notes += [say("stance.restated", prevalence=prevalence)] if prevalence else []
    notes += [say("promise.assumes")] * any(choice.guarantees for choice in choices)
    notes += list(dict.fromkeys(say.say(choice.withheld) for choice in choices if choice.withheld))
    notes += [say("stance.ties")] * any(choice.objective for choice in choices)
    return Paragraph(say("list.sentences").join(notes), "aside")


def headline(result: Thresholds, say: Voice) -> str:
    if len(result.choices) > 1:
        return say("stance.title")
    choice = result.chosen
    called = say(
        "stance.chosen",
        rule=rule(choice.evaluation.scheme, choice.threshold),
        label=choice.evaluation.positive,
    )
    return called + say("list.sentences") + verdict(choice.evaluation, say)


def thresholds_sections(result: Thresholds, view: View) -> list[Section]:
    say, promises = view.voice, Bullets(list(promise_lines(result, view.voice)))
    sections: list[Section] = [
        [reading(result.overall, say, threshold=False), finding_list(result.findings, say)]
    ]
    if len(result.choices) > 1:
        table = stance_table({choice.name: choice.evaluation for choice in result.choices}, say)
        return [*sections, [table], [promises], [small_print(result, say)]]
    ev = result.chosen.evaluation
    metrics = shown_metrics(ev, view)
    metrics += [
        objective
        for objective in [result.chosen.objective]
        if objective and objective not in metrics
    ]
    return [
        *sections,
        [Paragraph(headline(result, say), "verdict"), promises],
        matrix_section(result.chosen.confusion, say, view.rows),
        [metric_table(ev, metrics, say)],
        [small_print(result, say)],
        *(explanation(ev, say) if view.explain else []),
    ]
