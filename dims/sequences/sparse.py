"""A long star or eluder sequence in a sparse class, in time linear in its stored cells."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from dims.cells import SparseCells


def sparse_sequence(
    cells: SparseCells, centre: int, is_star: bool, check: Callable[[], None]
) -> Iterator[tuple[int, int]]:
    """Points where the centre has the usual label, each with a row that first leaves it there."""
    starts, stored = cells.by_point.indptr, cells.by_point.indices
    lengths = np.diff(cells.offsets.indptr).tolist()
    left: set[int] = set()
    spared = {centre}  # the rows that must have the usual label at every later point
    for x in np.argsort(np.diff(starts), kind="stable").tolist():
        check()
        rows = set(stored[starts[x] : starts[x + 1]].tolist())
        if spared.isdisjoint(rows) and (leaving := rows - left):
            row = min(leaving, key=lengths.__getitem__)
            left |= leaving
            if is_star:
                spared.add(row)
            yield x, row
