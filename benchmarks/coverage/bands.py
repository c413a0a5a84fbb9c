"""How often the bands of the ROC curve and of the calibration curve hold the true curve."""

import numpy as np
from scipy import special

import hantei
from hantei.uncertainty.calibration_curve import calibration_curve
from hantei.uncertainty.ranking_draws import roc_band

FALSE_ALARM_RATES = np.array([0.04, 0.1, 0.3, 0.5])
PROBABILITIES = np.array([0.1, 0.3, 0.5, 0.7])
#: The true probability, given the predicted one.
CALIBRATIONS = {
    "right": lambda p: p,
    "too extreme": lambda p: special.expit(0.6 * special.logit(p)),
    "S-shaped": lambda p: 0.1 + 0.8 * special.ndtr((p - 0.4) / 0.18),
    "bent": lambda p: 0.03 + 0.9 * p**1.6,
}
#: Rows, and rows a cluster.
SAMPLES = [(100, 1), (500, 1), (5000, 1), (500, 10)]


def correlated_normal(random, rows, size):
    shared = random.normal(size=rows // size).repeat(size)
    return (shared + random.normal(size=rows)) / np.sqrt(2)


def analysis(truth, score, size):
    cluster = np.arange(len(truth)) // size if size > 1 else None
    model = hantei.evaluate(truth, y_score=score, cluster=cluster)._analysis
    return model.summary, model.settings.estimation


def holds(at, true, x, low, high):
    return (np.interp(at, x, low) <= true) & (true <= np.interp(at, x, high))


def study(rows, size, name, trials):
    """The coverage at each point."""
    random, held = np.random.default_rng(0), []
    for _ in range(trials):
        noise = correlated_normal(random, rows, size)
        if name == "ROC":
            truth = (random.random(rows // size) < 0.3).repeat(size)
            true = special.ndtr(1.5 + special.ndtri(FALSE_ALARM_RATES))
            limits = roc_band(*analysis(truth, noise + 1.5 * truth, size))
            held.append(holds(FALSE_ALARM_RATES, true, *limits))
        else:
            score = special.expit(random.normal(-0.8, 1.3, rows))
            truth = special.ndtr(noise) < CALIBRATIONS[name](score)
            x, _, low, high, _ = calibration_curve(*analysis(truth, score, size))
            held.append(holds(PROBABILITIES, CALIBRATIONS[name](PROBABILITIES), x, low, high))
    return np.mean(held, axis=0)


def report(pool, trials):
    names = ["ROC", *CALIBRATIONS]
    print(f"| Rows | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
    for rows, size in SAMPLES:
        found = pool.starmap(study, [(rows, size, name, trials) for name in names])
        cells = [f"{100 * own.min():.1f} to {100 * own.max():.1f}" for own in found]
        print(f"| {rows:,}{f', in clusters of {size}' * (size > 1)} | {' | '.join(cells)} |")
