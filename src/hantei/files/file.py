"""A file to read, with the options that only files have."""

import glob
import gzip
import io
import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any, Literal, cast

from hantei.errors import InputError
from hantei.inputs.settings import check_choice


@dataclass(frozen=True)
class File:
    """A path or a glob for `data=`, where it needs an option. "-" is standard input."""

    path: str | os.PathLike[str]
    #: The name of a workbook's sheet, or its number from 1.
    sheet: str | int | None = None
    encoding: str | None = None
    #: What "1,234" and "1.234" mean, where nothing else in the column tells.
    decimal: Literal["point", "comma"] | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal", self.decimal, ("point", "comma"))
        try:
            b"\n".decode(self.encoding or "ascii", "ignore")
        except (LookupError, ValueError):
            raise InputError("unknown-encoding", encoding=self.encoding) from None

    @property
    def name(self) -> str:
        return "<stdin>" if self.path == "-" else os.fspath(self.path)

    @cached_property
    def _piped(self) -> bytes | None:
        """What came through a pipe, which can be read only once."""
        if self.path == "-":
            return sys.stdin.buffer.read()
        return None if Path(self.path).is_file() else Path(self.path).read_bytes()

    def open_raw(self) -> IO[bytes]:
        return Path(self.path).open("rb") if self._piped is None else io.BytesIO(self._piped)

    def unpacked(self, raw: IO[bytes]) -> IO[bytes]:
        packed = raw.read(2) == b"\x1f\x8b"
        raw.seek(0)
        return cast(IO[bytes], gzip.GzipFile(fileobj=raw)) if packed else raw

    def read(self, size: int = -1) -> bytes:
        with self.open_raw() as raw:
            return self.unpacked(raw).read(size)

    def for_library(self) -> str | bytes:
        """The path, or the content where a library could not open the path itself."""
        with self.open_raw() as raw:
            plain = self._piped is None and self.unpacked(raw) is raw
        return str(Path(self.path).resolve()) if plain else self.read()


def is_files(data: Any) -> bool:
    items = data if isinstance(data, list | tuple) and data else [data]
    return all(isinstance(item, str | os.PathLike | File) for item in items)


def expand(data: Any) -> list[File]:
    """The files that paths and globs name. A folder stands for the Parquet files in it."""
    files: list[File] = []
    for item in data if isinstance(data, list | tuple) else [data]:
        file = item if isinstance(item, File) else File(item)
        path = Path(file.path).expanduser()
        if file.path == "-" or (path == Path(file.path) and path.exists() and not path.is_dir()):
            # Now, because once Polars is loaded Ctrl-C no longer ends the wait on a pipe.
            if file.path == "-":
                file.open_raw()
            files.append(file)
            continue
        if path.is_dir():
            matches = [str(part) for part in path.rglob("*.parquet") if part.is_file()]
        else:
            matches = glob.glob(str(path), recursive=True)  # noqa: PTH207
        if not matches:
            raise InputError("folder" if path.is_dir() else "no-file", file=file.name)
        files += [File(match, file.sheet, file.encoding, file.decimal) for match in sorted(matches)]
    seen: set[Path] = set()
    for file in files:
        if (path := Path(file.path).resolve()) in seen:
            raise InputError("file-twice", file=file.name)
        seen.add(path)
    return files
