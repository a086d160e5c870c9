"""What helps on sparse classes, in which each column's commonest value is nearly everywhere."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dims.arrays import Ints
from dims.bitsets import pack
from dims.structure.differences import smallest_first
from dims.structure.sparse import supply_bound
from dims.structure.table import CELLS_PER_BLOCK, Partition, Table

RARE_SHARE = 0.25  # of the columns, for a row's rare entries to be few
MOST_WORDS = 1 << 22  # in each family of sets


class Rarities:
    """The entries of a table that are not the commonest of their column."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._most_sets = 64 * MOST_WORDS // (table.width + 63)
        self._commonest, self._count = np.empty((2, table.width), np.int64)
        for column, codes in enumerate(table.codes):
            table.check()
            counts = np.bincount(codes)
            self._commonest[column] = value = counts.argmax()
            self._count[column] = table.height - counts[value]

    def bound(self) -> int:
        return supply_bound(self._count, self._table.arity, self._table.height)

    @cached_property
    def by_row(self) -> Ints:
        """The columns of each row's rare entries, for the rows with few.

        A structure misses at most one of these sets, since two such rows would agree on it.
        """
        table, parts = self._table, []
        step = 1 + CELLS_PER_BLOCK // table.width
        for start in range(0, table.height, step):
            table.check()
            rare = table.codes[:, start : start + step] != self._commonest[:, None]
            parts.append(pack(rare.T[rare.sum(axis=0) <= RARE_SHARE * table.width]))
        return smallest_first(np.concatenate(parts))[: self._most_sets]

    @property
    def are_few(self) -> bool:
        """Whether most pairs of rows share no rare entry."""
        return bool((self._count**2).sum() < self._table.height**2)

    def shared(self) -> Ints:
        """The differences of pairs that share a rare entry. `by_row` accounts for all others."""
        groups = []
        for codes, commonest in zip(self._table.codes, self._commonest, strict=True):
            self._table.check()
            rows = np.flatnonzero(codes != commonest)
            rows = rows[codes[rows].argsort(kind="stable")]
            groups += np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)
        lengths = np.array([len(group) for group in groups])
        cells = Partition(
            rows=np.concatenate(groups).astype(np.int32),
            ends=lengths.cumsum().repeat(lengths).astype(np.int32),
            pairs=int((lengths * (lengths - 1)).sum()) // 2,
            largest=int(lengths.max()),
        )
        return self._table.closest(cells, self._most_sets)
