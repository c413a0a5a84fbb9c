"""Write the example files. Needs scikit-learn: python examples/make_examples.py"""

import json
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent


def breast_cancer():
    """Out-of-fold probabilities of two models on the Wisconsin Diagnostic Breast Cancer data."""
    data = load_breast_cancer()
    malignant = data.target == 0
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    def probability(features):
        model = make_pipeline(StandardScaler(), LogisticRegression())
        fitted = cross_val_predict(
            model, data.data[:, features], malignant, cv=folds, method="predict_proba"
        )
        return [float(f"{p:.6g}") for p in fitted[:, 1]]

    pl.DataFrame(
        {
            "id": np.arange(1, len(malignant) + 1),
            "radius": data.data[:, 0],
            "label": np.where(malignant, "malignant", "benign"),
            "old_score": probability([0, 1]),
            "score": probability(list(range(10))),
        }
    ).write_csv(HERE / "breast_cancer.csv")


def inspection():
    """A synthetic log, saved as Japanese Excel does. Line C's camera sees defects less well."""
    random, parts = np.random.default_rng(7), 3000
    lot = np.arange(parts) // 50
    line = np.array(list("ABC"))[lot % 3]
    defect = random.random(parts) < 0.035
    signal = (
        np.where(line == "C", 2.6, 4.6) * defect
        + random.normal(size=parts)
        + random.normal(0, 0.2, 60)[lot]
    )
    score = (1 / (1 + np.exp(-1.5 * (signal - 2.7)))).round(4)
    table = pl.DataFrame(
        {
            "製品ID": [f"{number:06}" for number in range(1, parts + 1)],
            "ライン": line,
            "ロット": [f"L{number + 1:03}" for number in lot],
            "目視判定": np.where(defect, "不良品", "良品"),
            "AI判定": np.where(score >= 0.5, "NG", "OK"),
            "異常度": score,
        }
    )
    text = "外観検査結果（合成データ）,,,,,\r\n" + table.write_csv(line_terminator="\r\n")
    (HERE / "inspection.csv").write_bytes(text.encode("cp932"))


def factory(parts=12_000):
    """Two images of each part, and the results of re-inspecting some parts in another file."""
    random, kinds = np.random.default_rng(17), np.array(["キズ", "汚れ", "欠け"])
    minutes = np.sort(random.integers(8 * 7 * 24 * 60, size=parts))
    is_defect, kind = random.random(parts) < 0.06, random.choice(3, parts, p=[0.5, 0.3, 0.2])
    # The lens gets dirty, so good parts score ever higher. A defect shows on one side.
    signal = random.normal(size=(parts, 2)) + 0.9 * (minutes / minutes.max())[:, None]
    signal[np.arange(parts), random.integers(2, size=parts)] += (
        is_defect * np.array([5.6, 3.9, 6])[kind]
    )
    score = (1 / (1 + np.exp(-1.2 * (signal - 3)))).round(3)
    ids = np.array([f"{number:05}" for number in range(1, parts + 1)])
    times = np.datetime64("2026-04-06T00:00") + minutes.astype("timedelta64[m]")
    images = pl.DataFrame(
        {
            "製品ID": ids.repeat(2),
            "日時": pl.Series(times.repeat(2).astype("datetime64[ms]")).dt.strftime(
                "%Y/%-m/%-d %-H:%M"
            ),
            "面": ["表", "裏"] * parts,
            "AI判定": np.array(["OK", "要確認", "NG"])[np.digitize(score.ravel(), [0.45, 0.6])],
            "異常度": score.ravel(),
        }
    )
    is_checked = (score.max(axis=1) >= 0.45) | (random.random(parts) < 0.25)
    checked = pl.DataFrame({"製品ID": ids, "目視結果": np.where(is_defect, kinds[kind], "良品")})
    for name, title, table in (
        ("machine.csv", "検査機ログ（合成データ）", images),
        ("reinspection.csv", "再検査記録（合成データ）", checked.filter(is_checked)),
    ):
        text = title + "," * (table.width - 1) + "\r\n" + table.write_csv(line_terminator="\r\n")
        (HERE / name).write_bytes(text.encode("cp932"))


def prompts(questions=400):
    random, topics = np.random.default_rng(3), ["billing", "delivery", "returns", "account"]

    def reply(gold, is_hard, refusals, refuses):
        if random.random() < refuses:
            return {"reply": {"label": refusals[int(random.integers(len(refusals)))]}}
        label = (
            topics[int(random.integers(4))]
            if random.random() < (0.7 if is_hard else 0.05)
            else gold
        )
        return {"reply": {"label": label.title() if refusals[0] is None else label}}

    lines = []
    for number in range(1, questions + 1):
        gold, is_hard = topics[int(random.integers(4))], random.random() < 0.25
        short = reply(gold, is_hard, [None, "Sure! The topic is"], 0.02)
        careful = reply(
            gold, is_hard, ["I'm not sure", "I'm not sure", "other"], 0.6 if is_hard else 0.02
        )
        lines.append(json.dumps({"id": number, "gold": gold, "short": short, "careful": careful}))
    (HERE / "prompts.jsonl").write_text("\n".join(lines) + "\n")


def fraud(rows=2000, seeds=4):
    """Two recipes, each trained with several seeds. The new one has a blind spot."""
    random = np.random.default_rng(18)
    is_fraud, shared = random.random(rows) < 0.25, random.normal(size=rows)
    payments = {
        "id": np.arange(1, rows + 1),
        "channel": random.choice(["web", "app", "store"], rows),
        "amount": random.lognormal(4, 1, rows).round().astype(int),
        "label": is_fraud.astype(int),
    }
    is_blind = (payments["channel"] == "app") & (payments["amount"] < 50)

    def scores(skill):
        signal = (skill + random.normal(0, 0.08)) * is_fraud + shared + random.normal(0, 0.3, rows)
        return (1 / (1 + np.exp(2.5 - 2 * signal))).round(3).clip(0.001, 0.999)

    runs = [
        payments
        | {
            "seed": np.full(rows, seed),
            "old": scores(1.9),
            "new": scores(np.where(is_blind, 0.3, 4)),
        }
        for seed in range(1, seeds + 1)
    ]
    pl.concat(map(pl.DataFrame, runs)).write_csv(HERE / "fraud.csv")


if __name__ == "__main__":
    breast_cancer()
    inspection()
    factory()
    fraud()
    prompts()
