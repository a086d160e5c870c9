"""Kernels on the cells of a row partition: the groups of rows that chosen columns leave equal.

Cells are two arrays. `rows` lists the rows cell by cell, and `ends[i]` is the position at which
the cell of `rows[i]` ends. A row that is alone in its cell is left out.
"""

from __future__ import annotations

from dims.arrays import Array, Ints
from dims.search.bits import popcount, shift_right
from dims.search.jit import helper, kernel

_MIXER = 0x2545F4914F6CDD1D


@kernel
def renumber(codes: Array, new_code: Array, old_code: Array) -> int:
    """Renumber a column by first appearance, and return the number of its distinct values.

    `new_code` has a -1 for every old code, before and after. `old_code` is scratch, one per row.
    """
    arity = 0
    for row in range(len(codes)):
        if new_code[codes[row]] < 0:
            new_code[codes[row]], old_code[arity] = arity, codes[row]
            arity += 1
        codes[row] = new_code[codes[row]]
    for code in range(arity):
        new_code[old_code[code]] = -1
    return arity


@kernel
def refine(
    codes: Array, rows: Array, ends: Array, new_rows: Array, new_ends: Array, scratch: Array
) -> tuple[int, int, int]:
    """Split every cell by one column. Returns the rows left, their pairs, and the largest cell.

    `scratch` has shape (2, arity), and its first row is zero before and after.
    """
    tally, slot = scratch[0], scratch[1]
    start = filled = pairs = largest = 0
    while start < len(rows):
        stop = ends[start]
        for position in range(start, stop):
            tally[codes[rows[position]]] += 1
        for position in range(start, stop):
            code = codes[rows[position]]
            size, tally[code] = tally[code], 0
            if size == 1:
                continue
            if size:
                slot[code] = filled
                for place in range(filled, filled + size):
                    new_ends[place] = filled + size
                filled += size
                pairs += size * (size - 1) // 2
                largest = max(largest, size)
            new_rows[slot[code]] = rows[position]
            slot[code] += 1
        start = stop
    return filled, pairs, largest


@kernel
def best_column(
    codes: Array,
    rows: Array,
    ends: Array,
    gains: Ints,
    start: int,
    stop: int,
    best: int,
    tally: Array,
) -> int:
    """Of `best` (or -1) and the columns from `start` to `stop`, the one that parts most pairs.

    `gains` bounds each column's pairs from above. As cells shrink it stays a bound, so only the
    columns that might win are counted again. `tally` is zero before and after.
    """
    for column in range(start, stop):
        if gains[column] <= (gains[best] if best >= 0 else 0):
            continue
        values, first, gain = codes[column], 0, 0
        while first < len(rows):
            for position in range(first, ends[first]):
                gain += position - first - tally[values[rows[position]]]
                tally[values[rows[position]]] += 1
            for position in range(first, ends[first]):
                tally[values[rows[position]]] = 0
            first = ends[first]
        gains[column] = gain
        if gain > (gains[best] if best >= 0 else 0):
            best = column
    return best


@helper
def difference(planes: Ints, first: int, second: int, word: int) -> int:
    """One word of the set of columns on which two rows differ.

    `planes[row, word, p]` holds bit p of the row's codes in 64 columns.
    """
    differing = 0
    for plane in range(planes.shape[2]):
        differing |= planes[first, word, plane] ^ planes[second, word, plane]
    return differing


@kernel
def close_pairs(
    planes: Ints,
    rows: Array,
    ends: Array,
    start: int,
    window: int,
    most: int,
    seen: Ints,
    out: Ints,
) -> tuple[int, int]:
    """Write to `out` the differences of at most `most` columns among the pairs within cells.

    Each row from position `start` on meets the next `window` rows of its cell, until `out` is
    nearly full. `seen` (a power of two long) holds hashes, which keeps out most repeats.
    Returns the position to go on from, and the number of sets written.
    """
    written = 0
    while start < len(rows) and written + window <= len(out):
        for other in range(start + 1, min(ends[start], start + 1 + window)):
            size = digest = 0
            for word in range(out.shape[1]):
                differing = difference(planes, rows[start], rows[other], word)
                out[written, word] = differing
                size += popcount(differing)
                digest = (digest + differing + 1) * _MIXER
                digest ^= shift_right(digest, 32)
            if size <= most and (seen[digest & len(seen) - 1] != digest or not written):
                seen[digest & len(seen) - 1] = digest
                written += 1
        start += 1
    return start, written
