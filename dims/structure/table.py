"""A listed class, prepared for separating its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import pack, sizes, word_count
from dims.cells import require_listable
from dims.hypothesis_class import HypothesisClass
from dims.search.separating import Columns
from dims.search.separating_cells import best_column, close_pairs, refine, renumber
from dims.structure.differences import smallest_first
from dims.structure.hashes import RowHashes, repeated

CELLS_PER_BLOCK = 1 << 22
GREEDY_PASSES, GREEDY_CELLS = 40, 1 << 28  # the greedy choice reads about this much
CLOSEST_PAIRS = 4096  # how many differences one scan returns
WORDS_PER_SCAN = 1 << 23  # how much of the rows one scan compares; more in a large table


class Partition(NamedTuple):
    """The cells of rows that some columns leave equal, as the kernels hold them."""

    rows: Array
    ends: Array
    pairs: int
    largest: int


class Table:
    """The useful columns of a class: none is constant, and no two part the rows alike.

    Columns are numbered anew, those with more values first; `positions` are their places in the
    class. `among` restricts the choice. `work` counts the effort spent, in about nanoseconds.
    """

    def __init__(
        self,
        hypothesis_class: HypothesisClass,
        check: Callable[[], None],
        among: Ints | None = None,
    ) -> None:
        self.height = len(hypothesis_class)
        self.work = 0
        self.check = check
        among = np.arange(hypothesis_class.shape[1]) if among is None else among
        require_listable(self.height, len(among), "as a dense matrix, the class")
        distinct = self._distinct_columns(hypothesis_class, among)
        order = sorted(distinct, key=lambda column: -distinct[column][1])
        self.width = len(order)
        self.positions = np.array([distinct[column][0] for column in order], np.int64)
        self.arity = np.array([distinct[column][1] for column in order], np.int64)
        self.codes = np.empty((self.width, self.height), np.int32)
        for codes, column in zip(self.codes, order, strict=True):
            check()
            codes[:] = np.frombuffer(column, np.int32)
        self._tally = self.new_tally()

    def _distinct_columns(
        self, hypothesis_class: HypothesisClass, among: Ints
    ) -> dict[bytes, tuple[int, int]]:
        distinct: dict[bytes, tuple[int, int]] = {}
        new_code = np.full(len(hypothesis_class.labels), -1, np.int32)
        old_code = np.empty(self.height, np.int32)
        step = 1 + CELLS_PER_BLOCK // (self.height + 1)
        for start in range(0, len(among), step):
            positions = among[start : start + step]
            block = hypothesis_class.cells.block(points=positions).T.astype(np.int32, order="C")
            for position, codes in zip(positions.tolist(), block, strict=True):
                self.check()
                if (arity := renumber(codes, new_code, old_code)) > 1:
                    distinct.setdefault(codes.tobytes(), (position, arity))
        return distinct

    def new_tally(self) -> Array:
        return np.zeros((2, self.arity[0] if self.width else 1), np.int32)

    @cached_property
    def columns(self) -> Columns:
        bits = (self._tally.shape[1] - 1).bit_length()
        planes = np.empty((self.height, word_count(self.width), bits), np.int64)
        step = 1 + CELLS_PER_BLOCK // (self.width + 1)
        for start in range(0, self.height, step):
            block = np.ascontiguousarray(self.codes[:, start : start + step].T)
            for bit in range(bits):
                self.check()
                planes[start : start + step, :, bit] = pack(block & 1 << bit != 0)
        return Columns(self.codes, self.arity, planes)

    def counting_bound(self) -> int:
        """The fewest columns that have as many patterns as there are rows."""
        patterns, count = 1, 0
        while patterns < self.height and count < self.width:
            patterns, count = patterns * int(self.arity[count]), count + 1
        return count

    def partition(self, columns: Iterable[int]) -> Partition:
        count = self.height if self.height > 1 else 0
        rows, ends = np.arange(count, dtype=np.int32), np.full(count, count, np.int32)
        cells = Partition(rows, ends, count * (count - 1) // 2, count)
        for column in columns:
            if cells.pairs:
                cells = self._refined(cells, column)
        return cells

    def _refined(self, cells: Partition, column: int) -> Partition:
        self.check()
        self.work += 2000 + 5 * len(cells.rows)
        rows, ends = np.empty_like(cells.rows), np.empty_like(cells.ends)
        count, pairs, largest = refine(
            self.codes[column], cells.rows, cells.ends, rows, ends, self._tally
        )
        return Partition(rows[:count], ends[:count], pairs, largest)

    def first_fit(self, start: Sequence[int] = ()) -> list[int]:
        """After `start`, each column in turn if it separates anything new."""
        cells, chosen = self.partition(start), list(start)
        for column in range(self.width):
            if cells.pairs and (finer := self._refined(cells, column)).pairs < cells.pairs:
                cells = finer
                chosen.append(column)
        return chosen

    def greedy(self) -> list[int]:
        """Again and again the column that separates most pairs; `first_fit` if that drags on."""
        cells, chosen = self.partition([]), []
        gains = np.full(self.width, cells.pairs)
        allowance = GREEDY_PASSES * self.codes.size + GREEDY_CELLS
        while cells.pairs and allowance > 0:
            best, step = -1, 1 + CELLS_PER_BLOCK // len(cells.rows)
            for start in range(0, self.width, step):
                self.check()
                stop = min(start + step, self.width)
                best = best_column(self.codes, *cells[:2], gains, start, stop, best, self._tally[0])
            allowance -= len(cells.rows) * self.width
            cells = self._refined(cells, best)
            chosen.append(best)
        return self.first_fit(chosen) if cells.pairs else chosen

    def irredundant(self, columns: Sequence[int]) -> list[int]:
        """A structure without the columns that it can spare."""
        hashes = RowHashes([self.codes[column] for column in columns], self.height, self.check)
        needed = []
        for index, column in enumerate(columns):
            if len(repeated(rest := hashes.without(index))):
                needed.append(column)
            else:
                hashes.values = rest
        return needed

    def missed(self, columns: Sequence[int]) -> Ints:
        """The smallest differences of pairs that `columns` leave equal; none for a structure."""
        cells = self.partition(columns)
        if not cells.pairs:
            return np.zeros((0, word_count(self.width)), np.int64)
        return self.closest(self._thinned(cells), CLOSEST_PAIRS)

    @property
    def _pairs_per_scan(self) -> int:
        words = WORDS_PER_SCAN * min(1 + self.codes.size // 2**19, 16)
        return 1 + words // max(int(self.columns.planes[0].size), 1)

    def closest(self, cells: Partition, limit: int) -> Ints:
        """Up to `limit` of the smallest differences, among as many pairs as one scan can take."""
        planes, pairs = self.columns.planes, min(cells.pairs, self._pairs_per_scan)
        window = cells.largest if pairs == cells.pairs else 1 + pairs // len(cells.rows)
        out = np.empty((min(pairs, CLOSEST_PAIRS) + window, planes.shape[1]), np.int64)
        seen = np.zeros(16 << min(pairs, limit).bit_length(), np.int64)
        closest, start, most = out[:0], 0, self.width
        while start < len(cells.rows):
            self.check()
            start, count = close_pairs(planes, *cells[:2], start, window, most, seen, out)
            closest = smallest_first(np.concatenate([closest, out[:count]]))[:limit]
            if len(closest) == limit:
                most = int(sizes(closest[-1])) - 1
        self.work += 50_000 + pairs * planes[0].size
        return closest

    def _thinned(self, cells: Partition) -> Partition:
        """Cells with few enough pairs for one scan. Random columns rarely part close rows."""
        if cells.pairs > (pairs := self._pairs_per_scan):
            for column in np.random.default_rng(self.work).permutation(self.width).tolist():
                if cells.pairs > pairs and (finer := self._refined(cells, column)).pairs:
                    cells = finer
        return cells
