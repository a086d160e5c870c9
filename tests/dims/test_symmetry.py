import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import instances
from dims.symmetry import Symmetries, affordable


def keeps(codes, order, relabel):
    """Whether some order of the rows undoes this order of the columns."""

    def form(matrix):
        return (matrix[:, None] == matrix) if relabel else matrix

    moved = codes[:, order]
    orders = itertools.permutations(range(len(codes)))
    return any(np.array_equal(form(moved[list(rows)]), form(codes)) for rows in orders)


@pytest.mark.parametrize("relabel", [False, True])
@given(st.integers(0, 10**6), st.sets(st.integers(0, 3), max_size=2))
def test_orbits_by_brute_force(relabel, seed, fixed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(0, rng.integers(2, 4), (rng.integers(1, 3), 4))
    codes = np.r_[codes, codes[:, rng.permutation(4)]]
    group = [
        order
        for order in itertools.permutations(range(4))
        if all(order[x] == x for x in fixed) and keeps(codes, order, relabel)
    ]
    symmetries = Symmetries(codes, relabel=relabel)
    symmetries.orbits(sorted(fixed)[:-1])
    assert symmetries.orbits(sorted(fixed)).tolist() == np.min(group, axis=0).tolist()


def test_the_squares_modulo_a_prime():
    symmetries = Symmetries(instances.squares(101))
    assert [len(set(symmetries.orbits(fixed))) for fixed in ([], [0], [0, 1])] == [1, 3, 101]


def test_what_is_affordable():
    assert affordable(400, 400)
    assert not affordable(100_000, 50)
