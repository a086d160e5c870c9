"""Each family against its definition, as a filter over all functions."""

import itertools
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import dims
from dims import families

CASES = Path(__file__).parents[2] / "cases"


def rows_of(H, m=1):
    assert not H.merged
    return set(map(tuple, (H.to_numpy() * m).tolist()))


def all_with(n, m, holds):
    return set(filter(holds, itertools.product(range(m + 1), repeat=n)))


def steps(row):
    return [after - before for before, after in itertools.pairwise(row)]


@pytest.mark.parametrize(("n", "k"), [(0, 0), (1, 0), (1, 1), (4, 2), (5, 5), (7, 3), (9, 1)])
def test_families_on_a_line(n, k):
    def runs(row):
        return steps((0, *row)).count(1)

    for H, holds in [
        (families.thresholds(n), lambda row: 1 not in steps(row)),
        (families.intervals(n), lambda row: runs(row) <= 1),
        (families.interval_unions(n, k), lambda row: runs(row) <= k),
        (families.at_most(n, k), lambda row: sum(row) <= k),
        (families.exactly(n, k), lambda row: sum(row) == k),
        (families.cube(n), lambda row: True),
    ]:
        assert rows_of(H) == all_with(n, 1, holds)


@pytest.mark.parametrize(("n", "m", "k"), [(1, 1, 0), (3, 2, 0), (4, 3, 2), (3, 5, 9), (2, 255, 1)])
def test_families_on_a_grid(n, m, k):
    for H, holds in [
        (families.constants(n, m), lambda row: not any(steps(row))),
        (families.all_functions(n, m), lambda row: True),
        (families.monotone(n, m), lambda row: sorted(row) == list(row)),
        (families.lipschitz(n, m, k), lambda row: all(abs(step) <= k for step in steps(row))),
        (families.bounded_variation(n, m, k), lambda row: sum(map(abs, steps(row))) <= k),
    ]:
        numerators = H.labels.numerators[H.codes] * m // H.labels.denominator
        assert sorted(map(tuple, numerators.tolist())) == sorted(all_with(n, m, holds))


def test_a_family_that_is_counted_in_two_passes(monkeypatch):
    monkeypatch.setattr("dims.families.walks.COUNTING_EFFORT", 20)
    assert len(families.monotone(4, 9)) == math.comb(13, 4)


def test_staircase_and_lexicographic():
    assert rows_of(families.staircase(2, 2), 2) == {(0, 0), (1, 0), (2, 0), (2, 1), (2, 2)}
    assert rows_of(families.lexicographic(2), 7) == {(0, 0), (1, 5), (6, 2), (7, 7)}


def test_names_say_what_a_hypothesis_is():
    def ones(H, name):
        return list(itertools.compress(H.points, H.codes[H.hypotheses.index(name)]))

    assert ones(families.thresholds(4), "w=2") == ["x1", "x2"]
    assert ones(families.intervals(4), "[2,3]") == ["x2", "x3"]
    assert ones(families.singletons(4), "{x3}") == ["x3"]
    assert ones(families.parities(3), "z1+z3") == ["x001", "x011", "x100", "x110"]
    assert ones(families.conjunctions(3), "z1&~z3") == ["x100", "x110"]
    assert ones(families.monotone_conjunctions(3), "z1&z2") == ["x110", "x111"]
    assert ones(families.squares(7), "squares+1") == [1, 2, 3, 5]


@pytest.mark.parametrize(
    ("name", "H"),
    [
        ("conjunctions_d4", families.conjunctions(4)),
        ("squares_mod_37", families.squares(37)),
        ("three_intervals_8", families.interval_unions(8, 3)),
        ("singletons_70", families.singletons(70)),
        ("warmuth", families.warmuth()),
    ],
)
def test_families_match_the_classes_from_the_literature(name, H):
    assert rows_of(H) == rows_of(dims.read(CASES / f"{name}.csv"))


def test_random_classes_are_seeded():
    first, again, other = (families.random(50, 40, density="1/5", seed=s).codes for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert 0.15 < first.mean() < 0.25
    assert list(families.random(50, 9, m=2).labels) == [0, Fraction(1, 2), 1]


_clouds = st.integers(1, 3).flatmap(
    lambda d: st.lists(st.tuples(*[st.integers(0, 2)] * d), min_size=1, max_size=6)
)


@given(_clouds)
def test_a_box_cuts_out_the_sets_whose_bounding_box_holds_nothing_else(points):
    cloud = np.array(points)

    def is_cut(row):
        inside = cloud[np.array(row, bool)]
        if not len(inside):
            return True
        return sum(row) == ((inside.min(0) <= cloud) & (cloud <= inside.max(0))).all(1).sum()

    assert rows_of(families.rectangles(points)) == all_with(len(points), 1, is_cut)


@settings(max_examples=25)
@given(_clouds)
def test_halfspaces_agree_with_linear_programming_in_degenerate_positions(points):
    cloud = np.c_[points, np.ones(len(points))]

    def is_cut(row):
        signed = cloud * (1 - 2 * np.array(row))[:, None]
        return linprog(cloud[0] * 0, signed, -np.ones(len(row)), bounds=(None, None)).success

    assert rows_of(families.halfspaces(points)) == all_with(len(points), 1, is_cut)


def test_halfspaces_on_the_cube_are_the_threshold_functions():
    assert [len(families.halfspaces(grid=[2] * d)) for d in (1, 2, 3, 4)] == [4, 14, 104, 1882]


@pytest.mark.parametrize(("n", "k"), [(9, 1), (12, 2), (9, 3), (8, 5), (3, 4)])
def test_halfspaces_in_general_position_meet_covers_count(n, k):
    cloud = np.random.default_rng(n).normal(size=(n, k))
    assert len(families.halfspaces(cloud)) == 2 * sum(math.comb(n - 1, i) for i in range(k + 1))


def test_collinearity_is_decided_exactly():
    assert len(families.halfspaces([(0, 0), (0.1, 0.3), (0.1 + 0.2, 0.9)])) == 6
    assert len(families.halfspaces([(0, 0), (1, 1), (2, 2 + Fraction(1, 10**30))])) == 8
