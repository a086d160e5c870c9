"""The longest sequence of moves, by a compiled depth-first search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.run import Run, Stopped
from dims.search.bits import popcount, shift_right
from dims.search.jit import helper, kernel
from dims.sequences.moves import ANY, LEAVE, STAY, Moves

WORDS_PER_SLICE = 2_000_000
MAX_PATH_ENTRIES = 50_000_000
MEMO_WORDS = 1 << 23
_MIXER = 0x2545F4914F6CDD1D
_PROGRESS = np.dtype([(name, np.int64) for name in ("depth", "best", "work", "backtracks")])


class _Path(NamedTuple):
    """The search's state, by depth: the number of moves made."""

    sides: Ints  # (move, side, word)
    points: Ints  # (move)
    chosen: Ints  # (depth)
    centres: Ints  # (depth, word): the rows that stayed at every move
    fitting: Ints  # (depth, word): those, and the rows that have left and still qualify
    options: Array  # (depth, position): the moves that can come next; the tried ones first
    leaving: Array  # (depth, position): how many centres leave at that move
    option_count: Ints  # (depth)
    tried_count: Ints  # (depth)
    room: Ints  # (depth): a bound on the number of further moves
    memo: Ints  # (slot, a depth and then the centres that were searched from it)


def lengthen(run: Run[Any], moves: Moves, found: Callable[[Sequence[int]], None]) -> bool:
    """Report ever longer sequences. True if none is longer than the last."""
    sides = moves.words()
    count, _, words = sides.shape
    levels = min(run.upper, MAX_PATH_ENTRIES // (count + words)) + 2
    slots = (
        min(MEMO_WORDS // words, 1 << min(run.upper + 3, 30)) if moves.after_leaving == ANY else 1
    )
    path = _Path(
        sides,
        moves.points,
        np.zeros(levels, np.int64),
        np.full((levels, words), -1),
        np.full((levels, words), -1),
        np.empty((levels, count), np.int32),
        np.empty((levels, count), np.int32),
        np.zeros(levels, np.int64),
        np.zeros(levels, np.int64),
        np.zeros(levels, np.int64),
        np.zeros((slots, words + 1), np.int64),
    )
    path.options[0], path.option_count[0], path.room[0] = range(count), count, run.upper
    path.leaving[0] = [leave.bit_count() for _, leave in moves.sides]
    progress = np.zeros(1, _PROGRESS)
    now = progress[0]
    while now["depth"] >= 0 and not run.settled:
        run.check()
        if run.method == "greedy" and now["backtracks"] > count:
            return False
        if now["depth"] == levels - 1:
            raise Stopped("the limit on the length of a searched sequence")
        now["best"] = run.lower
        _search(path, moves.after_leaving, progress, WORDS_PER_SLICE // words + 1)
        found(path.chosen[: max(now["depth"], 0)].tolist())
    return True


@kernel
def _search(path: _Path, after_leaving: int, progress: Any, allowance: int) -> None:
    """Go on for about `allowance` tests, or until a path that is longer than the best ends."""
    now = progress[0]
    stop = now.work + allowance
    while 0 <= now.depth < len(path.chosen) - 1 and now.work < stop:
        depth = now.depth
        untried = path.option_count[depth] - path.tried_count[depth]
        # A star's points may come in any order, so a move that was tried is never needed again.
        room = min(path.room[depth], untried) if after_leaving == STAY else path.room[depth]
        if not untried or depth + room <= now.best:
            if depth > now.best:
                return
            now.depth -= 1
            now.backtracks += 1
            continue
        move = _next_move(path, depth)
        now.work += path.option_count[depth]
        if after_leaving == ANY and _is_dominated(path, depth, move):
            continue
        path.chosen[depth], centres = move, 0
        for w in range(path.sides.shape[2]):
            before = path.centres[depth, w]
            path.centres[depth + 1, w] = before & path.sides[move, STAY, w]
            centres += popcount(path.centres[depth + 1, w])
            if after_leaving != ANY:
                obeying = before | path.sides[move, after_leaving, w]
                path.fitting[depth + 1, w] = path.fitting[depth, w] & obeying
        # Each further move takes a centre away, and one must remain.
        if depth + centres <= now.best or (after_leaving == ANY and _was_seen(path, depth + 1)):
            continue
        now.work += _list_options(path, depth + 1, after_leaving, centres)
        now.depth += 1


@helper
def _next_move(path: _Path, depth: int) -> int:
    """Mark as tried the untried move that the fewest centres leave. The rest keep their order."""
    options, leaving, first = path.options[depth], path.leaving[depth], path.tried_count[depth]
    best = first
    for i in range(first, path.option_count[depth]):
        if leaving[i] < leaving[best]:
            best = i
    move = options[best]
    for i in range(best, first, -1):
        options[i], leaving[i] = options[i - 1], leaving[i - 1]
    options[first] = move
    path.tried_count[depth] += 1
    return int(move)


@helper
def _list_options(path: _Path, depth: int, after_leaving: int, centres: int) -> int:
    """Keep the parent's moves that are still possible; one that is not never will be again."""
    first = path.tried_count[depth - 1] if after_leaving == STAY else 0
    count = distinct_points = work = 0
    for i in range(first, path.option_count[depth - 1]):
        move, leaving = path.options[depth - 1, i], 0
        for w in range(path.sides.shape[2]):
            leaving += popcount(path.centres[depth, w] & path.sides[move, LEAVE, w])
        possible, earlier = 0 < leaving < centres, 0
        while possible and after_leaving != ANY and earlier < depth:
            possible = _keeps_leaver(path, depth, earlier, path.sides[move, after_leaving])
            earlier += 1
        work += earlier
        if possible:
            path.options[depth, count], path.leaving[depth, count] = move, leaving
            last = path.options[depth, max(count - 1, 0)]
            distinct_points += count == 0 or path.points[move] != path.points[last]
            count += 1
    path.option_count[depth], path.tried_count[depth] = count, 0
    path.room[depth] = min(distinct_points, centres - 1)
    if after_leaving == ANY:  # of a point's two moves, both are possible or neither is
        path.room[depth] = min(count // 2, centres - 1)
    return work


@helper
def _keeps_leaver(path: _Path, depth: int, earlier: int, side: Ints) -> bool:
    """Whether `side` has a row that left at the `earlier` move and still qualifies."""
    for w in range(len(side)):
        left = path.centres[earlier, w] & ~path.centres[earlier + 1, w]
        if left & path.fitting[depth, w] & side[w]:
            return True
    return False


@helper
def _is_dominated(path: _Path, depth: int, move: int) -> bool:
    """Eluder: whether a move that was tried keeps all the centres that this one keeps."""
    words = path.sides.shape[2]
    for i in range(path.tried_count[depth] - 1):
        other, w = path.sides[path.options[depth, i], LEAVE], 0
        while w < words and not path.centres[depth, w] & path.sides[move, STAY, w] & other[w]:
            w += 1
        if w == words:
            return True
    return False


@helper
def _was_seen(path: _Path, depth: int) -> bool:
    """Eluder: what can follow depends on the centres alone. Records them if they are new."""
    centres, mixed = path.centres[depth], 0
    for word in centres:
        mixed = (mixed ^ shift_right(mixed, 29) ^ word ^ shift_right(word, 32)) * _MIXER
    entry = path.memo[shift_right(mixed, 32) % len(path.memo)]
    seen = entry[0] >= depth
    for w in range(len(centres)):
        seen &= entry[w + 1] == centres[w]
        entry[w + 1] = centres[w]
    if not seen:
        entry[0] = depth
    return bool(seen)
