"""One suite for every learner."""

import itertools
from functools import partial

import numpy as np
import pytest

import dims
import learners as L
from dims import families
from learners.cli import LEARNERS
from learners.conformance import violations

LINE = families.thresholds(7)
REAL = families.staircase(2, 4)
GAME = dims.Game([[0, 2, 4], [4, 0, 2], [2, 4, 0], [2, 2, 4]], entries="payoffs")
grid, line = partial(L.ShortestPaths.grid, 3), partial(L.Thresholds, 12)
worst, smooth = L.BestResponse, partial(L.BestResponse, 0.5)
realisable = partial(L.BestResponse, realisable=True)

# A learner, an adversary that meets its assumption, and the verdict on its bound.
PAIRINGS = [
    (lambda: L.Halving(LINE), realisable, "within"),
    (lambda: L.SOA(LINE), L.TreeAdversary, "within"),
    (lambda: L.FatSOA(REAL, "1/4"), realisable, "within"),
    (lambda: L.LittlestoneExperts(families.thresholds(3)), L.RepeatedTree, "within"),
    (lambda: L.Hedge(GAME), worst, "within"),
    (lambda: L.Hedge(L.Table(REAL, L.SQUARED)), realisable, "within"),
    (lambda: L.RandomizedWeightedMajority(L.Experts(5)), worst, "within"),
    (lambda: L.FollowTheLeader(L.Intervals(6)), partial(L.IID, noise=0.2), "within"),
    (lambda: L.FTPL(L.Experts(5)), worst, "within"),
    (lambda: L.FTPL(GAME, redraw=False), L.IID, "within"),
    (lambda: L.LinearFTPL(grid()), worst, "within"),
    (lambda: L.HallucinatedFTPL(GAME), worst, "within"),
    (lambda: L.HallucinatedFTPL(L.Thresholds(3)), worst, "within"),
    (lambda: L.GeneralizedFTPL(GAME, dims.d_structure(GAME)), worst, "within"),
    (lambda: L.GeneralizedFTPL(grid()), worst, "within"),
    (lambda: L.HedgeOnCover(REAL, 0.5), smooth, "within"),
    (lambda: L.HedgeOnCover(L.Thresholds(10**6), 0.5), partial(L.Blocks, 0.5), "within"),
    (lambda: L.GaussianFTPL(line(), 0.5), smooth, "no bound"),
    (lambda: L.GaussianFTPL(REAL, 0.5), smooth, "no bound"),
    (lambda: L.PoissonFTPL(line(), 0.5), worst, "within"),
    (lambda: L.Relaxation(line(), 0.25), partial(L.Blocks, 0.25), "within"),
    (lambda: L.ConvexRelaxation(L.Table(REAL, L.SQUARED), 1), L.IID, "vacuous"),
    (lambda: L.BlockScanner(L.HazanKoren(128), 9), L.HazanKorenAdversary, "no bound"),
]
ROUNDS = 128


def test_every_learner_is_covered():
    exported = {getattr(L, name) for name in L.__all__}
    every = {c.__name__ for c in exported if isinstance(c, type) and issubclass(c, L.Learner)}
    assert {make().name for make, *_ in PAIRINGS} == every - {"Learner", "Plain"}
    assert set(LEARNERS.values()) == every - {"Learner", "Plain"}


@pytest.mark.parametrize(("make", "adversary", "verdict"), PAIRINGS)
def test_learner_conforms(make, adversary, verdict):
    assert violations(make, adversary(), ROUNDS // 2, runs=4) == {}
    assert L.play(make(), adversary(), ROUNDS, runs=12).verdict() == verdict


class Opaque(L.Oracle):
    """Thresholds that allow nothing but the two calls."""

    def __init__(self):
        super().__init__(4)
        self.values, self.solve = L.Thresholds(4).values, L.Thresholds(4).solve

    values = solve = None


@pytest.mark.parametrize(
    ("make", "calls"),
    [
        (L.FollowTheLeader, 1),
        (L.HallucinatedFTPL, 1),
        (L.GeneralizedFTPL, 1),
        (partial(L.GaussianFTPL, sigma=0.5), 1),
        (partial(L.PoissonFTPL, sigma=0.5), 1),
        (partial(L.Relaxation, sigma=0.5), 2),
        (partial(L.ConvexRelaxation, sigma=0.5), 11),
    ],
)
def test_oracle_work_does_not_grow(make, calls):
    game = L.play(make(Opaque()), L.IID(noise=0.5), 100, runs=2)
    assert (game.calls == calls).all()
    assert 0 < game.listed[-1] <= game.listed.max() <= calls * (8 + 8 + 1)


class FollowTheLoser(L.Hedge):
    def update(self, move):
        self.totals -= self.experts.totals(move)


class Unseeded(L.FTPL):
    seeds = itertools.count()

    def commit(self, rng):
        return super().commit(np.random.default_rng(next(self.seeds)))


class SecretlyImproper(L.Halving):
    proper = True


class NeverCalls(L.Hedge):
    oracle_efficient = True


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        (FollowTheLoser, "bound"),
        (Unseeded, "seeding"),
        (SecretlyImproper, "properness"),
        (NeverCalls, "oracle use"),
    ],
)
def test_broken_learner_fails(broken, rule):
    assert list(violations(lambda: broken(LINE), L.IID(), 200)) == [rule]
