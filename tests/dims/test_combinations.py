import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import dims
from dims import HypothesisClass

_rows = arrays(
    float, st.tuples(st.integers(0, 4), st.just(2)), elements=st.sampled_from([-1, 0, 0.5, 2])
)
_classes = st.builds(
    lambda rows, container: HypothesisClass(container(rows)),
    _rows,
    st.sampled_from([np.asarray, sparse.csr_array]),
)


def rows_of(H):
    rows = set(map(tuple, H.to_numpy().tolist()))
    assert len(rows) == len(H)
    assert set(H.labels) == {value for row in rows for value in row}
    return rows


@given(_classes, _classes)
def test_union_and_product(first, second):
    assert rows_of(first.union(second)) == rows_of(first) | rows_of(second)
    assert rows_of(first.product(second)) == {
        g + h for g in rows_of(first) for h in rows_of(second)
    }


def test_a_union_matches_points_by_name():
    first = HypothesisClass([[0, 1]], ["g"], "ab")
    union = first.union(HypothesisClass([[0, 2]], ["h"], "ba"))
    assert (union.hypotheses, union.to_numpy().tolist()) == (("g", "h"), [[0, 1], [2, 0]])
    assert HypothesisClass([[1, 1]]).union(first).points == ("a", "b")
    for other in (HypothesisClass([[0, 1]], points="ac"), [[0, 1, 1]]):
        with pytest.raises(dims.InputError, match="same points"):
            first.union(other)


def test_a_product_keeps_equal_names_apart():
    H = HypothesisClass([[0], [1]], "gh", "a")
    product = H.product(H)
    assert (product.points, product.hypotheses[1]) == (((0, "a"), (1, "a")), ("g", "h"))


@pytest.mark.parametrize("spec", [("cube", 14), ("singletons", 10_000)])
def test_a_huge_product_is_refused(spec):
    H = getattr(dims.families, spec[0])(spec[1])
    with pytest.raises(dims.TooLargeError):
        H.product(H)
