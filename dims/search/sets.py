"""The kernel that looks for a shattered set of a given size.

A node is a set of chosen splits. They part the rows into *cells*, one per pattern, and leave a list
of *candidates*. Its child i adds candidate i and keeps only candidates before i, so the sets are
met in colex order. Two rules prune:

- Counting. With r splits still to add, each cell needs 2^r rows. Two candidates *clash* if adding
  both would leave a cell too small.
- Cliques. The r splits to add are free of clashes, at this node and at every node above it.

Each cell gets a table of its own, smallest first and only when it is needed: small cells cause
most clashes, so a node usually fails before its large cells are touched.

Threads take the root's children in turn, then join those still running at the next level. A set's
*ticket* is its place in that order. The least ticket wins, whatever the number of threads.
"""

from __future__ import annotations

from dims.arrays import Array, Ints
from dims.search.bits import atomic_load, atomic_max, atomic_min, lowest_bit, popcount, shift_right
from dims.search.jit import helper, kernel
from dims.search.lanes import (
    LANES,
    address_of,
    at,
    greater,
    greatest,
    lesser,
    load,
    popcounts,
    spread,
    store,
)
from dims.search.tables import (
    Record,
    bits_below,
    count_rows,
    padded,
    record_type,
    repack,
    side_word,
    words_for,
)

NODE = record_type("""
    count       how many candidates there are
    stride      the same, padded
    members     address: each candidate's position in the parent
    clashes     address: a table whose bitset i holds earlier candidates known to clash with i
    cell_count  how many cells there are
    ready       how many of them have a table so far
    cells       address: the address of each such table; a row of counts comes before it
    sizes       address: the rows in each
    halves      address: the current child's cells, as -(size * 2^32 + 2 * cell + side)
    child       the candidate that was tried last
    free        the first address past this node's data
""")
WORKER = record_type("""
    level       the current node
    target      the size of the set that is sought
    planes      of the table
    first_root  the root's children before this one are left out
    helping     whether this thread has come to join the others
    ticket      of the current set
    is_final    whether a set that is found ends the search, or the caller may turn it down
    end         the first address past this worker's space
    allowance   what was left of it when the last set was found
    caller_work the work that the caller has spent on those sets
    rest        how many words of `alive` may hold last members of more such sets
    mask        address: scratch for a set of rows
    alive       address: scratch for a set of candidates
    kept        address: the same
    blocks      address: scratch, the groups of eight with a live candidate, as first * 256 + bits
    best        address, shared: the least ticket found, less NO_TICKET
    next_root   address, shared: the first of the root's children that is not yet taken
    claims      address, shared: for each root child, the first of its own not yet taken
""")

RUNNING, FOUND, EXHAUSTED, CROWDED = range(4)
MAX_CLASH_CANDIDATES = 4096  # a node with more does without the clique rule, to save memory
SORTED_CELLS = 256  # cells are taken smallest first within runs of this many
NO_TICKET = 1 << 62
TAKEN = -NO_TICKET


def words_of_lists(candidates: int, cells: int) -> int:
    """The most that a node needs apart from its tables: members, clashes, cells, sizes, halves."""
    clash_words = min(candidates, MAX_CLASH_CANDIDATES) // 64 + 1
    return (candidates + LANES) * (1 + clash_words) + 4 * (cells + LANES)


list_words = helper(words_of_lists)


@kernel
def load_root(table: Ints, order: Ints, masks: Ints, space: Ints, root: Array) -> None:
    """Make root[0] the node whose cells are the non-empty `masks`, and candidates `order`."""
    words, planes, stride = table.shape
    node = root[0]
    node.members = address_of(order)
    _open(node, len(order), len(masks), padded(address_of(space)))
    for cell in range(len(masks)):
        _add_cell(node, address_of(table), stride, planes, address_of(masks[cell]), words)


@kernel
def begin(
    root: Array,
    table: Ints,
    count: int,
    first_root: int,
    target: int,
    shared: Ints,
    space: Ints,
    nodes: Array,
    state: Array,
) -> None:
    """Set one worker to look for `target` >= 2 of the root's first `count` candidates.

    `shared` is the same for all workers, and starts as zeros.
    """
    worker, node = state[0], nodes[0]
    worker.level = worker.helping = worker.ticket = worker.rest = 0
    worker.is_final, worker.caller_work = 1, 0
    worker.target, worker.planes = target, table.shape[1]
    worker.first_root = max(first_root, target - 1)
    nodes[0] = root[0]
    node.count, node.child = count, worker.first_root - 1
    worker.best = padded(address_of(shared))
    worker.next_root, worker.claims = worker.best + 1, worker.best + LANES
    node.clashes = worker.claims + node.stride
    worker.mask, worker.end = padded(address_of(space)), address_of(space) + len(space)
    worker.alive = worker.mask + padded(len(table))
    worker.kept = worker.alive + padded(words_for(count))
    worker.blocks = worker.kept + padded(words_for(count))
    _reserve_halves(node, worker.blocks + node.stride)


@kernel
def advance(nodes: Array, state: Array, allowance: int, found: Ints) -> int:
    """Search for about `allowance` word operations. On FOUND, fill `found` with splits."""
    worker = state[0]
    while allowance > 0:
        level = worker.level
        node = nodes[level]
        child = _next_child(nodes, worker)
        if child < 0:
            if not level:
                return EXHAUSTED
            worker.level -= 1
            continue
        if is_overtaken(worker):
            return EXHAUSTED
        more = worker.target - level - 1
        viable, work = _narrow(node, nodes[max(level - 1, 0)], worker, child, more)
        allowance -= work
        if viable and more == 1:
            if worker.is_final:
                accept(worker)
            worker.allowance, worker.rest = allowance, words_for(child)
            next_set(nodes, worker, found)
            return FOUND
        if viable and _keep_cliques(node, worker, child, more):
            _descend(node, nodes[level + 1], worker, child, more)
            if not worker.is_final and not _has_room(nodes[level + 1], node, worker):
                return CROWDED
            worker.level += 1
    return RUNNING


@helper
def _has_room(node: Record, parent: Record, worker: Record) -> bool:
    """Whether all the node's tables would fit, and then the lists of a child.

    With true splits they always do. Where sides overlap, a row can be in many cells.
    """
    rows = 0
    for half in range(node.cell_count):
        rows += 1 + words_for(-at(parent.halves)[half] >> 32)
    lists = list_words(node.count, 2 * node.cell_count)
    return bool(node.free + rows * worker.planes * node.stride + lists <= worker.end)


@helper
def accept(worker: Record) -> None:
    """Tell the other threads that later tickets are no longer needed."""
    atomic_min(at(worker.best), 0, worker.ticket - NO_TICKET)


@helper
def is_overtaken(worker: Record) -> bool:
    return bool(atomic_load(at(worker.best), 0) + NO_TICKET < worker.ticket)


@helper
def _next_child(nodes: Array, worker: Record) -> int:
    """Move the current node on to the next child that is this thread's to try, or return -1."""
    node, root = nodes[worker.level], nodes[0]
    while True:
        node.child += 1
        if node.child >= node.count:
            if worker.level == 1:
                atomic_max(at(worker.claims), root.child, root.count)
            if worker.level or worker.helping:
                return -1
            worker.helping, node.child = 1, worker.first_root - 1
        elif worker.level > 1:
            return int(node.child)
        elif worker.level:
            member = at(node.members)[node.child]
            if atomic_max(at(worker.claims), root.child, member + 1) <= member:
                worker.ticket = root.child * root.count + member
                return int(node.child)
        else:
            if worker.helping:  # a root child has been entered, and has children left
                mine = 0 < atomic_load(at(worker.claims), node.child) < node.count
            else:
                mine = atomic_max(at(worker.next_root), 0, node.child + 1) <= node.child
            if mine:
                worker.ticket = node.child * node.count
                return int(node.child)


@helper
def _narrow(node: Record, parent: Record, worker: Record, child: int, more: int) -> tuple[int, int]:
    """Leave in `alive` the candidates that do not clash with `child`.

    Returns whether there are `more` of them, and the work done.
    """
    stride, planes = node.stride, worker.planes
    alive, blocks = at(worker.alive), at(worker.blocks)
    has_clashes = node.count <= MAX_CLASH_CANDIDATES
    live = survivors = 0
    for word in range(words_for(child)):
        bits = bits_below(child, word)
        if has_clashes:
            bits &= ~at(node.clashes)[word * stride + child]
        survivors += popcount(bits)
        while bits:
            first = lowest_bit(bits) & -LANES
            blocks[live] = (64 * word + first) << 8 | shift_right(bits, first) & 255
            bits &= ~(255 << first)
            live += 1
    need = spread(1 << (more - 1))
    cell, work = 0, 16
    while cell < node.cell_count and survivors >= more:
        if cell == node.ready:
            work += _cut_smallest_cell(node, parent, worker)
        table, size = at(node.cells)[cell], at(node.sizes)[cell]
        counts = at(table - planes * stride)
        above = counts[(planes - 1) * stride + child]
        below = size - above if planes == 1 else counts[child]
        at(node.halves)[2 * cell] = -(below << 32 | 2 * cell)
        at(node.halves)[2 * cell + 1] = -(above << 32 | 2 * cell + 1)
        words, tested = words_for(size), live
        live = survivors = 0
        for block in range(tested):
            first = blocks[block] >> 8
            if planes == 1:
                least = _least_quarter_of_bits(table, stride, words, child, first, below, above)
            else:
                least = _least_quarter(table, stride, words, child, first)
            bits = blocks[block] & (least >= need)
            blocks[live] = first << 8 | bits
            live += bits != 0
            survivors += popcount(bits)
        work += 4 + tested * (2 + words * planes)
        cell += 1
    for word in range(words_for(child)):
        alive[word] = 0
    for block in range(live):
        first = blocks[block] >> 8
        alive[first >> 6] |= (blocks[block] & 255) << (first & 63)
    if has_clashes:
        for word in range(words_for(child)):
            at(node.clashes)[word * stride + child] = ~alive[word]
    return survivors >= more, work


@helper
def _least_quarter(table: int, stride: int, words: int, child: int, first: int) -> Record:
    """For eight candidates, the smallest of the four parts into which it and `child` cut a cell."""
    low_low = low_high = high_low = high_high = spread(0)
    for word in range(words):
        below = table + 2 * word * stride
        above = below + stride
        child_below, child_above = spread(at(below)[child]), spread(at(above)[child])
        low_low += popcounts(child_below & load(below + first))
        low_high += popcounts(child_below & load(above + first))
        high_low += popcounts(child_above & load(below + first))
        high_high += popcounts(child_above & load(above + first))
    return lesser(lesser(low_low, low_high), lesser(high_low, high_high))


@helper
def _least_quarter_of_bits(
    table: int, stride: int, words: int, child: int, first: int, below: int, above: int
) -> Record:
    """The same for one plane, where one part and the sizes of the sides give the other three."""
    high_high = spread(0)
    for word in range(words):
        row = table + word * stride
        high_high += popcounts(spread(at(row)[child]) & load(row + first))
    low_high = load(table - stride + first) - high_high
    low_low, high_low = spread(below) - low_high, spread(above) - high_high
    return lesser(lesser(low_low, low_high), lesser(high_low, high_high))


@helper
def _keep_cliques(node: Record, worker: Record, child: int, more: int) -> bool:
    """Leave in `kept` those of `alive` that may be in a clash-free set of `more`; are there any?

    The last member of such a set has the others among the earlier candidates that it allows.
    """
    alive, kept = at(worker.alive), at(worker.kept)
    has_clashes = node.count <= MAX_CLASH_CANDIDATES
    for word in range(words_for(child)):
        kept[word] = 0 if has_clashes else alive[word]
    if not has_clashes:
        return True
    any_kept = False
    for last_word in range(words_for(child)):
        rest = alive[last_word]
        while rest:
            bit = rest & -rest
            rest ^= bit
            clashes = at(node.clashes + 64 * last_word + lowest_bit(bit))
            beside = alive[last_word] & (bit - 1) & ~clashes[last_word * node.stride]
            allowed = popcount(beside)
            for word in range(last_word):
                allowed += popcount(alive[word] & ~clashes[word * node.stride])
            if allowed >= more - 1:
                any_kept = True
                kept[last_word] |= bit | beside
                for word in range(last_word):
                    kept[word] |= alive[word] & ~clashes[word * node.stride]
    return any_kept


@helper
def _descend(node: Record, new: Record, worker: Record, child: int, more: int) -> None:
    """Make `new` the node that adds `child`, with the `kept` candidates and their clashes."""
    members, count = at(node.free), 0
    for word in range(words_for(child)):
        rest = at(worker.kept)[word]
        while rest:
            members[count] = 64 * word + lowest_bit(rest)
            rest &= rest - 1
            count += 1
    new.members = node.free
    _open(new, count, 2 * node.cell_count, node.free + padded(count))
    new.child, new.clashes = more - 2, new.free
    words = words_for(count) if count <= MAX_CLASH_CANDIDATES else 0
    if node.count <= MAX_CLASH_CANDIDATES:
        source = node.clashes
        repack(source, node.stride, 1, worker.kept, words_for(child), new.members, count, new.free)
    else:
        for block in range(0, words * new.stride, LANES):
            store(new.clashes + block, spread(0))
    _reserve_halves(new, new.clashes + words * new.stride)


@helper
def _open(node: Record, count: int, cell_count: int, free: int) -> None:
    node.count, node.stride = count, padded(count)
    node.cell_count, node.ready = cell_count, 0
    node.cells, node.sizes = free, free + padded(cell_count)
    node.free = node.sizes + padded(cell_count)


@helper
def _reserve_halves(node: Record, free: int) -> None:
    store(free, spread(TAKEN))  # pads a list of fewer than eight
    node.halves, node.free = free, free + padded(2 * node.cell_count)


@helper
def _cut_smallest_cell(node: Record, parent: Record, worker: Record) -> int:
    """Give one more cell its table, from its half of the parent's. Returns the work done."""
    start = node.ready & -SORTED_CELLS
    smallest = spread(TAKEN)
    for block in range(start, min(start + SORTED_CELLS, node.cell_count), LANES):
        smallest = greater(smallest, load(parent.halves + block))
    half = -greatest(smallest) & 0xFFFFFFFF
    at(parent.halves)[half] = TAKEN
    table, size = at(parent.cells)[half >> 1], at(parent.sizes)[half >> 1]
    words, mask = words_for(size), at(worker.mask)
    for word in range(words):
        mask[word] = side_word(table, parent.stride, worker.planes, word, parent.child, half & 1)
    mask[words - 1] &= bits_below(size, words - 1)
    _add_cell(node, table, parent.stride, worker.planes, worker.mask, words)
    return int(16 + words * worker.planes * node.count)


@helper
def _add_cell(node: Record, table: int, stride: int, planes: int, mask: int, words: int) -> None:
    size = 0
    for word in range(words):
        size += popcount(at(mask)[word])
    width = planes * node.stride
    packed = node.free + width
    repack(table, stride, planes, mask, words, node.members, node.count, packed)
    count_rows(packed, width, words_for(size), node.free)
    at(node.cells)[node.ready], at(node.sizes)[node.ready] = packed, size
    node.ready += 1
    node.free = packed + words_for(size) * width


@helper
def next_set(nodes: Array, worker: Record, found: Ints) -> bool:
    """After FOUND: read out the children and one more live candidate, if any, as splits."""
    alive, word = at(worker.alive), 0
    while word < worker.rest and not alive[word]:
        word += 1
    if word == worker.rest:
        worker.rest = 0
        return False
    found[worker.target - 1] = 64 * word + lowest_bit(alive[word])
    alive[word] &= alive[word] - 1
    for level in range(worker.level, -1, -1):
        found[level] = nodes[level].child
        for deeper in range(level, worker.target):
            found[deeper] = at(nodes[level].members)[found[deeper]]
    return True
