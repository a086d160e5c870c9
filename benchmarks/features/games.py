"""Games with each kind of learner and oracle, and exact values."""

from collections.abc import Callable, Iterator

import learners as L
from dims import families


def _game(learner, adversary, rounds, runs, *arguments):
    return lambda: L.play(learner(*arguments), adversary, rounds, runs=runs)


def cases(scale: int) -> Iterator[tuple[str, Callable[[], object] | list[str]]]:
    T, iid, worst = 1000 * scale, L.IID(), L.BestResponse()
    experts, grid, line = L.Experts(100), L.ShortestPaths.grid(30), L.Thresholds(10**6)
    yield "Hedge, 64 runs", _game(L.Hedge, iid, T, 64, experts)
    yield "FTPL, best response", _game(L.FTPL, worst, T, 64, experts)
    yield "Generalized FTPL, grid", _game(L.GeneralizedFTPL, iid, T, 1, grid)
    yield "Gaussian FTPL, long line", _game(L.GaussianFTPL, iid, T, 1, line, 0.5)
    yield "relaxation", _game(L.Relaxation, iid, T, 8, families.intervals(20), 0.5)
    yield "Hedge on a cover", _game(L.HedgeOnCover, iid, 1000, 8, line, 0.5 / scale)
    yield "SOA", _game(L.SOA, iid, 100, 32, families.thresholds(300 * scale))
    yield "fat-SOA", _game(L.FatSOA, iid, 100, 32, families.staircase(10 * scale, 8), "1/4")
    yield "Littlestone experts", _game(L.LittlestoneExperts, iid, T // 4, 8, families.cube(4))
    yield "minimax regret", lambda: L.minimax_regret(families.thresholds(3), 10 + scale)
    players = ["--learner", "hedge", "--adversary", "best-response"]
    yield "play", ["play", "intervals:n=20", *players, "--rounds", str(T)]
