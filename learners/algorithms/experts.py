"""Learners that keep the loss of every hypothesis."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats
from dims.errors import InputError
from learners.arguments import optional_positive, require_room
from learners.oracles.base import Examples
from learners.oracles.tables import Listed
from learners.predictors import Choice, Mixture, Predictor
from learners.protocols import Guarantee, Learner


class _Tally(Learner):
    """Sums the losses of `experts`. Rates are for losses divided by their range R."""

    experts: Listed

    def listed(self) -> Listed:
        if not isinstance(self.oracle, Listed):
            raise InputError(f"{self.name} needs every hypothesis listed, and not only an oracle")
        return self.oracle

    def reset(self) -> None:
        self.experts = self.listed()
        require_room(self.runs * self.experts.size, "the losses of all runs")
        self.totals = np.zeros((self.runs, self.experts.size))
        self.range = self.oracle.loss_range or 1.0
        self.log_size = math.log(self.experts.size)

    def update(self, move: Examples) -> None:
        self.totals += self.experts.totals(move)


def hedge_rate(log_size: float, rounds: int) -> float:
    return math.sqrt(8 * log_size / rounds)


def hedge_bound(log_size: float, rounds: int, eta: float) -> float:
    return log_size / eta + eta * rounds / 8 if log_size else 0.0


def exponential_weights(losses: Floats, eta: float) -> Floats:
    """For each row, the law proportional to exp(-eta * losses)."""
    least = losses[np.arange(len(losses)), losses.argmin(axis=1), None]
    law: Floats = losses - least  # so that the leader's weight is 1, and never underflows
    law *= -eta
    np.exp(law, out=law)
    law *= 1 / (law @ np.ones((law.shape[1], 1)))
    return law


class Hedge(_Tally):
    """Plays each hypothesis with weight exp(-eta L); eta defaults to sqrt(8 ln N / T)."""

    members: Array | None = None

    def __init__(self, problem: Any, eta: float | None = None) -> None:
        super().__init__(problem)
        self._eta = optional_positive(eta, "eta")

    def reset(self) -> None:
        super().reset()
        self.eta = self._eta or hedge_rate(self.log_size, self.rounds)

    def commit(self, rng: Generator) -> Predictor:
        law = exponential_weights(self.totals, self.eta / self.range)
        return Mixture(self.oracle, self.experts, law, rng.random(self.runs), self.members)

    def guarantee(self) -> Guarantee:
        bound = self.oracle.loss_range * hedge_bound(self.log_size, self.rounds, self.eta)
        return Guarantee("regret <= R (ln N / eta + eta T / 8)", bound, every_run=True)


class RandomizedWeightedMajority(Hedge):
    """Multiplies weights by (1 - epsilon)^loss, which is Hedge with eta = -ln(1 - epsilon)."""

    def __init__(self, problem: Any, epsilon: float | None = None) -> None:
        super().__init__(problem)
        self._epsilon = optional_positive(epsilon, "epsilon", 0.5)

    def reset(self) -> None:
        super().reset()
        self.epsilon = self._epsilon or min(0.5, math.sqrt(self.log_size / self.rounds))
        self.eta = -math.log1p(-self.epsilon)

    def guarantee(self) -> Guarantee:
        bound = self.log_size and self.epsilon * self.rounds + self.log_size / self.epsilon
        statement = "regret <= R (epsilon T + ln N / epsilon)"
        return Guarantee(statement, self.oracle.loss_range * bound, every_run=True)


class FTPL(_Tally):
    """Kalai and Vempala's leader after exponential noise of mean 1/epsilon for each hypothesis."""

    def __init__(self, problem: Any, epsilon: float | None = None, *, redraw: bool = True) -> None:
        super().__init__(problem)
        self._epsilon, self.draws_once = optional_positive(epsilon, "epsilon"), not redraw

    def reset(self) -> None:
        super().reset()
        self.epsilon = self._epsilon or math.sqrt((1 + self.log_size) / self.rounds)
        self._noise: Floats | None = None

    def commit(self, rng: Generator) -> Predictor:
        if self._noise is None or not self.draws_once:
            self._noise = rng.standard_exponential(self.totals.shape)
            self._noise *= self.range / self.epsilon
        return Choice(self.oracle, (self.totals - self._noise).argmin(axis=1))

    def guarantee(self) -> Guarantee:
        bound = self.epsilon * self.rounds + (1 + self.log_size) / self.epsilon
        statement = "E regret <= R (epsilon T + (1 + ln N) / epsilon)"
        return Guarantee(statement, self.oracle.loss_range * bound)
