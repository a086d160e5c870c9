"""Real-valued families on the points x1, ..., xn, most with values in {0, 1/m, ..., 1}."""

from __future__ import annotations

import numbers
from typing import Any

import numpy as np

from dims.arrays import Array
from dims.cells import DenseCells
from dims.encoding import code_type, encode
from dims.errors import InputError
from dims.exact import Number, as_fraction
from dims.families.binary import cube
from dims.families.sizes import point_names, require_size, require_whole
from dims.families.walks import Prefixes, walks
from dims.hypothesis_class import HypothesisClass
from dims.labels import Labels
from dims.matrices import Matrix

CELLS_PER_DRAW = 1 << 20


def constants(n: int, m: int) -> HypothesisClass:
    """The m + 1 constant functions from n points to {0, 1/m, ..., 1}."""
    require_whole(1, n=n, m=m)
    require_size(m + 1, n)
    return _over(m, np.broadcast_to(np.arange(m + 1)[:, None], (m + 1, n)))


def all_functions(n: int, m: int) -> HypothesisClass:
    """All functions from n points to {0, 1/m, ..., 1}."""
    require_whole(1, n=n, m=m)
    return _over(m, walks(n, lambda so_far: (0, m)))


def monotone(n: int, m: int) -> HypothesisClass:
    """The non-decreasing functions from n points to {0, 1/m, ..., 1}.

    >>> monotone(2, 2).describe()
    '6 hypotheses x 2 points, 3 values from 0 to 1'
    """
    require_whole(1, n=n, m=m)
    return _over(m, walks(n, lambda so_far: (so_far.last, m)))


def lipschitz(n: int, m: int, step: int = 1) -> HypothesisClass:
    """The functions from n points to {0, 1/m, ..., 1} whose neighbours differ by <= step/m."""
    require_whole(1, n=n, m=m)
    require_whole(0, step=step)
    return _over(m, walks(n, lambda so_far: _within(step, so_far, m)))


def bounded_variation(n: int, m: int, variation: int) -> HypothesisClass:
    """The functions from n points to {0, 1/m, ..., 1} with total variation <= variation/m."""
    require_whole(1, n=n, m=m)
    require_whole(0, variation=variation)
    rows = walks(
        n,
        allowed=lambda so_far: _within(variation - so_far.spent, so_far, m),
        cost=lambda so_far, value: abs(value - so_far.last) if so_far.length else 0,
    )
    return _over(m, rows)


def staircase(n: int, m: int) -> HypothesisClass:
    """The nm + 1 functions that climb from 0 to 1 in steps of 1/m, one point after another."""
    require_whole(1, n=n, m=m)
    require_size(int(n) * int(m) + 1, n)
    times = np.arange(n * m + 1, dtype=np.int32)
    columns = [np.clip(times - m * x, 0, m).astype(code_type(m + 1)) for x in range(n)]
    return _over(m, np.array(columns).T)


def lexicographic(n: int) -> HypothesisClass:
    """h_b(x) = (2^n b_x + b)/(2^(n+1) - 1): fat is 1 and sfat is n at alpha = 2^n/(2^(n+1) - 1).

    Here b is a number of n bits, and b_x is its bit at x, the first being the most significant.
    """
    require_whole(1, n=n)
    bits = cube(n).codes.astype(np.int32)
    return _over((2 << n) - 1, (bits << n) + np.arange(1 << n, dtype=np.int32)[:, None])


def random(
    rows: int, n: int, m: int = 1, density: Number | None = None, seed: int = 0
) -> HypothesisClass:
    """Independent uniform values in {0, 1/m, ..., 1}, or coins that show 1 with chance `density`.

    Rows that happen to be equal are merged.
    """
    require_whole(1, n=n, m=m)
    for name, value in {"rows": rows, "seed": seed}.items():
        if not isinstance(value, numbers.Integral) or value < 0:
            raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
    require_size(int(rows), n)
    rng = np.random.default_rng(seed)
    if density is None:
        return _over(m, rng.integers(0, m + 1, (rows, n), code_type(m + 1)))
    chance = as_fraction(density, "density")
    if m != 1 or not 0 <= chance <= 1:
        raise InputError("density must be from 0 to 1, and needs m = 1")
    coins = np.empty(rows * n, np.bool_)
    for start in range(0, len(coins), CELLS_PER_DRAW):
        part = coins[start : start + CELLS_PER_DRAW]
        part[:] = rng.random(len(part)) < float(chance)
    return _over(1, coins.reshape(rows, n))


def _within(reach: int | Array, so_far: Prefixes, m: int) -> tuple[Any, Any]:
    if not so_far.length:
        return 0, m
    return np.maximum(so_far.last - reach, 0), np.minimum(so_far.last + reach, m)


def _over(denominator: int, numerators: Array) -> HypothesisClass:
    codes, whole, _ = encode(numerators)
    labels = Labels(whole.numerators, int(denominator))
    rows, points = codes.shape
    return HypothesisClass(Matrix(DenseCells(codes), labels, range(rows), point_names(points)))
