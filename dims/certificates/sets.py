"""The proof that no set of some size is shattered: branch on splits, and close by counting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Ints
from dims.certificates import limits
from dims.search.bits import popcount
from dims.search.jit import helper, kernel
from dims.split_table import SplitTable

WORDS_PER_SLICE = 2_000_000
_PROGRESS = np.dtype([("depth", np.int64), ("branches", np.int64), ("tests", np.int64)])


class _Branching(NamedTuple):
    """The path to the current case, by depth. The cells at depth d are 2^d .. 2^(d+1) - 1."""

    cells: Ints  # (cell, word)
    open_splits: Ints  # (depth, position), in increasing order
    smallest_piece: Ints  # (depth, position): how few rows that split leaves in a piece
    open_count: Ints  # (depth)
    branches: Ints  # (branch, depth and split): the proof so far, in preorder


def refute_set(table: SplitTable, rows: int, size: int, check: Callable[[], None]) -> list[Any]:
    """Nested branches `[point, code, branches]`. The splits have 2^(size-1) rows on each side."""
    count, _, words = table.sides.shape
    if len(np.unique(table.splits.point)) < size:
        return []
    if 1 << size > limits.most_row_sets(rows):
        raise limits.Outgrown
    state = _Branching(
        np.empty((1 << size, words), np.int64),
        np.tile(np.arange(count), (size, 1)),
        np.tile(np.bitwise_count(table.sides.view(np.uint64)).sum(2, np.int64).min(1), (size, 1)),
        np.full(size, count),
        np.empty((limits.MAX_PROOF_SIZE // 3, 2), np.int64),
    )
    state.cells[1] = -1
    progress = np.zeros(1, _PROGRESS)
    points = np.ascontiguousarray(table.splits.point)
    while progress["depth"][0] >= 0:
        check()
        if not _branch(table.sides, points, state, progress, WORDS_PER_SLICE // words + 1):
            raise AssertionError("a larger set is shattered, which is a bug")
        full = progress["branches"][0] == len(state.branches) and progress["depth"][0] >= 0
        if full or progress["tests"][0] > limits.MAX_PROOF_TESTS:
            raise limits.Outgrown
    return _nested(state.branches[: progress["branches"][0]], table, size, check)


def _nested(branches: Ints, table: SplitTable, size: int, check: Callable[[], None]) -> list[Any]:
    path: list[list[Any]] = [[] for _ in range(size + 1)]
    for part in np.array_split(branches, len(branches) // 20_000 + 1):
        check()
        splits = table.splits.take(part[:, 1])
        for depth, x, code in np.stack([part[:, 0], splits.point, splits.below], 1).tolist():
            path[depth + 1] = []
            path[depth].append([x, code, path[depth + 1]])
    return path[0]


@kernel
def _branch(sides: Ints, points: Ints, state: _Branching, progress: Any, allowance: int) -> bool:
    """Go on for about `allowance` tests. False if a set of the full size is shattered."""
    now = progress[0]
    size = len(state.open_count)
    stop = now.tests + allowance
    while now.depth >= 0 and now.tests < stop:
        depth = now.depth
        splits, pieces = state.open_splits[depth], state.smallest_piece[depth]
        count = state.open_count[depth]
        distinct_points = weakest = 0
        for i in range(count):
            distinct_points += i == 0 or points[splits[i]] != points[splits[i - 1]]
            if pieces[i] < pieces[weakest]:
                weakest = i
        if distinct_points < size - depth:
            now.depth -= 1
            continue
        if depth + 1 == size:
            return False
        if now.branches == len(state.branches):
            break
        # The weakest split goes first: its small cells close the case while many are still open.
        split = splits[weakest]
        for i in range(weakest, count - 1):
            splits[i], pieces[i] = splits[i + 1], pieces[i + 1]
        state.open_count[depth] = count - 1
        state.branches[now.branches, 0], state.branches[now.branches, 1] = depth, split
        now.branches += 1
        now.depth += 1
        now.tests += _open_case(sides, state, depth + 1, split, 1 << (size - depth - 2))
    return True


@helper
def _open_case(sides: Ints, state: _Branching, depth: int, split: int, least: int) -> int:
    """Cut the cells by `split`, and keep the splits that leave `least` rows in every piece."""
    cells, first, words = state.cells, 1 << depth, sides.shape[2]
    smallest, fewest = first, 64 * words + 1
    for cell in range(first, 2 * first):
        rows = 0
        for w in range(words):
            cells[cell, w] = cells[cell >> 1, w] & sides[split, cell & 1, w]
            rows += popcount(cells[cell, w])
        if rows < fewest:
            smallest, fewest = cell, rows
    tests, kept = first, 0
    for i in range(state.open_count[depth - 1]):
        other, piece = state.open_splits[depth - 1, i], fewest
        for offset in range(first):  # the smallest cell first, as the likeliest to fail
            below = above = 0
            for w in range(words):
                below += popcount(cells[smallest ^ offset, w] & sides[other, 0, w])
                above += popcount(cells[smallest ^ offset, w] & sides[other, 1, w])
            tests += 1
            piece = min(piece, below, above)
            if piece < least:
                break
        if piece >= least:
            state.open_splits[depth, kept], state.smallest_piece[depth, kept] = other, piece
            kept += 1
    state.open_count[depth] = kept
    return tests
