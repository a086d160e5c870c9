"""The talk's two lemmas, and how they work together."""
# ruff: noqa: RUF001

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

import dims
from dims.draw.style import PALETTE
from dims.families.specs import from_spec
from learners.coupling import Chance, Coupled, candidates_needed, couple, exact_law
from learners.distributions import best_smooth
from learners.verdicts import standard_error
from proofs_checks.claims.checking import check
from proofs_checks.jobs import pause_point
from proofs_checks.report.entry import Entry, Row, doublings, grid
from proofs_checks.report.findings import Finding, agrees, exactly
from proofs_checks.report.plots import bars, means, panel, theory, values


def coupled_game(mu: Any, sigma: Any, k: int, rounds: int, chance: Any) -> tuple[Coupled, ...]:
    """An adaptive adversary: it puts all the mass that it may near its last point."""
    game: list[Coupled] = []
    for _ in range(rounds):
        game.append(couple(_near(game[-1].x if game else 0, mu, sigma), mu, sigma, k, chance))
    return tuple(game)


def _near(point: int, mu: Any, sigma: Any) -> Any:
    return best_smooth(-np.abs(np.arange(len(mu)) - point), mu / sigma)


class Coupling(Entry):
    key = "lemma-1"
    title = "Lemma 1: a smooth adversary hides among i.i.d. draws"
    statement = (
        "An adaptive σ-smooth adversary can be coupled with k draws from μ in each round, so that "
        "its points keep their law, the draws are i.i.d., and with probability at least 1 − T(1 − "
        "σ)^k every point is one of its round's draws."
    )
    experiment = (
        "The sampler is run down every branch of two adaptive rounds on three points, in exact "
        "fractions. It is then sampled for 8 rounds on 64 points, counting games with a miss."
    )

    def shards(self) -> list[Row]:
        runs = self.size(400, 4000)
        return [
            *grid(part="exact", sigma=["1/3", "1/2", "3/4"], k=[1, 2], T=2),
            *grid(sigma="1/2", part="sampled", k=[2, 3, 4, 5, 6], T=8, runs=runs),
            *grid(sigma="1/4", part="sampled", k=[6, 8, 10, 12, 14], T=8, runs=runs),
        ]

    def measure(self, shard: Row) -> Row:
        sigma, k, rounds = Fraction(shard["sigma"]), shard["k"], shard["T"]
        miss = (1 - sigma) ** k
        if shard["part"] == "exact":
            return self._exact(sigma, k, 2 * miss)
        rng, mu, missed = np.random.default_rng(self.seed_of(shard)), np.full(64, 1 / 64), []
        for _ in range(shard["runs"]):
            pause_point()
            game = coupled_game(mu, float(sigma), k, rounds, rng)
            missed.append(any(turn.x not in turn.candidates for turn in game))
        return {
            "mean": float(np.mean(missed)),
            "standard_error": standard_error(np.array(missed)),
            "expected": float(1 - (1 - miss) ** rounds),  # as p is mu on a set of mass sigma
            "bound": float(rounds * miss),
        }

    def _exact(self, sigma: Fraction, k: int, bound: Fraction) -> Row:
        mu = np.array([Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)])

        def sampler(chance: Chance) -> tuple[Coupled, ...]:
            pause_point()
            return coupled_game(mu, sigma, k, 2, chance)

        law = exact_law(sampler)

        def marginal(part: Callable[[Coupled, Coupled], Any]) -> Counter[Any]:
            masses: Counter[Any] = Counter()
            for game, mass in law.items():
                masses[part(*game)] += mass  # type: ignore[assignment]
            return masses

        points = marginal(lambda a, b: (a.x, b.x))
        draws = marginal(lambda a, b: a.candidates + b.candidates)
        missed = marginal(lambda a, b: a.x in a.candidates and b.x in b.candidates)[False]
        wanted = [_near(0, mu, sigma)[a] * _near(a, mu, sigma)[b] for a, b in np.ndindex(3, 3)]
        return {
            "points_keep_their_law": [points[pair] for pair in np.ndindex(3, 3)] == wanted,
            "draws_are_iid": all(draws[z] == mu[list(z)].prod() for z in np.ndindex((3,) * 2 * k)),
            "miss_probability": str(missed),
            "bound": float(bound),
            "within_bound": missed <= bound,
        }

    def findings(self, data: DataFrame) -> list[Finding]:
        exact = data[data.part == "exact"]
        return [
            exactly(exact["points_keep_their_law"], "The points have the adversary's joint law"),
            exactly(exact["draws_are_iid"], "The draws are i.i.d. from μ"),
            exactly(
                exact[exact.bound < 1]["within_bound"], "P(miss) ≤ T(1 − σ)^k, where that is < 1"
            ),
            agrees(data[data.part == "sampled"], "Sampled misses against 1 − (1 − (1 − σ)^k)^T"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "The chance of a miss, beside its bound"
        axes = panel(figure, 111, title, "draws in each round, k", "P(some point is missed)", "y")
        for index, (sigma, part) in enumerate(data[data.part == "sampled"].groupby("sigma")):
            means(axes, part, "k", f"sampled, σ = {sigma}", index)
            theory(axes, part["k"], part["bound"], f"$T(1 - σ)^k$, σ = {sigma}", PALETTE[index])


class SfatAndFat(Entry):
    key = "lemma-2"
    title = "Lemma 2: on a small domain, sfat is close to fat"
    statement = (
        "sfat(α) ≤ d · log₂^{1.01}(C n/(α d)), where d = fat(cα). The talk gives no constants; c "
        "= 1/2 and C = 2e follow from the explicit bound 2^{sfat(α)} ≤ Σ C(n, i) m^i over i ≤ d, "
        "with m = max(1, ⌈2/α − 2⌉). The slogan sfat(α) ≤ fat(α) · log₂ n, at one scale, is "
        "false."
    )
    experiment = (
        "The three inequalities are decided at every scale α > 0, from exact profiles. The "
        "lexicographic class is also measured at the scale, just above 1/2, where fat is 1."
    )

    def shards(self) -> list[Row]:
        specs = ["thresholds:n=15", "intervals:n=8", "constants:n=1,m=7", "staircase:n=4,m=4"]
        specs += ["monotone:n=4,m=3", "lipschitz:n=4,m=4", "all_functions:n=3,m=3"]
        specs += [f"random:rows=24,n=5,m=6,seed={self.seed}"]
        return [
            *grid(family=specs),
            *grid(family="lexicographic", n=list(range(2, self.size(6, 7)))),
        ]

    def measure(self, shard: Row) -> Row:
        row: Row = {}
        if n := shard.get("n"):
            H, alpha = dims.families.lexicographic(n), Fraction(2**n, 2 ** (n + 1) - 1)
            row["sfat"] = dims.sfat(H, alpha, workers=1).value
            row["fat"], row["fat_at_half"] = (dims.fat(H, a).value for a in (alpha, alpha / 2))
        else:
            H = from_spec(shard["family"])
        for verdict in check(H, ["lemma-2", "theorem-a", "slogan"], workers=1):
            row[str(verdict.claim.name)] = verdict.verdict
            row[f"{verdict.claim.name}_tightness"] = verdict.tightness
        return row

    def findings(self, data: DataFrame) -> list[Finding]:
        refuting = data[data.family == "lexicographic"]
        return [
            exactly(data["lemma-2"] == "holds", "Lemma 2 holds at every scale"),
            exactly(data["theorem-a"] == "holds", "The explicit bound holds at every scale"),
            exactly(refuting["slogan"] == "violated", "The lexicographic class refutes the slogan"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        part, title = data[data.family != "lexicographic"], "sfat as a share of its bounds"
        axes = panel(figure, 121, title, "sfat / bound, at the tightest scale", "")
        series = {"explicit bound": "theorem-a_tightness", "Lemma 2": "lemma-2_tightness"}
        names = [name.split(":")[0] for name in part["family"]]
        bars(axes, names, {label: part[column] for label, column in series.items()})
        axes.axvline(1, color="black", lw=1)
        part, title = data[data.family == "lexicographic"], "The slogan, at one scale"
        axes = panel(figure, 122, title, "points n of the lexicographic class", "dimension")
        values(axes, part, "n", "sfat", "sfat(α)")
        values(axes, part, "n", "fat", "fat(α)", 1)
        values(axes, part, "n", "fat_at_half", "fat(α/2)", 2)
        theory(axes, part["n"], part["fat"] * np.log2(part["n"]), "fat(α) · log₂ n")
        axes.set_xticks(part["n"])


class LemmasTogether(Entry):
    key = "lemmas-together"
    title = "Lemmas 1 and 2 together: smoothness shrinks the domain"
    statement = (
        "A σ-smooth game takes place, with high probability, on the kT coupled draws. There "
        "sfat(α) is at most fat(α) · log₂(1 + kT(K − 1)) for K values at a point, however large X "
        "is."
    )
    experiment = (
        "Staircases with K = 3 values have fat(1/2) = 1. Games of T = 4 rounds at σ = 1/2 are "
        "coupled with k = 12, for a miss probability of 1% at most, and sfat(1/2) is computed "
        "exactly on X and on each game's draws."
    )

    def shards(self) -> list[Row]:
        return grid(n=doublings(8, self.size(1024, 2048)), T=4, runs=self.size(6, 30))

    def measure(self, shard: Row) -> Row:
        H, rng = dims.families.staircase(shard["n"], 2), np.random.default_rng(self.seed_of(shard))
        k, mu = candidates_needed(shard["T"], 0.5, 0.01), np.full(shard["n"], 1 / shard["n"])
        depths = np.zeros(shard["runs"])
        for run in range(len(depths)):
            pause_point()
            draws = [turn.candidates for turn in coupled_game(mu, 0.5, k, shard["T"], rng)]
            depths[run] = dims.sfat(H.subclass(points=np.unique(draws)), "1/2", workers=1).value
        fat = dims.fat(H, "1/2", workers=1, progress=pause_point).value
        return {
            "k": k,
            "fat": fat,
            "sfat_on_X": dims.sfat(H, "1/2", workers=1, progress=pause_point).value,
            "mean": float(depths.mean()),
            "standard_error": standard_error(depths),
            "largest": float(depths.max()),
            "bound": fat * math.log2(1 + 2 * k * shard["T"]),
        }

    def findings(self, data: DataFrame) -> list[Finding]:
        return [
            exactly(data["largest"] <= data["bound"], "On every sample, sfat is within the bound"),
            exactly(np.diff(data["sfat_on_X"]) >= 1, "On X, sfat rises each time that n doubles"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "sfat on X and on the coupled draws"
        axes = panel(figure, 111, title, "points n", "dimension at scale 1/2", "x")
        values(axes, data, "n", "sfat_on_X", "sfat on X", 1)
        means(axes, data, "n", "sfat on the draws")
        values(axes, data, "n", "fat", "fat on X", 2)
        theory(axes, data["n"], data["bound"], "bound on the draws")


ENTRIES = (Coupling, SfatAndFat, LemmasTogether)
