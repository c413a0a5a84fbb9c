"""Coverage for masks, top-k accuracy, ratings and undecided answers."""

import numpy as np

import hantei


def masks(random, images):
    """Images differ in their classes and in how hard they are."""
    shares = random.dirichlet([2, 1, 0.5, 0.5], images).cumsum(axis=1)
    truth = (random.random((images, 200, 1)) > shares[:, None, :-1]).sum(axis=2)
    is_right = random.random(truth.shape) < random.beta(6, 2, (images, 1))
    return {
        "y_true": truth,
        "y_pred": np.where(is_right, truth, random.integers(4, size=truth.shape)),
    }


def scores(random, rows):
    truth = random.integers(10, size=rows)
    return {"y_true": truth, "y_score": random.normal(size=(rows, 10)) + 2 * np.eye(10)[truth]}


def ratings(random, rows):
    truth = random.integers(1, 6, rows)
    pred = np.clip(truth + random.normal(0, 0.8, rows).round().astype(int), 1, 5)
    return {"y_true": truth, "y_pred": pred, "labels": range(1, 6)}


def undecided(random, rows):
    truth = (random.random(rows) < 0.3).astype(int)
    score = random.normal(2.5 * truth - 1.25)
    return {"y_true": truth, "y_pred": np.where(abs(score) < 0.5, -1, score > 0), "abstain": -1}


def undecided_ratings(random, rows):
    given = ratings(random, rows)
    given["y_pred"][random.random(rows) < 0.1] = -1
    return given | {"abstain": -1}


CELLS = {
    "Masks, 20 images": (masks, 20, ["accuracy", "jaccard_macro"]),
    "Masks, 100 images": (masks, 100, ["accuracy", "jaccard_macro"]),
    "10 classes, 100 rows": (scores, 100, ["top3_accuracy"]),
    "Ratings, 50 rows": (ratings, 50, ["mae", "within_one"]),
    "Ratings, a tenth undecided, 200 rows": (undecided_ratings, 200, ["mae", "qwk", "f1_macro"]),
    "Two classes and undecided, 100 rows": (
        undecided, 100, ["coverage", "selective_accuracy", "fnr", "f1", "mcc", "balanced_accuracy"],
    ),
}  # fmt: skip


def coverage(draw, size, names, trials):
    random = np.random.default_rng(1)
    everyone = hantei.evaluate(**draw(random, 50_000 if draw is masks else 1_000_000), only=names)
    samples = [hantei.evaluate(**draw(random, size), only=names) for _ in range(trials)]
    return {
        name: np.mean([ev[name].low <= everyone[name].value <= ev[name].high for ev in samples])
        for name in names
    }


def report(pool, trials):
    print(f"\n{trials:,} samples a row\n\n| Sample | Coverage, percent |\n|---|---|")
    jobs = [(*cell, trials) for cell in CELLS.values()]
    for title, found in zip(CELLS, pool.starmap(coverage, jobs, 1), strict=True):
        print(f"| {title} | {', '.join(f'`{n}` {100 * held:.0f}' for n, held in found.items())} |")
