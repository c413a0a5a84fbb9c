"""Each feature through the library, the command and the app, on one table of mixed columns."""

import http.client
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import polars as pl

import hantei
from benchmarks.harness import best_time
from benchmarks.processes import command

SIZES = (10**3, 10**5, 10**7)
#: The question, the library's arguments and the options.
FEATURES = {
    "A report": ("report", {}, {}),
    "Groups, dates": ("report", {"by": ["site", "day"]}, {"by": ["site", "day"]}),
    "Clusters": ("report", {"cluster": "patient"}, {"cluster": "patient"}),
    "Weights": ("report", {"sample_weight": "amount"}, {"weight": "amount"}),
    "Units": ("report", {"unit": "patient"}, {"unit": "patient"}),
    "Calibration": ("report", {"calibration": True}, {"calibration": True}),
    "Folds": ("report", {"fold": "fold"}, {"fold": "fold"}),
    "A search for slices": ("report", {"find_slices": True}, {"find_slices": True}),
    "A promised threshold, a table": ("threshold", {"keep": "recall>=0.8", "table": True}, {"keep": "recall>=0.8", "table": True}),
    "Costs from a column": ("threshold", {"cost_fn": "amount"}, {"cost_fn": "amount"}),
    "A comparison by group": ("compare", {"by": "site"}, {"by": "site", "score": ["score", "new"]}),
}  # fmt: skip
CALLS = {"report": hantei.evaluate, "threshold": hantei.choose_threshold, "compare": hantei.compare}


def table(rows):
    """Synthetic: 8% positives, skewed scores of five decimals, and uneven groups."""
    random = np.random.default_rng(11)
    truth = random.random(rows) < 0.08
    score = np.where(truth, random.beta(3, 2, rows), random.beta(1, 6, rows))
    return pl.DataFrame(
        {
            "label": pl.Series(["no", "yes"]).gather(truth.astype(int)),
            "score": score.round(5).clip(1e-5, 1 - 1e-5),
            "new": (score + random.normal(0.02 * truth, 0.04)).clip(1e-5, 1 - 1e-5).round(5),
            "site": pl.Series([f"site {n}" for n in range(30)]).gather(
                random.geometric(0.2, rows).clip(1, 30) - 1
            ),
            "day": np.datetime64("2026-01-01") + random.integers(200, size=rows),
            "patient": random.integers(rows // 4, size=rows),
            "fold": random.integers(5, size=rows),
            "amount": random.lognormal(3, 1, rows).round(2) + 0.01,
        }
    )


class App:
    def __init__(self, url):
        parts = urlsplit(url)
        self.port, self.token = parts.port, parts.query

    def ask(self, path, method="GET", body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, f"{path}&{self.token}", body, headers)
        answer = connection.getresponse()
        return answer.headers, answer.read()

    def upload(self, path):
        """Returns the query that names the file."""
        head = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="rows.csv"\r\n\r\n'
        kind = {"Content-Type": "multipart/form-data; boundary=cut"}
        body = head + path.read_bytes() + b"\r\n--cut--\r\n"
        return urlsplit(self.ask("/report?lang=en", "POST", body, **kind)[0]["Location"]).query

    def answer(self, question, file, options):
        """With a new seed each time, so that no kept result serves."""
        named = {
            f"compare.{name}" if (question, name) == ("compare", "score") else name: value
            for name, value in options.items()
        }
        query = urlencode(named | {"seed": uuid.uuid4().int % 10**9}, doseq=True)
        _, page = self.ask(f"/{question}?{file}&{query}")
        if b'id="command"' not in page:
            raise SystemExit(f"The app gave no result for {question} {options}.")


def flags(options):
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            yield from ["--" + name.replace("_", "-"), *([] if value is True else [value])]


def seconds(name, frame, path, app, file):
    question, arguments, options = FEATURES[name]
    scores, runs = options.get("score", "score"), 3 if len(frame) < 10**7 else 1

    def call():
        return CALLS[question]("label", y_score=scores, data=frame, **arguments).to_dict()

    return (
        best_time(call)[1],
        command(question, path, *flags(options), runs=runs)[0],
        best_time(lambda: app.answer(question, file, options))[1],
    )


def features():
    serving = [sys.executable, "-m", "hantei", "app", "--no-browser"]
    times = {name: [] for name in FEATURES}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            app, path = App(server.stdout.readline().strip()), Path(folder) / "rows.csv"
            for rows in SIZES:
                (frame := table(rows)).write_csv(path)
                file = app.upload(path)
                for name in FEATURES:
                    times[name].append(seconds(name, frame, path, app, file))
        finally:
            server.terminate()
    print("\n### Seconds: the library's JSON, the command's text, the app's page\n")
    print("| Rows | 1e3 | 1e5 | 1e7 |\n|---|--:|--:|--:|")
    for name, by_size in times.items():
        cells = (" / ".join(f"{took:.2f}" for took in own) for own in by_size)
        print(f"| {name} | {' | '.join(cells)} |")
