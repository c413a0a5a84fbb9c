"""Account for every line that is not evaluated, and judge the missing values as a whole."""

from collections import defaultdict

import numpy as np

from hantei.errors import InputError
from hantei.files.cells import UNCALCULATED, is_blank
from hantei.files.decide.decision import Decision
from hantei.files.profile.chunks import Chunk
from hantei.files.profile.profile import Profile, Row
from hantei.inputs.columns import Columns
from hantei.inputs.concatenation import concatenate_columns
from hantei.inputs.missing import Incomplete, MissingSummary, are_few, assess_missing
from hantei.inputs.source import LeftOut
from hantei.language import Message


class Ledger:
    """The records of each table that are left out, with the reason for each."""

    def __init__(self, profile: Profile, decision: Decision, *, is_compared: bool = False) -> None:
        """`is_compared` where the file holds one of several models."""
        self._profile = profile
        self._decision = decision
        self._is_compared = is_compared
        self._incomplete: list[Incomplete] = []
        self._first_incomplete: Row | None = None
        #: For each table, the records that are left out for each reason.
        self._records = {table: defaultdict[str, list[int]](list) for table in profile.tables}
        for table, reasons in self._records.items():
            for reason, records in table.above.items():
                reasons[reason] += records
            for record, reason in decision.rows.left_out.get(table, {}).items():
                reasons[reason].append(record)

    def add(self, chunk: Chunk, columns: Columns, incomplete: Incomplete | None) -> None:
        """`columns` are the rows of the chunk that are evaluated."""
        if columns.origin is None:
            return
        is_weightless = np.ones(len(chunk.records), bool)
        is_weightless[columns.origin] = False
        if incomplete is not None:
            is_weightless[incomplete.rows] = False
            records = chunk.records_of(incomplete.rows).tolist()
            self._records[chunk.table]["missing"] += records
            self._incomplete.append(incomplete)
            self._first_incomplete = self._first_incomplete or Row(chunk.table, records[0])
        if is_weightless.any():
            records = chunk.records_of(np.flatnonzero(is_weightless)).tolist()
            self._records[chunk.table]["zero-weight"] += records

    def left_out(self) -> tuple[LeftOut, ...]:
        return tuple(
            table.left_out(reason, np.array(records))
            for table, reasons in self._records.items()
            for reason, records in sorted(reasons.items(), key=lambda item: min(item[1]))
        )

    def judge_missing(self, columns: Columns) -> MissingSummary | None:
        """Refuse the incomplete rows, or tell how many are dropped and how they differ."""
        if self._first_incomplete is None:
            return None
        decision = self._decision
        short = {
            Row(table, record): fields
            for table, records in decision.rows.short.items()
            for record, fields in records.items()
        }
        is_misshapen = not are_few(len(short), self._profile.rows)
        if is_misshapen:  # So many short rows are no missing values, but another layout.
            row = next(iter(short))
            mend = Message("mend.layout", rows=len(short))
        else:
            incomplete = concatenate_columns([part.columns for part in self._incomplete])
            summary = assess_missing(columns, incomplete, is_compared=self._is_compared)
            if decision.settings.drops_missing:
                return summary
            row = self._first_incomplete
            mend = summary.mend
        if row in short:
            names = row.table.own_names
            fields = short[row]
            error = InputError(
                "short-row", fields=fields, expected=len(names), columns=names[fields:], mend=mend
            )
            raise error.at(row.place)

        name = self._incomplete[0].first_missing_column
        column = name.fields["names"][0] if isinstance(name, Message) else name
        cell = row.cell(column)
        is_of_numbers = column in decision.numbers.formats
        if is_blank(cell):
            code = "missing-value"
        elif cell == UNCALCULATED:
            code = "uncalculated"
        elif is_of_numbers and cell.lstrip().startswith(tuple("<>≤≥＜＞")):
            code = "not-a-limit"
        else:
            code = "not-a-number-cell" if is_of_numbers else "missing-mark"
        if is_of_numbers and column not in decision.given.names() and decision.request.preds:
            mend = Message("mend.without-score", mend=mend)
        raise InputError(code, name=name, value=cell, mend=mend).at(row.place)
