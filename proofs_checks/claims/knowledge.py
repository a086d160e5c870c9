"""The bounds proven so far on the measures of one class. They are tightened only on demand."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

import dims
from dims.hypothesis_class import HypothesisClass
from dims.run import Budget, Options
from proofs_checks.claims.claim import Formula
from proofs_checks.claims.intervals import INFINITY, End, Interval, exactly
from proofs_checks.claims.scales import Piece, member, merged, up_to
from proofs_checks.claims.staircases import Staircase, Step, gaps_around
from proofs_checks.claims.syntax import Quantity
from proofs_checks.claims.vocabulary import Definition, calculate, span

PROFILED = ("fat", "sfat")


class Knowledge:
    """Formulas that share one of these must give each name the same meaning."""

    def __init__(self, hypothesis_class: HypothesisClass, budget: Budget) -> None:
        self.hypothesis_class = hypothesis_class
        self.budget = budget
        self._fixed: dict[Quantity, Interval] = {}
        self._staircases: dict[tuple[str, bool], Staircase] = {}
        self._seconds_given: dict[Hashable, float] = {}

    def pieces(self, formula: Formula, alpha: Fraction | None, seconds: float) -> list[Piece]:
        """One piece at `alpha`, or pieces that cover all scales, the finest first.

        A measure that nothing is known of yet gets `seconds` to be computed.
        """
        if alpha is not None or not formula.has_scale:
            a = alpha or Fraction(1)
            values = {q: self._at(formula, q.at(a), seconds) for q in formula.quantities}
            return [Piece(exactly(a), values)]
        fixed = {q: self._at(formula, q, seconds) for q in formula.quantities if not q.follows_a}
        moving = [
            (q, q.scale, self._staircase(formula, q, seconds))
            for q in formula.quantities
            if q.follows_a and q.scale
        ]
        ends = {_times(end, 1 / c) for _, c, staircase in moving for end in staircase.breakpoints()}
        pieces = []
        for low, high in itertools.pairwise(sorted(ends | {0, INFINITY})):
            known = fixed | {q: s.bounds(low * c, _times(high, c)) for q, c, s in moving}
            pieces.append(Piece(up_to(low, high), {q: known[q] for q in formula.quantities}))
        return merged(pieces)

    def tighten(self, formula: Formula, piece: Piece, seconds: float) -> bool:
        """Give each loose quantity of the piece `seconds`. False if all have had as much."""
        worked = False
        for quantity, bounds in piece.values.items():
            definition = formula.definitions[quantity.name]
            if bounds.is_exact:
                continue
            if piece.scales.is_exact or not quantity.follows_a:
                worked |= self._compute(definition, quantity.at(piece.scales.low), seconds)
            elif quantity.name in PROFILED:
                worked |= self._profile(quantity, seconds)
            elif quantity.scale:
                start, end = (_times(a, quantity.scale) for a in piece.scales[:2])
                # The coarse end comes first: its value is a lower bound for the whole piece.
                worked |= self._sample(definition, quantity, end, seconds) or self._sample(
                    definition, quantity, member(_middle(start, end)), seconds
                )
        return worked

    @cached_property
    def _dual(self) -> HypothesisClass:
        return self.hypothesis_class.dual()

    def subject(self, quantity: Quantity) -> HypothesisClass:
        return self._dual if quantity.dual else self.hypothesis_class

    def _at(self, formula: Formula, quantity: Quantity, seconds: float) -> Interval:
        if quantity not in self._fixed:
            self._compute(formula.definitions[quantity.name], quantity, seconds)
        return self._fixed[quantity]

    def _staircase(self, formula: Formula, quantity: Quantity, seconds: float) -> Staircase:
        if (quantity.name, quantity.dual) not in self._staircases:
            self._staircases[quantity.name, quantity.dual] = Staircase()
            subject = self.subject(quantity)
            if quantity.name in PROFILED:
                self._profile(quantity, seconds)
            else:
                numbers = subject.labels.numerators
                finest = min((numbers[1:] - numbers[:-1]).tolist(), default=1)
                for alpha in (Fraction(finest, subject.labels.denominator), span(subject) + 1):
                    self._sample(formula.definitions[quantity.name], quantity, alpha, seconds)
        return self._staircases[quantity.name, quantity.dual]

    def _compute(self, definition: Definition, quantity: Quantity, seconds: float) -> bool:
        def work(options: Options) -> bool:
            new = calculate(definition, self.subject(quantity), quantity.scale, **options)
            old = self._fixed.get(quantity, new)
            self._fixed[quantity] = Interval(max(old.low, new.low), min(old.high, new.high))
            return new.is_exact

        return self._attempt(quantity, seconds, work)

    def _profile(self, quantity: Quantity, seconds: float) -> bool:
        def work(options: Options) -> bool:
            measure: Any = quantity.name
            profile = dims.profile(self.subject(quantity), measure, **options)
            steps = [Step(s.start, s.end, Interval(s.lower, s.upper)) for s in profile.steps]
            # Past the last step the value is 0, or -1 if the class is empty, as a dual can be.
            last = exactly(0 if len(profile.hypothesis_class) else -1)
            steps.append(Step(steps[-1].end if steps else 0, INFINITY, last))
            self._staircases[quantity.name, quantity.dual].steps += steps
            return profile.exact

        return self._attempt((quantity.name, quantity.dual), seconds, work)

    def _sample(
        self, definition: Definition, quantity: Quantity, alpha: End, seconds: float
    ) -> bool:
        subject = self.subject(quantity)
        alpha = min(alpha, span(subject) + 1)
        start, end = gaps_around(subject, alpha)

        def work(options: Options) -> bool:
            bounds = calculate(definition, subject, alpha, **options)
            self._staircases[quantity.name, quantity.dual].steps.append(Step(start, end, bounds))
            return bounds.is_exact

        return self._attempt((quantity.name, quantity.dual, end), seconds, work)

    def _attempt(self, task: Hashable, seconds: float, work: Callable[[Options], bool]) -> bool:
        """Run `work`, which says whether its answer is exact, unless it has had as long before."""
        if self._seconds_given.get(task, -1) >= seconds:
            return False
        limit = min(seconds, self.budget.remaining)
        options = Options(
            time_limit=None if limit == INFINITY else limit,
            workers=self.budget.workers,
            progress=self.budget.report if self.budget.progress else False,
        )
        self._seconds_given[task] = INFINITY if work(options) else seconds
        return True


def _times(end: End, factor: Fraction) -> End:
    return end if end == INFINITY else end * factor


def _middle(start: End, end: End) -> Interval:
    if end == INFINITY:
        return up_to(start, end)
    return Interval(start + (end - start) / 3, end - (end - start) / 3, True, True)
