"""Pairs of rows, each as the set of columns on which it differs. A structure hits every set."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dims.arrays import Bools, Ints
from dims.bitsets import pack, sizes, unpack, word_count
from dims.equal_rows import row_keys
from dims.search.separating_sets import drop_nested, transpose

WORDS_PER_SLICE = 20_000_000


def smallest_first(sets: Ints) -> Ints:
    return sets[np.argsort(sizes(sets), kind="stable")]


def transposed(sets: Ints, width: int) -> Ints:
    holders = np.zeros((width, word_count(len(sets))), np.int64)
    transpose(sets, holders)
    return holders


def unnested(sets: Ints, width: int, keep_inner: bool, check: Callable[[], None]) -> Bools:
    """Which sets contain no other (`keep_inner`) or lie in no other. One of equal sets stays."""
    holders, kept = transposed(sets, width), pack(np.ones(len(sets), np.bool_))
    step = 1 + WORDS_PER_SLICE // (1 + len(kept) * int(sizes(sets).max(initial=0)))
    for start in range(0, len(sets), step):
        check()
        stop = min(start + step, len(sets))
        drop_nested(sets, holders, start, stop, keep_inner, kept, np.empty_like(kept))
    return unpack(kept, len(sets))


class Core(NamedTuple):
    forced: Ints
    columns: Ints  # the open columns, by whose places the sets are written
    sets: Ints
    soft: Ints


class Differences:
    """The sets met so far, smallest first, without those that contain another."""

    def __init__(self, width: int) -> None:
        self.width = width
        self.sets = np.zeros((0, word_count(width)), np.int64)

    def add(self, new: Ints, check: Callable[[], None]) -> None:
        sets = smallest_first(np.concatenate([self.sets, new]))
        self.sets = sets[unnested(sets, self.width, True, check)]

    def packing_bound(self) -> int:
        """The size of a family of disjoint sets, each of which needs a column of its own."""
        used = count = 0
        for members in map(int.from_bytes, row_keys(self.sets)):
            if not used & members:
                used, count = used | members, count + 1
        return count

    def core(self, soft: Ints, check: Callable[[], None]) -> Core:
        """What is left to decide, if all these sets and all but one of `soft` must be hit.

        A column that is alone in a set is forced. A column is dropped if another lies in all of
        its sets, since a smallest choice can swap it for that one.
        """
        sets, columns, forced = self.sets, np.arange(self.width), np.zeros(0, np.int64)
        while True:
            shape = len(sets), len(columns)
            alone = np.bitwise_or.reduce(sets[sizes(sets) == 1], axis=0)
            forced = np.r_[forced, columns[unpack(alone, len(columns))]]
            sets, soft = (part[~(part & alone).any(axis=1)] for part in (sets, soft))
            count = len(sets) + len(soft)
            holders = transposed(np.concatenate([sets, soft]), len(columns))
            useful = sizes(holders) > 0
            useful[useful] = unnested(holders[useful], count, False, check)
            columns = columns[useful]
            sets, soft = np.split(transposed(holders[useful], count), [len(sets)])
            sets = smallest_first(sets)
            sets = sets[unnested(sets, len(columns), True, check)]
            if shape == (len(sets), len(columns)):
                return Core(forced, columns, sets, soft)
