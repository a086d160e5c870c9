"""All functions from some points to equally spaced levels in [0, 1], and their symmetries."""

from __future__ import annotations

import itertools
import math
import numbers
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.errors import InputError, TooLargeError
from dims.hypothesis_class import HypothesisClass, counted
from dims.measures import Symmetry

MAX_POINTS = 32
MAX_LEVELS = 256
MAX_FUNCTIONS_TO_ENUMERATE = 64  # a class is then one machine word


class Grid(NamedTuple):
    """A class on the grid is a mask: bit i says whether it holds row i of `functions()`."""

    points: int
    levels: int
    symmetries: Symmetry

    def __str__(self) -> str:
        return f"{counted(self.points, 'point')} with {self.levels} levels"

    @property
    def size(self) -> int:
        return int(self.levels**self.points)

    @property
    def is_enumerable(self) -> bool:
        return self.size <= MAX_FUNCTIONS_TO_ENUMERATE

    @property
    def order(self) -> int:
        """The number of symmetries."""
        permutations = math.factorial(self.points) if Symmetry.POINTS in self.symmetries else 1
        return permutations << (self.points if Symmetry.FLIPS in self.symmetries else 0)

    def functions(self) -> Ints:
        """Every row of levels, in lexicographic order."""
        return np.indices((self.levels,) * self.points).reshape(self.points, -1).T.astype(np.int64)

    def labelled(self, fewest: int, most: int) -> int:
        """The number of classes whose number of rows lies in this range."""
        return sum(math.comb(self.size, rows) for rows in range(fewest, most + 1))

    def estimate(self, fewest: int, most: int) -> int:
        """About how many of those differ up to symmetry, and never more than do."""
        return self.labelled(fewest, most) // self.order


@lru_cache(4)
def moved_bits(grid: Grid) -> Ints:
    """At [i, g], the bit of the function that symmetry g turns function i into."""
    functions, n = grid.functions(), grid.points
    permuting, flipping = Symmetry.POINTS in grid.symmetries, Symmetry.FLIPS in grid.symmetries
    orders = np.array(list(itertools.permutations(range(n))) if permuting else [range(n)])
    flips = np.array(list(itertools.product((False, True)[: 1 + flipping], repeat=n)))
    flipped = np.where(flips, grid.levels - 1 - functions[:, None], functions[:, None])
    positions = flipped @ (grid.levels ** orders[:, ::-1]).T
    bits: Ints = np.left_shift(1, positions.reshape(grid.size, -1), dtype=np.int64)
    return bits


def as_unit_class(rows: Array, levels: int) -> HypothesisClass:
    """The class with the values 0, 1/(levels - 1), ..., 1 that these rows of levels stand for."""
    if levels == 2:
        return HypothesisClass(rows)
    return HypothesisClass(np.array([Fraction(v, levels - 1) for v in range(levels)])[rows])


def require_grid(points: int, levels: int | None) -> None:
    require_count("points", points, 1, MAX_POINTS)
    if levels is not None:
        require_count("levels", levels, 2, MAX_LEVELS)


def require_count(name: str, count: int, least: int, most: int) -> None:
    if not isinstance(count, numbers.Integral) or count < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {count!r}")
    if count > most:
        raise TooLargeError(f"{name} = {count} is past the limit of {most:,}")
