"""The proof that no deeper tree is shattered: a DAG of bounds on version spaces."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from dims.arrays import Bools, Ints
from dims.bitsets import pack, unpack
from dims.certificates import limits
from dims.search.bits import popcount
from dims.search.jit import kernel
from dims.split_table import SplitTable
from dims.version_spaces import VersionSpaces

MOST_RECENT_STEPS = 8192  # how far back to look for a step that contains a version space
MOST_SCANNED_WORDS = 1 << 24


def refute_tree(
    table: SplitTable, rows: int, depth: int, spaces: VersionSpaces, check: Callable[[], None]
) -> list[Any]:
    """Steps `[rows, depth, uses]`, of which the last bounds the whole class by `depth`."""
    proof = _Proof(table.sides, rows, depth, spaces, check)
    proof.step(pack(np.ones(rows, np.bool_)), depth)
    return proof.steps


class _Level:
    """The steps that share a bound: all of them by key, and the latest in a table."""

    def __init__(self, kept: int, words: int) -> None:
        self.step_of: dict[bytes, int] = {}
        self.spaces = np.zeros((kept, words), np.int64)
        self.steps = np.zeros(kept, np.int64)

    def add(self, space: Ints, step: int) -> None:
        slot = len(self.step_of) % len(self.steps)
        self.spaces[slot], self.steps[slot] = space, step
        self.step_of[space.tobytes()] = step


class _Proof:
    def __init__(
        self, sides: Ints, rows: int, depth: int, spaces: VersionSpaces, check: Callable[[], None]
    ) -> None:
        self.sides, self.rows, self.spaces, self.check = sides, rows, spaces, check
        kept = min(MOST_RECENT_STEPS, MOST_SCANNED_WORDS // max(sides.size, 1) + 1)
        self.levels = [_Level(kept, sides.shape[2]) for _ in range(depth + 1)]
        self.steps: list[Any] = []
        self.size = self.tests = 0

    def step(self, space: Ints, depth: int) -> int:
        """The number of a step that bounds `space` by `depth`, which must be true."""
        self.check()
        level = self.levels[depth]
        if (known := level.step_of.get(space.tobytes())) is not None:
            return known
        smaller_side = np.empty(len(self.sides), np.int64)
        open_splits = _weigh(self.sides, space, 1 << depth, smaller_side)
        if open_splits and not depth:
            raise AssertionError("a deeper tree is shattered, which is a bug")
        uses = self._close(space, depth, smaller_side) if open_splits else []
        self.size += len(space) // 2 + 2 + len(uses)
        self.tests += len(self.sides) + open_splits * len(uses) // 2
        too_many = len(self.steps) > limits.most_row_sets(self.rows)
        if self.size > limits.MAX_PROOF_SIZE or self.tests > limits.MAX_PROOF_TESTS or too_many:
            raise limits.Outgrown
        level.add(space, len(self.steps))
        self.steps.append([format(int.from_bytes(space.tobytes(), "little"), "x"), depth, uses])
        return len(self.steps) - 1

    def _close(self, space: Ints, depth: int, smaller_side: Ints) -> list[int]:
        """Steps of the level below, such that each open split has a side inside one."""
        lower = self.levels[depth - 1]
        used = np.zeros(min(len(lower.step_of), len(lower.steps)), np.bool_)
        split = _cover(self.sides, space, smaller_side, lower.spaces, used)
        uses: list[int] = lower.steps[np.flatnonzero(used)].tolist()
        # The most even split goes first, since its sides are the likeliest to contain others.
        while split >= 0:
            both = self.sides[split] & space
            members = unpack(both, self.rows).view(np.bool_)
            side = int(np.count_nonzero(members[0]) > smaller_side[split])
            if both[side].tobytes() not in lower.step_of:
                side ^= self.spaces.reaches(members[side], depth, self.check)
            uses.append(self.step(both[side], depth - 1))
            split = _cover(self.sides, space, smaller_side, both[side:], np.zeros(1, np.bool_))
        return uses


@kernel
def _weigh(sides: Ints, space: Ints, least: int, smaller_side: Ints) -> int:
    """Count the open splits. `smaller_side` gets their sizes, and 0 where counting closes one."""
    open_splits = 0
    for split in range(len(sides)):
        below = above = 0
        for w in range(len(space)):
            below += popcount(space[w] & sides[split, 0, w])
            above += popcount(space[w] & sides[split, 1, w])
        is_open = min(below, above) >= least
        smaller_side[split] = min(below, above) if is_open else 0
        open_splits += is_open
    return open_splits


@kernel
def _cover(sides: Ints, space: Ints, smaller_side: Ints, shallow: Ints, used: Bools) -> int:
    """Close the splits with a side inside one of the first `len(used)` shallow spaces.

    Marks those in `used`, and returns the most even split that is still open, or -1.
    """
    evenest, words = -1, len(space)
    for split in range(len(sides)):
        for side in range(2 if smaller_side[split] else 0):
            first = space[0] & sides[split, side, 0]
            for known in range(len(used) if smaller_side[split] else 0):
                if first & ~shallow[known, 0]:
                    continue
                w = 1
                while w < words and not space[w] & sides[split, side, w] & ~shallow[known, w]:
                    w += 1
                if w == words:
                    smaller_side[split], used[known] = 0, True
                    break
        if smaller_side[split] > (smaller_side[evenest] if evenest >= 0 else 0):
            evenest = split
    return evenest
