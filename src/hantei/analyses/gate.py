"""Requirements that a result must meet, on these rows or beyond chance."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from hantei.analyses.conditions import Condition, parse_condition
from hantei.errors import InputError
from hantei.formulas.metric import Metric
from hantei.inputs.settings import as_texts
from hantei.language import Message
from hantei.uncertainty.estimate import Estimate


class Subject(NamedTuple):
    """An estimate that a condition is about, and in a comparison whose it is."""

    metric: Metric
    estimate: Estimate
    model: str | None = None
    #: Why it can meet no requirement, whatever its value.
    objection: Message | None = None
    is_weighted: bool = False
    #: The name of the slice that it is of, if it is of one.
    slice: Message | None = None


class Gated(Protocol):
    @property
    def confidence(self) -> float: ...

    @property
    def one_sided(self) -> "Gated":
        """The same, with intervals of which each end alone holds with the confidence."""

    def subjects(self, condition: Condition) -> Iterator[Subject]: ...


class Grounds:
    """What the words for a check need. It is no dataclass, so that frames leave it whole."""

    def __init__(
        self, condition: Condition, subject: Subject, confidence: float, is_proof: bool
    ) -> None:
        self.condition = condition
        self.subject = subject
        self.confidence = confidence
        self.is_proof = is_proof


@dataclass(frozen=True)
class Check:
    """The outcome of one requirement. It is true if the requirement is met.

    Attributes:
        condition: The requirement, such as "recall>=0.9".
        passed: Whether it is met. An undefined figure meets none.
        value: The figure that was judged.
        model: In a comparison, the candidate that was judged.
        bound: The figure's one-sided limit at the confidence, on the side that the condition
            guards. NaN where it has none, or the condition names an end or a p-value itself.
        proven: Whether that limit meets the condition too.
        slice: For a condition on slices, the one that was judged, such as "line = C". For a
            gap, the highest and the lowest.
    """

    condition: str
    passed: bool
    value: float
    model: str | None
    bound: float = field(repr=False)
    proven: bool = field(repr=False)
    _grounds: Grounds = field(repr=False, compare=False)

    @property
    def slice(self) -> str | None:
        name = self._grounds.subject.slice
        return None if name is None else str(name)

    def __bool__(self) -> bool:
        return self.passed


def check_all(requirements: Iterable[object], analysis: Gated, *, prove: bool) -> list[Check]:
    """Conditions that must all hold need no correction for their number (Berger 1982)."""
    if prove and analysis.confidence <= 0.5:
        raise InputError("proof-confidence", value=analysis.confidence)
    texts = [text for given in requirements for text in as_texts(given)]
    if prove and not texts:
        raise InputError("nothing-to-prove")
    return [
        check
        for condition in map(parse_condition, texts)
        for check in _checks(condition, analysis, prove)
    ]


def _checks(condition: Condition, analysis: Gated, prove: bool) -> Iterator[Check]:
    if prove and condition.end != "value":
        raise InputError("proof-of-end", condition=condition.text, end=condition.end)
    subjects = list(analysis.subjects(condition))
    bounds = [math.nan] * len(subjects)
    if condition.end == "value" and analysis.confidence > 0.5:
        one_sided = (subject.estimate for subject in analysis.one_sided.subjects(condition))
        bounds = [limits.low if condition.is_floor else limits.high for limits in one_sided]
    for subject, bound in zip(subjects, bounds, strict=True):
        if prove and subject.estimate.optimistic:
            raise InputError("proof-in-sample")
        value = getattr(subject.estimate, condition.end)
        is_met = condition.holds(value) and subject.objection is None
        proven = is_met and condition.holds(bound) and not subject.estimate.optimistic
        grounds = Grounds(condition, subject, analysis.confidence, prove)
        passed = proven if prove else is_met
        yield Check(condition.text, passed, value, subject.model, bound, proven, grounds)
