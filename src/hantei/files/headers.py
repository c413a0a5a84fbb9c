"""The usual names of columns, and where in a sheet the table stands."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeAlias

from hantei.inputs.vocabulary import tidy

Cells: TypeAlias = Sequence[str]

#: How many rows at the top of a file are searched for the header.
HEAD_ROWS = 200

# For each role, the names that mean it, and then those that do where no such name is there.
USUAL_NAMES = {
    "truth": (
        "label labels truth groundtruth gt actual actuals obs observed ytrue ytest true target"
        " targets truelabel trueclass actuallabel actualclass truthlabel gtlabel groundtruthlabel"
        " 正解 正解ラベル 正解値 正解クラス 正解データ 真値 真のラベル 実際 ラベル 教師ラベル"
        " 目視判定 目視 目視結果 目視検査 確定診断",
        "y class outcome gold reference expected disease diagnosis 実績 実測 クラス",
    ),
    "pred": (
        "pred preds predicted prediction predictions ypred yhat predlabel predictedlabel predclass"
        " predictedclass predictionlabel 予測 予測値 予測ラベル 予測クラス 予測結果 推論 推論結果"
        " ai判定 ai判定結果 モデル判定 自動判定 機械判定",
        "estimate predict 判定 判定結果",
    ),
    "score": (
        "score scores yscore prob probs proba probability probabilities yprob yproba predproba"
        " predprob ypredproba predictproba predictedprobability predscore predictionscore"
        " anomalyscore スコア 確率 予測確率 予測スコア 異常度 異常スコア aiスコア",
        "logit logits risk riskscore decisionfunction",
    ),
}
_ROLE_OF = {
    name: (role, tier)
    for role, tiers in USUAL_NAMES.items()
    for tier, names in enumerate(tiers)
    for name in names.split()
}
_SUBTOTAL = re.compile(r"sub ?total|zwischensumme|小 ?計|合 ?計|総計")
_TOTAL = re.compile(
    r"(?:(grand ?)?totals?|summe|gesamt|(?P<plain>sum|mean|average|avg|count|min|max))"
    r"|(合 ?計|総計|小計|計|平均|最大|最小|集計|\w{1,6}[数率])値?( ?:? ?[\d,.]+ ?[件個%]?)?"
)
_REMARKS = (
    "",
    "note",
    "notes",
    "comment",
    "comments",
    "memo",
    "remark",
    "remarks",
    "備考",
    "メモ",
    "コメント",
)
_NOTE = re.compile(r"[#※*]|(notes?|source|注|備考|出典)\s*:|以上$|end$")
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?%?")


def header_key(header: str) -> str:
    """A header without its case, width, spacing and punctuation."""
    return re.sub(r"[\s_.\-\"'#]+", "", tidy(header).casefold())


def usual_role(header: str) -> tuple[str, int] | None:
    """The role that a header usually means, and 0 if surely or 1 if only as a last resort."""
    return _ROLE_OF.get(re.sub(r"[(\[].*[)\]]$", "", header_key(header)))


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def header_strength(cells: Cells, asked: Collection[str]) -> int:
    """How many of the columns that an evaluation needs this row names."""
    keys = {header_key(cell) for cell in cells} & {header_key(name) for name in asked}
    roles = {role[0] for cell in cells if (role := usual_role(cell))}
    # One such word alone may be a value, as "TRUE" and "y" often are.
    return 2 * len(keys) + len(roles) * (len(roles) > 1 or bool(keys))


def find_header(rows: Sequence[Cells], asked: Collection[str] = ()) -> tuple[int, int] | None:
    """The header's position among the first rows, and its strength. None if all are empty."""
    widths = [filled(row) for row in rows]
    if not any(widths):
        return None
    usual = Counter(width for width in widths[len(widths) // 2 :] + widths if width).most_common(1)[
        0
    ][0]
    strengths = [
        header_strength(row, asked) if width > 1 else 0
        for row, width in zip(rows, widths, strict=True)
    ]
    # A title or a note may hold such a word too, but it is narrower than the table.
    best = max(range(len(rows)), key=lambda i: (strengths[i], widths[i] >= usual, -i))
    return best, strengths[best]


def is_data(cells: Cells) -> bool:
    """Whether a row that was taken for the header holds only numbers."""
    return all(_NUMBER.fullmatch(tidy(cell).lower()) for cell in cells if cell.strip())


def unique_names(cells: Cells) -> list[str]:
    """Names for a frame's columns. An empty one is `(3)`, and a repeated one `score (3)`."""
    names = [cell.strip() for cell in cells]
    while (times := Counter(names))[""] or len(times) < len(names):
        names = [
            name if name and times[name] == 1 else f"{name} ({n})".strip()
            for n, name in enumerate(names, 1)
        ]
    return names


def may_be_left_off(header: str) -> bool:
    return header_key(header) in _REMARKS


def _word(cell: str) -> str:
    return tidy(cell).casefold().rstrip(": ")


def is_subtotal(cells: Cells) -> bool:
    return (
        not (cells[0].isascii() and len(cells[0]) < 8)
        and bool(_SUBTOTAL.fullmatch(_word(cells[0])))
        and is_data(cells[1:])
    )


def _is_total(row: Cells, above: Sequence[Cells]) -> bool:
    """A word such as "total" beside sums. In a column of words, it may be one more of them."""
    words = [
        (at, _word(cell)) for at, cell in enumerate(row) if cell.strip() and not is_data([cell])
    ]
    if len(words) != 1 or not (match := _TOTAL.fullmatch(words[0][1])):
        return False
    ((at, word),) = words
    column = {_word(other[at]) for other in above if at < len(other)}
    if word in column:
        return False
    if filled(row) < min(filter(None, map(filled, above)), default=0):
        return True
    among_ids = all(not cell or re.search(r"\d", cell) or _TOTAL.fullmatch(cell) for cell in column)
    return not filled(row[:at]) and (
        among_ids or (not match["plain"] and (len(column) <= 4 or not word.isascii()))
    )


def _is_note(row: Cells, above: Sequence[Cells]) -> bool:
    if filled(row) != 1 or is_data(row):
        return False
    text = _word("".join(row))
    set_apart = (
        bool(above)
        and not filled(above[-1])
        and not any(text in map(_word, other) for other in above)
    )
    return set_apart or bool(_NOTE.match(text))


def trailer_start(rows: Sequence[Cells]) -> int:
    """Where the totals and notes under a table begin, among its last rows."""
    start = len(rows)
    while start:
        row, above = rows[start - 1], rows[max(start - 30, 0) : start - 1]
        if filled(row) and not _is_note(row, above) and not _is_total(row, above):
            break
        start -= 1
    return start
