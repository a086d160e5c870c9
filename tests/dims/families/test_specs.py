from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dims import HypothesisClass, InputError, TooLargeError
from dims.families.specs import FAMILIES, from_spec, summary, usage


@pytest.mark.parametrize(
    ("spec", "shape"),
    [
        ("thresholds:n=7", (8, 7)),
        ("Thresholds:7", (8, 7)),
        (" at-most: k = 1, n = 4, ", (5, 4)),
        ("at_most:4,k=1", (5, 4)),
        ("warmuth", (10, 5)),
        ("rectangles:grid=[2,3]", (19, 6)),
        ("rectangles:points=1,2,3", (7, 3)),
        ("halfspaces:points=[(0,0), (1,1/2), (2,1.0)]", (6, 3)),
        ("halfspaces:points=[[0,0]]", (2, 1)),
        ("random:rows=3,n=1e2,density=1/2,seed=4", (3, 100)),
    ],
)
def test_specs(spec, shape):
    assert from_spec(spec).shape == shape


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("threshold:n=7", "did you mean thresholds:n=N"),
        ("thresholds", "n is missing"),
        ("thresholds:m=7", "not a parameter"),
        ("thresholds:n=7,n=8", "twice"),
        ("thresholds:n=-1", "0 or more"),
        ("thresholds:n=2.5", "whole number"),
        ("thresholds:n=2+3", "must be a number"),
        ("warmuth:3", "not a parameter"),
        ("exactly:n=2,k=3", "do not fit"),
        ("rectangles", "either points"),
        ("rectangles:points=[[0,a]]", "must be numbers"),
        ("rectangles:points=[[0,1],[2]]", "per point"),
        ("rectangles:points=" + "[" * 5000, "must be a list"),
        ("random:rows=2,n=2,density=2", "from 0 to 1"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_specs(spec, message):
    with pytest.raises(InputError, match=message):
        from_spec(spec)


@pytest.mark.parametrize(
    ("spec", "size"),
    [
        ("cube:n=25", "33,554,432 hypotheses"),
        ("cube:n=100000", r"2\^100000 hypotheses"),
        ("cube:n=1e30", "100,000"),
        ("thresholds:n=30000", "30,001 hypotheses"),
        ("intervals:n=1000", "500,501 hypotheses"),
        ("exactly:n=40,k=20", "137,846,528,820 hypotheses"),
        ("interval_unions:n=100000,k=50000", "at least"),
        ("conjunctions:m=12", "531,442 hypotheses"),
        ("parities:m=15", "32,768 hypotheses"),
        ("monotone:n=3,m=100000", "at least"),
        ("bounded_variation:n=50,m=500,variation=5000", "at least"),
        ("staircase:n=1000,m=1000", "1,000,001 hypotheses"),
        ("lexicographic:n=40", "1,099,511,627,776 hypotheses"),
        ("rectangles:grid=50x50", "1,625,626 hypotheses"),
        ("halfspaces:grid=2x2x2x2x2x2", "up to"),
        ("random:rows=1e9,n=10", "1,000,000,000 hypotheses"),
    ],
)
def test_huge_families_are_refused_with_their_size(spec, size):
    with pytest.raises(TooLargeError, match=size):
        from_spec(spec)


def test_every_family_states_its_convention():
    assert all(summary(name).endswith(".") and usage(name).startswith(name) for name in FAMILIES)


@settings(max_examples=300)
@given(st.sampled_from(list(FAMILIES)), st.data())
def test_any_spec_gives_a_class_or_an_input_error(name, data):
    keys = [part.strip("[").split("=")[0] for part in usage(name).partition(":")[2].split(",")]
    value = st.sampled_from(["0", "1", "2", "3", "-1", "1e99", "1/2", "[]", "[[]]", "2x2", "", "x"])
    spec = f"{name}:" + ",".join(f"{key}={data.draw(value)}" for key in keys if key)
    with suppress(InputError):
        assert isinstance(from_spec(spec), HypothesisClass)
