"""Refuting a d-structure by weighted packings of groups of rows, which a linear program suggests.

A column *marks* the rows of a group that lie outside its largest piece. A structure leaves at most
one row of a group unmarked; for a pair, that is to separate it. The program meets this need of the
groups found so far with fractions of columns. Its dual values are only candidates: a packing counts
once it has been rounded and checked in integers.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]
from scipy.spatial.distance import cdist

from dims.arrays import Array, Floats, Ints
from dims.certificates import limits
from dims.run import Budget

MAX_PACKED_ROWS = 10_000
MAX_PAIR_ENTRIES = 2_000_000
CELLS_PER_CHECK = 10_000_000
GROUPS_PER_ROUND = 200
GROUP_ROUNDS = 12  # later ones gain next to nothing
LARGEST_GROUP = 24
COLUMNS_TRIED = 16
WEIGHT_SCALES = (12, 1 << 10, 1 << 24)  # the smallest that works makes the shortest file
TOLERANCE = 1e-6


class PairPacking:
    def __init__(self, ranks: Array, columns: Ints, budget: Budget) -> None:
        self.by_row = np.ascontiguousarray(ranks.T)
        self.columns, self.budget = columns, budget
        self.program = pywraplp.Solver.CreateSolver("GLOP")
        self.program.SetSolverSpecificParametersAsString(
            "use_dual_simplex: true use_preprocessing: false"
        )
        self.shares = [self.program.NumVar(0, 1, "") for _ in columns]
        self.program.Minimize(self.program.Sum(self.shares))
        self.groups: list[tuple[int, ...]] = []
        self.needs = np.zeros(0, np.int64)  # (group): its size less one
        self.marks = np.zeros((0, len(columns)), np.int8)  # (group, column)
        self.covers: list[Any] = []
        self.taken = np.zeros(len(columns), np.bool_)
        self.allowed = ~self.taken

    def root_bound(self) -> float:
        """The value of the program over the groups that were found."""
        shares = np.zeros(len(self.columns))
        for _ in range(GROUP_ROUNDS):
            while self._add_unmet(shares, 2):
                shares = self._solve()
            if not self._add_unmet(shares, LARGEST_GROUP):
                break
            shares = self._solve()
        return float(shares.sum())

    def refute(self, size: int, most_numbers: int) -> list[Any]:
        """Moves that rule out `size` columns."""
        for column in range(len(self.columns)):
            self._set(column, allowed=True)
        moves: list[Any] = []
        path: list[int] = []  # the columns decided so far: taken, or tried and now banned
        while True:
            move = self._next_move(size - int(self.taken.sum()))
            if isinstance(move, int):
                moves.append(int(self.columns[move]))
                path.append(move)
                self._set(move, taken=True)
                continue
            moves.append(move)
            most_numbers -= sum(map(len, move)) + len(self.columns) // 4 + 1
            if most_numbers < 0:
                raise limits.Outgrown
            while path and not self.taken[path[-1]]:
                self._set(path.pop(), allowed=True)
            if not path:
                return moves
            self._set(path[-1])

    def _set(self, column: int, *, taken: bool = False, allowed: bool = False) -> None:
        self.taken[column], self.allowed[column] = taken, allowed
        self.shares[column].SetBounds(int(taken), int(taken or allowed))

    def _next_move(self, left: int) -> int | list[Any]:
        """A packing that closes the current case, or else the column to branch on."""
        while True:
            needs = self.needs - self.marks[:, self.taken].sum(axis=1)
            hopeless = needs > self.marks[:, self.allowed].sum(axis=1) * (left > 0)
            if hopeless.any():
                return [[*self.groups[hopeless.argmax()], 1]]
            shares = self._solve()
            if shares[self.allowed].sum() > left and (packing := self._packing(needs, left)):
                return packing
            fraction = np.minimum(shares, 1 - shares)
            if fraction.max() > TOLERANCE:
                promise = fraction * (1 + (self.marks[needs > 0] > 0).sum(axis=0))
                tried = np.argsort(-promise)[: min(COLUMNS_TRIED, (fraction > TOLERANCE).sum())]
                return max(map(int, tried), key=lambda column: self._gain(column, shares.sum()))
            if not self._add_unmet(shares, 2):
                if shares.sum() > left + self.taken.sum() + TOLERANCE:
                    raise limits.Outgrown  # the weights were too fine to round
                raise AssertionError("there is a smaller d-structure, which is a bug")

    def _gain(self, column: int, value: float) -> float:
        """The product of the rises in the program's value with the column taken, and banned."""
        gain = 1.0
        for taken in (True, False):
            self._set(column, taken=taken)
            gain *= self.program.Objective().Value() - value + 0.01 if self._is_solved() else 1
        self._set(column, allowed=True)
        return gain

    def _is_solved(self) -> bool:
        self.budget.check()
        self.program.SetTimeLimit(int(1000 * min(self.budget.remaining, 1e6)) + 1)
        status = self.program.Solve()
        self.budget.check()
        return bool(status == pywraplp.Solver.OPTIMAL)

    def _solve(self) -> Floats:
        if not self._is_solved():
            raise limits.Outgrown
        return np.array([share.solution_value() for share in self.shares])

    def _packing(self, needs: Ints, left: int) -> list[Any]:
        duals = np.array([cover.dual_value() for cover in self.covers]) * (needs > 0)
        for scale in WEIGHT_SCALES:
            weights = np.rint(duals * scale).astype(np.int64)
            used = np.flatnonzero(weights > 0)
            loads = weights[used] @ self.marks[used][:, self.allowed]
            if np.sort(loads)[::-1][:left].sum() < weights[used] @ needs[used]:
                weights //= np.gcd.reduce(weights[used])
                return [[*self.groups[group], int(weights[group])] for group in used]
        return []

    def _add_unmet(self, shares: Floats, largest: int) -> bool:
        """Add groups whose need the shares do not meet: each a row with the rows nearest to it."""
        rows, count = self.by_row.shape
        weights = shares + TOLERANCE / count  # among equals, the row that fewest columns separate
        found: dict[tuple[int, ...], tuple[float, Ints]] = {}
        step = CELLS_PER_CHECK // (rows * count) + 1
        cells = self.by_row.astype(np.float64)
        for start in range(0, rows, step):
            self.budget.check()
            apart = cdist(cells[start : start + step], cells, "hamming", w=weights) * weights.sum()
            for distances in apart:
                self.budget.check()
                # A row that is two marks away or more brings as many marks as it needs.
                near = np.flatnonzero(distances < (1 if largest == 2 else 2) - 10 * TOLERANCE)
                if len(near) > 1:
                    near = near[distances[near].argsort(kind="stable")[:largest]]
                    marks = _marks_of_prefixes(self.by_row[near])
                    lack = np.arange(len(near)) - marks @ shares
                    if lack[last := int(lack.argmax())] > 10 * TOLERANCE:
                        found[tuple(sorted(near[: last + 1].tolist()))] = lack[last], marks[last]
            if len(found) >= 4 * GROUPS_PER_ROUND:
                break
        groups = sorted(found, key=lambda group: -found[group][0])[:GROUPS_PER_ROUND]
        self.groups += groups
        self.needs = np.array([len(group) - 1 for group in self.groups], np.int64)
        self.marks = np.vstack([self.marks, *(found[group][1] for group in groups)], dtype=np.int8)
        if np.count_nonzero(self.marks) > MAX_PAIR_ENTRIES:
            raise limits.Outgrown
        for group in groups:
            self.budget.check()
            self.covers.append(self.program.Constraint(len(group) - 1, self.program.infinity()))
            marked = found[group][1]
            for column in np.flatnonzero(marked).tolist():
                self.covers[-1].SetCoefficient(self.shares[column], int(marked[column]))
        return bool(groups)


def _marks_of_prefixes(rows: Array) -> Ints:
    """For each i, how many of the first i + 1 rows each column marks."""
    equal_so_far = (np.tri(len(rows), dtype=np.bool_)[..., None] & (rows[:, None] == rows)).sum(1)
    marks: Ints = np.arange(1, len(rows) + 1)[:, None] - np.maximum.accumulate(equal_so_far)
    return marks
