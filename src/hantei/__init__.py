"""Evaluate classifiers: exact, fast, and honest about uncertainty.

Names load on first use, so that importing hantei costs next to nothing.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from hantei import metrics, plot
    from hantei.analyses.accumulator import Accumulator
    from hantei.analyses.comparison import Comparison
    from hantei.analyses.evaluation import Evaluation
    from hantei.analyses.findings import Finding
    from hantei.analyses.threshold import Thresholds
    from hantei.api import choose_threshold, compare, evaluate
    from hantei.counts.confusion import Confusion
    from hantei.counts.scores import ScoreCounts
    from hantei.errors import InputError, NotEnoughData, RequirementNotMet
    from hantei.files.file import File
    from hantei.uncertainty.estimate import Estimate

_HOMES = {
    "Accumulator": "analyses.accumulator",
    "Comparison": "analyses.comparison",
    "Confusion": "counts.confusion",
    "Estimate": "uncertainty.estimate",
    "Evaluation": "analyses.evaluation",
    "File": "files.file",
    "Finding": "analyses.findings",
    "InputError": "errors",
    "NotEnoughData": "errors",
    "RequirementNotMet": "errors",
    "ScoreCounts": "counts.scores",
    "Thresholds": "analyses.threshold",
    "choose_threshold": "api",
    "compare": "api",
    "evaluate": "api",
}

__all__ = [
    "Accumulator",
    "Comparison",
    "Confusion",
    "Estimate",
    "Evaluation",
    "File",
    "Finding",
    "InputError",
    "NotEnoughData",
    "RequirementNotMet",
    "ScoreCounts",
    "Thresholds",
    "choose_threshold",
    "compare",
    "evaluate",
    "metrics",
    "plot",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'hantei' has no attribute {name!r}")
    module = importlib.import_module(f"hantei.{_HOMES.get(name, name)}")
    globals()[name] = getattr(module, name) if name in _HOMES else module
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
