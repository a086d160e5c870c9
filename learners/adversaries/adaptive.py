"""Adversaries that choose a distribution each round, after seeing the learner's law."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError
from learners.arguments import optional_positive, require_room
from learners.distributions import Distribution, best_smooth, draw_from, require_smooth
from learners.oracles.tables import Listed, require_moves
from learners.protocols import Adversary, Rehearsal


class SmoothAdversary(Adversary):
    """A subclass writes `distribution` and `label`. One that is not sigma-smooth is rejected."""

    def __init__(self, sigma: float | None, mu: Any = None) -> None:
        self.sigma, self._masses = optional_positive(sigma, "sigma", 1) or 0.0, mu

    def reset(self, rng: Generator) -> None:
        require_moves(self.oracle, f"{self.name} with sigma", "labels", "columns")
        require_room(self.runs * self.oracle.points, "the distributions of all runs")
        self.mu = Distribution(self.oracle.points, self._masses)
        self.masses = self.mu.masses

    @abstractmethod
    def distribution(self, t: int, rehearse: Rehearsal) -> Any:
        """A mass for each point or column: one row for each run, or one for all."""

    @abstractmethod
    def label(self, x: Ints, rng: Generator) -> Any:
        """The labels of the points that were drawn."""

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        p = np.atleast_2d(np.asarray(self.distribution(t, rehearse), np.float64))
        require_smooth(p, self.masses, self.sigma)
        x = draw_from(p, rng.random(self.runs))
        return (x, self.label(x, rng)) if self.oracle.moves == "labels" else (None, x)


class BestResponse(SmoothAdversary):
    """Maximises the learner's expected loss in this round, within mass mu/sigma at each point.

    Without `sigma` it is unconstrained. Each point gets its worst label, or if `realisable` that of
    a hidden hypothesis. In a game, a column counts by the loss above its least entry, as one that
    is bad for every row causes no regret. With cost vectors, it charges 1 to the coordinates that
    are used most. It is myopic: it punishes predictable learners, and need not maximise regret.
    Where the learner's law is not explicit, it responds to an independent draw from it.
    """

    def __init__(
        self, sigma: float | None = None, mu: Any = None, *, realisable: bool = False
    ) -> None:
        super().__init__(sigma, mu)
        if mu is not None and sigma is None:
            raise InputError("mu has no meaning without sigma")
        self.realisable = realisable

    def reset(self, rng: Generator) -> None:
        if self.realisable:
            require_moves(self.oracle, "a realisable adversary", "labels")
        if self.oracle.moves == "costs" and not self.sigma:
            return
        super().reset(rng)
        self._caps = (
            self.mu.caps(self.sigma) if self.mu and self.sigma else np.ones(self.oracle.points)
        )
        self._least = np.zeros(1)
        if self.oracle.moves == "columns" and isinstance(self.oracle, Listed):
            self._least = self.oracle.columns(self.oracle.every_point()).min(axis=-1)
        if self.realisable:
            target = self.oracle.random_hypothesis(rng, self.runs)
            self._labels = self.oracle.values(target, self.oracle.every_point())

    def distribution(self, t: int, rehearse: Rehearsal) -> Floats:
        law, loss, x = rehearse(), self.oracle.loss, self.oracle.every_point()
        if self.oracle.moves == "columns":
            scores = law.expected(x, np.asarray)[0] - self._least
        elif self.realisable:
            [scores] = law.expected(x, lambda p: loss(p, self._labels))
        else:
            at_zero, at_one = law.expected(x, lambda p: loss(p, 0.0), lambda p: loss(p, 1.0))
            scores, self._labels = np.maximum(at_zero, at_one), at_one > at_zero
        return best_smooth(scores, self._caps)

    def label(self, x: Ints, rng: Generator) -> Array:
        return self._labels[np.arange(self.runs), x]

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        if self.oracle.moves != "costs":
            return super().move(t, rng, rehearse)
        [use] = rehearse().expected(self.oracle.every_point(), np.asarray)
        rank = np.argsort(np.argsort(-use, axis=1, kind="stable"), axis=1)
        return None, 1.0 * (rank < self.oracle.loss_range)
