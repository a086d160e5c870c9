"""One dimension of very many subclasses of one small class, as a census needs."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from dims.arrays import Ints
from dims.bitsets import word_count
from dims.compiling import clock
from dims.errors import InputError, TooLargeError
from dims.exact import Number, as_scale
from dims.hypothesis_class import ClassLike, as_class
from dims.resolutions import Resolutions
from dims.search import batch, set_search, sets, trees
from dims.search.memo import new_memo
from dims.search.packed import PackedSplits
from dims.search.questions import answer
from dims.search.tree_search import TreeSearch
from dims.splits import SplitRule

SET_MEASURES = ("vc", "fat", "pseudo")
TREE_MEASURES = ("littlestone", "sfat", "sequential_pseudo")
SECONDS_PER_CALL = 0.02  # Ctrl-C is seen between calls
MEMO_ENTRIES = 1 << 12


def dimensions(
    universe: ClassLike, members: Ints, measure: str, alpha: Number | None = None
) -> Ints:
    """The exact `measure` of each subclass of `universe`; -1 for an empty one.

    Row r of the universe is in subclass i if bit r % 64 of members[i, r // 64] is set.

    >>> square = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> dimensions(square, np.array([[0b0000], [0b0100], [0b0111], [0b1111]]), "vc").tolist()
    [-1, 0, 1, 2]
    """
    universe = as_class(universe)
    if measure not in SET_MEASURES + TREE_MEASURES:
        raise InputError(f"the measure must be one of {', '.join(SET_MEASURES + TREE_MEASURES)}")
    if measure in ("vc", "littlestone"):
        universe.require_binary(measure)
    else:
        universe.require_numeric(measure)
    if (alpha is None) == (measure in ("fat", "sfat")):
        raise InputError("fat and sfat need a scale, and the other measures take none")
    rule = SplitRule(alpha=None if alpha is None else as_scale(alpha))
    members = np.require(members, np.int64, ["C", "W"])
    if not len(universe) or members.shape[1:] != (word_count(len(universe)),):
        raise InputError("members must have one bit for each row of a non-empty universe")
    tables = Resolutions(universe.codes, universe.labels, rule)
    for _ in tables.prepare():
        pass
    if not tables.fits:
        raise TooLargeError("the universe has too many splits for its subclasses to be batched")
    packed = answer(tables.full())
    if (members[:, -1] & ~packed.everything[-1]).any():
        raise InputError("members has a bit past the last row of the universe")
    values = np.where(members.any(axis=1), 0, -1)
    if len(packed.splits.point):
        compute = _set_sizes(packed) if measure in SET_MEASURES else _tree_depths(packed, rule)
        start, count = 0, max((256 // len(universe)) ** 2, 1)
        while start < len(members):
            began, part = clock(), slice(start, start + count)
            compute(members[part], values[part])
            start += count
            count = 2 * count if clock() - began < SECONDS_PER_CALL else (count + 1) // 2
    return values


def _set_sizes(packed: PackedSplits) -> Callable[[Ints, Ints], None]:
    table, count, most = packed.words, len(packed.splits.point), packed.rows.bit_length()
    root_space = np.empty(set_search.node_words(table, count, 1), np.int64)
    shared = np.empty(set_search.shared_words(count, table.shape[2]), np.int64)
    space = np.empty(set_search.worker_words(table, count, 1, most), np.int64)
    root, nodes, state = np.empty(1, sets.NODE), np.empty(most, sets.NODE), np.empty(1, sets.WORKER)
    order, found = np.arange(count), np.empty(most, np.int64)
    return lambda members, sizes: batch.largest_sets(
        table, order, members, root, root_space, shared, space, nodes, state, found, sizes
    )


def _tree_depths(packed: PackedSplits, rule: SplitRule) -> Callable[[Ints, Ints], None]:
    search, most = TreeSearch(packed, rule, complete=True), packed.rows.bit_length()
    space, nodes = np.empty(search.scratch_words(most), np.int64), np.empty(most + 2, trees.NODE)
    table, counts, state = packed.words, packed.counts, search.settings.copy()
    memo = new_memo(MEMO_ENTRIES, search.key_words)
    return lambda members, depths: batch.deepest_trees(
        table,
        counts,
        search.splits,
        members,
        search.keys(members),
        memo,
        space,
        nodes,
        state,
        depths,
    )
