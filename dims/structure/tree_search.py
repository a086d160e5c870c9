"""Driving the branch and bound: its cost in advance, its symmetries and its threads."""

from __future__ import annotations

import math
import random
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dims import symmetry
from dims.arrays import Ints
from dims.bitsets import bitset, pack, sizes, unpack, word_count
from dims.search import separating
from dims.search.separating import BLOCK, CURSOR, FOUND, PAUSED, Columns, Stack, advance
from dims.search.threads import run_together
from dims.structure.goal import Goal
from dims.structure.local_search import complete
from dims.structure.table import Partition, Table

WORK_PER_SLICE = 5_000_000
WORK_BEFORE_THREADS = 300_000  # per column: sharing out starts with probes of the whole depth
WORK_BEFORE_SYMMETRY = 200_000_000
SYMMETRY_PAYOFF = 5  # a subtree is worth a look for symmetry if it costs this many looks
TASKS_PER_THREAD = 200
PROBES = 24
COUNTING_FROM, PRICING_FROM = 4, 7  # columns to go
FEWEST_SETS, MOST_SETS = 256, 8192  # the room of a node, if the cells can supply more
MAX_STACK_BYTES = 1 << 30  # of all threads together; past it, fewer run, or only the other methods

NO_COLUMNS = Columns(
    np.zeros((0, 0), np.int32), np.zeros(0, np.int64), np.zeros((0, 0, 0), np.int64)
)


class Subtree(NamedTuple):
    chosen: tuple[int, ...]
    allowed: Ints


def new_stack(levels: int, width: int, room: int, table: Table | None = None) -> Stack:
    """A stack without a root. Its pages are touched only as deep as the search goes."""
    words, height = word_count(width), 0 if table is None else table.height
    stack = Stack(
        chosen=np.empty(levels, np.int64),
        allowed=np.empty((levels, words), np.int64),
        branches=np.empty((levels, words), np.int64),
        degree=np.empty((levels, width), np.int32),
        sets=np.empty((levels, words, room + BLOCK), np.int64),
        prices=np.empty((levels, room + 1), np.int64),
        unhit=np.empty(levels, np.int64),
        complete=np.empty(levels, np.bool_),
        rows=np.empty((levels, height), np.int32),
        ends=np.empty((levels, height), np.int32),
        active=np.empty(levels, np.int64),
        largest=np.empty(levels, np.int64),
        sizes=np.empty(room, np.int64),
        load=np.empty(64 * words, np.int64),
        tally=np.empty((2, 0), np.int32) if table is None else table.new_tally(),
        cursor=np.zeros(1, CURSOR),
    )
    stack.complete[0] = table is None
    stack.cursor["counting_from"] = levels if table is None else COUNTING_FROM
    stack.cursor["pricing_from"] = levels
    return stack


def new_shared() -> Ints:
    shared = np.zeros(2, np.int64)
    shared[separating.FIRST_FIND] = np.iinfo(np.int64).max
    return shared


class TreeSearch:
    """Decides sizes for a goal. Without a table, it knows only the goal's differences.

    `priced` turns on the Lagrangian bound, which pays only where differences are small.
    """

    def __init__(self, goal: Goal, priced: bool) -> None:
        self._goal, self._priced = goal, priced
        self._width = goal.pairs.width
        self._table = goal.pairs if isinstance(goal.pairs, Table) else None
        self._columns = NO_COLUMNS if self._table is None else self._table.columns
        self._subtrees = [Subtree((), bitset(range(self._width), self._width))]
        self._cells: dict[tuple[int, ...], Partition] = {}
        self._rigid: set[tuple[int, ...]] = set()  # choices that leave no symmetry

    def decide(self, size: int, work_limit: float = math.inf) -> bool:
        """Refute `size`, or offer the goal a choice of that size. False at the work limit."""
        if not self._fits(size):
            return False
        for subtree in self._within(size):
            stack = self._stack(subtree, size)
            limit = work_limit if math.isfinite(work_limit) else size * WORK_BEFORE_THREADS
            status = self._run_alone(stack, limit)
            work_limit -= int(stack.cursor["work"][0])
            if status == PAUSED and math.isfinite(work_limit):
                return False
            if status == PAUSED:
                status, stack = self._run_together(subtree, size)
            if status == FOUND:
                below = stack.chosen[: stack.cursor["level"][0]].tolist()
                complete(self._goal, [*subtree.chosen, *below])
                return True
        self._goal.at_least(size + 1)
        return True

    def cost(self, size: int, ceiling: float) -> float:
        """An estimate of the work to refute `size`. It is cut short once it passes `ceiling`."""
        if not self._fits(size):
            return math.inf
        subtrees, total = self._within(size), 0.0
        for subtree in subtrees:
            if total <= ceiling:
                total += self._probe(subtree, size, 2 + PROBES // len(subtrees), ceiling)[0]
        return total

    def _fits(self, size: int) -> bool:
        """Whether one thread's stack would be within the limit."""
        sets, height = self._goal.known.sets, self._columns.codes.shape[1]
        room = len(sets) if self._table is None else FEWEST_SETS
        return 8 * size * int(room * sets.shape[1] + height + self._width) <= MAX_STACK_BYTES

    def _within(self, size: int) -> list[Subtree]:
        return [subtree for subtree in self._subtrees if len(subtree.chosen) <= size]

    def _unhit(self, subtree: Subtree) -> Ints:
        sets = self._goal.known.sets
        if not subtree.chosen:
            return sets
        return sets[~(sets & bitset(subtree.chosen, self._width)).any(axis=1)]

    def _stack(self, subtree: Subtree, size: int) -> Stack:
        sets, left = self._unhit(subtree), size - len(subtree.chosen)
        room = len(sets)
        if self._table is not None:
            fitting = MAX_STACK_BYTES // (64 * (left + 1) * sets.shape[1])
            room = max(min(room, MOST_SETS, fitting), FEWEST_SETS)
        stack = new_stack(left + 1, self._width, room, self._table)
        stack.cursor["size"] = left
        stack.allowed[0], stack.prices[0] = subtree.allowed, 0
        if self._priced:
            stack.cursor["pricing_from"] = PRICING_FROM
        stack.unhit[0] = count = min(len(sets), room)
        stack.sets[0, :, :count] = sets[:count].T
        if self._table is not None:
            if subtree.chosen not in self._cells:  # once, or the work would depend on the threads
                self._cells[subtree.chosen] = self._table.partition(subtree.chosen)
            cells = self._cells[subtree.chosen]
            stack.active[0], stack.largest[0] = len(cells.rows), cells.largest
            stack.rows[0, : len(cells.rows)], stack.ends[0, : len(cells.rows)] = cells[:2]
        return stack

    def _run_alone(self, stack: Stack, work_limit: float) -> int:
        status, shared, cursor = PAUSED, new_shared(), stack.cursor[0]
        while status == PAUSED and cursor["work"] < work_limit:
            self._goal.budget.check()
            pause = int(min(cursor["work"] + WORK_PER_SLICE, work_limit))
            status = advance(self._columns, stack, shared, pause)
        return status

    def _run_together(self, subtree: Subtree, size: int) -> tuple[int, Stack]:
        stacks = [self._stack(subtree, size)]
        fitting = MAX_STACK_BYTES // sum(array.nbytes for array in stacks[0])
        threads = min(self._goal.budget.workers, fitting)
        if threads < 2:
            return self._run_alone(stacks[0], math.inf), stacks[0]
        nodes = self._probe(subtree, size, PROBES // 3, math.inf)[1]
        plenty = min(TASKS_PER_THREAD * threads, max(nodes) / 4)
        task_level = max(1, next(level for level, count in enumerate(nodes) if count >= plenty))
        stacks += [self._stack(subtree, size) for _ in range(threads - 1)]
        shared, found = new_shared(), []

        def slicer(stack: Stack) -> Callable[[], bool]:
            stack.cursor["task_level"] = task_level

            def step() -> bool:
                pause = int(stack.cursor["work"][0]) + WORK_PER_SLICE
                status = advance(self._columns, stack, shared, pause)
                if status == FOUND:
                    found.append(stack)
                return status != PAUSED

            return step

        run_together([slicer(stack) for stack in stacks], self._goal.budget.check)
        if not found:
            return separating.EXHAUSTED, stacks[0]
        return FOUND, min(found, key=lambda stack: int(stack.cursor["find"][0]))

    def _probe(
        self, subtree: Subtree, size: int, probes: int, ceiling: float
    ) -> tuple[float, list[float]]:
        """Knuth's estimates, from random paths: the work of a subtree, and its nodes by level."""
        stack, shared, rng = self._stack(subtree, size), new_shared(), random.Random(size)
        cursor = stack.cursor[0]
        status = advance(self._columns, stack, shared, 0)
        root = stack.allowed[0].copy(), stack.branches[0].copy()
        work, nodes = float(cursor["work"]), [1.0] + [0.0] * (len(stack.unhit) - 1)
        for _ in range(probes if status == PAUSED else 0):
            stack.allowed[0], stack.branches[0] = root
            cursor["level"] = cursor["refined"] = 0
            weight = 1 / probes
            for level in range(len(nodes) - 1):
                count = int.from_bytes(stack.branches[level].tobytes()).bit_count()
                if not count or work > ceiling:
                    break
                self._goal.budget.check()
                # Early branches have more columns to choose from, so they are drawn more often.
                index = int(count * rng.random() ** 2)
                weight /= math.sqrt((index + 1) / count) - math.sqrt(index / count)
                cursor["task_level"], cursor["task"] = level + 1, index + 1
                cursor["passed"] = cursor["work"] = 0
                advance(self._columns, stack, shared, 1)
                work += weight * int(cursor["work"])
                nodes[level + 1] += weight
        return work, nodes

    @cached_property
    def _symmetries(self) -> symmetry.Symmetries:
        return symmetry.Symmetries(self._columns.codes.T, relabel=True)

    def use_symmetry(self, size: int, work: float) -> None:
        """Spend about this much work on splitting the dearest subtrees by their symmetries."""
        if self._table is None or not symmetry.affordable(self._table.height, self._width):
            return
        shape = self._table.height, self._width
        price = 1e9 * symmetry.expected_seconds(*shape)
        worthwhile = SYMMETRY_PAYOFF * price if len(self._subtrees) > 1 else WORK_BEFORE_SYMMETRY
        costs: dict[tuple[int, ...], float] = {}
        for _ in range(int(work / price)):
            hopeful = [tree for tree in self._within(size) if tree.chosen not in self._rigid]
            for tree in hopeful:
                if tree.chosen not in costs:
                    costs[tree.chosen] = self._probe(tree, size, PROBES // 6, 1e30)[0]
            dearest = max(hopeful, key=lambda tree: costs[tree.chosen], default=None)
            if dearest is None or costs[dearest.chosen] < worthwhile:
                return
            if not symmetry.affordable(*shape, self._goal.budget.remaining):
                return
            worthwhile = SYMMETRY_PAYOFF * price
            parts = self._by_orbits(dearest)
            self._subtrees = [
                part for tree in self._subtrees for part in (parts if tree is dearest else [tree])
            ]

    def _by_orbits(self, subtree: Subtree) -> list[Subtree]:
        """Orbital branching: one column of each orbit that meets the smallest difference.

        If no structure extends the choice with one column, then none does with its images, so the
        later branches do without the whole orbit.
        """
        self._goal.budget.check()
        orbit = self._symmetries.orbits(subtree.chosen)
        allowed, sets = unpack(subtree.allowed, self._width), self._unhit(subtree)
        orbit_size = np.bincount(orbit[allowed], minlength=self._width)
        if not len(sets) or orbit_size.max() < 2:
            self._rigid.add(subtree.chosen)
            return [subtree]
        sets = sets & subtree.allowed
        needed = np.flatnonzero(unpack(sets[sizes(sets).argmin()], self._width)).tolist()
        parts = []
        for column in sorted(needed, key=lambda column: -orbit_size[orbit[column]]):
            if allowed[column]:
                allowed[column] = False
                parts.append(Subtree((*subtree.chosen, column), pack(allowed)))
                allowed[orbit == orbit[column]] = False
        return parts
