"""d-structures of games too large to list, from a function that finds colliding actions."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar, Unpack

import numpy as np

from dims.arrays import Ints
from dims.bitsets import pack
from dims.errors import InputError
from dims.hypothesis_class import HypothesisClass
from dims.result import Result
from dims.run import Options, Run
from dims.structure.goal import Goal
from dims.structure.schedule import minimise
from dims.structure.witness import UnlistedGame, UnlistedStructure

Action = TypeVar("Action")
Column = TypeVar("Column", bound=Hashable)


class _Oracle(Generic[Action, Column]):
    def __init__(
        self,
        columns: Sequence[Column],
        entry: Callable[[Action, Column], Any],
        collision: Callable[[list[Column]], tuple[Action, Action] | None],
    ) -> None:
        self._columns, self._entry, self._collision = columns, entry, collision
        self.width, self.work = len(columns), 0

    def missed(self, columns: Sequence[int]) -> Ints:
        self.work += 50_000 + 1000 * self.width
        pair = self._collision([self._columns[column] for column in columns])
        if pair is None:
            return pack(np.zeros((0, self.width), np.bool_))
        try:
            first, second = pair
        except (TypeError, ValueError):
            raise InputError(f"`collision` must return two actions or None, not {pair!r}") from None
        entries = [[self._entry(action, y) for y in self._columns] for action in (first, second)]
        codes = HypothesisClass(entries, ("first", "second"), self._columns).codes
        differing = codes[0] != codes[-1]
        if not differing.any():
            raise InputError(
                f"`collision` returned {first!r} and {second!r}, which agree on every column; "
                "it must treat such actions as one"
            )
        for column in columns:
            if differing[column]:
                raise InputError(
                    f"`collision` returned {first!r} and {second!r}, "
                    f"but the chosen column {self._columns[column]!r} separates them"
                )
        return pack(differing[None])


def from_oracle(
    columns: Iterable[Column],
    entry: Callable[[Action, Column], Any],
    collision: Callable[[list[Column]], tuple[Action, Action] | None],
    **options: Unpack[Options],
) -> Result[UnlistedStructure]:
    """The smallest d-structure of a game whose rows are not listed.

    `entry(action, column)` is the game's number or text there. `collision(chosen)` returns two
    actions that agree on the chosen columns but not on all, or None if there are none. Each pair
    is checked against `entry`; a None is taken on trust. Pairs that differ on few columns are best.

    >>> def collision(chosen):  # the actions are all 2^40 strings of 40 bits
    ...     free = set(range(40)) - set(chosen)
    ...     return (0, 1 << min(free)) if free else None
    >>> from_oracle(range(40), lambda action, bit: action >> bit & 1, collision).value
    40
    """
    run: Run[UnlistedStructure] = Run(**options)
    run.refuse_proof("a game that is not listed")
    names = tuple(columns)
    game, everything = UnlistedGame("the learner's actions", names), tuple(range(len(names)))
    run.start("structure", game, 0, len(names), UnlistedStructure(game, everything))

    def record(goal: Goal) -> None:
        run.at_most(len(goal.best), UnlistedStructure(game, tuple(goal.best)))
        run.at_least(goal.lower)

    oracle = _Oracle(names, entry, collision)
    return run.solve(lambda: minimise(Goal(oracle, run, everything, on_change=record)))
