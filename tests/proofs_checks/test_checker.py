"""The checker never accepts a false claim, however the certificate was damaged or forged."""

import copy
import itertools
import json
import random
import shutil
import subprocess
import sys
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import dims
from dims.measures import MEASURES
from proofs_checks import checker
from tests import literal, literal_sequences

SAMPLES = sorted((Path(__file__).parent / "certificates_v1").glob("*.json"))
TINY = Fraction(1, 10**9)
JUNK = [None, True, -1, 0, 1, 2, 10**30, 0.5, "", "1e999999999", "1/0", "x", [], {}, [[]], [0] * 3]


def sample(name):
    return checker.load(Path(__file__).parent / "certificates_v1" / f"{name}.json")


def true_value(certificate):
    """What the literal definition gives for the class and the measure that a certificate names."""
    return _true_value(json.dumps([certificate["class"], certificate["claim"]]))


@cache
def _true_value(text):
    described, claim = json.loads(text)
    rows = described["rows"]
    if "background" in described:
        points = range(len(described["points"]))
        rows = [[dict(map(tuple, r)).get(x, described["background"]) for x in points] for r in rows]
    if "alpha" in claim or "min_gap" in claim:
        rows = [[Fraction(described["labels"][code]) for code in row] for row in rows]
    if claim["measure"] == "structure":
        return literal_sequences.structure(rows, Fraction(claim.get("min_gap", 0))) if rows else 0
    definition = literal.fat if claim["measure"] in checker.SETS else literal.sfat
    return definition(rows, Fraction(claim.get("alpha", TINY)))


def is_accepted(certificate):
    """Fails the test on a false verdict, and on any exception but a rejection."""
    try:
        verdict = checker.verify(certificate, seconds=5)
    except checker.Rejected:
        return False
    truth = true_value(certificate)
    assert verdict.lower is None or truth is None or verdict.lower <= truth, certificate
    assert verdict.upper is None or verdict.upper >= truth, certificate
    return True


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def mutate(certificate, rng):
    part = rng.choice(["claim", "class", "class", "witness", "refutation", "refutation", None])
    root = certificate.get(part)
    holder, key = rng.choice(
        list(places(root if root and type(root) in (dict, list) else certificate))
    )
    value, kind = holder[key], rng.randrange(10)
    if kind == 0:
        del holder[key]
    elif kind == 1:
        holder[key] = copy.deepcopy(rng.choice(JUNK))
    elif isinstance(holder, list) and kind == 2:
        holder.insert(rng.randrange(len(holder)), copy.deepcopy(value))
    elif type(value) is int:
        holder[key] = rng.choice([value + 1, value - 1, value ^ 1, rng.randrange(8)])
    elif isinstance(value, str):
        other_rows, other_number = f"{rng.getrandbits(8):x}", f"{rng.randrange(12)}/2"
        holder[key] = rng.choice([other_rows, other_number, rng.choice(list(MEASURES))])
    elif isinstance(value, list):
        rng.shuffle(value)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_version_1_is_still_read(path):
    certificate = checker.load(path)
    verdict = checker.verify(certificate)
    assert verdict.both_sides == (path.stem != "witness_only")
    assert verdict.lower == true_value(certificate)


def test_there_is_a_sample_of_each_measure():
    certified = {name for name, measure in MEASURES.items() if measure.certified}
    assert {checker.load(path)["claim"]["measure"] for path in SAMPLES} == certified


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_mutations_never_give_a_false_verdict(path):
    rng, text, accepted = random.Random(path.stem), path.read_text(), 0
    for _ in range(300):
        certificate = json.loads(text)
        for _ in range(rng.choice([1, 1, 2, 3])):
            mutate(certificate, rng)
        accepted += is_accepted(certificate)
    assert 0 < accepted < 225


@pytest.mark.parametrize("measure", [*checker.SETS, *checker.TREES, "structure"])
def test_a_proof_does_not_carry_over_to_a_class_with_another_value(measure):
    """The forgery that matters: a valid witness and a nearly valid refutation of a false claim."""
    rng, forgeries = np.random.default_rng(0), 0
    values = 2 if measure in checker.BINARY else 3
    scale = (rng.integers(1, 2),) * MEASURES[measure].scaled
    for _ in range(80 if measure == "structure" else 40):
        shape = (9, 4) if values == 2 or measure == "structure" else (9, 2)
        rows = (rng.random(shape) ** 2 * values).astype(int)
        honest = MEASURES[measure].calculator(rows, *scale, proof=True).certificate.to_json()
        for _ in range(12):
            forged = copy.deepcopy(honest)
            cells, labels = forged["class"]["rows"], len(forged["class"]["labels"])
            if "background" in forged["class"]:
                break
            if measure == "structure":
                spare = sorted(set(range(shape[1])) - set(forged["witness"]))
                for row, x in itertools.product(cells, spare):
                    row[x] = int(rng.integers(labels))
            for _ in range(3 * (measure != "structure")):
                cells[rng.integers(len(cells))][rng.integers(shape[1])] = int(rng.integers(labels))
            is_accepted(forged)
            forgeries += true_value(forged) != forged["claim"]["lower"]
    assert forgeries >= 10


def thresholds(measure, value, witness, refutation):
    rows = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]
    return {
        "format": "shatterkit-certificate",
        "version": 1,
        "claim": {"measure": measure, "lower": value, "upper": value},
        "class": {"points": ["a", "b", "c"], "labels": ["0", "1"], "rows": rows},
        "witness": witness,
        "refutation": refutation,
    }


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "last step"),
        ([["f", 1, []]], "leaves a split open"),
        ([["f", 1, [0]]], "a use must be"),
        ([["3", 0, [1]], ["f", 1, [0]]], "a use must be"),
        ([["3", 1, []], ["f", 1, [0]]], "no lower"),
        ([["3", 0, []], ["f", 1, [0]]], "step 0 leaves a split open"),
        ([["1", 0, []], ["f", 1, [0]]], "step 1 leaves a split open"),
        ([["7", 1, []]], "last step"),
        ([["-1", 1, []]], "hex"),
    ],
)
def test_forged_and_circular_steps(steps, reason):
    with pytest.raises(checker.Rejected, match=reason):
        checker.verify(thresholds("littlestone", 1, {"point": "b"}, steps))


def test_no_short_refutation_proves_a_false_structure():
    certificate = thresholds("structure", 4, [0, 1, 2, 2], None)
    moves = [0, 1, 2, [], [[0, 1, 1]], [[0, 0, 1]], [[0, 1, -1]], [[0, 1, 1], [1, 2, 1], [2, 3, 2]]]
    moves += [[[0, 1, 2, 3, 1]], [[0, 1, 1, 1, 1, 1]]]
    for length in range(5):
        for certificate["refutation"] in map(list, itertools.product(moves, repeat=length)):
            assert not is_accepted(certificate)


def test_no_packing_of_groups_proves_a_false_structure():
    rng, accepted = np.random.default_rng(0), 0
    for _ in range(60):
        rows = np.unique((rng.random((6, 6)) ** 3 * 3).astype(int), axis=0)
        certificate = dims.d_structure(rows, proof=True).certificate.to_json()
        for excess in (0, 1):
            certificate["witness"] += certificate["witness"][:excess]
            certificate["claim"] |= dict.fromkeys(("lower", "upper"), len(certificate["witness"]))
            for _ in range(20):
                groups = [[*rng.integers(len(rows), size=rng.integers(2, 9)).tolist(), 1]]
                branch = [int(rng.integers(6)), groups] * int(rng.integers(2))
                certificate["refutation"] = [*branch, groups]
                accepted += is_accepted(certificate)
    assert accepted > 20


@pytest.mark.parametrize("name", ["vc", "fat", "littlestone", "sfat", "structure_by_counting"])
def test_every_dropped_branch_is_noticed(name):
    count = len(sample(name)["refutation"])
    assert count
    for position in range(count):
        certificate = sample(name)
        del certificate["refutation"][position]
        assert not is_accepted(certificate)


@pytest.mark.parametrize(("level", "holds"), [("0.49", False), ("1/2", True), ("0.51", False)])
def test_each_side_keeps_half_of_alpha_from_the_level(level, holds):
    certificate = thresholds("fat", 1, [{"point": 0, "level": level}], [])
    certificate["claim"]["alpha"] = 1
    assert is_accepted(certificate) == holds


def test_a_gap_of_exactly_min_gap_is_eligible():
    certificate = thresholds("structure", 3, [0, 1, 2], [[[0, 1, 1], [1, 2, 1], [2, 3, 1]]])
    certificate["claim"]["min_gap"] = 1
    assert is_accepted(certificate)


def test_equal_rows_are_rejected():
    certificate = thresholds("vc", 1, [{"point": 0}], [])
    assert is_accepted(certificate)
    certificate["class"]["rows"].append([0, 0, 0])
    with pytest.raises(checker.Rejected, match="distinct"):
        checker.verify(certificate)


def test_counting_ends_a_case_without_reading_its_branches():
    certificate = thresholds("vc", 1, [{"point": 0}], None)
    assert is_accepted(certificate)


def test_a_rejection_names_the_path():
    tree = {"point": "a", "below": {"point": "b"}, "above": {"point": "c"}}
    with pytest.raises(checker.Rejected, match=r"realises the path 'a = 0', 'b = 1'$"):
        checker.verify(thresholds("littlestone", 2, tree, None))


def test_huge_numbers_and_endless_trees_are_rejected_at_once():
    endless = {"point": 1}
    endless["below"] = endless["above"] = endless
    assert not is_accepted(thresholds("littlestone", 10**18, endless, []))
    assert not is_accepted(thresholds("vc", 10**18, [], []))
    for level in ("1e999999999", "9" * 5000, f"1/{'7' * 4000}"):
        certificate = sample("fat")
        certificate["witness"][0]["level"], certificate["claim"]["alpha"] = (
            level,
            f"1/{'3' * 3999}1",
        )
        assert not is_accepted(certificate)


def test_a_limit_leaves_the_witness_side_alone(monkeypatch):
    for name in ("vc", "sfat", "structure_by_packing"):
        verdict = checker.verify(sample(name), seconds=-1)
        assert (verdict.both_sides, verdict.note) == (False, "the checker ran out of time")
    monkeypatch.setattr(checker, "MAX_TABLE_BITS", 1000)
    assert checker.verify(sample("littlestone")).upper is None


def test_damaged_files(tmp_path, capsys):
    whole, path = SAMPLES[0].read_bytes().rstrip(), tmp_path / "damaged.json"
    nested = [b"[" * 100_000, b'{"a":' * 100_000, b"[" * 900 + b"]" * 900]
    others = [b"\xff\xfe\xfd", b"NaN", b"1" * 10_000, whole.replace(b'"version":1', b'"version":2')]
    others.append(whole.replace(b'"claim":', b'"claim":{"measure":"vc","lower":9},"claim":'))
    for raw in [whole[:length] for length in range(0, len(whole), 7)] + nested + others:
        path.write_bytes(raw)
        assert checker.main([str(path)]) == 1
        assert capsys.readouterr().out.startswith("rejected: ")
    assert checker.main([str(tmp_path / "absent.json")]) == checker.main([]) == 2
    assert checker.main([str(SAMPLES[0]), "nan"]) == 2


def test_a_copy_runs_without_any_package(tmp_path):
    copied = shutil.copy(checker.__file__, tmp_path)
    dims.vc(np.eye(5), proof=True).certificate.write(tmp_path / "c.json")
    done = subprocess.run(
        [sys.executable, "-I", "-S", copied, "c.json"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "verified both bounds: vc = 1\n")
