"""Interval arithmetic on rationals. It is exact where it can be, and knows which ends are open.

Every function returns an interval that holds all of its true results. It raises `Undefined` if it
has no result anywhere in its arguments, and `Unsure` if it might have none somewhere.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from mpmath import libmp

End: TypeAlias = Any  # an int, a Fraction, or an infinite float

PRECISION = 192  # bits of a logarithm or exponential
EXACT_BITS = 8192  # longer numbers are rounded outwards, so no operation is ever slow
INFINITY = math.inf
_HUGE = 1 << EXACT_BITS
_TINY = Fraction(1, _HUGE)


class Undefined(ArithmeticError):
    """The expression has no real value; the message says why."""


class Unsure(ArithmeticError):
    """The arguments are too wide to tell whether the expression has a value."""


class Interval(NamedTuple):
    low: End
    high: End
    low_open: bool = False
    high_open: bool = False

    @property
    def is_exact(self) -> bool:
        return bool(self.low == self.high)

    @property
    def is_whole(self) -> bool:
        return self.is_exact and self.low.denominator == 1

    def signs(self) -> set[int]:
        """Which of -1, 0 and 1 are the sign of some member."""
        below, above = self.low < 0, self.high > 0
        from_below = below or (self.low == 0 and not self.low_open)
        from_above = above or (self.high == 0 and not self.high_open)
        possible = {-1: below, 0: from_below and from_above, 1: above}
        return {sign for sign, is_possible in possible.items() if is_possible}


def exactly(value: int | Fraction) -> Interval:
    return Interval(value, value)


def between(low: End, high: End) -> Interval:
    return Interval(low, high, True, True)


def negate(x: Interval) -> Interval:
    return Interval(-x.high, -x.low, x.high_open, x.low_open)


def add(x: Interval, y: Interval) -> Interval:
    low = -INFINITY if _infinite(x.low) or _infinite(y.low) else x.low + y.low
    high = INFINITY if _infinite(x.high) or _infinite(y.high) else x.high + y.high
    return _shortened(Interval(low, high, x.low_open or y.low_open, x.high_open or y.high_open))


def multiply(x: Interval, y: Interval) -> Interval:
    if x.is_exact and y.is_exact:
        return _shortened(exactly(x.low * y.low))
    corners = [
        _corner(left, left_open, right, right_open)
        for left, left_open in ((x.low, x.low_open), (x.high, x.high_open))
        for right, right_open in ((y.low, y.low_open), (y.high, y.high_open))
    ]
    low, low_open = min(corners)
    high, high_open = max(corners, key=lambda corner: (corner[0], not corner[1]))
    return _shortened(Interval(low, high, low_open, high_open))


def _corner(left: End, left_open: bool, right: End, right_open: bool) -> tuple[End, bool]:
    if left == 0 or right == 0:
        return 0, (left != 0 or left_open) and (right != 0 or right_open)
    if _infinite(left) or _infinite(right):
        return INFINITY if (left > 0) == (right > 0) else -INFINITY, True
    return left * right, left_open or right_open


def reciprocal(x: Interval) -> Interval:
    signs = x.signs()
    if 0 in signs:
        raise Undefined("division by zero") if signs == {0} else Unsure
    if signs == {-1}:
        return negate(reciprocal(negate(x)))
    low = 0 if _infinite(x.high) else 1 / Fraction(x.high)
    return Interval(low, 1 / Fraction(x.low) if x.low else INFINITY, x.high_open, x.low_open)


def divide(x: Interval, y: Interval) -> Interval:
    return multiply(x, reciprocal(y))


def maximum(*arguments: Interval) -> Interval:
    low, low_open = max((x.low, x.low_open) for x in arguments)
    high, high_closed = max((x.high, not x.high_open) for x in arguments)
    return Interval(low, high, low_open, not high_closed)


def minimum(*arguments: Interval) -> Interval:
    return negate(maximum(*map(negate, arguments)))


def absolute(x: Interval) -> Interval:
    return maximum(x, negate(x), exactly(0))


def floor(x: Interval) -> Interval:
    low = x.low if _infinite(x.low) else math.floor(x.low)
    if _infinite(x.high):
        high = x.high
    else:
        high = math.ceil(x.high) - 1 if x.high_open else math.floor(x.high)
    return Interval(low, high, _infinite(low), _infinite(high))


def ceiling(x: Interval) -> Interval:
    return negate(floor(negate(x)))


def log2(x: Interval) -> Interval:
    signs = x.signs()
    if signs != {1}:
        raise Unsure if 1 in signs else Undefined("the logarithm of a number that is not positive")
    return _increasing(_log2_of, x)


def ln(x: Interval) -> Interval:
    return multiply(log2(x), LN_2)


def exp(x: Interval) -> Interval:
    return _increasing(_two_to_the, divide(x, LN_2))


def sqrt(x: Interval) -> Interval:
    return power(x, exactly(Fraction(1, 2)))


def power(base: Interval, exponent: Interval) -> Interval:
    """0^0 is 1, as binomial sums need. A negative base needs a whole exponent."""
    signs = base.signs()
    if exponent.is_exact and exponent.low < 0:
        return power(reciprocal(base), negate(exponent))
    if exponent.is_whole:
        count = int(exponent.low)
        if count == 0:
            return exactly(1)
        return _increasing(lambda end: _power_of(end, count), base if count % 2 else absolute(base))
    if -1 in signs:
        if signs == {-1} and ceiling(exponent).low > floor(exponent).high:
            raise Undefined("a negative number to a fractional power")
        raise Unsure
    if exponent.is_exact:
        return _increasing(lambda end: _power_of(end, exponent.low), base)
    if 0 not in signs:
        return _increasing(_two_to_the, multiply(exponent, log2(base)))
    if exponent.signs() != {1}:
        raise Unsure
    if signs == {0}:
        return exactly(0)
    return power(base._replace(low_open=True), exponent)._replace(low=0, low_open=False)


def whole_number(x: Interval, role: str) -> int:
    """The integer that `x` is."""
    if x.is_whole:
        return int(x.low)
    raise Undefined(f"{role} is not a whole number") if x.is_exact else Unsure


def binomial(top: Interval, bottom: Interval) -> Interval:
    n, k = (whole_number(x, "an argument of binomial") for x in (top, bottom))
    if n < 0:
        raise Undefined("a binomial coefficient of a negative number")
    k = min(k, n - k)
    if k < 0:
        return exactly(0)
    if k > 1 and k * (n // k).bit_length() > 4 * EXACT_BITS:  # it is at least (n/k)^k
        return between(_HUGE, INFINITY)
    return _shortened(exactly(math.comb(n, k)))


def _infinite(end: End) -> bool:
    return type(end) is float


def _increasing(function: Callable[[End], Interval], x: Interval) -> Interval:
    """The image under a strictly increasing function, given its enclosure at single points."""
    at_low = function(x.low)
    at_high = at_low if x.is_exact else function(x.high)
    low_open, high_open = x.low_open or at_low.low_open, x.high_open or at_high.high_open
    return _shortened(Interval(at_low.low, at_high.high, low_open, high_open))


@lru_cache(4096)
def _log2_of(value: End) -> Interval:
    if value == 0 or _infinite(value):
        return between(-INFINITY, INFINITY)
    whole = value.numerator.bit_length() - value.denominator.bit_length()
    rest = value / Fraction(2) ** whole
    if rest == 1:
        return exactly(whole)
    if rest < 1:
        whole, rest = whole - 1, 2 * rest
    # The rest lies strictly between 1 and 2, which settles comparisons with whole numbers.
    fraction = divide(_rounded(libmp.mpf_log, rest), LN_2)
    return between(whole + max(fraction.low, 0), whole + min(fraction.high, 1))


@lru_cache(4096)
def _two_to_the(value: End) -> Interval:
    if abs(value) > EXACT_BITS:
        return between(_HUGE, INFINITY) if value > 0 else between(0, _TINY)
    whole = math.floor(value)
    scale = exactly(Fraction(2) ** whole)
    if value == whole:
        return scale
    exponent = multiply(exactly(value - whole), LN_2)
    low, high = (_rounded(libmp.mpf_exp, end) for end in exponent[:2])
    return multiply(scale, between(max(low.low, 1), min(high.high, 2)))


def _power_of(base: End, exponent: int | Fraction) -> Interval:
    """For a positive exponent, which is odd if the base is negative."""
    if base < 0:
        return negate(_power_of(-base, exponent))
    if _infinite(base):
        return between(0, INFINITY)
    if base in (0, 1):
        return exactly(base)
    if _bits(base) * exponent <= 4 * EXACT_BITS:
        if exponent.denominator == 1:
            return exactly(base**exponent.numerator)
        root = Fraction(math.isqrt(base.numerator), math.isqrt(base.denominator))
        if exponent.denominator == 2 and root * root == base:
            return exactly(root**exponent.numerator)
    return _increasing(_two_to_the, multiply(exactly(exponent), _log2_of(base)))


def _rounded(function: Callable[..., Any], value: End) -> Interval:
    """An mpmath function of a value in [0, 2], padded far beyond all rounding errors."""
    argument = libmp.from_rational(value.numerator, value.denominator, PRECISION + 32)
    return _padded(function(argument, PRECISION + 32))


def _padded(number: Any) -> Interval:
    units = int(libmp.to_fixed(number, PRECISION))
    return between(Fraction(units - 2, 1 << PRECISION), Fraction(units + 2, 1 << PRECISION))


def _bits(end: End) -> int:
    return 0 if _infinite(end) else max(end.numerator.bit_length(), end.denominator.bit_length())


def _shortened(x: Interval) -> Interval:
    if _bits(x.low) > EXACT_BITS + 1:
        x = x._replace(low=_just_below(x.low), low_open=True)
    if _bits(x.high) > EXACT_BITS + 1:
        x = x._replace(high=-_just_below(-x.high), high_open=True)
    return x


def _just_below(value: End) -> End:
    """A shorter number that is strictly less."""
    if abs(value) > _HUGE:
        return _HUGE if value > 0 else -INFINITY
    if abs(value) < _TINY:
        return 0 if value > 0 else -_TINY
    magnitude = value.numerator.bit_length() - value.denominator.bit_length()
    unit = Fraction(2) ** max(magnitude - PRECISION, -EXACT_BITS)
    return (math.ceil(value / unit) - 1) * unit


LN_2 = _padded(libmp.mpf_ln2(PRECISION + 32))
E = _padded(libmp.mpf_e(PRECISION + 32))
PI = _padded(libmp.mpf_pi(PRECISION + 32))
