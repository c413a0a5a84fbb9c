"""The confusion matrix, and the pairs of classes that are most often confused."""

import numpy as np

from hantei.analyses.evaluation import ModelAnalysis
from hantei.arithmetic import divide
from hantei.presentation.document import Bullets, Matrix, MatrixAxis, MatrixCell, Paragraph, Section
from hantei.presentation.view import Medium, View
from hantei.presentation.wording import count

#: The most classes whose matrix is shown.
MOST_IN_TABLE: dict[Medium, int] = {"text": 20, "page": 12, "paper": 12, "workbook": 200}
_MOST_ANSWERS = 10
_CELL_NAMES = (("tn", "fp", "un"), ("fn", "tp", "up"))


def matrix_sections(model: ModelAnalysis, view: View) -> list[Section]:
    translate, task, matrix = view.translator, model.task, model.summary.matrix
    if matrix is None:
        return []
    if matrix.size > MOST_IN_TABLE[view.medium]:
        note = Paragraph(translate("matrix.too-large", classes=matrix.size))
        return [] if view.is_illustrated else [Section("overview", [[note]])]
    counts = matrix.dense()
    shares = np.nan_to_num(divide(counts, counts.sum(axis=1, keepdims=True)))

    def cell(truth: int, pred: int) -> MatrixCell:
        name = _CELL_NAMES[truth][pred] if task.has_positive else None
        text, share = count(counts[truth, pred]), float(shares[truth, pred])
        if pred == matrix.size:
            return MatrixCell(text, None, share, None, live=name)
        return MatrixCell(text, truth == pred, share, name)

    def axis(name: str, last: list[str]) -> MatrixAxis:
        labels = list(map(translate.label, task.labels))
        headings = [translate(f"matrix.{name}", label=label) for label in labels]
        return MatrixAxis(translate(f"matrix.{name}-axis"), labels + last, headings + last)

    actual = axis("actual", [])
    predicted = axis("predicted", [translate("matrix.undecided")] if matrix.has_undecided else [])
    cells = [[cell(truth, pred) for pred in range(matrix.width)] for truth in range(matrix.size)]
    if view.rows == "truth":
        part = Matrix(cells, down=actual, across=predicted)
    else:
        part = Matrix(list(map(list, zip(*cells, strict=True))), down=predicted, across=actual)
    return [Section("overview", [[part]], translate("page.matrix"), is_at_threshold=False)]


def undecided_sections(model: ModelAnalysis, view: View) -> list[Section]:
    """The commonest answers that decided nothing."""
    translate, answers = view.translator, model.source.undecided
    if (
        view.is_illustrated
        and len(answers) == 1
        and answers[0][0] in (model.settings.abstain or ())
    ):
        return []  # The matrix shows as much.
    shown = answers[: _MOST_ANSWERS if view.full or view.is_illustrated else _MOST_ANSWERS // 2]
    lines = [
        translate(
            "matrix.no-answer" if answer is None else "matrix.answer", answer=answer, rows=rows
        )
        for answer, rows in shown
    ]
    if rest := answers[len(shown) :]:
        rows = sum(rows for _, rows in rest)
        lines.append(translate("matrix.other-answers", answers=len(rest), rows=rows))
    title = translate("matrix.undecided-answers")
    if model.source.model:
        title = translate("compare.of-model", model=model.source.model, sentence=title)
    return [Section("body", [[Bullets(lines)]], title, needs_title=True)] if lines else []


def confused_sections(model: ModelAnalysis, view: View) -> list[Section]:
    translate, labels, matrix = view.translator, model.task.labels, model.summary.matrix
    if matrix is None or matrix.size <= 2:
        return []
    wrong = np.flatnonzero((matrix.truth != matrix.pred) & matrix.is_decided)
    has_matrix = matrix.size <= MOST_IN_TABLE[view.medium]
    most = 3
    if view.is_illustrated:
        most = 5 if has_matrix else 10
    commonest = wrong[np.argsort(-matrix.mass[wrong], kind="stable")[:most]]
    pairs = [
        translate(
            "matrix.confused",
            truth=labels[matrix.truth[at]],
            pred=labels[matrix.pred[at]],
            part=matrix.mass[at],
            of=model.summary.support[matrix.truth[at]],
        )
        for at in commonest
    ]
    section = Section(
        "overview", [[Bullets(pairs)]], translate("matrix.most-confused"), needs_title=True
    )
    return [section] if pairs else []
