"""Every metric in the table gives one value, however its rows are cut up."""

import functools
import operator
import sys

import numpy as np
import oracles
import pytest

from hantei import Accumulator, InputError, evaluate
from hantei.counts.summarize import Needs, summarize
from hantei.formulas.lookup import find_metric, needs_of
from hantei.formulas.metric import METRICS
from hantei.inputs.columns import Request, lone, read_columns
from hantei.inputs.preparation import prepare
from hantei.inputs.settings import Settings
from hantei.inputs.task import BinaryTask, MulticlassTask, MultilabelTask

ROWS = 3000
AVERAGES = ("", "_macro", "_micro", "_weighted", "_samples", "_ovr_weighted", "_ovo")


def keys(kind):
    """Each entry of the table under each average that it takes in this kind of task."""
    found = []
    for entry in METRICS.values():
        stem = (
            entry.with_parameter(2 if entry.takes.is_whole else 0.8).key
            if entry.takes
            else entry.key
        )
        for average in AVERAGES:
            try:
                found.append(find_metric(stem + average, kind).key)
            except InputError:
                continue
    return list(dict.fromkeys(found))


def binary(**options):
    truth, score = oracles.scored(ROWS, **options)
    return BinaryTask, truth, score


def multilabel():
    columns = [oracles.scored(ROWS, seed, prevalence=0.6) for seed in range(3)]
    truth, score = (np.column_stack(own) for own in zip(*columns, strict=True))
    # The means over rows are undefined unless each row has a true and a predicted label.
    truth[:, 0], score[:, 0] = 1, np.maximum(score[:, 0], 0.5)
    truth[::7, 0], truth[::7, 1] = 0, 1
    return MultilabelTask, truth, score


CASES = {
    "binary": binary(),
    "ties": binary(digits=3),
    "multiclass": (MulticlassTask, *oracles.softmax(ROWS, 4)),
    "multilabel": multilabel(),
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(params=["plain", "weighted"])
def columns(request, case):
    _, truth, score = case
    weight = np.random.default_rng(1).uniform(0.2, 3, ROWS)
    weights = {"sample_weight": weight} if request.param == "weighted" else {}
    return {"y_true": truth, "y_score": score, **weights}


def taken(columns, rows):
    return {name: column[rows] for name, column in columns.items()}


def figures(result, kind, fields=("value",)):
    found = {}
    for key in keys(kind):
        for field in fields:
            found[key, field] = getattr(result[key], field)
    return found


def close_to(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12, nan_ok=True)


def test_a_binary_task_takes_every_metric_but_top_k():
    assert {find_metric(key).name for key in keys(BinaryTask)} == set(METRICS) - {"top_accuracy"}


def test_many_blocks_give_what_one_does(case, columns, monkeypatch):
    kind = case[0]
    whole = evaluate(**columns, metrics=keys(kind))
    expected = figures(whole, kind, ("value", "low", "high"))
    assert len(whole._analysis.summary.rankings[0].blocks) == 1

    for name, module in list(sys.modules.items()):
        for constant in ("BLOCK", "FEW_ROWS"):
            if name.startswith("hantei.") and constant in vars(module):
                monkeypatch.setattr(module, constant, 128)
    cut = evaluate(**columns, metrics=keys(kind))
    assert figures(cut, kind, ("value", "low", "high")) == close_to(expected)
    assert len(cut._analysis.summary.rankings[0].blocks) > 5


def test_many_batches_give_what_one_does(case, columns):
    kind = case[0]
    workers = [Accumulator(metrics=keys(kind)) for _ in range(3)]
    for number, rows in enumerate(np.array_split(np.arange(ROWS), 23)):
        workers[number % 3].update(**taken(columns, rows))
    fields = ("value", "low", "high")
    expected = figures(evaluate(**columns, metrics=keys(kind)), kind, fields)
    assert figures(sum(workers).result(), kind, fields) == close_to(expected)


def test_each_slice_gives_what_its_rows_do_alone(case, columns):
    kind, fields = case[0], ("value", "low", "high")
    group = np.random.default_rng(2).choice(["a", "b", "c"], ROWS)
    slices = evaluate(**columns, by=group, metrics=keys(kind)).slices
    assert len(slices) == 3
    for own in slices:
        alone = evaluate(**taken(columns, group == own.value), metrics=keys(kind))
        assert figures(own, kind, fields) == close_to(figures(alone, kind, fields))


@pytest.mark.parametrize("clustered", [False, True])
def test_the_sum_of_summaries_is_the_summary_of_all_the_rows(case, columns, clustered):
    kind = case[0]
    metrics = [find_metric(key, kind) for key in keys(kind)]
    cluster = np.arange(ROWS) // 50 if clustered else None
    request = Request(
        columns["y_true"], {}, lone(columns["y_score"]), columns.get("sample_weight"), None, cluster
    )
    (rows,) = prepare(read_columns(request, None), Settings()).values()
    needs = needs_of(metrics) | Needs(rows=clustered)
    parts = [summarize(rows.take(own), needs) for own in np.array_split(np.arange(ROWS), 5)]
    added, whole = functools.reduce(operator.add, parts), summarize(rows, needs)

    def values(summary):
        return {metric.key: float(metric.ratio(summary).value) for metric in metrics}

    assert values(added) == close_to(values(whole))
    assert (added.size, added.design.is_clustered) == (ROWS, clustered)
    assert added.effective_support == close_to(whole.effective_support)
