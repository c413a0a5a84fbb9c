"""Where to set the threshold, and what can be promised about it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hantei.analyses.conditions import Condition, parse_condition
from hantei.analyses.evaluation import Evaluation
from hantei.analyses.findings import OF_PREDICTIONS, Finding
from hantei.analyses.ladder import Ladder, Merit, best_rung, cross_validated
from hantei.analyses.result import Result
from hantei.counts.blocks import Table
from hantei.counts.cells import Counts
from hantei.counts.confusion import Confusion
from hantei.counts.scores import ScoreCounts
from hantei.errors import InputError, NotEnoughData
from hantei.formulas.label import expected_cost
from hantei.formulas.lookup import find_metric
from hantei.formulas.summary import summarize
from hantei.formulas.table import METRICS, UNBOUNDED, Metric
from hantei.formulas.values import restated
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.settings import is_number
from hantei.inputs.thresholds import is_positive
from hantei.language import Phrase
from hantei.uncertainty import promises
from hantei.uncertainty.estimate import Estimate
from hantei.uncertainty.evidence import Evidence

# For each metric with an exact promise: its class (1 for positive) and that class's error cell.
_ONE_CLASS = {"recall": (1, "fn"), "fnr": (1, "fn"), "specificity": (0, "fp"), "fpr": (0, "fp")}


class Guarantee(NamedTuple):
    """On new rows, `metric` is no worse than `bound`, with this one-sided confidence."""

    metric: str
    bound: float
    confidence: float


@dataclass(frozen=True)
class Goal:
    """See `hantei.choose_threshold`."""

    keep: Sequence[str] | str | None = None
    maximize: str | None = None
    cost_fn: float | None = None
    cost_fp: float | None = None
    in_sample: bool = False

    def __post_init__(self) -> None:
        _ = self.conditions, self.objective

    @property
    def conditions(self) -> list[tuple[Condition, Metric]]:
        texts = (
            self.keep
            if isinstance(self.keep, list | tuple)
            else []
            if self.keep is None
            else [self.keep]
        )
        found = []
        for condition in map(parse_condition, texts):
            metric = _of_labels(condition.metric)
            condition.check_scale(metric)
            if condition.diff or condition.label or condition.end != "value":
                raise InputError("condition", condition=condition.text)
            if condition.sign.startswith(">") != (metric.direction > 0):
                raise InputError("keep-direction", condition=condition.text)
            if not self.in_sample and metric.key not in (*_ONE_CLASS, "precision"):
                raise InputError("keep-metric", metric=metric.key)
            found.append((condition, metric))
        return found

    @property
    def costs(self) -> tuple[float, float] | None:
        if self.cost_fn is None and self.cost_fp is None:
            return None
        miss, alarm = (1.0 if cost is None else cost for cost in (self.cost_fn, self.cost_fp))
        if (
            not all(is_number(cost) and 0 <= cost < 1e100 for cost in (miss, alarm))
            or miss == alarm == 0
        ):
            raise InputError("cost", miss=miss, alarm=alarm)
        return float(miss), float(alarm)

    @property
    def objective(self) -> Metric | None:
        if self.costs is None:
            return None if self.maximize is None else _of_labels(self.maximize)
        if self.maximize is not None:
            raise InputError("two-objectives")
        return Metric(
            "cost",
            "cost",
            expected_cost,
            direction=-1,
            bounds=UNBOUNDED,
            rate=False,
            parameter=self.costs,
        )


def _of_labels(name: str) -> Metric:
    metric = find_metric(name)
    if metric.reads != "counts" or metric.average:
        raise InputError("not-of-threshold", metric=metric.key)
    return metric


@dataclass(frozen=True)
class Choice:
    name: str
    threshold: float
    #: The figures at this threshold, on the rows that it was chosen on.
    evaluation: Evaluation
    #: What was optimised, and its value when each row is judged by a threshold chosen without it.
    objective: Metric | None = None
    cross_validated: float | None = None
    guarantees: tuple[Guarantee, ...] = ()
    #: Why there is no guarantee.
    withheld: Phrase | None = None

    @property
    def guarantee(self) -> Guarantee | None:
        return self.guarantees[0] if self.guarantees else None

    @property
    def confusion(self) -> Confusion:
        assert self.evaluation.confusion is not None
        return self.evaluation.confusion

    @property
    def metrics(self) -> dict[str, Estimate]:
        return self.evaluation.metrics | self.evaluation.estimates(
            [self.objective] if self.objective else []
        )

    def __getitem__(self, name: str) -> Estimate:
        return self.metrics.get(name) or self.evaluation[name]


class Thresholds(Result):
    """The result of `hantei.choose_threshold`: one choice, or the four stances.

    With one choice, its `threshold`, `confusion`, `metrics`, `guarantee` and `cross_validated` are
    attributes of this result too. `result["f1"]` is the stance of that name, if there is one.
    """

    def __init__(self, overall: Evaluation, goal: Goal, choices: list[Choice]) -> None:
        #: The scores as a whole, before any threshold.
        self.overall = overall
        self.source = overall.source
        self.goal = goal
        self.choices = choices

    @property
    def findings(self) -> list[Finding]:
        """Those about the data and the scores, which hold at any threshold."""
        return [finding for finding in self.overall.findings if finding.code not in OF_PREDICTIONS]

    @property
    def chosen(self) -> Choice:
        if len(self.choices) > 1:
            raise InputError("which-stance", names=[choice.name for choice in self.choices])
        return self.choices[0]

    def mistakes(self, lang: str | None = None) -> Any:
        """The rows that are wrong at the chosen threshold, as a Polars frame."""
        return self.chosen.evaluation.mistakes(lang)

    def __getattr__(self, name: str) -> Any:
        if name not in ("threshold", "confusion", "metrics", "guarantee", "cross_validated"):
            raise AttributeError(f"'Thresholds' object has no attribute {name!r}")
        return getattr(self.chosen, name)

    def __getitem__(self, name: str) -> Any:
        stances = {choice.name: choice for choice in self.choices if len(self.choices) > 1}
        return stances.get(name) or self.chosen[name]

    def __repr__(self) -> str:
        return f"<Thresholds: {', '.join(f'{c.name} at {c.threshold}' for c in self.choices)}>"


def merit_of(metric: Metric, prevalence: float | None) -> Merit:
    return lambda cells: (
        metric.direction * metric(cells.at_prevalence(restated(metric, prevalence))).value
    )


def stance_rungs(cells: Counts, prevalence: float | None) -> dict[str, int]:
    best = {
        name: best_rung(cells, merit_of(METRICS[name], prevalence)) or 0
        for name in ("f1", "youden")
    }
    return {
        "no-miss": len(cells.tp) - 1,
        "no-false-alarm": int(np.count_nonzero(cells.fp == 0)) - 1,
        **best,
    }


def stance_thresholds(counts: ScoreCounts, prevalence: float | None) -> dict[str, float]:
    ladder = Ladder.of(counts, counts.table())
    return {
        name: ladder.threshold(rung)
        for name, rung in stance_rungs(ladder.cells(), prevalence).items()
    }


def choose(overall: Evaluation, rows: Rows, goal: Goal) -> Thresholds:
    if overall.scheme.mode != "binary":
        raise InputError("thresholds-need-binary", labels=overall.labels)
    if not overall.summary.support.all():
        raise InputError(
            "thresholds-need-both", label=overall.labels[int(overall.summary.support.argmax())]
        )
    settings, table = overall.settings, overall.scores.table()
    unpromised = None
    if rows.cluster is not None or rows.weight is not None:
        unpromised = Phrase("promise.clusters" if rows.cluster is not None else "promise.weights")

    if goal.conditions or goal.objective:
        ladder, allowed, guarantees = _allowed(overall, table, goal, unpromised)
        objective = goal.objective
        # With nothing to optimise, what is kept is met at the least cost to the other side.
        eases = (
            objective
            or METRICS[
                "specificity" if goal.conditions[0][1].key in ("recall", "fnr", "npv") else "recall"
            ]
        )
        rung = best_rung(ladder.cells(), merit_of(eases, settings.prevalence), allowed)
        if rung is None:
            raise NotEnoughData(
                "no-such-threshold", conditions=[c.text for c, _ in goal.conditions] or [eases.key]
            )
        name = "keep" if goal.conditions else eases.key
        why = (
            None
            if guarantees
            else Phrase("promise.in-sample" if goal.conditions else "promise.optimised")
        )
        plans = [(name, rung, objective, guarantees, why)]
    else:
        ladder, allowed = Ladder.of(overall.scores, table), None
        plans = []
        for name, rung in stance_rungs(ladder.cells(), settings.prevalence).items():
            if name in METRICS or unpromised:
                plans.append(
                    (
                        name,
                        rung,
                        METRICS.get(name),
                        (),
                        Phrase("promise.optimised") if name in METRICS else unpromised,
                    )
                )
            else:
                side = int(name == "no-miss")
                bound = promises.provable(overall.summary.support[side], settings.confidence)
                promise = Guarantee(("specificity", "recall")[side], bound, settings.confidence)
                plans.append((name, rung, None, (promise,), None))

    merits = {
        name: merit_of(metric, settings.prevalence) for name, _, metric, *_ in plans if metric
    }
    held_out = (
        cross_validated(ladder, rows, [(m, allowed) for m in merits.values()], settings.seed)
        if merits
        else []
    )
    figures = {
        name: cells and float(merits[name](cells))
        for name, cells in zip(merits, held_out, strict=True)
    }
    choices = []
    for name, rung, metric, guarantees, why in plans:
        threshold, figure = ladder.threshold(rung), figures.get(name)
        figure = (
            metric.direction * figure + 0.0
            if metric and figure is not None and np.isfinite(figure)
            else None
        )
        choices.append(
            Choice(
                name,
                threshold,
                _evaluated_at(overall, rows, threshold),
                metric,
                figure,
                guarantees,
                why,
            )
        )
    return Thresholds(overall, goal, choices)


def _evaluated_at(overall: Evaluation, rows: Rows, threshold: float) -> Evaluation:
    assert rows.score is not None
    called = is_positive(rows.score, threshold, rows.scheme.lower_is_positive).view(np.uint8)
    scheme = replace(rows.scheme, predicted_by="threshold", threshold=threshold)
    at = replace(rows, scheme=scheme, pred=called, score=None)
    kept = overall.evidence.rows and replace(
        overall.evidence.rows, scheme=scheme, pred=called, score=None
    )
    return Evaluation(Evidence(summarize(at), overall.settings, kept), overall.source)


def _allowed(
    overall: Evaluation, table: Table, goal: Goal, unpromised: Phrase | None
) -> tuple[Ladder, Array, tuple[Guarantee, ...]]:
    """The rungs that meet every condition, and what is promised at each of them."""
    settings, conditions = overall.settings, goal.conditions
    promised = [] if goal.in_sample else conditions
    if promised and unpromised:
        raise NotEnoughData("no-promise", why=unpromised)
    # Several promises share the risk, so that all hold together.
    confidence = 1 - (1 - settings.confidence) / max(len(promised), 1)
    proven = [
        _proven_precision(table, c, confidence, settings.prevalence)
        for c, m in promised
        if m.key == "precision"
    ]
    ladder = Ladder.of(overall.scores, table, np.concatenate(proven) if proven else None)
    cells, allowed = ladder.cells(), np.ones(len(ladder.scores), bool)
    for at in proven:
        allowed &= (
            np.bincount(
                ladder.rungs_of(overall.scores.as_given(table.scores[at])), minlength=len(allowed)
            )
            > 0
        )
    for condition, metric in conditions:
        if goal.in_sample:
            allowed &= condition.holds(
                metric.direction * merit_of(metric, settings.prevalence)(cells)
            )
        elif metric.key in _ONE_CLASS:
            side, cell = _ONE_CLASS[metric.key]
            allowed &= getattr(cells, cell) <= _errors_allowed(
                overall, side, condition, metric, confidence
            )
    return (
        ladder,
        allowed,
        tuple(Guarantee(m.key, c.bound, settings.confidence) for c, m in promised),
    )


def _errors_allowed(
    overall: Evaluation, side: int, condition: Condition, metric: Metric, confidence: float
) -> int:
    rows = int(overall.summary.support[side])
    rate = condition.bound if metric.direction > 0 else 1 - condition.bound
    if (errors := promises.errors_allowed(rows, rate, confidence)) >= 0:
        return errors
    best = promises.provable(rows, confidence)
    best = best if metric.direction > 0 else 1 - best
    raise NotEnoughData(
        "too-few" if rate < 1 else "never-certain",
        condition=condition.text,
        rows=rows,
        label=overall.labels[side],
        level=overall.settings.confidence,
        needed=promises.rows_needed(rate, confidence) if rate < 1 else None,
        best=best,
        provable=_bound(metric, best),
    )


def _proven_precision(
    table: Table, condition: Condition, confidence: float, prevalence: float | None
) -> Array:
    if prevalence is not None:
        raise NotEnoughData("no-promise", why=Phrase("promise.prevalence"))
    tp, called = table.pos.cumsum(), (table.pos + table.neg).cumsum()
    possible = condition.bound < 1
    if possible and len(at := promises.proven_precision(tp, called, condition.bound, confidence)):
        return at
    best = promises.provable_precision(tp, called, confidence)
    raise NotEnoughData(
        "precision-unproven" if possible else "never-certain",
        condition=condition.text,
        level=confidence,
        needed=promises.calls_needed(condition.bound, confidence) if possible else None,
        best=best,
        provable=_bound(METRICS["precision"], best),
    )


def _bound(metric: Metric, bound: float) -> Phrase:
    key = "promise.at-least" if metric.direction > 0 else "promise.at-most"
    return Phrase(key, metric=Phrase(f"metric.{metric.name}.name"), bound=bound)
