"""The Lagrangian bound on the columns needed to hit some sets, in exact integer arithmetic.

Give each set a price. A choice that hits every set pays each price at least once, and a column
counts for 1, so its size is at least the sum of the prices less each column's excess over 1.
That holds for any prices; subgradient steps only look for good ones.
"""

from __future__ import annotations

import numpy as np

from dims.arrays import Ints
from dims.search.bits import lowest_bit, popcount
from dims.search.jit import helper

ONE = 1 << 24
STRIDE = 1.8  # a step goes this many times as far as would take the bound half a column past `left`


@helper
def raise_prices(
    sets: Ints, prices: Ints, allowed: Ints, left: int, steps: int, load: Ints, slope: Ints
) -> int:
    """Improve `prices`, one per set, and drop from `allowed` each column that they rule out.

    `sets` is by words, as in the search. `load` (per column) and `slope` (per set) are scratch.
    Returns the number of steps taken.
    """
    for step in range(steps):
        spare = left * ONE - _bound(sets, prices, allowed, load)
        for index in range(len(prices)):
            slope[index] = 1
        for word in range(len(allowed)):
            overloaded = kept = 0
            loads = load[64 * word :]
            for bit in range(64):
                overloaded |= (1 if loads[bit] > ONE else 0) << bit
                # A choice with this column also loses what the column's load falls short of 1.
                kept |= (1 if max(ONE - loads[bit], 0) <= spare else 0) << bit
            allowed[word] &= kept
            members = sets[word]
            for index in range(len(prices)):
                slope[index] -= popcount(members[index] & overloaded)
        if spare < 0:
            return step + 1
        norm = 0
        for index in range(len(prices)):
            norm += slope[index] * slope[index] if slope[index] > 0 or prices[index] else 0
        stride = int(STRIDE * (spare + ONE // 2) / max(norm, 1))
        for index in range(len(prices)):
            prices[index] = min(max(prices[index] + stride * slope[index], 0), ONE)
    return steps


@helper
def _bound(sets: Ints, prices: Ints, allowed: Ints, load: Ints) -> int:
    for column in range(len(load)):
        load[column] = 0
    total = 0
    for index in range(len(prices)):
        if prices[index]:
            total += prices[index]
            for word in range(len(allowed)):
                members = sets[word, index] & allowed[word]
                while members:
                    load[np.uint64(64 * word + lowest_bit(members))] += prices[index]
                    members &= members - 1
    for column in range(len(load)):
        total -= max(load[column] - ONE, 0)
    return total
