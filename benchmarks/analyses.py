"""Intervals, thresholds, comparisons, slices and streams."""

import numpy as np
import polars as pl
import sklearn.metrics as sk
import torch
from torchmetrics.classification import BinaryAUROC

import hantei
from benchmarks import data
from benchmarks.harness import Job, best_time, heading, milliseconds, run


def analyses():
    heading("Analyses")
    truth, score = data.binary(10**7)

    def report(*columns, **options):
        return lambda: hantei.evaluate(*columns, **options).to_dict()

    peers = {"without intervals": report(truth, y_score=score, intervals="none")}
    run(Job("`evaluate`, every figure", 10**7, report(truth, y_score=score), peers, tolerance=None))
    peers = {"scikit-learn's `roc_curve`": lambda: sk.roc_curve(truth, score)}
    run(
        Job(
            "Operating points, cross-validated",
            10**7,
            lambda: hantei.choose_threshold(truth, score).to_dict(),
            peers,
            tolerance=None,
        )
    )

    def drawn(rows):
        matrix = hantei.evaluate(*data.labels(rows, 2)).confusion
        return lambda: hantei.evaluate(matrix, intervals="bootstrap")["mcc"]

    run(
        Job(
            "Bootstrap of MCC, once counted",
            10**7,
            drawn(10**7),
            {"the same at 1,000 rows": drawn(10**3)},
            tolerance=None,
        )
    )

    truth, old = data.binary(10**6)
    new = (old + np.random.default_rng(3).normal(0.02 * truth, 0.05)).clip(0.001, 0.999)
    peers = {
        "scikit-learn's two AUCs": lambda: (
            sk.roc_auc_score(truth, new) - sk.roc_auc_score(truth, old)
        )
    }

    def compared():
        return (
            hantei.compare(truth, y_score={"old": old, "new": new})
            .differences["new"]["roc_auc"]
            .value
        )

    run(Job("`compare`, AUC with its test", 10**6, compared, peers))
    group = np.random.default_rng(4).integers(1000, size=10**6)
    peers = {"unsliced": report(truth, y_score=old)}
    run(
        Job(
            "1,000 slices",
            10**6,
            report(truth, y_score=old, by=group, bins=0),
            peers,
            tolerance=None,
        )
    )

    random = np.random.default_rng(5)
    kinds = (
        lambda: random.normal(size=10**6),
        lambda: random.integers(8, size=10**6),
        lambda: pl.Series([f"kind {k}" for k in range(12)]).gather(random.integers(12, size=10**6)),
    )
    table = pl.DataFrame({"y": truth, "s": old} | {f"x{k}": kinds[k % 3]() for k in range(30)})
    ours = report("y", y_score="s", data=table, find_slices=True)
    run(Job("`find_slices`, 30 columns", 10**6, ours, peers, tolerance=None))

    truth, score = map(torch.from_numpy, data.binary(256 * 10_000, "float32"))
    batches = list(zip(truth.split(256), score.split(256), strict=True))

    def ours():
        total = hantei.Accumulator()
        for labels, scores in batches:
            total.update(labels, y_score=scores)
        return total.result()["roc_auc"].value

    def theirs(checks):
        total = BinaryAUROC(validate_args=checks)
        for labels, scores in batches:
            total.update(scores, labels)
        return total.compute()

    run(
        Job("10,000 updates of 256 rows", len(truth), ours, {"torchmetrics": lambda: theirs(False)})
    )


def breadth():
    """The whole result, as JSON holds it, on shapes of data that no peer's call matches."""

    def binary(shape, **columns):
        return lambda rows: (
            dict(zip(("y_true", "y_score"), data.binary(rows, shape), strict=True))
            | {name: make(rows) for name, make in columns.items()}
        )

    def multilabel(rows):
        truth, score = data.binary(rows * 5)
        return {"y_true": truth.reshape(rows, 5), "y_score": score.reshape(rows, 5)}

    cases = {
        **{f"Two classes, {shape}": binary(shape) for shape in data.SHAPES},
        "Weights": binary("plain", sample_weight=data.weights),
        "Clusters of 5": binary("plain", cluster=lambda rows: np.arange(rows) // 5),
        "10 classes, labels": lambda rows: dict(
            zip(("y_true", "y_pred"), data.labels(rows, 10), strict=True)
        ),
        "1,000 classes, labels": lambda rows: dict(
            zip(("y_true", "y_pred"), data.labels(rows, 1000), strict=True)
        ),
        "5 classes, scores": lambda rows: dict(
            zip(("y_true", "y_score"), data.softmax(rows, 5), strict=True)
        ),
        "5 labels a row, scores": multilabel,
    }
    print(
        "\n### `evaluate(...).to_dict()`, ms\n\n| Rows | 1e3 | 1e5 | 1e6 | 1e7 | Growth, 1e6 to 1e7 |\n|---|--:|--:|--:|--:|--:|"
    )
    for title, make in cases.items():
        times = []
        for rows in (10**3, 10**5, 10**6, 10**7):
            given = make(rows)
            times.append(best_time(lambda: hantei.evaluate(**given).to_dict())[1])
        print(
            f"| {title} | {' | '.join(map(milliseconds, times))} | {times[3] / times[2]:.1f}× |",
            flush=True,
        )
