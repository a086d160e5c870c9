"""The columns of a numeric class by their gap and their number of values."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from dims.arrays import Ints
from dims.errors import InputError
from dims.exact import brief_number, format_number
from dims.hypothesis_class import HypothesisClass
from dims.structure.witness import Pair, arities_and_gaps


def collision(game: HypothesisClass, columns: Ints) -> Pair | None:
    """Two distinct rows that agree on the columns."""
    first, group = game.cells.select(points=columns).equal_rows(len(game.labels))
    twins = np.flatnonzero(first[group] != np.arange(len(game)))
    return (int(first[group[twins[0]]]), int(twins[0])) if len(twins) else None


class GapColumns:
    """`gaps` are the distinct gaps of the columns, increasing. Constant columns are left out."""

    def __init__(self, game: HypothesisClass, check: Callable[[], None] = lambda: None) -> None:
        game.require_numeric("a gap")
        self._game, self._check = game, check
        shapes = []
        for shape in arities_and_gaps(game, np.arange(game.shape[1])):
            check()
            shapes.append(shape)
        self.gaps = sorted({gap for _, gap in shapes if gap})
        ranks = {gap: rank for rank, gap in enumerate(self.gaps)}
        self.arity = np.array([arity for arity, _ in shapes], np.int64)
        self.rank = np.array([ranks[gap] if gap else -1 for _, gap in shapes], np.int64)

    def select(self, rank: int, kappa: int | None = None) -> Ints:
        """The columns with a gap of `gaps[rank]` or more, and at most `kappa` values."""
        return np.flatnonzero((self.rank >= rank) & (self.arity <= (kappa or len(self._game))))

    def feasible(self, kappa: int | None = None) -> int:
        """For how many of `gaps`, from the least, those columns form a structure."""

        def fails(rank: int) -> bool:
            self._check()
            return collision(self._game, self.select(rank, kappa)) is not None

        return bisect_left(range(len(self.gaps)), True, key=fails)

    def at_least(self, min_gap: Fraction) -> Ints:
        """The columns with this gap or more, which must form a structure."""
        if min_gap < 0:
            raise InputError(f"min_gap must be 0 or more, not {format_number(min_gap)}")
        columns = self.select(bisect_left(self.gaps, min_gap))
        if pair := collision(self._game, columns):
            first, second = (self._game.hypotheses[row] for row in pair)
            raise InputError(
                f"no column with a gap of {brief_number(min_gap)} or more separates rows {first!r} "
                f"and {second!r}; the largest gap of a structure is "
                f"{brief_number(self.gaps[self.feasible() - 1])}"
            )
        return columns
