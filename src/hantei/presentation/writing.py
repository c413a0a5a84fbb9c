"""Write a file whole or not at all, and never over an input."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from hantei.errors import InputError

SHEET_SUFFIXES = (".csv", ".xlsx")


def check_target(
    path: str | os.PathLike[str], suffixes: Iterable[str], inputs: Iterable[str] = ()
) -> Path:
    target = Path(path).expanduser()
    if target.exists() and any(Path(name).exists() and target.samefile(name) for name in inputs):
        raise InputError("output-is-input", file=str(path))
    if target.suffix.lower() not in suffixes:
        raise InputError("output-format", file=str(path), suffixes=list(suffixes))
    if not target.parent.is_dir():
        raise InputError("cannot-write", file=str(path), detail=os.strerror(2))
    return target


def write_whole(path: Path, content: bytes) -> None:
    target = path.resolve()
    draft = target.with_name(f".hantei-{os.urandom(6).hex()}.part")
    try:
        if target.exists() and not target.is_file():  # A pipe or a device cannot be replaced.
            target.write_bytes(content)
            return
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError("cannot-write", file=str(path), detail=error.strerror) from None
    finally:
        if draft.exists():
            draft.unlink()
