import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import dims
from benchmarks import instances
from dims import families
from dims.run import Stopped
from dims.structure import teacher, tiny
from tests import literal_structures as literal

small_classes = st.integers(1, 2).flatmap(
    lambda top: arrays(
        np.int64,
        st.tuples(st.integers(1, 12), st.integers(0, 6)),
        elements=st.integers(0, top),
        fill=st.nothing(),
    )
)


def distinct_rows(result):
    return [tuple(row) for row in result.hypothesis_class.codes.tolist()]


def assert_smallest_sets(result):
    rows = distinct_rows(result)
    for row, columns in zip(rows, result.witness.sets, strict=True):
        assert literal.teaches(row, rows, columns)
        assert len(columns) == literal.teaching_size(row, rows)
    assert result.value == len(result.witness.sets[result.witness.hardest])


def assert_valid_plan(result):
    rows = distinct_rows(result)
    left = set(rows)
    for sets in result.witness.rounds:
        assert all(literal.teaches(rows[row], left, columns) for row, columns in sets.items())
        left -= {rows[row] for row in sets}
    assert not left


def assert_canonical_plan(result):
    assert_valid_plan(result)
    rows = distinct_rows(result)
    rounds = [
        (max(map(len, sets.values())), {rows[row] for row in sets})
        for sets in result.witness.rounds
    ]
    assert rounds == literal.teaching_rounds(rows)
    assert result.value == max(size for size, _ in rounds)


@pytest.mark.parametrize("method", ["auto", "search", "ilp"])
@given(small_classes)
def test_the_definitions(method, rows):
    assert_smallest_sets(dims.teaching(rows, method=method))
    assert_canonical_plan(dims.recursive_teaching(rows, method=method))


@pytest.mark.parametrize(
    "forced", [{"WORK_PER_ROW": 200}, {"DEEPEST": 1}, {"WORK_PER_SLICE": 1}], ids=str
)
def test_rows_handed_over_or_shared_out(monkeypatch, forced):
    monkeypatch.setattr(tiny, "MOST_ROWS", 0)
    for name, value in forced.items():
        monkeypatch.setattr(teacher, name, value)
    for seed in range(6):
        rows = literal.seeded_class(seed)[:24, :8]
        assert_smallest_sets(dims.teaching(rows, workers=3))
        assert_canonical_plan(dims.recursive_teaching(rows, workers=3))


@given(small_classes)
def test_greedy_gives_true_bounds(rows):
    plain, plan = (f(rows, method="greedy") for f in (dims.teaching, dims.recursive_teaching))
    rows = distinct_rows(plain)
    assert plain.lower <= max(literal.teaching_size(row, rows) for row in rows) <= plain.upper
    assert all(map(literal.teaches, rows, itertools.repeat(rows), plain.witness.sets))
    assert plan.lower <= max(size for size, _ in literal.teaching_rounds(rows)) <= plan.upper
    assert_valid_plan(plan)


@pytest.mark.parametrize(
    ("family", "values"),
    [
        (lambda: families.thresholds(70), (2, 1)),
        (lambda: families.intervals(7), (7, 2)),
        (lambda: families.interval_unions(7, 2), (7, 4)),
        (lambda: families.singletons(9), (1, 1)),
        (lambda: families.at_most(70, 1), (70, 1)),
        (lambda: families.at_most(7, 3), (7, 3)),
        (lambda: families.exactly(7, 3), (3, 3)),
        (lambda: families.cube(6), (6, 6)),
        (lambda: families.parities(4), (4, 4)),
        (lambda: families.monotone_conjunctions(4), (4, 1)),
        (lambda: families.warmuth(), (3, 3)),
    ],
)
def test_closed_forms(family, values):
    assert (dims.teaching(family()).value, dims.recursive_teaching(family()).value) == values


def test_witnesses_do_not_depend_on_the_workers():
    rows = instances.coins(300, 40, 0.5, 0)
    one, four = (dims.teaching(rows, workers=count).witness for count in (1, 4))
    assert one.sets == four.sets
    one, four = (dims.recursive_teaching(rows, workers=count).witness for count in (1, 4))
    assert one.rounds == four.rounds


def test_names_and_labels():
    rows = dims.HypothesisClass([["no", "no"], ["yes", "no"]], ["f", "g"], ["x", "y"])
    assert dims.teaching(rows).witness.examples == {"f": {"x": "no"}, "g": {"x": "yes"}}
    first = dims.recursive_teaching(rows).witness.to_json()["rounds"][0][0]
    assert first == {"hypothesis": "f", "points": ["x"], "labels": ["no"]}


@pytest.mark.parametrize("measure", [dims.teaching, dims.recursive_teaching])
def test_edges_and_limits(measure):
    for rows, value in (([], -1), ([[]], 0), ([[0, 1]], 0)):
        assert measure(rows).to_json()["upper"] == measure(rows).value == value
        assert measure(rows).lines()[1:]
    rows = instances.coins(64, 12, 0.5, 0)
    stopped = measure(rows, time_limit=0)
    assert stopped.stopped_by == "the time limit"
    assert stopped.lower <= measure(rows).value <= stopped.upper


def test_rows_that_a_limit_left_do_not_list_the_matrix(monkeypatch):
    def stop(_):
        raise Stopped("the time limit")

    monkeypatch.setattr(teacher.Teacher, "guess", stop)
    result = dims.teaching(np.eye(1100, 1200, dtype=int))
    first, *others = result.witness.sets
    assert (result.lower, result.upper, first) == (1, 1200, tuple(range(1200)))
    assert all(other is first for other in others)
    assert result.witness.to_json()["teaching_sets"][0]["points"] is None
    assert result.witness.lines()[1].endswith("59 = 0, ... and 1,140 more")
