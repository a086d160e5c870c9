import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
import learners as L
from dims import families
from learners.distributions import best_smooth
from learners.hazan_koren import forced_regret
from tests import literal

CASES = Path(__file__).parents[1] / "cases"
ANSWERS = json.loads((CASES / "answers.json").read_text())
seeds = st.integers(0, 10**6)


def random_class(seed, rows=10, points=4, levels=1):
    values = np.random.default_rng(seed).integers(levels + 1, size=(rows, points))
    return dims.HypothesisClass(values / levels)


def most_mistakes(learner):
    """Against every realisable sequence."""
    rows, known = learner.oracle.hypothesis_class.floats(), {}

    def worst(members):
        if (key := members.tobytes()) not in known:
            known[key] = max(
                (
                    (abs(learner.predict(members, x) - y) >= learner.margin) + worst(rest)
                    for x, column in enumerate(rows.T)
                    for y in set(column[members])
                    if (rest := members & (column == y)).sum() < members.sum()
                ),
                default=0,
            )
        return known[key]

    return worst(learner.everyone)


@pytest.mark.parametrize("name", ["majority_not_optimal.csv", "singletons_8.csv"])
@pytest.mark.parametrize("tie", [0, 1])
def test_halving_counts(name, tie):
    H = np.loadtxt(CASES / name, delimiter=",", skiprows=1)
    assert most_mistakes(L.Halving(H, tie)) == ANSWERS[name][f"halving_mistakes_tie{tie}"]


@given(seeds, st.integers(1, 20))
def test_soa_makes_exactly_littlestone_many_mistakes(seed, rows):
    H = random_class(seed, rows, 5)
    depth = literal.littlestone(H.to_numpy())
    assert L.play(L.SOA(H), L.TreeAdversary(), 12).mistakes == [depth]
    assert most_mistakes(L.SOA(H)) == depth
    assert L.play(L.Halving(H), L.TreeAdversary(), 12).mistakes >= depth


@given(seeds, st.sampled_from(["1/4", "1/2", "3/4"]), st.sampled_from([0, 0.125]))
def test_fat_soa(seed, alpha, rho):
    H, rng = random_class(seed, 12, 3, 4), np.random.default_rng(seed)
    depth = literal.sfat(H.to_numpy(), Fraction(alpha))
    assert most_mistakes(L.FatSOA(H, alpha)) <= depth
    x = rng.integers(3, size=(10, 8))
    y = H.floats()[rng.integers(len(H), size=8), x] + rng.choice([-rho, rho], x.shape)
    game = L.play(L.FatSOA(H, alpha, rho), L.FixedSequence(x=x, y=y.clip(0, 1)), 10, runs=8)
    assert game.mistakes.max() <= game.guarantee.bound == depth


@settings(max_examples=15)
@given(seeds)
def test_littlestone_experts_equal_hedge_on_the_listed_experts(seed):
    H, rounds, rng = random_class(seed, 6, 3), 6, np.random.default_rng(seed)
    x, y, soa = rng.integers(3, size=rounds), rng.integers(2, size=rounds), L.SOA(H)
    outputs = []
    for count in range(literal.littlestone(H.to_numpy()) + 1):
        for flips in itertools.combinations(range(rounds), count):
            members, row = soa.everyone, []
            for t in range(rounds):
                row.append(int(members.any() and soa.predict(members, x[t])) ^ (t in flips))
                members = members & (H.floats()[:, x[t]] == row[-1])
            outputs.append(row)
    assert {tuple(h) for h in H.floats()[:, x].tolist()} <= set(map(tuple, outputs))
    costs = L.FixedSequence(y=np.abs(np.array(outputs) - y).T)
    listed = L.play(L.Hedge(L.Experts(len(outputs))), costs, rounds)
    two_runs = L.FixedSequence(x=np.c_[x[::-1], x], y=np.c_[1 - y, y])
    merged = L.play(L.LittlestoneExperts(H), two_runs, rounds, runs=2)
    assert merged.losses[1:] == pytest.approx(listed.losses)


def test_weighted_majority_is_the_product_rule():
    costs, weights, expected = np.random.default_rng(0).random((30, 4)), np.ones(4), []
    for cost in costs:
        expected.append(weights @ cost / weights.sum())
        weights *= 0.8**cost
    learner = L.RandomizedWeightedMajority(L.Experts(4), 0.2)
    assert L.play(learner, L.FixedSequence(y=costs), 30).losses[0] == pytest.approx(expected)


def test_hedge_is_within_its_bound_on_every_sequence():
    sequences = np.array(list(itertools.product((0, 1), repeat=10))).T
    game = dims.Game([[0, 1], [1, 0]])
    played = L.play(L.Hedge(game), L.FixedSequence(y=sequences), 10, runs=1024)
    assert played.regret.mean() == pytest.approx(float(L.minimax_regret(game, 10)))
    assert played.regret.max() <= played.bound == pytest.approx(math.sqrt(5 * math.log(2)))
    assert L.play(L.Hedge(game, eta=1e4), L.IID(), 50).regret.max() < 50


def test_hedge_draws_from_its_law():
    learner = L.Hedge(L.Experts(2), eta=math.log(3)).start(5, runs=4000)
    learner.observe(None, [1, 0])
    assert learner.commit(np.random.default_rng(0)).hypothesis.mean() == pytest.approx(
        0.75, abs=0.03
    )


def test_the_leader_is_defeated_and_noise_repairs_it():
    leader = L.play(L.FollowTheLeader(L.Experts(4)), L.BestResponse(), 400)
    assert (leader.regret, leader.bound) == (300, None)
    assert L.play(L.FTPL(L.Experts(4)), L.BestResponse(), 400, runs=8).regret.mean() < 60


def test_a_tiny_gap_makes_a_structure_useless():
    game = dims.Game([[0, 1, 0], [0.001, 0, 1]])
    alternating = L.FixedSequence(y=[1, 2] * 200)
    thin = L.play(L.GeneralizedFTPL(game, [0], width=20), alternating, 400, runs=8)
    wide = L.play(L.GeneralizedFTPL(game, [1]), alternating, 400, runs=8)
    assert (thin.regret.mean(), thin.verdict()) == (200, "vacuous")
    assert wide.verdict() == "within"
    with pytest.raises(dims.InputError, match="not a d-structure"):
        L.GeneralizedFTPL(families.cube(3), dims.d_structure(families.cube(2)))


def test_large_classes_are_never_listed():
    grid = L.ShortestPaths.grid(30)
    game = L.play(L.GeneralizedFTPL(grid), L.IID(), 1000)
    assert (grid.size, game.calls.sum()) == (math.comb(58, 29), 1000)
    assert game.listed.max() <= 2 * grid.points
    game = L.play(L.GaussianFTPL(L.Thresholds(10**6), 1), L.IID(), 1000)
    assert game.regret[0] < 100
    assert game.listed.max() <= 2000


@pytest.mark.parametrize("points", [3, 5000])  # counted, and drawn one by one
def test_perturbations_have_the_stated_law(points):
    mu, rng = np.arange(1, points + 1) / math.comb(points + 1, 2), np.random.default_rng(0)
    mass = mu[: -(points // 3)].sum()
    learner = L.GaussianFTPL(L.Thresholds(points), 0.5, mu).start(20, runs=4000)
    [noise] = learner.noise(rng)
    sums = (noise.weights * (noise.x < points - points // 3)).sum(axis=1)
    assert sums.var() == pytest.approx(40 * math.log(40) * mass, rel=0.1)
    learner = L.PoissonFTPL(L.Thresholds(points), 0.5, mu, rate=20).start(20, runs=4000)
    [noise] = learner.noise(rng)
    ones = (noise.weights * noise.y * (noise.x < points - points // 3)).sum(axis=1)
    assert [ones.mean(), ones.var()] == pytest.approx([10 * mass] * 2, rel=0.1)


def test_relaxation_meets_the_rademacher_complexity():
    H = families.thresholds(3)
    for adversary in (L.IID(), L.BestResponse(1)):  # it equalises the labels, whatever they are
        game = L.play(L.Relaxation(H, 1, k=1), adversary, 4, runs=20_000)
        assert game.regret.mean() == pytest.approx(float(L.rademacher(H, 4)), abs=0.02)


@given(seeds, st.sampled_from([1, 0.5, 0.2]), st.sampled_from([0.03, 0.21, 0.47]))
def test_covers(seed, sigma, radius):
    mu = np.random.default_rng(seed).dirichlet(np.ones(8))
    for H in (random_class(seed, 20, 8, 4), families.thresholds(8)):
        rows, expected = H.floats(), []
        for index, row in enumerate(rows):
            gaps = np.abs(rows[expected] - row)
            if all(best_smooth(gap, mu / sigma) @ gap > radius for gap in gaps):
                expected.append(index)
        assert L.HedgeOnCover(H, sigma, mu, radius=radius).start(9).members.tolist() == expected
    for masses in (mu, None):
        listed, unlisted = (
            L.HedgeOnCover(line, sigma, masses, radius=radius).start(9).members
            for line in (H, L.Thresholds(8))
        )
        assert listed.tolist() == unlisted.tolist()


@pytest.mark.parametrize("smoothed", [False, True])
@pytest.mark.parametrize("probes", [0, 4, 12])
def test_scanning_meets_the_lower_bound(smoothed, probes):
    learner = L.BlockScanner(L.HazanKoren(12, smoothed=smoothed), probes)
    game = L.play(learner, L.HazanKorenAdversary(), 12, runs=4000)
    assert game.regret.mean() == pytest.approx(forced_regret(12, probes), abs=0.15)
    assert game.listed.sum() == probes
