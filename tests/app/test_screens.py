"""What the screens say, without a browser."""

import html
import io
import re
import shlex
from pathlib import Path

import docx
import openpyxl
import pytest
from running_app import EXAMPLES

import hantei
from hantei.app.query import options_of
from hantei.app.uploads import Uploads
from hantei.jobs.definitions import JOBS
from hantei.language import Translator
from hantei.language.catalogues import catalogue, entries_of

BAD_FILES = sorted((Path(__file__).parents[1] / "data/files").glob("bad_*"))


def between(page, start, end):
    return html.unescape(page.partition(start)[2].partition(end)[0])


def words(page):
    return re.sub(r"<[^>]*>", " ", between(page, "<main>", "</main>"))


@pytest.mark.parametrize(
    "address",
    [
        "/report?file=inspection&by=%E3%83%A9%E3%82%A4%E3%83%B3&limit.fnr=35&proof=on&lang=ja",
        "/report?file=breast_cancer&threshold=0.3&calibration=on&terms=clinical&prevalence=2%25",
        "/threshold?file=breast_cancer&limit.fnr=5&limit.fpr=2,5&review=on&table=on&by=radius",
        "/compare?file=breast_cancer&compare.score=old_score&compare.score=score&score=radius",
        "/counts?tp=60&fn=10&fp=1,000&tn=%EF%BC%92%EF%BC%90",
    ],
)
def test_the_command_line_gives_the_same_numbers(app, cli, tmp_path, monkeypatch, address):
    page = app.ask(address).text
    monkeypatch.chdir(EXAMPLES)
    _, *arguments = shlex.split(between(page, '<code id="command">', "<"))
    assert cli(*arguments, "-o", tmp_path / "p.html").status == 0
    ours, theirs = (
        re.findall(r"\d[\d.,]*", words(own))
        for own in (page, (tmp_path / "p.html").read_text("utf-8"))
    )
    assert ours == theirs and len(ours) > 100


def test_a_plan_takes_the_pass_criterion(app):
    assert "Collect 628 actual positives" in app.ask("/plan?limit.fnr=1&expect=0.2%25&lang=en").text


def test_the_downloads_open(app):
    def download(form):
        return io.BytesIO(app.ask(f"/report/{form}?file=inspection&lang=en").content)

    assert openpyxl.load_workbook(download("mistakes")).active.max_row == 1 + 22 + 9
    assert "Misses" in openpyxl.load_workbook(download("excel")).sheetnames
    assert any(
        "Missed 22 of 98" in paragraph.text
        for paragraph in docx.Document(download("word")).paragraphs
    )
    assert download("html").read().startswith(b"<!doctype html>")


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("path", BAD_FILES, ids=lambda path: path.stem)
def test_a_question_stands_beside_each_control_that_it_names(app, path, lang):
    page = app.ask(app.address_of(path.read_bytes(), path.name, to=f"/report?lang={lang}")).text
    asking = between(page, 'class="panel asking"', "</section>")
    message = between(asking, '<p role="alert">', "</p>")
    assert message.startswith(path.name) and not re.search(
        r"--[a-z]|_label|y_(true|pred|score)", message
    )
    names = [text for key, text in entries_of(f"app.{lang}").items() if key.startswith("control.")]
    named = [
        name
        for name in names
        if f"“{name}”" in message or (lang == "ja" and f"「{name}」" in message)
    ]
    assert all(name in asking.partition("</p>")[2] for name in named)


def test_an_error_names_its_line_and_the_app_goes_on(app):
    page = app.ask(app.address_of(b"label,score\n1,0.9\n0,0.2\n1,oops\n0,0.1\n")).text
    assert "rows.csv, line 4" in page
    assert "cannot be evaluated" in app.ask(app.address_of(b"PAR1 and no more")).text
    assert "Choose it again" in app.ask("/report?file=gone&lang=en").text
    assert "Missed 22 of 98" in app.ask("/report?file=inspection&lang=en").text


def test_a_fault_in_hantei_leaves_the_app_running(tmp_path, monkeypatch):
    from hantei.app.screens import create_app

    client = create_app(Uploads(tmp_path), "en", stop=pytest.fail).test_client()
    with monkeypatch.context() as patch:
        patch.setattr(hantei, "evaluate", None)
        failed = client.get("/report?file=inspection")
    assert failed.status_code == 500 and "failed unexpectedly" in failed.text
    assert client.get("/report?file=inspection").status_code == 200


def test_every_option_that_a_message_names_has_a_control_with_a_name():
    assert entries_of("app.en").keys() == entries_of("app.ja").keys()
    translate = Translator("en", interface="app")
    for option in set(re.findall(r"<[a-z_]+(?:=[^>]+)?>", " ".join(catalogue("en").values()))):
        translate.entries["probe"] = option
        translate("probe")
    options = {name for question in JOBS for name in options_of(question)}
    assert translate.controls.keys() - options == {"truth_file", "errors", "plot"}
    assert {f"control.{name}" for name in options} <= translate.entries.keys()
    assert [key for key, text in translate.entries.items() if re.search(" --[a-z]", text)] == [
        "error.port"
    ]


def test_the_apps_examples_are_the_documented_ones():
    from hantei.app.uploads import EXAMPLES as OWN

    assert len(OWN) == 2 and all(
        path.read_bytes() == (EXAMPLES / path.name).read_bytes() for path in OWN.values()
    )


def test_a_workbooks_sheets_are_a_drop_down_before_and_after_the_choice(app):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [[1, 1], [0, 0]]),
        (book.create_sheet("B"), [[1, 0], [0, 0]]),
    ):
        for row in [["label", "pred"], *rows]:
            sheet.append(row)
    book.save(content := io.BytesIO())
    address = app.address_of(content.getvalue(), "two.xlsx")
    before, after = (app.ask(address + sheet).text for sheet in ("", "&sheet=B"))
    assert '<option value="B">' in between(before, 'class="panel asking"', "</section>")
    assert "Found 0 of 1" in after and '<option value="Sheet">' in after


def test_several_files_are_not_pooled_unasked_and_namesakes_stay_apart(app):
    first = app.address_of(b"id,label,pred\na,1,1\nb,0,0\n", "p.csv")
    second = app.address_of(
        b"id,label,pred\na,1,0\nb,0,0\n",
        "p.csv",
        to=first.replace("report", "compare"),
        field="new_file",
    )
    assert "hantei compare p.csv 'p (2).csv'" in html.unescape(app.ask(second + "&id=id").text)
    both = second.replace("compare", "report").replace("new_file", "file")
    assert (
        "belong together" in app.ask(both).text
        and "Found 1 of 2" in app.ask(both + "&stack=on").text
    )


def test_settings_carry_over_to_a_file_with_the_same_columns_alone(app):
    address = app.address_of(b"a,b\n1,0.9\n0,0.2\n") + "&truth=a&threshold=0.3&limit.fnr=5"
    same, other = (
        app.address_of(rows, to=address)
        for rows in (b"a,b\n1,0.1\n0,0.2\n", b"c,d\n1,0.1\n0,0.2\n")
    )
    assert "threshold=0.3" in same and "threshold" not in other and "limit.fnr=5" in other
