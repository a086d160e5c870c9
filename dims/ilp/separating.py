"""d-structures by CP-SAT: hit the known differences, and add those that the answer misses."""

from __future__ import annotations

import math
from itertools import chain

import numpy as np
from ortools.sat.python import cp_model

from dims.arrays import Ints
from dims.bitsets import unpack
from dims.ilp.solve import solve
from dims.run import Budget
from dims.structure.differences import Core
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
    core = goal.known.core(goal.soft, goal.budget.check)
    wanted, proved = goal.wanted, len(core.forced)
    goal.at_least(proved)
    if goal.reached or (not len(core.sets) and len(core.soft) < 2):
        if not goal.reached:
            complete(goal, core.forced.tolist())
        return proved, True
    model = _model(core, wanted, goal.budget)
    unchecked: list[list[int]] = []

    def on_solution(values: Ints) -> None:
        unchecked[:] = [np.r_[core.forced, core.columns[values[: len(core.columns)] == 1]].tolist()]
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


def _model(core: Core, most: int, budget: Budget) -> cp_model.CpModel:
    """The first variables say which open columns are taken."""
    model = cp_model.CpModel()
    take = [model.new_bool_var("") for _ in core.columns]
    excused = [model.new_bool_var("") for _ in core.soft]
    model.add_at_most_one(excused)
    excuses: list[list[int]] = [[]] * len(core.sets) + [[excuse.index] for excuse in excused]
    for members, excuse in zip(chain(core.sets, core.soft), excuses, strict=True):
        budget.check()
        literals = np.flatnonzero(unpack(members, len(take))).tolist() + excuse
        model.proto.constraints.add().bool_or.literals.extend(literals)
    size = cp_model.LinearExpr.sum(take) + len(core.forced)
    model.add(size <= most)
    model.minimize(size)
    return model
