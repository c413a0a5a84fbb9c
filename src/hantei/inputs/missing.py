"""Rows with a missing value, and whether leaving them out is safe."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.arithmetic import MOST_EXACT
from hantei.errors import InputError
from hantei.inputs.arrays import Array, Name, any_in_row
from hantei.inputs.columns import Columns, Target, column_name
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.numbers import Numbers, check_weights, read_numbers
from hantei.inputs.settings import Settings
from hantei.inputs.tags import has_tags
from hantei.inputs.undecided import (
    UNCHECKED,
    abstains_on_missing,
    with_missing_unchecked,
    with_missing_undecided,
)
from hantei.language import Message

#: Leaving rows out is suggested only up to this share of them, or up to two rows.
FEW = 0.05
# Two kinds of row differ if one keeps less than this times the other's share, beyond chance.
_EVEN_RETENTION = 0.95
# Classes must be more even, since the few rows that one loses may be all of its errors.
_EVEN_RETENTION_OF_CLASSES = 0.995
_LEVEL_FOR_ADVICE = 0.05
_LEVEL_FOR_REFUSAL = 0.001
# A truly random sample that is refused has no other mend, so this must hardly ever happen.
_LEVEL_FOR_SAMPLES = 1e-6
_MOST_STRATA = 10_000
_MOST_STRATA_TESTED = 50


class Incomplete(NamedTuple):
    #: Their positions in the input.
    rows: Array
    #: With a count, if there is one, and without weights.
    columns: Columns
    #: The column in which the first of them lacks a value.
    first_missing_column: Name


class MissingSummary(NamedTuple):
    """What the incomplete rows are like."""

    #: How many rows they stand for, and how many there are with them.
    rows: int
    of: int
    #: How they differ from the rest, if they do.
    unlike: Message | None
    #: Whether one of several compared models gave no answer, which dropping would reward.
    is_unanswered: bool
    #: For each model, the rows that another has scored and it has not.
    unscored: dict[str, int]
    #: Whether they lack nothing but a predicted label, and so could count as undecided.
    lack_only_predictions: bool
    lack_only_truth: bool

    @property
    def mend(self) -> Message:
        """What to do about them. Dropping is offered only where it leaves the figures sound."""
        if self.is_unanswered:
            return Message("mend.unanswered", rows=self.rows)
        if self.lack_only_predictions:
            return Message("mend.or-abstain", mend=self._completing)
        if self.lack_only_truth and not are_few(self.rows, self.of):
            return Message("mend.or-sampled", mend=self._completing)
        return self._completing

    @property
    def _completing(self) -> Message:
        if self.unlike is not None:
            return Message("mend.unlike", rows=self.rows, how=self.unlike)
        kind = "drop" if are_few(self.rows, self.of) else "many"
        return Message(f"mend.{kind}", rows=self.rows, of=self.of)


def are_few(rows: int, of: int) -> bool:
    return rows <= max(2, FEW * of)


def complete_batch(batch: Columns, settings: Settings) -> tuple[Columns, Columns | None]:
    """The rows to keep, and any to drop. Only all the batches can show whether that is safe."""
    if not settings.drops_missing:
        return complete(batch, settings), None
    kept, incomplete = split_incomplete(batch, settings)
    return without_zero_weights(kept), incomplete and incomplete.columns


def complete(columns: Columns, settings: Settings) -> Columns:
    """Refuse or drop the rows with a missing value, and leave out those of no weight."""
    kept, incomplete = split_incomplete(columns, settings)
    if incomplete is None:
        return without_zero_weights(kept)
    kept = without_zero_weights(kept)
    summary = assess_missing(kept, incomplete.columns)
    if not settings.drops_missing:
        name = incomplete.first_missing_column
        raise InputError("missing-value", row=incomplete.rows[0], name=name, mend=summary.mend)
    return replace(
        kept, dropped=summary.rows, dropped_unlike=summary.unlike, unscored=summary.unscored
    )


def split_incomplete(
    columns: Columns, settings: Settings, also: Array | None = None, *, is_compared: bool = False
) -> tuple[Columns, Incomplete | None]:
    """The complete rows, and any others. `also` is a mask of more incomplete rows.

    `is_compared` where the columns hold one of several models.
    """
    # No model of a comparison may gain by skipping the hard rows.
    if is_compared or len(columns.models) > 1 or abstains_on_missing(settings):
        columns = with_missing_undecided(columns)
    if settings.is_sampled or columns.unit is not None:
        columns = with_missing_unchecked(columns)
    with_missing = [column for column in columns.required() if _has_missing(column)]
    masks = [missing_mask(column) for column in with_missing]
    is_plain = columns.unit is None and not settings.is_sampled
    if settings.drops_missing and is_plain and (is_compared or len(columns.models) > 1):
        masks = _needed_by_all(columns, with_missing, masks, is_compared)
    if also is not None and also.any():
        masks.append(also)
    if not any(mask.any() for mask in masks):
        return columns, None
    absent = np.logical_or.reduce(masks)
    rows = np.flatnonzero(absent)
    pairs = zip(with_missing, masks, strict=False)  # `also` belongs to no column.
    column = next((column for column, mask in pairs if mask[rows[0]]), columns.truth)
    name = column.name
    if isinstance(column, Numbers) and column.headers and column.values.ndim == 2:
        name = column_name(column.headers[np.isnan(column.values[rows[0]]).argmax()])

    others = replace(columns.take(rows), weight=None, origin=None)
    if others.count is not None:
        count = np.nan_to_num(others.count.values.astype(float), nan=1, posinf=1)
        count = count.clip(0, MOST_EXACT)
        others = replace(others, count=read_numbers(count, others.count.name))
    in_input = rows if columns.origin is None else columns.origin[rows]
    return columns.take(np.flatnonzero(~absent)), Incomplete(in_input, others, name)


def _needed_by_all(
    columns: Columns, with_missing: list[Target], masks: list[Array], is_compared: bool
) -> list[Array]:
    """A row without one model's score stays for the others, if any of them may have one."""
    is_score = [any(column is own for own in columns.scores.values()) for column in with_missing]
    of_scores = list(itertools.compress(masks, is_score))
    is_unscored = np.zeros(columns.truth.rows, bool)
    if len(of_scores) == len(columns.models) and not is_compared:
        is_unscored = np.logical_and.reduce(of_scores)
    return [is_unscored if own else mask for own, mask in zip(is_score, masks, strict=True)]


def without_zero_weights(columns: Columns) -> Columns:
    """Check the weights and counts of complete rows, and leave out the rows that have none."""
    if columns.weight is None and columns.count is None:
        return columns
    with columns.locating():
        weights = [
            check_weights(column, whole=column is columns.count)
            for column in (columns.weight, columns.count)
            if column is not None
        ]
    if not any(column.low == 0 for column in weights):
        return columns
    has_weight = np.logical_and.reduce([column.values > 0 for column in weights])
    return columns.take(np.flatnonzero(has_weight))


def _has_missing(column: Target) -> bool:
    return None in column.values if isinstance(column, Categorical) else column.has_missing


def missing_mask(column: Target) -> Array:
    if isinstance(column, Categorical):
        return column.equals(None)
    return any_in_row(np.isnan(column.values))


def _row_counts(columns: Columns) -> Array:
    return np.ones(columns.truth.rows) if columns.count is None else columns.count.values


def row_total(columns: Columns) -> int:
    return int(_row_counts(columns).sum())


def assess_missing(
    kept: Columns, incomplete: Columns, *, is_compared: bool = False
) -> MissingSummary:
    """Compare the incomplete rows with the rest, in each column where they have a value.

    Raises:
        InputError: The truth is missing according to the model's answer, as it is where only
            flagged rows were checked. Every rate of the remaining rows would be biased.
            Or one of several models lacks predictions that another has.
    """
    kept, incomplete = (replace(columns, unit=None) for columns in (kept, incomplete))
    lacks_truth = missing_mask(incomplete.truth)
    for model, pred in kept.preds.items():
        # A row with no score either is an unused one of a form, if rows of each answer have one.
        if model in kept.scores and isinstance(pred, Categorical) and len(pred.values) > 1:
            lacks_truth = lacks_truth & ~missing_mask(incomplete.scores[model])
    if lacks_truth.any():
        unchecked = incomplete.take(np.flatnonzero(lacks_truth))
        by_answer = list(_prediction_strata(kept, unchecked))
        uneven = _most_uneven(by_answer, _LEVEL_FOR_REFUSAL)
        if uneven and not _is_reweighted(kept, unchecked, by_answer.index(uneven)):
            raise InputError("truth-missing-by-answer", name=kept.truth.name, how=uneven.how)
    refuse_unpredicted(_unanswered(incomplete.preds, incomplete))
    strata = _truth_strata(kept, incomplete)
    strata += _prediction_strata(kept, incomplete)
    for name in kept.by:
        strata += _label_strata(kept.by[name], incomplete.by[name], kept, incomplete)
    strata += _correctness_strata(kept, incomplete)
    rows = row_total(incomplete)
    answers = (*incomplete.preds.values(), *incomplete.scores.values())
    uneven = _most_uneven(strata, _LEVEL_FOR_ADVICE)
    return MissingSummary(
        rows=rows,
        of=rows + row_total(kept),
        unlike=None if uneven is None else uneven.how,
        is_unanswered=(is_compared or len(kept.models) > 1) and any(map(_has_missing, answers)),
        unscored=_unanswered(incomplete.scores, incomplete),
        lack_only_truth=not any(map(_has_missing, incomplete.required()[1:])),
        lack_only_predictions=isinstance(incomplete.truth, Categorical)
        and not has_tags(incomplete.truth)
        and not any(map(_has_missing, replace(incomplete, preds={}).required())),
    )


def uneven_truth(kept: Columns, lost: Columns) -> Message | None:
    """How the classes of the rows that are left out differ from the rest, if they surely do."""
    uneven = _most_uneven(_truth_strata(kept, lost), _LEVEL_FOR_REFUSAL)
    return uneven.how if uneven else None


def uneven_checking(
    columns: Columns, is_checked: Array, strata: Categorical, is_partial: Array
) -> tuple[Message | None, Message | None]:
    """How the share checked differs within a stratum: by the models' answers, and by the slices."""
    by_answer: list[_Stratum] = []
    by_slice: list[_Stratum] = []
    answers = replace(columns, truth=strata, weight=None, cluster=None, unit=None, origin=None)
    for code in np.flatnonzero(is_partial)[:_MOST_STRATA_TESTED]:
        is_own = strata.codes == code
        kept, lost = (
            answers.take(np.flatnonzero(is_own & side)) for side in (is_checked, ~is_checked)
        )
        by_answer += _prediction_strata(kept, lost)
        for name in kept.by:
            by_slice += _label_strata(kept.by[name], lost.by[name], kept, lost)
    of_answers = _most_uneven(by_answer, _LEVEL_FOR_SAMPLES)
    of_slices = _most_uneven(by_slice, _LEVEL_FOR_REFUSAL)
    return of_answers.how if of_answers else None, of_slices.how if of_slices else None


def _unanswered(answers: Mapping[str, Target], incomplete: Columns) -> dict[str, int]:
    """For each model that has any, the rows that lack only its answer among the models'."""
    if len(incomplete.models) < 2:
        return {}
    lacks = {model: missing_mask(column) for model, column in answers.items()}
    by_any = [*lacks.values(), *(np.zeros(1, bool) for m in incomplete.models if m not in lacks)]
    could = ~functools.reduce(np.logical_and, by_any) & ~missing_mask(incomplete.truth)
    rows = {
        model: int(_row_counts(incomplete)[mask & could].sum()) for model, mask in lacks.items()
    }
    return {model: count for model, count in rows.items() if count}


def refuse_unpredicted(rows_by_model: Mapping[str, int]) -> None:
    """In a comparison, leaving such rows out would let a model win by skipping the hard ones."""
    for model, rows in rows_by_model.items():
        raise InputError("unpredicted-rows", model=model, rows=rows)


class _Stratum(NamedTuple):
    """One kind of row, such as those predicted NG: how many are of it, and how many could be."""

    kind: Message
    kept: float
    kept_total: float
    lost: float
    lost_total: float
    even_retention: float = _EVEN_RETENTION

    @property
    def size(self) -> float:
        return self.kept + self.lost

    @property
    def rest(self) -> float:
        return self.kept_total + self.lost_total - self.size

    @property
    def lost_shares(self) -> tuple[float, float]:
        """Of its own rows, and of the others."""
        return self.lost / self.size, (self.lost_total - self.lost) / self.rest

    @property
    def how(self) -> Message:
        share, rest = self.lost_shares
        return Message("gaps.differ", kind=self.kind, share=share, rest=rest)


def _is_reweighted(kept: Columns, unchecked: Columns, number: int) -> bool:
    """Whether the weights give one stratum of the answers back the share that it has in all."""
    if kept.weight is None:
        return False
    weights = read_numbers(kept.weight.values * _row_counts(kept), kept.weight.name)
    plain = list(_prediction_strata(kept, unchecked))[number]
    weighted = list(_prediction_strata(replace(kept, count=weights), unchecked))[number]
    share = weighted.kept / weighted.kept_total
    in_all = plain.size / (plain.size + plain.rest)
    in_kept = plain.kept / plain.kept_total
    return abs(share - in_all) < abs(share - in_kept) / 2


def _truth_strata(kept: Columns, lost: Columns) -> list[_Stratum]:
    strata = _label_strata(kept.truth, lost.truth, kept, lost)
    return [stratum._replace(even_retention=_EVEN_RETENTION_OF_CLASSES) for stratum in strata]


def _prediction_strata(kept: Columns, lost: Columns) -> Iterator[_Stratum]:
    for model in kept.preds:
        yield from _label_strata(kept.preds[model], lost.preds[model], kept, lost)
    for model in kept.scores:
        yield from _score_strata(kept.scores[model], lost.scores[model], kept, lost)


def _label_strata(
    kept_column: Target, lost_column: Target, kept: Columns, lost: Columns
) -> Iterator[_Stratum]:
    if not isinstance(kept_column, Categorical) or not isinstance(lost_column, Categorical):
        return
    kept_rows = rows_by_label(kept_column, kept)
    lost_rows = rows_by_label(lost_column, lost)
    kept_total = sum(kept_rows.values())
    lost_total = sum(lost_rows.values())
    labels = kept_rows | lost_rows
    if len(labels) > _MOST_STRATA or UNCHECKED in labels:
        return
    for label in sorted(labels, key=str):
        kind = Message("gaps.label", name=kept_column.name, value=label)
        yield _Stratum(
            kind, kept_rows.get(label, 0), kept_total, lost_rows.get(label, 0), lost_total
        )


def rows_by_label(column: Categorical, columns: Columns) -> dict[Label, float]:
    """How many rows hold each label. A missing value is no label."""
    counts = None if columns.count is None else columns.count.values
    sums = np.bincount(column.codes, counts, len(column.values)).tolist()
    pairs = zip(column.values, sums, strict=True)
    return {label: rows for label, rows in pairs if label is not None}


def _score_strata(
    kept_column: Numbers, lost_column: Numbers, kept: Columns, lost: Columns
) -> Iterator[_Stratum]:
    """The rows on either side of each quartile of the incomplete rows' scores."""
    kept_scores = _last_column(kept_column.values)
    lost_scores = _last_column(lost_column.values)
    is_known = ~np.isnan(lost_scores)
    lost_scores = lost_scores[is_known]
    kept_counts = _row_counts(kept)
    lost_counts = _row_counts(lost)[is_known]
    if not len(lost_scores):
        return
    edges = np.quantile(lost_scores, [0, 0.25, 0.5, 0.75, 1], method="nearest")
    sides = [("below", np.less, edges[0]), *(("above", np.greater, e) for e in np.unique(edges))]
    for side, compare, edge in sides:
        yield _Stratum(
            Message(f"gaps.{side}", name=kept_column.name, value=float(edge)),
            kept_counts[compare(kept_scores, edge)].sum(),
            kept_counts.sum(),
            lost_counts[compare(lost_scores, edge)].sum(),
            lost_counts.sum(),
        )


def _last_column(scores: Array) -> Array:
    return scores if scores.ndim == 1 else scores[:, -1]


def _correctness_strata(kept: Columns, lost: Columns) -> Iterator[_Stratum]:
    """The rows that are predicted rightly."""
    for model in kept.preds:
        counts: list[float] = []
        for rows in (kept, lost):
            truth, pred = rows.truth, rows.preds[model]
            if not isinstance(truth, Categorical) or not isinstance(pred, Categorical):
                return
            is_right = truth.agrees_with(pred)
            is_known = ~(truth.equals(None) | pred.equals(None))
            counts += [
                _row_counts(rows)[is_right & is_known].sum(),
                _row_counts(rows)[is_known].sum(),
            ]
        yield _Stratum(Message("gaps.right"), *counts)


def _most_uneven(strata: list[_Stratum], level: float) -> _Stratum | None:
    """The stratum whose share of incomplete rows differs most surely from the other rows'."""
    from scipy.special import betainc

    def tail(part: float, of: float, share: float) -> float:
        """The smaller tail of the binomial, which is above that of Fisher's exact test."""
        at_least = betainc(part, of - part + 1, share) if part else 1.0
        at_most = betainc(of - part, part + 1, 1 - share) if part < of else 1.0
        return float(min(at_least, at_most))

    found = {}
    for at, stratum in enumerate(strata):
        if not (stratum.size and stratum.rest and stratum.kept_total and stratum.lost_total):
            continue
        lost, lost_elsewhere = stratum.lost_shares
        least_kept, most_kept = sorted([1 - lost, 1 - lost_elsewhere])
        share = stratum.size / (stratum.size + stratum.rest)
        p_value = min(
            tail(stratum.lost, stratum.lost_total, share),
            tail(stratum.kept, stratum.kept_total, share),
        )
        if least_kept < stratum.even_retention * most_kept and p_value < level / len(strata):
            # A label that loses more than the rest makes the plainest message.
            found[at] = stratum.kind.key != "gaps.label", lost < lost_elsewhere, p_value
    return strata[min(found, key=found.__getitem__)] if found else None
