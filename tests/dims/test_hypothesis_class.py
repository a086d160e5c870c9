import itertools
import pickle
from decimal import Decimal
from fractions import Fraction

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from dims import HypothesisClass, InputError, TooLargeError, equal_rows


def values(H):
    return H.to_numpy().tolist()


def distinct(rows):
    return [list(row) for row in dict.fromkeys(map(tuple, rows))]


@st.composite
def matrices(draw, labels=None):
    """Sizes on both sides of each switch between ways of encoding and of finding duplicates."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(
        st.sampled_from([(1, 1), (9, 3), (70, 32), (300, 7), (40, 70), (30, 300), (260, 264)])
    )
    labels = labels or draw(
        st.sampled_from(
            [
                (0, 1),
                (1,),
                (0,),
                (-1, 1),
                (0, 2, 5),
                (0, 255),
                (3, 300),
                range(0, 900, 3),
                (0, 2**62),
            ]
        )
    )
    rows = rng.choice(labels, shape)
    if draw(st.booleans()):  # rows that differ only late, and one label that is rare
        rows[:, :-1] = labels[0]
        rows[:, -1] = labels[min(1, len(labels) - 1)]
        rows[-1, -1] = labels[-1]
    return rows[rng.integers(0, len(rows), len(rows))] if draw(st.booleans()) else rows


@given(matrices(), st.sampled_from([np.asarray, np.asfortranarray, sparse.csr_array, pd.DataFrame]))
def test_a_class_holds_the_distinct_rows_in_order(rows, container):
    H = HypothesisClass(container(rows))
    assert values(H) == distinct(rows.tolist())
    assert list(H.labels) == sorted(set(rows.ravel().tolist()))
    assert np.array_equal(H.to_numpy()[H.row_of_input], rows)
    assert np.array_equal(rows[list(H.hypotheses)], H.to_numpy())


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_no_answer_rests_on_a_hash(monkeypatch, container):
    monkeypatch.setattr(equal_rows, "_scrambled", np.zeros_like)
    rows = np.random.default_rng(0).integers(0, 2, (50, 300))[[*range(50), 3, 7]]
    assert values(HypothesisClass(container(rows))) == distinct(rows.tolist())


@pytest.mark.parametrize("kind", ["?", "i1", "u1", ">i2", "u8", "f2", "f4", "f8", "g", "O", "U5"])
def test_every_array_type_gives_the_same_class(kind):
    assert values(HypothesisClass(np.array([[0, 1], [1, 1]]).astype(kind))) == [[0, 1], [1, 1]]


@pytest.mark.parametrize("kind", ["i1", "u1", "i2", "i4", "i8", "u8"])
def test_the_ends_of_an_integer_type_do_not_wrap(kind):
    rows = [[np.iinfo(kind).min], [np.iinfo(kind).max], [1]]
    assert values(HypothesisClass(np.array(rows, kind))) == rows


def test_exact_numbers_are_taken_as_they_are():
    rows = [[2**70, Fraction(1, 3)], [2**70 + 1, Decimal("0.3333333333333333")], [2**53 + 1, 0.5]]
    assert values(HypothesisClass(rows)) == [[Fraction(value) for value in row] for row in rows]
    assert values(HypothesisClass([[2**53 + 1, 0.5]])) == [[2**53 + 1, 0.5]]
    frame = pd.DataFrame({"a": [2**53, 2**53 + 1], "b": [0.5, 0.5]})
    assert len(HypothesisClass(frame)) == 2


def test_the_class_is_immutable():
    rows = np.array([[0, 1], [1, 1]], np.uint8)
    H = HypothesisClass(rows)
    rows[0, 0] = 1
    H.to_numpy()[0, 1] = 0
    assert values(H) == [[0, 1], [1, 1]]
    with pytest.raises(ValueError, match="read-only"):
        H.codes[0, 0] = 1
    assert values(pickle.loads(pickle.dumps(H))) == values(H)


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [(-1, 1, "-1/+1"), (False, True, "0/1"), ("no", "yes", "no/yes"), ("-", "+", "-/+")],
)
def test_any_two_labels_are_binary(low, high, shown):
    H = HypothesisClass([[high, low], [low, low]])
    assert H.bits().tolist() == [[1, 0], [0, 0]]
    assert H.describe() == f"2 hypotheses x 2 points, labels {shown}"


def test_duplicates_are_reported_by_name():
    H = HypothesisClass([[0], [1], [0], [0]], hypotheses="abcd")
    assert (H.hypotheses, H.merged) == (("a", "b"), {"a": ["c", "d"]})
    assert "2 duplicate rows merged" in H.describe()


def test_a_pandas_index_is_not_a_point():
    frame = pd.DataFrame({"Unnamed: 0": ["g", "h"], "a": [0, 1], "b": [True, True]})
    H = HypothesisClass(frame)
    assert (H.hypotheses, H.points, values(H)) == (("g", "h"), ("a", "b"), [[0, 1], [1, 1]])


@pytest.mark.parametrize("bad", [None, float("nan"), float("inf"), "", " ", "NaN", pd.NA, 1j])
def test_a_bad_cell_is_named(bad):
    with pytest.raises(InputError, match=r"row 'h', column 'a'|real numbers"):
        HypothesisClass([[0, 1], [bad, 1]], "gh", "ab")


@pytest.mark.parametrize(
    "container",
    [sparse.csr_array, np.ma.masked_invalid, lambda rows: pd.DataFrame(rows, dtype="Float64")],
)
def test_a_gap_is_named_in_every_container(container):
    with pytest.raises(InputError, match="row 2, column 1"):
        HypothesisClass(container(np.array([[0, 0], [1, 0], [0, np.nan]])))


@pytest.mark.parametrize(
    "rows",
    ["a.csv", [0, 1], [[0], [0, 1]], [[[0]]], {"a": [0]}, 3, [{1}], ["01"], nx.path_graph(2)],
)
def test_what_is_no_table_is_refused(rows):
    with pytest.raises(InputError):
        HypothesisClass(rows)


def test_a_huge_class_is_refused_before_it_is_copied():
    with pytest.raises(TooLargeError):
        HypothesisClass(np.broadcast_to(0, (10**6, 10**6)))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize(("given", "shape"), [((0, 3), (0, 3)), ((3, 0), (1, 0)), ((0, 0), (0, 0))])
def test_classes_without_rows_or_points(container, given, shape):
    H = HypothesisClass(container(np.zeros(given)))
    assert H.shape == H.codes.shape == H.to_numpy().shape == shape
    assert bool(H.shatters([])) == bool(shape[0])
    assert H.dual().shape == (min(shape[1], 1), shape[0])


@given(matrices(), st.sampled_from([np.asarray, sparse.csr_array]), st.data())
def test_restriction_and_dual(rows, container, data):
    H = HypothesisClass(container(rows))
    points = data.draw(st.lists(st.integers(0, rows.shape[1] - 1), max_size=3, unique=True))
    restricted = H.restrict(points)
    assert values(restricted) == distinct(rows[:, points].tolist())
    assert list(restricted.labels) == sorted(set(rows[:, points].ravel().tolist()))
    assert values(H.dual()) == distinct(H.to_numpy().T.tolist())


@given(matrices(labels=(-1, 0)), st.sampled_from([np.asarray, sparse.csr_array]), st.data())
def test_shatters_names_a_missing_pattern(rows, container, data):
    points = data.draw(st.lists(st.integers(0, rows.shape[1] - 1), max_size=7, unique=True))
    shown = set(map(tuple, rows[:, points].tolist()))
    answer = HypothesisClass(container(rows)).shatters(points)
    assert bool(answer) == (shown == set(itertools.product((-1, 0), repeat=len(points))))
    assert answer or tuple(answer.missing[point] for point in points) not in shown


def test_an_unknown_point_is_refused():
    with pytest.raises(InputError, match="no point is named 'c'"):
        HypothesisClass([[0, 1]], points="ab").restrict(["c"])


def test_sparse_input_is_never_made_dense():
    H = HypothesisClass(sparse.eye_array(100_000))
    assert all(one.is_sparse for one in (H, H.dual(), H.restrict(range(50_000)), H.union(H)))
    assert H.shatters([4, 7]).missing == {4: 1, 7: 1}
