import gzip
import json
import random
import unicodedata

import oracles
import pandas as pd
import polars as pl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from oracles import ROOT

import hantei
from hantei.files.parse import text

FILES = ROOT / "tests/data/files"
CLEAN = pd.read_csv(FILES / "clean.csv")
REFUSED = {
    "bad_missing_score.csv": ['"score"', "line 9", "#N/A", "--drop-missing"],
    "bad_which_is_positive.csv": ["kestrel", "merlin", "--positive"],
    "bad_score_means_ok.csv": ['seems to mean "OK"', "--positive", "--lower-is-positive"],
    "bad_two_truths.csv": ['"target"', '"label"', "--truth"],
    "bad_case_may_matter.csv": ['"a"', '"A"', "--labels"],
    "bad_cut_off.csv": ["line 13", '"score"'],
}


def assert_clean(run):
    assert run.data["confusion"] == [[5, 2], [1, 4]]
    assert run.data["metrics"]["roc_auc"]["value"] == 59 / 70


@pytest.mark.parametrize("name", sorted({path.name for path in FILES.iterdir()} - set(REFUSED)))
def test_saved_files_give_the_clean_result_from_a_path_a_pipe_and_gzip(cli, write, name):
    content = (FILES / name).read_bytes()
    assert_clean(cli("report", FILES / name, "--format", "json"))
    assert_clean(cli("report", "-", "--format", "json", stdin=content))
    assert_clean(cli("report", write(gzip.compress(content), f"{name}.gz"), "--format", "json"))
    assert hantei.evaluate(data=FILES / name)["roc_auc"].value == 59 / 70


@pytest.mark.parametrize("name", REFUSED)
def test_ambiguous_files_name_the_cause_and_the_mend(cli, name):
    run = cli("report", FILES / name)
    assert (run.status, run.out) == (2, "")
    assert [part for part in [name, *REFUSED[name]] if part not in run.err] == []


def to_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("rows")
    for r, row in enumerate([list(CLEAN), *CLEAN.to_numpy().tolist()]):
        for c, cell in enumerate(row):
            sheet.write(r + 2, c + 1, cell)
    book.save(path)


WRITERS = {
    "parquet": CLEAN.to_parquet, "feather": CLEAN.to_feather, "ods": CLEAN.to_excel, "xlsx": CLEAN.to_excel, "xls": to_xls,
    "arrows": pl.from_pandas(CLEAN).write_ipc_stream, "json": CLEAN.to_json,
    "records.json": lambda path: CLEAN.to_json(path, orient="records", indent=2),
    "split.json": lambda path: CLEAN.to_json(path, orient="split"),
    "lists.json": lambda path: path.write_text(json.dumps(CLEAN.to_dict("list"))),
    "txt": lambda path: CLEAN.to_csv(path, sep=" ", index=False),
}  # fmt: skip


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format(cli, tmp_path, suffix):
    path = tmp_path / f"rows[1].{suffix}"
    WRITERS[suffix](path)
    assert_clean(cli("report", path, "--format", "json"))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 - 3])
    if suffix != "txt":
        assert cli("report", path).status == 2


def ordinary_form(pick, truth, score):
    """One table in a random mix of the ways in which people save it."""
    encoding = pick(["utf-8", "utf-8-sig", "cp932", "utf-16", "cp1252"])
    delimiter, wide = pick(",;\t|"), encoding != "cp1252"
    words = pick(
        [
            ("0", "1"),
            ("0.0", "1.0"),
            ("FALSE", "TRUE"),
            ("no", "yes"),
            ("OK", "NG"),
            *[("良品", "不良品"), ("ＯＫ", "ＮＧ")] * wide,
        ]
    )
    numbers = [
        str,
        "{:.6e}".format,
        lambda s: f"{s * 100:.1f}%",
        lambda s: str(s).replace(".", ","),
    ]
    number = pick(
        numbers
        + [lambda s: str(s).translate(str.maketrans("0123456789.", "０１２３４５６７８９．"))]
        * wide
    )
    header = [
        "ID",
        pick(["label", " Actual ", "Y_TRUE", *["正解"] * wide]),
        pick(["score", "Probability", *["スコア"] * wide]),
        "note",
    ]
    rows = [
        [
            f"{i:04}",
            pick([str, str, str, str.lower, " {} ".format])(words[y]),
            number(s),
            pick(
                [
                    "",
                    "",
                    "a, b; c",
                    'say "hi"',
                    "two\nlines",
                    "Süd" if encoding != "cp932" else "南",
                ]
            ),
        ]
        for i, (y, s) in enumerate(zip(truth, score, strict=True))
    ]
    order, margin, quote_all = (
        pick([(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 1, 2), (1, 2)]),
        pick([0, 0, 1]),
        pick([False, False, True]),
    )

    def line(cells):
        cells = [""] * margin + [cells[at] for at in order]
        return delimiter.join(
            '"{}"'.format(c.replace('"', '""'))
            if quote_all or set(c) & {delimiter, '"', "\n"}
            else c
            for c in cells
        )

    lines = list(map(line, rows))
    lines.insert(pick(range(len(lines))), pick(["", line([""] * 4), line(header)]))
    above = pick(
        [
            [],
            [f"sep={delimiter}"],
            ["Results of line 3, score v2", ""],
            ["# exported", line([""] * 4)],
        ]
    )
    below = pick(
        [[], [""], ["", "Checked on Monday"], [line(["Total", "", "", ""])] if 0 in order else []]
    )
    end = pick(["\n", "\r\n", "\r"])
    return (end.join([*above, line(header), *lines, *below]) + pick([end, ""])).encode(encoding)


@pytest.mark.parametrize("seed", range(150))
def test_any_ordinary_form_gives_the_same_result(write, monkeypatch, seed):
    pick = random.Random(seed).choice
    truth, score = oracles.scored(pick([8, 40, 2500]), seed, digits=3, gap=3)
    if len(truth) > 1000:
        monkeypatch.setattr(text, "BLOCK_BYTES", 30_000)
    ev = hantei.evaluate(data=write(ordinary_form(pick, truth.tolist(), score.tolist())))
    assert ev.metrics == hantei.evaluate(truth, y_score=score).metrics


LONG = "id,label,score,lot\n" + "1,0,0,x\n2,1,1,x\n" * 4000


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("3,1,0,5,x", "5 fields"), ("3,1,0.5", "cut off"), ("3,1,0,5,x\n4,1,1", "5 fields"), ("3,1,high,x", '"high", which is not a number'),
        ("3,,0.5,x", "missing"), ("3,NA,0.5,x", "marks a missing value"), ('3,1,0.5,"x', "a quote opens"), ("3,0.5,0.5,x", "looks like a score"),
    ],
)  # fmt: skip
def test_a_fault_deep_in_a_file_is_found_on_its_line(cli, write, monkeypatch, line, message):
    monkeypatch.setattr(text, "BLOCK_BYTES", 30_000)
    run = cli("report", write(f"{LONG}{line}\n" + LONG.partition("\n")[2]))
    assert run.status == 2
    assert "line 8002:" in run.err and message in run.err


def test_a_first_fraction_and_a_first_kanji_may_come_late(write, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 30_000)
    ev = hantei.evaluate(data=write(LONG + "3,1,0.25,不良の疑いあり\n", encoding="cp932"))
    assert ev.confusion.counts.tolist() == [[4000, 0], [1, 4000]]
    assert "cp932" in str(ev)


@pytest.mark.parametrize(
    ("content", "options", "labels", "confusion"),
    [
        (
            "label,pred\n007,007\n7,7\n07,7\n",
            [],
            ["007", "07", "7"],
            [[1, 0, 0], [0, 0, 1], [0, 0, 1]],
        ),
        ("label,pred\n2,2.0\n10,10\n1,1\n", [], [1, 2, 10], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        (
            "label,pred\ncat,CAT\ndog,DOG\nfox,CAT\n",
            [],
            ["cat", "dog", "fox"],
            [[1, 0, 0], [0, 1, 0], [1, 0, 0]],
        ),
        (
            "label,pred\na,a\nA,a\nb,b\n",
            ["--labels", "a,A,b"],
            ["a", "A", "b"],
            [[1, 0, 0], [1, 0, 0], [0, 0, 1]],
        ),
        (
            "label,pred\na,a\nA,a\nb,c\n",
            ["--labels", "a,b,c"],
            ["a", "b", "c"],
            [[2, 0, 0], [0, 0, 1], [0, 0, 0]],
        ),
        ("label,pred\nyes,1\nno,0\nyes,0\n", [], ["no", "yes"], [[1, 0], [1, 1]]),
        ("label,pred\nNA,NA\nEU,NA\n", ["--labels", "NA,EU"], ["NA", "EU"], [[1, 0], [1, 0]]),
        (
            "label,pred\nnone,none\ndent,none\nrust,rust\n",
            [],
            ["dent", "none", "rust"],
            [[0, 1, 0], [0, 1, 0], [0, 0, 1]],
        ),
        ("label,prediction\n1,0.9\n0,0.2\n", [], [0, 1], [[1, 0], [0, 1]]),
        ("label,pred\n1,1\n2,2\n2,1\n", ["--positive", "1"], [2, 1], [[1, 1], [0, 1]]),
        (
            "label,pred\n良品,OK\n不良品,NG\n不良品,OK\n",
            ["--positive", "ng"],
            ["良品", "不良品"],
            [[1, 0], [1, 1]],
        ),
        (
            "label,proba_dog,proba_cat,proba_fox\ncat,0.1,0.8,0.1\ndog,0.2,0.1,0.7\n",
            [],
            ["cat", "dog", "fox"],
            [[1, 0, 0], [0, 0, 1], [0, 0, 0]],
        ),
        (
            'label,pred,n\n1,1,"1,200"\n0,1,3\n',
            ["--count", "n", "--decimal", "point"],
            [0, 1],
            [[0, 3], [0, 1200]],
        ),
        ("label;score\n1;1.234,5\n0;1,234\n", ["--threshold", "2"], [0, 1], [[1, 0], [0, 1]]),
        ("label,score\n1,0.9\n0,\n0,n/a\n0,0.1\n1", ["--drop-missing"], [0, 1], [[1, 0], [0, 1]]),
    ],
)
def test_labels_and_numbers_as_typed(cli, write, content, options, labels, confusion):
    data = cli("report", write(content), *options, "--format", "json").data
    assert (data["labels"], data["confusion"]) == (labels, confusion)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "is empty"), ("label,score\n", [], "no rows"), ("1,0.9\n0,0.1\n", [], "header"), ("a,b\nx,y\n", [], "--truth"),
        ("label,other\n1,2\n", [], "--pred or --score"), ("label,score\n1,0.9\n", ["--score", "scor"], 'Did you mean "score"'),
        ("label,score,score\n1,0.9,0.1\n", [], '"score (2)", "score (3)"'), ("label;score\n1;1,234\n0;2,345\n", [], "--decimal"),
        ("label,pred\nOK,1\nNG,0\n", [], "do not match"), ("label,score\n1,0.9\n0,0.1\n", ["--truth", "score", "--score", "label"], "looks like a score"),
        ("label,pred\na,a\nb,c\n", ["--labels", "a,b"], 'line 3: column "pred" holds "c"'), ("label,pred\nOK,OK\nNG,-\n", [], "line 3"),
        ("label,score\n1,0.9\n", ["--encoding", "nope"], "no encoding"), ("label,score\n不,0.9\n", ["--encoding", "ascii"], "not ascii"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", [], "not text"), ('{"label": 1, "score": 0.5}\n\n{"label": 0, "sco', [], "line 3"),
    ],
)  # fmt: skip
def test_bad_files_name_their_cause(cli, write, content, options, message):
    run = cli("report", write(content), *options)
    assert run.status == 2
    assert message in run.err


def test_confidence_in_the_predicted_class_is_not_taken_for_a_score(cli, write):
    run = cli("report", write("label,pred,score\nNG,NG,0.9\nNG,NG,0.6\nOK,OK,0.99\nOK,OK,0.7\n"))
    assert "was not used" in " ".join(run.out.split()) and "AUC" not in run.out


def test_multilabel_columns(cli, write):
    path = write("cat,dog,p_dog,p_cat\n1,yes,0.9,0.8\n0,No,0.6,0.1\n1,no,0.2,0.7\n")
    data = cli(
        "report",
        path,
        "--truth",
        "cat",
        "--truth",
        "dog",
        "--score",
        "p_dog",
        "--score",
        "p_cat",
        "--format",
        "json",
    ).data
    assert (data["task"], data["metrics"]["hamming_loss"]["value"]) == ("multilabel", 1 / 6)


def test_a_workbook_keeps_every_digit_and_asks_which_sheet(cli, tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"label": [1, 0, 0], "score": [2e-12, 1e-12, "0,0"]}).to_excel(
            book, sheet_name="May"
        )
        pd.DataFrame({"label": [1, 0], "score": [0.5, "#N/A"]}).to_excel(
            book, sheet_name="June", startrow=2
        )
    assert '"May", "June"' in cli("report", path).err
    assert hantei.evaluate(data=hantei.File(path, sheet="May"))["roc_auc"].value == 1
    assert "row 5" in cli("report", path, "--sheet", "2").err


def test_the_first_lines_say_what_was_taken(cli):
    text = " ".join(cli("report", FILES / "japanese_excel.csv").out.split("\n\n")[0].split())
    assert all(
        part in text
        for part in (
            "cp932",
            '"目視判定"',
            '"異常度"',
            "that is 不良品 is a defect",
            "Left out: line 1 (above the header), lines 2, 16-17 (empty).",
        )
    )


def test_an_output_never_replaces_the_input(cli, write):
    path = write('[{"label": 1, "pred": 1}]', "rows.json")
    assert "also the input" in cli("report", path, "-o", path).err
    assert path.read_text() == '[{"label": 1, "pred": 1}]'


CELLS = st.sampled_from(["label", "score", "Total", "", " ", "1", "0,5", '"', "正解"]) | st.text(
    max_size=4
)


@given(st.lists(st.lists(CELLS, max_size=4), max_size=8), st.sampled_from(",;\t"))
def test_no_grid_raises_anything_but_an_input_error(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "grid.csv"
    path.write_bytes("\n".join(map(delimiter.join, rows)).encode())
    try:
        assert hantei.evaluate(data=path).rows > 0
    except hantei.InputError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("encoding", "header", "labels"),
    [
        ("cp932", "正解,予測", ["ＯＫ", "ＮＧ"]), ("cp932", "label,pred", ["ＯＫ", "ＮＧ"]), ("cp932", "正解,予測", ["○", "×"]),
        ("utf-8", "正解,予測", ["OK", "NG"]), ("utf-8", "label,pred", ["✓", "✗"]), ("cp1252", "label,pred", ["Größe", "grün"]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("repeats", [4, 500])
def test_a_few_labels_repeated_are_read_in_the_right_encoding(
    write, encoding, header, labels, repeats
):
    rows = "".join(f"{label},{label}\n" for label in labels) * repeats
    ev = hantei.evaluate(data=write(f"{header}\n{rows}", encoding=encoding))
    assert set(ev.labels) == {unicodedata.normalize("NFKC", label) for label in labels}


JUDGED = "No,正解,予測\n" + "1,OK,OK\n2,NG,OK\n" * 12


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("word,label,pred\nthe,DET,DET\ncat,NOUN,NOUN\nsum,NOUN,VERB\ntotal,ADJ,NOUN", 4),
        ("word,label,pred\nthe,0,0\ncat,1,1\nsum,1,0", 3),
        ("label,pred\ngood,good\npoor,poor\ngood,average\naverage,good", 4),
        ("id,label,score,note\n1,0,0.1,\n2,1,0.6,\n3,1,0.5,average", 3),
        ("score,label,id\n0.1,0,A1\n0.6,1,A2\n0.7,,Total", 2),
        ("No,label,pred\n1,0,0\n2,1,0\n小計,1,0\n3,1,1\n\n不良数,2,1\n合計　3件,,", 3),
        ("No,正解,予測,備考\n1,OK,OK\n2,NG,OK,キズ\n3,NG,NG\n\x1a", 3),
        ('"label" "score"\n"1" 0 0.1\n"2" 1 0.7\n"3" 1 0.4\n', 3),
        ('{"0": {"label": 0, "pred": 0}, "1": {"label": 1, "pred": 0}}', 2),
        (JUDGED + "3,良品,良品\n4,不良品,不良品\n", 26),
    ],
)
def test_totals_are_skipped_and_data_never_is(write, content, rows):
    ev = hantei.evaluate(data=write(content))
    assert ev.rows == rows
    assert "正解" not in content or ev.task == "binary"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            'No,label,pred,note\n1,OK,OK,\n2,NG,OK,"\n3,NG,OK,\n4,NG,NG,"\n5,OK,OK,',
            "line 3: a quote opens",
        ),
        ("label,pred\ncat,cat\ndog,dog\n\ndog,", "line 5"),
        (JUDGED + "検査員,田中,佐藤\n", 'line 26: column "正解" holds "田中"'),
        (JUDGED + "3,0K,OK\n" + JUDGED.partition("\n")[2], 'line 26: column "正解" holds "0K"'),
        ("label,pred\n" + "0,0\n1,0\n" * 12 + "12,0\n", 'holds "12"'),
        ("label,pred\nOK,OK\n" + "キズ,NG\n汚れ,NG\n" * 3, "--negative"),
        ("label;score\n0;850\n1;1.200\n0;900\n1;2.500", "--decimal"),
        (
            "label,score\n0,10%\n1,90%\n0,20\n",
            'line 4: column "score" holds "20" among percentages',
        ),
    ],
)
def test_rows_that_are_not_what_they_seem_are_refused(cli, write, content, message):
    run = cli("report", write(content))
    assert run.status == 2 and message in run.err


def test_a_score_beside_predictions_is_kept_in_a_file_of_many_chunks(write):
    truth, score = oracles.scored(3000)
    path = write(
        pl.DataFrame({"label": truth, "pred": (score >= 0.5) * 1, "score": score}).write_csv()
    )
    assert hantei.evaluate(data=path).metrics == hantei.evaluate(truth, y_score=score).metrics


def test_a_small_sheet_of_examples_is_not_taken_for_the_data(cli, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"正解": ["OK", "NG"], "予測": ["OK", "NG"]}).to_excel(
            book, sheet_name="記入例"
        )
        pd.DataFrame({"目視判定": ["OK", "NG"] * 50, "AI": "OK"}).to_excel(
            book, sheet_name="データ"
        )
    assert '"記入例", "データ"' in cli("report", tmp_path / "book.xlsx").err
