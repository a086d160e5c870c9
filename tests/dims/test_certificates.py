import itertools
import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dims
from dims.certificates import class_format, counting, limits, refutations, sets, structures, trees
from dims.certificates.pair_packing import PairPacking
from dims.measures import MEASURES
from dims.run import CERTIFIED, Run
from proofs_checks import checker
from tests import literal_sequences
from tests.known_values import known_values

SEEDS = st.integers(0, 10**6)
INTERVALS = [[a <= x < b for x in range(9)] for a in range(9) for b in range(a, 10)]


def verdict(result):
    return checker.verify(json.loads(json.dumps(result.certificate.to_json())))


def assert_proven(result):
    assert result.certificate.both_sides
    assert verdict(result)[1:3] == (result.value, result.value)


def skewed(seed, most_rows, most_points, values):
    """Uneven classes, which counting alone does not settle."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, most_rows + 1), rng.integers(1, most_points + 1)
    rows = (rng.random(shape) ** rng.choice([1, 2, 5]) * values).astype(int)
    return np.c_[rows, values - 1 - rows[:, :1]]  # a column with the same sides as another


def is_provable(name, measure, _):
    return (name, measure) != ("squares_mod_101.csv", "vc")


@pytest.mark.parametrize(("measure", "arguments", "value"), list(known_values(is_provable)))
def test_known_values_verify_on_both_sides(measure, arguments, value):
    assert verdict(measure.calculator(*arguments, proof=True))[1:3] == (value, value)


@pytest.mark.parametrize("name", CERTIFIED)
@settings(max_examples=40)
@given(seed=SEEDS, values=st.integers(3, 6), alpha=st.fractions("1/2", 3, max_denominator=2))
def test_random_classes_verify_on_both_sides(name, seed, values, alpha):
    measure = MEASURES[name]
    rows = skewed(seed, 200, 12, 2) if measure.needs == "binary" else skewed(seed, 90, 5, values)
    rows = csr_array(rows - seed % 2) if seed % 3 == 0 else rows
    with pytest.MonkeyPatch.context() as patch:
        if seed % 5 < 2:
            patch.setattr(sets, "WORDS_PER_SLICE", 1)
            patch.setattr(trees, "MOST_RECENT_STEPS", 2)
            patch.setattr(counting, "WORK_PER_SLICE", 1)
        assert_proven(measure.calculator(rows, *[alpha] * measure.scaled, proof=True))


@pytest.mark.parametrize("name", CERTIFIED)
@pytest.mark.parametrize("rows", [np.zeros((0, 2)), np.zeros((1, 0)), [[3, 3]], [[0, 1], [0, 0]]])
def test_degenerate_classes(name, rows):
    measure = MEASURES[name]
    assert_proven(measure.calculator(rows, *[1] * measure.scaled, proof=True))


def test_words_and_floats_are_written_exactly():
    assert_proven(dims.littlestone([["-", "-"], ["+", "-"], ["+", "+"], ["-", "+"]], proof=True))
    assert_proven(dims.d_structure([["a", 1], ["b", 1], ["b", "é"]], proof=True))
    assert_proven(dims.fat(list(itertools.product([0.1, 0.3], repeat=3)), 0.2, proof=True))
    assert_proven(dims.sfat(np.random.default_rng(0).normal(size=(40, 3)), 0.8, proof=True))
    assert_proven(dims.vc(INTERVALS, method="ilp", proof=True))


def test_sparse_classes_are_written_sparsely():
    for rows in (np.eye(200), 1 - np.eye(200), csr_array(np.eye(200))):
        result = dims.vc(rows, proof=True)
        assert sum(map(len, result.certificate.to_json()["class"]["rows"])) == 200
        assert_proven(result)


def structure_run(rows, value):
    result = dims.d_structure(rows)
    run = Run(proof=True)
    run.start("structure", result.hypothesis_class, value, value, result.witness)
    return run, result


@settings(max_examples=40)
@given(SEEDS, st.integers(2, 3))
def test_packings_alone_refute_structures(seed, values):
    rows = skewed(seed, 30, 14, values)
    value = dims.d_structure(rows).value
    assume(value > 1)
    run, _ = structure_run(rows, value)
    columns, ranks = structures._distinct_columns(run)
    certificate = dims.d_structure(rows, proof=True).certificate.to_json()
    packing = PairPacking(ranks, columns, run)
    if seed % 2:  # this adds the groups of more than two rows
        assert packing.root_bound() < value + 1e-6
    certificate["refutation"] = packing.refute(value - 1, 10**6)
    assert checker.verify(certificate).lower == value


def test_long_structures_have_short_proofs():
    for rows in (np.eye(300), np.tri(301, 300, -1)):
        result = dims.d_structure(rows, proof=True)
        assert len(result.certificate.refutation) < 1500
        assert_proven(result)


def test_a_sparse_game_is_refuted_by_weighted_packings(monkeypatch):
    monkeypatch.setattr(structures, "QUICK_COUNTING", 0)
    result = dims.d_structure(np.random.default_rng(1).random((45, 45)) < 0.08, proof=True)
    packings = [move for move in result.certificate.refutation if type(move) is list]
    assert any(weight > 1 for packing in packings for *_, weight in packing)
    assert_proven(result)


def twins(cliques, size):
    """The game of locating a vertex in disjoint cliques: pairs alone show half of its value."""
    return np.kron(np.eye(cliques, dtype=int), 1 + np.eye(size, dtype=int))


def test_groups_close_many_cliques_of_twins_at_once():
    result = dims.d_structure(twins(12, 6), proof=True)
    assert (result.value, len(result.certificate.refutation)) == (60, 1)
    assert_proven(result)


def test_a_tree_bound_by_counting_needs_no_table_of_splits(monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_BITS", 10 * 556)
    monkeypatch.setattr(checker, "MAX_TABLE_BITS", 10 * 556)
    assert_proven(dims.littlestone(csr_array(np.eye(300)), proof=True))


def test_numbers_that_the_checker_cannot_read_are_not_written():
    assert_proven(dims.pseudo_dimension([[10**3990], [0]], proof=True))
    with pytest.raises(dims.TooLargeError, match="4,000 digits"):
        dims.pseudo_dimension([[10**4000], [0]], proof=True).certificate.to_json()


@given(SEEDS, st.integers(1, 3))
def test_a_restricted_structure_claims_its_restriction(seed, min_gap):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 2, (6, 7)) * rng.integers(1, 4, 7)
    rows = np.c_[np.arange(6) * Fraction(1, 100), rows].tolist()  # a 1-structure with a tiny gap
    expected = literal_sequences.structure(rows, min_gap)
    assume(expected is not None)
    result = dims.d_structure(rows, min_gap=min_gap, proof=True)
    assert verdict(result)[:3] == (f"structure(min_gap {min_gap})", expected, expected)
    unrestricted = result.certificate.to_json()
    del unrestricted["claim"]["min_gap"]
    with pytest.raises(checker.Rejected):
        checker.verify(unrestricted)


def test_the_provers_do_not_prove_what_is_false():
    run, _ = structure_run(INTERVALS, 10)
    with pytest.raises(AssertionError, match="smaller d-structure"):
        refutations.refute(run)
    for calculator in (dims.vc, dims.littlestone):
        result = calculator(INTERVALS)
        run.start(result.measure, result.hypothesis_class, 1, 1, result.witness)
        with pytest.raises(AssertionError, match="is shattered"):
            refutations.refute(run)


@pytest.mark.parametrize("calculator", [dims.vc, dims.littlestone, dims.d_structure])
@pytest.mark.parametrize("limit", ["MAX_PROOF_SIZE", "MAX_TABLE_BITS"])
def test_a_proof_past_its_size_leaves_the_witness_side(calculator, limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 3)
    monkeypatch.setattr(structures, "QUICK_PACKING", 0)
    result = calculator(np.random.default_rng(0).random((120, 14)) < 0.15, proof=True)
    assert result.exact
    assert "size limit" in result.certificate.note
    assert set(verdict(result)[1:3]) == {result.value, None}


def test_time_limits_and_interrupts_leave_the_witness_side(monkeypatch):
    rows = np.random.default_rng(0).integers(0, 2, (500, 60))
    for calculator in (dims.vc, dims.littlestone, dims.d_structure):
        result = calculator(rows, proof=True, time_limit=0)
        assert "time limit" in result.certificate.note
        assert not verdict(result).both_sides

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(refutations, "refute", interrupt)
    with pytest.raises(dims.Interrupted) as caught:
        dims.vc(INTERVALS, proof=True)
    assert verdict(caught.value.result)[1:3] == (2, None)


def test_refusals_come_before_the_work(monkeypatch):
    assert dims.vc(INTERVALS).certificate is None
    for name in MEASURES.keys() - CERTIFIED:
        with pytest.raises(dims.InputError, match="no certificate for"):
            MEASURES[name].calculator(INTERVALS, *[1] * MEASURES[name].scaled, proof=True)
    monkeypatch.setattr(class_format, "MAX_CERTIFIED_CELLS", 100)
    with pytest.raises(dims.TooLargeError, match="100 stored cells"):
        dims.vc(INTERVALS, proof=True)
