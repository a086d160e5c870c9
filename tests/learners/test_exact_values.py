import itertools
import math
from collections import Counter
from fractions import Fraction as F
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import dims
import learners as L
from dims import families
from learners.coupling import candidates_needed, exact_law
from learners.distributions import best_smooth
from tests import literal

seeds = st.integers(0, 10**6)


@pytest.mark.parametrize(
    ("H", "options", "values"),
    [
        (dims.Game([[0, 1], [1, 0]]), {}, "1/2 1/2 3/4 3/4 15/16 15/16"),
        ([["no"], ["yes"]], {}, "1/2 1/2 3/4 3/4 15/16 15/16"),
        (families.thresholds(3), {"sigma": 1}, "1/2 2/3 8/9 1"),
        (families.thresholds(3), {"sigma": 0.5}, "1/2 29/36 209/216 1495/1296"),
        (families.thresholds(3), {"sigma": 1 / 3}, "1/2 1 1 5/4"),
        (np.eye(3), {}, "1/2 3/4 7/8"),
        (np.eye(3), {"proper": True}, "2/3 5/6 1"),
    ],
)
def test_known_values(H, options, values):
    for rounds, value in enumerate(values.split(), 1):
        assert L.minimax_regret(H, rounds, **options) == F(value)


@given(seeds, st.integers(1, 3), st.integers(1, 3))
def test_rademacher_definitions_and_identities(seed, rounds, levels):
    H = dims.HypothesisClass(np.random.default_rng(seed).integers(levels + 1, size=(5, 3)) / levels)
    rows, signs = H.to_numpy().astype(object), list(itertools.product((-1, 1), repeat=rounds))

    def on(sample):
        return F(sum(max(rows[:, list(sample)] @ e) for e in signs), len(signs))

    def sequential(sums, left):
        if not left:
            return F(max(sums))
        return (
            max(sequential(sums + c, left - 1) + sequential(sums - c, left - 1) for c in rows.T) / 2
        )

    mu, samples = [F(1, 2), F(1, 3), F(1, 6)], list(itertools.product(range(3), repeat=rounds))
    mean = sum(math.prod(mu[x] for x in sample) * on(sample) for sample in samples)
    worst = sequential(0 * rows[:, 0], rounds)
    assert L.empirical_rademacher(H, samples[seed % len(samples)]) == on(
        samples[seed % len(samples)]
    )
    assert L.rademacher(H, rounds, mu) == mean == L.minimax_regret(H, rounds, sigma=1, mu=mu)
    assert L.sequential_rademacher(H, rounds) == worst == L.minimax_regret(H, rounds)
    if levels == 1:
        assert (worst == F(rounds, 2)) == (literal.littlestone(rows) >= rounds)


@settings(max_examples=10)
@given(seeds, st.sampled_from(["losses", "payoffs"]))
def test_matrix_games_against_a_float_program(seed, entries):
    game = dims.Game(np.random.default_rng(seed).integers(-1, 3, size=(3, 3)), entries=entries)
    M = game.losses()

    @cache
    def value(totals, left):
        if not left:
            return -min(totals)
        later = np.array([value(tuple(totals + column), left - 1) for column in M.T])
        ones, bounds = [[1] * len(M) + [0]], [(0, 1)] * len(M) + [(None, None)]
        return linprog([0] * len(M) + [1], np.c_[M.T, -np.ones(3)], -later, ones, [1], bounds).fun

    assert float(L.minimax_regret(game, 3)) == pytest.approx(value((0.0,) * len(M), 3), abs=1e-7)


def test_refusals():
    with pytest.raises(dims.TooLargeError):
        L.minimax_regret(families.cube(10), 50)
    with pytest.raises(dims.InputError, match="improper"):
        L.minimax_regret(np.eye(3), 2, proper=True, sigma=1)
    with pytest.raises(dims.InputError, match="sum"):
        L.rademacher(np.eye(3), 2, [1, 1, 1])


@given(seeds, st.floats(0.05, 1))
def test_best_smooth_against_a_linear_program(seed, sigma):
    rng = np.random.default_rng(seed)
    scores, caps = rng.normal(size=6), rng.dirichlet(np.ones(6)) / sigma
    best = linprog(-scores, A_eq=[[1] * 6], b_eq=[1], bounds=[(0, cap) for cap in caps])
    assert best_smooth(scores, caps) @ scores == pytest.approx(-best.fun)


MU, SIGMA = [F(1, 2), F(1, 3), F(1, 6)], F(1, 2)
LAWS = [[F(1, 6), F(1, 2), F(1, 3)], [F(1), F(0), F(0)], [F(1, 3)] * 3]


def marginal(law, part):
    masses = Counter()
    for outcome, mass in law.items():
        masses[part(outcome)] += mass
    return masses


@pytest.mark.parametrize("p", LAWS)
def test_one_round_of_the_coupling(p):
    law = exact_law(lambda chance: L.couple(p, MU, SIGMA, 3, chance))
    assert [marginal(law, lambda o: o.x)[x] for x in range(3)] == p
    drawn = marginal(law, lambda o: o.candidates)
    assert all(drawn[z] == math.prod(MU[x] for x in z) for z in np.ndindex(3, 3, 3))
    assert marginal(law, lambda o: o.accepted)[False] == (1 - SIGMA) ** 3
    outside = sum(q * (1 - SIGMA - m + SIGMA * q) ** 3 for q, m in zip(p, MU, strict=True))
    assert marginal(law, lambda o: o.x in o.candidates)[False] == outside


def test_two_adaptive_rounds_of_the_coupling():
    def both(chance):
        first = L.couple(LAWS[0], MU, SIGMA, 2, chance)
        return first, L.couple(LAWS[first.x], MU, SIGMA, 1, chance)

    law = exact_law(both)
    points = marginal(law, lambda o: (o[0].x, o[1].x))
    later = marginal(law, lambda o: (o[0].x, *o[1].candidates))
    for a, b in np.ndindex(3, 3):
        assert points[a, b] == LAWS[0][a] * LAWS[a][b]
        assert later[a, b] == LAWS[0][a] * MU[b]


def test_the_sampler_follows_the_exact_law():
    rng, p, mu = np.random.default_rng(0), np.array(LAWS[0], float), np.array(MU, float)
    draws = Counter(L.couple(p, mu, 0.5, 1, rng) for _ in range(4000))
    for outcome, mass in exact_law(lambda chance: L.couple(LAWS[0], MU, SIGMA, 1, chance)).items():
        assert draws[outcome] / 4000 == pytest.approx(mass, abs=0.025)
    assert 100 * 0.75 ** candidates_needed(100, 0.25, 0.01) <= 0.01
    with pytest.raises(dims.InputError, match=r"not 0\.5-smooth"):
        L.couple([0, 0, 1], mu, 0.5, 3, rng)
