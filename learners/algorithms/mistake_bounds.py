"""Improper learners that keep a version space: the hypotheses that agree with the past."""

from __future__ import annotations

import math
from abc import abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

import dims
from dims.arrays import Array, Bools
from dims.errors import InputError
from dims.exact import Number, as_scale
from dims.splits import ORDER, SplitRule
from learners.arguments import positive, require_room
from learners.oracles.base import Examples
from learners.oracles.tables import has_unit_values, require_binary, require_moves, require_table
from learners.predictors import Predictor, Rule
from learners.protocols import Guarantee, Learner

REMEMBERED_PREDICTIONS = 1 << 14
_ROUNDING = 1e-13  # a label this close to a value is that value


class _VersionSpaceLearner(Learner):
    proper = False
    needs_realisable = True
    rho = 0.0

    def __init__(self, problem: Any) -> None:
        super().__init__(problem)
        require_moves(self.oracle, self.name, "labels")
        self.table = require_table(self.oracle, self.name)
        self.everyone = np.ones(self.table.size, np.bool_)
        self._remembered = lru_cache(REMEMBERED_PREDICTIONS)(self._predict_packed)

    @abstractmethod
    def choose(self, members: Bools, values: Array) -> float:
        """The prediction at a point where the hypotheses take `values`, and members disagree."""

    def predict(self, members: Bools, x: int) -> float:
        return self._remembered(np.packbits(members).tobytes(), x)

    def _predict_packed(self, packed: bytes, x: int) -> float:
        members = np.unpackbits(np.frombuffer(packed, np.uint8), count=self.table.size) > 0
        return self.choose(members, self.table.columns(np.array(x)))

    def reset(self) -> None:
        require_room(self.runs * self.table.size, "the version spaces of all runs")
        self.members = np.tile(self.everyone, (self.runs, 1))

    def commit(self, rng: Generator) -> Predictor:
        members = self.members

        def predict(x: Array) -> Array:
            values = self.table.columns(x)
            agreed: Array = values[np.arange(len(x)), members.argmax(axis=1)]
            for run in np.flatnonzero((members & (values != agreed[:, None])).any(axis=1)):
                agreed[run] = self.predict(members[run], int(x[run]))
            return agreed

        return Rule(self.oracle, self.runs, predict)

    def near(self, values: Array, y: Any) -> Bools:
        close: Bools = np.abs(values - y) <= self.rho + _ROUNDING
        return close

    def update(self, move: Examples) -> None:
        members = self.members & self.near(self.table.columns(move.x[:, 0]), move.y)
        if not members.any(axis=1).all():
            raise InputError(f"{self.name} needs realisable data, and no hypothesis fits these")
        self.members = members

    def mistake_bound(self, statement: str, bound: int) -> Guarantee:
        """It needs no promise from the adversary, since `update` refuses other data."""
        return Guarantee(statement, bound, "mistakes", every_run=True)


class Halving(_VersionSpaceLearner):
    """Predicts with the majority of the version space, and `tie` on a tie."""

    def __init__(self, problem: Any, tie: int = 0) -> None:
        super().__init__(problem)
        require_binary(self.oracle, self.name)
        if tie not in (0, 1):
            raise InputError(f"tie must be 0 or 1, not {tie!r}")
        self.tie = tie

    def choose(self, members: Bools, values: Array) -> float:
        return float(2 * values[members].sum() + self.tie > members.sum())

    def guarantee(self) -> Guarantee:
        return self.mistake_bound("mistakes <= log2 N", self.table.size.bit_length() - 1)


class SOA(_VersionSpaceLearner):
    """Littlestone's Standard Optimal Algorithm: predicts the side of larger dimension, or 0."""

    def __init__(self, problem: Any) -> None:
        super().__init__(problem)
        require_binary(self.oracle, self.name)
        self.spaces = dims.VersionSpaces(self.table.hypothesis_class)

    def choose(self, members: Bools, values: Array) -> float:
        zeros, ones = members & (values == 0), members & (values == 1)
        # Only the smaller side needs its exact dimension.
        if zeros.sum() <= ones.sum():
            return float(self.spaces.reaches(ones, self.spaces.dimension(zeros) + 1))
        return float(not self.spaces.reaches(zeros, self.spaces.dimension(ones)))

    def guarantee(self) -> Guarantee:
        depth = self.spaces.dimension(self.everyone)
        return self.mistake_bound("mistakes <= the Littlestone dimension", depth)


class FatSOA(_VersionSpaceLearner):
    """SOA at scale `alpha`, for labels within `rho` of a hypothesis.

    It predicts the middle of the labels that would keep the dimension. Two of those differ by
    less than alpha + 2 rho, so an error of alpha/2 + rho, its margin, lowers the dimension.
    """

    def __init__(self, problem: Any, alpha: Number, rho: float = 0) -> None:
        super().__init__(problem)
        self.alpha, self.rho = as_scale(alpha), positive(rho, "rho", 1, zero=True)
        if self.alpha > 1:
            raise InputError("alpha must be at most 1, as the values lie between 0 and 1")
        self.margin = float(self.alpha) / 2 + self.rho
        H = self.table.hypothesis_class
        rule = SplitRule(alpha=self.alpha) if has_unit_values(H) else ORDER
        self.spaces = dims.VersionSpaces(H, rule)

    def choose(self, members: Bools, values: Array) -> float:
        labels = np.unique(np.add.outer(values[members], [-self.rho, self.rho]).clip(0, 1))
        depths = np.array([self.spaces.dimension(members & self.near(values, y)) for y in labels])
        deepest = labels[depths == depths.max()]
        if self.spaces.reaches(members, int(depths.max()) + 1):
            return float(deepest[len(deepest) // 2])  # every label lowers the dimension
        return math.fsum(deepest[[0, -1]]) / 2

    def guarantee(self) -> Guarantee:
        statement = f"errors of {self.margin:g} or more <= sfat({self.alpha})"
        return self.mistake_bound(statement, self.spaces.dimension(self.everyone))
