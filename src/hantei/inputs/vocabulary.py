"""Words whose meaning is well known: which class is positive, and which column is whose."""

import functools
import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import NamedTuple

from hantei.inputs.labels import Label

# (positive, negative). Pairs of one family say the same thing, so they can be matched with
# each other. Across families they cannot: some write 1 for a defect, and some for a pass.
_FAMILIES: dict[str, list[tuple[Label, Label]]] = {
    "answer": [
        (1, 0), ("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("positive", "negative"),
        ("pos", "neg"), ("p", "n"), ("+", "-"), ("present", "absent"), ("陽性", "陰性"),
        ("はい", "いいえ"), ("あり", "なし"), ("有り", "無し"), ("有", "無"), ("真", "偽"),
    ],
    "sign": [(1, -1)],
    "fault": [
        ("NG", "OK"), ("NOK", "OK"), ("fail", "pass"), ("failed", "passed"), ("bad", "good"),
        ("defect", "good"), ("defective", "good"), ("defect", "ok"), ("defective", "ok"),
        ("defective", "non-defective"), ("abnormal", "normal"), ("anomaly", "normal"),
        ("anomalous", "normal"), ("不良品", "良品"), ("不良", "良"), ("不良", "良品"),
        ("異常", "正常"), ("不合格", "合格"), ("不適合", "適合"), ("否", "合"), ("否", "良"),
        ("×", "○"), ("niO", "iO"), ("n.i.O.", "i.O."),
    ],
    "tumour": [("malignant", "benign"), ("悪性", "良性")],
    "disease": [
        ("disease", "healthy"), ("diseased", "healthy"), ("sick", "healthy"),
        ("disease", "no disease"), ("case", "control"), ("疾患あり", "疾患なし"), ("疾患", "健常"),
        ("症例", "対照"),
    ],
    "mail": [("spam", "ham")],
}  # fmt: skip

#: Answers that leave the verdict to someone else.
UNDECIDED_WORDS = frozenset({
    "check", "recheck", "review", "manual", "hold", "gray", "grey", "unsure", "uncertain",
    "unknown", "undecided", "error", "要確認", "要目視", "要検査", "再検査", "再確認", "保留",
    "グレー", "不明", "判定不能", "判定不可", "エラー", "△",
})  # fmt: skip
#: In a truth, these mark rows that nobody checked.
UNCHECKED_WORDS = frozenset({
    "unknown", "unchecked", "pending", "tbd", "nd", "n.d.", "not done", "not checked", "not tested",
    "not inspected", "unlabeled", "unlabelled",
    "未", "未検査", "未確認", "未判定", "未実施", "未検", "保留",
})  # fmt: skip
# The words for a pass that are heard in a factory, and seldom elsewhere.
_OF_INSPECTION = frozenset(
    {"ok", "良品", "良", "合格", "合", "適合", "○", "io", "i.o.", "non-defective"}
)

_SCORE_WORDS = (
    r"(?:y[ _.]?)?(?:probability|probas?|probs?|scores?|logits?|confidence|conf"
    r"|prediction|predicted|pred|p|class|確率|スコア|確信度)"
)
_AROUND_CLASS = re.compile(
    r".+[ _.](?:probability|probas?|probs?|scores?)[ _.]+([^(\[]+)"
    rf"|\.?(?:{_SCORE_WORDS}[ _.:=(\[]+)+(.+?)[)\]]?|{_SCORE_WORDS}(\d+)"
    rf"|(.+?)(?:[ _.]+{_SCORE_WORDS}|の?(?:確率|スコア|確信度))",
    re.IGNORECASE,
)
_LONGEST_HEADER = 200


class LabelPair(NamedTuple):
    positive: Label
    negative: Label
    family: str


def normalize_text(text: str) -> str:
    """Text without extra spaces or full-width letters."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def casefolded(label: Label) -> Label:
    return normalize_text(label).casefold() if isinstance(label, str) else label


def known_pair(labels: Iterable[Label]) -> LabelPair | None:
    """The well-known pair that one or two labels belong to, in the labels' own spelling."""
    labels = list(labels)
    by_folded = {casefolded(label): label for label in labels} if 0 < len(labels) <= 2 else {}
    if not by_folded or len(by_folded) < len(labels):
        return None
    # Alone, a letter such as "f" or "n" could be any class.
    if (
        len(by_folded) == 1
        and isinstance(labels[0], str)
        and re.fullmatch("[a-z]", next(iter(by_folded)))
    ):
        return None
    for words, pair in _pairs():
        if by_folded.keys() <= set(words):
            positive_key, negative_key = words
            positive = by_folded.get(positive_key, pair.positive)
            negative = by_folded.get(negative_key, pair.negative)
            if isinstance(labels[0], bool):
                positive, negative = bool(positive), bool(negative)
            return LabelPair(positive, negative, pair.family)
    return None


@functools.cache
def _pairs() -> list[tuple[tuple[Label, Label], LabelPair]]:
    return [
        ((casefolded(positive), casefolded(negative)), LabelPair(positive, negative, family))
        for family, pairs in _FAMILIES.items()
        for positive, negative in pairs
    ]


def words_of_same_classes(classes: Collection[Label], answers: Collection[Label]) -> set[Label]:
    """If the classes are of a well-known pair, the answers that say yes or no as well.

    They are the pair's own words, and those of a like pair of which the answers have both.
    """
    if (ours := known_pair(classes)) is None:
        return set()
    by_key = {casefolded(answer): answer for answer in answers}
    own = {casefolded(ours.positive), casefolded(ours.negative)} & by_key.keys()
    like = [set(words) & by_key.keys() for words, pair in _pairs() if pair.family == ours.family]
    whole = [words for words in like if len(words) == 2]
    return {by_key[word] for word in own.union(*whole)}


def is_well_known(label: Label) -> bool:
    """Whether a label belongs to any of the well-known pairs."""
    return any(casefolded(label) in words for words, _ in _pairs())


def side_in(family: str, label: Label) -> bool | None:
    """True for a positive word of that family, False for a negative one, and None for any other."""
    key = casefolded(label)
    for (positive, negative), pair in _pairs():
        if pair.family == family and key in (positive, negative):
            return bool(key == positive)
    return None


def fault_side(label: Label) -> bool | None:
    """True for a word for a fault, and False for a word for a pass."""
    return side_in("fault", label)


def is_of_inspection(negative: Label, positive: Label) -> bool:
    """Whether two classes are those of parts that pass and fail."""
    is_defect = str(casefolded(positive)).startswith("defect")
    return casefolded(negative) in _OF_INSPECTION or (is_defect and fault_side(negative) is False)


def spellings(label: Label) -> list[str]:
    """How a label may be written in a header or on the command line, ignoring case."""
    text = normalize_text(str(label)).casefold()
    if label in (0, 1):
        return [str(int(label)), f"{label:.1f}", str(bool(label)).lower(), f"label_{int(label)}"]
    return [text, f"{text}.0", f"label_{text}"] if isinstance(label, int) else [text]


def class_in_header(header: object) -> str | None:
    """The class in a header such as `proba_cat`, `.pred_cat`, `P(cat)` or `NG確率`."""
    text = str(header)
    match = _AROUND_CLASS.fullmatch(normalize_text(text)) if len(text) <= _LONGEST_HEADER else None
    if match is None:
        return None
    # KNIME writes `P (Churn=yes)`.
    return re.sub(r"^\w[\w ]*=(?=.)", "", next(filter(None, match.groups())))


def match_classes(names: Iterable[object], labels: Iterable[Label]) -> list[Label | None]:
    """For each header or typed name, the label that it stands for, or None."""
    labels = list(labels)
    exact = {str(label): label for label in labels}
    loose: dict[str, Label | None] = {}
    for label in labels:
        for text in spellings(label):
            loose[text] = None if text in loose else label

    def match(name: object) -> Label | None:
        for text in filter(None, (str(name), class_in_header(name))):
            label = exact.get(text, loose.get(normalize_text(text).casefold()))
            if label is not None:
                return label
        return None

    return [match(name) for name in names]
