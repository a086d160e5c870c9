import itertools

import numpy as np
import pytest

import dims
from benchmarks import baselines
from dims.bitsets import pack
from dims.subclasses import dimensions


@pytest.mark.parametrize(("levels", "points", "gap"), [(2, 5, 1), (2, 9, 1), (4, 3, 2), (5, 3, 1)])
def test_batches_agree_with_the_baselines(levels, points, gap):
    universe = np.array(list(itertools.product(range(levels), repeat=points)))
    rng = np.random.default_rng(points)
    members = rng.random((40, len(universe))) < rng.random((40, 1)) ** 2
    for measure, baseline in (("fat", baselines.fat), ("sfat", baselines.sfat)):
        values = dimensions(dims.HypothesisClass(universe), pack(members), measure, gap)
        assert values.tolist() == [baseline(universe[m], gap) if m.any() else -1 for m in members]


@pytest.mark.parametrize(
    ("members", "measure", "alpha"),
    [([[4]], "vc", None), ([[1, 0]], "vc", None), ([[1]], "fat", None), ([[1]], "star", None)],
)
def test_bad_batches_are_refused(members, measure, alpha):
    with pytest.raises(dims.InputError):
        dimensions(dims.HypothesisClass([[0], [1]]), np.array(members), measure, alpha)
