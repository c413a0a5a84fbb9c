"""The command's streams: results, progress, errors and the exit status."""

import contextlib
import errno
import functools
import importlib
import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import typer

from hantei.errors import HanteiError, InputError, message_of
from hantei.language import Message, Translator, locale_language
from hantei.presentation.document import visible
from hantei.presentation.layout.text import wrapped
from hantei.progress import Listener

if TYPE_CHECKING:
    from rich.progress import Progress

NOT_MET, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141
_PATIENCE_SECONDS = 0.5
# What an older console can show in place of a sign that its encoding lacks.
_PLAIN_SIGNS = {"≥": ">=", "≤": "<=", "∞": "inf", "×": "x", "…": "...", "√": "sqrt", "²": "^2"}


class NotMet(SystemExit):
    """The only way to exit with status 1, which tells a script that the model fell short."""

    def __init__(self) -> None:
        super().__init__(NOT_MET)


def _for_console(text: str, encoding: str) -> str:
    lacking = {
        ord(sign): plain
        for sign, plain in _PLAIN_SIGNS.items()
        if not sign.encode(encoding, "ignore")
    }
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)


def show(text: str, *, for_program: bool = False) -> None:
    """Print a result. JSON and Markdown are UTF-8, whatever the console is."""
    if sys.stdout is None:
        raise InputError("cannot-write", file="<stdout>", detail=os.strerror(errno.EBADF))
    if for_program and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.stdout.write(_for_console(text, sys.stdout.encoding or "utf-8"))
        sys.stdout.flush()
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno == errno.EPIPE or (error.errno == errno.EINVAL and os.name == "nt"):
            raise typer.Exit(PIPE_CLOSED) from None
        raise InputError("cannot-write", file="<stdout>", detail=error.strerror) from None


def tell(message: Message, translate: Translator) -> None:
    """Say something on standard error, if that is possible. Only a terminal gets it wrapped."""
    text = translate(message)
    lines = wrapped(text) if sys.stderr.isatty() else [visible(text)]
    with contextlib.suppress(OSError):
        print(_for_console("\n".join(lines), sys.stderr.encoding or "utf-8"), file=sys.stderr)


@contextlib.contextmanager
def reporting_errors(translate: Translator) -> Iterator[None]:
    try:
        yield
    except HanteiError as error:
        tell(error.message, translate)
        raise (typer.Exit(BAD_INPUT) if isinstance(error, InputError) else NotMet()) from None
    except MemoryError as error:
        tell(message_of(error), translate)
        raise typer.Exit(BAD_INPUT) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None


@contextlib.contextmanager
def guarding_exit_status() -> Iterator[None]:
    """Python and Typer exit with 1 on their own failures, which must not read as a verdict."""
    try:
        yield
    except NotMet:
        raise
    except SystemExit as stop:
        # Typer exits with 1 where the reader of the help went away.
        raise SystemExit(PIPE_CLOSED if stop.code == NOT_MET else stop.code) from None
    except KeyboardInterrupt:
        raise SystemExit(INTERRUPTED) from None
    except OSError as error:  # Files name their own errors, so this is from printing the help.
        failure = InputError(
            "cannot-write", file=error.filename or "<stdout>", detail=error.strerror
        )
        tell(failure.message, Translator(locale_language()))
        raise SystemExit(BAD_INPUT) from None
    except BaseException as error:  # A panic in a library written in Rust is no Exception.
        tell(message_of(error), Translator(locale_language()))
        raise SystemExit(BAD_INPUT) from None
    finally:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            try:
                stream.flush()
            except OSError:  # Python would fail again at exit, and change the status.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def loading_ahead(progress: Listener | None) -> Listener:
    """During a long read, load what the intervals need: parsing leaves the interpreter free."""
    loader = threading.Thread(target=importlib.import_module, args=("scipy.special",))

    def update(file: object, share: float) -> None:
        if share < 0.1 and loader.ident is None:
            loader.start()
        if progress:
            progress(file, share)

    return update


@contextlib.contextmanager
def progress_bar(translate: Translator) -> Iterator[Listener | None]:
    """A bar that appears on a terminal once reading has taken a moment."""
    if not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    with contextlib.ExitStack() as stack:

        @functools.cache
        def bar() -> "Progress":
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

            columns = (
                TextColumn("{task.description}", markup=False),
                BarColumn(),
                TaskProgressColumn(),
            )
            progress = Progress(*columns, console=Console(stderr=True), transient=True)
            progress.add_task("", total=1)
            return stack.enter_context(progress)

        def update(work: object, share: float) -> None:
            if time.monotonic() - start >= _PATIENCE_SECONDS:
                told = work if isinstance(work, Message) else Message("command.reading", file=work)
                description = visible(translate(told))
                bar().update(bar().task_ids[0], description=description, completed=share)

        yield update
