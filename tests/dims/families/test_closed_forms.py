import math
from fractions import Fraction

import pytest

import dims
from dims import families


def lg(k):
    return k.bit_length() - 1


def both(H):
    return dims.vc(H).value, dims.littlestone(H).value


def scaled(H, alpha):
    return dims.fat(H, alpha).value, dims.sfat(H, alpha).value


@pytest.mark.parametrize("n", [2, 3, 6, 7, 8, 63, 64, 200])
def test_thresholds_and_singletons(n):
    assert both(families.thresholds(n)) == (1, lg(n + 1))
    assert both(families.singletons(n)) == (1, 1)


@pytest.mark.parametrize("n", range(2, 20))
def test_intervals(n):
    assert both(families.intervals(n)) == (2, sum(n >= k for k in (1, 2, 4, 6, 9, 13, 19)))


def test_unions_of_intervals():
    found = [both(families.interval_unions(n, 2)) for n in range(4, 12)]
    assert found == [(4, depth) for depth in (4, 4, 5, 5, 6, 6, 7, 7)]
    assert [dims.vc(families.interval_unions(n, 3)).value for n in (5, 6, 9)] == [5, 6, 6]


@pytest.mark.parametrize("n", [1, 4, 7, 8])
def test_bounded_numbers_of_ones(n):
    assert both(families.cube(n)) == (n, n)
    for k in range(1, n + 1):
        assert both(families.at_most(n, k)) == (k, k)
        assert both(families.exactly(n, k)) == (min(k, n - k),) * 2


@pytest.mark.parametrize("m", [1, 2, 3, 5])
def test_parities_and_monotone_conjunctions(m):
    assert both(families.parities(m)) == both(families.monotone_conjunctions(m)) == (m, m)


def test_warmuth():
    assert both(families.warmuth()) == (2, 3)


def test_rectangles():
    grids = [(2, 2), (2, 3), (3, 3), (3, 4), (4, 4)]
    found = [both(families.rectangles(grid=grid)) for grid in grids]
    assert found == [(2, 3), (3, 4), (4, 4), (4, 5), (4, 6)]


@pytest.mark.parametrize(("n", "k"), [(2, 2), (7, 1), (7, 2), (8, 3), (8, 4)])
def test_halfspaces_on_the_moment_curve(n, k):
    curve = [[t**power for power in range(1, k + 1)] for t in range(n)]
    assert dims.vc(families.halfspaces(curve)).value == min(n, k + 1)


@pytest.mark.parametrize(("n", "m"), [(1, 7), (2, 3), (3, 2), (3, 4)])
def test_functions_on_a_grid(n, m):
    for j in range(1, m + 1):
        q = m // j
        for alpha in (Fraction(j, m), j / m, Fraction(2 * j - 1, 2 * m)):
            assert scaled(families.constants(n, m), alpha) == (1, lg(q + 1))
            assert scaled(families.all_functions(n, m), alpha) == (n, n * lg(q + 1))
            assert dims.fat(families.monotone(n, m), alpha).value == min(n, q)


def test_sfat_of_monotone_functions():
    sizes = [(2, 2), (3, 2), (3, 3), (4, 3), (4, 4)]
    found = [dims.sfat(families.monotone(n, m), Fraction(1, m)).value for n, m in sizes]
    assert found == [2, 3, 4, 4, 5]


@pytest.mark.parametrize(("n", "m", "step"), [(5, 4, 1), (4, 4, 2), (6, 3, 1)])
def test_lipschitz_functions(n, m, step):
    H = families.lipschitz(n, m, step)
    for j in range(1, m + 1):
        assert dims.fat(H, Fraction(j, m)).value == 1 + (n - 1) // math.ceil(j / step)


@pytest.mark.parametrize("n", range(1, 8))
def test_staircase_and_lexicographic(n):
    assert scaled(families.staircase(n, 5), Fraction(1, 5)) == (1, lg(5 * n + 1))
    assert scaled(families.lexicographic(n), Fraction(2**n, 2 ** (n + 1) - 1)) == (1, n)
