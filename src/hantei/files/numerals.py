"""Numbers as people type them: 0,95 and 95% and ０．９５."""

import polars as pl

from hantei.errors import InputError
from hantei.files.table import Kind
from hantei.inputs.arrays import Array, Name

#: What spreadsheets and programs write for a missing value, in lower case.
MISSING = frozenset({
    "", "na", "n/a", "nan", "-nan", "null", "<na>", "#n/a", "#nv", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!", "#null!",
})  # fmt: skip
#: These are missing values too, unless the other labels make classes of them.
DASHES = frozenset({"-", "--", "?", "—", "–", "―", "ー", "."})
NONE_WORDS = frozenset({"none", "不明"})

# One mark before exactly three digits: a decimal mark, or one between thousands.
_EITHER = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}(e-2)?$"
_MARKS = {"point": (".", ","), "comma": (",", ".")}


def _pattern(mark: str) -> str:
    decimal, thousands = (f"[{sign}]" for sign in _MARKS[mark])
    return rf"^[-+]?(\d*|[1-9]\d{{0,2}}(({thousands}|[ '])\d{{3}})+)({decimal}\d*)?(e[-+]?\d+)?$"


def may_be_thousands(text: pl.Series) -> bool:
    """850 beside 1.200 and 2.500: the points may stand between thousands."""
    if not text.str.contains(r"^-?[1-9]\d\d$").any():
        return False
    dotted = text.filter(text.str.contains(".", literal=True))
    return bool(len(dotted) and dotted.str.contains(_EITHER).all())


def parse_numbers(
    column: pl.Series, name: Name, kind: Kind, decimal: str | None
) -> tuple[Array, str | None]:
    """The numbers, with NaN where one is missing, and the decimal mark once it is known."""
    if isinstance(column.dtype, pl.Categorical | pl.Enum | pl.Null):
        column = column.cast(pl.String)
    if (
        isinstance(column.dtype, pl.List)
        and column.list.len().n_unique() == 1
        and not column.has_nulls()
    ):
        column = column.list.to_array(len(column[0]))
    if column.dtype != pl.String:
        return (
            column.cast(pl.Float64) if column.dtype.is_decimal() else column
        ).to_numpy(), decimal
    unsure = kind == "count" or may_be_thousands(column)
    if decimal != "comma":
        for dtype in (pl.Int64, pl.Float64)[: 1 if unsure else 2]:
            if (plain := column.cast(dtype, strict=False)).null_count() == column.null_count():
                return plain.to_numpy(), decimal

    text = column.str.normalize("NFKC").str.strip_chars(" \t\r\"'").str.to_lowercase()
    absent = text.is_in(list(MISSING | DASHES | NONE_WORDS)).fill_null(True)
    percent = text.str.ends_with("%")
    if percent.any() and (bare := (text.cast(pl.Float64, strict=False) > 1).fill_null(False)).any():
        raise InputError(
            "bare-percent", row=bare.arg_max(), name=name, value=column[bare.arg_max() or 0]
        )
    # As an exponent, a percentage gives the very same float as its fraction would.
    text = text.str.replace(r"\s*%$", "e-2").str.replace_all("−", "-", literal=True)
    fits = {mark: text.str.contains(_pattern(mark)) & ~absent for mark in _MARKS}
    either = text.str.contains(_EITHER).fill_null(False)
    only = {"point": fits["point"] & ~fits["comma"], "comma": fits["comma"] & ~fits["point"]}
    shown = [mark for mark in _MARKS if only[mark].any()]
    decimal = decimal or (shown[0] if len(shown) == 1 else None)
    doubtful = either if unsure or shown else either & text.str.contains(",", literal=True)
    if decimal is None and doubtful.any():
        row = doubtful.arg_max()
        raise InputError("decimal-mark", row=row, name=name, value=column[row or 0])

    comma = (only["comma"] | (either & (decimal == "comma"))).fill_null(False)
    as_comma = text.str.replace_all(r"[. ']", "").str.replace(",", ".", literal=True)
    as_point = text.str.replace_all(r"[, ']", "").zip_with(fits["point"].fill_null(False), text)
    values = as_comma.zip_with(comma, as_point).cast(pl.Float64, strict=False)
    return values.to_numpy(), decimal
