"""Adversaries whose moves do not depend on the learner."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.random import Generator

from dims.errors import InputError
from learners.arguments import positive
from learners.distributions import Distribution
from learners.losses import ABSOLUTE
from learners.oracles.base import Examples
from learners.protocols import Adversary, Rehearsal


class IID(Adversary):
    """Independent draws: a point or column from `mu`, or 0/1 costs with the given `means`.

    The label is that of `target`, by default a random hypothesis in each run. With probability
    `noise` it is flipped to 1 - y, so 0.5 gives fair labels.
    """

    oblivious = iid = True
    sigma = 1.0

    def __init__(
        self, mu: Any = None, *, target: Any = None, noise: float = 0, means: Any = None
    ) -> None:
        self._masses, self._target, self._means = mu, target, means
        self.noise = positive(noise, "noise", 1, zero=True)
        self.realisable = not self.noise

    def reset(self, rng: Generator) -> None:
        oracle = self.oracle
        for given, name, moves in (
            (self._masses is not None, "mu", ("labels", "columns")),
            (self._target is not None or self.noise, "a target or noise", ("labels",)),
            (self._means is not None, "means", ("costs",)),
        ):
            if given and oracle.moves not in moves:
                raise InputError(f"{name} has no meaning when the adversary plays {oracle.moves}")
        self.mu = self._points = Distribution(oracle.points, self._masses)
        if oracle.moves == "costs":
            self.means = oracle.examples(
                None, 0.5 if self._means is None else self._means, 1
            ).weights
        elif oracle.moves == "labels" and self._target is None:
            self.target = oracle.random_hypothesis(rng, self.runs)
        elif oracle.moves == "labels":
            self.target = oracle.checked_hypotheses([self._target] * self.runs)

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        if self.oracle.moves == "costs":
            return None, 1.0 * (rng.random((self.runs, self.oracle.points)) < self.means)
        x = self._points.sample(rng, self.runs)
        if self.oracle.moves == "columns":
            return None, x
        y = self.oracle.values(self.target, x[:, None])[:, 0]
        return x, np.where(rng.random(self.runs) < self.noise, 1 - y, y)


class FixedSequence(Adversary):
    """Plays `y[t]` in round t, at the point `x[t]` if the game has points.

    An entry holds one move for all runs, or one for each.
    """

    oblivious = True

    def __init__(self, *, y: Any, x: Any = None) -> None:
        self._x, self._y = (
            given.to_numpy() if hasattr(given, "to_numpy") else given for given in (x, y)
        )
        if x is not None and len(x) != len(y):
            raise InputError(f"there are {len(x):,} points and {len(y):,} labels")

    def reset(self, rng: Generator) -> None:
        if len(self._y) < self.rounds:
            raise InputError(f"the sequence has {len(self._y):,} moves, not {self.rounds:,}")
        if self.oracle.moves == "labels":
            moves = [self.oracle.examples(*self._at(t), self.runs) for t in range(self.rounds)]
            x, y = np.hstack([move.x for move in moves]), np.hstack([move.y for move in moves])
            best = self.oracle.solve(Examples(x, y, np.ones(x.shape), ABSOLUTE)).hypothesis
            self.realisable = bool(np.abs(self.oracle.values(best, x) - y).max() < 1e-13)

    def _at(self, t: int) -> tuple[Any, Any]:
        return None if self._x is None else self._x[t], self._y[t]

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        return self._at(t)
