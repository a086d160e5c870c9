"""Oracle-efficient learners for adversaries that are sigma-smooth with respect to mu.

Block, Dagan, Golowich and Rakhlin (COLT 2022); Haghtalab, Han, Shetty and Yang (2022).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats
from dims.errors import InputError, TooLargeError
from learners.algorithms.leaders import OracleLearner, PerturbedLeader
from learners.arguments import optional_positive, positive, whole
from learners.distributions import Distribution
from learners.losses import ABSOLUTE
from learners.oracles.base import Examples
from learners.oracles.tables import require_binary, require_moves
from learners.predictors import Predictor, Rule
from learners.protocols import Guarantee, Learner

MAX_SAMPLES = 10**15  # of one perturbation


class Smoothed(Learner):
    """A learner that is told sigma and mu, which is a list of masses and uniform by default."""

    def tell(self, sigma: float, mu: Any) -> None:
        require_moves(self.oracle, self.name, "labels")
        self.sigma, self.mu = positive(sigma, "sigma", 1), Distribution(self.oracle.points, mu)

    def if_smooth(self, statement: str, bound: float | None = None) -> Guarantee:
        return Guarantee(statement, bound, requires="smooth", sigma=self.sigma, mu=self.mu)


def _sample_size(size: float) -> int:
    if size > MAX_SAMPLES:
        raise TooLargeError(f"sigma is too small: it asks for over {MAX_SAMPLES:,} samples a round")
    return max(1, math.ceil(size))


class GaussianFTPL(Smoothed, PerturbedLeader):
    """The leader after eta * sum of g_i h(Z_i) / sqrt(m), with Z_i from mu and g_i Gaussian.

    A real-valued class also gets a perturbation of its loss, at random labels on a grid.
    `samples` is m. For a binary class it defaults to T/sigma, which the proof needs; the paper
    prints T/sqrt(sigma).
    """

    def __init__(
        self,
        problem: Any,
        sigma: float,
        mu: Any = None,
        *,
        eta: float | None = None,
        samples: int | None = None,
        redraw: bool = True,
    ) -> None:
        super().__init__(problem, redraw=redraw)
        self.tell(sigma, mu)
        self._eta = optional_positive(eta, "eta")
        self._samples = None if samples is None else whole(samples, "samples")

    def reset(self) -> None:
        super().reset()
        rounds, ratio = self.rounds, self.rounds / self.sigma
        if self.oracle.binary:
            self.eta = self._eta or math.sqrt(ratio * math.log(ratio))
            self.samples = _sample_size(self._samples or ratio)
            return
        self.eta = self._eta or (rounds * ratio) ** (1 / 3)
        self.samples = _sample_size(self._samples or self.eta * self.eta)
        steps = math.floor(rounds ** (1 / 3) + 1e-9)
        self._labels = ((1 + np.arange(-steps, steps + 1) / rounds ** (1 / 3)) / 2).clip(0, 1)
        self._pairs = self.mu.times(len(self._labels))

    def noise(self, rng: Generator) -> list[Examples]:
        x, weights = self._gaussians(rng, self.mu, self.samples)
        parts = [Examples.linear(x, weights * (self.eta / math.sqrt(self.samples)))]
        if not self.oracle.binary:
            pairs, weights = self._gaussians(
                rng, self._pairs, _sample_size(self.rounds / self.sigma)
            )
            x, label = np.divmod(pairs, len(self._labels))
            parts.append(Examples(x, self._labels[label], weights, self.oracle.loss))
        return parts

    def _gaussians(self, rng: Generator, law: Distribution, count: int) -> tuple[Array, Floats]:
        """A Gaussian weight on each of `count` draws; c draws of one point add up to sqrt(c) g."""
        x, counts = law.counts(rng, np.full(self.runs, count))
        return x, np.sqrt(counts) * rng.standard_normal(counts.shape)

    def guarantee(self) -> Guarantee:
        binary, real = "sqrt(T VC ln(T/sigma) / sigma)", "T^(2/3) sigma^(-1/3), up to logarithms"
        return self.if_smooth(f"E regret is of order {binary if self.oracle.binary else real}")


class PoissonFTPL(Smoothed, PerturbedLeader):
    """The leader after a Poisson number of examples, of mean `rate`, with random labels."""

    def __init__(
        self,
        problem: Any,
        sigma: float,
        mu: Any = None,
        *,
        rate: float | None = None,
        redraw: bool = True,
    ) -> None:
        super().__init__(problem, redraw=redraw)
        self.tell(sigma, mu)
        require_binary(self.oracle, self.name)
        self._rate, self._pairs = optional_positive(rate, "the rate"), self.mu.times(2)

    def reset(self) -> None:
        super().reset()
        vc = None if self._rate else self.oracle.vc
        crowded = math.sqrt(min(self.oracle.points, 2**1000) / vc) if vc else math.inf
        self.rate = self._rate or self.rounds * min(self.sigma**-0.5, crowded)
        _sample_size(self.rate)

    def noise(self, rng: Generator) -> list[Examples]:
        pairs, counts = self._pairs.counts(rng, rng.poisson(self.rate, self.runs))
        return [Examples(pairs // 2, (pairs % 2).astype(float), 1.0 * counts, self.oracle.loss)]

    def guarantee(self) -> Guarantee:
        size, points = self.oracle.size, self.oracle.points
        if not (
            self.mu.uniform and size and self.oracle.loss is ABSOLUTE and points < 2 * self.rate
        ):
            return self.if_smooth("E regret is of order sqrt(T VC) sigma^(-1/4), up to logarithms")
        bound = self.rounds * math.sqrt(points / (2 * self.rate))
        bound += math.sqrt(self.rate * math.log(size) / 2)
        return Guarantee("E regret <= T sqrt(n / (2 rate)) + sqrt(rate ln N / 2)", bound)


class Relaxation(Smoothed, OracleLearner):
    """Improper, for labels 0 and 1 under the absolute loss, with two oracle calls a round.

    It plays out the rest of the game with k random signed points for each round left, and
    predicts so that both labels would cost it the same.
    """

    proper = False
    _logs, _scale = 1, 1.0  # k is this many times ln T / sigma; the weight of a signed point

    def __init__(self, problem: Any, sigma: float, mu: Any = None, *, k: int | None = None) -> None:
        super().__init__(problem)
        self.tell(sigma, mu)
        self._k, self._pairs = None if k is None else whole(k, "k"), self.mu.times(2)

    def reset(self) -> None:
        super().reset()
        self.k = self._k or _sample_size(self._logs * math.log(self.rounds) / self.sigma)
        _sample_size(self.k * self.rounds)
        self._left, self._labels = self.rounds, self.labels()

    def labels(self) -> Floats:
        """The labels to plan for."""
        if self.oracle.loss is not ABSOLUTE:
            raise InputError("Relaxation needs the absolute loss; use ConvexRelaxation")
        return np.array([0.0, 1.0])

    def commit(self, rng: Generator) -> Predictor:
        pairs, counts = self._pairs.counts(rng, np.full(self.runs, self.k * max(self._left - 1, 0)))
        signed = self._scale * counts * (2 * (pairs % 2).astype(float) - 1)
        future = self.oracle.prepared(Examples.linear(pairs // 2, signed))
        past, one = self.history.examples, np.ones((self.runs, 1))

        def predict(x: Array) -> Floats:
            asked = (Examples(x[:, None], y * one, one, self.oracle.loss) for y in self._labels)
            least = [self.oracle.minimise(past, future, now).value for now in asked]
            return self.respond(np.array(least))

        return Rule(self.oracle, self.runs, predict)

    def respond(self, least: Floats) -> Floats:
        """The prediction, from the oracle's value for each label and run."""
        prediction: Floats = ((1 + least[0] - least[1]) / 2).clip(0, 1)
        return prediction

    def update(self, move: Examples) -> None:
        if not self.accepts(move.y):
            raise InputError("Relaxation needs labels 0 and 1; use ConvexRelaxation")
        super().update(move)
        self._left -= 1

    def accepts(self, y: Floats) -> bool:
        return not (y * (1 - y)).any()

    def _massart(self) -> float | None:
        """Massart's bound on the Rademacher complexity of k T points."""
        size = self.oracle.size
        return size and math.sqrt(self.k * self.rounds * math.log(size) / 2)

    def guarantee(self) -> Guarantee:
        massart, misses = self._massart(), self.rounds * (1 - self.sigma) ** self.k / 2
        statement = "E regret <= sqrt(k T ln N / 2) + T (1 - sigma)^k / 2"
        return self.if_smooth(statement, None if massart is None else massart + misses)


class ConvexRelaxation(Relaxation):
    """The relaxation for any convex G-Lipschitz loss, with about G sqrt(T) oracle calls a round."""

    _logs = 3

    def labels(self) -> Floats:
        loss = self.oracle.loss
        loss.require_convex(self.name)
        if not math.isfinite(loss.lipschitz):
            raise InputError(f"{self.name} needs a Loss that states its Lipschitz constant")
        self._scale = 6 * loss.lipschitz
        grid = np.linspace(0, 1, 1 + max(1, math.ceil(loss.lipschitz * math.sqrt(self.rounds))))
        self._losses = loss(grid[:, None], grid)
        return grid

    def respond(self, least: Floats) -> Floats:
        return self._labels[[(self._losses - run).max(axis=1).argmin() for run in least.T]]

    def accepts(self, y: Floats) -> bool:
        return True

    def guarantee(self) -> Guarantee:
        massart = self._massart()
        rest = math.sqrt(self.rounds) + self.rounds**3 * math.exp(-self.sigma * self.k)
        statement = "E regret <= 6 G sqrt(k T ln N / 2) + sqrt(T) + T^3 exp(-sigma k)"
        return self.if_smooth(statement, None if massart is None else self._scale * massart + rest)
