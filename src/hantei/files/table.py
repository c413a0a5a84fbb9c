"""What every format gives: named columns, read in batches that know their lines."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import polars as pl

from hantei.files.file import File
from hantei.inputs.arrays import Array
from hantei.language import Phrase

#: How a column is wanted. A number may still come as text, if not every cell is a plain one.
Kind: TypeAlias = Literal["text", "number", "count"]


class Batch(NamedTuple):
    frame: pl.DataFrame
    #: The line of each row, or of the first where they follow one another.
    lines: Array | int
    #: The share of the file that is read with this batch.
    progress: float = 1.0
    #: How many empty rows, totals and notes were passed over.
    skipped: int = 0
    #: The line of each row that is cut short, with its cells. They are blank in `frame`.
    short: tuple[tuple[int, list[str]], ...] = ()

    def lines_of(self, rows: Array) -> Array:
        return rows + self.lines if isinstance(self.lines, int) else self.lines[rows]

    def only(self, keep: pl.Series) -> "Batch":
        rows = np.flatnonzero(keep.to_numpy())
        skipped = self.skipped + len(keep) - len(rows)
        return self._replace(
            frame=self.frame.filter(keep), lines=self.lines_of(rows), skipped=skipped
        )


@dataclass(frozen=True)
class Table:
    file: File
    #: The first rows, under every column's name.
    sample: pl.DataFrame
    batches: Callable[[Mapping[str, Kind]], Iterator[Batch]]
    #: What a position in this format is called.
    unit: Literal["line", "row"] = "line"
    notes: list[Phrase] = field(default_factory=list)
    #: Rows with any content above the header.
    skipped: int = 0

    def place(self, line: int) -> Phrase:
        return Phrase(f"place.file-{self.unit}", file=self.file.name, line=int(line))
