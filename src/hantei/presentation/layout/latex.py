"""A document as LaTeX, with each figure in a PDF file of its own."""

import re
import zlib
from typing import NamedTuple

from hantei.presentation.document import Bullets, DisplayTable, Document, Figure, Paragraph, visible
from hantei.presentation.layout.images import as_image
from hantei.presentation.layout.paper import Exhibit, blocks_of, table_fit

_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "{}$&#_%"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    # At the start of a row or of an item, these would be taken for an option.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "≥": r"\ensuremath{\geq}",
    "≤": r"\ensuremath{\leq}",
    "−": r"\ensuremath{-}",
    "∞": r"\ensuremath{\infty}",
    "χ": r"\ensuremath{\chi}",
    "β": r"\ensuremath{\beta}",
    "√": r"\ensuremath{\surd}",
    "–": r"\textendash{}",
    "…": r"\dots{}",
}
# Characters that would join into a ligature, and places where a long name may break.
_DOUBLED = re.compile(r"([-,'])(?=\1)")
_LONG_WORD = re.compile(r"[^\s\u2e80-\uffff]{15,}")
_BREAK = re.compile(r"(?<=[_./:-])(?=[^\W\d])|(?<=\w)(?=\d{9})")
_LONGEST_PIECE = 12
_TONES = {"plain": "{}", "verdict": r"\textbf{{{}}}", "aside": r"{{\small {}\par}}"}
_TABLE_POINTS = 9

_PREAMBLE = r"""%% !TEX program = %(engine)s
\documentclass[a4paper,10pt]{article}
\usepackage[margin=22mm]{geometry}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
%(japanese)s\usepackage{array,booktabs,graphicx,longtable}
\renewcommand{\tablename}{%(table)s}
\renewcommand{\figurename}{%(figure)s}
\setlength{\LTcapwidth}{\linewidth}
\setlength{\LTpost}{0pt}
\setlength{\tabcolsep}{3pt}
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\setlength{\emergencystretch}{4em}
\begin{document}"""


class Manuscript(NamedTuple):
    source: str
    #: Each figure's content by the name of its file.
    figures: dict[str, bytes]


def escaped(text: str) -> str:
    def spelled(piece: str) -> str:
        return _DOUBLED.sub(r"\1\\kern0pt ", "".join(_SPELLINGS.get(char, char) for char in piece))

    def breakable(word: str) -> str:
        pieces = [
            piece[at : at + _LONGEST_PIECE] if len(piece) > 2 * _LONGEST_PIECE else piece
            for piece in _BREAK.split(word)
            for at in (
                range(0, len(piece), _LONGEST_PIECE) if len(piece) > 2 * _LONGEST_PIECE else [0]
            )
        ]
        return r"\allowbreak{}".join(map(spelled, pieces))

    words = re.split(f"({_LONG_WORD.pattern})", visible(text))
    return "".join(breakable(word) if at % 2 else spelled(word) for at, word in enumerate(words))


def lay_out(document: Document, stem: str) -> Manuscript:
    """The files of the figures are named after `stem`."""
    prefix = re.sub(r"[^A-Za-z0-9_-]+", "-", stem).strip("-")
    if prefix != stem:
        prefix = f"{prefix or 'report'}-{zlib.crc32(stem.encode(errors='replace')):08x}"
    figures: dict[str, bytes] = {}
    texts = [rf"\section*{{{escaped(document.title)}}}"]
    for block in blocks_of(document):
        if not isinstance(block, Exhibit):
            texts.append(_text(block))
        elif isinstance(block.body, Figure):
            name = f"{prefix}-figure-{len(figures) + 1}.pdf"
            figures[name] = as_image(block.body.chart, "pdf")
            texts.append(_figure(block, name))
        else:
            texts.append(_table(block, block.body))
    body = "\n\n".join(filter(None, texts))
    # Beyond Western European letters, pdfLaTeX has no fonts.
    is_western = all(char <= "\xff" for char in body)
    preamble = _PREAMBLE % {
        "engine": "pdflatex" if is_western else "lualatex",
        "japanese": "" if is_western else "\\RequireLuaTeX\n\\usepackage{luatexja}\n",
        "table": document.translate("paper.table-name"),
        "figure": document.translate("paper.figure-name"),
    }
    return Manuscript(f"{preamble}\n\n{body}\n\n\\end{{document}}\n", figures)


def _text(block: Paragraph | Bullets) -> str:
    if isinstance(block, Paragraph):
        return _TONES.get(block.tone, r"\subsection*{{{}}}").format(escaped(block.text))
    items = [rf"\item {escaped(item)}" for item in block.items]
    return "\n".join([r"\begin{itemize}", *items, r"\end{itemize}"]) if items else ""


def _notes(exhibit: Exhibit) -> list[str]:
    return [rf"{{\small {escaped(note)}\par}}" for note in exhibit.notes]


def _figure(exhibit: Exhibit, file: str) -> str:
    return "\n".join(
        [
            r"\begin{figure}[!htbp]",
            rf"{{\centering\includegraphics[width=0.62\linewidth]{{{file}}}\par}}",
            rf"\caption{{{escaped(exhibit.title)}}}",
            *_notes(exhibit),
            r"\end{figure}",
        ]
    )


def _table(exhibit: Exhibit, table: DisplayTable) -> str:
    shares, scale = table_fit(table)
    columns = "".join(
        rf">{{\ragged{'left' if side == '>' else 'right'}\arraybackslash}}"
        rf"p{{\dimexpr{share - 0.0005:.3f}\linewidth-2\tabcolsep}}"
        for share, side in zip(shares, table.align, strict=True)
    )

    def row(cells: list[str]) -> str:
        # A short table stays on one page.
        return " & ".join(map(escaped, cells)) + (r" \\*" if len(table.rows) < 30 else r" \\")

    over = [rf" & \multicolumn{{{len(shares) - 1}}}{{c}}{{{escaped(table.over)}}} \\"]
    head = [r"\toprule", *(over if table.over else []), row(table.header), r"\midrule"]
    points = _TABLE_POINTS * scale
    return "\n".join(
        [
            rf"{{\fontsize{{{points:.1f}}}{{{1.35 * points:.1f}}}\selectfont",
            rf"\begin{{longtable}}{{{columns}}}",
            rf"\caption{{{escaped(exhibit.title)}}}\\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *map(row, table.rows),
            r"\bottomrule",
            r"\end{longtable}}",
            *_notes(exhibit),
        ]
    )
