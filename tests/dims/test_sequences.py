import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dims
from dims import bit_columns, sequences
from dims.sequences.moves import Moves
from tests import literal_sequences as literal

MEASURES = ["star", "threshold", "threshold_prime", "eluder"]


@st.composite
def classes(draw, most_rows=14, most_points=6):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = rng.integers(1, most_rows + 1), rng.integers(1, most_points + 1)
    return (rng.random(shape) < rng.choice([0.15, 0.5, 0.85])).astype(int)


def assert_witness(result):
    witness, k = result.witness, result.lower
    block = result.hypothesis_class.cells.block(
        np.array(witness.rows, int), np.array(witness.columns, int)
    )
    if len(result.hypothesis_class.labels) == 1:
        block = result.hypothesis_class.bits()[list(witness.rows)][:, list(witness.columns)]
    assert len(witness.points) == k
    if result.measure.startswith("threshold"):
        assert np.array_equal(block, np.tri(k + 1, k, -1)[result.measure == "threshold_prime" :])
    else:
        differs = block[1:] != block[0]
        assert np.array_equal(differs if result.measure == "star" else np.tril(differs), np.eye(k))


@pytest.mark.parametrize("measure", MEASURES)
@settings(max_examples=40)
@given(classes())
def test_every_method_agrees_with_the_definition(measure, rows):
    calculator, expected = getattr(sequences, measure), getattr(literal, measure)(rows)
    for result in (calculator(rows), calculator(csr_array(rows)), calculator(rows, method="ilp")):
        assert result.value == expected
        assert_witness(result)
    greedy = calculator(rows, method="greedy")
    assert greedy.lower <= expected <= greedy.upper


@pytest.mark.parametrize("measure", MEASURES)
@settings(max_examples=25)
@given(rows=classes(most_rows=16, most_points=8), seed=st.integers(0, 99))
def test_the_search_alone_agrees_with_cp_sat_across_words(measure, rows, seed):
    calculator = getattr(sequences, measure)
    expected = calculator(rows, method="ilp", workers=1).value
    # Copies of the rows, spread over several words, change no value.
    copies = np.random.default_rng(seed).permutation(np.repeat(np.arange(len(rows)), 13))
    codes = dims.HypothesisClass(rows[copies])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Moves, "greedy", lambda *_: None)
        patch.setattr(dims.cells.DenseCells, "equal_rows", lambda *_: (np.arange(len(copies)),) * 2)
        result = calculator(rows[copies], method="search")
    assert len(result.hypothesis_class) > len(codes)
    assert result.value == expected
    assert_witness(result)


def cube(n):
    return np.array(list(itertools.product((0, 1), repeat=n)))


def interval_unions(n, k):
    rows = cube(n)
    return rows[(np.diff(rows, prepend=0) == 1).sum(axis=1) <= k]


WARMUTH = [np.roll(row, i) for row in ([1, 1, 0, 0, 0], [1, 1, 0, 1, 0]) for i in range(5)]
CLOSED_FORMS = {
    "thresholds": (np.tri(71, 70, -1), 2, 70),
    "intervals": (interval_unions(12, 1), 12, 12),
    "two intervals": (interval_unions(9, 2), 9, 9),
    "singletons": (np.eye(70), 69, 69),
    "at most 3 ones": (cube(9)[cube(9).sum(axis=1) <= 3], 9, 9),
    "exactly 2 ones": (cube(7)[cube(7).sum(axis=1) == 2], 5, 6),
    "exactly 4 ones": (cube(9)[cube(9).sum(axis=1) == 4], 7, 8),
    "cube": (cube(7), 7, 7),
    "parities": (cube(4) @ cube(4).T % 2, 4, 4),
    "monotone conjunctions of 3": (cube(3) @ (1 - cube(3)).T == 0, 3, 7),
    # Any antichain of points is a star around the conjunction of all variables.
    "monotone conjunctions of 4": (cube(4) @ (1 - cube(4)).T == 0, 6, 15),
    "Warmuth": (WARMUTH, 3, 4),
}


@pytest.mark.parametrize("family", CLOSED_FORMS)
def test_closed_forms(family):
    rows, star, eluder = CLOSED_FORMS[family]
    assert (dims.star(rows).value, dims.eluder(rows).value) == (star, eluder)


def test_nested_columns_bound_a_star_without_search():
    assert dims.star(np.tri(301, 300, -1), method="greedy").value == 2


@pytest.mark.parametrize("measure", ["star", "eluder"])
def test_a_sparse_class_is_not_cut_down_to_its_searched_points(measure, monkeypatch):
    monkeypatch.setattr(bit_columns, "MAX_SEARCHED_CELLS", 1)
    result = getattr(sequences, measure)(csr_array(np.eye(51, 50)))
    assert result.value == 50
    assert_witness(result)


@pytest.mark.parametrize("flipped", [0, 1])
def test_one_full_row_and_column_do_not_loosen_the_threshold_bound(flipped, monkeypatch):
    monkeypatch.setattr(bit_columns, "MAX_SEARCHED_CELLS", 1)
    rows = np.eye(40, dtype=int)
    rows[0] = rows[:, 0] = 1
    assert dims.threshold(rows ^ flipped).upper <= 3


def test_threshold_conventions():
    assert dims.threshold(np.tri(71, 70, -1)).value == 70
    assert dims.threshold(WARMUTH).value == 2
    assert (dims.threshold([[1, 1]]).value, sequences.threshold_prime([[1, 1]]).value) == (0, 1)
    assert sequences.threshold_prime([["no", "no"]]).value == 0


@pytest.mark.parametrize("measure", MEASURES)
def test_edge_cases(measure):
    calculator = getattr(sequences, measure)
    assert calculator(np.zeros((0, 3))).value == -1
    assert calculator(np.zeros((1, 0))).value == 0
    with pytest.raises(dims.InputError, match="two labels"):
        calculator([[0], [1], [2]])
    with pytest.raises(dims.InputError, match="no certificate"):
        calculator([[0], [1]], proof=True)


@pytest.mark.parametrize("measure", MEASURES)
def test_limits_give_proven_bounds(measure, monkeypatch):
    calculator = getattr(sequences, measure)
    rows = np.random.default_rng(0).integers(0, 2, (300, 60))
    result = calculator(rows, time_limit=0.05)
    assert result.stopped_by == "the time limit"
    assert_witness(result)
    monkeypatch.setattr(bit_columns, "MAX_SEARCHED_CELLS", 4 * 9)
    monkeypatch.setattr(sequences.calculators, "sparse_sequence", lambda *_: ())
    result = calculator(csr_array(np.tri(9, 8, -1)))
    assert result.lower <= 4 < result.upper == 8
    assert result.stopped_by == "the limit on searched cells"
    assert_witness(result)


def test_witnesses_use_the_users_names():
    H = dims.HypothesisClass([[0, 0], [1, 0], [0, 1]], "abc", ["{x}", "y"])
    result = dims.star(H)
    assert result.witness.to_json() == {"points": ["{x}", "y"], "hypotheses": ["a", "b", "c"]}
    assert "hypothesis b differs from it at {x}" in result.lines()[2]
    lines = dims.threshold([[1], [2]]).witness.lines()
    assert lines[1] == "hypothesis 1 is 2 up to 0, and 1 after it"
