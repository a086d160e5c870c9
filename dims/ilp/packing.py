"""The largest packing, by CP-SAT: at most one row from each clique of rows that are near."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from dims.ilp.solve import solve
from dims.run import Run


def enlarge(run: Run[Any], near: Sequence[int], found: Callable[[Sequence[int]], None]) -> None:
    """Settle a started run. `near[i]` has a bit for row i and each row that is near it."""
    model = cp_model.CpModel()
    packed = [model.new_bool_var("") for _ in near]
    uncovered = [rows ^ 1 << row for row, rows in enumerate(near)]
    for row in range(len(near)):
        while uncovered[row]:
            run.check()
            clique, joinable = [row], near[row] ^ 1 << row
            while joinable:
                clique.append((joinable & uncovered[row] or joinable).bit_length() - 1)
                joinable &= near[clique[-1]] ^ 1 << clique[-1]
            members = sum(1 << member for member in clique)
            for member in clique:
                uncovered[member] &= ~members
            model.add_at_most_one(packed[member] for member in clique)
    model.maximize(cp_model.LinearExpr.sum(packed))
    for row in run.witness.rows:
        model.add_hint(packed[row], True)
    solve(
        model,
        run,
        on_solution=lambda values: found(np.flatnonzero(values).tolist()),
        on_bound=run.at_most,
        subsolvers=("max_lp",),
    )
