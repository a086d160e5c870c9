"""Classes so small that every choice of columns is tried at once, with nothing to compile.

A family of choices is one integer, whose bit s stands for the columns that are set in s.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from dims.arrays import Array
from dims.bitsets import as_integer
from dims.hypothesis_class import HypothesisClass
from dims.run import Budget

MOST_ROWS, MOST_COLUMNS = 64, 12


def suits(hypothesis_class: HypothesisClass, budget: Budget) -> bool:
    rows, columns = hypothesis_class.shape
    return budget.method == "auto" and rows <= MOST_ROWS and columns <= MOST_COLUMNS


def structure(codes: Array) -> tuple[int, ...]:
    """The fewest columns on which the rows differ."""
    return _fewest_meeting(np.bincount(_differences(codes).ravel()).nonzero()[0].tolist())


def teaching_sets(codes: Array) -> list[tuple[int, ...]]:
    """For each row, the fewest columns on which it differs from all the others."""
    return [_fewest_meeting(sets) for sets in _differences(codes).tolist()]


def _differences(codes: Array) -> Array:
    return np.asarray((codes[:, None] != codes) @ (1 << np.arange(codes.shape[1])))


def _fewest_meeting(sets: Iterable[int]) -> tuple[int, ...]:
    choices = -1
    for members in sets:
        if members:  # a row does not differ from itself
            choices &= _meeting(members)
    fewest = next(found for layer in _by_size() if (found := choices & layer))
    first = (fewest & -fewest).bit_length() - 1
    return tuple(column for column in range(first.bit_length()) if first >> column & 1)


@cache
def _meeting(members: int) -> int:
    return as_integer(np.arange(1 << MOST_COLUMNS) & members != 0)


@cache
def _by_size() -> list[int]:
    sizes = np.bitwise_count(np.arange(1 << MOST_COLUMNS))
    return [as_integer(sizes == size) for size in range(MOST_COLUMNS + 1)]
