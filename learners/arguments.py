"""Checks of the numbers that users pass."""

import math
import numbers
from typing import Any

from dims.errors import InputError, TooLargeError
from dims.exact import as_fraction

MAX_CELLS = 100_000_000  # of any one array of floats


def whole(value: Any, name: str, least: int = 1) -> int:
    if not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def positive(value: Any, name: str, most: float = math.inf, *, zero: bool = False) -> float:
    """A finite number above 0, or from 0 if `zero`, and at most `most`. It may be text: "1/8"."""
    value = as_fraction(value, name) if isinstance(value, str) else value
    try:
        number = float(value) if isinstance(value, numbers.Real) else math.nan
    except OverflowError:
        number = math.inf
    if not (0 <= number <= most and math.isfinite(number) and (zero or number)):
        limit = f" and at most {most:g}" if math.isfinite(most) else ""
        least = "0 or more" if zero else "above 0"
        raise InputError(f"{name} must be a number, {least}{limit}, not {value!s:.40}")
    return number


def optional_positive(value: Any, name: str, most: float = math.inf) -> float | None:
    return None if value is None else positive(value, name, most)


def require_room(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise TooLargeError(f"{what} would take more than the limit of {MAX_CELLS:,} numbers")
