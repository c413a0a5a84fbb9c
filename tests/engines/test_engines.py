"""Dask and Spark give the one-machine answer, however the rows are split."""

import os
import shutil
import sys

import numpy as np
import oracles
import pandas as pd
import pytest

import hantei
from hantei import InputError, evaluate


@pytest.fixture(scope="module")
def dask_client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql")
    if not shutil.which("java"):
        pytest.skip("no Java")
    os.environ |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    options = {
        "ui.enabled": "false",
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    session = (
        sql.SparkSession.builder.master("local[2]")
        .config(map={f"spark.{key}": value for key, value in options.items()})
        .getOrCreate()
    )
    yield session
    session.stop()


@pytest.fixture(params=["dask", "spark"])
def spread(request):
    """Splits a frame in its own order, with an empty partition among the rest."""
    if request.param == "spark":
        session = request.getfixturevalue("spark")
        return lambda frame: session.createDataFrame(frame).union(
            session.createDataFrame(frame[:1]).where("rand() > 2")
        )
    request.getfixturevalue("dask_client")
    import dask.dataframe as dd

    return lambda frame: dd.concat(
        [dd.from_pandas(frame, npartitions=5), dd.from_pandas(frame[:0], npartitions=1)]
    )


def binary(rows=6000):
    truth, score = oracles.scored(rows)
    frame = pd.DataFrame(
        {
            "y": truth,
            "score": score,
            "w": np.linspace(0.5, 2, rows),
            "line": np.arange(rows) % 40,
            "n": np.arange(rows) % 3,
        }
    )
    return frame.assign(
        half=np.where(frame.index % 2, 0.4, score).astype("float32"),
        word=np.array(["OK", "NG"])[truth],
        low=-np.log(score),
    )


def classes():
    truth, score = oracles.softmax(3000, 3)
    frame = pd.DataFrame(score, columns=["p_a", "p_b", "p_c"]).assign(
        y=np.array(list("abc"))[truth], w=np.linspace(1, 2, 3000)
    )
    return frame.assign(a=truth == 0, b=truth < 2, c=truth == 2).sort_values("y")


CASES = {
    "sorted scores": (binary().sort_values("score"), "y", {"y_score": "score"}),
    "one class a partition, one score in half": (
        binary().sort_values("y"),
        "word",
        {"y_score": "half", "count": "n"},
    ),
    "weights and slices": (
        binary(),
        "y",
        {
            "y_score": "low",
            "lower_is_positive": True,
            "threshold": 0.7,
            "sample_weight": "w",
            "by": ["line", "n"],
        },
    ),
    "classes": (classes(), "y", {"y_score": ["p_c", "p_a", "p_b"], "sample_weight": "w"}),
    "multilabel": (classes(), ["a", "b", "c"], {"y_score": ["p_a", "p_b", "p_c"]}),
    "named metrics of the ranking": (
        binary(),
        "y",
        {"y_score": "score", "by": "n", "metrics": ["ks", "partial_auc_recall_0.8", "dor"]},
    ),
    "one-vs-one in slices": (
        classes().assign(line=np.arange(3000) % 3),
        "y",
        {"y_score": ["p_a", "p_b", "p_c"], "by": "line", "metrics": ["roc_auc_ovo"]},
    ),
    "two columns of logits": (
        binary().assign(other=lambda f: f.w * 3),
        "y",
        {"y_score": ["other", "low"], "labels": [1, 0]},
    ),
    "kinds of defect, a review band and periods": (
        binary().assign(
            kind=lambda f: np.where(f.y, np.array(["dent", "stain", "chip"])[f.n], "good"),
            time=pd.date_range("2026-01-01", periods=6000, freq="17min"),
        ),
        "kind",
        {"y_score": "score", "neg_label": "good", "review_from": 0.3, "by": "time"},
    ),
    "labels alone": (binary(), "n", {"y_pred": "y"}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_result_is_that_of_one_machine(spread, case):
    frame, truth, options = CASES[case]
    ev = evaluate(truth, data=spread(frame), **options)
    oracles.assert_same(ev.to_dict(), evaluate(truth, data=frame, **options).to_dict(), 1e-11)


def test_the_driver_gets_a_thinned_curve_that_is_enough_for_the_page(spread):
    frame = binary(60_000)
    ev = evaluate("y", y_score="score", data=spread(frame))
    assert ev._analysis.summary.rankings[0].size < 8000
    assert 'id="slider"' in ev.to_html()
    with pytest.raises(InputError, match="on one machine"):
        ev["recall_at_specificity_0.9"]


def test_bad_input_is_named_not_buried_in_the_engines_error(spread):
    frame = binary(200)
    data = spread(frame.assign(score=frame["score"].where(frame.index != 150)))
    with pytest.raises(InputError, match='column "score" has a missing value'):
        evaluate("y", y_score="score", data=data)
    assert evaluate("y", y_score="score", data=data, missing="drop").to_dict()["rows_dropped"] == 1
    truth = {"truth_data": frame, "id": "line"}
    for option in ({"cluster": "line"}, {"unit": "line"}, {"missing": "sampled"}, truth):
        with pytest.raises(InputError, match="on one machine"):
            evaluate("y", y_score="score", data=data, **option)
    with pytest.raises(InputError, match="on one machine"):
        hantei.choose_threshold("y", "score", data=data)


def test_a_worker_that_dies_during_the_shuffle_changes_nothing(dask_client, tmp_path):
    import dask.dataframe as dd

    def dying(part):
        """The eleventh partition read is the first of the third pass, which shuffles."""
        for number in range(1000):
            try:
                (tmp_path / str(number)).touch(exist_ok=False)
            except FileExistsError:
                continue
            return os._exit(1) if number == 12 else part
        return None

    frame = binary()
    data = dd.from_pandas(frame, npartitions=5).map_partitions(dying, meta=frame[:0])
    oracles.assert_same(
        *(evaluate("y", y_score="score", data=own).to_dict() for own in (data, frame)), 1e-11
    )
    assert len(list(tmp_path.iterdir())) > 15


def test_spark_ml_vectors_are_scores(spark):
    from pyspark.ml.linalg import Vectors

    data = spark.createDataFrame(
        [(y, Vectors.dense(1 - s, s)) for y, s in [(0.0, 0.2), (1.0, 0.4), (0.0, 0.6), (1.0, 0.9)]],
        ["label", "probability"],
    )
    assert evaluate("label", y_score="probability", data=data)["roc_auc"].value == 0.75


def test_without_the_extra_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "hantei.engines.spark", None)
    with pytest.raises(InputError, match=r'pip install "\.\[spark\]"'):
        evaluate("y", y_score="s", data=type("DataFrame", (), {"__module__": "pyspark.sql"})())


def test_spark_with_a_dot_in_a_name_and_large_arrow_types(spark):
    if spark.version == "4.0.0":
        pytest.skip("its applyInArrow expects small types whatever the session says")
    frame = pd.DataFrame({"a.b": ["no", "yes", "no", "yes"], "p.q": [0.1, 0.4, 0.5, 0.9]})
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    try:
        ev = evaluate("a.b", y_score="p.q", data=spark.createDataFrame(frame))
    finally:
        spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")
    assert ev["roc_auc"].value == 0.75


def test_named_classes_are_weighed_as_on_one_machine(spread):
    random = np.random.default_rng(0)
    truth = random.choice(3, 900, p=[0.7, 0.2, 0.1])
    frame = pd.DataFrame(random.random((900, 3)) + 0.3 * np.eye(3)[truth], columns=list("abc"))
    frame = frame.assign(y=truth, site=np.arange(900) % 2)
    options = {"y_score": list("abc"), "class_names": ["cat", "dog", "fox"], "by": "site"}
    here, there = (hantei.evaluate("y", data=data, **options) for data in (frame, spread(frame)))
    assert there["roc_auc_ovo"].value == pytest.approx(here["roc_auc_ovo"].value)
