"""The shattered sets of one table, with equal splits merged and symmetric ones tried once."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from dims import symmetry
from dims.arrays import Array, Ints
from dims.bitsets import sizes, unpack
from dims.equal_rows import dense_groups
from dims.run import Budget
from dims.search import descent
from dims.search.packed import PackedSplits
from dims.search.questions import FIRST_SLICE, SECONDS_PER_WORK, Question
from dims.search.set_search import Attempt, SetSearch

FEW_SPLITS = 16  # among so few, equal ones cost less than looking for them
LEAST_MEAN_ORBIT = 3
LONG_SECONDS = 0.05
SEARCH_PER_DESCENT = 300  # a greedy descent comes first where the search looks this much longer
SEARCH_PER_SYMMETRY = 10  # symmetries are sought where the search would take this much longer


class TableSets:
    def __init__(self, packed: PackedSplits, budget: Budget, first_point: int = 0) -> None:
        """Sets whose points all lie before `first_point` may be passed over."""
        self._packed, self._budget = packed, budget
        order = np.argsort(-packed.balance, kind="stable")
        if first_point:
            order = order[np.argsort(packed.splits.point[order] >= first_point, kind="stable")]
        self._order = order if len(order) <= FEW_SPLITS else self._without_repeats(order)
        self._balance = packed.balance[self._order]
        self._first_root = 0
        if first_point:
            self._first_root = int(np.count_nonzero(packed.splits.point[self._order] < first_point))

    def find(self, target: int) -> Question[Ints | None]:
        """The positions of `target` shattered splits."""
        large = (self._balance >= 1 << (target - 1)).nonzero()[0]
        if len(large) < target:
            return None
        if target == 1:
            return self._order[large[:1]]
        attempt = Attempt(self._search, target, int(large[-1]) + 1, self._first_root, self._budget)
        if attempt.finished:
            return attempt.found
        yield FIRST_SLICE
        if attempt.expected_work > SEARCH_PER_DESCENT * descent.most_work(self._packed, target):
            found = yield from descent.find(self._packed, target)
            if found is not None:
                return found
        orbits = _Orbits(self._packed, self._order[large], self._budget)
        everything = self._packed.everything[None]
        return (yield from orbits.finish(attempt, [], everything, np.arange(len(large)), target))

    @cached_property
    def _search(self) -> SetSearch:
        return SetSearch(self._packed.words, self._order, self._packed.everything[None])

    def _without_repeats(self, order: Ints) -> Ints:
        words = self._packed.words[:, :, order]
        if words.shape[1] == 1:  # a column and its complement are the same split
            words ^= -(words[0] & 1) & self._packed.everything[:, None, None]
        return order[dense_groups(words.reshape(-1, len(order)).T, binary=False)[0]]


class _Orbits:
    """Orbital branching. If a set holds a split of some orbit, an image of it holds the orbit's
    first. So that one is tried, and then the whole orbit is left out."""

    def __init__(self, packed: PackedSplits, splits: Ints, budget: Budget) -> None:
        self._packed, self._splits, self._budget = packed, splits, budget

    def finish(
        self, attempt: Attempt, chosen: list[int], cells: Ints, allowed: Ints, more: int
    ) -> Question[Ints | None]:
        """Finish an attempt to add `more` of `allowed` to `chosen`, by orbits where that pays."""
        orbit = self._orbit_of(chosen, allowed) if self._may_pay(attempt, more) else allowed
        firsts = np.unique(orbit)
        if LEAST_MEAN_ORBIT * len(firsts) > len(allowed):
            found = yield from attempt.finish()
            return None if found is None else np.append(found, self._splits[chosen])
        for first in firsts.tolist():
            finer = (cells[:, None] & self._sides[first]).reshape(2 * len(cells), -1)
            rest = allowed[(orbit >= first) & (allowed != first)]
            found = yield from self._extend([*chosen, first], finer, rest, more - 1)
            if found is not None:
                return found
        return None

    def _extend(
        self, chosen: list[int], cells: Ints, allowed: Ints, more: int
    ) -> Question[Ints | None]:
        sides = self._sides[allowed]
        least = np.min([sizes(sides & cell).min(-1) for cell in cells], axis=0)
        allowed = allowed[least >= 1 << (more - 1)]
        if len(allowed) < more:
            return None
        search = SetSearch(self._packed.words, self._splits[allowed], cells)
        attempt = Attempt(search, more, len(allowed), 0, self._budget)
        yield FIRST_SLICE
        return (yield from self.finish(attempt, chosen, cells, allowed, more))

    def _may_pay(self, attempt: Attempt, more: int) -> bool:
        shape = self._packed.rows, len(self._splits)
        if attempt.finished or more < 3 or not symmetry.affordable(*shape, self._budget.remaining):
            return False
        worthwhile = max(LONG_SECONDS, SEARCH_PER_SYMMETRY * symmetry.expected_seconds(*shape))
        return attempt.expected_work * SECONDS_PER_WORK > worthwhile and self._looks_symmetric

    def _orbit_of(self, chosen: list[int], allowed: Ints) -> Ints:
        return self._symmetries.orbits(chosen)[allowed]

    @cached_property
    def _sides(self) -> Ints:
        """Shape (split, side, word)."""
        return np.ascontiguousarray(self._packed.sides(self._splits).transpose(2, 1, 0))

    @cached_property
    def _codes(self) -> Array:
        """For each row and split: 0 below, 1 above, 2 in the gap."""
        below, above = unpack(self._sides, self._packed.rows).view(np.uint8).transpose(1, 2, 0)
        codes: Array = 2 - 2 * below - above
        return codes

    @cached_property
    def _looks_symmetric(self) -> bool:
        """Splits in one orbit agree on these sums, so most classes need no automorphism search."""
        codes = self._codes.astype(np.int32)
        sums = codes.sum(axis=1, dtype=np.int64) ** 2 @ codes
        return LEAST_MEAN_ORBIT * len(np.unique(sums)) <= len(sums)

    @cached_property
    def _symmetries(self) -> symmetry.Symmetries:
        return symmetry.Symmetries(self._codes)
