"""The main flows in a browser, by mouse and by keyboard."""

import numpy as np
import oracles
import pandas as pd
import pytest
from running_app import EXAMPLES

import hantei

pytest.importorskip("playwright")


@pytest.fixture
def tab(app, browser):
    """Fails on any error in a script, and on any request to elsewhere."""
    trouble, home = [], app.url.partition("/?")[0]
    with browser.new_context(locale="en", viewport={"width": 1280, "height": 900}) as context:
        context.on("weberror", trouble.append)
        context.on(
            "request",
            lambda request: request.url.startswith((home, "blob:")) or trouble.append(request.url),
        )
        page = context.new_page()
        page.goto(app.url)
        yield page
    assert trouble == []


def then(page, action, *arguments):
    with page.expect_navigation():
        action(*arguments)


def cells(page):
    return [
        int(page.inner_text(f'[data-live="{name}"]').replace(",", ""))
        for name in ("tp", "fp", "fn", "tn")
    ]


def cells_of(result):
    return [getattr(result.confusion, name) for name in ("tp", "fp", "fn", "tn")]


def test_a_cp932_export_is_a_japanese_report_in_two_clicks(tab):
    then(tab, tab.click, "text=日本語")
    with tab.expect_file_chooser() as chooser:
        tab.click("text=ファイルを選ぶ")
    then(tab, chooser.value.set_files, EXAMPLES / "inspection.csv")
    assert "98個のうち22個を見逃しました" in tab.inner_text("h1")
    assert tab.inner_text("#truth-0 option:checked") == "目視判定（自動）" and tab.is_visible(
        "text=000001"
    )


def test_a_change_uploads_nothing_and_back_and_reload_lose_nothing(tab):
    path = EXAMPLES / "breast_cancer.csv"
    then(tab, tab.set_input_files, "[name=file]", path)
    posts = []
    tab.on("request", lambda request: request.method == "GET" or posts.append(request))
    then(tab, tab.select_option, "#score-0", "old_score")
    tab.fill("#threshold-0", "0.3")
    then(tab, tab.click, ".settings > button")
    then(tab, tab.reload)
    assert cells(tab) == cells_of(hantei.evaluate(data=path, y_score="old_score", threshold=0.3))
    then(tab, tab.go_back)
    assert cells(tab) == cells_of(hantei.evaluate(data=path, y_score="old_score"))
    assert (tab.input_value("#threshold-0"), tab.input_value("#score-0"), posts) == (
        "",
        "old_score",
        [],
    )
    with tab.expect_download() as download:
        tab.click(".downloads >> text=Excel")
    assert download.value.suggested_filename == "breast_cancer-report.xlsx"


def test_the_keyboard_alone_answers_a_question_and_sets_a_threshold(tab, tmp_path):
    truth, score = oracles.scored(500)
    pd.DataFrame({"label": np.where(truth, "dog", "cat"), "score": score}).to_csv(
        path := tmp_path / "pets.csv", index=False
    )

    def tab_to(selector):
        for _ in range(80):
            if tab.evaluate("s => document.activeElement.matches(s)", selector):
                return
            tab.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {selector}")

    with tab.expect_file_chooser() as chooser:
        tab_to("[type=file]")
        tab.keyboard.press("Space")
    then(tab, chooser.value.set_files, path)
    assert "positive class" in tab.inner_text(".asking")
    tab.keyboard.type("dog")
    then(tab, tab.keyboard.press, "Enter")
    assert cells(tab) == cells_of(hantei.evaluate(data=path, pos_label="dog"))
    tab_to(".questions a:nth-child(2)")
    then(tab, tab.keyboard.press, "Enter")
    tab_to("#limit-fnr")
    tab.keyboard.type("10")
    then(tab, tab.keyboard.press, "Enter")
    assert cells(tab) == cells_of(
        hantei.choose_threshold(data=path, pos_label="dog", keep="fnr<=0.1")
    )


def test_an_inspectors_two_files_with_a_sampled_truth(tab):
    then(tab, tab.set_input_files, "[name=file]", EXAMPLES / "machine.csv")
    then(tab, tab.set_input_files, "[name=truth_file]", EXAMPLES / "reinspection.csv")
    then(tab, tab.select_option, ".asking #id-0", "製品ID")
    for _ in range(6):  # Each question is answered where it is asked.
        answers = {"#unit-0": "製品ID", "#negative-0": "良品", "#abstain-0": "要確認"}
        asked = [
            own for own in answers if tab.is_visible(f".asking {own}") and not tab.input_value(own)
        ]
        if tab.is_visible(".asking #sampled"):
            then(tab, tab.click, "#sampled")
        elif asked:
            then(tab, tab.select_option, asked[0], answers[asked[0]])
    assert "Missed 23.6 of 741.6" in tab.inner_text("h1")


def test_two_tabs_keep_their_own_files_and_a_dropped_file_is_read(app, tab):
    other = tab.context.new_page()
    other.goto(app.url.partition("?")[0])
    drop = """rows => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([rows], "same.csv"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    then(tab, tab.evaluate, drop, "label,pred\n1,1\n0,0\n")
    then(other, other.evaluate, drop, "label,pred\n1,0\n1,0\n0,0\n")
    then(tab, tab.reload)
    assert [page.inner_text("h1")[:12] for page in (tab, other)] == ["Found 1 of 1", "Found 0 of 2"]


def test_four_typed_cells(tab):
    for name, count in {"tp": "0", "fn": "2", "fp": "0", "tn": "998"}.items():
        tab.fill(f"#{name}", count)
    then(tab, tab.keyboard.press, "Enter")
    assert (
        "no better than doing nothing" in tab.inner_text("main") and tab.input_value("#tn") == "998"
    )


def test_progress_shows_while_an_upload_is_under_way(tab):
    held = []
    tab.route("**/report*", lambda route: held.append(route))
    tab.set_input_files("[name=file]", EXAMPLES / "inspection.csv")
    tab.wait_for_selector("#busy progress")
    assert tab.inner_text("#busy") == "Loading the file…"
    held[0].abort()
    assert "did not get through" in tab.wait_for_selector("#trouble").inner_text()


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_no_screen_is_wider_than_a_phone(app, tab, lang):
    tab.set_viewport_size({"width": 390, "height": 800})
    for path in ["", "report", "threshold", "compare", "plan", "counts"]:
        tab.goto(f"{app.url.partition('?')[0]}{path}?file=inspection&lang={lang}&seed=1")
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390, path


def test_a_threshold_from_the_slider_can_become_the_reports_own(tab):
    then(tab, tab.click, "text=Example: a diagnostic model")
    tab.fill("#typed", "0.3")
    tab.keyboard.press("Enter")
    explored = cells(tab)
    then(tab, tab.click, "#adopt")
    assert cells(tab) == explored and "--threshold 0.3" in tab.inner_text("#command")
