"""The two players. Each holds the state of all runs, on a leading axis."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from numpy.random import Generator

from dims.errors import InputError
from learners.arguments import whole
from learners.distributions import Distribution
from learners.oracles.base import Examples, Oracle
from learners.oracles.tables import as_oracle
from learners.predictors import Choice, Predictor, Rule

# An independent draw from the learner's law for this round: never the draw that it plays.
Rehearsal: TypeAlias = Callable[[], Predictor]


@dataclass(frozen=True)
class Guarantee:
    """A theorem about a learner. `bound` is None where no explicit constant is known."""

    statement: str
    bound: float | None = None
    quantity: Literal["regret", "mistakes"] = "regret"
    every_run: bool = False  # otherwise the bound is on the expectation
    requires: Literal["nothing", "i.i.d.", "realisable", "smooth"] = "nothing"
    sigma: float = 1.0
    mu: Distribution | None = None

    def covers(self, adversary: Adversary) -> bool:
        """Whether an adversary, once started, meets the theorem's assumption."""
        if self.requires == "smooth" and self.mu is not None:
            return adversary.smoothness(self.mu) >= self.sigma * (1 - 1e-9)
        met = {"i.i.d.": adversary.iid, "realisable": adversary.realisable}
        return met.get(self.requires, True)


class Learner(ABC):
    """After `start`, each round is `commit` and then `observe`.

    `problem` is a class, a `dims.Game` or an oracle. A subclass writes `reset`, `commit` and
    `update`. `commit` takes its randomness from `rng`, and leaves the learner as it was.
    """

    proper = True
    oracle_efficient = False
    draws_once = False  # such noise is safe only against an oblivious adversary
    needs_realisable = False
    margin = 0.5  # a prediction this far from the label is a mistake
    rounds: int
    runs: int

    def __init__(self, problem: Any) -> None:
        self.oracle = as_oracle(problem)

    if not TYPE_CHECKING:  # or every misspelt attribute would pass

        def __getattr__(self, name: str) -> Any:
            advice = "" if "runs" in vars(self) else "; call start(rounds) before playing"
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}{advice}")

    @property
    def name(self) -> str:
        return type(self).__name__

    def start(self, rounds: int, runs: int = 1) -> Self:
        """Forget the past, and tune the parameters for this many rounds."""
        self.rounds, self.runs = whole(rounds, "rounds"), whole(runs, "runs")
        self.reset()
        return self

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def commit(self, rng: Generator) -> Predictor:
        """This round's predictor, chosen before the point is known."""

    def observe(self, x: Any, y: Any) -> None:
        """Learn from the round. In expert, path and matrix games x is None."""
        self.update(self.oracle.examples(x, y, self.runs))

    @abstractmethod
    def update(self, move: Examples) -> None: ...

    def guarantee(self) -> Guarantee:
        """What is proven about this learner, for the number of rounds that it was started with."""
        return Guarantee("none stated")


class Adversary(ABC):
    """A subclass writes `move`, and says which of the theorems' assumptions it meets."""

    oblivious = False
    iid = False
    realisable = False
    sigma = 0.0  # its points are sigma-smooth with respect to `mu`
    mu: Distribution | None = None

    @property
    def name(self) -> str:
        return type(self).__name__

    def start(self, oracle: Oracle, rounds: int, runs: int, rng: Generator) -> None:
        self.oracle, self.rounds, self.runs = oracle, rounds, runs
        self.reset(rng)

    def reset(self, rng: Generator) -> None:  # noqa: B027 - one without state needs none
        """Prepare for a new game."""

    @abstractmethod
    def move(self, t: int, rng: Generator, rehearse: Rehearsal) -> tuple[Any, Any]:
        """The (x, y) of round t = 0, 1, ...: one for each run, or one for all."""

    def smoothness(self, mu: Distribution) -> float:
        """A sigma for which this adversary is sure to be smooth with respect to `mu`."""
        anyone = 1 / mu.points if mu.uniform else float(mu.masses.min())
        return max(anyone, self.sigma * self.mu.share_of(mu) if self.mu else 0)


class Plain(Learner):
    """Lifts a learner written for one run: `make()` returns an object with `commit` and `observe`.

    Its `commit(rng)` returns a hypothesis, as the oracle writes them, or a function of x.
    """

    def __init__(self, problem: Any, make: Callable[[], Any], *, proper: bool = False) -> None:
        super().__init__(problem)
        if not callable(make):
            raise InputError("Plain makes a learner for each run: pass its class, not an instance")
        self._make, self.proper = make, proper

    @property
    def name(self) -> str:
        return getattr(self._make, "__name__", "Plain")

    def reset(self) -> None:
        self._copies = [self._make() for _ in range(self.runs)]

    def commit(self, rng: Generator) -> Predictor:
        plays = [copy.commit(rng) for copy in self._copies]
        if not callable(plays[0]):
            return Choice(self.oracle, self.oracle.checked_hypotheses(plays))
        if self.oracle.moves != "labels":
            raise InputError("this game has no points to predict at: commit to a hypothesis")
        return Rule(
            self.oracle, self.runs, lambda x: [f(at) for f, at in zip(plays, x, strict=True)]
        )

    def update(self, move: Examples) -> None:
        for run, copy in enumerate(self._copies):
            if self.oracle.moves == "labels":
                copy.observe(move.x.item(run), move.y.item(run))
            else:
                costs = self.oracle.moves == "costs"
                copy.observe(None, move.weights[run].copy() if costs else move.x.item(run))
