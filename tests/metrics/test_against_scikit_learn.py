"""The same values, types, warnings and errors as scikit-learn, over all the options."""

import inspect
import subprocess
import sys
import warnings

import numpy as np
import pytest
import scipy.sparse
import sklearn.metrics
from hypothesis import assume, given
from hypothesis import strategies as st
from oracles import ROOT
from sklearn.datasets import make_classification
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from hantei import metrics

VOCABULARIES = [[0, 1, 2, 3], [-1, 1, 5, 900], ["a", "b", "c", "d"], [0.0, 1.0, 2.0, 3.0]]
OF_LABELS = [
    name
    for name in metrics.__all__
    if {"y_pred", "y2"} & set(inspect.signature(getattr(metrics, name)).parameters)
]
OF_SCORES = sorted(set(metrics.__all__) - {*OF_LABELS, "auc", "metric_at_thresholds"})
OPTIONS = {
    "average": ["binary", "micro", "macro", "weighted", "samples", None],
    "zero_division": ["warn", 0, 1.0, np.nan],
    "beta": [0, 0.5, 2, np.inf],
    "weights": [None, "linear", "quadratic"],
    "max_fpr": [None, None, 0.1, 0.5, 1],
    "multi_class": ["ovr", "ovo", "raise"],
    "scale_by_half": ["auto", True, False],
    "replace_undefined_by": [np.nan, 1.0],
    "k": [1, 2, 3],
    "digits": [2, 4],
    **{
        flag: [False, True]
        for flag in ("normalize", "adjusted", "samplewise", "output_dict", "drop_intermediate")
    },
}


def outcome(function, arguments, options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except (ValueError, TypeError, NotImplementedError) as error:
            return error, None
    return result, {warning.category for warning in caught} - {RuntimeWarning}


def assert_alike(ours, theirs):
    assert type(ours) is type(theirs) or (isinstance(ours, float) and isinstance(theirs, float))
    if isinstance(ours, dict):
        assert list(ours) == list(theirs)
        ours, theirs = tuple(ours.values()), tuple(theirs.values())
    if isinstance(ours, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_alike(*pair)
    elif isinstance(ours, str) or ours is None:
        assert ours == theirs
    else:
        assert (np.shape(ours), np.asarray(ours).dtype) == (
            np.shape(theirs),
            np.asarray(theirs).dtype,
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-11, atol=1e-12)


def compare(name, arguments, options):
    (ours, our_warnings), (theirs, their_warnings) = (
        outcome(getattr(module, name), arguments, options) for module in (metrics, sklearn.metrics)
    )
    if isinstance(theirs, Exception):
        assert isinstance(ours, type(theirs)), (ours, theirs)
    else:
        assert not isinstance(ours, Exception), (ours, theirs)
        assert_alike(ours, theirs)
        assert our_warnings == their_warnings


def draw_options(data, name, random, rows, classes):
    parameters = inspect.signature(getattr(sklearn.metrics, name)).parameters
    choices = OPTIONS | {
        "pos_label": classes,
        "labels": [None, classes, [*classes[::-1], classes[0] * 3 or 7], classes[:1]],
    }
    choices["sample_weight"] = [None, random.integers(1, 9, rows) / 4]
    if name == "confusion_matrix":
        choices["normalize"] = [None, "true", "pred", "all"]
    if name in OF_SCORES:
        choices["labels"] = [None, classes]
    if name == "jaccard_score":
        choices["zero_division"] = ["warn", 0, 1]
    return {
        key: data.draw(st.sampled_from(choices[key]), label=key)
        for key in parameters
        if key in choices
    }


@pytest.mark.parametrize("name", OF_LABELS)
@given(
    data=st.data(),
    seed=st.integers(0, 10**6),
    rows=st.integers(1, 25),
    size=st.integers(1, 4),
    form=st.sampled_from([0, 1, 2, 3, "dense", "sparse"]),
)
def test_metrics_of_labels(name, data, seed, rows, size, form):
    random = np.random.default_rng(seed)
    if isinstance(form, str):
        classes = list(range(size + 1))
        columns = (random.random((2, rows, size + 1)) < 0.4).astype(int)
        columns = list(map(scipy.sparse.csr_array, columns)) if form == "sparse" else columns
        assume(
            form == "dense"
            or name
            not in (
                "confusion_matrix",
                "cohen_kappa_score",
                "balanced_accuracy_score",
                "matthews_corrcoef",
            )
        )
    else:
        classes = VOCABULARIES[form][:size]
        columns = random.choice(classes, (2, rows))
    options = draw_options(data, name, random, rows, classes)
    assume(len(set(options.get("labels") or ())) == len(options.get("labels") or ()))
    compare(name, columns, options)


@pytest.mark.parametrize("name", OF_SCORES)
@given(
    data=st.data(),
    seed=st.integers(0, 10**6),
    rows=st.integers(4, 25),
    size=st.integers(2, 4),
    form=st.sampled_from([0, 1, 2, 3, "multilabel"]),
)
def test_metrics_of_scores(name, data, seed, rows, size, form):
    random = np.random.default_rng(seed)
    score = random.multinomial(8, [1 / size] * size, rows) / 8
    if form == "multilabel":
        classes, truth = list(range(size)), (random.random((rows, size)) < 0.5).astype(int)
    else:
        classes = VOCABULARIES[form][:size]
        truth = random.permutation([*classes, *random.choice(classes, rows - size)])
        score = (
            score[:, 0]
            if (size == 2 and seed % 4) or "curve" in name or "thresholds" in name
            else score
        )
    options = draw_options(data, name, random, rows, classes)
    if form == "multilabel":
        options.pop("labels", None)
    compare(name, (truth, score), options)


@pytest.mark.parametrize("name", metrics.__all__)
def test_signatures_are_scikit_learns(name):
    ours, theirs = (
        inspect.signature(getattr(module, name)).parameters for module in (metrics, sklearn.metrics)
    )
    theirs = [p for p in theirs.values() if p.default != "deprecated"]
    ours = [p for p in ours.values() if (name, p.name) != ("roc_auc_score", "pos_label")]
    assert [(p.name, p.kind) for p in ours] == [(p.name, p.kind) for p in theirs]
    assert [repr(p.default) for p in ours if p.name != "y_proba"] == [
        repr(p.default) for p in theirs if p.name != "y_proba"
    ]


def test_auc_and_metric_at_thresholds():
    compare("auc", ([1, 0.5, 0.5, 0], [1, 0.75, 0.5, 0]), {})
    compare("auc", ([0, 1, 0], [1, 1, 1]), {})
    arguments = [0, 1, 1, 0, 1], [0.2, 0.2, 0.9, 0.6, 0.4], sklearn.metrics.f1_score
    compare("metric_at_thresholds", arguments, {"sample_weight": [1, 2, 0, 1, 3]})


def test_pos_label_keeps_ok_and_ng_the_right_way_round():
    truth, score = ["OK", "OK", "NG"], [0.1, 0.2, 0.9]
    assert (
        metrics.roc_auc_score(truth, score),
        metrics.roc_auc_score(truth, score, pos_label="NG"),
    ) == (0, 1)


def test_model_selection_takes_them_as_scorers():
    x, y = make_classification(200, random_state=0)
    auc = sklearn.metrics.make_scorer(metrics.roc_auc_score, response_method="predict_proba")
    np.testing.assert_allclose(
        *(cross_val_score(LogisticRegression(), x, y, scoring=s) for s in (auc, "roc_auc"))
    )
    searches = [
        GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, n_jobs=2).fit(x, y)
        for scoring in (sklearn.metrics.make_scorer(metrics.f1_score), "f1")
    ]
    np.testing.assert_allclose(*(search.cv_results_["mean_test_score"] for search in searches))


def test_a_filter_on_scikit_learns_warning_silences_ours():
    with pytest.warns(UndefinedMetricWarning) as caught:
        metrics.precision_score([0, 1], [0, 0])
    assert caught[0].filename == __file__


def test_nothing_but_numpy_is_imported():
    program = (
        "import sys, hantei.metrics as m; m.f1_score([0, 1], [0, 1]); m.roc_auc_score([0, 1], [0.1, 0.2]);"
        "print([n for n in ('sklearn', 'scipy', 'polars', 'pandas', 'matplotlib') if n in sys.modules])"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
        == "[]\n"
    )


def test_scikit_learns_own_tests_fail_only_where_listed():
    suite = subprocess.run(
        [sys.executable, ROOT / "tests/metrics/sklearn_suite.py"], capture_output=True, text=True
    )
    assert suite.returncode == 0, suite.stdout[-2000:] + suite.stderr[-2000:]
