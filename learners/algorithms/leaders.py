"""Follow the leader, after a perturbation that is made of examples: one oracle call a round."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array
from dims.errors import InputError
from learners.algorithms.structures import checked_structure
from learners.arguments import optional_positive, require_room
from learners.losses import ABSOLUTE
from learners.oracles.base import Examples, History
from learners.oracles.tables import require_binary, require_moves
from learners.predictors import Choice, Predictor
from learners.protocols import Guarantee, Learner


class OracleLearner(Learner):
    """Keeps the history, and reaches the class through the oracle alone."""

    oracle_efficient = True

    def reset(self) -> None:
        self.history = History(self.oracle, self.runs)

    def update(self, move: Examples) -> None:
        self.history.add(move)


class PerturbedLeader(OracleLearner):
    """A subclass writes `noise`. It is drawn anew each round, unless `redraw` is false."""

    def __init__(self, problem: Any, *, redraw: bool = True) -> None:
        super().__init__(problem)
        self.draws_once = not redraw

    def reset(self) -> None:
        super().reset()
        self._noise: list[Examples] | None = None

    def noise(self, rng: Generator) -> list[Examples]:
        return []

    def commit(self, rng: Generator) -> Predictor:
        if self._noise is None or not self.draws_once:
            self._noise = list(map(self.oracle.prepared, self.noise(rng)))
        best = self.oracle.minimise(self.history.examples, *self._noise)
        return Choice(self.oracle, best.hypothesis)


class FollowTheLeader(PerturbedLeader):
    """Plays the best hypothesis so far. That suits i.i.d. data, and an adversary can defeat it."""

    def guarantee(self) -> Guarantee:
        size, span = self.oracle.size, self.oracle.loss_range
        bound = span * (1 + 3.54 * math.sqrt(self.rounds * math.log(size))) if size else None
        return Guarantee("E regret <= R (1 + 3.54 sqrt(T ln N))", bound, requires="i.i.d.")


class _UniformCopies(PerturbedLeader):
    """Adds each of some moves to the history, with a real weight uniform on [0, width]."""

    def __init__(self, problem: Any, width: float | None = None, *, redraw: bool = True) -> None:
        super().__init__(problem, redraw=redraw)
        self._width = optional_positive(width, "the width")

    def hallucinate(self, moves: Examples, best_width: float) -> None:
        require_room(self.runs * moves.x.size, "the perturbation")
        self._moves, self.width = moves, self._width or best_width

    def noise(self, rng: Generator) -> list[Examples]:
        weights = self.width * rng.random((self.runs, self._moves.x.size))
        return [self._moves._replace(weights=weights)]


def _columns(x: Array) -> Examples:
    return Examples.linear(x, np.ones(x.shape))


class LinearFTPL(_UniformCopies):
    """Kalai and Vempala's rule for cost vectors: noise of width 1/epsilon on each coordinate."""

    def reset(self) -> None:
        super().reset()
        require_moves(self.oracle, self.name, "costs")
        # Hypotheses have at most R ones, so their l1 diameter is at most 2 R.
        best = math.sqrt(self.oracle.points * self.rounds / 2)
        self.hallucinate(_columns(self.oracle.every_point()), best)

    def guarantee(self) -> Guarantee:
        bound = self.oracle.points * self.rounds / self.width + 2 * self.width
        statement = "E regret <= R (n T / width + 2 width), for n coordinates"
        return Guarantee(statement, self.oracle.loss_range * bound)


class HallucinatedFTPL(_UniformCopies):
    """Hallucinates every one of the adversary's K moves: columns, or points with each label."""

    def reset(self) -> None:
        super().reset()
        require_moves(self.oracle, self.name, "columns", "labels")
        moves = _columns(self.oracle.every_point())
        if self.oracle.moves == "labels":
            require_binary(self.oracle, self.name)
            if self.oracle.loss is not ABSOLUTE:  # under it, any label is a mixture of 0 and 1
                raise InputError(f"{self.name} needs the absolute loss, or a game")
            pairs = np.arange(2 * self.oracle.points)[None]
            moves = Examples(pairs // 2, (pairs % 2).astype(float), np.ones(pairs.shape), ABSOLUTE)
        self.hallucinate(moves, math.sqrt(2 * self.rounds / moves.x.size))

    def guarantee(self) -> Guarantee:
        bound = self.rounds / self.width + self._moves.x.size * self.width / 2
        return Guarantee("E regret <= R (T / width + K width / 2)", self.oracle.loss_range * bound)


class GeneralizedFTPL(_UniformCopies):
    """Hallucinates only the d columns of a d-structure (Dudik et al., FOCS 2017).

    `structure` is an answer of `dims.d_structure` or `dims.structure`, or a list of columns. The
    default is found greedily: for a table by its regret bound, and for paths by its size. For any
    other oracle it is every point.
    """

    def __init__(
        self,
        problem: Any,
        structure: Any = None,
        *,
        width: float | None = None,
        redraw: bool = True,
    ) -> None:
        super().__init__(problem, width, redraw=redraw)
        self.columns, self.regret = checked_structure(self.oracle, structure)

    def reset(self) -> None:
        super().reset()
        self.hallucinate(_columns(self.columns[None]), self.regret.noise_width(self.rounds))

    def guarantee(self) -> Guarantee:
        d, kappa, delta = self.regret.d, self.regret.kappa, float(self.regret.delta or 1)
        return Guarantee(
            "E regret <= d G width / 2 + T d (kappa - 1) R^2 / (delta width), "
            f"with d = {d}, kappa = {kappa}, delta = {delta:g}, "
            f"column range G = {float(self.regret.column_range):g}, width = {self.width:.4g}",
            self.regret.at(self.rounds, self._width),
        )
