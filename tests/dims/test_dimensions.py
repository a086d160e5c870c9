"""The set and tree dimensions: known values, definitions, witnesses and limits."""

import json
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dims
from benchmarks import baselines, instances
from dims import cells, run
from dims.splits import SplitRule
from tests import literal

CASES = Path(__file__).parents[1] / "cases"
KNOWN = [
    (name, key, value)
    for name, values in json.loads((CASES / "answers.json").read_text()).items()
    for key, value in values.items()
    if key.split("@")[0] in ("vc", "littlestone", "fat", "sfat")
]
UNSCALED = [
    dims.vc,
    dims.littlestone,
    dims.pseudo_dimension,
    dims.sequential_pseudo_dimension,
    dims.natarajan,
    dims.graph_dimension,
    dims.multiclass_littlestone,
]


@st.composite
def matrices(draw, levels, points, sizes=(1, 2, 3, 5, 9, 17, 30)):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.sampled_from(sizes)), draw(st.integers(1, points))
    return rng.choice(levels, shape, p=rng.dirichlet(np.full(levels, 3)))


def assert_shattered(result, matrix, alpha):
    """The witness meets the definition, in the user's own values."""
    witness = result.witness
    assert len(witness.hypotheses) == 2**result.lower
    for path, row in witness.hypotheses.items():
        node = 0
        for level, side in enumerate(path):
            split = level if isinstance(witness, dims.ShatteredSet) else node
            margin = int(matrix[row, witness.points[split]]) - witness.levels[split]
            assert (2 * side - 1) * margin >= Fraction(alpha) / 2
            node = 2 * node + 1 + side


@pytest.mark.parametrize(("name", "key", "value"), KNOWN)
def test_known_values(name, key, value):
    measure, *alpha = key.split("@")
    result = getattr(dims, measure)(dims.read(CASES / name), *alpha)
    assert result.value == value
    assert len(result.witness.rows) == 2**value


@given(matrices(2, 8, sizes=(1, 2, 5, 17, 70, 76, 180)))
def test_binary_dimensions_meet_their_definitions(matrix):
    for calculator, definition in ((dims.vc, literal.vc), (dims.littlestone, literal.littlestone)):
        result = calculator(matrix)
        assert result.value == definition(matrix)
        assert_shattered(result, matrix, 1)


@given(
    matrices(5, 3, sizes=(1, 3, 9, 30, 120)), st.sampled_from(["1/2", "1", "3/2", "2", "4", "5"])
)
def test_scaled_dimensions_meet_their_definitions(matrix, alpha):
    for calculator, definition in ((dims.fat, literal.fat), (dims.sfat, literal.sfat)):
        result = calculator(matrix, alpha)
        assert result.value == definition(matrix, Fraction(alpha))
        assert_shattered(result, matrix, alpha)


@given(matrices(4, 4))
def test_dimensions_of_many_labels_meet_their_definitions(matrix):
    assert dims.pseudo_dimension(matrix).value == literal.fat(matrix, 1)
    assert dims.sequential_pseudo_dimension(matrix).value == literal.sfat(matrix, 1)
    words = np.array(["a", "b", "c", "d"])[matrix]
    assert dims.natarajan(words).value == literal.natarajan(matrix)
    assert dims.graph_dimension(words).value == literal.graph_dimension(matrix)
    assert dims.multiclass_littlestone(words).value == literal.multiclass_littlestone(matrix)


@pytest.mark.parametrize("calculator", UNSCALED)
def test_degenerate_classes(calculator):
    assert calculator(np.zeros((0, 3), int)).value == -1
    assert calculator(np.zeros((4, 0), int)).value == 0
    assert calculator([[0, 1, 1]]).value == 0
    assert calculator([[1, 0, 1], [1, 1, 1]]).value == 1


@pytest.mark.parametrize("calculator", [dims.fat, dims.sfat])
def test_scales(calculator):
    assert calculator([[0], [1]], "1.0000000000000000000001").value == 0
    assert calculator([[-1], [1]], 2).value == 1
    assert calculator([[0], [10**40], [10**40 + 1]], 10**40 + 1).value == 1
    with pytest.raises(dims.InputError, match="positive"):
        calculator([[0], [1]], 0)


def test_vc_of_three_labels_names_the_function_to_call():
    with pytest.raises(dims.InputError, match="fat"):
        dims.vc([[0], [1], [2]])


def test_witnesses_use_the_names_given():
    named = dims.HypothesisClass([[0, 0], [0, 1]], ["no", "yes"], ["dull", "telling"])
    for calculator in (dims.vc, dims.littlestone):
        witness = calculator(named).witness
        assert (witness.points, witness.hypotheses) == (("telling",), {(0,): "no", (1,): "yes"})


def test_a_large_graph_is_never_made_dense():
    grid = dims.neighbourhoods(nx.grid_2d_graph(160, 160))
    small = dims.neighbourhoods(nx.grid_2d_graph(10, 10)).codes
    assert grid.shape[0] * grid.shape[1] > cells.MAX_CELLS
    assert dims.vc(grid).value == baselines.fat(small)
    assert dims.littlestone(grid).value == baselines.sfat(small)


@pytest.mark.parametrize("checks", [0, 1, 3, 8, 20])
@pytest.mark.parametrize(("calculator", "value"), [(dims.vc, 4), (dims.littlestone, 11)])
def test_a_limit_gives_proven_bounds(monkeypatch, calculator, value, checks):
    ticks = iter(range(10**9))
    monkeypatch.setattr(run, "clock", lambda: next(ticks))
    result = calculator(instances.interval_unions(22, 2, 0), time_limit=checks, workers=1)
    assert result.lower <= value <= result.upper
    assert result.stopped_by == (None if result.exact else "the time limit")
    assert len(result.witness.rows) == 2**result.lower
    if checks < 2:
        with pytest.raises(dims.NotExactError):
            _ = result.value


def test_ctrl_c_keeps_the_bounds():
    def interrupt(status):
        raise KeyboardInterrupt

    with pytest.raises(dims.Interrupted) as caught:
        dims.vc(instances.coins(5000, 300, 0.5, 0), progress=interrupt)
    result = caught.value.result
    assert result.lower < result.upper
    assert len(result.witness.rows) == 2**result.lower


def test_greedy_ends_on_a_class_beyond_exact_search():
    result = dims.vc(instances.coins(5000, 300, 0.5, 0), method="greedy")
    assert (result.lower, result.stopped_by) == (10, "method greedy")
    assert len(result.witness.rows) == 2**10


@pytest.mark.parametrize("seed", range(6))
def test_version_spaces_answer_for_any_subset(seed):
    # Tall classes key their memo by sides, and the others by rows.
    matrix, gap = [
        (instances.interval_unions(14, 2, seed), 1),
        (instances.walks(300, 6, 6, seed), 2),
    ][seed % 2]
    spaces = dims.VersionSpaces(matrix, SplitRule(alpha=Fraction(gap)))
    rng = np.random.default_rng(seed)
    for share in (1, 0.9, 0.7, 0.5, 0.5, 0.3, 0.1):
        for members in (rng.random(len(matrix)) < share, matrix[:, rng.integers(6)] <= 0):
            assert spaces.dimension(members) == baselines.sfat(matrix[members], gap)
    assert spaces.dimension(np.zeros(len(matrix), bool)) == -1
    with pytest.raises(dims.InputError):
        spaces.dimension([True])
