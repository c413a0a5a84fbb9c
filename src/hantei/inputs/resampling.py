"""The folds of a cross-validation, and several trainings of one recipe."""

from typing import Literal, NamedTuple

import numpy as np

from hantei.errors import InputError
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Categorical, crossed, in_sorted_order
from hantei.inputs.missing import rows_by_label

# In whole cross-validations, all but a few rows are in equally many folds.
_USUAL_SHARE = 0.9


class Resampling(NamedTuple):
    """Each resample is one fitted model's rows. `SampleDesign.resample` says which a row is in."""

    kind: Literal["fold", "run"]
    names: list[str]
    #: For folds, the size of one over that of the rest.
    test_to_training: float


def resamples_of(columns: Columns) -> Categorical | None:
    """With its values in order. Under both roles, each fold of each run is a resample."""
    roles = (columns.others.get(role) for role in ("run", "fold"))
    parts = [column for column in roles if isinstance(column, Categorical)]
    if not parts:
        return None
    return in_sorted_order(parts[0] if len(parts) == 1 else crossed(parts))


def resampling_of(columns: Columns) -> Resampling | None:
    if (resamples := resamples_of(columns)) is None:
        return None
    size, names = len(resamples.values), list(map(str, resamples.values))
    rows = rows_by_label(resamples, columns).values()
    if size < 2 or max(rows) < 2:
        raise InputError("resamples", name=resamples.name, size=size, rows=sum(rows))
    if "fold" not in columns.others:
        return Resampling("run", names, 0)
    folds = size / _repeats(resamples, columns)
    if folds < 1.5:
        raise InputError("folds-overlap", name=resamples.name)
    return Resampling("fold", names, 1 / (folds - 1))


def _repeats(resamples: Categorical, columns: Columns) -> float:
    """How many times the cross-validation was run: as declared, or as often as a row recurs."""
    if isinstance(run := columns.others.get("run"), Categorical):
        return len(run.values)
    if columns.cluster is None:
        return 1
    pairs = columns.cluster.codes.astype(np.int64) * len(resamples.values) + resamples.codes
    times = np.bincount(np.unique(pairs) // len(resamples.values))
    if np.mean(times == np.median(times)) < _USUAL_SHARE:
        raise InputError("folds-overlap", name=resamples.name)
    return float(np.median(times))
