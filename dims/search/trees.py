"""The kernel that decides whether a version space has a shattered tree of a given depth.

A version space reaches depth k if both sides of some split reach k - 1. The *options* are tried
most balanced first, and their smaller side first. Three rules prune:

- Counting. Each side needs 2^(k - 1) rows.
- Subsets. When a side fails, so does every side within it. Along the levels of one point, this is
  bisection.
- The memo, whose key determines the version space: its rows, or all the sides that contain it.

A node sees its rows as a mask on an ancestor's table, until a table of its own would pay.

Threads all work on the same question and share the memo. Each puts off an option that another is
busy with. A *recording* search writes down the tree; it takes the first option that works, so the
tree does not depend on what the memo holds.
"""

from __future__ import annotations

from dims.arrays import Array, Ints
from dims.search.bits import atomic_load, compare_and_swap, lowest_bit, popcount
from dims.search.jit import helper, kernel
from dims.search.lanes import (
    LANES,
    address_of,
    at,
    greater,
    greatest,
    lesser,
    load,
    only,
    ranks,
    spread,
    store,
)
from dims.search.memo import UNBOUNDED, digest, recall, remember
from dims.search.tables import (
    Record,
    bits_below,
    count_under,
    padded,
    record_type,
    repack,
    side_word,
    words_for,
)

NODE = record_type("""
    depth       the depth that is asked for
    size        the rows in the version space
    table       address of the table in use
    stride      its splits, padded
    words       its words
    splits      address: for each of its splits, the one in the first table
    mask        address: the version space, as rows of that table
    counts      address: the rows below each split, then the rows above each
    seen        address: the same for the splits of the parent's table
    scores      address: the rank of each option that is left, and 0 or less for the others
    option      the split that is being tried, or -1 when none is left
    step        0 and 1 ask about its smaller and its larger side; 2 and 3 then record them
    steps       how many steps settle an option
    key         address of the memo key
    hashed      its digest
    place       in the tree that is recorded, or -1
    free        the first address past this node's data
""")
WORKER = record_type("""
    level       the current node; node 0 is the whole class, and node 1 the question
    verdict     on the child of the current node
    stored      how many entries this worker has put in the memo
    memo        address of the memo
    planes      of the tables
    keys_rows   whether a key lists rows, and not sides
    sure_depth  up to this depth, an option that passes the count is enough
    points      how many points have a split
    chains      address: splits with equal numbers here are ordered levels of one point
    busy        address, shared: digests of nodes that threads are in, or 0 for a lone thread
    tree        address of the recorded tree, with node i's children at 2i + 1 and 2i + 2
""")

OPEN, YES, NO, BUSY = range(4)
BUSY_SLOTS = 1024
PUT_OFF = 1 << 32  # the score of an option that was put off; real ones are at least 2 there
MEMO_LEVELS = 4  # a node this far above the sure depth costs more than a look in the memo
SHARED_LEVELS = 3  # threads keep out of each other's way in this many levels below the question


@kernel
def configure(
    state: Array, chains: Ints, planes: int, keys_rows: bool, sure_depth: int, points: int
) -> None:
    """Set what all questions about one table have in common."""
    worker = state[0]
    worker.planes, worker.keys_rows, worker.sure_depth = planes, keys_rows, sure_depth
    worker.points, worker.chains = points, address_of(chains)
    worker.busy = worker.stored = 0


@kernel
def begin(
    table: Ints,
    counts: Ints,
    splits: Ints,
    members: Ints,
    key: Ints,
    depth: int,
    tree: Ints,
    space: Ints,
    nodes: Array,
    state: Array,
) -> None:
    """Ask whether the rows `members` reach `depth` >= 1. `counts` are those of the whole table.

    Unless `tree` is empty, the search records its splits there.
    """
    whole, worker = nodes[0], state[0]
    whole.words, worker.planes, whole.stride = table.shape
    whole.table, whole.splits = address_of(table), address_of(splits)
    whole.mask, whole.key = address_of(members), address_of(key)
    whole.counts, whole.size = address_of(counts), counts[-1]
    whole.depth, whole.place = depth + 1, 0 if len(tree) else -1
    worker.tree = address_of(tree)
    whole.option = whole.step = 0
    whole.steps = 1
    whole.free = padded(address_of(space))
    worker.level, worker.verdict = 0, OPEN


@kernel
def advance(nodes: Array, state: Array, memo: Ints, allowance: int) -> int:
    """Search for about `allowance` word operations. Returns YES, NO, or OPEN if there is more."""
    worker = state[0]
    worker.memo = address_of(memo)
    while allowance > 0:
        node, child = nodes[worker.level], nodes[worker.level + 1]
        if worker.verdict != OPEN and not worker.level:
            return int(worker.verdict)
        if worker.verdict == YES:
            node.step += 1
        elif worker.verdict != OPEN:
            _choose_again(node, child, worker.verdict)
        if node.option < 0 or node.step == node.steps:
            worker.verdict = NO if node.option < 0 else YES
            _close(node, worker)
            worker.level -= 1
        else:
            allowance -= 24 + node.stride * (2 + node.words * worker.planes) // LANES
            worker.verdict = _ask(node, child, nodes[0], worker)
            if worker.verdict == OPEN:
                allowance -= _open(node, child, worker)
                worker.level += 1
    return OPEN


@helper
def _ask(node: Record, child: Record, whole: Record, worker: Record) -> int:
    """Make `child` the side that `node` asks about next, and settle it if that needs no search."""
    stride, option = node.stride, node.option
    counts, mask = at(node.counts), at(node.free)
    above = int(counts[stride + option] < counts[option]) ^ (node.step & 1)
    size = 0
    for word in range(node.words):
        rows = at(node.mask)[word]
        if worker.level:
            rows &= side_word(node.table, stride, worker.planes, word, option, above)
        mask[word] = rows
        size += popcount(rows)
    child.mask, child.size, child.depth = node.free, size, node.depth - 1
    child.seen = child.mask + padded(node.words)
    child.key = child.seen + 2 * stride
    child.place = -1
    if node.place >= 0 and node.step >= node.steps - 2:
        child.place = 2 * node.place + 1 + above if worker.level else 0
    is_last = child.depth <= worker.sure_depth and child.place < 0
    if not _count(node, child, worker.planes, is_last):
        return NO
    if is_last:
        return YES
    if child.depth < worker.sure_depth + MEMO_LEVELS:
        return OPEN
    _make_key(node, child, whole, worker, above)
    lower, upper = recall(worker.memo, child.key, child.hashed)
    if upper < child.depth:
        return NO
    if lower >= child.depth and child.place < 0:
        return YES
    if worker.busy and 0 < worker.level <= SHARED_LEVELS:
        slot = child.hashed & (BUSY_SLOTS - 1)
        if atomic_load(at(worker.busy), slot) == child.hashed and at(node.scores)[option] > PUT_OFF:
            return BUSY
        at(worker.busy)[slot] = child.hashed
    return OPEN


@helper
def _count(node: Record, child: Record, planes: int, first_is_enough: bool) -> bool:
    """Count the child's rows on both sides of each of the node's splits; does any split pass?"""
    table, stride, words = node.table, node.stride, node.words
    mask, seen = child.mask, child.seen
    need, size = spread(1 << (child.depth - 1)), spread(child.size)
    passed = 0
    for block in range(0, stride, LANES):
        above = count_under(table + (planes - 1) * stride + block, planes * stride, mask, words)
        below = size - above if planes == 1 else count_under(table + block, 2 * stride, mask, words)
        passed |= lesser(below, above) >= need
        if passed and first_is_enough:
            break
        store(seen + block, below)
        store(seen + stride + block, above)
    return passed != 0


@helper
def _make_key(node: Record, child: Record, whole: Record, worker: Record, above: int) -> None:
    key, words = at(child.key), at(worker.memo)[1]
    for word in range(words):
        key[word] = at(node.key)[word]
    if not worker.keys_rows:
        for side in range(2):
            for block in range(0, node.stride, LANES):
                place = side * node.stride + block
                new = load(child.seen + place) == spread(child.size)
                new &= ~(load(node.counts + place) == spread(node.size))
                while new:
                    bit = 2 * at(node.splits)[block + lowest_bit(new)] + side
                    key[bit >> 6] |= 1 << (bit & 63)
                    new &= new - 1
    elif worker.level:
        split = at(node.splits)[node.option]
        for word in range(words):
            key[word] &= side_word(whole.table, whole.stride, worker.planes, word, split, above)
    child.hashed = digest(child.key, words)


@helper
def _open(node: Record, child: Record, worker: Record) -> int:
    """Give the child its table and its first option. Returns the work done."""
    child.table, child.stride, child.words = node.table, node.stride, node.words
    child.splits, child.counts = node.splits, child.seen
    child.free = child.key + padded(at(worker.memo)[1])
    work = _repack(child, worker) if _repacking_pays(child, worker) else 0
    stride, counts = child.stride, child.counts
    child.scores = child.free
    child.free += stride
    need, best = spread(1 << (child.depth - 1)), spread(0)
    for block in range(0, stride, LANES):
        balance = lesser(load(counts + block), load(counts + stride + block))
        scores = ranks(only(balance >= need, balance), block)
        store(child.scores + block, scores)
        best = greater(best, scores)
    child.option, child.step = _position(greatest(best)), 0
    # Recording a side is wasted if the other then fails, so deep nodes make sure of both first.
    child.steps = 0 if child.depth == 1 else 4 if child.place >= 0 and child.depth > 3 else 2
    return work


@helper
def _repacking_pays(node: Record, worker: Record) -> bool:
    options = live = 0
    for block in range(0, node.stride, LANES):
        balance = lesser(load(node.counts + block), load(node.counts + node.stride + block))
        options += popcount(balance >= spread(1 << (node.depth - 1)))
        live += popcount(balance >= spread(1))
    kept = padded(min(live, node.size * worker.points))
    now = node.stride * (2 + node.words * worker.planes)
    then = kept * (2 + words_for(node.size) * worker.planes)
    counts_ahead = (options + 2) << min(max(node.depth - worker.sure_depth - 1, 0), 4)
    cost = 2 * node.stride + 2 * kept * node.words * worker.planes
    return bool(counts_ahead * (now - then) > LANES * cost)


@helper
def _repack(node: Record, worker: Record) -> int:
    """Drop the rows outside the version space, and the splits that no longer matter."""
    kept, count = at(node.free), 0
    below, above = at(node.counts), at(node.counts + node.stride)
    splits, chains = at(node.splits), at(worker.chains)
    for split in range(node.stride):
        if not below[split] or not above[split]:
            continue
        if count and chains[splits[kept[count - 1]]] == chains[splits[split]]:
            # Along a chain one side grows and the other shrinks, so a tie leaves one the better.
            if below[kept[count - 1]] == below[split]:
                continue
            count -= above[kept[count - 1]] == above[split]
        kept[count] = split
        count += 1
    stride, words = padded(count), words_for(node.size)
    new_splits = node.free + stride
    counts = new_splits + stride
    mask = counts + 2 * stride
    table = mask + padded(words)
    for position in range(stride):
        split = kept[position] = kept[min(position, count - 1)]  # a repeated option is harmless
        at(new_splits)[position] = splits[split]
        at(counts)[position], at(counts)[stride + position] = below[split], above[split]
    for word in range(words):
        at(mask)[word] = bits_below(node.size, word)
    repack(node.table, node.stride, worker.planes, node.mask, node.words, node.free, stride, table)
    work = node.stride + stride * node.words * worker.planes
    node.table, node.stride, node.words = table, stride, words
    node.splits, node.counts, node.mask = new_splits, counts, mask
    node.free = table + words * worker.planes * stride
    return int(work)


@helper
def _choose_again(node: Record, child: Record, verdict: int) -> None:
    """Move to the best option left, after `child` failed or was found busy."""
    stride, counts, seen = node.stride, node.counts, child.seen
    if verdict == BUSY:
        at(node.scores)[node.option] = PUT_OFF - node.option
    best = spread(0)
    for block in range(0, stride, LANES):
        scores = load(node.scores + block)
        if verdict == NO:
            within = load(seen + block) == load(counts + block)
            within |= load(seen + stride + block) == load(counts + stride + block)
            scores = only(~within, scores)
            store(node.scores + block, scores)
        best = greater(best, scores)
    node.option, node.step = _position(greatest(best)), 0


@helper
def _position(rank: int) -> int:
    return -rank & 0xFFFFFFFF if rank > 0 else -1


@helper
def _close(node: Record, worker: Record) -> None:
    depth, reached = node.depth, worker.verdict == YES
    if reached and node.place >= 0:
        at(worker.tree)[node.place] = at(node.splits)[node.option]
    if depth >= worker.sure_depth + MEMO_LEVELS:
        lower, upper = (depth, UNBOUNDED) if reached else (0, depth - 1)
        remember(worker.memo, node.key, node.hashed, lower, upper, depth)
        worker.stored += 1
        if worker.busy and worker.level <= SHARED_LEVELS + 1:
            compare_and_swap(at(worker.busy), node.hashed & (BUSY_SLOTS - 1), node.hashed, 0)
