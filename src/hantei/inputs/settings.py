"""The options of an evaluation, checked once."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, TypeAlias, TypeGuard, get_args

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import is_missing
from hantei.inputs.labels import Label

TaskName: TypeAlias = Literal["binary", "multiclass", "multilabel"]
Intervals: TypeAlias = Literal["safe", "classic", "bootstrap", "none"]
Missing: TypeAlias = Literal["error", "drop"]

#: One label, or several.
Labels: TypeAlias = Label | Sequence[Label]

#: In `abstain`, any answer that is no class of the truth, or is missing.
ANY_OTHER = "*"

_MOST_BINS = 999


class Estimation(NamedTuple):
    """The settings that bear on an estimate, once the rows are counted."""

    intervals: Intervals
    confidence: float
    seed: int
    prevalence: float | None

    def random(self) -> np.random.Generator:
        """A fresh generator, so that a result does not depend on what was asked before it."""
        return np.random.default_rng(self.seed)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`hantei.arguments` says what each option means."""

    pos_label: Label | None = None
    labels: Sequence[Label] | None = None
    threshold: float | None = None
    lower_is_positive: bool = False
    task: TaskName | None = None
    abstain: Labels | None = None
    prevalence: float | None = None
    confidence: float = 0.95
    intervals: Intervals = "safe"
    missing: Missing = "error"
    seed: int = 0
    metrics: Sequence[str] = ()
    calibration: bool = False
    bins: int = 5

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Settings":
        """From those of a public function's arguments that are settings."""
        return cls(**{name: arguments[name] for name in _NAMES if name in arguments})

    @property
    def estimation(self) -> Estimation:
        return Estimation(self.intervals, self.confidence, self.seed, self.prevalence)

    def __post_init__(self) -> None:
        check_choice("intervals", self.intervals, get_args(Intervals))
        check_choice("missing", self.missing, get_args(Missing))
        if self.task is not None:
            check_choice("task", self.task, get_args(TaskName))
        if not _is_share(self.confidence):
            raise InputError("confidence", value=self.confidence)
        if self.prevalence is not None and not _is_share(self.prevalence):
            raise InputError("prevalence", value=self.prevalence)
        if self.threshold is not None and not is_number(self.threshold):
            raise InputError("threshold", value=self.threshold)
        if not _is_whole(self.seed):
            raise InputError("seed", value=self.seed)
        if not _is_whole(self.bins) or self.bins > _MOST_BINS:
            raise InputError("bins", value=self.bins)
        given: object = () if self.metrics is None else self.metrics
        object.__setattr__(self, "metrics", as_texts(given))
        object.__setattr__(self, "pos_label", _plain_label(self.pos_label))
        object.__setattr__(self, "abstain", _some_labels(self.abstain))
        if self.labels is not None:
            object.__setattr__(self, "labels", read_label_list(self.labels))


_NAMES = [entry.name for entry in fields(Settings)]


def as_texts(given: object) -> tuple[str, ...]:
    """One name or condition, or several."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(str, given))
    return (str(given),)


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, numbers.Real) and not math.isnan(value)


def _is_share(value: object) -> bool:
    return is_number(value) and 0 < value < 1


def _is_whole(value: object) -> bool:
    return isinstance(value, numbers.Integral) and int(value) >= 0


def check_choice(option: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError("choice", option=option, value=value, choices=choices)


def _plain_label(label: Label) -> Label:
    """A Python value in place of a scalar of NumPy, PyTorch or Arrow."""
    if np.ndim(label):
        raise InputError("not-a-label", name="pos_label", value=label)
    if hasattr(label, "item"):
        return label.item()
    return label.as_py() if hasattr(label, "as_py") else label


def _some_labels(given: Labels) -> tuple[Label, ...] | None:
    if given is None:
        return None
    are_several = isinstance(given, set | frozenset | list | tuple | range) or np.ndim(given)
    return tuple(map(_plain_label, given if are_several else [given])) or None


def read_label_list(labels: Iterable[Label]) -> tuple[Label, ...]:
    if isinstance(labels, str | set | frozenset) or not hasattr(labels, "__iter__"):
        raise InputError("label-list", value=labels)
    plain = tuple(labels.tolist() if isinstance(labels, np.ndarray) else labels)
    if not all(type(label) in (str, int) for label in plain):
        plain = tuple(map(_plain_label, plain))
        if any(map(is_missing, plain)):
            raise InputError("label-list", value=labels)
    if not plain:
        raise InputError("label-list", value=labels)
    if len(set(plain)) < len(plain):
        raise InputError("repeated-labels", labels=plain)
    return plain
