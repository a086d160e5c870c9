"""A bounded table of depth bounds for version spaces, which threads share.

A hash only chooses where to look: an entry counts when its whole key is equal. A full bucket drops
its shallowest entry. A writer locks an entry and raises its version. A reader writes nothing, which
would take the cache line from other cores: it checks that the header is unchanged after the key.
A thread that meets a locked or changed entry goes on without it.
"""

from __future__ import annotations

import numpy as np

from dims.arrays import Ints
from dims.search.bits import atomic_load, atomic_store, compare_and_swap, lowest_bit, shift_right
from dims.search.jit import helper, kernel
from dims.search.lanes import LANES, address_of, at, greatest, load, ranks, spread
from dims.search.tables import padded

# An entry's header is: part of the hash | version | lock | depth asked | upper bound | lower bound.
BYTE = 255
UPPER_SHIFT, DEPTH_SHIFT = 8, 16
LOCK = 1 << 24
VERSION_STEP = LOCK << 1
TAG = -(VERSION_STEP << 24)
VERSION = -VERSION_STEP & ~TAG
UNBOUNDED = BYTE
MULTIPLIER = 0x2545F4914F6CDD1D
PREAMBLE = 2  # the number of entries, a power of two, and the words in a key


def new_memo(entries: int, key_words: int) -> Ints:
    memo = np.zeros(PREAMBLE + LANES + entries * (1 + key_words), np.int64)
    memo[0], memo[1] = entries, key_words
    return memo


@helper
def digest(key: int, words: int) -> int:
    mixed = 1
    for word in range(words):
        mixed = (mixed ^ at(key)[word]) * MULTIPLIER
        mixed ^= shift_right(mixed, 29)
    return mixed * MULTIPLIER


@helper
def recall(memo: int, key: int, hashed: int) -> tuple[int, int]:
    """The lower and upper bound known for `key`."""
    header = _find(memo, key, hashed)[1]
    return (header & BYTE, header >> UPPER_SHIFT & BYTE) if header else (0, UNBOUNDED)


@helper
def remember(memo: int, key: int, hashed: int, lower: int, upper: int, depth: int) -> None:
    headers = at(_headers(memo))
    entry, old = _find(memo, key, hashed)
    if old:
        lower, upper = max(lower, old & BYTE), min(upper, old >> UPPER_SHIFT & BYTE)
    else:
        bucket = _bucket(memo, hashed)
        depths = load(_headers(memo) + bucket) & spread(BYTE << DEPTH_SHIFT)
        entry = bucket + (-greatest(ranks(spread(0) - depths, 0)) & (LANES - 1))
        old = atomic_load(headers, entry) & ~LOCK
        if compare_and_swap(headers, entry, old, old | LOCK) != old:
            return
        old |= LOCK
        for word in range(at(memo)[1]):
            atomic_store(at(_key(memo, entry)), word, at(key)[word])
    bounds = depth << DEPTH_SHIFT | upper << UPPER_SHIFT | lower
    compare_and_swap(headers, entry, old, hashed & TAG | (old + VERSION_STEP) & VERSION | bounds)


@kernel
def copy_entries(old_memo: Ints, new_memo: Ints) -> None:
    old = address_of(old_memo)
    headers = at(_headers(old))
    for entry in range(old_memo[0]):
        header = atomic_load(headers, entry) & ~LOCK
        if header and compare_and_swap(headers, entry, header, header | LOCK) == header:
            key = _key(old, entry)
            lower, upper = header & BYTE, header >> UPPER_SHIFT & BYTE
            depth = header >> DEPTH_SHIFT & BYTE
            remember(address_of(new_memo), key, digest(key, old_memo[1]), lower, upper, depth)
            atomic_store(headers, entry, header)


@helper
def _find(memo: int, key: int, hashed: int) -> tuple[int, int]:
    """The entry that holds `key` and its header, or a header of 0."""
    bucket, headers = _bucket(memo, hashed), at(_headers(memo))
    matches = load(_headers(memo) + bucket) & spread(TAG) == spread(hashed & TAG)
    if not matches:
        return 0, 0
    entry = bucket + lowest_bit(matches)
    header = atomic_load(headers, entry)
    difference = header & LOCK
    for word in range(at(memo)[1]):
        difference |= atomic_load(at(_key(memo, entry)), word) ^ at(key)[word]
    return entry, 0 if difference or atomic_load(headers, entry) != header else header


@helper
def _headers(memo: int) -> int:
    return padded(memo + PREAMBLE)


@helper
def _key(memo: int, entry: int) -> int:
    return int(_headers(memo) + at(memo)[0] + entry * at(memo)[1])


@helper
def _bucket(memo: int, hashed: int) -> int:
    return int((hashed ^ shift_right(hashed, 32)) & (at(memo)[0] - LANES))
