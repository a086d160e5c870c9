"""A model in which the solver picks several splits, and learns which rows are on which side."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from ortools.sat.python import cp_model

from dims.arrays import Bools, Ints
from dims.errors import TooLargeError
from dims.ilp.solve import solve
from dims.run import Run, Stopped

MAX_MODEL_TERMS = 20_000_000
MAX_MODEL_VARIABLES = 300_000
# Presolve, probing and linear relaxations cost these models more than they save.
PARAMETERS = """
    cp_model_presolve: false  cp_model_probing_level: 0  use_sat_inprocessing: false
    linearization_level: 0  symmetry_level: 0  search_branching: FIXED_SEARCH
"""
SUBSOLVERS = ("fixed", "no_lp", "quick_restart_no_lp")

Literals: TypeAlias = Sequence[cp_model.IntVar]


class Choice(NamedTuple):
    """One split: a point together with its witness level or labels."""

    picked: Literals  # (split)
    sides: tuple[Literals, Literals]  # (side, row): whether the row is on that side


def too_large(measure: str, size: int) -> TooLargeError:
    return TooLargeError(
        f"the ILP model for {measure} >= {size} is past the limit of "
        f"{MAX_MODEL_VARIABLES:,} variables and {MAX_MODEL_TERMS:,} terms; use the method search"
    )


def most_splits(rows: int, choices: int, other_variables: int) -> int:
    """How many splits a model can choose from within the limits."""
    spare_variables = MAX_MODEL_VARIABLES - other_variables - 2 * rows * choices
    return min(MAX_MODEL_TERMS // (rows * choices), spare_variables // choices)


class Choices:
    """`count` choices among splits with these `points` and `sides` (split, side, row)."""

    def __init__(self, points: Ints, sides: Bools, count: int, run: Run[Any]) -> None:
        self.model = cp_model.CpModel()
        self.points, self.run = points, run
        self.made = [self._choose(sides) for _ in range(count)]

    def _choose(self, sides: Bools) -> Choice:
        count, _, rows = sides.shape
        picked, on_side = self.booleans(count), (self.booleans(rows), self.booleans(rows))
        self.model.add_exactly_one(picked)
        for row in range(rows):
            self.run.check()
            for side in (0, 1):  # the row is on this side, or else the split is one without it
                without = np.flatnonzero(~sides[:, side, row]) + picked[0].index
                literals = self.model.proto.constraints.add().exactly_one.literals
                literals.extend([on_side[side][row].index, *without.tolist()])
        return Choice(picked, on_side)

    def booleans(self, count: int) -> Literals:
        self.run.check()
        return [self.model.new_bool_var("") for _ in range(count)]

    def require_increasing_points(self) -> None:
        """Breaks the symmetry of choices whose order does not matter."""
        points = self.points.tolist()
        positions = [cp_model.LinearExpr.weighted_sum(c.picked, points) for c in self.made]
        for first, second in pairwise(positions):
            self.model.add(first < second)

    def solve(self) -> list[int] | None:
        """The split of each choice, or None if there is no solution."""
        picks = [pick for choice in self.made for pick in choice.picked]
        self.model.add_decision_strategy(picks, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
        searches = SUBSOLVERS[: self.run.workers]
        outcome = solve(
            self.model, self.run, subsolvers=searches, workers=len(searches), parameters=PARAMETERS
        )
        if outcome.status == "infeasible":
            return None
        if outcome.values is None:
            raise Stopped("a limit of the solver")
        firsts = [choice.picked[0].index for choice in self.made]
        return [int(outcome.values[first:][: len(self.points)].argmax()) for first in firsts]
