"""Files of SPSS, Stata and SAS, with their value labels and their declared missing codes."""

import io
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hantei.arrow import Column, as_text, is_numeric, is_text
from hantei.errors import InputError
from hantei.files.locate.content import Content
from hantei.files.parse.table import TableInMemory
from hantei.language import Message


class StatisticalTable(TableInMemory):
    """ReadStat gives each declared missing code as a missing value."""

    def __init__(self, content: Content, reader: str, program: str) -> None:
        try:
            import pyreadstat
        except ImportError:
            raise InputError("needs-stat", file=content.name, kind=program) from None
        errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError)
        read = getattr(pyreadstat, reader)
        with content.naming_errors(*errors):
            values, metadata = read(
                io.BytesIO(content.read()), output_format="dict", encoding=content.file.encoding
            )
        super().__init__(content, {name: _as_column(cells) for name, cells in values.items()})
        self.first_column = None
        self.value_labels = metadata.variable_value_labels
        self._program = program

    def notes(self) -> list[Message]:
        key = "reading.with-value-labels" if self.value_labels else "reading.statistical"
        return [Message(key, program=self._program)]

    def labelled(self, name: str, column: Column, like: str | None = None) -> Column:
        """A column with no labels of its own takes those of `like`, if they cover its codes."""
        codes = pc.unique(column).drop_null()
        labels: Mapping[Any, str] = self.value_labels.get(name, {})
        lent = self.value_labels.get(like, {})
        if not labels and set(codes.to_pylist()) <= lent.keys():
            labels = lent
        if not labels or not (is_numeric(column) or is_text(column)):
            return column
        codes = codes.sort()
        texts = [
            labels.get(code) or text
            for code, text in zip(codes.to_pylist(), as_text(codes).to_pylist(), strict=True)
        ]
        return pa.array(texts, pa.string()).take(pc.index_in(column, codes))


def _as_column(cells: Any) -> Column:
    return pa.array(cells, from_pandas=True)
