"""The record of a game."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError
from dims.hypothesis_class import counted
from learners.distributions import LARGEST_MACHINE_POINT
from learners.oracles.base import Examples
from learners.oracles.tables import Table
from learners.protocols import Adversary, Learner
from learners.verdicts import Estimate, Verdict, compare, estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_ROUNDING = 1e-12


class Transcript:
    """Arrays are (runs, rounds). Where the learner's law is known, a loss is its expectation.

    `best` is the least total loss in hindsight. `calls` and `listed` give each round's oracle
    calls and listed examples, as a mean over the runs. `x` is the position of a point or column.
    A game that was cut short says why in `stopped_by`, and has no bound.
    """

    def __init__(self, learner: Learner, adversary: Adversary) -> None:
        self.learner, self.adversary = learner.name, adversary.name
        self.runs, self.rounds, shape = learner.runs, 0, (learner.runs, learner.rounds)
        self.stopped_by: str | None = None
        self.guarantee = learner.guarantee()
        self.bound = self.guarantee.bound if self.guarantee.covers(adversary) else None
        oracle = learner.oracle
        self.moves, self.loss_range, self.margin = oracle.moves, oracle.loss_range, learner.margin
        self.losses, self.best, self.y, self.predictions = np.zeros((4, *shape[::-1])).mT
        self.x = np.zeros(shape, object if oracle.points > LARGEST_MACHINE_POINT else np.int64)
        self.calls, self.listed = np.zeros((2, learner.rounds))
        self._loss = oracle.loss.name
        self._names = oracle.hypothesis_class.points if isinstance(oracle, Table) else None

    def record(
        self, move: Examples, prediction: Any, loss: Any, best: Any, work: tuple[int, int]
    ) -> None:
        t = self.rounds
        self.losses[:, t], self.best[:, t] = loss, best
        self.calls[t], self.listed[t] = work[0] / self.runs, work[1] / self.runs
        if self.moves != "costs":
            self.x[:, t] = move.x[:, 0]
        if self.moves == "labels":
            self.y[:, t], self.predictions[:, t] = move.y[:, 0], prediction
        self.rounds += 1

    def finished(self, stopped_by: str | None = None) -> Self:
        """Keep the rounds that were played, and check them."""
        if stopped_by:
            self.stopped_by, self.bound = stopped_by, None
            for name in ("losses", "best", "x", "y", "predictions", "calls", "listed"):
                setattr(self, name, getattr(self, name)[..., : self.rounds])
        if not (np.abs(self.predictions - 0.5) <= 0.5 + 1e-9).all():
            raise InputError(f"{self.learner} made a prediction outside [0, 1]")
        return self

    @property
    def regret_so_far(self) -> Floats:
        regret: Floats = self.losses.cumsum(axis=1) - self.best
        return regret

    @property
    def regret(self) -> Floats:
        """Each run's final regret."""
        return self.regret_so_far[:, -1]

    @property
    def mistakes_so_far(self) -> Ints:
        if self.moves != "labels":
            raise InputError("a game without labels has no mistakes; see its regret")
        wrong = np.abs(self.predictions - self.y) >= self.margin * (1 - _ROUNDING)
        return wrong.cumsum(axis=1, dtype=np.int64)

    @property
    def mistakes(self) -> Ints:
        """For each run, the rounds in which the prediction missed by the learner's margin."""
        return self.mistakes_so_far[:, -1]

    @property
    def bounded(self) -> Array:
        """The running total of what the guarantee is about: regret, or mistakes."""
        return self.regret_so_far if self.guarantee.quantity == "regret" else self.mistakes_so_far

    def mean_regret(self, confidence: float = 0.95) -> Estimate:
        return estimate(self.regret, confidence)

    def verdict(self, confidence: float = 0.95) -> Verdict:
        """How the runs compare with the learner's explicit bound, if that covers the adversary."""
        final = self.bounded[:, -1]
        _, low, high = estimate(final, confidence)
        if self.guarantee.every_run:
            low = high = final.max()
        return compare(low, high, self.bound, self.trivial_bound)

    @property
    def trivial_bound(self) -> float:
        """What no learner can exceed."""
        return self.rounds * (self.loss_range if self.guarantee.quantity == "regret" else 1)

    def to_frame(self) -> pd.DataFrame:
        """One row for each run and round. Regret and mistakes are running totals."""
        import pandas as pd

        run, t = np.indices(self.losses.shape, sparse=False)
        columns: dict[str, Any] = {"run": run, "round": t + 1}
        if self.moves != "costs":
            columns["x"] = self.x
            if self._names is not None:
                columns["point"] = np.fromiter(self._names, object)[self.x]
        if self.moves == "labels":
            columns |= {"y": self.y, "prediction": self.predictions}
            columns["mistakes"] = self.mistakes_so_far
        columns |= {"loss": self.losses, "regret": self.regret_so_far}
        columns |= {"oracle_calls": self.calls[t], "listed_examples": self.listed[t]}
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()})

    def to_csv(self) -> str:
        from dims.io.output import spreadsheet_safe

        frame = self.to_frame()
        if "point" in frame:
            frame["point"] = frame["point"].map(
                {x: spreadsheet_safe(str(x)) for x in self._names or ()}
            )
        return frame.to_csv(index=False, lineterminator="\n")

    def plot(self) -> Figure:
        """The mean over the runs in each round, their middle 90%, and the bound."""
        from dims.draw import style

        curves, rounds = self.bounded, np.arange(1, self.rounds + 1)
        shown = np.unique(np.linspace(0, self.rounds - 1, 1000).astype(int))
        curves, rounds = curves[:, shown], rounds[shown]
        with style.styled():
            figure = style.new_figure()
            axes = figure.add_subplot(xlabel="round", ylabel=self.guarantee.quantity)
            axes.set_title(style.plain(f"{self.learner} against {self.adversary}"))
            axes.plot(rounds, curves.mean(axis=0), label=f"mean of {counted(self.runs, 'run')}")
            if self.runs > 1:
                low, high = np.quantile(curves, [0.05, 0.95], axis=0)
                axes.fill_between(rounds, low, high, alpha=0.2, lw=0, label="90% of runs")
            if self.bound is not None and self.verdict() != "vacuous":
                axes.axhline(self.bound, color=style.VERMILION, ls="--", label="final bound")
            axes.legend()
        return figure

    def lines(self) -> list[str]:
        interval = " (95% confidence interval)" if self.runs > 1 else ""
        lines = [
            f"{self.learner} against {self.adversary}: {counted(self.rounds, 'round')}, "
            + counted(self.runs, "run")
            + f", on labelled points under the {self._loss} loss" * (self.moves == "labels"),
            f"mean regret: {self.mean_regret()}{interval}",
        ]
        if self.moves == "labels":
            lines.append(f"mistakes: mean {self.mistakes.mean():.2f}, most {self.mistakes.max()}")
        if self.calls.any():
            work = f"{self.calls.sum():,.0f} calls, {self.listed.sum():,.0f} listed examples"
            lines.append(f"oracle work in each run: {work}")
        lines.append(f"guarantee: {self.guarantee.statement}")
        if self.bound is not None:
            bound = f"{self.bound:.2f}".removesuffix(".00")
            lines.append(f"bound on {self.guarantee.quantity}: {bound} ({self.verdict()})")
        elif self.stopped_by:
            lines.append(f"no bound: stopped by {self.stopped_by}")
        elif self.guarantee.bound is not None:
            lines.append(f"no bound: this adversary is not known to be {self.guarantee.requires}")
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def to_json(self) -> dict[str, Any]:
        interval = self.mean_regret()._asdict()
        return {
            "learner": self.learner,
            "adversary": self.adversary,
            "rounds": self.rounds,
            "runs": self.runs,
            "regret": {name: end if math.isfinite(end) else None for name, end in interval.items()},
            "confidence": 0.95,
            "mistakes": self.mistakes.tolist() if self.moves == "labels" else None,
            "oracle_calls": self.calls.sum(),
            "listed_examples": self.listed.sum(),
            "guarantee": self.guarantee.statement,
            "bound_on": self.guarantee.quantity,
            "bound": self.bound,
            "verdict": self.verdict(),
            "stopped_by": self.stopped_by,
        }
