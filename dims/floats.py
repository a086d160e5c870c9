"""The rule that says which exact number a float stands for.

A float is *plain* if it is whole, or is the float nearest to a short decimal or a simple fraction;
it then stands for that number. If all other floats of a column are within rounding noise of a plain
one, they are moved onto it; a long grid may have drifted further.
Any float that is left stands for its exact binary value.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Bools, Floats, Ints


class Precision(NamedTuple):
    """What counts as a short decimal and a simple fraction. A random float passes only rarely."""

    digits: int
    largest_denominator: int


class Rule(NamedTuple):
    plain: Precision
    noisy: Precision
    drifting: Precision
    most_drift_ulps: int
    printing_noise: float  # relative to the value: spreadsheets and R print 15 digits


RULES = {  # by the bytes of a float
    8: Rule(Precision(12, 100_000), Precision(9, 100_000), Precision(6, 10_000), 4096, 5e-15),
    4: Rule(Precision(6, 256), Precision(4, 256), Precision(3, 64), 64, 0.0),
    2: Rule(Precision(3, 8), Precision(1, 8), Precision(1, 8), 4, 0.0),
}
NOISE_ULPS = 4
FAITHFUL_DIGITS = 15  # a float64 keeps any decimal of this length
VALUES_IN_CACHE = 1 << 13
EXACT_MANTISSA_BITS = 32
LARGEST_EXACT_POWER_OF_TEN = 22
LARGEST_COMMON_DENOMINATOR_BITS = 4096
_TENS = np.array([float(f"1e{power}") for power in range(-200, 201)])


class Meant(NamedTuple):
    """The float64 that the cells are meant as: `distinct[codes]`."""

    distinct: Floats
    codes: Ints
    plain: Bools  # for each distinct float
    moved: bool = False


def without_noise(values: Array, columns: Array) -> Meant:
    """Apply the rule to finite floats of any width. `columns` gives each value's column."""
    if values.dtype.itemsize >= 8:
        values = _undo_widening(values.astype(np.float64, copy=False), columns)
    meant = _as_they_are(values)
    if meant.plain.all():
        return meant
    cells = meant.distinct[meant.codes]
    if _snap_columns(cells, ~meant.plain[meant.codes], columns, values.dtype):
        return _as_they_are(cells)._replace(moved=True)
    return meant


def as_meant(values: Array) -> Floats:
    """The floats of one column, without their noise."""
    meant = without_noise(values, np.zeros(len(values), np.int64))
    return meant.distinct[meant.codes]


def _as_they_are(values: Array) -> Meant:
    distinct, index = np.unique(values, return_inverse=True)
    meant, plain = _plain_floats(distinct, RULES[values.dtype.itemsize].plain)
    return Meant(meant, index, plain)


def _snap_columns(cells: Floats, noisy: Bools, columns: Array, kind: np.dtype[Any]) -> bool:
    """Move the noisy cells of each column in which all of them can be moved; say if any were."""
    rule = RULES[kind.itemsize]
    if cells.ndim == 2:
        largest = np.maximum(cells.max(axis=0), -cells.min(axis=0))
    else:
        largest = np.zeros(int(columns.max()) + 1)
        np.maximum.at(largest, columns, np.abs(cells))
    ulp = float(np.finfo(kind).eps) * largest
    # One value per column rules out nearly all columns of arbitrary floats.
    sample = np.zeros_like(largest)
    for part, where, chosen in zip(*map(_blocks, (cells, columns, noisy)), strict=True):
        sample[where[chosen]] = part[chosen]

    def neighbours(
        values: Floats, where: Array, precision: Precision, ulps: Array | int
    ) -> tuple[Floats, Bools]:
        noise = np.maximum(ulps * ulp[where], rule.printing_noise * np.abs(values))
        return _simple_neighbours(values, largest[where], noise, precision)

    def move(chosen: Bools, targets: Floats, close: Bools, candidates: Bools) -> None:
        where = columns[chosen]
        candidates[where[~close]] = False
        cells[chosen] = np.where(candidates[where], targets, cells[chosen])

    every = np.arange(len(sample))
    snapped = (sample != 0) & neighbours(sample, every, rule.noisy, NOISE_ULPS)[1]
    if snapped.any():
        chosen = noisy & snapped[columns]
        move(chosen, *neighbours(cells[chosen], columns[chosen], rule.noisy, NOISE_ULPS), snapped)
    # np.arange and running sums gather up to an ulp of noise for each value that they pass.
    drifting = (sample != 0) & ~snapped
    drifting &= neighbours(sample, every, rule.drifting, rule.most_drift_ulps)[1]
    if drifting.any():
        chosen = drifting[columns]
        values, where = cells[chosen], columns[chosen]
        targets, close = neighbours(values, where, rule.drifting, rule.most_drift_ulps)
        passed = np.bincount(np.unique(where + 1j * targets).real.astype(np.int64))
        close &= np.abs(targets - values) <= passed[where] * ulp[where]
        move(chosen, targets, close, drifting)
    return bool(snapped.any() or drifting.any())


def exact_values(meant: Meant, printed: bool = False) -> tuple[Array, int]:
    """The distinct values as numerators (Python numbers) over their least common denominator.

    If they were `printed`, and none needs over 15 digits, they are decimals as they were written.
    """
    values, precision = meant.distinct, RULES[8].plain
    # Values such as k / 2**30 are exact as they stand, also if a long decimal rounds to them.
    rounded = values.view(np.int64) % (1 << 53 - EXACT_MANTISSA_BITS) != 0
    multiples, unit_of = _binary(values)
    units = [Fraction(2) ** power for power in range(unit_of.min(), unit_of.max() + 1)]
    unit_of -= unit_of.min()

    def rewrite(places: Ints, counts: Floats, keys: Array, unit: Callable[[int], Fraction]) -> None:
        distinct_keys, key_of = np.unique(keys, return_inverse=True)
        whole, common = counts.astype(np.int64), np.zeros(len(distinct_keys), np.int64)
        np.gcd.at(common, key_of, whole)
        multiples[places], unit_of[places] = whole // common[key_of], len(units) + key_of
        units.extend(unit(int(k)) * int(c) for k, c in zip(distinct_keys, common, strict=True))

    def rewrite_decimals(places: Ints, length: int) -> Ints:
        digits, powers, short = _decimals(values[places], length)
        rewrite(places[short], digits[short], powers[short], lambda power: Fraction(10) ** -power)
        return places[~short]

    rest = rewrite_decimals(np.flatnonzero(rounded & meant.plain), precision.digits)
    tops, bottoms, simple = _fractions(values[rest], np.ones(len(rest), np.bool_), precision)
    rewrite(rest[simple], tops[simple], bottoms[simple], lambda bottom: Fraction(1, bottom))
    if printed:
        rest = np.flatnonzero(rounded & ~meant.plain)
        if all(_decimals(values[part], FAITHFUL_DIGITS)[2].all() for part in _blocks(rest)):
            rewrite_decimals(rest, FAITHFUL_DIGITS)
    used = np.bincount(unit_of, minlength=len(units)).tolist()
    scaled, denominator = over_common_denominator(
        [unit * bool(count) for unit, count in zip(units, used, strict=True)]
    )
    numerators = np.empty(len(values), object)
    for parts in zip(_blocks(multiples), _blocks(unit_of), _blocks(numerators), strict=True):
        np.multiply(parts[0], scaled[parts[1]], out=parts[2])
    return numerators, denominator


def _blocks(values: Array) -> list[Array]:
    """Views that fit the cache, which makes a long chain of array operations much faster."""
    return np.split(values, range(VALUES_IN_CACHE, len(values), VALUES_IN_CACHE))


def _binary(values: Floats) -> tuple[Ints, Ints]:
    """Each value as an odd number, or 0, times a power of two."""
    odd, powers = np.empty((2, len(values)), np.int64)
    for part, odd_part, powers_part in zip(*map(_blocks, (values, odd, powers)), strict=True):
        mantissas, exponents = np.frexp(part)
        whole = np.ldexp(mantissas, 53).astype(np.int64)
        zeros = np.where(whole == 0, 53, np.bitwise_count((whole & -whole) - 1))
        odd_part[:], powers_part[:] = whole >> zeros, exponents + zeros - 53
    return odd, powers


def over_common_denominator(numbers: list[Fraction]) -> tuple[Array, int]:
    """Numerators over one denominator; the fractions themselves, over 1, if that would be huge."""
    common = 1
    for denominator in {number.denominator for number in numbers}:
        common = math.lcm(common, denominator)
        if common.bit_length() > LARGEST_COMMON_DENOMINATOR_BITS:
            return np.array(numbers, object), 1
    return np.array([n.numerator * (common // n.denominator) for n in numbers], object), common


def _undo_widening(values: Floats, columns: Array) -> Floats:
    """Restore columns such as 0.10000000149011612, which went through float32 on their way."""
    with np.errstate(over="ignore", under="ignore"):
        narrow = values.astype(np.float32)
    if not (narrow == values).any():
        return values
    widened = np.ones(int(columns.max(initial=0)) + 1, np.bool_)
    widened[columns[narrow != values]] = False
    # Few mantissa bits mean a binary fraction that was meant as it stands.
    rounded = widened[columns] & (narrow.view(np.uint32) & 0xFF != 0) & (values != np.rint(values))
    if not rounded.any():
        return values
    distinct, index = np.unique(narrow[rounded], return_inverse=True)
    meant, plain = _plain_floats(distinct, RULES[4].noisy)
    plain &= ~_decimals(distinct.astype(np.float64), RULES[8].plain.digits)[2]
    widened[columns[rounded][~plain[index]]] = False
    restored = values.copy()
    restored[rounded] = np.where(widened[columns[rounded]], meant[index], values[rounded])
    return restored


def _plain_floats(distinct: Array, precision: Precision) -> tuple[Floats, Bools]:
    """Which floats are plain, and the float64 nearest to the number that each stands for."""
    if len(distinct) > VALUES_IN_CACHE:
        parts = [_plain_floats(part, precision) for part in _blocks(distinct)]
        return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])
    meant = distinct.astype(np.float64)
    whole = meant == np.rint(meant)
    digits, places, decimal = _decimals(distinct, precision.digits)
    tops, bottoms, fraction = _fractions(distinct, ~decimal, precision)
    if distinct.dtype != np.float64:
        decimal &= ~whole
        meant[decimal] = _decimal_floats(digits[decimal], places[decimal])
        meant[fraction] = tops[fraction] / bottoms[fraction]
    return meant, whole | decimal | fraction


def _decimals(values: Array, length: int) -> tuple[Floats, Ints, Bools]:
    """Each value as digits / 10**places, and whether it is the float nearest to that."""
    wide = values.astype(np.float64)
    places = length - 1 - _exponents(wide)
    scaled = _times_power_of_ten(wide, places)
    digits = np.rint(scaled)
    short = np.abs(scaled - digits) <= 4 * float(np.finfo(values.dtype).eps) * np.abs(scaled)
    with np.errstate(over="ignore"):
        short[short] = (
            _decimal_floats(digits[short], places[short]).astype(values.dtype) == values[short]
        )
    return digits, places, short


def _exponents(values: Floats) -> Ints:
    exponents: Ints = np.floor(np.log10(np.where(values == 0, 1, np.abs(values)))).astype(np.int64)
    return exponents


def _times_power_of_ten(values: Floats, powers: Ints) -> Floats:
    # In two steps, since the power alone can overflow.
    product: Floats = values * _TENS[powers // 2 + 200] * _TENS[(powers + 1) // 2 + 200]
    return product


def _decimal_floats(digits: Floats, places: Ints) -> Floats:
    """The floats nearest to digits / 10**places."""
    inexact = (places < 0) | (places > LARGEST_EXACT_POWER_OF_TEN)
    nearest: Floats = digits / _TENS[np.where(inexact, 0, places) + 200]
    nearest[inexact] = [
        float(f"{int(d)}e{-p}") for d, p in zip(digits[inexact], places[inexact], strict=True)
    ]
    return nearest


def _fractions(values: Array, wanted: Bools, precision: Precision) -> tuple[Floats, Floats, Bools]:
    """Each wanted value as top / bottom, and whether it is the float nearest to that."""
    wanted = wanted & (values != np.rint(values))
    tops, bottoms = np.zeros(len(values)), np.ones(len(values))
    wide = values[wanted].astype(np.float64)
    tops[wanted], bottoms[wanted] = _last_convergents(wide, np.abs(wide), precision)
    return tops, bottoms, wanted & ((tops / bottoms).astype(values.dtype) == values)


def _last_convergents(values: Floats, sizes: Floats, precision: Precision) -> tuple[Floats, Floats]:
    """The last continued-fraction convergent of each value that still counts as simple."""
    # Large values carry large noise, which would let too many fractions fit.
    limit = precision.largest_denominator / np.sqrt(np.maximum(sizes, 1))
    bottoms = np.ones(len(values))
    active = np.arange(len(values))
    rest = np.abs(values - np.rint(values))
    previous, bottom = np.zeros(len(values)), np.ones(len(values))
    while len(active):
        rest = 1 / np.maximum(np.abs(rest), 1e-30)
        term = np.rint(rest)
        previous, bottom = bottom, term * bottom + previous
        keep = np.flatnonzero(bottom <= limit)
        rest = (rest - term)[keep]
        active, limit, bottom = active[keep], limit[keep], bottom[keep]
        # Terms are nearest integers, so a negative remainder turns the next step's sign.
        previous = np.copysign(previous[keep], rest)
        bottoms[active] = bottom
    return np.rint(values * bottoms), bottoms


def _simple_neighbours(
    values: Floats, sizes: Floats, noise: Floats, precision: Precision
) -> tuple[Floats, Bools]:
    """The simple number nearest to each value, and whether only noise lies between them."""
    places = np.maximum(precision.digits - 1 - _exponents(sizes), 0)
    decimals = _decimal_floats(np.rint(_times_power_of_ten(values, places)), places)
    tops, bottoms = _last_convergents(values, sizes, precision)
    near_decimal = np.abs(decimals - values) <= noise
    targets = np.where(near_decimal, decimals, tops / bottoms)
    # Beside huge values everything is near a whole number, which says nothing.
    return targets + 0.0, (np.abs(targets - values) <= noise) & (noise < 1e-2)
