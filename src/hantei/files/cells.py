"""What the text of one cell can be: a label, a missing value, or the caption of a total."""

import re
from typing import Literal, NamedTuple, TypeAlias

from hantei.inputs.labels import Label
from hantei.inputs.vocabulary import casefolded, normalize_text

#: A cell as its file stores it, before it is taken for a label. None where it is empty.
CellValue: TypeAlias = str | int | float | None

#: What the workbook parser puts in a cell whose formula has no saved result.
UNCALCULATED = "#UNCALCULATED!"
#: These are missing values, unless the other labels make classes of them.
DASHES = frozenset({"-", "--", "?", "—", "–", "―", "ー", "."})
NONE_WORDS = frozenset({"none", "不明"})
DITTO_MARKS = frozenset({"〃", "同上", "ditto", "dito", "↑"})

_MISSING = re.compile(
    r"|na|n/a|-?nan|null|<na>|nat|\\n"
    # A spreadsheet's errors, in any language: #DIV/0!, #NAME?, #WERT!, #N/A, and a cell too narrow.
    r"|#[^\s#]{2,20}[!?]|#n/?[abdv]|#getting_data|#{3,}|err:5\d\d"
)
_LOOK_ALIKES = str.maketrans("〇◯✕✖", "○○××", "\ufeff\u200b")
_QUOTED = re.compile(r'=?"(.*)"')
_WHOLE = re.compile(r"[-+]?(0|[1-9]\d{0,17})([.,]0*)?(e\+?0+)?|[1-9]\.\d+e\+0[1-9]")
_FRACTION = re.compile(r"[-+]?(\d*[.,]\d+(e[-+]?\d+)?|\d+e-\d+|[\d.,]+ ?%)|\[ ?-?\d*\.\d.*\]")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)? ?%?")
LONGEST_NUMBER = 400

# The patterns below are searched for by Arrow too, so they keep to what both engines know.
_SPACE = "[\\s\u3000\ufeff]"
BLANK = f"^{_SPACE}*$"
#: A total's caption, perhaps after its group's name and before a figure: "L01 Total", "合計 3件".
CAPTION = (
    f"(?i)^{_SPACE}*(?:"
    f"(?:.{{1,40}}{_SPACE})?(?P<sum>(?:sub-?)?totals?|zwischensumme|ergebnis|(?:合|小|総|集)?{_SPACE}?計)"
    "|(?P<also_sum>sum|summe|gesamt(?:summe|ergebnis)?|all|総合計)"
    "|(?P<max>max(?:imum)?|最大値?)|(?P<min>min(?:imum)?|最小値?)|(?P<median>median|中央値)"
    "|(?P<other>mean|average|avg|std|sd|count|accuracy|precision|recall|auc"
    r"|mittelwert|standardabweichung|anzahl|平均値?|最頻値|標準偏差|\S{1,6}[数率])"
    f")(?:{_SPACE}|[:：])*(?:[(（]?(?:n ?= ?)?[0-9,.]+ ?[件個%]?[)）]?)?{_SPACE}*$"
)
#: One word of ASCII with a digit in it.
ID = r"^\s*[!-~]*[0-9][!-~]*\s*$"
#: What a form calls the row that shows how to fill it in.
EXAMPLE = f"^{_SPACE}*[(（]?(?:記入|入力)?例[)）:：]?{_SPACE}*$"
#: How a remark under or between the rows starts.
NOTE = (
    f"(?i)^{_SPACE}*(?:#(?:{_SPACE}|#|$)|※|\\*|//|```|\\(?[0-9]+ rows?\\b|以上$|end$"
    "|(?:exported|generated|created|printed) (?:by|on|at)\\b"
    "|(?:notes?|source|注|備考|出典|作成者|作成日|出力日時?) ?[:：])"
)


def normalized(cell: str) -> str:
    """The text without extra spaces, full-width letters, or quotes left around it."""
    if cell.isascii():
        text = " ".join(cell.split())
    else:
        text = normalize_text(cell).translate(_LOOK_ALIKES)
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].strip() if quoted else text


def parse_label(cell: object) -> Label:
    """One cell as text, a whole number or a bool. A code such as 007 stays text.

    >>> [parse_label(cell) for cell in (" ＮＧ", "1.0", "TRUE", "007")]
    ['NG', 1, True, '007']
    """
    if isinstance(cell, float):
        return int(cell) if cell.is_integer() else str(cell)
    if cell is None or isinstance(cell, int):
        return cell
    text = normalized(str(cell))
    lower = text.lower()
    if lower in ("true", "false", "wahr", "falsch"):
        return lower in ("true", "wahr")
    if not _WHOLE.fullmatch(lower):
        return text
    if "e" not in lower:
        return int(re.split("[.,]", lower)[0])
    number = float(lower.replace(",", "."))
    return int(number) if number.is_integer() else text


def class_key(cell: object) -> Label:
    """What all the spellings of one label share. None for a missing value."""
    return None if is_missing_text(cell) else casefolded(parse_label(cell))


def is_missing_text(cell: object) -> bool:
    """Whether the cell is blank, or holds what a program writes for a missing value."""
    if not isinstance(cell, str):
        return cell is None
    return bool(_MISSING.fullmatch(normalized(cell).casefold()))


def is_fraction(label: Label) -> bool:
    """Whether a parsed label is 0.3, 30% or [0.3, 0.7], and so more likely a score."""
    return isinstance(label, str) and bool(_FRACTION.fullmatch(label[:LONGEST_NUMBER].lower()))


def is_numeral(cell: str) -> bool:
    return len(cell) <= LONGEST_NUMBER and bool(_NUMBER.fullmatch(normalize_text(cell).lower()))


def is_blank(cell: str) -> bool:
    return not cell.strip().strip("\ufeff")


class Caption(NamedTuple):
    word: str
    statistic: Literal["sum", "max", "min", "median", "other"]

    @property
    def is_order_statistic(self) -> bool:
        """Whether its statistic is one of the column's own values, and so looks like data."""
        return self.statistic in ("max", "min", "median")


def parse_caption(cell: str) -> Caption | None:
    """The statistic that a cell names, or None if it is no caption.

    >>> parse_caption("L01 Total:"), parse_caption("Maxine")
    (Caption(word='total', statistic='sum'), None)
    """
    match = re.search(CAPTION, cell) if len(cell) < 100 else None
    if match is None:
        return None
    if word := match["sum"] or match["also_sum"]:
        return Caption(word.strip().casefold(), "sum")
    if word := match["other"]:
        return Caption(word.casefold(), "other")
    if match["median"]:
        return Caption("median", "median")
    return Caption("max", "max") if match["max"] else Caption("min", "min")
