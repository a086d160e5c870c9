"""The search for a shattered set in one table: its memory, its threads and its symmetries."""

from __future__ import annotations

from functools import cached_property, partial

import numpy as np

from dims.arrays import Array, Ints
from dims.run import Budget
from dims.search import sets
from dims.search.lanes import LANES
from dims.search.packed import PackedSplits, word_count
from dims.search.questions import FIRST_SLICE, SLICE, Question, in_rounds, thread_count
from dims.search.tables import padded_size


def node_words(table: Ints, candidates: int, cells: int) -> int:
    """The most that one node can need."""
    words, planes, _ = table.shape
    stride = padded_size(candidates)
    clashes = word_count(min(candidates, sets.MAX_CLASH_CANDIDATES))
    return stride * (planes * (words + 2 * cells) + clashes + 2) + 4 * cells + 8 * LANES


def worker_words(table: Ints, candidates: int, cells: int, target: int) -> int:
    return node_words(table, candidates, cells << (target - 1)) * (target - 1) + 2 * table.shape[2]


def shared_words(candidates: int, stride: int) -> int:
    clashes = word_count(candidates) if candidates <= sets.MAX_CLASH_CANDIDATES else 0
    return 2 * LANES + stride * (1 + clashes)


class SetSearch:
    """Looks for splits among `order` (best first) that shatter each of the cells `masks`."""

    def __init__(self, table: Ints, order: Ints, masks: Ints) -> None:
        self.table, self.order, self.cells = table, order, len(masks)
        self.root = np.empty(1, sets.NODE)
        self.space = np.empty(node_words(table, len(order), len(masks)), np.int64)
        sets.load_root(table, order, masks, self.space, self.root)

    def start(self, target: int, count: int, first_root: int, budget: Budget) -> Attempt:
        """Seek `target` >= 2 of the first `count` splits, one of them from `first_root` on."""
        return Attempt(self, target, count, first_root, budget)


class Attempt:
    """One question to a `SetSearch`. A first slice on one thread settles most."""

    def __init__(
        self, search: SetSearch, target: int, count: int, first_root: int, budget: Budget
    ) -> None:
        self._search, self._budget = search, budget
        self._goal = count, first_root, target
        self._words = worker_words(search.table, count, search.cells, target)
        self._shared = np.zeros(shared_words(count, padded_size(len(search.order))), np.int64)
        self._workers = [self._new_worker()]
        self._found: dict[int, Ints] = {}
        self.finished = self._advance(0, FIRST_SLICE)

    @property
    def share_done(self) -> float:
        """A rough estimate, after the first slice, of the part of the work that it did."""
        count, _, target = self._goal
        reached = int(self._workers[0][0]["child"][0]) + 1
        return float(min(reached / count, 1) ** min(target, 4))

    def finish(self) -> Question[Ints | None]:
        if not self.finished:
            threads = thread_count(self._budget, self._words)
            self._workers += [self._new_worker() for _ in range(threads - 1)]
            slices = [partial(self._advance, index, SLICE) for index in range(threads)]
            yield from in_rounds(slices, self._budget)
        return self._found[min(self._found)] if self._found else None

    def _new_worker(self) -> tuple[Array, Array, Ints, Ints]:
        target, search = self._goal[2], self._search
        nodes, state = np.empty(target, sets.NODE), np.empty(1, sets.WORKER)
        space = np.empty(self._words, np.int64)
        sets.begin(search.root, search.table, *self._goal, self._shared, space, nodes, state)
        return nodes, state, np.empty(target, np.int64), space

    def _advance(self, index: int, allowance: int) -> bool:
        nodes, state, found, _ = self._workers[index]
        status = sets.advance(nodes, state, allowance, found)
        if status == sets.FOUND:
            self._found[state["ticket"].item()] = found
        return status != sets.RUNNING


class TableSets:
    """All questions about the shattered sets of one table."""

    def __init__(self, packed: PackedSplits, budget: Budget, first_point: int = 0) -> None:
        """Sets whose points all lie before `first_point` may be passed over."""
        self.packed, self.budget = packed, budget
        self._order = np.argsort(-packed.balance, kind="stable")
        self._first_root = 0
        if first_point:
            is_root = packed.splits.point[self._order] >= first_point
            self._order = np.concatenate([self._order[~is_root], self._order[is_root]])
            self._first_root = len(is_root) - int(is_root.sum())
        self._balance = packed.balance[self._order]

    @cached_property
    def _search(self) -> SetSearch:
        return SetSearch(self.packed.words, self._order, self.packed.everything()[None])

    def find(self, target: int) -> Question[Ints | None]:
        """The positions of `target` shattered splits."""
        large = (self._balance >= 1 << (target - 1)).nonzero()[0]
        if len(large) < target:
            return None
        if target == 1:
            return self._order[large[:1]]
        attempt = self._search.start(target, int(large[-1]) + 1, self._first_root, self.budget)
        yield FIRST_SLICE
        if not attempt.finished:
            from dims.search import set_orbits

            usable = self._order[large]
            if set_orbits.may_pay(self.packed, usable, FIRST_SLICE / attempt.share_done):
                return (yield from set_orbits.find(self.packed, usable, target, self.budget))
        return (yield from attempt.finish())
