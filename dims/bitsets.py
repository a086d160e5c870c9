"""Sets of small numbers as arrays of int64 words: member i is bit i % 64 of word i // 64."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from dims.arrays import Array, Bools, Ints


def word_count(bits: int) -> int:
    return (bits + 63) >> 6


def pack(flags: Array) -> Ints:
    """Bitsets, along the last axis."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*flags.shape[:-1], word_count(flags.shape[-1])), "<i8")
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(words: Ints, bits: int) -> Bools:
    as_bytes = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=bits, bitorder="little").view(np.bool_)


def bitset(members: Iterable[int], bits: int) -> Ints:
    flags = np.zeros(bits, np.bool_)
    flags[list(members)] = True
    return pack(flags)


def sizes(sets: Ints) -> Ints:
    counts: Ints = np.bitwise_count(sets.view(np.uint64)).sum(axis=-1, dtype=np.int64)
    return counts


def as_integer(flags: Array) -> int:
    """One set as the bits of a Python integer."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
