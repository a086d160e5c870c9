"""Refuting a d-structure by weighted packings of row pairs, which a linear program suggests.

The program covers the pairs found so far by fractions of columns. Its dual values are only
candidates: a packing counts once it has been rounded and checked in integers.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from ortools.linear_solver import pywraplp  # type: ignore[import-untyped]
from scipy.spatial.distance import cdist

from dims.arrays import Array, Bools, Floats, Ints
from dims.certificates import limits
from dims.run import Budget

MAX_PACKED_ROWS = 10_000
MAX_PAIR_ENTRIES = 2_000_000
CELLS_PER_CHECK = 10_000_000
PAIRS_PER_ROUND = 200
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
        self.pairs = np.zeros((0, 2), np.int64)
        self.separates = np.zeros((0, len(columns)), np.bool_)  # (pair, column)
        self.covers: list[Any] = []
        self.taken = np.zeros(len(columns), np.bool_)
        self.allowed = ~self.taken

    def root_bound(self) -> float:
        """The value of the program over all pairs."""
        shares = np.zeros(len(self.columns))
        while self._add_uncovered(shares):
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
            most_numbers -= 3 * len(move) + len(self.columns) // 4 + 1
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
            unseparated = self.separates[:, self.taken].sum(axis=1) == 0
            hopeless = unseparated & ~(self.separates[:, self.allowed].any(axis=1) & (left > 0))
            if hopeless.any():
                return [[*self.pairs[hopeless.argmax()].tolist(), 1]]
            shares = self._solve()
            if shares[self.allowed].sum() > left and (packing := self._packing(unseparated, left)):
                return packing
            fraction = np.minimum(shares, 1 - shares)
            if fraction.max() > TOLERANCE:
                return int((fraction * (1 + self.separates[unseparated].sum(axis=0))).argmax())
            if not self._add_uncovered(shares):
                if shares.sum() > left + self.taken.sum() + TOLERANCE:
                    raise limits.Outgrown  # the weights were too fine to round
                raise AssertionError("there is a smaller d-structure, which is a bug")

    def _solve(self) -> Floats:
        self.budget.check()
        self.program.SetTimeLimit(int(1000 * min(self.budget.remaining, 1e6)) + 1)
        status = self.program.Solve()
        self.budget.check()
        if status != pywraplp.Solver.OPTIMAL:
            raise limits.Outgrown
        return np.array([share.solution_value() for share in self.shares])

    def _packing(self, unseparated: Bools, left: int) -> list[Any]:
        duals = np.array([cover.dual_value() for cover in self.covers]) * unseparated
        for scale in WEIGHT_SCALES:
            weights = np.rint(duals * scale).astype(np.int64)
            used = np.flatnonzero(weights > 0)
            loads = weights[used] @ self.separates[used][:, self.allowed]
            if np.sort(loads)[::-1][:left].sum() < weights[used].sum():
                weights = weights[used] // np.gcd.reduce(weights[used])
                packing: list[Any] = np.column_stack([self.pairs[used], weights]).tolist()
                return packing
        return []

    def _add_uncovered(self, shares: Floats) -> bool:
        """Add pairs that the shares cover less than once: for each row, its nearest such row."""
        rows, count = self.by_row.shape
        weights = shares + TOLERANCE / count  # among equals, the pair that fewest columns separate
        found: dict[tuple[int, int], float] = {}
        step = CELLS_PER_CHECK // (rows * count) + 1
        cells = self.by_row.astype(np.float64)
        for start in range(0, rows, step):
            self.budget.check()
            cover = cdist(cells[start : start + step], cells, "hamming", w=weights) * weights.sum()
            np.fill_diagonal(cover[:, start:], np.inf)
            for row, other in enumerate(cover.argmin(axis=1).tolist(), start):
                if cover[row - start, other] < 1 - 10 * TOLERANCE:
                    found[min(row, other), max(row, other)] = cover[row - start, other]
            if len(found) >= 4 * PAIRS_PER_ROUND:
                break
        if not found:
            return False
        pairs = np.array(sorted(found, key=found.__getitem__)[:PAIRS_PER_ROUND])
        separates = self.by_row[pairs[:, 0]] != self.by_row[pairs[:, 1]]
        self.pairs = np.vstack([self.pairs, pairs])
        self.separates = np.vstack([self.separates, separates])
        if np.count_nonzero(self.separates) > MAX_PAIR_ENTRIES:
            raise limits.Outgrown
        for differing in separates:
            self.budget.check()
            self.covers.append(self.program.Constraint(1, self.program.infinity()))
            for column in np.flatnonzero(differing).tolist():
                self.covers[-1].SetCoefficient(self.shares[column], 1)
        return True
