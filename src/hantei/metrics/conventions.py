"""scikit-learn's warnings and errors: its own classes where it is loaded, and else stand-ins."""

import numbers
import sys
import warnings
from collections.abc import Container
from typing import Any

import numpy as np


class UndefinedMetricWarning(UserWarning):
    """A metric is 0/0, and a conventional value stands in for it."""


class InvalidParameterError(ValueError, TypeError):
    """An option has a value that it cannot take."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the line that called into this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("hantei."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    theirs = sys.modules.get("sklearn.exceptions")
    warn(message, getattr(theirs, "UndefinedMetricWarning", UndefinedMetricWarning))


def invalid(option: str, value: object, expected: str) -> Exception:
    theirs = sys.modules.get("sklearn.utils._param_validation")
    kind: type[Exception] = getattr(theirs, "InvalidParameterError", InvalidParameterError)
    return kind(f"{option} is {value!r}. It should be {expected}.")


def check_option(option: str, value: object, choices: Container[str | None]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise invalid(option, value, f"one of {choices}")


def check_flag(option: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise invalid(option, value, "True or False")


def check_range(option: str, value: Any, low: float, high: float, *, whole: bool = False) -> None:
    fits = isinstance(value, numbers.Integral if whole else numbers.Real)
    if not (fits and low <= value <= high):
        raise invalid(option, value, f"a {'whole ' * whole}number from {low} to {high}")


def check_pos_label(value: Any) -> Any:
    if value is not None and not isinstance(value, numbers.Real | str | np.bool_):
        raise invalid("pos_label", value, "a number, a bool or text")
    return value.item() if isinstance(value, np.generic) else value
