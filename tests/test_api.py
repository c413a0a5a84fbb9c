"""What the public names promise, whatever they compute."""

import contextlib
import dataclasses
import inspect
from collections.abc import Mapping

import numpy as np
import oracles
import pandas as pd
import pytest

import hantei
from hantei.inputs.settings import Settings

ENTRY_POINTS = [hantei.evaluate, hantei.compare, hantei.choose_threshold, hantei.Accumulator]
CLASSES = [own for name in hantei.__all__ if inspect.isclass(own := getattr(hantei, name))]
FUNCTIONS = [
    *ENTRY_POINTS[:3],
    hantei.plan,
    *(getattr(hantei.plot, name) for name in hantei.plot.__all__),
    *(
        method
        for own in CLASSES
        if not issubclass(own, Exception)
        for name, method in inspect.getmembers(own, callable)
        if not name.startswith("_") and str(getattr(method, "__module__", "")).startswith("hantei")
    ),
]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__qualname__)
def test_help_shows_every_argument_and_an_example(function):
    text = inspect.getdoc(function)
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    assert all(own.kind is not own.VAR_KEYWORD for own in parameters)
    assert [own.name for own in parameters if f"{own.name}: " not in text] == []
    assert ">>> " in text
    returns_something = inspect.signature(function).return_annotation not in (None, "None")
    assert ("Returns:" in text) == returns_something


@pytest.mark.parametrize("function", ENTRY_POINTS)
def test_an_option_has_one_default(function):
    defaults = dataclasses.asdict(Settings())
    parameters = inspect.signature(function).parameters
    shared = defaults.keys() & parameters.keys()
    assert len(shared) >= 10
    assert {name: parameters[name].default for name in shared} == {n: defaults[n] for n in shared}


@pytest.mark.parametrize(
    ("function", "option"),
    [
        *((function, "treshold") for function in ENTRY_POINTS),
        (hantei.evaluate, "keep"),
        (hantei.choose_threshold, "calibration"),
        (hantei.choose_threshold, "threshold"),
        (hantei.Accumulator, "by"),
    ],
)
def test_an_option_that_is_not_the_functions_is_refused_in_its_name(function, option):
    with pytest.raises(TypeError, match=f"^{function.__name__}.*'{option}'"):
        function(**{option: 0.5})


def test_all_that_a_result_shows_is_of_an_exported_or_a_plain_type():
    truth, score = oracles.scored(400)
    group = np.arange(400) % 2
    score = np.where(group, score, 1 - score)
    pending = [
        hantei.evaluate(truth, y_score=score, by=group, calibration=True),
        hantei.compare(truth, y_score={"old": score, "new": score**2}),
        hantei.choose_threshold(truth, score, keep="recall>=0.8"),
    ]
    seen = set()
    while pending:
        value = pending.pop(0)
        kind = type(value)
        if isinstance(value, Mapping):
            pending += value.values()
        elif kind.__module__.startswith("hantei"):
            assert kind in CLASSES
            if kind not in seen:
                seen.add(kind)
                for name in dir(value):
                    if not name.startswith("_"):
                        with contextlib.suppress(hantei.InputError):  # Such as: it has no scores.
                            pending.append(getattr(value, name))
        elif isinstance(value, list | tuple):
            pending += value
    assert {hantei.Slice, hantei.Verdict, hantei.Guarantee, hantei.Finding} <= seen


def test_changing_what_a_result_hands_out_does_not_change_the_result():
    truth, score = oracles.scored(60)
    ev = hantei.evaluate(truth, y_score=score, by=np.arange(60) % 2)
    before = hantei.evaluate(truth, y_score=score, by=np.arange(60) % 2).to_dict()
    ev.confusion.cells.mass[:] = 0
    for container in ev.classes[1], ev.slices[0].metrics, ev.slices, ev.findings, ev.metrics:
        container.clear()
    assert ev.to_dict() == before


def test_whatever_takes_a_metrics_name_can_be_searched():
    truth, score = oracles.scored(60)
    ev = hantei.evaluate(truth, y_score=score, by=np.arange(60) % 2)
    chosen = hantei.choose_threshold(truth, score, cost_fn=3)
    for figures in ev, ev.slices[0], chosen, chosen.choices[0]:
        assert "jaccard" in figures and "nothing" not in figures
    assert list(chosen) == list(chosen.metrics)
    assert "no-miss" in hantei.choose_threshold(truth, score)
    assert pd.DataFrame(ev.slices)["rows"].tolist() == [30, 30]


def test_metrics_that_differ_only_in_a_far_digit_are_kept_apart():
    ev = hantei.evaluate([0, 1], y_score=[0.1, 0.9], metrics=["partial_auc_recall_0.00001"])
    assert ev[list(ev)[-1]].value == pytest.approx(0.99999)
    areas = [ev[f"partial_auc_specificity_0.999999{digit}"].value for digit in (1, 4)]
    assert areas == pytest.approx([9e-7, 6e-7])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ev: ev[["recall", "f1"]], "no metric"),
        (lambda ev: ev.check(0.9), "not a condition"),
        (lambda ev: hantei.evaluate(ev.confusion, intervals="bootstrap"), "needs the rows"),
        (
            lambda ev: hantei.evaluate([[1, 1], [0, 1]], y_score=np.eye(2), calibration=True),
            "alone",
        ),
        (lambda ev: hantei.choose_threshold([0, 1], [0, 1], maximize="f1")["auc"], "threshold"),
        (lambda ev: hantei.evaluate([0, 1, 2], y_score=np.eye(3))["ks"], "against the rest"),
    ],
)
def test_a_slip_gets_a_message_that_fits(call, message):
    with pytest.raises(hantei.InputError, match=message):
        call(hantei.evaluate([0, 1, 1], [0, 1, 0], sample_weight=[1, 2, 3]))


def test_the_sum_of_matrices_keeps_the_positive_class_in_either_order():
    named = hantei.Confusion(["NG", "OK"], [[1, 2], [3, 4]], positive="NG")
    plain = hantei.Confusion(["NG", "OK"], [[10, 20], [30, 40]])
    assert (named + plain).tp == (plain + named).tp == 11
    assert named + plain == plain + named
