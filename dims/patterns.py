"""The points on which a 0/1 matrix shows the most patterns: greedily, and by branch and bound."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.run import Stopped
from dims.search.jit import kernel

CELLS_PER_SLICE = 20_000_000
MAX_PATH_ENTRIES = 50_000_000
_PROGRESS = np.dtype([("depth", np.int64), ("best", np.int64), ("work", np.int64)])


class _Path(NamedTuple):
    """The search's state, by depth: the number of points chosen."""

    members: Array  # (depth, position): the rows, cell after cell
    starts: Array  # (depth, cell)
    cell_count: Ints  # (depth): the number of patterns
    promise: Ints  # (depth, point): a bound on the patterns with that point, or 0 once it is out
    chosen: Ints  # (depth)
    ones: Array  # (point): scratch


class PatternSearch:
    def __init__(self, bits: Array, check: Callable[[], None]) -> None:
        self.bits, self.check = bits, check

    def _path(self, levels: int) -> _Path:
        rows, points = self.bits.shape
        if levels * (2 * rows + points) > max(MAX_PATH_ENTRIES, 2 * (2 * rows + points)):
            raise Stopped("the limit on the size of a searched set")
        path = _Path(
            np.empty((levels, rows), np.int32),
            np.empty((levels, rows + 1), np.int32),
            np.ones(levels, np.int64),
            np.zeros((levels, points), np.int64),
            np.zeros(levels, np.int64),
            np.zeros(points, np.int32),
        )
        path.members[0], path.starts[0, :2] = np.arange(rows), (0, rows)
        return path

    def extensions(self, first: Ints) -> Iterator[tuple[int, Ints]]:
        """Add to the `first` points, one at a time, whichever gives the most patterns."""
        path, rows = self._path(2), len(self.bits)
        chosen = np.zeros(self.bits.shape[1], np.int64)
        chosen[: len(first)] = first
        for size in range(len(chosen)):
            self.check()
            depth, before = size % 2, path.cell_count[size % 2]
            if size >= len(first):
                _weigh(self.bits, path, depth, 1)
                most = path.promise[depth] == path.promise[depth].max()
                _weigh(
                    self.bits, path, depth, max(rows // (2 * int(before)), 2)
                )  # prefer even cuts
                chosen[size] = (path.promise[depth] * most).argmax()
            _cut(self.bits, path, depth, 1 - depth, chosen[size])
            if path.cell_count[1 - depth] == before:
                return
            if size >= len(first):
                yield int(path.cell_count[1 - depth]), chosen[: size + 1]

    def improvements(self, best: int, uppers: Sequence[int]) -> Iterator[tuple[int, Ints]]:
        """Ever better sets of under `len(uppers)` points, where m give `uppers[m]` at most."""
        if best >= uppers[-1]:
            return
        path, progress = self._path(len(uppers)), np.zeros(1, _PROGRESS)
        now = progress[0]
        now["best"] = best
        _weigh(self.bits, path, 0, uppers[-2])
        while now["depth"] >= 0 and now["best"] < uppers[-1]:
            self.check()
            if size := _search(self.bits, path, np.array(uppers), progress, CELLS_PER_SLICE):
                yield int(now["best"]), path.chosen[:size].copy()


@kernel
def _search(bits: Array, path: _Path, uppers: Ints, progress: Any, allowance: int) -> int:
    """Go on for about `allowance` cells. On a better set, stop and return its size."""
    now, size = progress[0], len(uppers) - 1
    stop = now.work + allowance
    while now.depth >= 0 and now.work < stop:
        depth, point, open_points = now.depth, 0, 0
        promise = path.promise[depth]
        for x in range(len(promise)):
            open_points += promise[x] > now.best
            if promise[x] > promise[point]:
                point = x
        # The points still open multiply the patterns by no more than they could show alone.
        if path.cell_count[depth] * uppers[min(open_points, size - depth)] <= now.best:
            now.depth -= 1
            continue
        promise[point], path.chosen[depth] = 0, point
        _cut(bits, path, depth, depth + 1, point)
        now.work += bits.size + 100 * len(bits)
        if depth + 1 < size and path.cell_count[depth + 1] > path.cell_count[depth]:
            _weigh(bits, path, depth + 1, uppers[size - depth - 2])
            for x in range(len(promise)):
                path.promise[depth + 1, x] = min(path.promise[depth + 1, x], promise[x])
            now.depth += 1
        if path.cell_count[depth + 1] > now.best:
            now.best = path.cell_count[depth + 1]
            return int(depth + 1)
    return 0


@kernel
def _weigh(bits: Array, path: _Path, depth: int, most: int) -> None:
    """For each point, the patterns if each piece that it cuts goes on to show up to `most`."""
    promise, ones, starts = path.promise[depth], path.ones, path.starts[depth]
    single_rows = 0
    for x in range(len(promise)):
        promise[x] = 0
    for cell in range(path.cell_count[depth]):
        rows = starts[cell + 1] - starts[cell]
        single_rows += rows == 1
        if rows > 1:
            for position in range(starts[cell], starts[cell + 1]):
                row = bits[path.members[depth, position]]
                for x in range(len(ones)):
                    ones[x] += row[x]
            for x in range(len(ones)):
                promise[x] += min(ones[x], most) + min(rows - ones[x], most)
                ones[x] = 0
    for x in range(len(promise)):
        promise[x] += single_rows


@kernel
def _cut(bits: Array, path: _Path, depth: int, target: int, point: int) -> None:
    """Write the cells of `depth`, cut by `point`, at `target`."""
    members, starts, count = path.members[target], path.starts[target], 0
    starts[0] = 0
    for cell in range(path.cell_count[depth]):
        start, end = path.starts[depth, cell], path.starts[depth, cell + 1]
        low, high = start, end
        for position in range(start, end):
            row = path.members[depth, position]
            members[low] = members[high - 1] = row
            low, high = low + 1 - bits[row, point], high - bits[row, point]
        if start < low < end:
            count += 1
            starts[count] = low
        count += 1
        starts[count] = end
    path.cell_count[target] = count
