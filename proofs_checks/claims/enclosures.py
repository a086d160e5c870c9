"""An interval around the value of an expression, at one scale or over a range of scales."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from dims.errors import TooLargeError
from proofs_checks.claims import intervals
from proofs_checks.claims.intervals import Interval, Undefined, Unsure, exactly, whole_number
from proofs_checks.claims.syntax import Node, Quantity
from proofs_checks.jobs.pauses import pause_point

MAX_TERMS = 20_000  # in one sum, or in nested sums together

CONSTANTS = {"e": intervals.E, "pi": intervals.PI}


@dataclass(frozen=True)
class Scope:
    """`scale` is one number or an open interval, on all of which `values` bound the quantities."""

    scale: Interval
    values: Mapping[Quantity, Interval]
    indices: Mapping[str, int] = field(default_factory=dict)
    repeats: int = 1  # how many terms the enclosing sums have


class Line(NamedTuple):
    """slope * a + offset. Kept exact, because intervals alone cannot see that a - a/2 > 0."""

    slope: Fraction | int
    offset: Fraction | int


def enclose(node: Node, scope: Scope) -> Interval:
    """Raises `Undefined` if the value exists nowhere in the scope, `Unsure` if perhaps not all."""
    return _as_interval(evaluate(node, scope), scope)


def evaluate(node: Node, scope: Scope) -> Interval | Line:
    match node.kind:
        case "number":
            return exactly(node.value)
        case "quantity":
            return scope.values[node.value]
        case "index":
            return exactly(scope.indices[node.value])
        case "a":
            return scope.scale if scope.scale.is_exact else Line(1, 0)
        case "e" | "pi":
            return CONSTANTS[node.kind]
        case "sum":
            total = exactly(0)
            for inner in summands(node, scope):
                total = intervals.add(total, enclose(node.parts[0], inner))
            return total
    arguments = _evaluate_all(node.parts, scope)
    if any(isinstance(x, Line) for x in arguments) and (line := _linear(node.kind, arguments)):
        return line if line.slope else exactly(line.offset)
    enclosures = [_as_interval(argument, scope) for argument in arguments]
    try:
        if node.kind == "binomial_sum":
            return _binomial_sum(scope, *enclosures)
        return _OPERATIONS[node.kind](*enclosures)
    except Undefined as reason:
        raise Undefined(f"{reason} in {node.text}" if node.text else reason) from None


def summands(node: Node, scope: Scope) -> Iterator[Scope]:
    """The scope of each term of a sum."""
    first, last = (whole_number(enclose(end, scope), "a limit of a sum") for end in node.parts[1:])
    repeats = _count_terms(scope, last - first + 1)
    for index in range(first, last + 1):
        pause_point()
        yield replace(scope, indices={**scope.indices, node.value: index}, repeats=repeats)


def _count_terms(scope: Scope, terms: int) -> int:
    if scope.repeats * terms > MAX_TERMS:
        raise TooLargeError(f"a sum in the claim is past the limit of {MAX_TERMS:,} terms")
    return scope.repeats * terms


def _evaluate_all(parts: tuple[Node, ...], scope: Scope) -> list[Interval | Line]:
    """One part that is surely undefined settles the matter, even after one that is unsure."""
    values = []
    for part in parts:
        try:
            values.append(evaluate(part, scope))
        except Unsure:
            continue
    if len(values) < len(parts):
        raise Unsure
    return values


def _as_interval(value: Interval | Line, scope: Scope) -> Interval:
    if isinstance(value, Interval):
        return value
    scaled = intervals.multiply(exactly(value.slope), scope.scale)
    return intervals.add(scaled, exactly(value.offset))


def _linear(kind: str, arguments: list[Interval | Line]) -> Line | None:
    if not all(isinstance(x, Line) or x.is_exact for x in arguments):
        return None
    match kind, [x if isinstance(x, Line) else Line(0, x.low) for x in arguments]:
        case "+", [x, y]:
            return Line(x.slope + y.slope, x.offset + y.offset)
        case "-", [x, y]:
            return Line(x.slope - y.slope, x.offset - y.offset)
        case "*", [x, y] if not (x.slope and y.slope):
            return Line(x.slope * y.offset + y.slope * x.offset, x.offset * y.offset)
        case "/", [x, y] if y.offset and not y.slope:
            return Line(Fraction(x.slope) / y.offset, Fraction(x.offset) / y.offset)
    return None


def _binomial_sum(scope: Scope, top: Interval, last: Interval, weight: Interval) -> Interval:
    n, d = (whole_number(x, "an argument of binomial_sum") for x in (top, last))
    if n < 0:
        raise Undefined("a binomial coefficient of a negative number")
    _count_terms(scope, min(n, d))
    total = exactly(int(d >= 0))
    for i in range(min(n, d), 0, -1):  # Horner's rule
        pause_point()
        ratio = intervals.multiply(weight, exactly(Fraction(n - i + 1, i)))
        total = intervals.add(exactly(1), intervals.multiply(ratio, total))
    return total


_OPERATIONS: dict[str, Callable[..., Interval]] = {
    "+": intervals.add,
    "-": lambda x, y: intervals.add(x, intervals.negate(y)),
    "*": intervals.multiply,
    "/": intervals.divide,
    "^": intervals.power,
    "abs": intervals.absolute,
    "binomial": intervals.binomial,
    "ceil": intervals.ceiling,
    "exp": intervals.exp,
    "floor": intervals.floor,
    "ln": intervals.ln,
    "log2": intervals.log2,
    "max": intervals.maximum,
    "min": intervals.minimum,
    "sqrt": intervals.sqrt,
}
