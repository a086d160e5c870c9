"""The talk's theorems on smoothed online learning."""
# ruff: noqa: RUF001

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

import dims
import learners
from dims.draw.style import PALETTE, VERMILION
from dims.families.specs import from_spec
from learners.hazan_koren import forced_regret
from proofs_checks.report.entry import FAIR_LABELS, Entry, Row, doublings, grid
from proofs_checks.report.findings import Finding, above_bound, agrees, below_bound, growth
from proofs_checks.report.plots import means, panel, theory


class SmoothedMinimax(Entry):
    key = "smoothed-minimax"
    title = "Smoothed regret is logarithmic in 1/σ"
    statement = (
        "Against a σ-smooth adversary, a binary class has regret of order √(T · VC · log(T/σ)), "
        "and a real-valued one with fat(α) ≤ d/α^p, p < 2, has √(T d) up to logarithms of T/σ. "
        "(The slide's factor log(1/σ) would vanish at σ = 1, and p = 2 costs another logarithm.)"
    )
    experiment = (
        "Hedge on a cover meets the adversary that bisects blocks of mass σ. It plays thresholds "
        "on a billion points as σ shrinks (T = 240), and real-valued monotone functions as T "
        "grows (σ = 1/4). The paper's rate for p > 2 has no algorithm to run. "
        f"{FAIR_LABELS} The entry on the price of oracle efficiency gives it learnable data."
    )

    def shards(self) -> list[Row]:
        rounds = doublings(32, self.size(512, 4096))
        return [
            *grid(values="binary", inverse_sigma=[3, 7, 15, 31], T=240, runs=self.size(60, 400)),
            *grid(values="real", inverse_sigma=4, T=rounds, runs=self.size(150, 600)),
        ]

    def measure(self, shard: Row) -> Row:
        adversary, binary = learners.Blocks(1 / shard["inverse_sigma"]), shard["values"] == "binary"
        points = shard["inverse_sigma"] * (10**9 // shard["inverse_sigma"])  # whole blocks
        problem = learners.Thresholds(points) if binary else dims.families.monotone(8, 3)
        row = self.play(shard, self.learner("HedgeOnCover", problem, adversary.sigma), adversary)
        return row | {"forced": adversary.forced_regret if binary else None}

    def findings(self, data: DataFrame) -> list[Finding]:
        binary, real = data[data["values"] == "binary"], data[data["values"] == "real"]
        bounds = {"upper": binary["bound"], "lower": binary["forced"]}
        return [
            below_bound(data, "Hedge on a cover"),
            above_bound(binary, "The lower bound, about √(T log₂(1/σ)/(2π))"),
            growth(binary, "inverse_sigma", "Binary regret against 1/σ", **bounds, rival=0.25),
            growth(real, "T", "Real-valued regret against T", upper=real["T"] ** 0.5, rival=1),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        part = data[data["values"] == "binary"]
        axes = panel(figure, 121, "Binary regret against 1/σ", "1/σ", "regret", "x")
        means(axes, part, "inverse_sigma", "thresholds")
        theory(axes, part["inverse_sigma"], part["bound"], "upper bound")
        theory(axes, part["inverse_sigma"], part["forced"], "lower bound", line=":")
        root = part["mean"].iloc[0] * np.sqrt(part["inverse_sigma"] / part["inverse_sigma"].min())
        theory(axes, part["inverse_sigma"], root, "growth of 1/√σ", VERMILION, "-.")
        part = data[data["values"] == "real"]
        axes = panel(figure, 122, "Real-valued regret against T", "rounds T", "regret", "xy")
        means(axes, part, "T", "monotone functions", fit=True)
        theory(axes, part["T"], part["bound"], "upper bound")


class _RateInRounds(Entry):
    """Fair labels give every learner the same regret, so these use labels that can be learned."""

    players: tuple[tuple[str, str], ...] = ()  # each learner, with the class that it plays on

    def rate(self, data: DataFrame) -> Any:
        """The theorem's formula on these rows of one learner, up to a constant."""
        return data["bound"]

    def shards(self) -> list[Row]:
        rounds = doublings(256, self.size(4096, 16384))
        return [
            shard
            for name, family in self.players
            for shard in grid(learner=name, family=family, sigma=0.5, T=rounds, runs=12)
        ]

    def measure(self, shard: Row) -> Row:
        H = from_spec(shard["family"])
        learner = self.learner(shard["learner"], H, shard["sigma"])
        used = np.arange(H.shape[1]) % round(1 / shard["sigma"]) == 0
        return self.play(shard, learner, learners.IID(used / used.sum(), target=len(H) // 2))

    def findings(self, data: DataFrame) -> list[Finding]:
        findings = []
        for name, part in data.groupby("learner", sort=False):
            if part["bound"].notna().any():
                findings.append(below_bound(part, str(name)))
            findings.append(growth(part, "T", f"{name} against T", upper=self.rate(part), rival=1))
        return findings

    def draw(self, figure: Figure, data: DataFrame) -> None:
        axes = panel(figure, 111, "Regret beside the theorem's rate", "rounds T", "regret", "xy")
        for index, (name, part) in enumerate(data.groupby("learner", sort=False)):
            means(axes, part, "T", str(name), index, fit=True)
            rate = self.rate(part).astype(float)
            scaled = rate * part["mean"].iloc[0] / rate.iloc[0]
            theory(
                axes, part["T"], scaled, f"rate for {name}, through its first point", PALETTE[index]
            )


_SMOOTH_DATA = (
    "The points are uniform on half of the domain, so σ = 1/2, and the middle hypothesis labels "
    "them. These data are i.i.d. and realisable, so the regret is the cost of the learner's own "
    "noise."
)


class RealValuedFtpl(_RateInRounds):
    key = "gaussian-ftpl-real"
    title = "Gaussian FTPL on real-valued classes"
    statement = (
        "If fat(α) ≤ 1/α^p with p < 2, FTPL with Gaussian weights on samples from μ has regret of "
        "order T^{2/3} σ^{−1/3}, up to logarithms, with one oracle call a round. The rule tested "
        "is the paper's, which normalises the noise and also perturbs the loss."
    )
    experiment = (
        f"The class is a staircase with values in eighths. {_SMOOTH_DATA} The theorem does not "
        "state its logarithms, so the rate is compared with T^{2/3} alone."
    )
    players = (("GaussianFTPL", "staircase:n=8,m=8"),)

    def rate(self, data: DataFrame) -> Any:
        return data["T"] ** (2 / 3)


class BinaryFtpl(_RateInRounds):
    key = "gaussian-ftpl-binary"
    title = "Gaussian and Poissonised FTPL on binary classes"
    statement = (
        "On a binary class Gaussian FTPL has regret of order √(T · VC · ln(T/σ)/σ). The "
        "Poissonised FTPL of Haghtalab, Han, Shetty and Yang has √(T · VC) σ^{−1/4}."
    )
    experiment = f"The class is thresholds on 64 points. {_SMOOTH_DATA}"
    players = (("GaussianFTPL", "thresholds:n=64"), ("PoissonFTPL", "thresholds:n=64"))

    def rate(self, data: DataFrame) -> Any:
        logarithm = np.log(data["T"] / data["sigma"]).where(data.learner == "GaussianFTPL", 1)
        return np.sqrt(data["T"] * logarithm)


class ImproperRelaxation(_RateInRounds):
    key = "relaxation"
    title = "An improper learner with regret √(T/σ)"
    statement = (
        "An oracle-efficient improper learner has regret of order √(T/σ), up to logarithms. For "
        "labels 0 and 1 it is at most √(k T ln(N)/2) + 1/2, with k = ⌈ln(T)/σ⌉."
    )
    experiment = (
        "The version for 0/1 labels plays thresholds on 64 points, and the one for convex losses a "
        f"real-valued staircase. {_SMOOTH_DATA} Each is compared with the growth of its explicit "
        "bound. The convex version's constants are so large that its noise drowns the data at "
        "these T."
    )
    players = (("Relaxation", "thresholds:n=64"), ("ConvexRelaxation", "staircase:n=8,m=2"))

    def shards(self) -> list[Row]:
        longest = self.size(1024, 8192)  # the convex version makes about √T calls a round
        return [s for s in super().shards() if s["learner"] == "Relaxation" or s["T"] <= longest]


class PriceOfEfficiency(Entry):
    key = "sigma"
    title = "The price of oracle efficiency is a power of 1/σ"
    statement = (
        "Up to logarithms, the oracle-efficient learners pay at most σ^{−1/2} (Gaussian FTPL and "
        "the relaxation) or σ^{−1/4} (Poissonised FTPL). Hedge on a cover pays only the logarithm."
    )
    experiment = (
        "Each learner is tuned for σ, and plays realisable uniform data on thresholds over 64 "
        "points. The data stay the same, so the growth is what each pays to be safe against a "
        "σ-smooth adversary. On so few points the cover is the whole class at every σ, so that "
        "line is flat by construction and gets no verdict on its growth. Regret cannot pass T, "
        "which flattens the other lines where 1/σ is large."
    )
    names = ("GaussianFTPL", "Relaxation", "PoissonFTPL", "HedgeOnCover")

    def shards(self) -> list[Row]:
        names, inverses = list(self.names), doublings(1, self.size(32, 64))
        return grid(learner=names, inverse_sigma=inverses, T=self.size(2048, 16384), runs=12)

    def measure(self, shard: Row) -> Row:
        H = dims.families.thresholds(64)
        learner = self.learner(shard["learner"], H, 1 / shard["inverse_sigma"])
        return self.play(shard, learner, learners.IID(target=32))

    def findings(self, data: DataFrame) -> list[Finding]:
        inverse = data["inverse_sigma"]
        rates = {
            "GaussianFTPL": np.sqrt(inverse * np.log(data["T"] * inverse)),
            "Relaxation": inverse**0.5,
            "PoissonFTPL": inverse**0.25,
        }
        findings = []
        for name, part in data.groupby("learner", sort=False):
            if name in rates:
                text, rate = f"{name!s} against 1/σ", rates[str(name)][part.index]
                findings.append(growth(part, "inverse_sigma", text, upper=rate, rival=1))
            if part["bound"].notna().any():
                findings.append(below_bound(part, str(name)))
        return findings

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "Regret against the σ that each learner is tuned for"
        axes = panel(figure, 111, title, "1/σ", "regret", "xy")
        for index, name in enumerate(self.names):
            means(axes, data[data.learner == name], "inverse_sigma", name, index, fit=True)


class SmoothedLowerBound(Entry):
    key = "smoothed-lower-bound"
    title = "Proper learners need time 1/√σ"
    statement = (
        "No proper learner has regret o(T) against every σ-smooth adversary in time o(1/√σ), up "
        "to logarithms, where each oracle call and each listed example takes one step."
    )
    experiment = (
        "The Hazan–Koren instance as a class on N = 1/σ points, where every adversary is smooth. "
        "A learner that has tried Q unseen actions has expected regret at least (r − Q)(r − Q − "
        "1)/(2r) in r = √N rounds, and the scanning learner meets that. The paper's own instance "
        "says nothing below N = 2^29. An experiment can only illustrate a lower bound."
    )
    smoothed = True

    def shards(self) -> list[Row]:
        shares, runs = [0, 0.125, 0.25, 0.5, 0.75, 1], self.size(600, 3000)
        return grid(learner="BlockScanner", T=[16, 64, 256], share=shares, runs=runs) + grid(
            learner="FollowTheLeader", T=[16, 64, 256], share=0, runs=4
        )

    def measure(self, shard: Row) -> Row:
        blocks, probes = shard["T"], round(shard["share"] * shard["T"])
        options = {"probes": probes} if shard["learner"] == "BlockScanner" else {}
        instance = learners.HazanKoren(blocks, smoothed=self.smoothed)
        learner = self.learner(shard["learner"], instance, **options)
        row = self.play(shard, learner, learners.HazanKorenAdversary())
        return row | {"N": blocks**2, "Q": probes, "expected": forced_regret(blocks, probes)}

    def findings(self, data: DataFrame) -> list[Finding]:
        scanner, leader = data[data.learner == "BlockScanner"], data[data.learner != "BlockScanner"]
        return [
            agrees(scanner, "The scanning learner's regret equals the lower bound"),
            above_bound(leader.assign(forced=leader["expected"]), "Follow the Leader, with Q = 0"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        data = data[data.learner == "BlockScanner"]
        scaled = data.assign(
            **{name: data[name] / data["T"] for name in ("mean", "standard_error")}
        )
        size, root = ("1/σ", "√(1/σ)") if self.smoothed else ("N", "√N")
        left = panel(figure, 121, "Regret against work", "examples listed, Q", "regret / T")
        right = panel(
            figure, 122, f"The same, with work in units of {root}", f"Q / {root}", "regret / T"
        )
        for index, (count, part) in enumerate(scaled.groupby("N")):
            means(left, part, "Q", f"{size} = {count:,}", index)
            means(right, part, "share", "", index, ls="")
            label = f"lower bound at {size} = {count:,}"
            theory(right, part["share"], part["expected"] / part["T"], label, PALETTE[index])


ENTRIES = (
    SmoothedMinimax,
    RealValuedFtpl,
    BinaryFtpl,
    ImproperRelaxation,
    PriceOfEfficiency,
    SmoothedLowerBound,
)
