"""The search for few columns that separate rows: a branch and bound, in resumable slices.

Each node knows some pairs of rows that its columns leave equal, as the sets of columns on which
they differ. One column of the smallest set must be chosen, so the node branches on those. The
cells of the row partition give a counting bound, and new pairs when the known ones run short.
The sets give a packing bound and a Lagrangian bound.
Work is counted in units of about a nanosecond.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numba
import numpy as np

from dims.arrays import Array, Bools, Ints
from dims.search.bits import atomic_add, atomic_load, atomic_min, lowest_bit, popcount
from dims.search.jit import helper, kernel
from dims.search.separating_cells import difference, refine
from dims.search.separating_prices import raise_prices

PAUSED, FOUND, EXHAUSTED = range(3)
NEXT_TASK, FIRST_FIND = range(2)  # the words that threads share
BLOCK = 16  # sets that are tested side by side; each list has this much room after its end
FEW_SETS = 8  # a shorter list is filled again from the cells
PRICE_STEPS, PRICE_WORK = 24, 50_000_000  # the most that a node spends on its prices
_BLOCKED = 1 << 30
# A helper is compiled once more inside each of its callers, so thin layers are pasted in as source.
_pasted = numba.njit(inline="always")

CURSOR = np.dtype(
    [
        (name, np.int64)
        for name in (
            "size",  # the most columns that may be chosen
            "level",  # how many are chosen now
            "opened",  # whether this node has listed its branches
            "refined",  # the deepest level whose cells are up to date
            "counting_from",  # with fewer columns to go, the counting bound is not worth its cost
            "pricing_from",  # and likewise the Lagrangian bound
            "task_level",  # the nodes of this level are the tasks that threads share out
            "passed",  # the number of tasks met so far
            "task",  # the number of the task that this thread claimed last
            "find",  # the place of this thread's answer in the order of the search
            "work",
        )
    ]
)


class Columns(NamedTuple):
    """A matrix by columns. Those with more distinct values come first."""

    codes: Array  # int32 (columns, rows)
    arity: Ints  # (columns,) the number of distinct values
    planes: Ints  # (rows, words, bits): see `difference`


class Stack(NamedTuple):
    """One thread's path from the root. Every array but the last four is indexed by level."""

    chosen: Ints  # the column that leads to the next level
    allowed: Ints  # (levels, words) the columns that may still be chosen
    branches: Ints  # (levels, words) the columns yet to be tried
    degree: Array  # (levels, columns) how many of the sets each branch hits
    sets: Ints  # (levels, words, capacity + BLOCK) the sets that are not hit
    prices: Ints  # (levels, capacity) their prices in the Lagrangian bound
    unhit: Ints  # the number of those sets
    complete: Bools  # whether hitting them is known to be enough
    rows: Array  # (levels, rows) the cells
    ends: Array
    active: Ints  # the number of rows in the cells
    largest: Ints  # the size of the largest cell
    sizes: Ints  # scratch, one per set
    load: Ints  # scratch, one per column
    tally: Array  # scratch of `refine`
    cursor: Array  # one CURSOR record


@kernel
def advance(columns: Columns, stack: Stack, shared: Ints, work_limit: int) -> int:
    """Search on from where the last call stopped. After FOUND, `chosen[:level]` is the answer.

    All threads walk the top of the tree, and each goes below only at the tasks that it claims.
    The answer with the least `find` is the one that a single thread would give.
    """
    cursor = stack.cursor[0]
    while True:
        if not cursor.opened:
            cursor.opened = 1
            if _open(columns, stack, cursor):
                cursor.find = 2 * cursor.passed + (cursor.level < cursor.task_level)
                atomic_min(shared, FIRST_FIND, cursor.find)
                return FOUND
        if cursor.work >= work_limit:
            return EXHAUSTED if atomic_load(shared, FIRST_FIND) < 2 * cursor.passed else PAUSED
        column = _take_branch(stack, cursor.level)
        if column < 0:
            if cursor.level == 0:
                return EXHAUSTED
            cursor.level -= 1
        elif cursor.level + 1 != cursor.task_level or _claims_task(cursor, shared):
            _descend(stack, cursor, column)


@helper
def _claims_task(cursor: Any, shared: Ints) -> bool:
    cursor.passed += 1
    if cursor.task < cursor.passed:
        cursor.task = atomic_add(shared, NEXT_TASK, 1) + 1
    return bool(cursor.task == cursor.passed)


@helper
def _take_branch(stack: Stack, level: int) -> int:
    """The untried column that hits most sets, or -1. Later branches do without it."""
    best = -1
    for word in range(stack.branches.shape[1]):
        untried = stack.branches[level, word]
        while untried:
            column = 64 * word + lowest_bit(untried)
            untried &= untried - 1
            if best < 0 or stack.degree[level, column] > stack.degree[level, best]:
                best = column
    if best >= 0:
        stack.branches[level, best >> 6] ^= 1 << (best & 63)
        stack.allowed[level, best >> 6] ^= 1 << (best & 63)
    return best


@helper
def _descend(stack: Stack, cursor: Any, column: int) -> None:
    level = cursor.level
    holding, bit, kept = stack.sets[level, column >> 6][: stack.unhit[level]], column & 63, 0
    for word in range(stack.sets.shape[1]):
        kept = _filter(stack.sets[level, word], stack.sets[level + 1, word], holding, bit)
        stack.allowed[level + 1, word] = stack.allowed[level, word]
    if cursor.size - level > cursor.pricing_from:
        _filter(stack.prices[level], stack.prices[level + 1], holding, bit)
    stack.chosen[level], stack.unhit[level + 1] = column, kept
    stack.complete[level + 1] = stack.complete[level]
    cursor.work += stack.sets.shape[1] * stack.unhit[level] // 2
    cursor.level, cursor.opened, cursor.refined = level + 1, 0, min(cursor.refined, level)


@helper
def _filter(before: Ints, after: Ints, holding: Ints, bit: int) -> int:
    """Copy the entries of the sets that lack this bit of `holding`, and count them."""
    kept = 0
    for index in range(len(holding)):
        after[np.uint64(kept)] = before[index]
        kept += ~holding[index] >> bit & 1
    return kept


@_pasted
def _open(columns: Columns, stack: Stack, cursor: Any) -> bool:
    """List the branches of a new node. True if its columns already separate the rows."""
    level, left = cursor.level, cursor.size - cursor.level
    cursor.work += 50
    for word in range(stack.branches.shape[1]):
        stack.branches[level, word] = 0
    short = stack.unhit[level] < (FEW_SETS if left else 1) and not stack.complete[level]
    if short or left >= cursor.counting_from:
        _update_cells(columns, stack, cursor)
        largest = stack.largest[level]
        if _patterns(columns.arity, stack.allowed[level], left, largest) < largest:
            return False
        if left >= cursor.counting_from:
            _drop_lopsided(columns, stack, cursor)
        if short:
            _list_pairs(columns.planes, stack, cursor)
    if stack.unhit[level] == 0:
        return True
    if left == 0:
        return False
    if left >= cursor.pricing_from:
        _price(stack, cursor)
    smallest = _smallest_set(stack, cursor)
    if left > 2 and _too_many_disjoint(stack, cursor, smallest):
        return False
    for word in range(stack.branches.shape[1]):
        stack.branches[level, word] = stack.sets[level, word, smallest] & stack.allowed[level, word]
    _rate_branches(stack, cursor)
    return False


@_pasted
def _update_cells(columns: Columns, stack: Stack, cursor: Any) -> None:
    for level in range(cursor.refined, cursor.level):
        stack.active[level + 1], _, stack.largest[level + 1] = refine(
            columns.codes[stack.chosen[level]],
            stack.rows[level][: stack.active[level]],
            stack.ends[level],
            stack.rows[level + 1],
            stack.ends[level + 1],
            stack.tally,
        )
        cursor.work += 6 * stack.active[level]
    cursor.refined = cursor.level


@helper
def _patterns(arity: Ints, allowed: Ints, left: int, largest: int) -> int:
    """Counting bound: the most rows that `left` columns can separate, if less than `largest`."""
    patterns = 1
    for word in range(len(allowed)):
        candidates = allowed[word]
        while candidates and left and patterns < largest:
            patterns *= arity[64 * word + lowest_bit(candidates)]
            candidates &= candidates - 1
            left -= 1
    return patterns


@helper
def _drop_lopsided(columns: Columns, stack: Stack, cursor: Any) -> None:
    """Disallow each column that leaves more rows together than the other columns can separate."""
    level, tally = cursor.level, stack.tally[0]
    rows, ends, allowed = stack.rows[level], stack.ends[level], stack.allowed[level]
    room = _patterns(columns.arity, allowed, cursor.size - level - 1, stack.largest[level])
    start = 0 if 2 * stack.largest[level] > 3 * room else stack.active[level]
    while start < stack.active[level]:
        cell = rows[start : ends[start]]
        start = ends[start]
        for word in range(len(allowed) if 2 * len(cell) > 3 * room else 0):  # else few would go
            candidates = allowed[word]
            while candidates:
                bit = lowest_bit(candidates)
                candidates &= candidates - 1
                codes, fullest = columns.codes[64 * word + bit], 0
                for row in cell:
                    tally[codes[row]] += 1
                for row in cell:
                    fullest, tally[codes[row]] = max(fullest, tally[codes[row]]), 0
                allowed[word] ^= np.int64(fullest > room) << bit
                cursor.work += 10 + 2 * len(cell)


@_pasted
def _price(stack: Stack, cursor: Any) -> None:
    """Lagrangian bound, from the parent's prices. It disallows every column if the node fails."""
    level = cursor.level
    sets, prices = stack.sets[level], stack.prices[level][: stack.unhit[level]]
    work_per_step = 2 * len(sets) * (100 + len(prices)) + 4 * len(prices)
    steps = min(PRICE_STEPS * (1 if level else 10), 1 + PRICE_WORK // work_per_step)
    steps = raise_prices(
        sets, prices, stack.allowed[level], cursor.size - level, steps, stack.load, stack.sizes
    )
    cursor.work += steps * work_per_step


@helper
def _list_pairs(planes: Ints, stack: Stack, cursor: Any) -> None:
    """Replace the node's sets by those of the pairs within its cells, as many as fit."""
    level, count = cursor.level, 0
    rows, room = stack.rows[level], stack.sets.shape[2] - BLOCK
    for position in range(stack.active[level]):
        for other in range(
            position + 1, min(stack.ends[level, position], position + 1 + room - count)
        ):
            for word in range(stack.sets.shape[1]):
                stack.sets[level, word, count] = difference(
                    planes, rows[position], rows[other], word
                )
            stack.prices[level, count] = 0
            count += 1
    stack.unhit[level], stack.complete[level] = count, count < room
    cursor.work += 3 * count * planes.shape[1] * planes.shape[2]


@helper
def _smallest_set(stack: Stack, cursor: Any) -> int:
    """The set with the fewest allowed columns. Leaves every set's number in `sizes`."""
    level, sizes = cursor.level, stack.sizes
    count = stack.unhit[level]
    for index in range(count):
        sizes[index] = 0
    for word in range(stack.sets.shape[1]):
        sets, allowed = stack.sets[level, word], stack.allowed[level, word]
        for index in range(count):
            sizes[index] += popcount(sets[index] & allowed)
    cursor.work += stack.sets.shape[1] * (10 + count // 4)
    return _first_least(sizes, count)


@helper
def _first_least(sizes: Ints, count: int) -> int:
    least = 1 << 62
    for index in range(count):
        least = min(least, sizes[index] << 31 | index)
    return least & (1 << 31) - 1


@helper
def _too_many_disjoint(stack: Stack, cursor: Any, smallest: int) -> bool:
    """Packing bound: disjoint sets need a column each.

    If they use up the columns to come, only their own columns stay allowed.
    """
    level, left, sizes = cursor.level, cursor.size - cursor.level, stack.sizes
    count, allowed, union = stack.unhit[level], stack.allowed[level], stack.branches[level]
    spare = packed = 0
    for word in range(len(allowed)):
        spare += popcount(allowed[word])
    while packed <= left and 0 < sizes[smallest] * max(left - packed, 1) <= spare:
        packed += 1
        spare -= sizes[smallest]
        for word in range(len(allowed)):
            sets = stack.sets[level, word]
            used = sets[smallest] & allowed[word]
            union[word] |= used
            if used:
                for index in range(count):
                    sizes[index] |= _BLOCKED if sets[index] & used else 0
        smallest = _first_least(sizes, count)
        cursor.work += len(allowed) * (10 + count // 4)
    for word in range(len(allowed)):
        if packed == left:
            allowed[word] = union[word]
        union[word] = 0
    return bool(packed > left)


@helper
def _rate_branches(stack: Stack, cursor: Any) -> None:
    """Count the sets that each branch hits. With two columns to go, first drop those that fail."""
    level = cursor.level
    count, last_two = stack.unhit[level], cursor.size - level == 2
    for word in range(stack.sets.shape[1]):
        padding = stack.sets[level, word][count:]
        for index in range(BLOCK):
            padding[index] = -1
    for word in range(stack.sets.shape[1]):
        untried, holding = stack.branches[level, word], stack.sets[level, word]
        while untried:
            bit = lowest_bit(untried)
            untried &= untried - 1
            if last_two and not _one_more_suffices(stack, cursor, holding, bit):
                stack.branches[level, word] ^= 1 << bit
                stack.allowed[level, word] ^= 1 << bit
                continue
            degree = 0
            for index in range(count):
                degree += holding[index] >> bit & 1
            stack.degree[level, 64 * word + bit] = degree
            cursor.work += 10 + count // 8


@_pasted
def _one_more_suffices(stack: Stack, cursor: Any, holding: Ints, bit: int) -> bool:
    """Whether one allowed column lies in all the sets that lack this bit of `holding`."""
    level = cursor.level
    for word in range(stack.sets.shape[1]):
        sets, common, start = stack.sets[level, word], stack.allowed[level, word], 0
        while common and start < stack.unhit[level]:
            for offset in range(BLOCK):
                index = np.uint64(start + offset)
                common &= sets[index] | -(holding[index] >> bit & 1)
            start += BLOCK
        cursor.work += start // 2
        if common:
            return True
    return False
