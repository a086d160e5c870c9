import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import dims
from dims.families.path_games import grid_graph, paths
from dims.structure import colliding_paths, from_oracle, path_structure
from tests import literal_structures as literal


@st.composite
def graphs(draw, kinds, acyclic):
    """Graphs on 0..6 with a path from 0 to 5; other edges may lie on no such path."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    edges = rng.integers(0, 7, (rng.integers(6, 15), 2))
    if acyclic:
        edges = np.sort(edges[edges[:, 0] != edges[:, 1]], axis=1)
    graph = draw(st.sampled_from(kinds))(edges.tolist())
    assume(0 in graph and 5 in graph and nx.has_path(graph, 0, 5))
    return graph


dags = graphs([nx.DiGraph, nx.MultiDiGraph], acyclic=True)
any_graphs = graphs([nx.Graph, nx.DiGraph, nx.MultiGraph], acyclic=False)


def listed(graph):
    def used(edge, path):
        return edge in path or (not graph.is_directed() and (edge[1], edge[0], *edge[2:]) in path)

    every_path = nx.all_simple_edge_paths(graph, 0, 5)
    return np.array([[used(edge, path) for edge in graph.edges] for path in every_path], int)


@pytest.mark.parametrize("method", ["auto", "search", "ilp"])
@given(dags)
def test_a_dag_agrees_with_its_listed_paths(method, graph):
    result = path_structure(graph, 0, 5, method=method)
    assert result.value == literal.smallest_structure_quickly(listed(graph))
    assert literal.is_structure(listed(graph), result.witness.columns)
    assert colliding_paths(graph, 0, 5, result.witness.edges) is None


@given(dags, st.randoms())
def test_colliding_paths(graph, random):
    edges = list(graph.edges)
    columns = [column for column in range(len(edges)) if random.random() < 0.3]
    chosen = {edges[column] for column in columns}
    pair = colliding_paths(graph, 0, 5, chosen)
    assert (pair is None) == literal.is_structure(listed(graph), columns)
    if pair:
        assert pair[0] != pair[1]
        assert all(path in list(nx.all_simple_edge_paths(graph, 0, 5)) for path in pair)
        assert chosen & set(pair[0]) == chosen & set(pair[1])


@given(any_graphs)
def test_a_graph_with_cycles_gets_true_bounds(graph):
    result = path_structure(graph, 0, 5)
    assert result.lower <= literal.smallest_structure_quickly(listed(graph)) <= result.upper
    assert literal.is_structure(listed(graph), result.witness.columns)
    assert result.exact or result.stopped_by == "the graph's cycles"
    assert result.witness.regret.loss_range >= listed(graph).sum(axis=1).max()


@given(any_graphs | dags)
def test_the_listed_game_has_every_simple_path(graph):
    assert sorted(paths(graph, 0, 5).to_numpy().tolist()) == sorted(listed(graph).tolist())


@pytest.mark.parametrize(("k", "size"), [(2, 1), (3, 3), (4, 7), (5, 12), (6, 18)])
def test_grids(k, size):
    assert path_structure(grid_graph(k), "0_0", f"{k - 1}_{k - 1}").value == size


def test_a_grid_with_too_many_paths_to_list():
    graph = grid_graph(30)
    result = path_structure(graph, "0_0", "29_29", method="greedy")
    assert 421 <= result.lower <= result.upper <= 720
    free = nx.restricted_view(graph, [], result.witness.edges)
    assert all(nx.is_tree(free.subgraph({v} | nx.descendants(free, v)).copy()) for v in free)
    assert result.witness.regret.at(2) == pytest.approx(result.upper * 58 * 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([(0, 1)], 0, 2), "no node 2"),
        (([(0, 1)], 1, 0), "no path leads"),
        (([(0, 1)], 0, 0), "both 0"),
        (("abc", 0, 1), "networkx graph"),
        ((nx.path_graph(50_002), 0, 1), "past the limit"),
    ],
)
def test_bad_graphs(arguments, message):
    with pytest.raises(dims.InputError, match=message):
        path_structure(*arguments)


def test_colliding_paths_needs_a_dag_and_its_edges():
    with pytest.raises(dims.InputError, match="without cycles"):
        colliding_paths(nx.cycle_graph(4), 0, 2, [])
    with pytest.raises(dims.InputError, match="no edge"):
        colliding_paths([(0, 1)], 0, 1, [(1, 0)])


@pytest.mark.parametrize("method", ["auto", "search", "ilp", "greedy"])
@pytest.mark.parametrize("seed", range(6))
def test_a_users_oracle(method, seed):
    rows = np.unique(literal.seeded_class(seed)[:20, :10], axis=0)

    def collision(chosen):
        pairs = itertools.combinations(range(len(rows)), 2)
        return next(((a, b) for a, b in pairs if (rows[a] == rows[b])[chosen].all()), None)

    result = from_oracle(range(rows.shape[1]), lambda a, j: rows[a, j], collision, method=method)
    assert result.lower <= literal.smallest_structure_quickly(rows) <= result.upper
    assert result.exact or method == "greedy"
    assert literal.is_structure(rows, result.witness.points)


@pytest.mark.parametrize(
    ("answer", "message"),
    [((1, 1), "agree on every column"), ((0, 1), "separates them"), (True, "two actions or None")],
)
def test_a_wrong_oracle_is_caught(answer, message):
    with pytest.raises(dims.InputError, match=message):
        from_oracle([0, 1], lambda action, bit: action >> bit & 1, lambda chosen: answer)
