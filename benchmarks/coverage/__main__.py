"""python -m benchmarks.coverage [STUDY ...]: simulate whether intervals, guarantees and tests hold."""

import argparse
import multiprocessing
import os

os.environ["OMP_NUM_THREADS"] = "1"  # The cores go to the cells instead.

from benchmarks.coverage import (
    bands,
    comparisons,
    designs,
    guarantees,
    inspection,
    intervals,
    outputs,
    selection,
)

STUDIES = {
    "designs": designs,
    "intervals": intervals,
    "outputs": outputs,
    "guarantees": guarantees,
    "comparisons": comparisons,
    "inspection": inspection,
    "selection": selection,
    "bands": bands,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", metavar="|".join(STUDIES))
    parser.add_argument("--trials", type=int, default=1000)
    arguments = parser.parse_args()
    with multiprocessing.Pool() as pool:
        for name in arguments.studies or STUDIES:
            STUDIES[name].report(pool, arguments.trials)
