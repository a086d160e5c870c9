"""One class from each orbit, by orderly generation (Read, "Every one a winner", 1978).

A class is *canonical* if no symmetry turns its sorted list of rows into a lexicographically
earlier one. Dropping the last row of a canonical class leaves a canonical class, so a search that
adds ever later rows, and abandons what is not canonical, meets each orbit exactly once.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dims.arrays import Ints
from dims.search.bits import popcount
from dims.search.jit import helper, kernel
from proofs_checks.hunting.grids import Grid, moved_bits
from proofs_checks.jobs.pauses import pause_point

WORDS_PER_SLICE = 20_000_000  # a few milliseconds
ROOTS_PER_SHARD = 32  # subtrees differ wildly in size, and dealing out many evens the shards
MAX_SHARDS = 200_000
SYMMETRIES_PER_TEST = 128  # most classes fail within the first few, so these are tried in blocks


class Band(NamedTuple):
    """The classes on a grid that have from `fewest` to `most` rows."""

    grid: Grid
    fewest: int
    most: int

    def __str__(self) -> str:
        return f"{self.grid}, {self.fewest} to {self.most} rows"

    @property
    def labelled(self) -> int:
        return self.grid.labelled(self.fewest, self.most)

    def shards(self, classes_each: int) -> list[Shard]:
        wanted = self.grid.estimate(self.fewest, self.most) // classes_each + 1
        count = min(wanted, MAX_SHARDS)
        return [Shard(self, part, count) for part in range(count)]

    def require_complete(self, labelled: int) -> None:
        """The orbit sizes must add up, or some class was missed or met twice."""
        if labelled != self.labelled:
            raise AssertionError(f"{self}: {labelled} classes of {self.labelled}, which is a bug")


class Shard(NamedTuple):
    band: Band
    part: int
    parts: int

    def orbits(self, batch: int) -> Iterator[tuple[Ints, Ints]]:
        """The masks of this shard's classes and the sizes of their orbits, `batch` at a time."""
        grid, _, most = self.band
        roots, first = _roots(grid, most, self.parts)
        return _grow(self.band, roots[self.part :: self.parts].copy(), first, grid.size, batch)


@lru_cache(2)
def _roots(grid: Grid, most: int, parts: int) -> tuple[Ints, int]:
    """The canonical classes among the first few functions, and how few. Each starts a subtree."""
    roots, first = np.zeros(1, np.int64), 0
    while parts > 1 and len(roots) < ROOTS_PER_SHARD * parts and first < grid.size:
        batches = _grow(Band(grid, 0, most), roots, first, first + 1, 2 * len(roots))
        roots, first = np.concatenate([masks for masks, _ in batches]), first + 1
    return np.random.RandomState(0).permutation(roots), first  # this generator's stream is frozen


class _Search(NamedTuple):
    """The path from a root to the class in hand, with one entry for each row added."""

    masks: Ints
    next_rows: Ints
    images: Ints  # at [depth, g], the mask under symmetry g
    depth: Ints  # one number; -1 between roots
    roots_done: Ints  # one number


def _grow(
    band: Band, roots: Ints, first: int, stop: int, batch: int
) -> Iterator[tuple[Ints, Ints]]:
    """The canonical classes that are a root plus any of the functions from `first` to `stop`."""
    moved = moved_bits(band.grid)
    depths = min(stop - first, band.most) + 2
    search = _Search(
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
        np.zeros((depths, band.grid.order), np.int64),
        np.full(1, -1, np.int64),
        np.zeros(1, np.int64),
    )
    steps = WORDS_PER_SLICE // (band.grid.order + 50)
    while search.depth[0] >= 0 or search.roots_done[0] < len(roots):
        masks, sizes = np.empty((2, batch), np.int64)
        count = 0
        while count < batch and (search.depth[0] >= 0 or search.roots_done[0] < len(roots)):
            pause_point()
            arguments = first, stop, band.fewest, band.most, steps, masks[count:], sizes[count:]
            count += _advance(search, moved, roots, *arguments)
        if count:
            yield masks[:count], sizes[:count]


@kernel
def _advance(
    search: _Search,
    moved: Ints,
    roots: Ints,
    first: int,
    stop: int,
    fewest: int,
    most: int,
    steps: int,
    masks: Ints,
    sizes: Ints,
) -> int:
    """Take up to `steps` steps, writing classes to `masks` and `sizes`. Returns how many."""
    count, depth, order = 0, search.depth[0], moved.shape[1]
    for _ in range(steps):
        if count == len(masks) or (depth < 0 and search.roots_done[0] == len(roots)):
            break
        if depth < 0:
            mask, row = roots[search.roots_done[0]], first - 1
            search.roots_done[0] += 1
            _move_all(mask, moved, search.images[0])
        else:
            row, rows = search.next_rows[depth], popcount(search.masks[depth])
            if row >= stop or rows >= most or rows + stop - row < fewest:
                depth -= 1
                continue
            search.next_rows[depth] = row + 1
            mask = search.masks[depth] | 1 << row
            if not _is_canonical(mask, search.images[depth], moved[row], search.images[depth + 1]):
                continue
        depth += 1
        search.masks[depth], search.next_rows[depth] = mask, row + 1
        if popcount(mask) >= fewest:
            images, fixing = search.images[depth], 0
            for g in range(order):
                fixing += images[g] == mask
            masks[count], sizes[count] = mask, order // fixing
            count += 1
    search.depth[0] = depth
    return count


@helper
def _move_all(mask: int, moved: Ints, images: Ints) -> None:
    for g in range(len(images)):
        images[g] = 0
    for row in range(len(moved)):
        if mask >> row & 1:
            for g in range(len(images)):
                images[g] |= moved[row, g]


@helper
def _is_canonical(mask: int, before: Ints, added: Ints, images: Ints) -> bool:
    """Fills `images` from those of the parent and of the row added, unless the answer is no."""
    for start in range(0, len(images), SYMMETRIES_PER_TEST):
        stop = start + SYMMETRIES_PER_TEST
        parent, row, child = before[start:stop], added[start:stop], images[start:stop]
        earlier = 0
        for g in range(len(child)):
            child[g] = image = parent[g] | row[g]
            # The image comes earlier if it holds the first row on which the two differ.
            differing = image ^ mask
            earlier |= differing & -differing & image
        if earlier:
            return False
    return True
