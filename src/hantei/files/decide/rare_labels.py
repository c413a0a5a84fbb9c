"""A well-known pair of labels with an odd value or two: a typo, or a row that is not data."""

import itertools

from hantei.errors import InputError
from hantei.files.cells import parse_label
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Categorical, Label
from hantei.inputs.missing import rows_by_label
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.settings import Settings
from hantei.inputs.tags import has_tags
from hantei.inputs.undecided import classes_in
from hantei.inputs.vocabulary import known_pair

_MOST_LABELS = 12
# A label on more rows than this is no typo.
_MOST_TYPOS = 2


def refuse_mistyped_labels(columns: Columns, settings: Settings) -> None:
    """This looks at the converted rows, since each may stand for many."""
    coded = columns.label_columns()
    labels = {label for column in coded for label in classes_in(column.values)}
    if (
        settings.neg_label is not None
        or settings.labels
        or settings.task
        or has_tags(columns.truth)
        or not 2 < len(labels) <= _MOST_LABELS
    ):
        return
    by_label = [rows_by_label(column, columns) for column in coded]
    counts = [{label: rows[label] for label in classes_in(rows)} for rows in by_label]
    if isinstance(columns.truth, Categorical) and (found := _never_answered(columns, counts)):
        pair, value = found
        raise InputError("unanswered-truth", name=columns.truth.name, value=value, labels=pair)
    for column, rows in zip(coded, counts, strict=True):
        commonest = sorted(rows, key=lambda label: (-rows[label], str(label)))
        pair = sorted(commonest[:2])
        rare = commonest[2:]
        if not rare or not known_pair(map(parse_label, pair)):
            continue
        others = [other for other in counts if other is not rows]
        elsewhere = max(sum(other.get(label, 0) for other in others) for label in rare)
        if _are_typos(rows, parse_label(pair[0]), rare, elsewhere, column is columns.truth):
            raise InputError("stray-label", name=column.name, value=rare[0], labels=pair)


def _never_answered(
    columns: Columns, counts: list[dict[Label, float]]
) -> tuple[list[Label], Label] | None:
    """A common third value in a truth of OK and NG, or of 0 and 1, that no model could answer.

    It may mark the rows that nobody checked, which must not become negatives.
    """
    truth, *preds = counts
    if any(score.values.ndim > 1 for score in columns.scores.values()):
        return None
    if any(len(answers) > 2 for answers in preds):
        return None
    for pair in itertools.combinations(sorted(truth), 2):
        known = known_pair(map(parse_label, pair))
        others = sorted(
            truth.keys() - set(pair) - {label for answers in preds for label in answers}
        )
        if known is None or len(others) < len(truth) - 2 or not others:
            continue
        is_zero_one = known.positive == 1 and known.negative == 0 and not {2, -1} & set(others)
        if (known.family == "fault" or is_zero_one) and truth[others[0]] > _MOST_TYPOS:
            return list(pair), others[0]
    return None


def _are_typos(
    rows: dict[Label, float], usual: Label, rare: list[Label], elsewhere: float, is_truth: bool
) -> bool:
    """`elsewhere` is the most rows that any of the rare labels has in the other columns."""
    total = sum(rows.values())
    rare_rows = [rows[label] for label in rare]
    first_rare = parse_label(rare[0])
    if elsewhere > _MOST_TYPOS:
        return False
    # A word among numbers, or the reverse.
    if isinstance(usual, str) != isinstance(first_rare, str):
        return max(rare_rows) <= _MOST_TYPOS or (is_truth and not elsewhere)
    if isinstance(usual, str):
        return max(rare_rows) <= _MOST_TYPOS and sum(rare_rows) <= total / 10
    return rare_rows == [1] and (
        first_rare != 2 or (total >= FEWEST_ROWS_TO_INFER and not elsewhere)
    )
