"""The base distribution mu, and the distributions that are smooth with respect to it."""

from __future__ import annotations

import random
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError
from learners.arguments import require_room

ROUNDING = 1e-9
LARGEST_MACHINE_POINT = 2**62  # larger domains hold their points as Python integers


class Distribution:
    """A distribution on the points 0..n-1. The uniform one, the default, is never listed."""

    def __init__(self, points: int, masses: Any = None) -> None:
        self.points = points
        self._given = None
        if masses is not None:
            given = np.array(masses, np.float64)
            if given.shape != (points,):
                raise InputError(f"mu needs one mass for each of the {points:,} points")
            require_distribution(given, "mu")
            self._given = given / given.sum() if np.ptp(given) else None

    @property
    def uniform(self) -> bool:
        return self._given is None

    @cached_property
    def masses(self) -> Floats:
        require_room(self.points, "a list of the points")
        return np.full(self.points, 1 / self.points) if self._given is None else self._given

    @cached_property
    def _cumulative(self) -> Floats:
        return np.cumsum(self.masses)

    def caps(self, sigma: float) -> Floats:
        """The most mass that a sigma-smooth distribution can have at each point."""
        return np.minimum(self.masses, sigma) / sigma

    def share_of(self, other: Distribution) -> float:
        """The largest sigma for which this distribution is sigma-smooth with respect to `other`."""
        if self.uniform and other.uniform:
            return 1.0
        used = self.masses > 0
        return float((other.masses[used] / self.masses[used]).min())

    def sample(self, rng: Generator, *shape: int) -> Array:
        if not self.uniform:
            mass = rng.random(shape) * self._cumulative[-1]
            return np.asarray(self._cumulative.searchsorted(mass, "right"))
        if self.points <= LARGEST_MACHINE_POINT:
            return rng.integers(self.points, size=shape)
        source = random.Random(rng.bytes(16))
        draws = [source.randrange(self.points) for _ in range(np.prod(shape))]
        return np.array(draws, object).reshape(shape)

    def times(self, labels: int) -> Distribution:
        """A point with a uniform label; the pair (x, y) is numbered x * labels + y."""
        masses = None if self.uniform else np.repeat(self.masses / labels, labels)
        return Distribution(self.points * labels, masses)

    def counts(self, rng: Generator, sizes: Ints) -> tuple[Array, Array]:
        """For each run, `sizes[run]` draws, as points and how often each was drawn."""
        longest = int(sizes.max())
        require_room(len(sizes) * min(longest, self.points), "the perturbation")
        if longest >= self.points:
            return np.arange(self.points)[None], rng.multinomial(sizes, self.masses)
        return self.sample(rng, len(sizes), longest), 1 * (np.arange(longest) < sizes[:, None])


def require_distribution(masses: Array, name: str) -> None:
    if not ((masses >= 0).all() and np.all(np.abs(masses.sum(axis=-1) - 1) <= ROUNDING)):
        raise InputError(f"the masses of {name} must be 0 or more, and sum to 1")


def require_smooth(p: Array, mu: Array, sigma: Any) -> None:
    """Raise unless p <= mu / sigma at every point. Fractions are compared exactly."""
    if p.shape[-1:] != mu.shape:
        raise InputError(f"a distribution needs one mass for each of the {len(mu):,} points")
    require_distribution(p, "the adversary's distribution")
    over = np.argwhere(p * sigma > (mu if p.dtype == object else mu * (1 + ROUNDING)))
    if len(over):
        mass, x = p[tuple(over[0])], over[0][-1]
        raise InputError(
            f"the distribution is not {float(sigma):g}-smooth: point {x} has mass "
            f"{float(mass):g}, above mu/sigma = {float(mu[x] / sigma):g}"
        )


def best_smooth(scores: Array, caps: Array) -> Array:
    """The distribution p <= caps that maximises p . scores, along the last axis.

    >>> best_smooth(np.array([1, 3, 2]), np.full(3, 0.75)).tolist()
    [0.0, 0.75, 0.25]
    """
    order = np.argsort(-scores, axis=-1, kind="stable")
    filled = np.minimum(np.cumsum(caps[order], axis=-1), 1)
    p: Array = np.empty_like(filled)
    np.put_along_axis(p, order, np.minimum(np.diff(filled, prepend=0), caps[order]), axis=-1)
    return p


def draw_from(laws: Floats, uniforms: Floats) -> Ints:
    """For each row of `laws`, the index that its uniform number selects."""
    cumulative = np.cumsum(laws, axis=1)
    chosen: Ints = (cumulative > uniforms[:, None] * cumulative[:, -1:]).argmax(axis=1)
    return chosen
