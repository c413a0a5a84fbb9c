"""The options of an evaluation, checked once."""

import math
import numbers
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, get_args

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import is_missing
from hantei.inputs.labels import Label

Task: TypeAlias = Literal["binary", "multiclass", "multilabel"]
Intervals: TypeAlias = Literal["safe", "classic", "bootstrap", "none"]
Missing: TypeAlias = Literal["error", "drop"]


class Options(TypedDict, total=False):
    """`Settings` as keyword arguments."""

    pos_label: Label | None
    labels: Any
    threshold: float | None
    lower_is_positive: bool
    task: Task | None
    prevalence: float | None
    confidence: float
    intervals: Intervals
    missing: Missing
    seed: int
    metrics: Any
    calibration: bool
    bins: int


@dataclass(frozen=True)
class Settings:
    """See `hantei.evaluate` for what each option means."""

    pos_label: Label | None = None
    labels: tuple[Label, ...] | None = None
    threshold: float | None = None
    lower_is_positive: bool = False
    task: Task | None = None
    prevalence: float | None = None
    confidence: float = 0.95
    intervals: Intervals = "safe"
    missing: Missing = "error"
    seed: int = 0
    metrics: tuple[str, ...] = ()
    calibration: bool = False
    bins: int = 5

    def needs_rows(self, cluster: object) -> bool:
        """Whether the intervals take the rows themselves, and not their counts alone."""
        return cluster is not None or self.intervals == "bootstrap"

    def __post_init__(self) -> None:
        check_choice("intervals", self.intervals, get_args(Intervals))
        check_choice("missing", self.missing, get_args(Missing))
        if self.task is not None:
            check_choice("task", self.task, get_args(Task))
        if not (is_number(self.confidence) and 0 < self.confidence < 1):
            raise InputError("confidence", value=self.confidence)
        if self.prevalence is not None and not (
            is_number(self.prevalence) and 0 < self.prevalence < 1
        ):
            raise InputError("prevalence", value=self.prevalence)
        if self.threshold is not None and not is_number(self.threshold):
            raise InputError("threshold", value=self.threshold)
        for option, value in (("seed", self.seed), ("bins", self.bins)):
            if not isinstance(value, numbers.Integral) or not 0 <= value < (
                1000 if option == "bins" else math.inf
            ):
                raise InputError(option, value=value)
        object.__setattr__(self, "pos_label", _plain(self.pos_label))
        metrics = (self.metrics,) if isinstance(self.metrics, str) else tuple(self.metrics)
        object.__setattr__(self, "metrics", metrics)
        if self.labels is not None:
            object.__setattr__(self, "labels", read_label_list(self.labels))


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not math.isnan(value)


def check_choice(option: str, value: object, choices: tuple[Any, ...]) -> None:
    if value not in choices:
        raise InputError("choice", option=option, value=value, choices=choices)


def _plain(label: Any) -> Label:
    if np.ndim(label):
        raise InputError("not-a-label", name="pos_label", value=label)
    return (
        label.item()
        if hasattr(label, "item")
        else label.as_py()
        if hasattr(label, "as_py")
        else label
    )


def read_label_list(labels: Any) -> tuple[Label, ...]:
    if isinstance(labels, str | set | frozenset) or not hasattr(labels, "__iter__"):
        raise InputError("label-list", value=labels)
    plain = tuple(labels.tolist() if isinstance(labels, np.ndarray) else labels)
    if not all(type(label) in (str, int) for label in plain):
        plain = tuple(map(_plain, plain))
        if any(map(is_missing, plain)):
            raise InputError("label-list", value=labels)
    if not plain:
        raise InputError("label-list", value=labels)
    if len(set(plain)) < len(plain):
        raise InputError("repeated-labels", labels=plain)
    return plain
