"""Refuting a d-structure by branching on the columns that separate a pair of rows.

A case is closed by counting, or by more pairs than columns are left, no two of which share one.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.certificates import limits
from dims.search.jit import helper, kernel

WORK_PER_SLICE = 3_000_000
WORK_PER_MOVE = 30_000  # on average; past this, counting is the wrong argument
PAIRS_TRIED = 256
MAX_PATH_ENTRIES = 50_000_000
MOST_PACKED_COLUMNS = 6  # a pair that more columns separate is not worth packing
CLOSE = -1  # closes a case with the pairs just before it, each written -2 - (i * rows + j)
_PROGRESS = np.dtype([(name, np.int64) for name in ("depth", "moves", "tests", "work")])
_CASE = np.dtype([(name, np.int64) for name in ("cells", "largest", "allowed", "one", "other")])


class _Branching(NamedTuple):
    """The path to the current case, by depth. Only cells of two rows or more are kept."""

    ranks: Array  # (column, row)
    widths: Ints  # (column): its number of values, which does not increase
    cases: Any  # (depth): _CASE, in which `one` and `other` are the pair that is branched on
    members: Array  # (depth, position): rows, cell after cell
    starts: Array  # (depth, cell)
    allowed: Array  # (depth, position): columns, in increasing order
    tally: Ints  # (rank): scratch, left at zero
    pairs: Ints  # (candidate): two rows, and how many allowed columns separate them
    is_spent: Array  # (position in `allowed`): scratch
    moves: Ints


def refute_by_counting(
    ranks: Array, columns: Ints, size: int, most_moves: int, check: Callable[[], None]
) -> list[Any]:
    """Moves that rule out `size` of the columns, whose positions in the class are `columns`."""
    count, rows = ranks.shape
    if (size + 1) * (2 * rows + count) > MAX_PATH_ENTRIES:
        raise limits.Outgrown
    state = _Branching(
        ranks,
        ranks.max(axis=1).astype(np.int64) + 1,
        np.zeros(size + 1, _CASE),
        np.empty((size + 1, rows), np.int32),
        np.empty((size + 1, rows // 2 + 1), np.int32),
        np.empty((size + 1, count), np.int32),
        np.zeros(rows, np.int64),
        np.empty((PAIRS_TRIED + 2 * rows, 3), np.int64),
        np.empty(count, np.bool_),
        np.empty(min(most_moves, limits.MAX_PROOF_SIZE // 3), np.int64),
    )
    state.members[0], state.starts[0, :2], state.allowed[0] = range(rows), (0, rows), range(count)
    state.cases[0] = 1, rows, count, -1, -1
    progress = np.zeros(1, _PROGRESS)
    now = progress[0]
    while now["depth"] >= 0:
        check()
        spent = now["tests"] > limits.MAX_PROOF_TESTS or now["work"] > WORK_PER_MOVE * most_moves
        if spent or now["moves"] + size + 2 > len(state.moves):
            raise limits.Outgrown
        if not _branch(state, progress, WORK_PER_SLICE):
            raise AssertionError("there is a smaller d-structure, which is a bug")
    return _decoded(state.moves[: now["moves"]], columns.tolist(), rows, check)


def _decoded(codes: Ints, columns: list[int], rows: int, check: Callable[[], None]) -> list[Any]:
    moves: list[Any] = []
    packing: list[list[int]] = []
    for part in np.array_split(codes, len(codes) // 20_000 + 1):
        check()
        for code in part.tolist():
            if code < CLOSE:
                packing.append([*divmod(-2 - code, rows), 1])
            else:
                moves.append(packing if code == CLOSE else columns[code])
                packing = []
    return moves


@kernel
def _branch(state: _Branching, progress: Any, allowance: int) -> bool:
    """Go on for about `allowance` steps of work. False if the columns separate all rows."""
    now, rows = progress[0], state.ranks.shape[1]
    size, stop = len(state.cases) - 1, now.work + allowance
    while now.depth >= 0 and now.work < stop and now.moves + size + 2 <= len(state.moves):
        depth = now.depth
        case = state.cases[depth]
        if not case.cells:
            return False
        is_new = case.one < 0
        if is_new:
            now.tests += case.allowed
            now.work += _close_weak_columns(state, depth, size - depth)
        move = CLOSE
        if case.largest <= _capacity(state, depth, size - depth):
            packed = 0
            if is_new:
                candidates = _list_pairs(state, depth)
                now.work += candidates * case.allowed
                packed = _pack(state, depth, candidates, size - depth + 1, now.moves)
            if not packed:
                move = _branch_on_pair(state, depth)
                state.moves[now.moves] = -2 - (case.one * rows + case.other)
                packed = int(move == CLOSE)  # no allowed column separates the pair
            now.moves += packed
        state.moves[now.moves] = move
        now.moves += 1
        now.work += state.starts[depth, case.cells] + case.allowed
        now.depth += 1 if move >= 0 else -1
    return True


@helper
def _capacity(state: _Branching, depth: int, count: int) -> int:
    """The most rows that `count` of the allowed columns can tell apart, or all the rows."""
    capacity = 1
    for i in range(min(count, state.cases[depth].allowed)):
        capacity *= state.widths[state.allowed[depth, i]]
        if capacity >= state.ranks.shape[1]:
            break
    return capacity


@helper
def _close_weak_columns(state: _Branching, depth: int, left: int) -> int:
    """Drop the columns that leave a piece too large for the other `left - 1`."""
    case, allowed = state.cases[depth], state.allowed[depth]
    members, starts = state.members[depth], state.starts[depth]
    room, kept, work = _capacity(state, depth, left - 1), 0, 0
    for i in range(case.allowed if left else 0):
        column, fits = state.ranks[allowed[i]], True
        for cell in range(case.cells if case.largest > room else 0):
            if fits and starts[cell + 1] - starts[cell] > room:
                for position in range(starts[cell], starts[cell + 1]):
                    state.tally[column[members[position]]] += 1
                for position in range(starts[cell], starts[cell + 1]):
                    fits &= state.tally[column[members[position]]] <= room
                    state.tally[column[members[position]]] = 0
                work += starts[cell + 1] - starts[cell]
        if fits:
            allowed[kept] = allowed[i]
            kept += 1
    case.allowed = kept
    return int(work)


@helper
def _list_pairs(state: _Branching, depth: int) -> int:
    """List some pairs that share a cell, and choose the one that the fewest columns separate."""
    case, members, starts = state.cases[depth], state.members[depth], state.starts[depth]
    count = best = best_cell = 0
    for distance in range(1, case.largest):
        for cell in range(case.cells if count < PAIRS_TRIED else 0):
            for position in range(starts[cell], starts[cell + 1] - distance):
                if count < PAIRS_TRIED:
                    _add_pair(state, depth, count, members[position], members[position + distance])
                    if not count or state.pairs[count, 2] < state.pairs[best, 2]:
                        best, best_cell = count, cell
                    count += 1
    case.one, case.other = state.pairs[best, 0], state.pairs[best, 1]
    # Rows that are hard to tell from each other tend to be hard to tell from the rest.
    for position in range(starts[best_cell], starts[best_cell + 1] if count == PAIRS_TRIED else 0):
        for row in (case.one, case.other):
            if row != members[position]:
                _add_pair(state, depth, count, row, members[position])
                count += 1
    return count


@helper
def _add_pair(state: _Branching, depth: int, slot: int, one: int, other: int) -> None:
    separating = 0
    for column in state.allowed[depth, : state.cases[depth].allowed]:
        separating += state.ranks[column, one] != state.ranks[column, other]
    state.pairs[slot, 0], state.pairs[slot, 1], state.pairs[slot, 2] = one, other, separating


@helper
def _pack(state: _Branching, depth: int, candidates: int, needed: int, start: int) -> int:
    """Write `needed` pairs with no allowed column in common at `start` of the moves, or give 0."""
    allowed, packed = state.allowed[depth, : state.cases[depth].allowed], 0
    for i in range(len(allowed)):
        state.is_spent[i] = False
    for separating in range(1, MOST_PACKED_COLUMNS + 1):
        for slot in range(candidates):
            one, other = state.pairs[slot, 0], state.pairs[slot, 1]
            fits = state.pairs[slot, 2] == separating
            for i in range(len(allowed) if fits else 0):
                differs = state.ranks[allowed[i], one] != state.ranks[allowed[i], other]
                fits &= not (differs and state.is_spent[i])
            if fits:
                for i, column in enumerate(allowed):
                    state.is_spent[i] |= state.ranks[column, one] != state.ranks[column, other]
                state.moves[start + packed] = -2 - (one * state.ranks.shape[1] + other)
                packed += 1
                if packed == needed:
                    return packed
    return 0


@helper
def _branch_on_pair(state: _Branching, depth: int) -> int:
    """Take the next allowed column that separates the case's pair, or give `CLOSE`."""
    case, allowed = state.cases[depth], state.allowed[depth]
    for i in range(case.allowed):
        column = int(allowed[i])
        if state.ranks[column, case.one] != state.ranks[column, case.other]:
            case.allowed -= 1
            for later in range(i, case.allowed):
                allowed[later] = allowed[later + 1]
            _take(state, depth, column)
            return column
    return CLOSE


@helper
def _take(state: _Branching, depth: int, taken: int) -> None:
    """Open the case below `depth`, whose cells are cut by the column `taken`."""
    case, child, tally = state.cases[depth], state.cases[depth + 1], state.tally
    members, starts, column = state.members[depth], state.starts[depth], state.ranks[taken]
    child.cells, child.largest, child.allowed, child.one = 0, 0, case.allowed, -1
    state.starts[depth + 1, 0] = end = 0
    for cell in range(case.cells):
        for position in range(starts[cell], starts[cell + 1]):
            tally[column[members[position]]] += 1
        for position in range(starts[cell], starts[cell + 1]):
            rank = column[members[position]]
            if tally[rank] > 1:  # a new piece; from here on, -tally - 1 is its next free place
                child.largest = max(child.largest, tally[rank])
                tally[rank], end = -end - 1, end + tally[rank]
                child.cells += 1
                state.starts[depth + 1, child.cells] = end
            if tally[rank] < 0:
                state.members[depth + 1, -tally[rank] - 1] = members[position]
                tally[rank] -= 1
        for position in range(starts[cell], starts[cell + 1]):
            tally[column[members[position]]] = 0
    for i in range(case.allowed):
        state.allowed[depth + 1, i] = state.allowed[depth, i]
