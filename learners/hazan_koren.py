"""The instance of Hazan and Koren (STOC 2016), on which an oracle cannot replace sqrt(N) work."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats
from dims.errors import InputError
from learners.arguments import require_room, whole
from learners.oracles.base import Examples, Minimum, Oracle, as_slopes, per_point
from learners.predictors import Choice, Predictor
from learners.protocols import Adversary, Guarantee, Learner, Rehearsal


class HazanKoren(Oracle):
    """N = r^2 actions for each side, in r blocks that each hide one good action.

    The loss is 0 if both actions are good and the learner's is not the earlier, and otherwise 1.
    Action N is always bad, and wins ties, so that the oracle reveals nothing that it was not
    given. `smoothed` makes it a class, h(x) = 1 - loss, on which every adversary is 1/N-smooth.
    """

    def __init__(self, blocks: int, *, smoothed: bool = False) -> None:
        self.blocks = whole(blocks, "the number of blocks")
        super().__init__(self.blocks**2, moves="labels" if smoothed else "columns")
        require_room(self.points, "the instance")
        self.size, self.vc = self.points + 1, 1
        self.hide(np.random.default_rng(0), 1)

    def hide(self, rng: Generator, runs: int) -> Array:
        """Draw each run's good actions anew."""
        places = rng.integers(self.blocks, size=(runs, self.blocks))
        self._good: Array = self.blocks * np.arange(self.blocks) + places
        return self._good

    def _is_good(self, actions: Array) -> Array:
        block = np.minimum(actions // self.blocks, self.blocks - 1)
        good: Array = np.take_along_axis(self._good, block, axis=1) == actions
        return good

    def values(self, hypothesis: Array, x: Array) -> Floats:
        action = hypothesis[:, None]
        wins = self._is_good(action) & self._is_good(x) & (action >= x)
        return (wins if self.moves == "labels" else ~wins).astype(np.float64)

    def solve(self, *parts: Examples) -> Minimum:
        x, slopes, constant = as_slopes(parts)
        if self.moves == "columns":  # the value is 1 - wins
            slopes, constant = -slopes, constant + slopes.sum(axis=1)
        # The k-th good action wins against the first k; the first minimum is one that was listed.
        sums = per_point(1 + x // self.blocks, slopes * self._is_good(x), 1 + self.blocks).cumsum(1)
        best = sums.argmin(axis=1)
        good = np.take_along_axis(self._good, np.maximum(best - 1, 0)[:, None], axis=1)[:, 0]
        return Minimum(np.where(best, good, self.points), constant + sums.min(axis=1))


def _instance(oracle: Oracle, name: str) -> HazanKoren:
    if not isinstance(oracle, HazanKoren):
        raise InputError(f"{name} plays only on the Hazan-Koren instance")
    return oracle


class HazanKorenAdversary(Adversary):
    """Plays the good actions in order, one in each of r rounds; the last of them has no loss."""

    oblivious = realisable = True

    def reset(self, rng: Generator) -> None:
        instance = _instance(self.oracle, self.name)
        if self.rounds > instance.blocks:
            raise InputError(f"this instance lasts {instance.blocks:,} rounds, one for each block")
        self._good = instance.hide(rng, self.runs)

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        return (self._good[:, t], 1) if self.oracle.moves == "labels" else (None, self._good[:, t])


def forced_regret(blocks: int, probes: float) -> float:
    """The least expected regret in r rounds, after passing `probes` unseen actions to the oracle.

    >>> forced_regret(10, 0), forced_regret(10, 5), forced_regret(10, 50)
    (4.5, 1.0, 0.0)
    """
    unseen = max(blocks - probes, 1)
    return unseen * (unseen - 1) / (2 * blocks)


class BlockScanner(Learner):
    """Meets `forced_regret`: lists `probes` actions of the last block, then plays the others."""

    oracle_efficient = True

    def __init__(self, problem: Any, probes: int = 0) -> None:
        super().__init__(problem)
        self._blocks = _instance(self.oracle, self.name).blocks
        self.probes = min(whole(probes, "probes", 0), self._blocks)

    def reset(self) -> None:
        self._first = self.oracle.points - self._blocks
        self._action: Array | None = None

    def _playing(self) -> Array:
        if self._action is None:
            sign = -1.0 if self.oracle.moves == "labels" else 1.0
            listed = self._first + np.arange(self.probes)[None]
            weights = np.full((self.runs, self.probes), sign)
            found = self.oracle.minimise(Examples.linear(listed, weights)).hypothesis
            self._action = np.where(found < self.oracle.points, found, self._first + self.probes)
        return self._action

    def commit(self, rng: Generator) -> Predictor:
        return Choice(self.oracle, self._playing())

    def update(self, move: Examples) -> None:
        lost = self.oracle.cost(self._playing(), move) > 0
        self._action = np.minimum(self._playing() + lost, self.oracle.points - 1)

    def guarantee(self) -> Guarantee:
        statement = "E regret = (r - Q)(r - Q - 1) / (2 r) in r rounds, which no learner beats"
        return Guarantee(statement)
