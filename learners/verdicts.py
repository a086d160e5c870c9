"""Means with confidence intervals, and what they say about a bound."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple, TypeAlias

from dims.arrays import Array
from learners.arguments import positive

Verdict: TypeAlias = Literal["within", "violated", "undecided", "vacuous", "no bound"]

ROUNDING = 1e-7


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        spread = self.high - self.mean
        return f"{self.mean:.2f}" + (f" +- {spread:.2f}" if math.isfinite(spread) else "")


def estimate(samples: Array, confidence: float = 0.95) -> Estimate:
    """The mean, with Student's two-sided interval. One sample gives an infinite interval."""
    from scipy.special import stdtrit

    level, count = (1 + positive(confidence, "the confidence", 1 - 1e-12)) / 2, len(samples)
    mean, spread = float(samples.mean()), math.inf
    if count > 1:
        spread = float(stdtrit(count - 1, level) * samples.std(ddof=1)) / math.sqrt(count)
    return Estimate(mean, mean - spread, mean + spread)


def compare(low: float, high: float, bound: float | None, trivial: float = math.inf) -> Verdict:
    """Whether a quantity known to lie from `low` to `high` is at most `bound`.

    A bound of `trivial` or more holds for any learner at all, so it is never passed.
    """
    if bound is None:
        return "no bound"
    if bound >= trivial:
        return "vacuous"
    if high <= bound + ROUNDING:
        return "within"
    return "violated" if low > bound + ROUNDING else "undecided"
