"""Signs that intervals cannot settle: ties such as log2(9) = 2*log2(3), decided with SymPy.

SymPy only proves identities and takes derivatives. Every strict sign comes from an interval.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, TypeAlias

import sympy

from proofs_checks.claims import intervals
from proofs_checks.claims.enclosures import Scope, enclose, summands
from proofs_checks.claims.intervals import INFINITY, Interval, Undefined, Unsure, exactly
from proofs_checks.claims.syntax import Node
from proofs_checks.jobs.pauses import pause_point

Formula: TypeAlias = Any  # a SymPy expression

# SymPy cannot be interrupted, so it only gets formulas that it handles at once.
LARGEST_EXPANSION = 300  # terms, were the formula multiplied out
LARGEST_EXPONENT = 128  # its numerator and its denominator
LONGEST_NUMBER = 256  # bits
DERIVATIVES = 3

_A = sympy.Symbol("a", positive=True)
_ANY_SIGN = {-1, 0, 1}


def signs(node: Node, scope: Scope) -> set[int]:
    """The signs that `node` may take. The caller has shown it to be defined in all the scope."""
    try:
        return _signs(_formula(node, scope), scope.scale, DERIVATIVES)
    except (Undefined, Unsure):
        return set(_ANY_SIGN)


def _formula(node: Node, scope: Scope) -> Formula:
    """A smooth formula in a that equals `node` throughout the scope. Else raises `Unsure`."""
    pause_point()
    value = enclose(node, scope)
    if value.is_exact:
        return _rational(value.low)
    if node.kind == "sum":
        terms = [_formula(node.parts[0], inner) for inner in summands(node, scope)]
        return _manageable(sympy.Add(*terms))
    formula: Formula
    match node.kind, [_formula(part, scope) for part in node.parts]:
        case "a" | "e" | "pi", []:
            formula = {"a": _A, "e": sympy.E, "pi": sympy.pi}[node.kind]
        case "+", [x, y]:
            formula = x + y
        case "-", [x, y]:
            formula = x - y
        case "*", [x, y]:
            formula = x * y
        case "/", [x, y]:
            formula = x / y
        case "^", [x, y]:
            formula = _power(x, y)
        case "sqrt", [x]:
            formula = sympy.sqrt(x)
        case "exp", [x]:
            formula = _power(sympy.E, x)
        case "ln", [x]:
            formula = _log(x)
        case "log2", [x]:
            formula = _log(x) / sympy.log(2)
        case "abs", [x]:
            formula = _largest([x, -x], scope.scale)
        case "max", parts:
            formula = _largest(parts, scope.scale)
        case "min", parts:
            formula = -_largest([-part for part in parts], scope.scale)
        case "floor", [x]:
            formula = _floor(x, value, scope.scale)
        case "ceil", [x]:
            formula = -_floor(-x, intervals.negate(value), scope.scale)
        case "binomial_sum", [n, d, m] if min(n, d) <= LARGEST_EXPONENT:
            formula = sympy.Add(*(math.comb(n, i) * _power(m, i) for i in range(min(n, d) + 1)))
        case _:
            raise Unsure
    return _manageable(formula)


def _rational(value: int | Fraction) -> Formula:
    return _manageable(sympy.Rational(value.numerator, value.denominator))


def _power(base: Formula, exponent: Formula) -> Formula:
    exponent = sympy.Integer(exponent) if isinstance(exponent, int) else exponent
    if any(max(abs(r.p), r.q) > LARGEST_EXPONENT for r in exponent.atoms(sympy.Rational)):
        raise Unsure
    return base**exponent


def _log(x: Formula) -> Formula:
    """Logarithms of rationals are written over primes, so that equal sums of them cancel."""
    if not x.is_Rational:
        return sympy.log(x)
    factors = sympy.factorrat(x, limit=2**12, use_rho=False, use_pm1=False)
    return sympy.Add(*(count * sympy.log(prime) for prime, count in factors.items()))


def _largest(parts: list[Formula], scale: Interval) -> Formula:
    for part in parts:
        if all(-1 not in _signs(part - other, scale, DERIVATIVES) for other in parts):
            return part
    raise Unsure


def _floor(x: Formula, candidates: Interval, scale: Interval) -> Formula:
    if INFINITY not in (-candidates.low, candidates.high) and candidates.high - candidates.low <= 2:
        for whole in range(candidates.low, candidates.high + 1):
            reached = -1 not in _signs(x - whole, scale, DERIVATIVES)
            if reached and _signs(x - whole - 1, scale, DERIVATIVES) == {-1}:
                return _rational(whole)
    raise Unsure


def _manageable(formula: Formula) -> Formula:
    if _expansion(formula) > LARGEST_EXPANSION:
        raise Unsure
    return formula


def _expansion(formula: Formula) -> float:
    """At least the number of terms that expanding it would give."""
    if formula.is_Rational:
        return 1 if max(abs(formula.p), formula.q).bit_length() <= LONGEST_NUMBER else INFINITY
    sizes = [_expansion(part) for part in formula.args]
    if formula.is_Add:
        return sum(sizes)
    if formula.is_Pow or formula.func is sympy.exp:
        numbers = formula.exp.atoms(sympy.Rational)
        degree = max((int(abs(number)) + 1 - number.is_Integer for number in numbers), default=1)
        if degree > LARGEST_EXPONENT or max(sizes) > LARGEST_EXPANSION:
            return INFINITY
        terms = int(_expansion(formula.base))
        return min(math.comb(terms + degree - 1, degree), LARGEST_EXPANSION + 1) * sizes[-1]
    return math.prod(sizes)


def _signs(formula: Formula, scale: Interval, derivatives: int) -> set[int]:
    """The signs of a formula that is continuous on `scale`, a point or an open interval."""
    pause_point()
    possible = set(_ANY_SIGN)
    for form in _forms(formula):
        try:
            possible &= _enclose(form, scale).signs()
        except (Undefined, Unsure):
            continue
    if len(possible) == 1 or not formula.has(_A) or not derivatives:
        return possible
    slope = _derivative(formula)
    try:
        _enclose(_manageable(slope), scale)  # it exists throughout
    except (Undefined, Unsure):
        return possible
    direction = _signs(slope, scale, derivatives - 1)
    if direction in ({1}, {-1}):
        # A strictly monotone function lies strictly between its values at the two ends.
        least, greatest = (scale.low, scale.high) if direction == {1} else (scale.high, scale.low)
        if -1 not in _signs_at(formula, least):
            return {1}
        if 1 not in _signs_at(formula, greatest):
            return {-1}
    return possible


def _signs_at(formula: Formula, end: Any) -> set[int]:
    """The signs of the limit at an end, which is the value there if that exists."""
    if end == INFINITY:
        return set(_ANY_SIGN)
    try:
        _enclose(formula, exactly(end))
        return _signs(_substituted(formula, _rational(end)), exactly(end), 0)
    except (Undefined, Unsure):
        return set(_ANY_SIGN)


def _substituted(formula: Formula, value: Formula) -> Formula:
    if not formula.has(_A):
        return formula
    if formula == _A:
        return value
    parts = [_substituted(part, value) for part in formula.args]
    if formula.func is sympy.exp:
        return _manageable(_power(sympy.E, *parts))
    guarded: dict[Any, Any] = {sympy.log: _log, sympy.Pow: _power}
    return _manageable(guarded.get(formula.func, formula.func)(*parts))


@lru_cache(1024)
def _forms(formula: Formula) -> tuple[Formula, ...]:
    """Equal formulas: over one denominator a sign shows, and multiplied out an identity does."""
    joined = sympy.factor_terms(sympy.together(formula))
    top, bottom = joined.as_numer_denom()
    if _expansion(top) > LARGEST_EXPANSION:
        return formula, joined
    expanded = sympy.expand(top).replace(sympy.log, _log)
    if _expansion(expanded) <= LARGEST_EXPANSION:
        expanded = sympy.expand(expanded)
    return formula, joined, expanded / bottom


@lru_cache(1024)
def _derivative(formula: Formula) -> Formula:
    return formula.diff(_A)


def _enclose(formula: Formula, scale: Interval) -> Interval:
    if formula.is_Rational:
        return exactly(Fraction(formula.p, formula.q))
    if formula.is_Atom:
        known = {_A: scale, sympy.E: intervals.E, sympy.pi: intervals.PI}
        if formula not in known:
            raise Unsure
        return known[formula]
    parts = [_enclose(part, scale) for part in formula.args]
    if formula.is_Add or formula.is_Mul:
        return reduce(intervals.add if formula.is_Add else intervals.multiply, parts)
    if formula.is_Pow and (formula.exp.is_Rational or parts[0].signs() == {1}):
        return intervals.power(*parts)
    if formula.func in (sympy.log, sympy.exp):
        return (intervals.ln if formula.func is sympy.log else intervals.exp)(*parts)
    raise Unsure
