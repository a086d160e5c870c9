"""Whether a statement is true throughout a scope, false throughout, undefined, or none of these."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import partial
from typing import TypeVar

from proofs_checks.claims.enclosures import Scope, enclose
from proofs_checks.claims.intervals import Interval, Undefined, Unsure
from proofs_checks.claims.syntax import COMPARISONS, Node, Quantity, apply
from proofs_checks.claims.vocabulary import BUILT_IN

T = TypeVar("T")

CASES_WITHIN_BOUNDS = 200  # how often bounds on dimensions are split before giving up


class Truth(Enum):
    TRUE = auto()
    FALSE = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


_NEGATION = {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}


def truth(statement: Node, scope: Scope, *, symbolic: bool = True) -> Truth:
    """The one truth value that holds for all values within the bounds, or else UNKNOWN."""

    def attempt(case: Scope) -> Truth:
        outcome = _truth(statement, case, symbolic and _loosest(case) is None)
        if outcome is Truth.UNKNOWN:
            raise Unsure
        return outcome

    outcomes = _by_cases(attempt, scope)
    try:
        first = next(outcomes)
        return first if all(outcome is first for outcome in outcomes) else Truth.UNKNOWN
    except Unsure:
        return Truth.UNKNOWN


def value_within_bounds(expression: Node, scope: Scope) -> Interval:
    """Like `enclose`, but also where a loose dimension must be whole, as the limit of a sum."""
    try:
        return enclose(expression, scope)
    except Unsure:
        if _loosest(scope) is None:
            raise
    try:
        values = list(_by_cases(partial(enclose, expression), scope))
    except Undefined:  # perhaps only in that case
        raise Unsure from None
    return Interval(min(value.low for value in values), max(value.high for value in values))


def why_undefined(statement: Node, scope: Scope) -> str:
    """The first reason that a side of the statement has no value."""
    for node in statement.walk():
        for side in node.parts if node.kind in COMPARISONS else ():
            try:
                enclose(side, scope)
            except Undefined as reason:
                return str(reason)
            except Unsure:
                continue
    return "a side has no value"


def _by_cases(attempt: Callable[[Scope], T], scope: Scope) -> Iterator[T]:
    """Answers that cover the scope. Dimensions are whole, so `Unsure` splits their bounds."""
    cases = [scope]
    for _ in range(CASES_WITHIN_BOUNDS):
        case = cases.pop()
        try:
            yield attempt(case)
        except Unsure:
            if (loose := _loosest(case)) is None:
                raise
            low, high = case.values[loose][:2]
            halves = Interval(low, (low + high) // 2), Interval((low + high) // 2 + 1, high)
            cases += (replace(case, values={**case.values, loose: half}) for half in halves)
        if not cases:
            return
    raise Unsure


def _loosest(scope: Scope) -> Quantity | None:
    widths = {
        quantity: bounds.high - bounds.low
        for quantity, bounds in scope.values.items()
        if not bounds.is_exact and quantity.name in BUILT_IN
    }
    return max(widths, key=widths.__getitem__, default=None)


def _truth(statement: Node, scope: Scope, symbolic: bool) -> Truth:
    """Kleene's logic: a false part settles "and", and a true part "or", whatever the others are."""
    if statement.kind in COMPARISONS:
        return _compare(statement, scope, symbolic)
    if statement.kind == "not":
        inner = _truth(statement.parts[0], scope, symbolic)
        return _NEGATION.get(inner, inner)
    decisive = Truth.FALSE if statement.kind == "and" else Truth.TRUE
    seen = set()
    for part in statement.parts:
        if (outcome := _truth(part, scope, symbolic)) is decisive:
            return decisive
        seen.add(outcome)
    return next((t for t in (Truth.UNKNOWN, Truth.UNDEFINED) if t in seen), _NEGATION[decisive])


def _compare(comparison: Node, scope: Scope, symbolic: bool) -> Truth:
    left, right = comparison.parts
    difference, accepted = apply("-", right, left), COMPARISONS[comparison.kind]
    try:
        possible = enclose(difference, scope).signs()
    except Undefined:
        return Truth.UNDEFINED
    except Unsure:
        return Truth.UNKNOWN
    if left == right:
        possible = {0}
    if symbolic and possible & accepted and possible - accepted:
        from proofs_checks.claims.symbolic import signs

        possible &= signs(difference, scope)
    if not possible:
        raise AssertionError(f"two proofs about {comparison.text} conflict, which is a bug")
    if possible <= accepted:
        return Truth.TRUE
    return Truth.UNKNOWN if possible & accepted else Truth.FALSE
