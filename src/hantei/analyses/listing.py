"""Which metrics a summary can give, and which of them a result lists."""

import functools
from collections.abc import Iterable, Sequence

from hantei.counts.summarize import Needs
from hantei.counts.summary import Summary
from hantei.errors import InputError
from hantei.formulas.lookup import find_metric, needs_of
from hantei.formulas.metric import METRICS, Metric
from hantei.inputs.settings import Settings
from hantei.inputs.task import Task


def metric_for(name: str, task: Task) -> Metric:
    """What `name` means in this task."""
    try:
        return find_metric(str(name), type(task))
    except InputError as error:
        if error.code in ("needs-average", "needs-binary") and task.lacks_positive:
            raise InputError("metric-needs-positive", metric=name, labels=task.labels) from None
        raise


def required_metric(name: str, summary: Summary) -> Metric:
    metric = metric_for(name, summary.task)
    if code := metric.lacks(summary):
        raise lacking(code, metric.key, summary.task)
    return metric


def lacking(code: str, name: str, task: Task) -> InputError:
    """The error for something that a summary cannot give. Its scores may have been let go."""
    if code == "needs-scores" and task.has_scores:
        code = "not-kept"
    elif code == "needs-scores" and task.predicted_by == "threshold":
        code = "not-at-threshold"
    return InputError(code, metric=name)


def has_metric(name: str, summary: Summary) -> bool:
    try:
        required_metric(name, summary)
    except InputError:
        return False
    return True


def available_metrics(names: Iterable[str], summary: Summary) -> list[Metric]:
    """Those of `names` that the data allows."""
    metrics = (metric_for(name, summary.task) for name in names)
    return [metric for metric in metrics if not metric.lacks(summary)]


def one_vs_rest_metrics(names: Iterable[str], summary: Summary) -> list[Metric]:
    """The same, as they are for one class and not for an average."""
    return [metric for metric in map(find_metric, names) if not metric.lacks(summary)]


def listed_metrics(summary: Summary, usual: Iterable[str], asked: Iterable[str]) -> list[Metric]:
    metrics = available_metrics(usual, summary) + [required_metric(name, summary) for name in asked]
    return list({metric.key: metric for metric in metrics}.values())


def usual_names(task: Task, settings: Settings) -> Sequence[str]:
    """The metrics that are listed where the data allows them."""
    return task.defaults.listed if settings.only is None else ()


def asked_names(task: Task, settings: Settings) -> list[str]:
    if settings.calibration and not task.defaults.calibration:
        raise InputError("calibration-of-multilabel")
    of_calibration = task.defaults.calibration if settings.calibration else ()
    return [*(settings.only or ()), *settings.metrics, *of_calibration]


def needs_for(task: Task, settings: Settings) -> Needs:
    """What a summary must hold. Without `only`, any metric can be asked of it later."""
    needs = needs_of(metric_for(name, task) for name in asked_names(task, settings))
    if settings.only is None:
        return needs | _needs_of_any_metric(type(task), tuple(task.defaults.listed))
    # The interval of a mean over classes takes each row's influence on all their rankings.
    ranks = needs.rankings or needs.score_matrix
    has_shared_rows = ranks and task.is_single_label
    return needs | Needs(predictions=True, rankings=ranks, score_matrix=has_shared_rows)


@functools.cache
def _needs_of_any_metric(kind: type[Task], listed: tuple[str, ...]) -> Needs:
    losses = [metric for metric in METRICS.values() if metric.needs.losses and not metric.takes]
    return needs_of([*losses, *(find_metric(name, kind) for name in listed)])
