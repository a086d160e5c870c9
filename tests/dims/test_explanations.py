import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dims
from dims import families
from dims.explanations.optimality import MINIMA, counting_argument
from dims.measures import MEASURES


def explained(answer):
    return " ".join(dims.explain(answer).split())


def calculate(name, rows, **options):
    measure = MEASURES[name]
    return measure.calculator(rows, *[1] * measure.scaled, **options)


def classes(values):
    def with_points(count):
        return st.lists(st.tuples(*[st.integers(0, values - 1)] * count), min_size=1, max_size=16)

    return st.integers(1, 5).flatmap(with_points)


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_has_its_definition_witness_and_reason(name):
    names = ["<b>", "$x_1$", "50%", "=1+1", "{0}\x1b"]
    result = calculate(name, dims.HypothesisClass(families.warmuth().codes, points=names))
    text = explained(result)
    assert MEASURES[name].definition in text
    sides = ("at most", "no fewer than") if name in MINIMA else ("at least", "no more than")
    assert all(f"Why {side} {result.value} " in text for side in sides)
    assert all(x.replace("\x1b", r"\x1b") in text for x in getattr(result.witness, "points", ()))
    assert "\x1b" not in text
    for shape in [(0, 2), (1, 0), (1, 2)]:
        degenerate = calculate(name, np.zeros(shape))
        assert explained(degenerate).startswith(f"{degenerate} Definition")


@pytest.mark.parametrize("name", MEASURES)
@given(data=st.data())
@settings(max_examples=15)
def test_counting_never_proves_a_false_bound(name, data):
    result = calculate(name, data.draw(classes(2 if MEASURES[name].needs == "binary" else 4)))
    false = result.value + (1 if name in MINIMA else -1)
    if false >= 0:
        assert counting_argument(replace(result, lower=false, upper=false)) is None
    assert "is open" not in explained(result)


@pytest.mark.parametrize("name", MEASURES)
def test_bounds_are_not_passed_off_as_proofs(name):
    values = 2 if MEASURES[name].needs == "binary" else 3
    rows = np.random.default_rng(0).integers(0, values, (60, 12)) * (1 if values == 2 else 0.6)
    result = calculate(name, rows, time_limit=0)
    text = explained(result)
    assert f"lies somewhere from {result.lower} to {result.upper}" in text
    assert "exhaustive" not in text


def test_counting_comes_first_and_search_only_where_it_fails():
    assert "By counting: the 16 leaves" in explained(dims.littlestone(families.thresholds(7)))
    assert "too few for 9 different rows" in explained(
        dims.d_structure(families.reserve_auctions(2, 3))
    )
    assert "differs from empty at that point alone" in explained(
        dims.teaching(families.intervals(4))
    )
    text = explained(dims.vc(families.thresholds(20)))
    assert "No set of 2 points is shattered. An exhaustive search" in text
    assert "By counting" not in text


@given(classes(2))
def test_the_listed_missing_patterns_are_missing(rows):
    for points, labels in re.findall(
        r"on (.*), no hypothesis gives (.*)", dims.explain(dims.vc(rows))
    ):
        columns = list(map(int, re.findall(r"\d", points)))
        assert list(map(int, labels.split())) not in np.array(rows)[:, columns].tolist()


def test_small_classes_get_every_case():
    assert dims.explain(dims.vc(families.intervals(4))).count("no hypothesis gives 1 0 1") == 4
    text = explained(dims.littlestone(families.intervals(5)))
    assert "h(x1) = 1 leaves 5 hypotheses" in text
    assert (
        "h(x2) = 0 leaves 8 hypotheses, and an exhaustive search finds no tree of depth 3" in text
    )


def test_a_gap_limits_what_is_claimed():
    rows = [[0, 0, 0, 0], [0.001, 1, 0, 0], [0.002, 0, 1, 0], [0.003, 0, 0, 1]]
    text = explained(dims.d_structure(rows, min_gap=1))
    assert "allowed only if its values are 1 or more apart" in text
    assert "Any choice of 2 allowed columns" in text


def test_a_walk_gives_the_levels_that_its_definition_asks_for():
    assert "0.5 or more from the level 0.5" in explained(dims.fat(families.cube(2), 1))
    assert "the level 0.5 lies between" in explained(
        dims.pseudo_dimension([[0, 0], [1, 0], [1, 2]])
    )


def test_profiles_and_growth():
    text = explained(dims.profile([[0], [1], [2], [3]], "sfat"))
    assert re.findall(r"For (.*?): (\d)", text) == [
        ("0 < alpha <= 1", "2"),
        ("1 < alpha <= 3", "1"),
        ("alpha > 3", "0"),
    ]
    stopped = explained(dims.profile(np.random.default_rng(0).random((64, 8)), time_limit=0))
    assert "more may be possible" in stopped
    assert "Nothing larger" not in stopped
    assert "m = 3: 7 patterns on" in explained(dims.growth(families.intervals(5)))
    with pytest.raises(dims.InputError, match="explain takes"):
        dims.explain(families.cube(2))
