"""What a claim can mention: the counts, the built-in measures, and measures of the user's own."""

from __future__ import annotations

import functools
import hashlib
import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias, Unpack

import numpy as np

from dims.errors import InputError
from dims.exact import as_fraction
from dims.hypothesis_class import HypothesisClass
from dims.measures import MEASURES, Measure, Symmetry
from dims.result import Result
from dims.run import Options
from proofs_checks.claims.intervals import Interval, exactly


@dataclass(frozen=True)
class CustomMeasure:
    """A function of a `HypothesisClass` (and of alpha, if `scaled`) that gives a number or Result.

    Searches use only the `symmetries` that it declares. A scaled measure can be checked at all
    scales only if it is `stepwise`: like fat, it never rises with alpha, is continuous from the
    left, and changes only where alpha is the difference of two values at one point.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    needs: Literal["binary", "numbers", "labels"] = "labels"
    scaled: bool = False
    stepwise: bool = False
    symmetries: Symmetry = Symmetry.NONE

    def fingerprint(self) -> str:
        """Tells a checkpoint of this measure from one of another, or of an edited one."""
        described = [self.needs, self.scaled, self.symmetries, _described(self.function, set())]
        return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _described(thing: Any, seen: set[int]) -> Any:
    """A function's code, with the plain values and the functions beside it that it uses."""
    if isinstance(thing, functools.partial):
        return _described((thing.func, thing.args, *thing.keywords.items()), seen)
    if isinstance(thing, tuple):
        return [_described(part, seen) for part in thing]
    if inspect.iscode(thing):
        return thing.co_code, thing.co_names, _described(thing.co_consts, seen)
    if inspect.isfunction(thing) and id(thing) not in seen:
        seen.add(id(thing))
        used = inspect.getclosurevars(thing)
        nearby = [
            (name, value)
            for name, value in sorted({**used.globals, **used.nonlocals}.items())
            if not inspect.isfunction(value) or value.__module__ == thing.__module__
        ]
        return _described((thing.__code__, thing.__defaults__, *nearby), seen)
    if isinstance(thing, numbers.Number | str):
        return thing
    return getattr(thing, "__qualname__", type(thing).__qualname__)


Definition: TypeAlias = Measure | CustomMeasure
CustomMeasures: TypeAlias = Mapping[str, CustomMeasure | Callable[..., Any]]


def most_values(hypothesis_class: HypothesisClass) -> int:
    """The most distinct values at one point."""
    if len(hypothesis_class) < 2:
        return 1
    if hypothesis_class.is_binary:
        return 2
    ordered = np.sort(hypothesis_class.codes, axis=0)
    return 1 + int((ordered[1:] != ordered[:-1]).sum(axis=0).max())


def span(hypothesis_class: HypothesisClass) -> Fraction:
    """The largest difference of two values at one point."""
    if len(hypothesis_class) < 2:
        return Fraction(0)
    labels = hypothesis_class.labels
    if hypothesis_class.is_binary:
        return labels.number(1) - labels.number(0)
    codes = hypothesis_class.codes
    ends = set(zip(codes.min(axis=0).tolist(), codes.max(axis=0).tolist(), strict=True))
    return max(labels.number(high) - labels.number(low) for low, high in ends)


def _points(hypothesis_class: HypothesisClass) -> int:
    return hypothesis_class.shape[1]


ALL_SYMMETRIES = Symmetry.POINTS | Symmetry.FLIPS
COUNTS = {
    "n": CustomMeasure(_points, symmetries=ALL_SYMMETRIES),
    "N": CustomMeasure(len, symmetries=ALL_SYMMETRIES),
    "K": CustomMeasure(most_values, symmetries=ALL_SYMMETRIES),
    "span": CustomMeasure(span, needs="numbers", symmetries=ALL_SYMMETRIES),
}
BUILT_IN: dict[str, Definition] = {**COUNTS, **MEASURES}


def unmet_need(definition: Definition, hypothesis_class: HypothesisClass) -> str | None:
    """What the class lacks for this measure, if anything."""
    if definition.needs == "binary" and not hypothesis_class.is_binary:
        return f"two labels, and this class has {len(hypothesis_class.labels):,}"
    if definition.needs == "numbers" and not hypothesis_class.labels.numeric:
        return f"numbers, and this class has the label {hypothesis_class.labels.texts[0]!r}"
    return None


def calculate(
    definition: Definition,
    hypothesis_class: HypothesisClass,
    alpha: Fraction | None,
    **options: Unpack[Options],
) -> Interval:
    """Proven bounds on a measure."""
    arguments = (hypothesis_class,) if alpha is None else (hypothesis_class, alpha)
    if isinstance(definition, Measure):
        answer: Any = definition.calculator(*arguments, **options)
    else:
        answer = definition.function(*arguments)
    if isinstance(answer, Result):
        return Interval(answer.lower, answer.upper)
    if isinstance(answer, float) and not math.isfinite(answer):
        raise InputError(f"a measure must be a finite number, and one gave {answer}")
    return exactly(as_fraction(answer, "the value of a measure"))
