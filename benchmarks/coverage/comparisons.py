"""How often equal models are called different, and sound or bad groups are flagged."""

from dataclasses import dataclass

import numpy as np
from scipy import special

import hantei


@dataclass(frozen=True)
class Equal:
    positives: int
    ratio: int
    classes: int = 2
    clusters: int = 0
    weighted: bool = False
    candidates: int = 1
    #: Whether the last of several classes has only five rows.
    rare: bool = False


def equal_models(cell, trials):
    """For each primary metric, the share of samples in which any verdict names a winner."""
    random, rows = np.random.default_rng(0), cell.positives * (1 + cell.ratio)
    names = (
        "roc_auc",
        "balanced_accuracy",
        "accuracy",
        "f1" if cell.classes == 2 else "f1_macro",
        "average_precision",
        "brier",
    )
    called = dict.fromkeys(names, 0)
    for trial in range(trials):
        truth = (
            np.arange(rows) % cell.classes
            if cell.classes > 2
            else (np.arange(rows) < cell.positives) * 1
        )
        truth = np.where(np.arange(rows) < 5, 2, np.arange(rows) % 2) if cell.rare else truth
        cluster = random.integers(cell.clusters, size=rows) if cell.clusters else None
        signal = 1.8 * np.eye(cell.classes)[truth] + 0.6 * random.normal(size=(rows, cell.classes))
        scores = {}
        for model in range(1 + cell.candidates):
            noise = 0.8 * random.normal(size=signal.shape)
            noise += (
                0
                if cluster is None
                else 0.6 * random.normal(size=(cell.clusters, cell.classes))[cluster]
            )
            scores[str(model)] = special.softmax(signal + noise, axis=1)
        weight = random.lognormal(0, 0.7, rows) if cell.weighted else None
        result = hantei.compare(
            truth, y_score=scores, cluster=cluster, sample_weight=weight, seed=trial
        )
        for name in names:
            called[name] += any(own[name].p_holm <= 0.05 for own in result.differences.values())
    return {name: count / trials for name, count in called.items()}


@dataclass(frozen=True)
class Unequal:
    positives: int
    ratio: int
    old: float
    new: float


def difference_held(cell, trials):
    """The share of samples in which the interval holds the true difference in AUC."""
    random, held = np.random.default_rng(0), 0
    truth = np.arange(cell.positives * (1 + cell.ratio)) < cell.positives
    for _ in range(trials):
        shared = random.normal(size=len(truth))
        scores = {
            name: truth * special.ndtri(auc) * 2**0.5
            + 0.6 * shared
            + 0.8 * random.normal(size=len(truth))
            for name, auc in (("old", cell.old), ("new", cell.new))
        }
        found = hantei.compare(truth, y_score=scores).differences["new"]["roc_auc"]
        held += found.low <= cell.new - cell.old <= found.high
    return held / trials


@dataclass(frozen=True)
class Groups:
    #: Whether the first group, which has 40 positives, has a recall of 45% rather than 90%.
    bad: bool = False
    rows: int = 400
    clustered: bool = False
    weighted: bool = False


def flagged(cell, trials):
    """The share of samples in which the bad group is flagged or, without one, any of the 20."""
    random, found = np.random.default_rng(0), 0
    group = np.arange(20).repeat(cell.rows)
    for _ in range(trials):
        truth = random.random(len(group)) < np.geomspace(0.02, 0.4, 20)[group]
        truth[: cell.rows] = np.arange(cell.rows) < 40
        noise, cluster = random.normal(size=len(group)), np.arange(len(group)) // 10
        noise = (
            0.8 * noise + 0.6 * random.normal(size=len(group))[cluster] if cell.clustered else noise
        )
        recall = np.where(cell.bad & (group == 0), 0.45, 0.9)
        score = special.expit(noise + np.where(truth, special.ndtri(recall), -1.5))
        weight = random.lognormal(0, 0.7, len(group)) if cell.weighted else None
        slices = hantei.evaluate(
            truth,
            y_score=score,
            by=group,
            cluster=cluster if cell.clustered else None,
            sample_weight=weight,
        ).slices
        found += any(item.flagged and (item.value == "0" or not cell.bad) for item in slices)
    return found / trials


EQUAL = {
    "10 positives, 1:10": Equal(10, 10), "30 positives, 1:1": Equal(30, 1), "200 positives, 1:5": Equal(200, 5),
    "30 clusters": Equal(100, 2, clusters=30), "Uneven weights": Equal(50, 4, weighted=True),
    "3 classes": Equal(30, 2, classes=3), "3 classes, one of 5 rows": Equal(100, 4, classes=3, rare=True),
    "4 candidates": Equal(50, 4, candidates=4),
}  # fmt: skip
UNEQUAL = [
    Unequal(5, 40, 0.98, 0.93),
    Unequal(10, 20, 0.995, 0.98),
    Unequal(30, 10, 0.995, 0.98),
    Unequal(30, 3, 0.7, 0.85),
    Unequal(200, 3, 0.9, 0.92),
]
GROUPS = {
    "Any of 20 sound groups": Groups(), "The same, 100 rows each": Groups(rows=100), "The same, with uneven weights": Groups(weighted=True),
    "The same, in clusters of 10": Groups(rows=200, clustered=True), "Recall 45% against 90%, on 40 positives": Groups(bad=True),
}  # fmt: skip


def report(pool, trials):
    print(f"\nEqual models called different, percent of {trials:,} samples\n")
    print(
        "| | AUC | Balanced accuracy | Accuracy | F1 | Average precision | Brier |\n|---|"
        + "--:|" * 6
    )
    for title, rates in zip(
        EQUAL,
        pool.starmap(equal_models, [(cell, trials) for cell in EQUAL.values()], 1),
        strict=True,
    ):
        print(f"| {title} |" + "".join(f" {100 * rate:.1f} |" for rate in rates.values()))
    print(
        "\n| Positives | Negatives | True AUCs | The interval holds their difference, percent |\n|--:|--:|---|--:|"
    )
    for cell, held in zip(
        UNEQUAL, pool.starmap(difference_held, [(cell, trials) for cell in UNEQUAL], 1), strict=True
    ):
        print(
            f"| {cell.positives} | {cell.positives * cell.ratio} | {cell.old} and {cell.new} | {100 * held:.1f} |"
        )
    print(f"\n| Slices | Flagged, percent of {trials // 2:,} samples |\n|---|--:|")
    for title, rate in zip(
        GROUPS,
        pool.starmap(flagged, [(cell, trials // 2) for cell in GROUPS.values()], 1),
        strict=True,
    ):
        print(f"| {title} | {100 * rate:.1f} |")
