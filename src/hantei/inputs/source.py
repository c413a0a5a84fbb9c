"""Where the rows came from: how they were read, and a way back to them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from hantei.inputs.arrays import Array
from hantei.inputs.columns import Columns
from hantei.inputs.labels import Label
from hantei.language import Phrase


class Passage(NamedTuple):
    """A run of rows, and a function that gives some of them as columns of a Polars frame.

    That frame starts with where each row is: `line` or `row`, after `file` if there are several.
    """

    columns: Columns
    describe: Callable[[Array], Any]


@dataclass(frozen=True)
class Source:
    #: Reads the rows again, with all their columns if asked. None where they are gone.
    scan: Callable[[bool], Iterator[Passage]] | None = field(default=None, repr=False)
    files: tuple[str, ...] = ()
    notes: tuple[Phrase, ...] = ()
    #: The spellings that were taken for each label, where there were several.
    merged: dict[Label, list[str]] = field(default_factory=dict)
    dropped: int = 0
    #: Which of the columns' models a result is about.
    model: str = ""

    def __getstate__(self) -> dict[str, Any]:
        """A pickled result carries no rows."""
        return self.__dict__ | {"scan": None}
