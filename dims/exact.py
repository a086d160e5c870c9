"""Single exact numbers: from text, from Python values, and back to text."""

from __future__ import annotations

import math
import numbers
import re
from decimal import Decimal
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from dims import floats
from dims.errors import InputError, TooLargeError

Number: TypeAlias = int | float | Fraction | Decimal | str | np.integer | np.floating

MAX_DIGITS = 1000
MAX_EXPONENT = 1000
PRINTED_FLOAT_DIGITS = 19  # numpy.savetxt prints this many; a longer decimal was never a float
SMALLEST_FLOAT = 1e-300

_NUMBER = re.compile(
    r"[+-]?(?:(?P<top>\d+)\s*/\s*(?P<bottom>\d+)"
    r"|(?P<digits>\d+(?:\.\d*)?|\.\d+)(?:[eE](?P<exponent>[+-]?\d+))?)",
    re.ASCII,
)
_NOT_FINITE = re.compile(r"[+-]?(nan|inf|infinity)", re.IGNORECASE)


def parse_number(text: str) -> Fraction | float | None:
    """The number in `text`, or None. A decimal that a float could have printed is that float.

    >>> parse_number("1/3"), parse_number("0.25"), parse_number("yes")
    (Fraction(1, 3), 0.25, None)
    """
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    match = _NUMBER.fullmatch(text)
    if match is None:
        return float(text) if _NOT_FINITE.fullmatch(text) else None
    if len(text) > MAX_DIGITS or abs(int(match["exponent"] or 0)) > MAX_EXPONENT:
        raise TooLargeError(
            f"the number {text[:30]} is past the limit of {MAX_DIGITS} digits "
            f"and exponents up to {MAX_EXPONENT}"
        )
    if match["top"]:
        if not int(match["bottom"]):
            raise InputError(f"the fraction {text} divides by zero")
        return Fraction("".join(text.split()))
    if match["digits"].isdigit() and not match["exponent"]:
        return Fraction(int(text))
    value = float(text)
    return (
        value
        if SMALLEST_FLOAT < abs(value) < 2.0**53 and is_printed_float(text)
        else Fraction(text)
    )


def is_printed_float(decimal: str) -> bool:
    """Whether printing the nearest float, to as many digits, gives this decimal again.

    >>> is_printed_float("1.000000000000000056e-01"), is_printed_float("0.1000000000000000001")
    (True, False)
    """
    value = float(decimal)
    if decimal == (f"{value:.18e}" if "e" in decimal else repr(value)):  # NumPy and pandas: quick
        return True
    digits = _significant(decimal)
    return len(digits) <= PRINTED_FLOAT_DIGITS and (
        digits == _significant(f"{value:.{max(len(digits) - 1, 0)}e}")
        or digits == _significant(repr(value))
    )


def _significant(decimal: str) -> str:
    return decimal.lower().partition("e")[0].replace(".", "").strip("+-0")


def as_number(value: object) -> Fraction | float | None:
    """`value` as an exact number, as a float that awaits the float rule, or None."""
    if isinstance(value, str):
        return parse_number(value)
    if isinstance(value, float):
        return value
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, np.bool_):
        return Fraction(int(value))
    if isinstance(value, Decimal):
        if not value.is_finite():
            return math.nan
        if abs(value.adjusted()) > MAX_EXPONENT:
            raise TooLargeError(f"the exponent of {value} is past the limit of {MAX_EXPONENT}")
        return Fraction(value)
    if isinstance(value, np.floating):
        return float(floats.as_meant(np.array([value]))[0]) if np.isfinite(value) else math.nan
    return None


def as_fraction(value: Number, name: str = "the value") -> Fraction:
    """The exact number that `value` stands for; a float is read as a column of its own.

    >>> as_fraction(0.1 + 0.2), as_fraction(1 / 3), as_fraction("2e-3")
    (Fraction(3, 10), Fraction(1, 3), Fraction(1, 500))
    """
    number = as_number(value)
    if isinstance(number, Fraction):
        return number
    if number is None or not math.isfinite(number):
        raise InputError(f"{name} must be a number such as 0.25 or 1/3, not {value!r}")
    meant = floats.without_noise(np.array([number]), np.zeros(1, np.int64))
    numerators, denominator = floats.exact_values(meant, printed=isinstance(value, str))
    return Fraction(numerators[0]) / denominator


def as_scale(alpha: Number) -> Fraction:
    """The scale `alpha` as a positive exact number."""
    scale = as_fraction(alpha, "alpha")
    if scale <= 0:
        raise InputError(
            f"alpha must be positive, not {format_number(scale)}; "
            "the limit as alpha falls to 0 is the pseudo-dimension"
        )
    return scale


def format_number(number: Fraction | int) -> str:
    """Exact text that reads back as the same number: whole, a short decimal, or a fraction.

    >>> [format_number(Fraction(n, 12)) for n in (24, 3, 4)]
    ['2', '0.25', '1/3']
    """
    if number.denominator > 1 and 10**6 % number.denominator == 0 and -(10**6) < number < 10**6:
        return f"{float(number):.6f}".rstrip("0")
    # Decimal prints integers of any length, which str refuses to do.
    return f"{Decimal(int(number.numerator))}/{Decimal(int(number.denominator))}".removesuffix("/1")


def brief_number(number: Fraction | int) -> str:
    """Text for people: exact where that is short, and otherwise marked as rounded.

    >>> brief_number(Fraction(1, 3)), brief_number(Fraction(2**60 + 1, 3**40))
    ('1/3', '~0.0948308')
    """
    if max(abs(number.numerator), number.denominator) < 10**9:
        return format_number(number)
    return f"~{Decimal(number.numerator) / number.denominator:.6g}"
