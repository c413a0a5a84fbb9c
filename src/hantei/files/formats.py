"""Tell a file's format by its content, since a pipe has no name and extensions can lie."""

import contextlib
import re
import zlib
from collections.abc import Collection, Iterator

import polars as pl

from hantei.errors import InputError
from hantei.files import structured
from hantei.files.delimited import open_delimited
from hantei.files.file import File
from hantei.files.table import Table
from hantei.language import Phrase


@contextlib.contextmanager
def reading(file: File) -> Iterator[None]:
    """Turn what the system and the parsers raise into errors that name the file."""
    try:
        yield
    except InputError as error:
        if error.place is None and "file" not in error.fields:
            error.place = Phrase("place.file", file=file.name)
        raise
    except (
        OSError,
        EOFError,
        zlib.error,
        pl.exceptions.PolarsError,
        pl.exceptions.PanicException,
    ) as error:
        detail = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError("damaged", file=file.name, detail=detail) from None


def open_table(file: File, asked: Collection[str] = ()) -> Table:
    """`asked` are the columns that the user named, which help to find the header."""
    start = file.read(256)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from hantei.files.workbook import open_workbook

        return open_workbook(file, asked)
    if file.sheet is not None:
        raise InputError("no-sheets", file=file.name)
    if start.startswith(b"PAR1"):
        return structured.open_parquet(file)
    if start.startswith(b"ARROW1"):
        return structured.open_arrow(file)
    if start.startswith(b"\xff\xff\xff\xff"):
        return structured.open_arrow_stream(file)
    if re.match(rb'[\s\xef\xbb\xbf\xfe\xff]*(\{\s*["}]|\[\s*[{\]])', start.replace(b"\0", b"")):
        return structured.open_json(file)
    return open_delimited(file, asked)
