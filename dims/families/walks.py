"""Lists every sequence whose next value lies in a range that depends on the sequence so far."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from dims.arrays import Array
from dims.encoding import code_type
from dims.families.sizes import most_rows, require_size

COUNTING_EFFORT = 300_000  # steps spent on the exact size of a family that is already too large
STEPS_PER_POINT = 300


class Prefixes(NamedTuple):
    """All that matters of the sequences so far, one entry for each."""

    length: int
    last: Array
    spent: Array  # the sum of the costs of the steps


# Gives the least and the greatest next value. Every prefix must have a completion.
Allowed: TypeAlias = Callable[[Prefixes], tuple[Any, Any]]
Cost: TypeAlias = Callable[[Prefixes, Array], Any]

_START = Prefixes(0, np.zeros(1, np.int64), np.zeros(1, np.int64))


def walks(n: int, allowed: Allowed, cost: Cost = lambda prefixes, value: 0) -> Array:
    """The sequences of length `n` as rows, in increasing order."""
    count = _count(n, allowed, cost)
    levels = []
    prefixes, largest = _START, 0
    for _ in range(n):
        low, widths = _choices(prefixes, allowed)
        prefixes = _extended(prefixes, low, widths, cost)
        largest = max(largest, int(prefixes.last.max()))
        kind = code_type(largest + 2)
        levels.append((prefixes.last.astype(kind), widths.astype(kind)))
    # A prefix's last value is repeated once for each of its completions.
    columns = np.empty((n, count), code_type(largest + 1))
    completions = np.ones(count, np.int64)
    while levels:
        values, widths = levels.pop()
        columns[len(levels)] = np.repeat(values, completions)
        completions = np.add.reduceat(completions, np.cumsum(widths, dtype=np.int64) - widths)
    return columns.T


def _count(n: int, allowed: Allowed, cost: Cost, thorough: bool = False) -> int:
    """The number of sequences, found by merging prefixes that have the same future.

    A first pass follows only some prefixes, which is enough to refuse most huge families.
    """
    prefixes, ways = _START, np.ones(1)
    count, effort, bound = 1, 0, ""
    for length in range(1, n + 1):
        low, widths = _choices(prefixes, allowed)
        count = int((ways * widths).sum())
        effort += int(widths.sum()) + STEPS_PER_POINT
        if length == n:
            break
        if count > most_rows(n) and (effort > COUNTING_EFFORT or count > 1e290):
            require_size(count, n, "at least")
        if not thorough and widths.sum() > COUNTING_EFFORT:
            widths[np.cumsum(widths) > COUNTING_EFFORT] = 0
            bound = "at least"
        _, last, spent = _extended(prefixes, low, widths, cost)
        states, state_of = np.unique(spent << 20 | last, return_inverse=True)
        ways = np.bincount(state_of, np.repeat(ways, widths)).astype(np.float64)
        prefixes = Prefixes(length, states % (1 << 20), states >> 20)
    require_size(count, n, bound)
    return _count(n, allowed, cost, thorough=True) if bound else count


def _choices(prefixes: Prefixes, allowed: Allowed) -> tuple[Array, Array]:
    low, high = allowed(prefixes)
    low = low + np.zeros_like(prefixes.last)
    return low, high - low + 1


def _extended(prefixes: Prefixes, low: Array, widths: Array, cost: Cost) -> Prefixes:
    parents = Prefixes(prefixes.length, *(np.repeat(part, widths) for part in prefixes[1:]))
    values = np.arange(len(parents.last)) + np.repeat(low + widths - np.cumsum(widths), widths)
    return Prefixes(prefixes.length + 1, values, parents.spent + cost(parents, values))
