"""Where the model fails, found on one half of the rows and confirmed on the other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.features import Feature
from hantei.analyses.listing import needs_for
from hantei.analyses.searched_columns import SearchedRows, searched_rows
from hantei.analyses.slice_tests import Deficit, Slicing
from hantei.analyses.slices import FoundSlices
from hantei.counts.summarize import Needs, summarize
from hantei.formulas.lookup import find_metric
from hantei.inputs.arrays import Array
from hantei.inputs.groups import Grouping, SliceColumn
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Estimation
from hantei.inputs.task import BinaryTask
from hantei.language import Message
from hantei.progress import steps
from hantei.uncertainty.groups import group_evidence, worse_than_rest
from hantei.uncertainty.scan import Rule, Sample, best_rules, meets
from hantei.uncertainty.significance import holm

#: Of each kind of error, at most so many slices are put to the test.
MOST_FOUND = 4
# Of more rows that are right, so many stand for them all in the search.
_MOST_RIGHT_ROWS = 100_000


class _Target(NamedTuple):
    """One kind of error: the metric that it lowers, the rows that could have it, and which do."""

    metric: str
    can_err: Array
    is_wrong: Array


def find_slices(model: ModelAnalysis) -> FoundSlices:
    searched = searched_rows(model)
    rows, features = searched.rows, searched.features
    if not features:
        return FoundSlices([], {}, [], searched.skipped)
    targets = _targets(rows)
    order, in_search = _halves(searched, targets[0].is_wrong, model.settings.seed)
    count = np.ones(len(rows), np.int64) if rows.design.count is None else rows.design.count
    codes, members = [own.codes for own in features], [own.members for own in features]
    advance = steps(Message("command.searching"), len(targets) * len(codes) * (len(codes) + 1) // 2)

    tested: list[tuple[Rule, Deficit]] = []
    for target in targets:
        held_out = (count - in_search) * target.can_err
        sample = _sample(searched, target, order, in_search)
        for rule in best_rules(sample, MOST_FOUND, advance) if sample.errors else ():
            is_inside = meets(rule, codes, members)
            deficit = _confirmed(rows, target, held_out, is_inside, model.settings.estimation)
            tested.append((rule, deficit))
            held_out = held_out * ~is_inside  # The next must show something new.
    corrected = holm(np.array([deficit.p_value for _, deficit in tested])).tolist()
    by_rule: dict[Rule, list[Deficit]] = {}
    for p_value, (rule, deficit) in sorted(zip(corrected, tested, strict=True)):
        if p_value <= 1 - model.confidence:
            by_rule.setdefault(rule, []).append(deficit._replace(p_value=p_value))
    return FoundSlices(
        [_slicing(rule, rows, features, model) for rule in by_rule],
        {(number, 0): deficits for number, deficits in enumerate(by_rule.values())},
        [own.name for own in features],
        searched.skipped,
    )


def _targets(rows: Rows) -> list[_Target]:
    """In a binary task each class apart, so that a slice's mix of classes flags nothing."""
    if not rows.task.has_positive:
        return [_Target("accuracy", np.ones(len(rows), bool), rows.is_wrong())]
    keys = ("fnr", "fpr") if rows.task.has_undecided else ("recall", "specificity")
    is_wrong = rows.require_pred() == 1 - rows.truth
    return [
        _Target(key, rows.truth == side, is_wrong) for key, side in zip(keys, (1, 0), strict=True)
    ]


def _halves(searched: SearchedRows, is_wrong: Array, seed: int) -> tuple[Array, Array]:
    """The rows in a random order, and how many of each are searched. A cluster stays whole.

    They are sorted by what they hold first, so that the input's order makes no difference.
    """
    rows, random = searched.rows, np.random.default_rng(seed)
    design = rows.design
    keys = [own.codes for own in searched.features] + [is_wrong, design.count, design.cluster]
    keys += [rows.truth] if rows.truth.ndim == 1 else []
    keys += [] if design.weight is None else [design.weight.astype(float).view(np.uint64)]
    digest = np.zeros(len(rows), np.uint64)
    for key in keys:
        if key is not None:
            digest *= np.uint64(0x9E3779B97F4A7C15)
            digest += key.astype(np.uint64)
    order = random.permutation(digest.argsort())
    count = np.ones(len(rows), np.int64) if design.count is None else design.count
    if design.cluster is not None:
        is_searched = random.permutation(int(design.cluster.max()) + 1) % 2
        return order, count * is_searched[design.cluster]
    in_search = np.empty(len(rows), np.int64)
    in_search[order] = np.diff(count[order].cumsum() // 2, prepend=0)
    return order, in_search


def _sample(searched: SearchedRows, target: _Target, order: Array, in_search: Array) -> Sample:
    own = order[(target.can_err & (in_search > 0))[order]]
    wrong, right = own[target.is_wrong[own]], own[~target.is_wrong[own]]
    # Thinning the right rows raises every error rate alike, and keeps the order of the rules.
    at = np.concatenate([np.sort(side[:_MOST_RIGHT_ROWS]) for side in (wrong, right)])
    design, mass = searched.rows.design, None
    if design.mass is not None and len(at):
        weight = np.ones(len(at)) if design.weight is None else design.weight[at]
        mass = in_search[at] * weight
        mass *= mass.sum() / (mass * weight).sum()
    features = searched.features
    codes, members = [own.codes[at] for own in features], [own.members for own in features]
    return Sample(codes, members, min(len(wrong), _MOST_RIGHT_ROWS), mass)


def _confirmed(
    rows: Rows, target: _Target, count: Array, is_inside: Array, estimation: Estimation
) -> Deficit:
    """The test of a slice against the rest, on so many of each row."""
    at = np.flatnonzero(count)
    if is_inside[at].all() or not is_inside[at].any():
        return Deficit(target.metric, None, np.nan, np.nan, 1.0)
    design = rows.design.take(at).with_counts(None if rows.design.count is None else count[at])
    # Each row is a positive that is found or missed.
    is_right = (~target.is_wrong[at]).view(np.uint8)
    calls = Rows(BinaryTask(labels=(0, 1)), design, np.ones(len(at), np.uint8), is_right)
    needs = Needs(predictions=True, rows=design.is_clustered)
    grouped = summarize(replace(calls, grouping=Grouping(is_inside[at].view(np.uint8), 2)), needs)
    whole = summarize(calls, needs)
    estimation = estimation.unadjusted
    test = worse_than_rest(group_evidence(find_metric("recall"), grouped, whole, estimation))
    value, rest, p_value = (float(table[1, 0]) for table in test)
    if find_metric(target.metric).direction < 0:
        value, rest = 1 - value, 1 - rest
    return Deficit(target.metric, None, value, rest, np.nan_to_num(p_value, nan=1))


def _slicing(rule: Rule, rows: Rows, features: Sequence[Feature], model: ModelAnalysis) -> Slicing:
    parts = [(features[at].name, features[at].values[condition]) for at, condition in rule]
    name = " & ".join(name for name, _ in parts)
    value = " & ".join("(blank)" if value is None else value for _, value in parts)
    own = rows.take(np.flatnonzero(meets(rule, *zip(*(f[1:3] for f in features), strict=True))))
    needs = needs_for(rows.task, model.settings) | Needs(rows=True)
    summary = summarize(replace(own, grouping=Grouping(np.zeros(len(own), np.uint8), 1)), needs)
    return Slicing(SliceColumn(name, [value], conditions=parts), summary)
