import datetime

import openpyxl
import pytest
import xlsxwriter
from files.saved import EIGHT, RIGHT, VERDICT, assert_refused, figures, left_out

import hantei

HEADER = ("label", "pred", "score", "lot")


@pytest.fixture
def workbook(tmp_path):
    def make(fill=lambda book, sheet: None, rows=(HEADER, *EIGHT)):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            sheet = book.add_worksheet("May")
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
            fill(book, sheet)
        return tmp_path / "book.xlsx"

    return make


def test_a_merged_cell_holds_for_all_its_rows(workbook):
    path = workbook(lambda _, sheet: [sheet.merge_range(r, 3, r + 3, 3, f"L{r}") for r in (1, 5)])
    assert {part.value: part.rows for part in hantei.evaluate(data=path, by="lot").slices} == {"L1": 4, "L5": 4}  # fmt: skip


def test_a_header_of_two_rows_with_merged_cells(workbook, report):
    def fill(_, sheet):
        sheet.merge_range("A1:D1", "外観検査の結果")
        sheet.merge_range("A2:A3", "No")
        sheet.merge_range("B2:C2", "判定")
        sheet.merge_range("D2:D3", "異常度")
        sheet.merge_range("A12:C12", "合計")

    body = [(n, VERDICT[t], VERDICT[p], s) for n, (t, p, s) in enumerate(EIGHT)]
    run = report(workbook(fill, [(), (), ("", "目視", "AI"), *body]))
    assert (figures(run), left_out(run)) == (RIGHT, {"title": [1], "total": [12]})


def test_formulas_that_were_never_calculated_are_not_zeros(workbook, report, tmp_path):
    def fill(_, sheet, results=(0,) * 8):
        for row, result in enumerate(results, 1):
            sheet.write_formula(row, 1, f"=IF(C{row + 1}>=0.5,1,0)", None, result)

    assert_refused(report(workbook(fill)), "row 2", "never calculated")
    calculated = workbook(lambda book, sheet: fill(book, sheet, [row[1] for row in EIGHT]))
    assert figures(report(calculated, "--pred", "pred")) == RIGHT
    openpyxl.load_workbook(calculated).save(tmp_path / "saved again.xlsx")
    assert_refused(report(tmp_path / "saved again.xlsx", "--pred", "pred"), "never calculated")


def test_sheets_are_stacked_with_a_column_that_names_them(workbook, report):
    def fill(book, _):
        book.add_worksheet("Cover").write_column("B2", ["Inspection", "2026"])
        june = book.add_worksheet("June")
        for at, row in enumerate([("June",), HEADER, *EIGHT[:4]]):
            june.write_row(at, 0, row)

    path = workbook(fill)
    assert_refused(report(path), '"May", "June"', '--sheet "*"')
    for options in ["--sheet", "*"], ["--sheet", "May", "--sheet", "0000000003"]:
        run = report(path, *options, "--by", "sheet")
        assert {part["value"]: part["rows"] for part in run.data["slices"]} == {"May": 8, "June": 4}
        assert run.data["left_out"] == [{"file": "book.xlsx", "sheet": "June", "reason": "title", "lines": [1]}]  # fmt: skip
    wrong = hantei.evaluate(data=hantei.File(path, sheet=["June"])).mistakes("en", "pyarrow")
    assert wrong.select(["row", "sheet"]).to_pylist() == [{"row": 6, "sheet": "June"}]


def test_a_column_of_dates_and_times_is_cut_into_periods(workbook):
    def fill(book, sheet):
        moments = datetime.date(2026, 5, 1), datetime.datetime(2026, 5, 1, 9, 30)
        for row in range(1, 9):
            sheet.write_datetime(row, 3, moments[row % 2], book.add_format({"num_format": 22}))

    slices = hantei.evaluate(data=workbook(fill), by="lot").slices
    assert {part.value for part in slices} == {"2026-05-01 00:00", "2026-05-01 09:00"}


def test_a_stored_number_is_never_taken_for_thousands(workbook):
    path = workbook(rows=[("label", "score"), (0, 1.234), (1, "2,5"), (1, 850)])
    scores = hantei.evaluate(data=hantei.File(path, decimal="comma")).scores.scores
    assert sorted(scores) == [1.234, 2.5, 850]


def test_a_far_cell_is_refused_but_a_far_format_is_not(workbook, report):
    far = workbook(lambda book, _: [s.write(c, "x") for s in [book.add_worksheet("B")] for c in ("A1", "CV900000")])  # fmt: skip
    assert_refused(report(far), 'sheet "B" reaches to column CV and row 900,000')
    assert figures(report(far, "--sheet", "May")) == RIGHT
    bold = workbook(lambda book, s: s.write_blank("XFD1048576", None, book.add_format({"bold": 1})))
    assert figures(report(bold)) == RIGHT


def test_a_sheet_that_gathers_the_others_is_not_stacked_on_them(workbook, report):
    rows = [(n % 2, 0, n / 100) for n in range(60)]

    def fill(book, _):
        for name, own in ("June", rows[30:]), ("All", rows):
            sheet = book.add_worksheet(name)
            for at, row in enumerate([HEADER, *own]):
                sheet.write_row(at, 0, row)

    path = workbook(fill, [HEADER, *rows[:30]])
    assert_refused(report(path, "--sheet", "*"), 'sheet "All" stand in the other sheets too')
    assert report(path, "--sheet", "May", "--sheet", "June").data["rows"] == 60
