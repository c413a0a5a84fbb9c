"""What an analysis costs beyond the plain evaluation, and slices against a group-by."""

import numpy as np
import polars as pl
import polars_ds

import hantei
from benchmarks import data
from benchmarks.harness import Job, heading, run


def gaps():
    heading("Beyond the plain evaluation")
    truth, old = data.binary(10**7)
    random = np.random.default_rng(3)
    new = (old + random.normal(0.02 * truth, 0.05)).clip(0.001, 0.999)
    clusters = np.arange(10**7) // 5

    def report(rows, **options):
        return lambda: hantei.evaluate(truth[:rows], y_score=old[:rows], **options).to_dict()

    def compared():
        return hantei.compare(truth, y_score={"old": old, "new": new}).to_dict()

    for name, ours in {
        "`compare`, every figure": compared,
        "Clusters of 5": report(10**7, cluster=clusters),
        "Calibration": report(10**7, calibration=True),
    }.items():
        run(Job(name, 10**7, ours, {"one `evaluate`": report(10**7)}, tolerance=None))

    ours = report(10**5, calibration=True, cluster=clusters[: 10**5])
    alone = {"calibration alone": report(10**5, calibration=True)}
    run(Job("Clusters and calibration", 10**5, ours, alone, tolerance=None))

    columns = {"y": truth[: 10**6], "s": old[: 10**6], "g": random.integers(50, size=10**6)}
    frame = pl.DataFrame(columns)

    def sliced():
        result = hantei.evaluate(columns["y"], y_score=columns["s"], by=columns["g"], bins=0)
        return sorted(part["roc_auc"].value for part in result.slices)

    def grouped():
        return frame.group_by("g").agg(auc=polars_ds.query_roc_auc("y", "s"))["auc"].sort()

    run(Job("AUC of 50 slices", 10**6, sliced, {"polars-ds": grouped}))
