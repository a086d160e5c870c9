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


def standard_error(samples: Array) -> float:
    return float(samples.std(ddof=1)) / math.sqrt(len(samples)) if len(samples) > 1 else math.inf


def student(mean: float, error: float, freedom: int, confidence: float) -> Estimate:
    """Student's two-sided interval, from a standard error and its degrees of freedom."""
    from scipy.special import stdtrit

    level = (1 + positive(confidence, "the confidence", 1 - 1e-12)) / 2
    spread = float(stdtrit(freedom, level)) * error if freedom else math.inf
    return Estimate(mean, mean - spread, mean + spread)


def estimate(samples: Array, confidence: float = 0.95) -> Estimate:
    """The mean with its interval. One sample gives an infinite interval."""
    return student(float(samples.mean()), standard_error(samples), len(samples) - 1, confidence)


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
