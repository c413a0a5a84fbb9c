"""The library's entry points."""

from collections.abc import Sequence
from typing import Any

from hantei.analyses.evaluation import Evaluation, columns_of, evidence_of
from hantei.counts.confusion import Confusion
from hantei.errors import InputError
from hantei.inputs.columns import Request, lone
from hantei.inputs.labels import Label
from hantei.inputs.rows import prepare
from hantei.inputs.settings import Intervals, Missing, Settings, Task
from hantei.inputs.source import Source
from hantei.loading import loaded


def evaluate(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    pos_label: Label | None = None,
    labels: Sequence[Label] | None = None,
    threshold: float | None = None,
    lower_is_positive: bool = False,
    task: Task | None = None,
    sample_weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    by: Any = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    intervals: Intervals = "safe",
    missing: Missing = "error",
    seed: int = 0,
    metrics: Sequence[str] = (),
    calibration: bool = False,
) -> Evaluation:
    """Evaluate one classifier's predictions, scores or both.

    Each column may be a list, an array, a pandas, Polars or Arrow column, a tensor or, with
    `data`, a name.

    Args:
        y_true: The true labels, a 0/1 matrix with a column for each label, or a `Confusion`.
        y_pred: The predicted labels.
        y_score: The positive class's scores, or a column for each class.
        data: A frame (pandas, Polars, Arrow, Dask, Spark), a path, a glob or a `File`. In files,
            columns with the usual names need not be named.
        pos_label: The positive class. It is inferred only for well-known pairs such as 0/1.
        labels: Every class, in the order to show them and of unnamed score columns.
        threshold: Scores at or above it are positive. 0.5 by default if all lie in [0, 1].
        lower_is_positive: Scores at or below the threshold are positive instead.
        task: "multiclass" or "multilabel" for one-hot truth; "binary" for one class against
            the rest.
        sample_weight: Each row's importance. Scaling all weights changes nothing.
        count: How many rows each row stands for.
        cluster: What makes rows depend on each other, such as the patient or the lot.
        by: One or more columns whose groups are evaluated apart.
        prevalence: The share of positives in real use, at which precision, NPV, accuracy and F
            are restated.
        confidence: The level of the intervals.
        intervals: "safe" holds on small samples, "classic" is what papers print, "bootstrap"
            resamples, and "none" leaves them out.
        missing: "drop" leaves out rows with a missing value, and counts them.
        seed: For intervals that come from draws.
        metrics: More metrics for reports to list, such as "f2".
        calibration: Also report whether the probabilities can be trusted.

    Raises:
        InputError: The input is unfit or ambiguous. The message says how to mend it.

    >>> ev = evaluate([0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 1, 1])
    >>> ev.confusion.counts.tolist(), ev["precision"].value
    ([[3, 2], [1, 2]], 0.5)
    """
    settings = Settings(
        pos_label, labels, threshold, lower_is_positive, task, prevalence,  # type: ignore[arg-type]
        confidence, intervals, missing, seed, metrics, calibration,  # type: ignore[arg-type]
    )  # fmt: skip
    request = Request(y_true, lone(y_pred), lone(y_score), sample_weight, count, cluster, by)
    return run_evaluation(request, data, settings)


def run_evaluation(
    request: Request, data: Any, settings: Settings, progress: Any = None
) -> Evaluation:
    if isinstance(request.truth, Confusion):
        others = (data, request.weight, request.count, request.cluster, request.by)
        if request.preds or request.scores or any(other is not None for other in others):
            raise InputError("matrix-alone")
        columns, settings = columns_of(request.truth, settings)
        return Evaluation(evidence_of(prepare(columns, settings)[""], settings), Source())
    with loaded(request, data, settings, progress) as (columns, models, settings, source):
        return Evaluation(evidence_of(models[""], settings), source)
