"""The talk's background: which dimension governs which kind of learning."""
# ruff: noqa: RUF001

from __future__ import annotations

import math
from fractions import Fraction

from matplotlib.figure import Figure
from pandas import DataFrame

import dims
import learners
from dims.families.specs import from_spec
from proofs_checks.report.entry import FAIR_LABELS, Entry, Row, doublings, grid
from proofs_checks.report.findings import Finding, above_bound, agrees, below_bound, exactly, growth
from proofs_checks.report.plots import bars, means, panel, theory


class Thresholds(Entry):
    key = "thresholds"
    title = "Thresholds cannot be learned online"
    statement = (
        "On thresholds over the natural numbers, an adversary forces expected regret T/2 from any "
        "learner. On n points, regret √(T ln(n + 1)/2) is possible."
    )
    experiment = (
        "The adversary bisects 2^T − 1 points, held as big integers, with fair labels; "
        "Gaussian FTPL has σ = 1 and 16 samples. Then the line is cut to 255 points, and Hedge "
        f"meets the deepest tree that is left. {FAIR_LABELS}"
    )

    def shards(self) -> list[Row]:
        rounds, runs = self.size([40, 80, 120, 160], [50, 100, 200, 300, 400]), self.size(40, 100)
        return grid(learner=["FollowTheLeader", "GaussianFTPL", "Hedge"], T=rounds, runs=runs)

    def measure(self, shard: Row) -> Row:
        if (name := shard["learner"]) == "Hedge":
            learner = self.learner(name, dims.families.thresholds(255))
            return self.play(shard, learner, learners.RepeatedTree())
        options = {"sigma": 1, "samples": 16} if name == "GaussianFTPL" else {}
        learner = self.learner(name, learners.Thresholds(2 ** shard["T"] - 1), **options)
        return self.play(shard, learner, learners.ThresholdAdversary()) | {
            "expected": shard["T"] / 2
        }

    def findings(self, data: DataFrame) -> list[Finding]:
        return [
            agrees(data[data.learner != "Hedge"], "Regret T/2 on the long line"),
            below_bound(data[data.learner == "Hedge"], "Hedge on 255 points"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        axes = panel(figure, 111, "Regret on a long and a short line", "rounds T", "regret")
        for index, (name, part) in enumerate(data.groupby("learner")):
            points = "255" if name == "Hedge" else "$2^T - 1$"
            means(axes, part, "T", f"{name}, {points} points", index)
        theory(axes, part["T"], part["T"] / 2, "T/2")
        theory(axes, part["T"], part["bound"], "Hedge's bound", line=":")


class Mistakes(Entry):
    key = "mistakes"
    title = "The Littlestone dimension is the optimal mistake bound"
    statement = (
        "On realisable data SOA makes at most Ldim mistakes, and an adversary forces that many "
        "from any deterministic learner. Halving makes at most log₂ N. Always VC ≤ Ldim."
    )
    experiment = "Both learners meet the adversary that walks down a deepest shattered tree."

    def shards(self) -> list[Row]:
        specs = ["singletons:n=64", "thresholds:n=63", "intervals:n=12", "at_most:n=12,k=2"]
        specs += ["interval_unions:n=9,k=2", "conjunctions:m=4", "cube:n=5"]
        return grid(family=specs, T=40, runs=2)

    def measure(self, shard: Row) -> Row:
        H = from_spec(shard["family"])
        depth = dims.littlestone(H)
        row = {"vc": dims.vc(H).value, "littlestone": depth.value, "log2_N": math.log2(len(H))}
        for name in ("SOA", "Halving"):
            game = self.play(shard, self.learner(name, H), learners.TreeAdversary(depth))
            row[name] = game["largest"]
        return row

    def findings(self, data: DataFrame) -> list[Finding]:
        halving = data["Halving"].between(data["littlestone"], data["log2_N"])
        return [
            exactly(data["SOA"] == data["littlestone"], "SOA makes exactly Ldim mistakes"),
            exactly(halving, "Halving makes from Ldim to log₂ N"),
            exactly(data["vc"] <= data["littlestone"], "VC ≤ Ldim"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        axes = panel(figure, 111, "SOA's mistakes beside three measures of size", "count", "")
        series = {"VC": "vc", "Ldim": "littlestone", "mistakes of SOA": "SOA", "log₂ N": "log2_N"}
        bars(axes, list(data["family"]), {label: data[name] for label, name in series.items()})


class LittlestoneRate(Entry):
    key = "littlestone-rate"
    title = "Worst-case regret is Θ(√(Ldim · T))"
    statement = (
        "For a binary class and T ≥ Ldim, the minimax regret is of order √(Ldim · T). For T ≤ "
        "Ldim it is exactly T/2, a case that the slide leaves out."
    )
    experiment = (
        "On thresholds, whose VC dimension is 1 throughout, the adversary repeats each node of a "
        "shattered tree with fair labels. The Littlestone experts play as T grows (Ldim = 2), and "
        "Hedge as Ldim grows (T = 480). Small games are solved exactly. "
        f"{FAIR_LABELS}"
    )

    def shards(self) -> list[Row]:
        runs, rounds = self.size(1, 3), doublings(16, self.size(256, 1024))
        return [
            *grid(learner="LittlestoneExperts", Ldim=2, T=rounds, runs=800 * runs),
            *grid(learner="Hedge", Ldim=[2, 3, 4, 5, 6, 8], T=480, runs=600 * runs),
            *grid(learner="minimax", Ldim=[1, 2, 3], T=[1, 2, 3, 4]),
        ]

    def measure(self, shard: Row) -> Row:
        H, adversary = dims.families.thresholds(2 ** shard["Ldim"] - 1), learners.RepeatedTree()
        if shard["learner"] == "minimax":
            return {"minimax": str(learners.minimax_regret(H, shard["T"]))}
        row = self.play(shard, self.learner(shard["learner"], H), adversary)
        return row | {"forced": adversary.depth * math.sqrt(adversary.repeats / 8)}

    def findings(self, data: DataFrame) -> list[Finding]:
        solved, played = data[data.learner == "minimax"], data[data.learner != "minimax"]
        half = solved["minimax"].map(Fraction) * 2 == solved["T"]
        by_rounds, by_depth = played[played.learner != "Hedge"], played[played.learner == "Hedge"]
        rates = [
            growth(
                part, x, f"Regret against {x}", upper=part["bound"], lower=part["forced"], rival=r
            )
            for part, x, r in ((by_rounds, "T", 1), (by_depth, "Ldim", 0))
        ]
        return [
            exactly(
                half == (solved["T"] <= solved["Ldim"]), "The minimax regret is T/2 iff T ≤ Ldim"
            ),
            below_bound(played, "The learners' upper bounds"),
            above_bound(by_rounds, "The lower bound √(Ldim · T/8), as T grows"),
            above_bound(by_depth, "The same, as Ldim grows"),
            *rates,
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        for place, name, x in ((121, "LittlestoneExperts", "T"), (122, "Hedge", "Ldim")):
            axes = panel(figure, place, f"Regret against {x}", x, "regret", "xy")
            part = data[data.learner == name]
            means(axes, part, x, name, fit=True)
            theory(axes, part[x], part["bound"], "its upper bound")
            theory(axes, part[x], part["forced"], "lower bound for every learner", line=":")


class VcRate(Entry):
    key = "vc-rate"
    title = "With i.i.d. data, regret is O(√(VC · T))"
    statement = (
        "Against i.i.d. examples the regret is of order √(VC · T), whatever the size of the "
        "domain. (The slide has T outside the root.)"
    )
    experiment = (
        "Follow the Leader gets fair labels for 240 rounds: on cubes, where VC grows, and on "
        "thresholds, where only the domain does. The points are uniform, or chosen by bisection. "
        "On thresholds, i.i.d. regret is the mean maximum of a random walk, and so at most √T. "
        f"{FAIR_LABELS}"
    )

    def shards(self) -> list[Row]:
        common = {"T": 240, "runs": self.size(100, 600)}
        return [
            *grid(data="cube", VC=[1, 2, 3, 4, 6, 8], T=240, runs=4 * common["runs"]),
            *grid(data=["i.i.d.", "bisection"], Ldim=[5, 10, 20, 30, 40, 60], **common),
        ]

    def measure(self, shard: Row) -> Row:
        if shard["data"] == "cube":
            learner = self.learner("FollowTheLeader", dims.families.cube(shard["VC"]))
        else:
            learner = self.learner("FollowTheLeader", learners.Thresholds(2 ** shard["Ldim"]))
        if shard["data"] == "bisection":
            row = self.play(shard, learner, learners.Blocks(2.0 ** -shard["Ldim"]))
            return row | {"forced": math.sqrt(shard["Ldim"] * shard["T"] / 8)}
        return self.play(shard, learner, learners.IID(noise=0.5))

    def findings(self, data: DataFrame) -> list[Finding]:
        part = dict(list(data.groupby("data")))
        root, iid = part["cube"]["VC"] ** 0.5, part["i.i.d."]
        return [
            growth(part["cube"], "VC", "I.i.d. regret against VC", upper=root, lower=root, rival=0),
            below_bound(iid.assign(bound=iid["T"] ** 0.5), "I.i.d. thresholds, against √T"),
            above_bound(part["bisection"], "Bisection, against the lower bound √(Ldim · T/8)"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        axes = panel(figure, 121, "I.i.d. regret against VC", "VC", "regret", "xy")
        means(axes, data[data["data"] == "cube"], "VC", "cubes", fit=True)
        axes = panel(
            figure, 122, "Regret against the size of the domain", "log₂ n = Ldim", "regret"
        )
        for index, name in enumerate(["i.i.d.", "bisection"]):
            means(axes, data[data["data"] == name], "Ldim", f"thresholds, {name}", index)
        part = data[data["data"] == "bisection"]
        theory(axes, part["Ldim"], part["T"] ** 0.5, "√T, the bound for i.i.d. points")
        theory(axes, part["Ldim"], part["forced"], "lower bound for bisection", line=":")


class SfatRate(Entry):
    key = "sfat-rate"
    title = "Real-valued regret follows the integral of √sfat"
    statement = (
        "Under mild assumptions the minimax regret of a class with values in [0, 1] is of order "
        "√T · ∫₀¹ √sfat(α) dα. On realisable data, fat-SOA errs by α/2 at most sfat(α) times."
    )
    experiment = (
        "The integral comes from the exact profile of sfat, for classes of several shapes, each "
        "at full, half and quarter height. Hedge plays 360 rounds against the repeated tree of "
        "the scale that forces most, and fat-SOA meets a best response at that scale in 16 games "
        "of 20 rounds. Height scales both regret and the integral, so only the shapes test the "
        f"theorem, and the exponent is fitted to those at full height. {FAIR_LABELS}"
    )

    def shards(self) -> list[Row]:
        specs = ["constants:n=1,m=8", "staircase:n=8,m=2", "monotone:n=4,m=3"]
        specs += ["lexicographic:n=4", "all_functions:n=5,m=2"]
        return grid(family=specs, height=["1/4", "1/2", "1"], T=360, runs=self.size(150, 1000))

    def measure(self, shard: Row) -> Row:
        H = dims.HypothesisClass(from_spec(shard["family"]).to_numpy() * Fraction(shard["height"]))
        steps = dims.profile(H, "sfat", workers=1).steps
        best = max(steps, key=lambda step: step.end**2 * step.lower)
        adversary = learners.RepeatedTree(best.witness)
        row = self.play(shard, self.learner("Hedge", H), adversary)
        soa, hard = self.learner("FatSOA", H, best.end), learners.BestResponse(realisable=True)
        return row | {
            "forced": adversary.forced_regret,
            "integral": sum(float(step.end - step.start) * math.sqrt(step.lower) for step in steps),
            "alpha": str(best.end),
            "sfat": best.lower,
            "fat_soa_mistakes": self.play({**shard, "T": 20, "runs": 16}, soa, hard)["largest"],
        }

    def findings(self, data: DataFrame) -> list[Finding]:
        most, full = data["fat_soa_mistakes"], data[data.height == "1"]
        ratios, integral = data["mean"] / data["integral"] / data["T"] ** 0.5, full["integral"]
        text = f"Regret is {ratios.min():.2f} to {ratios.max():.2f} times √T × the integral"
        return [
            growth(full, "integral", text, upper=integral, lower=integral, rival=0),
            below_bound(data, "Hedge's upper bound"),
            exactly(most <= data["sfat"], "In these games fat-SOA errs at most sfat(α) times"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "Regret against the integral, for five shapes at three heights"
        axes = panel(figure, 111, title, "∫ √sfat(α) dα", "regret", "xy")
        for index, (name, part) in enumerate(data.groupby("family", sort=False)):
            means(axes, part, "integral", str(name), index, ls="")
        ratio, ends = (data["mean"] / data["integral"]).mean(), data["integral"].agg(["min", "max"])
        label = f"{ratio / math.sqrt(data['T'][0]):.2f} √T × integral (fitted)"
        theory(axes, ends, ratio * ends, label)


ENTRIES = (Thresholds, Mistakes, LittlestoneRate, VcRate, SfatRate)
