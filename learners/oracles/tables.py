"""Oracles that try every hypothesis. A hypothesis is the position of its row."""

from __future__ import annotations

from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

import dims
from dims.arrays import Array, Floats
from dims.errors import InputError
from dims.game import Game
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from learners.arguments import require_room
from learners.losses import ABSOLUTE, Loss, LossFunction
from learners.oracles.base import Examples, Minimum, Oracle, as_slopes, per_point

CELLS_AT_ONCE = 1 << 20


class Listed(Oracle):
    """An oracle that can give the loss of every hypothesis, which Hedge needs."""

    size: int

    @abstractmethod
    def columns(self, x: Array) -> Floats:
        """Every hypothesis at the points `x`, on a new last axis."""

    def totals(self, examples: Examples) -> Floats:
        """The weighted loss of every hypothesis, as (runs, hypotheses)."""
        x, y, weights, loss, known = examples
        if known is not None:
            return known
        if weights.shape[1] == 1:
            return weights * loss(self.columns(x[:, 0]), y)
        if len(x) == len(y) == 1:
            return weights @ loss(self.columns(x[0]), y.T)
        x, y = np.broadcast_arrays(x, y)
        sums = np.zeros((len(weights), self.size))
        step = max(1, CELLS_AT_ONCE // sums.size)
        for start in range(0, x.shape[1], step):
            at = slice(start, start + step)
            sums += (weights[:, None, at] @ loss(self.columns(x[:, at]), y[:, at, None]))[:, 0]
        return sums

    def prepared(self, examples: Examples) -> Examples:
        return examples._replace(totals=self.totals(examples))

    def solve(self, *parts: Examples) -> Minimum:
        totals = sum(map(self.totals, parts[1:]), self.totals(parts[0]))
        best = totals.argmin(axis=1)
        return Minimum(best, totals[np.arange(len(best)), best])

    def checked_hypotheses(self, given: list[Any]) -> Array:
        rows = np.array(given)
        if (
            rows.ndim > 1
            or rows.dtype.kind not in "iu"
            or rows.min() < 0
            or rows.max() >= self.size
        ):
            raise InputError(f"a hypothesis is the position of a row, from 0 to {self.size - 1:,}")
        return rows

    def random_hypothesis(self, rng: Generator, runs: int) -> Array:
        return rng.integers(self.size, size=runs)


class Table(Listed):
    """A class with values in [0, 1] or with two labels, or a `dims.Game`.

    With `costs`, the rows are 0/1 vectors, and the adversary plays a cost for each column.

    >>> Table([[0, 0], [1, 0], [1, 1]]).erm(x=[0, 1], y=[1, 1], weights=[2, -1])
    Minimum(hypothesis=1, value=-1.0)
    """

    def __init__(
        self, rows: ClassLike, loss: Loss | LossFunction = ABSOLUTE, *, costs: bool = False
    ) -> None:
        self.hypothesis_class = H = as_class(rows)
        self.size, points = H.shape
        if not self.size or not points:
            raise InputError("a game needs at least one hypothesis and one point")
        require_room(self.size * points, "the table")
        if isinstance(H, Game) and not costs:
            if loss is not ABSOLUTE:
                raise InputError("a game holds its own losses, and takes no other")
            super().__init__(points, moves="columns")
            matrix, self.loss_range = H.losses(), float(H.loss_range)
        else:
            super().__init__(points, loss, "costs" if costs else "labels")
            matrix = unit_values(H)
        self.binary = bool(((matrix == 0) | (matrix == 1)).all())
        if costs:
            require_binary(self, "a game of cost vectors")
            self.loss_range = float(matrix.sum(axis=1).max())
        self._by_point = np.ascontiguousarray(matrix.T)

    @cached_property
    def vc(self) -> int:  # type: ignore[override]
        return dims.vc(self.hypothesis_class).value

    def separating_points(self) -> Array:
        H = self.hypothesis_class
        if H.is_binary:
            return self.points_of(dims.d_structure(H, method="greedy").witness)
        # The fewest columns may have so small a gap that they promise nothing.
        return self.points_of(dims.structure.best_regret(H, method="greedy").structure)

    def checked_points(self, x: Any) -> Array:
        """Text is taken as names, and numbers as positions."""
        given = np.asarray(x)
        if given.dtype.kind in "UO" and all(isinstance(name, str) for name in given.flat):
            x = self.hypothesis_class.point_indices(given.ravel().tolist()).reshape(given.shape)
        return super().checked_points(x)

    def separates(self, points: Array) -> bool:
        return len(self.hypothesis_class.subclass(points=points)) == self.size

    def columns(self, x: Array) -> Floats:
        return self._by_point[x]

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return self._by_point[x, hypothesis[:, None]]

    def totals(self, examples: Examples) -> Floats:
        if self.binary and examples.totals is None and 8 * examples.x.shape[1] > self.points + 8:
            x, slopes, constant = as_slopes([examples])  # one matrix product for many examples
            return per_point(x, slopes, self.points) @ self._by_point + constant[:, None]
        return super().totals(examples)


class Experts(Listed):
    """`count` experts; the adversary plays a loss in [0, 1] for each."""

    def __init__(self, count: int) -> None:
        super().__init__(count, moves="costs")
        self.size = self.points
        self._all = super().every_point()

    def every_point(self) -> Array:
        return self._all

    def columns(self, x: Array) -> Floats:
        require_room(x.size * self.size, "the experts' table")
        return np.asarray(x[..., None] == self._all[0], np.float64)

    def values(self, hypothesis: Array, x: Array) -> Floats:
        return np.equal(hypothesis[:, None], x).astype(np.float64)

    def totals(self, examples: Examples) -> Floats:
        if examples.x is self._all:
            return examples.weights
        x, slopes, constant = as_slopes([examples])
        return per_point(x, slopes, self.size) + constant[:, None]

    def cost(self, hypothesis: Array, examples: Examples) -> Floats:
        return self.totals(examples)[np.arange(len(hypothesis)), hypothesis]


def has_unit_values(H: HypothesisClass) -> bool:
    return H.labels.numeric and H.labels.number(0) >= 0 and H.labels.number(-1) <= 1


def unit_values(H: HypothesisClass) -> Floats:
    """The values in [0, 1]. Any other two labels, such as -1/+1 or no/yes, become 0 and 1."""
    if has_unit_values(H):
        return H.floats()
    if H.is_binary:
        return H.bits().astype(np.float64)
    raise InputError(
        "learners predict values between 0 and 1: rescale the class, "
        "or make it a game, by dims.Game or --entries, if it holds losses or payoffs"
    )


def as_oracle(problem: Any) -> Oracle:
    return problem if isinstance(problem, Oracle) else Table(problem)


def require_table(oracle: Oracle, what: str) -> Table:
    if not isinstance(oracle, Table):
        raise InputError(f"{what} needs the class as a table, and not only its oracle")
    return oracle


def require_binary(oracle: Oracle, what: str) -> None:
    if not oracle.binary:
        raise InputError(f"{what} needs a class whose values are 0 and 1")


def require_moves(oracle: Oracle, what: str, *moves: str) -> None:
    if oracle.moves not in moves:
        games = {
            "labels": "labelled points",
            "columns": "a game's columns",
            "costs": "cost vectors",
        }
        raise InputError(
            f"{what} is for {' or '.join(games[kind] for kind in moves)}, "
            f"and here the adversary plays {games[oracle.moves]}"
        )
