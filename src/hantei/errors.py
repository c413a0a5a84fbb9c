"""The errors that hantei raises. Each holds a message, so it can be put in any language."""

import functools
from typing import Any, Self

from hantei.language import Message


class HanteiError(Exception):
    """An error with a message from the catalogue's `error` table."""

    def __init__(self, code: str, /, *, row: int | None = None, **fields: Any) -> None:
        super().__init__(code)
        self.code = code
        self.fields = fields
        #: The position of the offending row, from 0.
        self.row = None if row is None else int(row)
        #: Where in a file the fault lies, if the rows came from one.
        self.place: Message | None = None

    @property
    def message(self) -> Message:
        problem = Message(f"error.{self.code}", **self.fields)
        if self.place is None and self.row is None:
            return problem
        place = self.place or Message("place.row", row=self.row)
        return Message("place.problem", place=place, problem=problem)

    def at(self, place: Message | None) -> Self:
        """For hantei's readers: the same error, placed in a file."""
        self.place = place
        return self

    def __str__(self) -> str:
        return str(self.message)

    def __reduce__(self) -> tuple[object, ...]:
        return functools.partial(type(self), self.code, **self.fields), (), self.__dict__


class InputError(HanteiError, ValueError):
    """The input cannot be evaluated as given. The message names the cause and the mend."""


class NotEnoughData(HanteiError):
    """The data cannot prove what was asked."""

    @property
    def needed(self) -> int | None:
        """The fewest examples that could prove it. None where more rows alone would not."""
        return self.fields.get("needed")

    @property
    def best(self) -> float | None:
        """The best bound that can be proven now."""
        return self.fields.get("best")


class RequirementNotMet(HanteiError, AssertionError):
    """A requirement failed. Being an `AssertionError`, it fails a test as `assert` does."""


def message_of(error: BaseException) -> Message:
    """What to tell a person, whether or not the error is one of hantei's."""
    if isinstance(error, HanteiError):
        return error.message
    if isinstance(error, MemoryError):
        return Message("error.memory")
    return Message("error.unexpected", detail=f"{type(error).__name__}: {error}"[:300])
