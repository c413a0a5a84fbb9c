"""Run scikit-learn's installed tests of its metrics against hantei's.

python tests/metrics/sklearn_suite.py exits 0 if exactly the tests in DIFFERENCES fail.
"""

import functools
import inspect
import os
import sys
from pathlib import Path

import joblib
import pytest
import sklearn.metrics

import hantei.metrics

TESTS = Path(sklearn.metrics.__file__).parent / "tests"
# Each is a row of the table in docs/scikit-learn.md.
DIFFERENCES = {
    "the words of a warning": [
        "test_classification_report_zero_division_warning[warn]", "test_prf_warnings", "test_recall_warnings[warn]",
        "test_precision_warnings[warn]", "test_fscore_warnings[warn]",
    ],
    "a deprecated argument": [
        "test_log_loss_y_pred_deprecation", "test_d2_log_loss_score_y_pred_deprecation",
        "test_confusion_matrix_at_thresholds_positional_args_deprecation",
    ],
    "counts that wrap around": ["test_confusion_matrix_dtype"],
}  # fmt: skip


class DropIn:
    """A pytest plugin that swaps the functions in, and scores the tests that call them."""

    def __init__(self):
        self.patch, self.called = pytest.MonkeyPatch(), False
        self.passed, self.failed = 0, set()

    def watched(self, function):
        @functools.wraps(function)
        def call(*arguments, **options):
            self.called = True
            return function(*arguments, **options)

        return call

    def pytest_sessionstart(self):
        raises, warns = pytest.raises, pytest.warns
        pytest.raises = lambda *arguments, match=None, **options: raises(*arguments, **options)
        pytest.warns = lambda *arguments, match=None, **options: warns(*arguments, **options)
        for name in hantei.metrics.__all__:
            ours = self.watched(getattr(hantei.metrics, name))
            for home in (inspect.getmodule(getattr(sklearn.metrics, name)), sklearn.metrics):
                self.patch.setattr(home, name, ours)

    def pytest_collection_finish(self):
        # The tests now hold ours. scikit-learn's other functions must go on calling its own.
        self.patch.undo()

    def pytest_runtest_setup(self):
        self.called = False

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.add(report.nodeid.partition("::")[2])
        self.passed += report.passed and report.when == "call" and self.called


if __name__ == "__main__":
    plugin = DropIn()
    files = [str(TESTS / f"test_{part}.py") for part in ("classification", "ranking", "common")]
    apart = [
        "-c",
        os.devnull,
        f"--rootdir={TESTS}",
        f"--confcutdir={TESTS.parents[1]}",
        "-p",
        "no:cacheprovider",
    ]
    with joblib.parallel_config("threading"):
        pytest.main(
            [
                *files,
                "-k",
                "not array_api",
                "-qq",
                "--tb=no",
                "--no-summary",
                "--assert=plain",
                *apart,
            ],
            [plugin],
        )
    surprises = plugin.failed ^ {test for tests in DIFFERENCES.values() for test in tests}
    print(
        f"{plugin.passed} passed, {len(plugin.failed)} failed. Not as listed: {sorted(surprises)}"
    )
    sys.exit(bool(surprises) or plugin.passed < 1800)
