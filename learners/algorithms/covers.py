"""Hedge on a cover of the class: near-optimal against smooth adversaries, but not efficient."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from dims.arrays import Array, Floats, Ints
from learners.algorithms.experts import Hedge, hedge_bound
from learners.algorithms.smoothed import Smoothed
from learners.arguments import optional_positive, require_room
from learners.distributions import Distribution, best_smooth
from learners.oracles.base import Oracle
from learners.oracles.lines import Thresholds
from learners.oracles.tables import Listed, Table, require_table
from learners.protocols import Guarantee


class HedgeOnCover(Smoothed, Hedge):
    """Hedge on centres that are within `radius`, by default 1/T, of every hypothesis.

    The distance is the largest mean of |h - c| under a sigma-smooth distribution.
    """

    def __init__(
        self, problem: Any, sigma: float, mu: Any = None, *, radius: float | None = None
    ) -> None:
        super().__init__(problem)
        self.tell(sigma, mu)
        self._radius = optional_positive(radius, "the radius")

    def listed(self) -> Listed:
        self.radius = self._radius or 1 / self.rounds
        if isinstance(self.oracle, Thresholds):
            self.members = _threshold_cover(self.mu, self.radius * self.sigma)
        else:
            table = require_table(self.oracle, self.name)
            self.members = _greedy_cover(table, self.mu.caps(self.sigma), self.radius)
        return _Centres(self.oracle, self.members)

    def guarantee(self) -> Guarantee:
        statement = "E regret <= sqrt(T ln|C| / 2) + G (T r + sqrt(2 T r ln N) + ln N / 3)"
        slope = self.oracle.loss.lipschitz
        slope = min(slope, 1) if self.oracle.binary else slope
        drift, log_size = self.rounds * self.radius, math.log(self.oracle.size or 1)
        bound = hedge_bound(self.log_size, self.rounds, self.eta)
        bound += slope * (drift + math.sqrt(2 * drift * log_size) + log_size / 3)
        return self.if_smooth(statement, bound if math.isfinite(bound) else None)


class _Centres(Listed):
    """Some hypotheses of an oracle, listed."""

    def __init__(self, oracle: Oracle, members: Array) -> None:
        super().__init__(oracle.points, oracle.loss)
        self._oracle, self._members, self.size = oracle, members, len(members)

    def values(self, hypothesis: Array, x: Array) -> Array:
        return self._oracle.values(self._members[hypothesis], x)

    def columns(self, x: Array) -> Floats:
        require_room(x.size * self.size, "the table of the cover")
        return self._oracle.values(self._members, x.reshape(1, -1)).T.reshape(*x.shape, -1)


def _greedy_cover(table: Table, caps: Floats, radius: float) -> Ints:
    """In order, each row that is farther than `radius` from those chosen before it."""
    if table.binary and radius < caps.min():
        return np.arange(table.size)  # one point of difference is already too far
    rows = table.columns(table.every_point()[0]).T
    centres, waiting = [], np.arange(table.size)
    while len(waiting):
        centres.append(waiting[0])
        gaps = np.abs(rows[waiting] - rows[waiting[0]])
        # Any one smooth distribution gives a lower bound, which rules most rows out unsorted.
        near = np.flatnonzero(gaps @ (caps / caps.sum()) <= radius)
        covered = near[np.vecdot(best_smooth(gaps[near], caps), gaps[near]) <= radius]
        waiting = np.delete(waiting, covered)
    return np.array(centres, np.int64)


def _threshold_cover(mu: Distribution, reach: float) -> Array:
    """The same cover of thresholds: each centre is more than `reach` in mass past the last."""
    if mu.uniform:
        top, bottom = reach.as_integer_ratio()
        step = mu.points * top // bottom + 1
        require_room(mu.points // step, "the cover")
        return np.array(range(0, mu.points + 1, step), object if mu.points >> 62 else np.int64)
    before = np.concatenate([[0], np.cumsum(mu.masses)])
    centres = [0]
    while (centre := int(before.searchsorted(before[centres[-1]] + reach, "right"))) < len(before):
        centres.append(centre)
    return np.array(centres)
