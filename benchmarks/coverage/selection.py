"""Comparisons over runs and folds, gaps between groups, and the search for slices."""

import numpy as np
import pandas as pd
from scipy.special import expit

import hantei

FEATURES = 6


def _sample(random, rows, gain):
    """Each recipe sees its own half of the features. With no gain they are equally good."""
    truth = random.random(rows) < 0.4
    effects = np.repeat([0.45, 0.45 + gain], FEATURES)
    return truth, random.normal(size=(rows, 2 * FEATURES)) + np.outer(truth - 0.5, effects)


def _fitted(truth, features, train, test):
    """Linear discriminant analysis on each half."""
    scores = []
    for own in np.split(features, 2, axis=1):
        x, y = own[train], truth[train]
        means = np.array([x[y == side].mean(axis=0) for side in (False, True)])
        weights = np.linalg.solve(np.cov((x - means[y * 1]).T), means[1] - means[0])
        scores.append(expit((own[test] - means.mean(axis=0)) @ weights))
    return scores


def _outcomes(parts, **options):
    table = pd.DataFrame(np.concatenate(parts), columns=["y", "old", "new", "id", "run", "fold"])
    result = hantei.compare(
        "y", y_score=["old", "new"], data=table, only=["roc_auc", "accuracy"], **options
    )
    return [result.differences["new"][key].p_value <= 0.05 for key in ("roc_auc", "accuracy")]


def over_runs(seeds, rows, gain, trials):
    """Each seed trains on its own 80 rows, and all are tested on the same ones."""
    random, called = np.random.default_rng(0), []
    for _ in range(trials):
        truth, features = _sample(random, rows + 80 * seeds, gain)
        test, parts = np.arange(rows), []
        for run in range(seeds):
            scores = _fitted(truth, features, rows + 80 * run + np.arange(80), test)
            parts.append(np.column_stack([truth[test], *scores, test, 0 * test + run, 0 * test]))
        called.append(_outcomes(parts, run="run", id="id") + _outcomes(parts[:1]))
    return np.mean(called, axis=0)


def over_folds(folds, repeats, gain, trials):
    random, called = np.random.default_rng(0), []
    for _ in range(trials):
        truth, features = _sample(random, 400, gain)
        parts = []
        for run in range(repeats):
            fold_of = random.permutation(400) % folds
            for fold in range(folds):
                test = np.flatnonzero(fold_of == fold)
                scores = _fitted(truth, features, fold_of != fold, test)
                parts.append(
                    np.column_stack([truth[test], *scores, test, 0 * test + run, 0 * test + fold])
                )
        called.append(_outcomes(parts, fold="fold", run="run", id="id"))
    return np.mean(called, axis=0)


def search(rows, weak, trials):
    """How often any slice is reported, and one on both planted columns."""
    random, found = np.random.default_rng(0), []
    for _ in range(trials):
        table = {f"n{k}": random.normal(size=rows) for k in range(6)}
        table |= {f"c{k}": random.integers(3 + k, size=rows).astype(str) for k in range(6)}
        truth = random.random(rows) < 0.3
        is_weak = (table["c1"] == "2") & (table["n3"] > 0.6)
        pred = truth ^ (random.random(rows) < np.where(is_weak, weak, 0.1))
        ev = hantei.evaluate(truth, pred, data=table, find_slices=True, only="accuracy")
        found.append([bool(ev.slices), any(part.column == "n3 & c1" for part in ev.slices)])
    return np.mean(found, axis=0)


def gaps(recalls, trials):
    """How often the interval holds the true gap."""
    random, held = np.random.default_rng(0), 0
    group = np.arange(len(recalls)).repeat(150)
    for _ in range(trials):
        found = random.random(len(group)) < np.array(recalls)[group]
        ev = hantei.evaluate(np.ones(len(group), bool), found, by=group)
        gap = round(float(np.ptp(recalls)), 9)
        held += all(ev.check(f"gap.recall[group].low<={gap}", f"gap.recall[group].high>={gap}"))
    return held / trials


def _percent(shares):
    return " | ".join(f"{100 * share:.1f}" for share in shares)


def report(pool, trials):
    print(f"\n{trials:,} samples a row, in percent\n")
    print("| Called different | Equal: AUC | Accuracy | One better: AUC | Accuracy |")
    print("|---|--:|--:|--:|--:|")
    for seeds, rows in ((3, 500), (6, 4000)):
        equal, better = pool.starmap(
            over_runs, [(seeds, rows, gain, trials) for gain in (0, 0.25)], 1
        )
        print(f"| {seeds} runs, {rows:,} rows | {_percent([*equal[:2], *better[:2]])} |")
        print(
            f"| The first of those runs alone | {_percent([*equal[2:], *better[2:]])} |", flush=True
        )
    for folds, repeats in ((5, 1), (10, 1), (5, 5)):
        equal, better = pool.starmap(
            over_folds, [(folds, repeats, gain, trials) for gain in (0, 0.25)], 1
        )
        print(
            f"| {repeats} × {folds} folds, 400 rows | {_percent([*equal, *better])} |", flush=True
        )

    print(
        "\n| Search of 12 columns | Any slice, with none planted | The planted one |\n|---|--:|--:|"
    )
    for rows in (2000, 5000, 20000):
        none, planted = pool.starmap(search, [(rows, weak, trials) for weak in (0.1, 0.35)], 1)
        print(f"| {rows:,} rows | {_percent([none[0], planted[1]])} |", flush=True)

    print("\n| Recall in groups of 150 | The gap's interval holds |\n|---|--:|")
    cells = {
        "Two alike": [0.8] * 2,
        "Two apart": [0.7, 0.8],
        "Ten alike": [0.8] * 10,
        "One of ten apart": [0.7] + [0.8] * 9,
    }
    for name, held in zip(
        cells, pool.starmap(gaps, [(own, trials) for own in cells.values()], 1), strict=True
    ):
        print(f"| {name} | {_percent([held])} |")
