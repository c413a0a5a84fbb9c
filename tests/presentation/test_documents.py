"""Workbooks, Word documents and LaTeX, read back by other programs."""

import re
import shutil
import subprocess
import zipfile

import docx
import numpy as np
import openpyxl
import oracles
import pandas as pd
import pytest
from scipy import stats

import hantei
from hantei.language.catalogues import catalogue, entries_of

TRUTH, SCORE = oracles.scored(400)
ODD = ["<r>a</r>", r"=1+1 \input{x} 5% _$&#^~ --[b]"]
FRAME = pd.DataFrame(
    {
        "id": [f"{n:04}" for n in range(400)],
        "y": np.array(ODD)[TRUTH],
        "s": SCORE,
        "other": "private",
    }
)


def odd(**options):
    return hantei.evaluate("y", y_score="s", data=FRAME, pos_label=ODD[1], **options)


def sheets(result, path):
    result.save(path / "r.xlsx", lang="en")
    return openpyxl.load_workbook(path / "r.xlsx")


def word(result, path, lang="en"):
    result.save(path / "r.docx", lang=lang)
    document = docx.Document(path / "r.docx")
    tables = [
        [[cell.text for cell in row.cells] for row in table.rows] for table in document.tables
    ]
    return [paragraph.text for paragraph in document.paragraphs], tables, document


def test_a_workbook_has_real_numbers_figures_and_the_mistakes(tmp_path):
    book = sheets(odd(id="id", by={"group": np.arange(400) % 2}), tmp_path)
    assert book.sheetnames == ["Report", "Figures", "Misses", "False alarms"]
    found, positives = int((SCORE[TRUTH == 1] >= 0.5).sum()), int(TRUTH.sum())
    recall = next(row for row in book["Report"].iter_rows() if row[0].value == "recall")
    exact = stats.binomtest(found, positives).proportion_ci()
    assert [cell.value for cell in recall[1:4]] == pytest.approx([found / positives, *exact])
    assert recall[1].number_format.endswith("0.0%") and len(book["Figures"]._images) > 3
    missed = FRAME[(TRUTH == 1) & (SCORE < 0.5)].sort_values("s", kind="stable")
    rows = list(book["Misses"].iter_rows(min_row=4, values_only=True))
    assert [row[0] for row in rows] == missed.id.tolist()
    assert [row[2] for row in rows] == pytest.approx(missed.s.tolist())


def test_text_stays_text_in_a_workbook_and_no_other_column_goes_in(tmp_path):
    book = sheets(hantei.evaluate("y", "y", data=FRAME), tmp_path)
    cells = [
        cell
        for sheet in book
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    ]
    assert set(ODD) < {cell.value for cell in cells}
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any("private" in str(cell.value) for cell in cells)


def test_a_paper_has_estimates_with_intervals_and_users_text_as_typed(tmp_path):
    ev = odd(terms="clinical", id="id")
    paragraphs, (matrix, metrics), document = word(ev, tmp_path)
    recall = ev["recall"]
    assert metrics[:2] == [
        ["Measure", "Estimate (95% CI)", "n/N"],
        [
            "Sensitivity",
            f"{recall.value:.1%} ({100 * recall.low:.1f}–{100 * recall.high:.1f})",
            "{}/{}".format(*recall.fraction),
        ],
    ]
    assert [row[0] for row in matrix[-2:]] == ODD
    assert (
        len(document.inline_shapes) == sum(text.startswith("Figure ") for text in paragraphs) == 2
    )
    assert not re.search(
        rb">0\d{3}<", zipfile.ZipFile(tmp_path / "r.docx").read("word/document.xml")
    )


CLUSTER, WEIGHT = np.arange(400) // 4, 1 + np.arange(400) % 3
RAN = [
    (lambda: odd(), ["Clopper CJ", "DeLong ER"], ["Wilson EB", "Korn EL"]),
    (lambda: odd(intervals="classic", terms="clinical"), ["Wilson EB", "Simel DL"], ["Clopper CJ"]),
    (lambda: odd(cluster=CLUSTER), ["Korn EL"], ["Clopper CJ"]),
    (lambda: odd(cluster=CLUSTER, intervals="classic"), ["Obuchowski NA"], ["DeLong ER"]),
    (
        lambda: odd(sample_weight=WEIGHT, calibration=True),
        ["Fay MP", "Cox DR", "Vickers AJ"],
        ["Clopper CJ"],
    ),
    (lambda: odd(intervals="bootstrap"), ["Efron B"], ["Clopper CJ"]),
    (
        lambda: hantei.compare(TRUTH, y_score={"old": SCORE, "new": SCORE**2}),
        ["McNemar Q"],
        ["Holm S"],
    ),
    (
        lambda: hantei.choose_threshold(TRUTH, SCORE, keep="recall>=0.8", table=True),
        ["Tong X"],
        ["Youden WJ"],
    ),
    (lambda: hantei.choose_threshold(TRUTH, SCORE, maximize="youden"), ["Youden WJ"], ["Tong X"]),
]


@pytest.mark.parametrize(("result", "cited", "uncited"), RAN)
def test_the_methods_cite_what_ran_and_number_it_in_order(tmp_path, result, cited, uncited):
    paragraphs, _, _ = word(result(), tmp_path)
    methods = paragraphs[paragraphs.index("Methods") + 1]
    references = [text for text in paragraphs if re.match(r"\[\d+\] ", text)]
    assert list(dict.fromkeys(re.findall(r"\[(\d+)\]", methods))) == [
        str(n + 1) for n in range(len(references))
    ]
    assert [author for author in cited + uncited if author in " ".join(references)] == cited


def test_every_documented_method_has_its_sentence_and_every_reference_is_cited():
    from pathlib import Path

    documented = re.findall(
        r"(?m)^\| `([a-z-]+)`.*\|.*\|.*\|",
        (Path(__file__).parents[2] / "docs/methods.md").read_text("utf-8"),
    )
    entries = catalogue("en")
    assert [
        m
        for m in set(documented) - {"run", "fold"}
        if f"interval.{m}" not in entries and f"test.{m}" not in entries
    ] == []
    for lang in ("en", "ja"):
        assert set(re.findall(r"cite\[(.+?)\]", " ".join(catalogue(lang).values()))) == set(
            entries_of("references")
        )


def test_latex_escapes_users_text_and_writes_its_figures_beside_it(tmp_path):
    odd().save(tmp_path / "my 100% report.tex", lang="en")
    source = (tmp_path / "my 100% report.tex").read_text("utf-8")
    files = re.findall(r"\\includegraphics\[.*?\]\{([\w.-]+)\}", source)
    assert files and all((tmp_path / name).read_bytes().startswith(b"%PDF") for name in files)
    assert r"\input" not in source and not re.search(r"(?<!\\)%", source.partition("\n")[2])


@pytest.mark.parametrize("lang", ["en", "ja"])
def test_latex_compiles_to_the_text_as_typed(tmp_path, lang):
    odd(by={"a_long_name_of_a_column.with.no.spaces": np.arange(400) % 3}).save(
        tmp_path / "r.tex", lang=lang
    )
    engine = (tmp_path / "r.tex").read_text("utf-8").split()[4]
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"no {engine}")
    log = subprocess.run(
        [engine, "-halt-on-error", "r.tex"], cwd=tmp_path, capture_output=True, check=True
    ).stdout
    assert b"Overfull \\hbox" not in log and b"Missing character" not in log
    text = subprocess.run(
        ["pdftotext", "r.pdf", "-"], cwd=tmp_path, capture_output=True, check=True
    ).stdout.decode()
    assert all(label.replace(" ", "") in re.sub(r"\s", "", text) for label in ODD)


def test_the_methods_say_on_which_rows_each_figure_rests(tmp_path):
    old, new = SCORE.copy(), SCORE**2
    old[:5] = new[5:15] = np.nan
    compared = hantei.compare(TRUTH, y_score={"old": old, "new": new}, missing="drop")
    text = " ".join(word(compared, tmp_path)[0])
    assert '395 records and "new" in 390; their differences were estimated on the 385' in text
    by_unit = hantei.evaluate(TRUTH, y_score=SCORE, unit=np.arange(400) // 2)
    assert "made up of 400 records" in " ".join(word(by_unit, tmp_path)[0])
