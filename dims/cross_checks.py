"""A second opinion: the same number from the search and from CP-SAT."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Unpack

from dims.errors import InputError, TooLargeError
from dims.exact import Number
from dims.hypothesis_class import ClassLike, as_class
from dims.measures import MEASURES
from dims.result import Interrupted, Result
from dims.run import Budget, Options

MINIMA = ("structure", "teaching", "recursive_teaching")  # their witness shows the upper bound


class ConflictError(AssertionError):
    """The engines' proven bounds exclude each other, so one of them has a bug."""


def cross_check(
    measure: str, rows: ClassLike, alpha: Number | None = None, **options: Unpack[Options]
) -> Result[Any]:
    """Compute a measure by both engines, and raise `ConflictError` if they disagree.

    The result has the bounds that *both* proved, so it is exact only if the engines agree on the
    value. The search may use half of the time limit, and CP-SAT has the rest.

    >>> cross_check("littlestone", [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]])
    <littlestone = 2>
    """
    budget = Budget(**options)
    if measure not in MEASURES:
        raise InputError(f"{measure!r} is not one of the measures {', '.join(MEASURES)}")
    if budget.method != "auto":
        raise InputError("a cross-check runs the methods search and ilp, so it takes no method")
    if MEASURES[measure].scaled != (alpha is not None):
        raise InputError(f"{measure} {'needs' if alpha is None else 'takes no'} alpha")
    calculator = MEASURES[measure].calculator
    arguments = (as_class(rows),) if alpha is None else (as_class(rows), alpha)
    search = calculator(
        *arguments, **{**options, "method": "search", "time_limit": budget.remaining / 2}
    )
    second = {**options, "method": "ilp", "time_limit": budget.remaining, "proof": False}
    try:
        return _agreed(search, calculator(*arguments, **second))
    except Interrupted as interrupt:
        raise Interrupted(_agreed(search, interrupt.result)) from None
    except TooLargeError as refusal:
        raise TooLargeError(f"no cross-check of {search}: {refusal}") from None


def _agreed(search: Result[Any], ilp: Result[Any]) -> Result[Any]:
    if search.lower > ilp.upper or ilp.lower > search.upper:
        raise ConflictError(f"the engines conflict, which is a bug: search {search}; ILP {ilp}")
    limit = search.stopped_by or ilp.stopped_by
    if search.exact != ilp.exact:
        engine, finished = ("search", search) if search.exact else ("ILP", ilp)
        limit = f"{limit}; the {engine} alone has {finished}"
    lower, upper = min(search.lower, ilp.lower), max(search.upper, ilp.upper)
    is_weaker = ilp.upper > search.upper if search.measure in MINIMA else ilp.lower < search.lower
    agreed = replace(search, lower=lower, upper=upper, method="cross-check", stopped_by=limit)
    return replace(agreed, witness=ilp.witness) if is_weaker else agreed
