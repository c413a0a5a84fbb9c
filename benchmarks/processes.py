"""Whole processes, from start to exit."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import data
from benchmarks.harness import agree, heading, milliseconds, row

RAPIDSTATS = """
import sys, polars as pl, rapidstats
frame = pl.read_csv(sys.argv[1], columns=["label", "score"])
truth, score, metrics = frame["label"], frame["score"], rapidstats.metrics
print([metrics.confusion_matrix(truth, score >= 0.5).tp, metrics.roc_auc(truth, score), metrics.average_precision(truth, score)])
"""
SCIKIT_LEARN = """
import sys, pandas as pd, sklearn.metrics as metrics
frame = pd.read_csv(sys.argv[1])
truth, score = frame["label"], frame["score"]
print([int(metrics.confusion_matrix(truth, score >= 0.5)[1, 1]), metrics.roc_auc_score(truth, score), metrics.average_precision_score(truth, score)])
"""
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
TIMER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
out = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True).stdout
print(json.dumps([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024, out]))
"""


def python(*arguments, runs=5):
    """The best time, the peak memory in MiB, and the output."""
    command = [sys.executable, "-c", TIMER, sys.executable, *map(str, arguments)]
    return min(
        json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        for _ in range(runs)
    )


def command(*arguments, runs=5):
    return python("-m", "hantei", *arguments, runs=runs)


def frame_of(rows, shape="plain", seed=1):
    truth, score = data.binary(rows, shape, seed)
    return pl.DataFrame({"id": np.arange(rows), "label": truth, "score": score})


def commands():
    heading("Whole processes")
    with tempfile.TemporaryDirectory() as folder:
        path, peaks = Path(folder) / "rows.csv", []
        for rows, peer, script in (
            (500, "pandas and scikit-learn", SCIKIT_LEARN),
            (10**7, "Polars and rapidstats", RAPIDSTATS),
        ):
            frame_of(rows).write_csv(path)
            ours, theirs = command("report", path), python("-c", script, path)
            result = json.loads(command("report", path, "--format", "json", runs=1)[2])
            figures = [
                result["confusion"][1][1],
                *(result["metrics"][key]["value"] for key in ("roc_auc", "average_precision")),
            ]
            if not agree(figures, json.loads(theirs[2]), 1e-9):
                raise SystemExit(f"hantei gives {figures}, but {peer} give {theirs[2]}")
            row("`hantei report`, CSV", rows, ours[0], peer, theirs[0])
            peaks = ours[1], theirs[1]

        words = (
            frame_of(10**6)
            .with_columns(pl.col("label").replace_strict([0, 1], ["良品", "不良品"]))
            .write_csv()
        )
        times = []
        for encoding in ("cp932", "utf-8"):
            path.write_bytes(words.encode(encoding))
            times.append(command("report", path)[0])
        row("The same in cp932", 10**6, times[0], "its UTF-8 twin", times[1])

        frame_of(10**5).write_csv(path)
        for lang in ("en", "ja"):
            text = command("report", path, "--lang", lang)[0]
            page = command("report", path, "--lang", lang, "-o", path.with_suffix(".html"))[0]
            size = path.with_suffix(".html").stat().st_size // 1000
            row(f"The page ({lang}, {size} kB)", 10**5, page, "the text report", text)
        numpy = python("-c", "import numpy")[0]
        row("`import hantei`", 0, python("-c", "import hantei")[0], "`import numpy`", numpy)
        row(
            "`import hantei.metrics`",
            0,
            python("-c", "import hantei.metrics")[0],
            "`import numpy`",
            numpy,
        )
        print(
            f"\nPeak memory on the large CSV: hantei {peaks[0]:,.0f} MiB, the peer {peaks[1]:,.0f} MiB."
        )


def formats():
    print("\n### Each command and format, ms\n\n| Rows | 1e3 | 1e5 | 1e7 |\n|---|--:|--:|--:|")
    cases = [
        ("report", "csv", ()), ("report", "parquet", ()), ("report", "jsonl", ()), ("report", "xlsx", ()),
        ("threshold", "parquet", ()), ("compare", "parquet", ("--score", "score", "--score", "new")),
    ]  # fmt: skip
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix, options in cases:
            times, path = [], Path(folder) / f"rows.{suffix}"
            for rows in (10**3, 10**5, 10**7)[: 2 if suffix == "xlsx" else 3]:
                frame = frame_of(rows).with_columns(
                    new=(pl.col("score") + pl.col("id").sin() / 20).clip(0.001, 0.999)
                )
                getattr(frame, "write_" + {"jsonl": "ndjson", "xlsx": "excel"}.get(suffix, suffix))(
                    path
                )
                times.append(milliseconds(command(name, path, *options, runs=2)[0]))
            print(f"| `{name}`, {suffix} | {' | '.join([*times, ''][:3])} |", flush=True)
