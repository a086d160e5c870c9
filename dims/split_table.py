"""Every useful split of a class, listed with its two sides, for the models and the proofs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dims.arrays import Bools, Ints
from dims.bitsets import pack, unpack, word_count
from dims.candidates import candidates, pair_count, tally
from dims.equal_rows import row_keys
from dims.errors import TooLargeError
from dims.hypothesis_class import HypothesisClass
from dims.splits import SplitRule, Splits

CELLS_PER_CHECK = 1 << 22


class SplitTable(NamedTuple):
    splits: Splits  # by increasing point
    sides: Ints  # (split, below or above, word); row r is bit r % 64 of word r // 64

    def members(self, row_count: int) -> Bools:
        """`sides` with one boolean per row."""
        return unpack(self.sides, row_count).view(np.bool_)


def list_splits(
    hypothesis_class: HypothesisClass,
    rule: SplitRule,
    least: int,
    most_splits: int,
    check: Callable[[], None],
) -> SplitTable:
    """The splits with `least` rows or more on each side, or `TooLargeError` past `most_splits`.

    A split with the same two sides as an earlier one is left out, which can stand in for it.
    """
    cells, labels, rows = hypothesis_class.cells, hypothesis_class.labels, len(hypothesis_class)
    too_many = TooLargeError(f"the class has more than {most_splits:,} splits")
    if most_splits <= 0:
        raise too_many
    check()
    counted = tally(cells, len(labels))
    if rule.kind == "pair" and pair_count(counted, least) > most_splits:
        raise too_many
    splits = candidates(counted, labels, rule, least).splits
    if len(splits.point) > most_splits:
        raise too_many
    sides = np.empty((len(splits.point), 2, word_count(rows)), np.int64)
    first_with: dict[frozenset[bytes], int] = {}
    step = CELLS_PER_CHECK // (rows + 256) + 1
    for start in range(0, len(sides), step):
        check()
        point, below, above = (field[start : start + step] for field in splits)
        members = rule.sides(cells.block(points=point).T, below[:, None], above[:, None])
        packed = sides[start : start + step] = pack(np.stack(members, axis=1))
        keys = zip(row_keys(packed[:, 0]), row_keys(packed[:, 1]), strict=True)
        for split, pair in enumerate(keys, start):
            first_with.setdefault(frozenset(pair), split)
    kept = np.array(list(first_with.values()), np.int64)
    return SplitTable(splits.take(kept), sides[kept])
