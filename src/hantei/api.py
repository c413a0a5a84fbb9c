"""The library's entry points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hantei.analyses.compared_models import Cohorts, compare_paired
from hantei.analyses.comparison import ComparisonAnalysis, naming
from hantei.analyses.evaluation import ModelAnalysis, analyse_rows
from hantei.analyses.feed import Feed
from hantei.analyses.goals import read_goal
from hantei.analyses.planning import check_prevalence, plan_proof, plan_width
from hantei.analyses.stream import BatchStream
from hantei.analyses.threshold import analyse_thresholds
from hantei.arguments import COLUMNS, OPTIONS
from hantei.docstrings import describe_arguments
from hantei.engines import engine_for, is_distributed
from hantei.errors import InputError
from hantei.files.file import as_files
from hantei.inputs.arrays import ArrayLike, named_columns
from hantei.inputs.columns import Request, lone
from hantei.inputs.labels import Label
from hantei.inputs.own_options import for_model
from hantei.inputs.preparation import prepare
from hantei.inputs.settings import (
    ClassNames,
    Direction,
    Intervals,
    Labels,
    Missing,
    Period,
    Settings,
    TaskName,
    Terms,
    Threshold,
)
from hantei.inputs.source import Source
from hantei.loading import Keys, cohorts_of, count_origins, deferred_source, load, with_resamples
from hantei.results.comparison import Comparison
from hantei.results.confusion import Confusion, as_columns
from hantei.results.evaluation import Evaluation
from hantei.results.plan import Plan
from hantei.results.thresholds import Thresholds


@describe_arguments(
    COLUMNS | OPTIONS,
    y_true="The true labels, a 0/1 matrix with a column for each label, or a `Confusion`.",
    threshold=OPTIONS["threshold"] + "\nIn a multilabel task, a dict has one for each label.",
    data=COLUMNS["data"] + "\nA Dask or Spark frame is evaluated where it lies.",
)
def evaluate(
    y_true: ArrayLike = None,
    y_pred: ArrayLike = None,
    *,
    y_score: ArrayLike = None,
    data: object = None,
    truth_data: object = None,
    id: ArrayLike = None,
    truth_id: str | None = None,
    pos_label: Label = None,
    neg_label: Label = None,
    labels: Sequence[Label] | None = None,
    threshold: Threshold | None = None,
    review_from: float | None = None,
    lower_is_positive: bool = False,
    task: TaskName | None = None,
    logits: bool = False,
    class_names: ClassNames | None = None,
    class_axis: int | None = None,
    ignore: Labels = None,
    abstain: Labels = None,
    sample_weight: ArrayLike = None,
    count: ArrayLike = None,
    cluster: ArrayLike = None,
    unit: ArrayLike = None,
    by: ArrayLike = None,
    find_slices: bool = False,
    fold: ArrayLike = None,
    run: ArrayLike = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    intervals: Intervals = "safe",
    missing: Missing = "error",
    seed: int = 0,
    metrics: Sequence[str] = (),
    only: Sequence[str] | None = None,
    calibration: bool = False,
    bins: int = 5,
    every: Period | None = None,
    terms: Terms | None = None,
) -> Evaluation:
    """Evaluate one classifier's predictions, scores or both.

    Each column may be a list, an array, a pandas, Polars or Arrow column, or a tensor.

    Args:
        {arguments}

    Returns:
        An `Evaluation`. Print it for the report, or index it with a metric's name.

    Raises:
        InputError: The input is unfit or ambiguous. The message says how to mend it.

    Example:
        >>> ev = evaluate([0, 0, 0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0, 1, 1])
        >>> ev.confusion.counts.tolist(), ev["precision"].value
        ([[3, 2], [1, 2]], 0.5)
    """
    request = Request(y_true, lone(y_pred), lone(y_score), sample_weight, count, cluster, by, unit)
    request = with_resamples(request, id, fold, run)
    settings = Settings.among(locals())
    if find_slices and (data is None or is_distributed(data)):
        raise InputError("search-needs-columns")
    if isinstance(y_true, Confusion):
        if not (y_pred is y_score is data is truth_data is None and request.is_answers_alone):
            raise InputError("matrix-alone")
        columns, settings = as_columns(y_true, settings)
        (rows,) = prepare(columns, settings).values()
        return Evaluation(analyse_rows(rows, columns, settings, Source()))
    if is_distributed(data):
        from hantei.engines.evaluation import analyse_on

        if truth_data is not None:
            raise InputError("needs-rows", metric="truth_data")
        return Evaluation(analyse_on(engine_for(data), request, settings))
    if (
        data is truth_data is truth_id is id is None
        and request.is_answers_alone
        and (quick := _analyse_plain(request, settings))
    ):
        return Evaluation(quick)
    with load(request, data, settings, _keys(request, id, truth_data, truth_id)) as loaded:
        columns, settings, source = loaded
        (rows,) = prepare(columns, settings).values()
        model = analyse_rows(rows, columns, settings, source)
    return Evaluation(_searched(model) if find_slices else model)


@describe_arguments(
    COLUMNS | OPTIONS,
    y_pred="Each model's predictions by its name or, with `data`, a list of columns.",
    y_score="The same for scores.",
    id=COLUMNS["id"] + "\nWith several files as `data`, each is one model, and it joins them.",
    paired="False where `data` is a list or a dict of tables or files with different rows.",
    threshold=OPTIONS["threshold"] + "\nA dict has one for each model by its name.",
    lower_is_positive=OPTIONS["lower_is_positive"] + " A dict says it of each model.",
    metric=(
        "The one metric that the verdict follows: by default AUC for scores, and balanced\n"
        "accuracy for labels (macro F1 in a multilabel task)."
    ),
)
def compare(
    y_true: ArrayLike = None,
    y_pred: ArrayLike = None,
    *,
    y_score: ArrayLike = None,
    data: object = None,
    truth_data: object = None,
    id: ArrayLike = None,
    truth_id: str | None = None,
    metric: str | None = None,
    paired: bool = True,
    pos_label: Label = None,
    neg_label: Label = None,
    labels: Sequence[Label] | None = None,
    threshold: Threshold | None = None,
    review_from: float | None = None,
    lower_is_positive: Direction = False,
    task: TaskName | None = None,
    logits: bool = False,
    class_names: ClassNames | None = None,
    class_axis: int | None = None,
    ignore: Labels = None,
    abstain: Labels = None,
    sample_weight: ArrayLike = None,
    count: ArrayLike = None,
    cluster: ArrayLike = None,
    unit: ArrayLike = None,
    by: ArrayLike = None,
    find_slices: bool = False,
    fold: ArrayLike = None,
    run: ArrayLike = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    intervals: Intervals = "safe",
    missing: Missing = "error",
    seed: int = 0,
    metrics: Sequence[str] = (),
    only: Sequence[str] | None = None,
    calibration: bool = False,
    bins: int = 5,
    every: Period | None = None,
    terms: Terms | None = None,
) -> Comparison:
    """Compare two or more models on the same rows. The first is the baseline.

    Args:
        {arguments}

    Returns:
        A `Comparison`, with a verdict on each candidate and its differences from the baseline.

    Raises:
        InputError: The input is unfit or ambiguous. The message says how to mend it.

    Example:
        >>> truth = [0, 0, 0, 1, 1, 1]
        >>> result = compare(truth, y_pred={"old": [0, 0, 1, 0, 1, 1], "new": truth})
        >>> result.verdicts["new"]
        Verdict(outcome='unclear', borderline=False, fixed=2, broken=0)
    """
    settings = Settings.among(locals())
    if is_distributed(data):
        raise InputError("needs-rows", metric="compare")
    # With an ID and several files, each file is a model.
    are_files_models = id is not None and count_origins(data) > 1
    preds, scores = (
        lone(given) if are_files_models or not paired else _by_model(given, data)
        for given in (y_pred, y_score)
    )
    request = Request(y_true, preds, scores, sample_weight, count, cluster, by, unit)
    request = with_resamples(request, id, fold, run)
    keys = _keys(request, id, truth_data, truth_id)
    if not paired:
        comparison = _compare_cohorts(request, cohorts_of(data), settings, keys, metric)
    elif not are_files_models and len({*preds, *scores}) < 2:
        raise InputError("models")
    else:
        with load(request, data, settings, keys._replace(joins_models=are_files_models)) as loaded:
            comparison = compare_paired(*loaded, metric)
    for model in comparison.models.values() if find_slices else ():
        _searched(model)
    return Comparison(comparison)


@describe_arguments(
    COLUMNS | OPTIONS,
    y_true="The true labels, of two classes or of a multilabel task.",
    y_score="The positive class's scores.",
    y_pred=(
        'With missing="sampled", the predictions within which the truth was sampled. In files,\n'
        "also an unused column of them that is not to be taken for the truth."
    ),
    keep=(
        'A condition such as "recall>=0.95", or a list of them, that must hold on new rows\n'
        "with the stated confidence. Recall, FNR, specificity, FPR and precision can be kept."
    ),
    maximize="A metric to make as good as possible.",
    cost_fn="The cost of a miss, to minimise the total: a number, or a column. 1 by default.",
    cost_fp="The same for a false alarm.",
    budget="Flag at most so many of these rows or a share such as 0.01 or '1%'.",
    review=(
        "Choose two thresholds, between which rows go to a person. `keep` then limits both\n"
        'errors, as in ["fnr<=0.02", "fpr<=0.01"].'
    ),
    table="Add a table of cut-offs to the report: the usual ones, or those of a list.",
    in_sample="Meet `keep` on these rows only, with no guarantee. Any metric can then be kept.",
    confidence="The level of the guarantee, and of the intervals.",
    seed="For the folds of the cross-validation, and for intervals that come from random draws.",
)
def choose_threshold(
    y_true: ArrayLike = None,
    y_score: ArrayLike = None,
    *,
    data: object = None,
    truth_data: object = None,
    id: str | None = None,
    truth_id: str | None = None,
    y_pred: ArrayLike = None,
    keep: str | Sequence[str] | None = None,
    maximize: str | None = None,
    cost_fn: ArrayLike = None,
    cost_fp: ArrayLike = None,
    budget: float | str | None = None,
    in_sample: bool = False,
    review: bool = False,
    table: bool | Sequence[float] = False,
    pos_label: Label = None,
    neg_label: Label = None,
    labels: Sequence[Label] | None = None,
    lower_is_positive: bool = False,
    task: TaskName | None = None,
    logits: bool = False,
    class_names: ClassNames | None = None,
    class_axis: int | None = None,
    ignore: Labels = None,
    sample_weight: ArrayLike = None,
    count: ArrayLike = None,
    cluster: ArrayLike = None,
    unit: ArrayLike = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    intervals: Intervals = "safe",
    missing: Missing = "error",
    seed: int = 0,
    metrics: Sequence[str] = (),
    terms: Terms | None = None,
) -> Thresholds:
    """Choose a threshold by what matters. With no goal, give four usual operating points.

    Args:
        {arguments}

    Returns:
        `Thresholds`, with the `threshold`, its figures and any `guarantee`.

    Raises:
        InputError: The input is unfit or ambiguous. The message says how to mend it.
        NotEnoughData: `keep` cannot be proven. It has `needed` and `best`.

    Example:
        >>> choose_threshold([0, 0, 1, 0, 1], [0.1, 0.2, 0.4, 0.6, 0.9], maximize="f1").threshold
        0.4
    """
    request = Request(y_true, lone(y_pred), lone(y_score), sample_weight, count, cluster, unit=unit)
    costs = {"cost_fn": cost_fn, "cost_fp": cost_fp}
    amounts = {role: cost for role, cost in costs.items() if hasattr(cost, "__len__")}
    keys = _keys(request, id, truth_data, truth_id)
    request = replace(request, others=amounts)
    plain = (costs | dict.fromkeys(amounts, 1.0)).values()
    goal = read_goal(keep, maximize, tuple(plain), budget, in_sample, review)
    settings = Settings.among(locals())
    if y_pred is not None and not as_files(data) and not settings.is_sampled:
        raise InputError("predictions-unused")
    if is_distributed(data):
        raise InputError("needs-rows", metric="choose_threshold")
    with load(request, data, settings, keys, by_threshold=True) as loaded:
        columns, settings, source = loaded
        return Thresholds(analyse_thresholds(columns, settings, source, goal).with_table(table))


@describe_arguments(
    OPTIONS,
    keep='A condition on a rate, such as "recall>=0.95", that `prove` is to show.',
    expect="The figure that the model is likely to have. With `keep` alone, no error is allowed.",
    power="The chance of passing that is wanted, if the figure is as expected.",
    metric="A rate or AUC, whose interval is to have the `width`.",
    width="From the interval's lower end to its upper.",
    prevalence="The share of positives in the sample. For AUC it is a half unless given.",
    confidence="The level of the proof, which is one-sided, or of the interval.",
)
def plan(
    *,
    keep: str | None = None,
    expect: float | None = None,
    power: float = 0.8,
    metric: str | None = None,
    width: float | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
) -> Plan:
    """Say how many rows to collect: to prove a rate, or for an interval of a given width.

    Args:
        {arguments}

    Returns:
        A `Plan`, with the rows `needed` and, for a proof, the errors `allowed` and the `power`.

    Raises:
        InputError: The goal is incomplete, or no sample could meet it.

    Example:
        >>> found = plan(keep="recall>=0.95", expect=0.99)
        >>> found.needed, found.allowed, round(found.power, 2)
        (124, 2, 0.87)
    """
    settings = Settings(prevalence=prevalence, confidence=confidence)
    check_prevalence(settings)
    if keep is not None and metric is None and width is None:
        return Plan(plan_proof(keep, expect, power, settings))
    if keep is not None or metric is None or expect is None or width is None:
        raise InputError("plan-goal")
    return Plan(plan_width(str(metric), expect, width, settings))


def _keys(request: Request, id: ArrayLike, truth_data: object, truth_id: str | None) -> Keys:
    """An `id` that is a column itself, and not its name, serves only to link runs and folds."""
    if not isinstance(id, str | None) and not request.others:
        raise InputError("id-is-a-name")
    return Keys(id if isinstance(id, str) else None, truth_data, truth_id)


def _searched(model: ModelAnalysis) -> ModelAnalysis:
    from hantei.analyses.slice_search import find_slices  # It loads PyArrow.

    model.found = find_slices(model)
    return model


def _compare_cohorts(
    request: Request,
    tables: Mapping[str, object],
    settings: Settings,
    keys: Keys,
    metric: str | None,
) -> ComparisonAnalysis:
    if request.others:
        raise InputError("cohorts-of-runs")
    cohorts = Cohorts()
    for name, table in tables.items():
        own = for_model(settings, name, tables, is_multilabel=True)
        with naming(name), load(request, table, own, keys) as loaded:
            cohorts.add(name, *loaded)
    return cohorts.compared(metric)


def _analyse_plain(request: Request, settings: Settings) -> ModelAnalysis | None:
    """Large masks, and scores that need not be kept, go quickest as a stream of one batch."""
    if settings.only is None and getattr(request.truth, "ndim", 0) < 3:
        return None
    feed = Feed(replace(BatchStream.empty(settings), most_clusters=None))
    if not feed.add_plain(request.truth, request.preds.get(""), request.scores.get("")):
        return None
    return feed.settled().analyse(deferred_source(request, settings))


def _by_model(given: ArrayLike, data: object) -> Mapping[str, ArrayLike]:
    if given is None:
        return {}
    is_list = isinstance(given, list | tuple)
    if data is not None and is_list and all(isinstance(name, str) for name in given):
        return {name: name for name in given}
    columns = named_columns(given)
    if columns is None or len(set(map(str, columns))) < len(columns):
        raise InputError("models")
    return {str(name): column for name, column in columns.items()}
