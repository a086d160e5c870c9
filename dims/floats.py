"""The rule that says which exact number a float stands for.

A float is *plain* if it is whole, or is the float nearest to a short decimal or a simple fraction;
it then stands for that number. If all other floats of a column are within rounding noise of a plain
one, they are moved onto it. Any float that is left stands for its exact binary value.
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from dims.arrays import Array, Bools, Floats, Ints


class Precision(NamedTuple):
    """What counts as short, simple and noise. A random float passes for one only rarely."""

    plain_digits: int
    noisy_digits: int
    largest_denominator: int
    printing_noise: float  # relative to the value: spreadsheets and R print 15 digits


PRECISIONS = {
    8: Precision(12, 9, 100_000, 5e-15),
    4: Precision(6, 4, 256, 0.0),
    2: Precision(3, 1, 8, 0.0),
}
NOISE_ULPS = 4
VALUES_IN_CACHE = 1 << 13
EXACT_MANTISSA_BITS = 32
LARGEST_EXACT_POWER_OF_TEN = 22
LARGEST_COMMON_DENOMINATOR_BITS = 4096
_TENS = np.array([float(f"1e{power}") for power in range(-200, 201)])


def without_noise(values: Array, columns: Array) -> tuple[Floats, Ints]:
    """The distinct float64 that finite floats of any width are meant as, and each cell's index.

    `columns` has the shape of `values` and gives each value's column.
    """
    if values.dtype.itemsize >= 8:
        values = _undo_widening(values.astype(np.float64, copy=False), columns)
    distinct, index = np.unique(values, return_inverse=True)
    meant, plain = _plain_floats(distinct, PRECISIONS[values.dtype.itemsize])
    if plain.all():
        return meant, index
    cleaned = meant[index]
    if _snap_columns(cleaned, ~plain[index], columns, values.dtype):
        return np.unique(cleaned, return_inverse=True)
    return meant, index


def as_meant(values: Array) -> Floats:
    """The floats of one column, without their noise."""
    distinct, index = without_noise(values, np.zeros(len(values), np.int64))
    return distinct[index]


def _snap_columns(cells: Floats, noisy: Bools, columns: Array, kind: np.dtype[Any]) -> bool:
    """Move the noisy cells of each column in which all of them can be moved; say if any were."""
    precision = PRECISIONS[kind.itemsize]
    largest = np.zeros(int(columns.max()) + 1)
    np.maximum.at(largest, columns.ravel(), np.abs(cells).ravel())
    column_noise = NOISE_ULPS * float(np.finfo(kind).eps) * largest

    def snapped(values: Floats, where: Array) -> tuple[Floats, Bools]:
        noise = np.maximum(column_noise[where], precision.printing_noise * np.abs(values))
        return _simple_neighbours(values, largest[where], noise, precision)

    # One value per column rules out nearly all columns of arbitrary floats.
    sample = np.zeros_like(largest)
    sample[columns[noisy]] = cells[noisy]
    snappable = snapped(sample, np.arange(len(sample)))[1]
    noisy = noisy & snappable[columns]
    where = columns[noisy]
    targets, close = snapped(cells[noisy], where)
    snappable[where[~close]] = False
    cells[noisy] = np.where(snappable[where], targets, cells[noisy])
    return bool(snappable[where].any())


def exact_values(distinct: Floats) -> tuple[Array, int]:
    """Numerators (Python numbers) and one denominator for floats that are free of noise."""
    precision = PRECISIONS[8]
    digits, places, decimal = _decimals(distinct, precision.plain_digits)
    # Values such as k / 2**30 are exact as they stand, also if a long decimal rounds to them.
    rounded = distinct.view(np.int64) % (1 << 53 - EXACT_MANTISSA_BITS) != 0
    decimal &= rounded
    tops, bottoms, fraction = _fractions(distinct, rounded & ~decimal, precision)
    binary = ~(decimal | fraction)
    mantissas, exponents = np.frexp(distinct[binary])
    groups = [
        (decimal, digits[decimal], places[decimal], lambda place: Fraction(10) ** -place),
        (fraction, tops[fraction], bottoms[fraction], lambda bottom: Fraction(1, bottom)),
        (binary, np.ldexp(mantissas, 53), exponents - 53, lambda power: Fraction(2) ** power),
    ]
    units: list[Fraction] = []
    unit_of = np.zeros(len(distinct), np.int64)
    multiples = np.zeros(len(distinct), np.int64)
    for members, counts, keys, unit in groups:
        distinct_keys, key_of = np.unique(keys, return_inverse=True)
        unit_of[members] = len(units) + key_of
        multiples[members] = counts
        units += [unit(int(key)) for key in distinct_keys]
    scaled, denominator = over_common_denominator(units)
    return multiples.astype(object) * scaled[unit_of], denominator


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
    meant, plain = _plain_floats(distinct, PRECISIONS[4]._replace(plain_digits=4))
    plain &= ~_decimals(distinct.astype(np.float64), PRECISIONS[8].plain_digits)[2]
    widened[columns[rounded][~plain[index]]] = False
    restored = values.copy()
    restored[rounded] = np.where(widened[columns[rounded]], meant[index], values[rounded])
    return restored


def _plain_floats(distinct: Array, precision: Precision) -> tuple[Floats, Bools]:
    """Which floats are plain, and the float64 nearest to the number that each stands for."""
    meant = distinct.astype(np.float64)
    whole = meant == np.rint(meant)
    digits, places, decimal = _decimals(distinct, precision.plain_digits)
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
    if len(values) > VALUES_IN_CACHE:
        cuts = range(VALUES_IN_CACHE, len(values), VALUES_IN_CACHE)
        blocks = zip(np.split(values, cuts), np.split(sizes, cuts), strict=True)
        tops, bottoms = np.hstack([_last_convergents(*block, precision) for block in blocks])
        return tops, bottoms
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
    places = np.maximum(precision.noisy_digits - 1 - _exponents(sizes), 0)
    decimals = _decimal_floats(np.rint(_times_power_of_ten(values, places)), places)
    tops, bottoms = _last_convergents(values, sizes, precision)
    near_decimal = np.abs(decimals - values) <= noise
    targets = np.where(near_decimal, decimals, tops / bottoms)
    # Beside huge values everything is near a whole number, which says nothing.
    return targets + 0.0, (np.abs(targets - values) <= noise) & (noise < 1e-2)
