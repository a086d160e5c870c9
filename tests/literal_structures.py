"""d-structures and teaching sets by their definitions, and seeded classes to try them on."""

import itertools

import numpy as np


def is_structure(rows, columns):
    rows = {tuple(row) for row in np.asarray(rows).tolist()}
    return len({tuple(row[j] for j in columns) for row in rows}) == len(rows)


def subsets(columns):
    columns = list(columns)
    return (c for size in range(len(columns) + 1) for c in itertools.combinations(columns, size))


def smallest_structure(rows):
    return next(len(c) for c in subsets(range(np.shape(rows)[1])) if is_structure(rows, c))


def smallest_structure_quickly(rows):
    """The same for up to 20 columns: a choice fails if a pair agrees on a superset of it."""
    rows = np.unique(rows, axis=0)
    width = rows.shape[1]
    agreeing = (rows[:, None] == rows) @ (1 << np.arange(width))
    fails = np.zeros(1 << width, bool)
    fails[agreeing[np.triu_indices(len(rows), 1)]] = True
    for column in range(width):
        halves = fails.reshape(-1, 2, 1 << column)
        halves[:, 0] |= halves[:, 1]
    return int(np.bitwise_count(np.flatnonzero(~fails)).min())


def teaches(row, rivals, columns):
    return all(any(row[j] != other[j] for j in columns) for other in rivals if other != row)


def teaching_size(row, rivals):
    return next(len(c) for c in subsets(range(len(row))) if teaches(row, rivals, c))


def teaching_rounds(rows):
    """The rounds of the recursive plan, each as its size and its set of rows."""
    left, rounds = set(rows), []
    while left:
        sizes = {row: teaching_size(row, left) for row in left}
        least = min(sizes.values())
        rounds.append((least, {row for row in left if sizes[row] == least}))
        left -= rounds[-1][1]
    return rounds


def seeded_class(seed):
    """Up to 16 columns: dense, sparse, many-valued, nearly full, or kept by a permutation group."""
    rng = np.random.default_rng(seed)
    height, width = int(rng.integers(4, 70)), int(rng.integers(6, 17))
    kind = seed % 6
    if kind == 0:
        return rng.integers(0, 2, (height, width))
    if kind == 1:
        return (rng.random((height, width)) < rng.uniform(0.05, 0.3)).astype(int)
    if kind == 2:
        return rng.integers(0, rng.integers(2, 7, width), (height, width))
    if kind == 3:  # a structure with few patterns to spare
        planted = rng.permutation(32)[: rng.integers(24, 33), None] >> np.arange(5) & 1
        return rng.permutation(
            np.c_[planted, rng.integers(0, 2, (len(planted), width - 5))], axis=1
        )
    seeds = rng.integers(0, rng.integers(2, 4), (int(rng.integers(1, 5)), width))
    if kind == 4:  # rotations and reflections
        seeds = np.r_[seeds, seeds[:, ::-1]]
        return np.concatenate([np.roll(seeds, shift, axis=1) for shift in range(width)])
    blocks = seeds[:, : width // 4 * 4].reshape(len(seeds), -1, 4)  # four letters, permuted
    orders = itertools.permutations(range(4))
    return np.concatenate([blocks[..., order].reshape(len(seeds), -1) for order in orders])
