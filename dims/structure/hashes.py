"""Hashes of rows on some columns, from which one column can be taken out again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from hashlib import shake_128

import numpy as np

from dims.arrays import Array, Ints


class RowHashes:
    """Rows with unequal hashes differ. Rows with equal hashes almost always agree."""

    def __init__(self, columns: Sequence[Array], height: int, check: Callable[[], None]) -> None:
        self._columns = columns
        self._check = check
        self._factors = factors(len(columns))
        self.values = np.zeros(height, np.int64)
        for index in range(len(columns)):
            self.values += self._term(index)

    def _term(self, index: int) -> Ints:
        self._check()
        term: Ints = self._factors[index] * self._columns[index].astype(np.int64)
        return term

    def without(self, index: int) -> Ints:
        return self.values - self._term(index)


def factors(count: int) -> Ints:
    """Odd numbers that look random, and are the same on every run."""
    odd: Ints = np.frombuffer(shake_128().digest(8 * count), "<i8") | 1
    return odd


def repeated(hashes: Ints) -> Ints:
    """The values that occur more than once."""
    ordered = np.sort(hashes)
    values: Ints = ordered[1:][ordered[1:] == ordered[:-1]]
    return values
