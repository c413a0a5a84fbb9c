import ast
import re
import string
from pathlib import Path

import numpy as np
import oracles
import pytest
import typer
from markdown_it import MarkdownIt
from oracles import ROOT
from rich.cells import cell_len

import hantei
from hantei.cli.commands import app
from hantei.formulas.metric import METRICS
from hantei.language import LANGUAGES, Translator, catalogue, locale_language
from hantei.language.catalogues import entries_of

ODD = ["</script><b>", "$x^$", "[red]", "a|b", "_u_ *v* `w`", "![i](u)", "@team", "1. &amp;"]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_usual_report_fits_one_screen(cli, lang):
    lines = cli("report", ROOT / "examples/breast_cancer.csv", "--lang", lang).out.splitlines()
    assert len(lines) <= 24
    assert max(map(cell_len, lines)) <= 80


def test_columns_align_with_wide_characters(cli):
    lines = cli(
        "counts",
        "--matrix",
        "50,3;4,43",
        "--labels",
        "猫,長い名前の犬",
        "--rows",
        "truth",
        "--lang",
        "ja",
    ).out.splitlines()
    at = next(number for number, line in enumerate(lines) if "猫と予測" in line)
    assert len(set(map(cell_len, lines[at : at + 3]))) == 1


def test_rows_predicted_transposes_the_matrix(cli):
    options = ["counts", "--tp", 60, "--fp", 5, "--fn", 10, "--tn", 20, "--positive", "dog"]
    assert re.search(r"actual dog +10 FN +60 TP", cli(*options).out)
    assert re.search(r"predicted dog +5 FP +60 TP", cli(*options, "--rows", "predicted").out)
    assert re.search(r"recall +85\.7% .* 60 of 70 actual dog", cli(*options).out)


def test_explain_puts_the_users_numbers_in_each_formula(cli):
    text = cli("counts", "--tp", 60, "--fp", 5, "--fn", 10, "--tn", 20, "--explain").out
    assert "TP / (TP + FP) = 60 / (60 + 5) = 92.3%" in text
    assert "(100% + 50.0% + 0%) / 3 = 50.0%" in hantei.evaluate(
        list("aabbc"), list("aabaa")
    ).to_text(explain=True)


def test_labels_stay_text_in_the_terminal_and_in_markdown():
    ev = hantei.evaluate([*ODD, "\x1b[2J\n"], [*ODD, "a|b"])
    assert [label for label in ODD if label not in str(ev)] == []
    assert "\x1b" not in str(ev)
    tokens = MarkdownIt("commonmark").enable("table").parse(ev.to_markdown())
    inline = [token.children for token in tokens if token.type == "inline"]
    assert set(ODD) <= {
        "".join(child.content for child in cell if child.type == "text") for cell in inline
    }
    assert {child.type for cell in inline for child in cell} <= {
        "text",
        "html_inline",
        "strong_open",
        "strong_close",
    }
    assert {child.content for cell in inline for child in cell if child.type == "html_inline"} <= {
        "<sub>",
        "</sub>",
        "<!-- -->",
    }


def test_a_promised_bound_is_rounded_the_safe_way():
    assert (
        Translator("en").format("{0:most} {1:least} {2:most}", 0.0301, 0.9699, 0.00103)
        == "3.1% 96.9% 0.11%"
    )


@pytest.mark.parametrize("lang", LANGUAGES)
def test_other_terms_reword_only_entries_that_exist(lang):
    assert catalogue(lang, "inspection").keys() == catalogue(lang).keys()


@pytest.mark.parametrize("command", ["report", "counts", "threshold", "compare", "plan"])
def test_every_option_has_help_in_japanese(command):
    texts = entries_of("help.ja")
    options = typer.main.get_command(app).commands[command].params
    names = [own.name for own in options]
    assert [n for n in names if not {f"option.{n}", f"{command}.{n}"} & texts.keys()] == []


def test_help_follows_the_language(cli):
    assert "しきい値" in cli("threshold", "--lang", "ja", "--help").out
    assert "…" not in cli("report", "--lang", "ja", "--help").out
    assert "しきい値" not in cli("threshold", "--help").out


def test_the_catalogues_have_the_same_entries_fields_and_options():
    def needs(template):
        return {field for _, field, _, _ in string.Formatter().parse(template) if field}, set(
            re.findall(r"<[a-z_]+[^>]*>", template)
        )

    english, japanese = (
        {key: needs(text) for key, text in catalogue(lang).items() if not key.endswith(".also")}
        for lang in LANGUAGES
    )
    assert english.keys() == japanese.keys()
    # Japanese sentences name the denominator where English ones may leave it to the context.
    assert [
        key
        for key in english
        if english[key][1] != japanese[key][1] or english[key][0] - japanese[key][0] - {"subject"}
    ] == []
    assert [name for name in METRICS if f"metric.{name}.name" not in english] == []


def test_every_error_has_a_message_and_every_message_an_error():
    source = "".join(path.read_text("utf-8") for path in Path(hantei.__file__).parent.rglob("*.py"))
    raised = set(re.findall(r'(?:InputError|NotEnoughData|\.refuse)\(\s*"([a-z-]+)"', source))
    listed = {key.removeprefix("error.") for key in catalogue("en") if key.startswith("error.")}
    assert raised <= listed
    codes = {code.removesuffix("-of-model") for code in listed}
    assert [code for code in codes if not re.search(rf'"(error\.)?{code}"', source)] == []


def test_every_error_is_raised_with_the_fields_of_its_messages():
    lacking = []
    for path in Path(hantei.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if not (isinstance(call, ast.Call) and getattr(call.func, "id", "") == "InputError"):
                continue
            given = {keyword.arg for keyword in call.keywords}
            if isinstance(call.args[0], ast.Constant) and None not in given:
                for lang in ("en", "ja"):
                    template = catalogue(lang)[f"error.{call.args[0].value}"]
                    fields = set(re.findall(r"(?<!{){(\w+)", template))
                    lacking += [(call.args[0].value, field) for field in fields - given]
    assert lacking == []


def test_the_language_follows_the_locale_but_json_keys_do_not(cli, write, monkeypatch):
    truth, score = oracles.scored(20)
    ev = hantei.evaluate(truth, y_score=score, by=np.arange(20) % 2)
    english = ev.to_dict()
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    assert locale_language() == "ja" and "再現率" in str(ev)
    assert ev.to_dict()["metrics"] == english["metrics"] and ev.to_dict().keys() == english.keys()
    assert "2 行目" in cli("report", write("label,score\n1,x\n")).err
