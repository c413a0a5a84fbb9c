"""One negative class against every other, such as good parts against each kind of defect."""

from collections.abc import Callable, Sequence

from hantei.errors import InputError
from hantei.inputs.columns import Columns, Target
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.settings import Settings
from hantei.inputs.task import BinaryTask
from hantei.inputs.vocabulary import UNDECIDED_WORDS, casefolded, fault_side, known_pair
from hantei.language import AnyKind, Message


def good_word(labels: Sequence[Label]) -> Label | None:
    """The one well-known word for a pass, among labels that are no well-known pair."""
    good = [label for label in labels if isinstance(label, str) and fault_side(label) is False]
    return good[0] if len(good) == 1 and len(labels) > 1 and not known_pair(labels) else None


def against_negative(
    truth: Categorical, preds: Sequence[Categorical], settings: Settings
) -> BinaryTask:
    """The predictions may name the kinds too, or say only yes and no in any well-known words."""
    negative, declared = settings.neg_label, settings.labels or ()
    answers = [value for pred in preds for value in pred.values]
    known = list(dict.fromkeys([*declared, *settings.names_by_number, *truth.values, *answers]))

    def is_negative(label: Label) -> bool:
        return bool(label == negative or (fault_side(label) is False and not fault_side(negative)))

    if negative not in known and not (
        fault_side(negative) is False and any(map(is_negative, known))
    ):
        raise InputError("unknown-negative", negative=negative, labels=truth.values)
    for pred in preds:
        _check_answers(truth, pred, settings, is_negative)
    kinds = [label for label in {*truth.values, *declared} if not is_negative(label)]
    if settings.pos_label is not None and kinds != [settings.pos_label]:
        raise InputError("positive-and-negative", labels=sorted(kinds, key=str))
    positive = kinds[0] if len(kinds) == 1 else AnyKind(negative)
    synonyms = {label: negative if is_negative(label) else positive for label in known}
    return BinaryTask(
        labels=(negative, positive),
        synonyms={label: same for label, same in synonyms.items() if label != same},
        has_kinds=True,
    )


def _check_answers(
    truth: Categorical, pred: Categorical, settings: Settings, is_negative: Callable[[Label], bool]
) -> None:
    """An answer such as "check by eye" must not become a rejection."""
    classes = {*truth.values, *(settings.labels or settings.names_by_number)}
    others = [
        v for v in pred.values if v not in classes and not is_negative(v) and not fault_side(v)
    ]
    if not others:
        return
    if len(others) == len(pred.values):
        actual, called = (sorted(column.values, key=str) for column in (truth, pred))
        raise InputError(
            "unrelated-labels", first=truth.name, one=actual, second=pred.name, other=called
        )
    has_verdicts = any(fault_side(value) for value in pred.values)
    for value in others:
        if has_verdicts or casefolded(value) in UNDECIDED_WORDS:
            raise InputError(
                "answer-is-no-kind", row=pred.first_row(value), name=pred.name, value=value
            )


def kinds_column(columns: Columns, settings: Settings) -> dict[str, Categorical]:
    """The truth as a column to slice by, under its own header, if `neg_label` asks for that."""
    truth = columns.truth
    if settings.neg_label is None or not isinstance(truth, Categorical):
        return {}
    header = truth.name.fields["names"][0] if isinstance(truth.name, Message) else truth.name
    names = settings.names_by_number
    return {str(header): truth.renamed([names.get(value, value) for value in truth.values])}


def with_hint_of_kinds(error: InputError, truth: Target) -> InputError:
    """For labels that gave no task: the likely mend, where the truth has a word for a pass."""
    is_of_classes = error.code in (
        "unrelated-labels", "one-score-many-classes", "which-positive", "not-binary",
        "threshold-needs-positive", "prevalence-needs-positive", "thresholds-need-binary",
        "units-need-binary",
    )  # fmt: skip
    if not is_of_classes or not isinstance(truth, Categorical) or len(truth.values) < 3:
        return error
    if (good := good_word(truth.values)) is None:
        return error
    kinds = sorted((value for value in truth.values if value != good), key=str)
    return InputError("kinds-of-fault", name=truth.name, good=good, kinds=kinds)
