import itertools
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dims


def members(H):
    return {frozenset(itertools.compress(H.points, row)) for row in H.bits().tolist()}


def test_bit_strings():
    for strings in ("001 110", "001,110", ["001", "110"], ["--+", "++-"]):
        assert dims.from_bits(strings).to_numpy().tolist() == [[0, 0, 1], [1, 1, 0]]
    assert dims.from_bits([]).shape == (0, 0)


@pytest.mark.parametrize("strings", [["01", "0"], ["021"], [[0, 1]], ["0 1"]])
def test_bad_bit_strings(strings):
    with pytest.raises(dims.InputError):
        dims.from_bits(strings)


@given(st.lists(st.frozensets(st.integers(0, 5) | st.sampled_from("ab"))))
def test_sets(sets):
    assert members(dims.from_sets(sets)) == set(sets)


def test_sets_with_names_and_a_ground_set():
    H = dims.from_sets({"g": {10}, "h": [2, 10]}, points=[10, 2, 3])
    assert (H.hypotheses, H.to_numpy().tolist()) == (("g", "h"), [[1, 0, 0], [1, 1, 0]])
    assert dims.from_sets([{10, 2}]).points == (2, 10)
    for sets, points in (([{1}], [2]), ([{1}], [1, 1]), ([1, 2], None)):
        with pytest.raises(dims.InputError):
            dims.from_sets(sets, points)


def test_many_small_sets_are_sparse():
    H = dims.from_sets({i, i + 1} for i in range(30_000))
    assert (H.is_sparse, H.shape) == (True, (30_000, 30_001))


def test_a_function_on_grids():
    slopes = itertools.product([0, 1], np.array([0.1]))
    H = dims.from_function(lambda p, x: p[0] * x + p[1], slopes, np.array([0.0, 0.2]))
    assert (H.hypotheses, H.points) == (((0, 0.1), (1, 0.1)), (0.0, 0.2))
    assert H.to_numpy()[1].tolist() == [Fraction(1, 10), Fraction(3, 10)]


def test_endless_grids_are_refused():
    for parameters, points in ((itertools.count(), range(1000)), ([0], range(10**12))):
        with pytest.raises(dims.TooLargeError):
            dims.from_function(max, parameters, points)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1),
    st.sampled_from([int, str, lambda v: v * 10**12 - 5]),
    st.booleans(),
)
def test_neighbourhoods_agree_with_networkx(edges, rename, closed):
    edges = [(rename(u), rename(v)) for u, v in edges]
    graph = nx.MultiGraph(edges)
    expected = {frozenset(graph[v]) | ({v} if closed else set()) for v in graph}
    for form in (graph, edges, np.array(edges)):
        H = dims.neighbourhoods(form, closed=closed)
        assert members(H) == expected


def test_weights_are_ignored_and_arcs_are_followed():
    graph = nx.DiGraph([("a", "b", {"weight": 0}), ("b", "c", {"weight": 7})])
    graph.add_node("d")
    assert members(dims.neighbourhoods(graph)) == set(map(frozenset, ["ab", "bc", "c", "d"]))


def test_a_large_graph_stays_sparse():
    cycle = np.c_[np.arange(100_000), np.roll(np.arange(100_000), 1)]
    H = dims.neighbourhoods(cycle)
    assert (H.is_sparse, H.shape) == (True, (100_000, 100_000))


def test_adjacency_matrices():
    adjacency = nx.to_scipy_sparse_array(nx.path_graph(3))
    assert dims.neighbourhoods(adjacency, closed=False).shape == (2, 3)
    with pytest.raises(dims.InputError):
        dims.neighbourhoods(adjacency.toarray())
    assert dims.neighbourhoods(nx.Graph()).shape == dims.neighbourhoods([]).shape == (0, 0)
