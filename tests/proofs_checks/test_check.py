import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
from dims import families
from dims.run import Budget
from proofs_checks import Claim, CustomMeasure, check, lemma_2, theorem_a
from proofs_checks.claims import rounds
from proofs_checks.claims.intervals import INFINITY, Interval, exactly
from proofs_checks.claims.knowledge import Knowledge
from proofs_checks.claims.readings import Reading
from proofs_checks.claims.scales import member
from proofs_checks.claims.staircases import gaps_around
from tests import literal

EXAMPLE = "sfat(a) <= fat(a/2) * log2(2*e*n/(a*fat(a/2)))"

values = st.sampled_from([Fraction(k, 6) for k in (-3, 0, 1, 2, 3, 6, 15)])
classes = st.integers(1, 3).flatmap(
    lambda n: st.lists(st.lists(values, min_size=n, max_size=n), min_size=1, max_size=7)
)


@pytest.mark.parametrize("n", range(1, 9))
def test_the_lexicographic_class_breaks_the_slogan_and_not_the_theorems(n):
    scale = Fraction(2**n, 2 ** (n + 1) - 1)
    result = check(families.lexicographic(n), ["theorem-a", "theorem-b", "slogan"], scale)
    assert [verdict.verdict for verdict in result] == ["holds", "holds", "violated"]
    assert result["slogan"].to_json()["values"] == {"sfat(a)": n, "fat(a)": 1, "n": n}


@settings(max_examples=20)
@given(classes)
def test_the_built_in_claims_hold(rows):
    result = check(rows, every=True)
    assert {verdict.verdict for verdict in result if verdict.counts} == {"holds"}
    json.dumps(result.to_json(), allow_nan=False)


@settings(max_examples=25)
@given(classes)
def test_pieces_have_the_literal_values_at_both_ends(rows):
    claim = Claim("sfat(a) <= fat(2*a/3) + dual(fat(3*a))")
    pieces = Knowledge(dims.HypothesisClass(rows), Budget()).pieces(claim, None, INFINITY)
    for scales, bounds in pieces:
        for a in (
            scales.low + Fraction(1, 1000),
            member(scales) if scales.high_open else scales.high,
        ):
            expected = [
                literal.sfat(rows, a),
                literal.fat(rows, 2 * a / 3),
                literal.fat(zip(*rows, strict=True), 3 * a),
            ]
            assert [value[:2] for value in bounds.values()] == [(v, v) for v in expected]


@settings(max_examples=25)
@given(classes, st.integers(1, 5), st.integers(1, 8))
def test_packing_is_followed_over_all_scales(rows, count, sixths):
    scale = Fraction(sixths, 6)
    result = check(rows, f"packing(a) != {count} if a > {scale}")
    taken = {dims.packing(rows, Fraction(k, 6)).value for k in range(sixths + 1, 20)}
    assert result.verdict == ("violated" if count in taken else "holds")


@given(classes, st.fractions(Fraction(1, 12), 4, max_denominator=12))
def test_gaps_around(rows, alpha):
    gaps = {abs(u - v) for column in zip(*rows, strict=True) for u in column for v in column}
    below = max(gap for gap in gaps if gap < alpha)
    above = min((gap for gap in gaps if gap >= alpha), default=INFINITY)
    assert gaps_around(dims.HypothesisClass(rows), alpha) == (below, above)


def test_the_slogan_only_counts_when_asked_for():
    result = check(families.thresholds(3))
    assert (result["slogan"].verdict, result.verdict) == ("violated", "holds")
    assert check(families.thresholds(3), "slogan").verdict == "violated"


def test_an_undefined_side_is_reported():
    result = check([[0], [0.25]], EXAMPLE)[0]
    assert result.verdict == "undecided"
    assert result.reason.startswith("undefined for a > 0.5: division by zero")
    assert check(families.thresholds(3), EXAMPLE, alpha=3).verdict == "undecided"
    assert check([[0], [0.25]], EXAMPLE + " if fat(a/2) >= 1").verdict == "holds"


def test_undefined_scales_beyond_the_values_are_reported_and_left_out():
    result = check(families.thresholds(7), EXAMPLE)[0]
    assert result.verdict == "holds"
    assert result.lines()[0].endswith("(only for 0 < a <= 2)")
    assert result.reason.startswith("undefined for a > 2: division by zero")
    scales = result.to_json()["scales"]
    assert (scales["true"][0]["to"], scales["undefined"][0]["from"]) == ("2", "2")


@pytest.mark.parametrize(
    ("rows", "text", "verdict"),
    [
        ([[1]], EXAMPLE, "undecided"),
        ([[0], [1]], "1/fat(a) <= 0 if a > 1", "undecided"),
        ([[0], [1]], "1/fat(a) <= 1 + fat(a/2)", "undecided"),
        ([[0], [1]], "fat(a) <= 1 + 0/(a - 1)", "undecided"),
        ([[0], [1]], "sqrt(3 - a) >= 0", "undecided"),
        ([[0], [1]], "fat(a) + sqrt(9 - a) >= 1", "violated"),
    ],
)
def test_nothing_else_is_left_out(rows, text, verdict):
    assert check(rows, text).verdict == verdict


def test_minor_claims_that_are_slow_are_skipped(monkeypatch):
    monkeypatch.setattr(rounds, "FIRST_SECONDS", 1e-9)
    monkeypatch.setattr(rounds, "SECONDS_FOR_MINOR_CLAIMS", 0)
    result = check(np.random.default_rng(0).integers(0, 2, (100, 20)))
    assert result.verdict == "holds"
    assert "dual-threshold" in result.to_json()["skipped"]
    assert not {verdict.claim.name for verdict in result} & set(result.skipped)
    words = np.random.default_rng(0).choice(["x", "y", "z"], (20, 5))
    assert not check(words).skipped  # it has only minor claims


def test_a_sum_up_to_a_loose_dimension_shows_its_bounds():
    def reading(text):
        claim = Claim(text)
        bounds = {"N": exactly(5), "n": exactly(4), "vc": Interval(1, 2)}
        return Reading(claim, 1, {q: bounds[q.name] for q in claim.quantities}).comparison

    assert reading("N <= binomial_sum(n, vc)") == "5 <= [5, 11]"
    assert reading("N <= 1/(vc - 1)") == "5 against unknown"


@pytest.mark.parametrize("name", ["Theorem A", "theorem_a", " theorem-a "])
def test_built_in_claims_by_name(name):
    assert check([[0]], name)[0].claim.name == "theorem-a"
    with pytest.raises(dims.InputError, match="sauer-shelah"):
        check([[0]], name + "x")


def test_a_condition_that_is_never_met_is_pointed_out():
    assert "never met" in check([[0], [1]], "vc >= 9 if n >= 2")[0].reason


def test_tightness_and_the_worst_scale():
    result = check(families.constants(1, 3), "sfat(a) <= 4*fat(a)")[0]
    assert (result.tightness, result.reading.scale) == (0.5, Fraction(1, 3))
    # Equality also holds where both dimensions are 0, which says nothing.
    assert check(families.cube(2), "2^sfat(a) <= 2^fat(a)")[0].reading.scale == 1


def test_values_outside_the_unit_interval_are_rescaled():
    unit = families.staircase(2, 4)
    wide = check(unit.to_numpy() * 40 - 7, ["theorem-a", "lemma-2"])
    assert "rescaled" in wide.notes[0]
    for scaled, plain in zip(wide, check(unit, ["theorem-a", "lemma-2"]), strict=True):
        assert scaled.verdict == plain.verdict == "holds"
    assert wide[0].tightness == check(unit, "theorem-a")[0].tightness
    assert check(unit.to_numpy() * 40, [theorem_a("1/4"), lemma_2(exponent=1)]).verdict == "holds"
    assert check(unit.to_numpy() * 40, theorem_a().text).verdict == "violated"


def test_lemma_2_with_the_users_constants():
    H = families.lexicographic(6)
    assert check(H, lemma_2()).verdict == "holds"
    assert check(H, lemma_2(c=1, C=2)).verdict == "violated"
    # The logarithm is negative here, and its power 1.01 would not be real.
    assert check([[0], [1]], lemma_2(C="1/4"), alpha=1).verdict == "violated"
    with pytest.raises(dims.InputError, match="constant"):
        lemma_2(C="n")


def test_bounds_decide_only_what_they_settle():
    rows = np.random.default_rng(0).integers(0, 2, (300, 30))
    exact = dims.vc(rows).value
    claims = ["vc <= 30", "vc > 30", f"vc == {exact}"]
    verdicts = [verdict.verdict for verdict in check(rows, claims, time_limit=0)]
    assert verdicts == ["holds", "violated", "undecided"]
    assert check(rows, claims[2]).verdict == "holds"


def test_measures_of_the_users_own():
    measures = {"ones": lambda H: int(H.bits().sum()), "share": lambda H: 1 / len(H)}
    assert check(families.thresholds(2), "ones*share == 1", measures=measures).verdict == "holds"
    reach = {"reach": CustomMeasure(lambda H, alpha: alpha * len(H), scaled=True)}
    assert check([[0], [1]], "reach(a/2) == 3", 3, measures=reach).verdict == "holds"
    with pytest.raises(dims.InputError, match="stepwise"):
        check([[0], [1]], "reach(a) <= 3", measures=reach)
    with pytest.raises(dims.InputError, match="already"):
        Claim("vc <= 1", {"vc": len})


def test_a_users_measure_with_only_bounds_is_undecided():
    def bounded(H):
        return dims.Result("mine", H, 1, 3, None)

    assert check([[0]], "mine <= 2", measures={"mine": bounded}).verdict == "undecided"


@pytest.mark.parametrize(
    "rows", [[[0, 1]], [[]], [["no"], ["yes"]], [["a", "b"], ["c", "b"]], [[5, 5], [5, 9]], [[7]]]
)
def test_degenerate_classes(rows):
    result = check(rows, every=True)
    assert result.verdict == "holds"
    assert result.lines()


def test_refusals():
    with pytest.raises(dims.InputError, match="empty"):
        check([])
    with pytest.raises(dims.InputError, match="two labels"):
        check([[0], [1], [2]], "vc <= 1")
    with pytest.raises(dims.InputError, match="positive"):
        check([[0]], alpha=0)
    with pytest.raises(TypeError):
        bool(check([[0]], "vc <= 1"))
