"""Whether a statement is true throughout a scope, false throughout, undefined, or none of these."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from enum import Enum, auto

from proofs_checks.claims.enclosures import Scope, enclose
from proofs_checks.claims.intervals import Interval, Undefined, Unsure
from proofs_checks.claims.syntax import COMPARISONS, Node, Quantity, apply
from proofs_checks.claims.vocabulary import BUILT_IN

CASES_WITHIN_BOUNDS = 200  # how often bounds on dimensions are split before giving up


class Truth(Enum):
    TRUE = auto()
    FALSE = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


_NEGATION = {Truth.TRUE: Truth.FALSE, Truth.FALSE: Truth.TRUE}


def truth(statement: Node, scope: Scope, *, symbolic: bool = True) -> Truth:
    """The one truth value that holds for all values within the bounds, or else UNKNOWN.

    Dimensions are whole numbers, so their bounds can be split into cases.
    """
    cases = deque([scope])
    found = set()
    for _ in range(CASES_WITHIN_BOUNDS):
        case = cases.pop()
        loose = _loosest(case)
        outcome = _truth(statement, case, symbolic and loose is None)
        if outcome is Truth.UNKNOWN and loose is not None:
            low, high = case.values[loose][:2]
            halves = Interval(low, (low + high) // 2), Interval((low + high) // 2 + 1, high)
            cases.extend(replace(case, values={**case.values, loose: half}) for half in halves)
            continue
        found.add(outcome)
        if len(found) > 1 or outcome is Truth.UNKNOWN:
            break
        if not cases:
            return outcome
    return Truth.UNKNOWN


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
