from collections import Counter

import numpy as np
import pytest

import hantei
from hantei import Confusion, InputError
from hantei.counts.cells import count_cells, count_classes
from hantei.parallel import BLOCK


@pytest.mark.parametrize("classes", [2, 3, 11, 12, 17, 128, 129, 300, 3000, 70_000])
@pytest.mark.parametrize("rows", [50, BLOCK + 1, 5 * BLOCK + 1])
def test_cells_equal_a_count_of_the_pairs(classes, rows):
    random = np.random.default_rng(classes)
    truth, other = random.integers(classes, size=(2, rows)).astype(np.min_scalar_type(classes))
    pred = np.where(random.random(rows) < 0.9, truth, other)
    cells = count_cells(truth, pred, classes)
    pairs = zip(cells.truth.tolist(), cells.pred.tolist(), strict=True)
    assert dict(zip(pairs, cells.mass.tolist(), strict=True)) == Counter(
        zip(truth.tolist(), pred.tolist(), strict=True)
    )
    for counts in (cells.counts(), count_classes(truth, pred, classes)):
        own = truth[0]
        expected = [
            ((truth == own) == a) & ((pred == own) == b)
            for a, b in [(1, 1), (0, 1), (1, 0), (0, 0)]
        ]
        assert list(counts.pick(own)[:4]) == [cell.sum() for cell in expected]


def test_adding_aligns_by_label_and_keeps_the_positive_class():
    one = Confusion.from_counts(tp=1, fp=2, fn=3, tn=4, labels=("OK", "NG"))
    total = one + Confusion(["NG", "OK"], [[10, 30], [20, 40]])
    assert (total.tp, total.fp, total.fn, total.tn) == (11, 22, 33, 44)


def test_a_weighted_matrix_keeps_its_intervals():
    ev = hantei.evaluate([0, 0, 1, 1, 1], [0, 1, 1, 1, 0], sample_weight=[1, 2, 3, 0.5, 4])
    assert hantei.evaluate(ev.confusion)["recall"] == ev["recall"]


@pytest.mark.parametrize(
    "counts", [[[1, -1], [0, 1]], [[1, 0.5], [0, 1]], [[1, 2, 3]], [[1, np.nan], [0, 1]]]
)
def test_a_matrix_holds_whole_numbers_in_a_square(counts):
    with pytest.raises(InputError, match="matrix"):
        Confusion(["a", "b"], counts)
