"""The options of an evaluation, checked once."""

import math
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple, TypeAlias, TypeGuard, get_args

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import is_missing
from hantei.inputs.labels import Label
from hantei.inputs.vocabulary import UNCHECKED_WORDS, casefolded

TaskName: TypeAlias = Literal["binary", "multiclass", "multilabel"]
Intervals: TypeAlias = Literal["safe", "classic", "bootstrap", "none"]
MissingRule: TypeAlias = Literal["error", "drop", "sampled"]
Missing: TypeAlias = MissingRule | Sequence[MissingRule]
Period: TypeAlias = Literal["hour", "day", "week", "month", "year"]
Terms: TypeAlias = Literal["ml", "inspection", "clinical"]

#: One label, or several.
Labels: TypeAlias = Label | Sequence[Label]

#: One, or one for each model or label by its name.
Threshold: TypeAlias = float | Mapping[Any, Any]
Direction: TypeAlias = bool | Mapping[str, bool]

ClassNames: TypeAlias = Sequence[str] | Mapping[Any, str]

#: In `abstain`, any answer that is no class of the truth, or is missing.
ANY_OTHER = "*"

_MOST_BINS = 999
# Rows that nobody checked are missing values, which may be left out only where that biases nothing.
# The last three are also what data sets call the pixels that are no cases.
_NOT_TO_IGNORE = {"", *UNCHECKED_WORDS} - {"unknown", "unlabeled", "unlabelled"}


class Estimation(NamedTuple):
    """The settings that bear on an estimate, once the rows are counted."""

    intervals: Intervals
    confidence: float
    seed: int
    prevalence: float | None

    @property
    def unadjusted(self) -> "Estimation":
        """At the prevalence of the rows themselves."""
        return self._replace(prevalence=None)

    def random(self) -> np.random.Generator:
        """A fresh generator, so that a result does not depend on what was asked before it."""
        return np.random.default_rng(self.seed)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`hantei.arguments` says what each option means."""

    pos_label: Label | None = None
    neg_label: Label | None = None
    labels: Sequence[Label] | None = None
    threshold: Threshold | None = None
    review_from: float | None = None
    lower_is_positive: Direction = False
    task: TaskName | None = None
    logits: bool = False
    class_names: ClassNames | None = None
    class_axis: int | None = None
    ignore: Labels | None = None
    abstain: Labels | None = None
    prevalence: float | None = None
    confidence: float = 0.95
    intervals: Intervals = "safe"
    missing: Missing = "error"
    seed: int = 0
    metrics: Sequence[str] = ()
    only: Sequence[str] | None = None
    calibration: bool = False
    bins: int = 5
    every: Period | None = None
    terms: Terms | None = None

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> "Settings":
        """From those of a public function's arguments that are settings."""
        return cls(**{name: arguments[name] for name in _NAMES if name in arguments})

    @property
    def drops_missing(self) -> bool:
        return "drop" in as_texts(self.missing)

    @property
    def has_threshold(self) -> bool:
        return self.threshold is not None or self.review_from is not None

    @property
    def is_sampled(self) -> bool:
        return "sampled" in as_texts(self.missing)

    @property
    def estimation(self) -> Estimation:
        return Estimation(self.intervals, self.confidence, self.seed, self.prevalence)

    def __post_init__(self) -> None:
        check_choice("intervals", self.intervals, get_args(Intervals))
        for rule in as_texts(self.missing):
            check_choice("missing", rule, get_args(MissingRule))
        for option, choices in (("task", TaskName), ("every", Period), ("terms", Terms)):
            if (value := getattr(self, option)) is not None:
                check_choice(option, value, get_args(choices))
        if self.review_from is not None and not is_number(self.review_from):
            raise InputError("review_from", value=self.review_from)
        if not _is_share(self.confidence):
            raise InputError("confidence", value=self.confidence)
        if self.prevalence is not None and not _is_share(self.prevalence):
            raise InputError("prevalence", value=self.prevalence)
        for threshold in _each_value(self.threshold):
            if threshold is not None and not is_number(threshold):
                raise InputError("threshold", value=threshold)
        if not _is_whole(self.seed):
            raise InputError("seed", value=self.seed)
        if not _is_whole(self.bins) or self.bins > _MOST_BINS:
            raise InputError("bins", value=self.bins)
        given: object = () if self.metrics is None else self.metrics
        object.__setattr__(self, "metrics", as_texts(given))
        if self.only is not None:
            object.__setattr__(self, "only", as_texts(self.only))
            if not self.only:
                raise InputError("only-nothing")
        if self.logits and any(_each_value(self.lower_is_positive)):
            raise InputError("logits-reversed")
        if not isinstance(self.class_axis, numbers.Integral | None):
            raise InputError("class-axis", value=self.class_axis)
        self._read_labels()

    def _read_labels(self) -> None:
        """The options that name classes, as plain values. A class's name becomes its number."""
        names = None if self.class_names is None else _read_class_names(self.class_names)
        number_of: dict[Label, int] = {name: number for number, name in (names or {}).items()}

        def numbered(labels: Sequence[Label] | None) -> tuple[Label, ...] | None:
            return None if labels is None else tuple(number_of.get(v, v) for v in labels)

        positive = _plain_label(self.pos_label, "pos_label")
        negative = _plain_label(self.neg_label, "neg_label")
        ignore = _some_labels(self.ignore)
        if any(is_missing(v) or casefolded(v) in _NOT_TO_IGNORE for v in ignore or ()):
            raise InputError("ignore-missing")
        plain = {
            "class_names": names,
            "pos_label": number_of.get(positive, positive),
            "neg_label": number_of.get(negative, negative),
            "labels": None if self.labels is None else numbered(read_label_list(self.labels)),
            "ignore": numbered(ignore),
            "abstain": numbered(_some_labels(self.abstain)),
        }
        for option, value in plain.items():
            object.__setattr__(self, option, value)

    @property
    def names_by_number(self) -> Mapping[int, str]:
        return self.class_names if isinstance(self.class_names, Mapping) else {}


_NAMES = [entry.name for entry in fields(Settings)]


def _each_value(given: object) -> list[object]:
    if not isinstance(given, Mapping):
        return [given]
    return [value for own in given.values() for value in _each_value(own)]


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


def _plain_label(label: Label, option: str = "labels") -> Label:
    """A Python value in place of a scalar of NumPy, PyTorch or Arrow."""
    if np.ndim(label):
        raise InputError("not-a-label", name=option, value=label)
    if hasattr(label, "item"):
        return label.item()
    return label.as_py() if hasattr(label, "as_py") else label


def _some_labels(given: Labels) -> tuple[Label, ...] | None:
    if given is None:
        return None
    are_several = isinstance(given, set | frozenset | list | tuple | range) or np.ndim(given)
    return tuple(map(_plain_label, given if are_several else [given])) or None


def _read_class_names(given: ClassNames) -> dict[int, str]:
    """The keys of a dict may be text, as they are once it has been through JSON."""
    try:
        pairs = given.items() if isinstance(given, Mapping) else enumerate(given)
        names = {int(number): str(name) for number, name in pairs}
    except (TypeError, ValueError):
        names = {}
    if not names or isinstance(given, str | set | frozenset):
        raise InputError("class-names", value=given)
    # ImageNet has two classes called crane.
    uses = Counter(names.values())
    return {n: name if uses[name] == 1 else f"{name} ({n})" for n, name in names.items()}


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
