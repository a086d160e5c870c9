"""Sharing time between claims: each measure gets a moment, then more if a verdict needs it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction

from dims.errors import TooLargeError
from dims.run import Budget, Stopped
from proofs_checks.claims.claim import Claim
from proofs_checks.claims.intervals import INFINITY
from proofs_checks.claims.knowledge import Knowledge
from proofs_checks.claims.scales import Piece
from proofs_checks.claims.verdicts import Verdict, judge
from proofs_checks.jobs.pauses import pausing_for

FIRST_SECONDS = 0.1
GROWTH = 8
LAST_SECONDS = 1e9  # if even this does not help, a measure only gives bounds
SECONDS_FOR_MINOR_CLAIMS = 0.5
SECONDS_FOR_EXACT_SIDES = 3.0  # after this, a settled claim is shown with the bounds at hand
SECONDS_TO_JUDGE = 0.25  # allowed to each claim even when the time is up


@dataclass
class Case:
    """One claim being decided. Its `verdict` is right at every moment."""

    claim: Claim
    knowledge: Knowledge
    alpha: Fraction | None
    _: KW_ONLY
    asked: bool  # if not, a class too large for a measure only leaves the claim undecided
    minor: bool  # if so, it only gets a moment

    def __post_init__(self) -> None:
        self.verdict = Verdict(self.claim, "undecided", reason="not reached")
        self._pieces: list[Piece] = []
        self._unsettled: list[Piece] = []
        self._abandoned = False

    def advance(self, seconds: float, spent: float = 0) -> bool:
        """Give one piece up to `seconds` for each measure. False if there was nothing to try.

        `spent` is the time that the rounds have taken so far.
        """
        if self._abandoned:
            return False
        try:
            self._update()  # work for another claim may have settled this one
            pieces, until = self._unsettled, SECONDS_FOR_MINOR_CLAIMS if self.minor else INFINITY
            if not pieces and not self.minor:
                pieces, until = self._pieces, SECONDS_FOR_EXACT_SIDES
            if not seconds or not self.knowledge.budget.remaining or spent >= until:
                return False
            seconds = min(seconds, until - spent)
            return any(self.knowledge.tighten(self.claim, piece, seconds) for piece in pieces)
        except (Stopped, TooLargeError) as limit:
            if isinstance(limit, TooLargeError) and self.asked:
                raise
            if not self._pieces:
                reason = f"stopped by {limit}" if isinstance(limit, Stopped) else str(limit)
                self.verdict = Verdict(self.claim, "undecided", reason=reason)
            self._abandoned = True
            return False

    def _update(self) -> None:
        pieces = self.knowledge.pieces(self.claim, self.alpha, FIRST_SECONDS)
        if pieces != self._pieces:
            limit = max(self.knowledge.budget.remaining, SECONDS_TO_JUDGE)
            with pausing_for(Budget(time_limit=limit)):
                self.verdict, self._unsettled = judge(self.claim, pieces)
            self._pieces = pieces


def decide(cases: Sequence[Case], budget: Budget) -> None:
    """Work in rounds of growing length, so that one hard measure cannot starve the others."""
    for case in cases:
        case.advance(0)
    # That first pass paid for imports, which a slow machine should not lose verdicts to.
    seconds, started = FIRST_SECONDS, budget.elapsed
    while seconds < LAST_SECONDS:
        end, worked = budget.elapsed + GROWTH * seconds, True
        while worked and budget.elapsed < end:
            worked = sum(case.advance(seconds, budget.elapsed - started) for case in cases) > 0
        seconds *= GROWTH
    for case in cases:
        case.advance(0)
