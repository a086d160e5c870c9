"""What every family checks before it lists anything."""

from __future__ import annotations

import numbers

from dims.cells import MAX_CELLS
from dims.errors import InputError, TooLargeError

MAX_PARAMETER = 100_000
MAX_HYPOTHESES = 20_000_000


def require_whole(least: int, **parameters: int) -> None:
    for name, value in parameters.items():
        if not isinstance(value, numbers.Integral) or value < least:
            raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}")
        if value > MAX_PARAMETER:
            raise TooLargeError(
                f"{name} = {_count(int(value))} is past the limit of {MAX_PARAMETER:,}"
            )


def most_rows(points: int, limit: int = MAX_HYPOTHESES) -> int:
    """The most hypotheses that a family on this many points may have."""
    return min(limit, MAX_CELLS // max(int(points), 1))


def require_size(rows: int, points: int, bound: str = "", limit: int = MAX_HYPOTHESES) -> None:
    """Refuse a family that is too large. `bound` is "at least" or "up to" for an inexact size."""
    if rows > most_rows(points, limit):
        size = f"{bound} {_count(rows, bound)}".strip()
        raise TooLargeError(
            f"this family has {size} hypotheses x {_count(points)} points, too many to list: "
            f"the limits are {limit:,} hypotheses and {MAX_CELLS:,} cells"
        )


def _count(number: int, bound: str = "") -> str:
    if number < 10**15:
        return f"{number:,}"
    power = number.bit_length() - 1
    if bound or number == 1 << power:
        return f"2^{power + (bound == 'up to')}"
    return f"over 2^{power}"


def point_names(n: int) -> list[str]:
    return [f"x{x}" for x in range(1, n + 1)]
