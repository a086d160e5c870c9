"""Structured classes to try where enumeration ends: the named families, duals and products."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from dims import families
from dims.arrays import Ints
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass

Candidate: TypeAlias = tuple[Ints, int]  # rows of levels, and the number of levels
Maker: TypeAlias = Callable[[int], HypothesisClass]

MOST_ROWS = 128
MOST_LEVELS = 64
MOST_FACTOR_CELLS = 16  # products and private points start from classes this small


def candidates(points: int, levels: int | None) -> list[Candidate]:
    """Distinct classes on up to `points` points and on the grid, if one is given; small first."""
    named = [_as_candidate(family) for family in _families(points, levels or MOST_LEVELS)]
    basic = _kept([*named, *((rows.T, count) for rows, count in named)], points, levels)
    small = [
        (rows, count) for rows, count in basic if len(rows) > 1 and rows.size <= MOST_FACTOR_CELLS
    ]
    derived = [_with_private_points(rows, count) for rows, count in small]
    for (left, count), (right, other) in itertools.combinations_with_replacement(small, 2):
        if count == other:
            derived.append((_product(left, right), count))
    return _kept([*basic, *derived], points, levels)


def _families(points: int, most_levels: int) -> Iterator[HypothesisClass]:
    """Each family grows until it is too large to be of use, as a class or as a dual."""
    steps = [m for m in (1, 2, 3, 4) if m < most_levels]
    makers: list[Maker] = [
        families.thresholds,
        families.intervals,
        families.singletons,
        families.cube,
        families.parities,
        families.monotone_conjunctions,
        families.conjunctions,
        families.lexicographic,
        lambda n: families.interval_unions(n, 2),
        lambda n: families.rectangles(grid=(2, n)),
        lambda n: families.halfspaces(grid=(2, n)),
        lambda n: families.squares((3, 5, 7, 11, 13, 17, 19, 23, 29, 31)[min(n, 10) - 1]),
        *(_fixing(f, k) for f in (families.at_most, families.exactly) for k in (1, 2, 3)),
        *(
            _fixing(family, m)
            for family in (families.constants, families.monotone, families.staircase)
            for m in steps
        ),
        *(_fixing(f, m) for f in (families.all_functions, families.lipschitz) for m in steps[1:]),
    ]
    yield families.warmuth()
    for make in makers:
        for size in range(1, points + 1):
            try:
                family = make(size)
            except InputError:
                continue  # such as three ones on two points
            if max(family.shape) > MOST_ROWS:
                break
            yield family


def _fixing(family: Callable[[int, int], HypothesisClass], second: int) -> Maker:
    return lambda size: family(size, second)


def _as_candidate(family: HypothesisClass) -> Candidate:
    labels = family.labels
    return labels.numerators[family.codes].astype(np.int64), labels.denominator + 1


def _kept(found: list[Candidate], points: int, levels: int | None) -> list[Candidate]:
    distinct = {}
    for rows, count in found:
        if levels is not None and (levels - 1) % (count - 1) == 0:
            rows, count = rows * ((levels - 1) // (count - 1)), levels
        rows = np.unique(rows, axis=0)
        fits = rows.shape[1] <= points and len(rows) <= MOST_ROWS
        if fits and (count == levels or (levels is None and count <= MOST_LEVELS)):
            distinct[rows.shape[1], count, len(rows), rows.tobytes()] = rows, count
    return [distinct[key] for key in sorted(distinct)]


def _product(left: Ints, right: Ints) -> Ints:
    return np.hstack([np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1))])


def _with_private_points(rows: Ints, levels: int) -> Candidate:
    """One more point for each row, where it alone is 1: shattering stays, teaching is trivial."""
    return np.hstack([rows, (levels - 1) * np.eye(len(rows), dtype=np.int64)]), levels
