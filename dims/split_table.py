"""Every useful split of a class, listed with its two sides, for the models and the proofs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Bools, Ints
from dims.cells import SparseCells
from dims.errors import TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.splits import SplitRule, Splits


class SplitTable(NamedTuple):
    splits: Splits  # by increasing point
    sides: Ints  # (split, below or above, word); row r is bit r % 64 of word r // 64

    def members(self, row_count: int) -> Bools:
        """`sides` with one boolean per row."""
        return np.unpackbits(self.sides.view(np.uint8), -1, row_count, "little").view(np.bool_)


def list_splits(
    hypothesis_class: HypothesisClass,
    rule: SplitRule,
    least: int,
    most_splits: int,
    check: Callable[[], None],
) -> SplitTable:
    """The splits with `least` rows or more on each side, or `TooLargeError` past `most_splits`.

    A split is left out if another has larger sides at the same point, or if an earlier one has the
    same two sides. Either can stand in for it in any shattered set or tree.
    """
    cells, rows = hypothesis_class.cells, len(hypothesis_class)
    points = np.arange(cells.shape[1])
    if isinstance(cells, SparseCells):  # one side of a split is without the background
        points = points[np.diff(cells.by_point.indptr) >= least]
    first_above = rule.first_above(hypothesis_class.labels)
    word_count = -(-rows // 64)
    found: list[tuple[int, int, int]] = []
    sides: list[bytes] = []
    seen: set[frozenset[bytes]] = set()
    for x in points.tolist():
        check()
        column = cells.block(points=np.array([x]))[:, 0]
        for below, above in _bounds(column, rule, first_above, least):
            check()
            pair = [
                np.packbits(side, bitorder="little").tobytes().ljust(8 * word_count, b"\0")
                for side in rule.sides(column, below, above)
            ]
            if frozenset(pair) not in seen:
                seen.add(frozenset(pair))
                found.append((x, below, above))
                sides += pair
            if len(found) > most_splits:
                raise TooLargeError(f"the class has more than {most_splits:,} splits")
    splits = Splits(*np.array(found, np.int64).reshape(-1, 3).T)
    words = np.frombuffer(bytearray().join(sides), "<i8")
    return SplitTable(splits, words.reshape(len(found), 2, word_count))


def _bounds(
    column: Array, rule: SplitRule, first_above: Ints, least: int
) -> Iterable[tuple[int, int]]:
    """The codes that bound each useful split of one point."""
    codes, counts = np.unique(column, return_counts=True)
    if rule.kind == "pair":
        return combinations(codes[counts >= least].tolist(), 2)
    if rule.kind == "rest":
        large = np.minimum(counts, len(column) - counts) >= least
        return ((code, code) for code in codes[large].tolist())
    before = np.append(0, np.cumsum(counts))
    starts = np.searchsorted(codes, first_above[codes])
    large = np.minimum(before[1:], len(column) - before[starts]) >= least
    useful = np.flatnonzero(large[:-1] & (starts[:-1] < starts[1:]))
    return zip(codes[useful].tolist(), codes[starts[useful]].tolist(), strict=True)
