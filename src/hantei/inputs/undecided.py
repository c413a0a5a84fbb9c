"""Answers that decide nothing, such as "unsure", a refusal, or no answer at all."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.arrays import narrowest
from hantei.inputs.columns import Columns, Target
from hantei.inputs.labels import Categorical, Label, without_unused
from hantei.inputs.settings import ANY_OTHER, Settings
from hantei.inputs.tags import has_tags
from hantei.inputs.vocabulary import fault_side, words_of_same_classes


@dataclass(frozen=True)
class Undecided:
    """Stands among the predicted labels for an answer that is known to decide nothing."""

    #: None where there was none.
    answer: Label

    def __str__(self) -> str:
        return "" if self.answer is None else str(self.answer)


#: Stands in the truth for a row that has none, until its unit or its sample gives it one.
UNCHECKED = Undecided(...)


def with_missing_unchecked(columns: Columns) -> Columns:
    truth = columns.truth
    if not isinstance(truth, Categorical) or None not in truth.values:
        return columns
    values = [UNCHECKED if value is None else value for value in truth.values]
    return replace(columns, truth=truth.renamed(values))


def without_unchecked(columns: Columns) -> Columns:
    truth = columns.truth
    if not isinstance(truth, Categorical) or UNCHECKED not in truth.values:
        return columns
    return replace(columns, unit=None).take(np.flatnonzero(~truth.equals(UNCHECKED)))


def classes_in(values: Iterable[Label]) -> list[Label]:
    """The values that are neither missing nor undecided."""
    return [value for value in values if value is not None and type(value) is not Undecided]


def abstains_on_missing(settings: Settings) -> bool:
    return not {ANY_OTHER, None, ""}.isdisjoint(settings.abstain or ())


def with_missing_undecided(columns: Columns) -> Columns:
    """A row that lacks the truth too stays incomplete."""
    truth = columns.truth

    def marked(pred: Target) -> Target:
        if not (isinstance(truth, Categorical) and isinstance(pred, Categorical)):
            return pred
        if None not in pred.values or has_tags(truth):
            return pred
        codes = pred.codes.astype(narrowest(len(pred.values) + 1))
        codes[pred.equals(None) & ~truth.equals(None)] = len(pred.values)
        return without_unused(pred._replace(codes=codes, values=[*pred.values, Undecided(None)]))

    return replace(columns, preds={model: marked(pred) for model, pred in columns.preds.items()})


def undecided_answers(
    truth: Collection[Label],
    answers: Collection[Label],
    settings: Settings,
    key: Callable[[Label], Label] = lambda label: label,
) -> frozenset[Label]:
    """Those of a model's answers that decide nothing. Labels of one `key` are one."""
    marked = frozenset(answer for answer in answers if type(answer) is Undecided)
    if not settings.abstain:
        return marked
    classes = set(map(key, classes_in(truth)))
    named = {
        key(value): value for value in classes_in(settings.abstain) if value not in (ANY_OTHER, "")
    }
    if clash := classes & named.keys():
        raise InputError("abstain-is-class", value=min(map(named.__getitem__, clash), key=str))
    keys = {answer: key(answer) for answer in classes_in(answers)}
    undecided = set(named)
    if ANY_OTHER in settings.abstain:
        said = set(keys.values())
        classes |= set(
            map(key, classes_in([*(settings.labels or ()), settings.pos_label, settings.neg_label]))
        )
        if settings.neg_label is not None and not fault_side(settings.neg_label):
            classes |= {answer for answer in said if fault_side(answer) is not None}
        undecided |= said - classes - words_of_same_classes(classes, said)
    return marked | {answer for answer in keys if keys[answer] in undecided}


def decided_rows(pred: Categorical, undecided: frozenset[Label]) -> Categorical:
    """The column with only the answers that decide. Its other rows hold the first of those."""
    if not undecided:
        return pred
    deciding = [value for value in pred.values if value not in undecided]
    if not deciding:
        return pred._replace(codes=np.empty(0, np.uint8), values=[])
    return pred.renamed([deciding[0] if value in undecided else value for value in pred.values])


def commonest_undecided(
    rows: Mapping[Label, float], undecided: frozenset[Label]
) -> tuple[tuple[Label, int], ...]:
    """Each answer that decided nothing with its rows, from the `rows` of every answer."""
    totals: dict[Label, int] = {}
    for value in undecided.intersection(rows):
        answer = value.answer if type(value) is Undecided else value
        totals[answer] = totals.get(answer, 0) + int(rows[value])
    return tuple(sorted(totals.items(), key=lambda item: (-item[1], str(item[0]))))
