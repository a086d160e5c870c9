"""Whether a class shatters a set of a given size, by way of tables that the kernel can take."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from dims.arrays import Array, Ints
from dims.candidates import run_starts
from dims.cells import SparseCells
from dims.hypothesis_class import HypothesisClass
from dims.labels import Labels
from dims.overlaps import overlapping
from dims.resolutions import Resolutions
from dims.run import Budget
from dims.search.levels import LevelSearch
from dims.search.packed import MAX_TABLE_WORDS, PackedSplits
from dims.search.questions import PYTHON_STEP, OutOfRoom, Question
from dims.search.set_search import Attempt
from dims.search.table_sets import TableSets
from dims.splits import SplitRule, Splits
from dims.witnesses import ShatteredSet

FEW_LEVELS = 16  # with no more splits at a point, coarse tables cost more than they save
FIRST_RUNS = 8  # per point
SAMPLE = 1 << 23  # of work, from which the share that checks levels is judged
MOST_CHECKING = 0.8
FIRST_BATCH = 64  # points of a sparse class
BATCH_CELLS = 1 << 25
NEIGHBOURHOOD_POINTS = 512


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
            yield PYTHON_STEP
            if len(points) < size:
                continue
            codes = _distinct_rows(cells, points, len(self._class.labels))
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
        self._level_searches: dict[int, LevelSearch] = {}

    def find(self, size: int) -> Question[Splits | None]:
        tables = self._tables
        yield from tables.prepare()
        if tables.fits and tables.levels <= FEW_LEVELS:
            return (yield from self._find_in(tables.full(), size))
        if self._rule.kind != "order" and not tables.fits:
            self._searches.clear()  # each size has tables of its own
            tables = tables.with_sides_of(1 << (size - 1))
            yield from tables.prepare()
        in_runs = self._rule.kind == "order" and not tables.partial
        in_runs = in_runs and tables.words(FIRST_RUNS) <= MAX_TABLE_WORDS
        for per_point in (1, FIRST_RUNS // 2) if in_runs else tables.coarse():
            if (found := (yield from self._find_in(tables.thinned(per_point), size))) is not None:
                return found
        if in_runs:  # the most balanced split of each point was tried, which settles size 1
            return None if size == 1 else (yield from self._find_in_runs(size))
        if not tables.fits:
            raise OutOfRoom
        return (yield from self._find_in(tables.full(), size))

    def _find_in_runs(self, size: int) -> Question[Splits | None]:
        """Runs get shorter while checking the levels inside them takes nearly all the work."""
        tables, per_point = self._tables, FIRST_RUNS
        while not tables.fits or 2 * per_point <= tables.levels:
            search = yield from self._level_search(per_point)
            count = int(np.count_nonzero(search.balance >= 1 << (size - 1)))
            if count < size:
                return None
            attempt = Attempt(search, size, count, 0, self._budget)
            per_point *= 2
            is_finest = tables.words(per_point) > MAX_TABLE_WORDS
            try:
                if attempt.sample(SAMPLE) <= MOST_CHECKING or attempt.finished or is_finest:
                    positions = yield from attempt.finish()
                    return None if positions is None else tables.listed.splits.take(positions)
            except OutOfRoom:  # shorter runs overlap less
                if is_finest:
                    raise
            yield SAMPLE
        return (yield from self._find_in(tables.full(), size))

    def _level_search(self, per_point: int) -> Question[LevelSearch]:
        if per_point not in self._level_searches:
            listed, codes = self._tables.listed, self._tables.codes
            runs = yield from self._tables.relaxed(per_point)
            starts = run_starts(listed, per_point)
            self._level_searches[per_point] = LevelSearch(runs, listed.splits, starts, codes)
        return self._level_searches[per_point]

    def _find_in(self, table: Question[PackedSplits], size: int) -> Question[Splits | None]:
        packed = yield from table
        if packed not in self._searches:
            self._searches[packed] = TableSets(packed, self._budget, self._first_point)
        found = yield from self._searches[packed].find(size)
        return None if found is None else packed.splits.take(found)


def _batches(cells: SparseCells, size: int) -> Iterator[tuple[Ints, int]]:
    """Lists of points, and where the new ones start. Each shattered set has a batch that holds it
    and in which one of its points is new.

    A point of the set is stored in 2^(size-1) rows, and two of them together in 2^(size-2).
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
    for later, earlier in overlapping(cells, heavy, 1 << (size - 2)):
        later, earlier = later[earlier < later], earlier[earlier < later]
        useful = np.bincount(later)[later] >= size - 1
        yield from _neighbourhoods(heavy, later[useful], earlier[useful])
        yield heavy[:0], 0  # a chance to look at the clock


def _neighbourhoods(points: Ints, later: Array, earlier: Array) -> Iterator[tuple[Ints, int]]:
    """Batches of a few `later` points, after the `earlier` ones that are paired with them."""
    new: list[int] = []
    old: set[int] = set()
    starts = np.flatnonzero(np.diff(later, prepend=-1, append=-1)).tolist()
    for start, end in pairwise(starts):
        new.append(int(later[start]))
        old.update(earlier[start:end].tolist())
        # The old points cost as much in every batch, so many of them call for many new ones.
        is_full = len(old) + len(new) >= NEIGHBOURHOOD_POINTS >= len(old) - 4 * len(new)
        if is_full or end == len(later):
            before = sorted(old.difference(new))
            yield points[before + new], len(before)
            new, old = [], set()


def _distinct_rows(cells: SparseCells, points: Ints, label_count: int) -> Array:
    """The class on `points`, as a dense matrix. Fewer rows make counting prune more."""
    part = cells.by_point[:, points].tocsr()
    lengths = np.diff(part.indptr)
    rows = np.append(np.flatnonzero(lengths), lengths.argmin())
    restricted = SparseCells(part[rows], cells.background)
    return restricted.block(restricted.equal_rows(label_count)[0])
