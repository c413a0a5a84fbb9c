"""The command's streams: results, progress, errors and the exit status."""

import contextlib
import importlib
import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

import typer

from hantei.errors import HanteiError, InputError
from hantei.language import Phrase, Voice
from hantei.loading import Progress
from hantei.presentation.document import visible
from hantei.presentation.text import wrapped

NOT_MET, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
_PATIENCE_SECONDS = 0.5
# What an older console can show in place of a sign that its encoding lacks.
_PLAIN_SIGNS = {"≥": ">=", "≤": "<=", "∞": "inf", "×": "x", "…": "...", "√": "sqrt", "²": "^2"}


def _for_console(text: str, encoding: str) -> str:
    lacking = {
        ord(sign): plain
        for sign, plain in _PLAIN_SIGNS.items()
        if not sign.encode(encoding, "ignore")
    }
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)


def show(text: str, *, for_program: bool = False) -> None:
    """Print a result. JSON and Markdown are UTF-8, whatever the console is."""
    if for_program and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.stdout.write(_for_console(text, sys.stdout.encoding or "utf-8"))
        sys.stdout.flush()
    except OSError as error:
        # Or Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise typer.Exit(PIPE_CLOSED) from None
        raise InputError("cannot-write", file="<stdout>", detail=error.strerror) from None


def tell(phrase: Phrase, say: Voice) -> None:
    """Say something on standard error. Only a terminal gets the lines wrapped."""
    text = say.say(phrase)
    lines = wrapped(text) if sys.stderr.isatty() else [visible(text)]
    print(_for_console("\n".join(lines), sys.stderr.encoding or "utf-8"), file=sys.stderr)


@contextlib.contextmanager
def reporting_errors(say: Voice) -> Iterator[None]:
    try:
        yield
    except HanteiError as error:
        tell(error.phrase, say)
        raise typer.Exit(BAD_INPUT if isinstance(error, InputError) else NOT_MET) from None
    except MemoryError:
        tell(Phrase("error.memory"), say)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None


def loading_ahead(progress: Progress) -> Progress:
    """During a long read, load what the intervals need: parsing leaves the interpreter free."""
    loader = threading.Thread(target=importlib.import_module, args=("scipy.special",))

    def update(file: str, share: float) -> None:
        if share < 0.1 and loader.ident is None:
            loader.start()
        if progress:
            progress(file, share)

    return update


@contextlib.contextmanager
def progress_bar(say: Voice) -> Iterator[Progress]:
    """A bar that appears on a terminal once reading has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    start, bars = time.monotonic(), list[Any]()
    with contextlib.ExitStack() as stack:

        def update(file: str, share: float) -> None:
            if time.monotonic() - start < _PATIENCE_SECONDS:
                return
            if not bars:
                from rich.console import Console
                from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

                columns = (
                    TextColumn("{task.description}", markup=False),
                    BarColumn(),
                    TaskProgressColumn(),
                )
                bars.append(
                    stack.enter_context(
                        Progress(*columns, console=Console(stderr=True), transient=True)
                    )
                )
                bars[0].add_task("", total=1)
            description = visible(say("command.reading", file=file))
            bars[0].update(bars[0].task_ids[0], description=description, completed=share)

        yield update
