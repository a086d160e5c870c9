"""Upper bounds by local search on the known differences."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from dims.bitsets import sizes
from dims.search.jit import is_loaded
from dims.search.separating_sets import WALKER, Walk, wander
from dims.structure.differences import transposed
from dims.structure.goal import Goal

WORK_PER_SLICE = 5_000_000
MANY_SOFT_SETS = 100


class Walker:
    """A walk among choices of columns, from `start`, on the differences that are known now.

    If `strict`, it also hits all of the goal's soft sets. That can cost one column, but it stands
    in for the differences of all their pairs.
    """

    def __init__(self, goal: Goal, start: Sequence[int], strict: bool = False) -> None:
        self._goal = goal
        sets, width = goal.known.sets, goal.pairs.width
        if strict:
            sets = np.concatenate([sets, goal.soft[goal.soft.any(axis=1)]])
        holders = transposed(sets, width)
        self.walk = Walk(
            sets=sets,
            holders=holders,
            start=np.array(start, np.int64),
            walker=np.zeros(1, WALKER),
            chosen=np.zeros(width, np.bool_),
            score=sizes(holders),
            changed=np.zeros(width, np.int64),
            hits=np.zeros(len(sets), np.int64),
            hitter=np.zeros(len(sets), np.int64),
            weight=np.ones(len(sets), np.int64),
            missed=np.arange(len(sets)),
            place=np.arange(len(sets)),
        )
        self._state = self.walk.walker[0]
        self._state["missed"], self._state["last"] = len(sets), -1
        self._state["random"] = goal.pairs.work

    def reach(self, size: int, deadline: float = math.inf) -> list[int] | None:
        """At most `size` columns that hit the differences, unless the work reaches `deadline`."""
        pairs = self._goal.pairs
        while pairs.work < deadline:
            self._goal.budget.check()
            self._state["work"] = 0
            found = wander(self.walk, size, int(min(WORK_PER_SLICE, deadline - pairs.work)))
            pairs.work += int(self._state["work"])
            if found:
                columns: list[int] = np.flatnonzero(self.walk.chosen).tolist()
                return columns
        return None


def load(goal: Goal) -> None:
    """Compile the walk along with the first search, and not as a pause in some later one."""
    if not is_loaded(wander):
        wander(Walker(goal, []).walk, goal.pairs.width, 0)


def complete(goal: Goal, columns: Sequence[int]) -> bool:
    """Offer the columns, and more with them until they are a structure. Whether they were one."""
    extended: Sequence[int] | None = columns
    while extended is not None and not goal.offer(extended):
        extended = Walker(goal, extended).reach(goal.pairs.width)
    return extended is columns


def improve(goal: Goal, work: float) -> None:
    """Look for smaller structures for about this much work."""
    if len(goal.soft) > MANY_SOFT_SETS:
        _walk(goal, work * 3 / 4, strict=True)
        work /= 4
    _walk(goal, work, strict=False)


def _walk(goal: Goal, work: float, strict: bool) -> None:
    deadline = goal.pairs.work + work
    walker = Walker(goal, goal.best, strict)
    while not goal.reached and len(goal.best) > 1:
        columns = walker.reach(len(goal.best) - 1, deadline)
        if columns is None:
            return
        if not goal.offer(columns):
            walker = Walker(goal, columns, strict)
