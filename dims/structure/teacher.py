"""Teaching sets: the fewest columns that separate one row from its rivals."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import islice

import numpy as np

from dims.arrays import Ints
from dims.bitsets import bitset, pack, unpack
from dims.run import Budget
from dims.search.separating_rows import RowBounds, separate_rows
from dims.search.threads import run_together
from dims.structure import table as tables
from dims.structure.differences import smallest_first
from dims.structure.goal import Goal
from dims.structure.schedule import minimise
from dims.structure.tree_search import MAX_STACK_BYTES, new_shared, new_stack

DEEPEST = 40  # larger teaching sets are left to `minimise`, like rows that take too much work
WORK_PER_ROW = 50_000_000
GREEDY_WORK_PER_ROW = 20_000
WORK_PER_SLICE = 2_000_000


class _Rivals:
    """The pairs of one row with each of the others."""

    def __init__(self, table: tables.Table, rivals: Ints, row: int) -> None:
        planes = table.columns.planes
        others = planes[rivals[rivals != row]]
        self._sets = smallest_first(np.bitwise_or.reduce(others ^ planes[row], axis=2))
        self.width, self.work = table.width, 0

    def missed(self, columns: Sequence[int]) -> Ints:
        self.work += 10_000 + 5 * self._sets.size
        hit = (self._sets & bitset(columns, self.width)).any(axis=1)
        missed: Ints = self._sets[~hit][: tables.CLOSEST_PAIRS]
        return missed


class Teacher:
    """Bounds on each row's smallest teaching set among `rivals`, with a set of the upper size."""

    def __init__(self, table: tables.Table, budget: Budget) -> None:
        self._table, self._budget, self.width = table, budget, table.width
        self._everything = pack(np.ones(table.width, np.bool_))
        self._deepest = min(table.width, DEEPEST)
        self._stacks = [new_stack(self._deepest + 1, table.width, table.height)]
        lower, upper = np.empty((2, table.height), np.int64)
        best = np.empty((table.height, len(self._everything)), np.int64)
        self.bounds = RowBounds(lower, upper, best)
        self.restart(np.arange(table.height))

    def restart(self, rivals: Ints) -> None:
        """Forget the bounds, and go on with two or more of the rows."""
        self.rivals = rivals
        self.bounds.lower.fill(1)
        self.bounds.upper.fill(self.width)
        self.bounds.best[:] = self._everything

    def teaching_sets(self, rows: Ints) -> tuple[tuple[int, ...], ...]:
        """The best sets so far, as positions in the class."""
        order = self._table.positions.argsort()
        flags = unpack(self.bounds.best[rows], self.width)[:, order]
        points = iter(self._table.positions[order][flags.nonzero()[1]].tolist())
        return tuple(tuple(islice(points, size)) for size in flags.sum(axis=1).tolist())

    def guess(self) -> None:
        """Give every row a small set quickly: the search's first dive, which is greedy."""
        depth = min(self._deepest, self.width - 1)
        self._search(depth, depth, WORK_PER_ROW)

    def settle(self, most: int) -> None:
        """Find the smallest set of each row that has one of at most `most` columns.

        Method "greedy" only tries briefly.
        """
        method, (lower, upper, _) = self._budget.method, self.bounds
        if method != "ilp":
            work = GREEDY_WORK_PER_ROW if method == "greedy" else WORK_PER_ROW
            self._search(0, min(most, self._deepest), work)
        undecided = (lower < upper) & (lower <= most)
        if method == "greedy":
            undecided &= upper > DEEPEST
        for row in self.rivals[undecided[self.rivals]].tolist():
            self._minimise(row, most)

    def _search(self, least: int, most: int, work_per_row: int) -> None:
        next_row = np.zeros(1, np.int64)

        def step(thread: int) -> bool:
            return separate_rows(
                self._table.columns,
                self._stacks[thread],
                new_shared(),
                self.bounds,
                self.rivals,
                next_row,
                least,
                most,
                work_per_row,
                WORK_PER_SLICE,
            )

        self._budget.check()
        if not step(0):
            fitting = MAX_STACK_BYTES // self._stacks[0].sets.nbytes
            while len(self._stacks) < min(self._budget.workers, fitting):
                self._stacks.append(new_stack(self._deepest + 1, *self._table.codes.shape))
            run_together([partial(step, i) for i in range(len(self._stacks))], self._budget.check)

    def _minimise(self, row: int, most: int) -> None:
        lower, upper, best = self.bounds

        def record(goal: Goal) -> None:
            best[row] = bitset(goal.best, self.width)
            lower[row], upper[row] = goal.lower, len(goal.best)

        pairs = _Rivals(self._table, self.rivals, row)
        start = np.flatnonzero(unpack(best[row], self.width)).tolist()
        goal = Goal(pairs, self._budget, start, int(lower[row]), most, record)
        minimise(goal)
        if len(goal.best) <= most:
            goal.enough = None
            minimise(goal)
