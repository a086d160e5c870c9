"""The separating-columns search for one row against its rivals, run for many rows in one call."""

from __future__ import annotations

from typing import NamedTuple

from dims.arrays import Ints
from dims.search.bits import atomic_add
from dims.search.jit import helper, kernel
from dims.search.separating import EXHAUSTED, FOUND, Columns, Stack, advance
from dims.search.separating_cells import difference


class RowBounds(NamedTuple):
    """For each row, bounds on the fewest columns that separate it from its rivals."""

    lower: Ints
    upper: Ints
    best: Ints  # (rows, words) that many columns


@kernel
def separate_rows(
    columns: Columns,
    stack: Stack,
    shared: Ints,
    bounds: RowBounds,
    rivals: Ints,
    next_row: Ints,
    least: int,
    most: int,
    work_per_row: int,
    work_limit: int,
) -> bool:
    """Try the sizes from `least` to `most` for rows of `rivals`, claimed through `next_row[0]`.

    A row that takes more than its work keeps the bounds it has by then. True when none is left.
    """
    cursor, work = stack.cursor[0], 0
    while work < work_limit:
        claimed = atomic_add(next_row, 0, 1)
        if claimed >= len(rivals):
            return True
        row = rivals[claimed]
        _list_rivals(columns.planes, stack, rivals, row)
        cursor.work = len(rivals) * columns.planes.shape[1]
        for size in range(max(least, bounds.lower[row]), min(most + 1, bounds.upper[row])):
            cursor.size, cursor.level, cursor.opened = size, 0, 0
            for word in range(stack.allowed.shape[1]):
                stack.allowed[0, word] = -1
            status = advance(columns, stack, shared, work_per_row)
            if status == FOUND:
                _keep(stack, cursor.level, bounds, row)
            if status != EXHAUSTED:
                break
            bounds.lower[row] = size + 1
        work += cursor.work
    return False


@helper
def _list_rivals(planes: Ints, stack: Stack, rivals: Ints, row: int) -> None:
    count = 0
    for rival in rivals:
        for word in range(planes.shape[1]):
            stack.sets[0, word, count] = difference(planes, row, rival, word)
        count += rival != row
    stack.unhit[0] = count


@helper
def _keep(stack: Stack, size: int, bounds: RowBounds, row: int) -> None:
    bounds.upper[row] = size
    for word in range(bounds.best.shape[1]):
        bounds.best[row, word] = 0
    for column in stack.chosen[:size]:
        bounds.best[row, column >> 6] |= 1 << (column & 63)
