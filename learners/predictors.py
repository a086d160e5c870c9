"""What a learner commits to for one round, in every run at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dims.arrays import Array, Floats, Ints
from learners.distributions import draw_from
from learners.oracles.base import Examples, Oracle
from learners.oracles.tables import Listed


class Predictor:
    """`hypothesis` holds each run's member of the class, or None for an improper predictor."""

    oracle: Oracle
    hypothesis: Any = None

    def values(self, x: Array) -> Array:
        """The predictions, as (runs, points asked); one row of `x` may stand for all runs."""
        return self.oracle.values(self.hypothesis, x)

    def __call__(self, x: Any) -> Array:
        """Each run's prediction at one point, or at a point of its own."""
        return self.values(self.oracle.checked_points(x).reshape(-1, 1))[:, 0]

    def expected(self, x: Array, *functions: Callable[[Floats], Floats]) -> list[Floats]:
        """The mean of each function of the predictions, shaped like `values`."""
        values = self.values(x)
        return [function(values) for function in functions]

    def score(self, move: Examples) -> tuple[Floats, Array | None]:
        """The round's loss, and the prediction if there is a point to predict at."""
        if self.oracle.moves != "labels":
            return self.oracle.cost(self.hypothesis, move), None
        values = self.values(move.x)
        return move.loss(values, move.y)[:, 0], values[:, 0]


@dataclass(eq=False)
class Choice(Predictor):
    """A member of the class."""

    oracle: Oracle
    hypothesis: Any


@dataclass(eq=False)
class Rule(Predictor):
    """Any function from each run's point to its prediction."""

    oracle: Oracle
    runs: int
    function: Callable[[Array], Any]

    def values(self, x: Array) -> Floats:
        asked = np.broadcast_to(x, (self.runs, x.shape[1]))
        return np.array([self.function(column) for column in asked.T], np.float64).T


@dataclass(eq=False)
class Mixture(Predictor):
    """A draw from a known law on `experts`. It is scored by its expected loss, without noise."""

    oracle: Oracle
    experts: Listed
    law: Floats
    uniforms: Floats
    members: Array | None = None  # each expert as a hypothesis of the oracle, if they differ

    @cached_property
    def hypothesis(self) -> Ints:
        drawn = draw_from(self.law, self.uniforms)
        return drawn if self.members is None else self.members[drawn]

    def expected(self, x: Array, *functions: Callable[[Floats], Floats]) -> list[Floats]:
        values = np.moveaxis(self.experts.columns(x), -1, 0)
        tables = (function(values).swapaxes(0, 1) for function in functions)
        return [self.law @ t[0] if len(t) == 1 else (self.law[:, None] @ t)[:, 0] for t in tables]

    def score(self, move: Examples) -> tuple[Floats, Array | None]:
        prediction = self.values(move.x)[:, 0] if self.oracle.moves == "labels" else None
        return np.vecdot(self.law, self.experts.totals(move)), prediction
