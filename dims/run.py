"""One calculation in progress: its options, its clock, and the bounds proven so far."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypedDict, TypeVar, get_args

from dims.compiling import clock
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.result import Interrupted, Result, Witness

if TYPE_CHECKING:
    from dims.version_spaces import VersionSpaces

Method: TypeAlias = Literal["auto", "search", "ilp", "greedy"]
Progress: TypeAlias = bool | Callable[[str], None]
W = TypeVar("W", bound=Witness)

METHODS = get_args(Method)
CERTIFIED = ("vc", "littlestone", "fat", "sfat", "pseudo", "sequential_pseudo", "structure")
MAX_WORKERS = 256
SECONDS_BETWEEN_REPORTS = 0.25


class Options(TypedDict, total=False):
    """The keyword-only options of every calculator."""

    method: Method
    time_limit: float | None  # seconds
    workers: int | None  # default: all cores
    proof: bool
    progress: Progress  # True shows a status line; a function is given its text


class Stopped(Exception):
    """A limit was reached. Engines let this pass, and `Run.solve` turns it into bounds."""


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Budget:
    """Validated options and a running clock. Long loops call `check` every few milliseconds."""

    def __init__(
        self,
        *,
        method: Method = "auto",
        time_limit: float | None = None,
        workers: int | None = None,
        proof: bool = False,
        progress: Progress = False,
    ) -> None:
        if method not in METHODS:
            raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
        if time_limit is not None and not (
            isinstance(time_limit, numbers.Real) and time_limit >= 0
        ):
            raise InputError(f"the time limit must be 0 or more seconds, not {time_limit!r}")
        if workers is not None and not (
            isinstance(workers, numbers.Integral) and 1 <= workers <= MAX_WORKERS
        ):
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {workers!r}")
        self.method = method
        self.workers = int(workers or available_cores())
        self.proof = proof
        self.progress = progress
        self._started = clock()
        self._deadline = self._started + (math.inf if time_limit is None else float(time_limit))
        self._next_report = self._started + SECONDS_BETWEEN_REPORTS if progress else math.inf

    @property
    def elapsed(self) -> float:
        return clock() - self._started

    @property
    def remaining(self) -> float:
        """Seconds left; infinite without a limit."""
        return max(self._deadline - clock(), 0.0)

    def refuse_proof(self, what: str) -> None:
        """Called, before the work, by a calculation that has no certificate."""
        if self.proof:
            raise InputError(
                f"there is no certificate for {what}; there are for {', '.join(CERTIFIED)}"
            )

    def status(self) -> str:
        return "working"

    def check(self) -> None:
        """Report progress when that is due, and raise `Stopped` when the time is up."""
        now = clock()
        if now >= self._next_report:
            self._next_report = now + SECONDS_BETWEEN_REPORTS
            self.report(f"{self.status()} after {self.elapsed:.0f} s")
        if now >= self._deadline:
            raise Stopped("the time limit")

    def report(self, text: str) -> None:
        if callable(self.progress):
            self.progress(text)
        elif self.progress:
            from dims.status_line import show

            show(text)

    def close(self) -> None:
        """Take down the status line."""
        if self.progress is True:
            from dims.status_line import hide

            hide()


class Run(Budget, Generic[W]):
    """A budget with bounds. Create it first, so that reading the class is on the clock."""

    measure: str
    hypothesis_class: HypothesisClass
    alpha: Fraction | None
    witness: W
    lower: int
    upper: int
    min_gap: Fraction | None = None  # a d-structure is sought among the columns with this gap
    version_spaces: VersionSpaces | None = None  # the tree search's memo, for the proof to reuse
    _refutation: list[Any] | None = None

    def start(
        self,
        measure: str,
        hypothesis_class: HypothesisClass,
        lower: int,
        upper: int,
        witness: W,
        alpha: Fraction | None = None,
    ) -> None:
        """Begin with bounds that need no search."""
        self.measure, self.hypothesis_class, self.alpha = measure, hypothesis_class, alpha
        self.lower, self.upper, self.witness = lower, upper, witness
        if measure not in CERTIFIED:
            self.refuse_proof(measure)
        elif self.proof:
            from dims.certificates.class_format import require_certifiable

            require_certifiable(hypothesis_class)

    @property
    def settled(self) -> bool:
        return self.lower == self.upper

    def status(self) -> str:
        if self.proof and self.settled:
            return f"proving {self.measure} = {self.lower}"
        return f"{self.lower} <= {self.measure} <= {self.upper}"

    def at_least(self, lower: int, witness: W | None = None) -> None:
        """Record a proven lower bound, with its witness if the measure is a maximum."""
        if lower > self.lower:
            self.witness, self.lower = self.witness if witness is None else witness, lower
            self._require_consistent()

    def at_most(self, upper: int, witness: W | None = None) -> None:
        """Record a proven upper bound, with its witness if the measure is a minimum."""
        if upper < self.upper:
            self.witness, self.upper = self.witness if witness is None else witness, upper
            self._require_consistent()

    def _require_consistent(self) -> None:
        if self.lower > self.upper:
            raise AssertionError(f"the proven bounds conflict, which is a bug: {self.status()}")

    def solve(self, engine: Callable[[], None]) -> Result[W]:
        """Let `engine` tighten the bounds until it returns, a limit stops it, or Ctrl-C."""
        try:
            if not self.settled:
                engine()
            if self.proof and self.settled:
                from dims.certificates.refutations import refute

                self._refutation = refute(self)
        except Stopped as limit:
            return self.result(str(limit))
        except KeyboardInterrupt:
            raise Interrupted(self.result("an interrupt")) from None
        finally:
            self.close()
        return self.result(f"method {self.method}")

    def result(self, stopped_by: str) -> Result[W]:
        certificate = None
        if self.proof:
            from dims.certificates import Certificate

            certificate = Certificate.of(self, self._refutation, stopped_by)
        return Result(
            self.measure,
            self.hypothesis_class,
            self.lower,
            self.upper,
            self.witness,
            self.alpha,
            self.method,
            None if self.settled else stopped_by,
            certificate,
        )
