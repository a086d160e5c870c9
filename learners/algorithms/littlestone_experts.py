"""Agnostic learning by the Littlestone dimension (Ben-David, Pal, Shalev-Shwartz)."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError, TooLargeError
from learners.algorithms.experts import exponential_weights, hedge_bound, hedge_rate
from learners.algorithms.mistake_bounds import SOA
from learners.arguments import require_room
from learners.oracles.base import Examples
from learners.predictors import Predictor, Rule
from learners.protocols import Guarantee, Learner

MAX_VERSION_SPACES = 200_000


def _log_subsets(rounds: int, most: int) -> float:
    """The log of the number of ways to choose at most `most` of the rounds."""
    return math.log(sum(math.comb(rounds, k) for k in range(most + 1))) if most >= 0 else -math.inf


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
        # For each run: its version spaces, and their log weights by number of flips so far.
        start = np.zeros(1, np.int64), np.array([[0.0] + [-math.inf] * self.depth])
        self._states: list[tuple[Ints, Floats]] = [start] * self.runs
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

    def _branches(self, state: tuple[Ints, Floats], x: int) -> tuple[Array, Ints, Floats]:
        """The outputs, next version spaces and log weights, without a flip and then with one."""
        spaces, weights = state
        output, kept, flipped = np.array([self._step(space, x) for space in spaces.tolist()]).T
        shifted = np.full_like(weights, -math.inf)
        shifted[:, 1:] = weights[:, :-1]
        both = np.concatenate
        return both([output, 1 - output]), both([kept, flipped]), both([weights, shifted])

    def commit(self, rng: Generator) -> Predictor:
        if self._left <= 0:
            raise InputError(f"{self.name} was started for only {self.rounds} rounds")
        futures = [_log_subsets(self._left - 1, self.depth - k) for k in range(self.depth + 1)]
        states = self._states

        def mean(state: tuple[Ints, Floats], x: int) -> float:
            outputs, _, weights = self._branches(state, x)
            law = exponential_weights(-(weights + futures).reshape(1, -1), 1)
            return float(outputs @ law.reshape(weights.shape).sum(axis=1))

        return Rule(self.oracle, self.runs, lambda x: list(map(mean, states, x.tolist())))

    def update(self, move: Examples) -> None:
        states = []
        for state, x, y in zip(self._states, move.x[:, 0].tolist(), move.y[:, 0], strict=True):
            outputs, spaces, weights = self._branches(state, x)
            weights -= self.eta * move.loss(outputs, y)[:, None]
            alive = np.isfinite(weights).any(axis=1)
            distinct, position = np.unique(spaces[alive], return_inverse=True)
            merged = np.full((len(distinct), self.depth + 1), -math.inf)
            np.logaddexp.at(merged, position, weights[alive])
            states.append((distinct, merged))
        self._states, self._left = states, self._left - 1

    def guarantee(self) -> Guarantee:
        bound = hedge_bound(self.log_size, self.rounds, self.eta)
        statement = "regret <= sqrt(T ln(sum of C(T, i) for i <= Ldim) / 2)"
        return Guarantee(statement, bound, every_run=True)
