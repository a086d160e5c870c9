import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dims
from dims.structure import RegretBound, best_regret, trade_off
from dims.structure.regret import rounded
from tests import literal_structures as literal

NUDGED = [[0, 1, 0], [0.001, 0, 1]]


@st.composite
def games(draw):
    """Columns with different gaps and numbers of values, in which two rows differ."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = rng.integers(2, 11), rng.integers(1, 9)
    rows = rng.integers(0, rng.integers(2, 7, shape[1]), shape) * rng.integers(1, 9, shape[1])
    rows[0, 0] = rows[1, 0] + 1
    return rows


def structures(rows):
    """(d, kappa, delta) of every structure without a constant column."""
    values = [np.unique(column) for column in rows.T]
    return [
        (
            len(chosen),
            max(len(values[j]) for j in chosen),
            min(int(np.diff(values[j]).min()) for j in chosen),
        )
        for chosen in literal.subsets(j for j in range(rows.shape[1]) if len(values[j]) > 1)
        if literal.is_structure(rows, chosen)
    ]


@pytest.mark.parametrize("method", ["auto", "search"])
@given(games(), st.integers(0, 9))
def test_min_gap(method, rows, gap):
    sizes = [d for d, _, delta in structures(rows) if delta >= gap]
    if not sizes:
        largest = max(delta for _, _, delta in structures(rows))
        with pytest.raises(dims.InputError, match=f"largest gap of a structure is {largest}$"):
            dims.d_structure(rows, min_gap=gap)
        return
    result = dims.d_structure(rows, min_gap=gap, method=method)
    assert result.value == min(sizes)
    assert result.witness.delta >= gap
    assert (result.value, result.witness.kappa, result.witness.delta) in structures(rows)


@pytest.mark.parametrize("method", ["auto", "search"])
@given(games())
def test_the_trade_off_is_the_pareto_front(method, rows):
    points = {(delta, d) for d, _, delta in structures(rows)}
    front = [p for p in points if not any(q != p and q[0] >= p[0] and q[1] <= p[1] for q in points)]
    answer = trade_off(rows, method=method)
    assert answer.exact
    assert [(step.gap, step.upper) for step in answer.steps] == sorted(front)
    for step in answer.steps:
        assert (step.structure.delta, step.structure.d) == (step.gap, step.lower)
        assert literal.is_structure(rows, step.structure.columns)


@pytest.mark.parametrize("method", ["auto", "search", "greedy"])
@given(games())
def test_the_best_regret_bound(method, rows):
    span = np.ptp(rows)
    best = min(d * span * math.sqrt(2 * (k - 1) * span / delta) for d, k, delta in structures(rows))
    answer = best_regret(rows, method=method)
    assert answer.lower - 1e-9 <= best <= answer.upper + 1e-9
    assert answer.exact == (answer.lower == answer.upper)
    assert answer.exact or method == "greedy"
    assert literal.is_structure(rows, answer.structure.columns)


def test_a_tiny_gap_shows_in_the_bound():
    assert dims.d_structure(NUDGED).witness.regret.at(400) == pytest.approx(math.sqrt(800_000))
    assert best_regret(NUDGED).structure.regret.at(400) == pytest.approx(math.sqrt(800))


def test_the_bound_uses_the_range_of_the_whole_game():
    assert dims.d_structure([[0, 9], [1, 9]]).witness.regret.loss_range == 9
    game = dims.Game([[0], [1]], range=(0, 4))
    assert dims.d_structure(game).witness.regret.coefficient == pytest.approx(4 * math.sqrt(8))


def test_the_bound_scales_with_the_game_and_is_least_at_its_noise_width():
    unit = RegretBound(3, 4, Fraction(1, 5), Fraction(1), Fraction(1))
    tenfold = RegretBound(3, 4, Fraction(2), Fraction(10), Fraction(10))
    assert tenfold.at(100) == pytest.approx(10 * unit.at(100))
    width = tenfold.noise_width(100)
    assert tenfold.at(100, width) == pytest.approx(tenfold.at(100))
    assert min(tenfold.at(100, width * 1.1), tenfold.at(100, width / 1.1)) > tenfold.at(100)


def test_printed_bounds_stay_bounds():
    assert (rounded(2.8281), rounded(2.8289, up=False), rounded(60.0)) == ("2.829", "2.828", "60")


def test_extreme_values_do_not_overflow():
    witness = dims.d_structure([[0], [Fraction(1, 10**700)], [10**300]]).witness
    assert witness.to_json()["regret_coefficient"] is None
    assert "inf" in repr(witness)


@pytest.mark.parametrize("question", [trade_off, best_regret])
def test_limits_and_edges(question):
    assert question(NUDGED, time_limit=0).to_json()["stopped_by"] == "the time limit"
    assert question([[1, 2]]).exact
    with pytest.raises(dims.InputError, match="needs numbers"):
        question([["a"], ["b"]])
    with pytest.raises(dims.InputError, match="no certificate"):
        question(NUDGED, proof=True)


def test_the_regret_bound_takes_any_kind_of_number():
    regret = dims.d_structure(np.eye(3)).witness.regret
    assert regret.at(1e6) == regret.at(10**6)
    assert regret.noise_width(np.float32(50)) == 10
    assert regret.at(10, np.float32(2)) == 12
    assert dims.d_structure([[0], [10**400]]).witness.regret.at(10, 1.0) == float("inf")
    with pytest.raises(dims.InputError, match="number of rounds"):
        regret.at("many")
