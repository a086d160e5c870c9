"""Hashes of rows on some columns, from which one column can be taken out again."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from dims.arrays import Array, Ints


class RowHashes:
    """Rows with unequal hashes differ. Rows with equal hashes almost always agree."""

    def __init__(self, columns: Sequence[Array], height: int, check: Callable[[], None]) -> None:
        self._columns = columns
        self._check = check
        self.values = np.zeros(height, np.int64)
        for index in range(len(columns)):
            self.values += self._term(index)

    def _term(self, index: int) -> Ints:
        self._check()
        digest = hashlib.blake2b(index.to_bytes(8), digest_size=8).digest()
        factor = np.int64(int.from_bytes(digest, signed=True) | 1)
        return factor * self._columns[index].astype(np.int64)

    def without(self, index: int) -> Ints:
        return self.values - self._term(index)


def repeated(hashes: Ints) -> Ints:
    """The values that occur more than once."""
    ordered = np.sort(hashes)
    values: Ints = ordered[1:][ordered[1:] == ordered[:-1]]
    return values
