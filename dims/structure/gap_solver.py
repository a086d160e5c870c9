"""Smallest structures under limits on their gap and their number of values."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, TypeVar

from dims.errors import InputError
from dims.hypothesis_class import ClassLike, as_class
from dims.result import Interrupted
from dims.run import Budget, Options, Stopped
from dims.structure.gap_columns import GapColumns
from dims.structure.regret import RegretBound
from dims.structure.smallest import minimise_among
from dims.structure.witness import Structure, loss_range

Answer = TypeVar("Answer")


def bound_of(structure: Structure) -> RegretBound:
    assert structure.regret is not None  # `GapSolver` takes only numeric games
    return structure.regret


class GapSolver:
    """Smallest structures among the columns with at most kappa values and a gap of some rank.

    A lower bound carries over to every stricter choice, and a structure to every laxer one.
    """

    def __init__(self, what: str, hypothesis_class: ClassLike, options: Options) -> None:
        self.budget = Budget(**options)
        self.budget.refuse_proof(what)
        self.game = as_class(hypothesis_class)
        self.game.require_numeric(what)
        if not len(self.game.labels):
            raise InputError(f"{what} needs at least one action for each player")
        self.gaps: list[Fraction] = []
        self._range = loss_range(self.game)
        self._proved: dict[tuple[int, int], int] = {}
        self._found: list[_Found] = []

    def prepare(self) -> int:
        """Find the gaps that a structure can have, and return their number."""
        self.columns = GapColumns(self.game, self.budget.check)
        self.gaps = self.columns.gaps[: self.columns.feasible()]
        if self.gaps:
            self._keep(tuple(self.columns.select(len(self.gaps) - 1).tolist()))
        return len(self.gaps)

    def finish(self, work: Callable[[], None], answer: Callable[[str], Answer]) -> Answer:
        try:
            work()
        except Stopped as limit:
            return answer(str(limit))
        except KeyboardInterrupt:
            raise Interrupted(answer("an interrupt")) from None
        finally:
            self.budget.close()
        return answer(f"method {self.budget.method}")

    def solve(self, kappa: int, rank: int) -> bool:
        """Minimise among these columns, which form a structure. False if that was done before."""
        if (kappa, rank) in self._proved:
            return False

        def record(lower: int, columns: tuple[int, ...]) -> None:
            self._keep(columns)
            self._proved[kappa, rank] = lower

        among = self.columns.select(rank, kappa)
        minimise_among(self.game, among, self.budget, record, lower=self.lower(kappa, rank))
        return True

    def _keep(self, columns: tuple[int, ...]) -> None:
        kappa = int(self.columns.arity[list(columns)].max())
        rank = int(self.columns.rank[list(columns)].min())
        found = _Found(
            self.cost(len(columns), kappa, rank), kappa, rank, Structure(self.game, columns)
        )
        if not any(other.covers(found) for other in self._found):
            self._found = [other for other in self._found if not found.covers(other)] + [found]

    def cost(self, d: int, kappa: int, rank: int) -> Fraction:
        return RegretBound(d, kappa, self.gaps[rank], self._range, self._range).squared_coefficient

    def lower(self, kappa: int, rank: int) -> int:
        laxer = (d for (most, least), d in self._proved.items() if most >= kappa and least <= rank)
        return max(laxer, default=1)

    def smallest(self, kappa: int, rank: int) -> Structure:
        fitting = [found for found in self._found if found.kappa <= kappa and found.rank >= rank]
        return min(fitting, key=lambda found: (found.structure.d, found.cost)).structure

    def cheapest(self) -> tuple[Fraction, Structure]:
        if not self._found:
            columns = range(self.game.shape[1] if len(self.game) > 1 else 0)
            everything = Structure(self.game, tuple(columns))
            return bound_of(everything).squared_coefficient, everything
        best = min(self._found, key=lambda found: (found.cost, found.structure.d))
        return best.cost, best.structure

    def turning_points(self) -> list[int]:
        """The ranks after which a bound can change."""
        ranks = {found.rank for found in self._found} | {rank - 1 for _, rank in self._proved}
        return sorted(ranks - {-1})


class _Found(NamedTuple):
    cost: Fraction
    kappa: int
    rank: int
    structure: Structure

    def covers(self, other: _Found) -> bool:
        smaller = self.structure.d <= other.structure.d
        return smaller and self.kappa <= other.kappa and self.rank >= other.rank
