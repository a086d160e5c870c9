"""The search for shattered trees in one table: its memo, its memory and its threads."""

from __future__ import annotations

import itertools
import threading
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import word_count
from dims.run import Budget
from dims.search import trees
from dims.search.jit import is_loaded
from dims.search.lanes import LANES
from dims.search.memo import copy_entries, new_memo
from dims.search.packed import PackedSplits
from dims.search.questions import FIRST_SLICE, SLICE, Question, in_rounds, thread_count
from dims.splits import SplitRule

FIRST_MEMO_ENTRIES = 1 << 12
MAX_MEMO_WORDS = 1 << 25
MEMO_GROWTH = 4
NO_TREE = np.zeros(0, np.int64)


class _Worker(NamedTuple):
    nodes: Array
    state: Array
    memory: tuple[Ints, ...]  # the kernel holds their addresses, so they must live as long


class TreeSearch:
    """Answers whether rows of one table reach a depth, and keeps its memo between questions.

    The table is `complete` if it has all the useful splits that the rule allows.
    """

    def __init__(self, packed: PackedSplits, rule: SplitRule, complete: bool) -> None:
        self.packed = packed
        words, planes, stride = packed.words.shape
        self.splits = np.arange(stride)
        self._chains = self.splits
        if rule.kind == "order" and planes == 2:
            self._chains = np.resize(packed.splits.point, stride)
        side_words = word_count(2 * stride) + 1  # the last word names the question's rows
        self._keys_rows = words <= 3 * planes * side_words
        self.key_words = words if self._keys_rows else side_words
        points = int(packed.splits.point[-1]) + 1 if len(packed.splits.point) else 0
        # Where some split parts any two rows, a side with two rows is sure to reach depth 1.
        separates = planes == 1 or (complete and rule.alpha is None)
        settings = planes, self._keys_rows, 1 + separates, points
        self.settings = np.empty(1, trees.WORKER)
        trees.configure(self.settings, self._chains, *settings)
        self._most_words = MAX_MEMO_WORDS if complete else MAX_MEMO_WORDS // 8
        self.memo = new_memo(
            self._entries(min(FIRST_MEMO_ENTRIES, 8 * packed.rows)), self.key_words
        )
        if not is_loaded(copy_entries):  # now, and not as a pause in some later search
            copy_entries(self.memo, self.memo.copy())
        self._stored = 0
        self._growing = threading.Lock()
        self._scopes = itertools.count(1)

    @cached_property
    def _busy(self) -> Ints:
        return np.zeros(trees.BUSY_SLOTS, np.int64)

    def scratch_words(self, depth: int) -> int:
        words, planes, stride = self.packed.words.shape
        node = stride * (planes * words + 7) + 2 * words + self.key_words + 4 * LANES
        return int((depth + 1) * node)

    def reaches(self, members: Ints, depth: int, budget: Budget) -> Question[bool]:
        """Whether the rows `members` have a shattered tree of `depth` >= 1."""
        key = self._first_key(members)
        workers = [self._worker(members, key, depth, NO_TREE)]
        if (verdict := self._advance(workers[0], FIRST_SLICE)) != trees.OPEN:
            return verdict == trees.YES
        yield FIRST_SLICE
        threads = thread_count(budget, self.scratch_words(depth))
        workers += [self._worker(members, key, depth, NO_TREE) for _ in range(threads - 1)]
        for worker in workers if threads > 1 else ():
            worker.state["busy"] = self._busy.ctypes.data >> 3
        verdicts: list[int] = []

        def step(worker: _Worker) -> bool:
            if not verdicts and (verdict := self._advance(worker, SLICE)) != trees.OPEN:
                verdicts.append(verdict)
            return bool(verdicts)

        yield from in_rounds([partial(step, worker) for worker in workers], budget)
        return verdicts[0] == trees.YES

    def tree(self, depth: int, budget: Budget) -> Question[Ints | None]:
        """The split at each node of such a tree for all the rows, level by level."""
        members = self.packed.everything
        splits, key = np.empty((1 << depth) - 1, np.int64), self._first_key(members)
        recorder = self._worker(members, key, depth, splits)
        verdict = self._advance(recorder, FIRST_SLICE)
        if verdict == trees.OPEN:
            yield FIRST_SLICE
            # Threads find the answer, and leave the recorder a memo that leads to the tree.
            if not (yield from self.reaches(members, depth, budget)):
                return None
            while (verdict := self._advance(recorder, SLICE)) == trees.OPEN:
                yield SLICE
            if verdict != trees.YES:
                raise AssertionError("a tree was found and then lost, which is a bug")
        return splits if verdict == trees.YES else None

    def keys(self, members: Ints) -> Ints:
        """The keys to start from, for a question about each row of `members`."""
        if self._keys_rows:
            return members
        # Sides determine a version space only within the rows asked about, so each is numbered.
        keys = np.zeros((len(members), self.key_words), np.int64)
        keys[:, -1] = np.fromiter(self._scopes, np.int64, len(members))
        return keys

    def _first_key(self, members: Ints) -> Ints:
        key: Ints = self.keys(members[None])[0]
        if not self._keys_rows and self._is_intersection_of_sides(members):
            key[-1] = 0  # sides determine it outright, so such questions share their entries
        return key

    def _is_intersection_of_sides(self, members: Ints) -> bool:
        everything = self.packed.everything
        if np.array_equal(members, everything):
            return True
        sides = self.packed.sides(slice(None)).reshape(len(members), -1)
        around = sides[:, ~(members[:, None] & ~sides).any(axis=0)]
        return np.array_equal(np.bitwise_and.reduce(around, axis=1) & everything, members)

    def _worker(self, members: Ints, key: Ints, depth: int, tree: Ints) -> _Worker:
        nodes, state = np.empty(depth + 2, trees.NODE), self.settings.copy()
        space = np.empty(self.scratch_words(depth), np.int64)
        table, counts = self.packed.words, self.packed.counts
        trees.begin(table, counts, self.splits, members, key, depth, tree, space, nodes, state)
        return _Worker(nodes, state, (space, members, key, tree))

    def _advance(self, worker: _Worker, allowance: int) -> int:
        nodes, state, _ = worker
        verdict = trees.advance(nodes, state, self.memo, allowance)
        stored = state["stored"]
        self._stored += stored.item()
        stored[0] = 0
        if self._stored > self.memo[0] and self._growing.acquire(blocking=False):
            try:
                self._grow_memo()
            finally:
                self._growing.release()
        return verdict

    def _grow_memo(self) -> None:
        old = self.memo
        entries = self._entries(int(old[0]) * MEMO_GROWTH)
        if entries > old[0]:
            self.memo = new_memo(entries, self.key_words)
            copy_entries(old, self.memo)

    def _entries(self, wanted: int) -> int:
        room = self._most_words // (1 + self.key_words)
        return max(1 << min(wanted, room).bit_length() >> 1, LANES)
