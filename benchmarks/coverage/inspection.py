"""Two thresholds, truth that was checked on a sample, and drift."""

import numpy as np
from scipy.special import ndtr

import hantei

GAP = 3.0


def _parts(random, rows, defects, checked):
    """Every part with a score of 2 or more is checked, and that share of the rest."""
    truth = random.random(rows) < defects / rows
    score = random.normal(GAP * truth)
    if checked == 1:
        return truth, score, {}
    is_checked = (score >= 2) | (random.random(rows) < checked)
    return np.where(is_checked, truth, np.nan), score, {"y_pred": score >= 2, "missing": "sampled"}


def promises(rows, defects, checked, fnr, fpr, trials):
    """The shares of samples in which neither promise was broken, and in which they were made."""
    random, broken, made = np.random.default_rng(0), 0, 0
    for _ in range(trials):
        truth, score, options = _parts(random, rows, defects, checked)
        keep = [f"fnr<={fnr}", f"fpr<={fpr}"]
        try:
            choice = hantei.choose_threshold(
                truth, score, keep=keep, review=True, intervals="none", **options
            )
        except hantei.NotEnoughData:
            continue
        made += 1
        broken += ndtr(choice.review_from - GAP) > fnr or ndtr(-choice.threshold) > fpr
    return 1 - broken / trials, made / trials


def intervals(rows, defects, checked, trials):
    """How often each interval holds the true figure."""
    random = np.random.default_rng(0)
    true = {"fnr": ndtr(2 - GAP), "fpr": ndtr(-2), "roc_auc": ndtr(GAP / 2**0.5)}
    held = np.zeros(len(true))
    for _ in range(trials):
        truth, score, options = _parts(random, rows, defects, checked)
        ev = hantei.evaluate(truth, y_score=score, **options)
        held += [ev[key].low <= value <= ev[key].high for key, value in true.items()]
    return held / trials


def drift(rows, last_rate, design, trials):
    """How often it is raised, where false alarms go evenly from 0.2% to the last rate."""
    random, raised = np.random.default_rng(0), 0
    for _ in range(trials):
        time = np.sort(random.random(rows)) ** (3 if design == "uneven periods" else 1)
        truth, options = random.random(rows) < 0.03, {}
        wrong = np.where(truth, 0.1, 0.002 + (last_rate - 0.002) * time)
        if design == "lots of 50 that differ":
            options["cluster"] = lot = np.arange(rows) // 50
            wrong = wrong * random.gamma(0.5, 2, lot.max() + 1)[lot]
        pred = truth ^ (random.random(rows) < wrong)
        if design == "a fifth of passes checked":
            truth = np.where(pred | (random.random(rows) < 0.2), truth, np.nan)
            options["missing"] = "sampled"
        day = np.datetime64("2026-01-05") + (84 * time).astype(int)
        ev = hantei.evaluate(truth, pred, by={"day": day}, **options)
        raised += any(finding.code == "drift" for finding in ev.findings)
    return raised / trials


def report(pool, trials):
    print(f"\n{trials:,} samples a row\n")
    print("| Parts | Defects | Passes checked | Limits | Neither broken | Proven |")
    print("|--:|--:|--:|---|--:|--:|")
    cells = [
        (2000, 200, 1, 0.05, 0.01),
        (20000, 1000, 1, 0.02, 0.01),
        (20000, 1000, 0.25, 0.05, 0.01),
        (20000, 2000, 0.1, 0.1, 0.005),
    ]
    results = pool.starmap(promises, [(*cell, trials) for cell in cells], 1)
    for (rows, defects, checked, fnr, fpr), (kept, made) in zip(cells, results, strict=True):
        limits = f"`fnr<={fnr}`, `fpr<={fpr}`"
        print(f"| {rows:,} | {defects:,} | {checked:.0%} | {limits} | {kept:.1%} | {made:.0%} |")

    print("\n| Parts | Defects | Passes checked | Miss rate | False alarm rate | AUC |")
    print("|--:|--:|--:|--:|--:|--:|")
    cells = [(2000, 60, 0.25), (10000, 300, 0.05), (10000, 300, 0.25)]
    results = pool.starmap(intervals, [(*cell, trials) for cell in cells], 1)
    for (rows, defects, checked), held in zip(cells, results, strict=True):
        shares = " | ".join(f"{share:.1%}" for share in held)
        print(f"| {rows:,} | {defects:,} | {checked:.0%} | {shares} |")

    print("\n| 6,000 parts over 12 weeks | Steady | False alarms rise from 0.2% to 2.8% |")
    print("|---|--:|--:|")
    for design in (
        "plain",
        "uneven periods",
        "lots of 50 that differ",
        "a fifth of passes checked",
    ):
        steady, rising = pool.starmap(drift, [(6000, r, design, trials) for r in (0.002, 0.028)], 1)
        print(f"| {design.capitalize()} | {steady:.1%} | {rising:.1%} |", flush=True)
