"""The mass under each of some integer codes."""

import numpy as np

from hantei.counts.sorting import run_starts, sort_keys
from hantei.inputs.arrays import Array
from hantei.parallel import BLOCK, each, each_span

#: Up to this many bins, each block counts into a table of its own that stays in cache.
SMALL_TABLE = 1 << 14
_LARGEST_TABLE = 1 << 22


def histogram(codes: Array, bins: int, weight: Array | None = None) -> Array:
    """The mass under each code: int64 unless `weight` holds floats."""
    if bins > SMALL_TABLE or len(codes) <= BLOCK:
        total = np.bincount(codes.astype(np.intp, copy=False), weight, bins)
    elif weight is None and codes.itemsize == 1 and bins <= 128 and codes.flags.c_contiguous:
        total = _count_bytes_in_pairs(codes, bins)
    else:

        def count(span: slice) -> Array:
            return np.bincount(codes[span], None if weight is None else weight[span], bins)

        total = np.sum(each_span(count, len(codes)), axis=0)
    is_whole = weight is None or weight.dtype.kind != "f"
    return total.astype(np.int64 if is_whole else float, copy=False)


def _count_bytes_in_pairs(codes: Array, bins: int) -> Array:
    """Two neighbouring bytes are counted as one number, which halves the work."""
    pairs = codes[: len(codes) // 2 * 2].view(np.uint16)
    blocks = [pairs[start : start + 2 * BLOCK] for start in range(0, len(pairs), 2 * BLOCK)]
    parts = each(lambda block: np.bincount(block, minlength=256 * bins), blocks, len(codes))
    joint = sum(parts[1:], parts[0]).reshape(bins, 256)[:, :bins]
    odd_one = np.bincount(codes[2 * len(pairs) :], minlength=bins)
    return np.asarray(joint.sum(axis=0) + joint.sum(axis=1) + odd_one)


def sparse_histogram(
    keys: Array, bins: int, weight: Array | None = None, squares: Array | None = None
) -> tuple[Array, Array, Array | None]:
    """The keys that hold any mass, with their mass and their squares. May reorder `keys`."""
    distinct = None
    if bins > min(_LARGEST_TABLE, 16 * len(keys) + SMALL_TABLE):
        if weight is None:
            sort_keys(keys)
            starts = run_starts(keys)
            return keys[starts].astype(np.intp), np.diff(starts, append=len(keys)), None
        distinct, keys = np.unique(keys, return_inverse=True)
        bins = len(distinct)
    mass = histogram(keys, bins, weight)
    at = (mass != 0).nonzero()[0]
    squared = None if squares is None else histogram(keys, bins, squares)[at]
    return (at if distinct is None else distinct[at].astype(np.intp)), mass[at], squared
