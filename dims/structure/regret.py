"""What a d-structure buys: the regret bound of Generalized FTPL."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from dims.errors import InputError
from dims.exact import Number, as_fraction, brief_number, format_number


@dataclass(frozen=True)
class RegretBound:
    """The expected regret of Generalized FTPL (Dudik et al., FOCS 2017) on a d-structure.

    Each of the d columns has at most `kappa` distinct values, at least `delta` apart and within
    a range of G (`column_range`). The game's losses lie in a range of R (`loss_range`). Each round
    adds each column to the history with a fresh weight, uniform on [0, B]. Over T rounds,

        E regret <= d G B / 2 + T d (kappa - 1) R^2 / (delta B).

    The first term is the cost of the noise. For the second, the leader's entry in one column has
    at most kappa - 1 breakpoints in that column's weight, and a round moves each by R / delta.

    >>> RegretBound(3, 2, Fraction(1), Fraction(1), Fraction(1)).at(200)
    60.0
    """

    d: int
    kappa: int
    delta: Fraction | None  # None if no column has two values
    loss_range: Fraction
    column_range: Fraction

    @property
    def _instability(self) -> Fraction:
        return (self.kappa - 1) * self.loss_range**2 / self.delta if self.delta else Fraction(0)

    @property
    def squared_coefficient(self) -> Fraction:
        """The square of `coefficient`, exactly."""
        return 2 * self.d**2 * self.column_range * self._instability

    @property
    def coefficient(self) -> float:
        """At the best B, the bound is this times the square root of T."""
        return root(self.squared_coefficient)

    def noise_width(self, rounds: Number) -> float:
        """The best B."""
        horizon = _horizon(rounds)
        return root(2 * horizon * self._instability / self.column_range) if self.delta else 0.0

    def at(self, rounds: Number, noise_width: Number | None = None) -> float:
        """The bound over this many rounds, at the best B or at the given one."""
        horizon = _horizon(rounds)
        if noise_width is None or not self.delta:
            return root(self.squared_coefficient * horizon)
        width = as_fraction(noise_width, "the noise width")
        if width <= 0:
            raise InputError(f"the noise width must be positive, not {noise_width!r}")
        bound = self.d * (self.column_range * width / 2 + horizon * self._instability / width)
        return root(bound**2)

    def lines(self) -> list[str]:
        if self.delta is None:
            return ["the learner has no choice to make, so its regret is 0"]
        return [
            f"kappa = {self.kappa}, delta = {brief_number(self.delta)}, "
            f"loss range {brief_number(self.loss_range)}",
            f"Generalized FTPL has expected regret <= {rounded(self.coefficient)} sqrt(T)",
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "kappa": self.kappa,
            "delta": None if self.delta is None else format_number(self.delta),
            "loss_range": format_number(self.loss_range),
            "regret_coefficient": self.coefficient if math.isfinite(self.coefficient) else None,
        }


def rounded(bound: float, up: bool = True) -> str:
    """A bound to four digits, rounded so that it stays one."""
    digits = Context(4, ROUND_CEILING if up else ROUND_FLOOR).create_decimal(repr(bound))
    return f"{float(digits):g}"


def root(square: Fraction) -> float:
    return float((Decimal(square.numerator) / square.denominator).sqrt())  # no overflow on the way


def _horizon(rounds: Number) -> Fraction:
    horizon = as_fraction(rounds, "the number of rounds")
    if horizon < 0:
        raise InputError(f"the number of rounds must be 0 or more, not {rounds!r}")
    return horizon
