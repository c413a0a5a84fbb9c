"""Every kind of column gives what the same values in a list give."""

import numpy as np
import oracles
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import hantei
from hantei import InputError, metrics
from hantei.inputs.labels import encode
from hantei.inputs.numbers import read_numbers

TRUTH, SCORE = oracles.scored(60)
SCORE = (SCORE * 64).round() / 64
WORDS = np.array(["OK", "NG"])[TRUTH]


def tensor(values, **options):
    torch = pytest.importorskip("torch")
    return torch.tensor(values, **{key: getattr(torch, str(v), v) for key, v in options.items()})


ANY = {
    "tuple": lambda v: tuple(v.tolist()),
    "list of NumPy scalars": list,
    "strided": lambda v: np.repeat(v, 3)[::3],
    "reversed": lambda v: v[::-1].copy()[::-1],
    "big-endian": lambda v: v.astype(v.dtype.newbyteorder(">")),
    "column vector": lambda v: v[:, None],
    "object": lambda v: v.astype(object),
    "unmasked": np.ma.array,
    "pandas": pd.Series,
    "pandas index": pd.Index,
    "pandas frame": lambda v: pd.DataFrame({"x": v}),
    "nullable": lambda v: pd.Series(v).convert_dtypes(),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "Arrow-backed": lambda v: pd.Series(v).convert_dtypes(dtype_backend="pyarrow"),
    "Polars": pl.Series,
    "Polars frame": lambda v: pl.DataFrame({"x": v}),
    "Arrow": pa.array,
    "chunked": lambda v: pa.chunked_array([v[:7], v[7:]]),
    "dictionary": lambda v: pa.array(v).dictionary_encode(),
}
LABELS = {
    **{
        kind: lambda v, kind=kind: v.astype(kind)
        for kind in ("bool", "int8", "uint64", "float16", "float32")
    },
    "signs": lambda v: 2 * v - 1,
    "tensor": tensor,
    "list of tensors": lambda v: list(tensor(v)),
    "Polars bool": lambda v: pl.Series(v > 0),
}
TEXT = {
    "StringDType": lambda v: v.astype(np.dtypes.StringDType()),
    "Polars categorical": lambda v: pl.Series(v, dtype=pl.Categorical),
    "Polars enum": lambda v: pl.Series(v, dtype=pl.Enum(["OK", "NG"])),
    "string view": lambda v: pa.array(v.tolist(), pa.string_view()),
}
SCORES = {
    **{kind: lambda v, kind=kind: v.astype(kind) for kind in ("float16", "float32", "longdouble")},
    "gradients": lambda v: tensor(v, requires_grad=True) * 1,
    "bfloat16": lambda v: tensor(v, dtype="bfloat16"),
    "decimal": lambda v: pl.Series(v).cast(pl.Decimal(10, 6)),
}
CASES = [
    *(
        (kind, convert, role)
        for kind, convert in ANY.items()
        for role in ("truth", "words", "score")
    ),
    *(
        (kind, convert, role)
        for table, role in ((LABELS, "truth"), (TEXT, "words"), (SCORES, "score"))
        for kind, convert in table.items()
    ),
]


@pytest.mark.parametrize(("kind", "convert", "role"), CASES, ids=[f"{c[0]} {c[2]}" for c in CASES])
def test_any_kind_gives_the_same_result(kind, convert, role):
    truth = {
        "truth": lambda: convert(TRUTH),
        "words": lambda: convert(WORDS),
        "score": TRUTH.tolist,
    }[role]()
    score = convert(SCORE) if role == "score" else SCORE.tolist()
    ev, auc = hantei.evaluate(truth, y_score=score), oracles.auc(TRUTH, SCORE)
    assert ev["roc_auc"].value == auc
    assert [ev.confusion.tp, ev.confusion.fp, ev.confusion.fn, ev.confusion.tn] == oracles.cells_at(
        TRUTH, SCORE, 0.5
    )
    assert ev["brier"].value == pytest.approx(np.mean((SCORE - TRUTH) ** 2))
    assert metrics.roc_auc_score(truth, score, pos_label=ev.positive) == auc


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict])
def test_data_takes_any_frame(frame):
    data = frame({"y": WORDS, "OK": 1 - SCORE, "NG": SCORE})
    for score in ("NG", ["OK", "NG"], ["NG", "OK"]):
        assert hantei.evaluate("y", y_score=score, data=data)["roc_auc"].value == oracles.auc(
            TRUTH, SCORE
        )
    with pytest.raises(InputError, match='Did you mean "y"'):
        hantei.evaluate("yy", y_score="NG", data=data)


GAPS = [
    [1, None, 0], [1.0, np.nan, 0.0], np.ma.array([1, 1, 0], mask=[0, 1, 0]), pd.Series([1, None, 0], dtype="Int64"),
    pd.Series([True, None, False], dtype="boolean"), pd.Series([1, None, 0], dtype="category"), pd.Series([1, pd.NA, 0]),
    pl.Series([1, None, 0]), pl.Series([True, None, False]), pa.array([1, None, 0]), pd.Series([1, None, 0], dtype="int8[pyarrow]"),
]  # fmt: skip
TEXT_GAPS = [
    ["NG", np.nan, "OK"], pd.Series(["NG", None, "OK"]), pl.Series(["NG", None, "OK"]), pa.array(["NG", None, "OK"]),
    pl.Series(["NG", None, "OK"], dtype=pl.Enum(["OK", "NG"])),
]  # fmt: skip


@pytest.mark.parametrize(
    ("column", "role"),
    [*((c, r) for c in GAPS for r in ("y_true", "y_score")), *((c, "y_true") for c in TEXT_GAPS)],
)
def test_a_missing_value_is_refused_by_row_or_dropped_and_counted(column, role):
    given = {"y_true": [1, 1, 0], "y_score": [0.9, 0.8, 0.1], role: column}
    with pytest.raises(InputError, match=rf"Row 1 .*{role} has a missing value"):
        hantei.evaluate(**given)
    ev = hantei.evaluate(**given, missing="drop")
    assert (ev.rows, ev["roc_auc"].value) == (2, 1)
    assert "rows-dropped" in [finding.code for finding in ev.findings]


@pytest.mark.parametrize(
    "values",
    [
        [3, 7, 9],
        [-5, 0, 300],
        [0, 10**15, -(10**15)],
        [2.0, -1.0, 1e6],
        ["a", "ab", "é長い"],
        [2**63 + 1, 2**63 + 2, 2**63 + 5],
    ],
)
@pytest.mark.parametrize("rows", [9, 100_000])
def test_a_class_that_appears_only_in_the_last_row_is_found(values, rows):
    column = np.array(values)[np.append(np.arange(rows) % 2, 2)]
    coded = encode(column, "y")
    assert sorted(coded.values) == sorted(values)
    assert np.array_equal(np.array(coded.values, column.dtype)[coded.codes], column)


@pytest.mark.parametrize("convert", [np.asarray, pd.Series, pl.Series, pa.array, tensor])
def test_scores_are_not_copied(convert):
    column = convert(SCORE)
    assert np.shares_memory(
        read_numbers(column, "score").values, read_numbers(column, "score").values
    )


def test_inputs_are_left_alone_and_results_outlive_them(tmp_path):
    truth, score = oracles.scored(70_000)
    np.save(tmp_path / "score.npy", score)
    mapped = np.load(tmp_path / "score.npy", mmap_mode="r")
    truth.flags.writeable = False
    expected = hantei.evaluate(truth, y_score=mapped, cluster=np.arange(70_000) // 7).to_dict()
    ev = hantei.evaluate(truth, y_score=score, cluster=np.arange(70_000) // 7)
    assert np.array_equal(score, mapped)
    score[:] = 0
    assert ev.to_dict() == expected


VECTORS = [None, [0.9, 0.1], [0.2, 0.8], [0.6, 0.4]]


@pytest.mark.parametrize("convert", [list, pd.Series, pl.Series, pa.array])
def test_a_missing_vector_is_a_missing_value(convert):
    ev = hantei.evaluate([1, 0, 1, 1], y_score=convert(VECTORS), missing="drop")
    assert ev.confusion.counts.tolist() == [[1, 0], [1, 1]]


def test_a_record_batch_and_the_widest_integers():
    batch = pa.record_batch({"y": [0, 1, 1], "p": [0, 1, 0]})
    assert hantei.evaluate("y", "p", data=batch)["recall"].value == 0.5
    truth = pl.Series([0, 1], dtype=pl.Int128)
    assert (
        hantei.evaluate(truth, y_score=pl.Series([2**60, 2**60 + 1], dtype=pl.Int128))[
            "roc_auc"
        ].value
        == 1
    )
    with pytest.raises(hantei.InputError, match="too many digits"):
        hantei.evaluate(truth, y_score=pl.Series([2**100, 2**100 + 1], dtype=pl.Int128))


@pytest.mark.parametrize("labels", [[[["a"]], [["b"]]], [{"a": "x"}, {"a": "y"}]])  # fmt: skip
def test_nested_labels_are_bad_input(labels):
    with pytest.raises(hantei.InputError):
        hantei.evaluate(pa.array(labels), ["a", "b"])


@pytest.mark.parametrize("convert", [pd.Series, pl.from_pandas, pa.array])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_timestamps_are_groups_by_their_own_clock(convert, zone):
    days = pd.Series(pd.to_datetime(["2024-01-01", "2024-01-02", None])).astype("datetime64[ns]")
    ev = hantei.evaluate([0, 1, 1], [0, 1, 0], by=convert(days.dt.tz_localize(zone)))
    assert {part.value for part in ev.slices} == {"2024-01-01", "2024-01-02", None}
