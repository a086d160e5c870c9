import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ortools.sat.python import cp_model

import dims
import learners as L
from dims import families
from learners.oracles.base import History

seeds = st.integers(0, 10**6)


def assert_exact(oracle, rows, seed, count, runs=2, signed=True):
    """The oracle's minimum and minimiser against every row, summed example by example."""
    rng, rows = np.random.default_rng(seed), np.array(rows, float)
    parts, totals = [], np.zeros((runs, len(rows)))
    for loss, shared in ((L.SQUARED, runs), (L.ABSOLUTE, 1)):
        x = rng.integers(oracle.points, size=(shared, count))
        y = rng.integers(3, size=x.shape) / 2 * signed
        weights = rng.integers(-3 * signed, 4, size=(runs, count)).astype(float)
        parts.append(L.Examples(x, y, weights, loss))
        for run, i in itertools.product(range(runs), range(count)):
            totals[run] += weights[run, i] * loss(rows[:, x[run % shared, i]], y[run % shared, i])
    best = oracle.minimise(*parts)
    assert best.value == pytest.approx(totals.min(axis=1))
    for run, played in enumerate(oracle.values(best.hypothesis, oracle.every_point())):
        assert totals[run, rows.tolist().index(played.tolist())] == pytest.approx(best.value[run])
    assert oracle.calls == runs
    assert oracle.listed == sum(np.count_nonzero(part.weights) for part in parts)


@given(seeds, st.integers(1, 40), st.integers(1, 7))
def test_lines_and_tables(seed, points, count):
    for oracle, family in ((L.Thresholds, families.thresholds), (L.Intervals, families.intervals)):
        assert_exact(oracle(points), family(points), seed, count)
        assert oracle(points).size == len(family(points))
    assert_exact(L.Experts(points), np.eye(points), seed, count)
    for levels in (1, 4):
        rows = np.random.default_rng(seed).integers(levels + 1, size=(9, points)) / levels
        assert_exact(L.Table(rows), rows, seed, count)


@given(seeds, st.sampled_from([nx.DiGraph, nx.MultiDiGraph, nx.Graph, nx.MultiGraph]))
def test_shortest_paths(seed, kind):
    edges = np.sort(np.random.default_rng(seed).integers(6, size=(10, 2))).tolist()
    graph = kind([(u, v) for u, v in [*edges, (1, 3), (3, 4)] if u != v])
    oracle = L.ShortestPaths(graph, 1, 4)
    rows = oracle.table().hypothesis_class.to_numpy()
    assert_exact(oracle, rows, seed, 9, signed=oracle.acyclic)
    assert len(rows) == len(list(nx.all_simple_edge_paths(graph, 1, 4)))
    assert oracle.size in (None, len(rows))
    assert oracle.loss_range >= rows.sum(axis=1).max()
    assert len(np.unique(rows[:, L.GeneralizedFTPL(oracle).columns], axis=0)) == len(rows)


def test_negative_costs_are_refused_on_cycles():
    with pytest.raises(dims.InputError, match="negative costs"):
        L.ShortestPaths(nx.cycle_graph(4), 0, 2).erm([0], 0, -1)
    with pytest.raises(dims.InputError, match="no path"):
        L.ShortestPaths(nx.DiGraph([(0, 1)]), 1, 0)


def test_cp_sat_model():
    model = cp_model.CpModel()
    chosen = [model.new_bool_var(f"x{i}") for i in range(5)]
    model.add(sum(chosen) == 2)
    for seed in range(4):
        assert_exact(L.CpSatOracle(model, chosen), families.exactly(5, 2), seed, 6)
    assert L.CpSatOracle(model, chosen, costs=True).loss_range == 2
    assert not model.has_objective()
    with pytest.raises(dims.InputError, match="0/1 variables"):
        L.CpSatOracle(model, [model.new_int_var(0, 2, "wide")])
    model.add(sum(chosen) == 3)
    with pytest.raises(dims.InputError, match="no solution"):
        L.CpSatOracle(model, chosen).erm([0], 1)


def test_function_oracle():
    rows = [(0, 0.5, 1), (1, 0.25, 0), (0.5, 0.5, 0.5)]

    def minimise(examples):
        return min(rows, key=lambda h: sum(w * loss(h[x], y) for x, y, w, loss in examples))

    for seed in range(5):
        assert_exact(L.FunctionOracle(3, minimise, lambda h, x: h[x]), rows, seed, 4)
    oracle = L.FunctionOracle(3, minimise, lambda h, x: h[x])
    assert L.play(L.FollowTheLeader(oracle), L.IID(target=rows[1]), 20).losses[0, 1:].sum() == 0


@given(seeds, st.booleans())
def test_hazan_koren_oracle_is_exact_and_reveals_nothing(seed, smoothed):
    oracle = L.HazanKoren(3, smoothed=smoothed)
    [good] = oracle.hide(np.random.default_rng(seed), 1).tolist()
    wins = np.array([[a in good and b in good and a >= b for b in range(9)] for a in range(10)])
    assert_exact(oracle, wins if smoothed else ~wins, seed, 4)
    assert oracle.erm([good[0], good[1]], 0, [-1, 1]).hypothesis in (9, good[0], good[1])


def test_a_loss_for_each_example():
    oracle = L.Table([[0.5, 0.5], [1, 0]])
    assert oracle.erm([0, 1], [0, 0], [1, -1], [L.SQUARED, L.ABSOLUTE]) == (0, -0.25)
    assert oracle.erm([], []) == (0, 0)
    assert L.Thresholds(5).erm([], []) == (0, 0)


@given(seeds)
def test_history_merges_and_keeps_every_example(seed):
    rng, oracle = np.random.default_rng(seed), L.Thresholds(3)
    history, counts = History(oracle, 2), np.zeros((2, 3, 2))
    for _ in range(20):
        x, y = rng.integers(3, size=2), rng.integers(2, size=2)
        history.add(oracle.examples(x, y, 2))
        counts[[0, 1], x, y] += 1
    x, y, weights, *_ = history.examples
    assert np.count_nonzero(weights) == np.count_nonzero(counts)
    assert (counts[[[0], [1]], x, y.astype(int)] == weights)[weights > 0].all()
