"""The sets that boxes and halfspaces cut from given points, listed in exact arithmetic.

While they are listed, sets of points are integers in which bit i stands for point i.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence, Sized
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from dims.arrays import Array
from dims.errors import InputError, TooLargeError
from dims.exact import Number, brief_number
from dims.families.sizes import most_rows, require_size, require_whole
from dims.hypothesis_class import HypothesisClass
from dims.matrices import as_matrix

Points: TypeAlias = Sequence[Sequence[Number]] | Sequence[Number] | Array

MAX_GEOMETRIC_HYPOTHESES = 2_000_000
MAX_HALFSPACE_STEPS = 100_000_000


def rectangles(points: Points | None = None, grid: Sequence[int] = ()) -> HypothesisClass:
    """The sets that axis-parallel boxes cut from the points or the grid, the empty set included.

    >>> rectangles(grid=(2, 3)).shape
    (19, 6)
    """
    coordinates = _coordinates(points, grid)
    count = len(coordinates)
    if points is None:
        size = 1 + math.prod(math.comb(side + 1, 2) for side in grid)
        require_size(size, count, limit=MAX_GEOMETRIC_HYPOTHESES)
    found = {0, (1 << count) - 1}
    limit = most_rows(count, MAX_GEOMETRIC_HYPOTHESES)
    for axis in zip(*coordinates, strict=True):
        layers: dict[Fraction, int] = dict.fromkeys(sorted(axis), 0)
        for point, value in enumerate(axis):
            layers[value] |= 1 << point
        for box in list(found):
            parts = [part for layer in layers.values() if (part := box & layer)]
            for start in range(len(parts)):
                found.update(itertools.accumulate(parts[start:]))
                if len(found) > limit:
                    require_size(len(found), count, "at least", MAX_GEOMETRIC_HYPOTHESES)
    return _as_class(found, coordinates)


def halfspaces(points: Points | None = None, grid: Sequence[int] = ()) -> HypothesisClass:
    """The sets that affine halfspaces cut from the points or the grid, in any position.

    >>> len(halfspaces([(0, 0), (0, 1), (1, 0), (1, 1)]))  # all but the two XORs
    14
    """
    coordinates = _coordinates(points, grid)
    count = len(coordinates)
    axes = [[1] * count, *(_whole(axis) for axis in zip(*coordinates, strict=True))]
    functions = _independent(np.array(axes, object))
    dimension, distinct = len(functions) - 1, len(set(coordinates))
    in_general_position = 2 * sum(math.comb(distinct - 1, i) for i in range(dimension + 1))
    require_size(in_general_position, count, "up to", MAX_GEOMETRIC_HYPOTHESES)
    if math.comb(distinct, dimension) << dimension > MAX_HALFSPACE_STEPS:
        raise TooLargeError(
            f"listing the halfspaces on {distinct} points in dimension {dimension} "
            f"is past the limit of {MAX_HALFSPACE_STEPS:,} steps"
        )
    return _as_class(_positive_sets(functions, list(range(count))), coordinates)


def _positive_sets(functions: Array, points: list[int]) -> set[int]:
    """The sets on which some combination of the independent rows is positive.

    Column i holds the functions' values at points[i]. A separating hyperplane can be moved until
    the points on it span it; tilting it back then cuts those points, one dimension lower.
    """
    bits = [1 << point for point in points]
    everything = sum(bits)
    if len(functions) == 1:
        return {0, everything}
    if len(functions) == len(points):
        return set(_subsets(bits))
    found: set[int] = set()
    for values in _spanned_hyperplanes(functions, np.zeros(len(points), np.bool_), 0):
        above = sum(itertools.compress(bits, (values > 0).tolist()))
        on = np.flatnonzero(values == 0).tolist()
        cuts: Iterable[int] = (
            _subsets([bits[i] for i in on])
            if len(on) == len(functions) - 1
            else _positive_sets(_independent(functions[:, on]), [points[i] for i in on])
        )
        found.update(above | cut for cut in cuts)
    return found | {everything ^ members for members in found}


def _spanned_hyperplanes(functions: Array, on_flat: Array, start: int) -> Iterator[Array]:
    """Each hyperplane through the flat on which `functions` vanish, by its values at the points."""
    if len(functions) == 1:
        yield functions[0]
        return
    for point in (start + np.flatnonzero(~on_flat[start:])).tolist():
        rest = _vanishing_at(functions, point)[1]
        on_larger = ~(rest != 0).any(axis=0)
        # A flat that gains an earlier point has been reached through that point already.
        if np.array_equal(on_larger[:point], on_flat[:point]):
            yield from _spanned_hyperplanes(rest, on_larger, point + 1)


def _vanishing_at(functions: Array, point: int) -> tuple[Array, Array]:
    """One step of elimination: a row that is not 0 at `point`, and the others made 0 there."""
    functions = functions.astype(np.int64 if np.abs(functions).max() < 2**31 else object)
    pivot = np.flatnonzero(functions[:, point])[0]
    others = np.delete(functions, pivot, axis=0)
    others = others * functions[pivot, point] - others[:, [point]] * functions[pivot]
    if len(others) > 1:
        others //= np.maximum(np.gcd.reduce(others, axis=1, keepdims=True), 1)
    return functions[pivot], others


def _independent(functions: Array) -> Array:
    """A basis of the span of the rows."""
    basis = []
    while len(columns := np.flatnonzero((functions != 0).any(axis=0))):
        row, functions = _vanishing_at(functions, columns[0])
        basis.append(row)
    return np.array(basis)


def _subsets(bits: list[int]) -> list[int]:
    subsets = [0]
    for bit in bits:
        subsets += [subset | bit for subset in subsets]
    return subsets


def _whole(axis: Sequence[Fraction]) -> list[int]:
    scale = math.lcm(*(value.denominator for value in axis))
    return [int(value * scale) for value in axis]


def _coordinates(points: Points | None, grid: Sequence[int]) -> list[tuple[Fraction, ...]]:
    if not isinstance(grid, Sized) or (points is None) == (len(grid) == 0):
        raise InputError("give either points, such as [[0,0],[1,2]], or a grid, such as [3,4]")
    if points is None:
        for side in grid:
            require_whole(1, grid=side)
        require_whole(1, points=math.prod(map(int, grid)), axes=len(grid))
        require_size(math.prod(grid), max(len(grid), math.prod(grid)), "at least")
        return list(itertools.product(*(map(Fraction, range(side)) for side in grid)))
    table = points if getattr(points, "ndim", 1) == 2 else [_as_row(point) for point in points]
    cells, labels, *_ = as_matrix(table, None, None)
    require_whole(1, points=cells.shape[0])
    if not labels.numeric:
        raise InputError(f"coordinates must be numbers, not {labels.texts[0]!r}")
    return [tuple(map(labels.number, row)) for row in cells.block().tolist()]


def _as_row(point: object) -> object:
    return point if isinstance(point, Iterable) and not isinstance(point, str) else [point]


def _as_class(sets: set[int], coordinates: list[tuple[Fraction, ...]]) -> HypothesisClass:
    count = len(coordinates)
    width = (count + 7) // 8
    packed = np.frombuffer(b"".join(s.to_bytes(width, "little") for s in sorted(sets)), np.uint8)
    rows = np.unpackbits(packed.reshape(-1, width), axis=1, count=count, bitorder="little")
    names = [f"({','.join(map(brief_number, point))})" for point in coordinates]
    return HypothesisClass(rows, points=names)
