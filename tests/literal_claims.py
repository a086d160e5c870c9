"""Random expressions, with their values at one scale from plain high-precision arithmetic."""

import operator
from fractions import Fraction

import mpmath
from hypothesis import strategies as st

DIGITS = 120


class TooClose(Exception):
    """Plain numerics cannot call this one."""


def real(x):
    return mpmath.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def _mixed(operation):
    def apply(x, y):
        exact = isinstance(x, Fraction) and isinstance(y, Fraction)
        return operation(x, y) if exact else operation(real(x), real(y))

    return apply


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < mpmath.mpf(10) ** -80:
        raise TooClose
    return (x > 0) - (x < 0)


def _floor(x):
    if isinstance(x, Fraction):
        return Fraction(x // 1)
    sign(x - mpmath.nint(x))
    return Fraction(int(mpmath.floor(x)))


def _divide(x, y):
    return _mixed(operator.truediv)(x, y) if sign(y) else None


def _power(x, y):
    if abs(real(y)) > 50 or abs(real(x)) > 1e9:
        raise TooClose
    if isinstance(y, Fraction) and y.denominator == 1:
        return None if y < 0 and not sign(x) else x ** int(y)
    if sign(x) > 0:
        return real(x) ** real(y)
    if sign(x) < 0:
        sign(real(y) - mpmath.nint(real(y)))
    return Fraction(0) if not sign(x) and sign(y) > 0 else None


difference = _mixed(operator.sub)
UNARY = {
    "log2": lambda x: mpmath.log(real(x), 2) if sign(x) > 0 else None,
    "ln": lambda x: mpmath.log(real(x)) if sign(x) > 0 else None,
    "sqrt": lambda x: _power(x, Fraction(1, 2)),
    "exp": lambda x: _power(+mpmath.e, x),
    "abs": abs,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
}
BINARY = {
    "({} + {})": _mixed(operator.add),
    "({} - {})": difference,
    "({} * {})": _mixed(operator.mul),
    "({} / {})": _divide,
    "({}^{})": _power,
    "max({}, {})": lambda x, y: x if sign(difference(x, y)) > 0 else y,
    "min({}, {})": lambda x, y: x if sign(difference(x, y)) < 0 else y,
}


def _combine(template, function, *parts):
    def value(a):
        arguments = [part(a) for _, part in parts]
        return None if any(x is None for x in arguments) else function(*arguments)

    return template.format(*(text for text, _ in parts)), value


_leaves = st.sampled_from(
    [("a", lambda a: a)] * 5
    + [(f"({c})", lambda a, c=c: Fraction(c)) for c in ("0", "1", "2", "3", "1/2", "2/3", "-1")]
    + [("e", lambda a: +mpmath.e)]
)
# Pairs of text and a function of the scale, which gives None where the value is undefined.
expressions = st.recursive(
    _leaves,
    lambda inner: (
        st.builds(lambda f, x: _combine(f + "({})", UNARY[f], x), st.sampled_from([*UNARY]), inner)
        | st.builds(
            lambda f, x, y: _combine(f, BINARY[f], x, y), st.sampled_from([*BINARY]), inner, inner
        )
    ),
    max_leaves=5,
)
