"""The lecture's theorems on what an offline oracle can and cannot do online."""
# ruff: noqa: RUF001

from __future__ import annotations

import math
import time

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

import dims
import learners
from dims.draw.style import PALETTE
from proofs_checks.report.entry import Entry, Row, doublings, grid
from proofs_checks.report.findings import Finding, below_bound, exactly
from proofs_checks.report.plots import means, panel, theory, values
from proofs_checks.report.smoothed import SmoothedLowerBound


def _costs(kind: str, rounds: int) -> learners.Adversary:
    """0/1 losses for 16 experts."""
    if kind == "adversarial":
        return learners.BestResponse()
    lead = {"narrow lead": min(4 / math.sqrt(rounds), 0.5), "clear lead": 0.5}[kind]
    return learners.IID(means=0.5 - lead * (np.arange(16) == 11))


_COSTS = (
    "The losses of 16 experts are fair coins, but for one that leads narrowly, by 4/√T a round, or "
    "clearly, by 1/2. Or an adversary charges the expert that is most likely to be played. A "
    "learner that ignored the data would break the bound under the clear lead."
)


class ExpertBounds(Entry):
    key = "experts"
    title = "Weighted Majority, Hedge and FTPL have regret O(√(T log N))"
    statement = (
        "Against any adversary, Hedge has regret at most √(T ln(N)/2), Randomized Weighted "
        "Majority 2√(T ln N), and FTPL 2√(T (1 + ln N)) in expectation."
    )
    experiment = _COSTS

    def shards(self) -> list[Row]:
        names, rounds = ["Hedge", "RandomizedWeightedMajority", "FTPL"], self.size(1024, 8192)
        kinds = ["narrow lead", "clear lead", "adversarial"]
        return grid(learner=names, costs=kinds, T=doublings(128, rounds), runs=self.size(32, 128))

    def measure(self, shard: Row) -> Row:
        learner = self.learner(shard["learner"], learners.Experts(16))
        return self.play(shard, learner, _costs(shard["costs"], shard["T"]))

    def findings(self, data: DataFrame) -> list[Finding]:
        return [below_bound(part, str(name)) for name, part in data.groupby("learner", sort=False)]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        for index, (name, part) in enumerate(data.groupby("learner", sort=False)):
            title = str(name).removeprefix("Randomized").replace("dM", "d M")
            axes = panel(figure, 131 + index, title, "rounds T", "regret", "x")
            for colour, (kind, line) in enumerate(part.groupby("costs", sort=False)):
                means(axes, line, "T", str(kind), colour)
            theory(axes, line["T"], line["bound"], "its bound")
            axes.set_ylim(top=max(data["bound"].max(), data["mean"].max()) * 1.05)


class PathRuntime(Entry):
    key = "shortest-paths"
    title = "On shortest paths, FTPL is exponentially faster than Hedge"
    statement = (
        "Hedge and Weighted Majority take time proportional to the number of paths in each round. "
        "FTPL takes one shortest path computation, and unit costs on the edges are a d-structure "
        "with d ≤ |E|."
    )
    experiment = (
        "Paths cross a square grid, with random edge costs. The time is that of one round's "
        "commit and observe, the least of 30; it varies from one machine and run to the next. "
        "So the verdicts are on counts of work, and not on times."
    )

    def shards(self) -> list[Row]:
        listed = list(range(3, self.size(11, 12)))
        return grid(learner="Hedge", side=listed) + grid(
            learner="LinearFTPL", side=[*listed, 16, 22, 30]
        )

    def measure(self, shard: Row) -> Row:
        paths, rng = learners.ShortestPaths.grid(shard["side"]), np.random.default_rng(self.seed)
        problem = paths.table() if shard["learner"] == "Hedge" else paths
        learner, seconds = self.learner(shard["learner"], problem).start(30), []
        for costs in rng.random((30, paths.points)):
            started = time.perf_counter()
            learner.commit(rng)
            learner.observe(None, costs)
            seconds.append(time.perf_counter() - started)
        row = {
            "paths": float(paths.size or 0),
            "edges": paths.points,
            "microseconds": 1e6 * min(seconds),
        }
        if isinstance(problem, learners.Table):
            edges = paths.separating_points()
            separates = problem.separates(edges)
            return row | {
                "weights": problem.size,
                "d": len(edges),
                "separates_all_paths": separates,
            }
        return row | {"calls": paths.calls / 30, "listed": paths.listed / 30}

    def findings(self, data: DataFrame) -> list[Finding]:
        hedge, ftpl = data[data.learner == "Hedge"], data[data.learner != "Hedge"]
        separate = hedge["separates_all_paths"].astype(bool) & (hedge["d"] <= hedge["edges"])
        binomials = [math.comb(2 * side - 2, side - 1) for side in hedge["side"]]
        cheap = (ftpl["calls"] == 1) & (ftpl["listed"] <= 2 * ftpl["edges"])
        return [
            exactly(
                hedge["weights"] == binomials, "On side s, Hedge weighs C(2s − 2, s − 1) paths"
            ),
            exactly(cheap, "FTPL makes one oracle call a round, on at most 2|E| examples"),
            exactly(separate, "At most |E| edges, found on the graph, tell all listed paths apart"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "The time of one round"
        axes = panel(figure, 111, title, "nodes on a side of the grid", "microseconds a round", "y")
        for index, (name, part) in enumerate(data.groupby("learner")):
            values(axes, part, "side", "microseconds", str(name), index)
            last = part.iloc[-1]
            count = f"{last['paths']:,.0f}" if last["paths"] < 1e9 else f"{last['paths']:.0e}"
            offset, side = ((8, -8), "left") if name == "Hedge" else ((0, 8), "right")
            at = last["side"], last["microseconds"]
            axes.annotate(f"{count} paths", at, offset, textcoords="offset points", ha=side)


class OfflineOracle(Entry):
    key = "theorem-2-1"
    title = "Theorem 2.1: the oracle is enough for i.i.d. costs"
    statement = (
        "If the costs are i.i.d., playing the best expert so far has expected total regret O(√(T "
        "log N)); here 1 + 3.54 √(T ln N). Against an adversary the same rule, like any "
        "deterministic one, has regret at least T − ⌊T/N⌋."
    )
    experiment = _COSTS

    def shards(self) -> list[Row]:
        rounds = doublings(64, self.size(1024, 8192))
        return grid(costs=["narrow lead", "clear lead"], T=rounds, runs=self.size(100, 400)) + grid(
            costs="adversarial", T=rounds, runs=2
        )

    def measure(self, shard: Row) -> Row:
        adversary = _costs(shard["costs"], shard["T"])
        return self.play(shard, self.learner("FollowTheLeader", learners.Experts(16)), adversary)

    def findings(self, data: DataFrame) -> list[Finding]:
        iid, worst = data[data.costs != "adversarial"], data[data.costs == "adversarial"]
        return [
            below_bound(iid, "I.i.d. costs"),
            exactly(
                worst["mean"] >= worst["T"] - worst["T"] // 16, "The adversary forces T − ⌊T/N⌋"
            ),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "Follow the Leader on i.i.d. and on adversarial costs"
        axes = panel(figure, 111, title, "rounds T", "regret", "xy")
        for index, (name, part) in enumerate(data.groupby("costs", sort=False)):
            means(axes, part, "T", str(name), index, fit=True)
        part = data[data.costs == "narrow lead"]
        theory(axes, part["T"], part["bound"], "bound for i.i.d. costs", PALETTE[0])


class HazanKorenBound(SmoothedLowerBound):
    key = "theorem-2-2"
    title = "Theorem 2.2: against an adversary, the oracle leaves √N work"
    statement = (
        "Even with an offline oracle, average regret below a small constant needs time √N, up to "
        "logarithms (Hazan and Koren). The notes' “regret O(T/2)” is read in this way."
    )
    experiment = (
        "Each of r = √N blocks hides one good action, and the adversary plays them in order. A "
        "learner that has passed Q unseen actions to the oracle has expected regret at least (r − "
        "Q)(r − Q − 1)/(2r), and the scanning learner meets that. Listed actions count as work, "
        "since a single call on all N would win."
    )
    smoothed = False


class HallucinatedHistory(Entry):
    key = "theorem-2-3"
    title = "Theorem 2.3: hallucinate each of the adversary's K actions"
    statement = (
        "For any losses in [0, 1], adding a random weight of each of the K columns to the history "
        "gives expected regret at most √(2 K T). That is less than the notes' K√T, and needs no "
        "gap between the losses."
    )
    experiment = (
        "The game has 64 rows of random real losses, and each column has its opposite, 1 − loss. "
        "The adversary plays the column that is worst for an independent draw of the learner."
    )

    def shards(self) -> list[Row]:
        names = ["HallucinatedFTPL", "FollowTheLeader"]
        return grid(learner=names, K=doublings(4, 128), T=1000, runs=self.size(16, 128))

    def measure(self, shard: Row) -> Row:
        losses = np.random.default_rng([self.seed, shard["K"]]).random((64, shard["K"] // 2))
        game = dims.Game(np.hstack([losses, 1 - losses]), range=(0, 1))
        return self.play(shard, self.learner(shard["learner"], game), learners.BestResponse())

    def findings(self, data: DataFrame) -> list[Finding]:
        return [below_bound(data[data.learner == "HallucinatedFTPL"], "Hallucinated history")]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "The leader with and without hallucinated columns"
        axes = panel(figure, 111, title, "adversary's actions K", "regret", "x")
        for index, (name, part) in enumerate(data.groupby("learner", sort=False)):
            means(axes, part, "K", str(name), index)
        part = data[data.learner == "HallucinatedFTPL"]
        theory(axes, part["K"], part["bound"], "√(2 K T)", PALETTE[0])


ENTRIES = (ExpertBounds, PathRuntime, OfflineOracle, HazanKorenBound, HallucinatedHistory)
