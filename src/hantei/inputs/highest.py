"""The class with the highest score, along any axis, at about the speed of reading the scores."""

import itertools

import numpy as np

from hantei.inputs.arrays import Array, narrowest
from hantei.parallel import BLOCK, each, spans

# A block of this many elements, with a plane for each class, stays in cache.
_ELEMENTS = 1 << 14
# NumPy takes 30 ns to start on a row, so many short ones are quicker as planes.
_MOST_IN_SHORT_ROWS = 32
_FEWEST_TO_TRANSPOSE = 1000
# Below this many scores, waking a thread takes longer than the work that it would do.
_FEWEST_FOR_THREADS = 1 << 20


def highest_of_rows(score: Array) -> Array | None:
    """The first of equal scores wins. None if any score is NaN, which `argmax` would stop at."""
    if score.shape[1] <= _MOST_IN_SHORT_ROWS and len(score) >= _FEWEST_TO_TRANSPOSE:
        pred = highest_of_planes(score.T[None])
        return None if pred is None else pred[0]
    if score.size < _FEWEST_FOR_THREADS:
        pred = score.argmax(axis=1)
    else:
        blocks = spans(len(score), max(score.shape[1] // 8, 1))
        pred = np.concatenate(each(lambda span: score[span].argmax(axis=1), blocks, score.size))
    best = score[np.arange(len(score)), pred]
    top = best[best.argmax()]
    return pred if top == top else None


def highest_of_planes(score: Array) -> Array | None:
    """The same for scores by example, class and element. NumPy's own is slow on a middle axis."""
    examples, classes, elements = score.shape
    pred = np.empty((examples, elements), narrowest(classes + 1))
    countdown = np.arange(classes, 0, -1, dtype=pred.dtype)[:, None]

    def fill(job: tuple[int, slice]) -> bool:
        example, span = job
        planes = score[example, :, span]
        if planes.strides[1] != planes.itemsize:
            planes = np.ascontiguousarray(planes)
        is_highest = (planes == planes.max(axis=0)).view(np.uint8)
        # The first highest plane has the largest countdown. NaN equals nothing, and leaves 0.
        first = (is_highest * countdown).max(axis=0)
        np.subtract(classes, first, out=pred[example, span])
        return bool(first.all())

    blocks = spans(elements, BLOCK // _ELEMENTS)
    jobs = list(itertools.product(range(examples), blocks))
    return pred if all(each(fill, jobs, score.size)) else None
