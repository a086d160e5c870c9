from fractions import Fraction

import numpy as np
import pytest

import dims
from benchmarks import instances
from dims import profiles, run


def scales(matrix):
    """Each difference, and a scale on either side of it."""
    differences = np.unique(np.abs(matrix[:, None] - matrix)).tolist()
    return [d + Fraction(k, 3) for d in differences for k in (-1, 0, 1) if 3 * d + k > 0]


@pytest.mark.parametrize("measure", ["fat", "sfat"])
@pytest.mark.parametrize("seed", range(12))
def test_a_profile_agrees_with_each_scale(measure, seed):
    matrix = instances.noise(3 + 4 * seed, 1 + seed % 4, 2 + 3 * seed, seed)
    profile = dims.profile(matrix, measure)
    assert profile.exact
    for alpha in scales(matrix):
        assert profile.at(alpha) == (getattr(dims, measure)(matrix, alpha).value,) * 2
    for step in profile.steps:
        assert step.witness.rule.alpha == step.end
        assert len(step.witness.rows) == 2**step.lower


def test_a_profile_needs_far_fewer_searches_than_differences(monkeypatch):
    asked = []
    reaches = profiles._Staircase._tighten
    monkeypatch.setattr(
        profiles._Staircase, "_tighten", lambda *given: asked.append(1) or reaches(*given)
    )
    assert dims.profile(np.random.default_rng(0).random((60, 4)), "sfat").exact
    assert len(asked) < 100  # of 7,080 differences


@pytest.mark.parametrize("checks", [0, 5, 20, 50])
def test_a_stopped_profile_has_proven_bounds(monkeypatch, checks):
    matrix = instances.noise(40, 4, 20, 0)
    full = dims.profile(matrix, "sfat")
    ticks = iter(range(10**9))
    monkeypatch.setattr(run, "clock", lambda: next(ticks))
    stopped = dims.profile(matrix, "sfat", time_limit=checks)
    assert stopped.stopped_by == "the time limit"
    for alpha in scales(matrix):
        lower, upper = stopped.at(alpha)
        assert lower <= full.at(alpha)[0] <= upper


def test_profiles_of_degenerate_classes():
    assert dims.profile(np.zeros((0, 2))).at(1) == (-1, -1)
    assert dims.profile([[0.5, 1]]).lines() == ["fat = 0 for alpha > 0"]
    assert [step["end"] for step in dims.profile([[0.1, 7], [0.3, 7]]).to_json()["steps"]] == [
        "0.2"
    ]


def test_the_ilp_gives_the_same_profile():
    matrix = instances.noise(10, 3, 5, 0)
    assert dims.profile(matrix, method="ilp").lines() == dims.profile(matrix).lines()
