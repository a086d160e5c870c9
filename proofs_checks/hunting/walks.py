"""Local search for a class that meets a goal, and greedy shrinking of one that does."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dims.arrays import Ints
from proofs_checks.hunting.batches import Batch
from proofs_checks.hunting.goals import Find, Goal

MOST_POINTS = 12
MOST_ROWS = 48
STEPS = 30
NEIGHBOURS_IF_BATCHED = 32
NEIGHBOURS_OTHERWISE = 5


def climb(goal: Goal, points: int, levels: int, seed: tuple[int, int]) -> Find | None:
    """The best class met on one climb, which moves to its best neighbour unless that is worse.

    Most climbs keep the class invariant under a permutation of the points. Extremal classes tend
    to be symmetric, and unconstrained random ones almost never are.
    """
    random = np.random.RandomState(seed)  # its stream is frozen, so checkpoints stay valid
    shuffled, cycle = random.permutation(points), np.roll(np.arange(points), 1)
    permutation = [np.arange(points), shuffled, cycle][random.randint(3)]
    width = NEIGHBOURS_IF_BATCHED if goal.is_batched else NEIGHBOURS_OTHERWISE
    seeds = random.randint(levels, size=(random.randint(1, 2 * points + 2), points))
    seeds = seeds[: max(1, len(seeds) ** 2 // len(_closure(seeds, permutation)) + 1)]
    best, height = None, None
    for _ in range(STEPS):
        moves = [_neighbour(seeds, levels, random) for _ in range(width)]
        classes = [_closure(move, permutation)[:MOST_ROWS] for move in moves]
        assessed = goal.assess(Batch.of_classes(classes, levels))
        if (found := assessed.best()) and found.beats(best):
            best = found
            if goal.kind != "maximise":
                break
        heights = [assessed.assessments[kind].nearness for kind in assessed.of_class]
        if height is None or max(heights) >= height:
            height = max(heights)
            seeds = moves[heights.index(height)]
    return best


def shrink(goal: Goal, found: Find, *, coarsen: bool) -> Find:
    """Drop points and rows, and round to a coarser grid if `coarsen`, while the goal is met."""
    while True:
        for classes, levels in _smaller(np.array(found.rows), found.levels, coarsen):
            smaller = goal.assess(Batch.of_classes(classes, levels)).best()
            if smaller and smaller.beats(found):
                found = smaller
                break
        else:
            return found


def _smaller(rows: Ints, levels: int, coarsen: bool) -> Iterator[tuple[list[Ints], int]]:
    count, points = rows.shape
    if points > 1:
        yield [np.delete(rows, x, axis=1) for x in range(points)], levels
    for fewer in range(2, levels if coarsen else 0):
        yield [(2 * rows * (fewer - 1) + levels - 1) // (2 * (levels - 1))], fewer
    block = count // 2
    while block:
        yield (
            [np.delete(rows, np.s_[i : i + block], axis=0) for i in range(0, count, block)],
            levels,
        )
        block //= 2


def _neighbour(seeds: Ints, levels: int, random: np.random.RandomState) -> Ints:
    """Change a cell, add a changed copy of a row, add a fresh row, or drop a row."""
    chosen, points = random.randint(len(seeds)), seeds.shape[1]
    changed, x = seeds[chosen].copy(), random.randint(points)
    changed[x] = (changed[x] + random.randint(1, levels)) % levels
    others = np.delete(seeds, chosen, axis=0)
    match random.randint(5):
        case 0 if len(others):
            return others
        case 1:
            return np.vstack([seeds, changed])
        case 2:
            return np.vstack([seeds, random.randint(levels, size=points)])
    return np.vstack([others, changed])


def _closure(seeds: Ints, permutation: Ints) -> Ints:
    """The distinct rows that repeating the permutation turns the seeds into."""
    turns = [seeds]
    while not np.array_equal(turned := turns[-1][:, permutation], seeds):
        turns.append(turned)
    return np.array(list(dict.fromkeys(map(tuple, np.concatenate(turns).tolist()))), np.int64)
