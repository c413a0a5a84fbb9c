"""What a page holds, which takes no browser to see."""

import html
import re

import numpy as np
import oracles
import pandas as pd
import pytest

import hantei

ODD = ["</script><b>", "$x^$ [red] a|b"]


def panels(result):
    """Each panel's rows of cells, by its title."""
    found = {}
    for panel in result.to_html(lang="en").split("<section")[1:]:
        if title := re.search("<h2>(.*?)</h2>", panel):
            rows = [
                re.findall("<td.*?>(.*?)</td>", row) for row in re.findall("<tr>(.*?)</tr>", panel)
            ]
            found[html.unescape(title[1])] = list(filter(None, rows))
    return found


def test_the_page_is_small_and_holds_no_other_column_or_folder(tmp_path):
    import polars as pl

    truth, score = oracles.scored(500_000)
    pl.DataFrame({"patient": "Secret Name", "label": truth, "score": score}).write_parquet(
        tmp_path / "rows.parquet"
    )
    page = hantei.evaluate(data=tmp_path / "rows.parquet").to_html(lang="ja")
    assert len(page.encode()) < 500_000
    assert "Secret" not in page and tmp_path.name not in page and not re.search("https?://", page)
    assert f">{np.abs(truth - score).argmax() + 1}<" in page


def test_a_notebook_gets_tables():
    page = hantei.evaluate(ODD, ODD)._repr_html_()
    assert "<table>" in page and "&lt;/script&gt;&lt;b&gt;" in page and "<b>" not in page


def parts():
    truth, score = oracles.scored(9000)
    return pd.DataFrame(
        {"part": [f"{n:06}" for n in range(9000)], "label": truth, "score": score, "secret": "x"}
    )


def test_with_an_id_misses_and_false_alarms_are_listed_apart_worst_first(tmp_path):
    frame = parts()
    frame.to_csv(tmp_path / "parts.csv", index=False)
    shown = panels(hantei.evaluate(data=tmp_path / "parts.csv", id="part", threshold=0.15))
    misses = frame[(frame.label == 1) & (frame.score < 0.15)].sort_values("score", kind="stable")
    alarms = frame[(frame.label == 0) & (frame.score >= 0.15)].sort_values(
        "score", ascending=False, kind="stable"
    )
    assert [row[0] for row in shown[f"Misses: all {len(misses)}"]] == misses.part.tolist()
    assert [row[0] for row in shown[f"False alarms: 300 of {len(alarms):,}"]] == alarms.part[
        :300
    ].tolist()


def test_without_an_id_the_page_has_none_and_says_how_to_get_them():
    page = hantei.evaluate(data=parts(), y_true="label", y_score="score").to_html(lang="en")
    assert (
        "id lists them by their IDs" in page
        and "secret" not in page
        and not re.search(r">00\d{4}<", page)
    )


def test_a_comparison_lists_what_broke_and_the_class_that_fell():
    truth = np.arange(3000) % 30
    old = np.where(np.arange(3000) % 7 == 0, (truth + 1) % 30, truth)
    new = np.where((truth == 7) & (np.arange(3000) < 1500), 3, truth)
    frame = pd.DataFrame({"id": np.arange(3000) + 5000, "y": truth, "old": old, "new": new})
    shown = panels(hantei.compare("y", ["old", "new"], data=frame, id="id"))
    broken = frame.id[(old == truth) & (new != truth)].astype(str).tolist()
    assert [row[0] for row in shown[f"Broken by new: all {len(broken)}"]] == broken
    first = shown["Recall of each class, the largest fall first"][0]
    assert (first[0], first[3][:5], first[4]) == ("7", "50.0%", "fell beyond chance: new")


def test_the_slice_that_any_model_fails_in_is_flagged_and_first():
    truth, score = oracles.scored(3000)
    site = np.array(list("abc"))[np.arange(3000) % 3]
    scores = {
        "first": score,
        "middle": np.where(site == "b", score / 3, score),
        "last": score**1.01,
    }
    first = panels(hantei.compare(truth, y_score=scores, by={"site": site}))["Slices: site"][0]
    assert (first[0], first[-1]) == ("b", "worse: middle")


@pytest.mark.parametrize(("bound", "tone"), [(0.5, "passed"), (0.99, "failed")])
def test_a_gate_comes_first(tmp_path, cli, bound, tone):
    parts().to_csv(tmp_path / "parts.csv", index=False)
    cli(
        "report", tmp_path / "parts.csv", "--require", f"recall>={bound}", "-o", tmp_path / "p.html"
    )
    body = (tmp_path / "p.html").read_text("utf-8").partition("<header>")[2]
    assert body.lstrip().startswith(f'<div class="gate fixed {tone}">')


def test_a_promise_says_why_its_interval_reaches_past_it():
    truth, score = oracles.scored(3000)
    result = hantei.choose_threshold(truth, score, keep="recall>=0.95")
    assert result["recall"].low < 0.95 and "one-sided" in result.to_text(lang="en")
