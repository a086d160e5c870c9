import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dims
from dims import bit_columns
from tests import literal_sequences as literal


def assert_proven(growth, rows):
    for size, step in enumerate(growth.steps):
        assert step.lower <= literal.growth(rows, size) <= step.upper <= growth.sauer[size]
        assert len(step.witness.columns) <= size
        assert literal.patterns(rows, step.witness.columns) >= step.lower


@given(st.integers(0, 10**6))
def test_agrees_with_the_definition(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 70), rng.integers(1, 10)
    rows = (rng.random(shape) < rng.random(shape[1])).astype(int).tolist()
    growth = dims.growth(rows, up_to=99)
    assert growth.values == [literal.growth(rows, size) for size in range(shape[1] + 1)]
    assert_proven(growth, rows)
    assert_proven(dims.growth(rows, method="greedy"), rows)
    until_all_differ = growth.values[: growth.values.index(growth.values[-1]) + 1]
    assert dims.growth(csr_array(rows)).values == until_all_differ


def test_intervals_meet_the_sauer_bound():
    rows = [[a <= x < b for x in range(20)] for a in range(20) for b in range(a, 21)]
    growth = dims.growth(rows)
    assert growth.values == growth.sauer == [1 + math.comb(m + 1, 2) for m in range(21)]
    assert growth.to_json()["steps"][3]["sauer"] == 7
    assert dims.growth(rows, up_to=1).values == [1, 2]


def test_edge_cases():
    assert dims.growth(np.zeros((0, 2))).values == [0]
    assert dims.growth(np.zeros((1, 0))).values == [1]
    for options in ({"up_to": -1}, {"proof": True}, {"method": "ilp"}):
        with pytest.raises(dims.InputError):
            dims.growth([[0], [1]], **options)
    with pytest.raises(dims.InputError, match="two labels"):
        dims.growth([[0], [1], [2]])


def test_limits_give_proven_bounds(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 2, (30, 10)).tolist()
    stopped = dims.growth(rows, time_limit=0)
    assert stopped.stopped_by == "the time limit"
    assert_proven(stopped, rows)
    monkeypatch.setattr(bit_columns, "MAX_SEARCHED_CELLS", 60)
    stopped = dims.growth(rows)
    assert stopped.stopped_by == "the limit on searched cells"
    assert_proven(stopped, rows)
