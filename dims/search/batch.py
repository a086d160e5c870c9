"""The two searches, run on many subsets of one table without a return to Python between them."""

from __future__ import annotations

from dims.arrays import Array, Ints
from dims.search import sets, trees
from dims.search.bits import popcount
from dims.search.jit import helper, kernel
from dims.search.lanes import address_of
from dims.search.sets import advance as advance_sets
from dims.search.tables import side_word
from dims.search.trees import advance as advance_trees

UNLIMITED = 1 << 62


@kernel
def largest_sets(
    table: Ints,
    order: Ints,
    members: Ints,
    root: Array,
    root_space: Ints,
    shared: Ints,
    space: Ints,
    nodes: Array,
    state: Array,
    found: Ints,
    sizes: Ints,
) -> None:
    """Set sizes[i] to the size of a largest set that the rows members[i] shatter."""
    for i in range(len(members)):
        most = _floor_log(members[i])
        size = 1 if _is_split(table, len(order), members[i]) else min(most, 0)
        if 0 < size < most:
            sets.load_root(table, order, members[i : i + 1], root_space, root)
        while 0 < size < most:
            for word in range(len(shared)):
                shared[word] = 0
            sets.begin(root, table, len(order), 0, size + 1, shared, space, nodes, state)
            if advance_sets(nodes, state, UNLIMITED, found) != sets.FOUND:
                break
            size += 1
        sizes[i] = size


@kernel
def deepest_trees(
    table: Ints,
    counts: Ints,
    splits: Ints,
    members: Ints,
    keys: Ints,
    memo: Ints,
    space: Ints,
    nodes: Array,
    state: Array,
    depths: Ints,
) -> None:
    """Set depths[i] to the depth of a deepest tree that the rows members[i] shatter."""
    no_tree = depths[:0]
    for i in range(len(members)):
        rows, key = members[i], keys[i]
        depth = _floor_log(rows)  # small classes are at or near this bound
        while depth > 0:
            trees.begin(table, counts, splits, rows, key, depth, no_tree, space, nodes, state)
            if advance_trees(nodes, state, memo, UNLIMITED) == trees.YES:
                break
            depth -= 1
        depths[i] = depth


@helper
def _floor_log(rows: Ints) -> int:
    count, log = 0, -1
    for word in range(len(rows)):
        count += popcount(rows[word])
    while count:
        count >>= 1
        log += 1
    return log


@helper
def _is_split(table: Ints, count: int, rows: Ints) -> bool:
    words, planes, stride = table.shape
    for split in range(count):
        below = above = 0
        for word in range(words):
            below |= rows[word] & side_word(address_of(table), stride, planes, word, split, 0)
            above |= rows[word] & side_word(address_of(table), stride, planes, word, split, 1)
        if below and above:
            return True
    return False
