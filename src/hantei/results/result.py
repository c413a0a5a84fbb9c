"""What every result can do."""

import os
import warnings
from collections.abc import Iterable
from typing import Any, Generic, Literal, TypeVar

from hantei.analyses.comparison import ComparisonAnalysis
from hantei.analyses.evaluation import ModelAnalysis
from hantei.analyses.gate import Check, check_all
from hantei.arguments import VIEW
from hantei.docstrings import describe_arguments
from hantei.errors import RequirementNotMet
from hantei.inputs.arrays import ArrayLike
from hantei.language import Translator
from hantei.presentation import output
from hantei.presentation.export.backends import Backend, as_frame
from hantei.presentation.requirements import check_sentence
from hantei.presentation.view import Analysis, Language, MatrixRows, View

A = TypeVar("A", bound=Analysis)
G = TypeVar("G", bound=ModelAnalysis | ComparisonAnalysis)


class Result(Generic[A]):
    def __init__(self, analysis: A) -> None:
        self._analysis = analysis

    @describe_arguments(VIEW)
    def to_text(
        self,
        *,
        lang: Language | None = None,
        rows: MatrixRows = "truth",
        explain: bool = False,
        full: bool = False,
    ) -> str:
        """The report, for a terminal of 80 columns. `print(result)` shows the same.

        Args:
            {arguments}

        Returns:
            The text.

        Example:
            >>> import hantei
            >>> "再現率" in hantei.evaluate([0, 1, 1], [0, 1, 0]).to_text(lang="ja")
            True
        """
        return output.as_text(self._analysis, View(lang, rows, explain, full))

    @describe_arguments(VIEW)
    def to_markdown(
        self,
        *,
        lang: Language | None = None,
        rows: MatrixRows = "truth",
        explain: bool = False,
        full: bool = False,
    ) -> str:
        """The report, compact enough for a comment on a pull request.

        Args:
            {arguments}

        Returns:
            The Markdown.

        Example:
            >>> import hantei
            >>> "| recall | 50.0% |" in hantei.evaluate([0, 1, 1], [0, 1, 0]).to_markdown(lang="en")
            True
        """
        return output.as_markdown(self._analysis, View(lang, rows, explain, full))

    @describe_arguments(VIEW)
    def to_html(
        self,
        *,
        lang: Language | None = None,
        rows: MatrixRows = "truth",
        explain: bool = False,
        full: bool = False,
    ) -> str:
        """The report with its figures, as one page that needs no network.

        Args:
            {arguments}

        Returns:
            The HTML.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).to_html().strip()[:15]
            '<!doctype html>'
        """
        return output.as_page(self._analysis, View(lang, rows, explain, full))

    @describe_arguments(
        VIEW,
        lang="The language of messages and reasons. Keys are the same in each.",
        rows="Accepted as by the other forms. The truth is always in rows here.",
        explain="Accepted as by the other forms, and changes nothing.",
        full="Accepted as by the other forms. Every figure is always here.",
    )
    def to_dict(
        self,
        *,
        lang: Language | None = None,
        rows: MatrixRows = "truth",
        explain: bool = False,
        full: bool = False,
    ) -> dict[str, Any]:
        """The result as its JSON form holds it.

        Args:
            {arguments}

        Returns:
            Plain dicts, lists, numbers and text. What is undefined or infinite is None.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).to_dict()["confusion"]
            [[1, 0], [1, 1]]
        """
        return output.as_data(self._analysis, View(lang, rows, explain, full))

    @describe_arguments(
        VIEW,
        path=(
            "Its ending sets the format: .html, .xlsx, .docx, .tex, .md, .json or .txt, or for\n"
            "one figure .png, .svg or .pdf. The figures of a .tex file are written beside it."
        ),
        plot="Which figure of `hantei.plot` an image gets. By default, the one that says most.",
    )
    def save(
        self,
        path: str | os.PathLike[str],
        *,
        lang: Language | None = None,
        rows: MatrixRows = "truth",
        explain: bool = False,
        full: bool = False,
        plot: str | None = None,
    ) -> None:
        """Write the result to a file, whole or not at all.

        Args:
            {arguments}

        Raises:
            InputError: The file cannot be written, or is one of the inputs.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], y_score=[0.2, 0.9, 0.4]).save("roc.png", plot="roc")
        """
        output.save(self._analysis, path, View(lang, rows, explain, full, plot))

    def to_flat(
        self, prefix: str = "", *, classes: bool = False, slices: bool = False
    ) -> dict[str, float]:
        """Every figure under one name, for experiment trackers.

        Args:
            prefix: What every name starts with, such as "val/".
            classes: Add each class's figures, as "class.cat.recall".
            slices: Add each slice's, as "slice.line.C.recall".

        Returns:
            Numbers by names such as "recall" and "recall.low". What is undefined is NaN, so the
            names do not come and go with the data.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).to_flat()["recall"]
            0.5
        """
        from hantei.presentation.export.frames import as_flat

        return as_flat(self._analysis, prefix, classes=classes, slices=slices)

    @describe_arguments(VIEW, table='"metrics", "classes", "slices", "curves" or "differences".')
    def to_frame(
        self,
        table: Literal["metrics", "classes", "slices", "curves", "differences"] = "metrics",
        backend: Backend | None = None,
    ) -> ArrayLike:
        """One of the result's tables, in long form.

        Args:
            {arguments}

        Returns:
            A frame with a row for each figure or, of "curves", for each distinct score.

        Raises:
            InputError: The result has no such table.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).to_frame(backend="pyarrow").column_names
            ['metric', 'value', 'low', 'high', 'method', 'reason']
        """
        from hantei.presentation.export.frames import long_table

        return as_frame(long_table(self._analysis, table), backend)

    @describe_arguments(VIEW)
    def mistakes(self, lang: Language | None = None, backend: Backend | None = None) -> ArrayLike:
        """The wrong rows with all their columns. It reads your arrays or files again.

        Args:
            {arguments}

        Returns:
            A frame, the most confident mistake first. A comparison lists the rows that a candidate
            newly breaks, and then those that it fixes.

        Raises:
            InputError: The rows have changed or are not kept, or there are no predictions.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).mistakes("en", "pyarrow")["row"].to_pylist()
            [2]
        """
        from hantei.presentation.mistakes import mistakes_table

        return as_frame(mistakes_table(self._analysis, View(lang).translator), backend)

    @describe_arguments(
        VIEW, path="It ends in .xlsx, or in .csv for a file that Excel opens rightly."
    )
    def save_mistakes(self, path: str | os.PathLike[str], lang: Language | None = None) -> None:
        """Write what `mistakes` lists. It warns if a cell is too long for Excel, and was cut.

        Args:
            {arguments}

        Raises:
            InputError: As `mistakes` does, or the file cannot be written.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).save_mistakes("wrong.xlsx")
        """
        translate = View(lang).translator
        for notice in output.save_mistakes(self._analysis, path, translate):
            warnings.warn(translate(notice), stacklevel=2)

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        return output.as_notebook(self._analysis, View())


class GatedResult(Result[G]):
    """A result that can be held to requirements."""

    def check(self, *requirements: str | Iterable[str], prove: bool = False) -> list[Check]:
        """Judge conditions on the figures.

        Args:
            *requirements: Conditions such as "recall>=0.9", "recall.low>=0.9", "recall[cat]>=0.9"
                or, in a comparison, "diff.roc_auc.low>=-0.01". Lists of them work too.
            prove: Judge them as `prove` does.

        Returns:
            A `Check` for each and, in a comparison, for each candidate.

        Raises:
            InputError: A condition cannot be read, or the result lacks its metric.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).check("recall>=0.9")
            [Check(condition='recall>=0.9', passed=False, value=0.5, model=None)]
        """
        return check_all(requirements, self._analysis, prove=prove)

    def require(self, *requirements: str | Iterable[str]) -> None:
        """Insist on conditions, as `assert` does in a test.

        Args:
            *requirements: The conditions, as for `check`.

        Raises:
            RequirementNotMet: One of them does not hold. It is an `AssertionError`.

        Example:
            >>> import hantei
            >>> hantei.evaluate([0, 1, 1], [0, 1, 0]).require("precision>=0.9", "fpr<=0.1")
        """
        __tracebackhide__ = True
        _insist(self.check(*requirements))

    def prove(self, *conditions: str | Iterable[str]) -> None:
        """Insist that conditions hold beyond chance, by a one-sided test at the confidence.

        In a comparison, "diff.recall>=-0.02" is a test of non-inferiority with that margin.

        Args:
            *conditions: As for `check`, but about a figure itself and not an end of its interval.

        Raises:
            RequirementNotMet: One of them is not proven. It is an `AssertionError`.

        Example:
            >>> import hantei
            >>> counts = hantei.Confusion.from_counts(tp=299, fn=0, fp=40, tn=9000)
            >>> hantei.evaluate(counts).prove("fnr<=0.01")
        """
        __tracebackhide__ = True
        _insist(self.check(*conditions, prove=True))


def _insist(checks: list[Check]) -> None:
    __tracebackhide__ = True
    if failed := [check_sentence(check, Translator("en")) for check in checks if not check]:
        raise RequirementNotMet("requirements", failed=" ".join(failed))
