"""A game: a class whose rows are the learner's actions and whose columns are the adversary's."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Literal

import numpy as np

from dims.arrays import Floats
from dims.errors import InputError
from dims.exact import Number, as_fraction, brief_number
from dims.hypothesis_class import ClassLike, HypothesisClass
from dims.labels import Labels

Entries = Literal["losses", "payoffs"]


class Game(HypothesisClass):
    """A numeric matrix that knows whether it holds losses or payoffs, and their range.

    The range defaults to the least and the greatest entry.

    >>> Game([[0, 2], [3, 1]], entries="payoffs").losses().tolist()
    [[3.0, 1.0], [0.0, 2.0]]
    """

    def __init__(
        self,
        rows: ClassLike,
        hypotheses: Iterable[Hashable] | None = None,
        points: Iterable[Hashable] | None = None,
        *,
        entries: Entries = "losses",
        range: tuple[Number, Number] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        if entries not in ("losses", "payoffs"):
            raise InputError(f"entries must be 'losses' or 'payoffs', not {entries!r}")
        super().__init__(rows, hypotheses, points, notes=(*notes, f"entries are {entries}"))
        self.require_numeric("a game")
        if not len(self.labels):
            raise InputError("a game needs at least one action for each player")
        least, greatest = self.labels.number(0), self.labels.number(-1)
        low, high = (least, greatest) if range is None else map(as_fraction, range)
        if low > least or high < greatest:
            raise InputError(
                f"the entries run from {brief_number(least)} to {brief_number(greatest)}, "
                "outside the given range"
            )
        self._entries: Entries = entries
        self._range = (low, high)

    @property
    def entries(self) -> Entries:
        return self._entries

    @property
    def range(self) -> tuple[Fraction, Fraction]:
        return self._range

    @property
    def loss_range(self) -> Fraction:
        """The width of the range."""
        return self._range[1] - self._range[0]

    def losses(self) -> Floats:
        """The learner's losses, between 0 and `loss_range`. Regret is the same as in the game."""
        low, high = self._range
        losses = (
            value - low if self._entries == "losses" else high - value
            for value in map(self.labels.number, range(len(self.labels)))
        )
        values: Floats = Labels(np.array(list(losses), object)).floats()[self.codes]
        return values
