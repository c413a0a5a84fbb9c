"""Whether a column of predictions and the scores beside it are both of use."""

import itertools
from typing import NamedTuple

from hantei.errors import InputError
from hantei.files.cells import UNCALCULATED, class_key
from hantei.files.decide import evidence
from hantei.files.decide.labels import undecided_values
from hantei.files.profile.profile import Profile
from hantei.inputs.columns import column_name
from hantei.inputs.labels import Label
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import known_pair
from hantei.language import Message


class Answers(NamedTuple):
    """One model's columns."""

    pred: list[str]
    scores: list[str]


def without_unusable(
    profile: Profile,
    truth: str,
    answers: Answers,
    named: Answers,
    settings: Settings,
    *,
    by_threshold: bool,
) -> tuple[Answers, list[Message]]:
    """Leave out, with a note, a guessed column that is of no use. Refuse one that is needed.

    With `by_threshold`, the scores are needed and the predictions are not.
    """
    if len(answers.pred) != 1 or not answers.scores:
        return answers, []
    (pred,), scores = answers
    missing_rows = evidence.most_missing_rows(profile, scores)
    is_lone = len(scores) == 1 and profile.numbers(scores[0]).widths <= {None}
    actual = evidence.classes_of(profile, truth, is_truth=True)
    is_binary = len(settings.labels or actual) <= 2 and settings.task != "multiclass"
    has_kinds = settings.neg_label is not None

    def without_scores(note: str) -> tuple[Answers, list[Message]]:
        return Answers([pred], []), [
            Message(note, column=scores, rows=missing_rows, of=profile.rows)
        ]

    are_scores_needed = bool(named.scores) or by_threshold
    if is_lone and evidence.is_confidence_in(profile, scores[0], pred, truth):
        if are_scores_needed:
            name = column_name(*scores)
            raise InputError("confidence-as-score", name=name, pred=column_name(pred))
        return without_scores("reading.confidence")
    if not are_scores_needed:
        is_in_words = any(profile.numbers(name).words > profile.rows / 2 for name in scores)
        # Naming the predictions is the way to judge them alone, on the rows without a score too.
        is_spare = missing_rows > 0 and bool(named.pred) and not settings.drops_missing
        if missing_rows == profile.rows or is_in_words or is_spare:
            return without_scores("reading.unreadable")
        if is_lone and not (is_binary or has_kinds) and settings.task != "binary":
            return without_scores("reading.lone-score")

    values = profile.labels(pred)
    predicted = evidence.classes_of(profile, pred)
    declared = set(map(class_key, undecided_values(profile.labels(truth), values, settings)))
    undecided = _third_answers(predicted - declared, actual) if is_binary and not has_kinds else []
    if not named.pred and not predicted and UNCALCULATED not in values:
        return Answers([], scores), [Message("reading.no-pred", column=pred)]
    if by_threshold and settings.is_sampled:  # The sample was drawn within the predictions.
        return answers, []
    if by_threshold and (undecided or has_kinds or None in map(class_key, values)):
        return Answers([], scores), [Message("reading.partial-pred", column=pred)]
    if undecided and is_lone and settings.task is None:
        value = next(value for value in values if class_key(value) == undecided[0])
        raise InputError("third-answer", name=column_name(pred), value=value, score=scores)
    return answers, []


def _third_answers(predicted: set[Label], actual: set[Label]) -> list[Label]:
    """The answers of a binary task that are neither class, such as "check by eye"."""
    if len(predicted) <= 2:
        return []
    others = predicted - actual
    if len(predicted & actual) < 2:  # The predictions may have their own two words.
        pairs = itertools.combinations(sorted(predicted, key=str)[:20], 2)
        others -= {label for pair in filter(known_pair, pairs) for label in pair}
    return sorted(others, key=str) if len(others) < len(predicted) else []
