import operator
import re
from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dims.errors import TooLargeError
from proofs_checks import Claim, Expression, check
from proofs_checks.claims import intervals
from proofs_checks.claims.enclosures import Scope, enclose
from proofs_checks.claims.intervals import INFINITY, Interval, Undefined, Unsure, exactly
from proofs_checks.claims.scales import Piece, member, peak, simplest, sweep, up_to
from proofs_checks.claims.truth import Truth, truth
from tests import literal_claims as literal

EVERY_SCALE = Piece(up_to(0, INFINITY), {})
RELATIONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}


def verdict(text, alpha=None):
    return check([[0], [1]], text, alpha).verdict


def members(scales):
    """Numbers in an interval, including ones next to each end."""
    low = -1000 if scales.low == -INFINITY else scales.low
    high = max(low, 0) + 1000 if scales.high == INFINITY else scales.high
    shares = [Fraction(1, 10**6), Fraction(1, 2), 1 - Fraction(1, 10**6)]
    shares += [0] * (not scales.low_open) + [1] * (not scales.high_open)
    return {Fraction(low + (high - low) * share) for share in shares}


def contains(interval, value):
    for end, is_open, side in ((*interval[::2], 1), (*interval[1::2], -1)):
        if abs(end) != INFINITY:
            try:
                position = side * literal.sign(literal.difference(value, Fraction(end)))
            except literal.TooClose:
                continue
            if position < 0 or (position == 0 and is_open):
                return False
    return True


@st.composite
def small_intervals(draw):
    ends = st.sampled_from([Fraction(k, 2) for k in range(-5, 7)] + [-INFINITY, INFINITY])
    low, high = sorted(draw(st.tuples(ends, ends).filter(lambda p: abs(p[0]) != INFINITY)))
    if low == high:
        return exactly(low)
    return Interval(
        low, high, *(abs(end) == INFINITY or draw(st.booleans()) for end in (low, high))
    )


@settings(max_examples=150)
@given(small_intervals(), small_intervals())
@mpmath.workdps(literal.DIGITS)
def test_every_operation_encloses_its_results(x, y):
    cases = [(f"{name}(n)", lambda u, v, f=f: f(u)) for name, f in literal.UNARY.items()]
    cases += [(form.format("n", "N"), f) for form, f in literal.BINARY.items()]
    for text, function in cases:
        expression = Expression(text)
        values = dict(zip(expression.quantities, (x, y), strict=False))
        try:
            result = enclose(expression.body, Scope(exactly(1), values))
        except Undefined:
            result = None
        except Unsure:
            continue
        for u, v in ((u, v) for u in members(x) for v in members(y)):
            try:
                value = function(u, v)
            except literal.TooClose:
                continue
            assert (value is None) == (result is None), (text, u, v)
            assert value is None or contains(result, value), (text, u, v, result)


@settings(max_examples=60)
@given(literal.expressions, st.sampled_from([*RELATIONS]), literal.expressions)
def test_a_sweep_covers_all_scales_and_is_right_on_each_part(left, relation, right):
    assert_sweep_is_right(left, relation, right)


@mpmath.workdps(literal.DIGITS)
def assert_sweep_is_right(left, relation, right):
    claim = Claim(f"{left[0]} {relation} {right[0]}")
    parts = sorted(sweep(claim.statement, EVERY_SCALE), key=lambda found: found[0])
    assert (parts[0][0].low, parts[-1][0].high) == (0, INFINITY)
    for (before, _), (after, _) in pairwise(parts):
        assert (before.high, before.high_open) == (after.low, not after.low_open)
    for part, outcome in parts[:: 1 + len(parts) // 20]:
        for a in members(part) if outcome is not Truth.UNKNOWN else ():
            try:
                x, y = left[1](a), right[1](a)
                if x is None or y is None:
                    assert outcome is Truth.UNDEFINED, a
                else:
                    holds = RELATIONS[relation](literal.sign(literal.difference(x, y)), 0)
                    assert outcome is (Truth.TRUE if holds else Truth.FALSE), a
            except literal.TooClose:
                continue


@settings(max_examples=40)
@given(literal.expressions, st.sampled_from(["<", "<="]), st.sampled_from(["1/2", "1", "2"]))
def test_a_sweep_is_right_next_to_a_tie(left, relation, scale):
    """The right side is the left one at a fixed scale, so the two touch there."""
    right = re.sub(r"\ba\b", f"({scale})", left[0]), lambda _: left[1](Fraction(scale))
    assert_sweep_is_right(left, relation, right)


@given(literal.expressions)
@mpmath.workdps(literal.DIGITS)
def test_a_peak_is_attained_and_its_bound_is_never_passed(expression):
    parsed = Expression(expression[0])
    found = peak(parsed.body, parsed.condition, Piece(up_to(0, 2), {}), 10)
    for a in [Fraction(k, 12) for k in range(1, 25)] + [found.scale] * bool(found.scale):
        try:
            value = expression[1](a)
        except literal.TooClose:
            continue
        if value is not None:
            assert found.bound > -INFINITY
            assert contains(Interval(-INFINITY, found.bound), value)
        assert a != found.scale or contains(found.value, value)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("3", "log2(8)"),
        ("log2(9)", "2*log2(3)"),
        ("ln(8)/ln(2)", "3"),
        ("ln(6) + ln(10)", "ln(4) + ln(15)"),
        ("sqrt(2)*sqrt(8)", "4"),
        ("27^(1/3)", "3"),
        ("2^log2(3)", "3"),
        ("ln(e)", "1"),
        ("log2(2*e)", "1 + 1/ln(2)"),
        ("ceil(log2(9)/log2(3))", "2"),
        ("floor(ln(1000)/ln(10))", "3"),
        ("max(log2(9), 2*log2(3)) - log2(3)", "log2(3)"),
        ("0.1 + 0.2", "0.3"),
        ("sum(binomial(5, i) * 2^i, i, 0, 3)", "binomial_sum(5, 3, 2)"),
        ("binomial_sum(4, 9)", "16"),
        ("binomial_sum(4, 2, 0)", "1"),
        ("sum(ln(i), i, 1, 5)", "ln(120)"),
        ("sum(i, i, 3, 2)", "0"),
        ("(a + 1)^2", "a^2 + 2*a + 1"),
        ("log2(2*a)", "1 + log2(a)"),
        ("a - a/2", "a/2"),
        ("-2^2", "-4"),
    ],
)
def test_ties_are_decided(left, right):
    assert verdict(f"{left} <= {right}") == verdict(f"{left} >= {right}") == "holds"
    assert verdict(f"{left} < {right}") == verdict(f"{left} != {right}") == "violated"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("log2(2^300 + 1) <= 300", "violated"),
        ("3 <= log2(8 - 1e-60)", "violated"),
        ("ln(1 + 1e-200) <= 0", "violated"),
        ("sqrt(2 + 1e-200) <= sqrt(2)", "undecided"),
        ("sfat(a) <= 2*a", "violated"),
        ("sfat(a) <= 2*a if a >= 1/2", "holds"),
        ("sfat(a) < 2*a if a >= 1/2", "violated"),
        ("sfat(a) < 2*a if a > 1/2", "holds"),
        ("fat(a/2) <= fat(a)", "violated"),
        ("fat(a/2) <= fat(a) if a <= 1", "holds"),
        ("fat(a) >= 1", "violated"),
        ("sfat(a) <= ln(1 + 1/a)/ln(2)", "holds"),
        ("sfat(a) < ln(1 + 1/a)/ln(2)", "violated"),
        ("a*(1 - a) <= 1/4", "holds"),
        ("a*(1 - a) < 1/4", "violated"),
        ("a^2 <= a if a <= 1", "holds"),
        ("ln(a) <= a - 1", "holds"),
        ("abs(a - 355/1130) > 0", "violated"),
        ("(a - 0.71234)^2 >= 1e-14", "violated"),
        ("sfat(a) <= ceil((1 - a)/(a - a/2)) if a < 1", "holds"),
        ("a < 1e999", "violated"),
        ("log2(1/a) <= 1000", "violated"),
        ("a^2 != 2", "undecided"),
        ("1/(a - 1/3) != 0", "undecided"),
        ("fat(2*a)/fat(2*a) <= 1", "undecided"),
        ("0*ln(vc - 1) <= 1", "undecided"),
        ("not 1/(vc - 1) > 5", "undecided"),
        ("(-8)^(1/3) <= 5", "undecided"),
        ("1/(vc - 1) <= 5 if vc >= 2", "holds"),
        ("2 <= 1 if 1/(vc - 1) > 0", "undecided"),
        ("n <= 9^9^9^9", "holds"),
        ("2^2^2^2^2^2 <= 5", "violated"),
        ("binomial(10^12, 10^11) > 10^100", "holds"),
        ("9^9^9 <= 8^8^8", "undecided"),
    ],
)
def test_whole_ranges_of_scales(text, expected):
    assert verdict(text) == expected


def test_a_claim_can_hold_at_every_breakpoint_and_fail_between():
    assert verdict("sfat(a) <= 2*a", alpha=1) == "holds"
    assert check([[0], [1]], "sfat(a) <= 2*a")[0].where(Truth.FALSE) == "0 < a < 0.5"


def test_long_sums_are_refused():
    with pytest.raises(TooLargeError, match="terms"):
        verdict("sum(sum(i*j, i, 1, 1000), j, 1, 1000) >= 0")


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 3)), min_size=2, max_size=2), st.data())
def test_bounds_settle_a_claim_exactly_when_all_values_within_them_agree(bounds, data):
    text = data.draw(
        st.sampled_from(
            [
                "vc <= littlestone",
                "vc*(4 - vc) != littlestone",
                "littlestone/vc <= 2",
                "littlestone <= log2(binomial_sum(6, vc)) if vc != 3",
            ]
        )
    )
    claim = Claim(text)
    (x, y), (first, second) = claim.quantities, (range(low, low + w + 1) for low, w in bounds)
    each = {
        truth(claim.statement, Scope(exactly(1), {x: exactly(u), y: exactly(v)}))
        for u in first
        for v in second
    }
    loose = {x: Interval(first[0], first[-1]), y: Interval(second[0], second[-1])}
    expected = each.pop() if len(each) == 1 else Truth.UNKNOWN
    assert truth(claim.statement, Scope(exactly(1), loose)) is expected


@given(st.fractions(0, 3, max_denominator=30), st.fractions(0, 3, max_denominator=30))
def test_simplest(x, y):
    low, high = sorted((x, y))
    if low < high:
        inside = (Fraction(low * q // 1 + 1, q) for q in range(1, 61))
        assert simplest(low, high) == next(fraction for fraction in inside if fraction < high)
    assert member(up_to(low, INFINITY)) == low // 1 + 1


@given(st.integers(-20_000, 20_000), st.integers(1, 10**9), st.booleans())
def test_long_numbers_are_rounded_outwards(bits, odd, negative):
    value = Fraction(2) ** bits * Fraction(3**6000 + odd, 3**6000) * (-1) ** negative
    result = intervals.add(exactly(value), exactly(0))
    assert result.low < value < result.high
