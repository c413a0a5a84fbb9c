"""Which of the rows with a caption such as "Total" or "Max" are totals, and which are data."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hantei.files.cells import Caption, class_key, is_numeral
from hantei.files.names import name_key
from hantei.files.parse.table import FileTable
from hantei.files.profile.irregular import IrregularRow, rows_with
from hantei.files.profile.profile import Profile
from hantei.inputs.arrays import Array
from hantei.inputs.labels import Label
from hantei.inputs.model_task import FEWEST_ROWS_TO_INFER
from hantei.inputs.vocabulary import known_pair


class RowEvidence(Enum):
    #: The row holds something that no total would.
    DATA = auto()
    #: It could not be evaluated as data, or sums up the whole table.
    TOTAL = auto()
    #: It is valid as data, and its numbers also fit its caption, which may be chance.
    FITS = auto()


class ExpectedValues(NamedTuple):
    """A caption's statistic of one column, over the whole table and over the rows just above."""

    whole: float
    above: float


class Totals:
    """Tells the totals from the data among one table's captioned rows."""

    def __init__(
        self, profile: Profile, table: FileTable, rows: Sequence[IrregularRow], classes: set[Label]
    ) -> None:
        self._profile = profile
        self._table = table
        self._classes = classes
        self._by_caption: defaultdict[Caption, list[IrregularRow]] = defaultdict(list)
        for row in rows:
            if row.caption is not None:
                self._by_caption[row.caption].append(row)
        self._captioned = [row for row in rows if row.caption is not None]

    @cached_property
    def _evidence_by_caption(self) -> dict[Caption, set[RowEvidence]]:
        found = {}
        for caption, rows in self._by_caption.items():
            evidence = found[caption] = {self._evidence(row, caption) for row in rows}
            if RowEvidence.DATA not in evidence and self._stands_in_other_rows(rows):
                evidence.add(RowEvidence.DATA)
        return found

    def data_captions(self) -> set[Caption]:
        """The captions that prove to be values like any other: "subtotal" may name a field."""
        return {c for c, found in self._evidence_by_caption.items() if RowEvidence.DATA in found}

    def records(self, data_captions: Collection[Caption]) -> list[int]:
        """The totals, given the captions that are data in any of the tables."""
        proven: list[int] = []
        fitting: dict[Caption, list[int]] = {}
        for caption, evidence in self._evidence_by_caption.items():
            records = [row.record for row in self._by_caption[caption]]
            if caption in data_captions:
                continue
            if RowEvidence.TOTAL in evidence or (caption.statistic == "sum" and len(records) > 1):
                proven += records
            else:
                fitting[caption] = records
        # A row that merely fits its caption needs the company of another kind of total.
        likely = set(proven).union(*fitting.values())
        for caption, records in fitting.items():
            neighbours = {record + step for record in records for step in (-1, 1)} - set(records)
            if neighbours & likely or (caption.statistic == "sum" and proven):
                proven += records
        return proven

    def _stands_in_other_rows(self, rows: list[IrregularRow]) -> bool:
        """Only in the first column are all the captions found. Elsewhere, those of odd rows are."""
        column = rows[0].caption_column
        if column is None or column == self._table.first_column:
            return False
        texts = [row.cells[column] for row in rows if column in row.cells]
        return rows_with(self._table, column, set(texts)) > len(texts)

    def _evidence(self, row: IrregularRow, caption: Caption) -> RowEvidence:
        found = {self._evidence_of_label(row, name, caption) for name in row.labels}
        # Unlike Max, 中央値 is nobody's name, so at the end of a table it needs no proof.
        is_last = row.record == self._records[-1]
        is_statistic = row.cells[str(row.caption_column)].endswith("値")
        if is_last and is_statistic and all(map(is_numeral, row.labels.values())):
            return RowEvidence.TOTAL
        # A caption in a column of labels, with nothing else odd about its row, is a label.
        if RowEvidence.DATA in found or (None in found and RowEvidence.TOTAL not in found):
            return RowEvidence.DATA
        if caption.is_order_statistic:
            return self._evidence_of_scores(row, caption)
        if RowEvidence.TOTAL in found:
            return RowEvidence.TOTAL
        is_grand_total = len(self._records) > FEWEST_ROWS_TO_INFER and all(
            class_key(text) == self._expected(name, caption, row.record).whole
            for name, text in row.labels.items()
        )
        return RowEvidence.TOTAL if is_grand_total else RowEvidence.FITS

    def _evidence_of_label(
        self, row: IrregularRow, name: str, caption: Caption
    ) -> RowEvidence | None:
        """None for the caption itself, where it could be the name of a class."""
        text = row.labels[name]
        label = class_key(text)
        if label is None:
            return RowEvidence.TOTAL
        if name_key(name) == name_key(str(row.caption_column)) and label not in self._classes:
            return RowEvidence.TOTAL if self._cannot_be_class(caption) else None
        if not is_numeral(text):
            return RowEvidence.DATA
        fits = label in self._expected(name, caption, row.record)
        if label in self._classes or caption.statistic in ("max", "min"):
            return RowEvidence.FITS if fits else RowEvidence.DATA
        # Beside the grades 0 to 3, a 4 may be one more.
        grades = [grade for grade in self._classes if isinstance(grade, int)]
        is_grade = isinstance(label, int) and len(grades) > 2 and label <= 2 * max(grades)
        return RowEvidence.DATA if is_grade and not fits else RowEvidence.TOTAL

    def _cannot_be_class(self, caption: Caption) -> bool:
        """Among numbers no word is a class. Beside good and bad "average" may be, not "total"."""
        if self._classes and not any(isinstance(label, str) for label in self._classes):
            return True
        return (
            caption.statistic == "sum"
            and len(self._classes) == 2
            and bool(known_pair(self._classes))
        )

    def _evidence_of_scores(self, row: IrregularRow, caption: Caption) -> RowEvidence:
        """Max is also a name, so each of its scores must be the greatest of its column."""
        at = self._records.searchsorted(row.record)
        scores = {name: self._numbers[name][at] for name in row.scores}
        scores = {name: score for name, score in scores.items() if not np.isnan(score)}
        for name, score in scores.items():
            # A median may lie between two scores, and be rounded.
            tolerance = 0.01 if caption.statistic == "median" else 0
            expected = self._expected(name, caption, row.record).whole
            if not np.isclose(score, expected, rtol=tolerance, atol=0):
                return RowEvidence.DATA
        return RowEvidence.TOTAL if scores and row.record == self._records[-1] else RowEvidence.FITS

    def _expected(self, name: str, caption: Caption, record: int) -> ExpectedValues:
        if caption.is_order_statistic:
            return ExpectedValues(self._order_statistics[name, caption.statistic], np.nan)
        running_sums = self._running_sums[name]
        # The rows just above are those since the captioned row before this one.
        at = self._captioned_records.searchsorted(record)
        since = self._captioned_records[at - 1] + 1 if at else 0
        start, end = self._records.searchsorted([since, record])
        above = running_sums[end] - running_sums[start] if start < end else np.nan
        return ExpectedValues(running_sums[-1], above)

    @cached_property
    def _captioned_records(self) -> Array:
        return np.array([row.record for row in self._captioned])

    def _without_captioned(self, name: str) -> Array:
        is_captioned = np.isin(self._records, self._captioned_records)
        return np.where(is_captioned, np.nan, self._numbers[name])

    @cached_property
    def _order_statistics(self) -> dict[tuple[str, str], float]:
        """Each column's "max", "min" and "median"."""
        statistics = {}
        for name in self._numbers:
            plain = self._without_captioned(name)
            known = plain[~np.isnan(plain)]
            for statistic in (np.max, np.min, np.median):
                statistics[name, statistic.__name__] = (
                    float(statistic(known)) if len(known) else np.nan
                )
        return statistics

    @cached_property
    def _running_sums(self) -> dict[str, Array]:
        return {n: np.append(0, np.nancumsum(self._without_captioned(n))) for n in self._numbers}

    @cached_property
    def _records(self) -> Array:
        chunks = self._profile.chunks(of=self._table)
        return np.concatenate([chunk.records_of(np.arange(len(chunk.records))) for chunk in chunks])

    @cached_property
    def _numbers(self) -> dict[str, Array]:
        """The labels and the scores of every record, as numbers or NaN."""
        columns = defaultdict(list)
        example = self._captioned[0]
        for chunk in self._profile.chunks(of=self._table):
            for name in example.labels:
                keys = map(class_key, chunk.labels[name].values)
                numbers = [key if isinstance(key, int) else np.nan for key in keys]
                columns[name].append(np.array(numbers, float)[chunk.labels[name].codes])
            for name in example.scores:
                values = chunk.numbers[name].values
                columns[name].append(values if values.ndim == 1 else np.full(len(values), np.nan))
        return {name: np.concatenate(parts) for name, parts in columns.items()}
