"""What intervals are computed from."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from hantei.formulas.summary import Summary
from hantei.inputs.arrays import Array
from hantei.inputs.rows import Rows
from hantei.inputs.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Evidence:
    summary: Summary
    settings: Settings
    #: Kept only where clusters, the bootstrap or a comparison need them.
    rows: Rows | None = None
    _kept: dict[Any, Any] = field(default_factory=dict, repr=False)

    @property
    def clustered(self) -> Rows | None:
        """The rows, if they come in clusters."""
        return self.rows if self.rows is not None and self.rows.cluster is not None else None

    @property
    def binary(self) -> bool:
        return self.summary.scheme.mode == "binary"

    @cached_property
    def classic(self) -> bool:
        """Whether a variance is to be taken as seen. One row or cluster of a class shows none."""
        if self.settings.intervals != "classic":
            return False
        return not self.binary or bool(self.class_units().min() > 1)

    def class_units(self) -> Array:
        """How many independent rows or clusters each class is worth."""
        if (rows := self.clustered) is None:
            return self.summary.effective_support
        classes = range(len(self.summary.support))
        return self.once(
            "class units",
            lambda: np.nan_to_num(
                [effective_count(by_cluster(rows, rows.belongs(rows.truth, k))) for k in classes]
            ),
        )

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_kept": {}}

    def random(self) -> np.random.Generator:
        """A fresh generator, so that a result does not depend on what was asked before it."""
        return np.random.default_rng(self.settings.seed)

    def once(self, key: Any, compute: Callable[[], T]) -> T:
        """Share one piece of work, such as a set of draws, among the metrics."""
        if key not in self._kept:
            self._kept[key] = compute()
        return self._kept[key]  # type: ignore[no-any-return]


def by_cluster(rows: Rows, values: Array) -> Array:
    """The weighted sum of `values` in each cluster."""
    assert rows.cluster is not None
    return np.bincount(rows.cluster, values if rows.mass is None else values * rows.mass)


def effective_count(masses: Array) -> float:
    """How many equal clusters these unequal ones are worth."""
    return float(masses.sum() ** 2 / (masses**2).sum()) if masses.any() else math.nan
