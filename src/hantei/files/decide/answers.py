"""Which columns hold one model's predictions and scores, by their names and their contents.

First the scores are guessed, then the predictions, and then `usable` judges the two together.
"""

from dataclasses import dataclass, replace
from functools import cached_property

from hantei.errors import InputError
from hantei.files.decide import evidence
from hantei.files.decide.columns import (
    MOST_LOOKED_AT,
    best_named,
    likeliest_first,
    unused_columns,
)
from hantei.files.decide.families import class_families
from hantei.files.decide.usable import Answers, without_unusable
from hantei.files.names import Rank, meaning_of, names_role, rank_of, role_of, words_in
from hantei.files.profile.chunks import ColumnSelection
from hantei.files.profile.numerals import Spelling, read_numerals
from hantei.files.profile.profile import Profile
from hantei.inputs.columns import Request, as_names, lone
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import class_in_header, match_classes
from hantei.language import Message

# Beside other words, "score" may be any feature, such as a credit score. These are a model's.
_MODEL_WORDS = frozenset({"pred", "predicted", "prediction", "model", "ai", "logit", "anomaly"})


def with_answers(
    profile: Profile, request: Request, settings: Settings, *, by_threshold: bool
) -> tuple[Request, list[Message]]:
    """The request with one model's columns filled in, and notes on those that were left out."""
    named = Answers(as_names(request.preds.get("")), as_names(request.scores.get("")))
    unused = unused_columns(profile, replace(request, preds={}, scores={}))
    candidates = _Candidates(profile, request.truth[0], unused, bool(settings.abstain))
    scores = named.scores or candidates.scores_for(named.pred)
    pred = named.pred or candidates.pred_for(scores, are_named=bool(named.scores))
    if not pred and not scores:
        columns = likeliest_first(profile, unused or profile.names)
        raise InputError("no-prediction-column", columns=columns)
    (pred, scores), notes = without_unusable(
        profile, request.truth[0], Answers(pred, scores), named, settings, by_threshold=by_threshold
    )
    return replace(request, preds=lone(pred or None), scores=lone(scores or None)), notes


def with_usual_vectors(profile: Profile, request: Request) -> Request:
    """Where the truth is an indicator vector, the answers are vectors with usual names."""
    if request.preds or request.scores:
        return request
    named = list(filter(meaning_of, unused_columns(profile, request)))
    vectors = evidence.vector_columns(profile, named)
    preds = best_named("pred", vectors).names
    scores = best_named("score", vectors).names
    fractional = [name for name in preds if _has_fractions(profile, name)]
    preds = _at_most_one([name for name in preds if name not in fractional], "y_pred")
    scores = _at_most_one(scores or fractional, "y_score")
    if not preds and not scores:
        raise InputError("no-prediction-column", columns=profile.names)
    return replace(request, preds=lone(preds or None), scores=lone(scores or None))


def _at_most_one(names: list[str], option: str) -> list[str]:
    if len(names) > 1:
        raise InputError("which-column", option=Message(f"option.{option}"), columns=names)
    return names


def _has_fractions(profile: Profile, name: str) -> bool:
    return Spelling.FRACTION in profile.numbers(name).spellings


def _is_bare_noun(name: str) -> bool:
    """Whether it is called no more than `Label` or `判定`, which may be anyone's."""
    return rank_of(name) < Rank.HINT and not names_role(name)


@dataclass(frozen=True)
class _Candidates:
    """The columns that could be a model's answers."""

    profile: Profile
    truth: str
    unused: list[str]
    has_free_answers: bool

    @cached_property
    def _named_like_pred(self) -> Answers:
        """The columns best named as predictions: those of labels, and those that hold scores."""
        classes = evidence.classes_of(self.profile, self.truth, is_truth=True)
        inner = match_classes([class_in_header(name) or "" for name in self.unused], classes)
        # One such as `pred_cat` is a class's score.
        names = [name for name, label in zip(self.unused, inner, strict=True) if label is None]
        fractional: list[str] = []
        while True:
            best, rank = best_named("pred", names)
            scores = [n for n in best if self._holds_scores(n)]
            labels = [name for name in best if name not in scores]
            if rank is Rank.HINT:
                labels = list(filter(self._has_classes_of_truth, labels))
                return Answers(labels, fractional or scores)
            fractional += scores
            if labels:
                return Answers(labels, fractional)
            names = [name for name in names if name not in scores]

    def _holds_scores(self, name: str) -> bool:
        """Among free answers, a few fractions are just more that decide nothing."""
        holds_scores = evidence.holds_scores(self.profile, name, self.truth)
        if holds_scores and self.has_free_answers:
            is_obvious = bool(evidence.obvious_score_columns(self.profile, [name]))
            return is_obvious or evidence.is_mostly_fractions(self.profile, name)
        return holds_scores

    def scores_for(self, named_pred: list[str]) -> list[str]:
        preds, fractional = self._named_like_pred
        # A prediction other than the usual one may be another model's than the usual score.
        if named_pred and named_pred != preds and not _is_bare_noun(named_pred[0]):
            return []
        pred = named_pred or preds[:1]
        families = class_families(self.profile, self.truth, self.unused, pred)
        whole = [family for family in families if len(family) > 1]
        scores, rank = best_named("score", self.unused)
        if len(whole) == 1 and (rank is Rank.HINT or self._are_mostly_filled(whole[0])):
            return whole[0]
        if rank < Rank.HINT:
            return _at_most_one(scores, "y_score")
        if fractional and rank_of(fractional[0]) < Rank.HINT:
            return _at_most_one(fractional, "y_score")
        if families:
            return _at_most_one([family[0] for family in families], "y_score")
        hinted = [name for name in scores + fractional if self._is_score(name, pred)]
        if len(hinted) == 1 and not pred and "prob" not in hinted[0].casefold():
            hinted += self._other_probabilities(hinted[0])
        return _at_most_one(hinted, "y_score")

    def pred_for(self, scores: list[str], *, are_named: bool) -> list[str]:
        preds = []
        if not are_named or self._are_usual(scores):
            preds = self._named_like_pred.pred
        has_firm_score = len(scores) == 1 and rank_of(scores[0]) < Rank.HINT
        if preds and rank_of(preds[0]) is Rank.HINT and has_firm_score:
            preds = [name for name in preds if self._goes_with(name, scores)]
        if not preds and scores:
            # With the truth in another column, a `Label` that the scores bear out is the answer.
            nouns = filter(self._has_classes_of_truth, filter(_is_bare_noun, self.unused))
            preds = [name for name in nouns if self._goes_with(name, scores)]
        elif len(preds) == 1 and _is_bare_noun(preds[0]):
            preds = preds + self._alternatives_to(preds[0], scores)
        return [] if are_named and len(preds) > 1 else _at_most_one(preds, "y_pred")

    def _are_usual(self, scores: list[str]) -> bool:
        if scores in (best_named("score", self.unused).names, self._named_like_pred.scores):
            return True
        families = class_families(self.profile, self.truth, self.unused)
        return any(set(scores) <= set(family) for family in families)

    def _are_mostly_filled(self, names: list[str]) -> bool:
        """Columns that are not may be a small table beside the data."""
        return evidence.most_missing_rows(self.profile, names) < self.profile.rows / 2

    def _has_classes_of_truth(self, name: str) -> bool:
        classes = (evidence.classes_of(self.profile, column) for column in (name, self.truth))
        return evidence.are_same_classes(*classes)

    def _is_score(self, name: str, pred: list[str]) -> bool:
        """Whether the contents bear out a name that only hints at a score."""
        if not _has_fractions(self.profile, name):
            return False
        if pred and len(evidence.classes_of(self.profile, pred[0])) > 1:
            return self._goes_with(pred[0], [name])
        is_models = role_of(name) == "score" and not _MODEL_WORDS.isdisjoint(words_in(name))
        return is_models or self._holds_probabilities(name)

    def _other_probabilities(self, score: str) -> list[str]:
        """Where only its range supports a name, any other column of that range could be meant."""
        others = [name for name in self.unused if name != score][:MOST_LOOKED_AT]
        possible = [
            name
            for name, column in self.profile.head(others).items()
            if read_numerals(column).magnitude <= 1
        ]
        self.profile.load(ColumnSelection(numbers=tuple(possible)))
        return [name for name in possible if self._holds_probabilities(name)]

    def _holds_probabilities(self, name: str) -> bool:
        numbers = self.profile.numbers(name)
        return _has_fractions(self.profile, name) and numbers.lowest >= 0 and numbers.highest <= 1

    def _goes_with(self, pred: str, scores: list[str]) -> bool:
        """Whether the scores lead to the predictions, or are the confidence in them."""
        if len(scores) > 1:
            return evidence.follows_scores(self.profile, pred, scores)
        if evidence.mostly_follows(self.profile, pred, scores[0]):
            return True
        return evidence.is_confidence_in(self.profile, scores[0], pred, self.truth)

    def _alternatives_to(self, pred: str, scores: list[str]) -> list[str]:
        """判定 may be the final verdict of a person, if another column has the same words."""
        if not all(isinstance(label, str) for label in evidence.classes_of(self.profile, pred)):
            return []
        if scores and evidence.follows_scores(self.profile, pred, scores):
            return []
        others = [name for name in self.unused if name != pred][:MOST_LOOKED_AT]
        return evidence.with_classes_like(self.profile, pred, others)
