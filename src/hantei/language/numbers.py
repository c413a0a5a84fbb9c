"""Numbers as reports write them."""

import math
from collections.abc import Callable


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
    return f"{value:.{_decimals(round(min(abs(value), abs(1 - value)), 12), 3)}f}"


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
