"""Tell a file's format by its content, since a pipe has no name and an extension can lie."""

import io
import re
import zipfile
from collections.abc import Collection

import pyarrow as pa

from hantei.errors import InputError
from hantei.files.locate.content import Content
from hantei.files.parse.table import FileTable

_JSON = re.compile(rb'[\s\xef\xbb\xbf\xfe\xff]*((#|//|```).*\n)*(\{\s*["}]|\[\s*[\[{\]])')
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
#: For each signature, the function of pyreadstat's and the program.
_STATISTICAL = {
    re.compile(rb"\$FL[23]"): ("read_sav", "SPSS"),
    re.compile(rb"<stata_dta>|[h-s][\x01\x02]\x01\x00"): ("read_dta", "Stata"),
    re.compile(rb"\x00{12}\xc2\xea\x81\x60"): ("read_sas7bdat", "SAS"),
    re.compile(rb"HEADER RECORD\*{7}LIB"): ("read_xport", "SAS"),
}
_NOT_READ = {
    b"\x89HDF": "HDF5",
    b"SQLite format": "SQLite",
    b"%PDF-": "PDF",
    b"Obj\x01": "Avro",
    b"7z\xbc\xaf": "7-Zip",
    b"Rar!\x1a": "RAR",
    b"BZh91AY": "bzip2",
    b"\xfd7zXZ": "xz",
    b"\x28\xb5\x2f\xfd": "Zstandard",
}


def open_tables(content: Content, asked: Collection[str]) -> list[FileTable]:
    """A file's table, or those of a workbook. `asked` are the columns that the user named.

    Each parser is imported only when it is needed, which keeps short runs short.
    """
    with content.naming_errors(pa.ArrowException):
        start = content.read(512)
        is_zip = start.startswith(b"PK\x03\x04")
        is_numpy = start.startswith(b"\x93NUMPY") or (is_zip and _holds_arrays(content))
        if start.startswith(b"\xd0\xcf\x11\xe0") or (is_zip and not is_numpy):
            from hantei.files.parse.workbook import open_workbook

            return open_workbook(content, asked)
        if content.file.sheet is not None:
            raise InputError("no-sheets", file=content.name)
        if is_numpy:
            from hantei.files.parse.numpy_arrays import NumpyTable

            return [NumpyTable(content)]
        if start.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
            from hantei.files.parse.columnar import ArrowTable, ParquetTable

            if start.startswith(b"PAR1"):
                return [ParquetTable(content)]
            return [ArrowTable(content, is_stream=not start.startswith(b"ARROW1"))]
        for pattern, (reader, program) in _STATISTICAL.items():
            if pattern.match(start):
                from hantei.files.parse.statistical import StatisticalTable

                return [StatisticalTable(content, reader, program)]
        if _JSON.match(start.replace(b"\0", b"")):
            from hantei.files.parse.json_records import open_json

            return [open_json(content, asked)]
        if _PICKLE.match(start):
            raise InputError("pickle", file=content.name)
        if start[257:262] == b"ustar":
            raise InputError("other-format", file=content.name, kind="tar")
        for signature, kind in _NOT_READ.items():
            if start.startswith(signature):
                raise InputError("other-format", file=content.name, kind=kind)
        from hantei.files.parse.delimited import DelimitedTable

        return [DelimitedTable(content, asked)]


def _holds_arrays(content: Content) -> bool:
    names = zipfile.ZipFile(io.BytesIO(content.read())).namelist()
    return any(name.endswith(".npy") for name in names)
