"""Conditions such as "recall>=0.9". They are parsed, never evaluated as code."""

import operator
import re
from typing import NamedTuple

from hantei.arithmetic import Values
from hantei.errors import InputError
from hantei.formulas.metric import Metric
from hantei.inputs.vocabulary import normalize_text

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_CONDITION = re.compile(
    r"(?:(?P<diff>diff\.)|(?P<gap>gap\.))?(?P<metric>[^<>=\[\]]+?)(?:\[(?P<label>.+)\])?"
    r"(?:\.(?P<end>low|high|value|p_value|p_holm))?"
    r" ?(?P<sign>[<>]=?) ?"
    r"(?P<number>[-+]?(?:\d+\.?\d*|\.\d+))(?P<power>e[-+]?\d{1,3}| ?%| ?ppm)?",
    re.ASCII,
)
_P_VALUES = ("p_value", "p_holm")
_LONGEST = 300


class Condition(NamedTuple):
    text: str
    metric: str
    sign: str
    bound: float
    #: "value", an end of the interval, or a p-value.
    end: str = "value"
    #: What stands in brackets: a class, a slice such as "line=C", or the column of a gap.
    label: str | None = None
    #: Whether it is about the difference between two models.
    diff: bool = False
    #: Whether it is about the largest figure of a group less the smallest.
    gap: bool = False

    @property
    def is_floor(self) -> bool:
        """Whether the figure must be high enough, and not low enough."""
        return self.sign.startswith(">")

    @property
    def is_of_p_value(self) -> bool:
        return self.end in _P_VALUES

    def holds(self, value: Values) -> Values:
        """Never for NaN."""
        return _SIGNS[self.sign](value, self.bound)

    def check_scale(self, metric: Metric) -> None:
        """Refuse "recall>=95", which could never hold, and "fpr<=5", which always would."""
        low, high = metric.bounds
        if self.is_of_p_value:
            low, high = 0, 1
        elif self.diff:
            low, high = low - high, high - low
        elif self.gap:
            low, high = 0, high - low
        if not low <= self.bound <= high:
            raise InputError("condition-scale", condition=self.text, low=low, high=high)


def as_number(text: str) -> float:
    """
    >>> as_number("2.5%"), as_number("500 ppm")
    (0.025, 0.0005)
    """
    return float(re.sub(" ?ppm$", "e-6", re.sub(" ?%$", "e-2", text)))


def parse_condition(text: object) -> Condition:
    """
    >>> condition = parse_condition("recall.low ≥ 90%")
    >>> condition.metric, condition.end, condition.sign, condition.bound
    ('recall', 'low', '>=', 0.9)
    """
    plain = re.sub("[≤≦]", "<=", re.sub("[≥≧]", ">=", normalize_text(str(text)[:_LONGEST])))
    match = _CONDITION.fullmatch(plain) if len(str(text)) < _LONGEST else None
    if match is None or (match["end"] in _P_VALUES and not match["diff"]):
        raise InputError("condition", condition=text)
    if match["gap"] and not match["label"]:
        raise InputError("gap-needs-column", condition=plain)
    return Condition(
        text=plain,
        metric=match["metric"],
        sign=match["sign"],
        bound=as_number(match["number"] + (match["power"] or "")),
        end=match["end"] or "value",
        label=match["label"],
        diff=bool(match["diff"]),
        gap=bool(match["gap"]),
    )
