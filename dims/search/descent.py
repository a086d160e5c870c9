"""A greedy search for a shattered set, for tables on which the exhaustive one would be long.

It adds the split that leaves the fewest patterns expected to go missing if the splits still to
come were fair coins. Once the set is full, it replaces each member in turn by the best there is.
"""

from __future__ import annotations

import numpy as np

from dims.arrays import Floats, Ints
from dims.bitsets import unpack
from dims.search.bits import shift_right
from dims.search.jit import kernel
from dims.search.lanes import LANES
from dims.search.packed import PackedSplits
from dims.search.questions import PYTHON_STEP, Question

ROUNDS = 4  # of adding or replacing every member


def most_work(packed: PackedSplits, target: int) -> int:
    return ROUNDS * target * _step_work(packed, target)


def find(packed: PackedSplits, target: int) -> Question[Ints | None]:
    """The positions of `target` shattered splits, or None, which proves nothing."""
    chosen: list[int] = []
    banned = packed.balance < 1 << (target - 1)
    for _ in range(ROUNDS * target):
        if len(chosen) == target:
            banned[chosen.pop(0)] = True  # or it would come straight back
        sizes = np.arange(packed.rows + 1)
        missing: Floats = np.power(1 - 0.5 ** (target - len(chosen) - 1), sizes)
        if len(chosen) + 1 == target:  # a pattern with one row is the next to be lost
            missing += 0.25**sizes / (4 << target)
        costs = _costs(packed, chosen, missing)
        costs[banned] = costs[chosen] = np.inf
        chosen.append(int(costs.argmin()))
        if len(chosen) == target and costs.min() < 1:
            return np.array(chosen)
        yield _step_work(packed, target)
    return None


def _step_work(packed: PackedSplits, target: int) -> int:
    bitsets = packed.words.size // len(packed.words)
    return PYTHON_STEP // 8 + bitsets * (packed.rows // LANES + (1 << target))


def _costs(packed: PackedSplits, chosen: list[int], cost_of_size: Floats) -> Floats:
    """For each split, the total cost of the cells that it and `chosen` make."""
    sides = packed.sides(np.array(chosen, np.int64)).transpose(1, 2, 0)
    below, above = unpack(sides, packed.rows)
    rows = np.flatnonzero((below | above).all(axis=0))
    cell = (1 << np.arange(len(chosen))) @ above[:, rows]
    ends = np.cumsum(np.bincount(cell, minlength=1 << len(chosen)))
    costs = np.zeros(packed.words.shape[2])
    counts = np.empty(packed.words.shape[1:], np.int64)
    _add_costs(packed.words, rows[np.argsort(cell)], ends, cost_of_size, counts, costs)
    return costs[: len(packed.balance)]


@kernel
def _add_costs(
    table: Ints, rows: Ints, ends: Ints, cost_of_size: Floats, counts: Ints, costs: Floats
) -> None:
    """Cell i is rows[ends[i - 1] : ends[i]]. `counts` is scratch, with shape (plane, split)."""
    _, planes, stride = table.shape
    start = 0
    for end in ends:
        for plane in range(planes):
            count = counts[plane]
            for split in range(stride):
                count[split] = 0
            for row in rows[start:end]:
                words = table[row >> 6, plane]
                for split in range(stride):
                    count[split] += shift_right(words[split], row & 63) & 1
        for split in range(stride):
            above = counts[planes - 1, split]
            below = end - start - above if planes == 1 else counts[0, split]
            costs[split] += cost_of_size[below] + cost_of_size[above]
        start = end
