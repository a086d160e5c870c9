"""Whether a class shatters a set of a given size, by way of tables that the kernel can take."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dims.arrays import Array, Ints
from dims.cells import SparseCells
from dims.hypothesis_class import HypothesisClass
from dims.labels import Labels
from dims.resolutions import Resolutions
from dims.run import Budget
from dims.search.packed import MAX_TABLE_WORDS, PackedSplits
from dims.search.questions import OutOfRoom, Question
from dims.search.table_sets import TableSets
from dims.splits import SplitRule, Splits
from dims.witnesses import ShatteredSet

FEW_LEVELS = 16  # with no more splits at a point, coarse tables cost more than they save
FIRST_BATCH = 64  # points of a sparse class
BATCH_CELLS = 1 << 25
NEIGHBOURHOOD_POINTS = 512
PAIRS_PER_PRODUCT = 1 << 21


class ShatteredSets:
    def __init__(self, hypothesis_class: HypothesisClass, rule: SplitRule, budget: Budget) -> None:
        self._class, self._rule, self._budget = hypothesis_class, rule, budget
        cells = hypothesis_class.cells
        self._cells = cells
        if not isinstance(cells, SparseCells):
            self._whole = _DenseSets(cells.codes, hypothesis_class.labels, rule, budget)

    def find(self, size: int) -> Question[ShatteredSet | None]:
        if isinstance(self._cells, SparseCells):
            splits = yield from self._find_in_batches(self._cells, size)
        else:
            splits = yield from self._whole.find(size)
        if splits is None:
            return None
        return ShatteredSet(self._class, self._rule, splits.take(splits.point.argsort()))

    def _find_in_batches(self, cells: SparseCells, size: int) -> Question[Splits | None]:
        for points, first_point in _batches(cells, size):
            codes = _distinct_rows(cells, points, len(self._class.labels))
            yield codes.size + (1 << 18)
            batch = _DenseSets(codes, self._class.labels, self._rule, self._budget, first_point)
            if (splits := (yield from batch.find(size))) is not None:
                return splits._replace(point=points[splits.point])
        return None


class _DenseSets:
    """With many levels at a point, coarse tables come first: they are far quicker to search."""

    def __init__(
        self, codes: Array, labels: Labels, rule: SplitRule, budget: Budget, first_point: int = 0
    ) -> None:
        self._tables = Resolutions(codes, labels, rule)
        self._rule, self._budget, self._first_point = rule, budget, first_point
        self._searches: dict[PackedSplits, TableSets] = {}

    def find(self, size: int) -> Question[Splits | None]:
        tables, ordered = self._tables, self._rule.kind == "order"
        for per_point in tables.coarse() if tables.levels > FEW_LEVELS else ():
            if (found := (yield from self._find_in(tables.thinned(per_point), size))) is not None:
                return found
            if ordered and (yield from self._find_in(tables.relaxed(per_point), size)) is None:
                return None
        if tables.levels > 1 and tables.words() > MAX_TABLE_WORDS:
            raise OutOfRoom
        return (yield from self._find_in(tables.full(), size))

    def _find_in(self, table: Question[PackedSplits], size: int) -> Question[Splits | None]:
        packed = yield from table
        if packed not in self._searches:
            self._searches[packed] = TableSets(packed, self._budget, self._first_point)
        found = yield from self._searches[packed].find(size)
        return None if found is None else packed.splits.take(found)


def _batches(cells: SparseCells, size: int) -> Iterator[tuple[Ints, int]]:
    """Lists of points, and where the new ones start. Each shattered set has a batch that holds it
    and in which one of its points is new.

    One side of every split is without the background, so a point of the set is stored in 2^(size-1)
    rows, and two of its points are stored together in 2^(size-2).
    """
    weights = np.diff(cells.by_point.indptr)
    heavy = np.flatnonzero(weights >= 1 << (size - 1))
    heavy = heavy[np.argsort(-weights[heavy], kind="stable")]
    if len(heavy) < size:
        return
    yield heavy[:FIRST_BATCH], 0
    if len(heavy) <= FIRST_BATCH:
        return
    if min(cells.shape[0], int(weights[heavy].sum())) * len(heavy) <= BATCH_CELLS:
        yield heavy, 0
        return
    if size == 1:
        for start in range(FIRST_BATCH, len(heavy), FIRST_BATCH):
            yield heavy[start : start + FIRST_BATCH], 0
        return
    earlier: set[int] = set()
    new: list[int] = []
    for point, neighbours in _earlier_neighbours(cells, heavy, size):
        earlier.update(neighbours)
        new.append(point)
        if len(earlier) + len(new) >= NEIGHBOURHOOD_POINTS:
            old = sorted(earlier.difference(new))
            yield heavy[old + new], len(old)
            earlier, new = set(), []
    if new:
        old = sorted(earlier.difference(new))
        yield heavy[old + new], len(old)


def _earlier_neighbours(
    cells: SparseCells, heavy: Ints, size: int
) -> Iterator[tuple[int, list[int]]]:
    """Each position in `heavy` with the earlier ones that share enough rows, if those suffice."""
    by_point = (cells.by_point[:, heavy] != 0).astype(np.int32)
    by_row = by_point.tocsr()
    pairs = np.cumsum(by_point.T @ np.diff(by_row.indptr).astype(np.int64))
    start = FIRST_BATCH
    while start < len(heavy):
        end = max(int(np.searchsorted(pairs, pairs[start - 1] + PAIRS_PER_PRODUCT)), start + 1)
        shared = (by_point[:, start:end].T @ by_row).tocoo()
        close = (shared.data >= 1 << (size - 2)) & (shared.col < shared.row + start)
        neighbours = shared.col[close].tolist()
        counts = np.bincount(shared.row[close])
        ends = np.cumsum(counts)
        for row in np.flatnonzero(counts >= size - 1).tolist():
            yield start + row, neighbours[ends[row] - counts[row] : ends[row]]
        start = end


def _distinct_rows(cells: SparseCells, points: Ints, label_count: int) -> Array:
    """The class on `points`, as a dense matrix. Fewer rows make counting prune more."""
    part = cells.by_point[:, points].tocsr()
    lengths = np.diff(part.indptr)
    rows = np.append(np.flatnonzero(lengths), lengths.argmin())
    restricted = SparseCells(part[rows], cells.background)
    twins = restricted.twins(label_count)
    return restricted.block(None if twins is None else np.unique(twins))
