"""Adversaries that walk down a shattered tree, and so force mistakes or regret."""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.random import Generator

import dims
from dims.arrays import Array
from dims.errors import InputError
from dims.exact import Number, as_scale
from dims.witnesses import ShatteredTree
from learners.arguments import positive
from learners.distributions import LARGEST_MACHINE_POINT, Distribution
from learners.oracles.base import Oracle
from learners.oracles.lines import Thresholds
from learners.oracles.tables import has_unit_values, require_binary, require_moves, require_table
from learners.protocols import Adversary, Rehearsal


def mean_walk(steps: int) -> float:
    """E|S| for the sum S of this many fair signs.

    >>> [round(mean_walk(steps), 9) for steps in range(5)]
    [0.0, 1.0, 1.0, 1.5, 1.5]
    """
    half = (steps + 1) // 2
    log_share = math.lgamma(2 * half + 1) - 2 * math.lgamma(half + 1) - half * math.log(4)
    return 2 * half * math.exp(log_share)


def _tree(oracle: Oracle, name: str, given: Any, alpha: Number | None = None) -> ShatteredTree:
    require_moves(oracle, name, "labels")
    H = require_table(oracle, name).hypothesis_class
    if given is None and alpha is not None and has_unit_values(H):
        return dims.sfat(H, alpha).witness
    if given is None:
        require_binary(oracle, f"{name}, without alpha,")
        return dims.littlestone(H).witness
    tree = getattr(given, "witness", given)
    if not (isinstance(tree, ShatteredTree) and np.array_equal(tree.hypothesis_class, H)):
        raise InputError(f"{name} needs a shattered tree of the class that is being learned")
    return tree


class TreeAdversary(Adversary):
    """Contradicts the learner at each node of a deepest tree, then follows the leaf's hypothesis.

    A deterministic learner makes Ldim mistakes. `tree` may be a result of `dims.littlestone`.
    """

    realisable = True

    def __init__(self, tree: Any = None) -> None:
        self._given = tree

    def reset(self, rng: Generator) -> None:
        require_binary(self.oracle, self.name)
        self.tree = _tree(self.oracle, self.name, self._given)
        self._node = np.zeros(self.runs, np.int64)

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        points = self.tree.splits.point
        if t < self.tree.depth:
            x = points[self._node]
            y = rehearse().expected(x[:, None], np.asarray)[0][:, 0] < 0.5
            self._node = 2 * self._node + 1 + y
            return x, y
        x = rng.integers(self.oracle.points, size=self.runs)
        return x, self.oracle.values(self.tree.rows[self._node - len(points)], x[:, None])[:, 0]


class _MajorityWalk(Adversary):
    """Asks each level of a tree equally often, with fair labels, and descends by the majority."""

    oblivious = True
    gap = 1.0

    def plan(self, depth: int) -> None:
        self.depth = min(depth, self.rounds)
        self.repeats = self.rounds // max(self.depth, 1)
        self._votes = np.zeros(self.runs, np.int64)

    @abstractmethod
    def ask(self, rng: Generator) -> Array: ...

    @abstractmethod
    def descend(self, above: Array) -> None: ...

    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        if t % self.repeats == 0 and 0 < t // self.repeats < self.depth:
            self.descend(self._votes > 0)
            self._votes[:] = 0
        y = rng.integers(2, size=self.runs)
        self._votes += 2 * y - 1
        return self.ask(rng), y

    @property
    def forced_regret(self) -> float:
        """In the last game, a lower bound on every learner's expected regret, in absolute loss."""
        return self.gap * self.depth * mean_walk(self.repeats) / 2


class RepeatedTree(_MajorityWalk):
    """Forces regret of about sqrt(Ldim T / 8), or alpha sqrt(sfat T / 8) at scale `alpha`."""

    def __init__(self, tree: Any = None, *, alpha: Number | None = None) -> None:
        self._given, self._alpha = tree, None if alpha is None else as_scale(alpha)

    def reset(self, rng: Generator) -> None:
        tree = _tree(self.oracle, self.name, self._given, self._alpha)
        self._points = tree.splits.point if tree.depth else np.zeros(1, np.int64)
        if tree.depth and has_unit_values(tree.hypothesis_class):
            values = tree.hypothesis_class.labels.floats()
            self.gap = float((values[tree.splits.above] - values[tree.splits.below]).min())
        self._node = np.zeros(self.runs, np.int64)
        self.plan(tree.depth)

    def ask(self, rng: Generator) -> Array:
        return self._points[self._node]

    def descend(self, above: Array) -> None:
        self._node = 2 * self._node + 1 + above


class _Bisection(_MajorityWalk):
    """The tree of a binary search for a threshold among `count` places on the line."""

    def search(self, count: int) -> None:
        self.plan((count + 1).bit_length() - 1)
        self._low = np.zeros(self.runs, object if count > LARGEST_MACHINE_POINT else np.int64)
        self._high = self._low + count

    @property
    def middle(self) -> Array:
        middle: Array = self._low + (self._high - self._low) // 2
        return middle

    def descend(self, above: Array) -> None:
        middle = self.middle
        self._low = np.where(above, middle + 1, self._low)
        self._high = np.where(above, self._high, middle)


class ThresholdAdversary(_Bisection):
    """Forces regret T/2 with realisable data, on `Thresholds(n)` with n >= 2^T - 1."""

    realisable = True

    def reset(self, rng: Generator) -> None:
        points = self.oracle.points
        if not isinstance(self.oracle, Thresholds) or (points + 1).bit_length() <= self.rounds:
            raise InputError(
                f"{self.name} needs the thresholds oracle on 2^{self.rounds} - 1 points or more"
            )
        self.search(points)

    def ask(self, rng: Generator) -> Array:
        return self.middle


class Blocks(_Bisection):
    """The sigma-smooth repeated tree: a binary search among consecutive blocks of mass >= sigma.

    It plays on any class; `forced_regret`, about sqrt(T log2(1/sigma) / 8), is for thresholds.
    """

    def __init__(self, sigma: float, mu: Any = None) -> None:
        self.sigma, self._masses = positive(sigma, "sigma", 1), mu

    def reset(self, rng: Generator) -> None:
        require_moves(self.oracle, self.name, "labels")
        self.mu = mu = Distribution(self.oracle.points, self._masses)
        enough = self.sigma * (1 - 1e-12)
        if mu.uniform:
            top, bottom = enough.as_integer_ratio()
            self._width = -(-mu.points * top // bottom)
            self.search(mu.points // self._width)
            return
        self._before = before = np.concatenate([[0], np.cumsum(mu.masses)])
        ends = [0]
        while (
            end := max(before.searchsorted(before[ends[-1]] + enough), ends[-1] + 1)
        ) <= mu.points:
            ends.append(end)
        self._ends = before[ends]
        self.search(len(ends) - 1)

    def ask(self, rng: Generator) -> Array:
        if self.mu and self.mu.uniform:
            inside = Distribution(self._width).sample(rng, self.runs)
            large = self.mu.points > LARGEST_MACHINE_POINT
            x: Array = self.middle.astype(object if large else np.int64) * self._width + inside
            return x
        mass = rng.uniform(self._ends[self.middle], self._ends[self.middle + 1])
        return self._before[:-1].searchsorted(mass, "right") - 1
