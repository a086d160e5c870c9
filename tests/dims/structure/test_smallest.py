import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import dims
from benchmarks import baselines, instances
from dims.structure import exists, separates
from tests import literal_structures as literal

CASES = Path(__file__).parents[2] / "cases"
ANSWERS = json.loads((CASES / "answers.json").read_text())
EXACT_METHODS = ["auto", "search", "ilp"]

small_games = arrays(
    np.int64,
    st.tuples(st.integers(1, 14), st.integers(0, 7)),
    elements=st.integers(0, 2),
    fill=st.nothing(),
)


@pytest.mark.parametrize("method", EXACT_METHODS)
@pytest.mark.parametrize("name", [name for name in ANSWERS if "structure" in ANSWERS[name]])
def test_known_answers(name, method):
    result = dims.d_structure(dims.read(CASES / name), method=method)
    assert result.value == result.witness.d == ANSWERS[name]["structure"]


@pytest.mark.parametrize("method", [*EXACT_METHODS, "greedy"])
@given(small_games)
def test_every_method_agrees_with_the_definition(method, rows):
    result, size = dims.d_structure(rows, method=method), literal.smallest_structure(rows)
    assert result.lower <= size <= result.upper == len(result.witness.columns)
    assert result.exact or method == "greedy"
    assert literal.is_structure(rows, result.witness.columns)


@given(small_games)
def test_each_column_has_a_pair_that_only_it_separates(rows):
    witness = dims.d_structure(rows).witness
    assert list(witness.private_pairs) == list(witness.columns)
    for column, (first, second) in witness.private_pairs.items():
        assert [j for j in witness.columns if rows[first, j] != rows[second, j]] == [column]


@given(small_games, st.integers(0, 7))
def test_whether_a_size_suffices(rows, size):
    answer = exists(rows, size)
    assert bool(answer) == (literal.smallest_structure(rows) <= size)
    if answer:
        assert answer.structure.d <= size
        assert literal.is_structure(rows, answer.structure.columns)


@given(small_games, st.sets(st.integers(0, 6)))
def test_whether_given_columns_separate(rows, columns):
    columns = [column for column in columns if column < rows.shape[1]]
    answer = separates(rows, columns)
    assert bool(answer) == literal.is_structure(rows, columns)
    if not answer:
        first, second = rows[list(answer.pair)]
        assert (first != second).any()
        assert (first[columns] == second[columns]).all()


def test_a_spare_column_has_no_pair():
    structure = separates([[0, 0], [1, 0], [2, 1]], [0, 1]).structure
    assert structure.private_pairs == {0: (0, 1), 1: None}


@pytest.mark.parametrize(("n", "size"), list(enumerate([1, 2, 3, 4, 4, 5, 6, 6, 7], 1)))
def test_metric_dimension_of_the_cube(n, size):
    assert dims.d_structure(instances.cube_distances(n)).value == size


def test_a_wide_game_agrees_with_the_baseline():
    rows = instances.coins(22, 150, 0.06, 0)
    results = [dims.d_structure(rows, method=method) for method in EXACT_METHODS]
    assert {result.value for result in results} == {baselines.structure(rows)}
    assert all(literal.is_structure(rows, result.witness.columns) for result in results)


@pytest.mark.parametrize(
    "rows",
    [instances.coins(150, 30, 0.5, seed) for seed in range(3)]
    + [instances.halfspaces(90, 70, 3, 1), instances.cube_distances(8)],
)
def test_the_witness_does_not_depend_on_the_workers(rows):
    assert len({dims.d_structure(rows, workers=count).witness.columns for count in (1, 2, 5)}) == 1


def test_text_names_and_merged_rows():
    rows = [["red", "S"], ["red", "L"], ["blue", "S"], ["red", "L"]]
    witness = dims.d_structure(dims.HypothesisClass(rows, "wxyz", ["colour", "size"])).witness
    assert witness.points == ("colour", "size")
    assert witness.merged == {"x": ["z"]}
    assert witness.regret is None
    assert witness.to_json()["merged"] == [["x", "z"]]


def test_floats_are_read_as_they_were_meant():
    assert dims.d_structure([[0.1 + 0.2, 0, 0], [0.3, 1, 0], [0.7, 1, 1]]).value == 2


def test_sparse_input():
    rows = instances.coins(30, 16, 0.1, 0)
    result = dims.d_structure(scipy.sparse.csr_array(rows))
    assert result.value == literal.smallest_structure_quickly(rows)
    assert result.witness.delta == Fraction(1)


@pytest.mark.parametrize("rows", [[], [[]], [[1, 2]], [[3, 3], [3, 3]], np.zeros((0, 3))])
def test_nothing_to_separate(rows):
    result = dims.d_structure(rows)
    assert (result.value, result.witness.columns) == (0, ())
    assert "columns: none" in repr(result.witness)
    assert result.to_json()["witness"]["points"] == []


@pytest.mark.parametrize("method", EXACT_METHODS)
@pytest.mark.parametrize("seconds", [0, 0.15])
def test_a_limit_gives_true_bounds(method, seconds):
    rows = instances.coins(1500, 90, 0.5, 0)
    result = dims.d_structure(rows, method=method, time_limit=seconds)
    assert result.stopped_by == "the time limit"
    assert 1 <= result.lower <= 2 * math.log2(1500)
    assert literal.is_structure(rows, result.witness.columns)


def test_an_undecided_size_is_neither_true_nor_false():
    answer = exists(instances.coins(1500, 90, 0.5, 0), 15, time_limit=0)
    assert answer.to_json()["exists"] is None
    with pytest.raises(dims.NotExactError):
        bool(answer)


def test_an_interrupt_keeps_the_bounds():
    def interrupt(_):
        raise KeyboardInterrupt

    rows = instances.coins(1500, 90, 0.5, 0)
    with pytest.raises(dims.Interrupted) as caught:
        dims.d_structure(rows, progress=interrupt)
    assert literal.is_structure(rows, caught.value.result.witness.columns)


@pytest.mark.parametrize("size", [-1, 1.5, "2"])
def test_a_bad_size(size):
    with pytest.raises(dims.InputError, match="whole number"):
        exists([[0], [1]], size)
