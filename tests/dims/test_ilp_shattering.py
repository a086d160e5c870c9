from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import dims
from dims import shattering
from dims.cross_checks import ConflictError
from dims.ilp import choices
from tests import literal
from tests.known_values import known_values

CALCULATORS = ["vc", "littlestone", "fat", "sfat"]
CALCULATORS += ["natarajan", "graph_dimension", "multiclass_littlestone"]


def is_small(_name, _measure, hypothesis_class):
    return len(hypothesis_class) <= 64 and hypothesis_class.shape[1] <= 16


@pytest.mark.parametrize(("measure", "arguments", "value"), list(known_values(is_small)))
def test_the_engines_agree_on_known_values(measure, arguments, value):
    assert dims.cross_check(measure.name, *arguments, workers=1).value == value


@pytest.mark.parametrize("name", CALCULATORS)
@settings(max_examples=30)
@given(st.integers(0, 10**6), st.fractions("1/2", 3, max_denominator=2))
def test_agrees_with_the_definition(name, seed, alpha):
    rng = np.random.default_rng(seed)
    values, points = (2, 7) if name in ("vc", "littlestone") else (4, 4)
    shape = rng.integers(1, 25), rng.integers(1, points + 1)
    rows = (rng.random(shape) ** rng.choice([1, 3]) * values).astype(int)
    scale = [alpha] * name.endswith("fat")
    given_rows = csr_array(rows) if seed % 2 else rows
    result = getattr(dims, name)(given_rows, *scale, method="ilp", workers=1)
    assert result.value == getattr(literal, name)(rows, *scale)
    assert len(result.witness.hypotheses) == 1 << result.value


@pytest.mark.parametrize("calculator", [dims.vc, dims.littlestone])
def test_a_time_limit_gives_bounds(calculator):
    rows = np.random.default_rng(0).integers(0, 2, (150, 40))
    result = calculator(rows, method="ilp", time_limit=0.2)
    assert result.stopped_by == "the time limit"
    assert result.lower <= calculator(rows).value <= result.upper
    assert result.witness.depth == result.lower


@pytest.mark.parametrize("calculator", [dims.vc, dims.littlestone, dims.star])
def test_too_large_a_model_is_refused_before_any_is_solved(calculator, monkeypatch):
    monkeypatch.delattr(choices, "solve")
    with pytest.raises(dims.TooLargeError, match="use the method search"):
        calculator(np.random.default_rng(0).integers(0, 2, (20_000, 40)), method="ilp")


def tamper_with_ilp(monkeypatch, **changes):
    honest = shattering.vc

    def vc(rows, **options):
        result = honest(rows, **options)
        return replace(result, **changes) if options["method"] == "ilp" else result

    monkeypatch.setattr(shattering, "vc", vc)


@pytest.mark.parametrize("wrong", [0, 2])
def test_a_conflict_fails_loudly(wrong, monkeypatch):
    tamper_with_ilp(monkeypatch, lower=wrong, upper=wrong)
    with pytest.raises(ConflictError, match=f"search vc = 1; ILP vc = {wrong}"):
        dims.cross_check("vc", np.eye(8))


def test_an_unconfirmed_value_is_not_exact(monkeypatch):
    tamper_with_ilp(monkeypatch, upper=3, stopped_by="the time limit")
    result = dims.cross_check("vc", np.eye(8))
    assert str(result) == "1 <= vc <= 3 (stopped by the time limit; the search alone has vc = 1)"


def test_the_witness_is_that_of_the_agreed_bound(monkeypatch):
    smaller = dims.vc(np.eye(8)[:1]).witness
    tamper_with_ilp(monkeypatch, lower=0, witness=smaller, stopped_by="the time limit")
    result = dims.cross_check("vc", np.eye(8))
    assert result.witness.depth == result.lower == 0


def test_a_refused_cross_check_keeps_the_searchs_answer(monkeypatch):
    monkeypatch.setattr(choices, "MAX_MODEL_VARIABLES", 10)
    with pytest.raises(dims.TooLargeError, match="no cross-check of vc = 1"):
        dims.cross_check("vc", np.eye(8))


def test_cross_check_options():
    assert dims.cross_check("vc", np.eye(8), proof=True).certificate.both_sides
    for arguments, options in [
        (("volume", [[0]]), {}),
        (("fat", [[0]]), {}),
        (("vc", [[0]], 1), {}),
        (("vc", [[0]]), {"method": "greedy"}),
    ]:
        with pytest.raises(dims.InputError):
            dims.cross_check(*arguments, **options)
