"""Scores that take few values, such as ratings or rounded probabilities, counted without a sort."""

import numpy as np

from hantei.counts.blocks import Table
from hantei.counts.sorting import run_starts
from hantei.inputs.arrays import Array
from hantei.parallel import each_span

_FEWEST_ROWS = 20_000
_GLANCE = 2048
_SLOT_BITS = 13
# Odd multipliers near 2**width / golden ratio, which scatter any pattern of bits over the slots.
_SCATTER: dict[int, Array] = {
    4: np.array(0x9E3779B1, np.uint32),
    8: np.array(0x9E3779B97F4A7C15, np.uint64),
}


def count_recurring(scores: Array, positive: Array) -> list[Table]:
    """Tables to merge, or none where a glance finds too many values for this to pay.

    Each value of the glance takes a slot by its hash. A row that does not match its slot's value
    is a stray, and is passed on as it is.
    """
    if len(scores) < _FEWEST_ROWS or len(set(scores[:: len(scores) // 64].tolist())) > 60:
        return []
    scatter = _SCATTER[scores.itemsize]
    bits = scores.view(scatter.dtype)

    def slots_of(values: Array) -> Array:
        slots = values * scatter
        slots >>= 8 * scores.itemsize - _SLOT_BITS
        return (
            slots.view(np.intp) if scores.itemsize == np.intp(0).itemsize else slots.astype(np.intp)
        )

    glance = np.sort(bits[:: len(bits) // _GLANCE])
    if len(starts := run_starts(glance)) > _GLANCE // 8:
        return []
    known = np.full(1 << _SLOT_BITS, glance[0])
    known[slots_of(glance[starts])] = glance[starts]

    def count(span: slice) -> tuple[Array, Array]:
        slots = slots_of(bits[span])
        strays = (known.take(slots, mode="clip") != bits[span]).nonzero()[0]
        slots += slots
        slots += positive[span]
        slots[strays] = 2 * len(known)
        return np.bincount(slots, minlength=2 * len(known) + 1)[:-1].astype(
            np.uint32
        ), strays + span.start

    parts, found = zip(*each_span(count, len(scores), cost=3), strict=True)
    cells, strays = np.sum(parts, axis=0, dtype=np.int64).reshape(-1, 2), np.concatenate(found)
    used, marks = (cells[:, 0] | cells[:, 1]).nonzero()[0], positive[strays].astype(np.int64)
    return [
        Table(known[used].view(scores.dtype), cells[used, 1], cells[used, 0]),
        Table(scores[strays], marks, 1 - marks),
    ]
