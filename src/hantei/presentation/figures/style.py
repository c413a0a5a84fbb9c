"""What all figures share: colours, axes, reference lines and short names."""

import os
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
from rich.cells import cell_len, chop_cells

from hantei.inputs.arrays import Array, ArrayLike
from hantei.presentation.chart import Axis, Dashes, Series
from hantei.presentation.document import visible

# Okabe and Ito's palette, which stays distinct with any common colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
INK = COLOURS[-1]
GREY = "#707780"
UNIT_LIMITS = (-0.02, 1.02)
_DASHES: tuple[Dashes, ...] = ("solid", "dashed", "dotted")
_BAND_OPACITY = 0.16
#: In the columns of a terminal, where a kanji takes two.
_LONGEST_NAME = 34


def curve(x: ArrayLike, y: ArrayLike, number: int, label: str = "") -> Series:
    """In the colour and the dashes that tell it from the curves of other numbers."""
    turn, colour = divmod(number, len(COLOURS))
    points = np.asarray(x, float), np.asarray(y, float)
    return Series(*points, COLOURS[colour], label, dashes=_DASHES[turn % len(_DASHES)])


def reference(x: ArrayLike, y: ArrayLike, label: str = "") -> Series:
    return curve(x, y, 0, label)._replace(colour=GREY, dashes="dashed", width=1)


def band(x: Array, low: ArrayLike, high: ArrayLike, number: int, label: str = "") -> Series:
    outline = curve(np.append(x, x[::-1]), np.append(low, high[::-1]), number, label)
    return outline._replace(kind="area", opacity=_BAND_OPACITY)


def points(x: ArrayLike, y: ArrayLike, number: int, label: str = "") -> Series:
    return curve(x, y, number, label)._replace(
        kind="squares" if number % 2 else "circles", width=5.5
    )


def segments(starts: ArrayLike, ends: ArrayLike) -> Array:
    """One coordinate of many separate lines."""
    return np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel()


def steps(x: Array, y: Array) -> tuple[Array, Array]:
    """A line that keeps each `y` until the next `x`."""
    return x.repeat(2)[1:], y.repeat(2)[:-1]


def share_axis(title: str) -> Axis:
    return Axis(title, UNIT_LIMITS, is_percent=True)


def limits_around(*values: ArrayLike) -> tuple[float, float]:
    """With a margin. What is infinite, or too large to subtract, lies outside."""
    every = np.concatenate([np.ravel(own).astype(float) for own in values])
    finite = every[np.abs(every) < 1e300]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    margin = max((high - low) / 25, abs(high) * 1e-9) if high > low else max(abs(high) / 20, 0.05)
    return low - margin, high + margin


def short_names(labels: Iterable[object], most: int = _LONGEST_NAME) -> list[str]:
    """Long ones lose the start that all share, and then their middle. They stay distinct."""
    names = [visible(str(label)) for label in labels]
    if max(map(cell_len, names), default=0) <= most:
        return names
    whole_words = re.match(r".*[\W_]", os.path.commonprefix([name[:-1] for name in names]))  # noqa: RUF071
    if len(names) > 1 and whole_words and whole_words.end() > 2:
        names = ["…" + name[whole_words.end() :] for name in names]
    names = [_without_middle(name, most) for name in names]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} [{n}]" for n, name in enumerate(names, 1)]


def short(label: object) -> str:
    (name,) = short_names([label])
    return name


def _without_middle(name: str, most: int) -> str:
    if cell_len(name) <= most:
        return name
    start, end = (chop_cells(text[:most], (most - 1) // 2)[0] for text in (name, name[::-1]))
    return f"{start}…{end[::-1]}"
