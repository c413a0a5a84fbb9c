"""The one decision on how to read the input, and the order in which its parts are made."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hantei.errors import InputError
from hantei.files.decide import evidence
from hantei.files.decide.answers import with_answers, with_usual_vectors
from hantei.files.decide.columns import (
    as_in_file,
    best_named,
    unused_columns,
)
from hantei.files.decide.labels import (
    LabelMap,
    decide_labels,
    group_map,
    in_terms_of,
    indicator_map,
    refuse_ditto_marks,
)
from hantei.files.decide.notes import other_truths, passed_over, roles_note, unused_weight_notes
from hantei.files.decide.numbers import NumberColumns, decide_numbers
from hantei.files.decide.rows import RowDecision, decide_rows, with_ignored_rows
from hantei.files.decide.truth import doubt_about_truth, guess_truth
from hantei.files.names import Rank, find_column, meaning_of
from hantei.files.profile.chunks import ColumnSelection
from hantei.files.profile.profile import Profile
from hantei.inputs.columns import (
    OTHER_NUMBERS,
    SAMPLED_WITHIN,
    Request,
    as_names,
    column_name,
    unknown_column,
)
from hantei.inputs.inference import refuse_too_many
from hantei.inputs.labels import Label
from hantei.inputs.periods import HEAD, has_times_of_day
from hantei.inputs.settings import Settings
from hantei.inputs.undecided import classes_in
from hantei.inputs.vocabulary import class_in_header
from hantei.language import Message


@dataclass(frozen=True)
class Decision:
    #: Each role as a list of the file's own columns: as the user named them, and as decided.
    given: Request
    request: Request
    #: With the user's labels spelled as the file's are.
    settings: Settings
    rows: RowDecision
    numbers: NumberColumns
    #: For each other column. None where its values stand as they are stored.
    labels: dict[str, LabelMap | None]
    merged: dict[Label, list[str]]
    #: What the report says about the reading, and what it warns of.
    notes: tuple[Message, ...]
    doubt: Message | None


def decide(profile: Profile, given: Request, settings: Settings, *, by_threshold: bool) -> Decision:
    """With `by_threshold`, predictions are made from the scores, and a column of them is unused."""
    for table in profile.tables:
        if table.header_fault is not None:
            raise InputError(table.header_fault).at(Message("place.file", file=table.title))
    given = as_in_file(given, profile)
    likely = _likely_columns(profile, given)
    profile.load(likely)

    truth = given.truth or [guess_truth(profile, unused_columns(profile, given))]
    request = replace(given, truth=truth)
    if clash := set(truth) & set(_answer_columns(request)):
        raise InputError("truth-as-prediction", column=min(clash))
    _refuse_absent(profile, request.names())
    rows = _leave_out_rows(profile, truth, as_names(given.count), likely, settings)

    notes: list[Message] = []
    doubt = None
    has_one_model = not given.has_named_models
    if has_one_model and evidence.vector_columns(profile, truth):
        request = with_usual_vectors(profile, request)
    elif has_one_model and len(truth) == 1:
        by_threshold |= settings.has_threshold
        request, notes = with_answers(profile, request, settings, by_threshold=by_threshold)
        _refuse_absent(profile, request.names())
        doubt = None if given.truth else doubt_about_truth(profile, request)
        if not given.scores:
            notes += passed_over(profile, request, notes)
        if not given.truth:
            notes += other_truths(profile, request)

    if settings.is_sampled and len(truth) == 1:
        request = _with_usual_prediction(profile, request)
    wanted = _wanted(profile, request)
    profile.load(wanted)
    numbers = decide_numbers(profile, wanted.numbers, request, are_scores_named=bool(given.scores))
    labels, merged, settings = _labels(profile, request, wanted, settings)
    notes = [roles_note(request), *notes, *numbers.notes, *unused_weight_notes(profile, request)]
    return Decision(given, request, settings, rows, numbers, labels, merged, tuple(notes), doubt)


def _with_usual_prediction(profile: Profile, request: Request) -> Request:
    """The sample may have been drawn within the answers of a model that is not being judged."""
    names, rank = best_named("pred", unused_columns(profile, request))
    if len(names) != 1 or rank is Rank.HINT or evidence.obvious_score_columns(profile, names):
        return request
    return replace(request, preds={**request.preds, SAMPLED_WITHIN: names})


def _labels(
    profile: Profile, request: Request, wanted: ColumnSelection, settings: Settings
) -> tuple[dict[str, LabelMap | None], dict[Label, list[str]], Settings]:
    """The map of each column, the spellings that were merged, and the settings in those terms."""
    labels: dict[str, LabelMap | None] = {}
    for name in wanted.groups:
        refuse_ditto_marks(column_name(name), profile.labels(name))
        labels[name] = group_map(profile.labels(name))
    if len(request.truth) > 1 or request.truth[0] in wanted.numbers:
        labels |= {name: indicator_map(profile.labels(name)) for name in wanted.labels}
        return labels, {}, settings

    columns = [(column_name(name), profile.labels(name)) for name in wanted.labels]
    maps, merged = decide_labels(columns, settings)
    found = {label for mapping in maps for label in classes_in(mapping.values())}
    if frozenset in set(map(type, found)):
        found = set().union(*found)
    listed = profile.tables[0].class_names
    if listed and not settings.labels and found <= set(listed):
        settings = replace(settings, labels=tuple(listed))
    return (
        labels | dict(zip(wanted.labels, maps, strict=True)),
        merged,
        in_terms_of(settings, found),
    )


def _answer_columns(request: Request) -> list[str]:
    return Request(preds=request.preds, scores=request.scores).names()


def _wanted(profile: Profile, request: Request) -> ColumnSelection:
    """How to read each column of a request. One with two roles is read as the first here needs."""
    labels = Request(request.truth, request.preds).names()
    amounts = {role: names for role, names in request.others.items() if role in OTHER_NUMBERS}
    numbers = Request(
        None, {}, request.scores, request.weight, request.count, others=amounts
    ).names()
    numbers += evidence.vector_columns(profile, labels)
    labels = [name for name in labels if name not in numbers]
    groups = Request(cluster=request.cluster, by=request.by, others=request.others).names()
    groups = [name for name in groups if name not in numbers + labels]
    slicing = [name for name in as_names(request.by) if name in groups]
    heads = profile.head([name for name in slicing if name not in as_names(request.cluster)])
    times = [name for name, head in heads.items() if has_times_of_day(head[:HEAD].to_pylist())]
    return ColumnSelection(*map(tuple, (labels, numbers, groups, times, as_names(request.unit))))


def _likely_columns(profile: Profile, request: Request) -> ColumnSelection:
    """The named columns and those that will probably be guessed, so that one pass reads them."""
    unused = unused_columns(profile, request)
    truth = request.truth or best_named("truth", unused).names
    likely = _wanted(profile, replace(request, truth=truth))
    if request.has_named_models or len(as_names(request.truth)) > 1:
        return likely
    if not request.preds:
        preds = best_named("pred", unused).names
        fractional = evidence.obvious_score_columns(profile, preds)
        labels = [name for name in preds if name not in fractional]
        likely |= ColumnSelection(labels=tuple(labels), numbers=tuple(fractional))
    if not request.scores:
        scores, rank = best_named("score", unused)
        if rank is Rank.HINT:
            scores += filter(class_in_header, unused)
        likely |= ColumnSelection(
            numbers=tuple(name for name in scores if name not in likely.labels)
        )
    return likely


def _refuse_absent(profile: Profile, names: Sequence[str]) -> None:
    """Every file must have every column that is used."""
    for table in profile.tables:
        table_names = table.names
        for name in set(names).difference(table_names):
            if find_column(name, table_names) is None:
                raise unknown_column(name, table_names).at(Message("place.file", file=table.title))


def _leave_out_rows(
    profile: Profile,
    truth: list[str],
    count: Sequence[str],
    likely: ColumnSelection,
    settings: Settings,
) -> RowDecision:
    """Totals and notes are found by the truth and the likely answers, before those are settled."""
    vectors = evidence.vector_columns(profile, truth)
    truth = [name for name in truth if name not in vectors]
    profile.load(ColumnSelection(labels=tuple(truth)))
    for name in filter(profile.has_too_many, truth):
        refuse_too_many(column_name(name), profile.labels(name))
    preds = [name for name in likely.labels if name not in truth and not _names_truth(name)]
    fractional = [name for name in preds if evidence.is_mostly_fractions(profile, name)]
    labels = truth + [n for n in preds if n not in fractional and not profile.has_too_many(n)]
    profile.load(ColumnSelection(numbers=tuple(fractional)))
    # A column with no number at all would make every row look incomplete.
    scores = [
        n for n in (*likely.numbers, *fractional) if profile.numbers(n).missing < profile.rows
    ]
    rows = decide_rows(profile, labels, scores)
    if len(truth) == 1:
        rows = with_ignored_rows(rows, profile, truth[0], count, settings)
    profile.leave_out(
        {table: np.array(sorted(records), np.int64) for table, records in rows.left_out.items()}
    )
    if not profile.rows:
        raise InputError("no-rows")
    return rows


def _names_truth(name: str) -> bool:
    return meaning_of(name) == ("truth", Rank.HINT)
