"""Evaluate classifiers: exact, fast, and honest about uncertainty.

Start with `evaluate`, `compare` or `choose_threshold`. `plan` says how many rows to collect,
`Accumulator` takes rows in batches, `hantei.plot` draws results, and `hantei.metrics` has
scikit-learn's functions.
"""

import importlib
import typing

from hantei.version import __version__

if typing.TYPE_CHECKING:
    from hantei import metrics, plot
    from hantei.accumulator import Accumulator
    from hantei.analyses.calibration import NetBenefit, Reliability
    from hantei.analyses.comparison import Verdict
    from hantei.analyses.constraints import Guarantee
    from hantei.analyses.findings import Finding
    from hantei.analyses.gate import Check
    from hantei.analyses.regressions import Regression
    from hantei.analyses.slice_tests import Deficit, Drift
    from hantei.analyses.slices import Slice
    from hantei.analyses.spread import Spread
    from hantei.api import choose_threshold, compare, evaluate, plan
    from hantei.errors import InputError, NotEnoughData, RequirementNotMet
    from hantei.files.file import File
    from hantei.results.comparison import Comparison
    from hantei.results.confusion import Confusion, OccupiedCells
    from hantei.results.evaluation import Evaluation
    from hantei.results.plan import Plan
    from hantei.results.scores import ScoreCounts
    from hantei.results.thresholds import Choice, Thresholds
    from hantei.uncertainty.estimate import Difference, Estimate

# Names load on first use, so that importing hantei costs next to nothing.
_HOMES = {
    "Accumulator": "accumulator",
    "Check": "analyses.gate",
    "Choice": "results.thresholds",
    "Comparison": "results.comparison",
    "Confusion": "results.confusion",
    "Deficit": "analyses.slice_tests",
    "Drift": "analyses.slice_tests",
    "Difference": "uncertainty.estimate",
    "Estimate": "uncertainty.estimate",
    "Evaluation": "results.evaluation",
    "File": "files.file",
    "Finding": "analyses.findings",
    "Guarantee": "analyses.constraints",
    "InputError": "errors",
    "NetBenefit": "analyses.calibration",
    "NotEnoughData": "errors",
    "OccupiedCells": "results.confusion",
    "Plan": "results.plan",
    "Regression": "analyses.regressions",
    "Spread": "analyses.spread",
    "Reliability": "analyses.calibration",
    "RequirementNotMet": "errors",
    "ScoreCounts": "results.scores",
    "Slice": "analyses.slices",
    "Thresholds": "results.thresholds",
    "Verdict": "analyses.comparison",
    "choose_threshold": "api",
    "compare": "api",
    "evaluate": "api",
    "plan": "api",
}

__all__ = [
    "Accumulator", "Check", "Choice", "Comparison", "Confusion", "Deficit", "Difference",
    "Drift", "Estimate", "Evaluation", "File", "Finding", "Guarantee", "InputError", "NetBenefit",
    "NotEnoughData", "OccupiedCells", "Plan", "Regression", "Reliability", "RequirementNotMet",
    "ScoreCounts", "Slice", "Spread", "Thresholds", "Verdict", "__version__", "choose_threshold",
    "compare", "evaluate", "metrics", "plan", "plot",
]  # fmt: skip


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'hantei' has no attribute {name!r}")
    module = importlib.import_module(f"hantei.{_HOMES.get(name, name)}")
    globals()[name] = getattr(module, name) if name in _HOMES else module
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
