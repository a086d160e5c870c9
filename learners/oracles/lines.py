"""Thresholds and intervals on a line of any length, without a matrix."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats
from learners.distributions import Distribution
from learners.losses import ABSOLUTE, Loss, LossFunction
from learners.oracles.base import Examples, Minimum, Oracle, as_slopes, per_point


class Thresholds(Oracle):
    """The hypothesis w = 0..n is 1 on the first w points. n may be a big integer.

    >>> Thresholds(10**30).erm(x=[7, 10**20, 10**25], y=[1, 1, 0])
    Minimum(hypothesis=100000000000000000001, value=0.0)
    """

    def __init__(self, points: int, loss: Loss | LossFunction = ABSOLUTE) -> None:
        super().__init__(points, loss)
        self.size, self.vc = self.points + 1, 1

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return (x < hypothesis[:, None]).astype(np.float64)

    def solve(self, *parts: Examples) -> Minimum:
        cuts, sums, constant = _prefix_sums(parts, self.points)
        best = np.arange(len(sums)), sums.argmin(axis=1)
        return Minimum(cuts[best], constant + sums[best])

    def random_hypothesis(self, rng: Generator, runs: int) -> Array:
        return Distribution(self.points + 1).sample(rng, runs)


class Intervals(Oracle):
    """The hypothesis (a, b) is 1 where a <= x < b. The empty interval is (0, 0).

    >>> Intervals(100).erm(x=[3, 40, 60, 90], y=[0, 1, 1, 0])
    Minimum(hypothesis=[4, 61], value=0.0)
    """

    def __init__(self, points: int, loss: Loss | LossFunction = ABSOLUTE) -> None:
        super().__init__(points, loss)
        self.size, self.vc = 1 + self.points * (self.points + 1) // 2, min(self.points, 2)

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return ((hypothesis[:, :1] <= x) & (x < hypothesis[:, 1:])).astype(np.float64)

    def solve(self, *parts: Examples) -> Minimum:
        cuts, sums, constant = _prefix_sums(parts, self.points)
        runs, peaks = np.arange(len(sums)), np.maximum.accumulate(sums, axis=1)
        end = (sums - peaks).argmin(axis=1)
        start = (sums == peaks[runs, end, None]).argmax(axis=1)
        interval = np.stack([cuts[runs, start], cuts[runs, end]], axis=1)
        return Minimum(interval, constant + sums[runs, end] - sums[runs, start])


def _prefix_sums(parts: Sequence[Examples], points: int) -> tuple[Array, Floats, Floats]:
    """Cuts of the line in increasing order, the sum of the slopes before each, and the constant."""
    x, slopes, constant = as_slopes(parts)
    runs, count = x.shape
    if points <= 4 * count:  # counting is then quicker than sorting
        sums = np.cumsum(per_point(x, slopes, points), axis=1)
        cuts = np.broadcast_to(np.arange(points + 1), (runs, points + 1))
    else:
        order = np.arange(runs)[:, None], np.argsort(x, axis=1)
        x, sums = x[order], np.cumsum(slopes[order], axis=1)
        # No cut parts equal points, so each takes the sum at the last of them.
        last = np.where(np.diff(x, append=points) > 0, np.arange(count), count)
        sums = sums[order[0], np.minimum.accumulate(last[:, ::-1], axis=1)[:, ::-1]]
        cuts = np.hstack([np.zeros((runs, 1), x.dtype), x + 1])
    return cuts, np.hstack([np.zeros((runs, 1)), sums]), constant
