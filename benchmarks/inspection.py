"""What each of the inspector's options adds to a report on a CSV file."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import best_time


def _write(folder, rows):
    """A log of two images a part, the truth of each row and, in another order, that of each part."""
    random, number = np.random.default_rng(0), np.arange(rows)
    is_defect = (random.random(rows // 2) < 0.03).repeat(2)
    score = (1 / (1 + np.exp(3 - random.normal(4.5 * is_defect)))).round(5)
    kinds = pl.Series(["good", "scratch", "dent", "stain"])
    log = pl.DataFrame(
        {
            "image": "I" + pl.Series(number).cast(str).str.zfill(9),
            "part": "P" + pl.Series(number // 2).cast(str).str.zfill(9),
            "time": np.datetime64("2026-01-01T00:00:00.000") + number * np.timedelta64(1, "s"),
            "label": pl.Series(["OK", "NG"]).gather(is_defect.astype(int)),
            "kind": kinds.gather(is_defect * (1 + number % 3)),
            "pred": pl.Series(["OK", "NG"]).gather((score >= 0.5).astype(int)),
            "score": score,
        }
    )
    is_checked = pl.Series((score >= 0.5) | (random.random(rows) < 0.1))
    log = log.with_columns(checked=pl.when(is_checked).then("label"))
    log.write_csv(folder / "log.csv", datetime_format="%Y/%m/%d %H:%M:%S")
    shuffled = log.select("image", result="label").sample(fraction=1, shuffle=True, seed=0)
    shuffled.write_csv(folder / "truth.csv")


def inspection(rows=10**7):
    print(f"\n### The inspector's options, on a CSV file of {rows:,} rows\n")
    print("| Options | Seconds | Plain reports |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        _write(Path(name), rows)
        plain = None
        for options in (
            "report",
            "report --truth kind --negative good",
            "report --truth checked --sampled",
            "report --unit part",
            "report --review-from 0.3",
            "threshold --review --keep fnr<=0.02 --keep fpr<=0.001",
            "report --by time",
            "report --truth-file truth.csv --id image",
        ):
            command, *rest = options.split()
            arguments = [sys.executable, "-m", "hantei", command, "log.csv", *rest]
            _, took = best_time(
                lambda: subprocess.run(arguments, cwd=name, check=True, stdout=subprocess.DEVNULL)
            )
            plain = plain or took
            print(f"| `{options}` | {took:.1f} | {took / plain:.1f} |", flush=True)
