"""What every learner must do, as a check that also works on a user's own."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from dims.arrays import Array
from dims.errors import InputError
from learners.loop import play
from learners.oracles.base import Examples
from learners.predictors import Predictor
from learners.protocols import Adversary, Guarantee, Learner

CONFIDENCE = 0.999


class _Watched(Learner):
    """Passes everything on to a learner, and notes the rules that it breaks."""

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner.oracle)
        self.learner, self.draws_once, self.margin = learner, learner.draws_once, learner.margin
        self.improper = False

    def reset(self) -> None:
        self.learner.start(self.rounds, self.runs)

    def commit(self, rng: Generator) -> Predictor:
        self._predictor = self.learner.commit(rng)
        return self._predictor

    def observe(self, x: Any, y: Any) -> None:
        self.update(self.oracle.examples(x, y, self.runs))
        self.learner.observe(x, y)

    def update(self, move: Examples) -> None:
        if self.learner.proper and not self._is_member(self._predictor, move.x):
            self.improper = True

    def _is_member(self, predictor: Predictor, x: Array) -> bool:
        if predictor.hypothesis is None:
            return False
        try:
            member = self.oracle.checked_hypotheses(list(predictor.hypothesis))
        except InputError:
            return False
        return np.array_equal(predictor.values(x), self.oracle.values(member, x))

    def guarantee(self) -> Guarantee:
        return self.learner.guarantee()


def violations(
    make: Callable[[], Learner], adversary: Adversary, rounds: int, *, runs: int = 16, seed: int = 0
) -> dict[str, str]:
    """The rules that the learners from `make()` break, each with a reason; empty if they conform.

    >>> from learners import BestResponse, Experts, Hedge
    >>> violations(lambda: Hedge(Experts(5)), BestResponse(), rounds=50)
    {}
    """
    watched, broken = _Watched(make()), {}
    first, restarted, other = (
        play(learner, adversary, rounds, runs=runs, seed=seed)
        for learner in (watched, watched, make())
    )
    if not (first.to_frame().equals(other.to_frame()) and (first.losses == restarted.losses).all()):
        broken["seeding"] = "the same seed gave different games"
    if watched.improper:
        broken["properness"] = "it says that it is proper, and played no member of the class"
    if watched.learner.oracle_efficient and not first.calls.any():
        broken["oracle use"] = "it says that it is oracle-efficient, and never called the oracle"
    if first.verdict(CONFIDENCE) == "violated":
        mean, quantity = first.bounded[:, -1].mean(), first.guarantee.quantity
        broken["bound"] = f"mean {quantity} {mean:.2f} against a bound of {first.bound:.2f}"
    return broken
