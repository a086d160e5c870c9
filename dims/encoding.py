"""From an array of the user's values to codes and labels."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dims import floats
from dims.arrays import Array
from dims.errors import InputError
from dims.exact import as_number
from dims.labels import SAFE_INT64, Label, Labels

LOOKUP_SPAN = 1 << 16
CELLS_IN_CACHE = 1 << 16
CELLS_PER_SAMPLE = 1 << 13
FEW_CODES = 8
_BINARY = Labels(np.arange(2))


class Encoded(NamedTuple):
    codes: Array
    labels: Labels
    merged_values: int = 0  # how many floats the float rule moved onto another of their column


class BadCellError(InputError):
    """A cell that is no label. The caller, who knows the names, says where it is."""

    def __init__(self, position: int, reason: str) -> None:
        super().__init__(reason)
        self.position = position


def code_type(count: int) -> np.dtype[np.generic]:
    """The smallest unsigned type that holds `count` different codes."""
    return np.min_scalar_type(max(count - 1, 0))


def encode(values: Array, columns: Array | None = None, printed: bool = False) -> Encoded:
    """Encode a matrix, or a flat array whose cells lie in the given `columns`.

    `printed` says that its floats were read from text.
    """
    if not values.size:
        return Encoded(np.zeros(values.shape, np.uint8), Labels(np.arange(0)))
    if values.dtype.kind in "biu":
        return _encode_integers(values)
    if columns is None:
        columns = np.broadcast_to(np.arange(values.shape[1]), values.shape)
    if values.dtype.kind == "f":
        return _encode_floats(values, columns, printed)
    if values.dtype.kind in "OUST":
        return _encode_objects(values, columns, printed)
    raise InputError(f"cells must be real numbers or text, not {values.dtype}")


def drop_unused(codes: Array, count: int) -> tuple[Array, Array]:
    """Renumber codes below `count` so that none is unused; also returns the old code of each."""
    flat = codes.reshape(-1)
    used = np.zeros(count, np.bool_)
    used[flat[:: 1 + 2 * (len(flat) // CELLS_PER_SAMPLE)]] = True
    unseen = np.flatnonzero(~used).tolist()
    few = len(unseen) <= FEW_CODES  # then a quick pass for each beats one slow pass of look-ups
    if few:
        for code in unseen:
            used[code] = (flat == code).any()
    else:
        used[flat] = True
    kept = np.flatnonzero(used)
    if len(kept) == count:
        return codes, kept
    if not few:
        return (np.cumsum(used) - 1).astype(code_type(len(kept)))[codes], kept
    for code in reversed(unseen):
        if not used[code]:
            codes = codes - (codes > code)
    return codes.astype(code_type(len(kept)), copy=False), kept


def _encode_integers(values: Array) -> Encoded:
    codes, bits = _as_bytes(values)
    if bits == 1 and not codes.item(codes.view(np.bool_).argmin()):
        return Encoded(codes, _BINARY)
    if 0 <= bits < 256:
        codes, kept = drop_unused(codes, int(codes.max()) + 1)
        return Encoded(codes, Labels(kept))
    low, high = int(values.min()), int(values.max())
    if high - low < LOOKUP_SPAN and max(-low, high) < SAFE_INT64:
        # The narrow type wraps around, and so does the offset, which leaves the true difference.
        offsets = values.astype(code_type(high - low + 1), order="C")
        offsets -= low % (1 << 8 * offsets.itemsize)
        codes, kept = drop_unused(offsets, high - low + 1)
        return Encoded(codes, Labels(kept + low))
    distinct, codes = np.unique(values, return_inverse=True)
    labels = Labels.of_numerators(distinct.astype(object))
    return Encoded(codes.astype(code_type(len(distinct)), order="C"), labels)


def _as_bytes(values: Array) -> tuple[Array, int]:
    """A copy in bytes and the OR of the values; the copy is void unless that is in 0..255."""
    if values.size <= CELLS_IN_CACHE:
        return values.astype(np.uint8, order="C"), int(np.bitwise_or.reduce(values, None))
    # Block by block, so that memory is read only once.
    codes, bits = np.empty(values.shape, np.uint8), 0
    step = max(CELLS_IN_CACHE * len(values) // values.size, 1 if values.flags.c_contiguous else 64)
    for start in range(0, len(values), step):
        block = values[start : start + step]
        bits |= int(np.bitwise_or.reduce(block, None))
        if not 0 <= bits < 256:
            break
        codes[start : start + step] = block
    return codes, bits


def _encode_floats(values: Array, columns: Array, printed: bool) -> Encoded:
    low, high = float(values.min()), float(values.max())
    if not math.isfinite(low) or not math.isfinite(high):
        raise BadCellError(int(np.argmin(np.isfinite(values))), "is blank, NaN or infinite")
    if max(-low, high) < 2**53 and low.is_integer() and high.is_integer():
        whole = values.astype(np.min_scalar_type(-int(max(-low, high)) - 1))
        if np.array_equal(whole, values):
            return _encode_integers(whole)
    width = int(columns[0].max() if columns.ndim == 2 else columns.max()) + 1
    if values.itemsize > 8 and len(np.unique(values.astype(float))) < len(np.unique(values)):
        raise InputError("these floats differ by less than a float64 shows; pass Fractions")
    if values.size > CELLS_PER_SAMPLE and (distinct := _few_values(values, width)) is not None:
        # Values repeat, so the rule need only see each of them once in each column.
        pairs = np.searchsorted(distinct, values)
        pairs *= width
        pairs += columns
        used = np.zeros(len(distinct) * width, np.bool_)
        used[pairs] = True
        kept = np.flatnonzero(used)
        codes, labels, merged = _apply_float_rule(distinct[kept // width], kept % width, printed)
        code_of_pair = np.zeros(len(used), codes.dtype)
        code_of_pair[kept] = codes
        return Encoded(code_of_pair.take(pairs), labels, merged)
    return _apply_float_rule(values, columns, printed)


def _few_values(values: Array, width: int) -> Array | None:
    """The distinct values, if they are fewer than the rows."""
    rows = values.size // width
    for part in (values.flat[: 2 * rows], values):
        if len(distinct := np.unique(part)) >= rows:
            return None
    return distinct


def _apply_float_rule(values: Array, columns: Array, printed: bool) -> Encoded:
    meant = floats.without_noise(values, columns)
    labels = Labels.of_numerators(*floats.exact_values(meant, printed))
    merged = _count_merged(values, meant.distinct[meant.codes], columns) if meant.moved else 0
    return Encoded(meant.codes.astype(code_type(len(labels)), order="C"), labels, merged)


def _count_merged(values: Array, cleaned: Array, columns: Array) -> int:
    moved = values != cleaned.astype(values.dtype)
    touched = np.isin(columns, np.unique(columns[moved]))
    where = columns[touched] * 1j  # one complex number holds a value and its column
    before, after = (len(np.unique(v[touched].astype(float) + where)) for v in (values, cleaned))
    return before - after


def _encode_objects(values: Array, columns: Array, printed: bool) -> Encoded:
    cells = values.ravel().tolist()
    kinds: dict[tuple[type, object], int] = {}  # with the type, since 0.1 == Fraction(0.1)
    try:
        kind_of = np.array([kinds.setdefault((type(cell), cell), len(kinds)) for cell in cells])
    except TypeError as error:
        raise InputError("cells must be numbers or text, and rows must be equally long") from error
    read: list[Label | float] = []
    for kind, (_, cell) in enumerate(kinds):
        try:
            read.append(_read_cell(cell))
        except InputError as error:
            raise BadCellError(int(np.argmax(kind_of == kind)), str(error)) from None
    # The float rule looks at whole columns, so exact numbers lend it their magnitudes.
    is_float = np.array([isinstance(label, float) for label in read])[kind_of]
    merged = 0
    if is_float.any():
        printed = printed or not any(issubclass(kind, float | np.floating) for kind, _ in kinds)
        approximate = np.array([_magnitude_for_float_rule(label) for label in read])[kind_of]
        codes, labels, merged = _encode_floats(approximate, columns.ravel(), printed)
        if all(
            isinstance(label, float) or label == _magnitude_for_float_rule(label) for label in read
        ):
            return Encoded(codes.reshape(values.shape), labels, merged)
        kind_of[is_float] = len(read) + codes[is_float].astype(np.int64)
        read += labels
    kind_of, used = drop_unused(kind_of, len(read))
    found = [label for kind in used if not isinstance(label := read[kind], float)]
    labels = Labels.of(found)
    code_of = {label: code for code, label in enumerate(labels)}
    codes = np.array([code_of[label] for label in found], code_type(len(labels)))[kind_of]
    return Encoded(codes.reshape(values.shape), labels, merged)


def _read_cell(cell: object) -> Label | float:
    if isinstance(cell, bytes):
        cell = cell.decode(errors="backslashreplace")
    try:
        number = as_number(cell)
    except InputError as error:
        raise InputError(f"is unusable: {error}") from None
    if isinstance(number, float) and not math.isfinite(number):
        raise InputError("is blank, NaN or infinite")
    if number is not None:
        return number
    if isinstance(cell, str) and cell.strip():
        return cell.strip()
    if cell is None or isinstance(cell, str):
        raise InputError("is blank")
    raise InputError(f"holds {cell!r}, which is neither a real number nor text")


def _magnitude_for_float_rule(label: Label | float) -> float:
    if isinstance(label, Fraction):
        return float(round(label)) if abs(label) < 2**53 else 0.0
    return label if isinstance(label, float) else 0.0
