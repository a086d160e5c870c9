"""Agnostic learning by the Littlestone dimension (Ben-David, Pal, Shalev-Shwartz)."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError, TooLargeError
from learners.algorithms.experts import hedge_bound, hedge_rate
from learners.algorithms.mistake_bounds import SOA
from learners.arguments import require_room
from learners.oracles.base import Examples
from learners.predictors import Predictor, Rule
from learners.protocols import Guarantee, Learner

MAX_VERSION_SPACES = 200_000


def _log_subsets(rounds: int, most: int) -> float:
    """The log of the number of ways to choose at most `most` of the rounds."""
    return math.log(sum(math.comb(rounds, k) for k in range(most + 1))) if most >= 0 else -math.inf


class _Groups(NamedTuple):
    """The experts of all runs, grouped by version space."""

    run: Ints
    space: Ints
    log_weights: Floats  # a column for each number of flips so far


class LittlestoneExperts(Learner):
    """Hedge on one expert for each set of at most Ldim rounds; it predicts their weighted mean.

    An expert runs SOA, flips its output in those rounds, and takes its own output as the label.
    Experts with the same version space and number of flips have the same future, so they are
    held as one, with the sum of their weights.
    """

    proper = False

    def __init__(self, problem: Any) -> None:
        super().__init__(problem)
        self.oracle.loss.require_convex(self.name)
        self._soa = SOA(self.oracle)
        self.depth = self._soa.spaces.dimension(self._soa.everyone)

    def reset(self) -> None:
        self.log_size = _log_subsets(self.rounds, self.depth)
        self.eta = hedge_rate(self.log_size, self.rounds)
        self._spaces = [self._soa.everyone]
        self._numbers: dict[bytes, int] = defaultdict(lambda: len(self._numbers))
        self._numbers[self._spaces[0].tobytes()] = 0
        self._step = lru_cache(1 << 20)(self._find_step)
        weights = np.full((self.runs, self.depth + 1), -math.inf)
        weights[:, 0] = 0
        self._groups = _Groups(np.arange(self.runs), np.zeros(self.runs, np.int64), weights)
        self._left = self.rounds

    def _find_step(self, space: int, x: int) -> tuple[int, int, int]:
        """SOA's output, and the next version space without and with a flip."""
        members, values = self._spaces[space], self._soa.table.columns(np.array(x))
        output = int(self._soa.predict(members, x)) if members.any() else 0
        following = []
        for side in (members & (values == output), members & (values != output)):
            following.append(self._numbers[side.tobytes()])
            if following[-1] == len(self._spaces):
                self._spaces.append(side)
        require_room(len(self._spaces) * len(members) // 4, "the experts' version spaces")
        if len(self._spaces) > MAX_VERSION_SPACES:
            raise TooLargeError(f"the experts have over {MAX_VERSION_SPACES:,} version spaces")
        return output, following[0], following[1]

    def _branches(self, groups: _Groups, x: Array) -> tuple[Array, _Groups]:
        """The outputs and the next groups, without a flip and then with one."""
        run, space, weights = groups
        asked, position = np.unique(space * self.oracle.points + x[run], return_inverse=True)
        steps = [self._step(*divmod(pair, self.oracle.points)) for pair in asked.tolist()]
        output, kept, flipped = np.array(steps)[position].T
        shifted = np.full_like(weights, -math.inf)
        shifted[:, 1:] = weights[:, :-1]
        both = np.concatenate
        following = _Groups(both([run, run]), both([kept, flipped]), both([weights, shifted]))
        return both([output, 1 - output]), following

    def commit(self, rng: Generator) -> Predictor:
        if self._left <= 0:
            raise InputError(f"{self.name} was started for only {self.rounds} rounds")
        futures = [_log_subsets(self._left - 1, self.depth - k) for k in range(self.depth + 1)]
        groups = self._groups

        def mean(x: Array) -> Floats:
            outputs, (run, _, weights) = self._branches(groups, x)
            votes = np.full((2, self.runs), -math.inf)
            np.logaddexp.at(votes, (outputs, run), np.logaddexp.reduce(weights + futures, axis=1))
            share: Floats = np.exp(votes[1] - np.logaddexp(*votes))
            return share

        return Rule(self.oracle, self.runs, mean)

    def update(self, move: Examples) -> None:
        outputs, (run, space, weights) = self._branches(self._groups, move.x[:, 0])
        weights -= self.eta * move.loss(outputs[:, None], move.y[run])
        alive = np.isfinite(weights).any(axis=1)
        distinct, position = np.unique((space * self.runs + run)[alive], return_inverse=True)
        require_room(8 * len(distinct) * (self.depth + 1), "the experts of all runs")
        merged = np.full((len(distinct), self.depth + 1), -math.inf)
        np.logaddexp.at(merged, position, weights[alive])
        self._groups = _Groups(distinct % self.runs, distinct // self.runs, merged)
        self._left -= 1

    def guarantee(self) -> Guarantee:
        bound = hedge_bound(self.log_size, self.rounds, self.eta)
        statement = "regret <= sqrt(T ln(sum of C(T, i) for i <= Ldim) / 2)"
        return Guarantee(statement, bound, every_run=True)
