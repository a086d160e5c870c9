"""The distinct values of a class, in order. Cells are stored as *codes*: positions in this list."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import numpy as np

from dims.arrays import Array, Floats, Ints
from dims.errors import InputError
from dims.exact import format_number
from dims.floats import over_common_denominator

Label: TypeAlias = Fraction | str

SAFE_INT64 = 2**61  # sums and differences of two such numbers cannot overflow


@dataclass(frozen=True, eq=False)
class Labels:
    """Increasing exact numbers, `numerators / denominator`, followed by any text labels."""

    numerators: Array  # int64, or Python numbers where those would not do
    denominator: int = 1
    texts: tuple[str, ...] = ()

    @classmethod
    def of_numerators(
        cls, numerators: Array, denominator: int = 1, texts: tuple[str, ...] = ()
    ) -> Labels:
        """Labels from increasing Python numbers of one type, held as int64 where they fit."""
        whole = len(numerators) and isinstance(numerators[0], int)
        if whole and max(-numerators[0], numerators[-1]) < SAFE_INT64:
            numerators = numerators.astype(np.int64)
        return cls(numerators, denominator, texts)

    @classmethod
    def of(cls, values: Iterable[Label]) -> Labels:
        """The distinct labels among `values`."""
        distinct = set(values)
        numerators, denominator = over_common_denominator(
            [value for value in distinct if isinstance(value, Fraction)]
        )
        # This order puts no, false and - before yes, true and +.
        texts = sorted(
            (value for value in distinct if isinstance(value, str)),
            key=lambda text: (text != "-", text.casefold(), text),
        )
        return cls.of_numerators(np.sort(numerators), denominator, tuple(texts))

    def __len__(self) -> int:
        return len(self.numerators) + len(self.texts)

    def __getitem__(self, code: int) -> Label:
        if code >= len(self.numerators):
            return self.texts[code - len(self.numerators)]
        return self.number(code)

    def __iter__(self) -> Iterator[Label]:
        return (self[code] for code in range(len(self)))

    @property
    def numeric(self) -> bool:
        """Whether every label is a number."""
        return not self.texts

    def number(self, code: int) -> Fraction:
        """The exact value of a numeric label."""
        return Fraction(self.numerators.item(code), self.denominator)

    def text(self, code: int) -> str:
        """A label as exact text."""
        label = self[code]
        return label if isinstance(label, str) else format_number(label)

    def floats(self) -> Floats:
        """The numeric labels, rounded to floats."""
        try:
            return np.array([n / self.denominator for n in self.numerators.tolist()], np.float64)
        except OverflowError:
            raise InputError("this needs floats, and the class has values past 1e308") from None

    def select(self, codes: Array) -> Labels:
        """The labels with these increasing codes."""
        count = len(self.numerators)
        texts = tuple(self.texts[code - count] for code in codes[codes >= count])
        return Labels(self.numerators[codes[codes < count]], self.denominator, texts)

    @cached_property
    def _rounded_numerators(self) -> Floats:
        return self.numerators.astype(np.float64)

    def first_above(self, gap: Fraction) -> Ints:
        """For each number, the code of the least that is `gap` or more above it (or the count)."""
        step: Fraction | int = gap * self.denominator
        numerators = self.numerators
        if numerators.dtype != object:
            return np.searchsorted(numerators, numerators + min(math.ceil(step), 2 * SAFE_INT64))
        if len(numerators) and isinstance(numerators[0], int):
            step = math.ceil(step)
        # Comparing Python numbers is slow, so floats settle all but the near ties.
        first, unsure = np.zeros(len(numerators), np.int64), np.ones(len(numerators), np.bool_)
        with suppress(OverflowError, FloatingPointError), np.errstate(over="raise"):
            rounded = self._rounded_numerators
            targets = rounded + float(step)
            slack = (np.abs(rounded) + abs(float(step))) * 1e-14 + 1e-300
            first = np.searchsorted(rounded, targets - slack)
            unsure = np.append(rounded, np.inf)[first] <= targets + slack
        first[unsure] = np.searchsorted(numerators, numerators[unsure] + step)
        return first
