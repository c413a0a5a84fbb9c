"""The library's entry points."""

from collections.abc import Sequence
from typing import Any, Unpack

from hantei.analyses.comparison import Comparison
from hantei.analyses.evaluation import Evaluation
from hantei.analyses.goals import Goal
from hantei.analyses.threshold import Thresholds
from hantei.errors import InputError
from hantei.inputs.arrays import named_columns
from hantei.inputs.columns import Request, lone
from hantei.inputs.labels import Label
from hantei.inputs.settings import Intervals, Missing, Options, Settings, Task
from hantei.jobs import run_comparison, run_evaluation, run_thresholds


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
    bins: int = 5,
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
        bins: Into how many quantiles a numeric `by` of over 30 values is cut. 0 keeps them apart.

    Raises:
        InputError: The input is unfit or ambiguous. The message says how to mend it.

    >>> ev = evaluate([0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 1, 1])
    >>> ev.confusion.counts.tolist(), ev["precision"].value
    ([[3, 2], [1, 2]], 0.5)
    """
    settings = Settings(
        **{name: value for name, value in locals().items() if name in Options.__annotations__}
    )
    request = Request(y_true, lone(y_pred), lone(y_score), sample_weight, count, cluster, by)
    return run_evaluation(request, data, settings)


def compare(
    y_true: Any = None,
    y_pred: Any = None,
    *,
    y_score: Any = None,
    data: Any = None,
    id: str | None = None,
    metric: str | None = None,
    sample_weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    by: Any = None,
    **options: Unpack[Options],
) -> Comparison:
    """Compare two or more models on the same rows. The first is the baseline.

    Args:
        y_pred: Each model's predictions by its name or, with `data`, a list of columns.
        y_score: The same for scores.
        id: With a list of files as `data`, each file is one model, and this column joins them.
        metric: The one metric that the verdict follows: by default AUC for scores, and balanced
            accuracy for labels.

    The other arguments are those of `evaluate`.

    >>> truth = [0, 0, 0, 1, 1, 1]
    >>> result = compare(truth, y_pred={"old": [0, 0, 1, 0, 1, 1], "new": truth})
    >>> result.verdicts["new"]
    Verdict(outcome='unclear', borderline=False, fixed=2, broken=0)
    """
    preds, scores = [lone(given) if id else _by_model(given, data) for given in (y_pred, y_score)]
    request = Request(y_true, preds, scores, sample_weight, count, cluster, by)
    return run_comparison(request, data, Settings(**options), metric, id)


def choose_threshold(
    y_true: Any = None,
    y_score: Any = None,
    *,
    data: Any = None,
    keep: str | Sequence[str] | None = None,
    maximize: str | None = None,
    cost_fn: float | None = None,
    cost_fp: float | None = None,
    in_sample: bool = False,
    sample_weight: Any = None,
    count: Any = None,
    cluster: Any = None,
    **options: Unpack[Options],
) -> Thresholds:
    """Choose a threshold by what matters. With no goal, set four usual stances side by side.

    Args:
        keep: A condition such as "recall>=0.95" that must hold on new rows with the stated
            confidence. Recall, FNR, specificity, FPR and precision can be promised.
        maximize: A metric to make as good as possible.
        cost_fn: The cost of a miss, to minimise the expected cost. 1 if only `cost_fp` is given.
        cost_fp: The cost of a false alarm.
        in_sample: Meet `keep` on these rows only, with no promise.

    The other arguments are those of `evaluate`.

    Raises:
        NotEnoughData: `keep` cannot be proven. It has `.needed` and `.best`.

    >>> choose_threshold([0, 0, 1, 0, 1], [0.1, 0.2, 0.4, 0.6, 0.9], maximize="f1").threshold
    0.4
    """
    request = Request(y_true, {}, lone(y_score), sample_weight, count, cluster)
    goal = Goal(keep, maximize, cost_fn, cost_fp, in_sample)
    return run_thresholds(request, data, Settings(**options), goal)


def _by_model(given: Any, data: Any) -> dict[str, Any]:
    if given is None:
        return {}
    if (
        data is not None
        and isinstance(given, list | tuple)
        and all(isinstance(name, str) for name in given)
    ):
        return {name: name for name in given}
    if (models := named_columns(given)) is None:
        raise InputError("models")
    if len(named := {str(name): column for name, column in models.items()}) < len(models):
        raise InputError("models")
    return named
