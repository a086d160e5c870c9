"""Running CP-SAT under a budget. No other module starts the solver."""

from __future__ import annotations

import math
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from ortools.sat.python import cp_model

from dims.arrays import Ints
from dims.run import Budget

SECONDS_BETWEEN_CHECKS = 0.02

Status: TypeAlias = Literal["optimal", "infeasible", "unfinished"]
_Event: TypeAlias = Callable[[], None]

_STATUSES: dict[cp_model.CpSolverStatus, Status] = {
    cp_model.OPTIMAL: "optimal",
    cp_model.INFEASIBLE: "infeasible",
    cp_model.FEASIBLE: "unfinished",
    cp_model.UNKNOWN: "unfinished",
}


class Outcome(NamedTuple):
    """Without an objective, any solution is "optimal". Only `work_limit` gives "unfinished"."""

    status: Status
    values: Ints | None  # the best solution found: `values[variable.index]`
    work: float  # in CP-SAT's deterministic seconds


def solve(
    model: cp_model.CpModel,
    budget: Budget,
    *,
    on_solution: Callable[[Ints], None] | None = None,
    on_bound: Callable[[int], None] | None = None,
    subsolvers: Sequence[str] = (),
    workers: int | None = None,
    work_limit: float | None = None,
    parameters: str = "",
) -> Outcome:
    """Solve `model`, or raise what `budget.check()` or Ctrl-C raises.

    `on_solution` gets each improving solution, and `on_bound` each proven bound on the integer
    objective. Both run on the calling thread, and have seen everything before this returns or
    raises. If one of them raises, the solver stops.

    `subsolvers` names the full searches to run side by side, such as "max_lp" or "core". With
    `workers=1` (default: the budget's) there is one search, and it is reproducible. `work_limit`
    is in CP-SAT's deterministic seconds, and `parameters` holds others in its text format.
    """
    budget.check()
    solver = _configured(workers or budget.workers, subsolvers, work_limit, parameters)
    events: queue.SimpleQueue[_Event | None] = queue.SimpleQueue()

    def report_bound(bound: float) -> None:
        if on_bound is not None and math.isfinite(bound):
            events.put(partial(on_bound, round(bound)))

    class Listener(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            if on_solution is not None:
                events.put(partial(on_solution, np.array(self.response_proto.solution, np.int64)))

    def search() -> cp_model.CpSolverStatus:
        try:
            status = solver.solve(model, Listener() if on_solution else None)
            if status in (cp_model.OPTIMAL, cp_model.FEASIBLE) and model.has_objective():
                report_bound(solver.best_objective_bound)
            return status
        finally:
            events.put(None)

    if on_bound is not None:
        solver.best_bound_callback = report_bound
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(search)
        try:
            _relay(events, budget)
        except BaseException:
            while not running.done():  # a request to stop is lost if the search has yet to begin
                solver.stop_search()
                wait([running], SECONDS_BETWEEN_CHECKS)
            while not events.empty():
                if event := events.get():
                    event()
            raise
    status = running.result()
    if status not in _STATUSES:
        raise AssertionError(f"CP-SAT rejected a model, which is a bug: {solver.solution_info()}")
    solved = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    values = np.array(solver.response_proto.solution, np.int64) if solved else None
    return Outcome(_STATUSES[status], values, solver.deterministic_time)


def _configured(
    workers: int, subsolvers: Sequence[str], work_limit: float | None, parameters: str
) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    settings = solver.parameters
    if not settings.merge_text_format(parameters):
        raise AssertionError(f"CP-SAT rejected parameters, which is a bug: {parameters}")
    settings.catch_sigint_signal = False  # its own handler swallows Ctrl-C, then kills Python
    settings.num_workers = max(workers, len(subsolvers))
    if subsolvers:
        settings.subsolvers.extend(subsolvers)
        settings.num_full_subsolvers = len(subsolvers)
    if work_limit is not None:
        settings.max_deterministic_time = work_limit
    return solver


def _relay(events: queue.SimpleQueue[_Event | None], budget: Budget) -> None:
    """Run the solver's events and watch the budget, until the solver says that it has ended."""
    while True:
        try:
            event = events.get(timeout=SECONDS_BETWEEN_CHECKS)
        except queue.Empty:
            pass
        else:
            if event is None:
                return
            event()
        budget.check()
