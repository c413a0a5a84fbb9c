"""A confusion matrix that is typed on the command line."""

import re
from collections.abc import Sequence

from hantei.errors import InputError
from hantei.inputs.settings import read_label_list
from hantei.inputs.vocabulary import known_pair, normalize_text
from hantei.language import Translator
from hantei.presentation.view import MatrixRows
from hantei.results.confusion import Confusion


def typed_matrix(
    text: str | None,
    rows: MatrixRows | None,
    cells: list[int | None],
    labels: Sequence[str] | None,
    positive: str | None,
    translate: Translator,
) -> Confusion:
    """From the whole `text`, or else from the `cells` TN, FP, FN and TP."""
    labels = None if labels is None else read_label_list(labels)
    if text is None and None not in cells:
        return _of_four_cells(cells, labels, positive, translate)
    if text is None or any(cell is not None for cell in cells):
        raise InputError("counts-usage")
    if rows is None:
        raise InputError("matrix-needs-rows")
    lines = [
        re.split(r"\s*,\s*|\s+", line.strip())
        for line in normalize_text(text).strip("; ").split(";")
    ]
    are_counts = all(re.fullmatch(r"\d{1,15}", cell) for line in lines for cell in line)
    if not are_counts or len(set(map(len, lines))) > 1:
        raise InputError("matrix-text", value=text)
    by_truth = lines if rows == "truth" else zip(*lines, strict=True)
    counts = [list(map(int, line)) for line in by_truth]
    # Which row is the positive class differs between textbooks too, so none is assumed.
    numbered = [translate("command.class", number=n) for n in range(1, len(counts) + 1)]
    return Confusion(labels or numbered, counts)


def _of_four_cells(
    cells: list[int | None],
    labels: Sequence[str] | None,
    positive: str | None,
    translate: Translator,
) -> Confusion:
    if labels is None and positive:
        labels = translate("command.other"), positive
    elif labels is None:
        labels = translate("command.negative"), translate("command.positive")
    if not positive and (pair := known_pair(labels)):
        positive = pair.positive
    positive_last = sorted(labels, key=lambda label: label == positive)
    return Confusion(positive_last, [cells[:2], cells[2:]], positive or positive_last[-1])
