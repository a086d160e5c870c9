"""Finds equal rows. Hashes only clear rows of suspicion; the suspects are compared whole."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from dims.arrays import Array, Ints, Words

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Groups: TypeAlias = tuple[Ints, Ints]  # the first row of each group, and the group of each row

FEW_CELLS = 2000  # up to here, a set of the rows' bytes is quicker than any array work
HEAD_POINTS = 64


def row_keys(matrix: Array) -> list[bytes]:
    """The bytes of each row."""
    if not matrix.size:
        return [b""] * len(matrix)
    row_type = f"V{matrix.shape[1] * matrix.itemsize}"
    keys: list[bytes] = np.ascontiguousarray(matrix).view(row_type).ravel().tolist()
    return keys


def dense_groups(codes: Array, binary: bool) -> Groups:
    if codes.size <= FEW_CELLS:
        keys = row_keys(codes)
        return _apart(len(keys)) if len(set(keys)) == len(keys) else _groups(_first_with_key(keys))
    if codes.shape[1] > 4 * HEAD_POINTS:  # unstructured rows differ early
        head = _packed(codes[:, :HEAD_POINTS], binary)
        if not len(_repeated(_hashes(head))):
            return _apart(len(codes))
    packed = _packed(codes, binary)
    return _groups_by_hash(_hashes(packed), lambda rows: row_keys(packed[rows]))


def sparse_groups(matrix: csr_array[np.int32]) -> Groups:
    """`matrix` has sorted indices and no stored zeros."""
    entries = matrix.indices.astype(np.uint64) << np.uint64(32) | matrix.data.astype(np.uint32)
    sums = np.zeros(len(entries) + 1, np.uint64)
    np.cumsum(_scrambled(entries), out=sums[1:])

    def keys(rows: Ints) -> list[bytes]:
        spans = zip(matrix.indptr[rows].tolist(), matrix.indptr[rows + 1].tolist(), strict=True)
        return [entries[start:end].tobytes() for start, end in spans]

    return _groups_by_hash(np.diff(sums[matrix.indptr]), keys)


def _groups_by_hash(hashes: Words, keys: Callable[[Ints], list[bytes]]) -> Groups:
    if not len(_repeated(hashes)):
        return _apart(len(hashes))
    order = np.argsort(hashes)
    same = np.diff(hashes[order]) == 0
    suspects = np.sort(order[np.r_[same, False] | np.r_[False, same]])
    twins = np.arange(len(hashes))
    twins[suspects] = suspects[_first_with_key(keys(suspects))]
    return _groups(twins)


def _apart(count: int) -> Groups:
    rows = np.arange(count)
    return rows, rows


def _groups(twins: Ints) -> Groups:
    """The groups, from the first row that equals each row."""
    is_first = twins == np.arange(len(twins))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[twins]


def _first_with_key(keys: list[bytes]) -> Ints:
    first: dict[bytes, int] = {}
    return np.fromiter(map(first.setdefault, keys, range(len(keys))), np.int64, len(keys))


def _repeated(hashes: Words) -> Words:
    ordered = np.sort(hashes)
    repeated: Words = ordered[1:][ordered[1:] == ordered[:-1]]
    return repeated


def _packed(codes: Array, binary: bool) -> Array:
    """The rows as 32-bit words."""
    rows, points = codes.shape
    if binary:  # packing a flat array is several times quicker than packing short rows
        codes = np.packbits(codes, axis=1) if points % 8 else np.packbits(codes).reshape(rows, -1)
    raw = np.ascontiguousarray(codes).view(np.uint8)
    if spare := -raw.shape[1] % 4:
        raw = np.concatenate([raw, np.zeros((rows, spare), np.uint8)], axis=1)
    return raw.view(np.uint32)


def _hashes(words: Array) -> Words:
    hashes: Words
    if words.shape[1] <= 2:
        hashes = words.view(f"u{4 * words.shape[1]}").ravel()
    else:
        factors = _scrambled(np.arange(words.shape[1], dtype=np.uint64))
        hashes = np.einsum("ij,j->i", words, factors)
    return hashes


def _scrambled(words: Words) -> Words:
    words = (words + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    words ^= words >> np.uint64(29)
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(32)
    return words
