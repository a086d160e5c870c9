"""The search for a shattered set in one table: its memory and its threads."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import word_count
from dims.run import Budget
from dims.search import sets
from dims.search.lanes import LANES
from dims.search.questions import FIRST_SLICE, SLICE, OutOfRoom, Question, in_rounds, thread_count
from dims.search.tables import padded_size

Advance: TypeAlias = Callable[[Array, Array, int, Ints], int]


class _Worker(NamedTuple):
    advance: Advance
    nodes: Array
    state: Array
    found: Ints
    space: Ints


def node_words(table: Ints, candidates: int, cells: int) -> int:
    """The most that a node with disjoint cells needs. Each adds its counts and a partial word."""
    words, planes = len(table), len(table[0])
    tables = padded_size(candidates) * planes * (words + 2 * cells)
    return LANES + tables + sets.words_of_lists(candidates, cells)


def worker_words(table: Ints, candidates: int, cells: int, target: int) -> int:
    """Scratch lists, then the nodes at levels 0 to `target` - 2."""
    scratch = len(table) + 3 * table.size // len(table) + 4 * LANES
    return scratch + sum(node_words(table, candidates, cells << k) for k in range(target - 1))


def shared_words(candidates: int, stride: int) -> int:
    clashes = word_count(candidates) if candidates <= sets.MAX_CLASH_CANDIDATES else 0
    return 2 * LANES + stride * (1 + clashes)


class SetSearch:
    """Looks for splits among `order` (best first) that shatter each of the cells `masks`."""

    spare_words = 0  # for each worker

    def __init__(self, table: Ints, order: Ints, masks: Ints) -> None:
        self.table, self.order, self.cells = table, order, len(masks)
        self.root = np.empty(1, sets.NODE)
        self.space = np.empty(node_words(table, len(order), len(masks)), np.int64)
        sets.load_root(table, order, masks, self.space, self.root)

    def advancer(self, target: int) -> Advance:
        """The kernel for one worker."""
        return sets.advance


class Attempt:
    """Seeks `target` >= 2 of the first `count` splits, at least one of them from `first_root` on.

    A first slice on one thread settles most attempts.
    """

    def __init__(
        self, search: SetSearch, target: int, count: int, first_root: int, budget: Budget
    ) -> None:
        self._search, self._budget = search, budget
        self._goal = count, first_root, target
        self._words = worker_words(search.table, count, search.cells, target) + search.spare_words
        self._shared = np.zeros(shared_words(count, padded_size(len(search.order))), np.int64)
        self._workers = [self._new_worker()]
        self._found: dict[int, Ints] = {}
        self._crowded = False
        self.finished = self._advance(0, FIRST_SLICE)

    @property
    def expected_work(self) -> float:
        """A rough estimate from the first slice, which is the same on every run."""
        count, _, target = self._goal
        reached = int(self._workers[0].nodes["child"][0]) + 1
        return FIRST_SLICE * float(count / reached) ** min(target, 4)

    def sample(self, work: int) -> float:
        """Go on alone for `work`, and return the share of it that went into checking sets."""
        if not self.finished:
            self.finished = self._advance(0, work)
        return float(self._workers[0].state["caller_work"].item()) / (FIRST_SLICE + work)

    def finish(self) -> Question[Ints | None]:
        if not self.finished:
            threads = thread_count(self._budget, self._words)
            self._workers += [self._new_worker() for _ in range(threads - 1)]
            slices = [partial(self._advance, index, SLICE) for index in range(threads)]
            yield from in_rounds(slices, self._budget)
        if self._crowded:
            raise OutOfRoom
        return self.found

    @property
    def found(self) -> Ints | None:
        return self._found[min(self._found)] if self._found else None

    def _new_worker(self) -> _Worker:
        target, search = self._goal[2], self._search
        nodes, state = np.empty(target, sets.NODE), np.empty(1, sets.WORKER)
        space = np.empty(self._words, np.int64)
        sets.begin(search.root, search.table, *self._goal, self._shared, space, nodes, state)
        return _Worker(search.advancer(target), nodes, state, np.empty(target, np.int64), space)

    def _advance(self, index: int, allowance: int) -> bool:
        advance, nodes, state, found, _ = self._workers[index]
        status = advance(nodes, state, allowance, found)
        if status == sets.CROWDED:
            self._crowded = True
        if status == sets.FOUND:
            self._found[state["ticket"].item()] = found
        return status != sets.RUNNING or self._crowded
