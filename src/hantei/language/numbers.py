"""Numbers as reports write them."""

import math
from collections.abc import Callable, Sequence


def _decimals(gap: float, least: int) -> int:
    """Enough decimals that a value `gap` away from perfect is not rounded to perfect."""
    return max(least, min(math.ceil(-math.log10(gap)), 9)) if 0 < gap < 10**-least else least


def percent(share: float) -> str:
    """One miss in 100,000 must not read as 100.0%.

    >>> percent(6 / 7), percent(0.99999), percent(1.0)
    ('85.7%', '99.999%', '100%')
    """
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{share:.{_decimals(round(100 * min(abs(share), abs(1 - share)), 12), 1)}%}"


def figure(value: float) -> str:
    if math.isnan(value):
        return "?"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if abs(value) >= 10:
        return f"{value:,.1f}"
    if abs(value) >= 2:
        return f"{value:.2f}"
    return f"{value:.{_decimals(round(min(abs(value), abs(1 - value)), 12), 3)}f}"


def side_by_side(values: Sequence[float], *, as_percent: bool) -> list[str]:
    """With more decimals, where different values would otherwise look alike.

    >>> side_by_side([0.99904, 0.99897], as_percent=True), side_by_side([0.5, 1], as_percent=True)
    (['99.904%', '99.897%'], ['50.0%', '100%'])
    """

    def shown_apart(texts: list[str]) -> bool:
        shown = {text.rstrip("%").rstrip("0") if "." in text else text for text in texts}
        return len(shown) >= len({f"{value:.9g}" for value in values})

    usual = texts = list(map(percent if as_percent else figure, values))
    least = max(len(text.rstrip("%").partition(".")[2]) for text in usual)
    for decimals in range(least, least + 5):
        if shown_apart(texts):
            return texts
        form = f",.{decimals}{'%' if as_percent else 'f'}"
        texts = [
            format(v, form) if "." in text else text for v, text in zip(values, usual, strict=True)
        ]
    return usual


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20 and so on, or of their tenths, that is at least so large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least)


def _outward(share: float, rounding: Callable[[float], int]) -> str:
    """A promised bound, rounded the way that keeps it true."""
    gap = min(share, 1 - share)
    digits = max(1 - math.floor(math.log10(100 * gap)), 1) if gap else 0
    return f"{rounding(round(share * 10 ** (digits + 2), 6)) / 10**digits:.{digits}f}%"


def amount(mass: float) -> str:
    if not math.isfinite(mass):
        return "?"
    if math.isclose(mass, whole := round(float(mass)), rel_tol=1e-11) and mass < 1e18:
        return f"{whole:,}"
    return f"{mass:,.1f}" if 10 <= mass < 1e18 else f"{mass:.4g}"


#: By their names in a catalogue's templates.
NUMBER_FORMATS: dict[str, Callable[[float], str]] = {
    "pct": percent,
    "f": figure,
    "n": amount,
    "level": lambda share: f"{100 * share:.10g}%",
    "top": lambda size: f"{100 * size:.10g}%" if size < 1 else amount(size),
    "least": lambda share: _outward(share, math.floor),
    "most": lambda share: _outward(share, math.ceil),
}
