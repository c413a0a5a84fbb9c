"""How far long work has come, for whoever listens."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TypeAlias

#: Called with the name of the file that is being read, or the work in words, and the share done.
Listener: TypeAlias = Callable[[object, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress listener", default=None)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Tell `listener` of the reading that this thread starts meanwhile."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def current_listener() -> Listener | None:
    return _listener.get()


def steps(work: object, total: int) -> Callable[[], None]:
    """A function to call, from any thread, after each of so many steps."""
    listener, done = current_listener(), itertools.count(1)
    return lambda: listener(work, next(done) / total) if listener else None
