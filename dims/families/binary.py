"""Binary families. Unless said otherwise, the points are x1, ..., xn, in this order."""

from __future__ import annotations

import math

import numpy as np

from dims.arrays import Array
from dims.constructors import incidence
from dims.errors import InputError
from dims.families.sizes import point_names, require_size, require_whole
from dims.families.walks import Prefixes, walks
from dims.hypothesis_class import HypothesisClass


def thresholds(n: int) -> HypothesisClass:
    """1 on the first w of n points, for w = 0..n: n + 1 hypotheses.

    >>> thresholds(2).to_numpy().tolist()
    [[0, 0], [1, 0], [1, 1]]
    """
    require_whole(0, n=n)
    require_size(n + 1, n)
    names = [f"w={w}" for w in range(n + 1)]
    return HypothesisClass(np.tri(n + 1, n, -1, np.bool_), names, point_names(n))


def intervals(n: int) -> HypothesisClass:
    """The intervals [a,b] of n points, and the empty set."""
    require_whole(0, n=n)
    require_size(1 + math.comb(n + 1, 2), n)
    starts, ends = np.triu_indices(n + 1, 1)
    names = [f"[{a + 1},{b}]" for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
    before = np.tri(n + 1, n, -1, np.bool_)
    rows = before[np.r_[0, ends]] ^ before[np.r_[0, starts]]
    return HypothesisClass(rows, ["empty", *names], point_names(n))


def interval_unions(n: int, k: int) -> HypothesisClass:
    """The unions of at most k intervals of n points, the empty set included."""
    require_whole(0, n=n, k=k)
    rows = walks(
        n,
        allowed=lambda so_far: (0, (so_far.last == 1) | (so_far.spent < k)),
        cost=lambda so_far, value: value > so_far.last,
    )
    return HypothesisClass(rows, points=point_names(n))


def singletons(n: int) -> HypothesisClass:
    """1 on exactly one of n points; the empty set is not included."""
    require_whole(1, n=n)
    points = point_names(n)
    rows = incidence(np.arange(n), np.arange(n), (n, n))
    return HypothesisClass(rows, [f"{{{point}}}" for point in points], points)


def at_most(n: int, k: int) -> HypothesisClass:
    """At most k ones on n points, the empty set included."""
    require_whole(0, n=n, k=k)
    rows = walks(n, lambda so_far: (0, so_far.spent < k), cost=lambda so_far, value: value)
    return HypothesisClass(rows, points=point_names(n))


def exactly(n: int, k: int) -> HypothesisClass:
    """Exactly k ones on n points."""
    require_whole(0, n=n, k=k)
    if k > n:
        raise InputError(f"k = {k} ones do not fit on n = {n} points")

    def allowed(so_far: Prefixes) -> tuple[Array, Array]:
        return k - so_far.spent == n - so_far.length, so_far.spent < k

    rows = walks(n, allowed, cost=lambda so_far, value: value)
    return HypothesisClass(rows, points=point_names(n))


def cube(n: int) -> HypothesisClass:
    """All 2^n labellings of n points."""
    require_whole(0, n=n)
    require_size(1 << int(n), n)
    numbers = np.arange(1 << n, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return HypothesisClass(np.unpackbits(numbers, axis=1)[:, 32 - n :], points=point_names(n))


def parities(m: int) -> HypothesisClass:
    """On the points of {0,1}^m, the sum modulo 2 of each set of coordinates, the empty one too."""
    corners = _corners(m, hypotheses_per_coordinate=2)
    rows = np.bitwise_count(corners[:, None] & corners) & 1
    names = ["+".join(_variables(mask, m)) or "0" for mask in corners.tolist()]
    return HypothesisClass(rows, names, _corner_names(m))


def monotone_conjunctions(m: int) -> HypothesisClass:
    """On the points of {0,1}^m, the AND of each set of coordinates: 2^m hypotheses, no 'false'."""
    corners = _corners(m, hypotheses_per_coordinate=2)
    names = ["&".join(_variables(mask, m)) or "true" for mask in corners.tolist()]
    return HypothesisClass(corners[:, None] & ~corners == 0, names, _corner_names(m))


def conjunctions(m: int) -> HypothesisClass:
    """On the points of {0,1}^m, each AND of coordinates and their negations: 3^m, and 'false'."""
    _corners(m, hypotheses_per_coordinate=3, extra=1)
    rows, terms = np.ones((1, 1), np.bool_), [""]
    for i in range(1, m + 1):
        rows = np.kron(rows, np.array([[1, 1], [0, 1], [1, 0]], np.bool_)).astype(np.bool_)
        terms = [term + literal for term in terms for literal in ("", f"&z{i}", f"&~z{i}")]
    names = [*(term[1:] or "true" for term in terms), "false"]
    return HypothesisClass(np.pad(rows, [(0, 1), (0, 0)]), names, _corner_names(m))


def warmuth() -> HypothesisClass:
    """The rotations of 11000 and 11010: VC dimension 2, recursive teaching dimension 3."""
    rows = [np.roll(row, turn) for row in ([1, 1, 0, 0, 0], [1, 1, 0, 1, 0]) for turn in range(5)]
    return HypothesisClass(rows, points=point_names(5))


def squares(p: int) -> HypothesisClass:
    """The translates of the squares modulo p, on the points 0..p-1; 0 counts as a square."""
    require_whole(1, p=p)
    require_size(p, p)
    is_square = np.zeros(p, np.bool_)
    is_square[np.arange(p) ** 2 % p] = True
    rows = np.lib.stride_tricks.sliding_window_view(np.tile(is_square, 2), p)[:0:-1]
    return HypothesisClass(rows, [f"squares+{shift}" for shift in range(p)])


def _corners(m: int, hypotheses_per_coordinate: int, extra: int = 0) -> Array:
    require_whole(1, m=m)
    require_size(hypotheses_per_coordinate ** int(m) + extra, 1 << int(m))
    return np.arange(1 << m, dtype=np.uint16)


def _corner_names(m: int) -> list[str]:
    return [f"x{corner:0{m}b}" for corner in range(1 << m)]


def _variables(mask: int, m: int) -> list[str]:
    return [f"z{i}" for i in range(1, m + 1) if mask >> (m - i) & 1]
