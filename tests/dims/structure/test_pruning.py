"""Each engine on its own, so that no greedy answer hides a rule that prunes too much.

For a long run, set SHATTERKIT_SEEDS to the number of classes.
"""

import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import dims
from dims.bitsets import pack, unpack
from dims.ilp.separating import tighten
from dims.run import Budget
from dims.structure import local_search, rarities, table, tree_search
from dims.structure.differences import Differences
from dims.structure.goal import Goal
from dims.structure.rarities import Rarities
from tests import literal_structures as literal

SEEDS = int(os.environ.get("SHATTERKIT_SEEDS", 48))
TRAPS = sorted((Path(__file__).parents[2] / "cases").glob("trap_*.csv"))
FORCED = {
    "as shipped": {},
    "counting at every node": {"COUNTING_FROM": 1},
    "prices at every node": {"PRICING_FROM": 1},
    "lists refilled from the cells": {"FEWEST_SETS": 9, "MOST_SETS": 9, "CLOSEST_PAIRS": 3},
    "thinned scans": {"WORDS_PER_SCAN": 20, "CLOSEST_PAIRS": 5},
    "threads": {"WORK_BEFORE_THREADS": 0, "WORK_PER_SLICE": 2000, "TASKS_PER_THREAD": 4},
    "symmetry": {"WORK_BEFORE_SYMMETRY": 0, "SYMMETRY_PAYOFF": 0},
}
FORCED["everything"] = {name: value for rules in FORCED.values() for name, value in rules.items()}


@pytest.fixture(params=FORCED)
def _forced(request, monkeypatch):
    for name, value in FORCED[request.param].items():
        monkeypatch.setattr(table if hasattr(table, name) else tree_search, name, value)


def fresh_goal(rows, workers=3):
    budget = Budget(workers=workers)
    columns = table.Table(dims.HypothesisClass(rows), budget.check)
    goal = Goal(columns, budget, range(columns.width))
    goal.offer([])
    return goal


def search_alone(rows, workers=3):
    """The first structure that the tree search finds, as the size goes up from 0."""
    goal = fresh_goal(rows, workers)
    search = tree_search.TreeSearch(goal, priced=True)
    if not goal.reached:
        search.use_symmetry(goal.wanted, 1e7)
    while not goal.reached:
        search.decide(goal.lower)
    assert goal.lower == len(goal.best)
    return goal.pairs.positions[goal.best].tolist()


def assert_smallest(rows, columns):
    assert literal.is_structure(rows, columns)
    assert len(columns) == literal.smallest_structure_quickly(rows)


@pytest.mark.usefixtures("_forced")
def test_the_tree_search_agrees_with_brute_force():
    for seed in range(SEEDS):
        rows = literal.seeded_class(seed)
        assert_smallest(rows, search_alone(rows))


@pytest.mark.usefixtures("_forced")
def test_the_trap_cases():
    assert TRAPS
    for path in TRAPS:
        rows = dims.read(path).codes
        assert_smallest(rows, search_alone(rows))


@pytest.mark.usefixtures("_forced")
def test_columns_in_several_words():
    for seed in range(SEEDS // 24):
        rng = np.random.default_rng(seed)
        rows = (rng.random((14 + seed % 4, 150)) < 0.08) * rng.integers(1, 3, (14 + seed % 4, 150))
        columns = search_alone(rows)
        assert literal.is_structure(rows, columns)
        assert len(columns) == dims.d_structure(rows, method="ilp", workers=1).value


def test_threads_find_what_one_thread_finds(monkeypatch):
    for name, value in FORCED["threads"].items():
        monkeypatch.setattr(tree_search, name, value)
    for seed in range(SEEDS // 2):
        rows = literal.seeded_class(seed)
        assert search_alone(rows, 1) == search_alone(rows, 4)


@pytest.mark.parametrize("pairs", [4, 4096])
def test_cp_sat_agrees_with_brute_force(monkeypatch, pairs):
    monkeypatch.setattr(table, "CLOSEST_PAIRS", pairs)
    for seed in range(SEEDS // 3):
        rows = literal.seeded_class(seed)
        tighten(goal := fresh_goal(rows))
        assert goal.lower == len(goal.best)
        assert_smallest(rows, goal.pairs.positions[goal.best].tolist())


def test_soft_sets_agree_with_brute_force(monkeypatch):
    monkeypatch.setattr(rarities, "RARE_SHARE", 1)
    monkeypatch.setattr(local_search, "MANY_SOFT_SETS", 0)
    for seed in range(SEEDS // 2):
        rows = literal.seeded_class(seed)
        goal = fresh_goal(rows)
        if goal.reached:
            continue
        goal.known, goal.soft = Differences(goal.pairs.width), Rarities(goal.pairs).by_row
        goal.known.add(Rarities(goal.pairs).shared(), lambda: None)
        local_search.improve(goal, 1e5 * (seed % 2))
        tighten(goal)
        assert goal.lower == len(goal.best)
        assert_smallest(rows, goal.pairs.positions[goal.best].tolist())


def test_local_search_alone_reaches_the_optimum_of_small_classes():
    for seed in range(30):
        rows = literal.seeded_class(seed)
        local_search.improve(goal := fresh_goal(rows), 1e7)
        assert_smallest(rows, goal.pairs.positions[goal.best].tolist())


def test_the_bounds_that_need_no_search():
    tight = Counter()
    for seed in range(4 * SEEDS):
        rows = literal.seeded_class(seed)
        size, goal = literal.smallest_structure_quickly(rows), fresh_goal(rows)
        for bound in (
            goal.pairs.counting_bound,
            Rarities(goal.pairs).bound,
            goal.known.packing_bound,
        ):
            assert not size or bound() <= size
            tight[bound.__name__] += bound() == size > 1
    assert all(tight.values())


def test_greedy_takes_the_column_that_separates_most_pairs(monkeypatch):
    monkeypatch.setattr(table, "CELLS_PER_BLOCK", 100)
    for seed in range(20):
        columns = fresh_goal(literal.seeded_class(seed)).pairs
        chosen = columns.greedy()
        for step, column in enumerate(chosen):
            left = [columns.partition([*chosen[:step], j]).pairs for j in range(columns.width)]
            assert left[column] == min(left)


def test_only_minimal_differences_are_kept():
    flags = np.random.default_rng(0).random((300, 70)) < 0.04
    flags = flags[flags.any(axis=1)]
    known = Differences(70)
    known.add(pack(flags), lambda: None)
    family = {frozenset(np.flatnonzero(row)) for row in flags}
    kept = [frozenset(np.flatnonzero(row)) for row in unpack(known.sets, 70)]
    minimal = {members for members in family if not any(other < members for other in family)}
    assert (set(kept), len(kept)) == (minimal, len(minimal))


def test_the_quick_oracle_is_the_literal_one():
    for seed in range(12):
        rows = literal.seeded_class(seed)[:, :8]
        assert literal.smallest_structure_quickly(rows) == literal.smallest_structure(rows)
