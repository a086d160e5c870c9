"""What the three measures share.

Each asks for points x_1..x_k, a *centre* hypothesis, and for each x_i a hypothesis that agrees with
the centre before x_i and *leaves* it there. A *move* is a point with the centre's label at it. The
measures differ in what a hypothesis that has left must do at the later points: agree with the
centre again (star), go on differing (threshold, whose centre is all ones), or anything (eluder).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dims.arrays import Bools, Ints
from dims.bit_columns import bit_columns, searched_points
from dims.bitsets import unpack
from dims.equal_rows import row_keys
from dims.hypothesis_class import HypothesisClass

STAY, LEAVE, ANY = 0, 1, 2
AFTER_LEAVING = {"star": STAY, "threshold": LEAVE, "threshold_prime": LEAVE, "eluder": ANY}
MOST_CHAINS = 64  # a bound from more is not worth its time


class Moves(NamedTuple):
    points: Ints  # in increasing order
    sides: list[tuple[int, int]]  # the rows that stay and those that leave; row r is bit r
    row_count: int
    after_leaving: int
    complete: bool  # whether every point of the class was considered

    def words(self) -> Ints:
        """`sides` as an array (move, side, word)."""
        count = -(-self.row_count // 64)
        raw = bytearray().join(s.to_bytes(8 * count, "little") for m in self.sides for s in m)
        return np.frombuffer(raw, "<i8").reshape(len(self.sides), 2, count)

    def members(self) -> Bools:
        """`sides` as an array (move, side, row)."""
        return unpack(self.words(), self.row_count)

    def rows_of(self, chosen: Sequence[int]) -> list[int]:
        """The row that leaves at each chosen move, and then the centre."""
        centres, leavers = (1 << self.row_count) - 1, []
        fitting = centres
        for move in chosen:
            leavers.append(centres & self.sides[move][LEAVE])
            centres &= self.sides[move][STAY]
        for i in reversed(range(len(chosen) if self.after_leaving != ANY else 0)):
            leavers[i] &= fitting
            fitting &= self.sides[chosen[i]][self.after_leaving]
        if not (centres and all(leavers)):
            raise AssertionError("the sequence lacks a hypothesis, which is a bug")
        return [(rows & -rows).bit_length() - 1 for rows in (*leavers, centres)]

    def by_leavers(self) -> list[int]:
        """The moves, from the one that the fewest rows leave."""
        return sorted(range(len(self.sides)), key=lambda move: self.sides[move][LEAVE].bit_count())

    def chain_count(self, enough: int, check: Callable[[], None]) -> int:
        """Bounds a star, in which no move's leavers lie inside another's: one move per chain."""
        tops: list[int] = []
        for move in self.by_leavers():
            check()
            leave = self.sides[move][LEAVE]
            chain = next((i for i, top in enumerate(tops) if top & leave == top), len(tops))
            tops[chain : chain + 1] = [leave]
            if len(tops) >= min(enough, MOST_CHAINS):
                return enough
        return len(tops)

    def greedy(self, chosen: list[int], check: Callable[[], None]) -> None:
        """Try each move once; `chosen` gets those that fit."""
        centres = fitting = (1 << self.row_count) - 1
        leavers: list[int] = []
        for move in self.by_leavers():
            check()
            stay, leave = self.sides[move]
            if not (centres & stay and centres & leave):
                continue
            if self.after_leaving != ANY:
                kept = fitting & ~centres & self.sides[move][self.after_leaving]
                if kept != fitting & ~centres and not all(rows & kept for rows in leavers):
                    continue
                fitting = kept | centres
            chosen.append(move)
            leavers.append(centres & leave)
            centres &= stay


def list_moves(hypothesis_class: HypothesisClass, measure: str, check: Callable[[], None]) -> Moves:
    """The distinct moves with rows on both sides.

    Without h_0, the threshold dimension is that of the class with one more row, of zeros.
    """
    points, after_leaving = searched_points(hypothesis_class), AFTER_LEAVING[measure]
    row_count = len(hypothesis_class) + (measure == "threshold_prime")
    everything = (1 << row_count) - 1
    columns = (
        int.from_bytes(packed, "little")
        for block in bit_columns(hypothesis_class, points, check)
        for packed in row_keys(np.packbits(np.ascontiguousarray(block.T), 1, "little"))
    )
    point_of: dict[tuple[int, int], int] = {}
    for x, ones in zip(points.tolist(), columns, strict=True):
        if 0 < ones < everything:
            if after_leaving != LEAVE:
                point_of.setdefault((everything ^ ones, ones), x)
            point_of.setdefault((ones, everything ^ ones), x)
    complete = len(points) == hypothesis_class.shape[1]
    kept = np.array(list(point_of.values()), np.int64)
    return Moves(kept, list(point_of), row_count, after_leaving, complete)
