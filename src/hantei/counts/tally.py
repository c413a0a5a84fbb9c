"""Masks and sequences of whole numbers, as the distinct pairs of truth and prediction in each."""

import itertools
from typing import NamedTuple

import numpy as np

from hantei.counts.histogram import sparse_histogram
from hantei.counts.sorting import run_starts
from hantei.inputs.arrays import Array
from hantei.parallel import each

#: Smaller masks are quicker to count many at a time.
FEWEST_ELEMENTS = 1 << 12
# With smaller blocks, the threads mostly wait for each other between calls into NumPy.
_BLOCK = 1 << 18
_MOST_KEYS = 1 << 62


class Tally(NamedTuple):
    """An entry for each pair that occurs in a cluster, cluster after cluster."""

    cluster: Array
    truth: Array
    pred: Array
    rows: Array


def tally(cluster: Array, truth: Array, pred: Array, rows: Array | None = None) -> Tally | None:
    """None where the values lie too far apart to pack into one key."""
    (least_actual, height), (least_called, width) = _span(truth), _span(pred)
    if (bins := (int(cluster.max()) + 1) * height * width) > _MOST_KEYS:
        return None
    keys = np.multiply(cluster, height, dtype=np.int64)
    keys += truth
    keys -= least_actual
    keys *= width
    keys += pred
    keys -= least_called
    occupied, counts, _ = sparse_histogram(keys, bins, rows)
    rest, across = np.divmod(occupied, width)
    clusters, down = np.divmod(rest, height)
    return Tally(clusters, down + least_actual, across + least_called, counts)


def tally_masks(truth: Array, pred: Array) -> Tally | None:
    """The same for a row of each large mask, a block at a time."""

    def count(job: tuple[int, slice]) -> Array | None:
        actual, called = truth[job], pred[job]
        (least_actual, height), (least_called, width) = _span(actual), _span(called)
        if height * width >= 1 << 32:
            return None
        # Negative values wrap around, and taking off the least brings them back.
        keys = actual.astype(np.uint32)
        keys *= width
        np.add(keys, called, out=keys, dtype=np.uint32, casting="unsafe")
        if offset := (least_actual * width + least_called) % (1 << 32):
            keys -= offset
        keys.sort()  # On so few distinct keys it is quicker than `bincount`.
        starts = run_starts(keys)
        down, across = np.divmod(keys[starts].astype(np.int64), width)
        rows = np.diff(starts, append=len(keys))
        return np.array(
            [np.full(len(rows), job[0]), down + least_actual, across + least_called, rows]
        )

    blocks = [slice(start, start + _BLOCK) for start in range(0, truth.shape[1], _BLOCK)]
    jobs = list(itertools.product(range(len(truth)), blocks))
    parts = [part for part in each(count, jobs, 4 * truth.size) if part is not None]
    return tally(*np.concatenate(parts, axis=1)) if len(parts) == len(jobs) else None


def _span(values: Array) -> tuple[int, int]:
    """A lower limit of the values, and how many whole numbers there are from it to the highest."""
    # Seen as unsigned, a negative number is large, so one maximum usually checks both ends.
    highest = int(values.view(f"u{values.itemsize}").max())
    if values.dtype.kind != "i" or highest < 1 << 8 * values.itemsize - 1:
        return 0, highest + 1
    least = int(values.min())
    return least, int(values.max()) - least + 1
