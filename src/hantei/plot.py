"""Figures of a result.

Curves overlay the models of a comparison, the classes of a multiclass task, or a dict of
evaluations by name. No Matplotlib setting is changed.
"""

from collections.abc import Mapping
from typing import TypeAlias

from matplotlib.axes import Axes

from hantei.arguments import FIGURE, VIEW
from hantei.docstrings import describe_arguments
from hantei.errors import InputError
from hantei.language import Translator
from hantei.presentation.figures import curves, intervals, matrix, probabilities
from hantei.presentation.figures import scores as of_scores
from hantei.presentation.figures import trend as over_time
from hantei.presentation.layout.plotting import draw
from hantei.presentation.view import FigureSubject, Language, MatrixRows, View
from hantei.results.comparison import Comparison
from hantei.results.confusion import Confusion
from hantei.results.evaluation import Evaluation
from hantei.results.thresholds import Thresholds

__all__ = [
    "calibration",
    "confusion",
    "decision_curve",
    "det",
    "differences",
    "gains",
    "precision_recall",
    "roc",
    "scores",
    "slices",
    "thresholds",
    "trend",
]

Drawable: TypeAlias = Evaluation | Comparison | Thresholds | Mapping[str, Evaluation]


def _subject(result: Drawable) -> FigureSubject:
    if isinstance(result, Evaluation | Comparison | Thresholds):
        return result._analysis
    models = result if isinstance(result, Mapping) else {}
    if not models or not all(isinstance(model, Evaluation) for model in models.values()):
        raise InputError("not-a-result", kind=type(result).__name__)
    return {str(name): model._analysis for name, model in models.items()}


def _shown(result: Drawable, lang: Language | None) -> tuple[FigureSubject, Translator]:
    subject = _subject(result)
    return subject, View(lang).of(subject).translator


@describe_arguments(
    FIGURE,
    result="A result or a `Confusion`. Of several models, the last is drawn.",
    shares="Write each cell's share of its actual class, and not its count.",
    rows=VIEW["rows"],
)
def confusion(
    result: Drawable | Confusion,
    ax: Axes | None = None,
    *,
    shares: bool = False,
    rows: MatrixRows = "truth",
    lang: Language | None = None,
) -> Axes:
    """The confusion matrix. Colour shows each cell's share of its actual class.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There is no matrix, or it has over 200 classes.

    Example:
        >>> import hantei
        >>> counts = hantei.Confusion(["cat", "dog"], [[50, 3], [4, 43]])
        >>> [text.get_text() for text in hantei.plot.confusion(counts).texts]
        ['50', '3', '4', '43']
    """
    translate = View(lang, rows).translator
    subject: FigureSubject | matrix.LabelledCells
    if isinstance(result, Confusion):
        subject = matrix.LabelledCells(result.labels, result._cells, result.positive is not None)
    else:
        subject, translate = _shown(result, lang)
    return draw(matrix.confusion(subject, translate, shares=shares, rows=rows), ax)


@describe_arguments(FIGURE)
def roc(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """The ROC curve, with its area, a pointwise confidence band and the operating point.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores, or the truth has only one class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.roc(ev, lang="en").get_ylabel()
        'Recall (sensitivity)'
    """
    return draw(curves.roc(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def precision_recall(
    result: Drawable, ax: Axes | None = None, *, lang: Language | None = None
) -> Axes:
    """Precision against recall. Guessing gives the prevalence as its precision.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores, or the truth has only one class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.precision_recall(ev, lang="en").get_ylabel()
        'Precision'
    """
    return draw(curves.precision_recall(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def gains(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """The cumulative gains: the share of positives found, against the share of rows flagged.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores, or the truth has only one class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.gains(ev).lines[0].get_ydata().tolist()
        [0.0, 0.5, 0.5, 1.0, 1.0]
    """
    return draw(curves.gains(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def det(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """The DET curve: both error rates on probit scales, which spread out small rates.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores, or the truth has only one class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.det(ev, lang="en").get_ylabel()
        'Miss rate (1 − recall)'
    """
    return draw(curves.det(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def scores(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """A histogram of each class's scores, as shares of that class so that a rare one shows.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores of a positive class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.scores(ev, lang="en").get_xlabel()
        'Score'
    """
    return draw(of_scores.scores(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def thresholds(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """Recall, precision and F1 as the threshold moves.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: There are no scores of a positive class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.thresholds(ev, lang="en").get_xlabel()
        'Threshold'
    """
    return draw(of_scores.thresholds(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def calibration(result: Drawable, ax: Axes | None = None, *, lang: Language | None = None) -> Axes:
    """A smooth calibration curve with its band, the predictions, and the slope and intercept.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: The scores are not probabilities, or the task is multilabel.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.calibration(ev, lang="en").get_ylabel()
        'Observed proportion'
    """
    return draw(probabilities.calibration(*_shown(result, lang)), ax)


@describe_arguments(FIGURE)
def decision_curve(
    result: Drawable, ax: Axes | None = None, *, lang: Language | None = None
) -> Axes:
    """The net benefit of acting on the model, beside treating all and treating none.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: The scores are not the probabilities of a positive class.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 0, 1], y_score=[0.1, 0.4, 0.6, 0.9])
        >>> hantei.plot.decision_curve(ev, lang="en").get_ylabel()
        'Net benefit'
    """
    return draw(probabilities.decision_curve(*_shown(result, lang)), ax)


@describe_arguments(
    FIGURE,
    metric="Any metric. By default one that flagged a slice, or else the one that ranks them.",
    column="The `by` column to draw, where there are several. By default all.",
)
def slices(
    result: Drawable,
    ax: Axes | None = None,
    *,
    metric: str | None = None,
    column: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """One metric of each slice with its interval, for up to 20 slices.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: The result has no slices, or cannot give the metric.

    Example:
        >>> import hantei
        >>> ev = hantei.evaluate([0, 1, 1, 0, 1, 1], [0, 1, 1, 0, 1, 0], by=list("aaabbb"))
        >>> hantei.plot.slices(ev, metric="mcc").get_xlabel()
        'MCC'
    """
    return draw(intervals.slices(*_shown(result, lang), metric=metric, column=column), ax)


@describe_arguments(
    FIGURE,
    metric="Any metric. By default the two that the table of periods shows.",
    column="The `by` column of dates to draw, where there are several. By default the first.",
)
def trend(
    result: Drawable,
    ax: Axes | None = None,
    *,
    metric: str | None = None,
    column: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """Rates with their intervals, period by period.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: The result has no `by` column of dates, or cannot give the metric.

    Example:
        >>> import hantei
        >>> days = ["2026-05-01", "2026-05-01", "2026-05-02", "2026-05-02"]
        >>> ev = hantei.evaluate([0, 1, 0, 1], [0, 1, 1, 1], by={"date": days})
        >>> hantei.plot.trend(ev, metric="fpr", lang="en").get_ylabel()
        'false alarm rate'
    """
    return draw(over_time.trend(*_shown(result, lang), metric=metric, column=column), ax)


@describe_arguments(FIGURE, result="What `compare` returned.")
def differences(
    result: Comparison, ax: Axes | None = None, *, lang: Language | None = None
) -> Axes:
    """Each candidate's differences from the baseline, with their uncorrected intervals.

    Args:
        {arguments}

    Returns:
        The Axes.

    Raises:
        InputError: The result is not a comparison.

    Example:
        >>> import hantei
        >>> result = hantei.compare([0, 1, 1], y_pred={"old": [0, 1, 0], "new": [0, 1, 1]})
        >>> hantei.plot.differences(result).get_xlabel()
        'new − old'
    """
    return draw(intervals.differences(*_shown(result, lang)), ax)
