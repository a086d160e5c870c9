"""The lecture's d-structures: finding them, and learning with them."""
# ruff: noqa: RUF001

from __future__ import annotations

from functools import reduce

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame

import dims
import learners
from dims.draw.style import PALETTE
from dims.structure.witness import Structure
from proofs_checks.jobs import pause_point
from proofs_checks.report.entry import Entry, Row, doublings, grid
from proofs_checks.report.findings import Finding, below_bound, exactly, growth
from proofs_checks.report.plots import means, panel, theory, values


def planted_game(d: int, others: int, seed: int) -> tuple[dims.Game, set[int]]:
    """2^d rows of 0/1 losses, and the d columns that show every pattern among random others.

    The others are balanced too, so that counting a column's ones does not give the d away.
    """
    rng, patterns = np.random.default_rng(seed), dims.families.cube(d).codes
    decoys = rng.permuted(np.tile(patterns[:, :1], others), axis=0)
    order = rng.permutation(d + others)
    return dims.Game(np.hstack([patterns, decoys])[:, order]), set(
        np.flatnonzero(order < d).tolist()
    )


class Detection(Entry):
    key = "planted-structures"
    title = "Definition 2.4: finding a planted d-structure"
    statement = (
        "A d-structure is a set of d columns on which all rows differ. Finding the smallest is a "
        "set cover problem. With 0/1 losses it has at least log₂ N columns."
    )
    experiment = (
        "A game has 2^d rows that differ on d planted columns, hidden among 100 random balanced "
        "ones. The greedy and the exact search are given the matrix alone."
    )

    def shards(self) -> list[Row]:
        return grid(planted=list(range(3, 9)), game=list(range(self.size(5, 20))))

    def measure(self, shard: Row) -> Row:
        game, planted = planted_game(shard["planted"], 100, self.seed_of(shard))
        greedy = dims.d_structure(game, method="greedy", workers=1, progress=pause_point)
        best = dims.d_structure(game, workers=1, progress=pause_point)
        return {
            "greedy": greedy.upper,
            "exact": best.value,
            "separates": all(
                len(np.unique(game.codes[:, found.witness.columns], axis=0)) == len(game)
                for found in (greedy, best)
            ),
            "found_the_planted_columns": set(best.witness.columns) == planted,
        }

    def findings(self, data: DataFrame) -> list[Finding]:
        return [
            exactly(data["exact"] == data["planted"], "The exact search finds the planted size"),
            exactly(data["separates"], "Both searches give columns on which all rows differ"),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        mean = data.groupby("planted", as_index=False).mean()
        axes = panel(figure, 121, "The size found", "planted d", "mean size")
        values(axes, mean, "planted", "exact", "exact")
        values(axes, mean, "planted", "greedy", "greedy", 1)
        theory(axes, mean["planted"], mean["planted"], "planted")
        axes.set_xticks(mean["planted"])
        axes = panel(figure, 122, "The columns found", "planted d", "share of games")
        values(
            axes,
            mean,
            "planted",
            "found_the_planted_columns",
            "exact search gives the planted columns",
        )
        axes.set_xticks(mean["planted"])


class StructureRegret(Entry):
    key = "theorem-2-5"
    title = "Theorem 2.5: a d-structure gives regret d√T"
    statement = (
        "With 0/1 losses and a d-structure, Generalized FTPL hallucinates only those d columns "
        "and has expected regret at most d√(2T). The noise is redrawn each round, which adaptive "
        "adversaries require; the notes draw it once."
    )
    experiment = (
        "The game is a planted one with 20 other columns and every column's opposite, and the "
        "learner is given its smallest structure. For 1,000 rounds the adversary plays random "
        "opposites of that structure's columns, a choice made to turn the noise against the "
        "learner, or the best response."
    )

    def shards(self) -> list[Row]:
        names = ["opposite columns", "best response"]
        return grid(adversary=names, d=[2, 3, 4, 5, 6, 7], T=1000, runs=self.size(24, 200))

    def measure(self, shard: Row) -> Row:
        half = planted_game(shard["d"], 20, self.seed)[0].codes
        game, count = dims.Game(np.hstack([half, 1 - half])), half.shape[1]
        structure = dims.d_structure(game, workers=1, progress=pause_point)
        opposite = np.isin((np.arange(2 * count) + count) % (2 * count), structure.witness.columns)
        adversary: learners.Adversary = learners.IID(opposite / structure.value)
        if shard["adversary"] == "best response":
            adversary = learners.BestResponse()
        return self.play(shard, self.learner("GeneralizedFTPL", game, structure), adversary)

    def findings(self, data: DataFrame) -> list[Finding]:
        return [
            below_bound(data, "Generalized FTPL"),
            *(
                growth(part, "d", f"Against {name}, in d", upper=part["d"], rival=2)
                for name, part in data.groupby("adversary", sort=False)
            ),
        ]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        title = "Regret against d, beside the bound"
        axes = panel(figure, 111, title, "size of the structure d", "regret")
        for index, (name, part) in enumerate(data.groupby("adversary", sort=False)):
            means(axes, part, "d", f"against {name}", index)
        theory(axes, part["d"], part["bound"], "d √(2T)")


class Auction(Entry):
    key = "auction"
    title = "With real losses, the smallest structure need not be the best"
    statement = (
        "If each column of the structure takes at most κ values, at least δ apart, and losses lie "
        "in [0, 1], the expected regret is at most d √(2T (κ − 1)/δ). So d alone does not decide."
    )
    experiment = (
        "A seller prices four items at 1 or 2, for buyers whose additive values are 0, 1 or 2. "
        "Generalized FTPL plays with the fewest columns, with those of the best bound, and with "
        "all 81. Uniform buyers have each value equally often, so all prices earn the same. "
        "Skewed ones, chosen to set the "
        "structures apart, have the chances 0.2, 0.6, 0.2 for two items and 0.2, 0.1, 0.7 for the "
        "others. Regret and bounds are in units of revenue, whose range is 8. The theorem ranks "
        "the bounds, not the regrets, and at these T none is below the regret of random prices."
    )
    names = ("smallest", "best bound", "all columns")

    def shards(self) -> list[Row]:
        rounds = doublings(256, self.size(4096, 16384))
        return grid(
            structure=list(self.names),
            buyers=["uniform", "skewed"],
            T=rounds,
            runs=self.size(24, 64),
        )

    def measure(self, shard: Row) -> Row:
        game = dims.families.item_pricing(4, 2)
        structure = Structure(game, tuple(range(game.shape[1])))
        if shard["structure"] == "smallest":
            structure = dims.d_structure(game, workers=1).witness
        elif shard["structure"] == "best bound":
            structure = dims.structure.best_regret(game, workers=1).structure
        frugal, keen = [0.2, 0.6, 0.2], [0.2, 0.1, 0.7]  # the chances of the values 0, 1 and 2
        skewed = reduce(np.kron, np.array([frugal, keen, frugal, keen]))
        buyers = learners.IID(skewed if shard["buyers"] == "skewed" else None)
        row = self.play(shard, self.learner("GeneralizedFTPL", game, structure), buyers)
        return row | {"d": structure.d, "kappa": structure.kappa, "delta": str(structure.delta)}

    def findings(self, data: DataFrame) -> list[Finding]:
        return [below_bound(data[data.structure == name], name.capitalize()) for name in self.names]

    def draw(self, figure: Figure, data: DataFrame) -> None:
        bounds = panel(figure, 131, "The bounds", "rounds T", "bound on regret", "xy")
        for place, (buyers, games) in enumerate(data.groupby("buyers", sort=False)):
            axes = panel(figure, 132 + place, f"Regret, {buyers} buyers", "rounds T", "regret", "x")
            for index, (name, part) in enumerate(games.groupby("structure", sort=False)):
                means(axes, part, "T", str(name), index)
        for index, (name, part) in enumerate(games.groupby("structure", sort=False)):
            label = f"{name}: d = {part['d'].iloc[0]}, κ = {part['kappa'].iloc[0]}"
            theory(bounds, part["T"], part["bound"], label, PALETTE[index])
        theory(bounds, part["T"], part["trivial_bound"], "vacuous above this", line=":")


ENTRIES = (Detection, StructureRegret, Auction)
