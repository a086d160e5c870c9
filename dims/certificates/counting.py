"""Refuting a d-structure by branching on the columns that separate a pair, and by counting."""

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
COUNTED = -1  # the move that closes a case by counting; -2 - (i * rows + j) closes by pair i, j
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
        np.empty(min(most_moves, limits.MAX_PROOF_SIZE // 2), np.int64),
    )
    state.members[0], state.starts[0, :2], state.allowed[0] = range(rows), (0, rows), range(count)
    state.cases[0] = 1, rows, count, -1, -1
    progress = np.zeros(1, _PROGRESS)
    now = progress[0]
    while now["depth"] >= 0:
        check()
        spent = now["tests"] > limits.MAX_PROOF_TESTS or now["work"] > WORK_PER_MOVE * most_moves
        if spent or now["moves"] == len(state.moves):
            raise limits.Outgrown
        if not _branch(state, progress, WORK_PER_SLICE):
            raise AssertionError("there is a smaller d-structure, which is a bug")
    moves: list[Any] = []
    positions = columns.tolist()
    for part in np.array_split(state.moves[: now["moves"]], now["moves"] // 20_000 + 1):
        check()
        moves += [
            positions[m] if m >= 0 else [] if m == COUNTED else [[*divmod(-2 - m, rows), 1]]
            for m in part.tolist()
        ]
    return moves


@kernel
def _branch(state: _Branching, progress: Any, allowance: int) -> bool:
    """Go on for about `allowance` steps of work. False if the columns separate all rows."""
    now, rows = progress[0], state.ranks.shape[1]
    size, stop = len(state.cases) - 1, now.work + allowance
    while now.depth >= 0 and now.work < stop and now.moves < len(state.moves):
        depth = now.depth
        case, allowed = state.cases[depth], state.allowed[depth]
        if not case.cells:
            return False
        is_new = case.one < 0
        if is_new:
            now.tests += case.allowed
            now.work += _close_weak_columns(state, depth, size - depth)
        move = COUNTED
        if case.largest <= _capacity(state, depth, size - depth):
            if is_new:
                now.work += _choose_pair(state, depth)
            move = -2 - (case.one * rows + case.other)
            for i in range(case.allowed):
                if state.ranks[allowed[i], case.one] != state.ranks[allowed[i], case.other]:
                    move = allowed[i]
                    case.allowed -= 1
                    for later in range(i, case.allowed):
                        allowed[later] = allowed[later + 1]
                    _take(state, depth, move)
                    break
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
def _choose_pair(state: _Branching, depth: int) -> int:
    """Among some pairs that share a cell, the one that the fewest allowed columns separate."""
    case, allowed = state.cases[depth], state.allowed[depth]
    members, starts = state.members[depth], state.starts[depth]
    fewest, tried, work = case.allowed + 1, 0, 0
    for distance in range(1, case.largest):
        for cell in range(case.cells):
            for position in range(starts[cell], starts[cell + 1] - distance):
                one, other, separating = members[position], members[position + distance], 0
                for i in range(case.allowed):
                    separating += state.ranks[allowed[i], one] != state.ranks[allowed[i], other]
                if separating < fewest:
                    fewest, case.one, case.other = separating, one, other
                tried += 1
                work += case.allowed
                if fewest <= 1 or tried >= PAIRS_TRIED:
                    return work
    return work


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
