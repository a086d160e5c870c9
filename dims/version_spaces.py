"""Which subsets of a class have a shattered tree of a given depth."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from dims import candidates
from dims.arrays import Array, Bools, Ints
from dims.bitsets import pack
from dims.cells import Cells, SparseCells
from dims.errors import InputError
from dims.exact import as_scale
from dims.hypothesis_class import ClassLike, as_class
from dims.labels import Labels
from dims.overlaps import overlapping
from dims.resolutions import MAX_SPLITS, Resolutions
from dims.run import Budget
from dims.search.packed import PackedSplits
from dims.search.questions import PYTHON_STEP, OutOfRoom, Question, answer
from dims.search.tree_search import TreeSearch
from dims.splits import NO_SPLITS, ORDER, SplitRule, Splits
from dims.witnesses import ShatteredTree

LARGE_TABLE_WORDS = 1 << 19  # past this, a tree is first sought in coarser tables
UNSIFTED_OPTIONS = 4
MAX_DENSE_CELLS = 1 << 26  # of a part of a sparse class


class VersionSpaces:
    """The tree search on one class. It keeps its memo, so related questions get cheaper.

    `members` is a boolean array with one entry per hypothesis. For sfat, give the rule a scale.

    >>> spaces = VersionSpaces([[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    >>> spaces.dimension([True] * 4), spaces.reaches([True, True, True, False], 2)
    (2, False)
    """

    def __init__(
        self, hypothesis_class: ClassLike, rule: SplitRule = ORDER, budget: Budget | None = None
    ) -> None:
        self.hypothesis_class, self.rule = as_class(hypothesis_class), rule
        if rule.alpha is not None:
            self.hypothesis_class.require_numeric("a scale")
            self.rule = rule = SplitRule(rule.kind, as_scale(rule.alpha))
        cells, labels = self.hypothesis_class.cells, self.hypothesis_class.labels
        self._whole = _Part(cells, labels, rule, budget or Budget())

    def reaches(self, members: Bools, depth: int, check: Callable[[], None] | None = None) -> bool:
        """Whether `members` shatter a tree of this depth. `check` may raise to stop the search."""
        members = self._checked(members)
        if np.count_nonzero(members) < 1 << max(depth, 0):
            return depth < 0
        return depth <= 0 or answer(self._whole.reaches(members, depth), check)

    def dimension(self, members: Bools, check: Callable[[], None] | None = None) -> int:
        """The greatest depth that `members` reach; -1 if there are none."""
        depth = -1
        while self.reaches(members, depth + 1, check):
            depth += 1
        return depth

    def find(self, depth: int) -> Question[ShatteredTree | None]:
        """A tree of `depth` >= 1 that the whole class shatters."""
        splits = yield from self._whole.tree(depth)
        return None if splits is None else ShatteredTree(self.hypothesis_class, self.rule, splits)

    def _checked(self, members: Bools) -> Bools:
        members = np.asarray(members)
        if members.shape != (len(self.hypothesis_class),) or (
            members.size and members.dtype != bool
        ):
            raise InputError("members must be one true or false value for each hypothesis")
        return members


class _Part:
    """Some rows of a class. If their table would be too large, the first splits are made here."""

    def __init__(self, cells: Cells, labels: Labels, rule: SplitRule, budget: Budget) -> None:
        self._cells, self._labels, self._rule, self._budget = cells, labels, rule, budget
        self._searches: dict[PackedSplits, TreeSearch] = {}
        self._points: Ints | None = None  # those of a sparse part that are not all background
        self._tables: Resolutions | None = None
        if isinstance(cells, SparseCells):
            self._points = np.flatnonzero(np.bincount(cells.offsets.indices))
        if self._points is None or cells.shape[0] * len(self._points) <= MAX_DENSE_CELLS:
            self._tables = Resolutions(cells.block(points=self._points), labels, rule)

    def reaches(self, members: Bools, depth: int) -> Question[bool]:
        if self._tables is not None:
            yield from self._tables.prepare()
        if self._tables is None or not self._tables.fits:
            return (yield from self._subset(members).tree(depth)) is not None
        search = yield from self._search(self._tables.full(), complete=True)
        return (yield from search.reaches(pack(members), depth, self._budget))

    def tree(self, depth: int) -> Question[Splits | None]:
        if not depth:
            return NO_SPLITS
        tables = self._tables
        if tables is None:
            return (yield from self._tree_from_parts(depth))
        yield from tables.prepare()
        ordered = self._rule.kind == "order"
        for per_point in tables.coarse() if tables.words() > LARGE_TABLE_WORDS else ():
            if ordered and not tables.partial:
                search = yield from self._search(tables.relaxed(per_point), complete=False)
                if not (yield from search.reaches(search.packed.everything, depth, self._budget)):
                    return None
            search = yield from self._search(tables.thinned(per_point), complete=False)
            if (found := (yield from self._tree_in(search, depth))) is not None:
                return found
        if ordered and tables.partial:
            raise OutOfRoom
        if not tables.fits:
            return (yield from self._tree_from_parts(depth))
        search = yield from self._search(tables.full(), complete=True)
        return (yield from self._tree_in(search, depth))

    def _search(self, table: Question[PackedSplits], complete: bool) -> Question[TreeSearch]:
        packed = yield from table
        if packed not in self._searches:
            self._searches[packed] = TreeSearch(packed, self._rule, complete)
        return self._searches[packed]

    def _tree_in(self, search: TreeSearch, depth: int) -> Question[Splits | None]:
        found = yield from search.tree(depth, self._budget)
        if found is None:
            return None
        splits = search.packed.splits.take(found)
        return splits if self._points is None else splits._replace(point=self._points[splits.point])

    def _tree_from_parts(self, depth: int) -> Question[Splits | None]:
        counted, need = candidates.tally(self._cells, len(self._labels)), 1 << (depth - 1)
        if self._rule.kind == "pair" and candidates.pair_count(counted, need) > MAX_SPLITS:
            raise OutOfRoom
        options = candidates.candidates(counted, self._labels, self._rule, need)
        for split in self._promising(options, depth):
            yield PYTHON_STEP
            if split is None:
                continue
            column = self._cells.block(points=split.point)[:, 0]
            sides = self._rule.sides(column, split.below, split.above)
            subtrees: dict[int, Splits] = {}
            for side in np.argsort([np.count_nonzero(rows) for rows in sides]).tolist():
                found = yield from self._subset(sides[side]).tree(depth - 1)
                if found is None:
                    break
                subtrees[side] = found
            else:
                return Splits(*map(_joined, split, subtrees[0], subtrees[1]))
        return None

    def _promising(self, options: candidates.Candidates, depth: int) -> Iterator[Splits | None]:
        """The options, best first, with None now and then so that the clock is looked at."""
        order = np.argsort(-options.balance, kind="stable")
        cells, is_binary = self._cells, len(self._labels) == 2
        sifted = isinstance(cells, SparseCells) and is_binary and depth > 1
        for option in order[:UNSIFTED_OPTIONS] if sifted else order:
            yield options.splits.take(option[None])
        if sifted and isinstance(cells, SparseCells) and len(order) > UNSIFTED_OPTIONS:
            # The stored side of an option needs a split of its own, at a point that overlaps it.
            weights = np.diff(cells.by_point.indptr)
            weights[options.splits.point] = 0
            others = np.flatnonzero(weights >= 1 << (depth - 2))
            points = np.append(options.splits.point[order], others)
            for paired, _ in overlapping(cells, points, 1 << (depth - 2)):
                yield None
                for position in np.unique(paired).tolist():
                    if UNSIFTED_OPTIONS <= position < len(order):
                        yield options.splits.take(order[position, None])

    def _subset(self, members: Bools) -> _Part:
        cells = self._cells.select(np.flatnonzero(members))
        return _Part(cells, self._labels, self._rule, self._budget)


def _joined(root: Array, below: Array, above: Array) -> Array:
    """One field of the tree with this root and these subtrees, all level by level."""
    levels = (slice((1 << k) - 1, (2 << k) - 1) for k in range(len(below).bit_length()))
    return np.concatenate([root, *(tree[level] for level in levels for tree in (below, above))])
