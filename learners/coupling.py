"""The coupling of a smooth adversary with independent draws from mu (Block et al., Lemma 14)."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Ints
from dims.errors import TooLargeError
from dims.exact import as_fraction
from learners.arguments import positive, require_room, whole
from learners.distributions import require_distribution, require_smooth

Outcome = TypeVar("Outcome", bound=Hashable)

MAX_BRANCHES = 200_000


class Coupled(NamedTuple):
    x: int
    candidates: tuple[int, ...]
    accepted: bool  # if so, x is one of the candidates


class Chance:
    """The random choices of a sampler."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng

    def pick(self, weights: Array, count: int) -> Ints:
        """Independent indices, in proportion to `weights`."""
        masses = weights.astype(np.float64)
        return self._rng.choice(len(masses), count, p=masses / masses.sum())

    def coins(self, heads: Array) -> Array:
        return self._rng.random(len(heads)) < heads


def couple(p: Any, mu: Any, sigma: Any, k: int, chance: Generator | Chance) -> Coupled:
    """One round: x has the law `p`, and the k candidates are independent draws from `mu`.

    A candidate z is accepted with probability sigma p(z)/mu(z), so none is with probability
    (1 - sigma)^k. A `p` that is not sigma-smooth is rejected.
    """
    p, mu = np.asarray(p), np.asarray(mu)
    positive(sigma, "sigma", 1)
    sigma = as_fraction(sigma) if isinstance(sigma, str) else sigma
    require_room(whole(k, "k"), "the candidates")
    require_distribution(mu, "mu")
    require_smooth(p, mu, sigma)
    chance = chance if isinstance(chance, Chance) else Chance(chance)
    candidates = chance.pick(mu, k)
    accepted = chance.coins(sigma * p[candidates] / mu[candidates])
    if accepted.any():
        x = candidates[chance.pick(accepted.astype(np.int64), 1)[0]]
    else:
        x = chance.pick(p, 1)[0]
    return Coupled(int(x), tuple(candidates.tolist()), bool(accepted.any()))


def candidates_needed(rounds: int, sigma: float, failure: float) -> int:
    """A k for which all of the rounds accept a candidate, except with probability `failure`."""
    odds = whole(rounds, "rounds") / positive(failure, "the failure probability", 1)
    return max(1, math.ceil(math.log(odds) / positive(sigma, "sigma", 1)))


class _Script(Chance):
    """Makes the scripted choices and then the first possible ones, noting the other branches."""

    def __init__(self, script: list[int], others: list[list[int]]) -> None:
        self._script, self._others, self._step = script, others, 0
        self.probability = Fraction(1)

    def _choose(self, weights: list[Any]) -> int:
        if self._step == len(self._script):
            first, *rest = (option for option, weight in enumerate(weights) if weight)
            self._others += [[*self._script, option] for option in rest]
            self._script.append(first)
        choice = self._script[self._step]
        self._step += 1
        self.probability *= Fraction(weights[choice]) / Fraction(sum(weights))
        return choice

    def pick(self, weights: Array, count: int) -> Ints:
        return np.array([self._choose(weights.tolist()) for _ in range(count)], np.int64)

    def coins(self, heads: Array) -> Array:
        return np.array([self._choose([1 - head, head]) for head in heads.tolist()], np.bool_)


def exact_law(sampler: Callable[[Chance], Outcome]) -> dict[Outcome, Fraction]:
    """The law of a sampler, found by running it down every branch of its choices.

    >>> mu, p = [Fraction(1, 2)] * 2, [Fraction(3, 4), Fraction(1, 4)]
    >>> exact_law(lambda chance: couple(p, mu, Fraction(1, 2), 2, chance).x)[0]
    Fraction(3, 4)
    """
    law: Counter[Any] = Counter()
    waiting: list[list[int]] = [[]]
    for _ in range(MAX_BRANCHES):
        chance = _Script(waiting.pop(), waiting)
        outcome = sampler(chance)
        law[outcome] += chance.probability  # type: ignore[assignment]
        if not waiting:
            return {outcome: Fraction(mass) for outcome, mass in law.items()}
    raise TooLargeError(f"the sampler has more than the limit of {MAX_BRANCHES:,} branches")
