"""Where the rows came from: how they were read, and a way back to them."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hantei.errors import InputError
from hantei.inputs.arrays import Array, ArrayLike
from hantei.inputs.columns import Columns
from hantei.inputs.ids import IdList
from hantei.inputs.labels import Label
from hantei.language import Message


class Description(NamedTuple):
    """Some rows of the input, as Arrow arrays by name."""

    #: Where each stands: "line" or "row", after "file" and "sheet" where there are several.
    place: dict[str, ArrayLike]
    #: The input's own columns, if they were asked for.
    cells: dict[str, ArrayLike]


class RowChunk(NamedTuple):
    """A run of rows, and a function that describes some of them."""

    columns: Columns
    describe: Callable[[Array], Description]


class LeftOut(NamedTuple):
    """The lines of one file or sheet that were not evaluated, for one reason."""

    file: str
    #: Its name, where several sheets were stacked.
    sheet: str | None
    unit: Literal["line", "row"]
    #: One of those in docs/files.md, such as "total".
    reason: str
    lines: list[int]


class DetectionLimit(NamedTuple):
    """Scores such as <5 or >200, of which only the side of a limit is known."""

    column: str
    example: str
    limit: float
    #: The one value that stands for them all, just beyond the limit.
    tie: float

    def hides(self, threshold: float) -> bool:
        """Whether a threshold lies beyond the limit, where the side of those rows is unknown."""
        is_beyond = threshold < self.limit if self.tie < self.limit else threshold > self.limit
        # The tie of >200, as a threshold, means just that.
        return is_beyond and threshold != self.tie and math.isfinite(threshold)

    def check(self, threshold: float | None) -> None:
        if threshold is not None and self.hides(threshold):
            fields = {"column": self.column, "value": self.example, "limit": self.limit}
            raise InputError("threshold-beyond-limit", row=None, threshold=threshold, **fields)


class Join(NamedTuple):
    """How the predictions were matched with a table of the truth."""

    file: str
    column: str
    without_truth: IdList
    without_answer: IdList
    #: The rows of the truth that say again what an earlier one does.
    repeated: IdList
    #: How the truths without an answer differ from the rest, if they do.
    unanswered_unlike: Message | None


class Units(NamedTuple):
    """So many rows were judged as so many units."""

    rows: int
    units: int


class CheckedShare(NamedTuple):
    """The rows of one prediction, and how many of them have a truth."""

    prediction: Label
    rows: int
    checked: int
    #: The range of their scores, or the widest where that is not known.
    lowest: float
    highest: float

    @property
    def weight(self) -> float:
        return self.rows / self.checked


@dataclass(frozen=True)
class Source:
    #: Reads the rows again, with all their columns if asked. None where they are gone.
    scan: Callable[[bool], Iterator[RowChunk]] | None = field(default=None, repr=False)
    files: tuple[str, ...] = ()
    notes: tuple[Message, ...] = ()
    #: The columns of a file by the role that they were taken for, such as "truth".
    roles: dict[str, list[str]] = field(default_factory=dict)
    #: The spellings that were taken for each label, where there were several.
    merged: dict[Label, list[str]] = field(default_factory=dict)
    #: How many rows were left out for their truth.
    ignored: int = 0
    #: How many rows were dropped for a missing value, and how they differ from the rest.
    dropped: int = 0
    dropped_unlike: Message | None = None
    #: For each model, how many of them another model has scored and it has not.
    unscored: dict[str, int] = field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()
    limits: tuple[DetectionLimit, ...] = ()
    #: Why the column that was taken for the truth may not be it.
    doubt: Message | None = None
    join: Join | None = None
    units: Units | None = None
    #: Where the truth was checked on a sample, the shares, and how they differ between slices.
    checked: tuple[CheckedShare, ...] = ()
    checked_unlike: Message | None = None
    #: Other files that were read, and that no output may replace.
    other_files: tuple[str, ...] = ()
    #: Each answer that decided nothing with its rows, commonest first. None is a missing one.
    undecided: tuple[tuple[Label, int], ...] = ()
    #: Which of the columns' models a result is about.
    model: str = ""

    def __getstate__(self) -> dict[str, object]:
        """A pickled result has no way back to the input."""
        return self.__dict__ | {"scan": None}


@contextlib.contextmanager
def naming_unmatched(join: Join | None) -> Iterator[None]:
    """A truth that is missing because its table lacks the ID is reported as that."""
    try:
        yield
    except InputError as error:
        is_of_truth = error.code in ("missing-value", "truth-missing-by-answer")
        if join is None or not join.without_truth.number or not is_of_truth:
            raise
        number, ids = join.without_truth
        mend = error.fields.get("mend") or Message("mend.unmatched", how=error.fields["how"])
        fields = {"file": join.file, "number": number, "ids": ids, "mend": mend}
        raise InputError("ids-without-truth", row=None, **fields) from None
