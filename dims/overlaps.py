"""Which points of a sparse class are stored together in many rows.

One side of every split is without the background. So two splits that leave m rows in each of
their four parts are at points that are stored together in m rows.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dims.arrays import Array, Ints
from dims.cells import SparseCells

PAIRS_PER_PRODUCT = 1 << 21


def overlapping(cells: SparseCells, points: Ints, least: int) -> Iterator[tuple[Array, Array]]:
    """Pairs (i, j) of different positions in `points` that share `least` rows, by increasing i.

    They come in lots, each of which takes some milliseconds and has all pairs for its i.
    """
    by_point = cells.by_point[:, points].astype(np.bool_).astype(np.int32)
    by_row = by_point.tocsr()
    pairs_before = np.append(0, np.cumsum(by_point.T @ np.diff(by_row.indptr).astype(np.int64)))
    start = 0
    while start < len(points):
        affordable = np.searchsorted(pairs_before, pairs_before[start] + PAIRS_PER_PRODUCT) - 1
        end = max(int(affordable), start + 1)
        shared = (by_point[:, start:end].T @ by_row).tocoo()
        close = (shared.data >= least) & (shared.col != shared.row + start)
        yield shared.row[close] + start, shared.col[close]
        start = end
