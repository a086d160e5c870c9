"""Sparse classes that are too large to make dense, and tiny ones that need no search."""

import os
import subprocess
import sys
import tracemalloc
from collections import Counter

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import dims
from dims import symmetry
from dims.structure import sparse
from tests import literal_structures as literal

SEEDS = int(os.environ.get("SHATTERKIT_SEEDS", 120))


@pytest.fixture
def _always_large(monkeypatch):
    monkeypatch.setattr(sparse, "MAX_DENSE_CELLS", 0)
    monkeypatch.setattr(sparse, "MAX_DENSE_CELLS_PER_ENTRY", 0)


def seeded_sparse(seed):
    """The class and its distinct rows: a tree's neighbourhoods, or random entries."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 14), rng.integers(2, 10)
    values = rng.integers(-1, 3, shape) if seed % 3 else 1
    matrix = (rng.random(shape) < rng.uniform(0.05, 0.9)) * values
    if seed % 4 == 0:
        matrix = nx.to_numpy_array(nx.random_labeled_tree(shape[1], seed=seed), dtype=int)
        matrix += np.eye(shape[1], dtype=int) * (seed % 8 == 0)
    rows = list(dict.fromkeys(map(tuple, matrix.tolist())))
    return dims.HypothesisClass(scipy.sparse.csr_array(matrix)), rows


@pytest.mark.usefixtures("_always_large")
def test_structures_are_bounded_soundly():
    exact = Counter()
    for seed in range(SEEDS):
        game, rows = seeded_sparse(seed)
        result = dims.d_structure(game, method="search")
        assert result.lower <= literal.smallest_structure(rows) <= result.upper
        assert literal.is_structure(rows, result.witness.columns)
        assert result.witness.d == result.upper
        assert None not in result.witness.private_rows
        exact[result.stopped_by] += 1
    assert set(exact) == {None, sparse.BOUNDS_ONLY}


def test_a_sparse_witness_says_what_a_dense_one_does():
    for seed in range(SEEDS):
        game, rows = seeded_sparse(seed)
        columns = range(len(rows[0]))
        witness = dims.structure.separates(game, columns).structure
        assert witness.regret == dims.structure.separates(rows, columns).structure.regret
        for column, pair in zip(columns, witness.private_rows, strict=True):
            others = [other for other in columns if other != column]
            assert (pair is None) == literal.is_structure(rows, others)
            assert pair is None or not literal.is_structure([rows[row] for row in pair], others)


@pytest.mark.usefixtures("_always_large")
def test_teaching_is_bounded_soundly():
    for seed in range(SEEDS):
        game, rows = seeded_sparse(seed)
        result = dims.teaching(game, method="search")
        assert result.lower <= max(literal.teaching_size(row, rows) for row in rows) <= result.upper
        for row, points in zip(rows, result.witness.sets, strict=True):
            assert literal.teaches(row, rows, points)
            assert len(points) <= result.upper
        plan, left = dims.recursive_teaching(game, method="search"), dict(enumerate(rows))
        assert plan.lower <= max(size for size, _ in literal.teaching_rounds(rows)) <= plan.upper
        for sets in plan.witness.rounds:
            for row, points in sets.items():
                assert literal.teaches(rows[row], left.values(), points)
                assert len(points) <= plan.upper
            left = {row: values for row, values in left.items() if row not in sets}


def test_a_large_graph_is_never_made_dense():
    game = dims.neighbourhoods(nx.cycle_graph(12_000), closed=True)
    tracemalloc.start()
    structure, teaching = dims.d_structure(game), dims.teaching(game)
    structure.lines()
    unfinished = dims.teaching(game, time_limit=0).to_json()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 // 4
    assert structure.lower == 6000  # the identifying code of an even cycle takes every other vertex
    assert dims.structure.separates(game, structure.witness.points)
    assert teaching.value == 2
    assert unfinished["witness"]["teaching_sets"][0]["points"] is None


def test_mostly_empty_columns_do_not_keep_a_class_from_the_search():
    rows = literal.seeded_class(0)
    wide = scipy.sparse.hstack([rows, scipy.sparse.csr_array((len(rows), 1_000_000), dtype=int)])
    game = dims.HypothesisClass(wide)
    assert sparse.is_large(game, game.shape[1])
    assert dims.d_structure(game).value == literal.smallest_structure_quickly(rows)
    assert dims.teaching(game).value == dims.teaching(rows).value


def test_tiny_classes_get_the_values_of_the_search():
    for seed in range(SEEDS // 3):
        rows = literal.seeded_class(seed)[:, :12]
        for calculator in (dims.d_structure, dims.teaching, dims.recursive_teaching):
            assert calculator(rows).value == calculator(rows, method="search").value


def test_tiny_classes_compile_nothing(tmp_path):
    script = (
        "import dims; H = dims.families.thresholds(7); "
        "print(*(f(H).value for f in (dims.d_structure, dims.teaching, dims.recursive_teaching)))"
    )
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed == "7 2 1\n"
    assert not list(tmp_path.rglob("*.nbi"))


def test_no_search_for_symmetry_starts_just_before_a_time_limit():
    assert symmetry.affordable(700, 700)
    assert not symmetry.affordable(700, 700, seconds=1)
