"""The search for a shattered set where a point has too many levels to try them all.

The set kernel works on *runs* of levels, each with the union of its splits' sides. For each set of
runs that it finds, this kernel looks for true levels inside them. A *box* gives each member a range
of splits. It shrinks to the levels that every pattern can still meet, and is then cut in two.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.search import sets
from dims.search.jit import helper, kernel
from dims.search.lanes import LANES, address_of, greater, lesser, load, only, spread, store
from dims.search.packed import PackedSplits
from dims.search.set_search import Advance, SetSearch
from dims.search.sets import accept, is_overtaken, next_set
from dims.search.sets import advance as advance_runs
from dims.search.tables import Record, padded_size
from dims.splits import Splits

TOP = 1 << 40  # above every code
UNMET = 2 * TOP
MOST_CUTS = 32  # of one member's range


class Levels(NamedTuple):
    """All the splits, in order at each point, and the class that they are of."""

    point: Ints
    below: Ints
    above: Ints
    run_starts: Ints  # with the end of the last run
    columns: Array  # the codes as int32, with shape (point, row)


class Scratch(NamedTuple):
    boxes: Ints  # a stack, with shape (box, first or last split, member)
    height: Ints  # of the stack, as its one element
    runs: Ints  # the set of runs in hand
    loaded: Ints  # the point whose codes are in each column of `codes`
    codes: Ints  # (row, member)
    best: Ints  # (pattern, member): the furthest that a row with the pattern lies on its side
    bounds: Ints  # the codes that bound the box's sides, then those that the patterns ask for


class LevelSearch(SetSearch):
    """`runs` is the relaxed table of `splits`, in which run i starts at `run_starts[i]`."""

    spare_words = 1 << 23  # since the sides of a run overlap

    def __init__(self, runs: PackedSplits, splits: Splits, run_starts: Ints, codes: Array) -> None:
        super().__init__(
            runs.words, np.argsort(-runs.balance, kind="stable"), runs.everything[None]
        )
        self.balance = runs.balance[self.order]
        self._splits, self._run_starts, self._codes = splits, run_starts, codes

    @cached_property
    def _levels(self) -> Levels:
        columns = np.array(self._codes.T, np.int32, order="C")
        return Levels(*self._splits, np.append(self._run_starts, len(self._splits.point)), columns)

    def advancer(self, target: int) -> Advance:
        width = padded_size(target)
        scratch = Scratch(
            boxes=np.empty((MOST_CUTS * target + 1, 2, target), np.int64),
            height=np.zeros(1, np.int64),
            runs=np.empty(target, np.int64),
            loaded=np.full(target, -1),
            codes=np.zeros((len(self._codes), width), np.int64),
            best=np.empty((1 << target, width), np.int64),
            bounds=np.zeros((4, width), np.int64),
        )
        levels = self._levels
        return lambda nodes, state, work, found: advance(nodes, state, work, found, levels, scratch)


@kernel
def advance(
    nodes: Array, state: Array, allowance: int, found: Ints, levels: Levels, scratch: Scratch
) -> int:
    """As `sets.advance`, but `found` gets positions in `levels`."""
    worker, boxes, height = state[0], scratch.boxes, scratch.height
    worker.is_final = 0
    while allowance > 0 and not (height[0] and is_overtaken(worker)):
        if not height[0]:
            if not next_set(nodes, worker, scratch.runs):
                status = advance_runs(nodes, state, allowance, scratch.runs)
                if status != sets.FOUND:
                    return status
                allowance = worker.allowance
            _load_box(levels, scratch)
            height[0] = 1
        box = boxes[height[0] - 1]
        work = 4 * (len(scratch.codes) + _meet_patterns(box, levels, scratch) + len(scratch.best))
        allowance -= work
        worker.caller_work += work
        lost = _shrink(box, levels, scratch)
        widest = 0
        for member in range(len(found)):
            if box[1, member] - box[0, member] > box[1, widest] - box[0, widest]:
                widest = member
        width = box[1, widest] - box[0, widest]
        if lost < 0:
            height[0] -= 1
        elif not width and not lost:
            for member in range(len(found)):
                found[member] = box[0, member]
            accept(worker)
            return sets.FOUND
        elif 4 * lost < width:  # shrinking has slowed down
            half = boxes[height[0]]
            for member in range(len(found)):
                half[0, member], half[1, member] = box[0, member], box[1, member]
            half[1, widest] = box[0, widest] + width // 2
            box[0, widest] = half[1, widest] + 1
            height[0] += 1
    return sets.EXHAUSTED if allowance > 0 else sets.RUNNING


@helper
def _load_box(levels: Levels, scratch: Scratch) -> None:
    for member, run in enumerate(scratch.runs):
        first = scratch.boxes[0, 0, member] = levels.run_starts[run]
        scratch.boxes[0, 1, member] = levels.run_starts[run + 1] - 1
        if scratch.loaded[member] != levels.point[first]:
            scratch.loaded[member] = levels.point[first]
            for row, code in enumerate(levels.columns[levels.point[first]]):
                scratch.codes[row, member] = code


@helper
def _meet_patterns(box: Ints, levels: Levels, scratch: Scratch) -> int:
    """Fill `best` from the rows that can show each pattern in the box; returns how often one can.

    A code below counts as itself and a code above as TOP less itself, so least is best for both.
    """
    size, width = box.shape[1], scratch.codes.shape[1]
    for member in range(size):
        scratch.bounds[0, member] = levels.below[box[1, member]]
        scratch.bounds[1, member] = levels.above[box[0, member]]
    best, bounds, members = address_of(scratch.best), address_of(scratch.bounds), (1 << size) - 1
    for block in range(0, scratch.best.size, LANES):
        store(best + block, spread(UNMET))
    shown = 0
    for row in range(
        address_of(scratch.codes), address_of(scratch.codes) + scratch.codes.size, width
    ):
        may_be_below = may_be_above = 0
        for block in range(0, width, LANES):
            may_be_below |= (load(bounds + block) >= load(row + block)) << block
            may_be_above |= (load(row + block) >= load(bounds + width + block)) << block
        if members & ~(may_be_below | may_be_above):
            continue
        either = choice = members & may_be_below & may_be_above
        while True:
            pattern = members & ~may_be_below | choice
            for block in range(0, width, LANES):
                codes, slot = load(row + block), best + pattern * width + block
                sided = codes + only(pattern >> block, spread(TOP) - codes - codes)
                store(slot, lesser(load(slot), sided))
            shown += 1
            if not choice:
                break
            choice = (choice - 1) & either
    return shown


@helper
def _shrink(box: Ints, levels: Levels, scratch: Scratch) -> int:
    """Drop the splits at which some pattern has no row. Returns how many, or -1 if none is left."""
    width, best, asked = scratch.codes.shape[1], address_of(scratch.best), scratch.bounds[2:]
    for block in range(0, width, LANES):
        below: Record = spread(0)
        above: Record = spread(0)
        for pattern in range(len(scratch.best)):
            furthest = load(best + pattern * width + block)
            below = greater(below, only(~pattern >> block, furthest))
            above = greater(above, only(pattern >> block, furthest))
        store(address_of(asked) + block, below)
        store(address_of(asked) + width + block, above)
    lost = 0
    for member in range(box.shape[1]):
        first, end = box[0, member], box[1, member] + 1
        box[0, member] = _first_from(levels.below, first, end, asked[0, member])
        box[1, member] = _first_from(levels.above, first, end, TOP - asked[1, member] + 1) - 1
        if box[0, member] > box[1, member]:
            return -1
        lost += box[0, member] - first + end - 1 - box[1, member]
    return lost


@helper
def _first_from(increasing: Ints, start: int, end: int, least: int) -> int:
    while start < end:
        middle = (start + end) >> 1
        if increasing[middle] < least:
            start = middle + 1
        else:
            end = middle
    return start
