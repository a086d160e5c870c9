import itertools

import numpy as np
import pytest
from ortools.sat.python import cp_model

from dims.ilp.solve import solve
from dims.run import Budget, Stopped


def hitting_set(columns, sets, seed):
    rng = np.random.default_rng(seed)
    family = [rng.choice(columns, 4, replace=False) for _ in range(sets)]
    model = cp_model.CpModel()
    take = [model.new_bool_var("") for _ in range(columns)]
    for members in family:
        model.add_bool_or([take[j] for j in members])
    model.minimize(sum(take))
    return model, take, family


@pytest.mark.parametrize("options", [{"workers": 1}, {"subsolvers": ["max_lp", "core"]}, {}])
def test_solutions_and_bounds_meet_at_the_optimum(options):
    model, _, family = hitting_set(12, 40, 0)
    best = next(
        size
        for size in range(13)
        for chosen in itertools.combinations(range(12), size)
        if all(set(chosen) & set(members) for members in family)
    )
    solutions, bounds = [], []
    outcome = solve(
        model, Budget(), on_solution=solutions.append, on_bound=bounds.append, **options
    )
    assert outcome.status == "optimal"
    assert outcome.values.sum() == solutions[-1].sum() == max(bounds) == best


def test_bounds_of_a_maximum_are_upper_bounds():
    model, take, _ = hitting_set(20, 90, 1)
    model.maximize(30 - sum(take))
    bounds = []
    outcome = solve(model, Budget(), on_bound=bounds.append)
    assert min(bounds) == 30 - outcome.values.sum()


def test_infeasible():
    model, take, _ = hitting_set(12, 40, 0)
    model.add(sum(take) <= 1)
    assert solve(model, Budget())[:2] == ("infeasible", None)


def test_a_limit_is_never_infeasible():
    model, _, _ = hitting_set(200, 3000, 0)
    assert solve(model, Budget(), workers=1, work_limit=0.01).status == "unfinished"
    with pytest.raises(Stopped):
        solve(model, Budget(time_limit=0.05))


def test_an_interrupt_stops_the_solver():
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solve(hitting_set(200, 3000, 0)[0], Budget(), on_solution=interrupt, workers=1)
