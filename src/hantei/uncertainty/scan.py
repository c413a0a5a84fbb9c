"""The conditions, on one column or on two, under which errors are commonest."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from hantei.inputs.arrays import Array
from hantei.parallel import each

#: The positions of one or two columns, each with that of one of its conditions.
Rule: TypeAlias = tuple[tuple[int, int], ...]

_SHORTLIST = 40
# A rule that gains less than this in log likelihood could hardly be confirmed.
_LEAST_GAIN = 3.0


class Sample(NamedTuple):
    """The rows that are searched, with the errors first."""

    #: For each column, each row's bin, and for each condition the bins that meet it.
    codes: Sequence[Array]
    members: Sequence[Array]
    errors: int
    #: Scaled so that the sum is the effective number of rows. None where each is 1.
    mass: Array | None


def meets(rule: Rule, codes: Sequence[Array], members: Sequence[Array]) -> Array:
    masks = [members[column][condition].take(codes[column]) for column, condition in rule]
    return np.asarray(np.logical_and.reduce(masks))


def best_rules(sample: Sample, most: int, advance: Callable[[], None]) -> Iterator[Rule]:
    """Best first. Each is judged on the rows that no earlier one holds, so none repeats one."""
    columns = range(len(sample.codes))
    subsets = [*zip(columns), *itertools.combinations(columns, 2)]

    def best_of(subset: tuple[int, ...]) -> list[tuple[float, Rule]]:
        advance()
        return _best_of_columns(sample, subset)

    found = each(best_of, subsets, len(subsets) * len(sample.codes[0]))
    ranked = sorted(itertools.chain(*found), key=lambda own: -own[0])[:_SHORTLIST]
    masks = {rule: meets(rule, sample.codes, sample.members) for _, rule in ranked}
    left = np.ones(len(sample.codes[0])) if sample.mass is None else sample.mass.copy()
    for _ in range(min(most, len(masks))):
        wrong = left[: sample.errors]
        errors = np.array([wrong @ mask[: sample.errors] for mask in masks.values()])
        rows = np.array([left @ mask for mask in masks.values()])
        gains = _gain(errors, rows, wrong.sum(), left.sum())
        best = int(np.argmax(gains - [_cost(sample, rule) for rule in masks]))
        if gains[best] < _LEAST_GAIN:
            return
        rule = list(masks)[best]
        left[masks.pop(rule)] = 0
        yield rule


def _cost(sample: Sample, rule: Rule) -> float:
    """The log of the number of rules like it. A second column must gain that much to be added."""
    return float(sum(np.log(len(sample.codes) * len(sample.members[at])) for at, _ in rule))


def _best_of_columns(sample: Sample, subset: tuple[int, ...]) -> list[tuple[float, Rule]]:
    members = [sample.members[column].astype(float) for column in subset]
    shape = [own.shape[1] for own in members]
    cells = sample.codes[subset[0]]
    if len(subset) == 2:
        cells = cells.astype(np.uint16) * np.uint16(shape[1]) + sample.codes[subset[1]]

    def table(rows: slice) -> tuple[Array, float]:
        mass = None if sample.mass is None else sample.mass[rows]
        by_bin = np.bincount(cells[rows], mass, int(np.prod(shape))).reshape(shape)
        by_rule = np.einsum("ca,a...->c...", members[0], by_bin)
        if len(subset) == 2:
            by_rule = np.einsum("cb,db->cd", by_rule, members[1])
        return by_rule, float(by_bin.sum())

    (errors, all_errors), (rows, all_rows) = table(slice(sample.errors)), table(slice(None))
    gains = _gain(errors, rows, all_errors, all_rows)
    # One column may well hold several weak groups.
    top = np.argsort(-gains)[:3].tolist() if len(subset) == 1 else [int(gains.argmax())]
    rules = [
        tuple(zip(subset, map(int, np.unravel_index(at, gains.shape)), strict=True)) for at in top
    ]
    return [(gains.flat[at] - _cost(sample, r), r) for at, r in zip(top, rules, strict=True)]


def _gain(errors: Array, rows: Array, all_errors: float, all_rows: float) -> Array:
    """The log likelihood ratio of a higher rate inside than outside (Kulldorff 1997)."""

    def log_likelihood(wrong: Array, of: Array) -> Array:
        entropy = scipy.special.entr
        return np.asarray(entropy(of) - entropy(wrong) - entropy(np.maximum(of - wrong, 0)))

    gains = np.zeros(errors.shape)
    is_higher = errors * all_rows > rows * all_errors * (1 + 1e-9)
    wrong, of = errors[is_higher], rows[is_higher]
    outside = np.maximum(all_errors - wrong, 0), np.maximum(all_rows - of, 0)
    overall = log_likelihood(np.array(all_errors), np.array(all_rows))
    gains[is_higher] = log_likelihood(wrong, of) + log_likelihood(*outside) - overall
    return gains
