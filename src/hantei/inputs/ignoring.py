"""Rows whose truth marks them as no cases, such as padding."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from hantei.errors import InputError
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Label
from hantei.inputs.numbers import Numbers
from hantei.inputs.settings import Settings
from hantei.inputs.vocabulary import casefolded


def ignored_values(
    values: Iterable[Label], settings: Settings, key: Callable[[Label], Label] = casefolded
) -> list[Label]:
    """Those of a truth's values that are to be ignored. Labels of one `key` are one."""
    if not settings.ignore:
        return []
    keys = set(map(key, settings.ignore))
    return [value for value in values if value is not None and key(value) in keys]


def without_ignored(columns: Columns, settings: Settings) -> Columns:
    """Whatever else those rows hold, or lack, does not matter."""
    truth = columns.truth
    if not settings.ignore:
        return columns
    if isinstance(truth, Numbers):
        if any((truth.values == value).any() for value in settings.ignore):
            raise InputError("ignore-in-multilabel")
        return columns
    if not (values := ignored_values(truth.values, settings)):
        return columns
    is_ignored = np.logical_or.reduce(list(map(truth.equals, values)))
    rows = np.count_nonzero(is_ignored)
    if columns.count is not None:
        rows = np.nansum(columns.count.values[is_ignored])
    return replace(columns.take(np.flatnonzero(~is_ignored)), ignored=columns.ignored + int(rows))
