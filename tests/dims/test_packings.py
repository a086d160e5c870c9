import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dims
from dims import packings
from tests import literal_sequences as literal


def assert_witness(result):
    rows = result.hypothesis_class.to_numpy()[list(result.witness.rows)].tolist()
    assert len(rows) == result.lower
    assert literal.is_packing(rows, result.alpha)


@given(st.integers(0, 10**6), st.fractions("1/2", 7, max_denominator=2))
def test_every_method_agrees_with_the_definition(seed, alpha):
    rng = np.random.default_rng(seed)
    rows = rng.integers(-3, 4, (rng.integers(1, 13), rng.integers(1, 4)))
    expected = literal.packing(rows, alpha)
    for method in ("auto", "search", "ilp"):
        result = dims.packing(rows, alpha, method=method)
        assert result.value == expected
        assert_witness(result)
    assert dims.packing(csr_array(rows), alpha).value == expected


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_branching_agrees_with_networkx(seed):
    rows = np.unique(np.random.default_rng(seed).integers(0, 10, (45, 5)), axis=0)
    apart = nx.from_numpy_array(abs(rows[:, None] - rows).max(axis=2) >= 7)
    expected = nx.max_weight_clique(apart, None)[1]
    for method in ("search", "ilp"):
        result = dims.packing(rows, 7, method=method)
        assert result.value == expected
        assert_witness(result)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(packings, "QUICK_SEARCH", 0)
        assert dims.packing(rows, 7).value == expected
        greedy = dims.packing(rows, 7, method="greedy")
        assert greedy.lower <= expected <= greedy.upper


@pytest.mark.parametrize("step", [1, 2, 3, 6, 7])
def test_all_functions_on_a_grid(step):
    rows = [[Fraction(v, 6) for v in row] for row in itertools.product(range(7), repeat=3)]
    assert dims.packing(rows, Fraction(step, 6)).value == (6 // step + 1) ** 3


def test_edge_cases():
    assert dims.packing(np.zeros((0, 2)), 1).value == 0
    assert dims.packing(np.zeros((1, 0)), 1).value == 1
    assert dims.packing([[0.1], [0.3]], 0.2).value == 2
    with pytest.raises(dims.InputError, match="positive"):
        dims.packing([[0], [1]], 0)
    with pytest.raises(dims.InputError, match="needs numbers"):
        dims.packing([["a"], ["b"]], 1)


def test_limits_give_proven_bounds(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 100, (600, 6))
    result = dims.packing(rows, 60, time_limit=0.1)
    assert result.stopped_by == "the time limit"
    assert_witness(result)
    monkeypatch.setattr(packings, "MAX_MODEL_PAIRS", 10)
    with pytest.raises(dims.TooLargeError):
        dims.packing(rows, 60, method="ilp")
    monkeypatch.setattr(packings, "MAX_GRAPH_ROWS", 10)
    assert "10 rows" in dims.packing(rows, 60).stopped_by
