"""One minimisation in progress, which the local search, the tree search and CP-SAT share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

from dims.arrays import Ints
from dims.run import Budget
from dims.structure.differences import Differences


class Pairs(Protocol):
    """The pairs of actions that must be separated, which need not be listed."""

    width: int  # the number of columns
    work: int  # the effort spent so far, in about nanoseconds, but never read from a clock

    def missed(self, columns: Sequence[int]) -> Ints:
        """The differences of some pairs that `columns` leave equal; none only if there is none."""
        ...


class Goal:
    """The best columns so far, a proven lower bound, and the differences met on the way.

    With `enough`, the only question is whether that many columns suffice. `on_change` is called
    whenever a bound moves.
    """

    def __init__(
        self,
        pairs: Pairs,
        budget: Budget,
        best: Sequence[int],
        lower: int = 0,
        enough: int | None = None,
        on_change: Callable[[Goal], None] = lambda _: None,
    ) -> None:
        self.pairs, self.budget, self.enough = pairs, budget, enough
        self.best, self.lower = sorted(best), lower
        self.known = Differences(pairs.width)
        self.soft = self.known.sets  # sets of which a structure misses at most one
        self._on_change = on_change
        on_change(self)

    @property
    def wanted(self) -> int:
        """The largest size at which a structure would be news."""
        return len(self.best) - 1 if self.enough is None else self.enough

    @property
    def reached(self) -> bool:
        return not self.lower <= self.wanted < len(self.best)

    def at_least(self, lower: int) -> None:
        if lower > self.lower:
            self.lower = lower
            self._on_change(self)

    def accept(self, structure: Sequence[int]) -> None:
        """Record columns that are known to separate every pair."""
        if len(structure) < len(self.best):
            self.best = sorted(structure)
            self._on_change(self)

    def offer(self, columns: Sequence[int]) -> bool:
        """Whether the columns are a structure. If not, some pairs that they miss become known."""
        missed = self.pairs.missed(columns)
        if len(missed):
            self.known.add(missed, self.budget.check)
            self.pairs.work += 50_000 + 10 * self.known.sets.size
        else:
            self.accept(columns)
        return not len(missed)
