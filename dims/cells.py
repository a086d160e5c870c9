"""The matrix of codes behind a class, dense or sparse, with one interface."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from dims.arrays import Array
from dims.encoding import code_type, drop_unused
from dims.equal_rows import Groups, dense_groups, sparse_groups
from dims.errors import TooLargeError

if TYPE_CHECKING:
    from scipy.sparse import csc_array, csr_array

MAX_CELLS = 500_000_000


def require_listable(rows: int, points: int, what: str = "the class") -> None:
    """Refuse a dense matrix that is past the limit, before anything is allocated."""
    if int(rows) * max(int(points), 1) > MAX_CELLS:
        count = f"{rows:,}" if rows < 10**18 else f"at least 2^{int(rows).bit_length() - 1}"
        raise TooLargeError(
            f"{what} has {count} hypotheses x {points:,} points, "
            f"past the limit of {MAX_CELLS:,} listed cells"
        )


@dataclass(frozen=True, eq=False)
class DenseCells:
    codes: Array

    @property
    def shape(self) -> tuple[int, int]:
        return self.codes.shape[0], self.codes.shape[1]

    def block(self, rows: Array | None = None, points: Array | None = None) -> Array:
        """The codes of these rows at these points (default: all), as a dense matrix."""
        codes = self.codes if rows is None else self.codes.take(rows, axis=0)
        return codes if points is None else codes.take(points, axis=1)

    def at(self, rows: Array, points: Array) -> Array:
        """The code of rows[i] at points[i]."""
        codes: Array = self.codes[rows, points]
        return codes

    def select(self, rows: Array | None = None, points: Array | None = None) -> DenseCells:
        return DenseCells(self.block(rows, points))

    def transposed(self) -> DenseCells:
        return DenseCells(np.ascontiguousarray(self.codes.T))

    def recoded(self, new_codes: Array) -> DenseCells:
        return DenseCells(new_codes[self.codes])

    def compacted(self, label_count: int) -> tuple[DenseCells, Array]:
        """The cells without unused codes, and the old code of each new one."""
        codes, kept = drop_unused(self.codes, label_count)
        return DenseCells(codes), kept

    def equal_rows(self, label_count: int) -> Groups:
        return dense_groups(self.codes, binary=label_count <= 2)


@dataclass(frozen=True, eq=False)
class SparseCells:
    """Stores `code - background`, so that the usual value takes no room."""

    offsets: csr_array[np.int32]  # sorted indices, no stored zeros
    background: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.offsets.shape[0], self.offsets.shape[1]

    @cached_property
    def by_point(self) -> csc_array[np.int32]:
        return self.offsets.tocsc()

    def block(self, rows: Array | None = None, points: Array | None = None) -> Array:
        part = self.select(rows, points).offsets.tocoo()
        require_listable(part.shape[0], part.shape[1], "as a dense matrix, the class")
        largest = self.background + int(part.data.max(initial=0))
        codes = np.full(part.shape, self.background, code_type(largest + 1))
        codes[part.row, part.col] = part.data + self.background
        return codes

    def at(self, rows: Array, points: Array) -> Array:
        if not len(rows):
            return np.zeros(0, np.int32)
        return np.asarray(self.offsets[rows, points]) + self.background

    def select(self, rows: Array | None = None, points: Array | None = None) -> SparseCells:
        if rows is None:
            part = self.offsets if points is None else self.by_point[:, points].tocsr()
        else:
            part = self.offsets[rows] if points is None else self.offsets[rows][:, points]
        part.sort_indices()
        return SparseCells(part, self.background)

    def transposed(self) -> SparseCells:
        return SparseCells(self.by_point.T, self.background)

    def recoded(self, new_codes: Array) -> SparseCells:
        background = int(new_codes[self.background])
        offsets = self.offsets.copy()
        offsets.data = new_codes[offsets.data + self.background].astype(np.int32) - background
        return SparseCells(offsets, background)

    def compacted(self, label_count: int) -> tuple[Cells, Array]:
        rows, points = self.shape
        if self.offsets.nnz == rows * points:  # the background is no label any more
            return DenseCells(self.block()).compacted(label_count)
        kept = drop_unused(np.append(self.offsets.data, 0) + self.background, label_count)[1]
        return self.recoded(np.searchsorted(kept, np.arange(label_count))), kept

    def equal_rows(self, label_count: int) -> Groups:
        return sparse_groups(self.offsets)


Cells: TypeAlias = DenseCells | SparseCells
