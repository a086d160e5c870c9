"""The fat-shattering dimensions at every scale, as step functions."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np

from dims import sequential, shattering
from dims.arrays import Ints
from dims.errors import InputError
from dims.exact import Number, as_scale, brief_number, format_number
from dims.hypothesis_class import ClassLike, HypothesisClass, as_class
from dims.result import Interrupted
from dims.run import Budget, Method, Options, Run, Stopped
from dims.splits import SplitRule
from dims.witnesses import ShatteredSet, ShatteredTree

Shattered: TypeAlias = ShatteredSet | ShatteredTree

SURVEYED_SHARES = [Fraction(k, 8) for k in (0, 2, 4, 1)]  # of the range of the values


@dataclass(frozen=True)
class Step:
    """The bounds for every scale with `start < alpha <= end`. `witness` is shattered at `end`."""

    start: Fraction
    end: Fraction
    lower: int
    upper: int
    witness: Shattered


@dataclass(frozen=True, repr=False, eq=False)
class Profile:
    """Steps by increasing scale. Past the last one, the dimension is 0 (-1 for the empty class)."""

    measure: str
    hypothesis_class: HypothesisClass
    steps: tuple[Step, ...]
    stopped_by: str | None = None

    @property
    def exact(self) -> bool:
        return all(step.lower == step.upper for step in self.steps)

    def at(self, alpha: Number) -> tuple[int, int]:
        """The lower and the upper bound at one scale."""
        scale = as_scale(alpha)
        for step in self.steps:
            if scale <= step.end:
                return step.lower, step.upper
        return self._last_value, self._last_value

    @property
    def _last_value(self) -> int:
        return min(len(self.hypothesis_class) - 1, 0)

    def lines(self) -> list[str]:
        lines = []
        for step in self.steps:
            value = f"{self.measure} = {step.lower}"
            if step.lower < step.upper:
                value = f"{step.lower} <= {self.measure} <= {step.upper}"
            scales = f"{brief_number(step.start)} < alpha <= {brief_number(step.end)}"
            lines.append(f"{value} for {scales}")
        end = brief_number(self.steps[-1].end) if self.steps else "0"
        lines.append(f"{self.measure} = {self._last_value} for alpha > {end}")
        return lines + [f"(stopped by {self.stopped_by})"] * (not self.exact)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        from dims.draw.notebook import as_html

        return as_html(self)

    def to_json(self) -> dict[str, Any]:
        steps = [
            {
                "start": format_number(step.start),
                "end": format_number(step.end),
                "lower": step.lower,
                "upper": step.upper,
                "witness": step.witness.to_json(),
            }
            for step in self.steps
        ]
        summary = {"measure": self.measure, "exact": self.exact, "stopped_by": self.stopped_by}
        return {**summary, "steps": steps}


def profile(
    rows: ClassLike, measure: Literal["fat", "sfat"] = "fat", **options: Unpack[Options]
) -> Profile:
    """The fat or sfat dimension at all scales at once.

    Each step's end is found by bisection over the differences between values.

    >>> profile([[0], [1], [2], [3]], "sfat")
    sfat = 2 for 0 < alpha <= 1
    sfat = 1 for 1 < alpha <= 3
    sfat = 0 for alpha > 3
    """
    if measure not in ("fat", "sfat"):
        raise InputError(f"a profile is of fat or sfat, not {measure!r}")
    budget, hypothesis_class = Budget(**options), as_class(rows)
    budget.refuse_proof("a profile")
    hypothesis_class.require_numeric(measure)
    staircase = _Staircase(hypothesis_class, measure, budget)
    try:
        # A quick pass first, so that one hard step does not leave all the others unknown.
        if budget.method != "ilp":
            staircase.survey()
            staircase.bisect("greedy")
        if budget.method != "greedy":
            staircase.bisect(budget.method)
    except Stopped as limit:
        return staircase.profile(str(limit))
    except KeyboardInterrupt:
        raise Interrupted(staircase.profile("an interrupt")) from None
    finally:
        budget.close()
    return staircase.profile(f"method {budget.method}")


class _Staircase:
    """For each value d from 1 on: the dimension is at least d at the scales up to `reached[d]`,
    and below d at those past `possible[d]`."""

    def __init__(self, hypothesis_class: HypothesisClass, measure: str, budget: Budget) -> None:
        self._class, self._measure, self._budget = hypothesis_class, measure, budget
        self._kind = ShatteredSet if measure == "fat" else ShatteredTree
        rows, points = hypothesis_class.shape
        most = min(rows.bit_length() - 1, points if measure == "fat" else rows)
        self._values = range(1, most + 1)
        self._reached = dict.fromkeys(self._values, Fraction(0))
        self._witnesses: dict[int, Shattered] = {0: self._kind(hypothesis_class)}
        labels = hypothesis_class.labels
        self._span = labels.number(-1) - labels.number(0) if most > 0 else Fraction(0)
        self._possible = dict.fromkeys(self._values, self._span)

    def survey(self) -> None:
        """Greedy bounds at a few scales across the range, so that a short limit leaves a shape."""
        for share in SURVEYED_SHARES if self._span else ():
            alpha = self._difference_from(share * self._span or None)
            self._tighten(alpha, *self._bounds(alpha), "greedy")

    def bisect(self, method: Method) -> None:
        for value in self._values:
            ceiling = self._possible[value]
            while self._reached[value] < ceiling:
                low = self._reached[value]
                # The smallest scale comes first, since it rules out most values altogether.
                alpha = self._difference_from((low + ceiling) / 2 if low else None)
                self._tighten(alpha, value - 1, value, method)
                if self._reached[value] < alpha:
                    ceiling = self._difference_before(alpha)
            if not self._reached[value]:
                return

    def _bounds(self, alpha: Fraction) -> tuple[int, int]:
        lower = sum(scale >= alpha for scale in self._reached.values())
        return lower, sum(scale >= alpha for scale in self._possible.values())

    def _tighten(self, alpha: Fraction, floor: int, ceiling: int, method: Method) -> None:
        """Find out which of the values above `floor`, up to `ceiling`, are reached at `alpha`."""
        run = _Probe(self._budget, method)
        run.start(self._measure, self._class, floor, ceiling, self._witnesses[0], alpha)
        run.check()
        try:
            (shattering if self._measure == "fat" else sequential).tighten(
                run, SplitRule(alpha=alpha)
            )
        finally:
            if run.lower > floor:
                self._record(run.lower, run.witness)
            if run.upper < ceiling:
                before = self._difference_before(alpha)
                for value in self._values[run.upper :]:
                    self._possible[value] = min(self._possible[value], before)

    def _record(self, value: int, witness: Shattered) -> None:
        for smaller in reversed(self._values[:value]):
            witness = witness.shortened(smaller)
            margin = self._gap(witness.splits.below, witness.splits.above, np.min)
            if margin > self._reached[smaller]:
                self._reached[smaller] = margin
                self._witnesses[smaller] = self._kind(
                    self._class, SplitRule(alpha=margin), witness.splits
                )

    def _difference_from(self, alpha: Fraction | None) -> Fraction:
        """The least difference of two labels that is `alpha` or more (default: positive)."""
        above = SplitRule(alpha=alpha).first_above(self._class.labels)
        below = np.flatnonzero(above < len(above))
        return self._gap(below, above[below], np.min)

    def _difference_before(self, alpha: Fraction) -> Fraction:
        """The greatest difference of two labels that is less than `alpha`."""
        above = self._class.labels.first_above(alpha)
        return self._gap(np.arange(len(above)), above - 1, np.max)

    def _gap(self, below: Ints, above: Ints, extreme: Callable[..., Any]) -> Fraction:
        labels = self._class.labels
        gaps = labels.numerators[above] - labels.numerators[below]
        return Fraction(np.asarray(extreme(gaps)).item()) / labels.denominator

    def profile(self, stopped_by: str) -> Profile:
        steps = []
        for start, end in pairwise(
            sorted({Fraction(0), *self._reached.values(), *self._possible.values()})
        ):
            lower, upper = self._bounds(end)
            steps.append(Step(start, end, lower, upper, self._witnesses[lower]))
        exact = all(step.lower == step.upper for step in steps)
        return Profile(self._measure, self._class, tuple(steps), None if exact else stopped_by)


class _Probe(Run[Any]):
    """One question of a profile, on the profile's clock."""

    def __init__(self, budget: Budget, method: Method) -> None:
        super().__init__(method=method, time_limit=budget.remaining, workers=budget.workers)
        self._budget = budget

    def check(self) -> None:
        self._budget.check()
