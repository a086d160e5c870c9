"""The one game loop."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from dims.errors import InputError, TooLargeError
from dims.result import Interrupted
from learners.arguments import require_room, whole
from learners.oracles.base import Examples, History, Oracle
from learners.oracles.tables import Listed
from learners.protocols import Adversary, Learner
from learners.transcript import Transcript

MAX_PLAYS = 20_000_000  # rounds times runs


def play(
    learner: Learner,
    adversary: Adversary,
    rounds: int,
    *,
    runs: int = 1,
    seed: int = 0,
    on_round: Callable[[int], None] | None = None,
) -> Transcript:
    """Play `runs` independent games together. The same arguments give the same transcript.

    After Ctrl-C, `dims.Interrupted` holds the rounds that were played as its `result`.

    >>> from learners import SOA, TreeAdversary
    >>> play(SOA([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]), TreeAdversary(), 9).mistakes
    array([2])
    """
    if not isinstance(learner, Learner):
        raise InputError("the learner must be a Learner: lift your own with Plain(H, YourClass)")
    if not isinstance(adversary, Adversary):
        raise InputError("the adversary must be an instance of Adversary, such as IID()")
    rounds, runs, oracle = whole(rounds, "rounds"), whole(runs, "runs"), learner.oracle
    if rounds * runs > MAX_PLAYS:
        raise TooLargeError(f"rounds times runs is past the limit of {MAX_PLAYS:,}")
    if oracle.moves == "costs":
        require_room(runs * oracle.points, "the costs of all runs")
    learners_rng, adversarys_rng = np.random.default_rng(whole(seed, "the seed", 0)).spawn(2)
    best_after = _comparator(oracle, runs)
    adversary.start(oracle, rounds, runs, adversarys_rng)
    if learner.draws_once and not adversary.oblivious:
        raise InputError(f"{adversary.name} adapts, and could learn noise that is drawn only once")
    learner.start(rounds, runs)
    transcript = Transcript(learner, adversary)
    rehearse = partial(learner.commit, adversarys_rng)
    try:
        for t in range(rounds):
            x, y = adversary.move(t, adversarys_rng, rehearse)
            move = oracle.examples(x, y, runs)
            calls, listed = oracle.calls, oracle.listed
            loss, prediction = learner.commit(learners_rng).score(move)
            learner.observe(x, y)
            work = oracle.calls - calls, oracle.listed - listed
            transcript.record(move, prediction, loss, best_after(move), work)
            if on_round:
                on_round(t + 1)
    except KeyboardInterrupt:
        if not transcript.rounds:
            raise
        raise Interrupted(transcript.finished("an interrupt")) from None
    return transcript.finished()


def _comparator(oracle: Oracle, runs: int) -> Callable[[Examples], object]:
    """A function that takes each move in turn, and gives the least total loss in hindsight."""
    if isinstance(oracle, Listed):
        require_room(runs * oracle.size, "the losses of all runs")
        totals, every_run = np.zeros((runs, oracle.size)), np.arange(runs)

        def from_totals(move: Examples) -> object:
            np.add(totals, oracle.totals(move), out=totals)
            return totals[every_run, totals.argmin(axis=1)]

        return from_totals
    history = History(oracle, runs)

    def from_oracle(move: Examples) -> object:
        history.add(move)
        return oracle.solve(history.examples).value

    return from_oracle
