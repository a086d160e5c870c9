"""d-structures by CP-SAT: hit the known differences, and add those that the answer misses."""

from __future__ import annotations

import math

import numpy as np
from ortools.sat.python import cp_model

from dims.arrays import Ints
from dims.ilp.solve import solve
from dims.structure.differences import unpack
from dims.structure.goal import Goal
from dims.structure.local_search import complete

WORK_PER_SECOND = 1e9
SETUP_WORK = 5_000_000
# Clauses enter the linear relaxation only at level 2.
LP_PARAMETERS = "linearization_level: 2"
PORTFOLIO = ("max_lp", "core", "default_lp", "reduced_costs", "quick_restart")


def tighten(goal: Goal, work: float = math.inf, workers: int = 1) -> int:
    """Work on the goal, reproducibly if on one worker. Returns the bound that CP-SAT proved."""
    deadline, proved = goal.pairs.work + work, 0
    while not goal.reached and goal.pairs.work < deadline:
        bound, finished = _solve_known(goal, deadline - goal.pairs.work, workers)
        proved = max(proved, bound)
        if not finished:
            break
    return proved


def _solve_known(goal: Goal, work: float, workers: int) -> tuple[int, bool]:
    """Solve for the differences known now. Returns the bound, and whether it is their optimum."""
    forced, columns, sets = goal.known.core(goal.budget.check)
    wanted, proved = goal.wanted, len(forced)
    goal.at_least(proved)
    if not len(sets) or goal.reached:
        complete(goal, forced.tolist())
        return proved, True
    model = cp_model.CpModel()
    take = [model.new_bool_var("") for _ in columns]
    for members in sets:
        goal.budget.check()
        model.proto.constraints.add().bool_or.literals.extend(
            np.flatnonzero(unpack(members, len(columns))).tolist()
        )
    size = cp_model.LinearExpr.sum(take) + len(forced)
    model.add(size <= wanted)
    model.minimize(size)
    unchecked: list[list[int]] = []

    def on_solution(values: Ints) -> None:
        unchecked[:] = [np.r_[forced, columns[values == 1]].tolist()]
        if not len(goal.pairs.missed(unchecked[0])):
            goal.accept(unchecked.pop())

    def on_bound(bound: int) -> None:
        nonlocal proved
        proved = max(proved, min(bound, wanted + 1))  # the model says nothing about larger sizes
        goal.at_least(proved)

    outcome = solve(
        model,
        goal.budget,
        on_solution=on_solution,
        on_bound=on_bound,
        subsolvers=PORTFOLIO[:workers] if workers > 1 else (),
        workers=workers,
        work_limit=work / WORK_PER_SECOND,
        parameters=LP_PARAMETERS,
    )
    goal.pairs.work += SETUP_WORK + int(outcome.work * WORK_PER_SECOND)
    if outcome.status == "infeasible":
        on_bound(wanted + 1)
    for choice in unchecked:
        complete(goal, choice)
    return proved, outcome.status != "unfinished"
