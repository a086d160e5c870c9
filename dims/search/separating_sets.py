"""Kernels on a family of column sets that must all be hit: containment, and a local search.

`sets[i]` is a bitset of columns, and `holders[column]` is the bitset of the sets that hold it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Bools, Ints
from dims.search.bits import lowest_bit, shift_right
from dims.search.jit import helper, kernel

WALKER = np.dtype(
    [(name, np.int64) for name in ("placed", "size", "missed", "step", "last", "random", "work")]
)


@kernel
def transpose(sets: Ints, holders: Ints) -> None:
    """Fill `holders`, which starts as zeros."""
    for index in range(len(sets)):
        for word in range(sets.shape[1]):
            members = sets[index, word]
            while members:
                holders[64 * word + lowest_bit(members), index >> 6] |= 1 << (index & 63)
                members &= members - 1


@kernel
def drop_nested(
    sets: Ints, holders: Ints, start: int, stop: int, keep_inner: bool, kept: Ints, outer: Ints
) -> None:
    """For each set from `start` to `stop`, drop from the bitset `kept` either all the others
    that contain it (`keep_inner`), or the set itself if there is one. `outer` is scratch.
    """
    for index in range(start, stop):
        own = 1 << (index & 63)
        if not kept[index >> 6] & own:
            continue
        for word in range(len(kept)):
            outer[word] = kept[word]
        outer[index >> 6] ^= own
        found = 1
        for column_word in range(sets.shape[1]):
            members = sets[index, column_word]
            while members and found:
                holding = holders[64 * column_word + lowest_bit(members)]
                members &= members - 1
                found = 0
                for word in range(len(kept)):
                    outer[word] &= holding[word]
                    found |= outer[word]
        if keep_inner:
            for word in range(len(kept)):
                kept[word] ^= outer[word]
        elif found:
            kept[index >> 6] ^= own


class Walk(NamedTuple):
    """A choice of columns that changes one column at a time. Missed sets gain weight."""

    sets: Ints
    holders: Ints
    start: Ints  # the columns to begin with
    walker: Array  # one WALKER record
    chosen: Bools  # per column
    score: Ints  # per column: the weight that it would newly hit or, if chosen, that only it hits
    changed: Ints  # per column: the step at which it was last added or removed
    hits: Ints  # per set: the number of chosen columns in it
    hitter: Ints  # per set: the exclusive or of those columns, which names a lone one
    weight: Ints  # per set
    missed: Ints  # the sets without a hit, in the first `walker.missed` places
    place: Ints  # per set: its place in `missed`


@kernel
def wander(walk: Walk, size: int, work_limit: int) -> bool:
    """Walk until at most `size` columns hit every set (True), or until the work limit."""
    walker = walk.walker[0]
    while walker.work < work_limit:
        if walker.placed < len(walk.start):
            column = walk.start[walker.placed]
            walker.placed += 1
        elif walker.size > size or (walker.size == size and walker.missed):
            column = _least_needed(walk, walker)
        elif walker.missed:
            column = _best_for_a_missed_set(walk, walker)
        else:
            return True
        _toggle(walk, walker, column)
    return False


@helper
def _least_needed(walk: Walk, walker: Any) -> int:
    """The chosen column whose removal loses least; the longest unchanged, and not the last."""
    best = walker.last
    for column in range(len(walk.chosen)):
        if walk.chosen[column] and column != walker.last:
            rank = walk.score[column], walk.changed[column]
            if best == walker.last or rank < (walk.score[best], walk.changed[best]):
                best = column
    walker.work += 2 * len(walk.chosen)
    return int(best)


@helper
def _best_for_a_missed_set(walk: Walk, walker: Any) -> int:
    """Raise the weight of all missed sets, and pick the best column of a random one."""
    for place in range(walker.missed):
        walk.weight[walk.missed[place]] += 1
        _credit(walk, walker, walk.missed[place], 1)
    walker.random = walker.random * 6364136223846793005 + 1442695040888963407
    index = walk.missed[shift_right(walker.random, 33) % walker.missed]
    best = walker.last
    for word in range(walk.sets.shape[1]):
        members = walk.sets[index, word]
        while members:
            column = 64 * word + lowest_bit(members)
            members &= members - 1
            rank = -walk.score[column], walk.changed[column]
            if column != walker.last and (
                best == walker.last or rank < (-walk.score[best], walk.changed[best])
            ):
                best = column
    return int(best)


@helper
def _toggle(walk: Walk, walker: Any, column: int) -> None:
    change = -1 if walk.chosen[column] else 1
    score = walk.score[column]
    for word in range(walk.holders.shape[1]):
        holding = walk.holders[column, word]
        while holding:
            index = 64 * word + lowest_bit(holding)
            holding &= holding - 1
            if change < 0:
                walk.hits[index] -= 1
                walk.hitter[index] ^= column
            if walk.hits[index] == 1:
                walk.score[walk.hitter[index]] -= change * walk.weight[index]
            elif walk.hits[index] == 0:
                _credit(walk, walker, index, -change * walk.weight[index])
                _note_missed(walk, walker, index, change < 0)
            if change > 0:
                walk.hits[index] += 1
                walk.hitter[index] ^= column
            walker.work += 5
    walk.chosen[column], walk.score[column] = change > 0, score
    walker.size += change
    walker.step += 1
    walker.work += 30 + walk.holders.shape[1]
    walk.changed[column], walker.last = walker.step, column


@helper
def _credit(walk: Walk, walker: Any, index: int, amount: int) -> None:
    """Add to the score of every column of a set."""
    for word in range(walk.sets.shape[1]):
        members = walk.sets[index, word]
        walker.work += 2
        while members:
            walk.score[64 * word + lowest_bit(members)] += amount
            members &= members - 1
            walker.work += 1


@helper
def _note_missed(walk: Walk, walker: Any, index: int, missed: bool) -> None:
    if missed:
        walk.missed[walker.missed], walk.place[index] = index, walker.missed
        walker.missed += 1
    else:
        walker.missed -= 1
        moved = walk.missed[walker.missed]
        walk.missed[walk.place[index]], walk.place[moved] = moved, walk.place[index]
