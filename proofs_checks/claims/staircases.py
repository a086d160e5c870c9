"""What is known of a measure that never rises with the scale: bounds on some of its steps."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from dims.hypothesis_class import HypothesisClass
from proofs_checks.claims.intervals import INFINITY, End, Interval


class Step(NamedTuple):
    """Bounds that hold for start < alpha <= end."""

    start: End
    end: End
    bounds: Interval


class Staircase:
    def __init__(self) -> None:
        self.steps: list[Step] = []

    def breakpoints(self) -> set[End]:
        return {end for step in self.steps for end in (step.start, step.end)}

    def bounds(self, start: End, end: End) -> Interval:
        """Bounds for start < alpha <= end: coarser scales give a lower, finer ones an upper."""
        return Interval(
            max(step.bounds.low for step in self.steps if step.end >= end),
            min(step.bounds.high for step in self.steps if step.start <= start),
        )


def gaps_around(hypothesis_class: HypothesisClass, alpha: Fraction) -> tuple[End, End]:
    """The nearest differences of two values at one point, with below < alpha <= above."""
    labels = hypothesis_class.labels
    numerators, first_above = labels.numerators, labels.first_above(alpha)
    below, above = 0, None
    if hypothesis_class.is_binary:
        columns = [np.arange(2)] if len(hypothesis_class) > 1 else []
    else:
        columns = [np.unique(column) for column in hypothesis_class.codes.T]
    for codes in columns:
        values = numerators[codes]
        partner = np.searchsorted(codes, first_above[codes])
        below = max(below, *(values[partner - 1] - values).tolist())
        found = partner < len(codes)
        if gaps := (values[partner[found]] - values[found]).tolist():
            above = min(gaps) if above is None else min(above, *gaps)
    unit = Fraction(1, labels.denominator)
    return below * unit, INFINITY if above is None else above * unit
