import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import pytest

import dims
from proofs_checks import CustomMeasure, check, find, maximise, refute, theorem_a
from proofs_checks.claims import builtin
from proofs_checks.claims.claim import Claim
from proofs_checks.hunting import walks
from proofs_checks.hunting.batches import Batch
from proofs_checks.hunting.goals import Goal
from proofs_checks.hunting.grids import as_unit_class
from tests import literal


def test_the_smallest_class_with_littlestone_above_vc():
    result = refute("littlestone <= vc", points=6)
    rows = result.counterexample.to_numpy()
    assert (result.verdict, rows.shape, result.smallest) == ("refuted", (4, 3), True)
    assert literal.littlestone(rows) > literal.vc(rows)


def test_finer_grids_refute_the_slogan():
    result = refute("sfat(a) <= fat(a)*log2(n+1)")
    assert (result.levels, result.alpha, result.smallest) == (4, Fraction(1, 3), True)
    assert result.to_json()["counterexample"] == [[0], ["1/3"], ["2/3"], [1]]
    assert refute("sfat(a) <= fat(a)*log2(n+1)", levels=2).verdict == "exhausted"
    coarse = refute("sfat(a) <= fat(a)*log2(n+1) if a > 1/2", points=2, levels=4)
    assert (coarse.counterexample.shape, coarse.alpha) == ((4, 2), Fraction(2, 3))


@pytest.mark.parametrize(("points", "levels"), [(2, 4), (3, 3)])
def test_theorems_a_and_b_hold_on_every_class(points, levels):
    both = f"{theorem_a()} and {builtin.named('theorem-b')}"
    result = refute(both, points, levels, workers=1)
    assert result.verdict == "exhausted"
    assert result.labelled == sum(2 ** (levels**n) - 1 for n in range(1, points + 1))


@pytest.mark.parametrize(
    "text",
    [
        "sfat(a) <= log2(binomial_sum(n, fat(a/2), max(1, ceil(1/a - 2))))",
        "sfat(a) <= log2(binomial_sum(n, fat(a), max(1, ceil(2*(1/a - 1)))))",
        "sfat(a) < log2(binomial_sum(n, fat(a/2), max(1, ceil(2*(1/a - 1))))) if sfat(a) >= 1",
        "sfat(a) <= log2(binomial_sum(n, fat(a), max(1, K - 2)))",
    ],
)
def test_stronger_variants_are_refuted(text):
    result = refute(text, 2, 4)
    assert check(result.counterexample, text).verdict == "violated"
    assert result.verdict == "refuted"


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("recursive_teaching <= vc", (10, 5)),
        ("littlestone <= star", (8, 4)),
        ("vc <= teaching", (4, 6)),
        ("vc <= recursive_teaching", (4, 3)),
        ("littlestone <= threshold", (8, 4)),
        ("dual(littlestone) == littlestone", (2, 1)),
        ("graph <= multiclass_littlestone", (4, 2)),
    ],
)
def test_plausible_but_false(text, shape):
    result = refute(text, points=6, max_classes=500, workers=1)
    assert (result.verdict, result.counterexample.shape) == ("refuted", shape)
    assert check(result.counterexample, text).verdict == "violated"


def test_the_true_inequalities_survive():
    claims = [builtin.named(name) for name in builtin.NAMES if name != builtin.SLOGAN]
    for claim in claims:
        assert refute(claim, points=4, levels=2, workers=1).verdict == "exhausted", claim


@pytest.mark.parametrize(
    "text",
    [
        "sfat(a) <= 1 + 2*a*fat(a/2)",
        "packing(a) != 3 if 0.3 < a < 0.7",
        "fat(2*a) + dual(sfat(a/3)) != 3",
        "sfat(a) - fat(0.6) <= K*span - 2 if a > 1/2",
    ],
)
def test_batches_agree_with_check_class_by_class(text):
    random = np.random.default_rng(0)
    classes = [random.integers(3, size=(random.integers(1, 7), 2)) for _ in range(25)]
    assessed = Goal("refute", Claim(text), None).assess(Batch.of_classes(classes, 3))
    found = [assessed.assessments[kind].value is not None for kind in assessed.of_class]
    assert found == [check(as_unit_class(rows, 3), text).verdict == "violated" for rows in classes]
    assert len(set(found)) == 2


def test_smallest_agrees_with_brute_force():
    def size(rows):
        return len(rows[0]), len(rows)

    functions = [list(itertools.product((0, 1), repeat=n)) for n in (1, 2, 3)]
    classes = [c for f in functions for k in range(1, 9) for c in itertools.combinations(f, k)]
    for vc, littlestone in itertools.product(range(4), repeat=2):
        meeting = [
            c for c in classes if (literal.vc(c), literal.littlestone(c)) == (vc, littlestone)
        ]
        result = find(f"vc == {vc} and littlestone == {littlestone}", points=3)
        if meeting:
            assert size(result.example.to_numpy()) == min(map(size, meeting))
        assert result.verdict == ("found" if meeting else "exhausted")


def test_a_users_measure_gets_no_symmetry_unless_it_declares_one():
    def is_this(H):
        return int(sorted(H.to_numpy().tolist()) == [[0, 1], [1, 1]])

    result = refute("this == 0", points=2, measures={"this": is_this})
    assert result.counterexample.to_numpy().tolist() == [[0, 1], [1, 1]]
    rows = CustomMeasure(len, symmetries=dims.measures.Symmetry.POINTS)
    assert refute("rows == N", points=3, measures={"rows": rows}).classes == 3 + 11 + 79


def test_local_search_finds_what_no_family_holds():
    text = "N == 11 and vc == 2 and dual(N) == 7 and structure == 6"
    result = find(text, points=7, max_classes=50, workers=1)
    assert (result.verdict, result.source, result.smallest) == ("found", "local search", False)
    assert check(result.example, text).verdict == "holds"


def test_shrinking():
    goal = Goal("refute", Claim("sfat(a) <= fat(a)"), None)
    large = goal.assess(Batch.of_classes([dims.families.staircase(4, 8).codes], 9)).best()
    small = walks.shrink(goal, large, coarsen=True)
    assert len(small.rows) == 4
    assert small.size < large.size


def test_what_is_not_exhaustive_is_stopped():
    assert refute("vc <= littlestone", points=7, max_classes=500, restarts=2).verdict == "stopped"
    assert refute("vc <= littlestone", points=3, time_limit=0).stopped_by == "the time limit"
    undefined = refute("littlestone/vc <= 9", points=2)
    assert (undefined.verdict, undefined.undefined) == ("stopped", 2)
    assert refute("littlestone/vc <= 9 if vc >= 1", points=2).verdict == "exhausted"
    assert refute("sqrt(2 + 1e-200) > sqrt(2)", points=1, levels=2).verdict == "stopped"


def test_maxima():
    constant = "a*fat(a/2)/n * 2^(sfat(a)/fat(a/2)) if sfat(a) >= 1"
    result = maximise(constant, points=2, levels=4)
    assert (result.verdict, result.value, result.bound) == ("exhausted", 2, 2)
    # No scale attains this supremum, and the result must not say that one does.
    unattained = maximise("1 - a if sfat(a) >= 1", points=1, levels=2)
    assert unattained.bound == 1
    assert unattained.lines()[1].startswith("  supremum")
    assert maximise("1/(vc - vc)", points=1).example is None


@pytest.mark.parametrize("text", ["2^(100000*N)", "-2^(100000*N)"])
def test_a_value_that_overflows_is_no_maximum(text):
    result = maximise(text, points=1, levels=2)
    assert (result.verdict, result.example) == ("stopped", None)


def test_results_do_not_depend_on_the_workers():
    def run(**options):
        found = maximise("littlestone - vc + N/100", 6, max_classes=90_000, restarts=4, **options)
        return found.to_json()

    with ThreadPoolExecutor(3) as pool:
        assert run(workers=1) == run(executor=pool, workers=3)


def test_certificates_verify(tmp_path):
    from proofs_checks.cli import main

    written = refute("sfat(a) <= fat(a/2)", levels=4).write(tmp_path)
    certificates = ["sfat-1_3.json", "fat-1_6.json"]
    assert [path.name for path in written] == ["class.csv", *certificates, "summary.txt"]
    assert "2 > 1 at a = 1/3" in written[-1].read_text()
    for path in written[1:-1]:
        assert main(["verify", str(path), str(written[0])]) == 0
    assert json.loads(written[1].read_text())["claim"]["lower"] == 2


def test_without_points_the_families_are_tried_past_the_enumeration():
    result = refute("recursive_teaching <= vc")
    assert (result.verdict, result.counterexample.shape) == ("refuted", (10, 5))
    assert not result.smallest
    assert refute("recursive_teaching <= vc", points=4).verdict == "exhausted"
