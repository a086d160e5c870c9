"""The bit table that the searches for sets and for trees share.

A table has the shape (word, plane, split), with the splits padded to a multiple of `LANES`, so that
one instruction works on eight splits. Bit r of word w is row 64 w + r. With two planes, the first
holds the rows below each split and the second those above. With one plane, it holds those above,
and all others are below.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from dims.arrays import Array, Ints
from dims.bitsets import word_count
from dims.search.bits import extract_bits, popcount, shift_right
from dims.search.jit import helper, kernel
from dims.search.lanes import LANES, at, load, popcounts, spread, store

Record = Any  # one element of a structured array, whose fields kernels use as attributes


def record_type(fields: str) -> np.dtype[np.void]:
    """A record of int64 fields. Each line of `fields` has a name, then what it holds."""
    names = [line.split()[0] for line in fields.strip().splitlines()]
    return np.dtype([(name, np.int64) for name in names], align=True)


def padded_size(count: int) -> int:
    """`count` rounded up to whole lanes."""
    return (count + LANES - 1) & -LANES


padded, words_for = helper(padded_size), helper(word_count)  # the same, for kernels


@helper
def bits_below(count: int, word: int) -> int:
    """One word of the bitset {0, ..., count - 1}."""
    rest = count - 64 * word
    return -1 if rest >= 64 else (1 << rest) - 1


@kernel
def pack_rows(flags: Array, table: Ints, plane: int, first: int) -> None:
    """Set the bits of the splits from `first` on. `flags` is 0/1, with shape (rows, splits)."""
    for row in range(len(flags)):
        words, bit = table[row >> 6, plane, first:], row & 63
        for split in range(flags.shape[1]):
            words[split] |= np.int64(flags[row, split]) << bit


@helper
def side_word(table: int, stride: int, planes: int, word: int, split: int, above: int) -> int:
    """One word of one side of a split. It may have bits set past the last row."""
    if planes == 1:
        return int(at(table)[word * stride + split] ^ (above - 1))
    return int(at(table)[(2 * word + above) * stride + split])


@helper
def count_under(column: int, step: int, mask: int, words: int) -> Any:
    """For the eight bitsets at `column`, whose words lie `step` apart: their sizes in `mask`."""
    total = spread(0)
    for word in range(words):
        total += popcounts(load(column + word * step) & spread(at(mask)[word]))
    return total


@helper
def count_rows(table: int, width: int, words: int, counts: int) -> None:
    """Write the size of each of the table's `width` bitsets at `counts`."""
    for block in range(0, width, LANES):
        total = spread(0)
        for word in range(words):
            total += popcounts(load(table + word * width + block))
        store(counts + block, total)


@helper
def repack(
    table: int,
    stride: int,
    planes: int,
    mask: int,
    words: int,
    splits: int,
    count: int,
    packed: int,
) -> None:
    """Write at `packed` the table of the rows in `mask` and the `count` listed `splits`."""
    chosen, new_stride = at(splits), padded(count)
    filled = 0
    for word in range(words):
        rows = at(mask)[word]
        if not rows:
            continue
        shift, taken = filled & 63, popcount(rows)
        for plane in range(planes):
            old = at(table + (word * planes + plane) * stride)
            start = packed + ((filled >> 6) * planes + plane) * new_stride
            new, spill = at(start), at(start + planes * new_stride)
            if not shift:
                for j in range(count):
                    new[j] = extract_bits(old[chosen[j]], rows)
            elif shift + taken <= 64:
                for j in range(count):
                    new[j] |= extract_bits(old[chosen[j]], rows) << shift
            else:
                for j in range(count):
                    bits = extract_bits(old[chosen[j]], rows)
                    new[j] |= bits << shift
                    spill[j] = shift_right(bits, 64 - shift)
        filled += taken
